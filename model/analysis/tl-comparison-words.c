/* Changes in words. */
#include "tl-comparison.h"

#include <glib/gi18n.h>
#include <stdlib.h>

const char *tl_change_get_section(const TlChange *self)
{
    return self->is_of_chain ? "chain" : tl_rules_get_section(self->subject_kind);
}

TlUnit tl_change_get_unit(const TlChange *self)
{
    if (self->measure == TL_MEASURE_LEVEL)
        return self->subject_kind == TL_ENTITY_QUEUE ? TL_UNIT_COUNT : TL_UNIT_BYTES;
    return self->measure == TL_MEASURE_LOAD       ? TL_UNIT_SHARE
           : self->measure == TL_MEASURE_FINDINGS ? TL_UNIT_COUNT
                                                  : TL_UNIT_NS;
}

static const struct {
    const char *key, *label;
} levels[TL_N_ENTITY_KINDS] = {
    [TL_ENTITY_QUEUE] = { "level_max", N_("Peak level") },
    [TL_ENTITY_HEAP] = { "peak", N_("Peak use") },
    [TL_ENTITY_TASK] = { "least_free_stack", N_("Least free stack") },
};

char *tl_change_dup_key(const TlChange *self)
{
    if (self->measure == TL_MEASURE_LEVEL)
        return g_strdup(levels[self->subject_kind].key);
    if (self->measure == TL_MEASURE_LOAD || self->measure == TL_MEASURE_FINDINGS)
        return g_strdup(self->measure == TL_MEASURE_LOAD ? "load" : tl_finding_kind_get_key(self->finding));
    return g_strconcat(self->is_of_chain ? "latency" : tl_metric_get_key(self->metric),
                       self->measure == TL_MEASURE_MEAN ? "_mean" : "_max", NULL);
}

char *tl_change_dup_label(const TlChange *self)
{
    if (self->measure == TL_MEASURE_LEVEL)
        return g_strdup(_(levels[self->subject_kind].label));
    if (self->measure == TL_MEASURE_LOAD || self->measure == TL_MEASURE_FINDINGS)
        return g_strdup(self->measure == TL_MEASURE_LOAD ? _("Load") : tl_finding_kind_get_label(self->finding));
    return g_strdup_printf(self->measure == TL_MEASURE_MEAN ? _("%s, mean") : _("%s, maximum"),
                           self->is_of_chain ? _("Latency") : tl_metric_get_label(self->metric));
}

TlTimeText tl_change_format(const TlChange *self, const TlFigure *figure)
{
    TlUnit unit = tl_change_get_unit(self);
    if (!figure->is_known)
        return (TlTimeText){ "" };
    return tl_bound_format(unit == TL_UNIT_NS ? tl_duration_format(figure->value)
                                              : tl_rule_format(&(TlRule){ .unit = unit }, figure->value),
                           figure->is_bound);
}

TlTimeText tl_change_format_growth(const TlChange *self)
{
    TlTimeText out = { "" };
    int64_t growth = self->after.value - self->before.value;
    if (self->before.value <= 0 || !self->after.is_known || self->measure == TL_MEASURE_FINDINGS)
        return out;
    TlTimeText share = tl_share_format(llabs(growth), self->before.value);
    g_snprintf(out.text, sizeof out.text, "%s%.40s",
               growth == 0 || share.text[0] == '<' ? ""
               : growth > 0                        ? "+"
                                                   : "−",
               share.text);
    return out;
}

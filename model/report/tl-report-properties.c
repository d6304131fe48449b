/* What a trace says about itself. */
#include "tl-reports.h"

#include <glib/gi18n.h>
#include <inttypes.h>

typedef struct {
    char *label, *value;
} Property;

static void clear_property(void *item)
{
    g_free(((Property *)item)->label);
    g_free(((Property *)item)->value);
}

static void fill_property(TlTable *table, const void *item)
{
    const Property *property = item;
    tl_table_add_text(table, "property", _("Property"), property->label);
    tl_table_add_text(table, "value", _("Value"), property->value);
}

static void add(GArray *rows, const char *label, const char *value)
{
    Property property = { g_strdup(label), g_strdup(value) };
    g_array_append_val(rows, property);
}

static void add_count(GArray *rows, const char *label, bool is_recorded, uint64_t count)
{
    g_autofree char *digits = g_strdup_printf("%'" PRIu64, count);
    add(rows, label, is_recorded ? digits : _("not recorded"));
}

static GArray *list_properties(const TlQuery *query, const char *format_title)
{
    const TlSnapshot *snapshot = query->snapshot;
    g_autoptr(GArray) tasks = tl_snapshot_list(snapshot, TL_ENTITY_TASK);
    g_autofree char *start = g_strdup_printf("@%" PRId64, snapshot->range.start_ns);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Property));
    g_array_set_clear_func(rows, clear_property);
    add(rows, _("Format"), format_title);
    for (size_t i = 0; i < snapshot->n_properties; i++)
        add(rows, snapshot->properties[i].label, snapshot->properties[i].value);
    add(rows, _("Start"), start);
    add(rows, _("Duration"), tl_duration_format_exact(tl_range_length(snapshot->range)).text);
    add_count(rows, _("Events"), true, snapshot->events.length);
    add_count(rows, _("Lost events"), snapshot->facts & TL_FACT_LOSSES, snapshot->n_lost_events);
    add_count(rows, _("CPUs"), snapshot->n_cpus > 0, snapshot->n_cpus);
    add_count(rows, _("Tasks"), true, tasks->len);
    add_count(rows, _("Warnings"), true, snapshot->n_warnings);
    return rows;
}

TlTable *tl_report_summary(TlQuery *query, const char *format_title)
{
    GArray *rows = list_properties(query, format_title);
    TlRange whole = query->snapshot->range;
    g_autofree char *range =
        g_strdup_printf(_("%s to %s"), tl_duration_format_exact(query->range.start_ns - whole.start_ns).text,
                        tl_duration_format_exact(query->range.end_ns - whole.start_ns).text);
    if (tl_range_length(query->range) < tl_range_length(whole))
        add(rows, _("Range"), range);
    return tl_table_new(query, fill_property, NULL, rows);
}

/* The warnings come first, where they are seen without scrolling. */
static TlTable *make_properties(TlQuery *query)
{
    const TlSnapshot *snapshot = query->snapshot;
    GArray *rows = list_properties(query, snapshot->format);
    for (guint i = 0; i < snapshot->n_warnings; i++) {
        g_autofree char *whereabouts = tl_warning_dup_whereabouts(&snapshot->warnings[i]);
        Property warning = {
            whereabouts[0] != '\0' ? g_strdup_printf(_("Warning (%s)"), whereabouts) : g_strdup(_("Warning")),
            g_strdup(snapshot->warnings[i].message),
        };
        g_array_insert_val(rows, i, warning);
    }
    return tl_table_new(query, fill_property, NULL, rows);
}

const TlReport tl_property_reports[] = { { "properties", N_("Properties"), make_properties }, { NULL } };

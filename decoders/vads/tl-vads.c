/* Holds the whole file, since its layout and its oldest record show only at its end. */
#include "tl-vads.h"

#include "tl-vads-interpreter.h"

#include <glib/gi18n.h>

#define MAX_FILE_SIZE ((size_t)1 << 31)

typedef struct {
    TlDecoding *decoding;
    GByteArray *bytes;
} Vads;

GStrv tl_vads_dup_layout_names(void)
{
    GStrv names = g_new0(char *, TL_VADS_N_LAYOUTS + 1);
    for (size_t i = 0; i < TL_VADS_N_LAYOUTS; i++)
        names[i] = g_strdup(tl_vads_layouts[i].name);
    return names;
}

/* There is no signature, so any other format's weakest match comes first. */
static int probe(const TlHead *head)
{
    return head->at_start && tl_vads_layout_detect(head->data, head->size) != NULL ? TL_MATCH_WEAK / 2 : TL_MATCH_NONE;
}

static void *create(TlDecoding *decoding)
{
    return g_memdup2(&(Vads){ decoding, g_byte_array_sized_new(1) }, sizeof(Vads));
}

static void destroy(void *decoder)
{
    Vads *self = decoder;
    g_byte_array_unref(self->bytes);
    g_free(self);
}

static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    Vads *self = decoder;
    if (size > MAX_FILE_SIZE - self->bytes->len)
        return tl_refuse(error, TL_DECODE_ERROR_LIMIT,
                         _("The VADS log is larger than 2 GiB, which is the limit. Split it between two records."));
    g_byte_array_append(self->bytes, data, size);
    return true;
}

static void add_notes(TlBuilder *builder, const TlVadsLog *log, bool is_chosen)
{
    const TlVadsLayout *layout = log->layout;
    tl_builder_set_system(builder, "VADS Ada");
    tl_builder_add_facts(builder, TL_FACT_SCHEDULING);
    tl_builder_set_urgency(builder, TL_URGENCY_LARGER_FIRST, TL_URGENCY_UNKNOWN);
    tl_builder_set_property(builder, "producer", _("Producer"), _("VADS Ada runtime"));
    tl_builder_set_property(builder, "clock", _("Clock"),
                            log->is_distributed ? _("Microseconds; each node has its own, and they are not adjusted")
                                                : _("Microseconds"));
    g_autofree char *description = g_strdup_printf(
        _("%s (%s): %s records of %u bytes, with %u-bit addresses and %u-bit times"), layout->name,
        is_chosen ? _("chosen by you") : _("detected"), layout->big_endian ? _("big-endian") : _("little-endian"),
        layout->size, 8 * layout->word_size, 8 * layout->time_size);
    tl_builder_set_property(builder, "layout", _("Layout"), description);
    tl_builder_set_property(
        builder, "caveat", _("Caveat"),
        _("No real VADS log has been found to test with. The layouts and the states are inferred."));
    if (log->is_threaded)
        tl_builder_set_property(builder, "cpus", _("CPU lanes"),
                                _("The log has no task switches, so run times are rough."));

    g_autofree char *offer = g_strdup_printf(
        _("The log is read in the layout %s. Layouts are inferred, since no real VADS log has been found."),
        layout->name);
    tl_builder_offer(builder, "layout", offer, layout->name);
}

static bool finish(void *decoder, GError **error)
{
    Vads *self = decoder;
    TlDecoding *decoding = self->decoding;
    const char *chosen = tl_options_get(decoding->options, "layout");
    const TlVadsLayout *layout =
        chosen != NULL ? tl_vads_layout_find(chosen) : tl_vads_layout_detect(self->bytes->data, self->bytes->len);
    if (layout == NULL) {
        decoding->needed_option = "layout";
        return tl_refuse(error, TL_DECODE_ERROR_NEEDS_OPTION,
                         _("The format is not recognised: no layout of a VADS log fits these bytes. If you know the "
                           "layout, give it with --layout NAME."));
    }

    g_auto(TlVadsLog) log = tl_vads_log_new(layout, self->bytes->data, self->bytes->len, decoding->builder);
    if (log.entries->len == 0) {
        decoding->needed_option = "layout";
        return tl_refuse(error, TL_DECODE_ERROR_NEEDS_OPTION,
                         _("The log has no events in the layout %s. Give another with --layout NAME."), layout->name);
    }
    add_notes(decoding->builder, &log, chosen != NULL);
    return tl_vads_interpret(decoding, &log, error);
}

const TlFormat tl_vads_format = {
    .name = "vads",
    .title = "VADS Ada event log",
    .probe = probe,
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
};

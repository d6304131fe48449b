/* A snapshot's events, values and warnings as text. */
#include "tl-field-reader.h"
#include "tl-text.h"

#include <glib/gi18n.h>
#include <inttypes.h>

const char *tl_doubt_get_key(TlDoubt doubt)
{
    static const char *const keys[TL_N_DOUBTS] = { [TL_DOUBT_OMISSION] = "omission",
                                                   [TL_DOUBT_SILENCE] = "silence",
                                                   [TL_DOUBT_SCALE] = "scale",
                                                   [TL_DOUBT_WAITS] = "waits",
                                                   [TL_DOUBT_ORDER] = "order" };
    return keys[doubt];
}

/* tl-event-matcher.c spells numbers too. */
static void describe_field_value(const TlShownField *field, GString *out)
{
    if (field->word != NULL)
        g_string_append(out, field->word);
    else if (field->format == TL_FIELD_TEXT)
        tl_text_append_valid(out, field->bytes, field->size);
    else if (field->format == TL_FIELD_UNSIGNED)
        g_string_append_printf(out, "%" PRIu64, field->number);
    else if (field->format == TL_FIELD_SIGNED)
        g_string_append_printf(out, "%" PRId64, (int64_t)field->number);
    else if (field->format == TL_FIELD_REAL)
        tl_text_append_real(out, tl_real_unpack((int64_t)field->number));
    else
        g_string_append_printf(out, "0x%" PRIx64, field->number);
}

void tl_snapshot_describe_event(const TlSnapshot *self, const TlEvent *event, GString *out)
{
    if (event->kind == TL_EVENT_MESSAGE) {
        tl_text_append_valid(out, event->text, event->text_size);
        return;
    }

    size_t start = out->len;
    TlFieldReader reader = tl_field_reader_make(self, tl_snapshot_get_event_type(self, event), event);
    for (TlShownField field; tl_field_reader_next(&reader, &field);) {
        if (out->len > start)
            g_string_append(out, TL_FIELD_SEPARATOR);
        if (field.name[0] != '\0')
            g_string_append(g_string_append(out, field.name), TL_FIELD_EQUALS);
        describe_field_value(&field, out);
    }
}

void tl_snapshot_describe_value(const TlEntity *counter, int64_t value, GString *out)
{
    if (counter->flags & TL_ENTITY_IS_REAL)
        tl_text_append_real(out, tl_real_unpack(value));
    else
        g_string_append_printf(out, "%" PRId64, value);
}

char *tl_warning_dup_whereabouts(const TlWarning *warning)
{
    unsigned long count = warning->count;
    unsigned long place = warning->first.number;
    switch (warning->first.unit) {
    case TL_PLACE_BYTE:
        if (count == 1)
            return g_strdup_printf(_("at byte %lu"), place);
        return g_strdup_printf(ngettext("%lu time, first at byte %lu", "%lu times, first at byte %lu", count), count,
                               place);
    case TL_PLACE_LINE:
        if (count == 1)
            return g_strdup_printf(_("in line %lu"), place);
        return g_strdup_printf(ngettext("%lu time, first in line %lu", "%lu times, first in line %lu", count), count,
                               place);
    case TL_PLACE_NONE:
        break;
    }
    return count == 1 ? g_strdup("") : g_strdup_printf(ngettext("%lu time", "%lu times", count), count);
}

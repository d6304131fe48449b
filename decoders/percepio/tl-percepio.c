#include "tl-percepio.h"

#include "tl-percepio-buffer.h"

#include <glib/gi18n.h>

size_t tl_percepio_find_psf(const uint8_t *data, size_t size)
{
    /* The S of the magic number is its third byte in one byte order, and its second in the other. */
    for (const uint8_t *s = data; (s = memchr(s, 'S', size - (s - data))) != NULL; s++) {
        size_t offset = s - data;
        for (size_t start = offset - MIN(offset, 2); start < offset; start++)
            if (tl_percepio_starts_psf(data + start, size - start))
                return start;
    }
    return size;
}

size_t tl_percepio_find_classic(const uint8_t *data, size_t size)
{
    const uint8_t *marker = memmem(data, size, TL_PERCEPIO_CLASSIC_MARKER, TL_PERCEPIO_MARKER_SIZE);
    return marker != NULL ? (size_t)(marker - data) : size;
}

bool tl_percepio_is_idle_name(const char *name)
{
    if (strcmp(name, "z_idle_threads") == 0 || g_str_has_prefix(name, "z_idle_threads+"))
        return true;
    if (!g_str_has_prefix(name, "IDLE") && !g_str_has_prefix(name, "idle"))
        return false;
    const char *number = name + strlen("idle");
    number += *number == ' ';
    return number[strspn(number, "0123456789")] == '\0';
}

void tl_percepio_mark_overhead(TlBuilder *builder, TlEntityId task)
{
    if (strcmp(tl_builder_get_entity(builder, task)->name, "TzCtrl") == 0)
        tl_builder_add_flags(builder, task, TL_ENTITY_IS_OVERHEAD);
}

bool tl_percepio_ask_for_frequency(TlDecoding *decoding, GError **error)
{
    decoding->needed_option = "frequency";
    return tl_refuse(error, TL_DECODE_ERROR_NEEDS_OPTION,
                     _("The trace gives the frequency of its timer as 0, so its times are not known. Give it with "
                       "--frequency HZ, or set TRC_HWTC_FREQ_HZ in the firmware."));
}

void tl_percepio_add_clock(TlBuilder *builder, uint64_t recorded_hz, uint64_t chosen_hz, const char *timer)
{
    g_autoptr(GString) clock = g_string_new(tl_frequency_format(chosen_hz != 0 ? chosen_hz : recorded_hz).text);
    if (chosen_hz != 0) {
        g_autofree char *value = g_strdup_printf("%" G_GUINT64_FORMAT, chosen_hz);
        tl_builder_offer(builder, "frequency", _("All times depend on the timer frequency that you gave."), value);
        g_string_append_printf(clock, " (%s)", _("given by you"));
    }
    g_string_append_printf(clock, ", %s", timer);
    tl_builder_set_property(builder, "clock", _("Clock"), clock->str);
}

TlManner tl_percepio_get_manner(const char *name)
{
    static const struct {
        const char *pattern;
        TlManner manner;
    } rows[] = {
        { "*ISR", TL_MANNER_IN_INTERRUPT },        { "*ISR_FAILED", TL_MANNER_IN_INTERRUPT },
        { "*_FRONT*", TL_MANNER_TO_FRONT },        { "QUEUE_PREPEND", TL_MANNER_TO_FRONT },
        { "STACK_PUSH*", TL_MANNER_TO_FRONT },     { "QUEUE_INSERT", TL_MANNER_INSERTS },
        { "MAILBOX_*", TL_MANNER_INSERTS },        { "PIPE_*", TL_MANNER_INSERTS },
        { "*BUFFER_*", TL_MANNER_IN_BYTES },       { "*NOTIFY", TL_MANNER_NOTIFIES },
        { "*NOTIFY_*ISR", TL_MANNER_NOTIFIES },    { "*NOTIFY_TAKE", TL_MANNER_IS_NOTIFIED },
        { "*NOTIFY_WAIT", TL_MANNER_IS_NOTIFIED }, { "*SEND*", TL_MANNER_SENDS },
        { "MESSAGEQUEUE_PUT_*", TL_MANNER_SENDS }, { "PIPE_PUT_*", TL_MANNER_SENDS },
        { "PIPE_WRITE_*", TL_MANNER_SENDS },       { "STACK_PUSH_*", TL_MANNER_SENDS },
    };
    TlManner manner = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        manner |= g_pattern_match_simple(rows[i].pattern, name) ? rows[i].manner : 0;
    return manner;
}

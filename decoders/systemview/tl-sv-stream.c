#include "tl-sv-stream.h"

#include <glib/gi18n.h>

void tl_sv_stream_clear(TlSvStream *self)
{
    g_clear_pointer(&self->framer, tl_sv_framer_free);
    g_clear_pointer(&self->cutter, tl_sv_cutter_free);
}

bool tl_sv_stream_read(TlSvStream *self, const TlSvWindow *window)
{
    TlSvRecord *record = &self->record;
    if (!tl_sv_framer_next(self->framer, window, record))
        return false;
    if (self->cutter != NULL)
        self->earlier_clock = self->clock;
    tl_sv_clock_advance(&self->clock, record);
    if (G_UNLIKELY(record->is_preamble) && record->packet.code == TL_SV_INIT)
        tl_sv_clock_resume(&self->clock, &tl_sv_framer_get_seam(self->framer)->clock);
    record->packet.core |= self->core;
    return true;
}

/* Gaps */

static void explain(TlSvStream *self, TlSvBreak why, uint64_t offset)
{
    TlBuilder *builder = self->decoding->builder;
    if (why == TL_SV_DAMAGED)
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_AT_BYTE(offset),
                         _("Damaged bytes were skipped. The stream has no checksums, so more may have gone unseen, and "
                           "later times may be shifted. Check that the link loses no bytes."));
    else if (why == TL_SV_OVERFLOWED)
        tl_builder_warn(builder, TL_AT_BYTE(offset),
                        _("The target dropped events because they could not be sent in time. Give the recorder a "
                          "larger buffer or a faster connection, or record fewer kinds of event."));
    else if (why == TL_SV_DISCONNECTED)
        tl_builder_warn(builder, TL_AT_BYTE(offset),
                        _("The link was down or the recording started again, and events are missing."));
    else
        tl_builder_warn(builder, TL_AT_BYTE(offset),
                        _("The recording was started again, and the time between is not recorded. If the target was "
                          "reset, do not measure across that gap: its length is not real."));
}

/* Damage shows only after a few packets have been misread, and a reboot only within its start sequence. So their gaps
 * begin earlier. */
static void begin_gap(TlSvStream *self, TlSvBreak why)
{
    int64_t last_ns = tl_builder_get_range(self->decoding->builder).end_ns;
    if (self->is_broken)
        return;
    tl_sv_interpreter_break(self->interpreter, last_ns);
    self->is_broken = true;
    self->broken_ns = why == TL_SV_DAMAGED    ? self->suspect_ns[self->n_delivered % TL_SV_N_SUSPECTS]
                      : why == TL_SV_REBOOTED ? self->before_start_ns
                                              : last_ns;
}

static void end_gap(TlSvStream *self, int64_t time_ns, uint64_t n_lost)
{
    tl_builder_add_loss(self->decoding->builder, self->cpu, (TlRange){ self->broken_ns, time_ns }, n_lost);
    self->is_broken = false;
    self->before_start_ns = time_ns;
    for (size_t i = 0; i < TL_SV_N_SUSPECTS; i++)
        self->suspect_ns[i] = time_ns;
}

/* Events */

/* Espressif's host copies these from one core's stream to the other's. */
static bool is_copied(uint32_t code)
{
    return code == TL_SV_OVERFLOW || code == TL_SV_READY || (code >= TL_SV_TASK_INFO && code <= TL_SV_DESCRIPTION) ||
           code == TL_SV_STACK_INFO || code == TL_SV_MODULE || code == TL_SV_INIT || code == TL_SV_MODULE_COUNT;
}

G_GNUC_NO_INLINE static bool describe_clock(TlSvStream *self, GError **error)
{
    const TlSvClock *clock = &self->clock;
    TlBuilder *builder = self->decoding->builder;
    if (clock->frequency_hz == 0) {
        self->decoding->needed_option = "frequency";
        return tl_refuse(error, TL_DECODE_ERROR_NEEDS_OPTION,
                         _("The trace gives the frequency of its timer as 0, so its times are not known. Give it with "
                           "--frequency HZ, or pass it to SEGGER_SYSVIEW_Init() in the firmware."));
    }
    g_autoptr(GString) text = g_string_new(tl_frequency_format(clock->frequency_hz).text);
    if (clock->chosen_hz != 0) {
        g_autofree char *value = g_strdup_printf("%" G_GUINT64_FORMAT, clock->chosen_hz);
        tl_builder_offer(builder, "frequency", _("All times depend on the timer frequency that you gave."), value);
        g_string_append_printf(text, " (%s)", _("given by you"));
    }
    tl_builder_set_property(builder, "clock", _("Clock"), text->str);
    return true;
}

G_GNUC_NO_INLINE static void begin_preamble(TlSvStream *self)
{
    TlDecoding *decoding = self->decoding;
    decoding->begins_at_seam |= !self->has_events;
    if (self->has_events) {
        tl_builder_warn(decoding->builder, TL_AT_BYTE(self->record.offset), tl_decoding_get_missing_files_text());
        begin_gap(self, TL_SV_DISCONNECTED);
    }
}

G_GNUC_NO_INLINE static void note_trouble(TlSvStream *self, bool is_copy)
{
    const TlSvRecord *record = &self->record;
    if (record->steps_back)
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_SILENCE, TL_AT_BYTE(record->offset),
                         _("The timer stepped back, so time stands still until it has caught up. Check the function "
                           "that gives the recorder its timestamps."));
    bool is_own = !is_copy || record->before == TL_SV_DAMAGED || record->before == TL_SV_CUT;
    if (record->before != TL_SV_UNBROKEN && is_own && self->has_events) {
        explain(self, record->before, record->offset);
        begin_gap(self, record->before);
    }
}

bool tl_sv_stream_deliver(TlSvStream *self, GError **error)
{
    const TlSvRecord *record = &self->record;
    uint32_t code = record->packet.code;
    bool is_copy = self->has_copies && is_copied(code);
    if (G_UNLIKELY(code == TL_SV_INIT) && !describe_clock(self, error))
        return false;
    if (G_UNLIKELY(record->is_preamble && code == TL_SV_START))
        begin_preamble(self);
    else if (G_UNLIKELY(record->before != TL_SV_UNBROKEN || record->steps_back))
        note_trouble(self, is_copy);
    if (self->cutter != NULL)
        tl_sv_cutter_take(self->cutter, record, &self->earlier_clock);
    if (G_LIKELY(!record->is_preamble)) {
        if (G_UNLIKELY(code == TL_SV_START))
            self->before_start_ns = tl_builder_get_range(self->decoding->builder).end_ns;
        if (G_UNLIKELY(self->is_broken))
            end_gap(self, record->time_ns, is_copy ? 0 : record->n_lost);
        for (size_t i = 0; G_UNLIKELY(!self->has_events) && i < TL_SV_N_SUSPECTS; i++)
            self->suspect_ns[i] = record->time_ns;
        self->suspect_ns[self->n_delivered++ % TL_SV_N_SUSPECTS] = record->time_ns;
        self->has_events = true;
    }
    if (G_LIKELY(!is_copy))
        tl_sv_interpreter_apply(self->interpreter, record);
    return true;
}

void tl_sv_stream_finish(TlSvStream *self)
{
    TlBuilder *builder = self->decoding->builder;
    uint64_t offset;
    TlSvBreak why = tl_sv_framer_get_break(self->framer, &offset);
    if (why == TL_SV_CUT)
        tl_builder_warn(builder, TL_AT_BYTE(offset),
                        _("The last bytes of the stream are not a whole event, and are left out."));
    else if (why == TL_SV_DISCONNECTED)
        tl_builder_warn(builder, TL_AT_BYTE(offset),
                        _("The link went down or the recording started again, and no event came after that."));
    else if (why == TL_SV_DAMAGED)
        explain(self, why, offset);
    if (why >= TL_SV_DAMAGED && self->has_events)
        begin_gap(self, why);
    if (self->is_broken)
        end_gap(self, tl_builder_get_range(builder).end_ns, 0);
}

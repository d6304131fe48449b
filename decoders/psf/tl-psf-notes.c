#include "tl-psf-notes.h"

#include <glib/gi18n.h>

/* The releases that are known to write each format version. */
static const char *const releases[] = {
    [4] = "3.1–4.1", [6] = "4.4", [9] = "4.5", [10] = "4.6", [12] = "4.7", [13] = "4.8.0", [14] = "4.8.1–4.11",
};

static const char *const timers[] = {
    [TL_PSF_TIMER_FREE_UP] = N_("free-running timer"),
    [TL_PSF_TIMER_FREE_DOWN] = N_("free-running timer that counts down"),
    [TL_PSF_TIMER_TICK_UP] = N_("OS tick timer"),
    [TL_PSF_TIMER_TICK_DOWN] = N_("OS tick timer that counts down"),
    [TL_PSF_TIMER_CUSTOM_UP] = N_("periodic timer"),
    [TL_PSF_TIMER_CUSTOM_DOWN] = N_("periodic timer that counts down"),
};

TlUrgency tl_psf_get_task_urgency(TlPsfKernel kernel)
{
    return kernel == TL_PSF_FREERTOS ? TL_URGENCY_LARGER_FIRST
           : kernel == TL_PSF_ZEPHYR ? TL_URGENCY_SMALLER_FIRST
                                     : TL_URGENCY_UNKNOWN;
}

void tl_psf_doubt_frequency(TlBuilder *builder, const TlPsfHeader *header, uint64_t chosen_hz, uint64_t measured_hz)
{
    /* Another frequency would scale the OS ticks too, which are right. */
    if (tl_psf_timer_follows_os_tick(header->timer)) {
        tl_builder_doubt(builder, TL_DOUBT_SCALE, TL_NOWHERE,
                         _("The timer’s frequency does not fit the length of an OS tick, so times within a tick are "
                           "wrong. Correct TRC_HWTC_FREQ_HZ in the firmware."));
        return;
    }
    g_autofree char *value = g_strdup_printf("%" G_GUINT64_FORMAT, measured_hz);
    g_autofree char *finding =
        g_strdup_printf(_("By the OS ticks the timer runs at %s, not %s, so all times may be wrong."),
                        tl_frequency_format(measured_hz).text,
                        tl_frequency_format(chosen_hz != 0 ? chosen_hz : header->frequency_hz).text);
    if (chosen_hz != 0) {
        tl_builder_warn(builder, TL_NOWHERE, finding);
        return;
    }
    g_autofree char *message = g_strdup_printf(
        _("%s Give the right frequency, as in --frequency %s, or correct TRC_HWTC_FREQ_HZ in the firmware."), finding,
        value);
    tl_builder_doubt(builder, TL_DOUBT_SCALE, TL_NOWHERE, message);
    tl_builder_offer(builder, "frequency", finding, value);
}

void tl_psf_add_notes(TlBuilder *builder, const TlPsfHeader *header, bool is_dump, uint64_t chosen_hz)
{
    bool is_generic = header->kernel == TL_PSF_GENERIC;
    const char *kernel = header->kernel == TL_PSF_ZEPHYR ? "Zephyr" : "FreeRTOS";
    tl_builder_set_system(builder, is_generic ? header->platform : kernel);
    tl_builder_add_facts(builder, TL_FACT_SCHEDULING | TL_FACT_LOSSES);
    if (!is_generic) /* FreeRTOS counts words */
        tl_builder_set_stack_unit(builder, header->kernel == TL_PSF_ZEPHYR ? 1 : header->word_size);
    tl_builder_set_urgency(builder, tl_psf_get_task_urgency(header->kernel),
                           header->larger_interrupts_first ? TL_URGENCY_LARGER_FIRST : TL_URGENCY_SMALLER_FIRST);

    g_autofree char *producer = g_strdup_printf("Percepio TraceRecorder %s", releases[header->version]);
    tl_builder_set_property(builder, "producer", _("Producer"), producer);
    tl_percepio_add_clock(builder, header->frequency_hz, chosen_hz, _(timers[header->timer]));
    g_autofree char *encoding = g_strdup_printf(
        _("%s, format version %u, %u-bit, %s"), is_dump ? _("RingBuffer dump") : _("Stream"), header->version,
        8 * header->word_size, header->big_endian ? _("big-endian") : _("little-endian"));
    tl_builder_set_property(builder, "encoding", _("Encoding"), encoding);
    tl_builder_add_facts(builder, is_dump ? TL_FACT_DUMP : 0);
}

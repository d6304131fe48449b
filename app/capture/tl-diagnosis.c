#include "tl-diagnosis.h"

#include "tl-probe-error.h"
#include "tl-registry.h"

#include <glib/gi18n.h>

static const struct {
    const char *title, *advice;
} texts[] = {
    [TL_DIAGNOSIS_NONE] = { N_("Waiting for the Board…"), N_("The timeline appears with the first events.") },
    [TL_DIAGNOSIS_UNPLUGGED] = { N_("The Board Is Disconnected"),
                                 N_("Recording goes on when it is back. What it sends meanwhile is lost.") },
    [TL_DIAGNOSIS_NO_CONTROL_BLOCK] = { N_("Waiting for RTT’s Control Block") },
    [TL_DIAGNOSIS_NO_CHANNEL] = { N_("Waiting for the Recorder’s RTT Channel") },
    [TL_DIAGNOSIS_NO_BYTES] = { N_("No Bytes Arrive") }, /* the transport has the advice for these two */
    [TL_DIAGNOSIS_CONSOLE_TEXT] = { N_("The Port Carries Console Text") },
    [TL_DIAGNOSIS_WRONG_BAUD] = { N_("The Baud Rate Is Probably Wrong"),
                                  N_("The bytes are neither text nor events. Set the rate that the firmware uses.") },
    [TL_DIAGNOSIS_NO_HEADER] = { N_("Bytes Arrive, but No Header"), N_("The board seems to be tracing already and has "
                                                                       "not started afresh, so its clock and names "
                                                                       "are not known. Reset it now, or let its "
                                                                       "firmware read the start and stop commands.") },
    [TL_DIAGNOSIS_FALLEN_SILENT] = { N_("The Board Has Gone Quiet"),
                                     N_("It has been silent for longer than usual, and may be idle, halted in a "
                                        "debugger, or stuck. Recording goes on, but no rule passes if it stays "
                                        "silent.") },
    [TL_DIAGNOSIS_SATURATED] = { N_("The Line Is Saturated"), N_("The board has more events than the baud rate "
                                                                 "carries. Raise the rate on both sides, or "
                                                                 "record fewer kinds of event.") },
    [TL_DIAGNOSIS_DROPPING] = { N_("The Board Is Dropping Events"),
                                N_("They come in bursts that its buffer cannot hold. Give the recorder a larger buffer "
                                   "or a "
                                   "faster connection, or record fewer kinds of event.") },
};

static bool is_text(const uint8_t *data, size_t size)
{
    size_t n_plain = 0;
    for (size_t i = 0; i < size; i++)
        n_plain += g_ascii_isprint(data[i]) || g_ascii_isspace(data[i]) || data[i] == '\033';
    return n_plain * 10 >= size * 9 || (n_plain * 2 >= size && g_utf8_validate_len((const char *)data, size, NULL));
}

TlDiagnosis tl_diagnose_bytes(const uint8_t *data, size_t size, bool has_baud)
{
    if (is_text(data, size))
        return TL_DIAGNOSIS_CONSOLE_TEXT;
    return has_baud && tl_registry_match_fragment(data, size) == NULL ? TL_DIAGNOSIS_WRONG_BAUD
                                                                      : TL_DIAGNOSIS_NO_HEADER;
}

TlDiagnosis tl_diagnose_obstacle(const GError *obstacle)
{
    if (obstacle == NULL)
        return TL_DIAGNOSIS_NONE;
    return obstacle->code == TL_PROBE_ERROR_NO_BUFFER ? TL_DIAGNOSIS_NO_CONTROL_BLOCK : TL_DIAGNOSIS_NO_CHANNEL;
}

const char *tl_diagnosis_get_title(TlDiagnosis diagnosis)
{
    return _(texts[diagnosis].title);
}

const char *tl_diagnosis_get_advice(TlDiagnosis diagnosis, const TlTransport *transport)
{
    if (diagnosis == TL_DIAGNOSIS_NO_BYTES)
        return _(transport->no_bytes_advice);
    if (diagnosis == TL_DIAGNOSIS_CONSOLE_TEXT)
        return _(transport->console_advice);
    return _(texts[diagnosis].advice);
}

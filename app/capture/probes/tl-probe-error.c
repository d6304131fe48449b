#include "tl-probe-error.h"

#include "tl-text.h"

#include <glib/gi18n.h>

enum {
    MAX_QUOTE_SIZE = 200,
};

G_DEFINE_QUARK(tl - probe - error, tl_probe_error)

bool tl_probe_fail(GError **error, TlProbeError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(TL_PROBE_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

bool tl_probe_fail_to_read(GError **error, uint64_t address)
{
    return tl_probe_fail(error, TL_PROBE_ERROR_TORN,
                         _("The debug server could not read the target’s memory at 0x%08lx. Check that the ELF file "
                           "or the range fits this target, and that the probe is still attached."),
                         (unsigned long)address);
}

char *tl_probe_dup_quote(const char *text)
{
    g_autoptr(GString) valid = g_string_new(NULL);
    tl_text_append_valid(valid, text, strnlen(text, MAX_QUOTE_SIZE));
    return tl_text_dup_printable(g_strstrip(g_strdelimit(valid->str, "\r\n", ' ')));
}

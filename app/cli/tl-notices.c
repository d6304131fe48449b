#include "tl-notices.h"

#include "tl-text.h"

#include <glib/gi18n.h>
#include <stdio.h>

bool tl_usage_error(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(G_OPTION_ERROR, G_OPTION_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

void tl_print_notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *printable = tl_text_dup_printable(valid);
    fprintf(stderr, "tracelane-cli: %s\n", printable);
}

void tl_print_warnings(const TlSnapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->n_warnings; i++) {
        g_autofree char *whereabouts = tl_warning_dup_whereabouts(&snapshot->warnings[i]);
        if (whereabouts[0] != '\0')
            tl_print_notice(_("warning: %s (%s)"), snapshot->warnings[i].message, whereabouts);
        else
            tl_print_notice(_("warning: %s"), snapshot->warnings[i].message);
    }
}

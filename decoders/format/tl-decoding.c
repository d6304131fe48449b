#include "tl-decoding.h"

#include <glib/gi18n.h>

G_DEFINE_QUARK(tl - decode - error, tl_decode_error)

bool tl_refuse(GError **error, TlDecodeError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(TL_DECODE_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

bool tl_decoding_keep_going(TlDecoding *self, double fraction, GError **error)
{
    const char *limit = tl_builder_get_exceeded_limit(self->builder);
    if (limit != NULL)
        return tl_refuse(error, TL_DECODE_ERROR_LIMIT, "%s", limit);
    if (tl_builder_get_failure(self->builder) != 0)
        return tl_refuse(error, TL_DECODE_ERROR_NO_ROOM,
                         _("The trace is too large for memory, and the cache folder could not take the rest: "
                           "%s. Make room there, or name another with XDG_CACHE_HOME."),
                         g_strerror(tl_builder_get_failure(self->builder)));
    if (self->order.lateness_ns > 0)
        return tl_refuse(error, TL_DECODE_ERROR_DISORDER, _("The events are too far out of order."));
    if (g_cancellable_set_error_if_cancelled(self->cancellable, error))
        return false;
    if (self->progress != NULL)
        self->progress(self, fraction);
    return true;
}

const char *tl_decoding_get_missing_files_text(void)
{
    return _("Files from the middle of this capture are missing: a ring has deleted them, or they were not copied. "
             "Their time is marked as a gap.");
}

void tl_decoding_inherit_doubt(const TlDecoding *self, TlDoubt doubt)
{
    if (tl_builder_get_doubt(self->builder, doubt) == NULL)
        tl_builder_doubt(self->builder, doubt, TL_NOWHERE,
                         _("This range was saved from a trace that lacks events, or whose times are in doubt. Open "
                           "that trace to read its warnings."));
}

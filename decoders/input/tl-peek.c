#include "tl-peek.h"

#include "tl-feed.h"

static void stop_at_events(TlDecoding *decoding, double fraction G_GNUC_UNUSED)
{
    const TlDecoding *around = decoding->progress_data;
    if (tl_builder_get_n_events(decoding->builder) > 0 || g_cancellable_is_cancelled(around->cancellable))
        g_cancellable_cancel(decoding->cancellable);
}

TlPeek tl_peek(const char *path, TlDecoding *around, GError **error)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    g_autoptr(GCancellable) stop = g_cancellable_new();
    TlDecoding decoding = {
        .builder = builder,
        .options = around->options,
        .cancellable = stop,
        .order = { .slack_ns = 20000000, .max_held = 1 << 12 },
        .wrapper_depth = around->wrapper_depth,
        .n_packed = around->n_packed,
        .n_unpacked = around->n_unpacked,
        .unpacked = around->unpacked,
        .progress = stop_at_events,
        .progress_data = around,
        .path = path,
    };
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(TlPart));
    g_array_append_vals(files, &(TlPart){ (char *)path, .end = UINT64_MAX }, 1);
    g_autoptr(GError) failure = NULL;
    tl_feed_parts(&decoding, &(TlParts){ files }, &failure);
    around->n_packed = decoding.n_packed;
    around->n_unpacked = decoding.n_unpacked;

    bool may_have_events = decoding.needed_option != NULL ||
                           g_error_matches(failure, TL_DECODE_ERROR, TL_DECODE_ERROR_LIMIT) ||
                           g_error_matches(failure, TL_DECODE_ERROR, TL_DECODE_ERROR_DISORDER);
    if (decoding.is_archive && decoding.unpacked != NULL && failure != NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    around->wrapper_depth =
        decoding.is_archive && decoding.unpacked != NULL ? decoding.wrapper_depth : around->wrapper_depth;
    return (TlPeek){ tl_builder_get_n_events(builder) > 0 || may_have_events, decoding.begins_at_seam,
                     decoding.is_archive };
}

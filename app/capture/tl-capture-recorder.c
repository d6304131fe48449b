/* How the keeper learns which recorder a board runs, and remembers that. */
#include "tl-keeper-private.h"

#include "tl-known-boards.h"
#include "tl-registry.h"

static const TlLiveFormat *match_latest_bytes(TlCapture *capture)
{
    uint8_t bytes[sizeof capture->latest_bytes];
    g_mutex_lock(&capture->lock);
    size_t size = MIN(capture->n_bytes, sizeof bytes);
    memcpy(bytes, capture->latest_bytes + sizeof bytes - size, size);
    g_mutex_unlock(&capture->lock);
    return tl_registry_match_fragment(bytes, size);
}

void tl_keeper_recognise(Keeper *self, bool has_new_bytes)
{
    TlCapture *capture = self->capture;
    const TlFormat *format = tl_keeper_get_counts(self)->format;
    const TlLiveFormat *heard = format == NULL && has_new_bytes ? match_latest_bytes(capture) : NULL;
    g_mutex_lock(&capture->lock);
    if (format != NULL || (heard != NULL && capture->clue < TL_RECORDER_DECODED)) {
        capture->recorder = tl_live_format_get_recorder(format != NULL ? format->live : heard);
        capture->clue = format != NULL ? TL_RECORDER_DECODED : TL_RECORDER_HEARD;
    }
    bool is_worth_keeping = capture->clue == TL_RECORDER_CHOSEN || capture->clue == TL_RECORDER_DECODED;
    const TlRecorder *recorder = is_worth_keeping ? capture->recorder : NULL;
    g_mutex_unlock(&capture->lock);
    if (recorder != NULL && recorder != self->remembered)
        tl_known_boards_set(capture->board_key, self->remembered = recorder);
}

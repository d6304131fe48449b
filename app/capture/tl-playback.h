/* A stream's bytes, each with the time at which its board would have sent it. */
#pragma once

#include "tl-live-format.h"
#include "tl-options.h"

typedef struct TlPlayback TlPlayback;

/* With @loops it never ends, and shows no seam. @options may be NULL. */
TlPlayback *tl_playback_new(GBytes *stream, const TlOptions *options, bool loops, GError **error);
void tl_playback_free(TlPlayback *self);

/* NULL if boards do not stream its format. */
const TlLiveFormat *tl_playback_get_live_format(const TlPlayback *self);

void tl_playback_rewind(TlPlayback *self);

/* Until it is rewound, only the rest of the events in progress will be due. */
void tl_playback_stop(TlPlayback *self);

/* Lends the bytes that are due @elapsed_ns after the start, and returns how many. With none, @next_ns is when more
 * will be, or INT64_MAX at the end. */
size_t tl_playback_peek(TlPlayback *self, int64_t elapsed_ns, const uint8_t **data, int64_t *next_ns);
void tl_playback_consume(TlPlayback *self, size_t size);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlPlayback, tl_playback_free)

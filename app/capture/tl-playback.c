#include "tl-playback.h"

#include "tl-intake.h"

#include <glib/gi18n.h>

enum {
    GRAIN_NS = 250000, /* bytes that are due within this go together */
};

/* The bytes before `end` are due at `time_ns`. */
typedef struct {
    int64_t time_ns;
    size_t end;
} Cue;

struct TlPlayback {
    GBytes *stream;
    GArray *cues;
    const TlLiveFormat *live;
    bool loops;

    uint8_t *data; /* of the current lap */
    size_t offset, cue;
    int64_t lap_start_ns;
    bool is_stopping;
};

/* The stream's own decoder tells the times, so this works for every format and for damaged streams. */
static bool find_cues(TlPlayback *self, const TlOptions *options, GError **error)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlDecoding decoding = { .builder = builder, .options = options, .is_capture = true };
    g_autoptr(TlIntake) intake = tl_intake_new(&decoding);
    size_t size;
    const uint8_t *data = g_bytes_get_data(self->stream, &size);
    for (Cue cue = { 0 }, last = { 0 }; cue.end < size;) {
        const TlFormat *format = tl_intake_get_format(intake);
        size_t alignment = format != NULL && format->live != NULL ? MAX(format->live->alignment, 1) : 1;
        size_t step = MIN(alignment - cue.end % alignment, size - cue.end);
        if (!tl_intake_feed(intake, data + cue.end, step, error))
            return false;
        cue = (Cue){ tl_range_length(tl_builder_get_range(builder)), cue.end + step };
        if (cue.time_ns >= last.time_ns + GRAIN_NS || cue.end == size) {
            g_array_append_val(self->cues, cue);
            last = cue;
        }
    }

    bool has_streamed = tl_builder_get_n_events(builder) > 0;
    if (!tl_intake_finish(intake, error))
        return false;
    if (!has_streamed || tl_intake_get_format(intake)->name == NULL)
        return tl_refuse(
            error, TL_DECODE_ERROR_UNSUPPORTED,
            _("Only a stream as a board sends it can be replayed, not a dump, an archive or a packed file."));
    self->live = tl_intake_get_format(intake)->live;
    return true;
}

TlPlayback *tl_playback_new(GBytes *stream, const TlOptions *options, bool loops, GError **error)
{
    g_autoptr(TlPlayback) self = g_new0(TlPlayback, 1);
    self->stream = g_bytes_ref(stream);
    self->cues = g_array_new(FALSE, FALSE, sizeof(Cue));
    self->loops = loops;
    if (!find_cues(self, options, error))
        return NULL;
    tl_playback_rewind(self);
    if (loops && (self->live == NULL || self->live->advance_lap == NULL ||
                  !self->live->advance_lap(self->data, g_bytes_get_size(stream), &(TlLap){ 0 }))) {
        tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                  _("Only a binary stream with one header, no loss and no damage can be played in a loop."));
        return NULL;
    }
    tl_playback_rewind(self);
    return g_steal_pointer(&self);
}

void tl_playback_free(TlPlayback *self)
{
    g_bytes_unref(self->stream);
    g_array_unref(self->cues);
    g_free(self->data);
    g_free(self);
}

const TlLiveFormat *tl_playback_get_live_format(const TlPlayback *self)
{
    return self->live;
}

void tl_playback_rewind(TlPlayback *self)
{
    g_free(self->data);
    self->data = g_memdup2(g_bytes_get_data(self->stream, NULL), g_bytes_get_size(self->stream));
    self->offset = self->cue = 0;
    self->lap_start_ns = 0;
    self->is_stopping = false;
}

void tl_playback_stop(TlPlayback *self)
{
    const Cue *cues = (const Cue *)self->cues->data;
    while (self->cue > 1 && cues[self->cue - 2].end >= self->offset)
        self->cue--;
    self->is_stopping = true;
}

size_t tl_playback_peek(TlPlayback *self, int64_t elapsed_ns, const uint8_t **data, int64_t *next_ns)
{
    size_t size = g_bytes_get_size(self->stream);
    TlLap lap;
    if (self->offset == size && self->loops && !self->is_stopping && self->live->advance_lap(self->data, size, &lap)) {
        self->offset = lap.start;
        self->cue = 0;
        self->lap_start_ns += lap.length_ns;
    }

    const Cue *cues = (const Cue *)self->cues->data;
    while (!self->is_stopping && self->cue < self->cues->len &&
           self->lap_start_ns + cues[self->cue].time_ns <= elapsed_ns)
        self->cue++;
    *next_ns =
        !self->is_stopping && self->cue < self->cues->len ? self->lap_start_ns + cues[self->cue].time_ns : INT64_MAX;
    *data = self->data + self->offset;
    return self->cue > 0 ? MAX(cues[self->cue - 1].end, self->offset) - self->offset : 0;
}

void tl_playback_consume(TlPlayback *self, size_t size)
{
    self->offset += size;
}

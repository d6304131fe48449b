/* SEGGER SystemView: .SVDat files, raw streams and RAM dumps, with one core or several.
 *
 * This holds the bytes that are still needed, finds the streams in them, and merges those of several cores. It does not
 * read dumps of big-endian or 64-bit targets. */
#include "tl-systemview.h"

#include "tl-sv-buffer.h"
#include "tl-sv-catalogs.h"
#include "tl-sv-container.h"
#include "tl-sv-parts.h"
#include "tl-sv-probe.h"
#include "tl-sv-stream.h"
#include "tl-systemview-live.h"

#include <glib/gi18n.h>

enum {
    MAX_PIECE_SIZE = 256 << 10, /* a larger piece is taken in several, so that it is never copied whole */
    MAX_MERGED_SIZE = 1 << 30,
    PROGRESS_STEP = 16384, /* packets */
};

typedef enum {
    IN_HEADER,
    MAY_BE_DUMP, /* RTT's control block may lie after the buffer, so nothing is certain before the end */
    IN_CORES,    /* one stream after the other, which can be merged only at the end */
    IN_STREAM,
} Phase;

typedef struct {
    TlDecoding *decoding;
    Phase phase;
    GByteArray *bytes;
    uint64_t bytes_offset; /* in the input */
    TlSvHeader header;
    bool is_dump;
    GError *failure; /* from where none could be passed on */

    unsigned n_streams, n_interpreters;
    TlSvStream streams[TL_SV_MAX_CORES];
    TlSvInterpreter *interpreters[TL_SV_MAX_CORES];
} SystemView;

static void *create(TlDecoding *decoding)
{
    SystemView *self = g_new0(SystemView, 1);
    self->decoding = decoding;
    self->bytes = g_byte_array_sized_new(1);
    self->bytes_offset = decoding->first_offset;
    tl_sv_catalogs_check_option(decoding, &self->failure);
    return self;
}

static void destroy(void *decoder)
{
    SystemView *self = decoder;
    for (unsigned i = 0; i < self->n_streams; i++)
        tl_sv_stream_clear(&self->streams[i]);
    for (unsigned i = 0; i < self->n_interpreters; i++)
        tl_sv_interpreter_free(self->interpreters[i]);
    g_clear_error(&self->failure);
    g_byte_array_unref(self->bytes);
    g_free(self);
}

static TlSvWindow get_window(const SystemView *self, bool is_last)
{
    return (TlSvWindow){ self->bytes->data, self->bytes_offset, self->bytes_offset + self->bytes->len, is_last };
}

static void add_interpreter(SystemView *self, unsigned n_cores)
{
    self->interpreters[self->n_interpreters] = tl_sv_interpreter_new(self->decoding, self->n_interpreters, n_cores);
    self->n_interpreters++;
}

static TlSvStream *add_stream(SystemView *self, uint64_t offset, bool warns_of_lead)
{
    TlDecoding *decoding = self->decoding;
    TlSvStream *stream = &self->streams[self->n_streams++];
    *stream = (TlSvStream){ decoding, tl_sv_framer_new(decoding, offset, self->header.has_core_bit, warns_of_lead),
                            .interpreter = self->interpreters[self->n_interpreters - 1],
                            .clock.chosen_hz = tl_options_get_number(decoding->options, "frequency") };
    return stream;
}

/* One stream */

static void begin_stream(SystemView *self, bool is_dump)
{
    TlDecoding *decoding = self->decoding;
    add_interpreter(self, self->header.has_core_bit ? 2 : 1);
    TlSvStream *stream = add_stream(self, self->bytes_offset + self->header.size, !is_dump);
    if (decoding->seams != NULL)
        stream->cutter = tl_sv_cutter_new(decoding, stream->interpreter);
    tl_builder_set_property(decoding->builder, "encoding", _("Encoding"), is_dump ? _("RAM dump") : _("Stream"));
    tl_builder_add_facts(decoding->builder, is_dump ? TL_FACT_DUMP : 0);
    self->phase = IN_STREAM;
}

static void look_for_dump(SystemView *self)
{
    GByteArray *ring = tl_sv_dump_dup_stream(
        self->bytes->data, self->bytes->len,
        self->decoding->dump_address != 0 ? self->decoding->dump_address + self->bytes_offset : 0);
    if (ring != NULL) {
        g_byte_array_unref(self->bytes);
        self->bytes = ring;
    }
    begin_stream(self, ring != NULL);
    self->is_dump = ring != NULL;
}

static bool read_stream(SystemView *self, bool is_last, GError **error)
{
    TlSvStream *stream = &self->streams[0];
    TlSvWindow window = get_window(self, is_last);
    bool is_long = self->bytes->len > 2 * MAX_PIECE_SIZE;
    for (unsigned n_read = 1; tl_sv_stream_read(stream, &window); n_read++)
        if (!tl_sv_stream_deliver(stream, error) ||
            (n_read % PROGRESS_STEP == 0 && is_long && !tl_decoding_keep_going(self->decoding, -1, error)))
            return false;

    /* Moving the rest only when it is the smaller part keeps the cost linear. */
    size_t n_spent = tl_sv_framer_get_needed_offset(stream->framer) - self->bytes_offset;
    if (n_spent > self->bytes->len / 2) {
        g_byte_array_remove_range(self->bytes, 0, n_spent);
        self->bytes_offset += n_spent;
    }
    return true;
}

/* Several streams. Espressif's are of one kernel. Those of other tools have their own kernels and clocks. */

static TlSvWindow begin_core(SystemView *self, unsigned core)
{
    const TlSvHeader *header = &self->header;
    TlSvWindow window = get_window(self, true);
    uint64_t first = window.start + header->size;
    if (core + 1 < header->n_streams)
        window.end = MIN(first + header->offsets[core + 1], window.end);
    if (core == 0 || !header->is_from_espressif)
        add_interpreter(self, header->is_from_espressif ? header->n_streams : 1);
    TlSvStream *stream = add_stream(self, MIN(first + header->offsets[core], window.end), true);
    stream->core = header->is_from_espressif ? core : 0;
    stream->has_copies = stream->core > 0;
    stream->cpu = header->is_from_espressif ? TL_NO_ENTITY : tl_builder_get_cpu(self->decoding->builder, core);
    return window;
}

static void explain_cores(const SystemView *self)
{
    TlBuilder *builder = self->decoding->builder;
    bool lacks_core = self->header.has_further_cores;
    for (unsigned i = 0; i < self->n_streams; i++)
        lacks_core |= !self->streams[i].has_events;
    if (lacks_core)
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The header lists a core whose events are missing or cannot be read. Check that the file "
                           "was copied completely."));
    if (!self->header.is_from_espressif)
        tl_builder_warn(builder, TL_NOWHERE,
                        _("Each core has a clock of its own, which is shown from 0. Do not measure from one core to "
                          "another."));
}

static bool merge_cores(SystemView *self, GError **error)
{
    TlSvWindow windows[TL_SV_MAX_CORES];
    bool has_record[TL_SV_MAX_CORES];
    self->header.has_core_bit = false;
    for (unsigned i = 0; i < self->header.n_streams; i++) {
        windows[i] = begin_core(self, i);
        has_record[i] = tl_sv_stream_read(&self->streams[i], &windows[i]);
    }
    for (unsigned n_read = 1;; n_read++) {
        int next = -1;
        for (int i = 0; i < (int)self->header.n_streams; i++)
            if (has_record[i] && (next < 0 || self->streams[i].record.time_ns < self->streams[next].record.time_ns))
                next = i;
        if (next < 0)
            break;
        if (!tl_sv_stream_deliver(&self->streams[next], error) ||
            (n_read % PROGRESS_STEP == 0 && !tl_decoding_keep_going(self->decoding, -1, error)))
            return false;
        has_record[next] = tl_sv_stream_read(&self->streams[next], &windows[next]);
        if (!has_record[next])
            tl_sv_stream_finish(&self->streams[next]);
    }
    explain_cores(self);
    return true;
}

/* The whole input */

static void read_header(SystemView *self, bool is_last)
{
    TlDecoding *decoding = self->decoding;
    TlSvHeader *header = &self->header;
    if (self->bytes_offset == 0 && !tl_sv_header_read(header, self->bytes->data, self->bytes->len, is_last))
        return;
    tl_builder_set_property(decoding->builder, "producer", _("Producer"),
                            header->names_systemview ? header->version : "SEGGER SystemView");
    if (header->n_streams > 1 || header->has_core_bit)
        decoding->seams = NULL;
    if (header->n_streams > 1)
        self->phase = IN_CORES;
    else if (header->size == 0 && !decoding->is_capture && !decoding->is_live)
        self->phase = MAY_BE_DUMP;
    else
        begin_stream(self, false);
}

static bool run(SystemView *self, bool is_last, GError **error)
{
    if (self->failure != NULL) {
        g_propagate_error(error, g_error_copy(self->failure));
        return false;
    }
    if (self->phase == IN_HEADER)
        read_header(self, is_last);
    if (self->phase == MAY_BE_DUMP && (is_last || self->bytes->len > TL_SV_MAX_DUMP_SIZE))
        look_for_dump(self);
    if (self->phase == IN_CORES && !is_last && self->bytes->len > MAX_MERGED_SIZE)
        return tl_refuse(error, TL_DECODE_ERROR_LIMIT,
                         _("A file with a stream for each core may have at most 1 GiB. Record for a shorter time."));
    return self->phase != IN_STREAM || read_stream(self, is_last, error);
}

static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    SystemView *self = decoder;
    for (size_t offset = 0, step; offset < size && !self->is_dump; offset += step) {
        step = MIN(size - offset, MAX_PIECE_SIZE);
        if (self->phase == MAY_BE_DUMP) /* so that the pieces do not decide how much is searched */
            step = MIN(step, TL_SV_MAX_DUMP_SIZE + 1 - self->bytes->len);
        g_byte_array_append(self->bytes, data + offset, step);
        if (!run(self, false, error))
            return false;
    }
    return true;
}

static void mark_gap(void *decoder)
{
    SystemView *self = decoder;
    GError *failure = NULL;
    if (self->phase == IN_HEADER)
        read_header(self, true);
    if (self->phase == MAY_BE_DUMP)
        begin_stream(self, false);
    if (self->phase == IN_CORES)
        self->header.has_further_cores = true;
    else if (self->failure == NULL && !run(self, true, &failure))
        self->failure = failure;
    else
        tl_sv_framer_mark_gap(self->streams[0].framer, self->bytes_offset + self->bytes->len);
}

static bool finish(void *decoder, GError **error)
{
    SystemView *self = decoder;
    TlBuilder *builder = self->decoding->builder;
    if (!run(self, true, error) || (self->phase == IN_CORES && !merge_cores(self, error)))
        return false;
    if (self->phase == IN_STREAM)
        tl_sv_stream_finish(&self->streams[0]);
    for (unsigned i = 0; i < self->n_interpreters; i++)
        tl_sv_interpreter_finish(self->interpreters[i], tl_builder_get_range(builder).end_ns);
    if (self->decoding->n_starts == 0)
        return tl_refuse(
            error, TL_DECODE_ERROR_DAMAGED,
            _("This looks like a SEGGER SystemView recording, but it lacks the start sequence, which gives "
              "the clock and the names. Record again from before the target calls SEGGER_SYSVIEW_Start(), "
              "or send it the start command while you record."));
    return tl_builder_get_n_events(builder) > 0 ||
           tl_refuse(error, TL_DECODE_ERROR_DAMAGED, _("The trace has a header but no events. Record for longer."));
}

const TlFormat tl_systemview_format = {
    .name = "systemview",
    .title = "SEGGER SystemView",
    .probe = tl_sv_probe,
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
    .mark_gap = mark_gap,
    .live = &tl_systemview_live_format,
    .parts = &tl_sv_part_format,
    .buffer = &tl_sv_buffer_format,
};

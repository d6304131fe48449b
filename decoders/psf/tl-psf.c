/* Holds the bytes that are still needed, and leads them through the parts of a recording. */
#include "tl-psf.h"

#include "tl-psf-buffer.h"
#include "tl-psf-clock.h"
#include "tl-psf-cutter.h"
#include "tl-psf-framer.h"
#include "tl-psf-live.h"
#include "tl-psf-notes.h"
#include "tl-psf-parts.h"
#include "tl-psf-ring.h"
#include "tl-psf-sequencer.h"

#include <glib/gi18n.h>

enum {
    MAX_PIECE_SIZE = 256 << 10, /* a larger piece is taken in several, so that it is never copied whole */
    MAX_DUMP_SIZE = 1 << 30,
    MAX_FIELDS_SIZE = 96, /* of a header without its tables */
    N_TELLING_RECORDS = 6,
};

typedef enum {
    SEEKING,
    IN_HEADER,
    IN_STREAM,
    IN_DUMP,
    STOPPED,
} Phase;

typedef struct {
    TlDecoding *decoding;
    Phase phase;
    GByteArray *bytes;
    uint64_t bytes_offset;  /* in the input, as all offsets here */
    uint64_t needed_offset; /* the phase goes on from here */
    bool is_dump, is_further_core;
    bool is_between_files;
    unsigned damaged_cores, cut_cores; /* of the files since the latest header */
    uint64_t searched_offset;          /* no other header begins inside the current one before this */
    GError *damage;                    /* of the first damaged header: the reason to refuse, if no sound one is found */

    TlPsfHeader header;
    TlPsfFramer *framer;
    TlPsfSequencer *sequencer;   /* NULL before the first header */
    TlPsfTimekeeper *timekeeper; /* the sequencer's */
    TlPsfCutter *cutter;         /* NULL unless seams are wanted */
    TlPsfInterpreter *interpreter;
} Psf;

/* Whether these bytes begin with the first records of a core other than 0, in either byte order and word size. */
static bool is_further_core(const uint8_t *data, size_t size)
{
    for (unsigned layout = 0; layout < 4; layout++) {
        TlPsfHeader header = { .big_endian = layout & 1, .word_size = layout & 2 ? 8 : 4, .n_cores = TL_PSF_MAX_CORES };
        TlCursor cursor = { data, size, .big_endian = header.big_endian };
        TlPsfRecord first, record;
        unsigned n_read = tl_psf_record_read(&first, &header, &cursor) && first.core > 0;
        while (n_read > 0 && n_read < N_TELLING_RECORDS && tl_psf_record_read(&record, &header, &cursor) &&
               record.core == first.core && record.counter == first.counter + n_read)
            n_read++;
        if (n_read == N_TELLING_RECORDS)
            return true;
    }
    return false;
}

static int probe(const TlHead *head)
{
    size_t offset = tl_percepio_find_psf(head->data, head->size);
    if (tl_percepio_find_classic(head->data, offset) < offset)
        return TL_MATCH_NONE;
    if (offset < head->size)
        return TL_MATCH_SURE;
    return head->at_start && is_further_core(head->data, head->size) ? TL_MATCH_WEAK : TL_MATCH_NONE;
}

static void *create(TlDecoding *decoding)
{
    Psf *self = g_new0(Psf, 1);
    self->decoding = decoding;
    self->bytes = g_byte_array_sized_new(1);
    self->bytes_offset = self->needed_offset = decoding->first_offset;
    return self;
}

static void destroy(void *decoder)
{
    Psf *self = decoder;
    g_clear_pointer(&self->framer, tl_psf_framer_free);
    g_clear_pointer(&self->sequencer, tl_psf_sequencer_free);
    g_clear_pointer(&self->cutter, tl_psf_cutter_free);
    g_clear_pointer(&self->interpreter, tl_psf_interpreter_free);
    g_clear_error(&self->damage);
    g_byte_array_unref(self->bytes);
    g_free(self);
}

static bool refuse_empty(GError **error)
{
    return tl_refuse(error, TL_DECODE_ERROR_DAMAGED, _("The trace has a header but no events. Record for longer."));
}

/* Each of the functions for a phase moves `needed_offset` or the phase on, as far as the window allows. */

static bool seek(Psf *self, const TlPsfWindow *window, GError **error)
{
    size_t size = window->end - window->start;
    size_t found = tl_percepio_find_psf(window->data, size);
    if (found == size) {
        self->is_further_core |= window->start == 0 && is_further_core(window->data, size);
        self->needed_offset = window->end - MIN(size, TL_PSF_RING_MARKER_SIZE + TL_PERCEPIO_SIGNATURE_SIZE);
        if (!window->is_last || self->sequencer != NULL)
            return true;
        if (self->damage != NULL) {
            g_propagate_error(error, g_steal_pointer(&self->damage));
            return false;
        }
        if (self->is_further_core) {
            tl_inputs_add_numbered(self->decoding->inputs, self->decoding->path, TL_PSF_MAX_CORES);
            return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                             _("The file has PSF events but no header. It is probably one core’s file of a recording "
                               "with a file for each core: keep them all in one folder, under the names that the "
                               "recorder gave them. If not, record again from before the board starts tracing."));
        }
        return tl_refuse(error, TL_DECODE_ERROR_UNRECOGNIZED,
                         _("No PSF header was found. Record again from before the board starts tracing."));
    }
    self->needed_offset = window->start + found;
    self->is_dump = self->sequencer == NULL && tl_psf_ring_precedes(window->data, found);
    self->phase = IN_HEADER;
    if (self->needed_offset > 0 && !self->is_dump && self->searched_offset == 0)
        tl_builder_warn(self->decoding->builder, TL_AT_BYTE(0),
                        _("The bytes before the first header cannot be read, and are left out."));
    return true;
}

static bool check_clock(Psf *self, const TlPsfHeader *header, GError **error)
{
    uint64_t frequency_hz = header->frequency_hz;
    if (frequency_hz == 0)
        frequency_hz = tl_options_get_number(self->decoding->options, "frequency");
    return frequency_hz != 0 ? tl_psf_clock_check(header, frequency_hz, error)
                             : tl_percepio_ask_for_frequency(self->decoding, error);
}

static bool refuse_cut_header(const TlPsfHeader *header, const TlPsfWindow *window, GError **error)
{
    if (header->size == window->end - window->start)
        return refuse_empty(error);
    if (header->size > 0)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The trace ends after its header, before the event that gives the frequency of its timer. "
                           "Record for longer."));
    return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                     _("The file is truncated: it ends at byte %lu, inside the PSF header or its table of names. Check "
                       "that it was copied completely, or record it again."),
                     (unsigned long)window->end);
}

static void begin_framer(Psf *self, uint64_t offset)
{
    self->needed_offset = offset;
    self->framer =
        tl_psf_framer_new(self->decoding->builder, &self->header, offset, tl_psf_timekeeper_push, self->timekeeper);
}

static void begin_events(Psf *self, const TlPsfWindow *window)
{
    tl_psf_interpreter_read_tables(self->interpreter, window->data, self->is_dump);
    self->needed_offset += self->header.size;
    self->phase = self->is_dump ? IN_DUMP : IN_STREAM;
    self->timekeeper = tl_psf_sequencer_get_timekeeper(self->sequencer);
    if (self->cutter != NULL)
        tl_psf_cutter_begin(self->cutter, self->timekeeper, window->data, window->end - window->start);
    if (!self->is_dump)
        begin_framer(self, self->needed_offset);
}

/* Whether another header begins in the first @size bytes of this one. No byte is searched again and again. */
static bool is_interrupted(Psf *self, const TlPsfWindow *window, size_t size)
{
    uint64_t start = MAX(self->searched_offset, window->start + 1);
    uint64_t end = MIN(window->start + size + TL_PSF_IDENTITY_SIZE - 1, window->end);
    if (end < start + TL_PSF_IDENTITY_SIZE)
        return false;
    if (tl_psf_header_is_among(window->data + (start - window->start), end - start))
        return true;
    self->searched_offset = end - TL_PSF_IDENTITY_SIZE + 1;
    return false;
}

/* Returns false if there is nothing to act on: the header was damaged and is passed over, or more bytes must tell. */
static bool read_header(Psf *self, const TlPsfWindow *window, TlPsfHeader *header, TlPsfHeaderResult *result,
                        GError **error)
{
    g_autoptr(GError) failure = NULL;
    size_t n_present = window->end - window->start;
    *result = tl_psf_header_read(header, window->data, n_present, &failure);
    /* What is refused only after its tables has a known layout, with impossible values in it. */
    bool is_damaged = failure != NULL && (failure->code == TL_DECODE_ERROR_DAMAGED || header->size > 0);
    size_t size = *result == TL_PSF_HEADER_READ ? header->size : failure != NULL ? MAX_FIELDS_SIZE : n_present;
    if (!self->is_dump && (is_damaged || is_interrupted(self, window, size))) {
        const char *message = _("A header is damaged, and everything up to the next header is left out. Check that "
                                "the link loses no bytes.");
        /* A first header that the next one cuts short had no events. */
        if (is_damaged || self->sequencer != NULL)
            tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(window->start), message);
        else
            tl_builder_warn(self->decoding->builder, TL_AT_BYTE(window->start), message);
        if (self->damage == NULL)
            self->damage = g_steal_pointer(&failure);
        self->searched_offset = self->needed_offset = window->start + 1;
        self->phase = SEEKING;
        return false;
    }
    if (!window->is_last && n_present < size + TL_PSF_IDENTITY_SIZE - 1)
        return false;
    if (failure != NULL)
        g_propagate_error(error, g_steal_pointer(&failure));
    return true;
}

/* Returns false unless the header is the preamble of a capture's later file. */
static bool resume_at_seam(Psf *self, const TlPsfWindow *window)
{
    TlPsfSeam seam;
    if (!tl_psf_seam_read(&seam, &self->header, window->data))
        return false;
    tl_psf_sequencer_resume(self->sequencer, &seam, self->needed_offset);
    self->needed_offset += tl_psf_seam_get_lead_size(&self->header, window->data, window->end - window->start);
    return true;
}

static bool read_first_header(Psf *self, const TlPsfWindow *window, GError **error)
{
    TlDecoding *decoding = self->decoding;
    TlPsfHeader *header = &self->header;
    TlPsfHeaderResult result;
    if (!read_header(self, window, header, &result, error))
        return true;
    if (result == TL_PSF_HEADER_SHORT)
        return refuse_cut_header(header, window, error);
    decoding->n_starts++;
    if (result == TL_PSF_HEADER_REFUSED || !check_clock(self, header, error))
        return false;

    header->is_dump = self->is_dump;
    if (header->has_stream_per_core && !self->is_dump && header->n_cores > 1)
        tl_inputs_add_numbered(decoding->inputs, decoding->path, header->n_cores);
    /* A dump is in memory anyway, and its cores follow each other whole. */
    if (self->is_dump)
        decoding->order = (TlSorterBounds){ .slack_ns = INT64_MAX, .max_held = SIZE_MAX };
    uint64_t chosen_hz = tl_options_get_number(decoding->options, "frequency");
    tl_psf_add_notes(decoding->builder, header, self->is_dump, chosen_hz);
    self->interpreter = tl_psf_interpreter_new(decoding->builder, header, decoding->symbols);
    decoding->seams = self->is_dump ? NULL : decoding->seams;
    self->cutter = decoding->seams != NULL ? tl_psf_cutter_new(decoding, header) : NULL;
    self->sequencer = tl_psf_sequencer_new(decoding, header, chosen_hz, self->interpreter, self->cutter);
    decoding->begins_at_seam = !self->is_dump && resume_at_seam(self, window);
    begin_events(self, window);
    return true;
}

static void read_later_header(Psf *self, const TlPsfWindow *window)
{
    TlPsfHeader header;
    TlPsfHeaderResult result;
    if (!read_header(self, window, &header, &result, NULL))
        return;
    if (result == TL_PSF_HEADER_SHORT) {
        tl_builder_warn(self->decoding->builder, TL_AT_BYTE(self->needed_offset),
                        _("The stream ends inside the header of a further recording, which is left out."));
        self->phase = STOPPED;
        return;
    }
    self->decoding->n_starts++;
    if (result == TL_PSF_HEADER_REFUSED || !tl_psf_header_can_join(&self->header, &header) ||
        !check_clock(self, &header, NULL)) {
        self->decoding->next_recording_offset = self->needed_offset;
        if (!self->decoding->is_live) /* else the capture moves it to a file of its own */
            tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(self->needed_offset),
                             _("A recording follows that has another version, kernel, number of cores or clock. It is "
                               "left out. To see it, save the bytes from its header on as a file of their own."));
        self->phase = STOPPED;
        return;
    }
    self->header = header;
    if (!resume_at_seam(self, window))
        tl_psf_sequencer_restart(self->sequencer, self->needed_offset);
    begin_events(self, window);
}

static void read_stream(Psf *self, const TlPsfWindow *window)
{
    TlPsfFramerResult result = tl_psf_framer_run(self->framer, window);
    self->needed_offset = tl_psf_framer_get_needed_offset(self->framer);
    if (result == TL_PSF_FRAMER_WAITS)
        return;
    self->damaged_cores |= tl_psf_framer_get_damaged_cores(self->framer);
    self->cut_cores |= tl_psf_framer_get_cut_cores(self->framer);
    g_clear_pointer(&self->framer, tl_psf_framer_free);
    if (result == TL_PSF_FRAMER_AT_END && self->is_between_files) {
        tl_psf_sequencer_hold(self->sequencer);
        begin_framer(self, window->end);
        return;
    }
    bool is_cut = result == TL_PSF_FRAMER_AT_HEADER || self->decoding->lacks_end;
    tl_psf_sequencer_flush(self->sequencer, self->damaged_cores, is_cut ? TL_PSF_ALL_CORES : self->cut_cores);
    self->damaged_cores = self->cut_cores = 0;
    self->phase = result == TL_PSF_FRAMER_AT_HEADER ? IN_HEADER : STOPPED;
}

static bool read_dump(Psf *self, const TlPsfWindow *window, GError **error)
{
    TlPsfRing ring = { self->decoding->builder, &self->header, window->data, window->end - window->start,
                       window->start };
    uint64_t needed_size = tl_psf_ring_get_needed_size(&ring);
    if (needed_size > MAX_DUMP_SIZE)
        return tl_refuse(error, TL_DECODE_ERROR_LIMIT,
                         _("The RingBuffer dump is damaged or truncated: it declares more than 1 GiB, which is the "
                           "limit. Copy the memory again."));
    if (needed_size > ring.size)
        return !window->is_last ||
               tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The RingBuffer dump is truncated: it ends at byte %lu, and should reach byte %lu. Copy all "
                           "of the recorder’s buffer from the target."),
                         (unsigned long)window->end, (unsigned long)(window->start + needed_size));
    tl_psf_ring_read(&ring, tl_psf_timekeeper_push, self->timekeeper);
    self->phase = STOPPED;
    return true;
}

static bool run_phase(Psf *self, const TlPsfWindow *window, GError **error)
{
    switch (self->phase) {
    case SEEKING:
        return seek(self, window, error);
    case IN_HEADER:
        if (self->sequencer == NULL)
            return read_first_header(self, window, error);
        read_later_header(self, window);
        break;
    case IN_STREAM:
        read_stream(self, window);
        break;
    case IN_DUMP:
        return read_dump(self, window, error);
    case STOPPED:
        break;
    }
    return true;
}

static bool run(Psf *self, bool is_last, GError **error)
{
    Phase phase;
    do {
        phase = self->phase;
        TlPsfWindow window = { self->bytes->data + (self->needed_offset - self->bytes_offset), self->needed_offset,
                               self->bytes_offset + self->bytes->len, is_last };
        if (!run_phase(self, &window, error))
            return false;
    } while (self->phase != phase);

    /* Moving the rest only when it is the smaller part keeps the cost linear. */
    size_t n_spent = self->needed_offset - self->bytes_offset;
    if (n_spent > self->bytes->len / 2) {
        g_byte_array_remove_range(self->bytes, 0, n_spent);
        self->bytes_offset = self->needed_offset;
    }
    return true;
}

static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    Psf *self = decoder;
    for (size_t offset = 0; offset < size && self->phase != STOPPED; offset += MAX_PIECE_SIZE) {
        g_byte_array_append(self->bytes, data + offset, MIN(size - offset, MAX_PIECE_SIZE));
        if (!run(self, false, error))
            return false;
    }
    return true;
}

static bool end_file(void *decoder, GError **error)
{
    Psf *self = decoder;
    self->is_between_files = true;
    bool is_read = run(self, true, error);
    self->is_between_files = false;
    return is_read;
}

static bool finish(void *decoder, GError **error)
{
    Psf *self = decoder;
    if (!run(self, true, error))
        return false;
    tl_psf_sequencer_finish(self->sequencer);
    return tl_builder_get_n_events(self->decoding->builder) > 0 || refuse_empty(error);
}

const TlFormat tl_psf_format = {
    .name = "psf",
    .title = "Percepio PSF",
    .probe = probe,
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
    .parts = &tl_psf_part_format,
    .list_files = tl_psf_list_core_files,
    .end_file = end_file,
    .live = &tl_psf_live_format,
    .buffer = &tl_psf_buffer_format,
};

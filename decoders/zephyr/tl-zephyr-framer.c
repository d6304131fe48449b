#include "tl-zephyr-framer.h"

#include "tl-zephyr-clock.h"
#include "tl-zephyr-marks.h"

#include <glib/gi18n.h>

#define BANNER "** Booting Zephyr"

enum {
    MOST_PIECE_SIZE = 64 << 10,
    LEAST_PADDING = 32,        /* zeros after which a dump holds other memory */
    MOST_LEAD_SIZE = 16 << 20, /* that is kept until the first chain tells how to read it */
    MOST_CUT_SIZE = 64,        /* binary bytes that one cut event may leave */
};

typedef enum {
    SEARCHING,
    IN_STEP,
    IN_TEXT,
} Phase;

/* The bytes since the last event that were none. */
typedef struct {
    uint64_t offset, size;
    uint64_t n_leading_zeros, n_leading_erased;
    bool has_binary; /* other than that padding */
    bool is_cut_event;
} Skipped;

struct TlZephyrFramer {
    TlDecoding *decoding;
    TlZephyrLookahead *lookahead;
    TlZephyrClock clock;
    GByteArray *bytes;
    uint64_t bytes_offset;
    TlZephyrView view;
    size_t at; /* in the view */

    Phase phase;
    bool is_header_known, is_at_edge, has_events, follows_event;
    TlZephyrGap gap;
    Skipped skipped;
    bool has_found_chain;
    uint64_t n_lead_bytes; /* those skipped before the first event that are neither text nor padding */
    size_t n_banner_bytes;
};

TlZephyrFramer *tl_zephyr_framer_new(TlDecoding *decoding, const TlZephyrCatalog *catalog, const TlZephyrHeader *header,
                                     TlZephyrLookahead *lookahead)
{
    TlZephyrFramer *self = g_new(TlZephyrFramer, 1);
    *self = (TlZephyrFramer){ decoding,
                              lookahead,
                              .bytes = g_byte_array_sized_new(1),
                              .bytes_offset = decoding->first_offset,
                              .view = { .header = header != NULL ? *header : tl_zephyr_headers[0], .catalog = catalog },
                              .is_header_known = header != NULL,
                              .is_at_edge = decoding->first_offset == 0 };
    return self;
}

void tl_zephyr_framer_free(TlZephyrFramer *self)
{
    g_byte_array_unref(self->bytes);
    g_free(self);
}

static void note_gap(TlZephyrFramer *self, TlZephyrGap gap)
{
    self->gap = MAX(self->gap, gap);
}

/* Other bytes */

static void pass_byte(TlZephyrFramer *self)
{
    char byte = (char)self->view.data[self->at++];
    if (byte == BANNER[self->n_banner_bytes])
        self->n_banner_bytes++;
    else if (byte != '*' || self->n_banner_bytes != strlen("**"))
        self->n_banner_bytes = byte == '*';
    if (self->n_banner_bytes == strlen(BANNER)) {
        note_gap(self, TL_ZEPHYR_GAP_RESET);
        self->n_banner_bytes = 0;
    }
    self->follows_event = false;
}

static bool may_be_of_event(uint8_t byte)
{
    return byte != 0 && byte != TL_ZEPHYR_ERASED && !tl_zephyr_is_text_byte(byte);
}

static void skip_byte(TlZephyrFramer *self)
{
    Skipped *skipped = &self->skipped;
    uint8_t byte = self->view.data[self->at];
    if (skipped->size == 0)
        skipped->offset = self->bytes_offset + self->at;
    if (byte == 0 && skipped->n_leading_zeros == skipped->size)
        skipped->n_leading_zeros++;
    else if (byte == TL_ZEPHYR_ERASED && skipped->n_leading_erased == skipped->size)
        skipped->n_leading_erased++;
    else
        skipped->has_binary |= !tl_zephyr_is_text_byte(byte);
    skipped->size++;
    self->n_lead_bytes += !self->has_events && may_be_of_event(byte);
    self->is_at_edge = byte == '\n' && !skipped->has_binary;
    pass_byte(self);
}

/* Whole lines between whole events lose nothing. */
static bool read_text(TlZephyrFramer *self)
{
    uint8_t byte = self->view.data[self->at];
    if (!tl_zephyr_is_text_byte(byte)) {
        self->phase = SEARCHING;
        self->is_at_edge = false;
        note_gap(self, TL_ZEPHYR_GAP_DAMAGE);
        return true;
    }
    pass_byte(self);
    self->phase = byte == '\n' ? IN_STEP : IN_TEXT;
    return true;
}

/* How many of the bytes just before the present one may yet prove to be events. */
static size_t measure_lead(const TlZephyrFramer *self)
{
    return self->has_found_chain || self->skipped.size > MOST_LEAD_SIZE ? 0 : MIN(self->skipped.size, self->at);
}

static void take_back_lead(TlZephyrFramer *self, TlZephyrHeader header)
{
    TlZephyrView view = self->view;
    view.header = header;
    size_t start = self->at - measure_lead(self);
    size_t first = tl_zephyr_extend_chain_back(&view, start, self->at);
    for (; self->at > first; self->skipped.size--)
        self->n_lead_bytes -= may_be_of_event(view.data[--self->at]);
    self->skipped.has_binary &= self->skipped.size > 0;
    self->has_found_chain = true;
}

/* More than the rest of one event may have been the start of a job, which would then seem shorter than it was. */
static void doubt_lead(const TlZephyrFramer *self)
{
    if (self->n_lead_bytes > MOST_CUT_SIZE || self->decoding->first_offset > 0)
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(0),
                         _("Many bytes before the first event cannot be read, so events may be missing there."));
}

static void end_search(TlZephyrFramer *self, TlZephyrHeader header)
{
    if (!self->has_found_chain)
        take_back_lead(self, header);
    if (self->has_events && self->skipped.size > 0)
        note_gap(self, TL_ZEPHYR_GAP_DAMAGE);
    else if (self->skipped.has_binary)
        tl_builder_warn(self->decoding->builder, TL_AT_BYTE(self->skipped.offset),
                        _("The bytes before the first whole event are skipped."));
    if (self->has_events && header.stamp_size != self->view.header.stamp_size)
        note_gap(self, TL_ZEPHYR_GAP_RESET);
    self->skipped = (Skipped){ 0 };
    self->view.header = header;
    self->is_header_known = true;
    self->phase = IN_STEP;
}

/* One that reading in step would drop must not end the search. Nor must one whose stamp is the remains of another
 * event, and so lies before a time that the next goes on from. */
static TlZephyrAnswer check_first_event(const TlZephyrFramer *self, const TlZephyrView *view)
{
    TlZephyrFrame frame, next;
    if (tl_zephyr_read_frame(view, self->at, &frame) != TL_ZEPHYR_YES || frame.is_mark)
        return TL_ZEPHYR_YES;
    if (self->has_events && tl_zephyr_header_get_step(view->header, self->clock.stamp, frame.stamp) < 0 &&
        tl_zephyr_read_frame(view, self->at + frame.size, &next) == TL_ZEPHYR_YES &&
        tl_zephyr_header_get_step(view->header, self->clock.stamp, next.stamp) >= 0)
        return TL_ZEPHYR_NO;
    return tl_zephyr_confirm(view, self->at, &frame, frame.stamp);
}

/* Every header is tried, since a board may come back with other firmware. */
static bool search(TlZephyrFramer *self)
{
    TlZephyrView view = self->view;
    TlZephyrAnswer is_text = self->is_at_edge ? tl_zephyr_starts_text(&view, self->at) : TL_ZEPHYR_NO;
    if (is_text == TL_ZEPHYR_NEEDS_MORE)
        return false;
    for (size_t i = 0; i < TL_ZEPHYR_N_HEADERS && is_text == TL_ZEPHYR_NO; i++) {
        view.header = tl_zephyr_headers[i];
        bool is_known = self->is_header_known && memcmp(&view.header, &self->view.header, sizeof view.header) == 0;
        TlZephyrTrust trust = (is_known ? TL_ZEPHYR_HEADER_KNOWN : 0) | (self->is_at_edge ? TL_ZEPHYR_AT_EDGE : 0);
        TlZephyrAnswer is_chain = tl_zephyr_starts_chain(&view, self->at, trust);
        if (is_chain == TL_ZEPHYR_YES)
            is_chain = check_first_event(self, &view);
        if (is_chain == TL_ZEPHYR_YES)
            end_search(self, view.header);
        if (is_chain != TL_ZEPHYR_NO)
            return is_chain == TL_ZEPHYR_YES;
    }
    skip_byte(self);
    return true;
}

/* Seams */

static void resume_at_seam(TlZephyrFramer *self, const TlZephyrSeam *seam)
{
    self->decoding->begins_at_seam |= !self->has_events;
    note_gap(self, TL_ZEPHYR_GAP_FILES);
    tl_zephyr_clock_set(&self->clock, seam->time_ns, seam->longest_step_ns);
    tl_zephyr_lookahead_resume(self->lookahead, seam->habits, seam->runner);
}

static bool read_seam(TlZephyrFramer *self, size_t size)
{
    if (tl_zephyr_is_notes(&self->view, self->at)) {
        self->at += size;
        self->follows_event = false;
        return true;
    }
    TlZephyrSeam seam;
    size_t seam_size;
    TlZephyrAnswer is_seam = tl_zephyr_seam_read(&seam, &self->view, self->at, &seam_size);
    if (is_seam == TL_ZEPHYR_NEEDS_MORE)
        return false;
    if (is_seam == TL_ZEPHYR_YES) {
        resume_at_seam(self, &seam);
    } else {
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(self->bytes_offset + self->at),
                         _("A note that a capture wrote into the stream is damaged, or comes from a later version of "
                           "Tracelane."));
    }
    self->at += is_seam == TL_ZEPHYR_YES ? seam_size : size;
    self->follows_event = false;
    return true;
}

/* Events */

void tl_zephyr_record_init(TlZephyrRecord *self, const TlZephyrView *view, size_t offset, const TlZephyrFrame *frame)
{
    const TlZephyrType *type = frame->type;
    size_t header_size = tl_zephyr_header_get_size(view->header);
    const uint8_t *payload = view->data + offset + header_size;
    size_t size = frame->size - header_size;
    *self = (TlZephyrRecord){ type, .stamp = frame->stamp, .size = frame->size, .payload_size = size,
                              .header = view->header };
    if (G_LIKELY(type->sizing != TL_ZEPHYR_MAY_LACK_IPV6 || size == type->size)) {
        memcpy(self->payload, payload, MIN(size, sizeof self->payload));
        return;
    }
    size_t text_end = type->text_offset + TL_ZEPHYR_NAME_SIZE;
    memcpy(self->payload, payload, text_end);
    memcpy(self->payload + text_end + (type->size - size), payload + text_end, size - text_end);
    self->payload_size = type->size;
}

static inline void emit(TlZephyrFramer *self, const TlZephyrFrame *frame)
{
    if (G_UNLIKELY(!self->has_events))
        doubt_lead(self);
    TlZephyrRecord record;
    tl_zephyr_record_init(&record, &self->view, self->at, frame);
    record.offset = self->bytes_offset + self->at;
    record.gap = self->has_events ? self->gap : TL_ZEPHYR_NO_GAP;
    self->decoding->n_starts += !self->has_events || self->gap == TL_ZEPHYR_GAP_RESET;
    self->gap = TL_ZEPHYR_NO_GAP;
    self->has_events = self->follows_event = true;
    self->at += frame->size;
    tl_zephyr_clock_read(&self->clock, &record, self->decoding->builder);
    tl_zephyr_lookahead_push(self->lookahead, &record);
}

static void lose_step(TlZephyrFramer *self, bool is_cut_event)
{
    self->phase = SEARCHING;
    /* After a line of text the firmware may be another, whose first event this is. */
    if (!self->follows_event && self->gap == TL_ZEPHYR_GAP_RESET && !self->is_at_edge) {
        self->is_at_edge = true;
        return;
    }
    skip_byte(self);
    self->skipped.is_cut_event = is_cut_event;
}

static inline bool read_event(TlZephyrFramer *self)
{
    TlZephyrFrame frame;
    TlZephyrAnswer is_event = tl_zephyr_read_frame(&self->view, self->at, &frame);
    if (is_event == TL_ZEPHYR_NEEDS_MORE && !self->view.is_last)
        return false;
    if (is_event == TL_ZEPHYR_YES && G_UNLIKELY(frame.is_mark))
        return read_seam(self, frame.size);
    if (is_event != TL_ZEPHYR_YES || !self->follows_event ||
        !tl_zephyr_step_is_tight(tl_zephyr_header_get_step(self->view.header, self->clock.stamp, frame.stamp))) {
        TlZephyrAnswer is_text = tl_zephyr_starts_text(&self->view, self->at);
        self->phase = is_text == TL_ZEPHYR_YES ? IN_TEXT : IN_STEP;
        if (is_text != TL_ZEPHYR_NO)
            return is_text == TL_ZEPHYR_YES;
    }
    TlZephyrAnswer is_whole =
        is_event == TL_ZEPHYR_YES
            ? tl_zephyr_confirm(&self->view, self->at, &frame, self->follows_event ? self->clock.stamp : frame.stamp)
            : TL_ZEPHYR_NO;
    if (is_whole == TL_ZEPHYR_YES)
        emit(self, &frame);
    else if (is_whole == TL_ZEPHYR_NO)
        lose_step(self, is_event == TL_ZEPHYR_NEEDS_MORE);
    self->is_at_edge &= is_whole != TL_ZEPHYR_YES;
    return is_whole != TL_ZEPHYR_NEEDS_MORE;
}

/* Reads on towards @end in the bytes. */
static void read_until(TlZephyrFramer *self, size_t end, bool is_last)
{
    self->view.size = end;
    self->view.is_last = is_last;
    for (bool goes_on = true; goes_on && self->at < end;)
        goes_on = G_LIKELY(self->phase == IN_STEP) ? read_event(self)
                  : self->phase == IN_TEXT         ? read_text(self)
                                                   : search(self);
}

static void lose_link(TlZephyrFramer *self)
{
    tl_zephyr_lookahead_flush(self->lookahead);
    note_gap(self, TL_ZEPHYR_GAP_LINK);
    self->phase = SEARCHING;
    self->skipped = (Skipped){ 0 };
    self->is_at_edge = self->follows_event = false;
}

static void run(TlZephyrFramer *self, bool is_last)
{
    self->view.data = self->bytes->data;
    for (size_t mark_size = 1; mark_size > 0; self->at += mark_size) {
        TlMark mark = TL_MARK_CAPTURE;
        size_t end = self->at +
                     tl_zephyr_find_mark(self->bytes->data + self->at, self->bytes->len - self->at, &mark, &mark_size);
        read_until(self, is_last && mark_size == 0 ? self->bytes->len : end, is_last || mark_size > 0);
        if (mark_size > 0 && mark == TL_MARK_GAP)
            lose_link(self);
        else if (mark_size > 0)
            self->decoding->has_silence_mark = true;
    }
    size_t n_done = self->at - measure_lead(self);
    g_byte_array_remove_range(self->bytes, 0, n_done);
    self->bytes_offset += n_done;
    self->at -= n_done;
}

void tl_zephyr_framer_feed(TlZephyrFramer *self, const uint8_t *data, size_t size)
{
    for (size_t offset = 0; offset < size; offset += MOST_PIECE_SIZE) {
        g_byte_array_append(self->bytes, data + offset, MIN(size - offset, MOST_PIECE_SIZE));
        run(self, false);
    }
}

void tl_zephyr_framer_mark_gap(TlZephyrFramer *self)
{
    run(self, true);
    lose_link(self);
}

TlZephyrGap tl_zephyr_framer_finish(TlZephyrFramer *self, uint64_t *offset)
{
    run(self, true);
    tl_zephyr_lookahead_flush(self->lookahead);
    const Skipped *skipped = &self->skipped;
    *offset = skipped->size > 0 ? skipped->offset : self->bytes_offset;
    if (skipped->is_cut_event)
        tl_builder_warn(self->decoding->builder, TL_AT_BYTE(*offset),
                        _("The stream ends inside an event, which is left out."));
    else if (skipped->has_binary && skipped->n_leading_zeros >= LEAST_PADDING)
        tl_builder_warn(self->decoding->builder, TL_AT_BYTE(*offset),
                        _("What follows the zeros at the end of the buffer holds no events, and is skipped."));
    else if (skipped->has_binary)
        note_gap(self, TL_ZEPHYR_GAP_DAMAGE);
    return self->has_events ? self->gap : TL_ZEPHYR_NO_GAP;
}

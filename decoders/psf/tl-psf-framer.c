#include "tl-psf-framer.h"

#include <glib/gi18n.h>

enum {
    COUNTER_END = 4,               /* in a record */
    HEAD_SIZE = 8,                 /* with the timestamp */
    LEAST_PADDING_AFTER_CUT = 128, /* more than a record's own zeroes can be */
    ANCHOR_FOLLOWERS = 3,          /* records of its own core that confirm an anchor */

    /* The most bytes to hold while it is unclear whether records are sound. A longer run of records in sequence is
     * an anchor, and a longer stretch without an anchor is damage. */
    MAX_UNDECIDED_SIZE = 4 << 20,

    /* A run is longer than this only if other cores' records fill it. Reading further uses up a credit that grows
     * with the input, which keeps the time linear when the same long run is tried from many offsets. */
    SHORT_RUN_LENGTH = 64,
    FIRST_CREDIT = 1 << 20,
};

typedef enum {
    NO,
    YES,
    UNDECIDED, /* until more bytes come */
} Answer;

typedef struct {
    uint16_t seen_cores;
    uint16_t latest[TL_PSF_MAX_CORES];
} Counters;

/* The test of one offset for an anchor. It goes on where it stopped, so that small pieces cost no more than large. */
typedef struct {
    uint64_t start, next;
    size_t length;
    unsigned first_core, n_followers;
    Counters counters;
} Run;

struct TlPsfFramer {
    TlBuilder *builder;
    const TlPsfHeader *header;
    TlPsfRecordFunc func;
    void *data;

    uint64_t first_offset;
    uint64_t position;      /* of the record to be judged */
    uint64_t trusted_until; /* whole records that start before this need no counter in sequence */
    Counters counters;
    uint16_t damaged_cores;
    bool is_cut;

    TlPsfRecord records[2];
    TlPsfRecord *previous, *current;
    enum {
        NO_PREVIOUS,
        PREVIOUS_HELD,
        PREVIOUS_DISCARDED,
    } previous_state;

    uint32_t timestamps[TL_PSF_MAX_CORES]; /* of each core's latest record that was passed on */
    uint64_t padding_start;                /* of the padding that is being passed over, or 0 */
    uint64_t padding_end;                  /* no record begins before this */
    uint8_t filler;

    bool is_searching, is_position_whole;
    Run run;
    uint64_t n_long_steps;
};

TlPsfFramer *tl_psf_framer_new(TlBuilder *builder, const TlPsfHeader *header, uint64_t offset, TlPsfRecordFunc func,
                               void *data)
{
    TlPsfFramer *self = g_new(TlPsfFramer, 1);
    *self = (TlPsfFramer){
        .builder = builder,
        .header = header,
        .func = func,
        .data = data,
        .first_offset = offset,
        .position = offset,
        .trusted_until = offset + 1,
        .previous = &self->records[0],
        .current = &self->records[1],
    };
    return self;
}

void tl_psf_framer_free(TlPsfFramer *self)
{
    g_free(self);
}

static inline bool has_seen(const Counters *counters, const TlPsfRecord *record)
{
    return counters->seen_cores & 1U << record->core;
}

static inline bool is_next(const TlPsfFramer *self, const Counters *counters, const TlPsfRecord *record)
{
    return record->counter == ((counters->latest[record->core] + 1U) & tl_psf_get_counter_mask(self->header));
}

static inline bool is_in_sequence(const TlPsfFramer *self, const TlPsfRecord *record)
{
    return has_seen(&self->counters, record) && is_next(self, &self->counters, record);
}

static inline void count(Counters *counters, const TlPsfRecord *record)
{
    counters->seen_cores |= 1U << record->core;
    counters->latest[record->core] = record->counter;
}

static inline bool is_header(const TlPsfWindow *window, uint64_t offset)
{
    return tl_percepio_starts_psf(window->data + (offset - window->start), window->end - offset);
}

/* Reads the record at @offset into `current` and, if it is whole, moves @offset past it. */
static inline Answer read_record(TlPsfFramer *self, const TlPsfWindow *window, uint64_t *offset)
{
    TlCursor cursor = { .data = window->data + (*offset - window->start),
                        .size = window->end - *offset,
                        .big_endian = self->header->big_endian };
    if (!tl_psf_record_read(self->current, self->header, &cursor))
        return cursor.overrun && !window->is_last ? UNDECIDED : NO;
    self->current->offset = *offset;
    *offset += cursor.offset;
    return YES;
}

/* Padding is zeroes, as in an archive, or the ones of erased flash. Whether the @size bytes at @offset are that, or as
 * many of them as the input has. */
static Answer is_padding(const TlPsfWindow *window, uint64_t offset, size_t size)
{
    const uint8_t *bytes = window->data + (offset - window->start);
    size_t n_present = MIN(size, window->end - offset);
    for (size_t i = 0; i < n_present; i++)
        if (bytes[i] != bytes[0] || (bytes[0] != 0 && bytes[0] != UINT8_MAX))
            return NO;
    return n_present < size && !window->is_last ? UNDECIDED : n_present > 0 ? YES : NO;
}

static inline bool may_be_padding(const TlPsfRecord *record)
{
    return record->timestamp == 0 || record->timestamp == UINT32_MAX;
}

static void begin_run(Run *run, uint64_t offset)
{
    run->start = run->next = offset;
    run->length = run->n_followers = run->counters.seen_cores = 0;
}

static bool is_run_too_long(TlPsfFramer *self)
{
    const Run *run = &self->run;
    return run->length > SHORT_RUN_LENGTH && (run->next - run->start > MAX_UNDECIDED_SIZE ||
                                              ++self->n_long_steps > FIRST_CREDIT + run->start - self->first_offset);
}

/* Whether the run's start is an anchor. */
static Answer follow_run(TlPsfFramer *self, const TlPsfWindow *window)
{
    Run *run = &self->run;
    const TlPsfRecord *record = self->current;
    do {
        if (is_header(window, run->next) || (window->is_last && run->next == window->end))
            return run->length == 0 || run->n_followers > 0 ? YES : NO;
        Answer is_padded = is_padding(window, run->next, HEAD_SIZE);
        if (is_padded != NO)
            return is_padded == YES && run->n_followers == 0 ? NO : is_padded;
        Answer is_whole = read_record(self, window, &run->next);
        if (is_whole != YES)
            return is_whole;
        if (has_seen(&run->counters, record) && !is_next(self, &run->counters, record))
            return NO;
        count(&run->counters, record);
        if (run->length++ == 0)
            run->first_core = record->core;
        else
            run->n_followers += record->core == run->first_core;
    } while (run->n_followers < ANCHOR_FOLLOWERS && !is_run_too_long(self));
    return YES;
}

static inline void pass_on(TlPsfFramer *self, const TlPsfRecord *record)
{
    self->timestamps[record->core] = record->timestamp;
    self->func(record, self->data);
}

static inline void release_previous(TlPsfFramer *self)
{
    if (self->previous_state == PREVIOUS_HELD)
        pass_on(self, self->previous);
    self->previous_state = NO_PREVIOUS;
}

static inline void make_current_previous(TlPsfFramer *self)
{
    TlPsfRecord *record = self->current;
    count(&self->counters, record);
    self->current = self->previous;
    self->previous = record;
}

static inline void keep_current(TlPsfFramer *self, bool is_next)
{
    unsigned core_bit = 1U << self->current->core;
    self->current->follows_gap = !is_next;
    if (G_UNLIKELY(self->damaged_cores & core_bit)) {
        self->current->follows_gap = self->current->follows_damage = true;
        self->damaged_cores &= ~core_bit;
    }
    release_previous(self);
    make_current_previous(self);
    self->previous_state = PREVIOUS_HELD;
}

static bool is_position_in_reach(const TlPsfFramer *self)
{
    return self->run.start <= self->position + MAX_UNDECIDED_SIZE;
}

static bool is_just_past_padding(const TlPsfFramer *self)
{
    return self->padding_end > 0 && self->position < self->padding_end + COUNTER_END;
}

static bool steps_onto(TlPsfFramer *self, const TlPsfWindow *window, uint64_t anchor)
{
    uint64_t offset = self->position;
    while (offset < anchor)
        if (is_padding(window, offset, HEAD_SIZE) == YES || read_record(self, window, &offset) != YES)
            return false;
    return offset == anchor;
}

static void skip_damage(TlPsfFramer *self, const TlPsfWindow *window, uint64_t anchor)
{
    bool has_held = self->previous_state == PREVIOUS_HELD;
    tl_builder_warn(self->builder, TL_AT_BYTE(has_held ? self->previous->offset : self->position),
                    _("The stream is damaged, and the events around the damage are left out. Check that the link "
                      "loses no bytes and carries nothing else, such as console text."));
    if (has_held)
        self->damaged_cores |= 1U << self->previous->core;
    self->previous_state = NO_PREVIOUS;
    self->position = anchor;
    if (!is_header(window, anchor) && read_record(self, window, &self->position) == YES) {
        self->damaged_cores |= 1U << self->current->core;
        make_current_previous(self);
        self->previous_state = PREVIOUS_DISCARDED;
    }
}

static uint64_t get_search_start(const TlPsfFramer *self)
{
    return self->previous_state != NO_PREVIOUS ? MAX(self->previous->offset + 1, self->padding_end) : self->position;
}

static void warn_of_cut(TlPsfFramer *self, uint64_t offset)
{
    self->is_cut = true;
    tl_builder_warn(self->builder, TL_AT_BYTE(offset),
                    _("The last bytes of the stream are not a whole event, and are left out."));
}

/* The last record has no followers to make it an anchor. If it is in sequence but begins inside the one before, that
 * one has lost bytes. */
static bool hides_last_record(TlPsfFramer *self, const TlPsfWindow *window)
{
    if (self->previous_state != PREVIOUS_HELD || !is_position_in_reach(self))
        return false;
    for (uint64_t start = get_search_start(self); start < self->position; start++) {
        uint64_t end = start;
        if (read_record(self, window, &end) == YES && end == window->end && is_in_sequence(self, self->current))
            return true;
    }
    return false;
}

/* Tries one offset after another. The end of the input serves as the last anchor. Returns false to wait. */
static bool search(TlPsfFramer *self, const TlPsfWindow *window)
{
    Answer is_anchor;
    while ((is_anchor = follow_run(self, window)) == NO)
        begin_run(&self->run, self->run.start + 1);
    if (is_anchor == UNDECIDED)
        return false;

    uint64_t anchor = self->run.start;
    if (is_position_in_reach(self) && !is_just_past_padding(self) && steps_onto(self, window, anchor)) {
        self->trusted_until = anchor + 1;
    } else if (anchor == window->end && !self->is_position_whole && !hides_last_record(self, window)) {
        warn_of_cut(self, self->position);
        self->position = anchor;
    } else {
        skip_damage(self, window, anchor);
    }
    self->is_searching = false;
    return true;
}

/* For a record whose counter is not in sequence. Only the first record of a core is kept, and only if it is an
 * anchor. */
static Answer judge_out_of_sequence(TlPsfFramer *self, const TlPsfWindow *window)
{
    if (has_seen(&self->counters, self->current))
        return NO;
    if (self->run.start != self->position)
        begin_run(&self->run, self->position);
    Answer is_anchor = follow_run(self, window);
    if (is_anchor == YES)
        self->trusted_until = self->position + 1;
    return is_anchor;
}

/* Whether the held record was cut short, and only seems whole because padding follows its timestamp. */
static bool is_previous_padded(const TlPsfFramer *self)
{
    const TlPsfRecord *record = self->previous;
    for (size_t i = 0; i < record->n_words * self->header->word_size; i++)
        if (record->payload[i] != self->filler)
            return false;
    uint32_t before = self->timestamps[record->core];
    uint8_t last_byte = self->header->big_endian ? record->timestamp : record->timestamp >> 24;
    bool counts_down = self->header->timer % 2 == 0;
    bool has_gone_back = counts_down ? record->timestamp > before : record->timestamp < before;
    bool has_leapt = (uint8_t)((record->timestamp >> 24) - (before >> 24) + 1) > 2;
    bool is_narrow = self->header->timer > TL_PSF_TIMER_FREE_DOWN;
    return last_byte == self->filler && (has_leapt || (has_gone_back && !is_narrow));
}

/* A stream that was cut inside a record may have left the first bytes of that before the padding. */
G_GNUC_NO_INLINE static Answer find_padding(TlPsfFramer *self, const TlPsfWindow *window)
{
    uint64_t start = self->position;
    if (is_just_past_padding(self))
        return NO;
    Answer is_padded = is_padding(window, start, HEAD_SIZE);
    if (is_padded == NO && window->end - start >= COUNTER_END) {
        start += COUNTER_END - 1;
        is_padded = is_padding(window, start, LEAST_PADDING_AFTER_CUT);
        if (is_padded == YES && window->end - start < LEAST_PADDING_AFTER_CUT)
            return NO;
    }
    if (is_padded != YES)
        return is_padded;

    self->filler = window->data[start - window->start];
    self->padding_start = self->padding_end = self->position;
    bool is_cut = start > self->position;
    self->position = start;
    if (self->previous_state == PREVIOUS_HELD && is_previous_padded(self)) {
        self->previous_state = NO_PREVIOUS;
        self->counters.latest[self->previous->core]--;
        is_cut = true;
    }
    if (is_cut)
        warn_of_cut(self, self->padding_start);
    return YES;
}

/* The next header or record may begin with the same bytes as the padding. Returns false to wait. */
static bool skip_padding(TlPsfFramer *self, const TlPsfWindow *window)
{
    while (self->position < window->end && window->data[self->position - window->start] == self->filler)
        self->position++;
    self->padding_end = MAX(self->padding_start, self->position - (COUNTER_END - 1));
    if (window->end - self->position < sizeof(TlPsfRecord) && !window->is_last)
        return false;
    self->padding_start = 0;
    for (uint64_t start = self->position; start >= self->padding_end && self->position < window->end; start--) {
        uint64_t end = start;
        if (is_header(window, start) ||
            (read_record(self, window, &end) == YES && is_in_sequence(self, self->current))) {
            self->position = start;
            break;
        }
    }
    return true;
}

/* Keeps the record at the position, or prepares what will decide about it. Returns false to wait. */
static inline bool judge(TlPsfFramer *self, const TlPsfWindow *window)
{
    uint64_t next = self->position;
    Answer is_whole = read_record(self, window, &next);
    const TlPsfRecord *record = self->current;
    bool is_next = is_whole == YES && is_in_sequence(self, record);
    bool is_sound = is_next && !may_be_padding(record);
    Answer is_padded = is_sound || is_whole == UNDECIDED ? NO : find_padding(self, window);
    if (is_padded != NO)
        return is_padded == YES;
    if (is_next || (is_whole == YES && self->position < self->trusted_until)) {
        keep_current(self, is_next);
        self->position = next;
        return true;
    }

    Answer is_trusted = is_whole == YES ? judge_out_of_sequence(self, window) : is_whole;
    if (is_trusted == NO) {
        self->is_searching = true;
        self->is_position_whole = is_whole == YES;
        /* Where the input simply ends in a record, a search could find only false anchors. */
        bool is_cut = is_whole == NO && (window->end - self->position < COUNTER_END || is_in_sequence(self, record));
        begin_run(&self->run, is_cut ? window->end : get_search_start(self));
    }
    return is_trusted != UNDECIDED;
}

/* Does the same as judge() for as long as nothing is unusual, which is nearly always. */
__attribute__((flatten)) static void keep_sound_records(TlPsfFramer *self, const TlPsfWindow *window)
{
    if (self->header->big_endian || self->previous_state != PREVIOUS_HELD || self->damaged_cores != 0 ||
        window->end - self->position < sizeof(TlPsfRecord))
        return;
    const TlPsfHeader header = { .word_size = self->header->word_size, .n_cores = self->header->n_cores };
    const uint8_t *data = window->data + (self->position - window->start);
    const uint8_t *last = window->data + (window->end - window->start) - sizeof(TlPsfRecord);
    TlPsfRecord *previous = self->previous, *record = self->current;
    uint64_t position = self->position;
    while (data <= last && !tl_percepio_starts_psf(data, TL_PERCEPIO_SIGNATURE_SIZE)) {
        TlCursor cursor = { .data = data, .size = sizeof(TlPsfRecord) };
        if (!tl_psf_record_read(record, &header, &cursor) || may_be_padding(record) ||
            !has_seen(&self->counters, record) ||
            record->counter != ((self->counters.latest[record->core] + 1U) & tl_psf_get_counter_mask(&header)))
            break;
        self->counters.latest[record->core] = record->counter;
        record->offset = position;
        position += cursor.offset;
        data += cursor.offset;
        pass_on(self, previous);
        TlPsfRecord *spare = previous;
        previous = record;
        record = spare;
    }
    self->previous = previous;
    self->current = record;
    self->position = position;
}

TlPsfFramerResult tl_psf_framer_run(TlPsfFramer *self, const TlPsfWindow *window)
{
    for (;;) {
        if (G_UNLIKELY(self->is_searching || self->padding_start > 0) &&
            !(self->is_searching ? search : skip_padding)(self, window))
            return TL_PSF_FRAMER_WAITS;
        keep_sound_records(self, window);
        bool is_at_end = window->is_last && self->position == window->end;
        if (is_at_end || is_header(window, self->position)) {
            release_previous(self);
            return is_at_end ? TL_PSF_FRAMER_AT_END : TL_PSF_FRAMER_AT_HEADER;
        }
        if (!judge(self, window))
            return TL_PSF_FRAMER_WAITS;
    }
}

uint64_t tl_psf_framer_get_needed_offset(const TlPsfFramer *self)
{
    if (self->padding_start > 0)
        return self->padding_end;
    if (!self->is_searching)
        return get_search_start(self);
    return is_position_in_reach(self) ? MIN(get_search_start(self), self->run.start) : self->run.start;
}

unsigned tl_psf_framer_get_damaged_cores(const TlPsfFramer *self)
{
    return self->damaged_cores;
}

unsigned tl_psf_framer_get_cut_cores(const TlPsfFramer *self)
{
    return self->is_cut ? self->counters.seen_cores : 0;
}

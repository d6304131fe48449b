#include "tl-watch.h"

#include "tl-intake.h"

enum {
    STRIDE_EVENTS = 250000, /* from one stretch to the next, and the overlap for triggers */
    PLAIN_OVERLAP_EVENTS = 1000,
    MOST_HELD_SIZE = 64 << 20,
    SEAM_DELAY_SIZE = 1 << 20, /* without a stretch: how far back a seam may lie when it is told */
};

/* Each is tried in turn, as by the loader. */
static const TlSorterBounds order_attempts[] = {
    { .slack_ns = 20000000, .max_held = 1 << 18 },
    { .slack_ns = 2000000000, .max_held = 1 << 21 },
    { .slack_ns = INT64_MAX, .max_held = SIZE_MAX },
};

struct TlWatch {
    const TlOptions *options;
    TlTriggers *triggers;
    TlSymbols *symbols;
    TlCensus census;

    TlSeam start, next; /* neither has a preamble until it is given */
    GByteArray *bytes;  /* from the start's offset on */
    GArray *gaps;       /* uint64_t offsets among them */

    TlDecoding decoding;
    TlIntake *intake; /* NULL while there is no stretch */
    size_t attempt, n_decoded_bytes, n_decoded_gaps;
    uint64_t n_judged_events;
};

static void close_stretch(TlWatch *self)
{
    g_clear_pointer(&self->intake, tl_intake_free);
    g_clear_pointer(&self->decoding.builder, tl_builder_free);
}

static bool open_stretch(TlWatch *self, GError **error)
{
    close_stretch(self);
    self->decoding =
        (TlDecoding){ tl_builder_new(),   self->options,  .symbols = self->symbols, order_attempts[self->attempt],
                      .is_capture = true, .is_live = true };
    self->intake = tl_intake_new(&self->decoding);
    self->n_decoded_bytes = self->n_decoded_gaps = 0;
    size_t size = 0;
    const uint8_t *preamble = self->start.preamble != NULL ? g_bytes_get_data(self->start.preamble, &size) : NULL;
    return tl_intake_feed(self->intake, preamble, size, error);
}

TlWatch *tl_watch_new(const TlOptions *options, TlTriggers *triggers)
{
    TlWatch *self = g_new(TlWatch, 1);
    *self = (TlWatch){ options, triggers, .bytes = g_byte_array_sized_new(1),
                       .gaps = g_array_new(FALSE, FALSE, sizeof(uint64_t)) };
    self->census.warnings = g_array_new(FALSE, FALSE, sizeof(TlWarning));
    const char *program = tl_options_get(options, "elf");
    if (program == NULL || (self->symbols = tl_symbols_open(program, &self->census.refusal)) != NULL)
        open_stretch(self, NULL);
    return self;
}

void tl_watch_free(TlWatch *self)
{
    close_stretch(self);
    g_clear_pointer(&self->symbols, tl_symbols_free);
    g_bytes_unref(self->start.preamble);
    g_bytes_unref(self->next.preamble);
    g_byte_array_unref(self->bytes);
    g_array_unref(self->gaps);
    g_array_unref(self->census.warnings);
    g_clear_error(&self->census.refusal);
    g_free(self);
}

/* Decoding */

static bool decode_up_to(TlWatch *self, size_t end, GError **error)
{
    size_t start = self->n_decoded_bytes;
    self->n_decoded_bytes = end;
    return tl_intake_feed(self->intake, self->bytes->data + start, end - start, error);
}

static bool decode_news(TlWatch *self, bool is_last, GError **error)
{
    while (self->n_decoded_gaps < self->gaps->len) {
        uint64_t gap = g_array_index(self->gaps, uint64_t, self->n_decoded_gaps++);
        if (!decode_up_to(self, gap - self->start.offset, error) || !tl_intake_mark_gap(self->intake, error))
            return false;
    }
    return decode_up_to(self, self->bytes->len, error) && (!is_last || tl_intake_finish(self->intake, error)) &&
           tl_decoding_keep_going(&self->decoding, -1, error);
}

static void count(TlWatch *self)
{
    TlCensus *census = &self->census;
    const TlBuilder *builder = self->decoding.builder;
    census->format = tl_intake_get_format(self->intake);
    if (tl_builder_get_n_events(builder) == 0)
        return;
    TlRange range = tl_builder_get_range(builder);
    bool is_first = self->start.offset == 0 || census->n_events == 0;
    census->range = (TlRange){ is_first ? range.start_ns : census->range.start_ns, range.end_ns };
    census->n_events = MAX(census->n_events, self->start.n_events + tl_builder_get_n_events(builder));
    census->n_lost_events =
        MAX(census->n_lost_events, self->start.n_lost_events + tl_builder_get_n_lost_events(builder));
}

/* Returns whether there still is a stretch. */
static bool decode(TlWatch *self, bool is_last)
{
    GError **error = &self->census.refusal;
    while (*error != NULL || !decode_news(self, is_last, error)) {
        if (!g_error_matches(*error, TL_DECODE_ERROR, TL_DECODE_ERROR_DISORDER) ||
            self->attempt + 1 == G_N_ELEMENTS(order_attempts)) {
            close_stretch(self);
            return false;
        }
        g_clear_error(error);
        self->attempt++;
        open_stretch(self, error);
    }
    count(self);
    return true;
}

/* From one stretch to the next */

/* A new stretch gives the warnings of the overlap again, so those are taken off with a @sign of -1. */
static void add_warnings(TlWatch *self, const TlSnapshot *snapshot, int sign)
{
    GArray *sums = self->census.warnings;
    for (const TlWarning *each = snapshot->warnings; each < snapshot->warnings + snapshot->n_warnings; each++) {
        const char *message = g_intern_string(each->message);
        guint i = 0;
        while (i < sums->len && g_array_index(sums, TlWarning, i).message != message)
            i++;
        if (i == sums->len)
            g_array_append_vals(sums, &(TlWarning){ message, 0, self->start.offset == 0 ? each->first : TL_NOWHERE },
                                1);
        g_array_index(sums, TlWarning, i).count += sign * each->count;
        if (g_array_index(sums, TlWarning, i).count == 0)
            g_array_remove_index(sums, i);
    }
}

/* With @flushes, the events that are held back for sorting are judged too. */
static void end_stretch(TlWatch *self, bool flushes)
{
    if (self->intake == NULL || (flushes && !decode(self, true)))
        return;
    if (flushes) {
        tl_symbols_add_notes(self->symbols, self->decoding.builder);
        tl_builder_finish(self->decoding.builder);
    }
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(self->decoding.builder);
    add_warnings(self, snapshot, 1);
    if (self->triggers != NULL && snapshot->events.length > 0)
        tl_triggers_judge(self->triggers, snapshot, &self->start, true);
    close_stretch(self);
}

/* Takes the seam's preamble. */
static void move_start(TlWatch *self, TlSeam *seam)
{
    g_byte_array_remove_range(self->bytes, 0, seam->offset - self->start.offset);
    while (self->gaps->len > 0 && g_array_index(self->gaps, uint64_t, 0) <= seam->offset)
        g_array_remove_index(self->gaps, 0);
    g_bytes_unref(self->start.preamble);
    self->start = *seam;
    seam->preamble = NULL;
}

static void begin_next_stretch(TlWatch *self)
{
    move_start(self, &self->next);
    g_clear_error(&self->census.refusal);
    open_stretch(self, &self->census.refusal);
    if (!decode(self, false))
        return;
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(self->decoding.builder);
    add_warnings(self, snapshot, -1);
}

bool tl_watch_wants_seam(const TlWatch *self)
{
    if (self->next.preamble != NULL || self->census.refusal != NULL)
        return false;
    return self->intake == NULL || self->census.n_events >= self->start.n_events + STRIDE_EVENTS ||
           self->bytes->len > MOST_HELD_SIZE / 2;
}

void tl_watch_add_seam(TlWatch *self, const TlSeam *seam)
{
    if (tl_watch_wants_seam(self) && seam->offset > self->start.offset) {
        self->next = *seam;
        g_bytes_ref(seam->preamble);
    }
}

void tl_watch_feed(TlWatch *self, const uint8_t *data, size_t size)
{
    g_byte_array_append(self->bytes, data, size);
    if (self->intake != NULL)
        decode(self, false);
    bool has_next = self->next.preamble != NULL;
    uint64_t overlap = self->triggers != NULL ? STRIDE_EVENTS : PLAIN_OVERLAP_EVENTS;
    bool is_full = self->bytes->len > MOST_HELD_SIZE;
    if (is_full || (has_next && self->census.n_events >= self->next.n_events + overlap))
        end_stretch(self, is_full && self->census.format != NULL);
    if (self->intake != NULL)
        return;
    if (has_next) {
        begin_next_stretch(self);
    } else if (self->bytes->len > 2 * SEAM_DELAY_SIZE) {
        self->census.is_partial |= self->census.format != NULL;
        move_start(self, &(TlSeam){ self->start.offset + self->bytes->len - SEAM_DELAY_SIZE });
    }
}

void tl_watch_mark_gap(TlWatch *self)
{
    g_array_append_vals(self->gaps, &(uint64_t){ self->start.offset + self->bytes->len }, 1);
    if (self->intake != NULL)
        decode(self, false);
}

void tl_watch_judge(TlWatch *self)
{
    if (self->triggers == NULL || self->intake == NULL || self->census.n_events == self->n_judged_events ||
        tl_builder_get_n_events(self->decoding.builder) == 0)
        return;
    self->n_judged_events = self->census.n_events;
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(self->decoding.builder);
    tl_triggers_judge(self->triggers, snapshot, &self->start, false);
}

void tl_watch_finish(TlWatch *self)
{
    end_stretch(self, true);
}

const TlCensus *tl_watch_get_census(const TlWatch *self)
{
    return &self->census;
}

#include "tl-watch.h"

#include "tl-intake.h"

enum {
    STRIDE_EVENTS = 250000, /* from one stretch to the next, and the overlap for triggers */
    PLAIN_OVERLAP_EVENTS = 1000,
    MOST_HELD_SIZE = 64 << 20,
    STEP_SIZE = 4 << 10,       /* how closely a refusal is located */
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

    bool is_lapsing;        /* a stretch has ended with none to overlap it */
    TlSnapshot *remains;    /* of a refused stretch, until they are judged */
    uint64_t resume_offset; /* past the refusal; UINT64_MAX if what follows would be no better */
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
                       .gaps = g_array_new(FALSE, FALSE, sizeof(uint64_t)), .resume_offset = UINT64_MAX };
    self->census.warnings = g_array_new(FALSE, FALSE, sizeof(TlWarning));
    const char *program = tl_options_get(options, "elf");
    if (program == NULL || (self->symbols = tl_symbols_open(program, &self->census.refusal)) != NULL)
        open_stretch(self, NULL);
    return self;
}

void tl_watch_free(TlWatch *self)
{
    close_stretch(self);
    g_clear_pointer(&self->remains, tl_snapshot_unref);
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
    while (self->n_decoded_bytes < end) {
        size_t start = self->n_decoded_bytes;
        self->n_decoded_bytes = MIN(end, start + STEP_SIZE);
        if (!tl_intake_feed(self->intake, self->bytes->data + start, self->n_decoded_bytes - start, error))
            return false;
    }
    return true;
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
    if (census->disorder == NULL)
        census->disorder = g_intern_string(tl_builder_get_doubt(builder, TL_DOUBT_ORDER));
    if (tl_builder_get_n_events(builder) == 0)
        return;
    TlRange range = tl_builder_get_range(builder);
    bool is_first = self->start.offset == 0 || census->n_events == 0;
    census->range = (TlRange){ is_first ? range.start_ns : census->range.start_ns, range.end_ns };
    census->n_events = MAX(census->n_events, self->start.n_events + tl_builder_get_n_events(builder));
    census->n_lost_events =
        MAX(census->n_lost_events, self->start.n_lost_events + tl_builder_get_n_lost_events(builder));
}

/* A header that is not understood would be as wrong after a seam, but damage and a want of room pass. */
static bool may_pass(const GError *refusal)
{
    return g_error_matches(refusal, TL_DECODE_ERROR, TL_DECODE_ERROR_DAMAGED) ||
           g_error_matches(refusal, TL_DECODE_ERROR, TL_DECODE_ERROR_NO_ROOM) ||
           g_error_matches(refusal, TL_DECODE_ERROR, TL_DECODE_ERROR_LIMIT);
}

static void abandon_stretch(TlWatch *self)
{
    bool resumes = self->triggers != NULL && may_pass(self->census.refusal);
    self->resume_offset = resumes ? self->start.offset + self->n_decoded_bytes : UINT64_MAX;
    g_clear_pointer(&self->remains, tl_snapshot_unref);
    if (resumes)
        self->remains = tl_builder_snapshot(self->decoding.builder);
    self->is_lapsing = self->census.has_lapsed = true;
    close_stretch(self);
}

/* Returns whether there still is a stretch. */
static bool decode(TlWatch *self, bool is_last)
{
    GError **error = &self->census.refusal;
    while (*error != NULL || !decode_news(self, is_last, error)) {
        if (!g_error_matches(*error, TL_DECODE_ERROR, TL_DECODE_ERROR_DISORDER) ||
            self->attempt + 1 == G_N_ELEMENTS(order_attempts)) {
            abandon_stretch(self);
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

static void judge(TlWatch *self, TlSnapshot *snapshot, TlStage stage)
{
    if (self->triggers != NULL && snapshot != NULL && snapshot->events.length > 0)
        tl_triggers_judge(self->triggers, snapshot, &self->start, stage);
}

static void judge_remains(TlWatch *self)
{
    g_autoptr(TlSnapshot) remains = g_steal_pointer(&self->remains);
    judge(self, remains, TL_STAGE_GROWING);
}

/* With @flushes, the events that are held back for sorting are judged too. */
static void end_stretch(TlWatch *self, bool flushes, TlStage stage)
{
    if (self->intake == NULL || (flushes && !decode(self, true)))
        return;
    if (flushes) {
        tl_symbols_add_notes(self->symbols, self->decoding.builder);
        tl_builder_finish(self->decoding.builder);
    }
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(self->decoding.builder);
    add_warnings(self, snapshot, 1);
    judge(self, snapshot, stage);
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

uint64_t tl_watch_get_wanted_offset(const TlWatch *self)
{
    if (self->next.preamble != NULL)
        return UINT64_MAX;
    if (self->census.refusal != NULL)
        return self->resume_offset;
    bool is_due = self->intake == NULL || self->census.n_events >= self->start.n_events + STRIDE_EVENTS ||
                  self->bytes->len > MOST_HELD_SIZE / 2;
    return is_due ? 0 : UINT64_MAX;
}

void tl_watch_add_seam(TlWatch *self, const TlSeam *seam)
{
    if (seam->offset >= tl_watch_get_wanted_offset(self) && seam->offset > self->start.offset) {
        self->next = *seam;
        g_bytes_ref(seam->preamble);
    }
}

void tl_watch_feed(TlWatch *self, const uint8_t *data, size_t size)
{
    g_byte_array_append(self->bytes, data, size);
    if (self->intake != NULL)
        decode(self, false);
}

/* Returns whether there was one that the triggers should have seen. */
static bool end_lapse(TlWatch *self, int64_t end_ns, TlRange *unjudged)
{
    if (!self->is_lapsing || self->triggers == NULL)
        return false;
    self->is_lapsing = false;
    self->census.has_lapsed = true;
    int64_t horizon_ns = tl_triggers_get_horizon(self->triggers);
    *unjudged = (TlRange){ horizon_ns, MAX(horizon_ns, end_ns) };
    return true;
}

static void wait_for_seam(TlWatch *self)
{
    self->is_lapsing = true;
    if (self->bytes->len > 2 * SEAM_DELAY_SIZE) {
        self->census.is_partial |= self->census.format != NULL;
        move_start(self, &(TlSeam){ self->start.offset + self->bytes->len - SEAM_DELAY_SIZE });
    }
    self->census.has_lapsed |= self->census.is_partial || self->census.refusal != NULL;
}

bool tl_watch_advance(TlWatch *self, TlRange *unjudged)
{
    bool has_next = self->next.preamble != NULL;
    uint64_t overlap = self->triggers != NULL ? STRIDE_EVENTS : PLAIN_OVERLAP_EVENTS;
    bool is_full = self->bytes->len > MOST_HELD_SIZE;
    if (is_full || (has_next && self->census.n_events >= self->next.n_events + overlap))
        end_stretch(self, is_full && self->census.format != NULL, TL_STAGE_FULL);
    judge_remains(self);
    if (self->intake != NULL)
        return false;
    if (!has_next) {
        wait_for_seam(self);
        return false;
    }
    bool has_lapse = end_lapse(self, self->next.time_ns, unjudged);
    begin_next_stretch(self);
    return has_lapse;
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
    judge(self, snapshot, TL_STAGE_GROWING);
}

/* A decoder that has been flushed cannot go on, so the stretch is decoded once more, by a copy that borrows it. */
void tl_watch_judge_silence(TlWatch *self)
{
    if (self->triggers == NULL || self->intake == NULL)
        return;
    tl_watch_judge(self);
    TlWatch copy = *self;
    copy.intake = NULL;
    copy.decoding.builder = NULL;
    if (open_stretch(&copy, NULL) && decode_news(&copy, true, NULL)) {
        tl_builder_finish(copy.decoding.builder);
        g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(copy.decoding.builder);
        judge(self, snapshot, TL_STAGE_SILENT);
    }
    close_stretch(&copy);
}

bool tl_watch_finish(TlWatch *self, TlRange *unjudged)
{
    end_stretch(self, true, TL_STAGE_FINAL);
    judge_remains(self);
    return end_lapse(self, TL_TIME_MAX, unjudged);
}

const TlCensus *tl_watch_get_census(const TlWatch *self)
{
    return &self->census;
}

#include "tl-live-trace.h"

#include "tl-symbols.h"
#include "tl-tail.h"

#define MOST_DISORDER_NS UINT64_C(60000000000) /* a longer step back is a clock that has started again */

enum {
    HISTORY_SIZE = 2 << 20,
};

/* Each is tried in turn, as by the loader. Even the last is bounded, since a recording need never end. */
static const TlSorterBounds order_attempts[] = {
    { .slack_ns = 20000000, .max_held = 1 << 16 },
    { .slack_ns = 200000000, .max_held = 1 << 16 },
    { .slack_ns = 2000000000, .max_held = 1 << 21 },
    { .slack_ns = INT64_MAX, .max_held = 1 << 18 },
};

struct TlLiveTrace {
    TlLiveSetup setup;
    TlSymbols *symbols;
    TlCounts counts;
    TlTail tail;

    TlDecoding decoding;
    TlIntake *intake;
    TlSeamRequest request;
    size_t attempt;
    TlSeam start;         /* where the decoder began; its preamble is not kept, */
    size_t preamble_size; /* but counts among the decoder's offsets */
    bool has_had_seam, is_flushed;

    GError *trouble;       /* that a restart will overcome; the decoder goes on meanwhile, for its seams */
    size_t wider_attempt;  /* that may sort the events, or 0 */
    uint64_t sound_offset; /* a seam from here on lies past the trouble */
};

/* Seams */

static uint64_t get_recording_offset(const TlLiveTrace *self, uint64_t decoder_offset)
{
    return self->start.offset + decoder_offset - self->preamble_size;
}

static void ask_for_seam(TlLiveTrace *self)
{
    uint64_t offset = MIN(MAX(tl_tail_get_wanted_offset(&self->tail), self->sound_offset), self->setup.seams->offset);
    self->request.offset = MAX(offset, self->start.offset + 1) - self->start.offset + self->preamble_size;
}

static void on_seam(const TlSeam *found, void *data)
{
    TlLiveTrace *self = data;
    TlSeam seam = { get_recording_offset(self, found->offset), found->preamble, found->time_ns,
                    self->start.n_events + found->n_events, self->start.n_lost_events + found->n_lost_events };
    self->has_had_seam = true;
    self->counts.format = tl_intake_get_format(self->intake);
    if (seam.offset >= self->sound_offset)
        tl_tail_add_seam(&self->tail, &seam);
    if (seam.offset >= self->setup.seams->offset)
        self->setup.seams->func(&seam, self->setup.seams->data);
    ask_for_seam(self);
}

/* Decoding */

static TlDecoding make_decoding(const TlLiveTrace *self, TlBuilder *builder)
{
    return (TlDecoding){ builder,
                         self->setup.options,
                         .symbols = self->symbols,
                         order_attempts[self->attempt],
                         .is_capture = true,
                         .is_live = true };
}

static void open_decoder(TlLiveTrace *self)
{
    const char *folder = self->setup.spare_folder;
    self->start = *tl_tail_get_first_seam(&self->tail);
    self->preamble_size = self->start.preamble != NULL ? g_bytes_get_size(self->start.preamble) : 0;
    self->start.preamble = NULL;
    self->is_flushed = false;
    self->decoding = make_decoding(self, folder != NULL ? tl_builder_new_lean(folder) : tl_builder_new());
    self->decoding.seams = &self->request;
    tl_builder_plot_fields(self->decoding.builder, tl_options_get(self->setup.options, "plot"));
    tl_builder_set_capture_id(self->decoding.builder, self->setup.capture_id);
    self->intake = tl_intake_new(&self->decoding);
    ask_for_seam(self);
}

static void close_decoder(TlLiveTrace *self)
{
    tl_intake_free(self->intake);
    tl_builder_free(self->decoding.builder);
    g_clear_error(&self->trouble);
}

static void count(TlLiveTrace *self)
{
    TlCounts *counts = &self->counts;
    const TlBuilder *builder = self->decoding.builder;
    if (tl_intake_get_format(self->intake) != NULL)
        counts->format = tl_intake_get_format(self->intake);
    counts->disorder_ns = MAX(counts->disorder_ns, (int64_t)MIN(self->decoding.order.disorder_ns, MOST_DISORDER_NS));
    if (tl_builder_get_n_events(builder) == 0)
        return;
    TlRange range = tl_builder_get_range(builder);
    bool is_first = self->start.offset == 0 || counts->n_events == 0;
    counts->range = (TlRange){ is_first ? range.start_ns : counts->range.start_ns, range.end_ns };
    counts->n_events = MAX(counts->n_events, self->start.n_events + tl_builder_get_n_events(builder));
    counts->counts_losses |= (tl_builder_get_facts(builder) & TL_FACT_LOSSES) != 0;
    counts->n_lost_events =
        MAX(counts->n_lost_events, self->start.n_lost_events + tl_builder_get_n_lost_events(builder));
}

/* Returns 0 if no bounds are likely to do. */
static size_t find_wider_attempt(const TlLiveTrace *self)
{
    for (size_t i = self->attempt + 1; i < G_N_ELEMENTS(order_attempts); i++)
        if (order_attempts[i].slack_ns == INT64_MAX
                ? self->counts.n_events < order_attempts[i].max_held
                : self->decoding.order.lateness_ns <= (uint64_t)order_attempts[i].slack_ns)
            return i;
    return 0;
}

/* A header that is not understood would be as wrong after a seam, but damage and a want of room pass. */
static bool can_pass_at_seam(const TlLiveTrace *self, const GError *error)
{
    return self->has_had_seam && self->decoding.seams != NULL && self->decoding.needed_option == NULL &&
           error->domain == TL_DECODE_ERROR && error->code != TL_DECODE_ERROR_UNSUPPORTED;
}

/* Takes @error, which may be NULL. */
static void end_step(TlLiveTrace *self, GError *error)
{
    count(self);
    if (error == NULL && (self->trouble != NULL || tl_decoding_keep_going(&self->decoding, -1, &error)))
        return;
    self->wider_attempt = error->code == TL_DECODE_ERROR_DISORDER ? find_wider_attempt(self) : 0;
    if (self->wider_attempt == 0 && (self->is_flushed || !can_pass_at_seam(self, error))) {
        self->counts.refusal = error;
        self->counts.needed_option = self->decoding.needed_option;
        return;
    }
    g_clear_error(&self->trouble);
    self->trouble = error;
    if (self->wider_attempt == 0) {
        self->sound_offset = tl_tail_get_end(&self->tail);
        tl_tail_forget_seams(&self->tail);
    }
}

TlLiveTrace *tl_live_trace_new(const TlLiveSetup *setup)
{
    TlLiveTrace *self = g_new(TlLiveTrace, 1);
    *self = (TlLiveTrace){ *setup, .tail = tl_tail_make(setup->keeps_history ? HISTORY_SIZE : 0),
                           .request = { 0, on_seam, self }, .attempt = setup->waits_longer };
    self->counts.warnings = g_array_new(FALSE, FALSE, sizeof(TlWarning));
    const char *program = tl_options_get(setup->options, "elf");
    if (program != NULL && (self->symbols = tl_symbols_open(program, &self->counts.refusal)) == NULL)
        self->counts.needed_option = self->counts.refusal->code == TL_DECODE_ERROR_NEEDS_OPTION ? "elf" : NULL;
    open_decoder(self);
    return self;
}

void tl_live_trace_free(TlLiveTrace *self)
{
    close_decoder(self);
    tl_tail_clear(&self->tail);
    g_clear_pointer(&self->symbols, tl_symbols_free);
    g_array_unref(self->counts.warnings);
    g_clear_error(&self->counts.refusal);
    g_free(self);
}

void tl_live_trace_feed(TlLiveTrace *self, const uint8_t *data, size_t size)
{
    if (self->counts.refusal != NULL)
        return;
    GError *error = NULL;
    tl_tail_append(&self->tail, data, size);
    ask_for_seam(self);
    tl_intake_feed(self->intake, data, size, &error);
    end_step(self, error);
}

void tl_live_trace_mark_gap(TlLiveTrace *self)
{
    if (self->counts.refusal != NULL)
        return;
    GError *error = NULL;
    tl_tail_mark_gap(&self->tail);
    tl_intake_mark_gap(self->intake, &error);
    end_step(self, error);
}

void tl_live_trace_flush(TlLiveTrace *self)
{
    if (self->counts.refusal != NULL || self->is_flushed)
        return;
    GError *error = NULL;
    self->is_flushed = true;
    ask_for_seam(self);
    tl_intake_finish(self->intake, &error);
    end_step(self, error);
    if (self->counts.refusal == NULL && !tl_live_trace_is_restart_due(self))
        self->counts.refusal = g_steal_pointer(&self->trouble);
}

/* Restarts */

static void add_warning(TlLiveTrace *self, const TlWarning *warning, int sign)
{
    GArray *sums = self->counts.warnings;
    const char *message = g_intern_string(warning->message);
    guint i = 0;
    while (i < sums->len && g_array_index(sums, TlWarning, i).message != message)
        i++;
    if (i == sums->len)
        g_array_append_vals(sums, &(TlWarning){ message, 0, self->start.offset == 0 ? warning->first : TL_NOWHERE }, 1);
    g_array_index(sums, TlWarning, i).count += sign * warning->count;
    if (g_array_index(sums, TlWarning, i).count == 0)
        g_array_remove_index(sums, i);
}

/* Bytes that are decoded again give their warnings again, so those are taken off with a @sign of -1. */
static void add_warnings(TlLiveTrace *self, int sign)
{
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(self->decoding.builder);
    for (size_t i = 0; i < snapshot->n_warnings; i++)
        add_warning(self, &snapshot->warnings[i], sign);
}

const char *tl_live_trace_explain_trouble(const TlLiveTrace *self)
{
    const GError *error = self->counts.refusal != NULL ? self->counts.refusal
                          : self->wider_attempt == 0   ? self->trouble
                                                       : NULL;
    return error != NULL ? error->message : NULL;
}

bool tl_live_trace_is_restart_due(const TlLiveTrace *self)
{
    const TlSeam *seam = tl_tail_get_first_seam(&self->tail);
    if (self->counts.refusal != NULL)
        return false;
    if (self->trouble != NULL)
        return self->wider_attempt != 0 || seam != NULL;
    return self->setup.most_events > 0 && tl_builder_get_n_events(self->decoding.builder) >= self->setup.most_events &&
           seam != NULL && seam->offset > self->start.offset && !self->is_flushed;
}

TlRestart tl_live_trace_restart(TlLiveTrace *self, bool can_rewind)
{
    bool sorts_anew = self->trouble != NULL && self->wider_attempt != 0;
    TlRestart restart = { sorts_anew && can_rewind && tl_live_trace_is_whole(self), TL_TIME_MIN,
                          .is_unordered = !sorts_anew && self->decoding.order.lateness_ns > 0 };
    if (restart.rewinds) {
        tl_tail_clear(&self->tail);
        self->tail = tl_tail_make(self->tail.least_size);
    }
    const TlSeam *seam = tl_tail_get_first_seam(&self->tail);
    if (seam == NULL) {
        self->counts.refusal = g_steal_pointer(&self->trouble);
        return restart;
    }
    restart.start_ns = seam->time_ns;
    restart.reason = seam->offset > 0 && self->trouble != NULL ? g_intern_string(self->trouble->message) : NULL;
    if (seam->offset > 0)
        add_warnings(self, 1);
    if (restart.reason != NULL && !sorts_anew)
        add_warning(self, &(TlWarning){ restart.reason, 1 }, 1);

    close_decoder(self);
    if (sorts_anew || restart.is_unordered)
        self->attempt = sorts_anew ? self->wider_attempt : self->setup.waits_longer;
    open_decoder(self);
    GError *error = NULL;
    tl_tail_play(&self->tail, self->intake, &error);
    end_step(self, error);
    if (self->start.offset > 0)
        add_warnings(self, -1);
    return restart;
}

/* Results */

TlSnapshot *tl_live_trace_snapshot(TlLiveTrace *self)
{
    bool is_sound = tl_builder_get_n_events(self->decoding.builder) > 0 && self->decoding.order.lateness_ns == 0;
    return is_sound ? tl_builder_snapshot(self->decoding.builder) : NULL;
}

TlSnapshot *tl_live_trace_peek(const TlLiveTrace *self, bool *is_whole)
{
    const TlSeam *seam = tl_tail_get_first_seam(&self->tail);
    if (seam == NULL || self->counts.refusal != NULL)
        return NULL;
    *is_whole = seam->offset == 0;
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlDecoding decoding = make_decoding(self, builder);
    g_autoptr(TlIntake) intake = tl_intake_new(&decoding);
    if (!tl_tail_play(&self->tail, intake, NULL) || !tl_intake_finish(intake, NULL) ||
        !tl_decoding_keep_going(&decoding, -1, NULL))
        return NULL;
    tl_builder_finish(builder);
    return tl_builder_snapshot(builder);
}

void tl_live_trace_doubt(TlLiveTrace *self, TlPlace place, const char *message)
{
    tl_builder_doubt(self->decoding.builder, TL_DOUBT_OMISSION, place, message);
}

TlSnapshot *tl_live_trace_finish(TlLiveTrace *self)
{
    if (self->counts.refusal == NULL) {
        tl_symbols_add_notes(self->symbols, self->decoding.builder);
        tl_builder_finish(self->decoding.builder);
    }
    add_warnings(self, 1);
    return tl_live_trace_snapshot(self);
}

const TlCounts *tl_live_trace_get_counts(const TlLiveTrace *self)
{
    return &self->counts;
}

bool tl_live_trace_is_whole(const TlLiveTrace *self)
{
    return self->start.offset == 0 && self->counts.refusal == NULL;
}

bool tl_live_trace_can_be_cut(const TlLiveTrace *self)
{
    return self->decoding.seams != NULL && self->counts.refusal == NULL;
}

uint64_t tl_live_trace_get_end(const TlLiveTrace *self)
{
    const TlDecoding *decoding = &self->decoding;
    bool has_end = decoding->next_recording_offset > 0 && decoding->wrapper_depth == 0;
    return has_end ? get_recording_offset(self, decoding->next_recording_offset) : 0;
}

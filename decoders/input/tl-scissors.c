#include "tl-scissors.h"

#include "tl-candidate.h"
#include "tl-cut-heaps.h"
#include "tl-feed.h"
#include "tl-gaps.h"
#include "tl-notes.h"

#include <glib/gi18n.h>

enum {
    LONGEST_STEP = 1 << 20, /* between two seams that are asked for, and so about the most that is held */
};

typedef struct {
    const TlExcerpt *excerpt;
    TlCutting *cutting;
    TlDecoding decoding;
    TlSeamRequest request;
    uint64_t first_row, end_row; /* of the range, in the event log */

    /* A decoder gives a seam some time after its bytes, so those since the latest seam are held. */
    GByteArray *held;
    uint64_t n_passed; /* bytes that were fed before those */
    GBytes *preamble;  /* of that seam, until the copy begins; NULL at the start of the stream */
    uint64_t seam_row; /* how many events came before that seam */
    GArray *gaps;      /* uint64_t: how many bytes had been fed at each */
    guint n_gaps_passed;
    uint64_t n_written;
    bool is_copying, is_done;
} Scissors;

static void take_bytes(const uint8_t *data, size_t size, void *scissors)
{
    Scissors *self = scissors;
    if (self->decoding.seams == NULL || g_cancellable_is_cancelled(self->excerpt->cancellable))
        g_cancellable_cancel(self->decoding.cancellable);
    else if (!self->is_done)
        g_byte_array_append(self->held, data, size);
}

static void take_gap(void *scissors)
{
    Scissors *self = scissors;
    g_array_append_vals(self->gaps, &(uint64_t){ self->n_passed + self->held->len }, 1);
}

static void put(Scissors *self, const void *data, size_t size)
{
    g_string_append_len(tl_sink_get_buffer(self->cutting->sink), data, (gssize)size);
    self->n_written += size;
    if (!tl_sink_drain(self->cutting->sink))
        g_cancellable_cancel(self->decoding.cancellable);
}

/* Lets the first @size of the held bytes go: into the copy, if that has begun. */
static void pass(Scissors *self, size_t size)
{
    for (; self->n_gaps_passed < self->gaps->len; self->n_gaps_passed++) {
        uint64_t distance = g_array_index(self->gaps, uint64_t, self->n_gaps_passed) - self->n_passed;
        if (distance > size)
            break;
        if (self->is_copying)
            g_array_append_vals(self->cutting->gaps, &(uint64_t){ self->n_written + distance }, 1);
    }
    if (self->is_copying)
        put(self, self->held->data, size);
    g_byte_array_remove_range(self->held, 0, size);
    self->n_passed += size;
}

/* The stream may itself begin with a preamble, whose label must not go into the copy. */
static void take_first_preamble(Scissors *self)
{
    g_autoptr(GBytes) head = g_bytes_new_static(self->held->data, self->held->len);
    TlCandidate start = { 0 };
    tl_candidate_read_preamble(&start, head);
    if (start.format == NULL)
        return;
    self->preamble = g_bytes_new(self->held->data, start.preamble_size);
    pass(self, start.preamble_size);
}

static void begin_copy(Scissors *self)
{
    if (self->preamble == NULL)
        take_first_preamble(self);
    self->is_copying = true;
    self->cutting->has_preamble = self->preamble != NULL;
    if (self->preamble == NULL)
        return;
    g_autoptr(GArray) heaps = tl_cut_heaps_list(self->excerpt->snapshot, self->seam_row);
    TlCarried carried = self->cutting->carried;
    carried.heaps = (void *)heaps->data;
    carried.n_heaps = self->cutting->omits_heaps ? 0 : heaps->len;
    g_autofree char *notes = tl_notes_write(&carried);
    TlPartLabel label = self->cutting->label;
    label.notes = notes;
    g_autoptr(GBytes) labelled = tl_part_label_dup_preamble(&label, self->preamble);
    put(self, g_bytes_get_data(labelled, NULL), g_bytes_get_size(labelled));
}

/* Some recorders give a block's size as the call begins, and its address in the next event. */
static bool splits_allocation(const TlSnapshot *snapshot, uint64_t row)
{
    if (row == 0 || row >= snapshot->events.length)
        return false;
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, row - 1);
    TlEvent before = *tl_event_reader_next(&reader);
    const TlEvent *after = tl_event_reader_next(&reader);
    return before.kind == TL_EVENT_OTHER && after->kind == TL_EVENT_ALLOCATE && before.object == after->object;
}

static void take_seam(const TlSeam *seam, void *scissors)
{
    Scissors *self = scissors;
    TlRange range = self->excerpt->range;
    /* Where cores send their events apart, some of the range may lie that far outside it in the stream. */
    int64_t disorder_ns = (int64_t)MIN(self->decoding.order.disorder_ns, (uint64_t)TL_TIME_MAX / 2);
    if (!self->is_copying && (seam->time_ns >= range.start_ns - disorder_ns || seam->n_events > self->first_row))
        begin_copy(self);
    if (self->is_copying || !splits_allocation(self->excerpt->snapshot, seam->n_events)) {
        pass(self, MIN(seam->offset - self->decoding.first_offset - self->n_passed, self->held->len));
        g_clear_pointer(&self->preamble, g_bytes_unref);
        self->preamble = g_bytes_ref(seam->preamble);
        self->seam_row = seam->n_events;
    }

    /* A preamble is costly to make. An event takes at least a byte, so this step cannot pass the row that is sought. */
    uint64_t row = self->is_copying ? self->end_row : self->first_row;
    uint64_t n_events_away = MAX(row, seam->n_events) - MIN(row, seam->n_events);
    self->is_done = self->is_copying && seam->time_ns - disorder_ns > range.end_ns && seam->n_events > self->end_row;
    self->request.offset = self->is_done ? UINT64_MAX : seam->offset + CLAMP(n_events_away, 1, LONGEST_STEP);
    if (self->is_done)
        g_cancellable_cancel(self->decoding.cancellable);
}

static void report_progress(TlDecoding *decoding, double fraction G_GNUC_UNUSED)
{
    const Scissors *self = decoding->progress_data;
    uint64_t n_events = MIN(tl_builder_get_n_events(decoding->builder), self->end_row);
    if (self->excerpt->progress != NULL)
        self->excerpt->progress((double)n_events / (double)MAX(self->end_row, 1), self->excerpt->progress_data);
}

static bool run(Scissors *self, const TlParts *parts, GError **error)
{
    g_autoptr(GError) failure = NULL;
    bool is_stream = !parts->are_listed && !g_file_test(tl_parts_get(parts, 0)->path, G_FILE_TEST_IS_DIR);
    bool is_fed = is_stream && tl_feed_parts(&self->decoding, parts, &failure);
    if (g_cancellable_set_error_if_cancelled(self->excerpt->cancellable, error))
        return false;
    if (self->is_done || !tl_sink_drain(self->cutting->sink)) /* which reports its own failure */
        return true;
    if (!is_stream || self->decoding.seams == NULL ||
        g_error_matches(failure, TL_DECODE_ERROR, TL_DECODE_ERROR_DISORDER))
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("This trace is not one stream in order of time, so it cannot be cut. Export it in another "
                           "format."));
    if (!is_fed) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (!self->is_copying)
        begin_copy(self);
    pass(self, self->held->len);
    return true;
}

bool tl_scissors_cut(const TlExcerpt *excerpt, const TlParts *parts, TlCutting *cutting, GError **error)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    g_autoptr(GCancellable) stop = g_cancellable_new();
    g_autoptr(GByteArray) held = g_byte_array_sized_new(1);
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) listed_gaps = tl_gaps_read(tl_parts_get(parts, 0)->path);
    Scissors self = {
        excerpt,
        cutting,
        .request = { 0, take_seam, &self },
        .first_row = tl_event_log_find(&excerpt->snapshot->events, excerpt->range.start_ns),
        .end_row = tl_event_log_find(&excerpt->snapshot->events, excerpt->range.end_ns + 1),
        .held = held,
        .gaps = gaps,
    };
    self.decoding = (TlDecoding){
        .builder = builder,
        .options = excerpt->options,
        .cancellable = stop,
        .order = { .slack_ns = 2000000000, .max_held = 1 << 21 },
        .is_capture = listed_gaps != NULL || parts->has_preambles,
        .seams = &self.request,
        .tap = &(TlTap){ take_bytes, take_gap, &self },
        .progress = report_progress,
        .progress_data = &self,
    };
    bool is_cut = run(&self, parts, error);
    g_clear_pointer(&self.preamble, g_bytes_unref);
    return is_cut;
}

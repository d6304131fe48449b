/* The thread that follows the capture on disk: it counts events for the handshake, cuts the stream into files, judges
 * triggers and turns the ring. It comes to each byte only when that is safe in a file. */
#include "tl-capture-keeper.h"

#include <glib/gi18n.h>

enum {
    MOST_MOVED_SIZE = 4 << 20,
    REST_US = 16000, /* after catching up */
    CHECK_US = 250000,
    JUDGE_US = 250000,
    SILENCE_US = 1000000,
    REST_PER_JUDGING = 4,
};

/* Files */

/* Goes on in a new file from @seam, which is of a new recording if it has no preamble. */
static bool cut(Keeper *self, const TlSeam *seam)
{
    TlCapture *capture = self->capture;
    uint64_t offset = tl_capture_file_locate(self->file, self->recording_offset + seam->offset);
    GError *error = NULL;
    if (!tl_keeper_secure_file(self))
        return false;
    g_mutex_lock(&capture->write_lock);
    TlCaptureFile *next = tl_capture_file_split(self->file, offset, seam->preamble, capture->path, &error);
    if (next != NULL) {
        next->recording = self->file->recording + (seam->preamble == NULL);
        next->start_ns = seam->preamble != NULL ? seam->time_ns : TL_TIME_MIN;
        g_mutex_lock(&capture->lock);
        tl_capture_file_hand_over(self->file, offset, next);
        g_ptr_array_add(capture->files, next);
        tl_capture_unlock_and_tell(capture);
    }
    g_mutex_unlock(&capture->write_lock);
    if (next == NULL) {
        tl_capture_fail(capture, error);
        return false;
    }

    tl_keeper_store_gaps(self, self->file, true);
    self->n_gaps -= MIN(self->n_gaps, self->file->gaps->len);
    self->n_stored_gaps = -1;
    self->file = next;
    self->pinned_offset = 0;
    self->file_start_us = g_get_monotonic_time();
    tl_ring_admit(&self->ring);
    return true;
}

/* The offset from which the next file is due, or UINT64_MAX. A cut copies all that has not been followed yet, while the
 * reader waits. So far behind a fast link it is put off until the file is as large as that, which keeps the cost
 * linear. */
static uint64_t get_due_offset(Keeper *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->capture->lock);
    const TlPlan *plan = self->plan;
    uint64_t backlog = self->capture->n_bytes - self->offset;
    if ((backlog > MOST_MOVED_SIZE && self->file->stream_offset + backlog > self->offset) ||
        self->capture->error != NULL)
        return UINT64_MAX;
    uint64_t start = self->file->stream_offset - self->recording_offset;
    if (plan->file_duration_ns > 0 && (g_get_monotonic_time() - self->file_start_us) * 1000 >= plan->file_duration_ns)
        return start + 1;
    return plan->file_size > 0 ? start + plan->file_size : UINT64_MAX;
}

static void ask_for_seam(Keeper *self)
{
    self->request.offset = MIN(tl_watch_get_wanted_offset(self->watch), get_due_offset(self));
}

/* Only once for each file, or a board that pauses after each event could put the cut off for ever. */
static bool puts_off_cut(Keeper *self, const TlSeam *seam)
{
    if (self->pinned_offset == 0 && self->recording_offset + seam->offset < self->named_offset)
        self->pinned_offset = self->named_offset;
    return self->recording_offset + seam->offset < self->pinned_offset;
}

static void on_seam(const TlSeam *seam, void *data)
{
    Keeper *self = data;
    tl_watch_add_seam(self->watch, seam);
    if (seam->offset >= get_due_offset(self) && !puts_off_cut(self, seam))
        cut(self, seam);
    ask_for_seam(self);
}

/* Triggers */

static void on_hit(const TlHit *hit, void *data)
{
    Keeper *self = data;
    const TlCaptureFile *file = tl_ring_keep(&self->ring, hit->range);
    if (self->plan->stops && self->stop_us == 0) {
        self->stop_ns = hit->range.end_ns + self->plan->margin_ns;
        self->stop_us = g_get_monotonic_time() + self->plan->margin_ns / 1000;
    }
    if (self->silence_us == 0)
        self->named_offset = self->offset;
    TlHit shown = *hit;
    shown.range.start_ns = MAX(hit->range.start_ns, file->start_ns); /* its own file may be gone */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->capture->lock);
    tl_moments_add(self->capture->moments, &shown, file->path);
    self->capture->n_hits += hit->is_new;
}

static void on_unjudged(TlRange range, const char *doubt, void *data)
{
    tl_ring_spare(&((Keeper *)data)->ring, range, doubt);
}

static const char *get_lapse_text(void)
{
    return _("The triggers could not watch all of the stream.");
}

static void turn_ring(Keeper *self, int64_t horizon_ns)
{
    const char *disorder =
        self->triggers != NULL && self->watch != NULL ? tl_watch_get_census(self->watch)->disorder : NULL;
    if (disorder != NULL && self->ring.doubted_until_ns < TL_TIME_MAX)
        tl_ring_spare(&self->ring, (TlRange){ TL_TIME_MIN, TL_TIME_MAX }, disorder);
    tl_ring_trim(&self->ring, horizon_ns);
    const TlCaptureFile *file = self->ring.first_spared;
    if (file == NULL || self->has_told_spared)
        return;
    self->has_told_spared = true;
    g_autofree char *name = g_filename_display_name(file->path);
    tl_capture_warn(self->capture, g_strdup_printf(_("The ring keeps “%s”, and will keep every file that the triggers "
                                                     "cannot judge, for as long as the disk has room. %s"),
                                                   name, file->doubt));
}

static void tell_spared_files(Keeper *self)
{
    unsigned long n_spared = self->ring.n_spared;
    if (n_spared > 1)
        tl_capture_warn(
            self->capture,
            g_strdup_printf(ngettext("The ring has kept %lu file that the triggers could not judge.",
                                     "The ring has kept %lu files that the triggers could not judge.", n_spared),
                            n_spared));
}

static void judge_if_silent(Keeper *self, bool has_news)
{
    int64_t now_us = g_get_monotonic_time();
    if (has_news) {
        self->silence_us = now_us + SILENCE_US;
    } else if (self->silence_us != 0 && now_us >= self->silence_us) {
        self->silence_us = 0;
        tl_watch_judge_silence(self->watch);
    }
}

/* Once for each recording, since a want of room comes back with every stretch. */
static void tell_lapse(Keeper *self)
{
    const TlCensus *census = tl_watch_get_census(self->watch);
    if (self->triggers == NULL || !census->has_lapsed || self->has_told_lapse)
        return;
    self->has_told_lapse = true;
    tl_capture_warn(self->capture, g_strchomp(g_strdup_printf(
                                       _("The triggers cannot watch some of the stream, so its files will be kept. %s"),
                                       census->refusal != NULL ? census->refusal->message : "")));
}

static void judge_if_due(Keeper *self)
{
    int64_t start_us = g_get_monotonic_time();
    if (start_us >= self->next_judging_us) {
        tl_watch_judge(self->watch);
        int64_t end_us = g_get_monotonic_time();
        self->next_judging_us = end_us + MAX(JUDGE_US, REST_PER_JUDGING * (end_us - start_us));
    }
    int64_t horizon_ns = self->triggers != NULL ? tl_triggers_get_horizon(self->triggers) : INT64_MAX;
    turn_ring(self, self->pulse.is_unsettled ? MIN(horizon_ns, self->pulse.from_ns) : horizon_ns);

    TlCapture *capture = self->capture;
    if (self->stop_us == 0 || g_cancellable_is_cancelled(capture->stopping) ||
        (start_us < self->stop_us && tl_watch_get_census(self->watch)->range.end_ns < self->stop_ns))
        return;
    tl_capture_stop(capture);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
    capture->is_stopped_by_trigger = true;
}

/* Recordings */

static void report(Keeper *self)
{
    TlCapture *capture = self->capture;
    const TlCensus *census = tl_watch_get_census(self->watch);
    tl_keeper_store_new_gaps(self);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
    if (self->n_earlier_events + census->n_events > capture->n_events ||
        (census->is_partial && self->offset > capture->n_decoded_bytes)) {
        capture->n_fruitful_bytes = self->offset;
        capture->last_event_us = g_get_monotonic_time();
    }
    if (self->n_earlier_lost_events + census->n_lost_events > capture->n_lost_events)
        capture->last_loss_us = g_get_monotonic_time();
    capture->n_decoded_bytes = self->offset;
    capture->n_events = self->n_earlier_events + census->n_events;
    capture->n_lost_events = self->n_earlier_lost_events + census->n_lost_events;
    if (census->format != NULL)
        capture->live = census->format->live;
    capture->is_refused = census->refusal != NULL;
    capture->is_uncuttable = tl_plan_rotates(self->plan) && self->cutting.seams == NULL;
}

static void clear_recording(Keeper *self)
{
    g_clear_pointer(&self->watch, tl_watch_free);
    g_clear_pointer(&self->triggers, tl_triggers_free);
    g_clear_pointer(&self->cutter, tl_intake_free);
    g_clear_pointer(&self->cutting.builder, tl_builder_free);
}

/* From the start of the last file. */
static void begin_recording(Keeper *self)
{
    clear_recording(self);
    self->first_file = self->file;
    self->offset = self->recording_offset = self->file->stream_offset;
    self->n_gaps = 0;
    self->has_told_lapse = false;
    self->pulse = (TlPulse){ 0 };
    self->cutting =
        (TlDecoding){ tl_builder_new(), self->options, .is_capture = true, .is_live = true, .seams = &self->request };
    self->cutter = tl_intake_new(&self->cutting);
    self->triggers = tl_plan_has_triggers(self->plan) ? tl_triggers_new(self->plan, on_hit, on_unjudged, self) : NULL;
    self->watch = tl_watch_new(self->options, self->triggers);
}

static void end_recording(Keeper *self, bool is_last)
{
    TlRange unjudged;
    if (tl_watch_finish(self->watch, &unjudged))
        on_unjudged(unjudged, get_lapse_text(), self);
    char *silence = tl_keeper_settle_silences(self, is_last);
    tl_keeper_secure_file(self); /* the account names it */
    report(self);
    const TlCensus *census = tl_watch_get_census(self->watch);
    self->n_earlier_events += census->n_events;
    self->n_earlier_lost_events += census->n_lost_events;
    self->stop_ns = INT64_MAX;

    TlAccount *account = g_new(TlAccount, 1);
    *account = (TlAccount){ self->first_file->path, self->file->path, *census, silence };
    g_array_ref(census->warnings);
    account->census.refusal = census->refusal != NULL ? g_error_copy(census->refusal) : NULL;
    if (self->triggers != NULL && (census->has_lapsed || census->refusal != NULL))
        account->doubt = g_strdup(get_lapse_text());
    else if (self->triggers != NULL && silence != NULL)
        account->doubt = g_strdup(tl_keeper_get_silence_text());
    else if (self->triggers != NULL)
        account->doubt = tl_triggers_dup_doubt(self->triggers);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->capture->lock);
    g_ptr_array_add(self->capture->accounts, account);
}

/* Following */

typedef struct {
    size_t size;
    bool ends_in_gap, is_last;
} Piece;

static Piece find_piece(const Keeper *self)
{
    const TlCaptureFile *file = self->file;
    uint64_t start = tl_capture_file_locate(file, self->offset);
    bool has_gap = self->n_gaps < file->gaps->len;
    uint64_t size = (has_gap ? g_array_index(file->gaps, uint64_t, self->n_gaps) : file->size) - start;
    return (Piece){ MIN(size, PIECE_SIZE), has_gap && size <= PIECE_SIZE,
                    size == 0 && !has_gap && self->capture->is_link_closed };
}

static Piece wait_for_piece(Keeper *self)
{
    TlCapture *capture = self->capture;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
    Piece piece = find_piece(self);
    if (piece.size == 0 && !piece.ends_in_gap && !piece.is_last) {
        g_cond_wait_until(&capture->changed, &capture->lock, g_get_monotonic_time() + CHECK_US);
        piece = find_piece(self);
    }
    return piece;
}

/* A board that has crashed may go on sending zeroes or console text. Events that are held back for sorting do not count
 * yet, so the bytes are looked at too. */
static bool shows_life(const Keeper *self, size_t size, uint64_t n_events_before)
{
    const TlCensus *census = tl_watch_get_census(self->watch);
    return census->n_events > n_events_before || census->n_events == 0 || census->has_lapsed ||
           census->format == NULL || census->format->live == NULL || census->format->live->is_fragment == NULL ||
           census->format->live->is_fragment(self->buffer, size);
}

static void take_piece(Keeper *self, Piece piece)
{
    uint64_t start = tl_capture_file_locate(self->file, self->offset);
    GError *error = NULL;
    if (!tl_capture_file_read_all(self->file, start, self->buffer, piece.size, &error))
        tl_capture_fail(self->capture, error);
    self->n_gaps += piece.ends_in_gap;
    uint64_t n_events = tl_watch_get_census(self->watch)->n_events;
    tl_watch_feed(self->watch, self->buffer, piece.size);
    self->has_sign_of_life |= piece.size > 0 && shows_life(self, piece.size, n_events);
    ask_for_seam(self);
    if (self->cutting.seams != NULL && !tl_intake_feed(self->cutter, self->buffer, piece.size, NULL))
        self->cutting.seams = NULL;
    self->offset += piece.size;
    if (piece.ends_in_gap) {
        if (self->cutting.seams != NULL)
            tl_intake_mark_gap(self->cutter, NULL);
        tl_watch_mark_gap(self->watch);
    }
    tell_lapse(self); /* while its reason is known */
    TlRange unjudged;
    if (tl_watch_advance(self->watch, &unjudged))
        on_unjudged(unjudged, get_lapse_text(), self);
}

/* A recording that was refused has not been cut, so it can be read again from its file. */
static void take_new_options(Keeper *self)
{
    g_mutex_lock(&self->capture->lock);
    g_autoptr(TlOptions) options = g_steal_pointer(&self->capture->new_options);
    g_mutex_unlock(&self->capture->lock);
    if (options == NULL || self->file != self->first_file)
        return;
    clear_recording(self);
    g_clear_pointer(&self->options, tl_options_free);
    self->options = g_steal_pointer(&options);
    begin_recording(self);
}

/* Returns false if a further recording could not be given a file. */
static bool pass_to_next_recording(Keeper *self)
{
    uint64_t end = self->cutting.wrapper_depth == 0 ? self->cutting.next_recording_offset : 0;
    if (end == 0)
        return true;
    end_recording(self, false);
    if (!cut(self, &(TlSeam){ end }))
        return false;
    begin_recording(self);
    return true;
}

static void follow(Keeper *self)
{
    self->file_start_us = g_get_monotonic_time();
    take_new_options(self);
    for (Piece piece; !(piece = wait_for_piece(self)).is_last && tl_keeper_secure_file(self); take_new_options(self)) {
        take_piece(self, piece);
        if (!pass_to_next_recording(self))
            return;
        report(self);
        tl_keeper_take_pulse(self);
        judge_if_silent(self, piece.size > 0);
        judge_if_due(self);
        if (piece.size > 0 && piece.size < PIECE_SIZE)
            g_usleep(REST_US);
    }
    end_recording(self, true);
    tl_keeper_store_gaps(self, self->file, true);
    if (!self->has_lost_file)
        turn_ring(self, INT64_MAX);
    tell_spared_files(self);
    tl_keeper_tell_missing_files(self);
}

void *tl_capture_keep(void *data)
{
    TlCapture *capture = data;
    g_autofree Keeper *self = g_new0(Keeper, 1);
    self->capture = capture;
    self->plan = &capture->plan;
    self->ring = tl_ring_make(self->plan, capture->files);
    self->request = (TlSeamRequest){ UINT64_MAX, on_seam, self };
    self->n_stored_gaps = -1;

    g_mutex_lock(&capture->lock);
    while (capture->files->len == 0 && !capture->is_link_closed)
        g_cond_wait(&capture->changed, &capture->lock);
    self->first_file = self->file = tl_capture_get_last_file(capture);
    g_mutex_unlock(&capture->lock);
    if (self->file != NULL)
        follow(self);
    clear_recording(self);
    g_clear_pointer(&self->options, tl_options_free);

    g_thread_join(capture->reader);
    g_mutex_lock(&capture->lock);
    if (self->file != NULL)
        tl_capture_file_close(self->file);
    capture->has_ended = true;
    tl_capture_unlock_and_tell(capture);
    return NULL;
}

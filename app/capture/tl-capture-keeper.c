/* The thread that follows the capture on disk. It decodes each byte once, and only when that is safe in a file. The one
 * trace gives the counts for the handshake, the seams at which files are cut, and what triggers and window see. */
#include "tl-keeper-private.h"

#include <glib/gi18n.h>

enum {
    FRAME_US = 16000,  /* the rest after catching up, and the least time between two snapshots that are shown */
    US_PER_ENTITY = 5, /* a snapshot copies them all */
    CHECK_US = 250000,
    MOST_COUNTED_EVENTS = 100000, /* in an index that nobody reads, */
    MOST_RING_EVENTS = 50000000,  /* and in one that is only shown while a ring bounds the disk */
};

static const TlCaptureFile *get_file(const Keeper *self, guint index)
{
    return self->capture->files->pdata[index];
}

/* Whether the last recording can be read again from its start. */
static bool has_all_files(const Keeper *self)
{
    for (guint i = self->first_file; i < self->capture->files->len; i++)
        if (!tl_capture_file_is_in_place(get_file(self, i)))
            return false;
    return true;
}

/* Recordings */

static TlSnapshot *take_snapshot_if_due(Keeper *self)
{
    int64_t now_us = g_get_monotonic_time();
    uint64_t n_events = tl_keeper_get_counts(self)->n_events;
    if (!self->plan->is_shown || n_events == self->n_shown_events || now_us < self->next_showing_us)
        return NULL;
    TlSnapshot *snapshot = tl_live_trace_snapshot(self->trace);
    self->n_shown_events = n_events;
    self->next_showing_us =
        now_us + MAX(FRAME_US, snapshot != NULL ? (int64_t)snapshot->n_entities * US_PER_ENTITY : 0);
    return snapshot;
}

static void report(Keeper *self)
{
    TlCapture *capture = self->capture;
    const TlCounts *counts = tl_keeper_get_counts(self);
    tl_keeper_store_new_gaps(self);
    tl_keeper_recognise(self, capture->n_decoded_bytes != self->offset);
    TlSnapshot *snapshot = take_snapshot_if_due(self);
    g_mutex_lock(&capture->lock);
    if (self->n_earlier_events + counts->n_events > capture->n_events) {
        capture->n_events = self->n_earlier_events + counts->n_events;
        capture->n_fruitful_bytes = self->offset;
        capture->last_event_us = g_get_monotonic_time();
    }
    if (self->n_earlier_lost_events + counts->n_lost_events > capture->n_lost_events) {
        capture->n_lost_events = self->n_earlier_lost_events + counts->n_lost_events;
        capture->last_loss_us = g_get_monotonic_time();
    }
    capture->n_decoded_bytes = self->offset;
    capture->is_uncuttable = tl_plan_rotates(self->plan) && !tl_live_trace_can_be_cut(self->trace);
    if (capture->refusal == NULL && counts->refusal != NULL)
        capture->refusal = g_error_copy(counts->refusal);
    capture->needed_option = counts->needed_option;
    g_autoptr(TlSnapshot) stale = snapshot != NULL ? capture->snapshot : NULL;
    capture->snapshot = snapshot != NULL ? snapshot : capture->snapshot;
    tl_capture_unlock_and_tell(capture);
}

static void clear_trace(Keeper *self)
{
    g_clear_pointer(&self->triggers, tl_triggers_free);
    g_clear_pointer(&self->trace, tl_live_trace_free);
    g_clear_pointer(&self->options, tl_options_free);
}

/* Triggers need the whole recording. A ring is there to bound the disk, so an index must not fill that either: a lean
 * one leaves half of it. */
static TlLiveSetup choose_setup(Keeper *self)
{
    bool is_shown = self->plan->is_shown;
    bool is_judged = tl_plan_has_triggers(self->plan);
    bool has_ring = self->plan->n_files > 0;
    uint64_t most_events = !is_shown ? MOST_COUNTED_EVENTS : has_ring ? MOST_RING_EVENTS : 0;
    return (TlLiveSetup){
        .options = self->options,
        .seams = &self->request,
        .capture_id = self->file->label.capture,
        .spare_folder = !is_shown || (is_judged && has_ring) ? self->folder : NULL,
        .most_events = is_judged ? 0 : most_events,
        .keeps_history = is_judged || is_shown,
        .waits_longer = is_judged && has_ring && !is_shown,
    };
}

/* Decodes the last recording from the start of that file on, with the capture's options. */
static void begin_trace(Keeper *self, guint first_file)
{
    TlCapture *capture = self->capture;
    clear_trace(self);
    g_mutex_lock(&capture->lock);
    self->options = tl_options_copy(capture->options);
    capture->has_new_options = false;
    g_clear_error(&capture->refusal);
    g_autoptr(TlSnapshot) stale = g_steal_pointer(&capture->snapshot);
    g_mutex_unlock(&capture->lock);

    TlLiveSetup setup = choose_setup(self);
    self->trace = tl_live_trace_new(&setup);
    self->first_file = first_file;
    self->offset = self->recording_offset = get_file(self, first_file)->stream_offset;
    self->has_passed_gap = false;
    self->n_shown_events = 0;
    tl_keeper_begin_judging(self);
}

static void begin_recording(Keeper *self)
{
    begin_trace(self, self->capture->files->len - 1);
    self->reached_offset = self->offset;
    self->pulse = (TlPulse){ 0 };
}

/* The trace has been flushed. Returns: (transfer full). */
static TlAccount *end_recording(Keeper *self, bool is_last)
{
    bool has_slept = false;
    char *silence = tl_keeper_settle_silences(self, is_last, &has_slept);
    if (!is_last && self->triggers != NULL) /* as a check of the files will */
        tl_live_trace_doubt(self->trace, TL_NOWHERE,
                            _("The firmware changed during this capture, which went on in a new file. That is a trace "
                              "of its own, and is left out here. To judge one file by itself, give --alone."));
    tl_keeper_secure_file(self); /* the account names it */
    report(self);
    g_autoptr(TlSnapshot) snapshot = tl_live_trace_finish(self->trace);
    TlAccount *account = g_new(TlAccount, 1);
    *account = (TlAccount){ get_file(self, self->first_file)->path, self->file->path,
                            .counts = *tl_keeper_get_counts(self), silence, has_slept };
    g_array_ref(account->counts.warnings);
    account->counts.refusal = account->counts.refusal != NULL ? g_error_copy(account->counts.refusal) : NULL;
    self->n_earlier_events += account->counts.n_events;
    self->n_earlier_lost_events += account->counts.n_lost_events;
    tl_keeper_end_judging(self, snapshot, account);
    tl_keeper_store_moments(self);
    if (is_last && snapshot != NULL)
        account->is_marked = tl_keeper_mark_end(self, snapshot, silence != NULL);
    if (silence == NULL && has_slept) /* by the reader, as a gap */
        account->is_marked = tl_keeper_marks_gaps(self);
    if (self->plan->is_shown && tl_live_trace_is_whole(self->trace))
        account->snapshot = g_steal_pointer(&snapshot);
    return account;
}

/* Once the recording's files are as they will stay. */
static void hand_in_account(Keeper *self, TlAccount *account)
{
    TlCapture *capture = self->capture;
    guint oldest = self->first_file;
    while (get_file(self, oldest)->path != account->last_path && !tl_capture_file_is_in_place(get_file(self, oldest)) &&
           oldest + 1 < capture->files->len)
        oldest++;
    account->oldest_path = get_file(self, oldest)->path;
    bool has_all = has_all_files(self);
    g_mutex_lock(&capture->lock);
    g_autoptr(TlSnapshot) outdated =
        has_all && tl_options_equal(capture->options, self->options) ? NULL : g_steal_pointer(&account->snapshot);
    g_autoptr(TlSnapshot) stale = g_steal_pointer(&capture->snapshot);
    g_clear_error(&capture->refusal);
    g_ptr_array_add(capture->accounts, account);
    tl_capture_unlock_and_tell(capture);
}

/* Following */

typedef struct {
    const TlCaptureFile *file;
    size_t size;
    bool ends_in_gap, is_last;
} Piece;

/* Call it with the lock. */
static Piece find_piece(const Keeper *self)
{
    guint index = self->capture->files->len - 1;
    while (get_file(self, index)->stream_offset > self->offset)
        index--;
    const TlCaptureFile *file = get_file(self, index);
    uint64_t start = tl_capture_file_locate(file, self->offset);
    guint gap = file->gaps->len;
    while (gap > 0 && g_array_index(file->gaps, uint64_t, gap - 1) >= start + self->has_passed_gap)
        gap--;
    bool has_gap = gap < file->gaps->len;
    uint64_t size = (has_gap ? g_array_index(file->gaps, uint64_t, gap) : file->size) - start;
    return (Piece){ file, MIN(size, PIECE_SIZE), has_gap && size <= PIECE_SIZE,
                    size == 0 && !has_gap && self->capture->is_connection_closed };
}

static Piece wait_for_piece(Keeper *self)
{
    TlCapture *capture = self->capture;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
    Piece piece = find_piece(self);
    bool has_unshown = self->plan->is_shown && tl_keeper_get_counts(self)->n_events != self->n_shown_events;
    if (piece.size == 0 && !piece.ends_in_gap && !piece.is_last) {
        g_cond_wait_until(&capture->changed, &capture->lock,
                          g_get_monotonic_time() + (has_unshown ? FRAME_US : CHECK_US));
        piece = find_piece(self);
    }
    return piece;
}

/* A board that has crashed may go on sending zeroes or console text. Events that are held back for sorting do not count
 * yet, so the bytes are looked at too. */
static bool shows_life(const Keeper *self, size_t size, uint64_t n_events_before)
{
    const TlCounts *counts = tl_keeper_get_counts(self);
    const TlLiveFormat *live = counts->format != NULL ? counts->format->live : NULL;
    return counts->n_events > n_events_before || counts->n_events == 0 || counts->refusal != NULL || live == NULL ||
           live->is_fragment == NULL || live->is_fragment(self->buffer, size);
}

/* A finished file that is taken away while it is read again gives zeroes, which a decoder takes for damage. */
static void read_piece(Keeper *self, Piece piece)
{
    uint64_t start = tl_capture_file_locate(piece.file, self->offset);
    GError *error = NULL;
    if (piece.file != self->file)
        tl_capture_file_read(piece.file, start, memset(self->buffer, 0, piece.size), piece.size);
    else if (!tl_capture_file_read_all(piece.file, start, self->buffer, piece.size, &error))
        tl_capture_fail(self->capture, error);
}

static void take_piece(Keeper *self, Piece piece)
{
    tl_keeper_pass_sleeps(self);
    read_piece(self, piece);
    uint64_t n_events = tl_keeper_get_counts(self)->n_events;
    self->request.offset = tl_keeper_get_due_offset(self);
    tl_live_trace_feed(self->trace, self->buffer, piece.size);
    self->ring.disorder_ns = tl_keeper_get_counts(self)->disorder_ns;
    self->has_sign_of_life |= piece.size > 0 && shows_life(self, piece.size, n_events);
    self->offset += piece.size;
    self->reached_offset = MAX(self->reached_offset, self->offset);
    self->has_passed_gap = piece.ends_in_gap || (self->has_passed_gap && piece.size == 0);
    if (!self->has_suffix) /* before anything else goes by its name */
        tl_keeper_secure_file(self);
    if (piece.ends_in_gap)
        tl_live_trace_mark_gap(self->trace);
    tl_keeper_pass_sleeps(self);
}

/* Times may differ with the new options, so the ring keeps the files that it has placed by the old ones. Without the
 * recording's start, they must wait until the files are read at the end. */
static void take_new_options(Keeper *self)
{
    TlCapture *capture = self->capture;
    g_mutex_lock(&capture->lock);
    bool has_new_options = capture->has_new_options;
    g_mutex_unlock(&capture->lock);
    if (!has_new_options)
        return;
    if (has_all_files(self)) {
        tl_ring_change_clock(&self->ring);
        tl_keeper_forget_moments(self);
        begin_trace(self, self->first_file);
        return;
    }
    g_mutex_lock(&capture->lock);
    capture->has_new_options = false;
    g_mutex_unlock(&capture->lock);
    tl_capture_warn(
        capture, g_strdup(_("The recording’s first files are gone, so the new option holds only once it has ended.")));
}

static void follow_recording(Keeper *self)
{
    for (;;) {
        take_new_options(self);
        Piece piece = wait_for_piece(self);
        bool is_secure = tl_keeper_secure_file(self);
        if (is_secure)
            take_piece(self, piece);
        bool has_ended = !is_secure || piece.is_last || tl_live_trace_get_end(self->trace) > 0;
        if (has_ended)
            tl_live_trace_flush(self->trace);
        if (tl_live_trace_is_restart_due(self->trace)) {
            tl_keeper_restart_trace(self, is_secure && has_all_files(self));
        } else if (has_ended) {
            return;
        } else if (self->offset == self->reached_offset) {
            report(self);
            tl_keeper_take_pulse(self);
            tl_keeper_judge_if_due(self, piece.size > 0);
            if (piece.size > 0 && piece.size < PIECE_SIZE)
                g_usleep(FRAME_US);
        }
    }
}

static void follow(Keeper *self)
{
    self->file_start_us = g_get_monotonic_time();
    for (bool goes_on = true; goes_on;) {
        begin_recording(self);
        follow_recording(self);
        uint64_t end = tl_live_trace_get_end(self->trace);
        TlAccount *account = end_recording(self, end == 0);
        goes_on = end > 0 && tl_keeper_cut(self, &(TlSeam){ end });
        if (!goes_on) {
            tl_keeper_store_gaps(self, self->file, true);
            tl_keeper_end_ring(self);
            tl_keeper_tell_missing_files(self);
        }
        hand_in_account(self, account);
    }
}

void *tl_capture_keep(void *data)
{
    TlCapture *capture = data;
    g_autofree Keeper *self = g_new0(Keeper, 1);
    self->capture = capture;
    self->plan = &capture->plan;
    self->folder = g_path_get_dirname(capture->path);
    self->ring = tl_ring_make(self->plan, capture->files);
    self->request = (TlSeamRequest){ UINT64_MAX, tl_keeper_take_seam, self };
    self->n_stored_gaps = -1;

    g_mutex_lock(&capture->lock);
    while (capture->files->len == 0 && !capture->is_connection_closed)
        g_cond_wait(&capture->changed, &capture->lock);
    self->file = tl_capture_get_last_file(capture);
    g_mutex_unlock(&capture->lock);
    if (self->file != NULL)
        follow(self);
    clear_trace(self);
    g_free(self->folder);

    g_thread_join(capture->reader);
    g_mutex_lock(&capture->write_lock);
    if (self->file != NULL)
        tl_capture_file_close(self->file);
    g_mutex_unlock(&capture->write_lock);
    g_mutex_lock(&capture->lock);
    capture->has_ended = true;
    tl_capture_unlock_and_tell(capture);
    return NULL;
}

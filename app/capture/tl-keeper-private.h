/* The state of the keeper, the thread that follows a capture on disk, for the files that do its several jobs. */
#pragma once

#include "tl-capture-private.h"
#include "tl-gaps.h"
#include "tl-live-trace.h"
#include "tl-pulse.h"
#include "tl-ring.h"
#include "tl-triggers.h"

enum {
    PIECE_SIZE = 64 << 10,
};

typedef struct {
    TlCapture *capture;
    const TlPlan *plan;
    TlOptions *options;
    char *folder;
    TlRing ring;
    const TlRecorder *remembered; /* what has been stored for the board, or NULL */
    bool has_told_spared, has_told_unstored, has_lost_file, has_suffix;

    /* Offsets count the board's bytes over all files */
    uint64_t offset, recording_offset;
    uint64_t reached_offset; /* beyond `offset` while the recording is read again */
    bool has_passed_gap;     /* that lies at `offset` */
    TlCaptureFile *file;     /* the last */
    gssize n_stored_gaps;    /* and sleeps */
    int64_t file_start_us;
    uint64_t named_offset;  /* a hit in silence has named the file for the bytes up to here */
    uint64_t pinned_offset; /* so they are not moved; 0 until a cut of this file has been put off */

    /* Of the last recording */
    guint first_file; /* its index */
    TlSeamRequest request;
    TlLiveTrace *trace;
    uint64_t n_earlier_events, n_earlier_lost_events;
    uint64_t n_shown_events;
    int64_t next_showing_us;
    TlPulse pulse;
    bool has_sign_of_life; /* among the bytes that the pulse has not been told of */
    size_t n_unsettled;    /* the latest silences of the files, which the board's clock may yet explain */

    TlTriggers *triggers; /* NULL if the plan has none */
    uint64_t n_judged_events;
    bool has_unwatched_time;
    bool is_in_sleep;       /* among the bytes that were waiting after the next one to pass */
    guint n_passed_sleeps;  /* of the capture's, of which the triggers know */
    int64_t sleep_start_ns; /* where the trace had got to when the latest began */
    int64_t silence_us;     /* when the board's last words are due to be judged; 0 once they have been */
    int64_t next_judging_us, next_storing_us;
    int64_t stop_ns, stop_us; /* a trigger ends the capture when the board's clock or ours gets there; 0 µs if none */

    uint8_t buffer[PIECE_SIZE];
} Keeper;

static inline const TlCounts *tl_keeper_get_counts(const Keeper *self)
{
    return tl_live_trace_get_counts(self->trace);
}

/* tl-capture-upkeep.c */

/* Whether the stream's format needs to be told of gaps. Any other shows them by itself. */
bool tl_keeper_marks_gaps(const Keeper *self);

/* Brings the list of gaps beside the last file up to date, if the connection has been down or the computer asleep
 * since. */
void tl_keeper_store_new_gaps(Keeper *self);

/* Appends a TlMark to the last file, if a copy of it would otherwise prove more than it should. Returns whether it did.
 */
bool tl_keeper_mark_end(Keeper *self, const TlSnapshot *snapshot, bool has_silence);

/* Writes that list for any file of the last recording. If it is the last try, a failure ends the capture. */
void tl_keeper_store_gaps(Keeper *self, const TlCaptureFile *file, bool is_last_try);

/* Writes the worst moments beside each file whose moments have changed. Returns whether any had. */
bool tl_keeper_store_moments(Keeper *self);

/* Those of the last recording, which is about to be judged anew. */
void tl_keeper_forget_moments(Keeper *self);

/* Returns whether the last file holds the board's bytes and has its name, if need be a new one. Otherwise the capture
 * fails. */
bool tl_keeper_secure_file(Keeper *self);

void tl_keeper_tell_missing_files(Keeper *self);

/* tl-capture-recorder.c */

/* Call it before the reader is told of new events, and a few times a second while none come. */
void tl_keeper_recognise(Keeper *self, bool has_new_bytes);

/* tl-capture-rotation.c */

/* The offset in the recording from which the next file is due, or UINT64_MAX. */
uint64_t tl_keeper_get_due_offset(Keeper *self);

/* For the keeper's request: cuts there, if a file is due. @data is the keeper. */
void tl_keeper_take_seam(const TlSeam *seam, void *data);

/* Goes on in a new file from @seam, which is of a new recording if it has no preamble. */
bool tl_keeper_cut(Keeper *self, const TlSeam *seam);

/* tl-capture-silence.c */

/* Call it after each piece, and a few times a second while none comes. */
void tl_keeper_take_pulse(Keeper *self);

/* At the end of a recording, with all its events decoded: makes a doubt of each silence and each sleep, and sets
 * @has_slept if there was one. Returns: (transfer full): a sentence on the last silence, or NULL. */
char *tl_keeper_settle_silences(Keeper *self, bool is_last_recording, bool *has_slept);

/* Translated: what a silence means for the triggers. */
const char *tl_keeper_get_silence_text(void);

/* tl-capture-sleep.c */

/* Tells the triggers of the sleeps that the trace has got to. Call it before and after each piece. */
void tl_keeper_pass_sleeps(Keeper *self);

/* Returns: (transfer full): the TlSilence of @file, and then one for each sleep in it. */
GArray *tl_keeper_dup_silences(const Keeper *self, const TlCaptureFile *file);

/* Translated: what a sleep means for the triggers. */
const char *tl_keeper_get_sleep_text(void);

/* tl-capture-judging.c */

void tl_keeper_begin_judging(Keeper *self);

/* Call it after each piece, and a few times a second while none comes. It also turns the ring. */
void tl_keeper_judge_if_due(Keeper *self, bool has_new_bytes);

/* Begins a new index, and keeps the files of what the triggers miss by that. */
void tl_keeper_restart_trace(Keeper *self, bool can_rewind);

/* Judges the last @snapshot of a recording, which may be NULL, and fills in the outcome. */
void tl_keeper_end_judging(Keeper *self, TlSnapshot *snapshot, TlAccount *account);

void tl_keeper_end_ring(Keeper *self);

/* Shared by the files that make up the keeper, the thread that follows a capture on disk. */
#pragma once

#include "tl-capture-private.h"
#include "tl-intake.h"
#include "tl-pulse.h"
#include "tl-ring.h"

enum {
    PIECE_SIZE = 64 << 10,
};

typedef struct {
    TlCapture *capture;
    const TlPlan *plan;
    TlOptions *options;
    TlRing ring;
    bool has_told_spared, has_lost_file;

    /* Offsets count the board's bytes over all files */
    uint64_t offset, recording_offset;
    TlCaptureFile *file; /* the last */
    size_t n_gaps;       /* of that file, that have been passed */
    gssize n_stored_gaps;
    int64_t file_start_us;
    uint64_t named_offset;  /* a hit in silence has named the file for the bytes up to here */
    uint64_t pinned_offset; /* so they are not moved; 0 until a cut of this file has been put off */

    /* Of the last recording */
    const TlCaptureFile *first_file;
    TlSeamRequest request;
    TlDecoding cutting;
    TlIntake *cutter;
    TlTriggers *triggers;
    TlWatch *watch;
    uint64_t n_earlier_events, n_earlier_lost_events;
    bool has_told_lapse;
    TlPulse pulse;
    bool has_sign_of_life; /* among the bytes that the pulse has not been told of */
    size_t n_unsettled;    /* the latest silences of the files, which the board's clock may yet explain */

    int64_t silence_us; /* when the board's last words are due to be judged; 0 once they have been */
    int64_t next_judging_us;
    int64_t stop_ns, stop_us; /* a trigger ends the capture when the board's clock or ours gets there; 0 µs if none */
    uint8_t buffer[PIECE_SIZE];
} Keeper;

/* tl-capture-upkeep.c */

/* Brings the list of gaps beside the last file up to date, if the link has been down since. */
void tl_keeper_store_new_gaps(Keeper *self);

/* Writes that list for any file of the last recording. If it is the last try, a failure ends the capture. */
void tl_keeper_store_gaps(Keeper *self, const TlCaptureFile *file, bool is_last_try);

/* Returns whether the last file holds the board's bytes and has a name, if need be a new one. Otherwise the capture
 * fails. */
bool tl_keeper_secure_file(Keeper *self);

void tl_keeper_tell_missing_files(Keeper *self);

/* tl-capture-silence.c */

/* Call it after each piece, and a few times a second while none comes. */
void tl_keeper_take_pulse(Keeper *self);

/* At the end of a recording, with all its events decoded. Returns: (transfer full): a sentence on its last silence, or
 * NULL. */
char *tl_keeper_settle_silences(Keeper *self, bool is_last_recording);

/* Translated: what a silence means for the triggers. */
const char *tl_keeper_get_silence_text(void);

/* Decodes one recording as its bytes come: one decoder and one index give its seams, its counts and its snapshots.
 *
 * The index normally covers the whole recording. It is begun again if events come later than the sorter waited for, and
 * at a seam if it is full or the stream is damaged. For that, and for a look at what the decoder holds back, the bytes
 * since a recent seam are kept in memory. Offsets count from the recording's start. */
#pragma once

#include "tl-counts.h"

typedef struct {
    const TlOptions *options; /* borrowed, as is the next; may be NULL */
    TlSeamRequest *seams;
    uint64_t capture_id;
    const char *spare_folder; /* for tl_builder_new_lean(), or NULL for an ordinary index */
    uint64_t most_events;     /* in the index, after which it begins again at a recent seam; 0 for no limit */
    bool keeps_history;       /* that seam lies megabytes back, so that what follows it says much about the tasks */
    bool waits_longer;        /* for late events, since the recording's start may be deleted before one comes */
} TlLiveSetup;

typedef struct TlLiveTrace TlLiveTrace;

TlLiveTrace *tl_live_trace_new(const TlLiveSetup *setup);
void tl_live_trace_free(TlLiveTrace *self);

/* After each of these three, see whether a restart is due. */
void tl_live_trace_feed(TlLiveTrace *self, const uint8_t *data, size_t size);
void tl_live_trace_mark_gap(TlLiveTrace *self);
void tl_live_trace_flush(TlLiveTrace *self);

/* Sentences on why the index can no longer cover the whole recording, until a restart has overcome that; or NULL. */
const char *tl_live_trace_explain_trouble(const TlLiveTrace *self);

bool tl_live_trace_is_restart_due(const TlLiveTrace *self);

typedef struct {
    bool rewinds;       /* the recording must be fed again from its start */
    int64_t start_ns;   /* of the new index; TL_TIME_MIN if it covers the whole recording */
    const char *reason; /* interned sentences, if it does not, and that was not for `most_events` */
    bool is_unordered;  /* later times may lie before earlier ones */
} TlRestart;

TlRestart tl_live_trace_restart(TlLiveTrace *self, bool can_rewind);

/* Returns: (transfer full): NULL if there are no events, or they are about to be sorted anew. */
TlSnapshot *tl_live_trace_snapshot(TlLiveTrace *self);

/* The same, but with the events that the decoder holds back, and only from a recent seam on. It decodes those bytes a
 * second time, so it is for a silence. */
TlSnapshot *tl_live_trace_peek(const TlLiveTrace *self, bool *is_whole);

/* After the flush: notes that events are missing at a time that is not known. */
void tl_live_trace_doubt(TlLiveTrace *self, TlPlace place, const char *message);

/* After the flush. Returns: (transfer full): the last snapshot, or NULL. */
TlSnapshot *tl_live_trace_finish(TlLiveTrace *self);

const TlCounts *tl_live_trace_get_counts(const TlLiveTrace *self);
bool tl_live_trace_is_whole(const TlLiveTrace *self);
bool tl_live_trace_can_be_cut(const TlLiveTrace *self);

/* Where a recording begins that cannot join this one, or 0. */
uint64_t tl_live_trace_get_end(const TlLiveTrace *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlLiveTrace, tl_live_trace_free)

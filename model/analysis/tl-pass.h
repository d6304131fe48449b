/* One analysis of one snapshot, and the checkpoints that it leaves for the next.
 *
 * Every long walk of the analysis has two legs. It takes its checkpoint on to `settled_ns`, before which no later event
 * is expected to change anything. From a copy of that it goes on to the snapshot's end. Without a checkpoint, the
 * second leg is the whole walk. */
#pragma once

#include "tl-snapshot.h"

typedef struct {
    const TlSnapshot *snapshot;
    TlProgress *progress;
    GHashTable *checkpoints; /* NULL if no pass follows */
    int64_t settled_ns;
    bool is_for_verdicts;   /* see TL_ANALYSE_FOR_VERDICTS */
    int64_t listed_from_ns; /* see tl_analyser_list_from() */
    const TlRange *range;   /* that is asked about, or NULL for the whole trace */
} TlPass;

static inline TlPass tl_pass_make_single(const TlSnapshot *snapshot, TlProgress *progress)
{
    return (TlPass){ snapshot, progress, .listed_from_ns = TL_TIME_MIN };
}

static inline TlRange tl_pass_get_range(const TlPass *self)
{
    return self->range != NULL ? tl_range_clip(*self->range, self->snapshot->range) : self->snapshot->range;
}

/* Where a loss counts. For the whole trace that is anywhere, since a loss may lie beyond the first or the last event.
 */
static inline TlRange tl_pass_get_losable(const TlPass *self)
{
    return self->range != NULL ? *self->range : (TlRange){ TL_TIME_MIN, TL_TIME_MAX };
}

/* Among how many threads its walks may be shared. No two may be of one checkpoint. */
unsigned tl_pass_count_threads(const TlPass *self);

/* Asked between walks, where no checkpoint is half taken on. Only an analysis of a growing trace gives way. */
static inline bool tl_pass_gives_way(const TlPass *self)
{
    return self->checkpoints != NULL && !self->snapshot->is_finished && tl_progress_is_outdated(self->progress);
}

static inline bool tl_pass_keep_going(const TlPass *self)
{
    return tl_snapshot_keep_going(self->snapshot, self->progress);
}

enum {
    TL_CHECKPOINT_N_PREMISES = 3,
};

typedef struct {
    const void *walk; /* any address that tells this walk from others */
    TlEntityId subject;
    uint64_t n_steps;                           /* of the whole walk; a short one is not worth a checkpoint */
    int64_t premises[TL_CHECKPOINT_N_PREMISES]; /* if they change, the walk begins again */
    size_t size;
    GDestroyNotify clear; /* frees what the checkpoint points to; may be NULL */
} TlCheckpointRequest;

/* Returns the walk's checkpoint, which is zeroed at its beginning; or NULL if it is to have none. */
void *tl_pass_get_checkpoint(const TlPass *self, const TlCheckpointRequest *request);

/* Returns: (transfer full): an empty value for `checkpoints`. */
GHashTable *tl_checkpoints_new(void);

/* Shared by the files that make samples. */
#pragma once

#include "tl-jobs-private.h"
#include "tl-sampler.h"

/* How far the runs of an interrupt on one of its lanes have been followed. */
typedef struct {
    TlEntityId lane;
    TlSeriesPlace place; /* of the next interval */
    size_t n_entries_passed;
    bool is_running, has_entry;
    int64_t start_ns, own_ns, previous_start_ns;
} TlRunWalk;

struct TlSampler {
    TlSampling sampling; /* with the results so far */

    /* Of a task */
    TlJobPlace jobs;
    size_t n_activations_passed;
    int64_t last_activation_ns;
    int64_t last_start_ns; /* of the job before, or TL_TIME_MIN */
    bool was_sequel;
    TlSeriesPlace wait_place;
    TlState previous_state;

    /* Of an interrupt */
    GArray *runs; /* TlRunWalk of each lane, or NULL */
    size_t n_wakes_passed;
};

/* With TL_TIME_MAX, these go to the snapshot's end. */
void tl_sampler_sample_task(TlSampler *self, int64_t settled_ns);
void tl_sampler_sample_waits(TlSampler *self, int64_t settled_ns);
void tl_sampler_sample_interrupt(TlSampler *self, int64_t settled_ns);

static inline void tl_sampler_emit(const TlSampling *self, TlSample sample)
{
    if (tl_range_admits(self->range, sample.range.start_ns))
        self->func(&sample, self->data);
}

static inline void tl_sampler_note_least(TlSampling *self, TlMetric metric, TlEntityId lane, int64_t ns, TlRange range)
{
    TlSample sample = { metric, lane, ns, range };
    TlSample *open = &self->results.bounds[metric].open;
    if (tl_range_admits(self->range, range.start_ns) &&
        (ns > open->ns || (ns == open->ns && ns > 0 && tl_sample_is_earlier(&sample, open))))
        *open = sample;
}

/* For what has not ended, unless its end may have been lost. */
static inline void tl_sampler_note_open(TlSampling *self, TlMetric metric, TlEntityId lane, int64_t ns, TlRange range)
{
    if (!tl_snapshot_has_loss(self->snapshot, range))
        tl_sampler_note_least(self, metric, lane, ns, range);
}

static inline int64_t tl_entity_get_entry(const TlEntity *entity, size_t index)
{
    return *tl_column_get(&entity->entries, int64_t, index);
}

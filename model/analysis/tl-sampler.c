#include "tl-sampler-private.h"

static TlSampler make(void)
{
    return (TlSampler){ .sampling.results = { .unfinished_ns = TL_TIME_MAX, .first_activation_ns = TL_TIME_MAX },
                        .last_activation_ns = TL_TIME_MIN,
                        .last_start_ns = TL_TIME_MIN };
}

static void go_on(TlSampler *self, const TlSampling *sampling, int64_t settled_ns)
{
    TlSamplingResults results = self->sampling.results;
    self->sampling = *sampling;
    self->sampling.results = results;
    if (sampling->waits_until_ns != NULL)
        tl_sampler_sample_waits(self, settled_ns);
    else if (sampling->snapshot->entities[sampling->subject].kind == TL_ENTITY_TASK)
        tl_sampler_sample_task(self, settled_ns);
    else
        tl_sampler_sample_interrupt(self, settled_ns);
}

void tl_sampler_advance(TlSampler **self, const TlSampling *sampling, int64_t settled_ns)
{
    if (*self == NULL) {
        *self = g_new(TlSampler, 1);
        **self = make();
    }
    go_on(*self, sampling, settled_ns);
}

void tl_sampler_finish(const TlSampler *self, TlSampling *sampling)
{
    TlSampler copy = self != NULL ? *self : make();
    copy.runs = copy.runs != NULL ? g_array_copy(copy.runs) : NULL;
    go_on(&copy, sampling, TL_TIME_MAX);
    sampling->results = copy.sampling.results;
    g_clear_pointer(&copy.runs, g_array_unref);
}

void tl_sampler_free(TlSampler *self)
{
    if (self != NULL)
        g_clear_pointer(&self->runs, g_array_unref);
    g_free(self);
}

void tl_sampling_run(TlSampling *self)
{
    tl_sampler_finish(NULL, self);
}

uint64_t tl_sampler_count_steps(const TlSnapshot *snapshot, TlEntityId subject)
{
    const TlEntity *entity = &snapshot->entities[subject];
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &entity->series, TL_TIME_MAX - 1);
    uint64_t n_wakes = entity->kind == TL_ENTITY_INTERRUPT ? entity->counterparts.length : 0;
    return MAX(MAX(entity->entries.length, n_wakes), cursor.index / 2 + 1);
}

/* Samples a subject in several legs, as its trace grows. Together they give what tl_sampling_run() gives, though the
 * samples of different lanes may come in another order. */
#pragma once

#include "tl-samples.h"

typedef struct TlSampler TlSampler;

/* Calls the `func` of @sampling for the new samples that nothing from @settled_ns on can change. Makes the sampler if
 * it is NULL. The subject, period and habit must be the same each time. */
void tl_sampler_advance(TlSampler **self, const TlSampling *sampling, int64_t settled_ns);

/* Calls it for all the others, and fills in the results. @self may be NULL, and stays where it is. */
void tl_sampler_finish(const TlSampler *self, TlSampling *sampling);

/* @self may be NULL. */
void tl_sampler_free(TlSampler *self);

/* No metric of @subject has more samples than this. */
uint64_t tl_sampler_count_steps(const TlSnapshot *snapshot, TlEntityId subject);

/* An order of samples that does not depend on the legs. */
static inline bool tl_sample_is_earlier(const TlSample *a, const TlSample *b)
{
    return a->range.start_ns != b->range.start_ns ? a->range.start_ns < b->range.start_ns : a->lane < b->lane;
}

static inline int tl_compare_sample_starts(const void *a, const void *b)
{
    return tl_sample_is_earlier(b, a) - tl_sample_is_earlier(a, b);
}

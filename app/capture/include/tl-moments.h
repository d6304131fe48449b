/* The worst moments of a capture: for each trigger, its worst occurrence in each of a few files. */
#pragma once

#include "tl-triggers.h"

typedef struct {
    size_t trigger;
    const char *path; /* lasts as long as the capture */
    int64_t time_ns;  /* on that file's clock */
    int64_t weight;
    char *text;
    uint64_t count;   /* in that file */
    int64_t noted_us; /* g_get_real_time() when the worst was noticed */
    uint64_t number;  /* from 1, as they came */
} TlMoment;

/* Returns: (transfer full): an array of TlMoment. */
GArray *tl_moments_new(void);

/* The cost and the length are bounded by the number of triggers. */
void tl_moments_add(GArray *self, const TlHit *hit, const char *path);

/* Returns: (transfer full): a copy, by trigger and with the worst first. */
GArray *tl_moments_dup_ranked(const GArray *self);

/* Returns: (transfer full): sentences on what happened and when. They call the file @name. */
char *tl_moment_dup_text(const TlMoment *self, const char *name);

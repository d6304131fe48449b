/* The worst moments of a capture: for each trigger, its worst occurrence in each of a few files.
 *
 * Those of one file lie beside it as "FILE.moments", a key file with a group for each:
 *
 *     [Tracelane moments]
 *     version=1
 *     [1]
 *     trigger=0, time-ns=298000000, weight=200000, count=1, noted-us=1772593965000000, text=…   each on a line */
#pragma once

#include "tl-options.h"

#define TL_MOMENTS_SUFFIX ".moments"

typedef struct {
    size_t trigger;
    const char *path; /* lasts as long as the capture; interned if it was read */
    int64_t time_ns;  /* on the recording's clock, which all its files share */
    int64_t weight;   /* the worse, the greater */
    char *text;
    uint64_t count;   /* in that file */
    int64_t noted_us; /* g_get_real_time() when the worst was noticed */
    uint64_t number;  /* from 1, as they came */
    size_t recording;
    bool is_stored;
} TlMoment;

/* Returns: (transfer full): an array of TlMoment. */
GArray *tl_moments_new(void);

/* Merges a copy of @hit, whose count is 0 if it was added before. The cost and the length are bounded by the number of
 * triggers. */
void tl_moments_add(GArray *self, const TlMoment *hit);

/* A file has got another name. */
void tl_moments_move(GArray *self, const char *path, const char *new_path);

/* Returns: (transfer full): a copy, by trigger and with the worst first. */
GArray *tl_moments_dup_ranked(const GArray *self);

/* Returns: (transfer full): sentences on what happened and when. They call the file @name. */
char *tl_moment_dup_text(const TlMoment *self, const char *name);

/* Returns: (transfer full): all of one file whose moments have changed, which then count as stored; empty if none has.
 */
GArray *tl_moments_take_unstored(GArray *self);

/* These are given a capture's file. None touches a file beside it that has the name but is something else. */
bool tl_moments_write(const GArray *self, const char *path, GError **error);
void tl_moments_remove(const char *path);

/* Returns: (transfer full): those of all the files of the trace that @path belongs to, ranked. It blocks. */
GArray *tl_moments_load(const char *path, const TlOptions *options);

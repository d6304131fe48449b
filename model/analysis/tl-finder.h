/* Collects findings: groups their occurrences, and lets a search go on where it stopped in the snapshot before. */
#pragma once

#include "tl-findings.h"
#include "tl-pass.h"
#include "tl-sampler.h"

typedef struct {
    const TlPass *pass;
    const TlSnapshot *snapshot; /* the pass's */
    const GArray *timings;

    /* All zero while there is nothing */
    GArray *findings;
    GHashTable *groups;      /* GBytes of a kind and its entities, to the finding's index plus 1 */
    GHashTable *preemptions; /* TlPreemptions of the long holds of locks, by GBytes of their holder and range */
    bool has_doubt;          /* for a search that looks for a reason to doubt */
} TlFinder;

void tl_finder_clear(TlFinder *self);

/* Counts one occurrence, of which @like has the kind, entities, range and weight. If it is the worst so far, returns
 * its finding, which needs a new summary and is valid until the next call. */
TlFinding *tl_finder_report(TlFinder *self, TlFinding like);

/* The same, but only for the count and the weights: it is not listed among the places. */
void tl_finder_count(TlFinder *self, TlFinding like);

/* Adds all occurrences of @sum, which another finder has collected. Returns their finding, valid until the next call.
 */
TlFinding *tl_finder_add_sum(TlFinder *self, TlFinding sum);

/* By their starts. */
void tl_finding_sort_places(TlFinding *self);

void tl_finding_say(TlFinding *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The finding that came last, if it is of that kind; else NULL. */
TlFinding *tl_finder_get_latest(TlFinder *self, TlFindingKind kind);

/* Returns: (transfer full): TlFinding, as they came. */
GArray *tl_finder_take_findings(TlFinder *self);

static inline const char *tl_finder_name(const TlFinder *self, TlEntityId id)
{
    return self->snapshot->entities[id].name;
}

/* One search among the facts of one subject. */
typedef struct TlSearch TlSearch;
struct TlSearch {
    /* Reports what it can find without looking at `settled_ns` or later, and moves `place` past that. */
    void (*func)(TlSearch *self);
    TlEntityId subject;
    uint64_t n_steps;
    int64_t premises[2]; /* as of a checkpoint */
    size_t place_size;

    /* Set for `func` */
    TlFinder *finder;
    int64_t settled_ns; /* TL_TIME_MAX for the last leg */
    void *place;        /* plain data, zeroed at the beginning */
    TlSampler **sampler;
};

enum {
    TL_SEARCH_MOST_PLACE_SIZE = 64,
};

void tl_finder_search(TlFinder *self, TlSearch search);

/* For a `func` that goes by samples: runs the search's next leg of @sampling, which gets the search as its data. */
void tl_search_sample(TlSearch *self, TlSampling sampling);

static inline bool tl_search_is_settled(const TlSearch *self, int64_t time_ns)
{
    return time_ns < self->settled_ns || self->settled_ns == TL_TIME_MAX;
}

/* For a search whose place is a size_t, and a column whose items begin with their time: the next item, or NULL. */
const void *tl_search_next_item(TlSearch *self, const TlColumn *column, size_t item_size);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlFinder, tl_finder_clear)

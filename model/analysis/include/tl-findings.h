/* What looks wrong in a trace, found without being asked. A false alarm is worse than a miss, so each kind asks for
 * plain evidence; docs/timing.md gives the tests. */
#pragma once

#include "tl-timing.h"

typedef enum {
    TL_FINDING_DEADLOCK,
    TL_FINDING_PRIORITY_INVERSION,
    TL_FINDING_STARVATION,
    TL_FINDING_MISSED_PERIOD,
    TL_FINDING_SCHEDULER_HELD,
    TL_FINDING_ACTIVATION_LOST,
    TL_FINDING_INTERRUPT_STORM,
    TL_FINDING_HEAP_GROWTH,
    TL_FINDING_ALLOCATION_FAILED,
    TL_FINDING_STACK_LOW,
    TL_FINDING_LOST_EVENTS,
    TL_N_FINDING_KINDS,
} TlFindingKind;

enum {
    TL_FINDING_MOST_ENTITIES = 16,
    TL_FINDING_MOST_PLACES = 10000,
};

/* All occurrences of one kind among the same entities. */
typedef struct {
    TlFindingKind kind;
    TlEntityId entities[TL_FINDING_MOST_ENTITIES]; /* the one that suffers first; ends at none */
    uint64_t count;
    bool is_guess;  /* the trace proves none of them, so a rule neither passes nor fails */
    TlRange range;  /* of the worst */
    int64_t weight; /* what made it the worst */
    char *summary;  /* translated, on the worst */
    GArray *places; /* TlRange of the first so many */
} TlFinding;

/* The word that scripts see, such as "heap-growth"; and a translated name. */
const char *tl_finding_kind_get_key(TlFindingKind kind);
const char *tl_finding_kind_get_label(TlFindingKind kind);
bool tl_finding_kind_parse(const char *key, TlFindingKind *kind);

/* The least that @heap had in use during @range. */
int64_t tl_heap_find_floor(const TlEntity *heap, TlRange range);

/* Whether the trace has what it takes to find one. If not, finding none means nothing. */
bool tl_finding_kind_is_recorded(TlFindingKind kind, const TlSnapshot *snapshot);

/* A translated sentence on what to record, for a kind that is not recorded. */
const char *tl_finding_kind_explain_needs(TlFindingKind kind);

/* Returns: (transfer full): a translated sentence that lists the kinds that are not recorded; or NULL if all are. */
char *tl_findings_dup_blind_spots(const TlSnapshot *snapshot);

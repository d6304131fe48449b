/* Everything that happens in a range of a trace, in time order: a heap merges the lanes, the log, spans and notes.
 *
 * What was already so when the range begins is a step at its start, and what is still open is closed at its end. The
 * walk also drains the output, reports progress, and ends early after a failure or a Cancel. */
#pragma once

#include "tl-export.h"
#include "tl-heap.h"
#include "tl-sink.h"

/* Steps of one instant come in this order, but a call of no length is left right after it is entered. */
typedef enum {
    TL_STEP_LEAVE,    /* a piece of a call, or a machine's state, ends; the deepest first */
    TL_STEP_STATE,    /* of a task, or of an interrupt's lane */
    TL_STEP_CPU,      /* its state and its holder */
    TL_STEP_EVENT,    /* from the log */
    TL_STEP_ENTER,    /* the opposite of LEAVE; the outermost first */
    TL_STEP_VALUE,    /* of a counter, or the level of a queue, a semaphore or a heap */
    TL_STEP_INTERVAL, /* this and the next two: an edge of a span. The entity is the region */
    TL_STEP_FLOW,
    TL_STEP_LOSS,
    TL_STEP_NOTE,
} TlStepKind;

typedef struct {
    int64_t time_ns;
    TlStepKind kind;
    TlEntityId entity;
    bool is_cut;  /* the interval or the span really starts before the range, or ends after it */
    bool goes_on; /* LEAVE, ENTER: the pieces on both sides of this instant are of one call */
    bool is_end;  /* of a span */
    size_t index; /* of a span */
    union {
        const TlInterval *interval; /* not clipped */
        const TlEvent *event;
        const TlSpan *span;
        const char *note;
    };
} TlStep;

/* Only the members before the blank line are public. */
struct TlWalk {
    const TlSnapshot *snapshot;
    TlRange range;
    int64_t origin_ns; /* to subtract from each time: 0, unless the trace's clock is negative */
    GString *out;

    const TlExport *request;
    TlSink *sink;
    GPtrArray *sources;           /* each gives steps in time order */
    TlHeap heap;                  /* the next step of each source */
    struct TlWalkSource *current; /* of the step that was returned last */
    GHashTable *interrupt_lanes;
    uint64_t n_steps;
};

TlWalk *tl_walk_new(const TlExport *request, TlSink *sink);
void tl_walk_free(TlWalk *self);

/* Returns NULL at the end. The step is valid until the next call. */
const TlStep *tl_walk_next(TlWalk *self);

/* For a writer that goes on after the last step: drains the output, and returns false after a failure or a Cancel. */
bool tl_walk_keep_going(TlWalk *self, int64_t time_ns);

/* The kind of step that an entity's series gives. Returns false if it gives none. */
bool tl_walk_get_step_kind(const TlEntity *entity, TlStepKind *kind);

/* The entity whose STATE steps tell of a task or an interrupt on @cpu: the task, a lane of the interrupt, or none. */
TlEntityId tl_walk_get_runner(const TlWalk *self, TlEntityId id, TlEntityId cpu);

/* The same, on whichever CPU it has at that time. */
TlEntityId tl_walk_find_runner(const TlWalk *self, TlEntityId id, int64_t time_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlWalk, tl_walk_free)

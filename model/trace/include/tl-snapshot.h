/* A trace as it stood at one moment of loading. It never changes, so any thread reads it without a lock. */
#pragma once

#include "tl-carried.h"
#include "tl-entity.h"
#include "tl-event-log.h"
#include "tl-progress.h"

/* What the recorder writes down when it happens. Without a fact, an answer is "not recorded", not "none". */
typedef enum {
    TL_FACT_SCHEDULING = 1 << 0, /* states come from the scheduler, not from calls */
    TL_FACT_WAKE_UPS = 1 << 1,
    TL_FACT_WAIT_OBJECTS = 1 << 2,
    TL_FACT_LOCKS = 1 << 3,
    TL_FACT_INTERRUPTS = 1 << 4,
    TL_FACT_JOBS = 1 << 5,
    TL_FACT_ALLOCATIONS = 1 << 6,
    TL_FACT_LOSSES = 1 << 7,
    TL_FACT_FLOWS = 1 << 8,
    TL_FACT_EVERY_WAKE_UP = 1 << 9, /* so a task that runs without one has been ready since the recording began */
    TL_FACT_PREEMPTIONS = 1 << 10,  /* a switch says whether the old task is still ready */
    TL_FACT_DUE_TIMES = 1 << 11,    /* ticks or sleeps keep time, so a task that is held up shows */
    TL_FACT_SENDS = 1 << 12,        /* calls that put into a queue are marked, so one that finds it full shows */
    TL_FACT_DUMP = 1 << 13, /* the events were copied from memory, as after a crash, so the last ones matter most */
} TlFacts;

/* Kernels themselves keep interrupts off for a while, so less than this is not called a hold. */
#define TL_SHORTEST_HOLD_NS INT64_C(250000)

/* A guess or an omission that no span of lost events can mark, and that reaches every verdict it touches. */
typedef enum {
    TL_DOUBT_OMISSION, /* events are missing, at times that are not known: what was seen can fail, but nothing passes */
    TL_DOUBT_SILENCE,  /* time may have passed unseen, as in a timer's wrap: every length is only a lower bound */
    TL_DOUBT_SCALE,    /* every length may be wrong by a factor: none passes or fails */
    TL_DOUBT_WAITS,    /* waits look like running: no load, job or time of execution is known */
    TL_DOUBT_ORDER,    /* events that lay far apart may be mixed: the first three at once, and no finding is sure */
    TL_N_DOUBTS,
} TlDoubt;

/* The word for it in an exported file, which must never change. */
const char *tl_doubt_get_key(TlDoubt doubt);

typedef enum {
    TL_URGENCY_UNKNOWN = 0,
    TL_URGENCY_LARGER_FIRST = 1,
    TL_URGENCY_SMALLER_FIRST = -1,
} TlUrgency;

/* What the scheduler's choices have shown about two tasks, where priorities are not recorded. */
typedef enum {
    TL_RANK_CHANGED, /* all that was said of `upper` no longer holds */
    TL_RANK_NOT_BELOW,
    TL_RANK_ABOVE,
} TlRank;

typedef struct {
    int64_t time_ns;
    TlEntityId upper, lower;
    TlRank rank;
} TlRanking;

/* Where in the input something was found. */
typedef struct {
    enum {
        TL_PLACE_NONE,
        TL_PLACE_BYTE,
        TL_PLACE_LINE,
    } unit;
    uint64_t number;
} TlPlace;

#define TL_NOWHERE ((TlPlace){ TL_PLACE_NONE, 0 })
#define TL_AT_BYTE(offset) ((TlPlace){ TL_PLACE_BYTE, (offset) })
#define TL_AT_LINE(line) ((TlPlace){ TL_PLACE_LINE, (line) })

/* One kind of thing that a decoder skipped, repaired or guessed. */
typedef struct {
    const char *message;
    uint64_t count;
    TlPlace first;
} TlWarning;

typedef struct {
    const char *key;   /* for scripts, such as "producer" and "clock" */
    const char *label; /* translated */
    const char *value;
} TlProperty;

/* Another way to read this input, by one of the loader's options. */
typedef struct {
    const char *option;
    const char *message; /* translated: why one might want it */
    const char *value;   /* what the option is now or should be, or "" */
} TlOffer;

/* A pointer or a column that is added here, or to what this holds, needs its line in tl-snapshot-store.c. */
typedef struct TlSnapshot {
    const char *format; /* for scripts */
    const char *system; /* what was traced, in a word or two for a title; may be "" */
    TlRange range;      /* from the first event to the last */
    bool is_finished;   /* nothing more will come */
    bool has_ticks;
    TlFacts facts;
    const char *doubts[TL_N_DOUBTS]; /* the first warning of each kind, or NULL */
    uint64_t n_doubts;               /* how often any has been raised */
    TlUrgency task_urgency, interrupt_urgency;
    uint32_t n_cpus; /* the highest number plus 1; 0 if the trace names no CPU */
    uint64_t n_lost_events;
    uint32_t stack_unit_bytes; /* in which unused stack is counted; 0 if that is not known */

    TlEventLog events;
    TlColumn event_types; /* TlEventType */
    TlSpans flows;  /* the messages among the inflows, once more. value: the tag; detail: bytes; or TL_FLOW_UNKNOWN */
    TlSpans losses; /* from: the CPU, or none for all; value: events, or 0 if that is not known */
    TlColumn rankings;  /* TlRanking, by time */
    TlSeries lost_time; /* UNKNOWN within losses, to sum them up. Of losses that overlap, it may miss a part */

    const TlEntity *entities; /* indexed by id; the first stands for none, and is named "" */
    size_t n_entities;
    GArray *cpus; /* TlEntityId, by number */
    const TlWarning *warnings;
    size_t n_warnings;
    const TlProperty *properties;
    size_t n_properties;
    const TlOffer *offers;
    size_t n_offers;

    const char *plotted_fields; /* what tl_builder_plot_fields() was given, or NULL */

    const char *unshifted_key; /* tl_event_log_dup_old_key() of the recorded times, if they were shifted; or NULL */
    uint64_t capture_id;       /* stays the same as files of a capture come and go; 0 if it has no labels */
    TlCarried carried;         /* empty unless the trace is a saved range */

    TlColumn revisions; /* int64_t: for each snapshot that changed the past, the earliest time that it changed */

    struct TlSnapshot *origin; /* of a copy under other names: it owns all but the entities */
    unsigned names_edition;    /* of the user's names */

    const char *cache_name; /* under which what follows from it may be kept too; NULL if it is not in the cache */

    TlArena *arena;
    bool is_lean; /* of that arena */
} TlSnapshot;

#define TL_FLOW_UNKNOWN INT64_MIN

TlSnapshot *tl_snapshot_ref(TlSnapshot *self);
void tl_snapshot_unref(TlSnapshot *self);

/* For a finished snapshot, as the builder made it. */
void tl_snapshot_save(const TlSnapshot *self, TlStore *store);

/* Returns: (transfer full): it, from a store whose index is mapped. */
TlSnapshot *tl_snapshot_restore(TlStore *store);

/* Up to which time @self says just what @earlier says. It is TL_TIME_MIN unless that is an earlier snapshot of the same
 * trace. */
int64_t tl_snapshot_find_agreement(const TlSnapshot *self, const TlSnapshot *earlier);

/* Each step of a long walk through the trace asks this, which also keeps a lean trace out of memory. */
static inline bool tl_snapshot_keep_going(const TlSnapshot *self, const TlProgress *progress)
{
    if (G_UNLIKELY(self->is_lean))
        tl_arena_note_read(self->arena);
    return !tl_progress_is_cancelled(progress);
}

static inline const TlEntity *tl_snapshot_get_entity(const TlSnapshot *self, TlEntityId id)
{
    return &self->entities[id < self->n_entities ? id : TL_NO_ENTITY];
}

/* Returns: (transfer full): the TlEntityId of each entity of that kind; CPUs by number, others as they appeared. */
GArray *tl_snapshot_list(const TlSnapshot *self, TlEntityKind kind);

/* The next of an entity's further series of that kind. Begin with @after as none. */
TlEntityId tl_snapshot_next_lane(const TlSnapshot *self, TlEntityId owner, TlEntityKind kind, TlEntityId after);

/* An interrupt can be named without ever occurring. */
bool tl_snapshot_has_interrupt_occurred(const TlSnapshot *self, TlEntityId interrupt);

/* The entity that a lane is about: its parent if it is a further series, else itself. */
TlEntityId tl_snapshot_get_subject(const TlSnapshot *self, TlEntityId lane);

/* The CPU that @holder, a task or an interrupt, has at that time, if any. */
TlEntityId tl_snapshot_find_cpu_of(const TlSnapshot *self, TlEntityId holder, int64_t time_ns);

/* A task's or an interrupt's priority at that time. Returns false if the trace gives it none. */
bool tl_snapshot_get_priority(const TlSnapshot *self, TlEntityId id, int64_t time_ns, int32_t *priority);

/* Above 0 if task @a is more urgent than @b at that time, below 0 if it is less; 0 if as urgent, or not known. */
int tl_snapshot_compare_urgency(const TlSnapshot *self, TlEntityId a, TlEntityId b, int64_t time_ns);

/* Whether events are missing anywhere in @range, ends included. */
static inline bool tl_snapshot_has_loss(const TlSnapshot *self, TlRange range)
{
    size_t length = tl_spans_get_length(&self->losses);
    return length > 0 && tl_spans_find(&self->losses, 0, range) < length;
}

/* Whether any are missing at all, at a known time or not. */
static inline bool tl_snapshot_lacks_events(const TlSnapshot *self)
{
    return tl_spans_get_length(&self->losses) > 0 || self->doubts[TL_DOUBT_OMISSION] != NULL;
}

/* The value of a property, or NULL. */
const char *tl_snapshot_get_property(const TlSnapshot *self, const char *key);

const TlEventType *tl_snapshot_get_event_type(const TlSnapshot *self, const TlEvent *event);

/* Appends, as valid UTF-8, a message's text or any other event's named arguments. */
void tl_snapshot_describe_event(const TlSnapshot *self, const TlEvent *event, GString *out);

/* Appends a counter's value. */
void tl_snapshot_describe_value(const TlEntity *counter, int64_t value, GString *out);

/* Returns: (transfer full): how often and where first, such as "3 times, first at byte 96"; may be "". */
char *tl_warning_dup_whereabouts(const TlWarning *warning);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSnapshot, tl_snapshot_unref)

#include "tl-export-perfetto-cpus.h"

#include "tl-flows.h"
#include "tl-protobuf.h"
#include "tl-waits.h"

/* Field numbers of TracePacket, FtraceEventBundle, FtraceEvent and the two events. */
enum {
    PACKET_FTRACE_EVENTS = 1,
    BUNDLE_CPU = 1,
    BUNDLE_EVENT = 2,
    EVENT_TIMESTAMP = 1,
    EVENT_PID = 2,
    EVENT_SCHED_SWITCH = 4,
    EVENT_SCHED_WAKING = 20,
    SWITCH_PREV_PID = 2,
    SWITCH_PREV_STATE = 4,
    SWITCH_NEXT_PID = 6,
    SWITCH_NEXT_PRIO = 7,
    WAKING_PID = 2,
};

/* Linux's task states. */
enum {
    RUNNABLE = 0,
    SLEEPING = 1,
    UNINTERRUPTIBLE = 2,
    STOPPED = 4,
};

typedef struct {
    TlEntityId partner; /* a CPU's thread, or none while it idles; a thread's latest CPU */
    TlState state;      /* of a thread */
    int64_t since_ns;
} Assignment;

struct TlPerfettoCpus {
    TlWalk *walk;
    const TlPerfettoIds *ids;
    uint32_t no_waker;
    GArray *cpus;
    Assignment *assignments; /* by entity */
};

typedef struct {
    unsigned field;
    int64_t value;
} Argument;

TlPerfettoCpus *tl_perfetto_cpus_new(TlWalk *walk, const TlPerfettoIds *ids, uint32_t no_waker)
{
    TlPerfettoCpus *self = g_new(TlPerfettoCpus, 1);
    *self = (TlPerfettoCpus){ walk, ids, no_waker, tl_snapshot_list(walk->snapshot, TL_ENTITY_CPU),
                              g_new0(Assignment, walk->snapshot->n_entities) };
    return self;
}

void tl_perfetto_cpus_free(TlPerfettoCpus *self)
{
    g_array_unref(self->cpus);
    g_free(self->assignments);
    g_free(self);
}

/* @thread is the one that causes the event. @arguments end with field 0. */
static void write_event(TlPerfettoCpus *self, int64_t time_ns, TlEntityId cpu, uint32_t thread, unsigned kind,
                        const Argument *arguments)
{
    GString *out = self->walk->out;
    size_t packet = tl_protobuf_open(out, TL_PERFETTO_TRACE_PACKET);
    size_t bundle = tl_protobuf_open(out, PACKET_FTRACE_EVENTS);
    tl_protobuf_add_integer(out, BUNDLE_CPU, self->walk->snapshot->entities[cpu].number);
    size_t event = tl_protobuf_open(out, BUNDLE_EVENT);
    tl_protobuf_add_integer(out, EVENT_TIMESTAMP, time_ns - self->walk->origin_ns);
    tl_protobuf_add_integer(out, EVENT_PID, tl_perfetto_ids_get(self->ids, thread));
    size_t body = tl_protobuf_open(out, kind);
    for (; arguments->field != 0; arguments++)
        tl_protobuf_add_integer(out, arguments->field, arguments->value);
    tl_protobuf_close(out, body);
    tl_protobuf_close(out, event);
    tl_protobuf_close(out, bundle);
    tl_protobuf_close(out, packet);
}

static bool is_runnable(TlState state)
{
    return tl_state_is_busy(state) || state == TL_STATE_READY || state == TL_STATE_INTERRUPTED ||
           state == TL_STATE_PARKING;
}

static int get_linux_state(const TlPerfettoCpus *self, TlEntityId thread)
{
    const TlSnapshot *snapshot = self->walk->snapshot;
    const Assignment *seat = &self->assignments[thread];
    if (thread == TL_NO_ENTITY || is_runnable(seat->state))
        return RUNNABLE;
    TlEntityId cause = TL_NO_ENTITY;
    if (seat->state == TL_STATE_BLOCKED)
        tl_wait_find_cause(snapshot, thread, seat->since_ns, &cause);
    return snapshot->entities[cause].flags & TL_ENTITY_IS_STALL ? UNINTERRUPTIBLE
           : seat->state == TL_STATE_SUSPENDED                  ? STOPPED
                                                                : SLEEPING;
}

static void switch_to(TlPerfettoCpus *self, int64_t time_ns, TlEntityId cpu, TlEntityId next)
{
    const TlSnapshot *snapshot = self->walk->snapshot;
    TlEntityId previous = self->assignments[cpu].partner;
    if (next == previous)
        return;
    int32_t priority;
    tl_snapshot_get_priority(snapshot, tl_snapshot_get_subject(snapshot, next), time_ns, &priority);
    write_event(self, time_ns, cpu, previous, EVENT_SCHED_SWITCH,
                (const Argument[]){ { SWITCH_PREV_PID, tl_perfetto_ids_get(self->ids, previous) },
                                    { SWITCH_PREV_STATE, get_linux_state(self, previous) },
                                    { SWITCH_NEXT_PID, tl_perfetto_ids_get(self->ids, next) },
                                    { SWITCH_NEXT_PRIO, priority },
                                    { 0 } });
    self->assignments[cpu].partner = next;
    self->assignments[next].partner = cpu;
}

/* Returns the waker. */
static uint32_t wake(TlPerfettoCpus *self, TlEntityId thread, int64_t time_ns)
{
    const Assignment *seat = &self->assignments[thread];
    TlInterval wait = { tl_state_is_wait(seat->state) ? seat->since_ns : time_ns, time_ns, .state = TL_STATE_BLOCKED };
    TlWake found = tl_wake_find_at_end(self->walk->snapshot, thread, &wait);
    TlEntityId runner = tl_walk_find_runner(self->walk, found.waker, found.sent_ns);
    TlEntityId cpu = self->assignments[runner != TL_NO_ENTITY ? runner : thread].partner;
    uint32_t waker = runner != TL_NO_ENTITY ? runner : self->no_waker;
    write_event(self, time_ns, cpu != TL_NO_ENTITY ? cpu : g_array_index(self->cpus, TlEntityId, 0), waker,
                EVENT_SCHED_WAKING,
                (const Argument[]){ { WAKING_PID, tl_perfetto_ids_get(self->ids, thread) }, { 0 } });
    return waker;
}

static uint32_t follow_state(TlPerfettoCpus *self, const TlStep *step)
{
    Assignment *seat = &self->assignments[step->entity];
    TlState state = step->interval->state;
    bool is_woken = self->cpus->len > 0 && is_runnable(state) && !tl_state_is_busy(state) && !is_runnable(seat->state);
    uint32_t waker = is_woken ? wake(self, step->entity, step->time_ns) : TL_NO_ENTITY;
    seat->state = state;
    seat->since_ns = step->interval->start_ns;
    return waker;
}

uint32_t tl_perfetto_cpus_follow(TlPerfettoCpus *self, const TlStep *step)
{
    if (step->kind == TL_STEP_STATE)
        return follow_state(self, step);
    TlEntityId runner = tl_walk_get_runner(self->walk, step->interval->value, step->entity);
    TlEntityId thread = runner != TL_NO_ENTITY ? runner : step->entity;
    switch_to(self, step->time_ns, step->entity, tl_state_is_busy(step->interval->state) ? thread : TL_NO_ENTITY);
    return self->assignments[step->entity].partner;
}

void tl_perfetto_cpus_finish(TlPerfettoCpus *self)
{
    for (size_t i = 0; i < self->cpus->len; i++)
        switch_to(self, self->walk->range.end_ns, g_array_index(self->cpus, TlEntityId, i), TL_NO_ENTITY);
}

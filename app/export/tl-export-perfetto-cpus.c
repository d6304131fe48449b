#include "tl-export-perfetto-cpus.h"

#include "tl-protobuf.h"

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
    STOPPED = 4,
};

typedef struct {
    TlEntityId partner; /* a CPU's thread, or none while it idles; a thread's latest CPU */
    TlState state;      /* of a thread */
} Assignment;

struct TlPerfettoCpus {
    TlWalk *walk;
    GArray *cpus;
    Assignment *assignments; /* by entity */
};

typedef struct {
    unsigned field;
    int64_t value;
} Argument;

TlPerfettoCpus *tl_perfetto_cpus_new(TlWalk *walk)
{
    TlPerfettoCpus *self = g_new(TlPerfettoCpus, 1);
    *self = (TlPerfettoCpus){ walk, tl_snapshot_list(walk->snapshot, TL_ENTITY_CPU),
                              g_new0(Assignment, walk->snapshot->n_entities) };
    return self;
}

void tl_perfetto_cpus_free(TlPerfettoCpus *self)
{
    g_array_unref(self->cpus);
    g_free(self->assignments);
    g_free(self);
}

/* @arguments end with field 0. */
static void write_event(TlPerfettoCpus *self, int64_t time_ns, TlEntityId cpu, unsigned kind, const Argument *arguments)
{
    GString *out = self->walk->out;
    size_t packet = tl_protobuf_open(out, TL_PERFETTO_TRACE_PACKET);
    size_t bundle = tl_protobuf_open(out, PACKET_FTRACE_EVENTS);
    tl_protobuf_add_integer(out, BUNDLE_CPU, self->walk->snapshot->entities[cpu].number);
    size_t event = tl_protobuf_open(out, BUNDLE_EVENT);
    tl_protobuf_add_integer(out, EVENT_TIMESTAMP, time_ns - self->walk->origin_ns);
    /* The lanes do not say who woke a task. */
    tl_protobuf_add_integer(out, EVENT_PID, kind == EVENT_SCHED_SWITCH ? self->assignments[cpu].partner : 0);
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

static void switch_to(TlPerfettoCpus *self, int64_t time_ns, TlEntityId cpu, TlEntityId next)
{
    const TlSnapshot *snapshot = self->walk->snapshot;
    TlEntityId previous = self->assignments[cpu].partner;
    if (next == previous)
        return;
    TlState state = self->assignments[previous].state;
    int32_t priority;
    tl_snapshot_get_priority(snapshot, tl_snapshot_get_subject(snapshot, next), time_ns, &priority);
    int left_as = previous == TL_NO_ENTITY || is_runnable(state) ? RUNNABLE
                  : state == TL_STATE_SUSPENDED                  ? STOPPED
                                                                 : SLEEPING;
    write_event(self, time_ns, cpu, EVENT_SCHED_SWITCH,
                (const Argument[]){ { SWITCH_PREV_PID, previous },
                                    { SWITCH_PREV_STATE, left_as },
                                    { SWITCH_NEXT_PID, next },
                                    { SWITCH_NEXT_PRIO, priority },
                                    { 0 } });
    self->assignments[cpu].partner = next;
    self->assignments[next].partner = cpu;
}

static void follow_state(TlPerfettoCpus *self, const TlStep *step)
{
    Assignment *seat = &self->assignments[step->entity];
    TlState state = step->interval->state;
    if (self->cpus->len > 0 && is_runnable(state) && !tl_state_is_busy(state) && !is_runnable(seat->state)) {
        TlEntityId cpu = seat->partner != TL_NO_ENTITY ? seat->partner : g_array_index(self->cpus, TlEntityId, 0);
        write_event(self, step->time_ns, cpu, EVENT_SCHED_WAKING,
                    (const Argument[]){ { WAKING_PID, step->entity }, { 0 } });
    }
    seat->state = state;
}

TlEntityId tl_perfetto_cpus_follow(TlPerfettoCpus *self, const TlStep *step)
{
    if (step->kind == TL_STEP_STATE) {
        follow_state(self, step);
        return TL_NO_ENTITY;
    }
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

/* Perfetto's protobuf trace: a sequence of packets, each a track's description or an event on a track.
 *
 * The uuid of an entity's track is the entity. A track is described just before its first event, so a range holds only
 * those that it needs. */
#include "tl-export-names.h"
#include "tl-export-perfetto-cpus.h"
#include "tl-export-writers.h"
#include "tl-flows.h"
#include "tl-protobuf.h"

/* Field numbers of TracePacket, TrackDescriptor and its parts, TrackEvent and DebugAnnotation. */
enum {
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE_ID = 10,
    PACKET_TRACK_EVENT = 11,
    PACKET_TRACK_DESCRIPTOR = 60,
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8,
    PROCESS_PID = 1,
    PROCESS_NAME = 6,
    THREAD_PID = 1,
    THREAD_TID = 2,
    THREAD_NAME = 5,
    EVENT_ANNOTATION = 4,
    EVENT_TYPE = 9,
    EVENT_TRACK = 11,
    EVENT_CATEGORY = 22,
    EVENT_NAME = 23,
    EVENT_COUNTER_INTEGER = 30,
    EVENT_COUNTER_DOUBLE = 44,
    EVENT_FLOW = 47,
    EVENT_FLOW_END = 48,
    ANNOTATION_INTEGER = 4,
    ANNOTATION_TEXT = 6,
    ANNOTATION_NAME = 10,
};

typedef enum {
    SLICE_BEGIN = 1,
    SLICE_END = 2,
    INSTANT = 3,
    COUNTER = 4,
} EventType;

typedef struct {
    bool is_described;
    uint32_t state_track; /* of a thread */
    uint32_t open_on;     /* the track on which the entity's lane has a slice open */
    GArray *stack;        /* a thread: the ends of its open calls; a region, or none for losses: its free tracks */
} Track;

typedef struct {
    TlWalk *walk;
    const TlEntity *entities;
    Track *tracks;          /* by entity */
    GHashTable *open_spans; /* the track of each TlSpan */
    GString *text;
    const TlPerfettoIds *ids;
    uint32_t n_uuids, system, interrupts, remarks, no_waker;
    bool has_described_no_waker, is_stopped;
    uint64_t n_flows;
    int64_t now_ns;
} Writer;

/* A packet and the one message in it. */
typedef struct {
    size_t packet, message;
} Open;

static Open open_packet(Writer *self, unsigned field)
{
    GString *out = self->walk->out;
    size_t packet = tl_protobuf_open(out, TL_PERFETTO_TRACE_PACKET);
    if (field == PACKET_TRACK_EVENT)
        tl_protobuf_add_integer(out, PACKET_TIMESTAMP, self->now_ns - self->walk->origin_ns);
    tl_protobuf_add_integer(out, PACKET_SEQUENCE_ID, 1);
    return (Open){ packet, tl_protobuf_open(out, field) };
}

static void close_packet(Writer *self, Open open)
{
    tl_protobuf_close(self->walk->out, open.message);
    tl_protobuf_close(self->walk->out, open.packet);
}

/* Tracks */

/* @kind is TRACK_PROCESS, TRACK_THREAD, TRACK_COUNTER, or 0 for plain slices. Returns @uuid. */
static uint32_t describe(Writer *self, uint32_t uuid, uint32_t parent, unsigned kind, const char *name)
{
    GString *out = self->walk->out;
    Open open = open_packet(self, PACKET_TRACK_DESCRIPTOR);
    tl_protobuf_add_integer(out, TRACK_UUID, uuid);
    if (kind != TRACK_PROCESS && kind != TRACK_THREAD) {
        tl_protobuf_add_integer(out, TRACK_PARENT, parent);
        tl_protobuf_add_text(out, TRACK_NAME, name);
    }
    if (kind != 0) {
        size_t part = tl_protobuf_open(out, kind);
        if (kind == TRACK_PROCESS) {
            tl_protobuf_add_integer(out, PROCESS_PID, tl_perfetto_ids_get(self->ids, uuid));
            tl_protobuf_add_text(out, PROCESS_NAME, name);
        } else if (kind == TRACK_THREAD) {
            tl_protobuf_add_integer(out, THREAD_PID, tl_perfetto_ids_get(self->ids, parent));
            tl_protobuf_add_integer(out, THREAD_TID, tl_perfetto_ids_get(self->ids, uuid));
            tl_protobuf_add_text(out, THREAD_NAME, name);
        }
        tl_protobuf_close(out, part);
    }
    close_packet(self, open);
    return uuid;
}

static uint32_t get_track(Writer *self, TlEntityId id);

static uint32_t get_parent_track(Writer *self, const TlEntity *entity)
{
    if (entity->kind == TL_ENTITY_INTERRUPT_LANE || entity->kind == TL_ENTITY_INTERRUPT) {
        if (self->interrupts == 0)
            self->interrupts = describe(self, self->n_uuids++, 0, TRACK_PROCESS, "Interrupts");
        return self->interrupts;
    }
    bool has_parent = entity->kind == TL_ENTITY_REGION_LANE ||
                      (entity->kind != TL_ENTITY_PROCESS && self->entities[entity->parent].kind == TL_ENTITY_PROCESS);
    return has_parent ? get_track(self, entity->parent) : self->system;
}

static uint32_t get_track(Writer *self, TlEntityId id)
{
    if (id == TL_NO_ENTITY)
        return self->remarks;
    if (self->tracks[id].is_described)
        return id;
    self->tracks[id].is_described = true;
    const TlEntity *entity = &self->entities[id];
    TlStepKind step = TL_STEP_EVENT;
    tl_walk_get_step_kind(entity, &step);
    unsigned kind = entity->kind == TL_ENTITY_PROCESS              ? TRACK_PROCESS
                    : step == TL_STEP_STATE || step == TL_STEP_CPU ? TRACK_THREAD
                    : step == TL_STEP_VALUE                        ? TRACK_COUNTER
                                                                   : 0;
    g_autofree char *title = step == TL_STEP_CPU ? g_strdup_printf("Unknown (%s)", entity->name)
                                                 : tl_export_dup_title(self->walk->snapshot, id);
    return describe(self, id, get_parent_track(self, entity), kind, title);
}

static void name_thread(Writer *self, uint32_t thread)
{
    if (thread != self->no_waker)
        get_track(self, thread);
    else if (!self->has_described_no_waker)
        describe(self, thread, self->system, TRACK_THREAD, "Timer or unknown waker");
    self->has_described_no_waker |= thread == self->no_waker;
}

static GArray *get_stack(Writer *self, TlEntityId id)
{
    if (self->tracks[id].stack == NULL)
        self->tracks[id].stack = g_array_new(FALSE, FALSE, sizeof(int64_t));
    return self->tracks[id].stack;
}

static int64_t pop(GArray *stack)
{
    int64_t top = g_array_index(stack, int64_t, stack->len - 1);
    g_array_set_size(stack, stack->len - 1);
    return top;
}

/* Events */

/* @category and @name are NULL for an end and for a counter. */
static Open open_event(Writer *self, EventType type, uint32_t track, const char *category, const char *name)
{
    GString *out = self->walk->out;
    Open open = open_packet(self, PACKET_TRACK_EVENT);
    tl_protobuf_add_integer(out, EVENT_TYPE, type);
    tl_protobuf_add_integer(out, EVENT_TRACK, track);
    if (name != NULL) {
        tl_protobuf_add_text(out, EVENT_CATEGORY, category);
        tl_protobuf_add_text(out, EVENT_NAME, name);
    }
    return open;
}

static void write_event(Writer *self, EventType type, uint32_t track, const char *category, const char *name)
{
    close_packet(self, open_event(self, type, track, category, name));
}

/* With @text, or if that is NULL with @number. */
static void annotate(Writer *self, const char *name, const char *text, int64_t number)
{
    GString *out = self->walk->out;
    size_t annotation = tl_protobuf_open(out, EVENT_ANNOTATION);
    tl_protobuf_add_text(out, ANNOTATION_NAME, name);
    if (text != NULL)
        tl_protobuf_add_text(out, ANNOTATION_TEXT, text);
    else
        tl_protobuf_add_integer(out, ANNOTATION_INTEGER, number);
    tl_protobuf_close(out, annotation);
}

static void end_slice(Writer *self, Track *lane)
{
    if (lane->open_on != 0)
        write_event(self, SLICE_END, lane->open_on, NULL, NULL);
    lane->open_on = 0;
}

/* Perfetto's own thread states need a CPU, and lack words for most of ours. So each thread has a track of these too. */
static void write_state(Writer *self, const TlStep *step)
{
    Track *thread = &self->tracks[step->entity];
    end_slice(self, thread);
    if (step->interval->state == TL_STATE_NONE)
        return;
    if (thread->state_track == 0)
        thread->state_track = describe(self, self->n_uuids++, get_track(self, step->entity), 0, "State");
    thread->open_on = thread->state_track;
    write_event(self, SLICE_BEGIN, thread->open_on, "state", tl_state_get_key(step->interval->state));
}

/* Slices of one track must nest. A call that outlasts the one around it gets its lane's own track. */
static void enter_call(Writer *self, const TlStep *step)
{
    static const char *const categories[] = {
        [TL_REGION_ENTERED] = "region",
        [TL_REGION_CONTINUED] = "region-continued",
        [TL_REGION_PAUSED] = "region-paused",
        [TL_REGION_UNFINISHED] = "region-unfinished",
    };
    const TlInterval *call = step->interval;
    const char *category = "machine";
    TlEntityId owner = step->entity;
    if (self->entities[owner].kind == TL_ENTITY_REGION_LANE) {
        category = categories[step->is_cut && call->state == TL_REGION_ENTERED ? TL_REGION_CONTINUED : call->state];
        GArray *ends = get_stack(self, self->entities[owner].parent);
        if (ends->len == 0 || call->end_ns <= g_array_index(ends, int64_t, ends->len - 1)) {
            g_array_append_vals(ends, &call->end_ns, 1);
            owner = self->entities[owner].parent;
        }
    }
    uint32_t track = self->tracks[step->entity].open_on = get_track(self, owner);
    write_event(self, SLICE_BEGIN, track, category, self->entities[call->value].name);
}

static void leave_call(Writer *self, const TlStep *step)
{
    Track *lane = &self->tracks[step->entity];
    if (lane->open_on != step->entity)
        pop(get_stack(self, lane->open_on));
    end_slice(self, lane);
}

static void write_value(Writer *self, const TlStep *step)
{
    if (step->interval->state == TL_STATE_NONE)
        return;
    Open open = open_event(self, COUNTER, get_track(self, step->entity), NULL, NULL);
    if (self->entities[step->entity].flags & TL_ENTITY_IS_REAL)
        tl_protobuf_add_double(self->walk->out, EVENT_COUNTER_DOUBLE, tl_real_unpack(step->interval->value));
    else
        tl_protobuf_add_integer(self->walk->out, EVENT_COUNTER_INTEGER, step->interval->value);
    close_packet(self, open);
}

/* Spans overlap, so each open one has a track to itself. Perfetto shows tracks of one name as one. */
static void write_span(Writer *self, const TlStep *step)
{
    GArray *free_tracks = get_stack(self, step->entity);
    if (step->is_end) {
        int64_t track = GPOINTER_TO_UINT(g_hash_table_lookup(self->open_spans, step->span));
        g_hash_table_remove(self->open_spans, step->span);
        g_array_append_val(free_tracks, track);
        write_event(self, SLICE_END, track, NULL, NULL);
        return;
    }
    bool is_loss = step->kind == TL_STEP_LOSS;
    const char *name = is_loss ? "Lost events" : self->entities[step->entity].name;
    uint32_t track = free_tracks->len > 0 ? pop(free_tracks) : describe(self, self->n_uuids++, self->system, 0, name);
    g_hash_table_insert(self->open_spans, (void *)step->span, GUINT_TO_POINTER(track));
    Open open = open_event(self, SLICE_BEGIN, track,
                           is_loss        ? "loss"
                           : step->is_cut ? "region-continued"
                                          : "region",
                           name);
    if (is_loss && step->span->value > 0)
        annotate(self, "events", NULL, step->span->value);
    close_packet(self, open);
}

/* A flow needs both its ends, and cannot go back in time. */
static void write_flow(Writer *self, const TlStep *step)
{
    const TlSpan *flow = step->span;
    if (step->is_cut)
        return;
    bool is_send = step->is_end == flow->reversed;
    Open open = open_event(self, INSTANT, get_track(self, is_send ? flow->from : flow->to), "link",
                           is_send ? "Send" : "Receive");
    if (!flow->reversed && flow->start_ns >= self->walk->range.start_ns && flow->end_ns <= self->walk->range.end_ns)
        tl_protobuf_add_fixed64(self->walk->out, is_send ? EVENT_FLOW : EVENT_FLOW_END, step->index + 1);
    if (flow->value != TL_FLOW_UNKNOWN)
        annotate(self, "tag", NULL, flow->value);
    if (flow->detail != TL_FLOW_UNKNOWN)
        annotate(self, "bytes", NULL, flow->detail);
    close_packet(self, open);
}

static void write_flow_end(Writer *self, const TlFlow *flow, TlEntityId runner, int64_t time_ns, unsigned field)
{
    self->now_ns = time_ns;
    Open open = open_event(self, INSTANT, get_track(self, tl_walk_find_runner(self->walk, runner, time_ns)), "flow",
                           tl_flow_kind_get_key(flow->kind));
    tl_protobuf_add_fixed64(self->walk->out, field, self->n_flows);
    annotate(self, "end", field == EVENT_FLOW ? "from" : "to", 0);
    if (flow->via != TL_NO_ENTITY)
        annotate(self, "via", self->entities[flow->via].name, 0);
    close_packet(self, open);
}

/* Messages are left out here, since the walk has given them as links. */
static bool write_inflow(const TlFlow *flow, TlEntityId to, void *writer)
{
    Writer *self = writer;
    TlRange range = self->walk->range;
    if (flow->kind != TL_FLOW_MESSAGE && flow->from != TL_NO_ENTITY && flow->start_ns >= range.start_ns &&
        flow->start_ns <= flow->end_ns && flow->end_ns <= range.end_ns) {
        self->n_flows++;
        write_flow_end(self, flow, flow->from, flow->start_ns, EVENT_FLOW);
        write_flow_end(self, flow, to, flow->end_ns, EVENT_FLOW_END);
    }
    self->is_stopped = !tl_walk_keep_going(self->walk, range.end_ns);
    return !self->is_stopped;
}

/* The index keeps flows by their receiver. They come last and in that order, since Perfetto sorts what it reads. */
static void write_inflows(Writer *self)
{
    const TlSnapshot *snapshot = self->walk->snapshot;
    self->n_flows = tl_spans_get_length(&snapshot->flows);
    for (TlEntityId id = 1; id < snapshot->n_entities && !self->is_stopped; id++)
        tl_flows_walk(snapshot, id, self->walk->range, write_inflow, self, NULL);
}

static void write_logged(Writer *self, const TlEvent *event)
{
    const TlEntity *object = tl_snapshot_get_entity(self->walk->snapshot, event->object);
    if (event->kind == TL_EVENT_INTERRUPT_ENTER && object->kind == TL_ENTITY_INTERRUPT) {
        uint32_t track = get_track(self, tl_walk_get_runner(self->walk, event->object, event->cpu));
        write_event(self, INSTANT, track, "interrupt", object->name);
    } else if (event->kind == TL_EVENT_MESSAGE) {
        uint32_t track = get_track(self, tl_walk_get_runner(self->walk, event->task, event->cpu));
        tl_snapshot_describe_event(self->walk->snapshot, event, g_string_truncate(self->text, 0));
        Open open = open_event(self, INSTANT, track, "message", self->text->str);
        if (object->name[0] != '\0')
            annotate(self, "channel", object->name, 0);
        close_packet(self, open);
    }
}

static void write_note(Writer *self, const TlStep *step)
{
    write_event(self, INSTANT, self->remarks, "bookmark", step->note);
}

static void write_steps(Writer *self)
{
    static void (*const handlers[])(Writer *, const TlStep *) = {
        [TL_STEP_LEAVE] = leave_call,  [TL_STEP_STATE] = write_state,   [TL_STEP_ENTER] = enter_call,
        [TL_STEP_VALUE] = write_value, [TL_STEP_INTERVAL] = write_span, [TL_STEP_FLOW] = write_flow,
        [TL_STEP_LOSS] = write_span,   [TL_STEP_NOTE] = write_note,
    };
    g_autoptr(TlPerfettoCpus) cpus = tl_perfetto_cpus_new(self->walk, self->ids, self->no_waker);
    for (const TlStep *step; (step = tl_walk_next(self->walk)) != NULL;) {
        self->now_ns = step->time_ns;
        if (step->kind == TL_STEP_EVENT)
            write_logged(self, step->event);
        else if (handlers[step->kind] != NULL)
            handlers[step->kind](self, step);
        if (step->kind == TL_STEP_STATE || step->kind == TL_STEP_CPU)
            name_thread(self, tl_perfetto_cpus_follow(cpus, step));
    }
    tl_perfetto_cpus_finish(cpus);
}

void tl_export_write_perfetto(TlWalk *walk)
{
    const TlSnapshot *snapshot = walk->snapshot;
    g_autofree Track *tracks = g_new0(Track, snapshot->n_entities);
    g_autoptr(GHashTable) open_spans = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(TlPerfettoIds) ids;
    tl_perfetto_ids_init(&ids, snapshot);
    Writer self = { walk, snapshot->entities, tracks, open_spans, text, &ids, .n_uuids = snapshot->n_entities };
    self.no_waker = self.n_uuids++;
    self.system = describe(&self, self.n_uuids++, 0, TRACK_PROCESS, snapshot->system[0] ? snapshot->system : "Trace");
    self.remarks = describe(&self, self.n_uuids++, self.system, 0, "Messages");
    write_steps(&self);

    self.now_ns = walk->range.end_ns;
    for (TlEntityId id = 0; id < snapshot->n_entities; id++) {
        end_slice(&self, &tracks[id]);
        g_clear_pointer(&tracks[id].stack, g_array_unref);
    }
    write_inflows(&self);
}

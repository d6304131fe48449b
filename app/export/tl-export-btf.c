/* BTF 2.2 with names, in nanoseconds. Regions are runnables, counters are signals, and text is the note of a stimulus.
 *
 * The specification has no quoting for names, and other readers split at every comma. So names are rewritten. */
#include "tl-export-btf-schedule.h"
#include "tl-export-writers.h"
#include "tl-text.h"
#include "tl-waits.h"

#include <inttypes.h>
#include <string.h>

/* What the file has said about a task so far. */
typedef struct {
    bool is_due, has_priority;
    int32_t priority;
    TlEntityId awaited;
} Told;

typedef struct {
    TlWalk *walk;
    TlExportNames *names;
    TlExportBtfSchedule *schedule;
    const char *trace; /* the source of whatever no task did */
    GString *text, *note, *channel;
    int64_t *instances; /* by entity: the next of a region, and the open one of a lane */
    Told *told;         /* by entity */
    GArray *due;        /* the TlEntityId of the tasks that have changed in this instant */
    int64_t now_ns;
    bool has_told_holds;
} Writer;

static void clean_name(GString *name)
{
    g_strdelimit(name->str, ",", ';');
    g_strdelimit(name->str, "\"", '\'');
    /* "[0/1]Name" and "(1)Name" would pass for the labels of another dialect. */
    if ((name->str[0] == '[' || name->str[0] == '(') && g_ascii_isdigit(name->str[1]))
        g_string_prepend_c(name, '_');
}

/* @source is a task, a lane of an interrupt, anything else with regions, or none. */
static void write_line(Writer *self, TlEntityId source, TlExportBtfLine line)
{
    line.source = source != TL_NO_ENTITY ? tl_export_names_get(self->names, source) : self->trace;
    line.source_instance = tl_export_btf_schedule_get_instance(self->schedule, source);
    tl_export_btf_append(self->walk, self->now_ns, &line);
}

static void write_about(Writer *self, TlEntityId source, const char *type, TlEntityId target, const char *event,
                        const char *note)
{
    write_line(self, source,
               (TlExportBtfLine){
                   .type = type, .target = tl_export_names_get(self->names, target), .event = event, .note = note });
}

/* The result is valid until the next call. */
static const char *make_note(Writer *self, const char *text)
{
    GString *note = g_string_truncate(self->note, 0);
    tl_text_append_printable(note, text);
    if (note->len > 0 &&
        (strpbrk(note->str, ",\"") != NULL || note->str[0] == ' ' || note->str[note->len - 1] == ' ')) {
        g_string_replace(note, "\"", "\"\"", 0);
        g_string_append_c(g_string_prepend_c(note, '"'), '"');
    }
    return note->str;
}

static void write_message(Writer *self, TlEntityId source, const char *channel, const char *text)
{
    tl_text_append_printable(g_string_assign(self->channel, "Message:"), channel);
    clean_name(self->channel);
    write_line(self, source,
               (TlExportBtfLine){
                   .type = "STI", .target = self->channel->str, .event = "trigger", .note = make_note(self, text) });
}

/* Locks and priorities, without which an inversion or a deadlock could not be found again */

static bool is_lock(const TlEntity *object)
{
    return object->kind == TL_ENTITY_MUTEX || object->kind == TL_ENTITY_SEMAPHORE;
}

static void write_lock(Writer *self, TlEntityId source, TlEntityId lock, const char *event)
{
    bool is_mutex = self->walk->snapshot->entities[lock].kind == TL_ENTITY_MUTEX;
    write_about(self, source, "SEM", lock, event, is_mutex ? "kind=mutex" : NULL);
}

/* A reader would not know a task that no line has named as one yet. */
static bool is_known(const Writer *self, TlEntityId task)
{
    const TlEntity *entity = &self->walk->snapshot->entities[task];
    return entity->kind == TL_ENTITY_TASK && tl_series_at(&entity->series, self->now_ns).state > TL_STATE_UNKNOWN;
}

static void write_priority(Writer *self, TlEntityId task)
{
    const TlSnapshot *snapshot = self->walk->snapshot;
    Told *told = &self->told[task];
    int32_t priority;
    if (snapshot->task_urgency == TL_URGENCY_UNKNOWN ||
        !tl_snapshot_get_priority(snapshot, task, self->now_ns, &priority) ||
        (told->has_priority && told->priority == priority))
        return;
    told->has_priority = true;
    told->priority = priority;
    g_string_printf(self->note, "%" PRId32 " %s", priority,
                    snapshot->task_urgency == TL_URGENCY_LARGER_FIRST ? "larger-first" : "smaller-first");
    write_line(self, task,
               (TlExportBtfLine){
                   .type = "STI", .target = "Tracelane:Priority", .event = "trigger", .note = self->note->str });
}

/* The call that began a wait may lie before the range. */
static void write_untold_wait(Writer *self, TlEntityId task)
{
    const TlSnapshot *snapshot = self->walk->snapshot;
    TlInterval wait = tl_series_at(&snapshot->entities[task].series, self->now_ns);
    TlEntityId lock = tl_wait_find_lock(snapshot, task, &wait);
    if (!is_lock(&snapshot->entities[lock]) || lock == self->told[task].awaited)
        return;
    self->told[task].awaited = lock;
    write_lock(self, task, lock, "waiting");
}

static void write_open_holds(Writer *self)
{
    const TlSnapshot *snapshot = self->walk->snapshot;
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        TlInterval hold = tl_series_at(tl_lock_get_holders(snapshot, id), self->now_ns);
        if (is_lock(&snapshot->entities[id]) && hold.state != TL_REGION_NONE && hold.start_ns < self->now_ns &&
            is_known(self, (TlEntityId)hold.value))
            write_lock(self, (TlEntityId)hold.value, id, "assigned");
    }
}

static void mark_due(Writer *self, TlEntityId task)
{
    if (!self->told[task].is_due)
        g_array_append_val(self->due, task);
    self->told[task].is_due = true;
}

static void end_instant(Writer *self)
{
    tl_export_btf_schedule_settle(self->schedule);
    if (!self->has_told_holds)
        write_open_holds(self);
    self->has_told_holds = true;
    for (guint i = 0; i < self->due->len; i++) {
        TlEntityId task = g_array_index(self->due, TlEntityId, i);
        self->told[task].is_due = false;
        if (!is_known(self, task))
            continue;
        write_priority(self, task);
        write_untold_wait(self, task);
    }
    g_array_set_size(self->due, 0);
}

/* Steps */

static void write_event(Writer *self, const TlEvent *event)
{
    static const char *const lock_events[TL_N_EVENT_KINDS] = {
        [TL_EVENT_WAIT] = "waiting",
        [TL_EVENT_TAKE] = "assigned",
        [TL_EVENT_GIVE] = "released",
    };
    const TlEntity *object = tl_snapshot_get_entity(self->walk->snapshot, event->object);
    if (event->kind == TL_EVENT_MESSAGE) {
        tl_snapshot_describe_event(self->walk->snapshot, event, g_string_truncate(self->text, 0));
        write_message(self, tl_walk_get_runner(self->walk, event->task, event->cpu), object->name, self->text->str);
    } else if (is_lock(object) && lock_events[event->kind] != NULL) {
        self->told[event->task].awaited = event->kind == TL_EVENT_WAIT ? event->object : TL_NO_ENTITY;
        write_lock(self, tl_walk_get_runner(self->walk, event->task, event->cpu), event->object,
                   lock_events[event->kind]);
    } else if (event->kind == TL_EVENT_PRIORITY && object->kind == TL_ENTITY_TASK) {
        mark_due(self, event->object);
    }
}

static void write_runnable(Writer *self, TlEntityId caller, TlEntityId region, int64_t instance, const char *event)
{
    write_line(
        self, caller,
        (TlExportBtfLine){
            .type = "R", .target = tl_export_names_get(self->names, region), .instance = instance, .event = event });
}

/* A call that `resume` opens is not counted, and one that is suspended takes no time. */
static void write_call(Writer *self, const TlStep *step)
{
    const TlSnapshot *snapshot = self->walk->snapshot;
    TlEntityId caller = snapshot->entities[step->entity].parent;
    if (snapshot->entities[caller].kind == TL_ENTITY_INTERRUPT)
        caller = tl_snapshot_next_lane(snapshot, caller, TL_ENTITY_INTERRUPT_LANE, TL_NO_ENTITY);
    TlEntityId region = step->interval->value;
    TlRegionPhase phase = step->interval->state;
    bool is_paused = phase == TL_REGION_PAUSED || phase == TL_REGION_UNFINISHED;
    if (step->goes_on && is_paused)
        return;
    int64_t *instance = &self->instances[step->entity];
    if (step->kind == TL_STEP_LEAVE) {
        if (!step->is_cut)
            write_runnable(self, caller, region, *instance, step->goes_on ? "suspend" : "terminate");
        return;
    }
    if (!step->goes_on)
        *instance = self->instances[region]++;
    write_runnable(self, caller, region, *instance, phase == TL_REGION_ENTERED && !step->is_cut ? "start" : "resume");
    if (is_paused)
        write_runnable(self, caller, region, *instance, "suspend");
}

static void write_interval(Writer *self, const TlStep *step)
{
    const char *opening = step->is_cut ? "resume" : "start";
    if (!step->is_end || !step->is_cut)
        write_runnable(self, TL_NO_ENTITY, step->entity, (int64_t)step->index, step->is_end ? "terminate" : opening);
}

static void write_loss(Writer *self, const TlStep *step)
{
    g_string_printf(self->text, "duration_ns=%" PRId64, step->span->end_ns - step->time_ns);
    if (step->span->value > 0)
        g_string_append_printf(self->text, " events=%" PRId64, step->span->value);
    write_message(self, TL_NO_ENTITY, "Lost events", self->text->str);
}

static void write_step(Writer *self, const TlStep *step)
{
    const TlEntity *entities = self->walk->snapshot->entities;
    const TlEntity *entity = &entities[step->entity];
    if (entity->kind == TL_ENTITY_REGION_LANE) {
        write_call(self, step);
    } else if (step->kind == TL_STEP_STATE) {
        mark_due(self, step->entity);
    } else if (step->kind == TL_STEP_EVENT) {
        write_event(self, step->event);
    } else if (step->kind == TL_STEP_ENTER) { /* of a state machine */
        write_about(self, TL_NO_ENTITY, "SIG", step->entity, "write",
                    make_note(self, entities[step->interval->value].name));
    } else if (step->kind == TL_STEP_VALUE && entity->kind != TL_ENTITY_SEMAPHORE &&
               !(entity->flags & TL_ENTITY_IS_DERIVED) && step->interval->state != TL_STATE_NONE) {
        tl_snapshot_describe_value(entity, step->interval->value, g_string_truncate(self->text, 0));
        write_about(self, TL_NO_ENTITY, "SIG", step->entity, "write", self->text->str);
    } else if (step->kind == TL_STEP_INTERVAL) {
        write_interval(self, step);
    } else if (step->kind == TL_STEP_LOSS && !step->is_end) {
        write_loss(self, step);
    } else if (step->kind == TL_STEP_NOTE) {
        write_message(self, TL_NO_ENTITY, "Bookmark", step->note);
    }
}

/* A trace lasts from its first event to its last, so each end of the range needs one. */
static void write_boundary(Writer *self, int64_t time_ns, const char *note)
{
    tl_export_btf_append(self->walk, time_ns,
                         &(TlExportBtfLine){ self->trace, 0, "STI", self->trace, 0, "trigger", note });
}

/* BTF cannot say that events are missing, and the file must prove no more than the trace did. */
static void write_doubts(TlWalk *walk)
{
    for (TlDoubt doubt = 0; doubt < TL_N_DOUBTS; doubt++)
        if (walk->snapshot->doubts[doubt] != NULL ||
            (doubt == TL_DOUBT_OMISSION && tl_snapshot_has_loss(walk->snapshot, walk->range)))
            g_string_append_printf(walk->out, "#tracelaneDoubt %s\n", tl_doubt_get_key(doubt));
}

void tl_export_write_btf(TlWalk *walk)
{
    g_autoptr(TlExportNames) names = tl_export_names_new(walk->snapshot, clean_name);
    g_autoptr(TlExportBtfSchedule) schedule = tl_export_btf_schedule_new(walk, names);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) note = g_string_new(NULL);
    g_autoptr(GString) channel = g_string_new(NULL);
    g_autofree int64_t *instances = g_new0(int64_t, walk->snapshot->n_entities);
    g_autofree Told *told = g_new0(Told, walk->snapshot->n_entities);
    g_autoptr(GArray) due = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    const char *trace = tl_export_names_claim(names, "Trace");
    Writer self = { walk, names, schedule, trace, text, note, channel, instances, told, due, walk->range.start_ns };

    g_string_append(walk->out, "#version 2.2.0\n#creator Tracelane " TL_VERSION "\n#timeScale ns\n");
    write_doubts(walk);
    write_boundary(&self, walk->range.start_ns, "start");
    for (const TlStep *step; (step = tl_walk_next(walk)) != NULL;) {
        if (step->time_ns != self.now_ns)
            end_instant(&self);
        tl_export_btf_schedule_follow(schedule, step);
        self.now_ns = step->time_ns;
        write_step(&self, step);
    }
    end_instant(&self);
    write_boundary(&self, walk->range.end_ns, "end");
}

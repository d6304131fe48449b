/* BTF 2.2 with names, in nanoseconds. Regions are runnables, counters are signals, and text is the note of a stimulus.
 *
 * The specification has no quoting for names, and other readers split at every comma. So names are rewritten. */
#include "tl-export-btf-schedule.h"
#include "tl-export-writers.h"
#include "tl-text.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    TlWalk *walk;
    TlExportNames *names;
    TlExportBtfSchedule *schedule;
    const char *trace; /* the source of whatever no task did */
    GString *text, *note, *channel;
    int64_t *instances; /* by entity: the next of a region, and the open one of a lane */
    int64_t now_ns;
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

static void write_event(Writer *self, const TlEvent *event)
{
    static const char *const lock_events[TL_N_EVENT_KINDS] = {
        [TL_EVENT_WAIT] = "waiting",
        [TL_EVENT_TAKE] = "assigned",
        [TL_EVENT_GIVE] = "released",
    };
    const TlEntity *object = tl_snapshot_get_entity(self->walk->snapshot, event->object);
    bool is_lock = object->kind == TL_ENTITY_MUTEX || object->kind == TL_ENTITY_SEMAPHORE;
    if (event->kind == TL_EVENT_MESSAGE) {
        tl_snapshot_describe_event(self->walk->snapshot, event, g_string_truncate(self->text, 0));
        write_message(self, tl_walk_get_runner(self->walk, event->task, event->cpu), object->name, self->text->str);
    } else if (is_lock && lock_events[event->kind] != NULL) {
        write_about(self, tl_walk_get_runner(self->walk, event->task, event->cpu), "SEM", event->object,
                    lock_events[event->kind], NULL);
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

void tl_export_write_btf(TlWalk *walk)
{
    g_autoptr(TlExportNames) names = tl_export_names_new(walk->snapshot, clean_name);
    g_autoptr(TlExportBtfSchedule) schedule = tl_export_btf_schedule_new(walk, names);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GString) note = g_string_new(NULL);
    g_autoptr(GString) channel = g_string_new(NULL);
    g_autofree int64_t *instances = g_new0(int64_t, walk->snapshot->n_entities);
    Writer self = { walk, names, schedule, tl_export_names_claim(names, "Trace"), text, note, channel, instances };

    g_string_append(walk->out, "#version 2.2.0\n#creator Tracelane " TL_VERSION "\n#timeScale ns\n");
    write_boundary(&self, walk->range.start_ns, "start");
    for (const TlStep *step; (step = tl_walk_next(walk)) != NULL;) {
        tl_export_btf_schedule_follow(schedule, step);
        self.now_ns = step->time_ns;
        write_step(&self, step);
    }
    tl_export_btf_schedule_settle(schedule);
    write_boundary(&self, walk->range.end_ns, "end");
}

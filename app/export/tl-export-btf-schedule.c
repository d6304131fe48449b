/* The lanes say what each process should be doing after an instant, and the file is then brought in line: first all
 * that leave a core, then all that come onto one. A core never holds two, so any reader gets the same running times.
 *
 * Only jobs and the entries of interrupts come from the log, since lanes do not show where one ends and the next
 * begins. A state that BTF lacks is written as the nearest one that it has, with the true one in the note. */
#include "tl-export-btf-schedule.h"

#include "tl-export-writers.h"

enum {
    UNDECLARED = -1, /* in a trace with jobs, the number of an instance whose activation is not in the file */
};

typedef struct Process Process;

typedef struct {
    const char *name;
    Process *occupant; /* in the file */
    Process *holder;   /* in the trace */
    GList spare_link;  /* has data if this is no real CPU */
} Core;

struct Process {
    const char *name;
    bool is_interrupt, is_idle, is_due, has_appeared;
    bool is_new;      /* it was created within the trace */
    bool is_declared; /* the live instance has an `activate` */
    TlState wanted;
    TlState written; /* of the live instance; NONE if there is none */
    int64_t instance;
    GQueue waiting_jobs; /* activated but not started, by rising number */
    Core *home;          /* the CPU that the trace gives it now */
    Core *core;          /* the latest that it was on */
};

struct TlExportBtfSchedule {
    TlWalk *walk;
    TlExportNames *names;
    bool has_jobs;
    const char *stimulus;
    int64_t n_activations, now_ns;
    Process **processes; /* this and the next: by entity */
    Core **cpus;
    Core *first_cpu;
    GPtrArray *owned, *due;
    GQueue free_spares;
    unsigned n_spares;
};

void tl_export_btf_append(TlWalk *walk, int64_t time_ns, const TlExportBtfLine *line)
{
    GString *out = walk->out;
    tl_export_append_integer(out, time_ns - walk->origin_ns);
    g_string_append(g_string_append_c(out, ','), line->source);
    tl_export_append_integer(g_string_append_c(out, ','), line->source_instance);
    g_string_append(g_string_append_c(out, ','), line->type);
    g_string_append(g_string_append_c(out, ','), line->target);
    tl_export_append_integer(g_string_append_c(out, ','), line->instance);
    g_string_append(g_string_append_c(out, ','), line->event);
    if (line->note != NULL)
        g_string_append(g_string_append_c(out, ','), line->note);
    g_string_append_c(out, '\n');
}

/* Cores */

static Core *add_core(TlExportBtfSchedule *self, const char *name)
{
    Core *core = g_new0(Core, 1);
    core->name = name;
    g_ptr_array_add(self->owned, core);
    return core;
}

/* BTF has no running without a core, so whatever runs on no known CPU gets one that says so. */
static Core *get_free_spare(TlExportBtfSchedule *self)
{
    if (self->free_spares.length == 0) {
        g_autofree char *name = g_strdup_printf("Unknown_CPU_%u", self->n_spares++);
        Core *spare = add_core(self, tl_export_names_claim(self->names, name));
        spare->spare_link.data = spare;
        g_queue_push_tail_link(&self->free_spares, &spare->spare_link);
    }
    return g_queue_peek_tail(&self->free_spares);
}

static bool is_spare(const Core *core)
{
    return core != NULL && core->spare_link.data != NULL;
}

static bool is_on_core(const Process *process)
{
    return tl_state_is_busy(process->written);
}

static void take_core(TlExportBtfSchedule *self, Process *process)
{
    if (process->home != NULL && process->home->occupant == NULL)
        process->core = process->home;
    else if (!is_spare(process->core) || process->core->occupant != NULL)
        process->core = get_free_spare(self);
    process->core->occupant = process;
    if (is_spare(process->core))
        g_queue_unlink(&self->free_spares, &process->core->spare_link);
}

/* Lines */

static const char *get_type(const Process *process)
{
    return process->is_interrupt ? "I" : "T";
}

static void write_for(TlExportBtfSchedule *self, Process *process, int64_t instance, const char *event,
                      const char *note)
{
    const Core *core = process->core != NULL ? process->core : process->home != NULL ? process->home : self->first_cpu;
    const char *source = (core != NULL ? core : get_free_spare(self))->name;
    tl_export_btf_append(self->walk, self->now_ns,
                         &(TlExportBtfLine){ source, 0, get_type(process), process->name, instance, event, note });
    process->has_appeared = true;
}

static const char *get_note(const Process *process, TlState state)
{
    static const char *const notes[TL_N_STATES] = {
        [TL_STATE_UNKNOWN] = "state=unknown",
        [TL_STATE_INTERRUPTED] = "state=interrupted",
        [TL_STATE_WAITING] = "state=waiting",
        [TL_STATE_SUSPENDED] = "state=suspended",
    };
    if (process->is_new && !process->has_appeared && state == TL_STATE_SUSPENDED)
        return "state=new";
    return process->is_idle && state == TL_STATE_RUNNING ? "state=idle" : notes[state];
}

/* Writes an event of the live instance, which puts that in @state. */
static void move(TlExportBtfSchedule *self, Process *process, const char *event, TlState state)
{
    if (tl_state_is_busy(state) && !is_on_core(process)) {
        take_core(self, process);
    } else if (!tl_state_is_busy(state) && is_on_core(process)) {
        process->core->occupant = NULL;
        if (is_spare(process->core))
            g_queue_push_tail_link(&self->free_spares, &process->core->spare_link);
    }
    write_for(self, process, process->instance, event, get_note(process, state));
    process->written = state;
}

static void terminate(TlExportBtfSchedule *self, Process *process)
{
    move(self, process, "terminate", TL_STATE_NONE);
    process->instance = self->has_jobs ? UNDECLARED : process->instance + 1;
    process->is_declared = false;
}

/* States */

/* Whether BTF calls this state WAITING. */
static bool is_waiting(TlState state)
{
    return state == TL_STATE_BLOCKED || state == TL_STATE_WAITING || state == TL_STATE_SUSPENDED ||
           state == TL_STATE_UNKNOWN;
}

static void go_off_core(TlExportBtfSchedule *self, Process *process, TlState state)
{
    if (process->written == TL_STATE_POLLING && state != TL_STATE_PARKING)
        move(self, process, "run", TL_STATE_RUNNING);
    if (state == TL_STATE_NONE)
        terminate(self, process);
    else if (state == TL_STATE_PARKING)
        move(self, process, "park", state);
    else if (is_waiting(state))
        move(self, process, "wait", state);
    else if (state == TL_STATE_READY && process->written == TL_STATE_PARKING)
        move(self, process, "release_parking", state);
    else
        move(self, process, state == TL_STATE_READY && is_waiting(process->written) ? "release" : "preempt", state);
}

static void go_on_core(TlExportBtfSchedule *self, Process *process, TlState state)
{
    if (process->written == TL_STATE_PARKING)
        move(self, process, "poll_parking", TL_STATE_POLLING);
    if (is_waiting(process->written))
        move(self, process, "release", TL_STATE_READY);
    if (!is_on_core(process))
        move(self, process, "resume", TL_STATE_RUNNING);
    if (process->written != state)
        move(self, process, state == TL_STATE_POLLING ? "poll" : "run", state);
}

static void mark_due(TlExportBtfSchedule *self, Process *process)
{
    if (!process->is_due)
        g_ptr_array_add(self->due, process);
    process->is_due = true;
}

static void want(TlExportBtfSchedule *self, Process *process, TlState state)
{
    bool is_over = state == TL_STATE_NONE || state == TL_STATE_SUSPENDED;
    if (!process->has_appeared && (state == TL_STATE_NONE || state == TL_STATE_UNKNOWN))
        process->wanted = TL_STATE_NONE;
    else if (is_over)
        process->wanted = process->is_interrupt ? TL_STATE_NONE : TL_STATE_SUSPENDED;
    else
        process->wanted = tl_state_is_busy(state) && state != TL_STATE_POLLING ? TL_STATE_RUNNING : state;
    mark_due(self, process);
}

static void set_holder(TlExportBtfSchedule *self, Core *cpu, Process *holder)
{
    if (cpu->holder != NULL && cpu->holder->home == cpu) {
        cpu->holder->home = NULL;
        mark_due(self, cpu->holder);
    }
    cpu->holder = holder;
    if (holder != NULL) {
        holder->home = cpu;
        mark_due(self, holder);
    }
}

static void adopt_next_job(Process *process)
{
    process->instance = (int64_t)GPOINTER_TO_SIZE(g_queue_pop_head(&process->waiting_jobs));
    process->is_declared = true;
}

static void settle_off_core(TlExportBtfSchedule *self, Process *process)
{
    bool is_between_jobs = process->written == TL_STATE_NONE;
    if (is_between_jobs && process->waiting_jobs.length > 0) {
        if (process->wanted == TL_STATE_READY || process->wanted == TL_STATE_NONE)
            return;
        adopt_next_job(process); /* it goes on without a start */
    }
    if (tl_state_is_busy(process->wanted)) {
        bool is_misplaced = process->home != NULL ? process->core != process->home : !is_spare(process->core);
        if (is_on_core(process) && is_misplaced)
            go_off_core(self, process, TL_STATE_READY);
    } else if (process->wanted == TL_STATE_SUSPENDED && self->has_jobs && !process->is_declared) {
        if (!is_between_jobs || !process->has_appeared)
            go_off_core(self, process, TL_STATE_NONE);
    } else if (process->wanted != process->written) {
        go_off_core(self, process, process->wanted);
    }
}

void tl_export_btf_schedule_settle(TlExportBtfSchedule *self)
{
    for (guint i = 0; i < self->due->len; i++)
        settle_off_core(self, self->due->pdata[i]);
    for (guint i = 0; i < self->due->len; i++) {
        Process *process = self->due->pdata[i];
        if (tl_state_is_busy(process->wanted))
            go_on_core(self, process, process->wanted);
        process->is_due = false;
    }
    g_ptr_array_set_size(self->due, 0);
}

/* Jobs */

static void activate(TlExportBtfSchedule *self, Process *process, int64_t job)
{
    int64_t count = self->n_activations++;
    const TlExportBtfLine lines[] = {
        { self->stimulus, count, "STI", self->stimulus, count, "trigger" },
        { self->stimulus, count, get_type(process), process->name, job, "activate" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        tl_export_btf_append(self->walk, self->now_ns, &lines[i]);
    g_queue_push_tail(&process->waiting_jobs, GSIZE_TO_POINTER(job));
    process->has_appeared = true;
}

static bool is_job_waiting(Process *process, int64_t job)
{
    return process->waiting_jobs.length > 0 &&
           GPOINTER_TO_SIZE(g_queue_peek_head(&process->waiting_jobs)) <= (gsize)job;
}

/* Takes the present process off a core that another needs. It gets the state that it has after this instant, or
 * returns later in the same instant. */
static void clear_core(TlExportBtfSchedule *self, const Core *core)
{
    Process *occupant = core != NULL ? core->occupant : NULL;
    if (occupant == NULL)
        return;
    go_off_core(self, occupant, tl_state_is_busy(occupant->wanted) ? TL_STATE_READY : occupant->wanted);
    mark_due(self, occupant);
}

static void start(TlExportBtfSchedule *self, Process *process, int64_t job, Core *cpu)
{
    bool is_declared = is_job_waiting(process, job);
    /* An interrupt always gets its `start`, which counts as an entry. */
    bool began_before_range =
        !process->is_interrupt && !is_declared && !process->is_declared && process->written == TL_STATE_READY;
    if (process->is_declared) { /* its end was lost, and stays so */
        if (is_on_core(process))
            go_off_core(self, process, TL_STATE_READY);
        process->written = TL_STATE_NONE;
        process->instance = UNDECLARED;
        process->is_declared = false;
    } else if (process->written != TL_STATE_NONE && !began_before_range) {
        go_off_core(self, process, TL_STATE_NONE);
    }
    while (is_job_waiting(process, job))
        adopt_next_job(process);

    /* A reader takes `start` to mean that all earlier activations are over. */
    bool may_start = is_declared || (!began_before_range && process->waiting_jobs.length == 0);
    Core *home = process->home;
    process->home = cpu;
    clear_core(self, cpu);
    move(self, process, may_start ? "start" : "resume", TL_STATE_RUNNING);
    process->home = home;
}

static void finish(TlExportBtfSchedule *self, Process *process, int64_t job)
{
    if (is_job_waiting(process, job) && g_queue_remove(&process->waiting_jobs, GSIZE_TO_POINTER(job)))
        write_for(self, process, job, "terminate", NULL);
    else if (process->is_declared ? process->instance == job : process->written != TL_STATE_NONE)
        go_off_core(self, process, TL_STATE_NONE);
}

static void follow_event(TlExportBtfSchedule *self, const TlEvent *event)
{
    bool activates = event->kind == TL_EVENT_JOB_ACTIVATE;
    bool starts = event->kind == TL_EVENT_JOB_START || event->kind == TL_EVENT_INTERRUPT_ENTER;
    bool finishes = event->kind == TL_EVENT_JOB_FINISH || (event->kind == TL_EVENT_INTERRUPT_LEAVE && self->has_jobs);
    bool refuses = event->kind == TL_EVENT_JOB_REFUSED;
    if (!activates && !starts && !finishes && !refuses)
        return;
    Process *process = self->processes[tl_walk_get_runner(self->walk, event->object, event->cpu)];
    if (process == NULL)
        return;
    if (refuses)
        tl_export_btf_append(self->walk, self->now_ns,
                             &(TlExportBtfLine){ self->stimulus, UNDECLARED, get_type(process), process->name,
                                                 UNDECLARED, "mtalimitexceeded" });
    else if (activates)
        activate(self, process, event->value);
    else if (starts)
        start(self, process, event->value, self->cpus[event->cpu]);
    else
        finish(self, process, event->value);
    mark_due(self, process);
}

void tl_export_btf_schedule_follow(TlExportBtfSchedule *self, const TlStep *step)
{
    if (step->time_ns != self->now_ns || step->kind > TL_STEP_EVENT)
        tl_export_btf_schedule_settle(self);
    self->now_ns = step->time_ns;
    if (step->kind == TL_STEP_STATE)
        want(self, self->processes[step->entity], step->interval->state);
    else if (step->kind == TL_STEP_CPU)
        set_holder(self, self->cpus[step->entity],
                   self->processes[tl_walk_get_runner(self->walk, step->interval->value, step->entity)]);
    else if (step->kind == TL_STEP_EVENT)
        follow_event(self, step->event);
}

int64_t tl_export_btf_schedule_get_instance(const TlExportBtfSchedule *self, TlEntityId runner)
{
    return self->processes[runner] != NULL ? self->processes[runner]->instance : 0;
}

static void add_processes(TlExportBtfSchedule *self, TlEntityKind kind)
{
    g_autoptr(GArray) ids = tl_snapshot_list(self->walk->snapshot, kind);
    for (size_t i = 0; i < ids->len; i++) {
        TlEntityId id = g_array_index(ids, TlEntityId, i);
        Process *process = self->processes[id] = g_new0(Process, 1);
        process->name = tl_export_names_get(self->names, id);
        process->is_interrupt = kind != TL_ENTITY_TASK;
        process->is_idle = self->walk->snapshot->entities[id].flags & TL_ENTITY_IS_IDLE;
        process->is_new = tl_series_at(&self->walk->snapshot->entities[id].series, TL_TIME_MIN).state == TL_STATE_NONE;
        process->instance = self->has_jobs ? UNDECLARED : 0;
        g_ptr_array_add(self->owned, process);
    }
}

TlExportBtfSchedule *tl_export_btf_schedule_new(TlWalk *walk, TlExportNames *names)
{
    const TlSnapshot *snapshot = walk->snapshot;
    TlExportBtfSchedule *self = g_new(TlExportBtfSchedule, 1);
    *self = (TlExportBtfSchedule){
        .walk = walk,
        .names = names,
        .has_jobs = snapshot->facts & TL_FACT_JOBS,
        .processes = g_new0(Process *, snapshot->n_entities),
        .cpus = g_new0(Core *, snapshot->n_entities),
        .owned = g_ptr_array_new_with_free_func(g_free),
        .due = g_ptr_array_new(),
    };
    add_processes(self, TL_ENTITY_TASK);
    add_processes(self, TL_ENTITY_INTERRUPT_LANE);
    g_autoptr(GArray) cpus = tl_snapshot_list(snapshot, TL_ENTITY_CPU);
    for (size_t i = cpus->len; i-- > 0;) {
        TlEntityId id = g_array_index(cpus, TlEntityId, i);
        self->first_cpu = self->cpus[id] = add_core(self, tl_export_names_get(names, id));
    }
    self->stimulus = tl_export_names_claim(names, "Activation");
    return self;
}

void tl_export_btf_schedule_free(TlExportBtfSchedule *self)
{
    for (TlEntityId id = 1; id < self->walk->snapshot->n_entities; id++)
        if (self->processes[id] != NULL)
            g_queue_clear(&self->processes[id]->waiting_jobs);
    g_ptr_array_unref(self->due);
    g_ptr_array_unref(self->owned);
    g_free(self->cpus);
    g_free(self->processes);
    g_free(self);
}

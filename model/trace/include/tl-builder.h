/* The input side of the model: one thread tells a builder what happened, in time order, and takes snapshots.
 *
 * The builder knows no format's rules. A decoder logs each record with tl_builder_add_event(), and says what follows
 * from it with the setters. Every call that takes an entity does nothing for TL_NO_ENTITY. */
#pragma once

#include "tl-snapshot.h"

enum {
    TL_MAX_ENTITIES = 1 << 20,
    TL_MAX_EVENT_TYPES = 1 << 16,
    TL_MAX_CPUS = 4096,
    TL_MAX_REGION_DEPTH = 1024,
    TL_MAX_NAME_SIZE = 1024, /* bytes; longer names are cut */
    TL_MAX_WARNINGS = 100,
};

typedef struct TlBuilder TlBuilder;

TlBuilder *tl_builder_new(void);

/* For a trace that must take little memory, however long it grows: see tl_arena_new_lean(). */
TlBuilder *tl_builder_new_lean(const char *spare_folder);

void tl_builder_free(TlBuilder *self);

/* Forgets all that it was told. Snapshots stay valid. */
void tl_builder_reset(TlBuilder *self);

/* Returns: (transfer full). Costs time in proportion to the number of entities, not of events. */
TlSnapshot *tl_builder_snapshot(TlBuilder *self);

/* Says that nothing more will come. Call it before the last snapshot. */
void tl_builder_finish(TlBuilder *self);

/* Which limit above the trace has gone past, as a translated sentence, or NULL. Past one, new entities are none. */
const char *tl_builder_get_exceeded_limit(const TlBuilder *self);

/* Why the trace has run out of room, as an errno; or 0. */
int tl_builder_get_failure(const TlBuilder *self);

uint64_t tl_builder_get_n_events(const TlBuilder *self);
uint64_t tl_builder_get_n_lost_events(const TlBuilder *self);
size_t tl_builder_get_n_entities(const TlBuilder *self);

/* From the first event to the latest. */
TlRange tl_builder_get_range(const TlBuilder *self);

/* Events */

/* Copies its arguments. The name is the format's own word, and is not translated. */
uint32_t tl_builder_add_event_type(TlBuilder *self, const char *name, const TlField *fields, size_t n_fields);

/* The same for a type that may record a call to the kernel. */
uint32_t tl_builder_add_call_type(TlBuilder *self, const char *name, const TlField *fields, size_t n_fields,
                                  TlApiCall call);

/* Makes a counter of each field in @list, which is "EVENT.FIELD,…" or NULL. Call it once, before any type is added. It
 * outlasts tl_builder_reset(). */
void tl_builder_plot_fields(TlBuilder *self, const char *list);

/* Logs the event, and folds in what needs no format's rules: entries of interrupts, priorities, counters, state
 * machines, signals in messages, stacks, heaps, and the holders, levels and waits of objects. */
void tl_builder_add_event(TlBuilder *self, const TlEvent *event);

/* Entities. Names may be any bytes. A region's mangled C++ name becomes its id, and it gets the readable one. */

TlEntityId tl_builder_add_entity(TlBuilder *self, TlEntityKind kind, const char *name);

/* The entity is valid until the next one is added, which the setters of lanes may do too. */
const TlEntity *tl_builder_get_entity(const TlBuilder *self, TlEntityId id);

/* The CPU with that number, made on first use as "CPU n" and unknown until it is given a state. */
TlEntityId tl_builder_get_cpu(TlBuilder *self, uint32_t number);

/* For CPUs that are known by name, whose order is clear only later: make them with tl_builder_add_entity(). */
void tl_builder_set_cpu_number(TlBuilder *self, TlEntityId cpu, uint32_t number);

/* The heap for allocations that name none, made on first use. */
TlEntityId tl_builder_get_unnamed_heap(TlBuilder *self);

/* The region with that name, made on first use. */
TlEntityId tl_builder_get_region(TlBuilder *self, const char *name);

void tl_builder_set_name(TlBuilder *self, TlEntityId id, const char *name);

/* A better name for people, such as "local_timer" for "IRQ 236". Scripts keep the other. Any kind may have one. */
void tl_builder_set_label(TlBuilder *self, TlEntityId id, const char *label);

/* What a TL_ENTITY_OBJECT is, such as "event group", for its label if it has only an address. @noun is static and
 * untranslated, or NULL. The first counts. */
void tl_builder_set_noun(TlBuilder *self, TlEntityId id, const char *noun);

void tl_builder_set_id(TlBuilder *self, TlEntityId id, const char *text);
void tl_builder_set_parent(TlBuilder *self, TlEntityId id, TlEntityId parent);
void tl_builder_set_color(TlBuilder *self, TlEntityId id, uint32_t rgb);
void tl_builder_add_flags(TlBuilder *self, TlEntityId id, TlEntityFlags flags);

/* For a queue or a heap whose TL_EVENT_OBJECT_CREATE is not in the trace; and for a task, the bytes of its stack. */
void tl_builder_set_capacity(TlBuilder *self, TlEntityId id, int64_t capacity);

/* Says how much of @heap is in use after the events so far, from which follows how much was before the first. */
void tl_builder_set_heap_use(TlBuilder *self, TlEntityId heap, int64_t bytes);

/* For a TL_ENTITY_OBJECT whose kind shows only after its name. Any other entity keeps its kind. */
void tl_builder_refine_kind(TlBuilder *self, TlEntityId id, TlEntityKind kind);

/* The counter's values come from tl_real_pack() from now on. Any earlier samples are converted. */
void tl_builder_set_real(TlBuilder *self, TlEntityId counter);

/* A CPU that an idle task holds is idle. This holds for the past too, since names can arrive late. */
void tl_builder_set_idle(TlBuilder *self, TlEntityId task, bool idle);

/* Lanes. Times must not go back within one lane. */

/* The task was there before its first state: until then it is unknown, not absent. Call it before that state. */
void tl_builder_set_preexisting(TlBuilder *self, TlEntityId task);

/* TL_STATE_NONE ends the task's lifetime, or interrupts it. */
void tl_builder_set_task_state(TlBuilder *self, TlEntityId task, int64_t time_ns, TlState state);

/* A task that has seemed ready since its last change of state may have done anything since. */
void tl_builder_forget_readiness(TlBuilder *self, TlEntityId task);

/* @holder is the task or interrupt on the CPU, if that is known. */
void tl_builder_set_cpu_state(TlBuilder *self, TlEntityId cpu, int64_t time_ns, TlState state, TlEntityId holder);
void tl_builder_set_cpu_raised(TlBuilder *self, TlEntityId cpu, int64_t time_ns, bool raised);

/* An interrupt has a lane for each CPU that it runs on; with @cpu as none, one for all. It is IRQ or SOFTIRQ while
 * it executes, INTERRUPTED under another, and NONE at rest. Task states are allowed too. */
void tl_builder_set_interrupt_state(TlBuilder *self, TlEntityId interrupt, TlEntityId cpu, int64_t time_ns,
                                    TlState state);

/* A task that seemed ready becomes ready again, which shows that it had been waiting. Its lane gets a second interval.
 */
void tl_builder_repeat_task_state(TlBuilder *self, TlEntityId task, int64_t time_ns);

/* When the sleep that a task is about to begin should end, or when a CPU's next tick should come. */
void tl_builder_set_due(TlBuilder *self, TlEntityId id, int64_t due_ns);

/* A task sleeps until a time that is @step_ns after the one before, or 0 if that is not known. */
void tl_builder_add_pace(TlBuilder *self, TlEntityId task, int64_t step_ns);

/* One that is older than the task's last is dropped. */
void tl_builder_add_clue(TlBuilder *self, TlEntityId task, TlClue clue);
void tl_builder_add_lateness(TlBuilder *self, TlEntityId task, const TlLateness *lateness);

/* For a task or an interrupt. Repeating the current priority costs nothing. */
void tl_builder_set_priority(TlBuilder *self, TlEntityId id, int64_t time_ns, int32_t priority);

/* The same, where a task's first priority is not recorded: before the first call for it, it has none. */
void tl_builder_begin_priorities(TlBuilder *self, TlEntityId task, int64_t time_ns, int32_t priority);

/* After some thousands, all are withdrawn and no more are kept. */
void tl_builder_add_ranking(TlBuilder *self, TlRanking ranking);

/* Which of the priorities that it has had stands for it in tables. */
void tl_builder_set_usual_priority(TlBuilder *self, TlEntityId id, int32_t priority);

/* Says what a task that is about to block waits for, in place of its last TL_EVENT_WAIT. None is "not known". */
void tl_builder_set_awaited(TlBuilder *self, TlEntityId task, TlEntityId object);

typedef struct {
    TlRange range; /* ends at TL_TIME_MAX if the task still waits */
    TlEntityId object;
} TlWaitRevision;

/* Says anew what some of a task's waits, in time order, were for. It copies all that is known of the task's waits, so
 * call it once, after the last event. */
void tl_builder_revise_waits(TlBuilder *self, TlEntityId task, const TlWaitRevision *revisions, size_t n_revisions);

/* The state that a machine was in before any TL_EVENT_MACHINE_STATE. */
void tl_builder_set_machine_state(TlBuilder *self, TlEntityId machine, int64_t time_ns, TlEntityId state);

/* A sample that no TL_EVENT_COUNTER carries, such as a total that the decoder keeps. */
void tl_builder_add_sample(TlBuilder *self, TlEntityId counter, int64_t time_ns, int64_t value);

/* Opens a call of @region below all that are open on @owner, a task or an interrupt. Returns its depth, or
 * TL_MAX_REGION_DEPTH with a warning if it lies too deep to be shown; the functions below ignore that depth. */
unsigned tl_builder_open_region(TlBuilder *self, TlEntityId owner, int64_t time_ns, TlEntityId region,
                                TlRegionPhase phase);

/* Goes on with the open call at @depth as CONTINUED or PAUSED. */
void tl_builder_set_region_phase(TlBuilder *self, TlEntityId owner, unsigned depth, int64_t time_ns,
                                 TlRegionPhase phase);

/* Ends the call at @depth, and no other. An abandoned call becomes UNFINISHED. */
void tl_builder_close_region(TlBuilder *self, TlEntityId owner, unsigned depth, int64_t time_ns);
void tl_builder_abandon_region(TlBuilder *self, TlEntityId owner, unsigned depth, int64_t time_ns);

/* Closes a call that has had no exit. Unlike an abandoned one, it counts in totals. The lane marks it by
 * an interval of no length, with TL_REGION_NONE and the region. */
void tl_builder_cut_region(TlBuilder *self, TlEntityId owner, unsigned depth, int64_t time_ns);

/* Spans. Add each when it closes. */

/* For a region: an interval from a start in task `from` to a stop in task `to`.
 * For a task or an interrupt: a job from activation to finish, with its number as `value`, and as `detail` the
 * time at which it started, or TL_TIME_MIN if that was not recorded. */
void tl_builder_add_span(TlBuilder *self, TlEntityId owner, const TlSpan *span);

/* When the oldest span of @region began that is still open, or TL_TIME_MAX. */
void tl_builder_set_open_span(TlBuilder *self, TlEntityId region, int64_t start_ns);

/* An open span of @region that a loss breaks off. */
void tl_builder_add_lost_span(TlBuilder *self, TlEntityId region, int64_t start_ns);

/* Counts a declared job that has no span and no entry, since its activation is missing. One that
 * comes before the first activation has only begun before the trace. */
void tl_builder_count_damaged_job(TlBuilder *self, TlEntityId task);

/* Says that @holder had @lock, a mutex, over @range, where that shows only when it lets go. What an earlier hold of the
 * lock covers is left out. */
void tl_builder_add_hold(TlBuilder *self, TlEntityId lock, TlEntityId holder, TlRange range);

/* Says that @lock, which may have passed for a semaphore, is a mutex; and unless @holder is none, who has it now. */
void tl_builder_prove_mutex(TlBuilder *self, TlEntityId lock, TlEntityId holder, int64_t time_ns);

/* A message between two tasks. It may arrive before it was sent. @tag and @bytes may be TL_FLOW_UNKNOWN. */
void tl_builder_add_flow(TlBuilder *self, TlEntityId from, int64_t send_ns, TlEntityId to, int64_t receive_ns,
                         int64_t tag, int64_t bytes);

/* Marks a stretch in which events are missing, on one CPU or with none on all. @n_events is 0 if it is not known. */
void tl_builder_add_loss(TlBuilder *self, TlEntityId cpu, TlRange range, uint64_t n_events);

/* Adds to the count, for events of losses that were marked without their own. */
void tl_builder_count_lost_events(TlBuilder *self, uint64_t n_events);

/* Notes on the trace as a whole. Messages and labels are translated by the caller. */

void tl_builder_set_format(TlBuilder *self, const char *format);
void tl_builder_set_unshifted_key(TlBuilder *self, const char *key);
void tl_builder_set_capture_id(TlBuilder *self, uint64_t id);

/* Copies @carried. It must come before the first event, which is when @func is called; that may be NULL. */
void tl_builder_set_carried(TlBuilder *self, const TlCarried *carried);
void tl_builder_call_before_events(TlBuilder *self, void (*func)(void *data), void *data);

void tl_builder_set_system(TlBuilder *self, const char *system);
void tl_builder_add_facts(TlBuilder *self, TlFacts facts);
TlFacts tl_builder_get_facts(const TlBuilder *self);
void tl_builder_set_urgency(TlBuilder *self, TlUrgency tasks, TlUrgency interrupts);
void tl_builder_set_stack_unit(TlBuilder *self, uint32_t bytes);

/* Every decoder sets the keys "producer" and "clock". The key "cpus" is a remark that is shown above the CPU lanes. */
void tl_builder_set_property(TlBuilder *self, const char *key, const char *label, const char *value);

void tl_builder_offer(TlBuilder *self, const char *option, const char *message, const char *value);

/* Equal messages are counted as one warning, which keeps the first place. So leave numbers out of them. */
void tl_builder_warn(TlBuilder *self, TlPlace place, const char *message);
void tl_builder_warn_times(TlBuilder *self, TlPlace place, uint64_t count, const char *message);

/* A warning that verdicts heed. It is their reason too, so it should say what to do about it. */
void tl_builder_doubt(TlBuilder *self, TlDoubt doubt, TlPlace place, const char *message);

/* The first message of that kind, or NULL. */
const char *tl_builder_get_doubt(const TlBuilder *self, TlDoubt doubt);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlBuilder, tl_builder_free)

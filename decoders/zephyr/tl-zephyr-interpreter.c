#include "tl-zephyr-cutter.h"
#include "tl-zephyr-gaps.h"
#include "tl-zephyr-log.h"

#include <glib/gi18n.h>

struct TlZephyrInterpreter {
    TlDecoding *decoding;
    TlZephyrSystem system;
    TlZephyrSilences silences;
    TlZephyrCutter cutter;
    bool has_events;
    uint32_t type_ids[TL_ZEPHYR_N_IDS]; /* the builder's plus 1, for those that have been seen */
};

TlZephyrInterpreter *tl_zephyr_interpreter_new(TlDecoding *decoding, unsigned n_cores)
{
    TlZephyrInterpreter *self = g_new0(TlZephyrInterpreter, 1);
    self->decoding = decoding;
    tl_zephyr_system_init(&self->system, decoding, n_cores);
    return self;
}

void tl_zephyr_interpreter_free(TlZephyrInterpreter *self)
{
    tl_zephyr_system_clear(&self->system);
    g_free(self);
}

static TlFacts find_facts(const TlZephyrType *type)
{
    static const TlFacts shown_by[] = {
        [TL_ROLE_SWITCH_IN] = TL_FACT_SCHEDULING,
        [TL_ROLE_SWITCH_OUT] = TL_FACT_SCHEDULING,
        [TL_ROLE_READY] = TL_FACT_WAKE_UPS | TL_FACT_PREEMPTIONS,
        [TL_ROLE_PEND] = TL_FACT_WAKE_UPS | TL_FACT_PREEMPTIONS,
        [TL_ROLE_ISR_ENTER] = TL_FACT_INTERRUPTS,
        [TL_ROLE_WAIT] = TL_FACT_WAIT_OBJECTS,
        [TL_ROLE_ALLOCATE] = TL_FACT_ALLOCATIONS,
        [TL_ROLE_FREE] = TL_FACT_ALLOCATIONS,
        [TL_ROLE_SLEEP] = TL_FACT_WAIT_OBJECTS,
        [TL_ROLE_MESSAGE] = 0,
    };
    bool is_about_lock = type->subject == TL_ENTITY_MUTEX || type->subject == TL_ENTITY_SEMAPHORE;
    return shown_by[type->role] | (is_about_lock ? TL_FACT_LOCKS : 0) |
           (is_about_lock || type->subject == TL_ENTITY_QUEUE ? TL_FACT_WAIT_OBJECTS : 0);
}

G_GNUC_NO_INLINE static void add_type(TlZephyrInterpreter *self, const TlZephyrRecord *record)
{
    TlBuilder *builder = self->system.builder;
    if (!self->has_events)
        tl_zephyr_log_describe(builder, _("Zephyr’s CTF backend"), record->header.stamp_size);
    self->type_ids[record->type->id] = tl_zephyr_log_add_type(builder, record->type) + 1;
    tl_builder_add_facts(builder, find_facts(record->type));
}

/* Gaps */

G_GNUC_NO_INLINE static void pass_gap(TlZephyrInterpreter *self, const TlZephyrRecord *record, TlZephyrGap gap)
{
    TlZephyrSystem *system = &self->system;
    if (!self->has_events)
        return;
    tl_zephyr_begin_gap(system, &self->silences,
                        record->is_in_loss && gap == TL_ZEPHYR_NO_GAP ? TL_ZEPHYR_GAP_OVERFLOW : gap);
    if (gap != TL_ZEPHYR_NO_GAP)
        tl_zephyr_end_gap(system, &self->silences, gap, record);
    if (record->is_in_loss)
        tl_zephyr_begin_gap(system, &self->silences, TL_ZEPHYR_GAP_OVERFLOW);
}

void tl_zephyr_interpreter_end_core(TlZephyrInterpreter *self, TlZephyrRecord end)
{
    self->system.core = &self->system.cores[end.core];
    end.time_ns = tl_builder_get_range(self->system.builder).end_ns;
    if (end.gap != TL_ZEPHYR_NO_GAP)
        pass_gap(self, &end, end.gap);
}

/* Records */

/* Where only the switch-in is missing, the thread has run since the switch-out. */
G_GNUC_NO_INLINE static void put_runner_on_cpu(TlZephyrSystem *system, const TlZephyrRecord *record)
{
    TlZephyrThread *thread =
        tl_zephyr_get_thread(system, record->runner.address, record->runner.name, TL_ROLE_SWITCH_IN);
    TlZephyrCore *core = system->core;
    tl_rtos_move_to(system->tracker, core->is_between && system->n_cores == 1 ? core->latest_ns : record->time_ns,
                    record->core);
    tl_builder_add_flags(system->builder, thread->task, TL_ENTITY_RAN_FIRST);
    tl_zephyr_run_thread(system, thread);
}

static inline TlZephyrThread *find_subject(TlZephyrInterpreter *self, const TlZephyrRecord *record)
{
    TlZephyrSystem *system = &self->system;
    const char *name = (const char *)record->payload + record->type->name_offset;
    uint32_t address = tl_zephyr_record_get_word(record, 0);
    TlZephyrThread *thread = tl_zephyr_get_thread(system, address, name, record->type->role);
    TlZephyrGap gap = tl_zephyr_find_contradiction(system, record, thread);
    if (G_LIKELY(gap == TL_ZEPHYR_NO_GAP))
        return thread;
    pass_gap(self, record, gap);
    return tl_zephyr_get_thread(system, address, name, record->type->role);
}

/* What an open call has said holds only until its thread does something else. */
static inline void close_calls(TlZephyrSystem *system, const TlZephyrType *type)
{
    TlZephyrThread *own = tl_zephyr_get_own_thread(system);
    TlZephyrRole role = type->role;
    if (role != TL_ROLE_READY && role != TL_ROLE_NONE)
        system->core->putting = NULL;
    if (own == NULL)
        return;
    if (role != TL_ROLE_READY && role != TL_ROLE_PRIORITY &&
        !(role == TL_ROLE_NONE && type->subject == TL_ENTITY_QUEUE))
        system->core->given = NULL;
    if (role >= TL_ROLE_FIRST_OF_OBJECTS && role != TL_ROLE_GIVE)
        own->state.reason = NULL;
    /* So it was not woken in a call that takes a lock. */
    if (role == TL_ROLE_NONE || role == TL_ROLE_SLEEP_END || role == TL_ROLE_TIMER_END)
        tl_rtos_end_wait(system->tracker, TL_NO_ENTITY);
}

static inline void log_record(TlZephyrInterpreter *self, const TlZephyrRecord *record, TlZephyrThread *thread)
{
    TlZephyrSystem *system = &self->system;
    const TlZephyrType *type = record->type;
    TlZephyrObject *object = thread == NULL && type->subject != TL_ENTITY_NONE
                                 ? tl_zephyr_get_object(system, type->subject, tl_zephyr_record_get_word(record, 0))
                                 : NULL;
    if (object != NULL && type->noun != NULL)
        tl_builder_set_noun(system->builder, object->entity, type->noun);
    TlEvent event = {
        .time_ns = record->time_ns,
        .cpu = system->core->cpu,
        .task = tl_rtos_move_to(system->tracker, record->time_ns, record->core),
        .object = thread != NULL   ? thread->task
                  : object != NULL ? object->entity
                                   : TL_NO_ENTITY,
        .type = self->type_ids[type->id] - 1,
        .text = "",
    };
    uint64_t args[TL_ZEPHYR_MOST_FIELDS];
    tl_zephyr_log_fill(&event, args, type, record->payload, record->payload_size);
    close_calls(system, type);
    if (thread != NULL && type->role == TL_ROLE_NONE) /* such as k_wakeup() */
        tl_zephyr_sleeps_cancel(system, thread);
    if (type->role >= TL_ROLE_FIRST_OF_OBJECTS && (!record->is_in_loss || type->role == TL_ROLE_MESSAGE))
        tl_zephyr_apply_to_objects(system, record, object, &event);
    else if (type->role != TL_ROLE_NONE && !record->is_in_loss)
        tl_zephyr_apply_to_threads(system, record, thread, &event);
    tl_builder_add_event(system->builder, &event);
    if (event.kind == TL_EVENT_ALLOCATE || event.kind == TL_EVENT_FREE)
        tl_zephyr_count_blocks(system, object, event.time_ns);
}

void tl_zephyr_interpreter_apply(TlZephyrRecord *record, void *interpreter)
{
    TlZephyrInterpreter *self = interpreter;
    TlZephyrSystem *system = &self->system;
    TlZephyrCore *core = system->core = &system->cores[record->core];
    const TlZephyrType *type = record->type;
    if (self->decoding->seams != NULL)
        tl_zephyr_cutter_take(&self->cutter, self->decoding->seams, system, record);
    if (G_UNLIKELY(self->type_ids[type->id] == 0))
        add_type(self, record);
    if (G_LIKELY(self->has_events))
        tl_zephyr_silences_note(&self->silences, core, record->time_ns);
    if (G_UNLIKELY(record->gap != TL_ZEPHYR_NO_GAP || record->is_in_loss))
        pass_gap(self, record, record->gap);
    if (G_UNLIKELY(record->runner.address != 0) && !record->is_in_loss)
        put_runner_on_cpu(system, record);

    TlZephyrThread *thread = type->subject == TL_ENTITY_TASK ? find_subject(self, record) : NULL;
    core->latest_ns = record->time_ns;
    core->switched_ns =
        type->role == TL_ROLE_SWITCH_IN || type->role == TL_ROLE_SWITCH_OUT ? record->time_ns : core->switched_ns;
    log_record(self, record, thread);
    if (G_UNLIKELY(record->ends_interrupts))
        tl_zephyr_end_interrupts(system);
    self->has_events = true;
}

void tl_zephyr_interpreter_finish(TlZephyrInterpreter *self)
{
    TlZephyrSystem *system = &self->system;
    TlBuilder *builder = system->builder;
    tl_rtos_move_to(system->tracker, tl_builder_get_range(builder).end_ns, 0);
    tl_rtos_finish(system->tracker);
    if (system->has_open_switch && !(tl_builder_get_facts(builder) & TL_FACT_WAKE_UPS))
        tl_builder_warn(builder, TL_NOWHERE,
                        _("The stream does not say when threads become ready, so it gives no response times, and a "
                          "preemption cannot be told from the end of a job. Zephyr does from version 4.3."));
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, system->threads);
    for (const TlZephyrThread *thread; g_hash_table_iter_next(&threads, (void **)&thread, NULL);)
        system->has_nameless |= !thread->has_name;
    if (system->has_nameless && system->symbols == NULL)
        tl_builder_offer(builder, "elf",
                         _("Some threads or objects are shown by address. The firmware’s ELF file has their names."),
                         "");
}

#include "tl-ctf-zephyr.h"

#include "tl-id-table.h"
#include "tl-symbols.h"

#include <glib/gi18n.h>
#include <inttypes.h>

struct TlCtfZephyrThread {
    uint64_t address;
    TlEntityId task;
    TlState state;
    TlState next_state; /* what it becomes when it is switched out */
    bool has_name, has_run, is_idle;
};

typedef struct {
    uint64_t address;
    TlEntityId entity;
} Object;

/* Entities */

static TlEntityId add_at_address(TlCtfZephyr *self, TlEntityKind kind, uint64_t address, bool needs_name)
{
    g_autofree char *id = g_strdup_printf("0x%" PRIx64, address);
    g_autoptr(GString) symbol = g_string_new(NULL);
    bool has_symbol = needs_name && tl_symbols_append_name(self->symbols, address, symbol);
    TlEntityId entity = tl_builder_add_entity(self->builder, kind, has_symbol ? symbol->str : id);
    tl_builder_set_id(self->builder, entity, id);
    return entity;
}

static void name_thread(TlCtfZephyr *self, TlCtfZephyrThread *thread, const char *name)
{
    if (thread->has_name && strcmp(tl_builder_get_entity(self->builder, thread->task)->name, name) == 0)
        return;
    tl_builder_set_name(self->builder, thread->task, name);
    thread->has_name = true;
    thread->is_idle = g_str_has_prefix(name, "idle");
    if (!thread->has_run || !thread->is_idle) /* the flag would also turn the work that it has done into idling */
        tl_builder_set_idle(self->builder, thread->task, thread->is_idle);
}

static TlCtfZephyrThread *get_thread(TlCtfZephyr *self, const TlCtfRecord *record)
{
    const char *name = tl_ctf_get_text(record, TL_CTF_NAME);
    bool is_named = name != NULL && name[0] != '\0' && strcmp(name, "unknown") != 0;
    TlCtfZephyrThread *thread = tl_id_table_get(self->threads, tl_ctf_get(record, TL_CTF_THREAD_ID), sizeof *thread);
    if (thread->task == TL_NO_ENTITY) {
        thread->task = add_at_address(self, TL_ENTITY_TASK, thread->address, !is_named);
        thread->next_state = TL_STATE_WAITING;
    }
    if (is_named)
        name_thread(self, thread, name);
    return thread;
}

static TlEntityId get_object(TlCtfZephyr *self, const TlCtfRecord *record)
{
    if (!tl_ctf_has(record, TL_CTF_ID))
        return TL_NO_ENTITY;
    Object *object = tl_id_table_get(self->objects, tl_ctf_get(record, TL_CTF_ID), sizeof *object);
    if (object->entity == TL_NO_ENTITY) {
        TlEntityKind kind = g_str_has_prefix(record->type->name, "mutex_")       ? TL_ENTITY_MUTEX
                            : g_str_has_prefix(record->type->name, "semaphore_") ? TL_ENTITY_SEMAPHORE
                                                                                 : TL_ENTITY_OBJECT;
        object->entity = add_at_address(self, kind, object->address, true);
    }
    return object->entity;
}

/* Roles */

static void set_state(TlCtfZephyr *self, TlCtfZephyrThread *thread, const TlCtfRecord *record, TlState state)
{
    thread->state = state;
    tl_builder_set_task_state(self->builder, thread->task, record->event.time_ns, state);
}

static void apply_switch_in(void *model, TlCtfRecord *record)
{
    TlCtfZephyr *self = model;
    self->current = self->subject;
    self->current->next_state = TL_STATE_WAITING;
    self->current->has_run = true;
    record->event.kind = TL_EVENT_SWITCH;
}

static void apply_switch_out(void *model, TlCtfRecord *record)
{
    TlCtfZephyr *self = model;
    set_state(self, self->subject, record, self->subject->next_state);
    self->current = NULL;
}

static void apply_create(void *model, TlCtfRecord *record)
{
    TlCtfZephyr *self = model;
    set_state(self, self->subject, record, TL_STATE_WAITING);
    record->event.kind = TL_EVENT_TASK_CREATE;
}

/* The variant is the state. */
static void apply_state(void *model, TlCtfRecord *record)
{
    TlCtfZephyr *self = model;
    TlState state = record->type->role->variant;
    if (state == TL_STATE_NONE)
        record->event.kind = TL_EVENT_TASK_END;
    else if (state == TL_STATE_SUSPENDED)
        record->event.kind = TL_EVENT_SUSPEND;
    else if (state == TL_STATE_READY && self->subject != self->current && self->subject->state != state)
        record->event.kind = TL_EVENT_WAKE;

    if (self->subject == self->current)
        self->subject->next_state = state;
    else
        set_state(self, self->subject, record, state);
}

static void apply_priority(void *model G_GNUC_UNUSED, TlCtfRecord *record)
{
    record->event.kind = TL_EVENT_PRIORITY;
    record->event.value = (int32_t)tl_ctf_get(record, TL_CTF_PRIO);
}

static void apply_blocking(void *model, TlCtfRecord *record)
{
    TlCtfZephyr *self = model;
    if (self->current != NULL)
        self->current->next_state = TL_STATE_BLOCKED;
    record->event.kind = TL_EVENT_WAIT;
    if (record->event.object == TL_NO_ENTITY)
        record->event.object = get_object(self, record);
}

/* The variant is the kind of event. */
static void apply_operation(void *model, TlCtfRecord *record)
{
    TlEventKind kind = record->type->role->variant;
    bool has_failed = kind == TL_EVENT_TAKE && tl_ctf_get(record, TL_CTF_RET) != 0;
    tl_ctf_mean(record, has_failed ? TL_EVENT_WAIT_FAILED : kind, get_object(model, record));
    record->event.value = record->event.kind == TL_EVENT_TAKE || kind == TL_EVENT_GIVE ? -1 : 0;
}

static void apply_isr(void *model, TlCtfRecord *record)
{
    TlCtfZephyr *self = model;
    TlEventKind kind = record->type->role->variant;
    if (self->isr == TL_NO_ENTITY)
        self->isr = tl_builder_add_entity(self->builder, TL_ENTITY_INTERRUPT, "ISR");
    if (kind == TL_EVENT_INTERRUPT_ENTER)
        self->isr_depth++;
    else if (self->isr_depth > 0)
        self->isr_depth--;
    tl_builder_set_interrupt_state(self->builder, self->isr, record->event.cpu, record->event.time_ns,
                                   self->isr_depth > 0 ? TL_STATE_IRQ : TL_STATE_NONE);
    tl_ctf_mean(record, kind, self->isr);
}

#define THREAD TL_CTF_NEEDS(THREAD_ID)

const TlCtfRole tl_ctf_zephyr_roles[] = {
    { "thread_switched_in", apply_switch_in, THREAD, TL_FACT_SCHEDULING },
    { "thread_switched_out", apply_switch_out, THREAD },
    { "thread_create", apply_create, THREAD },
    { "thread_ready", apply_state, THREAD, TL_FACT_WAKE_UPS, TL_STATE_READY },
    { "thread_sched_ready", apply_state, THREAD, TL_FACT_WAKE_UPS, TL_STATE_READY },
    { "thread_resume", apply_state, THREAD, 0, TL_STATE_READY },
    { "thread_pending", apply_state, THREAD, 0, TL_STATE_BLOCKED },
    { "thread_sched_pend", apply_state, THREAD, 0, TL_STATE_BLOCKED },
    { "thread_suspend", apply_state, THREAD, 0, TL_STATE_SUSPENDED },
    { "thread_abort", apply_state, THREAD, 0, TL_STATE_NONE },
    { "thread_priority_set", apply_priority, THREAD | TL_CTF_NEEDS(PRIO) },
    { "isr_enter", apply_isr, 0, TL_FACT_INTERRUPTS, TL_EVENT_INTERRUPT_ENTER },
    { "isr_exit", apply_isr, 0, 0, TL_EVENT_INTERRUPT_LEAVE },
    { "isr_exit_to_scheduler", apply_isr, 0, 0, TL_EVENT_INTERRUPT_LEAVE },
    { "*_blocking", apply_blocking, 0, TL_FACT_WAIT_OBJECTS, .object = "object" },
    { "semaphore_init", apply_operation, 0, 0, TL_EVENT_OBJECT_CREATE, "object" },
    { "semaphore_take_exit", apply_operation, 0, TL_FACT_LOCKS, TL_EVENT_TAKE, "object" },
    { "semaphore_give_enter", apply_operation, 0, 0, TL_EVENT_GIVE, "object" },
    { "semaphore_*", apply_operation, 0, 0, TL_EVENT_OTHER, "object" },
    { "mutex_init", apply_operation, 0, 0, TL_EVENT_OBJECT_CREATE, "object" },
    { "mutex_lock_exit", apply_operation, 0, TL_FACT_LOCKS, TL_EVENT_TAKE, "object" },
    { "mutex_unlock_enter", apply_operation, 0, 0, TL_EVENT_GIVE, "object" },
    { "mutex_*", apply_operation, 0, 0, TL_EVENT_OTHER, "object" },
    { NULL },
};

static void show_current(TlCtfZephyr *self, const TlCtfRecord *record)
{
    TlCtfZephyrThread *current = self->current;
    const TlEvent *event = &record->event;
    if (current != NULL)
        set_state(self, current, record, self->isr_depth > 0 ? TL_STATE_INTERRUPTED : TL_STATE_RUNNING);
    if (self->isr_depth > 0)
        tl_builder_set_cpu_state(self->builder, event->cpu, event->time_ns, TL_STATE_IRQ, self->isr);
    else if (current != NULL)
        tl_builder_set_cpu_state(self->builder, event->cpu, event->time_ns,
                                 current->is_idle ? TL_STATE_IDLE : TL_STATE_RUNNING, current->task);
    else
        tl_builder_set_cpu_state(self->builder, event->cpu, event->time_ns, TL_STATE_NONE, TL_NO_ENTITY);
}

void tl_ctf_zephyr_init(TlCtfZephyr *self, TlDecoding *decoding)
{
    *self = (TlCtfZephyr){ decoding->builder, decoding->symbols, tl_id_table_new(g_free), tl_id_table_new(g_free) };
}

void tl_ctf_zephyr_apply(TlCtfZephyr *self, TlCtfRecord *record)
{
    bool names_thread = tl_ctf_has(record, TL_CTF_THREAD_ID) && g_str_has_prefix(record->type->name, "thread_");
    self->subject = names_thread ? get_thread(self, record) : NULL;
    record->event.object = names_thread ? self->subject->task : TL_NO_ENTITY;
    record->event.task = self->isr_depth > 0 ? self->isr : self->current != NULL ? self->current->task : TL_NO_ENTITY;
    if (record->type->role != NULL)
        record->type->role->apply(self, record);
    show_current(self, record);
}

static gboolean lacks_name(void *thread, void *value G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    return !((const TlCtfZephyrThread *)thread)->has_name;
}

void tl_ctf_zephyr_finish(TlCtfZephyr *self)
{
    bool has_addresses = g_hash_table_size(self->objects) > 0 || g_hash_table_find(self->threads, lacks_name, NULL);
    if (has_addresses && self->symbols == NULL)
        tl_builder_offer(self->builder, "elf",
                         _("Some threads or objects are shown by address. The firmware’s ELF file has their names."),
                         "");
    if (g_hash_table_size(self->threads) > 0)
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("In Zephyr’s CTF stream a preemption cannot be told from the end of a job, and lost events "
                           "are not counted, so no rule can pass. To check timing, record with Percepio’s recorder."));
    g_hash_table_unref(self->threads);
    g_hash_table_unref(self->objects);
}

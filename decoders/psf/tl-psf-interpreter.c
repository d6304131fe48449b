#include "tl-psf-interpreter.h"

#include "tl-psf-handles.h"
#include "tl-psf-intervals.h"
#include "tl-psf-message.h"
#include "tl-psf-notes.h"
#include "tl-psf-scheduler.h"
#include "tl-psf-types.h"
#include "tl-text.h"

#include <glib/gi18n.h>

enum {
    START_UP_HANDLE = 2, /* stands for the code that runs before the scheduler */
};

/* Zephyr 4.7 and 4.8 give the size of an allocation only as the call is entered. */
typedef struct {
    TlEntityId task;
    int64_t bytes;
} HeapRequest;

struct TlPsfInterpreter {
    TlBuilder *builder;
    const TlPsfHeader *header;
    TlPsfTypes *types;
    TlPsfHandles *handles;
    TlPsfScheduler *scheduler;
    TlPsfIntervals *intervals;
    GString *format, *text;

    TlEntityId cpus[TL_PSF_MAX_CORES];
    TlEntityId irqs[TL_PSF_N_CODES / 2];
    HeapRequest requests[TL_PSF_MAX_CORES];
    TlEntityId heap; /* MALLOC and FREE do not name theirs, so it is known only while there is one */
    bool has_several_heaps;
};

/* A record on its way to becoming an event. */
typedef struct {
    const TlPsfRecord *record;
    const TlPsfType *type;
    size_t n_words;
    uint64_t words[TL_PSF_MAX_WORDS], args[TL_PSF_MAX_WORDS];
    TlEvent event;
} Draft;

TlPsfInterpreter *tl_psf_interpreter_new(TlBuilder *builder, const TlPsfHeader *header)
{
    TlPsfInterpreter *self = g_new0(TlPsfInterpreter, 1);
    self->builder = builder;
    self->header = header;
    self->types = tl_psf_types_new(builder, header);
    self->handles = tl_psf_handles_new(builder);
    self->scheduler = tl_psf_scheduler_new(builder, header->n_cores, tl_psf_get_task_urgency(header->kernel));
    self->intervals = tl_psf_intervals_new(builder);
    self->format = g_string_new(NULL);
    self->text = g_string_new(NULL);
    for (unsigned core = 0; core < header->n_cores; core++)
        self->cpus[core] = tl_builder_get_cpu(builder, core);
    return self;
}

void tl_psf_interpreter_free(TlPsfInterpreter *self)
{
    tl_psf_types_free(self->types);
    tl_psf_handles_free(self->handles);
    tl_psf_scheduler_free(self->scheduler);
    tl_psf_intervals_free(self->intervals);
    g_string_free(self->format, TRUE);
    g_string_free(self->text, TRUE);
    g_free(self);
}

/* Tables */

static void declare_heap(TlPsfInterpreter *self, TlEntityId heap)
{
    self->has_several_heaps |= self->heap != TL_NO_ENTITY && self->heap != heap;
    self->heap = self->has_several_heaps ? TL_NO_ENTITY : heap;
}

static void read_entry(TlPsfInterpreter *self, const TlPsfEntry *entry, bool is_dump)
{
    tl_psf_handles_set_name(self->handles, entry->handle, entry->name, entry->name_size, is_dump);
    if (entry->flags == 0 && entry->n_states > 0)
        tl_psf_handles_set_priority(self->handles, entry->handle, (int32_t)entry->states[0]);
    if (entry->flags & TL_PSF_ENTRY_HEAP)
        declare_heap(self, tl_psf_handles_get(self->handles, entry->handle, TL_ENTITY_HEAP));
    if (entry->flags & TL_PSF_ENTRY_EXTENSION)
        tl_psf_types_add_extension(self->types, tl_psf_handles_get_name(self->handles, entry->handle), entry->states[1],
                                   entry->states[2]);
}

void tl_psf_interpreter_read_tables(TlPsfInterpreter *self, const uint8_t *data, bool is_dump)
{
    const TlPsfHeader *header = self->header;
    tl_psf_types_clear_extensions(self->types);
    for (const TlPsfTable *table = header->tables; table < header->tables + G_N_ELEMENTS(header->tables); table++) {
        for (size_t i = 0; i < table->n_slots; i++) {
            TlPsfEntry entry = tl_psf_header_get_entry(header, data, table, i);
            if (entry.handle != 0)
                read_entry(self, &entry, is_dump);
        }
    }
}

/* Entities and arguments */

static inline bool can_be_task(uint64_t handle)
{
    return handle != 0 && handle != START_UP_HANDLE;
}

static TlEntityId add_runner(TlPsfInterpreter *self, const Draft *draft, uint64_t handle, TlEntityKind kind)
{
    TlEntityId id = tl_psf_handles_get(self->handles, handle, kind);
    int32_t priority;
    if (draft->type->value_word >= draft->n_words && tl_psf_handles_get_priority(self->handles, handle, &priority))
        tl_builder_set_priority(self->builder, id, draft->event.time_ns, priority);
    return id;
}

/* A deleted task keeps its handle until it has left its CPU, unless another is created there. */
static inline TlEntityId find_task(TlPsfInterpreter *self, uint64_t handle, bool is_created)
{
    TlEntityId task = tl_psf_handles_find(self->handles, handle, TL_ENTITY_TASK);
    if (task != TL_NO_ENTITY || is_created)
        return task;
    task = tl_psf_handles_find_deleted_task(self->handles, handle);
    return tl_psf_scheduler_is_on_cpu(self->scheduler, task) ? task : TL_NO_ENTITY;
}

/* For the roles that bring a task into being. */
static inline TlEntityId get_task(TlPsfInterpreter *self, const Draft *draft, uint64_t handle)
{
    bool is_created = draft->type->role == TL_PSF_CREATE;
    TlEntityId task = find_task(self, handle, is_created);
    if (task != TL_NO_ENTITY || !can_be_task(handle))
        return task;
    task = add_runner(self, draft, handle, TL_ENTITY_TASK);
    if (!is_created)
        tl_builder_set_preexisting(self->builder, task);
    return task;
}

static TlEntityId get_interrupt(TlPsfInterpreter *self, Draft *draft)
{
    if (!draft->type->has_irq) {
        TlEntityId interrupt = tl_psf_handles_find(self->handles, draft->words[0], TL_ENTITY_INTERRUPT);
        return interrupt != TL_NO_ENTITY ? interrupt : add_runner(self, draft, draft->words[0], TL_ENTITY_INTERRUPT);
    }
    TlEntityId *irq = &self->irqs[draft->type->irq];
    if (*irq == TL_NO_ENTITY) {
        g_autofree char *name = g_strdup_printf("IRQ %u", draft->type->irq);
        *irq = tl_builder_add_entity(self->builder, TL_ENTITY_INTERRUPT, name);
    }
    draft->event.n_args = 1;
    return *irq;
}

/* What an argument shows for a handle. It makes no task: the handle stays a plain object until it proves to be one. */
static TlEntityId refer_to(TlPsfInterpreter *self, uint64_t handle, TlEntityKind kind)
{
    if (handle == 0 || (kind == TL_ENTITY_TASK && !can_be_task(handle)))
        return TL_NO_ENTITY;
    if (kind != TL_ENTITY_TASK)
        return tl_psf_handles_get(self->handles, handle, kind);
    TlEntityId id = tl_psf_handles_find(self->handles, handle, TL_ENTITY_TASK);
    if (id == TL_NO_ENTITY)
        id = tl_psf_handles_find(self->handles, handle, TL_ENTITY_OBJECT);
    if (id == TL_NO_ENTITY)
        id = tl_psf_handles_find_deleted_task(self->handles, handle);
    return id != TL_NO_ENTITY ? id : tl_psf_handles_get(self->handles, handle, TL_ENTITY_OBJECT);
}

static inline int64_t get_signed(const TlPsfInterpreter *self, uint64_t word)
{
    return self->header->word_size == 4 ? (int32_t)word : (int64_t)word;
}

static inline uint64_t get_argument(TlPsfInterpreter *self, const Draft *draft, size_t index)
{
    TlPsfWord word = draft->type->words[index];
    if (word.kind == TL_PSF_WORD_HANDLE)
        return index == 0 && draft->event.object != TL_NO_ENTITY
                   ? draft->event.object
                   : refer_to(self, draft->words[index], word.entity_kind);
    if (word.kind == TL_PSF_WORD_INT32)
        return (int64_t)(int32_t)draft->words[index];
    return word.kind == TL_PSF_WORD_SIGNED ? (uint64_t)get_signed(self, draft->words[index]) : draft->words[index];
}

/* Call it once the role has set the object, if it makes one. */
static inline void fill_arguments(TlPsfInterpreter *self, Draft *draft)
{
    const TlPsfType *type = draft->type;
    TlEvent *event = &draft->event;
    for (size_t i = 0; i < event->n_args; i++)
        draft->args[i] = get_argument(self, draft, i);
    if (event->n_args > 0 && type->words[0].kind == TL_PSF_WORD_HANDLE)
        event->object = draft->args[0];
    if (type->value_word < event->n_args)
        event->value = (int64_t)draft->args[type->value_word];
    if (type->detail_word < event->n_args)
        event->detail = (int64_t)draft->args[type->detail_word];
}

/* A text ends at a NUL or with the payload. */
static const char *get_text(const TlPsfInterpreter *self, const Draft *draft, size_t first_word, size_t *size)
{
    const char *text = (const char *)draft->record->payload + first_word * self->header->word_size;
    *size = strnlen(text, (draft->n_words - first_word) * self->header->word_size);
    return text;
}

/* Roles */

static void apply_start(TlPsfInterpreter *self, Draft *draft)
{
    unsigned version = self->header->version;
    if (version < 10)
        tl_psf_scheduler_switch(self->scheduler, get_task(self, draft, draft->words[1]));
    for (unsigned core = 0; version > 10 && core < self->header->n_cores; core++) {
        tl_psf_scheduler_move_to(self->scheduler, draft->event.time_ns, core);
        tl_psf_scheduler_switch(self->scheduler, get_task(self, draft, draft->words[core]));
    }
    fill_arguments(self, draft);
}

static void apply_name(TlPsfInterpreter *self, Draft *draft)
{
    TlEvent *event = &draft->event;
    tl_psf_handles_set_name(self->handles, draft->words[0], event->text, event->text_size, false);
    fill_arguments(self, draft);
    if (draft->type->role == TL_PSF_ISR_NAME) {
        event->object = tl_psf_handles_get(self->handles, draft->words[0], TL_ENTITY_INTERRUPT);
        tl_builder_set_priority(self->builder, event->object, event->time_ns, (int32_t)draft->words[1]);
    } else {
        event->object = refer_to(self, draft->words[0], TL_ENTITY_OBJECT);
    }
}

static void apply_extension(TlPsfInterpreter *self, Draft *draft)
{
    fill_arguments(self, draft);
    tl_psf_types_add_extension(self->types, tl_psf_handles_get_name(self->handles, draft->words[0]), draft->words[2],
                               draft->words[3]);
}

/* For the roles whose first word is a task. Its priority, if the event has one, is for display. */
static inline TlEntityId fill_task(TlPsfInterpreter *self, Draft *draft)
{
    TlEntityId task = draft->event.object = get_task(self, draft, draft->words[0]);
    fill_arguments(self, draft);
    if (draft->type->value_word < draft->n_words)
        tl_builder_set_priority(self->builder, task, draft->event.time_ns, (int32_t)draft->event.value);
    return task;
}

static void apply_create(TlPsfInterpreter *self, Draft *draft)
{
    tl_psf_scheduler_create(self->scheduler, fill_task(self, draft));
}

static void apply_ready(TlPsfInterpreter *self, Draft *draft)
{
    tl_psf_scheduler_ready(self->scheduler, fill_task(self, draft));
}

static void apply_suspend(TlPsfInterpreter *self, Draft *draft)
{
    tl_psf_scheduler_suspend(self->scheduler, fill_task(self, draft));
}

static void apply_delete(TlPsfInterpreter *self, Draft *draft)
{
    TlEntityId task = fill_task(self, draft);
    if (task != TL_NO_ENTITY) {
        tl_psf_scheduler_delete(self->scheduler, task);
        tl_psf_handles_delete_task(self->handles, draft->words[0]);
    }
}

static void apply_priority(TlPsfInterpreter *self, Draft *draft)
{
    TlEntityId task = draft->event.object = find_task(self, draft->words[0], false);
    fill_arguments(self, draft);
    tl_psf_scheduler_set_priority(self->scheduler, task, (int32_t)draft->words[1]);
    if (task == TL_NO_ENTITY)
        draft->event.kind = TL_EVENT_OTHER;
}

static void apply_switch(TlPsfInterpreter *self, Draft *draft)
{
    TlEntityId task = fill_task(self, draft);
    if (draft->n_words >= 2)
        tl_psf_scheduler_set_priority(self->scheduler, task, (int32_t)draft->words[1]);
    TlEntityId ended = tl_psf_scheduler_switch(self->scheduler, task);
    if (ended != TL_NO_ENTITY) {
        draft->event.kind = TL_EVENT_INTERRUPT_LEAVE;
        draft->event.object = ended;
    }
}

static void apply_isr_begin(TlPsfInterpreter *self, Draft *draft)
{
    draft->event.object = get_interrupt(self, draft);
    fill_arguments(self, draft);
    tl_psf_scheduler_begin_interrupt(self->scheduler, draft->event.object);
}

static void apply_isr_resume(TlPsfInterpreter *self, Draft *draft)
{
    draft->event.object = get_interrupt(self, draft);
    fill_arguments(self, draft);
    draft->event.object = tl_psf_scheduler_resume_interrupt(self->scheduler, draft->event.object);
}

static void apply_syscall(TlPsfInterpreter *self, Draft *draft)
{
    fill_arguments(self, draft);
    if (draft->type->role == TL_PSF_SYSCALL_ENTER)
        tl_psf_scheduler_enter_syscall(self->scheduler);
    else
        tl_psf_scheduler_exit_syscall(self->scheduler);
}

static void apply_interval(TlPsfInterpreter *self, Draft *draft)
{
    draft->event.object = tl_psf_handles_get(self->handles, draft->words[0], TL_ENTITY_REGION);
    fill_arguments(self, draft);
    if (draft->type->role == TL_PSF_INTERVAL_STOP)
        tl_psf_intervals_stop(self->intervals, &draft->event, draft->words[1]);
    else
        tl_psf_intervals_start(self->intervals, &draft->event, draft->words[1],
                               draft->n_words > 2 ? get_signed(self, draft->words[2]) : 0);
}

static void apply_runnable_start(TlPsfInterpreter *self, Draft *draft)
{
    draft->event.object = tl_psf_handles_get(self->handles, draft->words[0], TL_ENTITY_REGION);
    fill_arguments(self, draft);
    tl_psf_scheduler_set_runnable(self->scheduler, draft->event.object);
}

static void apply_runnable_stop(TlPsfInterpreter *self, Draft *draft)
{
    fill_arguments(self, draft);
    draft->event.object = tl_psf_scheduler_set_runnable(self->scheduler, TL_NO_ENTITY);
}

/* Takes the channel, and returns the arguments among the first @n_words words. */
static TlPsfArguments split_message(TlPsfInterpreter *self, Draft *draft, size_t n_words)
{
    bool has_channel =
        n_words > 0 && (self->header->version >= 10 || tl_psf_handles_get_name(self->handles, draft->words[0]) != NULL);
    if (has_channel)
        draft->event.object = refer_to(self, draft->words[0], TL_ENTITY_OBJECT);
    size_t first = has_channel + draft->type->is_fixed_message;
    return (TlPsfArguments){ draft->words + first, n_words - first, self->header->word_size, self->handles };
}

static void apply_message(TlPsfInterpreter *self, Draft *draft)
{
    bool is_fixed = draft->type->is_fixed_message;
    TlPsfArguments arguments = split_message(self, draft, is_fixed ? draft->n_words : draft->type->min_words);
    const char *format = is_fixed ? tl_psf_handles_get_name(self->handles, draft->words[1]) : NULL;
    if (!is_fixed) {
        size_t size;
        const char *bytes = get_text(self, draft, draft->type->min_words, &size);
        tl_text_append_valid(g_string_truncate(self->format, 0), bytes, size);
        format = self->format->str;
    }
    g_string_truncate(self->text, 0);
    if (format != NULL)
        tl_psf_message_format(self->text, format, arguments);
    else
        tl_psf_message_list(self->text, draft->words[1], arguments);
    draft->event.n_args = 0;
    draft->event.text = self->text->str;
    draft->event.text_size = self->text->len;
}

/* Calls to the kernel */

static void complete_heap_event(TlPsfInterpreter *self, Draft *draft)
{
    TlEvent *event = &draft->event;
    HeapRequest *request = &self->requests[draft->record->core];
    bool has_bytes = draft->type->value_word < draft->n_words;
    if (!has_bytes)
        event->value =
            event->kind != TL_EVENT_FREE && request->bytes > 0 && request->task == event->task ? request->bytes : -1;
    request->bytes = 0;
    if (event->object == TL_NO_ENTITY && self->header->kernel != TL_PSF_ZEPHYR)
        event->object = self->heap;

    /* Older recorders negate the size that is freed, and report a failure as an allocation at address 0. */
    if (event->kind == TL_EVENT_FREE && has_bytes && self->header->version < 10)
        draft->args[draft->type->value_word] = event->value = (uint32_t)-event->value;
    if (event->kind == TL_EVENT_ALLOCATE && draft->type->detail_word < draft->n_words && event->detail == 0)
        event->kind = TL_EVENT_ALLOCATION_FAILED;
}

static void complete_call(TlPsfInterpreter *self, Draft *draft)
{
    TlEvent *event = &draft->event;
    bool has_value = draft->type->value_word < draft->n_words;
    bool is_about_heap = draft->type->words[0].entity_kind == TL_ENTITY_HEAP;
    if (event->kind == TL_EVENT_ALLOCATE || event->kind == TL_EVENT_FREE || event->kind == TL_EVENT_ALLOCATION_FAILED)
        complete_heap_event(self, draft);
    else if ((event->kind == TL_EVENT_TAKE || event->kind == TL_EVENT_GIVE) && !has_value)
        event->value = -1;
    else if (event->kind == TL_EVENT_OBJECT_DELETE)
        tl_psf_handles_delete_object(self->handles, draft->words[0]);
    else if (event->kind == TL_EVENT_OBJECT_CREATE && is_about_heap)
        declare_heap(self, event->object);
    else if (is_about_heap && has_value)
        self->requests[draft->record->core] = (HeapRequest){ event->task, event->value };
}

static void apply_call(TlPsfInterpreter *self, Draft *draft)
{
    TlPsfRole role = draft->type->role;
    fill_arguments(self, draft);
    complete_call(self, draft);
    if (role == TL_PSF_WAIT || role == TL_PSF_WAIT_OR_WAKE)
        tl_psf_scheduler_wait(self->scheduler, role == TL_PSF_WAIT_OR_WAKE);
    else if (role == TL_PSF_WAIT_END)
        tl_psf_scheduler_end_wait(self->scheduler);
    else if (draft->record->code == 0 && draft->n_words > 0 && self->header->kernel == TL_PSF_ZEPHYR)
        tl_builder_warn(self->builder, TL_AT_BYTE(draft->record->offset),
                        _("The recorder sent an interval, counter or state machine event without its code, so it "
                          "cannot be shown. Use TraceRecorder 4.8 or later with Zephyr."));
}

static void (*const appliers[TL_PSF_N_ROLES])(TlPsfInterpreter *self, Draft *draft) = {
    [TL_PSF_NO_ROLE] = apply_call,
    [TL_PSF_START] = apply_start,
    [TL_PSF_CLOCK] = fill_arguments, /* it is read with the header */
    [TL_PSF_NAME] = apply_name,
    [TL_PSF_ISR_NAME] = apply_name,
    [TL_PSF_EXTENSION] = apply_extension,
    [TL_PSF_CREATE] = apply_create,
    [TL_PSF_DELETE] = apply_delete,
    [TL_PSF_READY] = apply_ready,
    [TL_PSF_SUSPEND] = apply_suspend,
    [TL_PSF_PRIORITY] = apply_priority,
    [TL_PSF_SWITCH] = apply_switch,
    [TL_PSF_WAIT] = apply_call,
    [TL_PSF_WAIT_OR_WAKE] = apply_call,
    [TL_PSF_WAIT_END] = apply_call,
    [TL_PSF_ISR_BEGIN] = apply_isr_begin,
    [TL_PSF_ISR_RESUME] = apply_isr_resume,
    [TL_PSF_SYSCALL_ENTER] = apply_syscall,
    [TL_PSF_SYSCALL_EXIT] = apply_syscall,
    [TL_PSF_INTERVAL_START] = apply_interval,
    [TL_PSF_INTERVAL_STOP] = apply_interval,
    [TL_PSF_RUNNABLE_START] = apply_runnable_start,
    [TL_PSF_RUNNABLE_STOP] = apply_runnable_stop,
    [TL_PSF_MESSAGE] = apply_message,
};

void tl_psf_interpreter_apply(TlPsfInterpreter *self, const TlPsfRecord *record, int64_t time_ns)
{
    const TlPsfType *type = tl_psf_types_get(self->types, record->code);
    Draft draft;
    draft.record = record;
    draft.type = type;
    draft.n_words = record->n_words;
    tl_psf_record_get_words(record, self->header, draft.words);
    draft.event = (TlEvent){
        .time_ns = time_ns,
        .kind = type->kind,
        .cpu = self->cpus[record->core],
        .task = tl_psf_scheduler_move_to(self->scheduler, time_ns, record->core),
        .type = type->id,
        .n_args = MIN(record->n_words, type->text_word),
        .args = draft.args,
        .text = "",
    };
    if (type->text_word < record->n_words)
        draft.event.text = get_text(self, &draft, type->text_word, &draft.event.text_size);

    if (G_LIKELY(record->n_words >= type->min_words)) {
        appliers[type->role](self, &draft);
    } else {
        tl_builder_warn(self->builder, TL_AT_BYTE(record->offset),
                        _("An event is too short for its code; it is listed, but changes nothing."));
        draft.event.kind = TL_EVENT_OTHER;
        fill_arguments(self, &draft);
    }
    tl_builder_add_event(self->builder, &draft.event);
}

void tl_psf_interpreter_break(TlPsfInterpreter *self, unsigned core, int64_t time_ns)
{
    tl_psf_scheduler_move_to(self->scheduler, time_ns, core);
    tl_psf_scheduler_break(self->scheduler);
    tl_psf_intervals_drop(self->intervals);
    self->requests[core].bytes = 0;
}

void tl_psf_interpreter_finish(TlPsfInterpreter *self, int64_t time_ns)
{
    tl_psf_scheduler_move_to(self->scheduler, time_ns, 0);
    tl_psf_scheduler_finish(self->scheduler);
}

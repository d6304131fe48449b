#include "tl-vads-interpreter.h"

#include "tl-vads-flows.h"
#include "tl-vads-regions.h"
#include "tl-vads-scheduler.h"

#include <glib/gi18n.h>
#include <inttypes.h>

enum {
    RECORDS_PER_REPORT = 4096,
};

typedef struct {
    TlVadsKey key; /* its location */
    TlEntityId region;
} Function;

typedef struct {
    TlBuilder *builder;
    TlSymbols *symbols;
    const TlVadsLog *log;
    TlVadsTasks *tasks;
    TlVadsScheduler *scheduler;
    TlVadsRegions regions;
    TlVadsFlows flows;
    GTree *semaphores, *functions;
    GString *text;
    bool could_use_symbols;
    TlVadsType *types[TL_VADS_N_KINDS][UINT8_MAX + 1];
} Interpreter;

/* A record on its way to becoming an event. */
typedef struct {
    TlVadsRecord record;
    const TlVadsType *type;
    unsigned program;
    uint64_t words[TL_VADS_MAX_FIELDS], args[TL_VADS_MAX_FIELDS];
    TlVadsAct act;
    TlEvent event;
} Draft;

static void append_address(Interpreter *self, GString *out, uint64_t address)
{
    if (address == 0 || !tl_symbols_append_name(self->symbols, address, out))
        g_string_append_printf(out, "0x%" PRIx64, address);
}

static TlVadsSemaphore *get_semaphore(Interpreter *self, unsigned program, uint64_t address)
{
    TlVadsSemaphore *semaphore = tl_vads_map_get(self->semaphores, program, address, sizeof *semaphore);
    if (semaphore->entity == TL_NO_ENTITY) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_address(self, text, address);
        semaphore->entity = tl_builder_add_entity(self->builder, TL_ENTITY_SEMAPHORE, text->str);
        g_string_printf(text, "0x%" PRIx64, address);
        tl_builder_set_id(self->builder, semaphore->entity, text->str);
    }
    return semaphore;
}

/* A location lies somewhere inside its function, and all that do are one region. */
static TlEntityId get_function(Interpreter *self, uint64_t location)
{
    Function *function = tl_vads_map_get(self->functions, location, 0, sizeof *function);
    if (function->region == TL_NO_ENTITY) {
        g_autofree char *address = g_strdup_printf("0x%" PRIx64, location);
        const char *name = tl_symbols_find(self->symbols, location, NULL);
        function->region = tl_builder_get_region(self->builder, name != NULL ? name : address);
        self->could_use_symbols = true;
    }
    return function->region;
}

/* Arguments */

static uint64_t resolve(Interpreter *self, Draft *draft, size_t index)
{
    uint64_t word = draft->words[index];
    if (draft->type->meanings[index] == TL_VADS_SEMAPHORE) {
        draft->act.semaphore = get_semaphore(self, draft->program, word);
        return draft->act.semaphore->entity;
    }
    if (draft->type->meanings[index] == TL_VADS_OWN_TASK)
        return tl_vads_task_get_entity(draft->act.task);
    if (draft->type->meanings[index] != TL_VADS_TASK)
        return word;
    TlVadsTask *task = tl_vads_tasks_get(self->tasks, draft->program, word);
    if (index == 0)
        draft->act.target = task;
    return tl_vads_task_get_entity(task);
}

static void fill_arguments(Interpreter *self, Draft *draft)
{
    for (size_t i = 0; i < draft->type->n_fields; i++) {
        if (draft->type->meanings[i] != TL_VADS_CODE_ADDRESS) {
            draft->args[draft->event.n_args++] = resolve(self, draft, i);
            continue;
        }
        if (self->text->len > 0)
            g_string_append_c(self->text, '\0');
        append_address(self, self->text, draft->words[i]);
    }
}

static void append_latin1(GString *out, TlCursor text)
{
    size_t size = tl_cursor_get_remaining(&text);
    const uint8_t *bytes = tl_cursor_take(&text, size);
    size = strnlen((const char *)bytes, size);
    while (size > 0 && bytes[size - 1] == ' ')
        size--;
    for (size_t i = 0; i < size; i++)
        g_string_append_unichar(out, bytes[i]);
}

static void fill_message(Interpreter *self, const Draft *draft)
{
    const uint64_t *words = draft->words;
    g_string_append(g_string_append(self->text, draft->type->code->name), ": ");
    if (draft->record.kind == TL_VADS_USER_TEXT)
        append_latin1(self->text, draft->record.args);
    else
        g_string_append_printf(self->text, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64, words[0], words[1], words[2],
                               words[3]);
}

/* The task that an event tells about: the one in its first argument, or else the one that logged it. */
static TlVadsTask *get_subject(const Draft *draft)
{
    bool has_target = draft->type->meanings[0] == TL_VADS_TASK && draft->type->code->role != TL_VADS_EXPIRE;
    return has_target ? draft->act.target : draft->act.task;
}

static void fill_neutral_part(Draft *draft)
{
    const TlVadsType *type = draft->type;
    TlEvent *event = &draft->event;
    TlEventKind kind = event->kind;
    if (draft->act.semaphore != NULL)
        event->object = draft->act.semaphore->entity;
    else if (kind == TL_EVENT_WAKE || kind == TL_EVENT_TASK_END || kind == TL_EVENT_PRIORITY)
        event->object = tl_vads_task_get_entity(get_subject(draft));
    else if (type->code->role != TL_VADS_KERNEL_WAIT)
        event->object = tl_vads_task_get_entity(draft->act.target);

    if (type->value_field != TL_VADS_NO_FIELD)
        event->value = (int64_t)draft->words[type->value_field];
    else if (kind == TL_EVENT_TAKE || kind == TL_EVENT_GIVE || kind == TL_EVENT_FREE)
        event->value = -1;
    if (type->detail_field != TL_VADS_NO_FIELD)
        event->detail = (int64_t)draft->words[type->detail_field];
}

/* Effects */

static void learn_about_tasks(Interpreter *self, const Draft *draft)
{
    TlVadsTask *task = draft->act.task;
    TlVadsRole role = draft->type->code->role;
    if (draft->event.kind == TL_EVENT_PRIORITY)
        tl_vads_tasks_set_priority(self->tasks, get_subject(draft), (int32_t)draft->event.value);
    if (draft->type->start_field != TL_VADS_NO_FIELD) {
        tl_vads_tasks_set_start_address(self->tasks, get_subject(draft), draft->words[draft->type->start_field]);
        self->could_use_symbols = true;
    }
    if (task == NULL)
        return;
    if (role == TL_VADS_DESCRIBE) {
        tl_vads_tasks_set_priority(self->tasks, task, (int32_t)draft->record.code);
        tl_vads_tasks_set_name_address(self->tasks, task, draft->words[0]);
        self->could_use_symbols = true;
    } else if (role == TL_VADS_PREPARE) {
        task->has_child_priority = true;
        task->child_priority = (int32_t)draft->words[0];
    } else if (role == TL_VADS_CREATE && task->has_child_priority) {
        task->has_child_priority = false;
        tl_vads_tasks_set_priority(self->tasks, draft->act.target, task->child_priority);
    }
}

static void schedule(Interpreter *self, Draft *draft)
{
    TlEvent *event = &draft->event;
    TlEntityId interrupt = tl_vads_scheduler_get_interrupt(self->scheduler);
    tl_vads_scheduler_apply(self->scheduler, &draft->act);

    /* A time-out happens to a task, and so it is not the task that wakes itself. */
    bool is_timed_wake = draft->type->code->role == TL_VADS_EXPIRE && event->kind == TL_EVENT_WAKE;
    event->task = is_timed_wake ? TL_NO_ENTITY : tl_vads_task_get_entity(draft->act.task);
    if (interrupt != TL_NO_ENTITY && event->kind != TL_EVENT_WAIT_FAILED && draft->record.kind != TL_VADS_HEADER)
        event->task = interrupt;
    if (event->kind == TL_EVENT_INTERRUPT_ENTER)
        event->object = tl_vads_scheduler_get_interrupt(self->scheduler);
    else if (event->kind == TL_EVENT_INTERRUPT_LEAVE)
        event->object = interrupt;
}

static void apply_region(Interpreter *self, Draft *draft)
{
    const TlVadsType *type = draft->type;
    TlEvent *event = &draft->event;
    TlEntityId region = type->region;
    if (type->opens_region) {
        region = region != TL_NO_ENTITY ? region : get_function(self, draft->words[0]);
        tl_vads_regions_open(&self->regions, draft->act.task, type->region, region, event->time_ns);
    } else if (type->closes_region) {
        region = tl_vads_regions_close(&self->regions, draft->act.task, type->region, event->time_ns);
    }
    if (event->kind == TL_EVENT_REGION_ENTER || event->kind == TL_EVENT_REGION_LEAVE)
        event->object = region;
}

static void apply_flow(Interpreter *self, const Draft *draft)
{
    TlVadsFlowEnd end = { draft->type->remote, draft->act.task->entity, draft->event.time_ns };
    if (end.remote != TL_VADS_LOCAL)
        tl_vads_flows_add(&self->flows, end, draft->record.node, draft->words[0], draft->words[1]);
    else if (draft->type->code->role == TL_VADS_CALL)
        tl_builder_add_flow(self->builder, end.task, end.time_ns, tl_vads_task_get_entity(draft->act.target),
                            end.time_ns, (int64_t)draft->words[1], TL_FLOW_UNKNOWN);
}

static void begin_draft(Interpreter *self, const TlVadsEntry *entry, Draft *draft)
{
    const TlVadsLayout *layout = self->log->layout;
    const TlVadsRecord *record = &draft->record;
    tl_vads_layout_read(layout, self->log->data + entry->offset, &draft->record);
    TlCursor words = record->args;
    for (size_t i = 0; i < TL_VADS_N_ARGS; i++)
        draft->words[i] = layout->word_size == 4 ? tl_cursor_read_uint(&words, 4) : tl_cursor_read_uint(&words, 8);
    draft->words[TL_VADS_N_ARGS] = record->code;

    TlVadsType **type = &self->types[record->kind][record->code];
    if (*type == NULL)
        *type = tl_vads_type_new(self->builder, record->kind, record->code, self->symbols != NULL);
    draft->type = *type;
    draft->program = self->log->is_distributed ? record->node : 0;

    int64_t time_ns = (int64_t)entry->time_us * 1000;
    TlEntityId cpu = tl_vads_scheduler_move_to(self->scheduler, time_ns, record->node);
    draft->event = (TlEvent){ time_ns, draft->type->kind, cpu, .type = draft->type->id, .args = draft->args };
    draft->act = (TlVadsAct){ draft->type->code, tl_vads_tasks_get(self->tasks, draft->program, record->task),
                              .args = draft->words };
}

static void apply(Interpreter *self, const TlVadsEntry *entry)
{
    Draft draft;
    begin_draft(self, entry, &draft);
    g_string_truncate(self->text, 0);
    if (draft.event.kind == TL_EVENT_MESSAGE)
        fill_message(self, &draft);
    else
        fill_arguments(self, &draft);
    draft.event.text = self->text->str;
    draft.event.text_size = self->text->len;
    fill_neutral_part(&draft);
    if (draft.event.kind == TL_EVENT_ALLOCATE || draft.event.kind == TL_EVENT_FREE)
        draft.event.object = tl_builder_get_unnamed_heap(self->builder);

    learn_about_tasks(self, &draft);
    schedule(self, &draft);
    if (draft.act.task != NULL) {
        apply_region(self, &draft);
        apply_flow(self, &draft);
    }
    tl_builder_add_event(self->builder, &draft.event);
}

static Interpreter *new_interpreter(const TlDecoding *decoding, const TlVadsLog *log)
{
    Interpreter *self = g_new0(Interpreter, 1);
    self->builder = decoding->builder;
    self->symbols = decoding->symbols;
    self->log = log;
    self->tasks = tl_vads_tasks_new(self->builder, self->symbols, log->is_distributed);
    self->scheduler = tl_vads_scheduler_new(self->builder, self->tasks, log->is_threaded);
    self->regions = tl_vads_regions_new(self->builder);
    self->flows = tl_vads_flows_new(self->builder);
    self->semaphores = tl_vads_map_new(g_free);
    self->functions = tl_vads_map_new(g_free);
    self->text = g_string_new(NULL);
    return self;
}

static void free_interpreter(Interpreter *self)
{
    for (size_t kind = 0; kind < TL_VADS_N_KINDS; kind++)
        for (size_t code = 0; code <= UINT8_MAX; code++)
            g_free(self->types[kind][code]);
    g_string_free(self->text, TRUE);
    g_tree_unref(self->functions);
    g_tree_unref(self->semaphores);
    tl_vads_flows_clear(&self->flows);
    tl_vads_regions_clear(&self->regions);
    tl_vads_scheduler_free(self->scheduler);
    tl_vads_tasks_free(self->tasks);
    g_free(self);
}

bool tl_vads_interpret(TlDecoding *decoding, const TlVadsLog *log, GError **error)
{
    Interpreter *self = new_interpreter(decoding, log);
    bool goes_on = true;
    for (size_t i = 0; i < log->entries->len && goes_on; i++) {
        apply(self, &g_array_index(log->entries, TlVadsEntry, i));
        goes_on =
            (i + 1) % RECORDS_PER_REPORT != 0 || tl_decoding_keep_going(decoding, (double)i / log->entries->len, error);
    }
    tl_vads_regions_finish(&self->regions, tl_builder_get_range(self->builder).end_ns);
    if (self->could_use_symbols && self->symbols == NULL)
        tl_builder_offer(self->builder, "elf", _("A VADS log holds no names. The program’s ELF file may give them."),
                         "");
    free_interpreter(self);
    return goes_on;
}

#include "tl-litl-events.h"

#include "tl-litl-mpi.h"

#include <glib/gi18n.h>

/* A row of the code table, with what the builder has for it once it is used. */
typedef struct {
    const TlLitlCode *code;
    const TlEzCall *call;
    size_t n_fields;
    uint32_t type;
    TlEntityId region, closes;
    GHashTable *user_regions; /* by name; each colour has its own */
} Kind;

struct TlLitlEvents {
    TlEzRun *run;
    TlBuilder *builder;
    TlLitlMpi *mpi;
    Kind *kinds; /* as the table */
    GHashTable *kinds_by_code;
    Kind unknown;
    GString *name;
    bool has_lost_cpu;
};

/* An event in the making. */
typedef struct {
    TlLitlThread *thread;
    const TlLitlRecord *record;
    Kind *kind;
    TlEvent event;
    uint64_t *args;
    size_t n_fields; /* of the code’s, that the payload has; the arguments of the others are 0 */
} Draft;

static const TlLitlCode unknown_code = { .name = "Unknown code", .action = TL_LITL_MARK };

TlLitlEvents *tl_litl_events_new(TlEzRun *run)
{
    TlLitlEvents *self = g_new0(TlLitlEvents, 1);
    self->run = run;
    self->builder = run->builder;
    self->mpi = tl_litl_mpi_new(run);
    self->kinds = g_new0(Kind, tl_litl_n_codes);
    self->kinds_by_code = g_hash_table_new(NULL, NULL);
    self->unknown.code = &unknown_code;
    self->name = g_string_new(NULL);
    for (size_t i = tl_litl_n_codes; i-- > 0;) {
        self->kinds[i].code = &tl_litl_codes[i];
        g_hash_table_insert(self->kinds_by_code, GUINT_TO_POINTER(tl_litl_codes[i].code), &self->kinds[i]);
    }
    return self;
}

void tl_litl_events_free(TlLitlEvents *self)
{
    for (size_t i = 0; i < tl_litl_n_codes; i++)
        g_clear_pointer(&self->kinds[i].user_regions, g_hash_table_unref);
    g_free(self->kinds);
    g_hash_table_unref(self->kinds_by_code);
    g_string_free(self->name, TRUE);
    tl_litl_mpi_free(self->mpi);
    g_free(self);
}

/* Kinds */

static size_t get_field_size(const TlLitlField *field, size_t word_size)
{
    return field->size == TL_LITL_WORD ? word_size : field->size;
}

static bool has_tabled_length(const TlLitlCode *code, const TlLitlRecord *record, size_t word_size)
{
    size_t size = 0;
    for (const TlLitlField *field = code->fields; field != NULL && field->name != NULL; field++)
        size += get_field_size(field, word_size);
    return size == record->payload.size;
}

static void prepare_kind(TlLitlEvents *self, Kind *kind)
{
    const TlLitlCode *code = kind->code;
    kind->call = tl_ez_call_find(code->call != NULL ? code->call : "");
    tl_ez_run_note_call(self->run, code->call != NULL ? code->call : "");
    if (g_str_equal(code->name, "MPI_Cancel"))
        tl_builder_doubt(
            self->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
            _("The program cancels requests, and the trace does not say whether that worked. Later messages "
              "may be paired with the wrong sends."));
    if (code->call != NULL && code->action != TL_LITL_MARK)
        kind->region = tl_builder_get_region(self->builder, code->call);
    if (code->closes != NULL)
        kind->closes = tl_builder_get_region(self->builder, code->closes);

    TlField fields[TL_LITL_MAX_FIELDS + 1];
    size_t n = 0;
    for (; code->fields != NULL && code->fields[n].name != NULL; n++) {
        bool is_object = n == 0 && kind->call->object_class != NULL;
        fields[n] = (TlField){ code->fields[n].name, is_object ? TL_FIELD_ENTITY : code->fields[n].format };
    }
    kind->n_fields = n;
    if (code == &unknown_code)
        fields[n++] = (TlField){ "code", TL_FIELD_HEX };
    if (code->action == TL_LITL_OPEN_USER) {
        fields[n++] = (TlField){ "region", TL_FIELD_ENTITY };
        kind->user_regions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    fields[n++] = (TlField){ "text", TL_FIELD_TEXT };
    kind->type = tl_builder_add_event_type(self->builder, code->name, fields, n);
}

static Kind *find_kind(TlLitlEvents *self, const TlLitlRecord *record, size_t word_size)
{
    uint32_t code = record->code;
    if (code >> 16 == TL_LITL_MODULE_OLD_MPI)
        code = TL_LITL_MODULE_MPI << 16 | (code & 0xffff);
    else if (code == TL_LITL_CODE_BACKTRACE && record->type == TL_LITL_RAW) /* as EZTrace 1.1-5 numbers it */
        code = TL_LITL_CODE_FRAME;

    Kind *kind = g_hash_table_lookup(self->kinds_by_code, GUINT_TO_POINTER(code));
    if (kind == NULL)
        kind = &self->unknown;
    while (kind->code->mpi_step == TL_LITL_MPI_INFO && kind->code->fields != NULL &&
           !has_tabled_length(kind->code, record, word_size))
        kind++;
    if (kind->call == NULL)
        prepare_kind(self, kind);
    return kind;
}

/* Arguments */

static void read_fields(Draft *draft, TlCursor *payload, size_t word_size)
{
    for (; draft->n_fields < draft->kind->n_fields; draft->n_fields++) {
        const TlLitlField *field = &draft->kind->code->fields[draft->n_fields];
        size_t size = get_field_size(field, word_size);
        uint64_t value = size == 4 ? tl_cursor_read_uint(payload, 4) : tl_cursor_read_uint(payload, 8);
        if (payload->overrun)
            break;
        draft->args[draft->n_fields] = field->format == TL_FIELD_SIGNED && size == 4 ? (uint64_t)(int32_t)value : value;
    }
    draft->event.n_args = draft->n_fields;
}

/* What the table does not name is shown as text if the record is raw, and else as words. */
static void read_rest(Draft *draft, TlCursor *payload, size_t word_size)
{
    TlEvent *event = &draft->event;
    if (draft->kind->code == &unknown_code)
        draft->args[event->n_args++] = draft->record->code;
    size_t size = tl_cursor_get_remaining(payload);
    if (draft->record->type == TL_LITL_RAW || draft->kind->code->action == TL_LITL_OPEN_USER) {
        event->text = (const char *)payload->data + payload->offset;
        event->text_size = strnlen(event->text, size);
        return;
    }
    for (; size > 0 && event->n_args < TL_EVENT_MAX_ARGS; size = tl_cursor_get_remaining(payload))
        draft->args[event->n_args++] = tl_cursor_read_uint(payload, MIN(size, word_size));
}

/* Actions */

static void describe_call(TlLitlEvents *self, Draft *draft, bool is_end)
{
    const Kind *kind = draft->kind;
    TlEvent *event = &draft->event;
    if (kind->region != TL_NO_ENTITY) {
        event->kind = tl_ez_call_get_region_kind(kind->call, is_end);
        event->object = kind->region;
    }
    if (kind->call->object_class == NULL || draft->n_fields == 0)
        return;

    TlEzProcess *process = draft->thread->process->model;
    draft->args[0] = tl_ez_process_get_object(process, self->builder, kind->call->object_class, draft->args[0]);
    TlEventKind object_kind = tl_ez_call_get_object_kind(kind->call, is_end, draft->n_fields > 1 && draft->args[1]);
    if (object_kind != TL_EVENT_OTHER) {
        event->kind = object_kind;
        event->object = draft->args[0];
        event->value = object_kind == TL_EVENT_TAKE || object_kind == TL_EVENT_GIVE ? -1 : 0;
    }
}

static void apply_mark(TlLitlEvents *self, Draft *draft)
{
    describe_call(self, draft, draft->kind->call->role == TL_EZ_ROLE_TRY);
}

static void apply_life(TlLitlEvents *self G_GNUC_UNUSED, Draft *draft)
{
    draft->event.kind = draft->kind->code->action == TL_LITL_THREAD_BEGIN ? TL_EVENT_TASK_CREATE : TL_EVENT_TASK_END;
    draft->event.object = draft->event.task;
}

static void apply_open(TlLitlEvents *self, Draft *draft)
{
    const Kind *kind = draft->kind;
    tl_ez_thread_open(draft->thread->model, draft->event.time_ns, kind->region, kind->region, kind->call->state,
                      kind->call->meeting);
    describe_call(self, draft, false);
}

static void apply_open_once(TlLitlEvents *self, Draft *draft)
{
    if (tl_ez_thread_get_innermost_key(draft->thread->model) != draft->kind->region)
        apply_open(self, draft);
}

static void apply_open_worker(TlLitlEvents *self, Draft *draft)
{
    if (draft->n_fields < 2 || draft->args[1] != 0)
        apply_open(self, draft);
}

static void apply_close(TlLitlEvents *self, Draft *draft)
{
    tl_ez_thread_close(draft->thread->model, draft->event.time_ns, draft->kind->region);
    describe_call(self, draft, true);
}

static void apply_switch(TlLitlEvents *self, Draft *draft)
{
    tl_ez_thread_close(draft->thread->model, draft->event.time_ns, draft->kind->closes);
    apply_open(self, draft);
}

static void apply_open_user(TlLitlEvents *self, Draft *draft)
{
    TlEvent *event = &draft->event;
    const char *name = g_string_append_len(g_string_truncate(self->name, 0), event->text, event->text_size)->str;
    TlEntityId region = GPOINTER_TO_UINT(g_hash_table_lookup(draft->kind->user_regions, name));
    if (region == TL_NO_ENTITY) {
        region = tl_builder_add_entity(self->builder, TL_ENTITY_REGION, name);
        tl_builder_set_color(self->builder, region, draft->kind->code->color);
        g_hash_table_insert(draft->kind->user_regions, g_strdup(name), GUINT_TO_POINTER(region));
    }
    tl_ez_thread_open(draft->thread->model, event->time_ns, region, TL_EZ_USER_KEY, TL_STATE_NONE, TL_EZ_MEETS_NOBODY);
    event->kind = TL_EVENT_REGION_ENTER;
    event->object = region;
    event->text_size = 0;
    draft->args[event->n_args++] = region;
}

static void apply_close_user(TlLitlEvents *self G_GNUC_UNUSED, Draft *draft)
{
    tl_ez_thread_close(draft->thread->model, draft->event.time_ns, TL_EZ_USER_KEY);
    draft->event.kind = TL_EVENT_REGION_LEAVE;
}

static void change_memory(TlLitlEvents *self, TlLitlProcess *process, int64_t time_ns, uint64_t change_bytes)
{
    if (process->memory_counter == TL_NO_ENTITY) {
        process->memory_counter = tl_builder_add_entity(self->builder, TL_ENTITY_COUNTER, "Memory used");
        tl_builder_set_parent(self->builder, process->memory_counter, process->model->entity);
    }
    process->memory_bytes += change_bytes;
    tl_builder_add_sample(self->builder, process->memory_counter, time_ns, (int64_t)process->memory_bytes);
}

/* The last two fields are the block’s size and address. Before them, realloc has the old size. */
static void apply_memory(TlLitlEvents *self, Draft *draft)
{
    TlLitlProcess *process = draft->thread->process;
    TlEvent *event = &draft->event;
    TlLitlAction action = draft->kind->code->action;
    const uint64_t *block = draft->args + (action == TL_LITL_REALLOCATE);
    uint64_t old_bytes = action == TL_LITL_ALLOCATE ? 0 : draft->args[0];
    change_memory(self, process, event->time_ns, (action == TL_LITL_FREE ? 0 : block[0]) - old_bytes);
    if (draft->n_fields < draft->kind->n_fields)
        return;

    bool has_failed = block[1] == 0 && block[0] > 0;
    event->kind = action == TL_LITL_FREE ? TL_EVENT_FREE : has_failed ? TL_EVENT_ALLOCATION_FAILED : TL_EVENT_ALLOCATE;
    event->object = tl_ez_process_get_heap(process->model, self->builder);
    event->value = (int64_t)MIN(block[0], INT64_MAX);
    event->detail = (int64_t)block[1];
}

static void apply_cpu(TlLitlEvents *self, Draft *draft)
{
    if (draft->n_fields > 0 && draft->args[0] < TL_MAX_CPUS) {
        tl_ez_thread_move(draft->thread->model, draft->event.time_ns, tl_ez_run_get_cpu(self->run, draft->args[0]));
    } else if (draft->n_fields > 0) {
        tl_builder_warn(self->builder, TL_AT_BYTE(draft->record->offset),
                        _("A CPU sample has an impossible number, and is ignored."));
    } else if (!self->has_lost_cpu && self->run->cpus->len == 0) {
        self->has_lost_cpu = true;
        tl_ez_run_remark_on_cpus(self->run, _("CPUs were sampled, but LiTL left their numbers out of the file."));
    }
}

static void (*const actions[])(TlLitlEvents *self, Draft *draft) = {
    [TL_LITL_MARK] = apply_mark,           [TL_LITL_THREAD_BEGIN] = apply_life,
    [TL_LITL_THREAD_END] = apply_life,     [TL_LITL_OPEN] = apply_open,
    [TL_LITL_OPEN_ONCE] = apply_open_once, [TL_LITL_OPEN_WORKER] = apply_open_worker,
    [TL_LITL_CLOSE] = apply_close,         [TL_LITL_SWITCH] = apply_switch,
    [TL_LITL_OPEN_USER] = apply_open_user, [TL_LITL_CLOSE_USER] = apply_close_user,
    [TL_LITL_ALLOCATE] = apply_memory,     [TL_LITL_REALLOCATE] = apply_memory,
    [TL_LITL_FREE] = apply_memory,         [TL_LITL_CPU] = apply_cpu,
};

void tl_litl_events_add(TlLitlEvents *self, TlLitlThread *thread)
{
    const TlLitlRecord *record = &thread->reader.record;
    size_t word_size = thread->process->file->layout.word_size;
    Kind *kind = find_kind(self, record, word_size);
    uint64_t args[TL_EVENT_MAX_ARGS];
    memset(args, 0, TL_LITL_MAX_FIELDS * sizeof *args);
    Draft draft = { thread, record, kind, .args = args };
    draft.event =
        (TlEvent){ .time_ns = thread->time_ns, .task = thread->model->task, .type = kind->type, .args = args };

    /* Another MPI library may lay its fields out in another way. */
    bool is_mpi = kind->code->code >> 16 == TL_LITL_MODULE_MPI;
    bool is_readable = !is_mpi || kind->n_fields == 0 || has_tabled_length(kind->code, record, word_size);
    if (is_readable) {
        TlCursor payload = record->payload;
        read_fields(&draft, &payload, word_size);
        read_rest(&draft, &payload, word_size);
    }

    tl_ez_thread_live(thread->model, thread->time_ns);
    actions[kind->code->action](self, &draft);
    if (is_mpi)
        tl_litl_mpi_apply(self->mpi, thread, kind->code, is_readable ? args : NULL, &draft.event);
    if (thread->model->cpu != NULL)
        draft.event.cpu = thread->model->cpu->entity;
    tl_builder_add_event(self->builder, &draft.event);
}

/* The dialect of FreeRTOS-BTF-Trace.
 *
 * It writes `resume` when a task is switched in and `preempt` when it is switched out, for whatever reason. A task is
 * the ID in a label, "[CORE/ID]Name" or in old files "(ID)Name", and has one instance. All else is told in notes. */
#include "tl-btf-system-private.h"

/* Tasks' IDs share the table of names. No name has a line end, so with this prefix an ID collides with none. */
#define TASK_KEY_PREFIX "\n"

struct TlBtfLabel {
    TlBtfName *task; /* the key of its ID; NULL for a name that is no label */
    TlBtfName *core;
    const char *title;
    bool has_named_task;
};

typedef struct {
    TlSlice core, id, title;
} LabelParts;

typedef struct {
    const char *verb;
    TlEventKind kind;
} NoteVerb;

static const NoteVerb task_verbs[] = {
    { "suspend", TL_EVENT_SUSPEND },
    { "delete", TL_EVENT_TASK_END },
    { "resume", TL_EVENT_WAKE },
    { "set_priority", TL_EVENT_PRIORITY },
    { "priority_inherit", TL_EVENT_PRIORITY },
    { "priority_disinherit", TL_EVENT_PRIORITY },
    { NULL, TL_EVENT_OTHER },
};

static const NoteVerb object_verbs[] = {
    { "take", TL_EVENT_TAKE },
    { "give", TL_EVENT_GIVE },
    { "recv", TL_EVENT_TAKE },
    { "send", TL_EVENT_GIVE },
    { "create", TL_EVENT_OBJECT_CREATE },
    { "delete", TL_EVENT_OBJECT_DELETE },
    { NULL, TL_EVENT_OTHER },
};

static const struct {
    const char *target;
    const char *prefix; /* of an object's name, before its address */
    TlEntityKind kind;
} object_types[] = {
    { "mutex", "mutex ", TL_ENTITY_MUTEX },
    { "sem", "sem ", TL_ENTITY_SEMAPHORE },
    { "queue", "queue ", TL_ENTITY_QUEUE },
};

static bool take_number(TlSlice *text, const char *closer, TlSlice *digits)
{
    *digits = tl_slice_strip_zeros(tl_slice_take_digits(text));
    return digits->size > 0 && tl_slice_skip(text, closer);
}

static bool split_label(TlSlice text, LabelParts *parts)
{
    *parts = (LabelParts){ .core = tl_slice("0"), .title = text };
    TlSlice *rest = &parts->title;
    if (tl_slice_skip(rest, "("))
        return take_number(rest, ")", &parts->id);
    return tl_slice_skip(rest, "[") && take_number(rest, "/", &parts->core) && take_number(rest, "]", &parts->id);
}

bool tl_btf_is_freertos_label(TlSlice text)
{
    LabelParts parts;
    return split_label(text, &parts);
}

static TlBtfLabel *get_label(TlBtfSystem *self, TlBtfName *name)
{
    if (name->label != NULL)
        return name->label;
    LabelParts parts;
    name->label = tl_arena_alloc(self->arena, sizeof *name->label);
    if (split_label(name->text, &parts)) {
        name->label->task = tl_btf_names_get_joined(self->names, TASK_KEY_PREFIX, parts.id);
        name->label->core = tl_btf_names_get_joined(self->names, "Core_", parts.core);
        name->label->title = parts.title.data;
    }
    return name->label;
}

static TlBtfProcess *get_task(TlBtfSystem *self, TlBtfName *target)
{
    TlBtfLabel *label = get_label(self, target);
    TlBtfName *key = label->task != NULL ? label->task : target;
    bool is_new = key->process == NULL;
    TlBtfProcess *task = is_new ? tl_btf_add_process(self, key, tl_slice_is(key->text, "TICK")) : key->process;
    if (label->task == NULL || label->has_named_task)
        return task;

    /* The ID serves as the name until a label has one. */
    const char *id = key->text.data + strlen(TASK_KEY_PREFIX);
    if (is_new || strcmp(tl_builder_get_entity(self->builder, task->entity)->name, id) == 0)
        tl_btf_name_process(self, task, label->title[0] != '\0' ? label->title : id);
    tl_builder_set_id(self->builder, task->entity, id);
    label->has_named_task = true;
    return task;
}

/* The source is mostly the task that ran before, and in old files sometimes rubbish: so it comes second. */
static TlBtfCore *resolve_core(TlBtfSystem *self, const TlBtfRecord *record, const TlBtfProcess *task)
{
    if (task->is_interrupt)
        return tl_btf_get_default_core(self);
    TlBtfName *name = get_label(self, record->body.target)->core;
    if (name == NULL)
        name = get_label(self, record->body.source)->core;
    if (name == NULL && g_str_has_prefix(record->body.source->text.data, "Core_"))
        name = record->body.source;
    if (name != NULL)
        return tl_btf_get_core(self, name);
    return task->latest_core != NULL ? task->latest_core : tl_btf_get_default_core(self);
}

static void locate_event(const TlBtfRecord *record, TlEvent *event)
{
    const TlBtfCore *core = record->body.source->core;
    if (core != NULL) {
        event->cpu = core->entity;
        event->task = tl_btf_core_get_holder(core);
    }
}

/* Reads the "pri:4" that ends a note. */
static bool parse_priority(TlSlice note, int64_t *priority)
{
    TlSlice digits = tl_slice_get_last_digits(note);
    size_t size = note.size - digits.size;
    return size >= 4 && memcmp(digits.data - 4, "pri:", 4) == 0 && tl_slice_to_integer(digits, priority) &&
           *priority <= INT32_MAX;
}

static void create_task(TlBtfSystem *self, TlBtfProcess *task, TlSlice note)
{
    int64_t priority;
    if (task->state == TL_STATE_UNKNOWN)
        tl_btf_put_off_core(self, tl_btf_get_instance(self, task, 0), TL_STATE_READY);
    if (parse_priority(note, &priority))
        tl_builder_set_priority(self->builder, task->entity, self->now_ns, (int32_t)priority);
}

static void switch_task(TlBtfSystem *self, const TlBtfRecord *record, TlBtfProcess *task, TlEvent *event)
{
    TlBtfCore *core = resolve_core(self, record, task);
    TlBtfInstance *instance = tl_btf_get_instance(self, task, 0);
    tl_btf_visit_core(self, core, task);
    event->cpu = core->entity;
    event->task = task->entity;
    if (record->body.action->verb == TL_BTF_VERB_RESUME) {
        event->kind = task->is_interrupt ? TL_EVENT_INTERRUPT_ENTER : TL_EVENT_SWITCH;
        task->is_held = false;
        tl_btf_put_on_core(self, instance, core, TL_STATE_RUNNING);
    } else {
        event->kind = task->is_interrupt ? TL_EVENT_INTERRUPT_LEAVE : TL_EVENT_OTHER;
        tl_btf_put_off_core(self, instance,
                            task->is_interrupt || task->is_held ? TL_STATE_SUSPENDED : TL_STATE_WAITING);
    }
}

static TlEntityId apply_task_event(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event)
{
    TlBtfProcess *task = get_task(self, record->body.target);
    TlSlice note = tl_btf_record_get_note(record);
    if (!task->is_interrupt && (tl_slice_skip(&note, "create") || tl_slice_skip(&note, "task_create"))) {
        event->kind = TL_EVENT_TASK_CREATE;
        create_task(self, task, note);
        return task->entity;
    }
    if (!task->is_interrupt && task->state == TL_STATE_UNKNOWN)
        tl_builder_set_preexisting(self->builder, task->entity);
    if (record->body.action->verb == TL_BTF_VERB_RESUME || record->body.action->verb == TL_BTF_VERB_PREEMPT)
        switch_task(self, record, task, event);
    return task->entity;
}

/* A task that suspends or deletes itself goes on running until it is switched out. */
static void set_held(TlBtfSystem *self, TlBtfProcess *task, bool is_held)
{
    TlBtfInstance *instance = tl_btf_get_instance(self, task, 0);
    if (instance->core == NULL && (is_held || task->is_held))
        tl_btf_put_off_core(self, instance, is_held ? TL_STATE_SUSPENDED : TL_STATE_READY);
    task->is_held = is_held;
}

static TlEventKind take_verb(TlSlice *note, const NoteVerb *verbs)
{
    TlSlice word = tl_slice_take_word(note);
    while (verbs->verb != NULL && !tl_slice_is(word, verbs->verb))
        verbs++;
    return verbs->kind;
}

/* The known task that the last "[ID]" in a note means, or NULL. */
static TlBtfProcess *find_noted_task(TlBtfSystem *self, TlSlice note)
{
    const char *bracket = memrchr(note.data, '[', note.size);
    if (bracket == NULL)
        return NULL;
    TlSlice id;
    tl_slice_take(&note, bracket + 1 - note.data);
    return take_number(&note, "]", &id) ? tl_btf_names_get_joined(self->names, TASK_KEY_PREFIX, id)->process : NULL;
}

static void apply_task_note(TlBtfSystem *self, TlSlice note, TlEvent *event)
{
    TlEventKind kind = take_verb(&note, task_verbs);
    TlBtfProcess *task = find_noted_task(self, note);
    if (task == NULL || (kind == TL_EVENT_PRIORITY && !parse_priority(note, &event->value)))
        return;
    event->kind = kind;
    event->object = task->entity;
    if (kind != TL_EVENT_PRIORITY && kind != TL_EVENT_OTHER)
        set_held(self, task, kind != TL_EVENT_WAKE);
}

static void apply_object_note(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event)
{
    size_t type = 0;
    while (type < G_N_ELEMENTS(object_types) && !tl_slice_is(record->body.target->text, object_types[type].target))
        type++;
    TlSlice note = tl_btf_record_get_note(record);
    TlEventKind kind = take_verb(&note, object_verbs);
    if (type == G_N_ELEMENTS(object_types) || note.size == 0)
        return;

    TlBtfName *name = tl_btf_names_get_joined(self->names, object_types[type].prefix, tl_slice_take_word(&note));
    event->kind = kind;
    event->object = tl_btf_get_object(self, name, object_types[type].kind);
    if (kind == TL_EVENT_TAKE || kind == TL_EVENT_GIVE) {
        event->value = -1;
        if (object_types[type].kind != TL_ENTITY_QUEUE)
            tl_builder_add_facts(self->builder, TL_FACT_LOCKS);
    }
}

/* The depth of the innermost open call of @region, or TL_MAX_REGION_DEPTH. */
static unsigned find_open_call(const TlBuilder *builder, TlEntityId task, TlEntityId region)
{
    unsigned depth = TL_MAX_REGION_DEPTH;
    for (TlEntityId id = tl_builder_get_entity(builder, task)->first_lane; id != TL_NO_ENTITY;) {
        const TlEntity *lane = tl_builder_get_entity(builder, id);
        if (lane->kind == TL_ENTITY_REGION_LANE && lane->series.latest.value == region)
            depth = lane->number;
        id = lane->next_lane;
    }
    return depth;
}

/* The note is "N tid:ID", or in old files only "N". An interval is a region of that task, else of the one that runs. */
static void apply_interval(TlBtfSystem *self, TlSlice note, bool is_start, TlEvent *event)
{
    TlSlice number = tl_slice_take_word(&note);
    TlSlice id = tl_slice_strip_zeros(tl_slice_get_last_digits(note));
    const TlBtfProcess *task = id.size > 0 ? tl_btf_names_get_joined(self->names, TASK_KEY_PREFIX, id)->process : NULL;
    TlEntityId owner = task != NULL ? task->entity : event->task;
    TlBtfName *name = tl_btf_names_get_joined(self->names, "interval ", number);
    if (name->region == TL_NO_ENTITY)
        name->region = tl_builder_get_region(self->builder, name->text.data);
    if (owner == TL_NO_ENTITY) /* its lanes are then its own */
        owner = name->region;
    event->kind = is_start ? TL_EVENT_REGION_ENTER : TL_EVENT_REGION_LEAVE;
    event->object = name->region;
    unsigned depth = is_start ? TL_MAX_REGION_DEPTH : find_open_call(self->builder, owner, name->region);
    if (depth == TL_MAX_REGION_DEPTH)
        depth = tl_builder_open_region(self->builder, owner, self->now_ns, name->region,
                                       is_start ? TL_REGION_ENTERED : TL_REGION_CONTINUED);
    if (!is_start)
        tl_builder_close_region(self->builder, owner, depth, self->now_ns);
}

static void apply_stimulus(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event)
{
    TlSlice target = record->body.target->text;
    TlSlice tag;
    if (tl_slice_is(target, "task"))
        apply_task_note(self, tl_btf_record_get_note(record), event);
    else if (tl_slice_is(target, "interval_start") || tl_slice_is(target, "interval_stop"))
        apply_interval(self, tl_btf_record_get_note(record), tl_slice_is(target, "interval_start"), event);
    else if (!tl_slice_skip(&target, "tag"))
        apply_object_note(self, record, event);
    else if (take_number(&target, "_event", &tag))
        tl_btf_sample_note(self, record, event);
}

TlEntityId tl_btf_apply_freertos_event(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event)
{
    TlBtfType type = record->body.action->type;
    if (type == TL_BTF_TYPE_TASK)
        return apply_task_event(self, record, event);

    locate_event(record, event);
    if (type == TL_BTF_TYPE_STIMULUS) {
        apply_stimulus(self, record, event);
    } else if (type == TL_BTF_TYPE_RUNNABLE && tl_slice_is(tl_btf_record_get_note(record), "delete")) {
        const TlBtfName *key = get_label(self, record->body.target)->task;
        if (key != NULL && key->process != NULL) {
            event->kind = TL_EVENT_TASK_END;
            set_held(self, key->process, true);
            return key->process->entity;
        }
    }
    return tl_btf_get_object(self, record->body.target, TL_ENTITY_OBJECT);
}

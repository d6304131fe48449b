#include "tl-btf-system-private.h"

#include <glib/gi18n.h>

enum {
    PROGRESS_PERIOD = 8192, /* events */
    NO_INSTANCE = -1,       /* as BTF itself writes it */
};

static guint hash_key(const void *item)
{
    const TlBtfKey *key = item;
    uint64_t bits = ((uint64_t)key->number ^ (uintptr_t)key->owner * 0x9e3779b97f4a7c15) * 0xd6e8feb86659fd93;
    return (bits ^ bits >> 32) * 0xd6e8feb86659fd93 >> 32;
}

static gboolean equal_keys(const void *a, const void *b)
{
    const TlBtfKey *first = a;
    const TlBtfKey *second = b;
    return first->owner == second->owner && first->number == second->number;
}

static TlEntityId dispatch(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event)
{
    if (self->dialect == TL_BTF_DIALECT_FREERTOS)
        return tl_btf_apply_freertos_event(self, record, event);

    TlBtfType type = record->body.action->type;
    if (type == TL_BTF_TYPE_TASK || type == TL_BTF_TYPE_ISR)
        return tl_btf_apply_process_event(self, record, event);

    tl_btf_locate_event(self, record->body.source, event);
    event->manner = record->body.action->manner;
    if (type == TL_BTF_TYPE_RUNNABLE || type == TL_BTF_TYPE_STIMULUS)
        record->body.target->actor = event->task != TL_NO_ENTITY ? event->task : event->sender;
    if (type == TL_BTF_TYPE_RUNNABLE)
        return tl_btf_apply_runnable_event(self, record, event);
    if (type == TL_BTF_TYPE_CORE)
        return tl_btf_apply_core_event(self, record, event);
    return tl_btf_apply_mark(self, record, event);
}

static uint64_t show_instance(int64_t instance)
{
    return instance <= TL_BTF_FIRST_NAMED_INSTANCE + UINT32_MAX ? NO_INSTANCE : instance;
}

/* Fills in the arguments after the target, and returns the number of all. A source that is the CPU shows as that. */
static uint32_t add_arguments(TlBtfSystem *self, const TlBtfRecord *record, uint64_t *args)
{
    TlBtfName *source = record->body.source;
    if (self->dialect == TL_BTF_DIALECT_FREERTOS) /* which has no instances, and sources that mean nothing */
        return 1;
    args[1] = show_instance(record->body.instance);
    if (source->text.size == 0 || source->core != NULL)
        return 2;
    args[2] = source->process != NULL ? source->process->entity : tl_btf_get_object(self, source, TL_ENTITY_OBJECT);
    args[3] = show_instance(record->body.source_instance);
    return 4;
}

static void forget_states(TlBtfSystem *self)
{
    for (guint i = 0; i < self->cores->len; i++)
        tl_btf_forget_core(self, self->cores->pdata[i]);
    for (guint i = 0; i < self->processes->len; i++) {
        TlBtfProcess *process = self->processes->pdata[i];
        for (TlBtfInstance *instance; (instance = g_queue_peek_head(&process->instances)) != NULL;)
            tl_btf_end_instance(self, instance);
        process->state = TL_STATE_UNKNOWN;
        process->has_started_job = process->numbering.has_latest = false;
        if (!process->is_interrupt)
            tl_builder_set_task_state(self->builder, process->entity, self->now_ns, TL_STATE_UNKNOWN);
    }
}

static void apply(int64_t time_ns, const void *item, void *data)
{
    TlBtfSystem *self = data;
    const TlBtfRecord *record = item;
    if (self->failure != NULL)
        return;
    if (G_UNLIKELY(record->follows_hole) && self->n_applied > 0) {
        forget_states(self);
        tl_builder_add_loss(self->builder, TL_NO_ENTITY, (TlRange){ self->now_ns, time_ns }, 0);
    }
    self->now_ns = time_ns;
    self->place.unit = record->place.unit; /* one wide read would wait for the two writes just before it */
    self->place.number = record->place.number;
    if (self->declared_cores->len > 0 && self->is_dialect_settled)
        tl_btf_add_declared_cores(self);

    uint64_t args[4];
    TlEvent event = { time_ns, .type = record->body.action->event_type, .args = args, .text = record->note,
                      .text_size = record->note_size };
    args[0] = dispatch(self, record, &event);
    event.n_args = add_arguments(self, record, args);
    if (event.object == TL_NO_ENTITY)
        event.object = args[0];
    tl_builder_add_event(self->builder, &event);

    if (++self->n_applied % PROGRESS_PERIOD == 0 && self->is_finishing)
        tl_decoding_keep_going(self->decoding, -1, &self->failure);
}

TlBtfSystem *tl_btf_system_new(TlDecoding *decoding, TlBtfNames *names)
{
    TlBtfSystem *self = g_new0(TlBtfSystem, 1);
    self->decoding = decoding;
    self->builder = decoding->builder;
    self->names = names;
    self->arena = tl_arena_new();
    self->actions = g_hash_table_new(hash_key, equal_keys);
    self->groups = g_hash_table_new(hash_key, equal_keys);
    self->call_chains = g_hash_table_new(hash_key, equal_keys);
    self->sorter = tl_sorter_new(&decoding->order, 0, apply, self);
    self->scratch = tl_arena_alloc(self->arena, sizeof(TlBtfRecord) + TL_EVENT_MAX_TEXT);
    self->activation = tl_arena_alloc(self->arena, sizeof(TlBtfRecord) + TL_EVENT_MAX_TEXT);
    self->processes = g_ptr_array_new();
    self->cores = g_ptr_array_new();
    self->declared_cores = g_ptr_array_new();
    return self;
}

void tl_btf_system_free(TlBtfSystem *self)
{
    g_ptr_array_unref(self->declared_cores);
    g_ptr_array_unref(self->cores);
    g_ptr_array_unref(self->processes);
    tl_sorter_free(self->sorter);
    g_hash_table_unref(self->call_chains);
    g_hash_table_unref(self->groups);
    g_hash_table_unref(self->actions);
    tl_arena_unref(self->arena);
    g_free(self);
}

void tl_btf_system_set_dialect(TlBtfSystem *self, TlBtfDialect dialect)
{
    if (self->is_dialect_settled)
        return;
    bool is_freertos = dialect == TL_BTF_DIALECT_FREERTOS;
    self->dialect = dialect;
    tl_builder_set_system(self->builder, is_freertos                            ? "FreeRTOS"
                                         : dialect == TL_BTF_DIALECT_PARALLELLA ? "RTFParallella"
                                                                                : "");
    tl_builder_set_urgency(self->builder, is_freertos ? TL_URGENCY_LARGER_FIRST : TL_URGENCY_UNKNOWN,
                           TL_URGENCY_UNKNOWN);
}

static TlBtfWording judge_wording(const TlBtfTypeInfo *info, TlBtfVerb verb, TlSlice event)
{
    if (info == NULL)
        return verb >= TL_BTF_VERB_ACTIVATE && verb <= TL_BTF_VERB_REFUSE ? TL_BTF_WORDING_OF_UNKNOWN_TYPE
                                                                          : TL_BTF_WORDING_FOREIGN;
    if (verb != TL_BTF_VERB_UNKNOWN)
        return TL_BTF_WORDING_KNOWN;
    bool has_states =
        info->type == TL_BTF_TYPE_TASK || info->type == TL_BTF_TYPE_ISR || info->type == TL_BTF_TYPE_RUNNABLE;
    return has_states && tl_btf_verb_is_garbled(event) ? TL_BTF_WORDING_GARBLED : TL_BTF_WORDING_FOREIGN;
}

TlBtfWording tl_btf_action_get_wording(const TlBtfAction *self)
{
    return self->wording;
}

static TlBtfAction *add_action(TlBtfSystem *self, TlBtfKey key, const TlBtfName *type, const TlBtfName *event)
{
    const TlBtfTypeInfo *info = tl_btf_type_find(type->text);
    const TlField fields[] = {
        { info != NULL ? info->field : type->text.data, TL_FIELD_ENTITY },
        { "instance", TL_FIELD_SIGNED },
        { "source", TL_FIELD_ENTITY },
        { "source_instance", TL_FIELD_SIGNED },
        { "note", TL_FIELD_TEXT },
    };
    TlBtfAction *action = tl_arena_alloc(self->arena, sizeof *action);
    action->key = key;
    action->type = info != NULL ? info->type : TL_BTF_TYPE_OTHER;
    action->verb = tl_btf_verb_find(event->text);
    if (action->type == TL_BTF_TYPE_SIGNAL && action->verb == TL_BTF_VERB_ACCESS)
        action->manner = tl_slice_is_in_any_case(event->text, "write") ? TL_MANNER_WRITES : TL_MANNER_READS;
    action->wording = judge_wording(info, action->verb, event->text);
    action->event_type = tl_builder_add_event_type(self->builder, event->text.data, fields, G_N_ELEMENTS(fields));
    g_hash_table_add(self->actions, action);
    return action;
}

const TlBtfAction *tl_btf_system_get_action(TlBtfSystem *self, const TlBtfName *type, TlBtfName *event)
{
    TlBtfAction *action = event->latest_action;
    if (action != NULL && action->key.owner == type)
        return action;
    TlBtfKey key = { type, event->index };
    action = g_hash_table_lookup(self->actions, &key);
    return event->latest_action = action != NULL ? action : add_action(self, key, type, event);
}

/* Some producers write `activate` even for an activation that is refused. @next is the line after it, or NULL. */
static inline void release_activation(TlBtfSystem *self, const TlBtfBody *next, int64_t next_ns)
{
    TlBtfRecord *record = self->activation;
    if (!self->holds_activation)
        return;
    self->holds_activation = false;
    record->is_refused = next != NULL && next->action->verb == TL_BTF_VERB_REFUSE && next_ns == self->activation_ns &&
                         next->target == record->body.target && next->instance == record->body.instance;
    tl_sorter_push(self->sorter, 0, self->activation_ns, record, sizeof *record + record->note_size);
}

void tl_btf_system_break(TlBtfSystem *self)
{
    release_activation(self, NULL, 0);
    tl_sorter_flush(self->sorter);
    if (self->is_broken || self->n_applied == 0)
        return;
    self->is_broken = true;
    self->n_breaks++;
    forget_states(self);
}

void tl_btf_system_mark_hole(TlBtfSystem *self)
{
    self->has_hole = true;
}

void tl_btf_system_resume(TlBtfSystem *self, int64_t shift_ns)
{
    tl_btf_system_break(self);
    self->follows_seam = self->is_broken;
    self->shift_ns = shift_ns;
    self->is_resumed = true;
}

int64_t tl_btf_system_get_shift(const TlBtfSystem *self)
{
    return self->is_broken || self->has_hole ? -1 : self->shift_ns;
}

static int64_t shift(const TlBtfSystem *self, int64_t time_ns)
{
    return time_ns > TL_TIME_MAX - self->shift_ns ? TL_TIME_MAX : time_ns + self->shift_ns;
}

G_GNUC_NO_INLINE static void end_break(TlBtfSystem *self, int64_t time_ns, TlPlace place)
{
    bool has_restarted = shift(self, time_ns) < self->now_ns;
    if (has_restarted)
        self->shift_ns = self->now_ns - time_ns;
    tl_builder_add_loss(self->builder, TL_NO_ENTITY, (TlRange){ self->now_ns, shift(self, time_ns) }, 0);
    if (has_restarted || !self->follows_seam) /* which has been warned of */
        tl_builder_warn(self->builder, place,
                        has_restarted
                            ? _("The target’s clock started again. Later times are counted on from the last event "
                                "before that, so do not measure across it.")
                            : _("The link was down or the recording started again, and events are missing."));
    self->is_broken = self->follows_seam = false;
}

void tl_btf_system_add(TlBtfSystem *self, int64_t time_ns, const TlBtfBody *body, TlSlice note, TlPlace place)
{
    TlBtfType type = body->action->type;
    if (!self->is_dialect_settled && type == TL_BTF_TYPE_TASK) {
        if (tl_btf_is_freertos_label(body->target->text))
            tl_btf_system_set_dialect(self, TL_BTF_DIALECT_FREERTOS);
        self->is_dialect_settled = true;
    }
    if (body->target->process_type == TL_BTF_TYPE_OTHER && (type == TL_BTF_TYPE_TASK || type == TL_BTF_TYPE_ISR))
        body->target->process_type = type;

    if (body->source->core == NULL && body->source->process_type == TL_BTF_TYPE_OTHER && body->source->text.size > 0)
        tl_sorter_look_ahead(self->sorter); /* it may soon turn out to be a task */

    if (G_UNLIKELY(self->is_broken))
        end_break(self, time_ns, place);

    time_ns = shift(self, time_ns);
    TlBtfVerb verb = body->action->verb;
    if ((verb == TL_BTF_VERB_START || verb == TL_BTF_VERB_RESUME || verb == TL_BTF_VERB_TERMINATE) &&
        (type == TL_BTF_TYPE_TASK || type == TL_BTF_TYPE_ISR))
        tl_btf_check_file_order(self, time_ns, body, place);
    release_activation(self, body, time_ns);
    self->holds_activation = verb == TL_BTF_VERB_ACTIVATE;
    TlBtfRecord *record = self->holds_activation ? self->activation : self->scratch;
    *record = (TlBtfRecord){ *body, place, MIN(note.size, TL_EVENT_MAX_TEXT), self->has_hole };
    self->has_hole = false;
    if (note.size > 0)
        memcpy(record->note, note.data, record->note_size);
    if (self->holds_activation)
        self->activation_ns = time_ns;
    else
        tl_sorter_push(self->sorter, 0, time_ns, record, sizeof *record + record->note_size);
}

bool tl_btf_system_finish(TlBtfSystem *self, GError **error)
{
    self->is_dialect_settled = self->is_finishing = true;
    release_activation(self, NULL, 0);
    tl_sorter_flush(self->sorter);
    tl_btf_add_declared_cores(self);
    tl_btf_doubt_missing_kinds(self);
    tl_btf_check_sorting(self);
    if (self->is_broken)
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The link went down or the recording started again, and no event came after that."));
    if (self->failure == NULL)
        return true;
    g_propagate_error(error, g_steal_pointer(&self->failure));
    return false;
}

#include "tl-otf2-events.h"

#include <glib/gi18n.h>

/* The arguments of a send or a receive. */
enum {
    ARG_COMMUNICATOR = 1,
    ARG_TAG,
    ARG_BYTES,
    ARG_REQUEST,
};

/* A number that belongs to a key of 64 bits, in a set of these. */
typedef struct {
    uint64_t key;
    uint32_t value;
} Slot;

static uint32_t *get_slot(GHashTable **slots, uint64_t key)
{
    if (*slots == NULL)
        *slots = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    Slot *slot = g_hash_table_lookup(*slots, &key);
    if (slot == NULL) {
        slot = g_memdup2(&(Slot){ .key = key }, sizeof *slot);
        g_hash_table_add(*slots, slot);
    }
    return &slot->value;
}

/* Removes the number and returns it; 0 if there is none. */
static uint32_t take_slot(GHashTable *slots, uint64_t key)
{
    const Slot *slot = slots != NULL ? g_hash_table_lookup(slots, &key) : NULL;
    if (slot == NULL)
        return 0;
    uint32_t value = slot->value;
    g_hash_table_remove(slots, &key);
    return value;
}

TlOtf2Thread *tl_otf2_thread_new(TlEzThread *model, const char *sampler_name)
{
    return g_memdup2(&(TlOtf2Thread){ model, g_strdup(sampler_name) }, sizeof(TlOtf2Thread));
}

void tl_otf2_thread_free(TlOtf2Thread *self)
{
    g_clear_pointer(&self->sends, g_hash_table_unref);
    g_clear_pointer(&self->receives, g_hash_table_unref);
    g_clear_pointer(&self->counters, g_hash_table_unref);
    g_free(self->sampler_name);
    g_free(self);
}

/* Library calls. EZTrace gives their arguments and results as attributes of Enter and Leave. */

static bool has(const TlOtf2Draft *self, TlOtf2Meaning meaning)
{
    return self->type->places[meaning] >= 0;
}

static uint64_t get(const TlOtf2Draft *self, TlOtf2Meaning meaning, uint64_t fallback)
{
    return has(self, meaning) ? self->event.args[self->type->places[meaning]] : fallback;
}

static void describe_lock(TlOtf2Draft *self, TlEventKind kind, TlEntityId object)
{
    if (kind == TL_EVENT_OTHER || object == TL_NO_ENTITY)
        return;
    self->event.kind = kind;
    self->event.object = object;
    self->event.value = kind == TL_EVENT_TAKE || kind == TL_EVENT_GIVE ? -1 : 0;
}

static void describe_block(TlOtf2Draft *self, TlEventKind kind, int64_t bytes, uint64_t address)
{
    self->event.kind = kind;
    self->event.object = tl_ez_process_get_heap(self->thread->model->process, self->run->builder);
    self->event.value = bytes;
    self->event.detail = (int64_t)address;
}

static void begin_call(TlOtf2Draft *self, const TlEzCall *call)
{
    TlOtf2Thread *thread = self->thread;
    uint64_t bytes;
    bool is_huge = !g_uint64_checked_mul(&bytes, get(self, TL_OTF2_SIZE, UINT64_MAX), get(self, TL_OTF2_COUNT, 1));
    thread->call = call;
    thread->call_bytes = is_huge || bytes > INT64_MAX ? -1 : (int64_t)bytes;
    thread->call_object = TL_NO_ENTITY;
    if (call->object_class != NULL && has(self, TL_OTF2_OBJECT))
        thread->call_object = tl_ez_process_get_object(thread->model->process, self->run->builder, call->object_class,
                                                       get(self, TL_OTF2_OBJECT, 0));
    describe_lock(self, tl_ez_call_get_object_kind(call, false, false), thread->call_object);
    if (call->object_class == NULL && get(self, TL_OTF2_BLOCK, 0) != 0) /* free, or the first half of realloc */
        describe_block(self, TL_EVENT_FREE, -1, get(self, TL_OTF2_BLOCK, 0));
}

static void end_call(TlOtf2Draft *self, const TlEzCall *call)
{
    TlOtf2Thread *thread = self->thread;
    thread->call = NULL;
    describe_lock(self, tl_ez_call_get_object_kind(call, true, get(self, TL_OTF2_RESULT, 0) != 0), thread->call_object);
    uint64_t address = get(self, TL_OTF2_NEW_BLOCK, 0);
    if (call->role == TL_EZ_ROLE_ALLOCATE && has(self, TL_OTF2_NEW_BLOCK) && (address != 0 || thread->call_bytes != 0))
        describe_block(self, address != 0 ? TL_EVENT_ALLOCATE : TL_EVENT_ALLOCATION_FAILED, thread->call_bytes,
                       address);
}

static void apply_enter(TlOtf2Draft *self)
{
    const TlOtf2Name *region = self->region;
    bool lacks_lock = region->call->role == TL_EZ_ROLE_LOCK &&
                      region->call->object_class->kind != TL_ENTITY_SEMAPHORE && !has(self, TL_OTF2_OBJECT);
    tl_ez_thread_open(self->thread->model, self->event.time_ns, region->entity, region->entity, region->state,
                      lacks_lock ? TL_EZ_MEETS_HOLDER : region->meeting);
    self->event.kind = tl_ez_call_get_region_kind(region->call, false);
    self->event.object = region->entity;
    if (region->call->role != TL_EZ_ROLE_NONE)
        begin_call(self, region->call);
}

static void apply_leave(TlOtf2Draft *self)
{
    const TlOtf2Name *region = self->region;
    tl_ez_thread_close(self->thread->model, self->event.time_ns, region->entity);
    self->event.kind = tl_ez_call_get_region_kind(region->call, true);
    self->event.object = region->entity;
    if (region->call == self->thread->call)
        end_call(self, region->call);
}

/* Messages */

static bool describe_message(TlOtf2Draft *self, TlEventKind kind, TlEzEnvelope *envelope)
{
    TlBuilder *builder = self->run->builder;
    const uint64_t *args = self->event.args;
    uint32_t own = self->thread->model->process->index;
    bool is_send = kind == TL_EVENT_SEND;
    *envelope = (TlEzEnvelope){ (uint32_t)args[ARG_TAG], args[ARG_COMMUNICATOR], is_send ? own : self->subject,
                                is_send ? self->subject : own };
    self->event.kind = kind;
    self->event.value = (int64_t)MIN(args[ARG_BYTES], INT64_MAX);
    if (self->subject == TL_OTF2_NONE)
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("A message names a rank that is of no known process, so it has no arrow."));
    return self->subject != TL_OTF2_NONE;
}

static void apply_send(TlOtf2Draft *self)
{
    TlEzEnvelope envelope;
    TlEzSendId id = 0;
    bool is_started = self->type->action == TL_OTF2_START_SEND;
    if (describe_message(self, TL_EVENT_SEND, &envelope))
        id = tl_ez_messages_send(self->run->messages, self->thread->model, self->event.time_ns, &envelope,
                                 self->event.value, is_started);
    if (is_started) {
        uint32_t *slot = get_slot(&self->thread->sends, self->event.args[ARG_REQUEST]);
        tl_ez_messages_close(self->run->messages, *slot, false);
        *slot = id;
    }
}

static void apply_finish_send(TlOtf2Draft *self)
{
    tl_ez_messages_close(self->run->messages, take_slot(self->thread->sends, self->event.args[0]), false);
}

static void apply_cancel(TlOtf2Draft *self)
{
    tl_ez_messages_close(self->run->messages, take_slot(self->thread->sends, self->event.args[0]), true);
    tl_ez_messages_withdraw(self->run->messages, take_slot(self->thread->receives, self->event.args[0]));
}

static void apply_post_receive(TlOtf2Draft *self)
{
    apply_finish_send(self); /* a request is used again, and EZTrace does not record that its send finished */
    uint32_t *slot = get_slot(&self->thread->receives, self->event.args[0]);
    tl_ez_messages_withdraw(self->run->messages, *slot);
    *slot = tl_ez_messages_post(self->run->messages, self->thread->model->process->index);
}

static void apply_receive(TlOtf2Draft *self)
{
    TlEzMessages *messages = self->run->messages;
    TlEzReceiveId id = 0;
    if (self->type->action == TL_OTF2_FINISH_RECEIVE)
        id = take_slot(self->thread->receives, self->event.args[ARG_REQUEST]);
    TlEzEnvelope envelope;
    if (!describe_message(self, TL_EVENT_RECEIVE, &envelope)) {
        tl_ez_messages_withdraw(messages, id);
        return;
    }
    if (id == 0)
        id = tl_ez_messages_post(messages, envelope.destination);
    tl_ez_messages_address(messages, id, &envelope);
    tl_ez_messages_complete(messages, id, self->thread->model, self->event.time_ns);
}

static void apply_collective_begin(TlOtf2Draft *self)
{
    self->thread->collective_begin_ns = self->event.time_ns;
}

static void apply_collective_end(TlOtf2Draft *self)
{
    if (self->subject != TL_OTF2_NONE)
        tl_ez_clocks_note_collective(self->run->clocks, self->thread->model,
                                     (TlRange){ self->thread->collective_begin_ns, self->event.time_ns },
                                     self->subject == TL_OTF2_BARRIER);
}

/* The rest */

static void apply_measurement(TlOtf2Draft *self)
{
    enum {
        MEASUREMENT_OFF = 2,
    };
    if (self->event.args[0] == MEASUREMENT_OFF)
        tl_builder_doubt(self->run->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The program switched its recording off for a time, so events are missing."));
}

/* A sampler’s counters belong to its process. Where a name is taken there, the sampler’s own tells them apart. */
static void give_to_process(TlOtf2Draft *self, TlEntityId counter, const char *name)
{
    TlEzProcess *process = self->thread->model->process;
    tl_builder_set_parent(self->run->builder, counter, process->entity);
    if (!g_hash_table_add(process->counter_names, g_strdup(name))) {
        g_autofree char *longer = g_strdup_printf("%s (%s)", name, self->thread->sampler_name);
        tl_builder_set_name(self->run->builder, counter, longer);
    }
}

static TlEntityId get_counter(TlOtf2Draft *self, const TlOtf2Argument *argument)
{
    TlBuilder *builder = self->run->builder;
    bool is_real = argument->field.format == TL_FIELD_REAL;
    TlEntityId *counter = get_slot(&self->thread->counters, (uint64_t)argument->member << 1 | is_real);
    if (*counter == TL_NO_ENTITY) {
        *counter = tl_builder_add_entity(builder, TL_ENTITY_COUNTER, argument->field.name);
        if (self->thread->sampler_name != NULL)
            give_to_process(self, *counter, argument->field.name);
        else
            tl_builder_set_parent(builder, *counter, self->event.task);
        if (is_real)
            tl_builder_set_real(builder, *counter);
    }
    return *counter;
}

/* The event itself carries the first counter’s sample. */
static void apply_metric(TlOtf2Draft *self)
{
    TlEvent *event = &self->event;
    for (size_t i = 0; i < self->type->n_args; i++) {
        const TlOtf2Argument *argument = &self->type->args[i];
        if (argument->member == TL_OTF2_NONE)
            continue;
        bool is_unsigned = argument->field.format == TL_FIELD_UNSIGNED;
        int64_t value = (int64_t)(is_unsigned ? MIN(event->args[i], INT64_MAX) : event->args[i]);
        if (event->kind == TL_EVENT_COUNTER) {
            tl_builder_add_sample(self->run->builder, get_counter(self, argument), event->time_ns, value);
        } else {
            event->kind = TL_EVENT_COUNTER;
            event->object = get_counter(self, argument);
            event->value = value;
        }
    }
}

static void apply_life(TlOtf2Draft *self)
{
    self->event.kind = self->type->action == TL_OTF2_THREAD_BEGIN ? TL_EVENT_TASK_CREATE : TL_EVENT_TASK_END;
    self->event.object = self->event.task;
}

/* Each threading model numbers its own locks. */
static void apply_lock(TlOtf2Draft *self)
{
    enum {
        PARADIGM_PTHREAD = 7,
    };
    static const TlEzObjectClass pthread_lock = { "mutex", TL_ENTITY_MUTEX };
    bool is_pthread = get(self, TL_OTF2_MODEL, 0) == PARADIGM_PTHREAD;
    TlEntityId lock =
        tl_ez_process_get_object(self->thread->model->process, self->run->builder,
                                 is_pthread ? &pthread_lock : &tl_ez_lock_class, get(self, TL_OTF2_OBJECT, 0));
    describe_lock(self, self->type->action == TL_OTF2_ACQUIRE ? TL_EVENT_TAKE : TL_EVENT_GIVE, lock);
}

static const struct {
    void (*apply)(TlOtf2Draft *self);
    size_t min_args; /* checked once for each type, so no handler has to */
    bool needs_name;
    bool is_message;
} actions[TL_OTF2_N_ACTIONS] = {
    [TL_OTF2_ENTER] = { apply_enter, 1, .needs_name = true },
    [TL_OTF2_LEAVE] = { apply_leave, 1, .needs_name = true },
    [TL_OTF2_SEND] = { apply_send, ARG_BYTES + 1, .is_message = true },
    [TL_OTF2_RECEIVE] = { apply_receive, ARG_BYTES + 1, .is_message = true },
    [TL_OTF2_POST_RECEIVE] = { apply_post_receive, 1, .is_message = true },
    [TL_OTF2_FINISH_RECEIVE] = { apply_receive, ARG_REQUEST + 1, .is_message = true },
    [TL_OTF2_START_SEND] = { apply_send, ARG_REQUEST + 1, .is_message = true },
    [TL_OTF2_FINISH_SEND] = { apply_finish_send, 1 },
    [TL_OTF2_CANCEL] = { apply_cancel, 1 },
    [TL_OTF2_COLLECTIVE_BEGIN] = { apply_collective_begin },
    [TL_OTF2_COLLECTIVE_END] = { apply_collective_end, .is_message = true },
    [TL_OTF2_MEASUREMENT] = { apply_measurement, 1 },
    [TL_OTF2_METRIC] = { apply_metric },
    [TL_OTF2_THREAD_BEGIN] = { apply_life },
    [TL_OTF2_THREAD_END] = { apply_life },
    [TL_OTF2_ACQUIRE] = { apply_lock },
    [TL_OTF2_RELEASE] = { apply_lock },
};

void tl_otf2_draft_apply(TlOtf2Draft *self)
{
    tl_ez_thread_live(self->thread->model, self->event.time_ns);
    if (actions[self->type->action].apply != NULL)
        actions[self->type->action].apply(self);
    tl_builder_add_event(self->run->builder, &self->event);
}

/* Types */

static void add_argument(TlOtf2Type *self, TlField *field, uint32_t member)
{
    static const struct {
        const char *name;
        TlOtf2Meaning meaning;
        bool is_address;
    } meanings[] = {
        { "mutex", TL_OTF2_OBJECT, true },  { "lock", TL_OTF2_OBJECT, true },
        { "rwlock", TL_OTF2_OBJECT, true }, { "sem", TL_OTF2_OBJECT, true },
        { "cond", TL_OTF2_OBJECT, true },   { "barrier", TL_OTF2_OBJECT, true },
        { "ptr", TL_OTF2_BLOCK, true },     { "size", TL_OTF2_SIZE },
        { "nmemb", TL_OTF2_COUNT },         { "return_value", TL_OTF2_NEW_BLOCK, true },
        { "ret", TL_OTF2_RESULT },          { "model", TL_OTF2_MODEL },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(meanings) && member == TL_OTF2_NONE; i++) {
        if (strcmp(field->name, meanings[i].name) != 0)
            continue;
        if (self->places[meanings[i].meaning] < 0)
            self->places[meanings[i].meaning] = (int)self->n_args;
        if (meanings[i].is_address && field->format == TL_FIELD_UNSIGNED)
            field->format = TL_FIELD_HEX;
    }
    self->args[self->n_args++] = (TlOtf2Argument){ { g_strdup(field->name), field->format }, member };
}

TlOtf2Type *tl_otf2_type_new(TlBuilder *builder, TlOtf2Action action, const char *name, const TlOtf2Argument *fields,
                             size_t n_fields)
{
    TlOtf2Type *self = g_new(TlOtf2Type, 1);
    *self = (TlOtf2Type){ .action = action, .args = g_new(TlOtf2Argument, n_fields) };
    for (size_t i = 0; i < TL_OTF2_N_MEANINGS; i++)
        self->places[i] = -1;

    TlField shown[TL_OTF2_MAX_FIELDS];
    for (size_t i = 0; i < n_fields; i++) {
        shown[i] = fields[i].field;
        if (shown[i].format != TL_FIELD_TEXT)
            add_argument(self, &shown[i], fields[i].member);
    }
    bool has_name = self->n_args > 0 && self->args[0].field.format == TL_FIELD_ENTITY;
    if (self->n_args < actions[action].min_args || (actions[action].needs_name && !has_name)) {
        tl_otf2_type_free(self);
        return NULL;
    }
    if (actions[action].is_message) {
        tl_builder_add_facts(builder, TL_FACT_FLOWS);
        tl_builder_set_system(builder, "MPI");
    }
    self->id = tl_builder_add_event_type(builder, name, shown, n_fields);
    return self;
}

void tl_otf2_type_free(TlOtf2Type *self)
{
    for (size_t i = 0; i < self->n_args; i++)
        g_free((char *)self->args[i].field.name);
    g_free(self->args);
    g_free(self);
}

#include "tl-classic-interpreter.h"

#include "tl-classic-codes.h"
#include "tl-classic-message.h"
#include "tl-percepio.h"
#include "tl-printf.h"
#include "tl-rtos.h"

#include <glib/gi18n.h>

enum {
    RECORDS_PER_REPORT = 4096,
    CHANNEL_CLASS = TL_CLASSIC_NO_CLASS, /* a channel's handle is its symbol */
};

/* What a handle stands for at the moment. */
typedef struct {
    TlEntityId entity;
    bool is_deleted;
    uint16_t name;
    int16_t priority;
    unsigned n_deletions;
} Owner;

typedef struct {
    TlBuilder *builder;
    const TlClassicImage *image;
    TlRtos *tracker;
    TlClassicMessage message;
    TlEntityId cpu;
    GHashTable *owners; /* by class and handle */
    TlClassicCode codes[TL_CLASSIC_N_CODES];
    uint32_t types[TL_CLASSIC_N_CODES]; /* the builder's, from first use */
    TlManner manners[TL_CLASSIC_N_CODES];
} Interpreter;

static Owner *get_owner(Interpreter *self, unsigned class, unsigned handle)
{
    void *key = GUINT_TO_POINTER(class << 16 | handle);
    Owner *owner = g_hash_table_lookup(self->owners, key);
    if (owner == NULL) {
        bool has_priority = class == TL_CLASSIC_TASK || class == TL_CLASSIC_INTERRUPT;
        owner = g_new0(Owner, 1);
        owner->priority = has_priority ? tl_classic_image_get_priority(self->image, class, handle) : -1;
        g_hash_table_insert(self->owners, key, owner);
    }
    return owner;
}

/* The table has each handle's last name and priority, and the slots have the old ones wherever they changed. So going
 * backwards gives both for every record. */
static void trace_owners_back(Interpreter *self, GArray *records)
{
    for (size_t i = records->len; i > 0; i--) {
        TlClassicRecord *record = &g_array_index(records, TlClassicRecord, i - 1);
        const TlClassicCode *code = &self->codes[record->code];
        if (record->closed_class != TL_CLASSIC_NO_CLASS) {
            Owner *owner = get_owner(self, record->closed_class, record->handle);
            owner->name = record->name;
            if (record->priority >= 0)
                owner->priority = record->priority;
        } else if (code->class != TL_CLASSIC_NO_CLASS) {
            Owner *owner = get_owner(self, code->class, record->handle);
            record->name = owner->name;
            record->priority = owner->priority;
            if (code->role == TL_ROLE_PRIORITY)
                owner->priority = (uint8_t)record->value;
        }
    }
}

/* Entities */

static char *dup_name(const Interpreter *self, TlClassicClass class, const TlClassicRecord *record)
{
    TlClassicText name = tl_classic_image_get_symbol(self->image, record->name);
    if (name.size == 0)
        name = tl_classic_image_get_name(self->image, class, record->handle);
    if (tl_classic_text_is_name(name))
        return g_strndup(name.bytes, name.size);
    const char *label = tl_classic_classes[class].label;
    return label != NULL ? g_strdup_printf("%s %u", label, record->handle) : g_strdup_printf("0x%08x", record->handle);
}

/* A task starts as a plain object, since merely being mentioned gives it no lane. */
static TlEntityId add_entity(Interpreter *self, TlClassicClass class, const TlClassicRecord *record)
{
    g_autofree char *name = dup_name(self, class, record);
    g_autofree char *number = g_strdup_printf("%u", record->handle);
    TlEntityKind kind = class == TL_CLASSIC_TASK ? TL_ENTITY_OBJECT : tl_classic_classes[class].kind;
    TlEntityId id = tl_builder_add_entity(self->builder, kind, name);
    tl_builder_set_id(self->builder, id, number);
    return id;
}

static void make_task(Interpreter *self, TlEntityId id, bool is_created)
{
    const TlEntity *entity = tl_builder_get_entity(self->builder, id);
    if (entity->kind != TL_ENTITY_OBJECT)
        return;
    tl_builder_refine_kind(self->builder, id, TL_ENTITY_TASK);
    tl_builder_set_idle(self->builder, id, tl_percepio_is_idle_name(entity->name));
    tl_percepio_mark_overhead(self->builder, id);
    if (!is_created)
        tl_builder_set_preexisting(self->builder, id);
}

static bool shows_task(TlRole role)
{
    return role == TL_ROLE_CREATE || role == TL_ROLE_READY || role == TL_ROLE_SWITCH || role == TL_ROLE_SUSPEND ||
           role == TL_ROLE_DELETE || role == TL_ROLE_STACK_LEFT;
}

/* A deleted task keeps its handle until it has left its CPU, unless another is created there. */
static TlEntityId get_object(Interpreter *self, const TlClassicCode *code, const TlClassicRecord *record)
{
    if (code->class == TL_CLASSIC_NO_CLASS || (record->handle == 0 && code->class != TL_CLASSIC_INTERRUPT))
        return TL_NO_ENTITY;
    Owner *owner = get_owner(self, code->class, record->handle);
    bool is_created = code->role == TL_ROLE_CREATE;
    if (owner->is_deleted && (is_created || !tl_rtos_is_on_cpu(self->tracker, owner->entity))) {
        bool goes_on = code->class != TL_CLASSIC_TASK && owner->n_deletions >= TL_PERCEPIO_MOST_SEPARATE_OBJECTS;
        *owner = (Owner){ goes_on ? owner->entity : TL_NO_ENTITY, .n_deletions = owner->n_deletions + !goes_on };
    }
    if (owner->entity == TL_NO_ENTITY)
        owner->entity = add_entity(self, code->class, record);
    if (shows_task(code->role))
        make_task(self, owner->entity, is_created);
    owner->is_deleted |= code->kind == TL_EVENT_TASK_END || code->kind == TL_EVENT_OBJECT_DELETE;
    return owner->entity;
}

static TlEntityId get_channel(Interpreter *self, unsigned format)
{
    unsigned symbol = tl_classic_image_get_channel(self->image, format);
    TlClassicText name = tl_classic_image_get_symbol(self->image, symbol);
    if (name.size == 0)
        return TL_NO_ENTITY;
    Owner *owner = get_owner(self, CHANNEL_CLASS, symbol);
    if (owner->entity == TL_NO_ENTITY) {
        g_autofree char *text = g_strndup(name.bytes, name.size);
        owner->entity = tl_builder_add_entity(self->builder, TL_ENTITY_OBJECT, text);
    }
    return owner->entity;
}

/* Events */

static bool is_about_heap(TlEventKind kind)
{
    return kind == TL_EVENT_ALLOCATE || kind == TL_EVENT_FREE || kind == TL_EVENT_ALLOCATION_FAILED;
}

static uint32_t add_type(Interpreter *self, const TlClassicCode *code)
{
    TlField fields[3];
    size_t n_fields = 0;
    if (code->class != TL_CLASSIC_NO_CLASS)
        fields[n_fields++] = (TlField){ tl_classic_classes[code->class].field, TL_FIELD_ENTITY };
    if (code->value.name != NULL)
        fields[n_fields++] = code->value;
    if (is_about_heap(code->kind))
        fields[n_fields++] = (TlField){ "address", TL_FIELD_HEX };

    /* The firmware chooses whether it records these, so only an event shows that it does. */
    bool is_call = code->kind == TL_EVENT_WAIT || code->kind == TL_EVENT_TAKE || code->kind == TL_EVENT_GIVE;
    tl_builder_add_facts(self->builder, (is_about_heap(code->kind) ? TL_FACT_ALLOCATIONS : 0) |
                                            (is_call ? TL_FACT_WAIT_OBJECTS | TL_FACT_LOCKS : 0) |
                                            (code->role == TL_ROLE_READY ? TL_FACT_WAKE_UPS : 0) |
                                            (code->role == TL_ROLE_ISR_BEGIN ? TL_FACT_INTERRUPTS : 0));
    return tl_builder_add_call_type(self->builder, code->name, fields, n_fields,
                                    tl_percepio_find_freertos_call(code->name, false));
}

static void play_role(Interpreter *self, TlRole role, uint32_t value, TlEvent *event)
{
    TlRtos *tracker = self->tracker;
    if (role == TL_ROLE_SWITCH) {
        TlEntityId ended = tl_rtos_switch(tracker, event->object);
        if (ended != TL_NO_ENTITY) {
            event->kind = TL_EVENT_INTERRUPT_LEAVE;
            event->object = ended;
        }
    } else if (role == TL_ROLE_READY) {
        tl_rtos_ready(tracker, event->object);
    } else if (role == TL_ROLE_WAIT) {
        tl_rtos_wait(tracker, false);
    } else if (role == TL_ROLE_SLEEP || role == TL_ROLE_SLEEP_UNTIL) {
        tl_rtos_wait(tracker, false);
        (role == TL_ROLE_SLEEP ? tl_rtos_sleep_for : tl_rtos_sleep_until)(tracker, value);
    } else if (role == TL_ROLE_OS_TICK) {
        tl_rtos_tick(tracker, value);
    } else if (role == TL_ROLE_NOTIFY || event->kind == TL_EVENT_GIVE) {
        tl_rtos_give(tracker, event->object, true); /* a snapshot does not tell which calls come from an interrupt */
    } else if (role == TL_ROLE_PRIORITY) {
        tl_rtos_change_priority(tracker, event->object, (int32_t)event->value);
    } else if (role == TL_ROLE_ISR_BEGIN) {
        tl_rtos_begin_interrupt(tracker, event->object);
    } else if (role == TL_ROLE_ISR_RESUME) {
        event->object = tl_rtos_resume_interrupt(tracker, event->object);
    } else if (role == TL_ROLE_CREATE) {
        tl_rtos_create(tracker, event->object);
    } else if (role == TL_ROLE_SUSPEND) {
        tl_rtos_suspend(tracker, event->object);
    } else if (role == TL_ROLE_DELETE) {
        tl_rtos_delete(tracker, event->object);
    }
}

static void fill_message(Interpreter *self, const TlClassicRecord *record, TlEvent *event)
{
    if (!tl_classic_message_read(&self->message, self->image, record))
        tl_builder_warn(self->builder, tl_classic_locate(self->image, record),
                        _("The text of a message is not in the recorder’s table of symbols. If the table was full, "
                          "raise TRC_CFG_SYMBOL_TABLE_SIZE."));
    event->object = get_channel(self, record->value);
    event->manner |= tl_printf_hides_base(self->message.format->str) ? TL_MANNER_NOT_DECIMAL : 0;
    event->text = self->message.text->str;
    event->text_size = self->message.text->len;
}

static void fill_arguments(const TlClassicCode *code, const TlClassicRecord *record, TlEvent *event, uint64_t *args)
{
    int64_t value = code->value.format == TL_FIELD_SIGNED ? (int32_t)record->value : (int64_t)record->value;
    if (code->role == TL_ROLE_PRIORITY)
        value = record->priority;
    if (code->class != TL_CLASSIC_NO_CLASS)
        args[event->n_args++] = event->object;
    if (code->value.name != NULL)
        args[event->n_args++] = value;
    if (record->has_address)
        args[event->n_args++] = event->detail = record->address;

    if (is_about_heap(code->kind) || code->kind == TL_EVENT_PRIORITY || code->kind == TL_EVENT_STACK_LEFT ||
        code->kind == TL_EVENT_TICK)
        event->value = value;
    else if (code->kind == TL_EVENT_GIVE || code->kind == TL_EVENT_TAKE)
        event->value = TL_LEVEL_BY_ONE;

    /* Older recorders report a failure as an allocation at address 0. */
    if (code->kind == TL_EVENT_ALLOCATE && record->has_address && record->address == 0)
        event->kind = TL_EVENT_ALLOCATION_FAILED;
    if (code->kind == TL_EVENT_PRIORITY && record->priority < 0)
        event->kind = TL_EVENT_OTHER;
}

static void apply(Interpreter *self, const TlClassicRecord *record, int64_t time_ns)
{
    const TlClassicCode *code = &self->codes[record->code];
    if (self->types[record->code] == 0) {
        self->types[record->code] = add_type(self, code);
        self->manners[record->code] = tl_percepio_get_manner(code->name);
    }
    uint64_t args[3];
    TlEvent event = { time_ns, code->kind, self->cpu, .type = self->types[record->code], .args = args, .text = "" };
    event.task = tl_rtos_move_to(self->tracker, time_ns, 0);
    event.manner = self->manners[record->code];
    event.object =
        is_about_heap(code->kind) ? tl_builder_get_unnamed_heap(self->builder) : get_object(self, code, record);
    if (record->priority >= 0)
        tl_builder_set_priority(self->builder, event.object, time_ns, record->priority);
    fill_arguments(code, record, &event, args);
    if (code->role == TL_ROLE_MESSAGE)
        fill_message(self, record, &event);
    play_role(self, code->role, record->value, &event);
    tl_builder_add_event(self->builder, &event);
}

bool tl_classic_interpret(TlDecoding *decoding, const TlClassicImage *image, GArray *records, uint64_t frequency_hz,
                          GError **error)
{
    Interpreter self = {
        .builder = decoding->builder,
        .image = image,
        .tracker = tl_rtos_new(decoding->builder, (TlRtosKernel){ .n_cores = 1 }),
        .message = tl_classic_message_new(),
        .cpu = tl_builder_get_cpu(decoding->builder, 0),
        .owners = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    tl_classic_list_codes(self.codes);
    trace_owners_back(&self, records);

    bool goes_on = true;
    for (size_t i = 0; i < records->len && goes_on; i++) {
        const TlClassicRecord *record = &g_array_index(records, TlClassicRecord, i);
        if (record->closed_class == TL_CLASSIC_NO_CLASS)
            apply(&self, record, tl_time_from_ticks(record->ticks, frequency_hz));
        goes_on = (i + 1) % RECORDS_PER_REPORT != 0 || tl_decoding_keep_going(decoding, -1, error);
    }
    g_hash_table_unref(self.owners);
    tl_classic_message_clear(&self.message);
    tl_rtos_free(self.tracker);
    return goes_on;
}

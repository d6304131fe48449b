/* Cores: their numbers, and who holds each. A core holds at most one task, and a stack of interrupts above it. */
#include "tl-btf-system-private.h"

#include <glib/gi18n.h>

enum {
    MAX_NESTED_INTERRUPTS = 256,
};

static int compare_texts(TlSlice a, TlSlice b)
{
    int order = memcmp(a.data, b.data, MIN(a.size, b.size));
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

/* By the name without its last digits, then by those as a number. */
static int compare_names(TlSlice a, TlSlice b)
{
    TlSlice a_digits = tl_slice_get_last_digits(a);
    TlSlice b_digits = tl_slice_get_last_digits(b);
    int order = compare_texts((TlSlice){ a.data, a.size - a_digits.size }, (TlSlice){ b.data, b.size - b_digits.size });
    if (order != 0)
        return order;
    a_digits = tl_slice_strip_zeros(a_digits);
    b_digits = tl_slice_strip_zeros(b_digits);
    if (a_digits.size != b_digits.size)
        return a_digits.size < b_digits.size ? -1 : 1;
    return compare_texts(a_digits, b_digits);
}

/* Moves the later cores up at once, so that every snapshot has the numbers right. */
static void number_core(TlBtfSystem *self, TlBtfCore *core)
{
    guint number = self->cores->len;
    if (number < TL_MAX_CPUS) {
        for (; number > 0; number--) {
            const TlBtfCore *other = self->cores->pdata[number - 1];
            if (compare_names(other->name->text, core->name->text) <= 0)
                break;
            tl_builder_set_cpu_number(self->builder, other->entity, number);
        }
        g_ptr_array_insert(self->cores, (int)number, core);
    }
    tl_builder_set_cpu_number(self->builder, core->entity, number);
}

TlBtfCore *tl_btf_get_core(TlBtfSystem *self, TlBtfName *name)
{
    if (name->core == NULL) {
        name->core = tl_arena_alloc(self->arena, sizeof *name->core);
        name->core->name = name;
        name->core->entity = tl_builder_add_entity(self->builder, TL_ENTITY_CPU, name->text.data);
        number_core(self, name->core);
    }
    return name->core;
}

TlBtfCore *tl_btf_get_default_core(TlBtfSystem *self)
{
    return tl_btf_get_core(self, tl_btf_names_get(self->names, tl_slice("Core_0")));
}

void tl_btf_add_declared_cores(TlBtfSystem *self)
{
    for (guint i = 0; i < self->declared_cores->len && self->dialect != TL_BTF_DIALECT_FREERTOS; i++)
        tl_btf_get_core(self, self->declared_cores->pdata[i]);
    g_ptr_array_set_size(self->declared_cores, 0);
}

/* FreeRTOS-BTF-Trace declares cores that it does not have, and without its header only a task's event reveals it. */
TlEntityId tl_btf_apply_core_event(TlBtfSystem *self, const TlBtfRecord *record, TlEvent *event)
{
    TlBtfName *name = record->body.target;
    if (self->is_dialect_settled || name->core != NULL)
        return event->cpu = tl_btf_get_core(self, name)->entity;
    if (!name->is_declared_core)
        g_ptr_array_add(self->declared_cores, name);
    name->is_declared_core = true;
    return tl_btf_get_object(self, name, TL_ENTITY_OBJECT);
}

static TlBtfInstance *get_top(const TlBtfCore *core)
{
    return core->interrupts.tail != NULL ? core->interrupts.tail->data : core->task;
}

TlEntityId tl_btf_core_get_holder(const TlBtfCore *core)
{
    const TlBtfInstance *top = get_top(core);
    return top != NULL ? top->process->entity : TL_NO_ENTITY;
}

static void show_core(TlBtfSystem *self, const TlBtfCore *core)
{
    TlBtfInstance *top = get_top(core);
    TlState state = core->is_known ? TL_STATE_IDLE : TL_STATE_UNKNOWN;
    if (top != NULL) {
        tl_btf_count_instance(self, top, top->state);
        state = top->process->is_interrupt ? TL_STATE_IRQ : TL_STATE_RUNNING;
    }
    tl_builder_set_cpu_state(self->builder, core->entity, self->now_ns, state, tl_btf_core_get_holder(core));
}

void tl_btf_visit_core(TlBtfSystem *self, TlBtfCore *core, TlBtfProcess *process)
{
    process->latest_core = core;
    if (!core->is_known && !process->is_interrupt) {
        core->is_known = true;
        show_core(self, core);
    }
}

static void leave_core(TlBtfSystem *self, TlBtfInstance *instance)
{
    if (instance->stacked_on != NULL)
        g_queue_unlink(&g_steal_pointer(&instance->stacked_on)->stacked, &instance->core_link);
    TlBtfCore *core = g_steal_pointer(&instance->core);
    if (core == NULL)
        return;

    if (core->task == instance)
        core->task = NULL;
    else
        g_queue_unlink(&core->interrupts, &instance->core_link);
    if (instance->is_overtaken)
        g_queue_push_head_link(&instance->process->instances, &instance->process_link);
    instance->is_overtaken = false;
    show_core(self, core);
}

void tl_btf_put_off_core(TlBtfSystem *self, TlBtfInstance *instance, TlState state)
{
    leave_core(self, instance);
    instance->state = state;
    instance->changed_ns = self->now_ns;
    instance->is_pushed_off = false;
    tl_btf_count_instance(self, instance, state);
}

static void push_off(TlBtfSystem *self, TlBtfInstance *instance)
{
    TlBtfCore *core = instance->core;
    TlState state = instance->state == TL_STATE_POLLING ? TL_STATE_PARKING : TL_STATE_READY;
    tl_btf_put_off_core(self, instance, self->dialect == TL_BTF_DIALECT_FREERTOS ? TL_STATE_WAITING : state);
    instance->is_pushed_off = true;
    if (self->dialect == TL_BTF_DIALECT_PARALLELLA && !instance->process->is_interrupt) {
        instance->stacked_on = core;
        g_queue_push_tail_link(&core->stacked, &instance->core_link);
    }
}

static void put_task(TlBtfSystem *self, TlBtfInstance *instance, TlBtfCore *core)
{
    if (core->task != NULL)
        push_off(self, core->task);
    core->task = instance;
    if (core->interrupts.length > 0)
        tl_btf_count_instance(self, instance, TL_STATE_INTERRUPTED);
}

static void put_interrupt(TlBtfSystem *self, TlBtfInstance *instance, TlBtfCore *core)
{
    if (core->interrupts.length == MAX_NESTED_INTERRUPTS) {
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, self->place,
                         _("More than 256 interrupts were nested on one core; the outermost is shown as preempted."));
        push_off(self, core->interrupts.head->data);
    }
    TlBtfInstance *covered = get_top(core);
    if (covered != NULL)
        tl_btf_count_instance(self, covered, TL_STATE_INTERRUPTED);
    g_queue_push_tail_link(&core->interrupts, &instance->core_link);
}

void tl_btf_put_on_core(TlBtfSystem *self, TlBtfInstance *instance, TlBtfCore *core, TlState state)
{
    leave_core(self, instance);
    instance->core = core;
    instance->is_pushed_off = false;
    instance->state = state;
    if (instance->process->is_interrupt)
        put_interrupt(self, instance, core);
    else
        put_task(self, instance, core);
    show_core(self, core);
}

void tl_btf_forget_core(TlBtfSystem *self, TlBtfCore *core)
{
    core->is_known = false;
    for (TlBtfInstance *top; (top = get_top(core)) != NULL;)
        tl_btf_put_off_core(self, top, TL_STATE_READY);
    show_core(self, core);
}

void tl_btf_unstack_task(TlBtfSystem *self, TlBtfCore *core)
{
    if (core->task == NULL && core->stacked.tail != NULL)
        tl_btf_put_on_core(self, core->stacked.tail->data, core, TL_STATE_RUNNING);
}

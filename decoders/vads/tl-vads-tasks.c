#include "tl-vads-tasks.h"

struct TlVadsTasks {
    TlBuilder *builder;
    TlSymbols *symbols;
    bool is_distributed;
    int64_t now_ns;
    GTree *tasks;
    GPtrArray *due; /* those without a lane whose state was set at `now_ns` */
    GString *name;
};

TlVadsTasks *tl_vads_tasks_new(TlBuilder *builder, TlSymbols *symbols, bool is_distributed)
{
    TlVadsTasks self = { builder,           symbols,           is_distributed, 0, tl_vads_map_new(g_free),
                         g_ptr_array_new(), g_string_new(NULL) };
    return g_memdup2(&self, sizeof self);
}

void tl_vads_tasks_free(TlVadsTasks *self)
{
    g_tree_unref(self->tasks);
    g_ptr_array_unref(self->due);
    g_string_free(self->name, TRUE);
    g_free(self);
}

static GString *begin_name(TlVadsTasks *self, const TlVadsTask *task)
{
    g_string_truncate(self->name, 0);
    if (self->is_distributed)
        g_string_printf(self->name, "node %u ", (unsigned)task->key.major);
    return self->name;
}

TlVadsTask *tl_vads_tasks_get(TlVadsTasks *self, unsigned program, uint64_t number)
{
    if (number < 1 || number > TL_VADS_MAX_TASK)
        return NULL;
    TlVadsTask *task = tl_vads_map_get(self->tasks, program, number, sizeof *task);
    if (task->entity != TL_NO_ENTITY)
        return task;
    g_string_append_printf(begin_name(self, task), "task %u", (unsigned)number);
    task->entity = tl_builder_add_entity(self->builder, TL_ENTITY_OBJECT, self->name->str);
    g_autofree char *id = self->is_distributed ? g_strdup_printf("%u.%u", program, (unsigned)number)
                                               : g_strdup_printf("%u", (unsigned)number);
    tl_builder_set_id(self->builder, task->entity, id);
    return task;
}

static void add_lane(TlVadsTasks *self, TlVadsTask *task)
{
    task->has_lane = true;
    tl_builder_refine_kind(self->builder, task->entity, TL_ENTITY_TASK);
    if (!task->is_created)
        tl_builder_set_preexisting(self->builder, task->entity);
    tl_builder_set_task_state(self->builder, task->entity, self->now_ns, task->state);
    if (task->has_priority)
        tl_builder_set_priority(self->builder, task->entity, self->now_ns, task->priority);
}

void tl_vads_tasks_move_to(TlVadsTasks *self, int64_t time_ns)
{
    while (time_ns > self->now_ns && self->due->len > 0) {
        TlVadsTask *task = g_ptr_array_remove_index(self->due, self->due->len - 1);
        task->is_due = false;
        if (task->state != TL_STATE_NONE)
            add_lane(self, task);
    }
    self->now_ns = time_ns;
}

void tl_vads_tasks_set_state(TlVadsTasks *self, TlVadsTask *task, TlState state)
{
    if (task == NULL || task->state == state)
        return;
    task->state = state;
    task->since_ns = self->now_ns;
    if (task->has_lane) {
        tl_builder_set_task_state(self->builder, task->entity, self->now_ns, state);
    } else if (!task->is_due) {
        task->is_due = true;
        g_ptr_array_add(self->due, task);
    }
}

void tl_vads_tasks_set_priority(TlVadsTasks *self, TlVadsTask *task, int32_t priority)
{
    if (task == NULL)
        return;
    task->has_priority = true;
    task->priority = priority;
    tl_builder_set_priority(self->builder, task->entity, self->now_ns, priority);
}

void tl_vads_tasks_set_name_address(TlVadsTasks *self, TlVadsTask *task, uint64_t address)
{
    if (task == NULL || address == 0)
        return;
    GString *name = begin_name(self, task);
    const char *text = tl_symbols_get_string(self->symbols, address);
    if (text != NULL && text[0] != '\0')
        g_string_append(name, text);
    else if (!tl_symbols_append_name(self->symbols, address, name))
        return;
    task->has_own_name = true;
    tl_builder_set_name(self->builder, task->entity, name->str);
}

void tl_vads_tasks_set_start_address(TlVadsTasks *self, TlVadsTask *task, uint64_t address)
{
    if (task == NULL || address == 0 || task->has_own_name || task->has_start)
        return;
    task->has_start = true;
    if (tl_symbols_append_name(self->symbols, address, begin_name(self, task)))
        tl_builder_set_name(self->builder, task->entity, self->name->str);
}

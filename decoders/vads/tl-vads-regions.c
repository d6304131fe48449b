#include "tl-vads-regions.h"

typedef struct {
    TlEntityId region;
    unsigned depth;
    int64_t start_ns;
} Call;

typedef struct {
    TlVadsKey key; /* the entity of the task, and the family */
    const TlVadsTask *task;
    GArray *calls;
} Stack;

static void free_stack(void *data)
{
    Stack *stack = data;
    g_array_unref(stack->calls);
    g_free(stack);
}

TlVadsRegions tl_vads_regions_new(TlBuilder *builder)
{
    return (TlVadsRegions){ builder, tl_vads_map_new(free_stack) };
}

void tl_vads_regions_clear(TlVadsRegions *self)
{
    g_tree_unref(self->stacks);
}

static GArray *get_calls(TlVadsRegions *self, const TlVadsTask *task, TlEntityId family)
{
    Stack *stack = tl_vads_map_get(self->stacks, task->entity, family, sizeof *stack);
    if (stack->calls == NULL) {
        stack->task = task;
        stack->calls = g_array_new(FALSE, FALSE, sizeof(Call));
    }
    return stack->calls;
}

void tl_vads_regions_open(TlVadsRegions *self, const TlVadsTask *task, TlEntityId family, TlEntityId region,
                          int64_t time_ns)
{
    Call call = { region, tl_builder_open_region(self->builder, task->entity, time_ns, region, TL_REGION_ENTERED),
                  time_ns };
    g_array_append_val(get_calls(self, task, family), call);
}

TlEntityId tl_vads_regions_close(TlVadsRegions *self, const TlVadsTask *task, TlEntityId family, int64_t time_ns)
{
    GArray *calls = get_calls(self, task, family);
    if (calls->len == 0)
        return TL_NO_ENTITY;
    Call call = g_array_index(calls, Call, calls->len - 1);
    g_array_set_size(calls, calls->len - 1);
    tl_builder_close_region(self->builder, task->entity, call.depth, time_ns);
    return call.region;
}

void tl_vads_regions_finish(TlVadsRegions *self, int64_t end_ns)
{
    for (GTreeNode *node = g_tree_node_first(self->stacks); node != NULL; node = g_tree_node_next(node)) {
        const Stack *stack = g_tree_node_value(node);
        const TlVadsTask *task = stack->task;
        for (size_t i = 0; i < stack->calls->len; i++) {
            const Call *call = &g_array_index(stack->calls, Call, i);
            int64_t time_ns = task->state == TL_STATE_NONE ? MAX(task->since_ns, call->start_ns) : end_ns;
            tl_builder_abandon_region(self->builder, task->entity, call->depth, time_ns);
        }
    }
}

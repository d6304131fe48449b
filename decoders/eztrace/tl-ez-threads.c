#include "tl-ez-threads.h"

#include <glib/gi18n.h>
#include <inttypes.h>

enum {
    /* A program may have a mutex in each of millions of nodes. That must not use up the entities. */
    MAX_ENTITIES_FOR_OBJECTS = TL_MAX_ENTITIES / 4,
};

struct TlEzFrame {
    TlEntityId key;
    TlState state;
    TlEzMeeting meeting;
    int64_t start_ns;
};

typedef struct {
    uint64_t address;
    const TlEzObjectClass *object_class;
} ObjectKey;

static gboolean are_same_object(const void *a, const void *b)
{
    const ObjectKey *first = a;
    const ObjectKey *second = b;
    return first->address == second->address && first->object_class == second->object_class;
}

TlEzProcess *tl_ez_process_new(size_t index, const char *name, TlEntityId *collectives)
{
    TlEzProcess *self = g_new0(TlEzProcess, 1);
    self->index = index;
    self->collectives = collectives;
    self->name = g_strdup(name);
    self->objects = g_hash_table_new_full(g_int64_hash, are_same_object, g_free, NULL);
    self->counter_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return self;
}

void tl_ez_process_free(TlEzProcess *self)
{
    g_hash_table_unref(self->objects);
    g_hash_table_unref(self->counter_names);
    g_free(self->name);
    g_free(self);
}

TlEntityId tl_ez_process_get_heap(TlEzProcess *self, TlBuilder *builder)
{
    if (self->heap == TL_NO_ENTITY) {
        self->heap = tl_builder_add_entity(builder, TL_ENTITY_HEAP, "Heap");
        tl_builder_set_parent(builder, self->heap, self->entity);
        tl_builder_add_facts(builder, TL_FACT_ALLOCATIONS);
    }
    return self->heap;
}

TlEntityId tl_ez_process_get_object(TlEzProcess *self, TlBuilder *builder, const TlEzObjectClass *object_class,
                                    uint64_t address)
{
    ObjectKey key = { address, object_class };
    TlEntityId object = GPOINTER_TO_UINT(g_hash_table_lookup(self->objects, &key));
    if (object != TL_NO_ENTITY)
        return object;
    if (tl_builder_get_n_entities(builder) >= MAX_ENTITIES_FOR_OBJECTS) {
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The trace has too many locks to tell apart; later ones have no name."));
        return TL_NO_ENTITY;
    }

    g_autofree char *id = g_strdup_printf("0x%" PRIx64, address);
    g_autofree char *name = g_strconcat(object_class->noun, " ", id, NULL);
    object = tl_builder_add_entity(builder, object_class->kind, name);
    tl_builder_set_id(builder, object, id);
    tl_builder_add_flags(builder, object, object_class->flags);
    tl_builder_set_parent(builder, object, self->entity);
    tl_builder_add_facts(builder, TL_FACT_WAIT_OBJECTS | (object_class->kind == TL_ENTITY_MUTEX ? TL_FACT_LOCKS : 0));
    g_hash_table_insert(self->objects, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(object));
    return object;
}

/* These show nothing of the program's other locks, so they add no fact. */
static TlEntityId get_meeting_place(TlEzProcess *self, TlBuilder *builder, TlEzMeeting meeting)
{
    static const TlEzObjectClass classes[TL_EZ_N_MEETINGS] = {
        [TL_EZ_MEETS_SENDER] = { "MPI messages", TL_ENTITY_OBJECT, TL_ENTITY_IS_INBOX },
        [TL_EZ_MEETS_RANKS] = { "MPI collectives", TL_ENTITY_OBJECT, TL_ENTITY_IS_BARRIER },
        [TL_EZ_MEETS_TEAM] = { "OpenMP barriers", TL_ENTITY_OBJECT, TL_ENTITY_IS_BARRIER },
        [TL_EZ_MEETS_HOLDER] = { "Unnamed locks", TL_ENTITY_OBJECT, TL_ENTITY_IS_STALL },
        [TL_EZ_MEETS_CRITICAL] = { "OpenMP critical section", TL_ENTITY_MUTEX, TL_ENTITY_IS_LOCK },
    };
    if (meeting == TL_EZ_MEETS_NOBODY || meeting == TL_EZ_IS_IN_CRITICAL)
        return TL_NO_ENTITY;
    bool is_shared = meeting == TL_EZ_MEETS_RANKS;
    TlEntityId *object = is_shared ? self->collectives : &self->meeting_places[meeting];
    if (*object == TL_NO_ENTITY) {
        g_autofree char *name = g_strdup_printf("%s (%s)", classes[meeting].noun, self->name);
        *object = tl_builder_add_entity(builder, classes[meeting].kind, is_shared ? classes[meeting].noun : name);
        tl_builder_add_flags(builder, *object, classes[meeting].flags);
        tl_builder_set_parent(builder, *object, is_shared ? TL_NO_ENTITY : self->entity);
    }
    return *object;
}

TlEzThread *tl_ez_thread_new(TlBuilder *builder, TlEzProcess *process, const char *name, const char *id)
{
    if (process->entity == TL_NO_ENTITY)
        process->entity = tl_builder_add_entity(builder, TL_ENTITY_PROCESS, process->name);
    TlEzThread *self = g_new0(TlEzThread, 1);
    self->builder = builder;
    self->process = process;
    self->link.data = self;
    if (name == NULL)
        return self;
    self->task = tl_builder_add_entity(builder, TL_ENTITY_TASK, name);
    tl_builder_set_id(builder, self->task, id);
    tl_builder_set_parent(builder, self->task, process->entity);
    return self;
}

void tl_ez_thread_free(TlEzThread *self)
{
    g_clear_pointer(&self->n_open, g_hash_table_unref);
    g_free(self->frames);
    g_free(self);
}

/* Brings the lane of the thread’s CPU up to date, with the thread there in @state. A CPU is never idle, since other
 * programs are not traced. */
static void update_cpu(TlEzThread *self, int64_t time_ns, TlState state)
{
    TlEzCpu *cpu = self->cpu;
    if (cpu == NULL)
        return;
    if (self->queue != NULL)
        g_queue_unlink(self->queue, &self->link);
    self->queue = state == TL_STATE_RUNNING ? &cpu->running : state == TL_STATE_SYSCALL ? &cpu->in_syscall : NULL;
    if (self->queue != NULL)
        g_queue_push_head_link(self->queue, &self->link);

    const TlEzThread *holder = g_queue_peek_head(cpu->running.length > 0 ? &cpu->running : &cpu->in_syscall);
    tl_builder_set_cpu_state(self->builder, cpu->entity, time_ns, holder != NULL ? holder->state : TL_STATE_UNKNOWN,
                             holder != NULL ? holder->task : TL_NO_ENTITY);
}

static void set_state(TlEzThread *self, int64_t time_ns, TlState state)
{
    if (state == self->state)
        return;
    self->state = state;
    tl_builder_set_task_state(self->builder, self->task, time_ns, state);
    update_cpu(self, time_ns, state);
}

static void enter_frame(TlEzThread *self, int64_t time_ns, const struct TlEzFrame *frame)
{
    TlEntityId object = get_meeting_place(self->process, self->builder, frame->meeting);
    if (object != TL_NO_ENTITY && self->state != TL_STATE_BLOCKED)
        tl_builder_set_awaited(self->builder, self->task, object);
    set_state(self, time_ns, frame->state);
}

void tl_ez_thread_live(TlEzThread *self, int64_t time_ns)
{
    if (self->state == TL_STATE_NONE)
        set_state(self, time_ns, TL_STATE_RUNNING);
}

void tl_ez_thread_move(TlEzThread *self, int64_t time_ns, TlEzCpu *cpu)
{
    if (cpu != self->cpu)
        update_cpu(self, time_ns, TL_STATE_NONE);
    self->cpu = cpu;
    update_cpu(self, time_ns, self->state);
}

void tl_ez_thread_open(TlEzThread *self, int64_t time_ns, TlEntityId region, TlEntityId key, TlState state,
                       TlEzMeeting meeting)
{
    if (self->depth == self->capacity) {
        self->capacity = MAX(8, self->capacity * 2);
        self->frames = g_renew(struct TlEzFrame, self->frames, self->capacity);
    }
    self->frames[self->depth] =
        (struct TlEzFrame){ key, state != TL_STATE_NONE ? state : self->state, meeting, time_ns };
    enter_frame(self, time_ns, &self->frames[self->depth++]);
    tl_builder_open_region(self->builder, self->task, time_ns, region, TL_REGION_ENTERED);
}

TlEntityId tl_ez_thread_get_innermost_key(const TlEzThread *self)
{
    return self->depth > 0 ? self->frames[self->depth - 1].key : TL_NO_ENTITY;
}

static size_t add_to_count(TlEzThread *self, TlEntityId key, int change)
{
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(self->n_open, GUINT_TO_POINTER(key))) + change;
    if (change != 0)
        g_hash_table_insert(self->n_open, GUINT_TO_POINTER(key), GSIZE_TO_POINTER(count));
    return count;
}

/* Nearly always the innermost region is the one. For the rest, each frame is counted at most once, so that many
 * closings of what is not open do not each scan a deep stack. */
static bool is_open(TlEzThread *self, TlEntityId key)
{
    if (self->depth == 0 || tl_ez_thread_get_innermost_key(self) == key)
        return self->depth > 0;
    if (self->n_open == NULL)
        self->n_open = g_hash_table_new(NULL, NULL);
    for (; self->n_counted < self->depth; self->n_counted++)
        add_to_count(self, self->frames[self->n_counted].key, 1);
    return add_to_count(self, key, 0) > 0;
}

/* Where no wait for it is recorded, the region covers that too, and there is no lock. */
static void leave_critical_section(TlEzThread *self, const struct TlEzFrame *frame, int64_t time_ns)
{
    TlEntityId lock = self->process->meeting_places[TL_EZ_MEETS_CRITICAL];
    if (lock != TL_NO_ENTITY)
        tl_builder_add_hold(self->builder, lock, self->task, (TlRange){ frame->start_ns, time_ns });
    else
        tl_builder_add_flags(self->builder, frame->key, TL_ENTITY_HIDES_WAITS);
}

static TlEntityId pop(TlEzThread *self, int64_t time_ns, bool has_exit)
{
    const struct TlEzFrame *frame = &self->frames[--self->depth];
    TlEntityId key = frame->key;
    if (frame->meeting == TL_EZ_IS_IN_CRITICAL)
        leave_critical_section(self, frame, time_ns);
    if (self->n_counted > self->depth) {
        self->n_counted = self->depth;
        add_to_count(self, key, -1);
    }
    (has_exit ? tl_builder_close_region : tl_builder_cut_region)(self->builder, self->task,
                                                                 MIN(self->depth, TL_MAX_REGION_DEPTH), time_ns);
    return key;
}

void tl_ez_thread_close(TlEzThread *self, int64_t time_ns, TlEntityId key)
{
    if (!is_open(self, key))
        return;
    while (pop(self, time_ns, true) != key)
        continue;
    if (self->depth > 0)
        enter_frame(self, time_ns, &self->frames[self->depth - 1]);
    else
        set_state(self, time_ns, TL_STATE_RUNNING);
}

void tl_ez_thread_end(TlEzThread *self, int64_t time_ns, bool ends_calls)
{
    while (self->depth > 0)
        pop(self, time_ns, ends_calls);
    set_state(self, time_ns, TL_STATE_NONE);
}

void tl_ez_thread_abandon(TlEzThread *self, int64_t time_ns)
{
    for (size_t depth = MIN(self->depth, TL_MAX_REGION_DEPTH); depth > 0; depth--)
        tl_builder_abandon_region(self->builder, self->task, depth - 1, time_ns);
    tl_ez_thread_end(self, time_ns, true);
}

#include "tl-ctf-threads.h"

#include "tl-ctf-table.h"

#include <inttypes.h>

typedef struct {
    uint64_t pid;
    TlEntityId entity;
} Process;

void tl_ctf_threads_init(TlCtfThreads *self, TlBuilder *builder)
{
    *self = (TlCtfThreads){ builder, tl_ctf_table_new(g_free), tl_ctf_table_new(g_free) };
}

void tl_ctf_threads_finish(TlCtfThreads *self, int64_t end_ns)
{
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, self->threads);
    for (void *thread; g_hash_table_iter_next(&threads, &thread, NULL);)
        tl_ctf_thread_leave_call(self, thread, end_ns, false);
    g_hash_table_unref(self->threads);
    g_hash_table_unref(self->processes);
}

/* Its number is its name until it gets one. */
static TlEntityId add_numbered(TlCtfThreads *self, TlEntityKind kind, uint64_t number)
{
    char digits[24];
    g_snprintf(digits, sizeof digits, "%" PRId64, (int64_t)number);
    TlEntityId entity = tl_builder_add_entity(self->builder, kind, digits);
    tl_builder_set_id(self->builder, entity, digits);
    return entity;
}

TlCtfThread *tl_ctf_threads_get(TlCtfThreads *self, uint64_t tid)
{
    if (tid == 0)
        return NULL;
    TlCtfThread *thread = tl_ctf_table_get(self->threads, tid, sizeof *thread);
    if (thread->task == TL_NO_ENTITY)
        thread->task = add_numbered(self, TL_ENTITY_TASK, tid);
    return thread;
}

TlCtfThread *tl_ctf_threads_find(const TlCtfThreads *self, uint64_t tid)
{
    return tl_ctf_table_find(self->threads, tid);
}

void tl_ctf_thread_set_state(TlCtfThreads *self, TlCtfThread *thread, int64_t time_ns, TlState state)
{
    if (thread == NULL)
        return;
    thread->state = state;
    tl_builder_set_task_state(self->builder, thread->task, time_ns, state);
}

/* A process is named after the thread that has its id, unless that id has since gone to another process’s thread. */
static void name_process(TlCtfThreads *self, const Process *process, const TlCtfThread *leader)
{
    if (process != NULL && leader != NULL && (leader->pid == 0 || leader->pid == leader->tid))
        tl_builder_set_name(self->builder, process->entity, tl_builder_get_entity(self->builder, leader->task)->name);
}

void tl_ctf_thread_set_name(TlCtfThreads *self, TlCtfThread *thread, const char *name)
{
    if (thread == NULL || name == NULL || name[0] == '\0')
        return;
    thread->has_name = true;
    if (strcmp(tl_builder_get_entity(self->builder, thread->task)->name, name) == 0)
        return;
    tl_builder_set_name(self->builder, thread->task, name);
    name_process(self, tl_ctf_table_find(self->processes, thread->tid), thread);
}

void tl_ctf_thread_set_process(TlCtfThreads *self, TlCtfThread *thread, uint64_t pid)
{
    if (thread == NULL || pid == 0 || pid == thread->pid)
        return;
    Process *process = tl_ctf_table_get(self->processes, pid, sizeof *process);
    if (process->entity == TL_NO_ENTITY)
        process->entity = add_numbered(self, TL_ENTITY_PROCESS, pid);
    thread->pid = pid;
    tl_builder_set_parent(self->builder, thread->task, process->entity);
    name_process(self, process, tl_ctf_threads_find(self, pid));
}

void tl_ctf_thread_enter_call(TlCtfThreads *self, TlCtfThread *thread, int64_t time_ns, TlEntityId call, bool counts)
{
    if (thread == NULL)
        return;
    tl_ctf_thread_leave_call(self, thread, time_ns, false);
    thread->is_in_call = true;
    thread->call_counts = counts;
    thread->call = call;
    thread->call_depth = tl_builder_open_region(self->builder, thread->task, time_ns, call, TL_REGION_ENTERED);
}

TlEntityId tl_ctf_thread_leave_call(TlCtfThreads *self, TlCtfThread *thread, int64_t time_ns, bool has_returned)
{
    if (thread == NULL || !thread->is_in_call)
        return TL_NO_ENTITY;
    thread->is_in_call = false;
    if (has_returned && thread->call_counts)
        tl_builder_close_region(self->builder, thread->task, thread->call_depth, time_ns);
    else
        tl_builder_abandon_region(self->builder, thread->task, thread->call_depth, time_ns);
    return thread->call;
}

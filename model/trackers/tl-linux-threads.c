/* What is kept of each thread: its name, process, state and priority. */
#include "tl-id-table.h"
#include "tl-linux-private.h"

#include <inttypes.h>

enum {
    MAX_PRIORITIES = 141, /* all that Linux has */
};

typedef struct {
    int32_t priority;
    int64_t ns;
} PriorityTime;

static void free_thread(void *thread)
{
    g_clear_pointer(&((TlLinuxThread *)thread)->priority_times, g_array_unref);
    g_clear_pointer(&((TlLinuxThread *)thread)->marks, g_array_unref);
    g_free(thread);
}

void tl_linux_init_threads(TlLinux *self)
{
    self->threads = tl_id_table_new(free_thread);
    self->processes = tl_id_table_new(g_free);
}

/* Its number is its name until it gets one. */
static TlEntityId add_numbered(TlLinux *self, TlEntityKind kind, uint64_t number)
{
    char digits[24];
    g_snprintf(digits, sizeof digits, "%" PRId64, (int64_t)number);
    TlEntityId entity = tl_builder_add_entity(self->builder, kind, digits);
    tl_builder_set_id(self->builder, entity, digits);
    return entity;
}

TlLinuxThread *tl_linux_get_thread_as(TlLinux *self, uint64_t tid, bool is_born)
{
    if (tid == 0)
        return NULL;
    TlLinuxThread *thread = tl_id_table_get(self->threads, tid, sizeof *thread);
    if (thread->task == TL_NO_ENTITY) {
        thread->task = add_numbered(self, TL_ENTITY_TASK, tid);
        thread->priority = thread->run_priority = TL_LINUX_NO_PRIORITY;
        thread->priority_call_ns = TL_TIME_MIN;
        if (!is_born)
            tl_builder_set_preexisting(self->builder, thread->task);
    }
    return self->recent_threads[tid % G_N_ELEMENTS(self->recent_threads)] = thread;
}

TlLinuxThread *tl_linux_get_thread(TlLinux *self, uint64_t tid)
{
    TlLinuxThread *recent = self->recent_threads[tid % G_N_ELEMENTS(self->recent_threads)];
    return recent != NULL && recent->tid == tid ? recent : tl_linux_get_thread_as(self, tid, false);
}

/* On a CPU that is not recorded it may have run at once. */
static void end_absence(TlLinux *self, TlLinuxThread *thread)
{
    if (thread->target >= self->cpus->len || self->cpus->pdata[thread->target] == NULL)
        tl_builder_forget_readiness(self->builder, thread->task);
    thread->is_sent_away = false;
}

void tl_linux_set_state(TlLinux *self, TlLinuxThread *thread, TlState state)
{
    if (thread == NULL)
        return;
    if (G_UNLIKELY(thread->is_sent_away) && state != TL_STATE_READY)
        end_absence(self, thread);
    if (thread->sleeps_in != NULL && state != TL_STATE_BLOCKED)
        tl_linux_end_futex_sleep(self, thread);
    if (thread->state == TL_STATE_RUNNING)
        thread->user_ns += self->event->time_ns - thread->state_ns;
    thread->state_ns = self->event->time_ns;
    thread->state = state;
    tl_builder_set_task_state(self->builder, thread->task, self->event->time_ns, state);
}

/* Names and processes */

/* A process is named after the thread that has its id, unless that id has since gone to another process’s thread. */
static void name_process(TlLinux *self, const TlLinuxProcess *process, const TlLinuxThread *leader)
{
    if (process != NULL && leader != NULL && (leader->process == NULL || leader->process == process))
        tl_builder_set_name(self->builder, process->entity, tl_builder_get_entity(self->builder, leader->task)->name);
}

void tl_linux_set_name(TlLinux *self, TlLinuxThread *thread, const char *name)
{
    if (thread == NULL || name == NULL || name[0] == '\0')
        return;
    thread->has_name = true;
    if (strcmp(tl_builder_get_entity(self->builder, thread->task)->name, name) == 0)
        return;
    tl_builder_set_name(self->builder, thread->task, name);
    name_process(self, tl_id_table_find(self->processes, thread->tid), thread);
}

void tl_linux_rename(TlLinux *self, uint64_t tid, const char *name)
{
    tl_linux_set_name(self, tl_linux_get_thread(self, tid), name);
}

void tl_linux_name_if_nameless(TlLinux *self, uint64_t tid, const char *name)
{
    TlLinuxThread *thread = tl_id_table_find(self->threads, tid);
    if (thread != NULL && !thread->has_name)
        tl_linux_set_name(self, thread, name);
}

void tl_linux_set_process(TlLinux *self, uint64_t tid, uint64_t pid)
{
    TlLinuxThread *thread = self->cpu->current;
    if (thread == NULL || thread->tid != tid)
        thread = tl_id_table_find(self->threads, tid);
    if (thread == NULL || pid == 0 || (thread->process != NULL && thread->process->pid == pid))
        return;
    TlLinuxProcess *process = thread->process = tl_id_table_get(self->processes, pid, sizeof *process);
    if (process->entity == TL_NO_ENTITY) {
        process->entity = add_numbered(self, TL_ENTITY_PROCESS, pid);
        process->space = ++self->n_spaces;
    }
    tl_builder_set_parent(self->builder, thread->task, process->entity);
    name_process(self, process, tl_id_table_find(self->threads, pid));
}

/* Priorities */

void tl_linux_set_priority(TlLinux *self, TlLinuxThread *thread, int64_t time_ns, int32_t priority)
{
    if (thread == NULL || priority == TL_LINUX_NO_PRIORITY ||
        (priority == thread->priority && thread->is_priority_told))
        return;
    thread->is_priority_told = true;
    thread->is_boosted &= priority == thread->priority;
    thread->priority = priority;
    tl_builder_set_priority(self->builder, thread->task, time_ns, priority);
}

static void file_run(TlLinuxThread *thread)
{
    PriorityTime run = { thread->run_priority, thread->run_ns };
    if (run.priority == TL_LINUX_NO_PRIORITY)
        return;
    if (thread->priority_times == NULL)
        thread->priority_times = g_array_sized_new(FALSE, FALSE, sizeof(PriorityTime), 1);
    GArray *times = thread->priority_times;
    for (size_t i = 0; i < times->len; i++) {
        PriorityTime *time = &g_array_index(times, PriorityTime, i);
        if (time->priority == run.priority) {
            time->ns += MIN(run.ns, INT64_MAX - time->ns);
            return;
        }
    }
    if (times->len < MAX_PRIORITIES)
        g_array_append_val(times, run);
}

void tl_linux_count_run(TlLinuxThread *thread, int64_t ns)
{
    if (thread->priority == TL_LINUX_NO_PRIORITY || thread->is_boosted)
        return;
    if (G_UNLIKELY(thread->priority != thread->run_priority)) {
        file_run(thread);
        thread->run_priority = thread->priority;
        thread->run_ns = 0;
    }
    thread->run_ns += MIN(ns, INT64_MAX - thread->run_ns);
}

/* A thread starts with its parent’s priority, and only then sets its own, so the first says little. */
static void choose_usual_priority(TlLinux *self, const TlLinuxThread *thread)
{
    const PriorityTime *longest = NULL;
    for (size_t i = 0; thread->priority_times != NULL && i < thread->priority_times->len; i++) {
        const PriorityTime *time = &g_array_index(thread->priority_times, PriorityTime, i);
        longest = longest == NULL || time->ns >= longest->ns ? time : longest;
    }
    if (longest != NULL)
        tl_builder_set_usual_priority(self->builder, thread->task, longest->priority);
}

void tl_linux_finish_threads(TlLinux *self, int64_t end_ns)
{
    GHashTableIter threads;
    g_hash_table_iter_init(&threads, self->threads);
    for (TlLinuxThread *thread; g_hash_table_iter_next(&threads, (void **)&thread, NULL);) {
        if (thread->is_sent_away)
            end_absence(self, thread);
        tl_linux_abandon_regions(self, thread, end_ns);
        file_run(thread);
        choose_usual_priority(self, thread);
        if (tl_state_is_wait(thread->state) && (!thread->may_wait_for_lock || thread->is_kernel_thread))
            tl_builder_add_clue(self->builder, thread->task, (TlClue){ end_ns, TL_CLUE_REST });
    }
    g_hash_table_unref(self->threads);
    g_hash_table_unref(self->processes);
}

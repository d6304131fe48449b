/* The threads and processes of a Linux kernel. A thread id that is used again goes on in the same lane.
 *
 * The idle threads, of id 0, are not tasks: they are NULL, and every function that takes a thread ignores that. */
#pragma once

#include "tl-builder.h"

typedef struct {
    uint64_t tid;
    uint64_t pid; /* 0 if it is not known */
    TlEntityId task;
    TlState state;
    bool has_name, has_exited;

    bool is_in_call;
    bool call_counts; /* its entry was this thread’s own */
    TlEntityId call;  /* the region that is open for it, if any */
    unsigned call_depth;
} TlCtfThread;

typedef struct {
    TlBuilder *builder;
    GHashTable *threads, *processes;
} TlCtfThreads;

void tl_ctf_threads_init(TlCtfThreads *self, TlBuilder *builder);

/* Abandons the system calls that are still open, and frees the rest. */
void tl_ctf_threads_finish(TlCtfThreads *self, int64_t end_ns);

/* The first makes the thread if it is new. */
TlCtfThread *tl_ctf_threads_get(TlCtfThreads *self, uint64_t tid);
TlCtfThread *tl_ctf_threads_find(const TlCtfThreads *self, uint64_t tid);

static inline TlEntityId tl_ctf_thread_get_task(const TlCtfThread *thread)
{
    return thread != NULL ? thread->task : TL_NO_ENTITY;
}

/* What it does while it has a CPU. */
static inline TlState tl_ctf_thread_get_busy_state(const TlCtfThread *thread)
{
    return thread != NULL && thread->is_in_call ? TL_STATE_SYSCALL : TL_STATE_RUNNING;
}

void tl_ctf_thread_set_state(TlCtfThreads *self, TlCtfThread *thread, int64_t time_ns, TlState state);

/* These do nothing for NULL as the name, and 0 as the process. */
void tl_ctf_thread_set_name(TlCtfThreads *self, TlCtfThread *thread, const char *name);
void tl_ctf_thread_set_process(TlCtfThreads *self, TlCtfThread *thread, uint64_t pid);

/* A call that is still open is abandoned. */
void tl_ctf_thread_enter_call(TlCtfThreads *self, TlCtfThread *thread, int64_t time_ns, TlEntityId call, bool counts);

/* Returns the call’s region, if one was open. Without @has_returned, it is abandoned. */
TlEntityId tl_ctf_thread_leave_call(TlCtfThreads *self, TlCtfThread *thread, int64_t time_ns, bool has_returned);

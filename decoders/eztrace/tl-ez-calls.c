#include "tl-ez-calls.h"

#include <string.h>

const TlEzObjectClass tl_ez_lock_class = { "lock", TL_ENTITY_MUTEX };
static const TlEzObjectClass mutex = { "mutex", TL_ENTITY_MUTEX };
static const TlEzObjectClass spin_lock = { "spin lock", TL_ENTITY_MUTEX };
static const TlEzObjectClass rwlock = { "rwlock", TL_ENTITY_OBJECT, TL_ENTITY_IS_STALL }; /* it has several holders */
static const TlEzObjectClass condition = { "condition", TL_ENTITY_OBJECT };
static const TlEzObjectClass barrier = { "barrier", TL_ENTITY_OBJECT, TL_ENTITY_IS_BARRIER };
static const TlEzObjectClass semaphore = { "semaphore", TL_ENTITY_SEMAPHORE };

/* An OpenMP task is RUNNING because threads run tasks while they wait in a barrier. */
static const TlEzCall calls[] = {
    { "pthread_mutex_lock", TL_STATE_BLOCKED, TL_EZ_ROLE_LOCK, &mutex },
    { "pthread_mutex_trylock", TL_STATE_NONE, TL_EZ_ROLE_TRY, &mutex },
    { "pthread_mutex_unlock", TL_STATE_NONE, TL_EZ_ROLE_UNLOCK, &mutex },
    { "pthread_spin_lock", TL_STATE_BLOCKED, TL_EZ_ROLE_LOCK, &spin_lock },
    { "pthread_spin_trylock", TL_STATE_NONE, TL_EZ_ROLE_TRY, &spin_lock },
    { "pthread_spin_unlock", TL_STATE_NONE, TL_EZ_ROLE_UNLOCK, &spin_lock },
    { "pthread_rwlock_rdlock", TL_STATE_BLOCKED, TL_EZ_ROLE_LOCK, &rwlock },
    { "pthread_rwlock_wrlock", TL_STATE_BLOCKED, TL_EZ_ROLE_LOCK, &rwlock },
    { "pthread_rwlock_unlock", TL_STATE_NONE, TL_EZ_ROLE_UNLOCK, &rwlock },
    { "pthread_cond_wait", TL_STATE_BLOCKED, TL_EZ_ROLE_AWAIT, &condition },
    { "pthread_cond_timedwait", TL_STATE_BLOCKED, TL_EZ_ROLE_AWAIT, &condition },
    { "pthread_barrier_wait", TL_STATE_BLOCKED, TL_EZ_ROLE_AWAIT, &barrier },
    { "sem_wait", TL_STATE_BLOCKED, TL_EZ_ROLE_LOCK, &semaphore },
    { "sem_post", TL_STATE_NONE, TL_EZ_ROLE_UNLOCK, &semaphore },
    { "OpenMP Set Lock", TL_STATE_BLOCKED, TL_EZ_ROLE_LOCK, &tl_ez_lock_class },
    { "OpenMP Set Nest Lock", TL_STATE_BLOCKED, TL_EZ_ROLE_LOCK, &tl_ez_lock_class },
    { "OpenMP test lock", TL_STATE_NONE, TL_EZ_ROLE_TRY, &tl_ez_lock_class },
    { "OpenMP unset lock", TL_STATE_NONE, TL_EZ_ROLE_UNLOCK, &tl_ez_lock_class },
    { "malloc", TL_STATE_NONE, TL_EZ_ROLE_ALLOCATE },
    { "calloc", TL_STATE_NONE, TL_EZ_ROLE_ALLOCATE },
    { "realloc", TL_STATE_NONE, TL_EZ_ROLE_ALLOCATE },
    { "free", TL_STATE_NONE, TL_EZ_ROLE_FREE },
    { "pthread_join", TL_STATE_BLOCKED },
    { "select", TL_STATE_BLOCKED },
    { "pselect", TL_STATE_BLOCKED },
    { "poll", TL_STATE_BLOCKED },
    { "ppoll", TL_STATE_BLOCKED },
    { "MPI_Send", TL_STATE_BLOCKED },
    { "MPI_Bsend", TL_STATE_BLOCKED },
    { "MPI_Ssend", TL_STATE_BLOCKED },
    { "MPI_Rsend", TL_STATE_BLOCKED },
    { "MPI_Recv", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_SENDER },
    { "MPI_Sendrecv", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_SENDER },
    { "MPI_Sendrecv_replace", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_SENDER },
    { "MPI_Probe", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_SENDER },
    { "MPI_Wait", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_SENDER },
    { "MPI_Waitany", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_SENDER },
    { "MPI_Waitall", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_SENDER },
    { "MPI_Waitsome", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_SENDER },
    { "MPI_Barrier", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "MPI_Bcast", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "MPI_Gather", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "MPI_Gatherv", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "MPI_Scatter", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "MPI_Scatterv", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "MPI_Allgather", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "MPI_Allgatherv", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "MPI_Alltoall", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "MPI_Alltoallv", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "MPI_Reduce", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "MPI_Allreduce", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "MPI_Reduce_scatter", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "MPI_Scan", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_RANKS },
    { "OpenMP barrier", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_TEAM },
    { "OpenMP implicit barrier", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_TEAM },
    { "OpenMP critical wait", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_CRITICAL },
    { "OpenMP critical", TL_STATE_NONE, .meeting = TL_EZ_IS_IN_CRITICAL },
    { "OpenMP Task wait", TL_STATE_BLOCKED },
    { "OpenMP acquire mutex", TL_STATE_BLOCKED, .meeting = TL_EZ_MEETS_HOLDER },
    { "read", TL_STATE_SYSCALL },
    { "pread", TL_STATE_SYSCALL },
    { "readv", TL_STATE_SYSCALL },
    { "fread", TL_STATE_SYSCALL },
    { "write", TL_STATE_SYSCALL },
    { "pwrite", TL_STATE_SYSCALL },
    { "writev", TL_STATE_SYSCALL },
    { "fwrite", TL_STATE_SYSCALL },
    { "lseek", TL_STATE_SYSCALL },
    { "fseek", TL_STATE_SYSCALL },
    { "open", TL_STATE_SYSCALL },
    { "open64", TL_STATE_SYSCALL },
    { "openat", TL_STATE_SYSCALL },
    { "openat64", TL_STATE_SYSCALL },
    { "creat", TL_STATE_SYSCALL },
    { "close", TL_STATE_SYSCALL },
    { "fopen", TL_STATE_SYSCALL },
    { "fdopen", TL_STATE_SYSCALL },
    { "freopen", TL_STATE_SYSCALL },
    { "fclose", TL_STATE_SYSCALL },
    { "dup", TL_STATE_SYSCALL },
    { "dup2", TL_STATE_SYSCALL },
    { "dup3", TL_STATE_SYSCALL },
    { "OpenMP Task run", TL_STATE_RUNNING },
    { "OpenMP Untied Task run", TL_STATE_RUNNING },
    { "OpenMP Untied  Task run", TL_STATE_RUNNING }, /* EZTrace’s own spelling */
    { "OpenMP task", TL_STATE_RUNNING },
};

const TlEzCall *tl_ez_call_find(const char *name)
{
    static const TlEzCall unknown = { "" };
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (strcmp(calls[i].name, name) == 0)
            return &calls[i];
    return &unknown;
}

TlEventKind tl_ez_call_get_region_kind(const TlEzCall *self, bool is_end)
{
    if (self->state == TL_STATE_SYSCALL)
        return is_end ? TL_EVENT_SYSCALL_LEAVE : TL_EVENT_SYSCALL_ENTER;
    return is_end ? TL_EVENT_REGION_LEAVE : TL_EVENT_REGION_ENTER;
}

TlEventKind tl_ez_call_get_object_kind(const TlEzCall *self, bool is_end, bool has_failed)
{
    if (is_end && (self->role == TL_EZ_ROLE_LOCK || self->role == TL_EZ_ROLE_TRY))
        return has_failed ? TL_EVENT_WAIT_FAILED : TL_EVENT_TAKE;
    if (!is_end && (self->role == TL_EZ_ROLE_LOCK || self->role == TL_EZ_ROLE_AWAIT))
        return TL_EVENT_WAIT;
    return !is_end && self->role == TL_EZ_ROLE_UNLOCK ? TL_EVENT_GIVE : TL_EVENT_OTHER;
}

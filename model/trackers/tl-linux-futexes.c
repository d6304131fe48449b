/* Which futexes are locks, and who held them.
 *
 * The kernel sees only contention, and is not told what a futex word is for. But a waiter passes the value that it
 * found in the word, and the C libraries’ locks have few:
 *
 *   mutex                 2, "locked, with waiters"; one waiter is woken at a time
 *   robust mutex          the top bit, and the owner’s thread id
 *   read-write lock       2 or 3, in FUTEX_WAIT_BITSET; all may be woken at once
 *   priority inheritance  has operations of its own
 *
 * Semaphores and condition variables wait on 0 or on a counter, barriers on a counter, and joins on a thread id. A
 * counter passes through 2 as well, so one wait proves nothing: each word is judged at the end, by all its uses.
 *
 * A lock is taken without a call, so its holder shows only when it wakes a waiter or inherits a priority. */
#include "tl-linux-private.h"

#include <inttypes.h>

enum {
    FUTEX_WAIT = 0,
    FUTEX_WAKE = 1,
    FUTEX_REQUEUE = 3,
    FUTEX_CMP_REQUEUE = 4,
    FUTEX_WAKE_OP = 5,
    FUTEX_LOCK_PI = 6,
    FUTEX_UNLOCK_PI = 7,
    FUTEX_WAIT_BITSET = 9,
    FUTEX_WAKE_BITSET = 10,
    FUTEX_LOCK_PI2 = 13,
    FUTEX_COMMAND_BITS = 127,
    FUTEX_PRIVATE = 128,
};

enum {
    CONTENDED = 2,
    CONTENDED_WRITE_PHASE = 3,
    MAX_TID = 1 << 22,
    LINUX_EAGAIN = 11,
    LINUX_EINTR = 4,
    LINUX_ERESTARTSYS = 512, /* and the numbers above it: the call goes on after a signal */
};

#define WAITERS_BIT 0x80000000U

typedef struct {
    TlEntityId holder;
    TlRange range;
} Hold;

struct TlLinuxWord {
    uint64_t address;
    uint64_t space; /* 0 if it is shared between processes, or its process is not known */
    TlEntityId entity;

    uint64_t n_proofs;  /* a thread got it after a wait, and then let it go */
    uint64_t n_misfits; /* uses that no lock has */
    bool has_inheritance, has_untimed_wait, was_released;
    bool wakes_one_only; /* its waiters were those of a mutex */

    int64_t held_since_ns; /* as far as is known; TL_TIME_MAX if it is not known to be held */
    TlLinuxThread *holder;
    unsigned n_waiters;
    GArray *holds;
};

static guint hash_word(const void *data)
{
    const TlLinuxWord *word = data;
    return ((word->address ^ word->space << 44) * 0x9e3779b97f4a7c15U) >> 32;
}

static gboolean words_equal(const void *a, const void *b)
{
    const TlLinuxWord *first = a;
    const TlLinuxWord *second = b;
    return first->address == second->address && first->space == second->space;
}

static void free_word(void *word)
{
    g_clear_pointer(&((TlLinuxWord *)word)->holds, g_array_unref);
    g_free(word);
}

void tl_linux_init_futexes(TlLinux *self)
{
    self->words = g_hash_table_new_full(hash_word, words_equal, free_word, NULL);
}

TlLinuxCallNumbers tl_linux_get_call_numbers(const char *machine)
{
    static const struct {
        const char *pattern;
        TlLinuxCallNumbers numbers;
    } machines[] = {
        { "x86_64", { 202, -1 } }, { "aarch64*", { 98, -1 } }, { "riscv64", { 98, -1 } },
        { "i?86", { 240, 422 } },  { "armv*", { 240, 422 } },  { "ppc*", { 221, 422 } },
    };
    for (size_t i = 0; machine != NULL && i < G_N_ELEMENTS(machines); i++)
        if (g_pattern_match_simple(machines[i].pattern, machine))
            return machines[i].numbers;
    return (TlLinuxCallNumbers){ -1, -1 };
}

static TlLinuxWord *get_word(TlLinux *self, const TlLinuxThread *thread, const TlLinuxFutex *futex)
{
    bool is_own = futex->operation & FUTEX_PRIVATE && thread->process != NULL;
    TlLinuxWord key = { futex->address, is_own ? thread->process->space : 0, .held_since_ns = TL_TIME_MAX };
    TlLinuxWord *word = g_hash_table_lookup(self->words, &key);
    if (word == NULL)
        g_hash_table_add(self->words, word = g_memdup2(&key, sizeof key));
    return word;
}

static void name_word(TlLinux *self, TlLinuxWord *word)
{
    if (word->entity != TL_NO_ENTITY)
        return;
    g_autofree char *name = g_strdup_printf("futex 0x%" PRIx64, word->address);
    word->entity = tl_builder_add_entity(self->builder, TL_ENTITY_OBJECT, name);
    tl_builder_set_id(self->builder, word->entity, strchr(name, ' ') + 1);
}

/* Holds */

static void add_hold(const TlLinux *self, TlLinuxWord *word, const TlLinuxThread *holder, int64_t end_ns)
{
    /* It may have changed hands where events were lost. */
    Hold hold = { holder->task, { MAX(word->held_since_ns, self->lossy_until_ns), end_ns } };
    if (hold.range.start_ns >= end_ns)
        return;
    if (word->holds == NULL)
        word->holds = g_array_new(FALSE, FALSE, sizeof(Hold));
    g_array_append_val(word->holds, hold);
}

static void release(TlLinux *self, TlLinuxWord *word, TlLinuxThread *thread)
{
    add_hold(self, word, thread, self->event->time_ns);
    word->n_proofs += word->holder == thread;
    word->was_released = true;
    word->holder = NULL;
    word->held_since_ns = word->n_waiters > 0 ? self->event->time_ns : TL_TIME_MAX;
    thread->futex.is_waking = false;
}

void tl_linux_note_futex_wake(TlLinux *self, TlLinuxThread *by, const TlLinuxThread *thread)
{
    /* It may wait on another word than the one released, if its process is not known. */
    if (by != NULL && thread->futex.awaited != NULL &&
        (by->futex.is_waking || (by->futex.woken != NULL && by->futex.woken != thread->futex.awaited)))
        release(self, thread->futex.awaited, by);
    /* A wait that began before the recording, or in a loss, was for a lock if the word proves to be one. */
    if (by != NULL && by->futex.woken != NULL &&
        (thread->cpu == NULL || (thread->futex.awaited == NULL && self->lossy_until_ns > TL_TIME_MIN))) {
        name_word(self, by->futex.woken);
        tl_builder_add_clue(self->builder, thread->task,
                            (TlClue){ self->event->time_ns, TL_CLUE_HANDOVER, by->futex.woken->entity });
    }
}

/* The first to inherit is the owner. Any others own what that one waits for. */
void tl_linux_note_futex_boost(const TlLinuxThread *by, TlLinuxThread *thread)
{
    TlLinuxWord *word = by != NULL && by != thread ? by->futex.awaited : NULL;
    if (word != NULL && word->has_inheritance && word->holder == NULL && !by->futex.has_slept)
        word->holder = thread;
}

/* Calls */

static bool fits_lock(unsigned command, uint32_t value)
{
    uint32_t owner = value & ~WAITERS_BIT;
    return value == CONTENDED || (value == CONTENDED_WRITE_PHASE && command == FUTEX_WAIT_BITSET) ||
           (value & WAITERS_BIT && owner > 0 && owner <= MAX_TID);
}

static void begin_wait(TlLinux *self, TlLinuxThread *thread, const TlLinuxFutex *futex, unsigned command)
{
    TlLinuxWord *word = get_word(self, thread, futex);
    bool inherits = command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
    if (!inherits && !fits_lock(command, futex->value)) {
        word->n_misfits++;
        return;
    }
    name_word(self, word);
    word->has_inheritance |= inherits;
    word->has_untimed_wait |= !futex->has_timeout;
    word->wakes_one_only |= command == FUTEX_WAIT && futex->value == CONTENDED;
    word->held_since_ns = MIN(word->held_since_ns, self->event->time_ns);
    if (word->holder == thread) /* it was woken, but another was quicker */
        word->holder = NULL;
    word->n_waiters++;
    thread->futex.awaited = word;
    tl_linux_mean(self, TL_EVENT_WAIT, word->entity);
}

static void begin_wake(TlLinux *self, TlLinuxThread *thread, const TlLinuxFutex *futex, bool is_for_one)
{
    TlLinuxWord *word = get_word(self, thread, futex);
    word->n_misfits += !is_for_one && word->wakes_one_only;
    /* Without a process, an equal address may be another’s. Whom the call wakes then tells which word it is. */
    thread->futex.is_waking = true;
    thread->futex.woken = word;
    if (word->entity != TL_NO_ENTITY && (word->space != 0 || word->holder == thread))
        release(self, word, thread);
}

void tl_linux_abandon_futex_call(TlLinuxThread *thread)
{
    if (thread->futex.awaited != NULL)
        thread->futex.awaited->n_waiters--;
    thread->futex = (TlLinuxFutexCall){ 0 };
}

void tl_linux_begin_futex_call(TlLinux *self, TlLinuxThread *thread, const TlLinuxFutex *futex)
{
    unsigned command = futex->operation & FUTEX_COMMAND_BITS;
    tl_linux_abandon_futex_call(thread);
    switch (command) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
    case FUTEX_LOCK_PI:
    case FUTEX_LOCK_PI2:
        begin_wait(self, thread, futex, command);
        break;
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
    case FUTEX_UNLOCK_PI:
        begin_wake(self, thread, futex, command == FUTEX_UNLOCK_PI || futex->value == 1);
        break;
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
    case FUTEX_WAKE_OP: /* condition variables are signalled so */
        get_word(self, thread, futex)->n_misfits++;
        break;
    default:
        break;
    }
}

void tl_linux_enter_futex(TlLinux *self, const TlLinuxFutex *futex)
{
    tl_linux_add_facts(self, TL_FACT_LOCKS | TL_FACT_WAIT_OBJECTS);
    self->cpu->has_early_futex = !self->cpu->has_switched;
    self->cpu->early_futex = *futex;
    if (self->cpu->current != NULL)
        tl_linux_begin_futex_call(self, self->cpu->current, futex);
}

TlEntityId tl_linux_sleep_on_futex(TlLinuxThread *thread)
{
    thread->futex.has_slept = true;
    return thread->futex.awaited != NULL ? thread->futex.awaited->entity : TL_NO_ENTITY;
}

/* A thread that had to wait takes a mutex as contended, so that its release will be a call too. Only a lock with
 * inheritance that the kernel found free is then released without one. */
static void end_wait(TlLinux *self, TlLinuxThread *thread, TlLinuxWord *word, int64_t result)
{
    bool is_last = word->n_waiters == 1;
    if (result == 0 && word->has_inheritance && !thread->futex.has_slept && is_last) {
        word->holder = NULL;
        word->held_since_ns = TL_TIME_MAX;
    } else if (result == 0 || result == -LINUX_EAGAIN) {
        word->holder = thread;
        word->held_since_ns = MIN(word->held_since_ns, self->event->time_ns);
    } else if (result != -LINUX_EINTR && result > -LINUX_ERESTARTSYS) {
        tl_linux_mean(self, TL_EVENT_WAIT_FAILED, word->entity);
    }
}

void tl_linux_leave_futex(TlLinux *self, int64_t result)
{
    TlLinuxThread *thread = self->cpu->current;
    self->cpu->has_early_futex = false;
    if (thread == NULL)
        return;
    if (thread->futex.awaited != NULL)
        end_wait(self, thread, thread->futex.awaited, result);
    tl_linux_abandon_futex_call(thread);
}

/* The verdict */

/* Memory is used again, so a lock’s word may have served something else at another time. A word on which every wait
 * has a time-out, and that nobody ever releases, is only a way to sleep. */
static bool is_lock(const TlLinuxWord *word)
{
    return word->has_inheritance || word->n_proofs > word->n_misfits ||
           (word->n_misfits == 0 && (word->has_untimed_wait || word->was_released));
}

static void finish_word(TlLinux *self, TlLinuxWord *word, int64_t end_ns)
{
    if (word->entity == TL_NO_ENTITY || !is_lock(word))
        return;
    tl_builder_refine_kind(self->builder, word->entity, TL_ENTITY_MUTEX);
    tl_builder_add_flags(self->builder, word->entity, TL_ENTITY_IS_LOCK);
    /* A reader may leave a read-write lock without a call, so a holder is believed only while somebody waits. */
    if (word->holder != NULL && word->n_waiters > 0)
        add_hold(self, word, word->holder, end_ns + 1);
    for (size_t i = 0; word->holds != NULL && i < word->holds->len; i++) {
        const Hold *hold = &g_array_index(word->holds, Hold, i);
        tl_builder_add_hold(self->builder, word->entity, hold->holder, hold->range);
    }
}

static int compare_entities(const void *a, const void *b)
{
    TlEntityId first = ((const TlLinuxWord *)a)->entity;
    TlEntityId second = ((const TlLinuxWord *)b)->entity;
    return (first > second) - (first < second);
}

void tl_linux_judge_futexes(TlLinux *self, int64_t end_ns)
{
    g_autoptr(GList) words = g_list_sort(g_hash_table_get_keys(self->words), compare_entities);
    for (const GList *item = words; item != NULL; item = item->next)
        finish_word(self, item->data, end_ns);
}

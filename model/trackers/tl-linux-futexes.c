/* Follows futex() calls, and notes what may tell a wait for a lock from another.
 *
 * The kernel sees only contention. A lock is taken without a call, so its holder shows only when it wakes a waiter or
 * inherits a priority. */
#include "tl-linux-futexes.h"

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
    FUTEX_CLOCK_REALTIME = 256,
};

enum {
    CONTENDED = 2,
    CONTENDED_WRITE_PHASE = 3,
    MAX_TID = 1 << 22,
    LONGEST_COUNT_STEP = 4096,
    LONGEST_RETRY_NS = 100000, /* of the thread’s own time, with room for a lock that spins first */
    LINUX_EAGAIN = 11,
    LINUX_EINTR = 4,
    LINUX_ERESTARTSYS = 512, /* and the numbers above it: the call goes on after a signal */
};

#define WAITERS_BIT 0x80000000U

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

/* A thread knows a word by its address, whether or not its process is known. */
static guint hash_wait(const void *data)
{
    const TlLinuxWait *wait = data;
    return ((wait->word->address ^ (uint64_t)wait->thread->task << 44) * 0x9e3779b97f4a7c15U) >> 32;
}

static gboolean waits_equal(const void *a, const void *b)
{
    const TlLinuxWait *first = a;
    const TlLinuxWait *second = b;
    return first->thread == second->thread && first->word->address == second->word->address;
}

void tl_linux_init_futexes(TlLinux *self)
{
    self->words = g_hash_table_new_full(hash_word, words_equal, free_word, NULL);
    self->latest_waits = g_hash_table_new(hash_wait, waits_equal);
    self->waits = g_ptr_array_new_with_free_func(g_free);
    self->uses = g_ptr_array_new_with_free_func(g_free);
}

void tl_linux_clear_futexes(TlLinux *self)
{
    g_hash_table_unref(self->latest_waits);
    g_hash_table_unref(self->words);
    g_ptr_array_unref(self->waits);
    g_ptr_array_unref(self->uses);
}

static TlLinuxWord *get_word(TlLinux *self, const TlLinuxThread *thread, const TlLinuxFutex *futex)
{
    bool is_own = futex->operation & FUTEX_PRIVATE && thread->process != NULL;
    TlLinuxWord key = { futex->address, is_own ? thread->process->space : 0, .broadcast_ns = TL_TIME_MIN,
                        .requeue_ns = TL_TIME_MIN, .held_since_ns = TL_TIME_MAX };
    TlLinuxWord *word = g_hash_table_lookup(self->words, &key);
    if (word == NULL)
        g_hash_table_add(self->words, word = g_memdup2(&key, sizeof key));
    return word;
}

TlEntityId tl_linux_add_futex_entity(TlLinux *self, const TlLinuxWord *word)
{
    g_autofree char *name = g_strdup_printf("futex 0x%" PRIx64, word->address);
    TlEntityId entity = tl_builder_add_entity(self->builder, TL_ENTITY_OBJECT, name);
    tl_builder_set_id(self->builder, entity, strchr(name, ' ') + 1);
    return entity;
}

TlEntityId tl_linux_name_word(TlLinux *self, TlLinuxWord *word)
{
    if (word->entity == TL_NO_ENTITY)
        word->entity = tl_linux_add_futex_entity(self, word);
    return word->entity;
}

/* Uses */

static TlFutexStyle get_style(unsigned command, uint32_t value)
{
    uint32_t owner = value & ~WAITERS_BIT;
    if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2 || (value & WAITERS_BIT && owner > 0 && owner <= MAX_TID))
        return TL_FUTEX_OWNED;
    if (value == CONTENDED || (value == CONTENDED_WRITE_PHASE && command == FUTEX_WAIT_BITSET))
        return TL_FUTEX_CONTENDED;
    /* glibc has 1 on 32-bit processors, and musl has the other two. */
    bool is_empty = value <= 1 || (command == FUTEX_WAIT && (value == WAITERS_BIT || value == UINT32_MAX));
    return is_empty ? TL_FUTEX_EMPTY : TL_FUTEX_OTHER;
}

/* Whether the word is a counter that has moved on. A step from 0 to a lock’s value may only be memory that is used
 * again; it counts if all waiters were woken, as at a barrier. */
static bool counts_on(const TlLinuxWord *word, TlFutexStyle style, uint32_t value)
{
    if (!word->has_value || value <= word->value || value - word->value > LONGEST_COUNT_STEP)
        return false;
    return style != TL_FUTEX_CONTENDED || word->value != 0 || word->broadcast_ns > TL_TIME_MIN;
}

static void follow_use(TlLinux *self, TlLinuxWord *word, TlFutexStyle style, uint32_t value)
{
    TlFutexUse *old = word->use;
    if (old == NULL || old->style != style || (style == TL_FUTEX_EMPTY && value != word->value)) {
        bool counts = counts_on(word, style, value);
        if (old != NULL)
            old->was_counted_from = counts;
        word->use = NULL;
        word->holder = NULL;
        word->held_since_ns = TL_TIME_MAX;
        word->has_inheritance = word->has_given_up_waiter = false;
        if (style != TL_FUTEX_OTHER) {
            word->use = g_memdup2(&(TlFutexUse){ style, counts }, sizeof(TlFutexUse));
            g_ptr_array_add(self->uses, word->use);
        }
    }
    word->has_value = true;
    word->value = value;
}

/* Waits, and what follows them */

static TlFutexProgress get_progress(const TlLinux *self, const TlLinuxThread *thread)
{
    return (TlFutexProgress){ self->event->time_ns, thread->user_ns, thread->n_calls, thread->n_rests };
}

static TlLinuxWait *find_latest_wait(const TlLinux *self, TlLinuxThread *thread, TlLinuxWord *word)
{
    return g_hash_table_lookup(self->latest_waits, &(TlLinuxWait){ thread, word });
}

static void note_return_to_word(const TlLinux *self, TlLinuxWait *wait, TlLinuxWait *next)
{
    TlFutexUse *use = next->use;
    if (use == NULL || (wait->use != NULL && wait->use != use) || self->lossy_until_ns >= wait->progress.time_ns)
        return;
    use->n_loops += wait->outcome == TL_FUTEX_RETURNED && next->progress.n_rests == wait->progress.n_rests;
    if (wait->sequel != TL_FUTEX_NOTHING)
        return;
    wait->next = next;
    if (wait->outcome != TL_FUTEX_OPEN && next->progress.n_calls > wait->progress.n_calls + 1)
        wait->sequel = TL_FUTEX_WENT_ON;
    else if (wait->outcome != TL_FUTEX_OPEN && next->progress.user_ns - wait->progress.user_ns > LONGEST_RETRY_NS)
        wait->sequel = TL_FUTEX_COMPUTED;
    else
        wait->sequel = TL_FUTEX_RETRIED;
    /* glibc’s timed locks do not use FUTEX_WAIT, so a time-out there speaks against a lock too. */
    bool is_disproof = wait->outcome == TL_FUTEX_RETURNED ? wait->sequel != TL_FUTEX_RETRIED && !next->may_be_rwlock
                                                          : wait->outcome == TL_FUTEX_TIMED_OUT && next->is_plain;
    if (!is_disproof || use->style != TL_FUTEX_CONTENDED || wait->was_signalled)
        return;
    use->n_disproofs++;
    tl_linux_get_library(wait->thread)->is_like_musl |= next->is_plain && use->n_disproofs > use->n_proofs + 1;
}

static TlLinuxWait *add_wait(TlLinux *self, TlLinuxWait like)
{
    like.progress = get_progress(self, like.thread);
    like.sleep = (TlRange){ TL_TIME_MAX, TL_TIME_MAX };
    TlLinuxWait *wait = g_memdup2(&like, sizeof like);
    TlLinuxWait *latest = find_latest_wait(self, wait->thread, wait->word);
    if (latest != NULL)
        note_return_to_word(self, latest, wait);
    g_ptr_array_add(self->waits, wait);
    g_hash_table_add(self->latest_waits, wait);
    return wait;
}

/* Returns whether the thread had got the word after a wait. */
static bool note_own_release(const TlLinux *self, TlLinuxThread *thread, TlLinuxWord *word)
{
    TlLinuxWait *wait = find_latest_wait(self, thread, word);
    /* Where returns are not recorded, this call shows that the wait is over. */
    if (wait == NULL || wait->sequel != TL_FUTEX_NOTHING || wait->outcome == TL_FUTEX_TIMED_OUT ||
        (wait->use != NULL && wait->use != wait->word->use))
        return false;
    if (wait->use != NULL)
        wait->use->n_proofs += !tl_linux_wait_has_proof(wait) && !wait->was_signalled;
    wait->sequel = TL_FUTEX_RELEASED;
    wait->was_kept_in_rest = thread->n_rests > wait->progress.n_rests;
    return true;
}

/* glibc leaves a condition variable by taking its mutex as contended. So before the thread rests again, it either
 * waits for that at once, or releases a mutex for which it did not wait. */
static void note_relock(TlLinuxThread *thread, const TlLinuxWord *mutex, bool is_release)
{
    TlLinuxWait *wait = thread->last_signal;
    if (wait == NULL || wait->has_relocked || wait->word == mutex || thread->n_rests > wait->progress.n_rests ||
        (mutex->use != NULL && mutex->use->style != TL_FUTEX_CONTENDED) ||
        (!is_release && thread->n_calls > wait->progress.n_calls + 1))
        return;
    wait->has_relocked = true;
    if (wait->use != NULL)
        wait->use->n_relocks++;
}

/* Holds */

void tl_linux_add_futex_hold(const TlLinux *self, TlLinuxWord *word, const TlLinuxThread *holder, int64_t end_ns)
{
    /* It may have changed hands where events were lost. */
    TlFutexHold hold = { holder->task, { MAX(word->held_since_ns, self->lossy_until_ns), end_ns }, word->use };
    if (hold.range.start_ns >= end_ns || hold.use == NULL)
        return;
    if (word->holds == NULL)
        word->holds = g_array_new(FALSE, FALSE, sizeof hold);
    g_array_append_val(word->holds, hold);
}

static void release(TlLinux *self, TlLinuxWord *word, TlLinuxThread *thread)
{
    tl_linux_add_futex_hold(self, word, thread, self->event->time_ns);
    word->holder = NULL;
    word->has_given_up_waiter = false;
    word->held_since_ns = word->n_waiters > 0 ? self->event->time_ns : TL_TIME_MAX;
    thread->futex.is_waking = false;
}

/* Whether the call in which a thread sleeps may have begun before the recording, or in a loss. */
static bool may_wait_unseen(const TlLinux *self, const TlLinuxThread *thread)
{
    const TlLinuxWait *wait = thread->futex.wait;
    if (thread->state == TL_STATE_READY || (wait != NULL && wait->use->style != TL_FUTEX_EMPTY))
        return false;
    if (thread->futex.is_waiting)
        return self->lossy_until_ns >= thread->futex.start_ns;
    return thread->cpu == NULL || thread->may_wait_for_lock || self->lossy_until_ns > TL_TIME_MIN;
}

void tl_linux_note_futex_wake(TlLinux *self, TlLinuxThread *by, TlLinuxThread *thread)
{
    TlLinuxWait *wait = thread->futex.wait;
    if (by == NULL || by->futex.woken == NULL)
        return;
    /* It may wait on another word than the one released, if its process is not known. */
    if (wait != NULL && (by->futex.is_waking || by->futex.woken != wait->word))
        release(self, wait->word, by);
    if (wait != NULL && wait->use->style == TL_FUTEX_EMPTY && by->futex.gives_back && by->futex.woken == wait->word) {
        wait->use->n_proofs += !tl_linux_wait_has_proof(wait);
        wait->was_handed_over = true;
    }
    if (may_wait_unseen(self, thread)) {
        wait = thread->last_signal = add_wait(self, (TlLinuxWait){ thread, by->futex.woken });
        wait->sleep.end_ns = self->event->time_ns;
        wait->outcome = TL_FUTEX_RETURNED;
    }
}

/* The first thread to inherit the priority owns this lock. Any others own the locks for which that one waits. */
void tl_linux_note_futex_boost(const TlLinuxThread *by, TlLinuxThread *thread)
{
    const TlLinuxWait *wait = by != NULL && by != thread ? by->futex.wait : NULL;
    if (wait != NULL && wait->word->has_inheritance && wait->word->holder == NULL && !by->futex.has_slept)
        wait->word->holder = thread;
}

/* Calls */

static void begin_wait(TlLinux *self, TlLinuxThread *thread, const TlLinuxFutex *futex, unsigned command)
{
    TlLinuxWord *word = get_word(self, thread, futex);
    TlFutexStyle style = get_style(command, futex->value);
    bool is_realtime = futex->operation & FUTEX_CLOCK_REALTIME;
    tl_linux_get_library(thread)->is_like_glibc |= is_realtime;
    thread->futex.is_waiting = true;
    follow_use(self, word, style, futex->value);
    if (style == TL_FUTEX_OTHER)
        return;
    if (style == TL_FUTEX_CONTENDED)
        note_relock(thread, word, false);
    word->has_inheritance |= command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
    word->held_since_ns = MIN(word->held_since_ns, self->event->time_ns);
    if (word->holder == thread) /* it was woken, but another was quicker */
        word->holder = NULL;
    word->n_waiters++;
    bool may_be_rwlock =
        style == TL_FUTEX_CONTENDED && command == FUTEX_WAIT_BITSET && (is_realtime || futex->has_timeout);
    thread->futex.wait = add_wait(self, (TlLinuxWait){ thread, word, word->use, .is_plain = command == FUTEX_WAIT,
                                                       .is_realtime = is_realtime, .may_be_rwlock = may_be_rwlock });
    if (style != TL_FUTEX_EMPTY)
        tl_linux_classify_event(self, TL_EVENT_WAIT, tl_linux_name_word(self, word));
}

static void begin_wake(TlLinux *self, TlLinuxThread *thread, const TlLinuxFutex *futex, bool is_for_one)
{
    TlLinuxWord *word = get_word(self, thread, futex);
    thread->futex.gives_back = is_for_one && note_own_release(self, thread, word);
    if (!is_for_one)
        word->broadcast_ns = self->event->time_ns;
    else if (!thread->futex.gives_back)
        note_relock(thread, word, true);
    /* A waiter that gives up leaves a mutex marked as contended, so its holder makes this call for nobody. */
    bool is_answer = word->has_given_up_waiter && word->n_waiters == 0;
    if (is_answer)
        word->use->n_answers++;
    /* Without a process, an equal address may be another’s. Whom the call wakes then tells which word it is. */
    thread->futex.is_waking = true;
    thread->futex.woken = word;
    if (word->use != NULL && (word->space != 0 || word->holder == thread || is_answer))
        release(self, word, thread);
}

void tl_linux_abandon_futex_call(TlLinuxThread *thread)
{
    if (thread->futex.wait != NULL)
        thread->futex.wait->word->n_waiters--;
    thread->futex = (TlLinuxFutexCall){ 0 };
}

void tl_linux_begin_futex_call(TlLinux *self, TlLinuxThread *thread, const TlLinuxFutex *futex)
{
    unsigned command = futex->operation & FUTEX_COMMAND_BITS;
    tl_linux_abandon_futex_call(thread);
    thread->futex.start_ns = self->event->time_ns;
    thread->n_calls++;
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
        get_word(self, thread, futex)->requeue_ns = self->event->time_ns;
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

TlEntityId tl_linux_sleep_on_futex(TlLinux *self, TlLinuxThread *thread)
{
    TlLinuxWait *wait = thread->futex.wait;
    bool may_be_mutex = wait != NULL && wait->use->style != TL_FUTEX_EMPTY;
    thread->n_rests += !may_be_mutex;
    if (wait != NULL && thread->futex.has_slept) /* it was woken for nothing */
        wait = thread->futex.wait = add_wait(self, *wait);
    thread->futex.has_slept = true;
    thread->sleeps_in = wait;
    if (wait != NULL) {
        wait->sleep.start_ns = self->event->time_ns;
        wait->progress = get_progress(self, thread);
    }
    return may_be_mutex ? wait->word->entity : TL_NO_ENTITY;
}

void tl_linux_end_futex_sleep(TlLinux *self, TlLinuxThread *thread)
{
    TlLinuxWait *wait = g_steal_pointer(&thread->sleeps_in);
    wait->sleep.end_ns = self->event->time_ns;
    wait->meets_loss = self->lossy_until_ns >= wait->sleep.start_ns;
    wait->was_signalled = wait->word->requeue_ns >= wait->sleep.start_ns ||
                          (wait->word->broadcast_ns >= wait->sleep.start_ns && !wait->may_be_rwlock);
}

/* A thread that had to wait takes a mutex as contended, so that its release will be a call too. Only a lock with
 * inheritance that the kernel found free is then released without one. */
static void end_wait(TlLinux *self, TlLinuxThread *thread, TlLinuxWait *wait, int64_t result)
{
    TlLinuxWord *word = wait->word;
    bool is_last = word->n_waiters == 1;
    wait->progress = get_progress(self, thread);
    if (result == 0 || result == -LINUX_EAGAIN) {
        wait->outcome = TL_FUTEX_RETURNED;
        wait->use->n_returns++;
        bool was_free = result == 0 && word->has_inheritance && !thread->futex.has_slept && is_last;
        word->holder = was_free ? NULL : thread;
        word->held_since_ns = was_free ? TL_TIME_MAX : MIN(word->held_since_ns, self->event->time_ns);
    } else if (result != -LINUX_EINTR && result > -LINUX_ERESTARTSYS) {
        wait->outcome = TL_FUTEX_TIMED_OUT;
        wait->use->has_time_out = true;
        if (wait->use->style != TL_FUTEX_EMPTY) {
            word->has_given_up_waiter = wait->use == word->use;
            tl_linux_classify_event(self, TL_EVENT_WAIT_FAILED, word->entity);
        }
    }
    if (wait->outcome == TL_FUTEX_RETURNED && (wait->use->style == TL_FUTEX_EMPTY || wait->may_be_rwlock))
        thread->last_signal = wait;
}

void tl_linux_leave_futex(TlLinux *self, int64_t result)
{
    TlLinuxThread *thread = self->cpu->current;
    self->cpu->has_early_futex = false;
    if (thread == NULL)
        return;
    if (thread->futex.wait != NULL)
        end_wait(self, thread, thread->futex.wait, result);
    tl_linux_abandon_futex_call(thread);
}

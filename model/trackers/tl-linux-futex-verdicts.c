/* Which futex waits were for a lock.
 *
 * The kernel is not told what a word is for. A waiter passes the value that it found there, which narrows it down:
 *
 *   the top bit and a thread id   a robust mutex, or one of musl’s. Priority inheritance has operations of its own
 *   2                             a mutex; but also musl’s condition variable, and any counter that passes through 2
 *   2 or 3 in FUTEX_WAIT_BITSET   a read-write lock too
 *   0                             a semaphore, which may serve as a lock, or glibc’s condition variable
 *
 * What the waiter does next settles it. One that had to wait takes a mutex as contended, so its own release is a call
 * too. A wait without such evidence goes by the other waits of its use, and failing that stays in doubt. */
#include "tl-linux-futexes.h"

enum {
    MOST_RESTS_IN_HOLD = 8,    /* a thread that sleeps more often without a release is taken to hold no mutex */
    MOST_PROOFS_BY_CHANCE = 2, /* a counter has each of the values 2 and 3 for one wake-up */
    LOWEST_STACK_ADDRESS = 1 << 30,
};

static bool is_counter(const TlFutexUse *use)
{
    return (use->was_counted_to || use->was_counted_from) && use->n_proofs <= MOST_PROOFS_BY_CHANCE;
}

static bool is_most(uint64_t count, const TlFutexUse *use)
{
    return 2 * count > use->n_returns;
}

static bool has_slept(const TlLinuxWait *wait)
{
    return wait->sleep.start_ns < wait->sleep.end_ns;
}

/* For a wait on the value 2, where neither what the thread did next nor any other wait shows what the word is. */
static TlFutexVerdict judge_lone_wait(const TlLinux *self, const TlLinuxWait *wait)
{
    const TlLinuxLibrary *library = tl_linux_get_library(wait->thread);
    uint64_t n_rests = wait->thread->n_rests - wait->progress.n_rests;
    bool has_returned = wait->outcome == TL_FUTEX_RETURNED;
    bool is_like_lock = !wait->use->has_time_out && !wait->has_relocked;
    if (wait->may_be_rwlock)
        return is_like_lock && wait->is_realtime ? TL_FUTEX_IS_LOCK : TL_FUTEX_MAY_BE_LOCK;
    if (has_returned && self->lossy_until_ns >= wait->progress.time_ns)
        return TL_FUTEX_MAY_BE_LOCK;
    if (has_returned && (n_rests > MOST_RESTS_IN_HOLD || wait->thread->state == TL_STATE_NONE))
        return TL_FUTEX_IS_REST;
    if (wait->is_plain && library->is_like_musl && !library->is_like_glibc)
        return TL_FUTEX_IS_REST;
    /* musl’s condition variable has its word on the waiter’s stack. */
    bool is_mutex = wait->is_plain && (library->is_like_glibc || wait->word->address < LOWEST_STACK_ADDRESS);
    return is_mutex && is_like_lock && n_rests == 0 ? TL_FUTEX_IS_LOCK : TL_FUTEX_MAY_BE_LOCK;
}

static TlFutexVerdict judge_contended_wait(const TlLinux *self, const TlLinuxWait *wait)
{
    const TlFutexUse *use = wait->use;
    bool is_mostly_lock = use->n_proofs + use->n_answers > use->n_disproofs;
    if (wait->was_signalled)
        return TL_FUTEX_IS_REST;
    if (is_counter(use))
        return wait->sequel == TL_FUTEX_RELEASED && !use->was_counted_from ? TL_FUTEX_MAY_BE_LOCK : TL_FUTEX_IS_REST;
    if (wait->sequel == TL_FUTEX_RELEASED)
        return TL_FUTEX_IS_LOCK;
    if (wait->sequel == TL_FUTEX_RETRIED || (wait->sequel == TL_FUTEX_COMPUTED && is_mostly_lock))
        return wait->next->verdict;
    /* The calls between may have been a signal handler’s. */
    if (wait->sequel == TL_FUTEX_WENT_ON && wait->outcome == TL_FUTEX_RETURNED && !wait->may_be_rwlock)
        return use->n_proofs >= use->n_disproofs ? TL_FUTEX_MAY_BE_LOCK : TL_FUTEX_IS_REST;
    if (is_mostly_lock)
        return TL_FUTEX_IS_LOCK;
    if (use->n_disproofs > 0)
        return use->n_proofs > 0 && wait->sequel == TL_FUTEX_NOTHING ? TL_FUTEX_MAY_BE_LOCK : TL_FUTEX_IS_REST;
    return judge_lone_wait(self, wait);
}

/* A post is a call only while somebody waits, so a missing one disproves nothing. But threads that rest nowhere else
 * are workers on a queue, even if they add to it. */
static TlFutexVerdict judge_semaphore_wait(const TlLinuxWait *wait)
{
    const TlFutexUse *use = wait->use;
    if (use->n_proofs == 0 || wait->was_signalled || is_counter(use) || is_most(use->n_relocks, use))
        return TL_FUTEX_IS_REST;
    bool has_proof = tl_linux_wait_has_proof(wait);
    if (is_most(use->n_loops, use))
        return has_proof ? TL_FUTEX_MAY_BE_LOCK : TL_FUTEX_IS_REST;
    return has_proof && !wait->was_kept_in_rest && is_most(use->n_proofs, use) ? TL_FUTEX_IS_LOCK
                                                                               : TL_FUTEX_MAY_BE_LOCK;
}

/* Its start is not known, so it is never more than a doubt. The trace may also end before the release. */
static TlFutexVerdict judge_unseen_wait(const TlLinuxWait *wait)
{
    const TlLinuxWord *word = wait->word;
    if (word->has_value && (word->use == NULL || (word->use->style == TL_FUTEX_EMPTY && wait->has_relocked)))
        return TL_FUTEX_IS_REST;
    bool is_cut = wait->sequel == TL_FUTEX_NOTHING && !wait->has_relocked &&
                  wait->thread->n_rests == wait->progress.n_rests && wait->thread->state != TL_STATE_NONE;
    return wait->sequel == TL_FUTEX_RELEASED || is_cut ? TL_FUTEX_MAY_BE_LOCK : TL_FUTEX_IS_REST;
}

static TlFutexVerdict judge_wait(const TlLinux *self, const TlLinuxWait *wait)
{
    if (wait->use == NULL)
        return judge_unseen_wait(wait);
    if (wait->use->style == TL_FUTEX_OWNED)
        return TL_FUTEX_IS_LOCK;
    if (wait->use->style != TL_FUTEX_CONTENDED)
        return judge_semaphore_wait(wait);
    TlFutexVerdict verdict = judge_contended_wait(self, wait);
    return verdict == TL_FUTEX_IS_REST && wait->meets_loss ? TL_FUTEX_MAY_BE_LOCK : verdict;
}

/* Telling the builder */

static void note_verdict(TlLinux *self, TlLinuxWait *wait)
{
    bool is_open = wait->sleep.end_ns == TL_TIME_MAX;
    if (wait->verdict == TL_FUTEX_IS_LOCK) {
        wait->use->has_lock_wait = wait->word->is_lock = true;
        tl_builder_refine_kind(self->builder, tl_linux_name_word(self, wait->word), TL_ENTITY_MUTEX);
    } else if (wait->verdict == TL_FUTEX_MAY_BE_LOCK && !is_open) {
        wait->word->is_lock = true;
    }
    if (wait->word->is_lock)
        tl_builder_add_flags(self->builder, tl_linux_name_word(self, wait->word), TL_ENTITY_IS_LOCK);
}

static void revise(TlLinuxWait *wait, TlEntityId object)
{
    TlLinuxThread *thread = wait->thread;
    if (thread->revisions == NULL)
        thread->revisions = g_array_new(FALSE, FALSE, sizeof(TlWaitRevision));
    g_array_append_vals(thread->revisions, &(TlWaitRevision){ wait->sleep, object }, 1);
}

/* While the trace was read, a wait was said to be for its word if the value was one of a lock. */
static void report_wait(TlLinux *self, TlLinuxWait *wait)
{
    TlLinuxWord *word = wait->word;
    bool is_doubtful = wait->verdict == TL_FUTEX_MAY_BE_LOCK;
    bool is_open = wait->sleep.end_ns == TL_TIME_MAX;
    if (wait->use == NULL || (is_doubtful && !is_open))
        tl_builder_add_clue(self->builder, wait->thread->task,
                            (TlClue){ wait->sleep.end_ns, TL_CLUE_HANDOVER, .object = tl_linux_name_word(self, word) });
    if (wait->use == NULL || !has_slept(wait))
        return;
    if (is_doubtful && is_open) {
        TlEntityId object = word->is_lock ? tl_linux_add_futex_entity(self, word) : tl_linux_name_word(self, word);
        tl_builder_add_flags(self->builder, object, TL_ENTITY_MAY_BE_LOCK);
        revise(wait, object);
    } else if (wait->use->style == TL_FUTEX_EMPTY) {
        if (wait->verdict == TL_FUTEX_IS_LOCK)
            revise(wait, word->entity);
    } else if (wait->verdict != TL_FUTEX_IS_LOCK && (word->is_lock || is_open)) {
        revise(wait, TL_NO_ENTITY);
    }
}

static void report_revisions(TlLinux *self, TlLinuxThread *thread)
{
    g_autoptr(GArray) revisions = g_steal_pointer(&thread->revisions);
    if (revisions != NULL)
        tl_builder_revise_waits(self->builder, thread->task, (const TlWaitRevision *)revisions->data, revisions->len);
}

static void report_holds(TlLinux *self, TlLinuxWord *word, int64_t end_ns)
{
    /* A reader may leave a read-write lock without a call, so a holder is believed only while somebody waits. */
    if (word->holder != NULL && word->n_waiters > 0)
        tl_linux_add_futex_hold(self, word, g_steal_pointer(&word->holder), end_ns + 1);
    g_autoptr(GArray) holds = g_steal_pointer(&word->holds);
    for (size_t i = 0; holds != NULL && i < holds->len; i++) {
        const TlFutexHold *hold = &g_array_index(holds, TlFutexHold, i);
        if (hold->use->has_lock_wait)
            tl_builder_add_hold(self->builder, word->entity, hold->holder, hold->range);
    }
}

void tl_linux_judge_futexes(TlLinux *self, int64_t end_ns)
{
    TlLinuxWait **waits = (TlLinuxWait **)self->waits->pdata;
    size_t n_waits = self->waits->len;
    for (size_t i = n_waits; i-- > 0;) /* a retry is judged before the wait that it follows */
        waits[i]->verdict = judge_wait(self, waits[i]);
    for (size_t i = 0; i < n_waits; i++)
        note_verdict(self, waits[i]);
    for (size_t i = 0; i < n_waits; i++)
        report_wait(self, waits[i]);
    for (size_t i = 0; i < n_waits; i++) {
        report_revisions(self, waits[i]->thread);
        report_holds(self, waits[i]->word, end_ns);
    }
}

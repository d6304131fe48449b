#include "tl-rtos-ranks.h"

enum {
    MOST_TASKS = 64,
    NO_SLOT = -1,
};

typedef uint64_t Set; /* of slots */

struct TlRtosRanks {
    TlBuilder *builder;
    GByteArray *slots; /* by entity, plus 1 */
    int n_tasks;
    TlEntityId tasks[MOST_TASKS];
    Set not_above[MOST_TASKS], below[MOST_TASKS]; /* for each task, those that are no more urgent; and less */

    Set ready, boosted;
    int lenders[MOST_TASKS];
    Set woken;      /* since the last switch */
    Set candidates; /* those that were ready when the last task left */
    Set preemptors; /* those of them that would be more urgent than that, if they were chosen */
    int preempted;
};

static inline Set only(int slot)
{
    return slot != NO_SLOT ? (Set)1 << slot : 0;
}

TlRtosRanks *tl_rtos_ranks_new(TlBuilder *builder)
{
    TlRtosRanks *self = g_new(TlRtosRanks, 1);
    *self = (TlRtosRanks){ builder, g_byte_array_new(), .preempted = NO_SLOT };
    return self;
}

void tl_rtos_ranks_free(TlRtosRanks *self)
{
    g_byte_array_unref(self->slots);
    g_free(self);
}

static inline int get_slot(TlRtosRanks *self, TlEntityId task)
{
    if (G_LIKELY(task < self->slots->len && self->slots->data[task] > 0))
        return self->slots->data[task] - 1;
    if (task == TL_NO_ENTITY || self->n_tasks == MOST_TASKS)
        return NO_SLOT;
    while (self->slots->len <= task)
        g_byte_array_append(self->slots, &(uint8_t){ 0 }, 1);
    self->tasks[self->n_tasks++] = task;
    self->slots->data[task] = self->n_tasks;
    return self->n_tasks - 1;
}

/* Whose priority a task has now. */
static inline int get_lender(const TlRtosRanks *self, int slot)
{
    return self->boosted & only(slot) ? self->lenders[slot] : slot;
}

static void publish(const TlRtosRanks *self, int upper, Set lower, TlRank rank, int64_t time_ns)
{
    for (; lower != 0; lower &= lower - 1)
        tl_builder_add_ranking(self->builder,
                               (TlRanking){ time_ns, self->tasks[upper], self->tasks[__builtin_ctzll(lower)], rank });
}

static void forget(TlRtosRanks *self, int slot, int64_t time_ns)
{
    bool was_ranked = self->not_above[slot] != 0;
    self->not_above[slot] = self->below[slot] = 0;
    for (int i = 0; i < self->n_tasks; i++) {
        was_ranked |= (self->not_above[i] & only(slot)) != 0;
        self->not_above[i] &= ~only(slot);
        self->below[i] &= ~only(slot);
    }
    if (was_ranked)
        publish(self, slot, only(slot), TL_RANK_CHANGED, time_ns);
}

/* Adds all that follows from one new fact. */
static void add(TlRtosRanks *self, int upper, int lower, bool is_strict, int64_t time_ns)
{
    Set under = self->not_above[lower] | only(lower);
    Set strictly_under = is_strict ? under : self->below[lower];
    for (int i = 0; i < self->n_tasks; i++) {
        if (i != upper && !(self->not_above[i] & only(upper)))
            continue;
        Set below = (self->below[i] & only(upper) ? under : strictly_under) & ~only(i);
        publish(self, i, below & ~self->below[i], TL_RANK_ABOVE, time_ns);
        publish(self, i, under & ~only(i) & ~below & ~self->not_above[i], TL_RANK_NOT_BELOW, time_ns);
        self->below[i] |= below;
        self->not_above[i] |= under & ~only(i);
    }
}

/* Evidence that contradicts what is known shows equals that take turns, or a change that was not recorded. */
G_GNUC_NO_INLINE static void learn(TlRtosRanks *self, int upper, int lower, bool is_strict, int64_t time_ns)
{
    if (self->below[lower] & only(upper)) {
        forget(self, upper, time_ns);
        forget(self, lower, time_ns);
        add(self, lower, upper, false, time_ns);
    }
    add(self, upper, lower, is_strict && !(self->not_above[lower] & only(upper)), time_ns);
}

void tl_rtos_ranks_wake(TlRtosRanks *self, TlEntityId task)
{
    Set woken = only(get_slot(self, task));
    self->ready |= woken;
    self->woken |= woken;
}

void tl_rtos_ranks_withdraw(TlRtosRanks *self, TlEntityId task)
{
    self->ready &= ~only(get_slot(self, task));
}

void tl_rtos_ranks_yield(TlRtosRanks *self)
{
    self->woken = 0;
}

void tl_rtos_ranks_leave(TlRtosRanks *self, TlEntityId preempted)
{
    self->preempted = get_slot(self, preempted);
    self->ready |= only(self->preempted);
    self->candidates = self->ready;
    self->preemptors = self->woken;
    self->woken = 0;
}

void tl_rtos_ranks_choose(TlRtosRanks *self, TlEntityId task, int64_t time_ns)
{
    int slot = get_slot(self, task);
    int upper = get_lender(self, slot);
    Set others = upper != NO_SLOT ? self->candidates & ~only(slot) : 0;
    self->ready &= ~only(slot);
    self->candidates = 0;
    if (others == 0)
        return;
    Set strict = self->preemptors & only(slot) ? only(self->preempted) : 0;
    for (others &= ~self->not_above[upper] | self->boosted | strict; others != 0; others &= others - 1) {
        int other = __builtin_ctzll(others);
        int lower = get_lender(self, other);
        bool is_strict = strict & only(other);
        if (lower != NO_SLOT && lower != upper &&
            !((is_strict ? self->below[upper] : self->not_above[upper]) & only(lower)))
            learn(self, upper, lower, is_strict, time_ns);
    }
}

void tl_rtos_ranks_lend(TlRtosRanks *self, TlEntityId lender, TlEntityId holder)
{
    int slot = get_slot(self, holder);
    if (slot == NO_SLOT)
        return;
    self->lenders[slot] = get_lender(self, get_slot(self, lender));
    self->boosted = lender != TL_NO_ENTITY ? self->boosted | only(slot) : self->boosted & ~only(slot);
}

void tl_rtos_ranks_forget(TlRtosRanks *self, TlEntityId task, int64_t time_ns)
{
    int slot = get_slot(self, task);
    if (slot != NO_SLOT)
        forget(self, slot, time_ns);
}

void tl_rtos_ranks_break(TlRtosRanks *self)
{
    self->ready = self->boosted = self->woken = self->candidates = 0;
}

#include "tl-head-start.h"

#include "tl-parallel.h"

enum {
    /* A step has a cost of its own, so it waits for this many new events, and this share of all. */
    LEAST_STEP = 200000,
    STEP_PARTS = 8,
};

struct TlHeadStart {
    TlAnalyser *analyser;
    GThread *thread; /* NULL until there is work */
    uint64_t n_taken_events;

    GMutex lock;
    GCond changed;
    TlSnapshot *newest; /* that the thread has not taken */
    TlProgress stop;
};

TlHeadStart *tl_head_start_new(GArray *rules)
{
    TlHeadStart *self = g_new0(TlHeadStart, 1);
    self->analyser = tl_analyser_new(rules, TL_ANALYSE_ALL);
    g_mutex_init(&self->lock);
    g_cond_init(&self->changed);
    return self;
}

void tl_head_start_free(TlHeadStart *self)
{
    tl_analyser_free(tl_head_start_finish(self));
    g_mutex_clear(&self->lock);
    g_cond_clear(&self->changed);
    g_free(self);
}

/* Returns NULL once it is to stop. */
static TlSnapshot *take_newest(TlHeadStart *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    while (self->newest == NULL && !tl_progress_is_cancelled(&self->stop))
        g_cond_wait(&self->changed, &self->lock);
    return g_steal_pointer(&self->newest);
}

static void *run(void *data)
{
    TlHeadStart *self = data;
    for (TlSnapshot *snapshot; (snapshot = take_newest(self)) != NULL; tl_snapshot_unref(snapshot))
        tl_analyser_prepare(self->analyser, snapshot, &self->stop);
    return NULL;
}

/* Takes @snapshot. */
static void set_newest(TlHeadStart *self, TlSnapshot *snapshot)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->lock);
    g_clear_pointer(&self->newest, tl_snapshot_unref);
    self->newest = snapshot;
    g_cond_signal(&self->changed);
}

/* A snapshot with fewer events is of a load that has begun again, and lets the old index go. */
void tl_head_start_offer(TlHeadStart *self, TlSnapshot *snapshot)
{
    uint64_t length = snapshot->events.length, taken = self->n_taken_events;
    if ((length >= taken && length - taken < MAX(LEAST_STEP, taken / STEP_PARTS)) || tl_parallel_count_cores() < 2)
        return;
    self->n_taken_events = length;
    if (self->thread == NULL)
        self->thread = g_thread_try_new("analysis", run, self, NULL);
    set_newest(self, tl_snapshot_ref(snapshot));
}

TlAnalyser *tl_head_start_finish(TlHeadStart *self)
{
    tl_progress_cancel(&self->stop);
    set_newest(self, NULL);
    g_clear_pointer(&self->thread, g_thread_join);
    return self->analyser;
}

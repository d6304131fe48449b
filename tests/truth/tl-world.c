#include "tl-world.h"

#include <inttypes.h>

void tl_actor_init(TlActor *self)
{
    *self = (TlActor){
        .feeds = NOBODY,
        .states = g_array_new(FALSE, FALSE, sizeof(TlChangeOfState)),
        .jobs = g_array_new(FALSE, FALSE, sizeof(TlTrueJob)),
    };
    g_array_append_vals(self->states, &(TlChangeOfState){ INT64_MIN, TRUE_ABSENT }, 1);
}

static void clear_actors(TlActor *actors, int count)
{
    for (int i = 0; i < count; i++) {
        g_array_unref(actors[i].states);
        g_array_unref(actors[i].jobs);
    }
}

void tl_world_clear(TlWorld *self)
{
    clear_actors(self->tasks, self->n_tasks);
    clear_actors(self->interrupts, self->n_interrupts);
    g_array_unref(self->steps);
    g_array_unref(self->lock_waits);
    g_array_unref(self->deadlocks);
    g_array_unref(self->leaks);
    g_array_unref(self->failed_allocations);
}

/* The last change at or before @time_ns. */
static guint find_change(const TlActor *self, int64_t time_ns)
{
    guint low = 0;
    for (guint high = self->states->len; high - low > 1;) {
        guint middle = (low + high) / 2;
        *(g_array_index(self->states, TlChangeOfState, middle).since_ns <= time_ns ? &low : &high) = middle;
    }
    return low;
}

static int64_t get_end(const TlActor *self, guint change)
{
    return change + 1 < self->states->len ? g_array_index(self->states, TlChangeOfState, change + 1).since_ns : NEVER;
}

TlTrueState tl_actor_get_state(const TlActor *self, int64_t time_ns)
{
    return g_array_index(self->states, TlChangeOfState, find_change(self, time_ns)).state;
}

TlRange tl_actor_get_stretch(const TlActor *self, int64_t time_ns)
{
    return (TlRange){ time_ns, get_end(self, find_change(self, time_ns)) };
}

int64_t tl_actor_sum(const TlActor *self, TlTrueState state, TlRange range)
{
    int64_t sum = 0;
    for (guint i = find_change(self, range.start_ns); range.start_ns < range.end_ns; i++) {
        int64_t end_ns = MIN(get_end(self, i), range.end_ns);
        sum += g_array_index(self->states, TlChangeOfState, i).state == state ? end_ns - range.start_ns : 0;
        range.start_ns = end_ns;
    }
    return sum;
}

static void describe_actor(const TlActor *self, int64_t shift_ns, GString *out)
{
    g_string_append_printf(out, "%s: priority %d, period %" PRId64 "\n", self->name, self->priority, self->period_ns);
    for (guint i = 0; i < self->jobs->len; i++) {
        const TlTrueJob *job = tl_actor_get_job(self, i);
        g_string_append_printf(
            out, "  due %" PRId64 ", ready %" PRId64 ", start %" PRId64 ", end %" PRId64 ", own %" PRId64 "%s%s%s%s\n",
            job->due_ns + shift_ns, job->ready_ns + shift_ns, job->start_ns + shift_ns, job->end_ns + shift_ns,
            tl_actor_sum(self, TRUE_RUNNING, (TlRange){ job->start_ns, job->end_ns }),
            job->is_start_up ? ", start-up" : "", job->runs_on ? ", runs on" : "",
            job->held_since_ns != NEVER ? ", held" : "", job->is_finished ? "" : ", unfinished");
    }
}

char *tl_world_dup_description(const TlWorld *self, int64_t shift_ns)
{
    GString *out = g_string_new(NULL);
    for (int i = 0; i < self->n_tasks; i++)
        describe_actor(&self->tasks[i], shift_ns, out);
    for (int i = 0; i < self->n_interrupts; i++)
        describe_actor(&self->interrupts[i], shift_ns, out);
    for (guint i = 0; i < self->lock_waits->len; i++) {
        const TlLockWait *wait = &g_array_index(self->lock_waits, TlLockWait, i);
        g_string_append_printf(out, "%s waits for a lock of %s from %" PRId64 " to %" PRId64 "%s\n",
                               self->tasks[wait->task].name, self->tasks[wait->first_holder].name,
                               wait->range.start_ns + shift_ns, wait->range.end_ns + shift_ns,
                               wait->may_be_inverted ? ", perhaps in an inversion" : "");
    }
    return g_string_free(out, FALSE);
}

/* Seeded random schedules, simulated a microsecond at a time by a scheduler that keeps its own books. */
#include "tl-story.h"

#include "tl-why.h"

enum {
    N_TASKS = 5, /* the first is the most urgent */
    END_US = 3000,
    N_SEEDS = 60,
};

typedef struct {
    int64_t start_us, end_us;
    int64_t us[TL_N_CAUSES];
    int64_t preempted_by_us[N_TASKS];
} Job;

typedef struct {
    TlEntityId id;
    int period_us, cost_us, locked_us; /* it holds the lock for its first so many microseconds */
    int done_us;
    bool is_active, is_blocked;
    Job job;
    GArray *jobs;
} Task;

typedef struct {
    TlStory story;
    Task tasks[N_TASKS];
    Task *holder;
    TlEntityId lock, interrupt;
    bool inherits;
    int interrupt_period_us, interrupt_cost_us;
} System;

static System make_system(GRand *random, bool has_lock)
{
    System self = { .story = tl_story_begin(),
                    .interrupt_period_us = g_rand_int_range(random, 40, 90),
                    .interrupt_cost_us = g_rand_int_range(random, 1, 4) };
    self.lock = tl_builder_add_entity(self.story.builder, TL_ENTITY_MUTEX, "lock");
    self.interrupt = tl_builder_add_entity(self.story.builder, TL_ENTITY_INTERRUPT, "tick");
    for (int i = 0; i < N_TASKS; i++) {
        Task *task = &self.tasks[i];
        task->id = tl_story_add_task(&self.story, (char[]){ (char)('A' + i), '\0' }, N_TASKS - i);
        task->period_us = g_rand_int_range(random, 50 << i / 2, 90 << i / 2) * (i + 1);
        task->cost_us = g_rand_int_range(random, 2, task->period_us / 8);
        task->locked_us = has_lock && i % 4 == 0 ? task->cost_us - 1 : 0;
        task->jobs = g_array_new(FALSE, FALSE, sizeof(Job));
    }
    return self;
}

static void free_system(System *self)
{
    for (int i = 0; i < N_TASKS; i++)
        g_array_unref(self->tasks[i].jobs);
}

static void switch_to(System *self, TlEntityId id)
{
    if (self->story.running != id)
        tl_story_run(&self->story, id);
}

/* Returns who has the CPU for the next microsecond, if anyone. */
static Task *schedule(System *self)
{
    for (Task *task = self->tasks; task < self->tasks + N_TASKS; task++) {
        if (!task->is_active)
            continue;
        if (!task->is_blocked && task->done_us < task->locked_us && self->holder != task) {
            switch_to(self, task->id);
            task->is_blocked = self->holder != NULL;
            if (task->is_blocked) {
                tl_story_wait(&self->story, self->lock);
            } else {
                tl_story_log(&self->story, TL_EVENT_TAKE, self->lock, -1);
                self->holder = task;
            }
        }
        if (!task->is_blocked || self->inherits) {
            Task *chosen = task->is_blocked ? self->holder : task;
            tl_builder_set_priority(self->story.builder, chosen->id, self->story.now_ns,
                                    N_TASKS - (int)(task - self->tasks));
            switch_to(self, chosen->id);
            return chosen;
        }
    }
    return NULL;
}

static void keep_books(System *self, const Task *running, bool is_interrupted)
{
    for (Task *task = self->tasks; task < self->tasks + N_TASKS; task++) {
        TlCause cause = task->is_blocked  ? TL_CAUSE_BLOCKED
                        : is_interrupted  ? TL_CAUSE_INTERRUPTED
                        : task == running ? TL_CAUSE_OWN
                                          : TL_CAUSE_PREEMPTED;
        task->job.us[cause] += task->is_active;
        if (task->is_active && cause == TL_CAUSE_PREEMPTED && running != NULL)
            task->job.preempted_by_us[running - self->tasks]++;
    }
}

static void advance(System *self, Task *task, int now_us)
{
    if (++task->done_us == task->locked_us) {
        tl_story_log(&self->story, TL_EVENT_GIVE, self->lock, -1);
        tl_builder_set_priority(self->story.builder, task->id, self->story.now_ns, N_TASKS - (int)(task - self->tasks));
        self->holder = NULL;
        for (Task *other = self->tasks; other < self->tasks + N_TASKS; other++) {
            if (other->is_blocked)
                tl_story_wake(&self->story, other->id);
            other->is_blocked = false;
        }
    }
    if (task->done_us == task->cost_us) {
        tl_story_wait(&self->story, TL_NO_ENTITY);
        task->is_active = false;
        task->job.end_us = now_us;
        g_array_append_val(task->jobs, task->job);
    }
}

/* All are first released together, at 1 µs. */
static TlAnalysis *simulate(System *self)
{
    for (int now_us = 1; now_us < END_US; now_us++) {
        tl_story_at(&self->story, now_us);
        int phase_us = (now_us - 1) % self->interrupt_period_us;
        if (phase_us == self->interrupt_cost_us)
            tl_story_leave(&self->story);
        for (Task *task = self->tasks; task < self->tasks + N_TASKS; task++) {
            if ((now_us - 1) % task->period_us != 0 || task->is_active || task->job.end_us == now_us)
                continue;
            tl_story_wake(&self->story, task->id);
            task->is_active = true;
            task->done_us = 0;
            task->job = (Job){ .start_us = now_us };
        }
        if (phase_us == 0)
            tl_story_enter(&self->story, self->interrupt);
        Task *running = phase_us < self->interrupt_cost_us ? NULL : schedule(self);
        keep_books(self, running, phase_us < self->interrupt_cost_us);
        tl_story_at(&self->story, now_us + 1);
        if (running != NULL)
            advance(self, running, now_us + 1);
    }
    return tl_story_end(&self->story, END_US, NULL);
}

static void check_parts(const System *self, const TlSnapshot *snapshot, const Task *task, const Job *truth)
{
    TlJob job;
    assert_true(tl_job_find(snapshot, task->id, (truth->start_us + truth->end_us) * US / 2, &job, NULL));
    assert_int_equal(job.range.start_ns, truth->start_us * US);
    assert_int_equal(job.range.end_ns, truth->end_us * US);
    assert_int_equal(job.execution_ns, task->cost_us * US);
    g_autoptr(GArray) parts = tl_why_list_parts(snapshot, &job, NULL);
    int64_t by_cause_ns[TL_N_CAUSES] = { 0 };
    int64_t total_ns = 0;
    for (guint i = 0; i < parts->len; i++) {
        const TlPart *part = &g_array_index(parts, TlPart, i);
        by_cause_ns[part->cause] += part->ns;
        total_ns += part->ns;
        if (part->cause == TL_CAUSE_PREEMPTED)
            assert_int_equal(part->ns, truth->preempted_by_us[part->by - self->tasks[0].id] * US);
    }
    assert_int_equal(total_ns, tl_range_length(job.range));
    for (TlCause cause = 0; cause < TL_N_CAUSES; cause++)
        assert_int_equal(by_cause_ns[cause], truth->us[cause] * US);
}

static int compare_numbers(const void *a, const void *b)
{
    return (int)(*(const int64_t *)a - *(const int64_t *)b);
}

static void check_spread(const TlTiming *timing, const GArray *jobs)
{
    g_autoptr(GArray) responses = g_array_new(FALSE, FALSE, sizeof(int64_t));
    int64_t sum_ns = 0;
    for (guint i = 0; i < jobs->len; i++) {
        int64_t ns = (g_array_index(jobs, Job, i).end_us - g_array_index(jobs, Job, i).start_us) * US;
        g_array_append_val(responses, ns);
        sum_ns += ns;
    }
    g_array_sort(responses, compare_numbers);
    const TlSpread *spread = &timing->spreads[TL_METRIC_RESPONSE];
    int64_t count = jobs->len;
    assert_int_equal(timing->n_instances, count);
    assert_int_equal(spread->min.ns, g_array_index(responses, int64_t, 0));
    assert_int_equal(spread->mean_ns, (sum_ns + count / 2) / MAX(count, 1));
    for (guint i = 0; i < timing->worst->len; i++)
        assert_int_equal(g_array_index(timing->worst, TlSample, i).ns,
                         g_array_index(responses, int64_t, count - 1 - i));
}

static unsigned count_inversions(const TlAnalysis *analysis)
{
    unsigned count = 0;
    for (guint i = 0; i < analysis->findings->len; i++)
        count += g_array_index(analysis->findings, TlFinding, i).kind == TL_FINDING_PRIORITY_INVERSION;
    return count;
}

TL_TEST(test_the_parts_of_every_job_are_what_the_scheduler_booked)
{
    unsigned n_inversions[2] = { 0 };
    for (guint32 seed = 0; seed < 2 * N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed / 2);
        System system = make_system(random, true);
        system.inherits = seed % 2;
        g_autoptr(TlAnalysis) analysis = simulate(&system);
        for (const Task *task = system.tasks; task < system.tasks + N_TASKS; task++) {
            check_spread(tl_timing_find(analysis->timings, task->id), task->jobs);
            for (guint i = 0; i < task->jobs->len; i++)
                check_parts(&system, analysis->snapshot, task, &g_array_index(task->jobs, Job, i));
        }
        n_inversions[system.inherits] += count_inversions(analysis);
        free_system(&system);
    }
    assert_true(n_inversions[false] > N_SEEDS / 4);
    assert_int_equal(n_inversions[true], 0);
}

/* R = C + the sum of ceil(R / T) x C over all that are more urgent (Joseph and Pandya, 1986). */
static int analyse_response(const System *self, int index)
{
    for (int response_us = self->tasks[index].cost_us;;) {
        int next_us = self->tasks[index].cost_us + (response_us + self->interrupt_period_us - 1) /
                                                       self->interrupt_period_us * self->interrupt_cost_us;
        for (const Task *task = self->tasks; task < self->tasks + index; task++)
            next_us += (response_us + task->period_us - 1) / task->period_us * task->cost_us;
        if (next_us == response_us)
            return response_us;
        response_us = next_us;
    }
}

TL_TEST(test_the_worst_response_is_that_of_response_time_analysis)
{
    for (guint32 seed = 0; seed < N_SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        System system = make_system(random, false);
        g_autoptr(TlAnalysis) analysis = simulate(&system);
        for (int i = 0; i < N_TASKS; i++) {
            const TlTiming *timing = tl_timing_find(analysis->timings, system.tasks[i].id);
            assert_int_equal(timing->spreads[TL_METRIC_RESPONSE].max.ns, analyse_response(&system, i) * US);
            assert_int_equal(timing->period_ns, system.tasks[i].period_us * US);
            assert_int_equal(timing->spreads[TL_METRIC_JITTER].max.ns, 0);
        }
        assert_int_equal(analysis->findings->len, 0);
        free_system(&system);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_parts_of_every_job_are_what_the_scheduler_booked),
        cmocka_unit_test(test_the_worst_response_is_that_of_response_time_analysis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

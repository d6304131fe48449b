/* As with glibc, a mutex reaches the kernel only when it is contended, and a queue is a condition variable. */
#include "tl-linux-records.h"

enum {
    FUTEX_WAIT_PRIVATE = 128,
    FUTEX_WAKE_PRIVATE = 129,
    FUTEX_WAIT_BITSET_REALTIME = 393,
    CONTENDED = 2,
    MUTEXES = 0x4d6440,
    QUEUES = 0x4d8780,
    SPACING = 64,
    NICE_0 = 20,
    LOCAL_TIMER_VECTOR = 236,
    FIRST_IRQ = 10,
    STATUS_WAIT_CPU = 2,
    STATUS_WAIT = 5,
};

TlSpoilers tl_linux_type_get_spoiler(TlLinuxType type)
{
    return type >= FUTEX_ENTRY                    ? SPOIL_NO_CALLS
           : type >= IRQ_ENTRY                    ? SPOIL_NO_INTERRUPTS
           : type == WAKING || type == WAKEUP_NEW ? SPOIL_NO_READY
                                                  : 0;
}

const char *tl_linux_get_name(const TlRecording *recording, int64_t tid)
{
    return tid >= FIRST_TID ? recording->world.tasks[tid - FIRST_TID].name : tid == LAUNCHER ? "launcher" : "swapper";
}

#define ADD(self, step, type, ...)                                                                                     \
    tl_recording_add(self, step, tl_linux_type_get_spoiler(type), NULL, type, __VA_ARGS__)

int tl_linux_get_tid(int task)
{
    return task == IDLE ? 0 : task == NOBODY ? LAUNCHER : FIRST_TID + task;
}

static int get_priority(const TlRecording *self, int task)
{
    return task >= 0 ? -1 - 10 * self->world.tasks[task].priority : NICE_0;
}

/* It takes some time, and catches no thread on a CPU. */
static void describe_state_dump(TlRecording *self, const TlStep *step)
{
    for (int i = 0; i < self->world.n_tasks; i++) {
        TlTrueState state = tl_actor_get_state(&self->world.tasks[i], step->time_ns);
        if (state != TRUE_RUNNING)
            ADD(self, step, STATE_DUMP, tl_linux_get_tid(i), LAUNCHER,
                state == TRUE_RESTING || state == TRUE_LOCKED ? STATUS_WAIT : STATUS_WAIT_CPU);
    }
}

static void describe_switch(TlRecording *self, const TlStep *step)
{
    int previous = step->running[step->cpu];
    if (previous == NOBODY && step->cpu > 0)
        previous = IDLE;
    if (previous != step->task)
        ADD(self, step, SWITCH, tl_linux_get_tid(previous), get_priority(self, previous),
            previous != IDLE && step->value != TRUE_PREEMPTED, tl_linux_get_tid(step->task),
            get_priority(self, step->task));
}

/* @n_woken is what the latest FUTEX_WAKE on this CPU returns. */
static void describe_call(TlRecording *self, const TlStep *step, int64_t *n_woken)
{
    TlStepKind call = step->kind == STEP_RETURN ? step->value : step->kind;
    bool wakes = call == STEP_GIVE || call == STEP_SEND;
    int64_t address =
        (call == STEP_GIVE || call == STEP_TAKE_BLOCK ? MUTEXES : QUEUES) + (int64_t)step->object * SPACING;
    if (step->kind == STEP_RETURN && call == STEP_SLEEP) {
        ADD(self, step, SLEEP_EXIT, 0);
    } else if (step->kind == STEP_RETURN) {
        ADD(self, step, FUTEX_EXIT, wakes ? *n_woken : 0, address);
    } else if (call == STEP_SLEEP || call == STEP_OVERRUN) {
        ADD(self, step, SLEEP_ENTRY, 1, 1);
    } else if (call == STEP_TAKE_BLOCK) {
        ADD(self, step, FUTEX_ENTRY, address, FUTEX_WAIT_PRIVATE, CONTENDED, 0);
    } else if (call == STEP_RECEIVE_BLOCK) {
        ADD(self, step, FUTEX_ENTRY, address, FUTEX_WAIT_BITSET_REALTIME, 0, 0);
    } else if (wakes && step->is_contended && !step->is_in_interrupt) {
        ADD(self, step, FUTEX_ENTRY, address, FUTEX_WAKE_PRIVATE, 1, 0);
        *n_woken = step->value > 0;
    }
}

void tl_linux_describe(TlRecording *self, bool has_state_dump)
{
    int64_t n_woken[MOST_CPUS] = { 0 };
    for (guint i = 0; i < self->world.steps->len; i++) {
        const TlStep *step = &g_array_index(self->world.steps, TlStep, i);
        bool is_entry = step->kind == STEP_ENTER;
        if (step->kind == STEP_JOIN && has_state_dump)
            describe_state_dump(self, step);
        else if (step->kind == STEP_CREATE)
            ADD(self, step, FORK, LAUNCHER, LAUNCHER, tl_linux_get_tid(step->task), LAUNCHER);
        else if (step->kind == STEP_READY)
            ADD(self, step, step->value == READY_CREATED ? WAKEUP_NEW : WAKING, tl_linux_get_tid(step->task),
                get_priority(self, step->task), MAX(self->world.tasks[step->task].cpu, 0));
        else if (step->kind == STEP_SWITCH)
            describe_switch(self, step);
        else if (!is_entry && step->kind != STEP_LEAVE)
            describe_call(self, step, &n_woken[step->cpu]);
        else if (step->object == TICK_INTERRUPT)
            ADD(self, step, is_entry ? TIMER_ENTRY : TIMER_EXIT, LOCAL_TIMER_VECTOR);
        else
            ADD(self, step, is_entry ? IRQ_ENTRY : IRQ_EXIT, FIRST_IRQ + step->object);
    }
}

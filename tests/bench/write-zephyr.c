/* The schedule as Zephyr 4.3's own stream, on one CPU: an interrupt wakes a thread, which works and waits again. */
#include "schedule.h"

enum {
    SWITCH_OUT = 0x10,
    SWITCH_IN = 0x11,
    ISR_ENTER = 0x1B,
    ISR_EXIT = 0x1C,
    GIVE = 0x22,
    TAKE_BLOCKING = 0x25,
    TAKE_EXIT = 0x26,
    READY = 0xEA,
    PEND = 0xEB,
    EVENTS_OF_A_JOB = 11,

    THREADS = 0x20000000,
    SEMAPHORES = 0x21000000,
    SPACING = 0x100,
};

static void put_header(Schedule *schedule, unsigned id)
{
    put(++schedule->time_us * 1000, 4);
    put(id, 1);
}

/* The thread after the last is the idle one. */
static void put_thread(Schedule *schedule, unsigned id, uint32_t task)
{
    char name[NAME_SIZE] = "idle";
    if (task < schedule->n_tasks)
        g_snprintf(name, sizeof name, "worker-%u", task);
    put_header(schedule, id);
    put(THREADS + task * SPACING, 4);
    put_text(name, 20);
}

static void put_call(Schedule *schedule, unsigned id, uint32_t task, size_t n_zero_bytes)
{
    put_header(schedule, id);
    put(SEMAPHORES + task * SPACING, 4);
    put_text("", n_zero_bytes);
}

void write_zephyr(Schedule *schedule)
{
    for (uint64_t i = 0; i < schedule->n_events / EVENTS_OF_A_JOB; i++) {
        uint32_t task = schedule_step(schedule).next;
        put_header(schedule, ISR_ENTER);
        put_call(schedule, GIVE, task, 0);
        put_thread(schedule, READY, task);
        put_header(schedule, ISR_EXIT);
        put_thread(schedule, SWITCH_OUT, schedule->n_tasks);
        put_thread(schedule, SWITCH_IN, task);
        put_call(schedule, TAKE_EXIT, task, 8);
        put_call(schedule, TAKE_BLOCKING, task, 4);
        put_thread(schedule, PEND, task);
        put_thread(schedule, SWITCH_OUT, task);
        put_thread(schedule, SWITCH_IN, schedule->n_tasks);
    }
}

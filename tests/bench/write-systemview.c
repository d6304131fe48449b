/* One CPU's share of the schedule, as FreeRTOS with SEGGER's recorder sends it. A tick wakes each task, which uses a
 * queue and then sleeps. */
#include "schedule.h"

#include <string.h>

enum {
    ISR_ENTER = 2,
    RUN = 4,
    READY = 6,
    BLOCK = 7,
    TASK_INFO = 9,
    START = 10,
    DESCRIPTION = 14,
    ISR_TO_SCHEDULER = 18,
    INIT = 24,
    DELAY = 35,
    QUEUE_SEND = 90,

    FREQUENCY_HZ = 168000000,
    TICKS_PER_US = FREQUENCY_HZ / 1000000,
    TASK_SPACING = 0x100,
    EVENTS_PER_SWITCH = 7,
};

#define put_numbers(...)                                                                                               \
    put_all((const uint32_t[]){ __VA_ARGS__ }, sizeof(uint32_t[]){ __VA_ARGS__ } / sizeof(uint32_t))

static void put_all(const uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t number = numbers[i];
        for (; number > 0x7F; number >>= 7)
            put(number | 0x80, 1);
        put(number, 1);
    }
}

/* The packet's delta of 1 follows. */
static void put_last_string(const char *text)
{
    put(strlen(text), 1);
    fputs(text, stdout);
    put(1, 1);
}

void write_systemview(Schedule *schedule)
{
    g_assert(schedule->n_tasks >= 2 * N_CPUS);
    put_text("", 10);
    put_numbers(START, 1, INIT, 14, FREQUENCY_HZ, FREQUENCY_HZ, 0x20000000, 2, 1, DESCRIPTION);
    put_last_string("O=FreeRTOS,I#15=SysTick");
    for (uint32_t task = 0; task < schedule->n_tasks; task++) {
        g_autofree char *name = g_strdup_printf("worker-%u", task);
        put_numbers(TASK_INFO, (task + 1) * TASK_SPACING, 1 + task % 8);
        put_last_string(name);
    }
    for (uint64_t i = 0; i < schedule->n_events / EVENTS_PER_SWITCH; i++) {
        uint64_t before_us = schedule->time_us;
        uint32_t id = (schedule_step(schedule).next + 1) * TASK_SPACING;
        uint32_t work = (schedule->time_us - before_us) * TICKS_PER_US;
        put_numbers(ISR_ENTER, 15, 300, READY, id, 150, ISR_TO_SCHEDULER, 120, RUN, id, 160);
        put_numbers(QUEUE_SEND, 4, 100, 0, 0, 0, work, DELAY, 1, 5, 200, BLOCK, id, 4, 170);
    }
}

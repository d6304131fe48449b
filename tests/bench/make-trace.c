/* make-trace KIND EVENTS [TASKS]: writes a trace of a random schedule, of 64 tasks by default. */
#include "schedule.h"

#include <inttypes.h>
#include <string.h>

enum {
    FIRST_HANDLE = 0x20001000,
    HANDLE_STEP = 128,
};

/* Format 14 from FreeRTOS, with a free-running timer of 1 MHz. */
static void put_psf_header(const Schedule *schedule)
{
    const uint32_t before[] = { 0x50534600, 0x1AA1 << 16 | 14, 0, 0x300 | N_CPUS, 0, 0x0102 << 16 };
    const uint32_t after[] = { 1, 0, 1000000, 0, 1000, 0, 0, schedule->n_tasks, NAME_SIZE, 3 };
    for (size_t i = 0; i < G_N_ELEMENTS(before); i++)
        put(before[i], 4);
    fputs("FreeRTOS", stdout);
    for (size_t i = 0; i < G_N_ELEMENTS(after); i++)
        put(after[i], 4);
    for (uint32_t task = 0; task < schedule->n_tasks; task++) {
        put(FIRST_HANDLE + HANDLE_STEP * task, 4);
        put(1, 8);
        put(0, 8);
        put_name(task);
    }
}

static void put_psf_event(uint32_t *counters, uint32_t cpu, uint32_t code, uint64_t time_us, uint32_t first_word)
{
    put(code, 2);
    put(cpu << 12 | (++counters[cpu] & 0xfff), 2);
    put(time_us, 4);
    put(first_word, 4);
    if (code >> 12 == 2)
        put(1, 4);
}

/* Nothing but switches. */
static void write_psf(Schedule *schedule)
{
    uint32_t counters[N_CPUS] = { 0 };
    put_psf_header(schedule);
    for (uint64_t i = 0; i < schedule->n_events; i++) {
        Switch step = schedule_step(schedule);
        put_psf_event(counters, step.cpu, 0x2037, schedule->time_us, FIRST_HANDLE + HANDLE_STEP * step.next);
    }
}

/* A delay, a wake-up and a switch make each run a job. */
static void write_psf_jobs(Schedule *schedule)
{
    uint32_t counters[N_CPUS] = { 0 };
    put_psf_header(schedule);
    for (uint64_t i = 0; i < schedule->n_events / 3; i++) {
        Switch step = schedule_step(schedule);
        put_psf_event(counters, step.cpu, 0x1030, schedule->time_us - 1, FIRST_HANDLE + HANDLE_STEP * step.next);
        put_psf_event(counters, step.cpu, 0x107A, schedule->time_us, 1);
        put_psf_event(counters, step.cpu, 0x2037, schedule->time_us, FIRST_HANDLE + HANDLE_STEP * step.next);
    }
}

/* Two lines a switch. */
static void write_btf(Schedule *schedule)
{
    fputs("#version 2.2.0\n#timeScale us\n", stdout);
    for (uint64_t i = 0; i < schedule->n_events / 2; i++) {
        Switch step = schedule_step(schedule);
        if (step.previous >= 0)
            printf("%" PRIu64 ",Core_%u,0,T,worker-%d,0,preempt\n", schedule->time_us, step.cpu, (int)step.previous);
        printf("%" PRIu64 ",Core_%u,0,T,worker-%u,0,resume\n", schedule->time_us, step.cpu, step.next);
    }
}

/* A 64-bit file of one process, whose threads each call read() over and over, in one chunk. */
static void write_litl(Schedule *schedule)
{
    enum {
        HEADERS_SIZE = 138 + 264 + 16,
        RECORD_SIZE = 17 + 20,
        END_SIZE = 14 + 14 + 8,
        END_THREAD = 2,
        READ = 0x030110,
        END_OF_CHUNK = 13,
    };
    uint64_t n_calls = schedule->n_events / schedule->n_tasks / 2;
    uint64_t table_size = (schedule->n_tasks + UINT64_C(1)) * 16;
    uint64_t thread_size = n_calls * 2 * RECORD_SIZE + END_SIZE;
    put_text("0.1.9", 8);
    put_text("Linux bench", 128);
    put(1, 2);
    put_text("bench", 256);
    put(schedule->n_tasks, 2);
    put(schedule->n_tasks, 2);
    put(thread_size, 4);
    put(table_size + schedule->n_tasks * thread_size, 8);
    put(HEADERS_SIZE, 8);
    for (uint64_t thread = 0; thread <= schedule->n_tasks; thread++) {
        put(thread < schedule->n_tasks ? 0x100 + thread : 0, 8);
        put(thread < schedule->n_tasks ? table_size + thread * thread_size : 0, 8);
    }
    for (uint32_t thread = 0; thread < schedule->n_tasks; thread++) {
        schedule->time_us = 0;
        for (uint64_t i = 0; i < n_calls * 2; i++) {
            schedule_step(schedule);
            put(schedule->time_us * 1000, 8);
            put(READ + i % 2, 4);
            put(2, 1);
            put(20, 4);
            put(3, 4);
            put(0x7000, 8);
            put(64, 8);
        }
        put(schedule->time_us * 1000, 8);
        put(END_THREAD, 6);
        put(0, 8);
        put(END_OF_CHUNK, 4);
        put(1 << 8, 2);
        put(0, 8);
    }
}

static void put_vads_event(uint32_t code, uint32_t task, uint64_t time_us, uint32_t first_word)
{
    const uint32_t words[] = { 2 << 24 | code << 16, 0, task, (uint32_t)time_us, first_word, 0, 0, 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        put(GUINT32_SWAP_LE_BE(words[i]), 4);
}

/* On one node, in the layout be32: each task is switched to, goes on from its delay, and asks for the next. */
static void write_vads(Schedule *schedule)
{
    enum {
        DELAY = 19,
        CONTINUE = 21,
        SWITCH = 40,
    };
    for (uint64_t i = 0; i < schedule->n_events / 3; i++) {
        uint64_t start_us = schedule->time_us;
        uint32_t task = schedule_step(schedule).next + 1;
        put_vads_event(SWITCH, task, start_us, task);
        put_vads_event(CONTINUE, task, start_us, 0);
        put_vads_event(DELAY, task, schedule->time_us, 0);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*write)(Schedule *schedule);
    } kinds[] = {
        { "psf", write_psf },
        { "psf-jobs", write_psf_jobs },
        { "btf", write_btf },
        { "litl", write_litl },
        { "vads", write_vads },
        { "ftrace", write_ftrace },
        { "systemview", write_systemview },
        { "zephyr", write_zephyr },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds) && argc >= 3; i++) {
        if (strcmp(argv[1], kinds[i].name) != 0)
            continue;
        uint32_t n_tasks = argc > 3 ? (uint32_t)g_ascii_strtoull(argv[3], NULL, 10) : 64;
        kinds[i].write(
            &(Schedule){ g_ascii_strtoull(argv[2], NULL, 10), MAX(n_tasks, 2 * N_CPUS), .random = 0x9e3779b97f4a7c15 });
        return fflush(stdout) != 0;
    }
    fputs("usage: make-trace psf|psf-jobs|btf|litl|vads|systemview|zephyr|ftrace EVENTS [TASKS]\n", stderr);
    return 2;
}

/* The schedule as version 6 of trace.dat. See trace-cmd.dat.v6(5). */
#include "schedule.h"

#include <string.h>

enum {
    PAGE_SIZE = 4096,
    PAGE_HEAD_SIZE = 16,
    RECORD_SIZE = 68,
    PAGE_RECORDS = (PAGE_SIZE - PAGE_HEAD_SIZE) / RECORD_SIZE,
    SWITCH_ID = 1,
    FIRST_PID = 1000,
};

typedef struct {
    const char *declaration;
    int size;
} Field;

/* Returns the number of bytes. */
static size_t put_section(const char *before, const Field *fields, const char *after)
{
    g_autoptr(GString) text = g_string_new(before);
    for (int offset = 0; fields != NULL && fields->declaration != NULL; offset += fields++->size)
        g_string_append_printf(text, "\tfield:%s;\toffset:%d;\tsize:%d;\tsigned:0;\n%s", fields->declaration, offset,
                               fields->size, strstr(fields->declaration, "common_pid") != NULL ? "\n" : "");
    g_string_append(text, after);
    put(text->len, 8);
    fputs(text->str, stdout);
    return 8 + text->len;
}

static size_t put_word(const char *word)
{
    put_text(word, strlen(word) + 1);
    return strlen(word) + 1;
}

static size_t put_header(void)
{
    static const Field page[] = {
        { " u64 timestamp", 8 }, { " local_t commit", 8 }, { " char data", PAGE_SIZE - PAGE_HEAD_SIZE }, { NULL }
    };
    static const Field event[] = {
        { "unsigned short common_type", 2 },
        { "unsigned char common_flags", 1 },
        { "unsigned char common_preempt_count", 1 },
        { "int common_pid", 4 },
        { "char prev_comm[16]", 16 },
        { "pid_t prev_pid", 4 },
        { "int prev_prio", 4 },
        { "long prev_state", 8 },
        { "char next_comm[16]", 16 },
        { "pid_t next_pid", 4 },
        { "int next_prio", 4 },
        { NULL },
    };
    size_t size = put_word("\027\010Dtracing6");
    put(8 << 8 | (uint64_t)PAGE_SIZE << 16, 6); /* little-endian, longs of 8 bytes */
    size += 6 + put_word("header_page");
    size += put_section("", page, "");
    size += put_word("header_event");
    size += put_section("# none\n", NULL, "");
    put((uint64_t)1 << 32, 8); /* none of ftrace's own events, and one system */
    size += 8 + put_word("sched");
    put(1, 4);
    size += 4 + put_section("name: sched_switch\nID: 1\nformat:\n", event, "\nprint fmt: \"%s\", REC->next_comm\n");
    put(0, 8); /* no symbols, and no printk formats */
    size += 8 + put_section("1 init\n", NULL, "");
    put(N_CPUS, 4);
    return size + 4 + put_word("flyrecord");
}

static void put_record(Switch step, uint64_t gap_us)
{
    put(gap_us * 1000 << 5 | (RECORD_SIZE - 4) / 4, 4);
    put(SWITCH_ID, 4);
    put(FIRST_PID + step.previous, 4);
    put_name(step.previous);
    put(FIRST_PID + step.previous, 8);
    put(0, 8);
    put_name(step.next);
    put(FIRST_PID + step.next, 8);
}

static void put_pages(Schedule schedule, uint32_t cpu, uint64_t n_records)
{
    uint64_t last_us = 0;
    for (uint64_t done = 0; done < n_records; done += PAGE_RECORDS) {
        uint64_t count = MIN(n_records - done, PAGE_RECORDS);
        put(last_us * 1000, 8);
        put(count * RECORD_SIZE, 8);
        for (uint64_t i = 0; i < count;) {
            Switch step = schedule_step(&schedule);
            if (step.cpu != cpu)
                continue;
            put_record(step, schedule.time_us - last_us);
            last_us = schedule.time_us;
            i++;
        }
        put_text("", PAGE_SIZE - PAGE_HEAD_SIZE - count * RECORD_SIZE);
    }
}

void write_ftrace(Schedule *schedule)
{
    uint64_t counts[N_CPUS] = { 0 };
    Schedule rehearsal = *schedule;
    for (uint64_t i = 0; i < schedule->n_events; i++)
        counts[schedule_step(&rehearsal).cpu]++;

    size_t header_size = put_header() + N_CPUS * 16;
    uint64_t offset = PAGE_SIZE;
    for (uint32_t cpu = 0; cpu < N_CPUS; cpu++) {
        uint64_t size = (counts[cpu] + PAGE_RECORDS - 1) / PAGE_RECORDS * PAGE_SIZE;
        put(offset, 8);
        put(size, 8);
        offset += size;
    }
    put_text("", PAGE_SIZE - header_size);
    for (uint32_t cpu = 0; cpu < N_CPUS; cpu++)
        put_pages(*schedule, cpu, counts[cpu]);
}

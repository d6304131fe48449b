/* The seeded random schedule behind every generated trace, and its writers. All write to standard output. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum {
    N_CPUS = 4,
    NAME_SIZE = 16,
};

/* A task keeps to the CPU of its number modulo N_CPUS. */
typedef struct {
    uint64_t n_events;
    uint32_t n_tasks;
    uint64_t random, time_us;
    uint32_t running[N_CPUS]; /* a task plus 1 */
} Schedule;

typedef struct {
    uint32_t cpu, next;
    int64_t previous; /* or -1 */
} Switch;

static inline Switch schedule_step(Schedule *self)
{
    self->random ^= self->random << 13;
    self->random ^= self->random >> 7;
    self->random ^= self->random << 17;
    uint32_t cpu = self->random % N_CPUS;
    uint32_t n_slots = self->n_tasks / N_CPUS;
    Switch step = { .cpu = cpu, .previous = (int64_t)self->running[cpu] - 1 };
    uint32_t slot = (uint32_t)MAX(step.previous, 0) / N_CPUS + 1 + (uint32_t)(self->random >> 8) % (n_slots - 1);
    step.next = slot % n_slots * N_CPUS + cpu;
    self->running[cpu] = step.next + 1;
    self->time_us += 2 + (self->random >> 40) % 22;
    return step;
}

/* Little-endian, of up to eight bytes. */
static inline void put(uint64_t number, size_t size)
{
    fwrite_unlocked(&(uint64_t){ GUINT64_TO_LE(number) }, size, 1, stdout);
}

/* Padded with NULs. */
static inline void put_text(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        putchar_unlocked(*text != '\0' ? *text++ : '\0');
}

static inline void put_name(int64_t task)
{
    char name[NAME_SIZE];
    g_snprintf(name, sizeof name, "worker-%d", (int)task);
    put_text(name, sizeof name);
}

void write_ftrace(Schedule *schedule);
void write_systemview(Schedule *schedule);
void write_zephyr(Schedule *schedule);

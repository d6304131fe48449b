/* Where the time of all CPUs went in a range. The parts add up to the total, to the nanosecond. */
#pragma once

#include "tl-progress.h"
#include "tl-snapshot.h"

typedef struct {
    int64_t ns;
    uint64_t n_switches;   /* of a task: how often it got a CPU; of a CPU: how often it changed tasks */
    uint64_t n_migrations; /* how many of those were to another CPU than the task's last */
} TlCpuUser;

typedef struct {
    TlCpuUser *by_entity; /* the first has the busy time whose holder is not known */
    int64_t idle_ns, unknown_ns, total_ns;
} TlCpuUse;

/* Takes time in proportion to the switches in the range. */
TlCpuUse *tl_cpu_use_new(const TlSnapshot *snapshot, TlRange range, const TlProgress *progress);
void tl_cpu_use_free(TlCpuUse *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlCpuUse, tl_cpu_use_free)

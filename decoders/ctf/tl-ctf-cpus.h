/* The CPUs of a Linux kernel, with the IRQs and soft IRQs that are open on each. */
#pragma once

#include "tl-ctf-threads.h"

typedef enum {
    TL_CTF_HARD,
    TL_CTF_SOFT,
    TL_CTF_N_LEVELS,
} TlCtfLevel;

/* One interrupt on one CPU. */
typedef struct {
    uint64_t number;
    TlCtfLevel level;
    TlEntityId interrupt;
    GList link; /* its place among the open ones; `data` is set while it has one */
    bool is_raised;
} TlCtfLine;

typedef struct {
    TlBuilder *builder;
    TlEntityId entity;
    TlState state;
    bool has_switched;
    TlCtfThread *current; /* NULL before the first switch, and while it idles */

    GHashTable *lines[TL_CTF_N_LEVELS];
    GQueue open[TL_CTF_N_LEVELS]; /* the innermost last */
    size_t n_raised;
} TlCtfCpu;

typedef struct {
    TlBuilder *builder;
    GPtrArray *cpus;
    GHashTable *interrupts[TL_CTF_N_LEVELS];
} TlCtfCpus;

void tl_ctf_cpus_init(TlCtfCpus *self, TlBuilder *builder);
void tl_ctf_cpus_clear(TlCtfCpus *self);

/* These make what is new. @number of a CPU is below TL_MAX_CPUS. */
TlCtfCpu *tl_ctf_cpus_get(TlCtfCpus *self, uint32_t number);
TlCtfLine *tl_ctf_cpus_get_line(TlCtfCpus *self, TlCtfCpu *cpu, TlCtfLevel level, uint64_t number);

/* Who executes: the innermost IRQ, else the innermost soft IRQ, else the current thread. */
TlEntityId tl_ctf_cpu_get_context(const TlCtfCpu *self);

/* The holder follows from the state. */
void tl_ctf_cpu_set_state(TlCtfCpu *self, int64_t time_ns, TlState state);

/* The state that it would have without interrupts. */
TlState tl_ctf_cpu_get_base_state(const TlCtfCpu *self);

/* These change the interrupts’ lanes and the flag, but not the CPU’s state. A line that is open moves to the end. */
void tl_ctf_cpu_set_open(TlCtfCpu *self, TlCtfLine *line, int64_t time_ns, bool is_open);
void tl_ctf_cpu_set_raised(TlCtfCpu *self, TlCtfLine *line, int64_t time_ns, bool is_raised);

#include "tl-state.h"

#include <glib/gi18n.h>

enum {
    TASKS = 1,
    CPUS = 2,
};

static const struct {
    const char *key, *label, *meaning;
    unsigned users;
} states[TL_N_STATES] = {
    [TL_STATE_NONE] = { "unknown", N_("Not Present"), N_("Not yet created, or already ended"), 0 },
    [TL_STATE_UNKNOWN] = { "unknown", N_("Unknown"), N_("Not recorded, or lost"), TASKS | CPUS },
    [TL_STATE_RUNNING] = { "running", N_("Running"), N_("Executing on a CPU"), TASKS | CPUS },
    [TL_STATE_SYSCALL] = { "syscall", N_("System Call"), N_("Executing in the kernel"), TASKS | CPUS },
    [TL_STATE_POLLING] = { "polling", N_("Polling"), N_("Waiting actively, on a CPU"), TASKS },
    [TL_STATE_INTERRUPTED] = { "interrupted", N_("Interrupted"), N_("Holds the CPU while an interrupt runs"), TASKS },
    [TL_STATE_READY] = { "ready", N_("Ready"), N_("Could run, but has no CPU"), TASKS },
    [TL_STATE_PARKING] = { "parking", N_("Parking"), N_("Preempted while it was polling"), TASKS },
    [TL_STATE_BLOCKED] = { "blocked", N_("Blocked"), N_("Waits for an object or a time"), TASKS },
    [TL_STATE_WAITING] = { "waiting", N_("Waiting"), N_("Off the CPU; the trace does not say why"), TASKS },
    [TL_STATE_SUSPENDED] = { "suspended", N_("Suspended"), N_("Not activated, or suspended on purpose"), TASKS },
    [TL_STATE_IDLE] = { "idle", N_("Idle"), N_("The CPU has no work"), CPUS },
    [TL_STATE_SOFTIRQ] = { "softirq", N_("Soft IRQ"), N_("Deferred interrupt work is executing"), CPUS },
    [TL_STATE_IRQ] = { "irq", N_("Interrupt"), N_("An interrupt handler is executing"), CPUS },
};

const char *tl_state_get_key(TlState state)
{
    return states[state].key;
}

const char *tl_state_get_label(TlState state)
{
    return _(states[state].label);
}

const char *tl_state_get_meaning(TlState state)
{
    return _(states[state].meaning);
}

bool tl_state_applies_to_tasks(TlState state)
{
    return states[state].users & TASKS;
}

bool tl_state_applies_to_cpus(TlState state)
{
    return states[state].users & CPUS;
}

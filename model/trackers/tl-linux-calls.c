/* System calls by name and by number. libseccomp knows the numbers of each processor. */
#include "tl-id-table.h"
#include "tl-linux-private.h"

#include <inttypes.h>
#include <seccomp.h>
#include <stdlib.h>

typedef struct {
    uint64_t number;
    TlEntityId region;
    TlLinuxCall call;
    bool is_futex;
} NumberedCall;

/* `name` is how people choose it, and the pattern is for what uname() says. */
static const struct {
    const char *name, *pattern;
    uint32_t architecture;
} machines[] = {
    { "x86_64", "x86_64", SCMP_ARCH_X86_64 },
    { "i686", "i?86", SCMP_ARCH_X86 },
    { "aarch64", "aarch64*", SCMP_ARCH_AARCH64 },
    { "armv7l", "armv*", SCMP_ARCH_ARM },
    { "riscv64", "riscv64", SCMP_ARCH_RISCV64 },
    { "ppc64", "ppc64*", SCMP_ARCH_PPC64 },
    { "ppc", "ppc", SCMP_ARCH_PPC },
    { "s390x", "s390x", SCMP_ARCH_S390X },
};

GStrv tl_linux_dup_machine_names(void)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
        g_strv_builder_add(names, machines[i].name);
    return g_strv_builder_end(names);
}

void tl_linux_set_machine(TlLinux *self, const char *machine)
{
    for (size_t i = 0; machine != NULL && self->architecture == 0 && i < G_N_ELEMENTS(machines); i++)
        if (g_pattern_match_simple(machines[i].pattern, machine))
            self->architecture = machines[i].architecture;
}

bool tl_linux_knows_machine(const TlLinux *self)
{
    return self->architecture != 0;
}

TlLinuxCall tl_linux_classify_call(const char *name)
{
    static const char *const setters[] = { "sched_setscheduler", "sched_setparam", "sched_setattr",
                                           "setpriority",        "nice",           NULL };
    if (g_str_has_prefix(name, "futex") || strcmp(name, "unknown") == 0)
        return TL_LINUX_CALL_MAY_BE_FUTEX;
    if (strcmp(name, "write") == 0 || strcmp(name, "writev") == 0)
        return TL_LINUX_CALL_WRITES;
    return g_strv_contains(setters, name) ? TL_LINUX_CALL_SETS_PRIORITY : TL_LINUX_CALL_OTHER;
}

static void tell_call(TlLinux *self, TlEventKind kind, TlEntityId region, TlState state)
{
    tl_linux_set_state(self, self->cpu->current, state);
    tl_linux_set_cpu_state(self, state);
    self->event->task = tl_linux_get_task(self->cpu->current);
    tl_linux_classify_event(self, kind, region);
}

void tl_linux_enter_call(TlLinux *self, TlEntityId region, TlLinuxCall call)
{
    self->cpu->has_early_futex = false;
    if (self->cpu->current != NULL && call != TL_LINUX_CALL_MAY_BE_FUTEX) /* those count once they are read */
        self->cpu->current->n_calls++;
    tl_linux_open_call(self, self->cpu->current, region, call, true);
    tell_call(self, TL_EVENT_SYSCALL_ENTER, region, TL_STATE_SYSCALL);
}

static void learn_call(TlLinux *self, NumberedCall *call)
{
    int64_t number = (int64_t)call->number;
    bool is_known = tl_linux_knows_machine(self) && number >= 0 && number <= INT_MAX;
    char *label = is_known ? seccomp_syscall_resolve_num_arch(self->architecture, (int)number) : NULL;
    g_autofree char *name = g_strdup_printf("syscall %" PRId64, number);
    call->region = tl_builder_get_region(self->builder, name);
    call->call = label != NULL ? tl_linux_classify_call(label)
                 : is_known    ? TL_LINUX_CALL_OTHER
                               : TL_LINUX_CALL_MAY_BE_FUTEX;
    call->is_futex = g_strcmp0(label, "futex") == 0 || g_strcmp0(label, "futex_time64") == 0;
    if (label != NULL)
        tl_builder_set_label(self->builder, call->region, label);
    free(label);
}

bool tl_linux_enter_numbered_call(TlLinux *self, int64_t number)
{
    NumberedCall *call = tl_id_table_get(self->numbered_calls, number, sizeof *call);
    if (call->region == TL_NO_ENTITY)
        learn_call(self, call);
    tl_linux_enter_call(self, call->region, call->call);
    return call->is_futex;
}

void tl_linux_leave_call(TlLinux *self)
{
    TlLinuxThread *thread = self->cpu->current;
    bool is_in_call = thread != NULL && thread->is_in_call;
    if (is_in_call && thread->call == TL_LINUX_CALL_SETS_PRIORITY)
        thread->priority_call_ns = self->event->time_ns;
    tl_linux_close_call(self, thread, self->event->time_ns, true);
    tell_call(self, TL_EVENT_SYSCALL_LEAVE, is_in_call ? thread->region : TL_NO_ENTITY, TL_STATE_RUNNING);
}

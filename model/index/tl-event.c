#include "tl-event.h"

#include <string.h>

static const char *const kind_keys[TL_N_EVENT_KINDS] = {
    [TL_EVENT_OTHER] = "other",
    [TL_EVENT_TASK_CREATE] = "task-create",
    [TL_EVENT_TASK_END] = "task-end",
    [TL_EVENT_SWITCH] = "switch",
    [TL_EVENT_WAKE] = "wake",
    [TL_EVENT_SUSPEND] = "suspend",
    [TL_EVENT_PRIORITY] = "priority",
    [TL_EVENT_WAIT] = "wait",
    [TL_EVENT_WAIT_FAILED] = "wait-failed",
    [TL_EVENT_OBJECT_CREATE] = "object-create",
    [TL_EVENT_OBJECT_DELETE] = "object-delete",
    [TL_EVENT_TAKE] = "take",
    [TL_EVENT_GIVE] = "give",
    [TL_EVENT_INTERRUPT_ENTER] = "interrupt-enter",
    [TL_EVENT_INTERRUPT_LEAVE] = "interrupt-leave",
    [TL_EVENT_TICK] = "tick",
    [TL_EVENT_SYSCALL_ENTER] = "syscall-enter",
    [TL_EVENT_SYSCALL_LEAVE] = "syscall-leave",
    [TL_EVENT_JOB_ACTIVATE] = "job-activate",
    [TL_EVENT_JOB_START] = "job-start",
    [TL_EVENT_JOB_FINISH] = "job-finish",
    [TL_EVENT_JOB_REFUSED] = "job-refused",
    [TL_EVENT_REGION_ENTER] = "region-enter",
    [TL_EVENT_REGION_LEAVE] = "region-leave",
    [TL_EVENT_SEND] = "send",
    [TL_EVENT_RECEIVE] = "receive",
    [TL_EVENT_ALLOCATE] = "allocate",
    [TL_EVENT_FREE] = "free",
    [TL_EVENT_ALLOCATION_FAILED] = "allocation-failed",
    [TL_EVENT_STACK_LEFT] = "stack-left",
    [TL_EVENT_COUNTER] = "counter",
    [TL_EVENT_MACHINE_STATE] = "machine-state",
    [TL_EVENT_MESSAGE] = "message",
};

const char *tl_event_kind_get_key(TlEventKind kind)
{
    return kind_keys[kind];
}

/* IEEE 754 sorts like sign and magnitude; flipping a negative number's magnitude makes that two's complement. */
int64_t tl_real_pack(double real)
{
    int64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

double tl_real_unpack(int64_t packed)
{
    int64_t bits = packed < 0 ? packed ^ INT64_MAX : packed;
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

char *tl_field_dup_plot_name(const TlField *self, const TlEventType *type)
{
    if (self->format == TL_FIELD_TEXT || self->format == TL_FIELD_ENTITY || strchr(type->name, ',') != NULL ||
        strchr(self->name, ',') != NULL)
        return NULL;
    return g_strconcat(type->name, ".", self->name[0] != '\0' ? self->name : "value", NULL);
}

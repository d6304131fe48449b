/* A thread's regions: its system call, and those that the program marks itself.
 *
 * A mark is made by a call to write(), which belongs inside the region that it begins. So a call that may be such a one
 * is drawn only once it is clear what lies above it. */
#include "tl-linux-private.h"

typedef struct {
    TlEntityId region;
    unsigned depth;
} Mark;

void tl_linux_draw_call(TlLinux *self, TlLinuxThread *thread)
{
    if (!thread->is_in_call || thread->is_call_drawn)
        return;
    thread->is_call_drawn = true;
    thread->depth =
        tl_builder_open_region(self->builder, thread->task, thread->call_ns, thread->region, TL_REGION_ENTERED);
}

void tl_linux_open_call(TlLinux *self, TlLinuxThread *thread, TlEntityId region, TlLinuxCall call, bool counts)
{
    if (thread == NULL)
        return;
    tl_linux_close_call(self, thread, self->event->time_ns, false);
    thread->is_in_call = true;
    thread->is_call_drawn = false;
    thread->call_counts = counts;
    thread->call = call;
    thread->call_ns = self->event->time_ns;
    thread->region = region;
    bool may_mark =
        call == TL_LINUX_CALL_WRITES || (call == TL_LINUX_CALL_MAY_BE_FUTEX && !tl_linux_knows_machine(self));
    if (!may_mark || !counts)
        tl_linux_draw_call(self, thread);
}

void tl_linux_close_call(TlLinux *self, TlLinuxThread *thread, int64_t time_ns, bool has_returned)
{
    if (thread != NULL && !has_returned)
        tl_linux_abandon_futex_call(thread);
    if (thread == NULL || !thread->is_in_call)
        return;
    tl_linux_draw_call(self, thread);
    thread->is_in_call = false;
    if (has_returned && thread->call_counts)
        tl_builder_close_region(self->builder, thread->task, thread->depth, time_ns);
    else
        tl_builder_abandon_region(self->builder, thread->task, thread->depth, time_ns);
}

void tl_linux_begin_region(TlLinux *self, uint64_t tid, TlEntityId region)
{
    TlLinuxThread *thread = tl_linux_get_thread(self, tid);
    if (thread == NULL)
        return;
    if (thread->marks == NULL)
        thread->marks = g_array_new(FALSE, FALSE, sizeof(Mark));
    Mark mark = { region, tl_builder_open_region(self->builder, thread->task, self->event->time_ns, region,
                                                 TL_REGION_ENTERED) };
    g_array_append_val(thread->marks, mark);
    tl_linux_draw_call(self, thread);
    tl_linux_classify_event(self, TL_EVENT_REGION_ENTER, region);
}

static Mark take_innermost(TlLinuxThread *thread)
{
    Mark mark = g_array_index(thread->marks, Mark, thread->marks->len - 1);
    g_array_set_size(thread->marks, thread->marks->len - 1);
    return mark;
}

void tl_linux_end_region(TlLinux *self, uint64_t tid)
{
    TlLinuxThread *thread = tl_linux_get_thread(self, tid);
    self->event->kind = TL_EVENT_REGION_LEAVE;
    if (thread == NULL || thread->marks == NULL || thread->marks->len == 0)
        return;
    tl_linux_draw_call(self, thread);
    Mark mark = take_innermost(thread);
    tl_builder_close_region(self->builder, thread->task, mark.depth, self->event->time_ns);
    self->event->object = mark.region;
}

void tl_linux_abandon_regions(TlLinux *self, TlLinuxThread *thread, int64_t time_ns)
{
    tl_linux_close_call(self, thread, time_ns, false);
    while (thread->marks != NULL && thread->marks->len > 0)
        tl_builder_abandon_region(self->builder, thread->task, take_innermost(thread).depth, time_ns);
}

#include "tl-sleep-watch.h"

#include <glib.h>
#include <time.h>

#define STEP_NS INT64_C(100000000)

static int64_t read_ns(clockid_t clock)
{
    struct timespec now = { 0 };
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* The thread may be held up between two readings, or the computer fall asleep there. So they count only if they lie
 * close together by the clock that never stops. */
static int64_t read_lead_ns(void)
{
    for (;;) {
        int64_t before_ns = read_ns(CLOCK_BOOTTIME);
        int64_t awake_ns = read_ns(CLOCK_MONOTONIC);
        if (read_ns(CLOCK_BOOTTIME) - before_ns < STEP_NS / 10)
            return before_ns - awake_ns;
    }
}

TlSleepWatch tl_sleep_watch_make(void)
{
    return (TlSleepWatch){ read_lead_ns() };
}

int64_t tl_sleep_watch_take_ns(TlSleepWatch *self)
{
    int64_t lead_ns = read_lead_ns();
    int64_t n_steps = (lead_ns - self->lead_ns + STEP_NS / 2) / STEP_NS;
    if (n_steps <= 0)
        return 0;
    self->lead_ns = lead_ns;
    return n_steps * STEP_NS;
}

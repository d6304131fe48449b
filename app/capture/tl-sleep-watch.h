/* Notices that the computer has slept: CLOCK_BOOTTIME goes on meanwhile, and CLOCK_MONOTONIC does not. That needs no
 * service, so it works in a sandbox and without a desktop. */
#pragma once

#include <stdint.h>

typedef struct {
    int64_t lead_ns; /* of the first clock, after the last sleep */
} TlSleepWatch;

TlSleepWatch tl_sleep_watch_make(void);

/* For how long it has slept since the last call, to a tenth of a second; mostly 0. */
int64_t tl_sleep_watch_take_ns(TlSleepWatch *self);

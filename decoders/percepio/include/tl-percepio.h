/* What the two formats of Percepio's TraceRecorder share: PSF, and the classic snapshot mode. */
#pragma once

#include "tl-decoding.h"

#include <string.h>

enum {
    TL_PERCEPIO_SIGNATURE_SIZE = 6, /* the magic number and the format version */
    TL_PERCEPIO_MARKER_SIZE = 12,

    /* Firmware may create and delete an object for each transfer. After so many, those of one handle share an entity.
     */
    TL_PERCEPIO_MOST_SEPARATE_OBJECTS = 8,
};

/* What an event does to names, states and regions. Within one port, a code has never changed its role. */
typedef enum {
    TL_ROLE_NONE,
    TL_ROLE_START,
    TL_ROLE_CLOCK,
    TL_ROLE_NAME,
    TL_ROLE_ISR_NAME,
    TL_ROLE_EXTENSION,
    TL_ROLE_CREATE,
    TL_ROLE_DELETE,
    TL_ROLE_READY,
    TL_ROLE_SUSPEND,
    TL_ROLE_PRIORITY,
    TL_ROLE_SWITCH,
    TL_ROLE_WAIT,
    TL_ROLE_WAIT_OR_WAKE, /* also sent by a call that succeeds at once and wakes another task */
    TL_ROLE_WAIT_END,
    TL_ROLE_SLEEP,       /* a wait for so many ticks, in its first word */
    TL_ROLE_SLEEP_UNTIL, /* a wait for that tick */
    TL_ROLE_OS_TICK,
    TL_ROLE_NOTIFY,
    TL_ROLE_SCHEDULER_LOCK,
    TL_ROLE_SCHEDULER_UNLOCK,
    TL_ROLE_STACK_LEFT,
    TL_ROLE_HEAP_CALL,  /* the return from a call whose inner layers may have reported the block already */
    TL_ROLE_ALLOC_CALL, /* the same for k_malloc() and its kin, which give an address one pointer above the block's */
    TL_ROLE_GIVE_LIST,  /* of any number of items */
    TL_ROLE_ISR_BEGIN,
    TL_ROLE_ISR_RESUME,
    TL_ROLE_SYSCALL_ENTER,
    TL_ROLE_SYSCALL_EXIT,
    TL_ROLE_INTERVAL_START,
    TL_ROLE_INTERVAL_STOP,
    TL_ROLE_RUNNABLE_START,
    TL_ROLE_RUNNABLE_STOP,
    TL_ROLE_MESSAGE, /* the first of 16 codes */
    TL_N_ROLES,
} TlRole;

/* Whether these bytes begin with the signature of a PSF header. */
static inline bool tl_percepio_starts_psf(const uint8_t *data, size_t size)
{
    if (size < TL_PERCEPIO_SIGNATURE_SIZE || (data[1] != 'F' && data[1] != 'S'))
        return false;
    return (memcmp(data, "\0FSP", 4) == 0 && data[4] != 0 && data[5] == 0) ||
           (memcmp(data, "PSF\0", 4) == 0 && data[4] == 0 && data[5] != 0);
}

/* These give the offset of the first PSF signature and of the first classic marker, or @size. A copy of the target's
 * memory may hold both, and then the earlier one decides the format. */
size_t tl_percepio_find_psf(const uint8_t *data, size_t size);
size_t tl_percepio_find_classic(const uint8_t *data, size_t size);

/* "IDLE" or "idle", and perhaps the number of a core; or the symbol of Zephyr's array of idle threads. */
bool tl_percepio_is_idle_name(const char *name);

/* Marks @task as the recorder's own, if its name says so. */
void tl_percepio_mark_overhead(TlBuilder *builder, TlEntityId task);

/* Refuses a trace whose frequency is 0, and returns false. */
bool tl_percepio_ask_for_frequency(TlDecoding *decoding, GError **error);

/* Sets the property "clock". @chosen_hz is the user's frequency, or 0. @timer is a translated phrase. */
void tl_percepio_add_clock(TlBuilder *builder, uint64_t recorded_hz, uint64_t chosen_hz, const char *timer);

/* What an event of that name does to flows. It is slow, so ask once for each type. */
TlManner tl_percepio_get_manner(const char *name);

/* The call of FreeRTOS that an event of that name records, if any. It is as slow. From release 4.6, streams have one
 * code for both ways to wait for a notification, and one for both ways to send it from an interrupt. */
TlApiCall tl_percepio_find_freertos_call(const char *name, bool merges_notifications);

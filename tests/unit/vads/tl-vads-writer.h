/* Writes VADS logs for tests. */
#pragma once

#include "tl-test-events.h"

/* A kind and a code, as kind << 8 | code. */
enum {
    VADS_HEADER = 0x100,
    VADS_RUNTIME = 0x200,
    VADS_TEXT = 0x300,
    VADS_INTEGERS = 0x400,
    VADS_KERNEL = 0x500,
    VADS_PROFILE = 0x600,

    VADS_CREATION_BEGIN = VADS_RUNTIME,
    VADS_CREATION_END,
    VADS_CALL,
    VADS_CALL_END,
    VADS_ACCEPT = VADS_RUNTIME + 9,
    VADS_SELECT = VADS_RUNTIME + 11,
    VADS_DELAY = VADS_RUNTIME + 19,
    VADS_DELAY_EXPIRED,
    VADS_DELAY_END,
    VADS_RAISE = VADS_RUNTIME + 26,
    VADS_ACTIVATE = VADS_RUNTIME + 28,
    VADS_TERMINATE = VADS_RUNTIME + 31,
    VADS_SEMAPHORE_WAIT = VADS_RUNTIME + 34,
    VADS_SEMAPHORE_TAKEN,
    VADS_SEMAPHORE_TIMEOUT,
    VADS_SEMAPHORE_SIGNAL,
    VADS_ALLOCATE,
    VADS_DEALLOCATE,
    VADS_SWITCH,
    VADS_IDLE,
    VADS_SIGNAL = VADS_RUNTIME + 43,
    VADS_KERNEL_WAIT,
    VADS_SIGNAL_WAIT = VADS_RUNTIME + 46,
    VADS_INTERRUPT = VADS_RUNTIME + 51,
    VADS_INTERRUPT_EXIT,
    VADS_PRIORITY,
    VADS_BREAKPOINT = VADS_RUNTIME + 64,
    VADS_REMOTE_CALL = VADS_RUNTIME + 67,
    VADS_REMOTE_CALL_END,
    VADS_SURROGATE = VADS_RUNTIME + 73,
    VADS_SURROGATE_END,
    VADS_FUNCTION = VADS_PROFILE,
    VADS_RETURN,
};

typedef struct {
    GByteArray *bytes;
    const char *layout;
    unsigned node; /* of the records that follow */
} TlVadsWriter;

TlVadsWriter tl_vads_writer_new(const char *layout);
void tl_vads_writer_clear(TlVadsWriter *self);

/* @values are the kind with the code, and four arguments. Padding holds junk. */
void tl_vads_write_record(TlVadsWriter *self, uint64_t time_us, int32_t task, const uint64_t values[5]);
#define tl_vads_write(self, time_us, task, ...) tl_vads_write_record(self, time_us, task, (uint64_t[5]){ __VA_ARGS__ })

/* The trace in the writer's layout, however short the log. The test fails on a refusal. */
TlSnapshot *tl_vads_writer_decode(const TlVadsWriter *self);

#define assert_lane(snapshot, kind, name, expected) assert_steps(snapshot, tl_test_find(snapshot, kind, name), expected)
#define assert_task(snapshot, name, expected) assert_lane(snapshot, TL_ENTITY_TASK, name, expected)

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlVadsWriter, tl_vads_writer_clear)

/* Writes SystemView streams for tests. It shares no code with the decoder. */
#pragma once

#include "tl-test.h"

enum {
    SV_OVERFLOW = 1,
    SV_ISR_ENTER = 2,
    SV_ISR_EXIT = 3,
    SV_RUN = 4,
    SV_STOP_RUN = 5,
    SV_READY = 6,
    SV_BLOCK = 7,
    SV_CREATE = 8,
    SV_TASK_INFO = 9,
    SV_START = 10,
    SV_TIME_US = 13,
    SV_DESCRIPTION = 14,
    SV_MARKER_START = 15,
    SV_MARKER_STOP = 16,
    SV_IDLE = 17,
    SV_ISR_TO_SCHEDULER = 18,
    SV_INIT = 24,
    SV_NAME_RESOURCE = 25,
    SV_PRINT = 26,
    SV_MODULE_COUNT = 27,
    SV_END_CALL = 28,
    SV_TERMINATE = 29,
    SV_EXTENDED = 31,
};

/* After SV_EXTENDED */
enum {
    SV_NAME_MARKER = 1,
    SV_HEAP_DEFINE = 2,
    SV_HEAP_ALLOC = 3,
    SV_HEAP_FREE = 5,
};

/* FreeRTOS's calls: those of version 10, and from 150 those of version 11. */
enum {
    SV_OLD_DELAY_UNTIL = 36,
    SV_OLD_SEND = 90,
    SV_OLD_RECEIVE = 92,
    SV_QUEUE_CREATE = 152,
    SV_SEND = 161,
    SV_SEND_FROM_ISR = 162,
    SV_RECEIVE = 164,
    SV_TAKE = 165,
    SV_DELAY_UNTIL = 196,
    SV_DELAY = 197,
    SV_PRIORITY_SET = 201,
    SV_SUSPEND_ALL = 207,
    SV_RESUME_ALL = 208,
    SV_STEP_TICK = 216,
    SV_TICK = 219,
    SV_PLACE = 225,
    SV_WAKE_WAITER = 228,
    SV_INHERIT = 246,
    SV_DISINHERIT = 247,
    SV_COUNT_MUTEX = 254,
};

typedef struct {
    GByteArray *bytes;
    uint32_t frequency_hz, base, shift;
    unsigned core; /* 1 sets ESP-IDF's bit */
    int64_t ticks; /* of the latest packet */
} TlSvWriter;

/* A tick is a nanosecond, and an ID is its address. */
TlSvWriter tl_sv_writer_new(void);
void tl_sv_writer_clear(TlSvWriter *self);

void tl_sv_write_text(TlSvWriter *self, const char *text);

/* @text may be NULL. It comes after the words, but in a print before them. */
void tl_sv_write_packet(TlSvWriter *self, int64_t ticks, unsigned code, const char *text, const int64_t *words,
                        size_t n_words);

/* The arguments after @text are the code and then the words. */
#define tl_sv_write_named(self, ticks, text, ...)                                                                      \
    tl_sv_write_packet(self, ticks, (const int64_t[]){ __VA_ARGS__ }[0], text, (const int64_t[]){ __VA_ARGS__ } + 1,   \
                       sizeof(int64_t[]){ __VA_ARGS__ } / sizeof(int64_t) - 1)
#define tl_sv_write(self, ticks, ...) tl_sv_write_named(self, ticks, NULL, __VA_ARGS__)

/* The zeros and four packets: `start`, `init`, the description and the system time. */
void tl_sv_write_start(TlSvWriter *self, int64_t ticks, const char *description, uint32_t uptime_us);

/* Returns: (transfer full). The test fails on a refusal, or if the trace depends on how the bytes are divided. */
TlSnapshot *tl_sv_writer_decode(const TlSvWriter *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlSvWriter, tl_sv_writer_clear)

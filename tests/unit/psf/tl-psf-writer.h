/* Writes PSF streams for tests. Change the settings, write a header, then events. */
#pragma once

#include "tl-test.h"

enum {
    TL_PSF_WRITER_FREERTOS = 0x1AA1,
    TL_PSF_WRITER_ZEPHYR = 0x9AA9,
    TL_PSF_WRITER_GENERIC = 0x1FF1,
};

/* Codes that FreeRTOS and Zephyr share. */
enum {
    PSF_START = 0x01,
    PSF_NAME = 0x03,
    PSF_PRIORITY = 0x04,
    PSF_ISR_NAME = 0x07,
    PSF_CREATE = 0x10,
    PSF_DELETE = 0x20,
    PSF_READY = 0x30,
    PSF_TICK = 0x31,
    PSF_ISR_BEGIN = 0x33,
    PSF_ISR_RESUME = 0x34,
    PSF_SWITCH = 0x37,
    PSF_MESSAGE = 0x90,
};

typedef struct {
    uint64_t handle;
    const char *name;
    uint64_t states[3];
    uint32_t flags;
} TlPsfWriterEntry;

typedef struct {
    GByteArray *bytes;
    unsigned version, kernel, n_cores, word_size, timer;
    bool big_endian;
    uint64_t frequency_hz;
    uint32_t period, tick_rate_hz, os_tick_count;
    uint32_t platform_version; /* major << 24 | minor << 16 | patch */

    unsigned core;         /* of the events that follow */
    unsigned counters[16]; /* of each core's next event: add to one to lose events */
} TlPsfWriter;

/* FreeRTOS, format 14, one core, 32 bits, and a timer that counts nanoseconds. */
TlPsfWriter tl_psf_writer_new(void);
void tl_psf_writer_clear(TlPsfWriter *self);

void tl_psf_write_uint(TlPsfWriter *self, uint64_t value, size_t size);

/* @entries ends with a row whose name is NULL, or is NULL. Before format 10, go on with tl_psf_write_clock(). */
void tl_psf_write_header(TlPsfWriter *self, const TlPsfWriterEntry *entries);
void tl_psf_write_clock(TlPsfWriter *self, uint32_t timestamp);

/* @text follows the words, and has a NUL only if it does not fill its last word. It may be NULL. */
void tl_psf_write_record(TlPsfWriter *self, uint32_t timestamp, unsigned code, const char *text, const uint64_t *words,
                         size_t n_words);

/* The arguments after @text are the code and then the words. */
#define tl_psf_write_text(self, timestamp, text, ...)                                                                  \
    do {                                                                                                               \
        const uint64_t psf_words[] = { __VA_ARGS__ };                                                                  \
        tl_psf_write_record(self, timestamp, psf_words[0], text, psf_words + 1, G_N_ELEMENTS(psf_words) - 1);          \
    } while (0)
#define tl_psf_write(self, timestamp, ...) tl_psf_write_text(self, timestamp, NULL, __VA_ARGS__)

/* The trace of what has been written. The test fails on a refusal, or if pieces give another trace than the whole. */
TlSnapshot *tl_psf_writer_decode(const TlPsfWriter *self);

/* The test fails unless what has been written is refused with that code, in a message that holds @part. */
void tl_psf_writer_assert_refused(const TlPsfWriter *self, TlDecodeError code, const char *part);

/* Returns: (transfer full): the times of all events, such as "10 25 40". */
char *tl_psf_dup_times(const TlSnapshot *snapshot);

#define assert_times(snapshot, expected)                                                                               \
    do {                                                                                                               \
        g_autofree char *actual_times = tl_psf_dup_times(snapshot);                                                    \
        assert_string_equal(actual_times, expected);                                                                   \
    } while (0)

#define assert_task(snapshot, name, expected)                                                                          \
    assert_steps(snapshot, tl_test_find(snapshot, TL_ENTITY_TASK, name), expected)
#define assert_cpu(snapshot, name, expected)                                                                           \
    assert_steps(snapshot, tl_test_find(snapshot, TL_ENTITY_CPU, name), expected)

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlPsfWriter, tl_psf_writer_clear)

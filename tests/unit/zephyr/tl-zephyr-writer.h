/* Writes streams as Zephyr's CTF backend does. */
#pragma once

#include <glib.h>
#include <stdint.h>

enum {
    Z_OUT = 0x10,
    Z_IN = 0x11,
    Z_CREATE = 0x13,
    Z_SUSPEND = 0x15,
    Z_NAME = 0x1A,
    Z_ISR_ENTER = 0x1B,
    Z_ISR_EXIT = 0x1C,
    Z_IDLE = 0x1E,
    Z_SEM_GIVE = 0x22,
    Z_SEM_BLOCKING = 0x25,
    Z_SEM_TAKEN = 0x26,
    Z_MUTEX_INIT = 0x28,
    Z_MUTEX_BLOCKING = 0x2A,
    Z_MUTEX_LOCKED = 0x2B,
    Z_MUTEX_UNLOCK = 0x2C,
    Z_MUTEX_UNLOCKED = 0x2D,
    Z_SOCKET_CONNECT = 0x3D,
    Z_NAMED = 0x62,
    Z_SLEEP = 0x7F,
    Z_SLEPT = 0x80,
    Z_MSGQ_INIT = 0x87,
    Z_MSGQ_PUT = 0x8A,
    Z_MSGQ_PUT_BLOCKING = 0x8B,
    Z_MSGQ_PUT_DONE = 0x8C,
    Z_MSGQ_GET_BLOCKING = 0x8E,
    Z_MSGQ_GOT = 0x8F,
    Z_END = 0xE8,
    Z_PRIORITY = 0xE9,
    Z_READY = 0xEA,
    Z_PEND = 0xEB,
    Z_QUEUE_GET_BLOCKING = 0x11A,
    Z_FIFO_PUT = 0x126,
    Z_FIFO_GOT = 0x12F,
    Z_MALLOC = 0x154,
    Z_FREE = 0x157,
    Z_REALLOC = 0x15A,
};

typedef struct {
    GByteArray *bytes;
    unsigned stamp_size, id_size;
    int64_t now_ns; /* of the next event */
} TlZephyrWriter;

TlZephyrWriter tl_zephyr_writer_new(unsigned stamp_size, unsigned id_size);
void tl_zephyr_writer_clear(TlZephyrWriter *self);

/* The arguments after @self are the id and then the words. */
#define tl_zephyr_write(self, ...)                                                                                     \
    tl_zephyr_write_words(self, (const int64_t[]){ __VA_ARGS__ }, sizeof(int64_t[]){ __VA_ARGS__ } / sizeof(int64_t))
void tl_zephyr_write_words(TlZephyrWriter *self, const int64_t *id_and_words, size_t n);

void tl_zephyr_write_thread(TlZephyrWriter *self, unsigned id, uint32_t address, const char *name);
void tl_zephyr_write_priority(TlZephyrWriter *self, uint32_t address, const char *name, int priority);
void tl_zephyr_write_named(TlZephyrWriter *self, const char *name, uint32_t first, uint32_t second);

/* Padded with zeros to @size, if that is more. */
void tl_zephyr_write_text(TlZephyrWriter *self, const char *text, size_t size);

/* Events in words, such as "10 ready A; 12 out idle; in A; mutex-locked". A number is the time from then on, in
 * microseconds. A thread's address follows from its first letter, and there is one object of each kind. */
void tl_zephyr_write_script(TlZephyrWriter *self, const char *script);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlZephyrWriter, tl_zephyr_writer_clear)

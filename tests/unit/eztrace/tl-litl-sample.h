/* Builds LiTL files for tests. Each thread gets the tid 0x100 plus its number. */
#pragma once

#include "tl-test.h"

enum {
    NEW_THREAD = 0x000001,
    END_THREAD = 0x000002,
    JOIN = 0x000004,
    CREATE = 0x000006,
    END_OF_CHUNK = 13,
    MUTEX_LOCK = 0x020033,
    READ = 0x030110,
    RED = 0x080008,
    LEAVE = 0x080009,
    BLUE = 0x080011,
};

typedef struct {
    GByteArray *bytes;
    size_t word_size, header_size;
    bool big_endian;
    size_t n_processes, base, n_threads;
} TlSample;

/* Writes the headers. Before it, a test may set the sizes and the byte order. */
void tl_sample_begin(TlSample *self, size_t n_processes);
void tl_sample_clear(TlSample *self);

/* Begins the next process with a table of that many threads, or its next thread. */
void tl_sample_begin_process(TlSample *self, size_t n_threads);
void tl_sample_begin_thread(TlSample *self);

/* One process, and its first thread begun. */
TlSample tl_sample_new(size_t n_threads);

/* @offset counts from the process’s base; 0 ends the thread. */
void tl_sample_end_chunk(TlSample *self, uint64_t offset);

/* Ends a thread, and begins the next. */
void tl_sample_next_thread(TlSample *self);

/* A packed record. @layout has a letter for each int64_t of @values: i for 4 bytes, l for 8, w for a word. */
void tl_sample_add_values(TlSample *self, uint64_t time, uint32_t code, const char *layout, const int64_t *values);
#define tl_sample_pack(self, time, code, layout, ...)                                                                  \
    tl_sample_add_values(self, time, code, layout, (const int64_t[]){ __VA_ARGS__ })

/* A regular record with no word or with one, and a raw record. */
void tl_sample_add(TlSample *self, uint64_t time, uint32_t code);
void tl_sample_add_word(TlSample *self, uint64_t time, uint32_t code, uint64_t word);
void tl_sample_add_text(TlSample *self, uint64_t time, uint32_t code, const char *text);

void tl_sample_set_word(TlSample *self, size_t offset, uint64_t word);

/* Ends the last thread, and decodes the file. */
TlSnapshot *tl_sample_decode(TlSample *self);

#define assert_task(snapshot, name, steps) assert_steps(snapshot, tl_test_find(snapshot, TL_ENTITY_TASK, name), steps)

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlSample, tl_sample_clear)

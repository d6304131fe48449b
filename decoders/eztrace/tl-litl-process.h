/* A process of a LiTL file and its threads, each of which gives its records with their true times. */
#pragma once

#include "tl-ez-run.h"
#include "tl-litl-reader.h"

typedef struct TlLitlProcess TlLitlProcess;

typedef struct {
    TlLitlProcess *process;
    TlEzThread *model;
    size_t number; /* its place in the table */
    TlLitlReader reader;
    int64_t time_ns;     /* of the reader’s record, shifted */
    int64_t own_time_ns; /* the same, as the process’s clock has it */
    bool has_end;        /* an END_THREAD has been read */
} TlLitlThread;

struct TlLitlProcess {
    TlEzRun *run;
    TlEzProcess *model;
    TlLitlFile *file;
    uint64_t base;
    GArray *entries;    /* TlLitlEntry */
    GPtrArray *threads; /* those that have records */
    size_t n_unfinished;
    bool has_rank;
    int64_t n_ranks; /* in its MPI world; 0 without one */
    enum {
        TL_LITL_END_NOT_SOUGHT,
        TL_LITL_END_FOUND,
        TL_LITL_END_MISSING,
    } main_end; /* whether thread 0 has an END_THREAD */

    TlEntityId memory_counter;
    uint64_t memory_bytes;
};

/* Reads the thread table of the process at @index in @file, and adds the process to @run. */
TlLitlProcess *tl_litl_process_new(TlEzRun *run, TlLitlFile *file, size_t index);
void tl_litl_process_free(TlLitlProcess *self);

/* Makes `threads`, each at its first record. */
bool tl_litl_process_start(TlLitlProcess *self, size_t buffer_size, GError **error);

/* Names the process and its threads by an MPI rank, unless that has been done. */
void tl_litl_process_set_rank(TlLitlProcess *self, int64_t rank);

/* Moves to the next record. If there is none, it ends the thread’s life and returns false. */
bool tl_litl_thread_advance(TlLitlThread *self);

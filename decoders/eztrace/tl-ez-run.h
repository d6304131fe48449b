/* A run of a parallel program, as both of EZTrace’s formats describe it: processes, threads and messages.
 *
 * If the processes’ clocks turn out to disagree, the input is read a second time with each process shifted. A format
 * must therefore add the same processes in the same order each time. */
#pragma once

#include "tl-decoding.h"
#include "tl-ez-clocks.h"
#include "tl-ez-messages.h"

typedef struct {
    TlDecoding *decoding;
    TlBuilder *builder;
    GPtrArray *processes, *threads;
    TlEzMessages *messages;
    TlEzClocks *clocks;
    const GArray *shifts_ns; /* int64_t by process; NULL unless clocks are being aligned */
    char *clock;             /* set by the format: a sentence on what the times are */

    GPtrArray *cpus;
    TlEntityId collectives;
    uint64_t n_backward, n_guessed;
    bool uses_openmp, has_openmp_barrier;
} TlEzRun;

/* Tells the run all that happened, in time order, with the shifts applied. */
typedef bool (*TlEzReadFunc)(TlEzRun *run, const void *data, GError **error);

/* Whatever @read has told is kept, also when it fails. */
bool tl_ez_run_decode(TlDecoding *decoding, TlEzReadFunc read, const void *data, GError **error);

/* The run owns these. */
TlEzProcess *tl_ez_run_add_process(TlEzRun *self, const char *name);
TlEzThread *tl_ez_run_add_thread(TlEzRun *self, TlEzProcess *process, const char *name, const char *id);

/* @number is below TL_MAX_CPUS. */
TlEzCpu *tl_ez_run_get_cpu(TlEzRun *self, uint32_t number);

int64_t tl_ez_run_get_shift(const TlEzRun *self, const TlEzProcess *process);

/* Call it for the name of each call that occurs, at least once. */
void tl_ez_run_note_call(TlEzRun *self, const char *name);

/* Sets the property "cpus". */
void tl_ez_run_remark_on_cpus(TlEzRun *self, const char *remark);

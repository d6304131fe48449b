/* Answers requests on a thread, and only ever the newest. It works on one at a time, even if that one was cancelled, so
 * requests may share state without a lock. */
#pragma once

#include "tl-progress.h"

typedef struct {
    void *(*work)(const void *request, TlProgress *progress); /* on the thread */
    /* On the main loop, unless it was cancelled. It takes over the result. */
    void (*done)(void *owner, const void *request, void *result);
    GDestroyNotify free_request, free_result;
} TlWorkerFuncs;

typedef struct TlWorker TlWorker;

TlWorker *tl_worker_new(const TlWorkerFuncs *funcs, void *owner);

/* Nothing is called for the owner after this. */
void tl_worker_free(TlWorker *self);

/* Both take over @request. Starting gives up what is in progress. Queueing is for a trace that keeps growing: it lets
 * that finish, and then rests for longer than it took, so that no core is kept busy. */
void tl_worker_start(TlWorker *self, void *request);
void tl_worker_queue(TlWorker *self, void *request);

/* For the last request of a growing trace: it starts as soon as the one in progress, which is now outdated, ends. */
void tl_worker_skip_rest(TlWorker *self);

void tl_worker_cancel(TlWorker *self);

/* From 0 to 1; negative while no answer is awaited. */
double tl_worker_get_progress(const TlWorker *self);

/* Answers a single @request, which it takes over. Nothing is called for @owner, a GObject, once that is disposed. */
void tl_worker_run_once(const TlWorkerFuncs *funcs, void *owner, void *request);

/* Answers requests on a thread, one at a time, and only ever the newest. */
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

void tl_worker_cancel(TlWorker *self);

/* From 0 to 1; negative while nothing is in progress. */
double tl_worker_get_progress(const TlWorker *self);

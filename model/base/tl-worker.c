#include "tl-worker.h"

#include <gio/gio.h>

enum {
    LEAST_REST_MS = 200,
    REST_PER_WORK = 2,
};

typedef struct {
    const TlWorkerFuncs *funcs;
    TlWorker *worker; /* NULL once it is given up */
    void *request, *result;
    TlProgress progress;
    int64_t start_us;
} Run;

struct TlWorker {
    const TlWorkerFuncs *funcs;
    void *owner;
    Run *run;
    void *queued;
    guint rest_source;
};

TlWorker *tl_worker_new(const TlWorkerFuncs *funcs, void *owner)
{
    return g_memdup2(&(TlWorker){ .funcs = funcs, .owner = owner }, sizeof(TlWorker));
}

void tl_worker_cancel(TlWorker *self)
{
    if (self->run != NULL) {
        tl_progress_cancel(&self->run->progress);
        self->run->worker = NULL;
    }
    self->run = NULL;
    g_clear_pointer(&self->queued, self->funcs->free_request);
    g_clear_handle_id(&self->rest_source, g_source_remove);
}

void tl_worker_free(TlWorker *self)
{
    tl_worker_cancel(self);
    g_free(self);
}

static void work(GTask *task, void *source G_GNUC_UNUSED, void *data, GCancellable *cancellable G_GNUC_UNUSED)
{
    Run *run = data;
    if (!tl_progress_is_cancelled(&run->progress))
        run->result = run->funcs->work(run->request, &run->progress);
    g_task_return_boolean(task, TRUE);
}

static void end_rest(void *data)
{
    TlWorker *self = data;
    self->rest_source = 0;
    if (self->queued != NULL)
        tl_worker_start(self, g_steal_pointer(&self->queued));
}

static void on_worked(GObject *source G_GNUC_UNUSED, GAsyncResult *result G_GNUC_UNUSED, void *data)
{
    Run *run = data;
    TlWorker *self = run->worker;
    if (self != NULL) {
        int64_t worked_ms = (g_get_monotonic_time() - run->start_us) / 1000;
        self->run = NULL;
        self->rest_source = g_timeout_add_once(MAX(worked_ms * REST_PER_WORK, LEAST_REST_MS), end_rest, self);
        run->funcs->done(self->owner, run->request, g_steal_pointer(&run->result));
    }
    g_clear_pointer(&run->result, run->funcs->free_result);
    run->funcs->free_request(run->request);
    g_free(run);
}

void tl_worker_start(TlWorker *self, void *request)
{
    tl_worker_cancel(self);
    self->run = g_memdup2(&(Run){ self->funcs, self, request, .start_us = g_get_monotonic_time() }, sizeof(Run));
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_worked, self->run);
    g_task_set_task_data(task, self->run, NULL);
    g_task_run_in_thread(task, work);
}

void tl_worker_queue(TlWorker *self, void *request)
{
    g_clear_pointer(&self->queued, self->funcs->free_request);
    if (self->run == NULL && self->rest_source == 0)
        tl_worker_start(self, request);
    else
        self->queued = request;
}

double tl_worker_get_progress(const TlWorker *self)
{
    return self->run != NULL ? tl_progress_get(&self->run->progress) : -1;
}

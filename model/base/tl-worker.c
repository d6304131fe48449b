#include "tl-worker.h"

#include <gio/gio.h>

enum {
    LEAST_REST_MS = 200,
    REST_PER_WORK = 2,
};

typedef struct {
    const TlWorkerFuncs *funcs;
    TlWorker *worker; /* NULL once that is freed */
    void *request, *result;
    TlProgress progress;
    int64_t start_us;
} Run;

struct TlWorker {
    const TlWorkerFuncs *funcs;
    void *owner;
    Run *run;
    void *queued;
    bool has_queued; /* a request may be NULL */
    bool skips_rest; /* before the queued request */
    guint rest_source;
};

static void start_next(TlWorker *self);

TlWorker *tl_worker_new(const TlWorkerFuncs *funcs, void *owner)
{
    return g_memdup2(&(TlWorker){ .funcs = funcs, .owner = owner }, sizeof(TlWorker));
}

void tl_worker_cancel(TlWorker *self)
{
    if (self->run != NULL)
        tl_progress_cancel(&self->run->progress);
    g_clear_pointer(&self->queued, self->funcs->free_request);
    g_clear_handle_id(&self->rest_source, g_source_remove);
    self->has_queued = self->skips_rest = false;
}

void tl_worker_free(TlWorker *self)
{
    tl_worker_cancel(self);
    if (self->run != NULL)
        self->run->worker = NULL;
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
    start_next(self);
}

static void on_worked(GObject *source G_GNUC_UNUSED, GAsyncResult *result G_GNUC_UNUSED, void *data)
{
    Run *run = data;
    TlWorker *self = run->worker;
    bool is_wanted =
        !tl_progress_is_cancelled(&run->progress) && (run->result != NULL || !tl_progress_is_outdated(&run->progress));
    if (self != NULL) {
        int64_t worked_ms = (g_get_monotonic_time() - run->start_us) / 1000;
        self->run = NULL;
        if (is_wanted && !self->skips_rest)
            self->rest_source = g_timeout_add_once(MAX(worked_ms * REST_PER_WORK, LEAST_REST_MS), end_rest, self);
        start_next(self);
        if (is_wanted)
            run->funcs->done(self->owner, run->request, g_steal_pointer(&run->result));
    }
    g_clear_pointer(&run->result, run->funcs->free_result);
    g_clear_pointer(&run->request, run->funcs->free_request);
    g_free(run);
}

static void start_next(TlWorker *self)
{
    if (!self->has_queued || self->run != NULL || self->rest_source != 0)
        return;
    Run run = { self->funcs, self, g_steal_pointer(&self->queued), .start_us = g_get_monotonic_time() };
    self->run = g_memdup2(&run, sizeof run);
    self->has_queued = self->skips_rest = false;
    g_autoptr(GTask) task = g_task_new(NULL, NULL, on_worked, self->run);
    g_task_set_task_data(task, self->run, NULL);
    g_task_run_in_thread(task, work);
}

void tl_worker_queue(TlWorker *self, void *request)
{
    g_clear_pointer(&self->queued, self->funcs->free_request);
    self->queued = request;
    self->has_queued = true;
    start_next(self);
}

void tl_worker_skip_rest(TlWorker *self)
{
    g_clear_handle_id(&self->rest_source, g_source_remove);
    self->skips_rest = self->has_queued;
    if (self->has_queued && self->run != NULL)
        tl_progress_outdate(&self->run->progress);
    start_next(self);
}

void tl_worker_start(TlWorker *self, void *request)
{
    tl_worker_cancel(self);
    tl_worker_queue(self, request);
}

double tl_worker_get_progress(const TlWorker *self)
{
    if (self->run != NULL && !tl_progress_is_cancelled(&self->run->progress))
        return tl_progress_get(&self->run->progress);
    return self->has_queued ? 0 : -1;
}

static void on_owner_disposed(void *self, GObject *owner G_GNUC_UNUSED)
{
    tl_worker_free(self);
}

void tl_worker_run_once(const TlWorkerFuncs *funcs, void *owner, void *request)
{
    TlWorker *self = tl_worker_new(funcs, owner);
    g_object_weak_ref(owner, on_owner_disposed, self);
    tl_worker_start(self, request);
}

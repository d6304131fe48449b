#include "tl-pump.h"

struct TlPump {
    TlPumpFunc func;
    void *func_data;
    GThread *thread;
    GAsyncQueue *to_func, *to_caller; /* an item says whose turn it is */

    const uint8_t *data;
    la_ssize_t size; /* 0 at the end of the input, and negative if nobody wants the result */
    bool has_run_dry, has_returned;
    GError *failure;
};

TlPump *tl_pump_new(TlPumpFunc func, void *data)
{
    return g_memdup2(&(TlPump){ func, data, NULL, g_async_queue_new(), g_async_queue_new() }, sizeof(TlPump));
}

static void *run(void *data)
{
    TlPump *self = data;
    self->func(self->func_data, &self->failure);
    self->has_returned = true;
    g_async_queue_push(self->to_caller, self);
    return NULL;
}

static la_ssize_t take_piece(struct archive *reader G_GNUC_UNUSED, void *data, const void **piece)
{
    TlPump *self = data;
    if (self->data == NULL && self->size > 0) {
        g_async_queue_push(self->to_caller, self);
        g_async_queue_pop(self->to_func);
    }
    *piece = g_steal_pointer(&self->data);
    self->has_run_dry = self->size <= 0;
    return self->size;
}

static bool hand_over(TlPump *self, const uint8_t *data, la_ssize_t size, GError **error)
{
    if (self->has_returned)
        return true;
    self->data = data;
    self->size = size;
    if (self->thread != NULL) {
        g_async_queue_push(self->to_func, self);
    } else if ((self->thread = g_thread_try_new("unpack", run, self, error)) == NULL) {
        self->has_returned = true;
        return false;
    }
    g_async_queue_pop(self->to_caller);
    if (self->failure == NULL)
        return true;
    g_propagate_error(error, g_steal_pointer(&self->failure));
    return false;
}

void tl_pump_free(TlPump *self)
{
    if (self->thread != NULL) {
        hand_over(self, NULL, ARCHIVE_FATAL, NULL);
        g_thread_join(self->thread);
    }
    g_async_queue_unref(self->to_func);
    g_async_queue_unref(self->to_caller);
    g_free(self);
}

bool tl_pump_feed(TlPump *self, const uint8_t *data, size_t size, GError **error)
{
    return size == 0 || hand_over(self, data, (la_ssize_t)size, error);
}

bool tl_pump_finish(TlPump *self, GError **error)
{
    return hand_over(self, NULL, 0, error);
}

bool tl_pump_open(TlPump *self, struct archive *reader)
{
    return archive_read_open(reader, self, NULL, take_piece, NULL) == ARCHIVE_OK;
}

bool tl_pump_has_run_dry(const TlPump *self)
{
    return self->has_run_dry;
}

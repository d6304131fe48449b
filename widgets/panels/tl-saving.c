#include "tl-saving.h"

#include "tl-dialogs.h"
#include "tl-sink.h"

/* The main loop and the thread take turns with it. */
typedef struct {
    GFile *file;
    TlPieceFunc next;
    void *data;
    void (*on_saved)(GtkWidget *owner, GFile *file);
    TlSink *sink;
    GString *piece;
    bool has_more;
    GError *error;
} Saving;

static void write_piece(GTask *task, void *owner G_GNUC_UNUSED, void *data, GCancellable *cancellable G_GNUC_UNUSED)
{
    Saving *self = data;
    if (self->sink == NULL && self->error == NULL)
        self->sink = tl_sink_open(g_file_peek_path(self->file), &self->error);
    if (self->error == NULL) {
        g_string_append_len(tl_sink_get_buffer(self->sink), self->piece->str, (gssize)self->piece->len);
        self->has_more &= tl_sink_drain(self->sink);
        if (!self->has_more)
            tl_sink_commit(self->sink, &self->error);
    }
    self->has_more &= self->error == NULL;
    if (!self->has_more)
        g_clear_pointer(&self->sink, tl_sink_free);
    g_task_return_boolean(task, TRUE);
}

static void finish(Saving *self, GtkWidget *owner)
{
    if (self->error == NULL && self->on_saved != NULL)
        self->on_saved(owner, self->file);
    tl_tell_saved(owner, self->file, self->error);
    g_object_unref(self->file);
    g_free(self->data);
    g_string_free(self->piece, TRUE);
    g_clear_error(&self->error);
    g_free(self);
    g_application_release(g_application_get_default());
}

static void go_on(GObject *owner, GAsyncResult *written, void *data)
{
    Saving *self = data;
    if (written != NULL && !self->has_more) {
        finish(self, GTK_WIDGET(owner));
        return;
    }
    if (self->next != NULL)
        self->has_more = self->next(GTK_WIDGET(owner), self->data, g_string_truncate(self->piece, 0), &self->error);
    g_autoptr(GTask) task = g_task_new(owner, NULL, go_on, self);
    g_task_set_priority(task, G_PRIORITY_DEFAULT_IDLE); /* frames go first */
    g_task_set_task_data(task, self, NULL);
    g_task_run_in_thread(task, write_piece);
}

static void start(GtkWidget *owner, Saving saving)
{
    g_application_hold(g_application_get_default());
    go_on(G_OBJECT(owner), NULL, g_memdup2(&saving, sizeof saving));
}

void tl_save_pieces(GtkWidget *owner, GFile *file, TlPieceFunc next, void *data)
{
    start(owner, (Saving){ g_object_ref(file), next, data, .piece = g_string_new(NULL) });
}

void tl_save_bytes(GtkWidget *owner, GFile *file, const void *bytes, size_t size,
                   void (*on_saved)(GtkWidget *owner, GFile *file))
{
    start(owner, (Saving){ g_object_ref(file), .on_saved = on_saved, .piece = g_string_new_len(bytes, (gssize)size) });
}

#include "tl-capture-bar.h"

#include "tl-dialogs.h"
#include "tl-fact-list.h"
#include "tl-moments-button.h"
#include "tl-recent.h"
#include "tl-save-capture.h"

#include <glib/gi18n.h>

struct _TlCaptureBar {
    AdwBin parent_instance;
    TlRecording *recording;
    size_t recording_index;
    TlDocument *document;

    GtkWidget *dot, *follow_button, *stop_button, *folder_button, *save_button; /* these are owned by the template */
    GtkLabel *state, *figures, *trouble, *fired;
    TlMomentsButton *moments_button;
};

G_DEFINE_FINAL_TYPE(TlCaptureBar, tl_capture_bar, ADW_TYPE_BIN)

static void show_text(GtkLabel *label, const char *text)
{
    tl_label_update(label, text);
    gtk_widget_set_visible(GTK_WIDGET(label), text[0] != '\0');
}

static void update_follow_button(TlCaptureBar *self)
{
    bool has_trace = self->document->snapshot != NULL;
    gtk_widget_set_visible(self->follow_button, has_trace &&
                                                    tl_recording_is_live(self->recording, self->recording_index) &&
                                                    !tl_navigator_is_following(self->document->navigator));
}

static void show_moments(TlCaptureBar *self)
{
    g_autoptr(GArray) moments = tl_capture_dup_moments(tl_recording_get_capture(self->recording));
    for (guint i = moments->len; i-- > 0;)
        if (g_array_index(moments, TlMoment, i).recording != self->recording_index)
            g_array_remove_index(moments, i);
    const TlMoment *latest = NULL;
    for (guint i = 0; i < moments->len; i++)
        if (latest == NULL || g_array_index(moments, TlMoment, i).number > latest->number)
            latest = &g_array_index(moments, TlMoment, i);
    g_autofree char *text = latest != NULL ? tl_moment_dup_label(latest) : g_strdup("");
    show_text(self->fired, text);
    tl_moments_button_set_moments(self->moments_button, moments);
}

/* @news may be NULL. */
static void show_trouble(TlCaptureBar *self, const char *news)
{
    g_autofree char *lasting = tl_recording_dup_trouble(self->recording);
    g_autofree char *text = g_strjoin("\n", news != NULL ? news : "", lasting, NULL);
    show_text(self->trouble, g_strstrip(text));
}

static void show_live(TlCaptureBar *self)
{
    const TlCaptureStatus *status = tl_recording_get_status(self->recording);
    g_autofree char *figures = tl_capture_status_dup_text(status);
    g_autofree char *trouble = g_strdup_printf("%s. %s", tl_diagnosis_get_title(status->diagnosis), status->advice);
    /* Before the first events, the page below has room to say it. */
    bool tells_trouble = status->diagnosis != TL_DIAGNOSIS_NONE && self->document->snapshot != NULL;
    show_text(self->state, tl_recording_get_title(self->recording));
    show_text(self->figures, figures);
    show_trouble(self, tells_trouble ? trouble : NULL);
}

static void show_ended(TlCaptureBar *self)
{
    TlCapture *capture = tl_recording_get_capture(self->recording);
    g_autoptr(GFile) file = tl_recording_dup_file(self->recording, self->recording_index);
    g_autoptr(GError) error = tl_capture_dup_error(capture);
    g_autofree char *folder = tl_file_dup_folder_title(file);
    g_autofree char *place = g_strdup_printf(_("Saved in %s"), folder);
    bool is_last = self->recording_index + 1 >= tl_capture_get_n_recordings(capture);
    const TlCaptureStatus *status = tl_recording_get_status(self->recording);
    const TlAccount *account = tl_capture_get_account(capture, self->recording_index);
    const char *doubt = account == NULL ? NULL : account->silence != NULL ? account->silence : account->remark;
    show_text(self->state, !is_last ? _("The board’s clock or kernel changed, and recording went on in a new tab")
                           : status->is_stopped_by_trigger ? _("A trigger stopped the recording")
                                                           : _("Recording ended"));
    show_text(self->figures, is_last && tl_capture_error_is_loss(error) ? "" : place);
    show_trouble(self, is_last && error != NULL ? error->message : doubt);
    gtk_widget_set_visible(GTK_WIDGET(self), status->n_bytes > 0);
}

static void update(TlCaptureBar *self)
{
    bool is_live = tl_recording_is_live(self->recording, self->recording_index);
    (is_live ? show_live : show_ended)(self);
    gtk_widget_set_visible(self->dot, is_live);
    gtk_widget_set_visible(self->stop_button, is_live);
    gtk_widget_set_visible(self->folder_button, !is_live);
    gtk_widget_set_visible(self->save_button, !is_live);
    update_follow_button(self);
    show_moments(self);
}

static void on_stop(TlCaptureBar *self)
{
    tl_recording_stop(self->recording);
}

static void on_show_folder(TlCaptureBar *self)
{
    g_autoptr(GFile) file = tl_recording_dup_file(self->recording, self->recording_index);
    g_autoptr(GFile) folder = g_file_get_parent(file);
    g_autofree char *uri = g_file_get_uri(folder);
    gtk_show_uri(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), uri, GDK_CURRENT_TIME);
}

static void on_save_as(TlCaptureBar *self)
{
    tl_save_capture(GTK_WIDGET(self), self->recording, self->recording_index);
}

static void tl_capture_bar_dispose(GObject *object)
{
    TlCaptureBar *self = TL_CAPTURE_BAR(object);
    g_clear_object(&self->recording);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(tl_capture_bar_parent_class)->dispose(object);
}

static void tl_capture_bar_class_init(TlCaptureBarClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = tl_capture_bar_dispose;
    g_type_ensure(TL_TYPE_MOMENTS_BUTTON);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-capture-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, TlCaptureBar, dot);
    gtk_widget_class_bind_template_child(widget_class, TlCaptureBar, state);
    gtk_widget_class_bind_template_child(widget_class, TlCaptureBar, figures);
    gtk_widget_class_bind_template_child(widget_class, TlCaptureBar, trouble);
    gtk_widget_class_bind_template_child(widget_class, TlCaptureBar, follow_button);
    gtk_widget_class_bind_template_child(widget_class, TlCaptureBar, stop_button);
    gtk_widget_class_bind_template_child(widget_class, TlCaptureBar, folder_button);
    gtk_widget_class_bind_template_child(widget_class, TlCaptureBar, save_button);
    gtk_widget_class_bind_template_child(widget_class, TlCaptureBar, fired);
    gtk_widget_class_bind_template_child(widget_class, TlCaptureBar, moments_button);
    gtk_widget_class_bind_template_callback(widget_class, on_stop);
    gtk_widget_class_bind_template_callback(widget_class, on_show_folder);
    gtk_widget_class_bind_template_callback(widget_class, on_save_as);
}

static void tl_capture_bar_init(TlCaptureBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *tl_capture_bar_new(TlRecording *recording, size_t recording_index, TlDocument *document)
{
    TlCaptureBar *self = g_object_new(TL_TYPE_CAPTURE_BAR, NULL);
    self->recording = g_object_ref(recording);
    self->recording_index = recording_index;
    self->document = g_object_ref(document);
    g_signal_connect_object(recording, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document, "changed", G_CALLBACK(update_follow_button), self, G_CONNECT_SWAPPED);
    update(self);
    return GTK_WIDGET(self);
}

#include "tl-recorder-offer.h"

#include "tl-fact-list.h"
#include "tl-registry.h"

#include <glib/gi18n.h>

enum {
    SPACING_PX = 12,
};

static void update(GtkWidget *offer, TlRecording *recording)
{
    const TlRecorder *unanswered = tl_recording_get_status(recording)->unanswered;
    gtk_widget_set_visible(offer, unanswered != NULL);
    if (unanswered == NULL)
        return;
    g_autofree char *text =
        g_strdup_printf(_("Sending the start command of %s. Does the board run another recorder?"), unanswered->title);
    tl_label_update(GTK_LABEL(gtk_widget_get_first_child(offer)), text);
    GtkWidget *button = gtk_widget_get_first_child(gtk_widget_get_last_child(offer));
    for (; button != NULL; button = gtk_widget_get_next_sibling(button))
        gtk_widget_set_visible(button, g_object_get_data(G_OBJECT(button), "recorder") != unanswered);
}

static void on_clicked(GObject *button, TlRecording *recording)
{
    tl_capture_choose_recorder(tl_recording_get_capture(recording), g_object_get_data(button, "recorder"));
}

GtkWidget *tl_recorder_offer_new(TlRecording *recording)
{
    GtkWidget *buttons = g_object_new(GTK_TYPE_BOX, "spacing", SPACING_PX, "halign", GTK_ALIGN_CENTER, NULL);
    const TlRecorder *recorder;
    for (size_t i = 0; (recorder = tl_registry_get_recorder(i)) != NULL; i++) {
        GtkWidget *button = gtk_button_new_with_label(recorder->title);
        gtk_widget_add_css_class(button, "pill");
        g_object_set_data(G_OBJECT(button), "recorder", (void *)recorder);
        g_signal_connect_object(button, "clicked", G_CALLBACK(on_clicked), recording, 0);
        gtk_box_append(GTK_BOX(buttons), button);
    }
    GtkWidget *offer = gtk_box_new(GTK_ORIENTATION_VERTICAL, SPACING_PX);
    gtk_box_append(GTK_BOX(offer), g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "justify", GTK_JUSTIFY_CENTER, NULL));
    gtk_box_append(GTK_BOX(offer), buttons);
    g_signal_connect_object(recording, "changed", G_CALLBACK(update), offer, G_CONNECT_SWAPPED);
    update(offer, recording);
    return offer;
}

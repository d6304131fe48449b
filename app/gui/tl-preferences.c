#include "tl-preferences.h"

#include "tl-cache.h"

#include <glib/gi18n.h>

#define TL_TYPE_PREFERENCES (tl_preferences_get_type())
G_DECLARE_FINAL_TYPE(TlPreferences, tl_preferences, TL, PREFERENCES, AdwPreferencesWindow)

/* One visit to the disk, on a thread. */
typedef struct {
    bool sets_switch, sets_limit, clears;
    TlCacheSettings wanted;

    TlCacheSettings found;
    TlCacheUsage usage;
    GError *error;
} Errand;

struct _TlPreferences {
    AdwPreferencesWindow parent_instance;
    GtkWidget *group, *clear_button;
    GtkSwitch *keeps;
    GtkSpinButton *gigabytes;
    AdwActionRow *usage_row;
    Errand next; /* what the user has changed since the last one began */
    bool is_busy, is_showing;
};

G_DEFINE_FINAL_TYPE(TlPreferences, tl_preferences, ADW_TYPE_PREFERENCES_WINDOW)

static void run_errand(GTask *task, void *dialog G_GNUC_UNUSED, void *data, GCancellable *cancellable G_GNUC_UNUSED)
{
    Errand *self = data;
    TlCacheSettings settings = tl_cache_read_settings();
    settings.is_on = self->sets_switch ? self->wanted.is_on : settings.is_on;
    settings.limit_bytes = self->sets_limit ? self->wanted.limit_bytes : settings.limit_bytes;
    if (self->sets_switch || self->sets_limit)
        tl_cache_write_settings(settings, &self->error);
    if (self->clears && self->error == NULL)
        tl_cache_clear(&self->error);
    self->found = tl_cache_read_settings();
    self->usage = tl_cache_measure();
    g_task_return_boolean(task, TRUE);
}

static void show_cache(TlPreferences *self, const Errand *errand)
{
    self->is_showing = true;
    gtk_switch_set_active(self->keeps, errand->found.is_on);
    gtk_spin_button_set_value(self->gigabytes, (double)errand->found.limit_bytes / (double)TL_CACHE_GIGABYTE);
    self->is_showing = false;
    g_autofree char *size = g_format_size(errand->usage.bytes);
    g_autofree char *usage = g_strdup_printf(ngettext("%u trace, %s", "%u traces, %s", errand->usage.n_traces),
                                             errand->usage.n_traces, size);
    adw_action_row_set_subtitle(self->usage_row, errand->error != NULL      ? errand->error->message
                                                 : errand->usage.bytes == 0 ? _("Nothing")
                                                                            : usage);
    gtk_widget_set_sensitive(self->clear_button, errand->usage.bytes > 0);
    gtk_widget_set_sensitive(self->group, TRUE);
}

/* A change is carried out even if the dialog has been closed meanwhile. */
static void on_errand_done(GObject *dialog, GAsyncResult *result, void *data G_GNUC_UNUSED)
{
    TlPreferences *self = TL_PREFERENCES(dialog);
    Errand *done = result != NULL ? g_task_get_task_data(G_TASK(result)) : NULL;
    self->is_busy = done == NULL || self->next.sets_switch || self->next.sets_limit || self->next.clears;
    if (self->is_busy) {
        g_autoptr(GTask) task = g_task_new(self, NULL, on_errand_done, NULL);
        g_task_set_task_data(task, g_memdup2(&self->next, sizeof self->next), g_free);
        g_task_run_in_thread(task, run_errand);
        self->next = (Errand){ 0 };
    } else if (gtk_widget_get_visible(GTK_WIDGET(self))) {
        show_cache(self, done);
    }
    if (done != NULL)
        g_clear_error(&done->error);
}

static void send_errand(TlPreferences *self)
{
    if (!self->is_busy)
        on_errand_done(G_OBJECT(self), NULL, NULL);
}

static void on_switched(TlPreferences *self)
{
    if (self->is_showing)
        return;
    self->next.sets_switch = true;
    self->next.wanted.is_on = gtk_switch_get_active(self->keeps);
    send_errand(self);
}

static void on_limited(TlPreferences *self)
{
    if (self->is_showing)
        return;
    self->next.sets_limit = true;
    self->next.wanted.limit_bytes = gtk_spin_button_get_value_as_int(self->gigabytes) * TL_CACHE_GIGABYTE;
    send_errand(self);
}

static void on_clear(TlPreferences *self)
{
    self->next.clears = true;
    send_errand(self);
}

static void tl_preferences_class_init(TlPreferencesClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-preferences.ui");
    gtk_widget_class_bind_template_child(widget_class, TlPreferences, group);
    gtk_widget_class_bind_template_child(widget_class, TlPreferences, clear_button);
    gtk_widget_class_bind_template_child(widget_class, TlPreferences, keeps);
    gtk_widget_class_bind_template_child(widget_class, TlPreferences, gigabytes);
    gtk_widget_class_bind_template_child(widget_class, TlPreferences, usage_row);
    gtk_widget_class_bind_template_callback(widget_class, on_switched);
    gtk_widget_class_bind_template_callback(widget_class, on_limited);
    gtk_widget_class_bind_template_callback(widget_class, on_clear);
}

static void tl_preferences_init(TlPreferences *self)
{
    self->is_showing = true;
    gtk_widget_init_template(GTK_WIDGET(self));
    self->is_showing = false;
    send_errand(self);
}

static void on_preferences(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED, void *application)
{
    gtk_window_present(
        g_object_new(TL_TYPE_PREFERENCES, "transient-for", gtk_application_get_active_window(application), NULL));
}

void tl_preferences_install(GtkApplication *application)
{
    static const GActionEntry actions[] = { { "preferences", on_preferences } };
    g_action_map_add_action_entries(G_ACTION_MAP(application), actions, G_N_ELEMENTS(actions), application);
    gtk_application_set_accels_for_action(application, "app.preferences", (const char *[]){ "<Control>comma", NULL });
}

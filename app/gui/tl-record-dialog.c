#include "tl-record-dialog.h"

#include "tl-overnight-row.h"
#include "tl-ports.h"
#include "tl-probe-page.h"
#include "tl-registry.h"
#include "tl-settings.h"
#include "tl-text.h"
#include "tl-worker.h"

#include <glib/gi18n.h>

enum {
    SETTLE_MS = 300, /* a new device's USB names and permissions follow its node */
};

struct _TlRecordDialog {
    AdwWindow parent_instance;
    GSettings *settings; /* they are applied only if the user goes ahead */
    TlWorker *lister;
    bool has_listed;
    GFileMonitor *devices;
    guint refresh_source;
    char *last_device; /* the one that was used or chosen last, which may be unplugged now */

    GtkWidget *record_button, *serial_group; /* these are owned by the template */
    GtkStack *pages;
    TlProbePage *probe;
    GtkListBox *ports;
    GtkCheckButton *other_check;
    GtkEditable *other, *baud, *network;
    AdwComboRow *flow, *recorder;
    GtkSwitch *dtr, *rts, *listen;
    TlOvernightRow *overnight;
};

G_DEFINE_FINAL_TYPE(TlRecordDialog, tl_record_dialog, ADW_TYPE_WINDOW)

static guint record_signal, snapshot_signal;

static bool shows(TlRecordDialog *self, const char *page)
{
    return g_strcmp0(gtk_stack_get_visible_child_name(self->pages), page) == 0;
}

static char *dup_address(TlRecordDialog *self)
{
    if (shows(self, "network"))
        return g_strstrip(g_strdup(gtk_editable_get_text(self->network)));
    bool is_typed = gtk_check_button_get_active(self->other_check);
    return g_strstrip(g_strdup(is_typed ? gtk_editable_get_text(self->other) : self->last_device));
}

/* 0 if what has been typed is no rate. */
static int read_baud(TlRecordDialog *self)
{
    g_autofree char *digits = g_strstrip(g_strdup(gtk_editable_get_text(self->baud)));
    guint64 baud = 0;
    g_ascii_string_to_unsigned(digits, 10, 1, TL_MAX_BAUD, &baud, NULL);
    return (int)baud;
}

static void on_edited(TlRecordDialog *self)
{
    g_autofree char *address = dup_address(self);
    bool has_baud = tl_transport_for_address(address)->has_baud;
    bool is_complete = !has_baud || (shows(self, "serial") && address[0] != '\0' && read_baud(self) > 0);
    gtk_widget_set_sensitive(self->record_button, is_complete && !shows(self, "probe"));
    gtk_widget_set_visible(self->record_button, !shows(self, "probe")); /* each server there has its own */
    gtk_widget_set_sensitive(self->serial_group, has_baud);
}

static void on_typed(TlRecordDialog *self)
{
    if (gtk_editable_get_text(self->other)[0] != '\0')
        gtk_check_button_set_active(self->other_check, TRUE);
    on_edited(self);
}

static void on_port_toggled(TlRecordDialog *self, GtkCheckButton *check)
{
    if (gtk_check_button_get_active(check)) {
        g_free(self->last_device);
        self->last_device = g_strdup(g_object_get_data(G_OBJECT(check), "device"));
    }
    on_edited(self);
}

static void record(TlRecordDialog *self, const TlProbeBoard *board)
{
    g_settings_set_boolean(self->settings, "uses-probe", board != NULL);
    tl_overnight_row_finish_typing(self->overnight);
    /* It is not among the settings, since the next board may run another. The capture remembers it for this one. */
    guint choice = adw_combo_row_get_selected(self->recorder);
    g_signal_emit(self, record_signal, 0, self->settings,
                  choice > 0 ? tl_registry_get_recorder(choice - 1)->name : NULL, board);
    g_settings_apply(self->settings);
    gtk_window_destroy(GTK_WINDOW(self));
}

static void on_record(TlRecordDialog *self)
{
    if (!gtk_widget_get_sensitive(self->record_button))
        return;
    g_autofree char *address = dup_address(self);
    g_settings_set_string(self->settings, "address", address);
    if (!tl_transport_for_address(address)->is_path)
        g_settings_set_string(self->settings, "network-address", address);
    if (read_baud(self) > 0)
        g_settings_set_int(self->settings, "baud", read_baud(self));
    g_settings_set_enum(self->settings, "flow", (int)adw_combo_row_get_selected(self->flow));
    record(self, NULL);
}

static void on_probe_chosen(TlRecordDialog *self, const TlProbeBoard *board, gboolean is_snapshot)
{
    if (!is_snapshot) {
        record(self, board);
        return;
    }
    g_signal_emit(self, snapshot_signal, 0, board);
    gtk_window_destroy(GTK_WINDOW(self));
}

static void focus_next_step(TlRecordDialog *self)
{
    GtkWidget *field = GTK_WIDGET(shows(self, "network") ? self->network : self->other);
    gtk_widget_grab_focus(shows(self, "probe")                            ? tl_probe_page_get_next(self->probe)
                          : gtk_widget_get_sensitive(self->record_button) ? self->record_button
                                                                          : field);
}

static void on_page_changed(TlRecordDialog *self)
{
    on_edited(self);
    focus_next_step(self);
}

static GtkCheckButton *add_port(TlRecordDialog *self, const TlPort *port)
{
    g_autofree char *device = g_filename_display_name(port->device);
    g_autofree char *title = tl_text_dup_printable(port->product[0] != '\0' ? port->product
                                                   : port->is_usb           ? _("USB serial port")
                                                                            : _("Built-in serial port"));
    g_autofree char *serial = tl_text_dup_printable(port->serial_number);
    g_autofree char *subtitle = serial[0] != '\0' ? g_strdup_printf("%s · %s", device, serial) : g_strdup(device);
    GtkCheckButton *check =
        g_object_new(GTK_TYPE_CHECK_BUTTON, "group", self->other_check, "valign", GTK_ALIGN_CENTER, NULL);
    g_object_set_data_full(G_OBJECT(check), "device", g_strdup(port->device), g_free);
    g_signal_connect_swapped(check, "toggled", G_CALLBACK(on_port_toggled), self);
    GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);
    g_object_set(row, "title", title, "subtitle", subtitle, "activatable-widget", check, NULL);
    adw_action_row_add_prefix(ADW_ACTION_ROW(row), GTK_WIDGET(check));
    gtk_list_box_append(self->ports, row);
    return check;
}

/* Keeps the choice if its port is there. Else the first USB port is taken, unless an address has been typed. */
static void show_ports(void *owner, const void *request G_GNUC_UNUSED, void *result)
{
    TlRecordDialog *self = owner;
    bool has_typed = gtk_editable_get_text(self->other)[0] != '\0';
    bool keeps_typed = has_typed && gtk_check_button_get_active(self->other_check);
    gtk_check_button_set_active(self->other_check, TRUE);
    for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index(self->ports, 0)) != NULL;)
        gtk_list_box_remove(self->ports, GTK_WIDGET(row));

    g_autoptr(GPtrArray) ports = result;
    GtkCheckButton *chosen = NULL;
    for (size_t i = 0; i < ports->len; i++) {
        const TlPort *port = ports->pdata[i];
        GtkCheckButton *check = add_port(self, port);
        if (g_str_equal(port->device, self->last_device) || (i == 0 && port->is_usb))
            chosen = check;
    }
    if (chosen != NULL && !keeps_typed)
        gtk_check_button_set_active(chosen, TRUE);
    on_edited(self);
    if (!self->has_listed && chosen != NULL && !keeps_typed && shows(self, "serial"))
        focus_next_step(self);
    self->has_listed = true;
}

static void *list_ports(const void *request G_GNUC_UNUSED, TlProgress *progress G_GNUC_UNUSED)
{
    return tl_ports_list();
}

static void refresh_ports(void *data)
{
    TlRecordDialog *self = data;
    self->refresh_source = 0;
    tl_worker_start(self->lister, NULL);
}

static void on_devices_changed(TlRecordDialog *self, GFile *file, GFile *other G_GNUC_UNUSED, GFileMonitorEvent event)
{
    g_autofree char *name = g_file_get_basename(file);
    bool comes_or_goes = event == G_FILE_MONITOR_EVENT_CREATED || event == G_FILE_MONITOR_EVENT_DELETED;
    if (comes_or_goes && (g_str_has_prefix(name, "tty") || g_str_has_prefix(name, "rfcomm")) &&
        self->refresh_source == 0)
        self->refresh_source = g_timeout_add_once(SETTLE_MS, refresh_ports, self);
}

static void on_baud_chosen(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *rate)
{
    gtk_editable_set_text(TL_RECORD_DIALOG(widget)->baud, g_variant_get_string(rate, NULL));
}

static void tl_record_dialog_dispose(GObject *object)
{
    TlRecordDialog *self = TL_RECORD_DIALOG(object);
    if (self->settings != NULL) /* the pages change as they go */
        g_signal_handlers_disconnect_by_data(self->pages, self);
    g_clear_handle_id(&self->refresh_source, g_source_remove);
    if (self->devices != NULL)
        g_file_monitor_cancel(self->devices);
    g_clear_object(&self->devices);
    g_clear_pointer(&self->lister, tl_worker_free);
    g_clear_object(&self->settings);
    G_OBJECT_CLASS(tl_record_dialog_parent_class)->dispose(object);
    g_clear_pointer(&self->last_device, g_free);
}

static void tl_record_dialog_class_init(TlRecordDialogClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = tl_record_dialog_dispose;
    record_signal = g_signal_new("record", TL_TYPE_RECORD_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                                 3, G_TYPE_SETTINGS, G_TYPE_POINTER, G_TYPE_POINTER);
    snapshot_signal = g_signal_new("take-snapshot", TL_TYPE_RECORD_DIALOG, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                   G_TYPE_NONE, 1, G_TYPE_POINTER);
    g_type_ensure(TL_TYPE_PROBE_PAGE);
    g_type_ensure(TL_TYPE_OVERNIGHT_ROW);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-record-dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, record_button);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, serial_group);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, pages);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, probe);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, network);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, ports);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, other_check);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, other);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, baud);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, flow);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, recorder);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, dtr);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, rts);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, listen);
    gtk_widget_class_bind_template_child(widget_class, TlRecordDialog, overnight);
    gtk_widget_class_bind_template_callback(widget_class, on_edited);
    gtk_widget_class_bind_template_callback(widget_class, on_typed);
    gtk_widget_class_bind_template_callback(widget_class, on_record);
    gtk_widget_class_bind_template_callback(widget_class, on_probe_chosen);
    gtk_widget_class_install_action(widget_class, "dialog.baud", "s", on_baud_chosen);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

/* The address is that of the last recording, whether from a serial port or the network. */
static void show_last_way(TlRecordDialog *self)
{
    bool is_network = !tl_transport_for_address(self->last_device)->is_path;
    g_autofree char *network = g_settings_get_string(self->settings, is_network ? "address" : "network-address");
    gtk_editable_set_text(self->network, network);
    if (!is_network && !g_str_has_prefix(self->last_device, "/dev/tty"))
        gtk_editable_set_text(self->other, self->last_device);
    gtk_stack_set_visible_child_name(self->pages, g_settings_get_boolean(self->settings, "uses-probe") ? "probe"
                                                  : is_network                                         ? "network"
                                                                                                       : "serial");
    g_signal_connect_swapped(self->pages, "notify::visible-child", G_CALLBACK(on_page_changed), self);
    on_page_changed(self);
}

static void tl_record_dialog_init(TlRecordDialog *self)
{
    static const TlWorkerFuncs lister = { list_ports, show_ports, g_free, (GDestroyNotify)g_ptr_array_unref };
    self->settings = tl_settings_new();
    self->last_device = g_settings_get_string(self->settings, "address");
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_check_button_set_active(self->other_check, TRUE);
    g_autofree char *baud = g_strdup_printf("%d", g_settings_get_int(self->settings, "baud"));
    gtk_editable_set_text(self->baud, baud);
    adw_combo_row_set_selected(self->flow, g_settings_get_enum(self->settings, "flow"));
    g_settings_bind(self->settings, "lower-dtr", self->dtr, "active", G_SETTINGS_BIND_INVERT_BOOLEAN);
    g_settings_bind(self->settings, "lower-rts", self->rts, "active", G_SETTINGS_BIND_INVERT_BOOLEAN);
    g_settings_bind(self->settings, "listen-only", self->listen, "active", G_SETTINGS_BIND_DEFAULT);
    g_object_bind_property(self->listen, "active", self->recorder, "sensitive",
                           G_BINDING_SYNC_CREATE | G_BINDING_INVERT_BOOLEAN);
    for (size_t i = 0; tl_registry_get_recorder(i) != NULL; i++)
        gtk_string_list_append(GTK_STRING_LIST(adw_combo_row_get_model(self->recorder)),
                               tl_registry_get_recorder(i)->title);
    tl_overnight_row_bind(self->overnight, self->settings);
    show_last_way(self);
    self->lister = tl_worker_new(&lister, self);
    refresh_ports(self);

    g_autoptr(GFile) folder = g_file_new_for_path("/dev");
    self->devices = g_file_monitor_directory(folder, G_FILE_MONITOR_NONE, NULL, NULL);
    if (self->devices != NULL)
        g_signal_connect_swapped(self->devices, "changed", G_CALLBACK(on_devices_changed), self);
}

GtkWindow *tl_record_dialog_new(GtkWindow *parent)
{
    GtkWindow *self = g_object_new(TL_TYPE_RECORD_DIALOG, "transient-for", parent, NULL);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "app", G_ACTION_GROUP(g_application_get_default()));
    return self;
}

void tl_record_dialog_show_probe(TlRecordDialog *self, bool prefers_snapshot)
{
    tl_probe_page_prefer_snapshot(self->probe, prefers_snapshot);
    gtk_stack_set_visible_child_name(self->pages, "probe");
    focus_next_step(self);
}

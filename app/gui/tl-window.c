#include "tl-window.h"

#include "tl-chosen-files.h"
#include "tl-dialogs.h"
#include "tl-export-dialog.h"
#include "tl-installation.h"
#include "tl-navigation.h"
#include "tl-notice-bar.h"
#include "tl-option-list.h"
#include "tl-recent.h"
#include "tl-record-dialog.h"
#include "tl-settings.h"
#include "tl-snapshot-job.h"
#include "tl-unfinished.h"
#include "tl-warnings-button.h"
#include "tl-welcome.h"
#include "tl-worker.h"

#include <glib/gi18n.h>

struct _TlWindow {
    AdwApplicationWindow parent_instance;
    GActionGroup *view_actions; /* borrowed from the current tab */
    GSettings *settings;
    TlWorker *recent_finder;

    AdwWindowTitle *title; /* these are owned by the template */
    GMenu *recent_menu;
    TlWarningsButton *warnings;
    GtkWidget *snapshot_button, *details_button, *panels_button;
    GtkBox *notices;
    GtkStack *stack;
    TlWelcome *welcome;
    AdwTabView *tabs;
};

G_DEFINE_FINAL_TYPE(TlWindow, tl_window, ADW_TYPE_APPLICATION_WINDOW)

#define ACTION(name) static void name(GSimpleAction *action G_GNUC_UNUSED, GVariant *value G_GNUC_UNUSED, void *self)

static TlTab *get_tab(TlWindow *self)
{
    AdwTabPage *page = adw_tab_view_get_selected_page(self->tabs);
    return page != NULL ? TL_TAB(adw_tab_page_get_child(page)) : NULL;
}

static void enable_action(TlWindow *self, const char *name, bool enabled)
{
    g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), name)), enabled);
}

static void update_header(TlWindow *self)
{
    TlTab *tab = get_tab(self);
    TlSnapshot *snapshot = tab != NULL ? tl_tab_get_snapshot(tab) : NULL;
    g_autofree char *title = tab != NULL ? tl_file_dup_title(tl_tab_get_file(tab)) : g_strdup(g_get_application_name());
    g_autofree char *subtitle = tab != NULL ? tl_tab_dup_subtitle(tab) : NULL;
    if (g_strcmp0(gtk_window_get_title(GTK_WINDOW(self)), title) != 0)
        gtk_window_set_title(GTK_WINDOW(self), title);
    adw_window_title_set_title(self->title, title);
    adw_window_title_set_subtitle(self->title, subtitle);
    tl_warnings_button_set_snapshot(self->warnings, snapshot);
    gtk_widget_set_visible(self->details_button, snapshot != NULL);
    gtk_widget_set_visible(self->panels_button, snapshot != NULL);

    enable_action(self, "close-tab", tab != NULL);
    enable_action(self, "reload", tab != NULL);
    enable_action(self, "choose-elf", tab != NULL);
    enable_action(self, "forget-elf", tab != NULL && tl_tab_has_symbols(tab));
    enable_action(self, "filter", snapshot != NULL);
    enable_action(self, "export", snapshot != NULL && (!tl_tab_is_loading(tab) || tl_tab_get_live_recording(tab)));
    GActionGroup *view_actions = snapshot != NULL ? tl_trace_view_get_actions(tl_tab_get_view(tab)) : NULL;
    if (view_actions != self->view_actions)
        gtk_widget_insert_action_group(GTK_WIDGET(self), "view", view_actions);
    self->view_actions = view_actions;
}

static void apply_folding(TlWindow *self)
{
    if (get_tab(self) == NULL)
        return;
    tl_trace_view_set_details_shown(tl_tab_get_view(get_tab(self)),
                                    gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(self->details_button)));
    tl_trace_view_set_panels_shown(tl_tab_get_view(get_tab(self)),
                                   gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(self->panels_button)));
}

static void on_tab_selected(TlWindow *self)
{
    TlTab *tab = get_tab(self);
    gtk_stack_set_visible_child_name(self->stack, tab != NULL ? "tabs" : "welcome");
    update_header(self);
    apply_folding(self);
    if (tab != NULL && tl_tab_get_snapshot(tab) != NULL)
        tl_trace_view_focus_timeline(tl_tab_get_view(tab));
}

static void on_tab_changed(TlWindow *self, TlTab *tab)
{
    AdwTabPage *page = adw_tab_view_get_page(self->tabs, GTK_WIDGET(tab));
    g_autofree char *title = tl_file_dup_title(tl_tab_get_file(tab));
    g_autoptr(GIcon) dot = tl_tab_get_live_recording(tab) != NULL ? g_themed_icon_new("media-record-symbolic") : NULL;
    if ((dot != NULL) != (adw_tab_page_get_icon(page) != NULL))
        adw_tab_page_set_icon(page, dot);
    adw_tab_page_set_title(page, title);
    adw_tab_page_set_loading(page, tl_tab_is_loading(tab));
    if (tab == get_tab(self))
        update_header(self);
}

static void on_tab_detached(TlWindow *self, AdwTabPage *page)
{
    g_signal_handlers_disconnect_by_data(adw_tab_page_get_child(page), self);
}

static void add_tab(TlWindow *self, TlTab *tab)
{
    AdwTabPage *page = adw_tab_view_append(self->tabs, GTK_WIDGET(tab));
    g_signal_connect_object(tab, "changed", G_CALLBACK(on_tab_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(tab, "open", G_CALLBACK(add_tab), self, G_CONNECT_SWAPPED);
    adw_tab_view_set_selected_page(self->tabs, page);
    on_tab_changed(self, tab);
    GFile *rules = g_object_get_data(G_OBJECT(self), "rules");
    if (rules != NULL)
        tl_trace_view_load_rules(tl_tab_get_view(tab), rules);
}

void tl_window_set_rules(TlWindow *self, GFile *file)
{
    g_object_set_data_full(G_OBJECT(self), "rules", g_object_ref(file), g_object_unref);
}

void tl_window_open(TlWindow *self, GFile *file, const TlOptions *options, const char *at)
{
    add_tab(self, tl_tab_new(file, options, at));
}

/* A program among the files names the addresses of the traces that come with it, or else of the one in view. */
static void on_files_sorted(GtkWidget *widget, const TlChosenFiles *chosen)
{
    TlWindow *self = TL_WINDOW(widget);
    for (guint i = 0; i < chosen->traces->len; i++)
        tl_window_open(self, chosen->traces->pdata[i], chosen->options, chosen->at);
    if (chosen->program != NULL && chosen->traces->len == 0 && get_tab(self) != NULL)
        tl_tab_set_option(get_tab(self), "elf", g_file_peek_path(chosen->program));
    else if (chosen->program != NULL && chosen->traces->len == 0)
        tl_window_open(self, chosen->program, NULL, NULL); /* its page says how to use it */
}

void tl_window_open_all(TlWindow *self, GListModel *files, const TlOptions *options, const char *at)
{
    tl_chosen_files_sort(files, options, at, GTK_WIDGET(self), on_files_sorted);
}

static void on_recording_started(GtkWidget *self, TlRecording *recording, const TlOptions *options)
{
    add_tab(TL_WINDOW(self), tl_tab_new_live(recording, 0, options));
    /* A recording keeps the program alive, so it must not depend on when the last reference to its tab goes. */
    g_signal_connect_object(self, "unrealize", G_CALLBACK(tl_recording_stop), recording, G_CONNECT_SWAPPED);
}

void tl_window_record(TlWindow *self, const TlConnectionSettings *connection, GSettings *settings,
                      const TlOptions *options)
{
    tl_recording_start(connection, settings, options, GTK_WIDGET(self), on_recording_started);
}

/* The firmware also names the trace's addresses. */
static TlOptions *new_board_options(const TlProbeBoard *board)
{
    TlOptions *options = tl_options_new();
    if (board != NULL && board->elf_path != NULL)
        tl_options_set(options, "elf", board->elf_path, NULL);
    return options;
}

static void record_as_set(TlWindow *self, GSettings *settings, const char *recorder, const TlProbeBoard *board)
{
    TlConnectionSettings connection = tl_settings_dup_connection(settings);
    g_autofree char *stored_address G_GNUC_UNUSED = connection.address;
    connection.recorder = recorder;
    if (board != NULL) {
        tl_probe_board_fill_connection(board, &connection);
        tl_probe_boards_remember(board);
    }
    g_autoptr(TlOptions) options = new_board_options(board);
    tl_window_record(self, &connection, settings, options);
}

static void on_snapshot_taken(GtkWindow *self, GFile *file, const TlProbeBoard *board)
{
    g_autoptr(TlOptions) options = new_board_options(board);
    tl_window_open(TL_WINDOW(self), file, options, NULL);
}

static void take_snapshot(GtkWindow *self, const TlProbeBoard *board)
{
    tl_snapshot_job_start(self, board, on_snapshot_taken);
}

/* @probe_use is "snapshot" or "record" for the page of debug probes, or NULL for the page that was used last. */
static void show_record_dialog(TlWindow *self, const char *probe_use)
{
    GtkWindow *dialog = tl_record_dialog_new(GTK_WINDOW(self));
    g_signal_connect_object(dialog, "record", G_CALLBACK(record_as_set), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(dialog, "take-snapshot", G_CALLBACK(take_snapshot), self, G_CONNECT_SWAPPED);
    if (probe_use != NULL)
        tl_record_dialog_show_probe(TL_RECORD_DIALOG(dialog), g_str_equal(probe_use, "snapshot"));
    gtk_window_present(dialog);
}

ACTION(on_record)
{
    show_record_dialog(self, NULL);
}

ACTION(on_probe)
{
    show_record_dialog(self, g_variant_get_string(value, NULL));
}

ACTION(on_record_again)
{
    GSettings *settings = TL_WINDOW(self)->settings;
    bool uses_probe = g_settings_get_boolean(settings, "uses-probe");
    g_autoptr(TlProbeBoard) board = uses_probe ? tl_probe_boards_dup_last(false) : NULL;
    g_autofree char *address = g_settings_get_string(settings, "address");
    if (uses_probe ? board != NULL : address[0] != '\0')
        record_as_set(self, settings, NULL, board);
    else
        show_record_dialog(self, NULL);
}

ACTION(on_snapshot)
{
    g_autoptr(TlProbeBoard) board = tl_probe_boards_dup_last(true);
    if (board != NULL)
        take_snapshot(self, board);
    else
        show_record_dialog(self, "snapshot");
}

/* A click that connects says to what. */
static void show_snapshot_board(TlWindow *self)
{
    g_autoptr(TlProbeBoard) board = tl_probe_boards_dup_last(true);
    g_autofree char *title = board != NULL ? tl_probe_board_dup_title(board) : NULL;
    tl_welcome_set_snapshot_board(self->welcome, title);
    g_autofree char *tooltip = board != NULL ? g_strdup_printf(_("Take a Snapshot of %s"), title) : NULL;
    gtk_widget_set_tooltip_text(self->snapshot_button, tooltip);
    gtk_widget_set_visible(self->snapshot_button, board != NULL);
}

/* One key does both. */
ACTION(on_toggle_recording)
{
    TlRecording *recording = get_tab(self) != NULL ? tl_tab_get_live_recording(get_tab(self)) : NULL;
    if (recording != NULL)
        tl_recording_stop(recording);
    else
        on_record(action, value, self);
}

/* Returns: (transfer full): a file that ships with the program. */
static GFile *find_data(const char *name)
{
    g_autofree char *folder = tl_installation_find("data", TL_DATA_DIR);
    return g_file_new_build_filename(folder, name, NULL);
}

ACTION(on_simulate)
{
    g_autoptr(GFile) stream = find_data("samples/controller.psf");
    tl_recording_start_simulated(stream, self, on_recording_started);
}

static void *find_interrupted_captures(const void *request G_GNUC_UNUSED, TlProgress *progress G_GNUC_UNUSED)
{
    return tl_unfinished_take_interrupted();
}

static void offer_interrupted_captures(void *self, const void *request G_GNUC_UNUSED, void *result)
{
    g_auto(GStrv) paths = result;
    for (char **path = paths; *path != NULL; path++) {
        g_autoptr(GFile) file = g_file_new_for_path(*path);
        g_autofree char *name = tl_file_dup_title(file);
        g_autofree char *uri = g_file_get_uri(file);
        g_autofree char *text = g_strdup_printf(
            _("Tracelane did not end properly while it was recording. What it had received is in “%s”."), name);
        g_autofree char *action = g_strconcat("win.open-uri::", uri, NULL);
        gtk_box_append(TL_WINDOW(self)->notices, tl_notice_bar_new(text, _("Open the Capture"), action, true));
    }
}

static const TlWorkerFuncs interrupted_funcs = { find_interrupted_captures, offer_interrupted_captures, g_free,
                                                 (GDestroyNotify)g_strfreev };

static void on_chosen(GtkWidget *self, GListModel *files, void *data G_GNUC_UNUSED)
{
    tl_window_open_all(TL_WINDOW(self), files, NULL, NULL);
}

/* There is no filter, since a trace is known by its content and may have any name. */
ACTION(on_open)
{
    tl_ask_for_files(self, _("Open Trace"), GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_chosen, NULL);
}

ACTION(on_open_folder)
{
    tl_ask_for_files(self, _("Open Trace Folder"), GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, NULL, on_chosen, NULL);
}

ACTION(on_open_uri)
{
    g_autoptr(GFile) file = g_file_new_for_uri(g_variant_get_string(value, NULL));
    tl_window_open(self, file, NULL, NULL);
}

ACTION(on_open_sample)
{
    g_autoptr(GFile) file = find_data("samples/controller.psf");
    tl_window_open(self, file, NULL, NULL);
}

ACTION(on_close_tab)
{
    AdwTabView *tabs = TL_WINDOW(self)->tabs;
    adw_tab_view_close_page(tabs, adw_tab_view_get_selected_page(tabs));
}

ACTION(on_choose_elf)
{
    gtk_widget_activate_action(GTK_WIDGET(get_tab(self)), "tab.ask", "s", "elf");
}

ACTION(on_forget_elf)
{
    tl_tab_set_option(get_tab(self), "elf", NULL);
}

ACTION(on_reload)
{
    tl_tab_reload(get_tab(self));
}

ACTION(on_export)
{
    tl_export_dialog_present(get_tab(self));
}

ACTION(on_filter)
{
    tl_trace_view_focus_filter(tl_tab_get_view(get_tab(self)));
}

static gboolean on_drop(TlWindow *self, const GValue *value)
{
    g_autoptr(GSList) dropped = gdk_file_list_get_files(g_value_get_boxed(value));
    g_autoptr(GListStore) files = g_list_store_new(G_TYPE_FILE);
    for (const GSList *file = dropped; file != NULL; file = file->next)
        g_list_store_append(files, file->data);
    tl_window_open_all(self, G_LIST_MODEL(files), NULL, NULL);
    return TRUE;
}

static void *find_recent(const void *files, TlProgress *progress G_GNUC_UNUSED)
{
    return tl_recent_dup_existing(files);
}

static void show_recent(void *owner, const void *request G_GNUC_UNUSED, void *result)
{
    TlWindow *self = owner;
    g_autoptr(GPtrArray) files = result;
    tl_welcome_set_recent(self->welcome, files);
    g_menu_remove_all(self->recent_menu);
    for (size_t i = 0; i < files->len; i++) {
        g_autofree char *title = tl_file_dup_title(files->pdata[i]);
        g_autofree char *uri = g_file_get_uri(files->pdata[i]);
        g_autoptr(GString) label = g_string_new(title);
        g_string_replace(label, "_", "__", 0); /* one would mark a mnemonic */
        g_autoptr(GMenuItem) item = g_menu_item_new(label->str, NULL);
        g_menu_item_set_action_and_target(item, "win.open-uri", "s", uri);
        g_menu_append_item(self->recent_menu, item);
    }
}

static const TlWorkerFuncs recent_funcs = { find_recent, show_recent, (GDestroyNotify)g_ptr_array_unref,
                                            (GDestroyNotify)g_ptr_array_unref };

static void update_recent(TlWindow *self)
{
    tl_worker_start(self->recent_finder, tl_recent_list());
}

static void bind_folding(TlWindow *self, GtkWidget *button, const char *action_name, const char *key)
{
    g_autoptr(GPropertyAction) action = g_property_action_new(action_name, button, "active");
    g_action_map_add_action(G_ACTION_MAP(self), G_ACTION(action));
    g_settings_bind(self->settings, key, button, "active", G_SETTINGS_BIND_INVERT_BOOLEAN);
}

static void bind_settings(TlWindow *self)
{
    self->settings = tl_settings_new();
    g_settings_bind(self->settings, "width", self, "default-width", G_SETTINGS_BIND_DEFAULT);
    g_settings_bind(self->settings, "height", self, "default-height", G_SETTINGS_BIND_DEFAULT);
    g_settings_bind(self->settings, "maximized", self, "maximized", G_SETTINGS_BIND_DEFAULT);
    bind_folding(self, self->details_button, "details", "hide-details");
    bind_folding(self, self->panels_button, "panels", "hide-panels");
    g_signal_connect_object(self->settings, "changed::probe-boards", G_CALLBACK(show_snapshot_board), self,
                            G_CONNECT_SWAPPED);
    g_variant_unref(g_settings_get_value(self->settings, "probe-boards")); /* only a key that was read is watched */
    show_snapshot_board(self);
}

static gboolean tl_window_close_request(GtkWindow *window)
{
    g_settings_apply(TL_WINDOW(window)->settings);
    return GTK_WINDOW_CLASS(tl_window_parent_class)->close_request(window);
}

static void tl_window_dispose(GObject *object)
{
    TlWindow *self = TL_WINDOW(object);
    if (self->tabs != NULL)
        g_signal_handlers_disconnect_by_func(self->tabs, on_tab_selected, self);
    g_signal_handlers_disconnect_by_data(gtk_recent_manager_get_default(), self);
    g_clear_pointer(&self->recent_finder, tl_worker_free);
    g_clear_object(&self->settings);
    G_OBJECT_CLASS(tl_window_parent_class)->dispose(object);
}

static void tl_window_class_init(TlWindowClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = tl_window_dispose;
    GTK_WINDOW_CLASS(klass)->close_request = tl_window_close_request;
    g_type_ensure(TL_TYPE_WARNINGS_BUTTON);
    g_type_ensure(TL_TYPE_WELCOME);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-window.ui");
    gtk_widget_class_bind_template_child(widget_class, TlWindow, title);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, recent_menu);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, warnings);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, snapshot_button);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, details_button);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, panels_button);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, notices);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, stack);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, welcome);
    gtk_widget_class_bind_template_child(widget_class, TlWindow, tabs);
    gtk_widget_class_bind_template_callback(widget_class, apply_folding);
    gtk_widget_class_bind_template_callback(widget_class, on_tab_selected);
    gtk_widget_class_bind_template_callback(widget_class, on_tab_detached);
    static const char *const panels[] = { "findings", "timing", "events", "messages", "statistics",
                                          "objects",  "memory", "rules",  "compare" };
    for (guint i = 0; i < G_N_ELEMENTS(panels); i++)
        gtk_widget_class_add_binding_action(widget_class, GDK_KEY_1 + i, GDK_CONTROL_MASK, "view.panel", "s",
                                            panels[i]);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_j, GDK_CONTROL_MASK, "view.panel", "s", "flows");
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_b, GDK_CONTROL_MASK, "view.panel", "s", "bookmarks");
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_i, GDK_CONTROL_MASK, "view.panel", "s", "properties");
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_t, 0, "view.focus-timeline", NULL);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_question, 0, "win.show-help-overlay", NULL);
}

static void tl_window_init(TlWindow *self)
{
    static const GActionEntry actions[] = {
        { "open", on_open },
        { "open-folder", on_open_folder },
        { "open-uri", on_open_uri, "s" },
        { "open-sample", on_open_sample },
        { "record", on_record },
        { "record-again", on_record_again },
        { "probe", on_probe, "s" },
        { "snapshot", on_snapshot },
        { "toggle-recording", on_toggle_recording },
        { "simulate", on_simulate },
        { "close-tab", on_close_tab },
        { "reload", on_reload },
        { "choose-elf", on_choose_elf },
        { "forget-elf", on_forget_elf },
        { "export", on_export },
        { "filter", on_filter },
    };
    g_action_map_add_action_entries(G_ACTION_MAP(self), actions, G_N_ELEMENTS(actions), self);
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_widget_add_controller(GTK_WIDGET(self), tl_navigation_new_window_keys());

    GtkDropTarget *drop = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(drop, "drop", G_CALLBACK(on_drop), self);
    gtk_widget_add_controller(adw_application_window_get_content(ADW_APPLICATION_WINDOW(self)),
                              GTK_EVENT_CONTROLLER(drop));

    self->recent_finder = tl_worker_new(&recent_funcs, self);
    g_signal_connect_swapped(gtk_recent_manager_get_default(), "changed", G_CALLBACK(update_recent), self);
    update_recent(self);
    update_header(self);
    bind_settings(self);
    tl_worker_run_once(&interrupted_funcs, self, NULL);
}

TlWindow *tl_window_new(GtkApplication *application)
{
    return g_object_new(TL_TYPE_WINDOW, "application", application, NULL);
}

#include "tl-tab.h"

#include "tl-baseline.h"
#include "tl-capture-bar.h"
#include "tl-file-watch.h"
#include "tl-loader.h"
#include "tl-member-prompt.h"
#include "tl-moments-button.h"
#include "tl-naming.h"
#include "tl-notice-bar.h"
#include "tl-option-list.h"
#include "tl-option-prompt.h"
#include "tl-recent.h"
#include "tl-recorder-offer.h"
#include "tl-registry.h"
#include "tl-symbols-memory.h"
#include "tl-text.h"

#include <glib/gi18n.h>

enum {
    QUIET_START_US = 150000,    /* a load that is over by then never shows its progress */
    AT_VIEW_PARTS = 20,         /* --at shows this part of the trace, */
    AT_VIEW_MOST_NS = 20000000, /* or at most this much */
};

struct _TlTab {
    AdwBin parent_instance;
    GFile *file;
    TlOptions *options;
    char *at;
    TlDocument *document;
    TlFileWatch *watch;
    TlLoader *loader;
    TlSymbolsMemory *symbols;
    TlInputs *inputs;   /* of the latest load */
    GPtrArray *members; /* the traces of its archive, once a load has finished */
    char *shown_path;   /* the file that this load has shown, if any yet */
    char *told_omission;
    int64_t load_start_us;
    TlRecording *recording;
    size_t recording_index;
    bool has_continued;

    GtkStack *stack; /* these are owned by the template */
    AdwStatusPage *loading_page, *failure_page;
    GtkWidget *retry_button, *record_button;
    AdwBin *capture_slot;
    GtkButton *option_button;
    GtkBox *notices;
    TlTraceView *view;
    GtkRevealer *progress_revealer;
    GtkProgressBar *progress;
};

G_DEFINE_FINAL_TYPE(TlTab, tl_tab, ADW_TYPE_BIN)

static guint changed_signal, open_signal;

TlRecording *tl_tab_get_live_recording(TlTab *self)
{
    return self->recording != NULL && tl_recording_is_live(self->recording, self->recording_index) ? self->recording
                                                                                                   : NULL;
}

TlSnapshot *tl_tab_get_snapshot(TlTab *self)
{
    bool shows_trace = g_strcmp0(gtk_stack_get_visible_child_name(self->stack), "trace") == 0;
    return shows_trace ? self->document->snapshot : NULL;
}

static void take_recording_file(TlTab *self)
{
    g_autoptr(GFile) file = tl_recording_dup_file(self->recording, self->recording_index);
    g_set_object(&self->file, file);
}

static void clear_notices(TlTab *self)
{
    g_clear_pointer(&self->told_omission, g_free);
    for (GtkWidget *notice; (notice = gtk_widget_get_first_child(GTK_WIDGET(self->notices))) != NULL;)
        gtk_box_remove(self->notices, notice);
}

static void add_offer(TlTab *self, const char *option, const char *message)
{
    g_autofree char *action = g_strconcat("tab.ask::", option, NULL);
    gtk_box_append(self->notices, tl_notice_bar_new(message, _(tl_option_find(option)->action), action, false));
}

static void offer_other_members(TlTab *self)
{
    const char *member = tl_options_get(self->options, "member");
    if (member == NULL || self->members == NULL || self->members->len < 2)
        return;
    g_autofree char *valid = g_utf8_make_valid(member, -1);
    g_autofree char *name = tl_text_dup_printable(valid);
    g_autofree char *text = g_strdup_printf(_("This is “%s”, one of several traces in the archive."), name);
    add_offer(self, "member", text);
}

static void show_notices(TlTab *self, const TlSnapshot *snapshot, bool with_offers)
{
    const char *omission = snapshot->doubts[TL_DOUBT_OMISSION];
    if (!with_offers && g_strcmp0(omission, self->told_omission) == 0)
        return;
    clear_notices(self);
    self->told_omission = g_strdup(omission);
    g_autofree char *text = omission != NULL ? tl_text_dup_printable(omission) : NULL;
    if (text != NULL)
        gtk_box_append(self->notices, tl_notice_bar_new(text, NULL, NULL, false));
    if (with_offers)
        offer_other_members(self);
    const char *symbols_notice = tl_symbols_memory_get_notice(self->symbols);
    if (symbols_notice != NULL)
        add_offer(self, "elf", symbols_notice);
    for (size_t i = 0; with_offers && i < snapshot->n_offers; i++)
        if (symbols_notice == NULL || !g_str_equal(snapshot->offers[i].option, "elf"))
            add_offer(self, snapshot->offers[i].option, snapshot->offers[i].message);
}

static void on_symbols_refused(void *tab)
{
    show_notices(tab, TL_TAB(tab)->document->snapshot, true);
    g_signal_emit(tab, changed_signal, 0);
}

static void give_snapshot(TlTab *self, const TlSnapshot *snapshot)
{
    g_autoptr(TlSnapshot) renamed = tl_view_store_dup_renamed(self->document->store, snapshot);
    tl_document_set_snapshot(self->document, renamed);
}

static void on_renamed(TlTab *self)
{
    if (self->document != NULL) /* a recording's may outlive the tab */
        give_snapshot(self, self->document->snapshot);
}

static void show_snapshot(TlTab *self, TlLoader *loader, TlSnapshot *snapshot)
{
    bool is_first = tl_tab_get_snapshot(self) == NULL;
    bool is_other_trace = g_strcmp0(self->shown_path, tl_loader_get_path(loader)) != 0;
    if (is_other_trace)
        tl_view_store_close(self->document->store);
    give_snapshot(self, snapshot);
    if (is_other_trace) {
        g_free(self->shown_path);
        self->shown_path = g_strdup(tl_loader_get_path(loader));
        tl_view_store_open_draft(self->document->store, self->shown_path);
    }
    show_notices(self, snapshot, self->loader == NULL);
    gtk_stack_set_visible_child_name(self->stack, "trace");
    if (is_first && gtk_widget_get_mapped(GTK_WIDGET(self)))
        tl_trace_view_focus_timeline(self->view);
}

static void show_failure(TlTab *self, const char *message, const char *needed_option)
{
    g_autofree char *name = tl_file_dup_title(self->file);
    g_autofree char *title = self->recording != NULL ? g_strdup(_("No Trace Was Recorded"))
                                                     : g_strdup_printf(_("Could Not Read “%s”"), name);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_autofree char *printable = tl_text_dup_printable(valid);
    g_autofree char *markup = g_markup_escape_text(printable, -1);
    adw_status_page_set_title(self->failure_page, title);
    adw_status_page_set_description(self->failure_page, markup);
    gtk_widget_set_visible(self->retry_button, self->recording == NULL);
    gtk_widget_set_visible(self->record_button, self->recording != NULL && needed_option == NULL);
    gtk_widget_set_visible(GTK_WIDGET(self->option_button), needed_option != NULL);
    if (needed_option != NULL) {
        gtk_button_set_label(self->option_button, _(tl_option_find(needed_option)->action));
        gtk_actionable_set_action_target(GTK_ACTIONABLE(self->option_button), "s", needed_option);
    }
    gtk_stack_set_visible_child_name(self->stack, "failure");
}

static void go_to_time(TlTab *self, const TlSnapshot *snapshot, int64_t time_ns)
{
    int64_t half_ns = MIN(tl_range_length(snapshot->range) / AT_VIEW_PARTS, AT_VIEW_MOST_NS) / 2;
    time_ns = CLAMP(time_ns, snapshot->range.start_ns, snapshot->range.end_ns);
    tl_navigator_set_viewport(self->document->navigator,
                              tl_viewport_around((TlRange){ time_ns - half_ns, time_ns + half_ns }, 0));
    tl_selection_set_measure(self->document->selection, (TlRange){ time_ns, time_ns });
}

static void go_to_requested_time(TlTab *self, const TlSnapshot *snapshot)
{
    g_autofree char *at = g_steal_pointer(&self->at);
    int64_t time_ns;
    if (at != NULL && tl_time_parse(at, snapshot->range.start_ns, &time_ns))
        go_to_time(self, snapshot, time_ns);
}

static void show_progress(TlTab *self, double fraction)
{
    if (fraction >= 0)
        gtk_progress_bar_set_fraction(self->progress, fraction);
    else
        gtk_progress_bar_pulse(self->progress);
    gtk_revealer_set_reveal_child(self->progress_revealer,
                                  fraction < 0 || g_get_monotonic_time() - self->load_start_us > QUIET_START_US);
}

/* An index that has begun again does not take the place of one in which the user has gone back. */
static bool should_linger(TlTab *self, const TlSnapshot *next)
{
    const TlSnapshot *shown = tl_tab_get_snapshot(self);
    return tl_tab_get_live_recording(self) != NULL && !tl_navigator_is_following(self->document->navigator) &&
           shown != NULL && next->range.start_ns > shown->range.start_ns;
}

static void on_progress(TlTab *self, TlSnapshot *snapshot, double fraction)
{
    if (self->recording == NULL)
        show_progress(self, fraction);
    if (snapshot != NULL && !should_linger(self, snapshot))
        show_snapshot(self, self->loader, snapshot);
    g_signal_emit(self, changed_signal, 0);
}

static void on_recording_changed(TlTab *self)
{
    TlDiagnosis diagnosis = tl_recording_get_status(self->recording)->diagnosis;
    adw_status_page_set_title(self->loading_page, tl_diagnosis_get_title(diagnosis));
    g_autofree char *markup = g_markup_escape_text(tl_recording_get_status(self->recording)->advice, -1);
    if (g_strcmp0(markup, adw_status_page_get_description(self->loading_page)) != 0)
        adw_status_page_set_description(self->loading_page, markup);
    take_recording_file(self);
    g_signal_emit(self, changed_signal, 0);
}

static void continue_recording(TlTab *self)
{
    tl_navigator_set_live(self->document->navigator, false);
    if (self->has_continued ||
        self->recording_index + 1 >= tl_capture_get_n_recordings(tl_recording_get_capture(self->recording)))
        return;
    self->has_continued = true;
    g_signal_emit(self, open_signal, 0, tl_tab_new_live(self->recording, self->recording_index + 1, self->options));
}

/* A recording ends as its files give it. After a ring that is another trace, with a store of its own. */
static void show_last_snapshot(TlTab *self, TlLoader *loader, TlSnapshot *snapshot)
{
    const TlSnapshot *shown = tl_tab_get_snapshot(self);
    size_t n_carried = 0;
    const TlBookmark *bookmarks = NULL;
    if (self->recording != NULL && self->shown_path != NULL && shown != NULL &&
        tl_snapshot_find_agreement(snapshot, tl_snapshot_get_origin(shown)) == TL_TIME_MIN) {
        bookmarks = tl_bookmarks_get_all(self->document->bookmarks, &n_carried);
        g_clear_pointer(&self->shown_path, g_free);
    }
    g_autoptr(GArray) ranges = g_array_new(FALSE, FALSE, sizeof(TlRange));
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < n_carried; i++) {
        g_array_append_vals(ranges, &bookmarks[i].range, 1);
        g_ptr_array_add(notes, g_strdup(bookmarks[i].note));
    }
    show_snapshot(self, loader, snapshot);
    for (size_t i = 0; i < n_carried; i++)
        tl_bookmarks_set_note(self->document->bookmarks, g_array_index(ranges, TlRange, i), notes->pdata[i]);
}

static void on_finished(TlTab *self, TlSnapshot *snapshot, const GError *error)
{
    g_autoptr(TlLoader) loader = g_steal_pointer(&self->loader);
    gtk_revealer_set_reveal_child(self->progress_revealer, FALSE);
    g_clear_pointer(&self->members, g_ptr_array_unref);
    self->members = g_ptr_array_ref(tl_loader_get_members(loader));
    if (self->recording != NULL)
        take_recording_file(self);
    if (snapshot != NULL) {
        show_last_snapshot(self, loader, snapshot);
        tl_navigator_set_live(self->document->navigator, false);
        if (!tl_loader_is_cancelled(loader))
            tl_view_store_open(self->document->store);
        GArray *moments = tl_loader_get_moments(loader);
        if (moments != NULL)
            adw_bin_set_child(self->capture_slot, moments->len > 0 ? tl_moments_bar_new(moments) : NULL);
        go_to_requested_time(self, snapshot);
        tl_recent_add(self->file);
    } else if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        show_failure(self, _("Loading was cancelled before any event had been read."), NULL);
    } else {
        const char *needed_option = tl_loader_get_needed_option(loader);
        show_failure(self, error->message, needed_option);
        if (needed_option != NULL && tl_options_get(self->options, needed_option) != NULL)
            tl_options_set(self->options, needed_option, NULL,
                           NULL); /* it was no good, and trying again does without */
        else if (needed_option != NULL && gtk_widget_get_mapped(GTK_WIDGET(self)))
            gtk_widget_activate_action(GTK_WIDGET(self), "tab.ask", "s", needed_option);
    }
    if (self->recording != NULL)
        continue_recording(self);
    g_signal_emit(self, changed_signal, 0);
}

static void abandon_loader(TlTab *self)
{
    if (self->loader == NULL)
        return;
    g_signal_handlers_disconnect_by_data(self->loader, self);
    tl_loader_cancel(self->loader);
    g_clear_object(&self->loader);
}

void tl_tab_reload(TlTab *self)
{
    abandon_loader(self);
    clear_notices(self);
    tl_symbols_memory_reset(self->symbols);
    g_clear_pointer(&self->shown_path, g_free);
    const char *path = g_file_peek_path(self->file);
    if (path == NULL) {
        show_failure(self, _("It is not on a drive of this computer. Copy it to one, and open the copy."), NULL);
        return;
    }
    if (tl_tab_get_snapshot(self) == NULL)
        gtk_stack_set_visible_child_name(self->stack, "loading");
    self->load_start_us = g_get_monotonic_time();
    if (self->recording != NULL)
        self->loader =
            tl_loader_start_following(tl_recording_get_capture(self->recording), self->recording_index, self->options);
    else
        self->loader = tl_loader_start(path, self->options);
    g_clear_pointer(&self->inputs, tl_inputs_unref);
    self->inputs = tl_inputs_ref(tl_loader_get_inputs(self->loader));
    tl_navigator_set_live(self->document->navigator, tl_tab_get_live_recording(self) != NULL);
    g_signal_connect_swapped(self->loader, "progress", G_CALLBACK(on_progress), self);
    g_signal_connect_swapped(self->loader, "finished", G_CALLBACK(on_finished), self);
    g_signal_emit(self, changed_signal, 0);
}

void tl_tab_set_option(TlTab *self, const char *option, const char *value)
{
    tl_options_set(self->options, option, value, NULL);
    if (g_str_equal(option, "elf"))
        tl_symbols_memory_note_choice(self->symbols);
    tl_tab_reload(self);
}

static void on_ask(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter)
{
    const char *option = g_variant_get_string(parameter, NULL);
    if (tl_option_find(option)->kind == TL_OPTION_MEMBER) {
        tl_member_prompt(widget, TL_TAB(widget)->members);
        return;
    }
    const TlSnapshot *snapshot = tl_tab_get_snapshot(TL_TAB(widget));
    TlOffer offer = { option, snapshot == NULL ? _("The trace does not say, and cannot be shown without it.") : NULL,
                      "" };
    for (size_t i = 0; snapshot != NULL && i < snapshot->n_offers; i++)
        if (g_str_equal(snapshot->offers[i].option, option))
            offer = snapshot->offers[i];
    tl_option_prompt(widget, &offer);
}

static void on_set_option(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter)
{
    const char *option;
    const char *value;
    g_variant_get(parameter, "(&s^&ay)", &option, &value);
    tl_tab_set_option(TL_TAB(widget), option, value);
}

/* A long recording may no longer show its start, which the file then has. */
static void on_open_at(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter)
{
    TlTab *self = TL_TAB(widget);
    const char *path;
    int64_t time_ns;
    g_variant_get(parameter, "(^&ayx)", &path, &time_ns);
    const TlSnapshot *snapshot = tl_tab_get_snapshot(self);
    if (snapshot != NULL && (self->recording == NULL || time_ns >= snapshot->range.start_ns)) {
        go_to_time(self, snapshot, time_ns);
        return;
    }
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autofree char *at = g_strdup_printf("@%" G_GINT64_FORMAT, time_ns);
    g_signal_emit(self, open_signal, 0, tl_tab_new(file, self->options, at));
}

static void on_cancel(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
    if (TL_TAB(widget)->loader != NULL)
        tl_loader_cancel(TL_TAB(widget)->loader);
}

static void on_compare(GtkWidget *widget, const char *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED)
{
    tl_baseline_choose(TL_TAB(widget)->view, TL_TAB(widget)->options);
}

static void close_document(TlDocument *document)
{
    tl_view_store_close(document->store);
    g_object_unref(document);
}

/* The recording ends by itself, out of sight. Bookmarks go by its file as that is left, so they are stored then. */
static void leave_recording(TlTab *self)
{
    g_signal_handlers_disconnect_by_data(self->recording, self);
    if (self->has_continued || tl_recording_get_status(self->recording)->has_ended)
        return;
    tl_recording_stop(self->recording);
    g_signal_connect_swapped(self->recording, "ended", G_CALLBACK(close_document), g_steal_pointer(&self->document));
}

static void tl_tab_dispose(GObject *object)
{
    TlTab *self = TL_TAB(object);
    abandon_loader(self);
    g_clear_pointer(&self->symbols, tl_symbols_memory_free);
    if (self->recording != NULL)
        leave_recording(self);
    g_clear_object(&self->recording);
    g_clear_object(&self->file);
    g_clear_pointer(&self->options, tl_options_free);
    g_clear_pointer(&self->at, g_free);
    g_clear_pointer(&self->shown_path, g_free);
    g_clear_pointer(&self->told_omission, g_free);
    g_clear_pointer(&self->inputs, tl_inputs_unref);
    g_clear_pointer(&self->members, g_ptr_array_unref);
    g_clear_pointer(&self->watch, tl_file_watch_free);
    g_clear_pointer(&self->document, close_document);
    G_OBJECT_CLASS(tl_tab_parent_class)->dispose(object);
}

static void tl_tab_class_init(TlTabClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = tl_tab_dispose;
    changed_signal = g_signal_new("changed", TL_TYPE_TAB, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    open_signal =
        g_signal_new("open", TL_TYPE_TAB, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
    g_type_ensure(TL_TYPE_TRACE_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/tl-tab.ui");
    gtk_widget_class_bind_template_child(widget_class, TlTab, stack);
    gtk_widget_class_bind_template_child(widget_class, TlTab, capture_slot);
    gtk_widget_class_bind_template_child(widget_class, TlTab, loading_page);
    gtk_widget_class_bind_template_child(widget_class, TlTab, failure_page);
    gtk_widget_class_bind_template_child(widget_class, TlTab, retry_button);
    gtk_widget_class_bind_template_child(widget_class, TlTab, record_button);
    gtk_widget_class_bind_template_child(widget_class, TlTab, option_button);
    gtk_widget_class_bind_template_child(widget_class, TlTab, notices);
    gtk_widget_class_bind_template_child(widget_class, TlTab, view);
    gtk_widget_class_bind_template_child(widget_class, TlTab, progress_revealer);
    gtk_widget_class_bind_template_child(widget_class, TlTab, progress);
    gtk_widget_class_install_action(widget_class, "tab.ask", "s", on_ask);
    gtk_widget_class_install_action(widget_class, "tab.set-option", "(say)", on_set_option);
    gtk_widget_class_install_action(widget_class, "tab.open-at", "(ayx)", on_open_at);
    gtk_widget_class_install_action(widget_class, "tab.compare", NULL, on_compare);
    gtk_widget_class_install_action(widget_class, "tab.cancel", NULL, on_cancel);
}

static void tl_tab_init(TlTab *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->document = tl_document_new();
    tl_trace_view_set_document(self->view, self->document);
    g_signal_connect_object(self->document->store, "renamed", G_CALLBACK(on_renamed), self, G_CONNECT_SWAPPED);
}

static void set_options(TlTab *self, const TlOptions *options)
{
    static const TlSymbolsMemoryFuncs funcs = { (void (*)(void *))tl_tab_reload, on_symbols_refused };
    self->options = tl_options_copy(options);
    self->symbols = tl_symbols_memory_new(self->document->store, self->options, &funcs, self);
}

TlTab *tl_tab_new(GFile *file, const TlOptions *options, const char *at)
{
    TlTab *self = g_object_new(TL_TYPE_TAB, NULL);
    self->file = g_object_ref(file);
    set_options(self, options);
    self->at = g_strdup(at);
    self->watch = tl_file_watch_new(file, (TlFileWatchFunc)tl_tab_reload, self);
    tl_tab_reload(self);
    return self;
}

TlTab *tl_tab_new_live(TlRecording *recording, size_t recording_index, const TlOptions *options)
{
    TlTab *self = g_object_new(TL_TYPE_TAB, NULL);
    self->recording = g_object_ref(recording);
    self->recording_index = recording_index;
    set_options(self, options);
    adw_status_page_set_child(self->loading_page, tl_recorder_offer_new(recording));
    adw_status_page_set_icon_name(self->loading_page, "network-wired-symbolic");
    adw_bin_set_child(self->capture_slot, tl_capture_bar_new(recording, recording_index, self->document));
    g_signal_connect_object(recording, "changed", G_CALLBACK(on_recording_changed), self, G_CONNECT_SWAPPED);
    on_recording_changed(self);
    tl_tab_reload(self);
    return self;
}

GFile *tl_tab_get_file(TlTab *self)
{
    return self->file;
}

const TlOptions *tl_tab_get_options(TlTab *self)
{
    return self->options;
}

TlTraceView *tl_tab_get_view(TlTab *self)
{
    return self->view;
}

bool tl_tab_has_symbols(TlTab *self)
{
    return tl_options_get(self->options, "elf") != NULL || tl_symbols_memory_get_notice(self->symbols) != NULL;
}

bool tl_tab_is_loading(TlTab *self)
{
    return self->loader != NULL && self->recording == NULL;
}

char *tl_tab_dup_subtitle(TlTab *self)
{
    const TlSnapshot *snapshot = tl_tab_get_snapshot(self);
    if (snapshot == NULL)
        return tl_file_dup_folder_title(self->file);
    GString *text = g_string_new(NULL);
    tl_text_append_printable(text,
                             snapshot->system[0] != '\0' ? snapshot->system : tl_registry_get_title(snapshot->format));
    if (snapshot->n_cpus > 0)
        g_string_append_printf(g_string_append(text, " · "), ngettext("%u CPU", "%u CPUs", snapshot->n_cpus),
                               snapshot->n_cpus);
    g_string_append_printf(text, " · %s", tl_duration_format(tl_range_length(snapshot->range)).text);
    return g_string_free(text, FALSE);
}

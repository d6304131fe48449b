#include "tl-events-panel.h"

#include "tl-arrangement.h"
#include "tl-event-search.h"
#include "tl-worker.h"

#include <glib/gi18n.h>

enum {
    STEP_ROWS = 2000,
    FIRST_BATCH_US = 30000, /* short, so that the first matches show at once */
    BATCH_US = 200000,      /* each showing costs a frame */
    MOST_CHANNELS = 200,
};

static const struct {
    const char *title;
    uint64_t kinds;
} kind_groups[] = {
    { N_("All Kinds"), 0 },
    { N_("Scheduling"), TL_KIND(TASK_CREATE) | TL_KIND(TASK_END) | TL_KIND(SWITCH) | TL_KIND(WAKE) | TL_KIND(SUSPEND) |
                            TL_KIND(PRIORITY) | TL_KIND(JOB_ACTIVATE) | TL_KIND(JOB_START) | TL_KIND(JOB_FINISH) },
    { N_("Waits and Objects"), TL_KIND(WAIT) | TL_KIND(WAIT_FAILED) | TL_KIND(OBJECT_CREATE) | TL_KIND(OBJECT_DELETE) |
                                   TL_KIND(TAKE) | TL_KIND(GIVE) | TL_KIND(SEND) | TL_KIND(RECEIVE) },
    { N_("Interrupts"), TL_KIND(INTERRUPT_ENTER) | TL_KIND(INTERRUPT_LEAVE) },
    { N_("Calls and Regions"),
      TL_KIND(SYSCALL_ENTER) | TL_KIND(SYSCALL_LEAVE) | TL_KIND(REGION_ENTER) | TL_KIND(REGION_LEAVE) },
    { N_("Memory"), TL_KIND(ALLOCATE) | TL_KIND(FREE) | TL_KIND(ALLOCATION_FAILED) | TL_KIND(STACK_LEFT) },
    { N_("Values and Log Lines"), TL_KIND(COUNTER) | TL_KIND(MACHINE_STATE) | TL_KIND(MESSAGE) },
    { N_("Failures"), TL_KIND(WAIT_FAILED) | TL_KIND(ALLOCATION_FAILED) },
    { N_("Ticks"), TL_KIND(TICK) },
    { N_("Other"), TL_KIND(OTHER) },
};

/* A stretch of searching on the worker's thread: where it starts from, or what has come of it. */
typedef struct {
    TlEventSearch *search;
    TlSnapshot *snapshot;
    TlRange range;
    GArray *channels; /* NULL unless it is for messages */
    double done;
} Batch;

struct _TlEventsPanel {
    TlPanel parent_instance;
    bool only_messages;
    GtkWidget *entry;
    GtkDropDown *choice; /* of a group of kinds, or of a channel */
    GArray *channels;    /* TlEntityId, as the drop-down lists them; the first is none */
    GtkButton *subject_button;
    TlEntityId subject;

    TlWorker *worker;
    char *searched_text;
    GBytes *wanted; /* by the lanes' filter, as in a TlEventFilter */
    TlRange range;
    TlEventSearch *search; /* as far as it has got, */
    TlSnapshot *snapshot;  /* in this snapshot */
    double done;
    int64_t shown_start_ns; /* of the range that the rows are of */
    bool has_missed_names;  /* names have changed since their events were searched, so it is redone at the end */
    int awaited_step;
};

G_DEFINE_FINAL_TYPE(TlEventsPanel, tl_events_panel, TL_TYPE_PANEL)

static TlDocument *get_document(TlEventsPanel *self)
{
    return tl_panel_get_document(TL_PANEL(self));
}

static void batch_free(void *data)
{
    Batch *self = data;
    tl_event_search_free(self->search);
    tl_snapshot_unref(self->snapshot);
    g_clear_pointer(&self->channels, g_array_unref);
    g_free(self);
}

static Batch *batch_new(const TlEventSearch *search, TlSnapshot *snapshot, TlRange range, GArray *channels)
{
    Batch batch = { tl_event_search_copy(search), tl_snapshot_ref(snapshot), range,
                    channels != NULL ? g_array_copy(channels) : NULL };
    return g_memdup2(&batch, sizeof batch);
}

/* The channels are known only from the messages, so the list grows as those are found. */
static void list_channels(Batch *self, uint64_t first_row)
{
    TlEventReader reader = { .row = UINT64_MAX };
    for (uint64_t i = tl_event_search_find(self->search, first_row);
         i < tl_event_search_get_length(self->search) && self->channels->len < MOST_CHANNELS; i++) {
        uint64_t row = tl_event_search_get_row(self->search, i);
        if (reader.row != row)
            tl_event_reader_init(&reader, &self->snapshot->events, row);
        TlEntityId channel = tl_event_reader_next(&reader)->object;
        guint known = 0;
        while (known < self->channels->len && g_array_index(self->channels, TlEntityId, known) != channel)
            known++;
        if (known == self->channels->len)
            g_array_append_val(self->channels, channel);
    }
}

static void *run_batch(const void *data, TlProgress *progress)
{
    const Batch *request = data;
    Batch *self = batch_new(request->search, request->snapshot, request->range, request->channels);
    uint64_t n_known = tl_event_search_get_length(self->search);
    uint64_t first_new_row = n_known > 0 ? tl_event_search_get_row(self->search, n_known - 1) + 1 : 0;
    int64_t end_us = g_get_monotonic_time() + (request->done > 0 ? BATCH_US : FIRST_BATCH_US);
    do
        self->done = tl_event_search_step(self->search, self->snapshot, STEP_ROWS);
    while (self->done < 1 && g_get_monotonic_time() < end_us && !tl_progress_is_cancelled(progress));
    if (self->channels != NULL)
        list_channels(self, first_new_row);
    return self;
}

static void show_matches(TlEventsPanel *self, bool is_new)
{
    g_autoptr(TlQuery) query = tl_query_new(self->snapshot, self->snapshot->range);
    TlTable *table = tl_report_found_events(query, self->search, self->only_messages);
    unsigned long count = table->length;
    table->remark = self->done < 1
                        ? g_strdup_printf(_("%'lu so far, with %.0f%% searched"), count, self->done * 100)
                        : g_strdup_printf(self->only_messages ? ngettext("%'lu log line", "%'lu log lines", count)
                                                              : ngettext("%'lu event", "%'lu events", count),
                                          count);
    bool is_filtered = self->searched_text[0] != '\0' || self->wanted != NULL || tl_panel_is_narrowed(TL_PANEL(self));
    table->empty_text = self->done < 1                        ? ""
                        : self->only_messages && !is_filtered ? _("The program wrote no log lines into this trace.")
                                                              : _("Nothing matches.");
    tl_panel_take_table(TL_PANEL(self), table, is_new);
    bool starts_at_end = self->snapshot->facts & TL_FACT_DUMP && !is_filtered &&
                         tl_selection_get_item(get_document(self)->selection).kind == TL_ITEM_NONE;
    if ((starts_at_end || tl_navigator_is_following(get_document(self)->navigator)) && count > 0)
        tl_table_view_scroll_to(tl_panel_get_view(TL_PANEL(self)), count - 1);
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        tl_highlights_set_matches(get_document(self)->highlights, tl_event_search_get_text_matches(self->search));
}

static TlRange get_range(TlEventsPanel *self)
{
    return tl_panel_is_narrowed(TL_PANEL(self)) ? tl_panel_get_scope(TL_PANEL(self))
                                                : (TlRange){ TL_TIME_MIN, TL_TIME_MAX };
}

/* Has the worker go on from the matches that are shown, to the end of the latest snapshot. */
static void go_on(TlEventsPanel *self)
{
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)) || tl_worker_get_progress(self->worker) >= 0)
        return;
    Batch *batch =
        batch_new(self->search, get_document(self)->snapshot, self->range, self->only_messages ? self->channels : NULL);
    batch->done = self->done;
    tl_worker_start(self->worker, batch);
}

/* It ends with the last wanted entity, so that it stays the same while a trace gains others. */
static GBytes *dup_wanted(TlEventsPanel *self)
{
    const TlSnapshot *snapshot = get_document(self)->snapshot;
    bool *wanted = tl_dup_wanted_entities(snapshot, tl_lanes_get_filter(get_document(self)->lanes));
    size_t length = snapshot->n_entities;
    while (wanted != NULL && length > 1 && !wanted[length - 1])
        length--;
    return wanted != NULL ? g_bytes_new_take(wanted, length * sizeof(bool)) : NULL;
}

static bool is_wanted_the_same(TlEventsPanel *self)
{
    g_autoptr(GBytes) wanted = dup_wanted(self);
    return wanted != NULL && self->wanted != NULL ? g_bytes_equal(wanted, self->wanted) : wanted == self->wanted;
}

static void restart(TlEventsPanel *self)
{
    guint choice = gtk_drop_down_get_selected(self->choice);
    g_free(self->searched_text);
    self->searched_text = g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->entry)));
    self->range = get_range(self);
    g_clear_pointer(&self->wanted, g_bytes_unref);
    self->wanted = dup_wanted(self);
    TlEventFilter filter = {
        .text = self->searched_text,
        .subject = !self->only_messages           ? self->subject
                   : choice < self->channels->len ? g_array_index(self->channels, TlEntityId, choice)
                                                  : TL_NO_ENTITY,
        .kinds = self->only_messages ? TL_KIND(MESSAGE) : kind_groups[choice].kinds,
        .wanted = self->wanted,
        .has_range = true,
        .range = self->range,
        .hides_ticks = true,
    };
    g_autoptr(TlEventSearch) old_search = self->search;
    g_autoptr(TlSnapshot) old_snapshot = self->snapshot;
    self->search = tl_event_search_new(&filter);
    self->snapshot = tl_snapshot_ref(get_document(self)->snapshot);
    self->shown_start_ns = self->range.start_ns;
    self->done = 0;
    self->awaited_step = 0;
    self->has_missed_names = false;
    tl_worker_cancel(self->worker);
    show_matches(self, true);
    go_on(self);
}

static void on_text_changed(TlEventsPanel *self)
{
    if (self->search != NULL && !g_str_equal(self->searched_text, gtk_editable_get_text(GTK_EDITABLE(self->entry))))
        restart(self);
}

static void on_scope_moved(TlEventsPanel *self)
{
    TlRange range = get_range(self);
    if (range.start_ns != self->range.start_ns || range.end_ns != self->range.end_ns)
        restart(self);
}

void tl_events_panel_set_subject(TlEventsPanel *self, TlEntityId subject)
{
    g_autofree char *label = g_strdup_printf(_("Only %.40s ✕"), get_document(self)->snapshot->entities[subject].name);
    g_autofree char *valid = g_utf8_make_valid(label, -1);
    gtk_button_set_label(self->subject_button, valid);
    gtk_widget_set_visible(GTK_WIDGET(self->subject_button), subject != TL_NO_ENTITY);
    self->subject = subject;
    restart(self);
}

static void on_subject_cleared(TlEventsPanel *self)
{
    tl_events_panel_set_subject(self, TL_NO_ENTITY);
}

/* The index of the selected event, or of the first one after the selection or in view. */
static uint64_t find_place(TlEventsPanel *self, bool *is_exact)
{
    TlItem selection = tl_selection_get_item(get_document(self)->selection);
    TlRange range;
    if (!tl_selection_get_range(get_document(self)->selection, &range))
        range.start_ns = tl_navigator_get_viewport(get_document(self)->navigator).start_ns;
    uint64_t row =
        selection.kind == TL_ITEM_EVENT ? selection.index : tl_event_log_find(&self->snapshot->events, range.start_ns);
    uint64_t index = tl_event_search_find(self->search, row);
    *is_exact = selection.kind == TL_ITEM_EVENT && index < tl_event_search_get_length(self->search) &&
                tl_event_search_get_row(self->search, index) == row;
    return index;
}

static void follow_selection(TlPanel *panel)
{
    TlEventsPanel *self = TL_EVENTS_PANEL(panel);
    TlTableView *view = tl_panel_get_view(panel);
    bool is_exact;
    uint64_t index = find_place(self, &is_exact);
    tl_table_view_select(view, is_exact ? (int64_t)index : -1);
    if (tl_selection_get_range(get_document(self)->selection, &(TlRange){ 0 }))
        tl_table_view_scroll_to(view, index);
}

/* Goes to the next match, or with -1 to the previous. If the search has not got that far, it goes there once it has. */
static void step(TlEventsPanel *self, int direction)
{
    on_text_changed(self); /* the entry tells of typing only after a pause */
    uint64_t length = tl_event_search_get_length(self->search);
    bool is_exact;
    uint64_t index = find_place(self, &is_exact);
    bool is_found = direction > 0 ? index + is_exact < length : index > 0 && index < length;
    self->awaited_step = is_found || self->done >= 1 ? 0 : direction;
    if (self->awaited_step == 0 && length > 0)
        tl_table_view_choose(tl_panel_get_view(TL_PANEL(self)),
                             (int64_t)((direction > 0 ? index + is_exact : index + length - 1) % length));
}

static bool has_new_names(const TlSnapshot *snapshot, const TlSnapshot *earlier)
{
    for (TlEntityId id = 1; id < earlier->n_entities; id++)
        if (!g_str_equal(snapshot->entities[id].name, earlier->entities[id].name))
            return true;
    return false;
}

static void on_batch_done(void *owner, const void *request G_GNUC_UNUSED, void *result)
{
    TlEventsPanel *self = owner;
    Batch *batch = result;
    for (guint i = self->channels->len; batch->channels != NULL && i < batch->channels->len; i++) {
        TlEntityId channel = g_array_index(batch->channels, TlEntityId, i);
        g_array_append_val(self->channels, channel);
        gtk_string_list_append(GTK_STRING_LIST(gtk_drop_down_get_model(self->choice)),
                               batch->snapshot->entities[channel].name);
    }
    if (self->searched_text[0] != '\0' && batch->snapshot != self->snapshot)
        self->has_missed_names |= has_new_names(batch->snapshot, self->snapshot);
    g_autoptr(TlEventSearch) old_search = self->search;
    g_autoptr(TlSnapshot) old_snapshot = self->snapshot;
    self->search = tl_event_search_copy(batch->search);
    self->snapshot = tl_snapshot_ref(batch->snapshot);
    self->done = batch->done;
    show_matches(self, batch->range.start_ns != self->shown_start_ns);
    self->shown_start_ns = batch->range.start_ns;
    batch_free(batch);

    tl_event_search_advance_range(self->search, self->range);
    if (self->has_missed_names && self->snapshot->is_finished)
        restart(self);
    else if (self->done < 1 || self->snapshot != get_document(self)->snapshot)
        go_on(self);
    if (self->awaited_step != 0)
        step(self, self->awaited_step);
}

static void on_next(TlEventsPanel *self)
{
    step(self, 1);
}

static void on_previous(TlEventsPanel *self)
{
    step(self, -1);
}

static void on_search_stopped(TlEventsPanel *self)
{
    gtk_editable_set_text(GTK_EDITABLE(self->entry), "");
    gtk_widget_activate_action(GTK_WIDGET(self), "view.focus-timeline", NULL);
}

static void on_grown(TlPanel *panel)
{
    TlEventsPanel *self = TL_EVENTS_PANEL(panel);
    self->range = get_range(self);
    if (is_wanted_the_same(self) && tl_event_search_advance_range(self->search, self->range))
        go_on(self);
    else
        restart(self);
}

static void on_filtered(TlEventsPanel *self)
{
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        restart(self);
}

static void tl_events_panel_reset(TlPanel *panel)
{
    TlEventsPanel *self = TL_EVENTS_PANEL(panel);
    if (!self->only_messages) {
        on_subject_cleared(self);
        return;
    }
    guint n_channels = self->channels->len - 1;
    g_array_set_size(self->channels, 1);
    gtk_string_list_splice(GTK_STRING_LIST(gtk_drop_down_get_model(self->choice)), 1, n_channels, NULL);
    restart(self);
}

static void tl_events_panel_unmap(GtkWidget *widget)
{
    TL_EVENTS_PANEL(widget)->awaited_step = 0;
    tl_highlights_set_matches(get_document(TL_EVENTS_PANEL(widget))->highlights, NULL);
    GTK_WIDGET_CLASS(tl_events_panel_parent_class)->unmap(widget);
}

static void tl_events_panel_dispose(GObject *object)
{
    g_clear_pointer(&TL_EVENTS_PANEL(object)->worker, tl_worker_free);
    G_OBJECT_CLASS(tl_events_panel_parent_class)->dispose(object);
}

static void tl_events_panel_finalize(GObject *object)
{
    TlEventsPanel *self = TL_EVENTS_PANEL(object);
    g_clear_pointer(&self->search, tl_event_search_free);
    g_clear_pointer(&self->snapshot, tl_snapshot_unref);
    g_array_unref(self->channels);
    g_clear_pointer(&self->wanted, g_bytes_unref);
    g_free(self->searched_text);
    G_OBJECT_CLASS(tl_events_panel_parent_class)->finalize(object);
}

static void tl_events_panel_class_init(TlEventsPanelClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = tl_events_panel_dispose;
    G_OBJECT_CLASS(klass)->finalize = tl_events_panel_finalize;
    GTK_WIDGET_CLASS(klass)->unmap = tl_events_panel_unmap;
    TL_PANEL_CLASS(klass)->reset = tl_events_panel_reset;
}

static void tl_events_panel_init(TlEventsPanel *self)
{
    static const TlWorkerFuncs funcs = { run_batch, on_batch_done, batch_free, batch_free };
    self->worker = tl_worker_new(&funcs, self);
    self->channels = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(TlEntityId)), 1);
}

static void add_controls(TlEventsPanel *self)
{
    TlPanel *panel = TL_PANEL(self);
    const char *search = self->only_messages ? _("Search log lines") : _("Search events");
    self->entry =
        g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", search, "width-chars", 13, "max-width-chars", 13, NULL);
    tl_panel_add_control(panel, self->entry, search, "search-changed", G_CALLBACK(on_text_changed));
    g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(on_next), self);
    g_signal_connect_swapped(self->entry, "previous-match", G_CALLBACK(on_previous), self);
    g_signal_connect_swapped(self->entry, "stop-search", G_CALLBACK(on_search_stopped), self);
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new(gtk_shortcut_trigger_parse_string("<Shift>Return"), gtk_signal_action_new("previous-match")));
    gtk_widget_add_controller(self->entry, keys);

    GtkStringList *names = gtk_string_list_new(NULL);
    for (size_t i = 0; i < (self->only_messages ? 1 : G_N_ELEMENTS(kind_groups)); i++)
        gtk_string_list_append(names, self->only_messages ? _("All Channels") : _(kind_groups[i].title));
    self->choice = tl_panel_add_control(panel, gtk_drop_down_new(G_LIST_MODEL(names), NULL),
                                        self->only_messages ? _("Channel") : _("Kind of Event"), "notify::selected",
                                        G_CALLBACK(restart));
    tl_panel_add_scope(panel, G_CALLBACK(on_scope_moved));
    if (!self->only_messages)
        self->subject_button =
            tl_panel_add_control(panel, gtk_button_new(), NULL, "clicked", G_CALLBACK(on_subject_cleared));
}

GtkWidget *tl_events_panel_new(TlDocument *document, const char *title, bool only_messages)
{
    TlEventsPanel *self = g_object_new(TL_TYPE_EVENTS_PANEL, NULL);
    self->only_messages = only_messages;
    tl_panel_set_up(TL_PANEL(self), document, title);
    add_controls(self);
    tl_panel_observe(TL_PANEL(self), document, on_grown);
    g_signal_connect_object(document->lanes, "filtered", G_CALLBACK(on_filtered), self, G_CONNECT_SWAPPED);
    tl_panel_observe(TL_PANEL(self), document->selection, follow_selection);
    return GTK_WIDGET(self);
}

void tl_events_panel_focus_search(TlEventsPanel *self)
{
    gtk_widget_grab_focus(self->entry);
    gtk_editable_select_region(GTK_EDITABLE(self->entry), 0, -1);
}

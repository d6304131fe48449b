#include "tl-events-panel.h"

#include "tl-event-search.h"

#include <glib/gi18n.h>
#include <string.h>

enum {
    SLICE_ROWS = 2000,
    SHOW_PERIOD_US = 200000, /* each showing costs a frame */
    SLICE_US = 6000,         /* of the main loop's time between two frames */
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
    { N_("Values and Messages"), TL_KIND(COUNTER) | TL_KIND(MACHINE_STATE) | TL_KIND(MESSAGE) },
    { N_("Failures"), TL_KIND(WAIT_FAILED) | TL_KIND(ALLOCATION_FAILED) },
    { N_("Other"), TL_KIND(OTHER) },
};

struct _TlEventsPanel {
    TlPanel parent_instance;
    bool only_messages;
    GtkWidget *entry;
    GtkDropDown *choice; /* of a group of kinds, or of a channel */
    GArray *channels;    /* TlEntityId, as the drop-down lists them; the first is none */
    GtkButton *subject_button;
    TlEntityId subject;

    TlSnapshot *snapshot; /* the one that the search has seen */
    TlEventSearch *search;
    TlRange searched_range;
    guint search_source;
    int64_t next_show_us;
    TlRows rows;
    TlCell cells[TL_SHEET_MAX_COLUMNS];
    GString *text;
};

G_DEFINE_FINAL_TYPE(TlEventsPanel, tl_events_panel, TL_TYPE_PANEL)

static TlDocument *get_document(TlEventsPanel *self)
{
    return tl_panel_get_document(TL_PANEL(self));
}

static TlCell name_cell(const TlSnapshot *snapshot, TlEntityId id)
{
    return (TlCell){ .text = snapshot->entities[id].name, .is_blank = id == TL_NO_ENTITY };
}

static const TlCell *get_row(TlRows *rows, uint64_t index)
{
    TlEventsPanel *self = (TlEventsPanel *)((char *)rows - offsetof(TlEventsPanel, rows));
    const TlSnapshot *snapshot = self->snapshot;
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, tl_event_search_get_row(self->search, index - (index > 0)));
    int64_t previous_ns = tl_event_reader_next(&reader)->time_ns;
    uint64_t row = tl_event_search_get_row(self->search, index);
    if (reader.row != row)
        tl_event_reader_init(&reader, &snapshot->events, row);
    const TlEvent *event = tl_event_reader_next(&reader);

    bool is_message = event->kind == TL_EVENT_MESSAGE;
    g_string_truncate(self->text, 0);
    if (is_message && !self->only_messages && event->object != TL_NO_ENTITY)
        g_string_printf(self->text, "[%s] ", snapshot->entities[event->object].name);
    tl_snapshot_describe_event(snapshot, event, self->text);
    TlCell *cell = self->cells;
    *cell++ = (TlCell){ .number = event->time_ns - snapshot->range.start_ns, .target = tl_item_for_event(event, row) };
    *cell++ = (TlCell){ .number = event->time_ns - previous_ns, .is_blank = index == 0 };
    *cell++ = (TlCell){ .number = snapshot->entities[event->cpu].number, .is_blank = event->cpu == TL_NO_ENTITY };
    *cell++ = name_cell(snapshot, event->task);
    *cell++ = self->only_messages ? name_cell(snapshot, event->object)
                                  : (TlCell){ .text = tl_snapshot_get_event_type(snapshot, event)->name };
    *cell = (TlCell){ .text = g_strchomp(self->text->str) };
    return self->cells;
}

/* The channels are known only from the messages, so the list grows as those are found. */
static void list_channels(TlEventsPanel *self, uint64_t first)
{
    TlEventReader reader = { .row = UINT64_MAX };
    for (uint64_t i = first; i < self->rows.length && self->channels->len < MOST_CHANNELS; i++) {
        uint64_t row = tl_event_search_get_row(self->search, i);
        if (reader.row != row)
            tl_event_reader_init(&reader, &self->snapshot->events, row);
        TlEntityId channel = tl_event_reader_next(&reader)->object;
        guint known = 0;
        while (known < self->channels->len && g_array_index(self->channels, TlEntityId, known) != channel)
            known++;
        if (known == self->channels->len) {
            g_array_append_val(self->channels, channel);
            gtk_string_list_append(GTK_STRING_LIST(gtk_drop_down_get_model(self->choice)),
                                   self->snapshot->entities[channel].name);
        }
    }
}

static gboolean search_slice(void *data)
{
    TlEventsPanel *self = data;
    TlTableView *table = tl_panel_get_table(TL_PANEL(self));
    double done = 0;
    for (int64_t end_us = g_get_monotonic_time() + SLICE_US; done < 1 && g_get_monotonic_time() < end_us;) {
        uint64_t n_before = self->rows.length;
        done = tl_event_search_step(self->search, self->snapshot, SLICE_ROWS);
        self->rows.length = tl_event_search_get_length(self->search);
        if (self->only_messages)
            list_channels(self, n_before);
    }
    if (done < 1 && g_get_monotonic_time() < self->next_show_us)
        return G_SOURCE_CONTINUE;
    self->next_show_us = done < 1 ? g_get_monotonic_time() + SHOW_PERIOD_US : 0;
    unsigned long count = self->rows.length;
    g_autofree char *remark =
        done < 1 ? g_strdup_printf(_("%'lu so far, with %.0f%% searched"), count, done * 100)
                 : g_strdup_printf(self->only_messages ? ngettext("%'lu message", "%'lu messages", count)
                                                       : ngettext("%'lu event", "%'lu events", count),
                                   count);
    bool is_filtered =
        gtk_editable_get_text(GTK_EDITABLE(self->entry))[0] != '\0' || tl_panel_is_narrowed(TL_PANEL(self));
    self->rows.empty_text = done < 1                              ? ""
                            : self->only_messages && !is_filtered ? _("This trace holds no messages.")
                                                                  : _("Nothing matches.");
    tl_panel_set_remark(TL_PANEL(self), remark);
    tl_panel_set_rows(TL_PANEL(self), &self->rows, false);
    if (tl_navigator_is_following(get_document(self)->navigator) && count > 0)
        tl_table_view_scroll_to(table, count - 1);
    if (gtk_widget_get_mapped(GTK_WIDGET(self)))
        tl_highlights_set_matches(get_document(self)->highlights, tl_event_search_get_text_matches(self->search));
    if (done >= 1)
        self->search_source = 0;
    return done < 1;
}

static void go_on(TlEventsPanel *self)
{
    TlSnapshot *snapshot = tl_snapshot_ref(get_document(self)->snapshot);
    g_clear_pointer(&self->snapshot, tl_snapshot_unref);
    self->snapshot = snapshot;
    self->rows.time_unit_ns = tl_duration_get_unit(tl_range_length(snapshot->range));
    if (self->search_source == 0)
        self->search_source = g_idle_add(search_slice, self);
}

static void restart(TlEventsPanel *self)
{
    TlPanel *panel = TL_PANEL(self);
    guint choice = gtk_drop_down_get_selected(self->choice);
    TlEventFilter filter = {
        .text = gtk_editable_get_text(GTK_EDITABLE(self->entry)),
        .subject = !self->only_messages           ? self->subject
                   : choice < self->channels->len ? g_array_index(self->channels, TlEntityId, choice)
                                                  : TL_NO_ENTITY,
        .kinds = self->only_messages ? TL_KIND(MESSAGE) : kind_groups[choice].kinds,
        .has_range = tl_panel_is_narrowed(panel),
        .range = tl_panel_get_scope(panel),
    };
    g_autoptr(TlEventSearch) old = self->search;
    self->search = tl_event_search_new(&filter);
    self->searched_range = filter.has_range ? filter.range : (TlRange){ TL_TIME_MIN, TL_TIME_MAX };
    self->rows.length = self->next_show_us = 0;
    self->rows.empty_text = "";
    tl_panel_set_rows(panel, &self->rows, true);
    go_on(self);
    if (old != NULL && tl_event_search_get_text_matches(old) != NULL)
        tl_highlights_set_matches(get_document(self)->highlights, NULL);
}

static void on_scope_moved(TlEventsPanel *self)
{
    TlRange range = tl_panel_get_scope(TL_PANEL(self));
    if (memcmp(&range, &self->searched_range, sizeof range) != 0)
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
    *is_exact = selection.kind == TL_ITEM_EVENT && index < self->rows.length &&
                tl_event_search_get_row(self->search, index) == row;
    return index;
}

static void follow_selection(TlPanel *panel)
{
    TlEventsPanel *self = TL_EVENTS_PANEL(panel);
    TlTableView *table = tl_panel_get_table(panel);
    bool is_exact;
    uint64_t index = find_place(self, &is_exact);
    tl_table_view_select(table, is_exact ? (int64_t)index : -1);
    if (tl_selection_get_range(get_document(self)->selection, &(TlRange){ 0 }))
        tl_table_view_scroll_to(table, index);
}

static void step(TlEventsPanel *self, bool forwards)
{
    uint64_t length = self->rows.length;
    bool is_exact;
    uint64_t index = find_place(self, &is_exact);
    if (length > 0)
        tl_table_view_choose(tl_panel_get_table(TL_PANEL(self)),
                             (int64_t)((forwards ? index + is_exact : index + length - 1) % length));
}

static void on_next(TlEventsPanel *self)
{
    step(self, true);
}

static void on_previous(TlEventsPanel *self)
{
    step(self, false);
}

static void on_search_stopped(TlEventsPanel *self)
{
    gtk_editable_set_text(GTK_EDITABLE(self->entry), "");
    gtk_widget_activate_action(GTK_WIDGET(self), "view.focus-timeline", NULL);
}

static void on_grown(TlPanel *panel)
{
    if (tl_panel_is_narrowed(panel))
        on_scope_moved(TL_EVENTS_PANEL(panel));
    go_on(TL_EVENTS_PANEL(panel));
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
    tl_highlights_set_matches(get_document(TL_EVENTS_PANEL(widget))->highlights, NULL);
    GTK_WIDGET_CLASS(tl_events_panel_parent_class)->unmap(widget);
}

static void tl_events_panel_dispose(GObject *object)
{
    g_clear_handle_id(&TL_EVENTS_PANEL(object)->search_source, g_source_remove);
    G_OBJECT_CLASS(tl_events_panel_parent_class)->dispose(object);
}

static void tl_events_panel_finalize(GObject *object)
{
    TlEventsPanel *self = TL_EVENTS_PANEL(object);
    g_clear_pointer(&self->search, tl_event_search_free);
    g_clear_pointer(&self->snapshot, tl_snapshot_unref);
    g_array_unref(self->channels);
    g_string_free(self->text, TRUE);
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
    self->channels = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(TlEntityId)), 1);
    self->text = g_string_new(NULL);
}

static void add_controls(TlEventsPanel *self)
{
    TlPanel *panel = TL_PANEL(self);
    const char *search = self->only_messages ? _("Search messages") : _("Search events");
    self->entry = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", search, "width-chars", 14, NULL);
    tl_panel_add_control(panel, self->entry, search, "search-changed", G_CALLBACK(restart));
    g_signal_connect_swapped(self->entry, "activate", G_CALLBACK(on_next), self);
    g_signal_connect_swapped(self->entry, "previous-match", G_CALLBACK(on_previous), self);
    g_signal_connect_swapped(self->entry, "stop-search", G_CALLBACK(on_search_stopped), self);
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new(gtk_shortcut_trigger_parse_string("<Shift>Return"), gtk_signal_action_new("previous-match")));
    gtk_widget_add_controller(self->entry, keys);
    tl_panel_add_control(panel, gtk_button_new_from_icon_name("go-up-symbolic"), _("Previous Match"), "clicked",
                         G_CALLBACK(on_previous));
    tl_panel_add_control(panel, gtk_button_new_from_icon_name("go-down-symbolic"), _("Next Match"), "clicked",
                         G_CALLBACK(on_next));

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
    self->rows = (TlRows){
        .columns = { { _("Time"), TL_CELL_TIME, 15 },
                     { _("Since Previous"), TL_CELL_DURATION, 12 },
                     { _("CPU"), TL_CELL_NUMBER, 4 },
                     { _("Task"), TL_CELL_TEXT, 14 },
                     { only_messages ? _("Channel") : _("Event"), TL_CELL_TEXT, only_messages ? 12 : 28 },
                     { only_messages ? _("Message") : _("Arguments"), TL_CELL_TEXT, 24 } },
        .n_columns = 6,
        .get = get_row,
    };
    tl_panel_set_up(TL_PANEL(self), document, title);
    add_controls(self);
    tl_panel_observe(TL_PANEL(self), document, on_grown);
    tl_panel_observe(TL_PANEL(self), document->selection, follow_selection);
    return GTK_WIDGET(self);
}

void tl_events_panel_focus_search(TlEventsPanel *self)
{
    gtk_widget_grab_focus(self->entry);
    gtk_editable_select_region(GTK_EDITABLE(self->entry), 0, -1);
}

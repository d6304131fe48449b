#include "tl-navigation.h"

#include <string.h>

#define ZOOM_STEP 1.5
#define PAN_STEP 0.15
#define FRAME_MARGIN 0.12
#define LOSS_MARGIN 2.0

typedef enum {
    BACK = -1,
    FORTH = 1,
} Direction;

/* The middle of the part of the selection that is in view, else of the view. */
static int64_t get_focus_time(TlDocument *document)
{
    TlViewport viewport = tl_navigator_get_viewport(document->navigator);
    TlRange view = tl_viewport_get_range(&viewport);
    TlRange range;
    if (tl_selection_get_range(document->selection, &range) && range.end_ns >= view.start_ns &&
        range.start_ns <= view.end_ns)
        view = tl_range_clip(range, view);
    return view.start_ns + tl_range_length(view) / 2;
}

static void zoom(TlDocument *document, Direction direction)
{
    TlViewport viewport = tl_navigator_get_viewport(document->navigator);
    double place = tl_navigator_get_pointer(document->navigator);
    if (place < 0)
        place = tl_viewport_get_place(&viewport, get_focus_time(document));
    double factor = direction == FORTH ? ZOOM_STEP : 1 / ZOOM_STEP;
    tl_navigator_zoom(document->navigator, factor, place);
}

static void pan(TlDocument *document, Direction direction)
{
    TlViewport viewport = tl_navigator_get_viewport(document->navigator);
    tl_navigator_set_viewport(document->navigator,
                              tl_viewport_pan(viewport, document->snapshot->range, direction * PAN_STEP));
}

static void go_to_edge(TlDocument *document, Direction direction)
{
    if (direction == FORTH)
        tl_navigator_go_to_end(document->navigator);
    else
        tl_navigator_set_viewport(
            document->navigator,
            (TlViewport){ TL_TIME_MIN, 0, tl_navigator_get_viewport(document->navigator).span_ns });
}

static void show_whole(TlDocument *document, Direction direction G_GNUC_UNUSED)
{
    tl_navigator_set_viewport(document->navigator, tl_viewport_whole(document->snapshot->range));
}

void tl_navigation_frame(TlDocument *document)
{
    TlRange range;
    if (tl_selection_get_range(document->selection, &range))
        tl_navigator_set_viewport(document->navigator, tl_viewport_around(range, FRAME_MARGIN));
    else
        show_whole(document, FORTH);
}

static void frame(TlDocument *document, Direction direction G_GNUC_UNUSED)
{
    tl_navigation_frame(document);
}

static void step_history(TlDocument *document, Direction direction)
{
    (direction == BACK ? tl_navigator_undo : tl_navigator_redo)(document->navigator);
}

static void clear(TlDocument *document, Direction direction G_GNUC_UNUSED)
{
    tl_lanes_drop_temporary_pins(document->lanes);
    tl_selection_set_item(document->selection, (TlItem){ .kind = TL_ITEM_NONE });
}

static void bring_into_view(TlDocument *document, int64_t time_ns)
{
    TlViewport viewport = tl_navigator_get_viewport(document->navigator);
    double place = tl_viewport_get_place(&viewport, time_ns);
    if (place < 0 || place > 1) {
        TlViewport moved = { time_ns, 0, viewport.span_ns };
        tl_navigator_set_viewport(document->navigator,
                                  tl_viewport_pan(moved, (TlRange){ TL_TIME_MIN, TL_TIME_MAX }, -0.5));
    }
}

static void select_in_row(TlDocument *document, const TlRow *row)
{
    tl_selection_set_item(document->selection, tl_item_find(document->snapshot, row, get_focus_time(document), 0));
}

static void step_row(TlDocument *document, Direction direction)
{
    const TlLayout *layout = tl_lanes_get_layout(document->lanes);
    const TlRow *current = tl_layout_get_row_of(layout, tl_selection_get_item(document->selection).lane);
    size_t index = current != NULL      ? (size_t)(current - layout->rows) + direction
                   : direction == FORTH ? 0
                                        : layout->n_rows - 1;
    while (index < layout->n_rows && layout->rows[index].lane == TL_NO_ENTITY)
        index += direction;
    if (index < layout->n_rows)
        select_in_row(document, &layout->rows[index]);
}

/* From a row with nothing selected in it, the nearest interval that way. */
static TlItem find_next(TlDocument *document, Direction direction)
{
    const TlSnapshot *snapshot = document->snapshot;
    TlItem item = tl_selection_get_item(document->selection);
    if (item.kind != TL_ITEM_LANE)
        return tl_item_step(item, snapshot, direction == FORTH);
    return tl_item_find_beside(snapshot, item.lane, get_focus_time(document), direction == FORTH);
}

static void step_state(TlDocument *document, Direction direction)
{
    if (tl_selection_get_item(document->selection).kind == TL_ITEM_NONE) {
        step_row(document, FORTH);
        return;
    }
    TlItem item = find_next(document, direction);
    tl_selection_set_item(document->selection, item);
    if (item.kind != TL_ITEM_LANE)
        bring_into_view(document, direction == FORTH ? item.range.start_ns : item.range.end_ns);
}

static void extend(TlDocument *document, Direction direction)
{
    TlRange range;
    bool had_range = tl_selection_get_range(document->selection, &range);
    step_state(document, direction);
    TlRange next;
    if (had_range && tl_selection_get_range(document->selection, &next))
        tl_selection_set_measure(document->selection,
                                 (TlRange){ MIN(range.start_ns, next.start_ns), MAX(range.end_ns, next.end_ns) });
}

static void next_loss(TlDocument *document, Direction direction G_GNUC_UNUSED)
{
    const TlSpans *losses = &document->snapshot->losses;
    TlItem item = tl_selection_get_item(document->selection);
    if (tl_spans_get_length(losses) == 0)
        return;
    size_t index = item.kind == TL_ITEM_LOSS ? (item.index + 1) % tl_spans_get_length(losses) : 0;
    const TlSpan *loss = tl_spans_get(losses, index);
    TlRange range = { loss->start_ns, loss->end_ns };
    tl_selection_set_item(document->selection, (TlItem){ TL_ITEM_LOSS, TL_NO_ENTITY, range, index });
    tl_navigator_set_viewport(document->navigator, tl_viewport_around(range, LOSS_MARGIN));
}

/* Back is to whoever woke the selected task, as it did so; forth is to the task that the selection woke. */
static void follow_wake(TlDocument *document, Direction direction)
{
    const TlSnapshot *snapshot = document->snapshot;
    TlItem item = tl_selection_get_item(document->selection);
    TlEntityId subject = tl_snapshot_get_subject(snapshot, item.lane);
    if (item.kind != TL_ITEM_INTERVAL)
        return;
    TlWake wake = direction == BACK ? tl_wake_find_of(snapshot, subject, item.range.start_ns)
                                    : tl_wake_find_by(snapshot, subject, item.range.start_ns);
    if (wake.waker == TL_NO_ENTITY)
        return;
    tl_selection_set_item(document->selection, direction == BACK
                                                   ? tl_item_for_moment(snapshot, wake.waker, wake.sent_ns - 1)
                                                   : tl_item_for_moment(snapshot, wake.woken, wake.time_ns));
    bring_into_view(document, direction == BACK ? wake.sent_ns : wake.time_ns);
}

static void mark(TlDocument *document, Direction direction G_GNUC_UNUSED)
{
    TlRange range;
    tl_highlights_set_mark(document->highlights, tl_selection_get_range(document->selection, &range) ? &range : NULL);
}

static TlEntityId get_selected_lane(TlDocument *document)
{
    const TlRow *row =
        tl_layout_get_row_of(tl_lanes_get_layout(document->lanes), tl_selection_get_item(document->selection).lane);
    return row == NULL || row->kind == TL_ROW_PROCESS ? TL_NO_ENTITY
           : row->kind == TL_ROW_REGIONS              ? tl_item_for_entity(document->snapshot, row->subject).lane
                                                      : row->lane;
}

static void toggle_pin(TlDocument *document, Direction direction G_GNUC_UNUSED)
{
    TlEntityId lane = get_selected_lane(document);
    if (lane != TL_NO_ENTITY)
        tl_lanes_set_pinned(document->lanes, lane, !tl_lanes_is_pinned(document->lanes, lane));
}

static void hide(TlDocument *document, Direction direction)
{
    if (direction == BACK)
        tl_lanes_show_hidden(document->lanes);
    else if (tl_lanes_hide(document->lanes, get_selected_lane(document)))
        tl_selection_set_item(document->selection, (TlItem){ .kind = TL_ITEM_NONE });
}

static void move_lane(TlDocument *document, Direction direction)
{
    const TlLayout *layout = tl_lanes_get_layout(document->lanes);
    TlEntityId lane = get_selected_lane(document);
    const TlRow *row = tl_layout_get_row_of(layout, lane);
    for (size_t i = row != NULL ? (size_t)(row - layout->rows) + direction : SIZE_MAX; i < layout->n_rows;
         i += direction)
        if (layout->rows[i].kind == TL_ROW_HEADING || tl_lanes_move(document->lanes, lane, layout->rows[i].lane))
            return;
}

static void toggle_fold(TlDocument *document, Direction direction G_GNUC_UNUSED)
{
    const TlLayout *layout = tl_lanes_get_layout(document->lanes);
    const TlRow *row = tl_layout_get_row_of(layout, tl_selection_get_item(document->selection).lane);
    if (row != NULL && row->kind == TL_ROW_REGIONS) {
        row = tl_layout_get_row_of(layout, row->subject);
        select_in_row(document, row);
    }
    if (row != NULL && row->fold_key != 0)
        tl_lanes_set_folded(document->lanes, &row->fold_key, 1, !row->is_folded);
}

/* Unfolding shows everything; folding leaves the sections open. */
static void fold_all(TlDocument *document, Direction direction)
{
    const TlLayout *layout = tl_lanes_get_layout(document->lanes);
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (const TlRow *row = layout->rows; row < layout->rows + layout->n_rows; row++)
        if (row->fold_key != 0 &&
            (direction == FORTH ? row->is_folded : row->kind == TL_ROW_TASK || row->kind == TL_ROW_INTERRUPT))
            g_array_append_val(keys, row->fold_key);
    tl_lanes_set_folded(document->lanes, (const uint32_t *)keys->data, keys->len, direction == BACK);
}

static const struct Command {
    const char *name;
    void (*run)(TlDocument *document, Direction direction);
    Direction direction;
    const char *window_keys, *timeline_keys;
} commands[] = {
    { "zoom-in", zoom, FORTH, "w|plus|equal|KP_Add|<Control>plus|<Control>equal|<Control>KP_Add" },
    { "zoom-out", zoom, BACK, "s|minus|KP_Subtract|<Control>minus|<Control>KP_Subtract" },
    { "pan-back", pan, BACK, "a" },
    { "pan-forth", pan, FORTH, "d" },
    { "whole", show_whole, FORTH, "<Control>0|<Control>KP_0" },
    { "frame", frame, FORTH, "f" },
    { "undo", step_history, BACK, "<Alt>Left|<Control>z" },
    { "redo", step_history, FORTH, "<Alt>Right|<Control><Shift>z" },
    { "to-waker", follow_wake, BACK, "bracketleft" },
    { "to-woken", follow_wake, FORTH, "bracketright" },
    { "mark", mark, FORTH, "m" },
    { "pin", toggle_pin, FORTH, "p" },
    { "hide", hide, FORTH, "h" },
    { "show-hidden", hide, BACK, "<Shift>h" },
    { "move-up", move_lane, BACK, "<Alt>Up" },
    { "move-down", move_lane, FORTH, "<Alt>Down" },
    { "start", go_to_edge, BACK, NULL, "Home" },
    { "end", go_to_edge, FORTH, NULL, "End" },
    { "clear", clear, FORTH, "Escape" },
    { "previous-state", step_state, BACK, "comma", "Left" },
    { "next-state", step_state, FORTH, "period", "Right" },
    { "extend-back", extend, BACK, "less", "<Shift>Left" },
    { "extend-forth", extend, FORTH, "greater", "<Shift>Right" },
    { "previous-row", step_row, BACK, NULL, "Up" },
    { "next-row", step_row, FORTH, NULL, "Down" },
    { "next-loss", next_loss, FORTH },
    { "toggle-fold", toggle_fold, FORTH, NULL, "space" },
    { "fold-all", fold_all, BACK },
    { "unfold-all", fold_all, FORTH },
    /* These actions need a dialog or a panel, so the trace view adds them. Only their keys are here. */
    { "bookmark", NULL, FORTH, "<Shift>m" },
    { "rename", NULL, FORTH, "F2" },
    { "next-worst", NULL, FORTH, "n" },
    { "previous-worst", NULL, BACK, "<Shift>n" },
    { "go-to", NULL, FORTH, "<Control>g" },
    { "search", NULL, FORTH, "<Control>f|slash" },
    { "history", NULL, FORTH, "e" },
    { "copy-picture", NULL, FORTH, NULL, "<Control>c" },
    { "save-picture", NULL, FORTH, "<Control><Shift>s" },
};

static void on_command(GSimpleAction *action, GVariant *parameter G_GNUC_UNUSED, TlDocument *document)
{
    const struct Command *command = g_object_get_data(G_OBJECT(action), "command");
    if (document->snapshot != NULL)
        command->run(document, command->direction);
}

static void on_order(GSimpleAction *action, GVariant *state, void *lanes)
{
    static const char *const names[] = {
        [TL_ORDER_AUTOMATIC] = "automatic",
        [TL_ORDER_PRIORITY] = "priority",
        [TL_ORDER_NAME] = "name",
        [TL_ORDER_LOAD] = "load",
    };
    for (TlOrder order = 0; order < G_N_ELEMENTS(names); order++)
        if (strcmp(names[order], g_variant_get_string(state, NULL)) == 0)
            tl_lanes_set_order(lanes, order);
    g_simple_action_set_state(action, state);
}

static void on_only_active(GSimpleAction *action, GVariant *state, void *lanes)
{
    tl_lanes_set_only_active(lanes, g_variant_get_boolean(state));
    g_simple_action_set_state(action, state);
}

static void on_show_events(GSimpleAction *action, GVariant *state, void *lanes)
{
    tl_lanes_set_events_shown(lanes, g_variant_get_boolean(state));
    g_simple_action_set_state(action, state);
}

GActionGroup *tl_navigation_new_actions(TlDocument *document)
{
    static const GActionEntry settings[] = {
        { "order", NULL, "s", "'automatic'", on_order },
        { "only-active", NULL, NULL, "false", on_only_active },
        { "show-events", NULL, NULL, "true", on_show_events },
    };
    GSimpleActionGroup *group = g_simple_action_group_new();
    g_object_set_data_full(G_OBJECT(group), "document", g_object_ref(document), g_object_unref);
    g_action_map_add_action_entries(G_ACTION_MAP(group), settings, G_N_ELEMENTS(settings), document->lanes);
    for (size_t i = 0; i < G_N_ELEMENTS(commands) && commands[i].run != NULL; i++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new(commands[i].name, NULL);
        g_object_set_data(G_OBJECT(action), "command", (void *)&commands[i]);
        g_signal_connect_object(action, "activate", G_CALLBACK(on_command), document, 0);
        g_action_map_add_action(G_ACTION_MAP(group), G_ACTION(action));
    }
    return G_ACTION_GROUP(group);
}

static GtkEventController *new_keys(bool for_window)
{
    GtkEventController *controller = gtk_shortcut_controller_new();
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *keys = for_window ? commands[i].window_keys : commands[i].timeline_keys;
        g_auto(GStrv) each = g_strsplit(keys != NULL ? keys : "", "|", -1);
        g_autofree char *name = g_strconcat("view.", commands[i].name, NULL);
        for (char **key = each; *key != NULL; key++)
            gtk_shortcut_controller_add_shortcut(
                GTK_SHORTCUT_CONTROLLER(controller),
                gtk_shortcut_new(gtk_shortcut_trigger_parse_string(*key), gtk_named_action_new(name)));
    }
    return controller;
}

GtkEventController *tl_navigation_new_window_keys(void)
{
    return new_keys(true);
}

GtkEventController *tl_navigation_new_timeline_keys(void)
{
    return new_keys(false);
}

/* A summary of how a dump ends: what the program said last, and what each task was doing. */
#include "tl-summary-private.h"

#include "tl-waits.h"

#include <glib/gi18n.h>

enum {
    MOST_LAST_LINES = 3,
    MOST_SEARCHED_ROWS = 1 << 20,
    MOST_TASKS = 64,
};

static void add_last_lines(TlSummary *self)
{
    const TlSnapshot *snapshot = self->analysis->snapshot;
    uint64_t rows[MOST_LAST_LINES];
    size_t n_found = 0;
    uint64_t row = snapshot->events.length - MIN(snapshot->events.length, MOST_SEARCHED_ROWS);
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, row);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL; row++)
        if (event->kind == TL_EVENT_MESSAGE)
            rows[n_found++ % MOST_LAST_LINES] = row;

    for (size_t i = n_found - MIN(n_found, MOST_LAST_LINES); i < n_found; i++) {
        tl_event_reader_init(&reader, &snapshot->events, rows[i % MOST_LAST_LINES]);
        const TlEvent *event = tl_event_reader_next(&reader);
        g_autoptr(GString) text = g_string_new(NULL);
        if (event->object != TL_NO_ENTITY)
            g_string_printf(text, "%s: ", snapshot->entities[event->object].name);
        tl_snapshot_describe_event(snapshot, event, text);
        int64_t before_ns = snapshot->range.end_ns - event->time_ns;
        g_autofree char *when = g_strdup_printf(_("%s earlier"), tl_duration_format(before_ns).text);
        TlSummaryLine *line = tl_summary_add_for(self, TL_SUMMARY_LAST_LINES, event->task,
                                                 before_ns > 0 ? when : _("last event"), g_strchomp(text->str));
        line->item = tl_item_for_event(event, rows[i % MOST_LAST_LINES]);
    }
}

/* Those on a CPU, those that want one, those that wait for a lock, the other waiting ones, and the rest. */
static int get_place(const TlSnapshot *snapshot, TlEntityId lane)
{
    TlInterval last = tl_series_at(&snapshot->entities[lane].series, snapshot->range.end_ns);
    if (tl_state_is_on_cpu(last.state))
        return 0;
    if (snapshot->entities[lane].kind != TL_ENTITY_TASK || last.state == TL_STATE_NONE ||
        snapshot->entities[lane].flags & TL_ENTITY_IS_IDLE)
        return -1;
    if (last.state == TL_STATE_READY)
        return 1;
    return tl_wait_find_lock(snapshot, lane, &last) != TL_NO_ENTITY ? 2 : tl_state_is_wait(last.state) ? 3 : 4;
}

static void add_last_state(TlSummary *self, TlEntityId lane)
{
    const TlSnapshot *snapshot = self->analysis->snapshot;
    TlEntityId subject = tl_snapshot_get_subject(snapshot, lane);
    TlInterval last = tl_series_at(&snapshot->entities[lane].series, snapshot->range.end_ns);
    TlEntityId object = TL_NO_ENTITY;
    bool has_cause = last.state == TL_STATE_BLOCKED && tl_wait_find_cause(snapshot, lane, last.start_ns, &object);
    TlEntityId holder = has_cause ? tl_lock_find_holder(snapshot, object, snapshot->range.end_ns) : TL_NO_ENTITY;
    g_autofree char *wait = has_cause ? tl_wait_dup_label(snapshot, lane, last.start_ns) : NULL;
    g_autofree char *held =
        holder != TL_NO_ENTITY ? g_strdup_printf(_("Held by %s"), snapshot->entities[holder].name) : NULL;
    TlSummaryLine *line = tl_summary_add_for(self, TL_SUMMARY_LAST_STATES, subject,
                                             wait != NULL ? wait : tl_state_get_label(last.state), held);
    line->item = tl_item_for_moment(snapshot, subject, snapshot->range.end_ns);
}

void tl_summary_add_end(TlSummary *self)
{
    const TlSnapshot *snapshot = self->analysis->snapshot;
    const GArray *lines = self->lines[TL_SUMMARY_LAST_STATES];
    add_last_lines(self);
    for (int place = 0; place <= 4; place++)
        for (TlEntityId id = 1; id < snapshot->n_entities && lines->len < MOST_TASKS; id++) {
            TlEntityKind kind = snapshot->entities[id].kind;
            if ((kind == TL_ENTITY_TASK || kind == TL_ENTITY_INTERRUPT_LANE) && get_place(snapshot, id) == place)
                add_last_state(self, id);
        }
}

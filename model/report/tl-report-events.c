/* The event log. Its rows are made as they are read, so it can be of any length. */
#include "tl-reports.h"

#include "tl-api-calls.h"
#include "tl-event-matcher.h"

#include <glib/gi18n.h>

enum {
    TIME_CHARS = 15,
    GAP_CHARS = 12,
    CPU_CHARS = 4,
    NAME_CHARS = 14,
    TYPE_CHARS = 30,
    TEXT_CHARS = 24,
};

typedef struct {
    bool only_messages;
    TlEventMatcher *matcher; /* or NULL */
    TlEventSearch *search;
    TlEventReader reader;
    GString *text; /* the description of the event that was read last */
} Source;

typedef struct {
    TlEvent event;
    uint64_t row;
    bool has_previous;
    int64_t previous_ns;
    TlApiOutcome outcome;
} Item;

static void free_source(void *data)
{
    Source *source = data;
    g_clear_pointer(&source->matcher, tl_event_matcher_free);
    g_clear_pointer(&source->search, tl_event_search_free);
    g_string_free(source->text, TRUE);
    g_free(source);
}

static const char *get_name(const TlSnapshot *snapshot, TlEntityId id)
{
    return id != TL_NO_ENTITY ? snapshot->entities[id].name : NULL;
}

/* Among other events, a message has its channel before its text, which saves a column that is mostly blank.
 * People read a call first, and the recorder's own name for the event before its arguments. */
static void fill_event(TlTable *table, const void *data)
{
    const TlSnapshot *snapshot = table->query->snapshot;
    const Source *source = table->context;
    const Item *item = data;
    const TlEvent *event = &item->event;
    bool is_message = event->kind == TL_EVENT_MESSAGE;
    const char *channel = is_message ? get_name(snapshot, event->object) : NULL;
    tl_table_add_time(table, "time_ns", "offset_ns", _("Time"), event->time_ns)->target =
        tl_target_for_event(event, item->row);
    tl_table_add_if(table, NULL, _("Since Previous"), TL_CELL_DURATION, item->has_previous,
                    event->time_ns - item->previous_ns);
    tl_table_add_if(table, "cpu", _("CPU"), TL_CELL_NUMBER, event->cpu != TL_NO_ENTITY,
                    snapshot->entities[event->cpu].number);
    tl_table_add_entity(table, "task", _("Task"), event->task)->target.kind = TL_TARGET_NONE;
    const char *type = tl_snapshot_get_event_type(snapshot, event)->name;
    const char *call = tl_table_hold(table, tl_api_call_dup_text(snapshot, event));
    tl_table_add_text(table, "event", source->only_messages ? NULL : _("Event"), type)->label =
        tl_table_hold(table, tl_api_call_dup_label(snapshot, event, item->outcome));
    tl_table_add_text(table, "kind", NULL, tl_event_kind_get_key(event->kind));
    tl_table_add_text(table, "object", NULL, is_message ? NULL : get_name(snapshot, event->object));
    tl_table_add_text(table, "channel", source->only_messages ? _("Channel") : NULL, channel);
    TlCell *text =
        tl_table_add_text(table, "text", source->only_messages ? _("Text") : _("Arguments"), source->text->str);
    if (is_message) {
        char *label = channel != NULL && !source->only_messages ? g_strdup_printf("[%s] %s", channel, text->text)
                                                                : g_strdup(text->text);
        text->label = tl_table_hold(table, g_strchomp(label));
    } else if (call != NULL) {
        text->label = tl_table_hold(table, g_strchomp(g_strjoin(" ", type, text->text, NULL)));
    }
    if (source->only_messages)
        return;
    tl_table_add_text(table, "call", NULL, call);
    tl_table_add_text(table, "outcome", NULL, call != NULL ? tl_api_outcome_get_key(item->outcome) : NULL);
}

static TlTable *new_table(TlQuery *query, TlReadFunc read, Source wanted)
{
    Source *source = g_memdup2(&wanted, sizeof wanted);
    const TlEventLog *log = &query->snapshot->events;
    source->text = g_string_new(NULL);
    tl_event_reader_init(&source->reader, log, tl_event_log_find(log, query->range.start_ns));
    TlTable *table = tl_table_new_lazy(query, fill_event, source, read, sizeof(Item));
    const int widths[] = {
        TIME_CHARS, GAP_CHARS, CPU_CHARS, NAME_CHARS, source->only_messages ? NAME_CHARS : TYPE_CHARS, TEXT_CHARS
    };
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++)
        table->shown[i].width_chars = widths[i];
    return tl_table_keep(table, source, free_source);
}

static bool read_next_event(TlTable *table, uint64_t row, void *data)
{
    const TlQuery *query = table->query;
    Source *source = table->kept;
    Item *item = data;
    for (const TlEvent *event;
         (event = tl_event_reader_next(&source->reader)) != NULL && event->time_ns <= query->range.end_ns;) {
        if ((source->only_messages && event->kind != TL_EVENT_MESSAGE) ||
            !(tl_query_wants_task(query, event->task) || tl_query_wants_task(query, event->object)) ||
            (source->matcher != NULL && !tl_event_matcher_test(source->matcher, event)))
            continue;
        tl_snapshot_describe_event(query->snapshot, event, g_string_truncate(source->text, 0));
        *item = (Item){ *event, source->reader.row - 1, row > 0, item->event.time_ns,
                        tl_api_call_find_outcome(query->snapshot, &source->reader) };
        return true;
    }
    return false;
}

TlTable *tl_report_events(TlQuery *query, const char *match, bool only_messages)
{
    TlEventMatcher *matcher = match != NULL ? tl_event_matcher_new(query->snapshot, match) : NULL;
    return new_table(query, read_next_event, (Source){ only_messages, matcher });
}

static const TlEvent *read_match(TlTable *table, uint64_t index)
{
    Source *source = table->kept;
    uint64_t row = tl_event_search_get_row(source->search, index);
    if (source->reader.row != row)
        tl_event_reader_init(&source->reader, &table->query->snapshot->events, row);
    return tl_event_reader_next(&source->reader);
}

static bool read_found_event(TlTable *table, uint64_t row, void *item)
{
    Source *source = table->kept;
    int64_t previous_ns = row > 0 ? read_match(table, row - 1)->time_ns : 0;
    const TlEvent *event = read_match(table, row);
    tl_snapshot_describe_event(table->query->snapshot, event, g_string_truncate(source->text, 0));
    *(Item *)item = (Item){ *event, source->reader.row - 1, row > 0, previous_ns,
                            tl_api_call_find_outcome(table->query->snapshot, &source->reader) };
    return true;
}

TlTable *tl_report_found_events(TlQuery *query, const TlEventSearch *search, bool only_messages)
{
    TlTable *table =
        new_table(query, read_found_event, (Source){ only_messages, .search = tl_event_search_copy(search) });
    table->length = tl_event_search_get_length(search);
    return table;
}

#include "tl-api-calls.h"

#include <glib/gi18n.h>

/* A call lies close to the wait that it causes. These bound the search for the one from the other. */
enum {
    MOST_ROWS = 64,
    MOST_INTERVALS = 8,
};

enum {
    LARGEST_ERROR_NUMBER = 4095,
};

static TlApiStep get_step(const TlSnapshot *snapshot, const TlEvent *event)
{
    return tl_snapshot_get_event_type(snapshot, event)->call.step;
}

const char *tl_api_call_get_name(const TlSnapshot *snapshot, const TlEvent *event)
{
    const TlApiCall *call = &tl_snapshot_get_event_type(snapshot, event)->call;
    TlEntityKind kind = snapshot->entities[event->object].kind;
    bool is_lock = kind == TL_ENTITY_SEMAPHORE || kind == TL_ENTITY_MUTEX;
    return is_lock && call->name_for_locks != NULL ? call->name_for_locks : call->name;
}

const char *tl_api_call_get_object_name(const TlSnapshot *snapshot, const TlEvent *event)
{
    const TlEntity *object = &snapshot->entities[event->object];
    /* A heap in brackets would read as the size that was asked for. */
    bool is_shown = event->object != TL_NO_ENTITY && event->object != event->task && object->kind != TL_ENTITY_HEAP;
    return is_shown ? object->name : NULL;
}

char *tl_api_call_dup_text(const TlSnapshot *snapshot, const TlEvent *event)
{
    const char *name = tl_api_call_get_name(snapshot, event);
    const char *object = name != NULL ? tl_api_call_get_object_name(snapshot, event) : NULL;
    return object != NULL ? g_strconcat(name, "(", object, ")", NULL) : g_strdup(name);
}

static bool has_failed(const TlSnapshot *snapshot, const TlEvent *event)
{
    TlApiStep step = get_step(snapshot, event);
    int32_t status = step == TL_API_RETURN_STATUS && event->n_args > 0 ? (int32_t)event->args[event->n_args - 1] : 0;
    return step == TL_API_FAILURE || event->kind == TL_EVENT_WAIT_FAILED || event->kind == TL_EVENT_ALLOCATION_FAILED ||
           (status < 0 && status >= -LARGEST_ERROR_NUMBER);
}

bool tl_api_call_is_return(const TlSnapshot *snapshot, const TlEvent *event)
{
    TlApiStep step = get_step(snapshot, event);
    return (step == TL_API_RETURN || step == TL_API_RETURN_STATUS) && !has_failed(snapshot, event);
}

static bool may_block(TlApiStep step)
{
    return step == TL_API_ENTRY_MAY_BLOCK || step == TL_API_BLOCK;
}

/* A return may name no object, so this goes by the type's own name. */
static bool is_same_call(const TlSnapshot *snapshot, const TlEvent *a, const TlEvent *b)
{
    return a->task == b->task &&
           tl_snapshot_get_event_type(snapshot, a)->call.name == tl_snapshot_get_event_type(snapshot, b)->call.name;
}

static bool is_active(TlState state)
{
    return tl_state_is_on_cpu(state) || state == TL_STATE_READY;
}

/* Whether the task's next wait begins before any further event of the call that @reader gave last. */
static bool is_followed_by_wait(const TlSnapshot *snapshot, const TlEventReader *reader)
{
    const TlEvent *entry = &reader->event;
    const TlSeries *series = &snapshot->entities[entry->task].series;
    TlInterval wait = tl_series_at(series, entry->time_ns);
    for (int i = 0; i < MOST_INTERVALS && is_active(wait.state) && wait.end_ns < TL_TIME_MAX; i++)
        wait = tl_series_at(series, wait.end_ns);
    if (wait.state != TL_STATE_BLOCKED || wait.start_ns < entry->time_ns ||
        tl_snapshot_has_loss(snapshot, (TlRange){ entry->time_ns, wait.start_ns }))
        return false;
    TlEventReader ahead = *reader;
    for (int i = 0; i < MOST_ROWS; i++) {
        const TlEvent *event = tl_event_reader_next(&ahead);
        if (event == NULL || event->time_ns > wait.start_ns)
            return true;
        if (is_same_call(snapshot, entry, event))
            return false;
    }
    return false;
}

TlApiOutcome tl_api_call_find_outcome(const TlSnapshot *snapshot, const TlEventReader *reader)
{
    const TlEvent *event = &reader->event;
    TlApiStep step = get_step(snapshot, event);
    if (has_failed(snapshot, event))
        return TL_API_FAILS;
    if (step == TL_API_BLOCK || (step == TL_API_ENTRY_MAY_BLOCK && is_followed_by_wait(snapshot, reader)))
        return TL_API_BLOCKS;
    return TL_API_GOES_ON;
}

char *tl_api_call_dup_label(const TlSnapshot *snapshot, const TlEvent *event, TlApiOutcome outcome)
{
    g_autofree char *text = tl_api_call_dup_text(snapshot, event);
    if (text == NULL)
        return NULL;
    /* Translators: in these three, %s is a call to the kernel, such as xQueueSend(CmdQ). */
    if (outcome == TL_API_BLOCKS)
        return g_strdup_printf(_("%s blocks"), text);
    if (outcome == TL_API_FAILS)
        return g_strdup_printf(_("%s fails"), text);
    if (tl_api_call_is_return(snapshot, event))
        return g_strdup_printf(_("%s returns"), text);
    return g_steal_pointer(&text);
}

const char *tl_api_outcome_get_key(TlApiOutcome outcome)
{
    return outcome == TL_API_BLOCKS ? "blocks" : outcome == TL_API_FAILS ? "fails" : NULL;
}

/* Since when the task has been running or ready, as far as is worth looking. */
static int64_t find_active_since(const TlSeries *series, int64_t time_ns)
{
    for (int i = 0; i < MOST_INTERVALS && time_ns > TL_TIME_MIN; i++) {
        TlInterval before = tl_series_at(series, time_ns - 1);
        if (!is_active(before.state))
            break;
        time_ns = before.start_ns;
    }
    return time_ns;
}

bool tl_api_call_find_blocker(const TlSnapshot *snapshot, TlEntityId task, int64_t start_ns, TlEvent *call)
{
    if (start_ns < snapshot->range.start_ns)
        return false;
    int64_t since_ns = find_active_since(&snapshot->entities[task].series, start_ns);
    uint64_t end = tl_event_log_find(&snapshot->events, start_ns + 1);
    bool is_open = false;
    TlEventReader reader;
    for (tl_event_reader_init(&reader, &snapshot->events, end - MIN(end, MOST_ROWS)); reader.row < end;) {
        const TlEvent *event = tl_event_reader_next(&reader);
        if (event->task != task || event->time_ns < since_ns)
            continue;
        TlApiStep step = get_step(snapshot, event);
        /* Of two calls for one object, such as k_fifo_get() and the k_queue_get() within it, the program made the
         * first. */
        bool is_inner = is_open && get_step(snapshot, call) == TL_API_ENTRY_MAY_BLOCK && event->object == call->object;
        if (may_block(step) && !is_inner) {
            *call = (TlEvent){ event->time_ns, event->kind, event->cpu, task, event->object, .type = event->type };
            is_open = true;
        } else if (is_open && !may_block(step) && is_same_call(snapshot, call, event)) {
            is_open = false;
        }
    }
    return is_open && !tl_snapshot_has_loss(snapshot, (TlRange){ call->time_ns, start_ns });
}

bool tl_api_call_fails_after(const TlSnapshot *snapshot, const TlEvent *call, int64_t end_ns)
{
    if (end_ns > snapshot->range.end_ns)
        return false;
    TlInterval next = tl_series_at(&snapshot->entities[call->task].series, end_ns);
    int64_t run_ns = next.state == TL_STATE_READY ? next.end_ns : end_ns;
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, tl_event_log_find(&snapshot->events, run_ns));
    const TlEvent *event;
    for (int i = 0; i < MOST_ROWS && (event = tl_event_reader_next(&reader)) != NULL; i++)
        if (is_same_call(snapshot, call, event))
            return has_failed(snapshot, event) &&
                   !tl_snapshot_has_loss(snapshot, (TlRange){ call->time_ns, event->time_ns });
    return false;
}

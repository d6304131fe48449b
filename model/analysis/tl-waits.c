#include "tl-waits.h"

/* A call blocks within a few events; the bound keeps the search cheap enough for every label of a frame. */
enum {
    NEARBY_ROWS = 96,
};

static void read_up_to(TlEventReader *reader, const TlSnapshot *snapshot, int64_t time_ns)
{
    uint64_t end = tl_event_log_find(&snapshot->events, time_ns + 1);
    tl_event_reader_init(reader, &snapshot->events, end - MIN(end, NEARBY_ROWS));
}

bool tl_wait_find_cause(const TlSnapshot *snapshot, TlEntityId task, int64_t start_ns, TlEntityId *object)
{
    bool found = false;
    TlEventReader reader;
    read_up_to(&reader, snapshot, start_ns);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL && event->time_ns <= start_ns;) {
        bool is_own = event->task == task;
        if (is_own && event->kind == TL_EVENT_WAIT) {
            found = true;
            *object = event->object;
        } else if (event->kind == TL_EVENT_WAKE
                       ? event->object == task
                       : is_own && (event->kind == TL_EVENT_TAKE || event->kind == TL_EVENT_WAIT_FAILED)) {
            found = false; /* that wait was over */
        }
    }
    return found;
}

TlEntityId tl_wait_find_waker(const TlSnapshot *snapshot, TlEntityId task, int64_t end_ns)
{
    TlEventReader reader;
    read_up_to(&reader, snapshot, end_ns);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL && event->time_ns <= end_ns;)
        if (event->time_ns == end_ns && event->kind == TL_EVENT_WAKE && event->object == task)
            return event->task;
    return TL_NO_ENTITY;
}

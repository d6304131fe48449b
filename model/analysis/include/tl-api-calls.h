/* Calls to the kernel in the words of its API, and what came of them. None of this is stored for an event: it is read
 * from the event's type, its neighbours in the log and its task's states. */
#pragma once

#include "tl-snapshot.h"

typedef enum {
    TL_API_GOES_ON, /* the trace shows neither of the others */
    TL_API_BLOCKS,
    TL_API_FAILS,
} TlApiOutcome;

/* Such as "xQueueSend"; NULL if the event is no call. Equal names are one pointer. */
const char *tl_api_call_get_name(const TlSnapshot *snapshot, const TlEvent *event);

/* What a call has in brackets, or NULL. */
const char *tl_api_call_get_object_name(const TlSnapshot *snapshot, const TlEvent *event);

/* Returns: (transfer full): such as "xQueueSend(CmdQ)" or "vTaskDelay"; NULL if the event is no call. */
char *tl_api_call_dup_text(const TlSnapshot *snapshot, const TlEvent *event);

/* Whether the event is the return of a call that did not fail. */
bool tl_api_call_is_return(const TlSnapshot *snapshot, const TlEvent *event);

/* Of the event that @reader gave last. */
TlApiOutcome tl_api_call_find_outcome(const TlSnapshot *snapshot, const TlEventReader *reader);

/* Returns: (transfer full): the call's text with a translated word for @outcome, or for its return; or NULL. */
char *tl_api_call_dup_label(const TlSnapshot *snapshot, const TlEvent *event, TlApiOutcome outcome);

/* The word that scripts see; NULL for TL_API_GOES_ON. */
const char *tl_api_outcome_get_key(TlApiOutcome outcome);

/* Copies the call in which @task blocked at @start_ns, but not its arguments. */
bool tl_api_call_find_blocker(const TlSnapshot *snapshot, TlEntityId task, int64_t start_ns, TlEvent *call);

/* Whether that call failed once its task ran again, after the wait that ended at @end_ns. */
bool tl_api_call_fails_after(const TlSnapshot *snapshot, const TlEvent *call, int64_t end_ns);

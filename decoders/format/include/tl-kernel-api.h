/* Zephyr's API, whose calls three recorders report, each in its own spelling. These are slow: ask once for each type.
 */
#pragma once

#include "tl-event.h"

/* The call that an event such as "msgq_get_blocking" or "MESSAGEQUEUE_GET_TIMEOUT" is part of, if any.
 * @has_result: its last argument is what the call returns. */
TlApiCall tl_zephyr_api_find_event(const char *event_name, bool has_result);

/* The entry into, or the return from, a function such as "k_msgq_get". No call if it is none of the API. */
TlApiCall tl_zephyr_api_find_function(const char *name, bool is_return);

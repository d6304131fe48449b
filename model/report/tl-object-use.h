/* How locks and queues were used in a range, beyond the waits that the builder adds up. */
#pragma once

#include "tl-query.h"

typedef struct {
    TlTally holds;      /* of a lock: cut to the range, and counted if they begin in it */
    TlTally room_waits; /* of senders at a full queue, in the same way */
    TlTally items;      /* that left a queue in the range, and how long each had been in it; `peak_task` took it */
    uint64_t n_failed_sends;
    int64_t first_failed_send_ns;
} TlObjectUse;

/* Returns: (transfer full): one for each entity. */
TlObjectUse *tl_query_dup_object_uses(const TlQuery *query);

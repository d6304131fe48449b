/* What has been sent to a queue, a semaphore or a task and not yet received, with the next to be received first. */
#pragma once

#include "tl-event.h"

typedef struct {
    int64_t send_ns; /* TL_TIME_MIN if its send is not in the trace */
    int64_t amount;  /* of the level: 1 for an item of a queue, and more for a piece of a stream */
    TlEntityId from;
} TlLetter;

typedef struct {
    GArray *letters;
    guint first;
    int64_t level;      /* the sum of the amounts */
    bool is_sound;      /* it is known to hold all that waits */
    unsigned n_owed;    /* items that were received before their sends were recorded, */
    TlEntityId owed_by; /* and their sender */
    bool has_handed;    /* a send has gone straight to a waiter, which has yet to receive it */
    int64_t taken_ns;
} TlMailbox;

TlMailbox *tl_mailbox_new(void);
void tl_mailbox_free(TlMailbox *self);

void tl_mailbox_clear(TlMailbox *self, bool is_sound);

/* Both are NULL if it is empty. */
const TlLetter *tl_mailbox_get_first(const TlMailbox *self);
const TlLetter *tl_mailbox_get_last(const TlMailbox *self);

/* Past 65,536 letters, the oldest are joined into one whose send is not known. */
void tl_mailbox_add(TlMailbox *self, TlLetter letter, bool goes_first);

/* Takes up to @amount from the first letter, and returns how much. @finished is that letter if none of it is left, and
 * else has an amount of 0. */
int64_t tl_mailbox_take(TlMailbox *self, int64_t amount, TlLetter *finished);

void tl_mailbox_drop_last(TlMailbox *self);

/* Makes the level that, by forgetting the first letters or by putting an unknown one before them. */
void tl_mailbox_set_level(TlMailbox *self, int64_t level);

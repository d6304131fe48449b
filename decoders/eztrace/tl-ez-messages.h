/* Pairs MPI sends with receives.
 *
 * Receives are taken in the order in which they were posted, and each gets the earliest send that is left and fits
 * it. Where clocks disagree that send may come much later in the trace, so nothing is paired until all is read. */
#pragma once

#include "tl-ez-threads.h"

typedef enum {
    TL_EZ_ANY_SOURCE = 1 << 0,
    TL_EZ_ANY_TAG = 1 << 1,
} TlEzWildcards;

/* The numbers of processes and communicators are the format’s own; they only have to agree between both ends. */
typedef struct {
    int64_t tag;
    uint32_t communicator, source, destination;
    TlEzWildcards wildcards; /* only for receives */
} TlEzEnvelope;

typedef struct {
    const TlEzThread *from, *to;
    int64_t send_ns, receive_ns;
    int64_t tag, bytes;
    bool is_guess;   /* the receive would have taken any source */
    bool is_certain; /* nor can a guess or an unrecorded send have upset the pairing */
} TlEzMessage;

/* A send, and a receive that was posted; 0 is none. */
typedef uint32_t TlEzSendId;
typedef uint32_t TlEzReceiveId;

typedef struct TlEzMessages TlEzMessages;

TlEzMessages *tl_ez_messages_new(void);
void tl_ez_messages_free(TlEzMessages *self);

TlEzSendId tl_ez_messages_send(TlEzMessages *self, const TlEzThread *thread, int64_t time_ns,
                               const TlEzEnvelope *envelope, int64_t bytes);

/* No receive takes a cancelled send. Does nothing for none. */
void tl_ez_messages_cancel(TlEzMessages *self, TlEzSendId id);

/* A receive keeps its place in the order, but takes no send unless it is addressed. */
TlEzReceiveId tl_ez_messages_post(TlEzMessages *self);
void tl_ez_messages_address(TlEzMessages *self, TlEzReceiveId id, const TlEzEnvelope *envelope);

/* Call it at most once for a receive. Does nothing for none. */
void tl_ez_messages_complete(TlEzMessages *self, TlEzReceiveId id, const TlEzThread *thread, int64_t time_ns);

/* Calls @func for each message, in the order in which the receives completed. Call it once, last. */
void tl_ez_messages_match(TlEzMessages *self, void (*func)(const TlEzMessage *message, void *data), void *data);

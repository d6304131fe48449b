/* Pairs MPI sends with receives.
 *
 * Receives are taken in the order in which they were posted, and each gets the earliest send that is left and fits
 * it. A message is told as soon as nothing that follows in the trace can change that. Where clocks disagree, its send
 * may come much later than its receive. */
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
    bool is_certain; /* nor can a guess or an unrecorded send have upset the pairing; known only at the end */
} TlEzMessage;

typedef void (*TlEzMessageFunc)(const TlEzMessage *message, void *data);

/* A send, and a receive that was posted; 0 is none. */
typedef uint32_t TlEzSendId;
typedef uint32_t TlEzReceiveId;

typedef struct TlEzMessages TlEzMessages;

/* Calls @tell once for each message, in the order in which the receives completed. */
TlEzMessages *tl_ez_messages_new(TlEzMessageFunc tell, void *data);
void tl_ez_messages_free(TlEzMessages *self);

/* A send that @is_open may yet be cancelled. */
TlEzSendId tl_ez_messages_send(TlEzMessages *self, const TlEzThread *thread, int64_t time_ns,
                               const TlEzEnvelope *envelope, int64_t bytes, bool is_open);

/* No receive takes a cancelled send. Does nothing for none. */
void tl_ez_messages_close(TlEzMessages *self, TlEzSendId id, bool is_cancelled);

/* A receive keeps its place in the order, but takes no send unless it is addressed. */
TlEzReceiveId tl_ez_messages_post(TlEzMessages *self, uint32_t destination);

/* For a receive that will never be addressed. Does nothing for none. */
void tl_ez_messages_withdraw(TlEzMessages *self, TlEzReceiveId id);

void tl_ez_messages_address(TlEzMessages *self, TlEzReceiveId id, const TlEzEnvelope *envelope);

/* Call it at most once for a receive. Does nothing for none. */
void tl_ez_messages_complete(TlEzMessages *self, TlEzReceiveId id, const TlEzThread *thread, int64_t time_ns);

/* Tells the messages that are left, and then calls @review for all of them. Call it once, last. */
void tl_ez_messages_finish(TlEzMessages *self, TlEzMessageFunc review);

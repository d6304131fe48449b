#include "tl-ez-messages.h"

enum {
    N_PATTERNS = (TL_EZ_ANY_SOURCE | TL_EZ_ANY_TAG) + 1,
};

#define NO_SEND UINT32_MAX

typedef struct {
    TlEzEnvelope envelope;
    const TlEzThread *thread;
    int64_t time_ns, bytes;
    bool is_cancelled;
} Send;

typedef struct {
    TlEzEnvelope envelope;
    uint32_t send;
    bool is_addressed;
} Receive;

typedef struct {
    const TlEzThread *thread;
    int64_t time_ns;
    TlEzReceiveId id;
} Completion;

struct TlEzMessages {
    GArray *sends, *receives, *completions;
};

/* The sends that fit one envelope, earliest first. A send is in a queue for each pattern of wildcards that is in use,
 * and one that was taken through another is passed over once. So matching takes linear time. */
typedef struct {
    TlEzEnvelope envelope;
    uint32_t first;
} Queue;

typedef struct {
    const GArray *sends;
    GHashTable *queues;
    uint32_t *next[N_PATTERNS]; /* by send; NULL until the pattern is used */
    bool *is_taken;
} Matcher;

TlEzMessages *tl_ez_messages_new(void)
{
    TlEzMessages *self = g_new0(TlEzMessages, 1);
    self->sends = g_array_new(FALSE, FALSE, sizeof(Send));
    self->receives = g_array_new(FALSE, FALSE, sizeof(Receive));
    self->completions = g_array_new(FALSE, FALSE, sizeof(Completion));
    return self;
}

void tl_ez_messages_free(TlEzMessages *self)
{
    g_array_unref(self->sends);
    g_array_unref(self->receives);
    g_array_unref(self->completions);
    g_free(self);
}

TlEzSendId tl_ez_messages_send(TlEzMessages *self, const TlEzThread *thread, int64_t time_ns,
                               const TlEzEnvelope *envelope, int64_t bytes)
{
    return g_array_append_vals(self->sends, &(Send){ *envelope, thread, time_ns, bytes }, 1)->len;
}

void tl_ez_messages_cancel(TlEzMessages *self, TlEzSendId id)
{
    if (id != 0)
        g_array_index(self->sends, Send, id - 1).is_cancelled = true;
}

TlEzReceiveId tl_ez_messages_post(TlEzMessages *self)
{
    return g_array_append_vals(self->receives, &(Receive){ .send = NO_SEND }, 1)->len;
}

void tl_ez_messages_address(TlEzMessages *self, TlEzReceiveId id, const TlEzEnvelope *envelope)
{
    g_array_index(self->receives, Receive, id - 1) = (Receive){ *envelope, NO_SEND, true };
}

void tl_ez_messages_complete(TlEzMessages *self, TlEzReceiveId id, const TlEzThread *thread, int64_t time_ns)
{
    if (id != 0)
        g_array_append_vals(self->completions, &(Completion){ thread, time_ns, id }, 1);
}

static guint hash_envelope(const void *key)
{
    const TlEzEnvelope *envelope = key;
    const uint64_t parts[] = { envelope->tag, envelope->communicator, envelope->source, envelope->destination };
    uint64_t hash = envelope->wildcards;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = (hash ^ hash >> 32 ^ parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash >> 32;
}

static gboolean are_same_envelope(const void *a, const void *b)
{
    const TlEzEnvelope *first = a;
    const TlEzEnvelope *second = b;
    return first->tag == second->tag && first->communicator == second->communicator &&
           first->source == second->source && first->destination == second->destination &&
           first->wildcards == second->wildcards;
}

static TlEzEnvelope apply_wildcards(TlEzEnvelope envelope, TlEzWildcards wildcards)
{
    envelope.wildcards = wildcards;
    envelope.source = wildcards & TL_EZ_ANY_SOURCE ? 0 : envelope.source;
    envelope.tag = wildcards & TL_EZ_ANY_TAG ? 0 : envelope.tag;
    return envelope;
}

static void add_queues(Matcher *self, TlEzWildcards wildcards)
{
    uint32_t *next = self->next[wildcards] = g_new(uint32_t, self->sends->len);
    for (uint32_t send = self->sends->len; send-- > 0;) {
        Queue empty = { apply_wildcards(g_array_index(self->sends, Send, send).envelope, wildcards), NO_SEND };
        Queue *queue = g_hash_table_lookup(self->queues, &empty);
        if (queue == NULL) {
            queue = g_memdup2(&empty, sizeof empty);
            g_hash_table_add(self->queues, queue);
        }
        next[send] = queue->first;
        queue->first = send;
    }
}

static uint32_t take_send(Matcher *self, const TlEzEnvelope *wanted)
{
    if (self->next[wanted->wildcards] == NULL)
        add_queues(self, wanted->wildcards);
    TlEzEnvelope key = apply_wildcards(*wanted, wanted->wildcards);
    Queue *queue = g_hash_table_lookup(self->queues, &key);
    while (queue != NULL && queue->first != NO_SEND) {
        uint32_t send = queue->first;
        queue->first = self->next[wanted->wildcards][send];
        if (!self->is_taken[send] && !g_array_index(self->sends, Send, send).is_cancelled) {
            self->is_taken[send] = true;
            return send;
        }
    }
    return NO_SEND;
}

static int compare_sends(const void *a, const void *b)
{
    const Send *first = a;
    const Send *second = b;
    if (first->time_ns != second->time_ns)
        return first->time_ns < second->time_ns ? -1 : 1;
    return (first->envelope.source > second->envelope.source) - (first->envelope.source < second->envelope.source);
}

static void assign_sends(TlEzMessages *self)
{
    g_array_sort(self->sends, compare_sends);
    Matcher matcher = {
        .sends = self->sends,
        .queues = g_hash_table_new_full(hash_envelope, are_same_envelope, g_free, NULL),
        .is_taken = g_new0(bool, self->sends->len),
    };
    for (size_t i = 0; i < self->receives->len; i++) {
        Receive *receive = &g_array_index(self->receives, Receive, i);
        if (receive->is_addressed)
            receive->send = take_send(&matcher, &receive->envelope);
    }
    for (size_t i = 0; i < N_PATTERNS; i++)
        g_free(matcher.next[i]);
    g_free(matcher.is_taken);
    g_hash_table_unref(matcher.queues);
}

/* Returns: (transfer full): the envelopes, without their tags, of receives that took a guess or found no send. */
static GHashTable *find_uncertain_routes(const TlEzMessages *self)
{
    GHashTable *routes = g_hash_table_new_full(hash_envelope, are_same_envelope, g_free, NULL);
    for (size_t i = 0; i < self->receives->len; i++) {
        const Receive *receive = &g_array_index(self->receives, Receive, i);
        if (receive->is_addressed && (receive->send == NO_SEND || receive->envelope.wildcards & TL_EZ_ANY_SOURCE)) {
            TlEzEnvelope route = apply_wildcards(receive->envelope, receive->envelope.wildcards | TL_EZ_ANY_TAG);
            g_hash_table_add(routes, g_memdup2(&route, sizeof route));
        }
    }
    return routes;
}

static bool is_certain(GHashTable *uncertain_routes, const Send *send)
{
    TlEzEnvelope route = apply_wildcards(send->envelope, TL_EZ_ANY_TAG);
    TlEzEnvelope destination = apply_wildcards(send->envelope, TL_EZ_ANY_TAG | TL_EZ_ANY_SOURCE);
    return g_hash_table_size(uncertain_routes) == 0 ||
           (!g_hash_table_contains(uncertain_routes, &route) && !g_hash_table_contains(uncertain_routes, &destination));
}

void tl_ez_messages_match(TlEzMessages *self, void (*func)(const TlEzMessage *message, void *data), void *data)
{
    assign_sends(self);
    g_autoptr(GHashTable) uncertain_routes = find_uncertain_routes(self);
    for (size_t i = 0; i < self->completions->len; i++) {
        const Completion *completion = &g_array_index(self->completions, Completion, i);
        const Receive *receive = &g_array_index(self->receives, Receive, completion->id - 1);
        if (receive->send == NO_SEND)
            continue;
        const Send *send = &g_array_index(self->sends, Send, receive->send);
        TlEzMessage message = {
            .from = send->thread,
            .to = completion->thread,
            .send_ns = send->time_ns,
            .receive_ns = completion->time_ns,
            .tag = send->envelope.tag,
            .bytes = send->bytes,
            .is_guess = receive->envelope.wildcards & TL_EZ_ANY_SOURCE,
            .is_certain = is_certain(uncertain_routes, send),
        };
        func(&message, data);
    }
}

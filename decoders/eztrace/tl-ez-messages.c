#include "tl-ez-messages.h"

enum {
    N_PATTERNS = (TL_EZ_ANY_SOURCE | TL_EZ_ANY_TAG) + 1,
    LEAST_ROUND = 64, /* new sends and receives that make a round of pairing worth its set-up */
};

#define NO_SEND UINT32_MAX

typedef struct {
    TlEzEnvelope envelope;
    const TlEzThread *thread;
    int64_t time_ns, bytes;
    bool is_open, is_gone; /* gone: taken or cancelled */
} Send;

typedef struct {
    TlEzEnvelope envelope;
    uint32_t send;
    bool is_addressed, is_withdrawn;
} Receive;

typedef struct {
    const TlEzThread *thread;
    int64_t time_ns;
    TlEzReceiveId id;
} Completion;

struct TlEzMessages {
    GArray *sends, *receives, *completions;
    GArray *free_sends, *free_receives; /* the indices of those that are not paired yet */
    size_t n_told;                      /* of the completions */
    size_t n_free_after_round;
    TlEzMessageFunc tell;
    void *data;
};

/* The sends that fit one envelope, earliest first. A send is in a queue for each pattern of wildcards that is in use,
 * and one that was taken through another is passed over once. So matching takes linear time. */
typedef struct {
    TlEzEnvelope envelope;
    uint32_t first;
} Queue;

/* One round of pairing. Its queues count the sends by their place in `free_sends`. */
typedef struct {
    TlEzMessages *messages;
    GHashTable *queues;
    uint32_t *next[N_PATTERNS]; /* NULL until the pattern is used */
} Round;

TlEzMessages *tl_ez_messages_new(TlEzMessageFunc tell, void *data)
{
    TlEzMessages *self = g_new(TlEzMessages, 1);
    *self = (TlEzMessages){
        .sends = g_array_new(FALSE, FALSE, sizeof(Send)),
        .receives = g_array_new(FALSE, FALSE, sizeof(Receive)),
        .completions = g_array_new(FALSE, FALSE, sizeof(Completion)),
        .free_sends = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .free_receives = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .tell = tell,
        .data = data,
    };
    return self;
}

void tl_ez_messages_free(TlEzMessages *self)
{
    g_array_unref(self->sends);
    g_array_unref(self->receives);
    g_array_unref(self->completions);
    g_array_unref(self->free_sends);
    g_array_unref(self->free_receives);
    g_free(self);
}

TlEzSendId tl_ez_messages_send(TlEzMessages *self, const TlEzThread *thread, int64_t time_ns,
                               const TlEzEnvelope *envelope, int64_t bytes, bool is_open)
{
    g_array_append_vals(self->free_sends, &(uint32_t){ self->sends->len }, 1);
    return g_array_append_vals(self->sends, &(Send){ *envelope, thread, time_ns, bytes, is_open }, 1)->len;
}

void tl_ez_messages_close(TlEzMessages *self, TlEzSendId id, bool is_cancelled)
{
    if (id == 0)
        return;
    Send *send = &g_array_index(self->sends, Send, id - 1);
    send->is_open = false;
    send->is_gone |= is_cancelled;
}

TlEzReceiveId tl_ez_messages_post(TlEzMessages *self, uint32_t destination)
{
    g_array_append_vals(self->free_receives, &(uint32_t){ self->receives->len }, 1);
    return g_array_append_vals(self->receives, &(Receive){ { .destination = destination }, NO_SEND }, 1)->len;
}

void tl_ez_messages_withdraw(TlEzMessages *self, TlEzReceiveId id)
{
    if (id != 0)
        g_array_index(self->receives, Receive, id - 1).is_withdrawn = true;
}

void tl_ez_messages_address(TlEzMessages *self, TlEzReceiveId id, const TlEzEnvelope *envelope)
{
    g_array_index(self->receives, Receive, id - 1) = (Receive){ *envelope, NO_SEND, true };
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

static Send *get_free_send(const TlEzMessages *self, uint32_t place)
{
    return &g_array_index(self->sends, Send, g_array_index(self->free_sends, uint32_t, place));
}

static void add_queues(Round *self, TlEzWildcards wildcards)
{
    uint32_t *next = self->next[wildcards] = g_new(uint32_t, self->messages->free_sends->len + 1);
    for (uint32_t place = self->messages->free_sends->len; place-- > 0;) {
        Queue empty = { apply_wildcards(get_free_send(self->messages, place)->envelope, wildcards), NO_SEND };
        Queue *queue = g_hash_table_lookup(self->queues, &empty);
        if (queue == NULL) {
            queue = g_memdup2(&empty, sizeof empty);
            g_hash_table_add(self->queues, queue);
        }
        next[place] = queue->first;
        queue->first = place;
    }
}

static Send *find_send(Round *self, const TlEzEnvelope *wanted)
{
    if (self->next[wanted->wildcards] == NULL)
        add_queues(self, wanted->wildcards);
    TlEzEnvelope key = apply_wildcards(*wanted, wanted->wildcards);
    Queue *queue = g_hash_table_lookup(self->queues, &key);
    while (queue != NULL && queue->first != NO_SEND && get_free_send(self->messages, queue->first)->is_gone)
        queue->first = self->next[wanted->wildcards][queue->first];
    return queue != NULL && queue->first != NO_SEND ? get_free_send(self->messages, queue->first) : NULL;
}

static int compare_sends(const void *a, const void *b, void *sends)
{
    const Send *first = &g_array_index((GArray *)sends, Send, *(const uint32_t *)a);
    const Send *second = &g_array_index((GArray *)sends, Send, *(const uint32_t *)b);
    if (first->time_ns != second->time_ns)
        return first->time_ns < second->time_ns ? -1 : 1;
    return (first->envelope.source > second->envelope.source) - (first->envelope.source < second->envelope.source);
}

/* Returns false if it is too early to say, which goes for the process's later receives too. One that finds no send
 * holds none of them up, since what they find does not fit it. */
static bool pair(Round *self, Receive *receive, int64_t now_ns)
{
    if (!receive->is_addressed)
        return receive->is_withdrawn || now_ns == TL_TIME_MAX;
    Send *send = find_send(self, &receive->envelope);
    if (send == NULL)
        return true;
    if (now_ns < TL_TIME_MAX && (send->is_open || send->time_ns >= now_ns))
        return false;
    send->is_gone = true;
    receive->send = send - (Send *)self->messages->sends->data;
    return true;
}

static void forget_paired(TlEzMessages *self)
{
    uint32_t n_kept = 0;
    for (uint32_t place = 0; place < self->free_sends->len; place++)
        if (!get_free_send(self, place)->is_gone)
            g_array_index(self->free_sends, uint32_t, n_kept++) = g_array_index(self->free_sends, uint32_t, place);
    g_array_set_size(self->free_sends, n_kept);
    n_kept = 0;
    for (uint32_t place = 0; place < self->free_receives->len; place++) {
        uint32_t index = g_array_index(self->free_receives, uint32_t, place);
        const Receive *receive = &g_array_index(self->receives, Receive, index);
        if (receive->send == NO_SEND && !receive->is_withdrawn)
            g_array_index(self->free_receives, uint32_t, n_kept++) = index;
    }
    g_array_set_size(self->free_receives, n_kept);
    self->n_free_after_round = self->free_sends->len + self->free_receives->len;
}

/* Returns false if the completion has no send, or none yet. */
static bool get_message(const TlEzMessages *self, size_t index, TlEzMessage *message, const Send **send)
{
    const Completion *completion = &g_array_index(self->completions, Completion, index);
    const Receive *receive = &g_array_index(self->receives, Receive, completion->id - 1);
    if (receive->send == NO_SEND)
        return false;
    *send = &g_array_index(self->sends, Send, receive->send);
    *message = (TlEzMessage){
        .from = (*send)->thread,
        .to = completion->thread,
        .send_ns = (*send)->time_ns,
        .receive_ns = completion->time_ns,
        .tag = (*send)->envelope.tag,
        .bytes = (*send)->bytes,
        .is_guess = receive->envelope.wildcards & TL_EZ_ANY_SOURCE,
    };
    return true;
}

/* All sends before @now_ns are known. */
static void run_round(TlEzMessages *self, int64_t now_ns)
{
    g_array_sort_with_data(self->free_sends, compare_sends, self->sends);
    g_autoptr(GHashTable) queues = g_hash_table_new_full(hash_envelope, are_same_envelope, g_free, NULL);
    g_autoptr(GHashTable) held_processes = g_hash_table_new(NULL, NULL);
    Round round = { self, queues };
    for (size_t i = 0; i < self->free_receives->len; i++) {
        Receive *receive = &g_array_index(self->receives, Receive, g_array_index(self->free_receives, uint32_t, i));
        void *process = GUINT_TO_POINTER(receive->envelope.destination);
        if (!g_hash_table_contains(held_processes, process) && !pair(&round, receive, now_ns))
            g_hash_table_add(held_processes, process);
    }
    for (size_t i = 0; i < N_PATTERNS; i++)
        g_free(round.next[i]);
    forget_paired(self);

    for (; self->n_told < self->completions->len; self->n_told++) {
        TlEzMessage message;
        const Send *send;
        if (get_message(self, self->n_told, &message, &send))
            self->tell(&message, self->data);
        else if (now_ns < TL_TIME_MAX)
            break;
    }
}

void tl_ez_messages_complete(TlEzMessages *self, TlEzReceiveId id, const TlEzThread *thread, int64_t time_ns)
{
    if (id == 0)
        return;
    g_array_append_vals(self->completions, &(Completion){ thread, time_ns, id }, 1);
    /* A round waits until what the last one left has doubled, so that all of them together take linear time. */
    if (self->free_sends->len + self->free_receives->len >= 2 * self->n_free_after_round + LEAST_ROUND)
        run_round(self, MIN(time_ns, TL_TIME_MAX - 1));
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

void tl_ez_messages_finish(TlEzMessages *self, TlEzMessageFunc review)
{
    run_round(self, TL_TIME_MAX);
    g_autoptr(GHashTable) uncertain_routes = find_uncertain_routes(self);
    for (size_t i = 0; i < self->completions->len; i++) {
        TlEzMessage message;
        const Send *send;
        if (!get_message(self, i, &message, &send))
            continue;
        message.is_certain = is_certain(uncertain_routes, send);
        review(&message, self->data);
    }
}

#include "tl-psf-intervals.h"

/* The starts with one channel and instance form a queue, whose oldest is in the table. */
typedef struct Start Start;
struct Start {
    guint hash;
    TlEntityId channel;
    uint64_t instance;
    TlEntityId task;
    int64_t time_ns, value;
    Start *next, *newest;
    GList link; /* among the open ones of its channel */
};

struct TlPsfIntervals {
    TlBuilder *builder;
    GHashTable *open;
    GHashTable *by_channel;  /* to a GQueue of its open starts, oldest first */
    Start *spare;            /* stopped ones, to be used again */
    uint64_t multipliers[2]; /* random, so that no input can make its keys collide */
};

static guint hash_start(const void *start)
{
    return ((const Start *)start)->hash;
}

static gboolean are_starts_equal(const void *a, const void *b)
{
    const Start *first = a;
    const Start *second = b;
    return first->channel == second->channel && first->instance == second->instance;
}

static void free_chain(void *first)
{
    for (Start *start = first, *next; start != NULL; start = next) {
        next = start->next;
        g_free(start);
    }
}

TlPsfIntervals *tl_psf_intervals_new(TlBuilder *builder)
{
    TlPsfIntervals *self = g_new0(TlPsfIntervals, 1);
    self->builder = builder;
    self->open = g_hash_table_new_full(hash_start, are_starts_equal, free_chain, NULL);
    self->by_channel = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(self->multipliers); i++)
        self->multipliers[i] = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    return self;
}

void tl_psf_intervals_free(TlPsfIntervals *self)
{
    g_hash_table_unref(self->open);
    g_hash_table_unref(self->by_channel);
    free_chain(self->spare);
    g_free(self);
}

static Start get_key(const TlPsfIntervals *self, TlEntityId channel, uint64_t instance)
{
    return (Start){ (channel * self->multipliers[0] + instance * self->multipliers[1]) >> 32, channel, instance };
}

/* Adds @start to the open ones of its channel, or takes it from them. */
static void set_open(TlPsfIntervals *self, Start *start, bool is_open)
{
    GQueue *starts = g_hash_table_lookup(self->by_channel, GUINT_TO_POINTER(start->channel));
    if (starts == NULL)
        g_hash_table_insert(self->by_channel, GUINT_TO_POINTER(start->channel), starts = g_new0(GQueue, 1));
    start->link.data = start;
    (is_open ? g_queue_push_tail_link : g_queue_unlink)(starts, &start->link);
    const Start *oldest = g_queue_peek_head(starts);
    tl_builder_set_open_span(self->builder, start->channel, oldest != NULL ? oldest->time_ns : TL_TIME_MAX);
}

void tl_psf_intervals_start(TlPsfIntervals *self, const TlEvent *event, uint64_t instance, int64_t value)
{
    Start *start = self->spare != NULL ? self->spare : g_new0(Start, 1);
    self->spare = start->next;
    *start = get_key(self, event->object, instance);
    start->task = event->task;
    start->time_ns = event->time_ns;
    start->value = value;
    start->newest = start;
    set_open(self, start, true);

    Start *oldest = g_hash_table_lookup(self->open, start);
    if (oldest == NULL) {
        g_hash_table_add(self->open, start);
    } else {
        oldest->newest->next = start;
        oldest->newest = start;
    }
}

void tl_psf_intervals_stop(TlPsfIntervals *self, const TlEvent *event, uint64_t instance)
{
    Start key = get_key(self, event->object, instance);
    void *found = NULL;
    if (!g_hash_table_steal_extended(self->open, &key, &found, NULL))
        return;
    Start *start = found;
    TlSpan span = { start->time_ns, event->time_ns, start->task, event->task, start->value, (int64_t)instance };
    tl_builder_add_span(self->builder, start->channel, &span);
    set_open(self, start, false);
    if (start->next != NULL) {
        start->next->newest = start->newest;
        g_hash_table_add(self->open, start->next);
    }
    start->next = self->spare;
    self->spare = start;
}

void tl_psf_intervals_drop(TlPsfIntervals *self)
{
    GHashTableIter channels;
    g_hash_table_iter_init(&channels, self->by_channel);
    for (void *channel, *starts; g_hash_table_iter_next(&channels, &channel, &starts);) {
        for (const GList *link = ((GQueue *)starts)->head; link != NULL; link = link->next)
            tl_builder_add_lost_span(self->builder, GPOINTER_TO_UINT(channel), ((const Start *)link->data)->time_ns);
        tl_builder_set_open_span(self->builder, GPOINTER_TO_UINT(channel), TL_TIME_MAX);
        g_hash_table_iter_remove(&channels);
    }
    if (g_hash_table_size(self->open) > 0)
        g_hash_table_remove_all(self->open);
}

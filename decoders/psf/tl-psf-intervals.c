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
};

struct TlPsfIntervals {
    TlBuilder *builder;
    GHashTable *open;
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
    for (size_t i = 0; i < G_N_ELEMENTS(self->multipliers); i++)
        self->multipliers[i] = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    return self;
}

void tl_psf_intervals_free(TlPsfIntervals *self)
{
    g_hash_table_unref(self->open);
    free_chain(self->spare);
    g_free(self);
}

static Start get_key(const TlPsfIntervals *self, TlEntityId channel, uint64_t instance)
{
    return (Start){ (channel * self->multipliers[0] + instance * self->multipliers[1]) >> 32, channel, instance };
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
    if (start->next != NULL) {
        start->next->newest = start->newest;
        g_hash_table_add(self->open, start->next);
    }
    start->next = self->spare;
    self->spare = start;
}

void tl_psf_intervals_drop(TlPsfIntervals *self)
{
    if (g_hash_table_size(self->open) > 0)
        g_hash_table_remove_all(self->open);
}

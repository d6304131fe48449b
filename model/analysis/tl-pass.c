#include "tl-pass.h"

#include "tl-parallel.h"

#include <string.h>

enum {
    FEWEST_STEPS = 32,
};

typedef struct {
    TlCheckpointRequest request;
    void *state;
} Checkpoint;

static guint hash_request(const void *data)
{
    const TlCheckpointRequest *request = data;
    return g_direct_hash(request->walk) * 31 + request->subject;
}

static gboolean requests_equal(const void *a, const void *b)
{
    const TlCheckpointRequest *first = a;
    const TlCheckpointRequest *second = b;
    return first->walk == second->walk && first->subject == second->subject;
}

static void free_checkpoint(void *data)
{
    Checkpoint *self = data;
    if (self->request.clear != NULL)
        self->request.clear(self->state);
    g_free(self->state);
    g_free(self);
}

GHashTable *tl_checkpoints_new(void)
{
    return g_hash_table_new_full(hash_request, requests_equal, free_checkpoint, NULL);
}

void *tl_pass_get_checkpoint(const TlPass *self, const TlCheckpointRequest *request)
{
    if (self->checkpoints == NULL || request->n_steps < FEWEST_STEPS)
        return NULL;
    Checkpoint *checkpoint = g_hash_table_lookup(self->checkpoints, request);
    if (checkpoint != NULL && memcmp(checkpoint->request.premises, request->premises, sizeof request->premises) == 0)
        return checkpoint->state;
    if (self->snapshot->is_finished)
        return NULL;
    checkpoint = g_memdup2(&(Checkpoint){ *request, g_malloc0(request->size) }, sizeof *checkpoint);
    g_hash_table_add(self->checkpoints, checkpoint);
    return checkpoint->state;
}

/* While a trace grows, its decoder needs a core, and the table of checkpoints is written to. */
unsigned tl_pass_count_threads(const TlPass *self)
{
    return self->snapshot->is_finished && !self->snapshot->is_lean ? tl_parallel_count_cores() : 1;
}

#include "tl-preemptions.h"

typedef struct {
    TlRange range;
    int64_t before_ns; /* the sum of its preemptor's earlier ones */
} Stretch;

typedef struct {
    TlShare total;
    GArray *stretches;
} Preemptor;

struct TlPreemptions {
    const TlSnapshot *snapshot;
    GPtrArray *preemptors; /* the greatest total first */
    GHashTable *by_task;   /* while it is made */
    size_t size;
};

static void free_preemptor(void *data)
{
    g_array_unref(((Preemptor *)data)->stretches);
    g_free(data);
}

static void add(TlEntityId by, TlRange range, void *data)
{
    TlPreemptions *self = data;
    Preemptor *preemptor = g_hash_table_lookup(self->by_task, GUINT_TO_POINTER(by));
    if (preemptor == NULL) {
        preemptor = g_memdup2(&(Preemptor){ { by }, g_array_new(FALSE, FALSE, sizeof(Stretch)) }, sizeof *preemptor);
        g_hash_table_insert(self->by_task, GUINT_TO_POINTER(by), preemptor);
        g_ptr_array_add(self->preemptors, preemptor);
    }
    g_array_append_vals(preemptor->stretches, &(Stretch){ range, preemptor->total.ns }, 1);
    preemptor->total.ns += tl_range_length(range);
    self->size++;
}

static int compare_totals(const void *a, const void *b)
{
    int64_t first = (*(Preemptor *const *)a)->total.ns;
    int64_t second = (*(Preemptor *const *)b)->total.ns;
    return (first < second) - (first > second);
}

TlPreemptions *tl_preemptions_new(const TlSnapshot *snapshot, TlEntityId task, TlRange range,
                                  const TlProgress *progress)
{
    TlPreemptions self = { snapshot, g_ptr_array_new_with_free_func(free_preemptor), g_hash_table_new(NULL, NULL) };
    tl_why_walk_preemptions(snapshot, task, range, add, &self, progress);
    g_clear_pointer(&self.by_task, g_hash_table_unref);
    g_ptr_array_sort(self.preemptors, compare_totals);
    return g_memdup2(&self, sizeof self);
}

void tl_preemptions_free(TlPreemptions *self)
{
    g_ptr_array_unref(self->preemptors);
    g_free(self);
}

size_t tl_preemptions_get_size(const TlPreemptions *self)
{
    return self->size;
}

/* The first stretch that ends after @time_ns, or the last. */
static const Stretch *find_stretch(const Preemptor *self, int64_t time_ns)
{
    guint low = 0;
    for (guint high = self->stretches->len - 1; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(self->stretches, Stretch, middle).range.end_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return &g_array_index(self->stretches, Stretch, low);
}

static int64_t sum_until(const Preemptor *self, int64_t time_ns)
{
    const Stretch *stretch = find_stretch(self, time_ns);
    return stretch->before_ns + CLAMP(time_ns, stretch->range.start_ns, stretch->range.end_ns) -
           stretch->range.start_ns;
}

TlShare tl_preemptions_find_bystander(const TlPreemptions *self, TlEntityId waiter, TlRange range, int64_t least_ns,
                                      TlLessUrgent how_surely)
{
    TlShare best = { TL_NO_ENTITY };
    for (guint i = 0; i < self->preemptors->len; i++) {
        const Preemptor *preemptor = self->preemptors->pdata[i];
        if (preemptor->total.ns < MAX(least_ns, best.ns))
            break;
        TlShare share = { preemptor->total.by,
                          sum_until(preemptor, range.end_ns) - sum_until(preemptor, range.start_ns) };
        int64_t first_ns = MAX(find_stretch(preemptor, range.start_ns)->range.start_ns, range.start_ns);
        if (share.ns >= least_ns && (share.ns > best.ns || (share.ns == best.ns && share.by < best.by)) &&
            tl_task_is_less_urgent(self->snapshot, share.by, waiter, first_ns) >= how_surely)
            best = share;
    }
    return best;
}

#include "tl-ez-clocks.h"

#include "tl-time.h"

enum {
    MAX_STEPS = 1 << 24, /* of one attempt to put all causes before their effects */
    FIRST_TOLERANCE_NS = 1000,
    TOLERANCE_GROWTH = 4,
    BARRIER_SPREAD_NS = 1000000, /* ranks leave a barrier closer together than this, unless their host is overloaded */
    MAX_UNPROVEN_FACTOR = 10,    /* a rank is moved to the barrier only if a tenth of that shift is proven */
};

/* A process that takes part in collectives. */
typedef struct {
    size_t process;
    TlEntityId task;        /* only one thread counts, since several can call collectives in any order */
    GArray *collectives;    /* TlRange */
    int64_t barrier_end_ns; /* of its first, or -1 */
} Rank;

/* All messages from one process to another. */
typedef struct {
    size_t from, to;
    int64_t least_latency_ns;
} Route;

struct TlEzClocks {
    GPtrArray *ranks;
    GHashTable *ranks_by_process;
    GPtrArray *routes; /* by their first message, so that one round tends to follow a chain of causes */
    GHashTable *route_set;
    bool has_own_zeros, has_backward_message;
};

static void free_rank(void *data)
{
    Rank *rank = data;
    g_array_unref(rank->collectives);
    g_free(rank);
}

static guint hash_route(const void *key)
{
    const Route *route = key;
    return route->from * 0x9e3779b1U + route->to;
}

static gboolean are_same_route(const void *a, const void *b)
{
    const Route *first = a;
    const Route *second = b;
    return first->from == second->from && first->to == second->to;
}

TlEzClocks *tl_ez_clocks_new(void)
{
    TlEzClocks *self = g_new0(TlEzClocks, 1);
    self->ranks = g_ptr_array_new_with_free_func(free_rank);
    self->ranks_by_process = g_hash_table_new(NULL, NULL);
    self->routes = g_ptr_array_new_with_free_func(g_free);
    self->route_set = g_hash_table_new(hash_route, are_same_route);
    return self;
}

void tl_ez_clocks_free(TlEzClocks *self)
{
    g_ptr_array_unref(self->ranks);
    g_hash_table_unref(self->ranks_by_process);
    g_hash_table_unref(self->route_set);
    g_ptr_array_unref(self->routes);
    g_free(self);
}

void tl_ez_clocks_note_own_zeros(TlEzClocks *self)
{
    self->has_own_zeros = true;
}

void tl_ez_clocks_note_collective(TlEzClocks *self, const TlEzThread *thread, TlRange range, bool is_barrier)
{
    size_t process = thread->process->index;
    Rank *rank = g_hash_table_lookup(self->ranks_by_process, GSIZE_TO_POINTER(process));
    if (rank == NULL) {
        rank = g_new(Rank, 1);
        *rank = (Rank){ process, thread->task, g_array_new(FALSE, FALSE, sizeof(TlRange)), -1 };
        g_ptr_array_add(self->ranks, rank);
        g_hash_table_insert(self->ranks_by_process, GSIZE_TO_POINTER(process), rank);
    }
    if (thread->task == rank->task)
        g_array_append_val(rank->collectives, range);
    if (is_barrier && rank->barrier_end_ns < 0)
        rank->barrier_end_ns = range.end_ns;
}

void tl_ez_clocks_note_message(TlEzClocks *self, const TlEzMessage *message)
{
    Route noted = { message->from->process->index, message->to->process->index,
                    message->receive_ns - message->send_ns };
    self->has_backward_message |= message->is_certain && noted.from != noted.to && noted.least_latency_ns < 0;
    Route *route = g_hash_table_lookup(self->route_set, &noted);
    if (route != NULL) {
        route->least_latency_ns = MIN(route->least_latency_ns, noted.least_latency_ns);
    } else if (noted.from != noted.to) {
        route = g_memdup2(&noted, sizeof noted);
        g_ptr_array_add(self->routes, route);
        g_hash_table_add(self->route_set, route);
    }
}

/* Evidence */

/* From the first rank that leaves its first barrier to the last. Returns how many have one. */
static size_t find_barrier_ends(const TlEzClocks *self, TlRange *ends)
{
    size_t n_ranks = 0;
    *ends = (TlRange){ TL_TIME_MAX, 0 };
    for (size_t i = 0; i < self->ranks->len; i++) {
        int64_t end_ns = ((const Rank *)self->ranks->pdata[i])->barrier_end_ns;
        if (end_ns >= 0) {
            *ends = (TlRange){ MIN(ends->start_ns, end_ns), MAX(ends->end_ns, end_ns) };
            n_ranks++;
        }
    }
    return n_ranks;
}

bool tl_ez_clocks_have_barrier(const TlEzClocks *self)
{
    TlRange ends;
    return find_barrier_ends(self, &ends) > 1;
}

/* Collectives are paired by counting. If a rank lacks some, which those are is not known, so only the first is used. */
static size_t count_shared_collectives(const TlEzClocks *self)
{
    size_t n_collectives = 0;
    for (size_t i = 0; i < self->ranks->len; i++) {
        size_t n_own = ((const Rank *)self->ranks->pdata[i])->collectives->len;
        if (i > 0 && n_own != n_collectives)
            return 1;
        n_collectives = n_own;
    }
    return n_collectives;
}

/* From the last rank that enters the collective to the first that leaves it. @shifts_ns may be NULL. */
static TlRange find_overlap(const TlEzClocks *self, size_t collective, const int64_t *shifts_ns)
{
    TlRange overlap = { 0, INT64_MAX };
    for (size_t i = 0; i < self->ranks->len; i++) {
        const Rank *rank = self->ranks->pdata[i];
        TlRange own = g_array_index(rank->collectives, TlRange, collective);
        int64_t shift_ns = shifts_ns != NULL ? shifts_ns[rank->process] : 0;
        overlap.start_ns = MAX(overlap.start_ns, own.start_ns + shift_ns);
        overlap.end_ns = MIN(overlap.end_ns, own.end_ns + shift_ns);
    }
    return overlap;
}

bool tl_ez_clocks_disagree(const TlEzClocks *self)
{
    for (size_t collective = count_shared_collectives(self); collective-- > 0;) {
        TlRange overlap = find_overlap(self, collective, NULL);
        if (overlap.end_ns < overlap.start_ns)
            return true;
    }
    TlRange ends;
    return self->has_backward_message ||
           (self->has_own_zeros && find_barrier_ends(self, &ends) > 1 && tl_range_length(ends) > BARRIER_SPREAD_NS);
}

/* Shifts */

typedef struct {
    int64_t *shifts_ns;
    int64_t tolerance_ns;
    bool has_moved, has_overflowed;
} Attempt;

static void require_shift(Attempt *self, size_t process, int64_t least_ns)
{
    if (least_ns <= self->shifts_ns[process] + self->tolerance_ns)
        return;
    self->shifts_ns[process] = MIN(least_ns - self->tolerance_ns, TL_TIME_MAX);
    self->has_moved = true;
    self->has_overflowed |= self->shifts_ns[process] == TL_TIME_MAX;
}

/* Bellman and Ford’s method. It fails if no shifts bring every effect within the tolerance of being possible. */
static bool order_causes(const TlEzClocks *self, Attempt *attempt, size_t n_processes)
{
    size_t n_collectives = count_shared_collectives(self);
    size_t n_rounds = MIN(n_processes, MAX_STEPS / (self->routes->len + n_collectives * self->ranks->len + 1)) + 2;
    do {
        attempt->has_moved = false;
        for (size_t i = 0; i < self->routes->len; i++) {
            const Route *route = self->routes->pdata[i];
            require_shift(attempt, route->to, attempt->shifts_ns[route->from] - route->least_latency_ns);
        }
        for (size_t collective = 0; collective < n_collectives; collective++) {
            int64_t entered_ns = find_overlap(self, collective, attempt->shifts_ns).start_ns;
            for (size_t i = 0; i < self->ranks->len; i++) {
                const Rank *rank = self->ranks->pdata[i];
                require_shift(attempt, rank->process,
                              entered_ns - g_array_index(rank->collectives, TlRange, collective).end_ns);
            }
        }
    } while (attempt->has_moved && !attempt->has_overflowed && --n_rounds > 0);
    return !attempt->has_moved;
}

/* Returns: (transfer full): the least shifts from @floor_ns up that put causes before effects. */
static GArray *raise_shifts(const TlEzClocks *self, GArray *floor_ns)
{
    /* Clocks that drift apart have no exact answer, so settle for a near one. */
    for (int64_t tolerance_ns = 0; tolerance_ns < TL_TIME_MAX / TOLERANCE_GROWTH;
         tolerance_ns = MAX(FIRST_TOLERANCE_NS, tolerance_ns * TOLERANCE_GROWTH)) {
        g_autoptr(GArray) shifts_ns = g_array_copy(floor_ns);
        if (order_causes(self, &(Attempt){ (int64_t *)(void *)shifts_ns->data, tolerance_ns }, shifts_ns->len))
            return g_steal_pointer(&shifts_ns);
    }
    return g_array_copy(floor_ns);
}

GArray *tl_ez_clocks_solve(const TlEzClocks *self, size_t n_processes, bool aligns_all)
{
    g_autoptr(GArray) floor_ns = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(int64_t)), n_processes);
    g_autoptr(GArray) proven_ns = aligns_all || self->has_own_zeros ? NULL : raise_shifts(self, floor_ns);
    TlRange ends;
    find_barrier_ends(self, &ends);
    for (size_t i = 0; i < self->ranks->len; i++) {
        const Rank *rank = self->ranks->pdata[i];
        int64_t lag_ns = rank->barrier_end_ns >= 0 ? ends.end_ns - rank->barrier_end_ns : 0;
        if (proven_ns == NULL || lag_ns / MAX_UNPROVEN_FACTOR < g_array_index(proven_ns, int64_t, rank->process))
            g_array_index(floor_ns, int64_t, rank->process) = lag_ns;
    }
    return raise_shifts(self, floor_ns);
}

#include "tl-ez-clocks.h"

#include "tl-time.h"

enum {
    MAX_STEPS = 1 << 24, /* of one attempt to satisfy all routes */
    FIRST_TOLERANCE_NS = 1000,
    TOLERANCE_GROWTH = 4,
};

typedef struct {
    size_t process;
    int64_t end_ns;
} Barrier;

/* All messages from one process to another. */
typedef struct {
    size_t from, to;
    int64_t least_latency_ns;
} Route;

struct TlEzClocks {
    GArray *barriers;
    GHashTable *has_barrier; /* a set of processes */
    GPtrArray *routes;       /* by their first message, so that one round tends to follow a chain of causes */
    GHashTable *route_set;
};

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
    self->barriers = g_array_new(FALSE, FALSE, sizeof(Barrier));
    self->has_barrier = g_hash_table_new(NULL, NULL);
    self->routes = g_ptr_array_new_with_free_func(g_free);
    self->route_set = g_hash_table_new(hash_route, are_same_route);
    return self;
}

void tl_ez_clocks_free(TlEzClocks *self)
{
    g_array_unref(self->barriers);
    g_hash_table_unref(self->has_barrier);
    g_hash_table_unref(self->route_set);
    g_ptr_array_unref(self->routes);
    g_free(self);
}

void tl_ez_clocks_note_barrier(TlEzClocks *self, size_t process, int64_t end_ns)
{
    if (g_hash_table_add(self->has_barrier, GSIZE_TO_POINTER(process)))
        g_array_append_vals(self->barriers, &(Barrier){ process, end_ns }, 1);
}

bool tl_ez_clocks_have_barrier(const TlEzClocks *self)
{
    return self->barriers->len > 1;
}

void tl_ez_clocks_note_message(TlEzClocks *self, size_t from, int64_t send_ns, size_t to, int64_t receive_ns)
{
    Route noted = { from, to, receive_ns - send_ns };
    Route *route = g_hash_table_lookup(self->route_set, &noted);
    if (route != NULL) {
        route->least_latency_ns = MIN(route->least_latency_ns, noted.least_latency_ns);
    } else if (from != to) {
        route = g_memdup2(&noted, sizeof noted);
        g_ptr_array_add(self->routes, route);
        g_hash_table_add(self->route_set, route);
    }
}

static GArray *align_barriers(const TlEzClocks *self, size_t n_processes)
{
    GArray *shifts_ns = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(int64_t)), n_processes);
    int64_t latest_ns = 0;
    for (size_t i = 0; i < self->barriers->len; i++)
        latest_ns = MAX(latest_ns, g_array_index(self->barriers, Barrier, i).end_ns);
    for (size_t i = 0; i < self->barriers->len; i++) {
        const Barrier *barrier = &g_array_index(self->barriers, Barrier, i);
        g_array_index(shifts_ns, int64_t, barrier->process) = latest_ns - barrier->end_ns;
    }
    return shifts_ns;
}

/* Bellman and Ford’s method. It fails if no shifts bring every message within @tolerance_ns of being possible. */
static bool satisfy_routes(const TlEzClocks *self, GArray *shifts_ns, int64_t tolerance_ns)
{
    size_t n_rounds = MIN(shifts_ns->len, MAX_STEPS / MAX(self->routes->len, 1)) + 2;
    for (size_t round = 0; round < n_rounds; round++) {
        bool has_moved = false;
        for (size_t i = 0; i < self->routes->len; i++) {
            const Route *route = self->routes->pdata[i];
            int64_t least_ns = g_array_index(shifts_ns, int64_t, route->from) - route->least_latency_ns - tolerance_ns;
            if (least_ns > TL_TIME_MAX)
                return false;
            if (least_ns > g_array_index(shifts_ns, int64_t, route->to)) {
                g_array_index(shifts_ns, int64_t, route->to) = least_ns;
                has_moved = true;
            }
        }
        if (!has_moved)
            return true;
    }
    return false;
}

GArray *tl_ez_clocks_solve(const TlEzClocks *self, size_t n_processes)
{
    /* Clocks that drift apart have no exact answer, so settle for a near one. */
    for (int64_t tolerance_ns = 0; tolerance_ns < TL_TIME_MAX / TOLERANCE_GROWTH;
         tolerance_ns = MAX(FIRST_TOLERANCE_NS, tolerance_ns * TOLERANCE_GROWTH)) {
        g_autoptr(GArray) shifts_ns = align_barriers(self, n_processes);
        if (satisfy_routes(self, shifts_ns, tolerance_ns))
            return g_steal_pointer(&shifts_ns);
    }
    return align_barriers(self, n_processes);
}

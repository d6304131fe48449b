/* Finds chains: by their names, and by themselves.
 *
 * A hop goes on from another if most of its flows are sent while the sender works on one of that other's. A sample of
 * each hop's flows decides that. A chain is then a hop from which none goes on, with all that lead to it. */
#include "tl-chains.h"

#include "tl-naming.h"
#include "tl-rules.h"
#include "tl-stage.h"

#include <glib/gi18n.h>
#include <string.h>

enum {
    LEAST_FLOWS = 3,
    N_SAMPLES = 16,
    MOST_HOPS = 1024, /* the busiest are looked at */
};

typedef struct {
    TlRoute route;
    guint before; /* the index of the hop from which it goes on, plus 1; or 0 */
    bool is_continued;
} Hop;

/* Names */

static bool is_stage(const TlEntity *entity)
{
    return entity->kind == TL_ENTITY_TASK || entity->kind == TL_ENTITY_INTERRUPT;
}

static bool is_called(const char *text, const char *name, const char *id)
{
    if (!g_str_has_prefix(text, name))
        return false;
    g_autofree char *with_id = g_strdup_printf("%s [%s]", name, id);
    return strcmp(text, name) == 0 || strcmp(text, with_id) == 0;
}

/* As in a rule's name, a star leaves out the idle tasks. */
static bool answers_to(const TlEntity *stage, const char *text, bool is_pattern, bool by_any_name)
{
    const char *names[TL_ENTITY_MOST_NAMES];
    size_t n_names = tl_entity_list_names(stage, names);
    for (size_t i = 0; i < (by_any_name ? n_names : 1); i++)
        if (is_pattern ? !(stage->flags & TL_ENTITY_IS_IDLE) && tl_rules_match_name(text, names[i])
                       : is_called(text, names[i], stage->id))
            return true;
    return false;
}

/* Recorded names come first, so that a label never makes a path ambiguous that was not. */
static unsigned count_stages(const TlSnapshot *snapshot, const char *text, TlEntityId *found)
{
    unsigned count = 0;
    for (int by_any_name = 0; by_any_name <= 1; by_any_name++) {
        for (int is_pattern = 0; is_pattern <= 1 && count == 0; is_pattern++) {
            for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
                const TlEntity *entity = &snapshot->entities[id];
                if (is_stage(entity) && answers_to(entity, text, is_pattern, by_any_name)) {
                    count++;
                    *found = id;
                }
            }
        }
    }
    return count;
}

bool tl_chain_parse(TlChain *self, const TlSnapshot *snapshot, const char *text, GError **error)
{
    /* A name may hold the sign too, as in "a->b". */
    g_auto(GStrv) names = g_strsplit(text, strstr(text, " > ") != NULL ? " > " : ">", 0);
    *self = (TlChain){ .n_stages = g_strv_length(names) };
    if (self->n_stages < 2 || self->n_stages > TL_CHAIN_MOST_STAGES) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    _("A path is 2 to %d names of tasks or interrupts, such as “ADC > Filter > Actuator”."),
                    TL_CHAIN_MOST_STAGES);
        return false;
    }
    for (size_t i = 0; i < self->n_stages; i++) {
        unsigned count = count_stages(snapshot, g_strstrip(names[i]), &self->stages[i]);
        const TlEntity *entity = &snapshot->entities[self->stages[i]];
        if (count == 0)
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, _("No task or interrupt is named “%s”."),
                        names[i]);
        else if (count > 1)
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                        _("Several tasks are named “%s”. Add the id, as in “%s [%s]”."), names[i],
                        entity->recorded_name, entity->id);
        if (count != 1)
            return false;
    }
    return true;
}

char *tl_chain_dup_name(const TlChain *self, const TlSnapshot *snapshot)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < self->n_stages; i++) {
        const TlEntity *stage = &snapshot->entities[self->stages[i]];
        bool has_namesake = false;
        for (TlEntityId id = 1; id < snapshot->n_entities && !has_namesake; id++)
            has_namesake = snapshot->entities[id].recorded_name == stage->recorded_name && id != self->stages[i] &&
                           is_stage(&snapshot->entities[id]);
        g_string_append(g_string_append(text, i > 0 ? " > " : ""), stage->recorded_name);
        if (has_namesake)
            g_string_append_printf(text, " [%s]", stage->id);
    }
    return g_string_free(text, FALSE);
}

char *tl_chain_dup_label(const TlChain *self, const TlSnapshot *snapshot)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < self->n_stages; i++) {
        const TlEntity *stage = &snapshot->entities[self->stages[i]];
        g_string_append(g_string_append(text, i > 0 ? " > " : ""), stage->name);
        if (stage->has_namesake)
            g_string_append_printf(text, " [%s]", stage->id);
    }
    return g_string_free(text, FALSE);
}

/* Pipelines */

static int compare_counts(const void *a, const void *b)
{
    uint64_t first = ((const Hop *)a)->route.count, second = ((const Hop *)b)->route.count;
    return (first < second) - (first > second);
}

static void *get_key(TlEntityId from, TlEntityId to)
{
    return GSIZE_TO_POINTER((uint64_t)from << 32 | to);
}

/* One for each pair of tasks, by its busiest route. @index_of gets their indexes plus 1. */
static GArray *list_hops(const TlSnapshot *snapshot, TlRange range, GHashTable *index_of, const TlProgress *progress)
{
    g_autoptr(GArray) routes = tl_routes_list(snapshot, range, progress);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Hop));
    for (guint i = 0; i < routes->len; i++) {
        const TlRoute *route = &g_array_index(routes, TlRoute, i);
        if (route->count >= LEAST_FLOWS && route->from != TL_NO_ENTITY && route->from != route->to &&
            !tl_route_is_of_lock(route, snapshot))
            g_array_append_vals(all, &(Hop){ *route }, 1);
    }
    g_array_sort(all, compare_counts);
    GArray *hops = g_array_new(FALSE, FALSE, sizeof(Hop));
    for (guint i = 0; i < all->len && hops->len < MOST_HOPS; i++) {
        const Hop *hop = &g_array_index(all, Hop, i);
        if (!g_hash_table_contains(index_of, get_key(hop->route.from, hop->route.to)))
            g_hash_table_insert(index_of, get_key(hop->route.from, hop->route.to),
                                GUINT_TO_POINTER(g_array_append_vals(hops, hop, 1)->len));
    }
    return hops;
}

typedef struct {
    const TlRoute *route;
    TlStage sender;
    TlEntityId causes[N_SAMPLES];
    unsigned n_seen, n_samples;
} Poll;

/* The first is passed over, since a start-up or the start of the trace sets it apart. */
static bool poll_flow(const TlFlow *flow, TlEntityId to G_GNUC_UNUSED, void *data)
{
    Poll *self = data;
    if (flow->from != self->route->from || flow->via != self->route->via || self->n_seen++ == 0)
        return true;
    self->sender.now_ns = TL_TIME_MAX; /* samples may lie far apart */
    const TlFlow *input = tl_stage_find_input(&self->sender, flow->start_ns);
    self->causes[self->n_samples++] = input != NULL ? input->from : TL_NO_ENTITY;
    return self->n_samples < N_SAMPLES;
}

/* The sender of the inputs that cause most of the route's flows, or none. */
static TlEntityId find_cause(const TlSnapshot *snapshot, const TlRoute *route, TlRange range,
                             const TlProgress *progress)
{
    Poll poll = { route };
    tl_stage_init(&poll.sender, snapshot, route->from, TL_NO_ENTITY, true);
    tl_flows_walk(snapshot, route->to, range, poll_flow, &poll, progress);
    for (unsigned i = 0; i < poll.n_samples; i++) {
        unsigned n_same = 0;
        for (unsigned j = 0; j < poll.n_samples; j++)
            n_same += poll.causes[j] == poll.causes[i];
        if (2 * n_same > poll.n_samples)
            return poll.causes[i];
    }
    return TL_NO_ENTITY;
}

static bool has_stage(const TlChain *chain, TlEntityId id)
{
    for (size_t i = 0; i < chain->n_stages; i++)
        if (chain->stages[i] == id)
            return true;
    return false;
}

static TlChain make_chain(const GArray *hops, const Hop *hop)
{
    TlChain chain = { { hop->route.to }, 1 };
    for (; hop != NULL && chain.n_stages < TL_CHAIN_MOST_STAGES && !has_stage(&chain, hop->route.from);
         hop = hop->before > 0 ? &g_array_index(hops, Hop, hop->before - 1) : NULL) {
        memmove(chain.stages + 1, chain.stages, chain.n_stages++ * sizeof *chain.stages);
        chain.stages[0] = hop->route.from;
    }
    return chain;
}

static int compare_lengths(const void *a, const void *b)
{
    return (int)((const TlChain *)b)->n_stages - (int)((const TlChain *)a)->n_stages;
}

GArray *tl_chains_find(const TlSnapshot *snapshot, TlRange range, const TlProgress *progress)
{
    g_autoptr(GHashTable) index_of = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) hops = list_hops(snapshot, range, index_of, progress);
    for (guint i = 0; i < hops->len && tl_snapshot_keep_going(snapshot, progress); i++) {
        Hop *hop = &g_array_index(hops, Hop, i);
        TlEntityId cause = find_cause(snapshot, &hop->route, range, progress);
        if (cause == hop->route.to) /* an answer leads nowhere new */
            continue;
        hop->before = GPOINTER_TO_UINT(g_hash_table_lookup(index_of, get_key(cause, hop->route.from)));
        if (hop->before > 0)
            g_array_index(hops, Hop, hop->before - 1).is_continued = true;
    }

    /* One task that wakes another is too common to be called a pipeline. */
    GArray *chains = g_array_new(FALSE, FALSE, sizeof(TlChain));
    for (guint i = 0; i < hops->len; i++) {
        const Hop *hop = &g_array_index(hops, Hop, i);
        TlChain chain = make_chain(hops, hop);
        if (!hop->is_continued &&
            (chain.n_stages > 2 || (hop->route.kind != TL_FLOW_WAKE_UP && hop->route.kind != TL_FLOW_MESSAGE)))
            g_array_append_val(chains, chain);
    }
    g_array_sort(chains, compare_lengths);
    return g_array_set_size(chains, MIN(chains->len, TL_CHAIN_MOST_FOUND));
}

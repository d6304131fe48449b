/* Measures all regions in one walk, since a lane holds the calls of many. The same walk notes which calls break a rule,
 * so that its cost does not grow with the rules that fail. */
#include "tl-analysis-private.h"

#include "tl-builder.h"
#include "tl-calls.h"
#include "tl-gathering.h"

enum {
    N_MEASURES = 2,
    FEWEST_GREATEST = 64,
    FEW_EVENTS = 1024, /* of so few, the percentiles are found again for each snapshot */
};

typedef struct {
    TlRegionTiming timing;
    __int128 sums[N_MEASURES];
    TlGreatest greatest[N_MEASURES];
    TlWorst worst;
    uint64_t n_expected; /* calls, if an earlier walk has counted them */
    guint last_share;
} Region;

/* All that has been summed up, and where the walks stand. A zeroed one has not begun. */
typedef struct {
    const TlPass *pass;
    const GArray *rules;
    GArray *regions;       /* Region */
    GHashTable *by_name;   /* the name's pointer, to the index plus 1 */
    GHashTable *by_caller; /* the region's index and the task, to the share's index plus 1 */
    GHashTable *expected;  /* the name's pointer, to a count of calls; or NULL */
    GArray *walks, *interval_walks;
    bool keeps_greatest;
    uint64_t n_events_at_p99;
} Ledger;

static TlSpread *get_spread(Region *region, size_t measure)
{
    return measure == 0 ? &region->timing.duration : &region->timing.self_time;
}

static void clear_misses(void *misses)
{
    g_clear_pointer(&((TlRegionMisses *)misses)->samples, g_array_unref);
}

static void clear_timing(void *data)
{
    TlRegionTiming *timing = data;
    g_clear_pointer(&timing->worst, g_array_unref);
    g_clear_pointer(&timing->shares, g_array_unref);
    g_clear_pointer(&timing->misses, g_array_unref);
}

static void clear_region(void *data)
{
    Region *region = data;
    clear_timing(&region->timing);
    g_clear_pointer(&region->worst.samples, g_array_unref);
    for (size_t i = 0; i < N_MEASURES; i++)
        tl_greatest_clear(&region->greatest[i]);
}

static void clear_ledger(void *data)
{
    Ledger *self = data;
    g_clear_pointer(&self->regions, g_array_unref);
    g_clear_pointer(&self->by_name, g_hash_table_unref);
    g_clear_pointer(&self->by_caller, g_hash_table_unref);
    g_clear_pointer(&self->walks, g_array_unref);
    g_clear_pointer(&self->interval_walks, g_array_unref);
    *self = (Ledger){ 0 };
}

static Ledger make_ledger(void)
{
    Ledger self = { .regions = g_array_new(FALSE, FALSE, sizeof(Region)),
                    .by_name = g_hash_table_new(NULL, NULL),
                    .by_caller = g_hash_table_new(NULL, NULL),
                    .walks = g_array_new(FALSE, FALSE, sizeof(TlCallWalk)),
                    .interval_walks = g_array_new(FALSE, TRUE, sizeof(TlCallWalk)) };
    g_array_set_clear_func(self.regions, clear_region);
    return self;
}

static void add_misses(TlRegionTiming *timing, TlRegionMisses misses)
{
    if (timing->misses == NULL) {
        timing->misses = g_array_new(FALSE, FALSE, sizeof(TlRegionMisses));
        g_array_set_clear_func(timing->misses, clear_misses);
    }
    g_array_append_val(timing->misses, misses);
}

/* Adding a call */

static guint find_region(Ledger *self, const TlCall *call)
{
    const TlSnapshot *snapshot = self->pass->snapshot;
    const char *name = call->interval != NULL ? call->interval->name : snapshot->entities[call->region].recorded_name;
    guint index = GPOINTER_TO_UINT(g_hash_table_lookup(self->by_name, name));
    if (index > 0)
        return index - 1;
    Region region = { { name, call->region, call->interval, .unfinished_ns = TL_TIME_MAX,
                        .shares = g_array_new(FALSE, FALSE, sizeof(TlRegionShare)) } };
    region.n_expected = self->expected != NULL ? GPOINTER_TO_SIZE(g_hash_table_lookup(self->expected, name)) : 0;
    for (guint i = 0; self->rules != NULL && i < self->rules->len; i++)
        if (tl_rule_concerns_region(&g_array_index(self->rules, TlRule, i), &region.timing, snapshot))
            add_misses(&region.timing, (TlRegionMisses){ &g_array_index(self->rules, TlRule, i) });
    g_hash_table_insert(self->by_name, (char *)name, GUINT_TO_POINTER(self->regions->len + 1));
    return g_array_append_val(self->regions, region)->len - 1;
}

static void *get_caller_key(guint region_index, TlEntityId task)
{
    return GSIZE_TO_POINTER((size_t)region_index * (TL_MAX_ENTITIES + 1) + task);
}

static TlRegionShare *find_share(Ledger *self, guint region_index, TlEntityId task)
{
    Region *region = &g_array_index(self->regions, Region, region_index);
    GArray *shares = region->timing.shares;
    if (shares->len == 0 || g_array_index(shares, TlRegionShare, region->last_share).task != task) {
        guint index = GPOINTER_TO_UINT(g_hash_table_lookup(self->by_caller, get_caller_key(region_index, task)));
        if (index == 0) {
            index = g_array_append_vals(shares, &(TlRegionShare){ task, .min_ns = TL_TIME_MAX }, 1)->len;
            g_hash_table_insert(self->by_caller, get_caller_key(region_index, task), GUINT_TO_POINTER(index));
        }
        region->last_share = index - 1;
    }
    return &g_array_index(shares, TlRegionShare, region->last_share);
}

static void add_to_share(TlRegionShare *share, const TlCall *call, const TlSample *sample)
{
    if (share->worst.lane == TL_NO_ENTITY || tl_sample_is_worse(sample, &share->worst))
        share->worst = *sample;
    if (call->outcome != TL_CALL_WHOLE)
        return;
    share->count++;
    share->total_ns += MIN(sample->ns, INT64_MAX - share->total_ns);
    share->self_ns += MIN(call->self_ns, INT64_MAX - share->self_ns);
    share->min_ns = MIN(share->min_ns, sample->ns);
}

static void note_misses(const Ledger *self, GArray *all, const TlSample *sample)
{
    for (guint i = 0; all != NULL && i < all->len; i++) {
        TlRegionMisses *misses = &g_array_index(all, TlRegionMisses, i);
        if (misses->rule->test != TL_RULE_MAXIMUM || sample->ns <= misses->rule->limit)
            continue;
        misses->count++;
        if (misses->samples == NULL)
            misses->samples = g_array_new(FALSE, FALSE, sizeof(TlSample));
        if (misses->samples->len < TL_CHECK_MOST_MISSES && sample->range.end_ns >= self->pass->listed_from_ns)
            g_array_append_vals(misses->samples, sample, 1);
    }
}

/* How many calls a region will have is not known, so it keeps twice the values that its percentile needs so far. */
static void add_sample(const Ledger *self, Region *region, size_t measure, const TlSample *sample)
{
    TlSpread *spread = get_spread(region, measure);
    if (sample->doubt != TL_JOB_SURE) {
        if (spread->open.lane == TL_NO_ENTITY ? sample->ns > 0 : tl_sample_is_worse(sample, &spread->open))
            spread->open = *sample;
        return;
    }
    tl_spread_add(spread, sample);
    region->sums[measure] += sample->ns;
    if (self->keeps_greatest)
        tl_greatest_add(&region->greatest[measure], sample->ns,
                        MIN(MAX(spread->count, region->n_expected) / 50 + FEWEST_GREATEST, G_MAXINT / 4));
}

static void add_call(const TlCall *call, void *data)
{
    Ledger *self = data;
    if (!tl_range_admits(self->pass->range, call->range.start_ns))
        return;
    guint index = find_region(self, call);
    Region *region = &g_array_index(self->regions, Region, index);
    TlRegionTiming *timing = &region->timing;
    TlSample samples[] = { tl_call_get_sample(call, TL_METRIC_CALL_DURATION),
                           tl_call_get_sample(call, TL_METRIC_SELF_TIME) };
    for (size_t i = 0; i < N_MEASURES; i++) {
        add_sample(self, region, i, &samples[i]);
        get_spread(region, i)->most_ns = MAX(get_spread(region, i)->most_ns, call->most_ns);
    }
    timing->entity = MIN(timing->entity, call->region);
    timing->n_left_out += call->outcome == TL_CALL_DAMAGED;
    if (call->outcome == TL_CALL_UNFINISHED)
        timing->unfinished_ns = MIN(timing->unfinished_ns, call->range.start_ns);
    note_misses(self, timing->misses, &samples[0]);
    if (self->pass->is_for_verdicts)
        return;
    add_to_share(find_share(self, index, call->task), call, &samples[0]);
    if (call->outcome == TL_CALL_WHOLE)
        tl_worst_add(&region->worst, &samples[0]);
}

static void walk_on(Ledger *self, int64_t settled_ns)
{
    TlCallQuery query = { self->pass->snapshot, add_call, self, self->pass->progress };
    tl_calls_walk_on(self->walks, &query, settled_ns);
    guint n_intervals = 0;
    for (guint i = 0; self->rules != NULL && i < self->rules->len; i++) {
        const TlRule *rule = &g_array_index(self->rules, TlRule, i);
        if (rule->from == NULL)
            continue;
        g_array_set_size(self->interval_walks, MAX(self->interval_walks->len, n_intervals + 1));
        tl_interval_walk_on(&g_array_index(self->interval_walks, TlCallWalk, n_intervals++), rule, &query, settled_ns);
    }
}

/* The second leg */

static GArray *copy_array(GArray *array)
{
    return array != NULL ? g_array_copy(array) : NULL;
}

/* Also makes @region forget the misses that are no longer listed. */
static Region copy_region(const Region *region, const TlPass *pass, bool with_greatest)
{
    Region copy = *region;
    copy.timing.shares = g_array_copy(region->timing.shares);
    copy.worst.samples = copy_array(region->worst.samples);
    copy.timing.misses = NULL;
    for (guint i = 0; region->timing.misses != NULL && i < region->timing.misses->len; i++) {
        TlRegionMisses misses = g_array_index(region->timing.misses, TlRegionMisses, i);
        if (misses.samples != NULL)
            tl_samples_drop_before(misses.samples, pass->listed_from_ns);
        misses.samples = copy_array(misses.samples);
        add_misses(&copy.timing, misses);
    }
    for (size_t i = 0; i < N_MEASURES; i++)
        copy.greatest[i] = with_greatest ? tl_greatest_copy(&region->greatest[i]) : (TlGreatest){ 0 };
    return copy;
}

static void copy_ledger(Ledger *copy, const Ledger *self)
{
    g_array_append_vals(copy->walks, self->walks->data, self->walks->len);
    g_array_append_vals(copy->interval_walks, self->interval_walks->data, self->interval_walks->len);
    for (guint i = 0; i < self->regions->len; i++) {
        Region region = copy_region(&g_array_index(self->regions, Region, i), self->pass, copy->keeps_greatest);
        g_array_append_val(copy->regions, region);
        g_hash_table_insert(copy->by_name, (char *)region.timing.name, GUINT_TO_POINTER(i + 1));
        for (guint j = 0; j < region.timing.shares->len; j++)
            g_hash_table_insert(copy->by_caller,
                                get_caller_key(i, g_array_index(region.timing.shares, TlRegionShare, j).task),
                                GUINT_TO_POINTER(j + 1));
    }
}

/* The checkpoint, which may be NULL, remembers them. Returns false if one of them was not kept. */
static bool find_percentiles(Ledger *self, Ledger *checkpoint)
{
    bool has_all = true;
    for (guint i = 0; i < self->regions->len && self->keeps_greatest; i++) {
        Region *region = &g_array_index(self->regions, Region, i);
        for (size_t j = 0; j < N_MEASURES && region->timing.duration.count > 0; j++) {
            TlSpread *spread = get_spread(region, j);
            has_all &= tl_greatest_find(&region->greatest[j], spread->count / 100, &spread->p99_ns);
            if (checkpoint != NULL && i < checkpoint->regions->len)
                get_spread(&g_array_index(checkpoint->regions, Region, i), j)->p99_ns = spread->p99_ns;
        }
    }
    return has_all;
}

/* Percentiles take time in proportion to a hundredth of all calls, so they wait until that many events are new. */
static bool run_legs(Ledger *self, Ledger *checkpoint, const TlPass *pass, const GArray *rules, GHashTable *expected)
{
    uint64_t n_events = pass->snapshot->events.length;
    *self = make_ledger();
    if (checkpoint != NULL && checkpoint->regions == NULL)
        *checkpoint = make_ledger();
    Ledger *legs[] = { self, checkpoint };
    for (size_t i = 0; i < G_N_ELEMENTS(legs) && legs[i] != NULL; i++) {
        legs[i]->pass = pass;
        legs[i]->rules = rules;
        legs[i]->expected = expected;
        legs[i]->keeps_greatest = !pass->is_for_verdicts;
    }
    if (checkpoint != NULL) {
        self->keeps_greatest &= pass->snapshot->is_finished || n_events < FEW_EVENTS ||
                                n_events >= checkpoint->n_events_at_p99 + n_events / 100;
        checkpoint->n_events_at_p99 = self->keeps_greatest ? n_events : checkpoint->n_events_at_p99;
        walk_on(checkpoint, pass->settled_ns);
        copy_ledger(self, checkpoint);
    }
    walk_on(self, TL_TIME_MAX);
    return find_percentiles(self, checkpoint);
}

/* The results */

static int compare_shares(const void *a, const void *b)
{
    return (int)((const TlRegionShare *)a)->task - (int)((const TlRegionShare *)b)->task;
}

/* The user's own come first. */
static int compare_timings(const void *a, const void *b)
{
    const TlRegionTiming *first = a;
    const TlRegionTiming *second = b;
    if (first->entity != second->entity)
        return first->entity < second->entity ? -1 : 1;
    return (first->interval > second->interval) - (first->interval < second->interval);
}

static TlRegionTiming take_timing(Region *region)
{
    TlRegionTiming *timing = &region->timing;
    for (size_t i = 0; i < N_MEASURES; i++)
        tl_spread_conclude(get_spread(region, i), region->sums[i], get_spread(region, i)->p99_ns);
    timing->total_ns = (int64_t)MIN(region->sums[0], (__int128)INT64_MAX);
    timing->total_self_ns = (int64_t)MIN(region->sums[1], (__int128)INT64_MAX);
    const TlSample *worst = tl_spread_get_worst(&timing->duration);
    timing->worst = tl_worst_take(&region->worst, worst == &timing->duration.open ? worst : NULL);
    g_array_sort(timing->shares, compare_shares);
    TlRegionTiming taken = *timing;
    *timing = (TlRegionTiming){ 0 };
    return taken;
}

GArray *tl_regions_list(const TlPass *pass, const GArray *rules)
{
    static const char walk;
    Ledger *checkpoint =
        tl_pass_get_checkpoint(pass, &(TlCheckpointRequest){ &walk, .n_steps = pass->snapshot->events.length,
                                                             .size = sizeof(Ledger), .clear = clear_ledger });
    Ledger ledger;
    if (!run_legs(&ledger, checkpoint, pass, rules, NULL)) {
        g_autoptr(GHashTable) expected = g_hash_table_new(NULL, NULL);
        for (guint i = 0; i < ledger.regions->len; i++) {
            const TlRegionTiming *timing = &g_array_index(ledger.regions, Region, i).timing;
            g_hash_table_insert(expected, (char *)timing->name, GSIZE_TO_POINTER(timing->duration.count));
        }
        clear_ledger(&ledger);
        if (checkpoint != NULL)
            clear_ledger(checkpoint);
        run_legs(&ledger, checkpoint, pass, rules, expected);
    }
    for (guint i = 0; rules != NULL && i < rules->len; i++) /* an interval is listed even if it never occurs */
        if (g_array_index(rules, TlRule, i).from != NULL)
            find_region(&ledger, &(TlCall){ .interval = &g_array_index(rules, TlRule, i) });

    GArray *timings = g_array_sized_new(FALSE, FALSE, sizeof(TlRegionTiming), ledger.regions->len);
    g_array_set_clear_func(timings, clear_timing);
    for (guint i = 0; i < ledger.regions->len; i++) {
        TlRegionTiming timing = take_timing(&g_array_index(ledger.regions, Region, i));
        g_array_append_val(timings, timing);
    }
    clear_ledger(&ledger);
    g_array_sort(timings, compare_timings);
    return timings;
}

void tl_regions_store(GArray **regions, TlStore *store, const TlSnapshot *snapshot)
{
    tl_store_array(store, regions, sizeof(TlRegionTiming), clear_timing);
    for (guint i = 0; i < (*regions)->len; i++) {
        TlRegionTiming *timing = &g_array_index(*regions, TlRegionTiming, i);
        g_assert(timing->interval == NULL && timing->misses == NULL);
        timing->name = snapshot->entities[timing->entity].recorded_name;
        tl_store_array(store, &timing->worst, sizeof(TlSample), NULL);
        tl_store_array(store, &timing->shares, sizeof(TlRegionShare), NULL);
    }
}

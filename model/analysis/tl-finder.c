#include "tl-finder.h"

#include "tl-analysis-private.h"

#include <string.h>

static void clear_finding(void *finding)
{
    g_free(((TlFinding *)finding)->summary);
    g_array_unref(((TlFinding *)finding)->places);
}

void tl_findings_store(GArray **findings, TlStore *store, const TlSnapshot *snapshot G_GNUC_UNUSED)
{
    tl_store_array(store, findings, sizeof(TlFinding), clear_finding);
    for (guint i = 0; i < (*findings)->len; i++) {
        TlFinding *finding = &g_array_index(*findings, TlFinding, i);
        const char *summary = finding->summary;
        tl_store_text(store, &summary);
        if (!tl_store_is_saving(store))
            finding->summary = g_strdup(summary);
        tl_store_array(store, &finding->places, sizeof(TlRange), NULL);
    }
}

void tl_finder_clear(TlFinder *self)
{
    g_clear_pointer(&self->findings, g_array_unref);
    g_clear_pointer(&self->groups, g_hash_table_unref);
    g_clear_pointer(&self->preemptions, g_hash_table_unref);
}

static void make_room(TlFinder *self)
{
    if (self->findings != NULL)
        return;
    self->findings = g_array_new(FALSE, FALSE, sizeof(TlFinding));
    g_array_set_clear_func(self->findings, clear_finding);
    self->groups = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

TlFinding *tl_finder_get_latest(TlFinder *self, TlFindingKind kind)
{
    make_room(self);
    TlFinding *latest =
        self->findings->len > 0 ? &g_array_index(self->findings, TlFinding, self->findings->len - 1) : NULL;
    return latest != NULL && latest->kind == kind ? latest : NULL;
}

GArray *tl_finder_take_findings(TlFinder *self)
{
    make_room(self);
    return g_steal_pointer(&self->findings);
}

static TlFinding *get_group(TlFinder *self, const TlFinding *like)
{
    make_room(self);
    g_autoptr(GBytes) key = g_bytes_new(like, offsetof(TlFinding, entities) + sizeof like->entities);
    guint index = GPOINTER_TO_UINT(g_hash_table_lookup(self->groups, key));
    if (index == 0) {
        TlFinding first = { like->kind, .places = g_array_new(FALSE, FALSE, sizeof(TlRange)) };
        memcpy(first.entities, like->entities, sizeof first.entities);
        index = g_array_append_val(self->findings, first)->len;
        g_hash_table_insert(self->groups, g_bytes_ref(key), GUINT_TO_POINTER(index));
    }
    return &g_array_index(self->findings, TlFinding, index - 1);
}

/* Adds the occurrences of @sum, at @n_places places. Returns whether the worst of them is the worst so far. */
static bool add(TlFinding *self, const TlFinding *sum, const TlRange *places, size_t n_places)
{
    g_array_append_vals(self->places, places, MIN(n_places, TL_FINDING_MOST_PLACES - self->places->len));
    bool is_worst = self->count == 0 || (sum->is_guess == self->is_guess ? sum->weight > self->weight : self->is_guess);
    self->count += sum->count;
    self->total_weight += CLAMP(sum->total_weight, 0, INT64_MAX - self->total_weight);
    if (is_worst) {
        self->is_guess = sum->is_guess;
        self->range = sum->range;
        self->weight = sum->weight;
    }
    return is_worst;
}

static TlFinding *add_one(TlFinder *self, TlFinding like, bool is_listed)
{
    like.count = 1;
    like.total_weight = like.weight;
    TlFinding *finding = get_group(self, &like);
    return add(finding, &like, &like.range, is_listed) ? finding : NULL;
}

TlFinding *tl_finder_report(TlFinder *self, TlFinding like)
{
    like.range = tl_range_clip(like.range, self->snapshot->range);
    return add_one(self, like, like.range.end_ns >= self->pass->listed_from_ns);
}

void tl_finder_count(TlFinder *self, TlFinding like)
{
    add_one(self, like, false);
}

TlFinding *tl_finder_add_sum(TlFinder *self, TlFinding sum)
{
    TlFinding *finding = get_group(self, &sum);
    if (add(finding, &sum, (const void *)sum.places->data, sum.places->len) && sum.summary != NULL)
        tl_finding_say(finding, "%s", sum.summary);
    return finding;
}

static int compare_starts(const void *a, const void *b)
{
    const TlRange *places[] = { a, b };
    return (places[0]->start_ns > places[1]->start_ns) - (places[0]->start_ns < places[1]->start_ns);
}

void tl_finding_sort_places(TlFinding *self)
{
    g_array_sort(self->places, compare_starts);
}

void tl_finding_say(TlFinding *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_free(self->summary);
    self->summary = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

/* Searches */

typedef struct {
    TlFinder finder;
    TlSampler *sampler;
    int64_t place[TL_SEARCH_MOST_PLACE_SIZE / sizeof(int64_t)];
} Checkpoint;

static void clear_checkpoint(void *data)
{
    Checkpoint *self = data;
    tl_finder_clear(&self->finder);
    tl_sampler_free(self->sampler);
}

static void drop_unlisted_places(const TlFinder *self)
{
    for (guint i = 0; self->findings != NULL && i < self->findings->len; i++) {
        GArray *places = g_array_index(self->findings, TlFinding, i).places;
        guint n_kept = 0;
        for (guint j = 0; j < places->len; j++)
            if (g_array_index(places, TlRange, j).end_ns >= self->pass->listed_from_ns)
                g_array_index(places, TlRange, n_kept++) = g_array_index(places, TlRange, j);
        g_array_set_size(places, n_kept);
    }
}

static void add_all(TlFinder *self, const TlFinder *other)
{
    self->has_doubt |= other->has_doubt;
    for (guint i = 0; other->findings != NULL && i < other->findings->len; i++)
        tl_finder_add_sum(self, g_array_index(other->findings, TlFinding, i));
}

static void run_leg(TlSearch search, TlFinder *finder, Checkpoint *from, int64_t settled_ns)
{
    search.finder = finder;
    search.settled_ns = settled_ns;
    search.place = from->place;
    search.sampler = &from->sampler;
    search.func(&search);
}

void tl_finder_search(TlFinder *self, TlSearch search)
{
    g_assert(search.place_size <= TL_SEARCH_MOST_PLACE_SIZE);
    TlCheckpointRequest request = { search.func,        search.subject,
                                    search.n_steps,     { search.premises[0], search.premises[1] },
                                    sizeof(Checkpoint), clear_checkpoint };
    Checkpoint *checkpoint = tl_pass_get_checkpoint(self->pass, &request);
    Checkpoint copy = { 0 };
    if (checkpoint != NULL) {
        TlFinder *settled = &checkpoint->finder;
        settled->pass = self->pass;
        settled->snapshot = self->snapshot;
        settled->timings = self->timings;
        drop_unlisted_places(settled);
        run_leg(search, settled, checkpoint, self->pass->settled_ns);
        g_clear_pointer(&settled->preemptions, g_hash_table_unref);
        add_all(self, settled);
        copy = *checkpoint;
    }
    run_leg(search, self, &copy, TL_TIME_MAX);
}

void tl_search_sample(TlSearch *self, TlSampling sampling)
{
    sampling.snapshot = self->finder->snapshot;
    sampling.progress = self->finder->pass->progress;
    sampling.data = self;
    if (self->settled_ns < TL_TIME_MAX)
        tl_sampler_advance(self->sampler, &sampling, self->settled_ns);
    else
        tl_sampler_finish(*self->sampler, &sampling);
}

const void *tl_search_next_item(TlSearch *self, const TlColumn *column, size_t item_size)
{
    size_t *n_passed = self->place;
    const int64_t *item = *n_passed < column->length ? tl_column_get_item(column, item_size, *n_passed) : NULL;
    if (item == NULL || !tl_search_is_settled(self, *item) || !tl_pass_keep_going(self->finder->pass))
        return NULL;
    ++*n_passed;
    return item;
}

#include "tl-finder.h"

#include <string.h>

static void clear_finding(void *finding)
{
    g_free(((TlFinding *)finding)->summary);
    g_array_unref(((TlFinding *)finding)->places);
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

/* Adds @count occurrences, the worst of which is @like, at @n_places places. Returns as tl_finder_report() does. */
static TlFinding *add(TlFinder *self, const TlFinding *like, uint64_t count, const TlRange *places, size_t n_places)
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
    TlFinding *finding = &g_array_index(self->findings, TlFinding, index - 1);
    g_array_append_vals(finding->places, places, MIN(n_places, TL_FINDING_MOST_PLACES - finding->places->len));
    bool is_worst = finding->count == 0 ||
                    (like->is_guess == finding->is_guess ? like->weight > finding->weight : finding->is_guess);
    finding->count += count;
    if (!is_worst)
        return NULL;
    finding->is_guess = like->is_guess;
    finding->range = like->range;
    finding->weight = like->weight;
    return finding;
}

TlFinding *tl_finder_report(TlFinder *self, TlFinding like)
{
    like.range = tl_range_clip(like.range, self->snapshot->range);
    return add(self, &like, 1, &like.range, like.range.end_ns >= self->pass->listed_from_ns);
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
    for (guint i = 0; other->findings != NULL && i < other->findings->len; i++) {
        const TlFinding *each = &g_array_index(other->findings, TlFinding, i);
        TlFinding *finding = add(self, each, each->count, (const void *)each->places->data, each->places->len);
        if (finding != NULL)
            tl_finding_say(finding, "%s", each->summary);
    }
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

#include "tl-kept-stages.h"

#include "tl-analysis-private.h"

#include <string.h>

typedef void (*StoreFunc)(GArray **list, TlStore *store, const TlSnapshot *snapshot);

static bool can_be_kept(const TlPass *pass)
{
    return pass->snapshot->cache_name != NULL && pass->range == NULL && !pass->is_for_verdicts &&
           pass->listed_from_ns == TL_TIME_MIN;
}

/* Here and below, @name is NULL for what cannot be kept. */
static GArray *recall(const TlPass *pass, const char *name, StoreFunc func)
{
    g_autoptr(TlStore) store = name != NULL ? tl_store_new_for_restoring(name) : NULL;
    GArray *list = NULL;
    if (store != NULL)
        func(&list, store, pass->snapshot);
    return list;
}

/* Returns @list. */
static GArray *keep(const TlPass *pass, const char *name, StoreFunc func, GArray *list)
{
    g_autoptr(TlStore) store =
        name != NULL && !tl_progress_is_cancelled(pass->progress) ? tl_store_new_for_saving(name, 0) : NULL;
    if (store != NULL) {
        func(&list, store, pass->snapshot);
        tl_store_commit(store, false);
    }
    return list;
}

GArray *tl_kept_timing_list(const TlPass *pass)
{
    g_autofree char *name = can_be_kept(pass) ? g_strconcat(pass->snapshot->cache_name, ".timing", NULL) : NULL;
    GArray *timings = recall(pass, name, tl_timings_store);
    return timings != NULL ? timings : keep(pass, name, tl_timings_store, tl_timing_list(pass));
}

static bool has_rule_on_regions(const GArray *rules)
{
    for (guint i = 0; rules != NULL && i < rules->len; i++)
        if (g_array_index(rules, TlRule, i).subject_kind == TL_ENTITY_REGION ||
            g_array_index(rules, TlRule, i).from != NULL)
            return true;
    return false;
}

GArray *tl_kept_regions_list(const TlPass *pass, const GArray *rules)
{
    g_autofree char *name = can_be_kept(pass) && !has_rule_on_regions(rules)
                                ? g_strconcat(pass->snapshot->cache_name, ".regions", NULL)
                                : NULL;
    GArray *regions = recall(pass, name, tl_regions_store);
    return regions != NULL ? regions : keep(pass, name, tl_regions_store, tl_regions_list(pass, rules));
}

/* Their sentences have the names that are shown. */
static char *dup_findings_name(const TlSnapshot *snapshot)
{
    g_autoptr(GChecksum) names = g_checksum_new(G_CHECKSUM_SHA256);
    for (TlEntityId id = 0; id < snapshot->n_entities; id++) {
        const char *name = snapshot->entities[id].name;
        g_checksum_update(names, (const guchar *)name, (gssize)strlen(name) + 1);
    }
    return g_strdup_printf("%s.findings-%.32s", snapshot->cache_name, g_checksum_get_string(names));
}

GArray *tl_kept_findings_list(const TlPass *pass, const GArray *timings)
{
    g_autofree char *name = can_be_kept(pass) ? dup_findings_name(pass->snapshot) : NULL;
    GArray *findings = recall(pass, name, tl_findings_store);
    return findings != NULL ? findings : keep(pass, name, tl_findings_store, tl_findings_list(pass, timings));
}

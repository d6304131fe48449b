#include "tl-cached-load.h"

#include "tl-cache.h"
#include "tl-option-list.h"
#include "tl-stamps.h"

#include <glib/gi18n.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The stamps of the files that are named, the places of all, their stamps, and an archive's members. */
#define PREMISES "(s@a(uayay)s^as)"

enum {
    /* A trace is kept from either on. That many events take longer to analyse than to load. */
    LEAST_LOAD_US = 1500000,
    LEAST_EVENTS = 10000000,
    NAME_SIZE = 32,
    NICENESS = 5,
    PROGRESS_PERIOD_US = 40000,
};

struct TlCachedLoad {
    const TlLoad *load;
    TlInputs *inputs;
    char *key;
    GVariant *named_places;
    char *named_digest; /* NULL if their stamps prove nothing */
    int64_t start_ns, start_us, next_progress_us;
    unsigned n_mishaps;
};

static GMutex lock;
static GCond changed;
static unsigned n_writing;

static void add_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)(text != NULL ? "=" : "-"), 1);
    if (text != NULL)
        g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void add_path(GChecksum *sum, const char *path)
{
    g_autofree char *absolute = path != NULL ? g_canonicalize_filename(path, NULL) : NULL;
    add_text(sum, absolute);
}

/* Warnings and findings are kept as sentences. The translation of "" names its catalogue, and is "" without one. */
static void add_language(GChecksum *sum)
{
    const char *no_message = "";
    add_text(sum, dgettext(GETTEXT_PACKAGE, no_message));
    add_text(sum, dgettext("libc", no_message));
    g_autofree char *number = g_strdup_printf("%'.1f", 1234567.5);
    add_text(sum, number);
}

static char *dup_key(const TlLoad *load)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    add_text(sum, tl_edition);
    add_language(sum);
    add_path(sum, load->path);
    for (const TlOptionInfo *option = tl_option_list(); option->name != NULL; option++)
        (option->kind == TL_OPTION_FILE ? add_path : add_text)(sum, tl_options_get(load->options, option->name));
    return g_strndup(g_checksum_get_string(sum), NAME_SIZE);
}

/* Neighbours that are not read have their say in how the parts join and end, and in which format is chosen. */
static char *dup_named_digest(GVariant *places, const TlParts *parts, const TlFormat *opener)
{
    g_autofree char *stamps = tl_stamps_dup_digest(places, INT64_MAX);
    if (stamps == NULL)
        return NULL;
    g_autofree char *unproven = g_filename_display_basename(parts->unproven_path != NULL ? parts->unproven_path : "");
    GString *text = g_string_new(stamps);
    g_string_append_printf(text, " %d %d %s %s", parts->ending, parts->goes_on_unread,
                           opener != NULL ? opener->name : "", unproven);
    for (guint i = 0; i < parts->files->len; i++)
        g_string_append_printf(text, " %" G_GUINT64_FORMAT " %d", tl_parts_get(parts, i)->end,
                               tl_parts_get(parts, i)->follows_missing);
    return g_string_free(text, FALSE);
}

TlCachedLoad *tl_cached_load_new(const TlLoad *load, TlInputs *inputs, const TlParts *parts, const TlFormat *opener)
{
    if (load->caching == TL_CACHING_NONE || g_strcmp0(g_getenv("TRACELANE_CACHE"), "off") == 0 ||
        !tl_cache_read_settings().is_on)
        return NULL;
    TlCachedLoad self = { load,
                          inputs,
                          dup_key(load),
                          tl_inputs_dup_places(inputs),
                          .start_ns = tl_stamps_get_now_ns(),
                          .start_us = g_get_monotonic_time(),
                          .n_mishaps = tl_inputs_count_mishaps() };
    self.named_digest = dup_named_digest(self.named_places, parts, opener);
    return g_memdup2(&self, sizeof self);
}

void tl_cached_load_free(TlCachedLoad *self)
{
    g_free(self->key);
    g_variant_unref(self->named_places);
    g_free(self->named_digest);
    g_free(self);
}

/* Returns: (transfer full): @premises, or those that were stored. */
static GVariant *store_premises(GVariant *premises, TlStore *store)
{
    size_t size = premises != NULL ? g_variant_get_size(premises) : 0;
    const void *data = premises != NULL ? g_variant_get_data(premises) : NULL;
    tl_store_bytes(store, &size, sizeof size);
    tl_store_items(store, &data, size);
    return g_variant_ref_sink(g_variant_new_from_data(G_VARIANT_TYPE("(sa(uayay)sas)"), data, size, FALSE, NULL, NULL));
}

/* Recalling */

static bool keep_checking(void *data, double fraction)
{
    TlCachedLoad *self = data;
    if (self->load->progress != NULL && g_get_monotonic_time() >= self->next_progress_us) {
        self->next_progress_us = g_get_monotonic_time() + PROGRESS_PERIOD_US;
        self->load->progress(NULL, fraction, self->load->progress_data);
    }
    return !g_cancellable_is_cancelled(self->load->cancellable);
}

TlSnapshot *tl_cached_load_recall(TlCachedLoad *self)
{
    g_autoptr(TlStore) store = self->named_digest != NULL ? tl_store_new_for_restoring(self->key) : NULL;
    if (store == NULL)
        return NULL;
    g_autoptr(GVariant) premises = store_premises(NULL, store);
    g_autoptr(GVariant) places = NULL;
    g_autofree char *named_digest = NULL;
    g_autofree char *digest = NULL;
    g_auto(GStrv) members = NULL;
    g_variant_get(premises, PREMISES, &named_digest, &places, &digest, &members);
    g_autofree char *digest_now = tl_stamps_dup_digest(places, INT64_MAX);
    if (strcmp(named_digest, self->named_digest) != 0 || g_strcmp0(digest, digest_now) != 0) {
        tl_cache_forget(self->key);
        return NULL;
    }
    if (!tl_store_map_index(store, keep_checking, self))
        return NULL;
    tl_inputs_add_places(self->inputs, places);
    for (char **member = members; self->load->members != NULL && *member != NULL; member++)
        g_ptr_array_add(self->load->members, g_strdup(*member));
    return tl_snapshot_restore(store);
}

/* Keeping */

typedef struct {
    TlStore *store;
    TlSnapshot *snapshot;
    bool waits_for_disk;
} Writing;

static void *write_trace(void *data)
{
    Writing *self = data;
    tl_snapshot_save(self->snapshot, self->store);
    tl_store_commit(self->store, self->waits_for_disk);
    tl_store_free(self->store);
    tl_snapshot_unref(self->snapshot);
    g_free(self);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    n_writing--;
    g_cond_broadcast(&changed);
    return NULL;
}

/* On Linux a thread has a priority of its own. The window and the analysis come first. */
static void *write_trace_behind(void *writing)
{
    if (((const Writing *)writing)->waits_for_disk)
        setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + NICENESS);
    return write_trace(writing);
}

static void start_writing(Writing writing)
{
    g_mutex_lock(&lock);
    n_writing++;
    g_mutex_unlock(&lock);
    void *data = g_memdup2(&writing, sizeof writing);
    GThread *thread = g_thread_try_new("cache", write_trace_behind, data, NULL);
    if (thread != NULL)
        g_thread_unref(thread);
    else
        write_trace(data);
}

void tl_cached_load_wait_for_all(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    while (n_writing > 0)
        g_cond_wait(&changed, &lock);
}

static bool is_worth_keeping(const TlCachedLoad *self, const TlSnapshot *snapshot)
{
    return snapshot->events.length >= LEAST_EVENTS || g_get_monotonic_time() - self->start_us >= LEAST_LOAD_US ||
           g_strcmp0(g_getenv("TRACELANE_CACHE"), "always") == 0;
}

/* A file's times may be from a server's clock, so those that were named are also held against their earlier stamps. */
static bool has_stood_still(const TlCachedLoad *self)
{
    g_autofree char *stamps = tl_stamps_dup_digest(self->named_places, self->start_ns);
    return stamps != NULL && self->named_digest != NULL && g_str_has_prefix(self->named_digest, stamps);
}

void tl_cached_load_keep(TlCachedLoad *self, TlSnapshot *snapshot, const GPtrArray *members)
{
    if (!is_worth_keeping(self, snapshot) || g_cancellable_is_cancelled(self->load->cancellable) ||
        tl_inputs_count_mishaps() != self->n_mishaps || !has_stood_still(self))
        return;
    g_autoptr(GVariant) places = tl_inputs_dup_places(self->inputs);
    g_autofree char *digest = tl_stamps_dup_digest(places, self->start_ns);
    if (digest == NULL)
        return;
    tl_cache_forget(self->key);
    TlStore *store = tl_store_new_for_saving(self->key, tl_arena_get_size(snapshot->arena));
    if (store == NULL)
        return;
    g_autofree const char **names = g_new0(const char *, members->len + 1);
    for (guint i = 0; i < members->len; i++)
        names[i] = members->pdata[i];
    g_autoptr(GVariant) premises =
        g_variant_ref_sink(g_variant_new(PREMISES, self->named_digest, places, digest, names));
    g_variant_unref(store_premises(premises, store));

    g_autofree char *contents =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, g_variant_get_data(premises), g_variant_get_size(premises));
    g_autofree char *name = g_strdup_printf("%s.%.*s", self->key, NAME_SIZE, contents);
    snapshot->cache_name = memcpy(tl_arena_alloc(snapshot->arena, strlen(name) + 1), name, strlen(name));
    start_writing((Writing){ store, tl_snapshot_ref(snapshot), self->load->caching == TL_CACHING_AT_LEISURE });
}

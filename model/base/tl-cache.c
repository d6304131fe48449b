#include "tl-cache.h"

#include "tl-sink.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define GROUP "cache"

enum {
    VERSION = 1,
    DEFAULT_GIGABYTES = 40, /* a billion events take up to 31 */
    ABANDONED_S = 120,
};

/* Settings */

static char *dup_settings_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "tracelane", "cache.ini", NULL);
}

/* Someone who has edited the line "on" may well have meant to keep traces off the disk, so only "true" counts. */
TlCacheSettings tl_cache_read_settings(void)
{
    g_autofree char *path = dup_settings_path();
    g_autoptr(GKeyFile) file = g_key_file_new();
    bool is_read = g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
    uint64_t limit_bytes = is_read ? g_key_file_get_uint64(file, GROUP, "limit-bytes", NULL) : 0;
    return (TlCacheSettings){
        is_read ? g_key_file_get_boolean(file, GROUP, "on", NULL) : !g_file_test(path, G_FILE_TEST_EXISTS),
        limit_bytes > 0 ? MIN(limit_bytes, INT64_MAX) : DEFAULT_GIGABYTES * TL_CACHE_GIGABYTE,
    };
}

bool tl_cache_write_settings(TlCacheSettings settings, GError **error)
{
    g_autofree char *path = dup_settings_path();
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_set_integer(file, GROUP, "version", VERSION);
    g_key_file_set_boolean(file, GROUP, "on", settings.is_on);
    g_key_file_set_uint64(file, GROUP, "limit-bytes", settings.limit_bytes);
    g_autofree char *text = g_key_file_to_data(file, NULL, NULL);
    g_mkdir_with_parents(folder, 0700);
    if (!tl_sink_save_own(path, text, strlen(text), error)) {
        g_autofree char *name = g_filename_display_name(path);
        g_prefix_error(error, _("Could not write “%s”: "), name);
        return false;
    }
    tl_cache_make_room("", 0);
    return settings.is_on || tl_cache_clear(error);
}

/* The folder */

char *tl_cache_dup_folder(void)
{
    return g_build_filename(g_get_user_cache_dir(), "tracelane", "traces", NULL);
}

int tl_cache_open_folder(bool creates)
{
    g_autofree char *path = tl_cache_dup_folder();
    if (creates)
        g_mkdir_with_parents(path, 0700);
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || (fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
                   ((status.st_mode & 077) == 0 || fchmod(fd, 0700) == 0)))
        return fd;
    close(fd);
    return -1;
}

typedef struct {
    GPtrArray *names;
    uint64_t bytes;
    int64_t used_ns;
    bool has_head; /* which is written last */
} Entry;

typedef struct {
    DIR *folder; /* or NULL */
    GHashTable *by_key;
} Listing;

static void free_entry(void *entry)
{
    g_ptr_array_unref(((Entry *)entry)->names);
    g_free(entry);
}

static void clear_listing(Listing *self)
{
    g_clear_pointer(&self->folder, closedir);
    g_hash_table_unref(self->by_key);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, clear_listing)

static Entry *get_entry(const Listing *self, const char *name)
{
    g_autofree char *key = g_strndup(name, strcspn(name, "."));
    Entry *entry = g_hash_table_lookup(self->by_key, key);
    if (entry == NULL) {
        entry = g_memdup2(&(Entry){ g_ptr_array_new_with_free_func(g_free) }, sizeof *entry);
        g_hash_table_insert(self->by_key, g_steal_pointer(&key), entry);
    }
    return entry;
}

static Listing list(void)
{
    int fd = tl_cache_open_folder(false);
    Listing self = { fd >= 0 ? fdopendir(fd) : NULL,
                     g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry) };
    for (const struct dirent *file; self.folder != NULL && (file = readdir(self.folder)) != NULL;) {
        struct stat status;
        if (fstatat(fd, file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || S_ISDIR(status.st_mode))
            continue;
        Entry *entry = get_entry(&self, file->d_name);
        g_ptr_array_add(entry->names, g_strdup(file->d_name));
        entry->bytes += status.st_size;
        entry->used_ns = MAX(entry->used_ns, status.st_ctim.tv_sec * INT64_C(1000000000) + status.st_ctim.tv_nsec);
        entry->has_head |= g_strcmp0(strchr(file->d_name, '.'), ".head") == 0;
    }
    return self;
}

/* Returns an errno, or 0. A program that has a file open or mapped goes on with it. */
static int delete_entry(const Listing *listing, const Entry *entry)
{
    int failure = 0;
    for (guint i = 0; listing->folder != NULL && i < entry->names->len; i++)
        if (unlinkat(dirfd(listing->folder), entry->names->pdata[i], 0) != 0 && errno != ENOENT)
            failure = errno;
    return failure;
}

TlCacheUsage tl_cache_measure(void)
{
    g_auto(Listing) listing = list();
    g_autoptr(GList) entries = g_hash_table_get_values(listing.by_key);
    TlCacheUsage usage = { 0 };
    for (const GList *link = entries; link != NULL; link = link->next) {
        usage.n_traces += ((const Entry *)link->data)->has_head;
        usage.bytes += ((const Entry *)link->data)->bytes;
    }
    return usage;
}

bool tl_cache_clear(GError **error)
{
    g_auto(Listing) listing = list();
    g_autoptr(GList) entries = g_hash_table_get_values(listing.by_key);
    int failure = 0;
    for (const GList *link = entries; link != NULL; link = link->next) {
        int result = delete_entry(&listing, link->data);
        failure = result != 0 ? result : failure;
    }
    if (failure != 0)
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(failure), _("The cache could not be cleared: %s."),
                    g_strerror(failure));
    return failure == 0;
}

void tl_cache_forget(const char *name)
{
    g_auto(Listing) listing = list();
    delete_entry(&listing, get_entry(&listing, name));
}

static int compare_uses(const void *a, const void *b)
{
    const Entry *first = a, *second = b;
    return (first->used_ns > second->used_ns) - (first->used_ns < second->used_ns);
}

/* By a program that was ended while it wrote. */
static bool is_abandoned(const Entry *entry)
{
    return !entry->has_head && entry->used_ns / 1000000000 < g_get_real_time() / G_USEC_PER_SEC - ABANDONED_S;
}

bool tl_cache_make_room(const char *name, uint64_t bytes)
{
    g_auto(Listing) listing = list();
    struct statvfs disk;
    if (listing.folder == NULL || fstatvfs(dirfd(listing.folder), &disk) != 0)
        return false;
    const Entry *own = get_entry(&listing, name);
    g_autoptr(GList) entries = g_list_sort(g_hash_table_get_values(listing.by_key), compare_uses);
    uint64_t total = 0;
    for (const GList *link = entries; link != NULL; link = link->next)
        total += ((const Entry *)link->data)->bytes;
    TlCacheSettings settings = tl_cache_read_settings();
    uint64_t most = MIN(settings.limit_bytes, ((uint64_t)disk.f_bavail * disk.f_frsize + total) / 2);
    bool fits = settings.is_on && own->bytes + bytes <= most;
    for (const GList *link = entries; link != NULL; link = link->next) {
        const Entry *entry = link->data;
        if (entry != own && (total + (fits ? bytes : 0) > most || is_abandoned(entry)) &&
            delete_entry(&listing, entry) == 0)
            total -= entry->bytes;
    }
    return fits && total + bytes <= most;
}

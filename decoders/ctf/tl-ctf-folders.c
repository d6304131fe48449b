#include "tl-ctf-folders.h"

#include "tl-ctf-file.h"
#include "tl-ctf-metadata.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_DEPTH = 12, /* a relay daemon’s HOST/SESSION/archives/CHUNK/ust/uid/1000/64-bit is 8 */
    MAX_ENTRIES = 200000,
};

typedef struct {
    GHashTable *seen; /* "DEVICE:INODE" of each folder, since links may lead in circles */
    size_t n_entries;
} Search;

bool tl_ctf_file_has_packets(const char *path)
{
    uint32_t magic = 0;
    tl_ctf_read_start(path, &magic, sizeof magic);
    return magic == TL_CTF_PACKET_MAGIC || magic == GUINT32_SWAP_LE_BE(TL_CTF_PACKET_MAGIC);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *tl_ctf_folder_list_streams(const char *path)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    for (const char *name; entries != NULL && names->len < MAX_ENTRIES && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        if (name[0] != '.' && strcmp(name, TL_CTF_METADATA) != 0 && g_file_test(file, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, compare_names);
    return names;
}

bool tl_ctf_folder_has_packets(const char *path)
{
    g_autoptr(GPtrArray) names = tl_ctf_folder_list_streams(path);
    for (size_t i = 0; i < names->len; i++) {
        g_autofree char *file = g_build_filename(path, names->pdata[i], NULL);
        if (tl_ctf_file_has_packets(file))
            return true;
    }
    return false;
}

bool tl_ctf_folder_is_trace(const char *path)
{
    TlCtfMetadataKind kind = tl_ctf_metadata_classify(path);
    return kind != TL_CTF_METADATA_ABSENT && (kind != TL_CTF_METADATA_FOREIGN || tl_ctf_folder_has_packets(path));
}

char *tl_ctf_folder_dup_file_name(const TlCtfFolder *self, const char *file)
{
    g_autofree char *name = g_build_filename(self->name, file, NULL);
    return g_filename_display_name(name);
}

static void remove_copy(const char *copy)
{
    g_autoptr(GDir) entries = g_dir_open(copy, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *path = g_build_filename(copy, name, NULL);
        unlink(path);
    }
    rmdir(copy);
}

static void free_folder(void *data)
{
    TlCtfFolder *self = data;
    if (self->copy != NULL)
        remove_copy(self->copy);
    g_ptr_array_unref(self->cut_files);
    g_free(self->copy);
    g_free(self->path);
    g_free(self->name);
    g_free(self);
}

static TlCtfFolder *make_folder(const char *path, const char *name)
{
    TlCtfFolder *self = g_new(TlCtfFolder, 1);
    *self = (TlCtfFolder){ g_strdup(path), g_strdup(name), .cut_files = g_ptr_array_new_with_free_func(g_free) };
    return self;
}

static bool is_new_folder(Search *self, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
           g_hash_table_add(self->seen,
                            g_strdup_printf("%" PRIu64 ":%" PRIu64, (uint64_t)status.st_dev, (uint64_t)status.st_ino));
}

/* Adds the names of what may be folders. */
static void list_below(Search *self, const char *path, const char *name, GPtrArray *names)
{
    DIR *entries = opendir(path);
    if (entries == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(entries)) != NULL && ++self->n_entries <= MAX_ENTRIES;)
        if (entry->d_name[0] != '.' && entry->d_type != DT_REG)
            g_ptr_array_add(names, g_build_filename(name, entry->d_name, NULL));
    closedir(entries);
}

GPtrArray *tl_ctf_folders_find(const char *root, size_t limit, bool *is_complete)
{
    GPtrArray *folders = g_ptr_array_new_with_free_func(free_folder);
    g_autofree char *real_root = realpath(root, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) level = g_ptr_array_new_with_free_func(g_free);
    Search search = { seen };
    if (real_root != NULL)
        g_ptr_array_add(level, g_strdup(""));

    for (unsigned depth = 0; depth <= MAX_DEPTH && level->len > 0; depth++) {
        g_autoptr(GPtrArray) names = level;
        level = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_sort(names, compare_names);
        for (size_t i = 0; i < names->len && folders->len < limit; i++) {
            g_autofree char *path = g_build_filename(real_root, names->pdata[i], NULL);
            if (!is_new_folder(&search, path))
                continue;
            if (tl_ctf_folder_is_trace(path))
                g_ptr_array_add(folders, make_folder(path, names->pdata[i]));
            list_below(&search, path, names->pdata[i], level);
        }
    }
    if (is_complete != NULL)
        *is_complete = level->len == 0 && search.n_entries <= MAX_ENTRIES;
    return folders;
}

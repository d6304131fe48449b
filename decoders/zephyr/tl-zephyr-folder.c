#include "tl-zephyr-folder.h"

#include "tl-file-range.h"
#include "tl-zephyr-calls.h"
#include "tl-zephyr-packets.h"
#include "tl-zephyr-stream.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#define USUAL_NAME "channel0_0"

enum {
    PIECE_SIZE = 256 << 10,
    MOST_FILES = 4096,
    MOST_DEPTH = 4,
};

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Returns: (transfer full): the paths of what passes @test, but for the metadata and what is hidden. */
static GPtrArray *list(const char *folder, GFileTest test)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries != NULL && paths->len < MOST_FILES && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (name[0] != '.' && strcmp(name, TL_ZEPHYR_METADATA) != 0 && g_file_test(path, test))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* A folder that holds no trace itself stands for its only subfolder. */
static char *dup_folder(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return g_path_get_dirname(path);
    char *folder = g_strdup(path);
    for (int depth = 0; depth < MOST_DEPTH && !has_file(folder, TL_ZEPHYR_METADATA) && !has_file(folder, USUAL_NAME);
         depth++) {
        g_autoptr(GPtrArray) below = list(folder, G_FILE_TEST_IS_DIR);
        if (below->len != 1)
            break;
        g_free(folder);
        folder = g_ptr_array_steal_index(below, 0);
    }
    return folder;
}

static bool is_stream(const char *path)
{
    g_autoptr(GBytes) head = tl_file_read_range(path, 0, PIECE_SIZE);
    size_t size;
    const uint8_t *data = g_bytes_get_data(head, &size);
    return tl_zephyr_stream_probe(&(TlHead){ data, size, true, size < PIECE_SIZE }) > TL_MATCH_NONE;
}

static bool names_whole(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_file_test(path, G_FILE_TEST_IS_DIR) || strcmp(name, TL_ZEPHYR_METADATA) == 0;
}

int tl_zephyr_folder_probe(const char *path)
{
    g_autofree char *folder = dup_folder(path);
    g_autoptr(TlZephyrMetadata) metadata = tl_zephyr_metadata_read(folder);
    if (metadata != NULL) /* any file beside it may be a stream, unless it is surely something else */
        return names_whole(path) || metadata->form == TL_ZEPHYR_PACKETS ? TL_MATCH_SURE : TL_MATCH_LIKELY + 1;
    g_autofree char *usual = g_build_filename(folder, USUAL_NAME, NULL);
    return names_whole(path) && !has_file(folder, TL_ZEPHYR_METADATA) && is_stream(usual) ? TL_MATCH_SURE
                                                                                          : TL_MATCH_NONE;
}

static uint64_t get_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

/* Of the files that look like streams, or else of all, the largest. */
static const char *choose_file(const GPtrArray *paths, TlZephyrForm form, TlBuilder *builder)
{
    g_autoptr(GPtrArray) streams = g_ptr_array_new();
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GBytes) first = tl_file_read_range(paths->pdata[i], 0, 1);
        const uint8_t *id = g_bytes_get_data(first, NULL);
        if (g_bytes_get_size(first) > 0 && (form == TL_ZEPHYR_CALLS ? *id < '\t' : is_stream(paths->pdata[i])))
            g_ptr_array_add(streams, paths->pdata[i]);
    }
    const GPtrArray *choices = streams->len > 0 ? streams : paths;
    const char *largest = choices->pdata[0];
    for (guint i = 1; i < choices->len; i++)
        largest = get_size(choices->pdata[i]) > get_size(largest) ? choices->pdata[i] : largest;
    if (streams->len > 1)
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The folder holds several streams, and only the largest is shown. Open the file that you "
                           "want."));
    return largest;
}

static bool read_stream(TlDecoding *decoding, const char *path, GError **error)
{
    void *stream = tl_zephyr_stream_new_for_file(decoding, path);
    uint64_t size = get_size(path), offset = 0;
    bool goes_on = true;
    for (size_t n_read = 1; goes_on && n_read > 0; offset += n_read) {
        g_autoptr(GBytes) piece = tl_file_read_range(path, offset, PIECE_SIZE);
        const uint8_t *data = g_bytes_get_data(piece, &n_read);
        goes_on = tl_zephyr_stream_feed(stream, data, n_read, error) &&
                  tl_decoding_keep_going(decoding, (double)offset / (double)MAX(size, 1), error);
    }
    goes_on = goes_on && tl_zephyr_stream_finish(stream, error);
    tl_zephyr_stream_free(stream);
    /* Only the loader knows a capture's other files and its list of gaps. */
    g_autofree char *label = g_strconcat(path, ".label", NULL);
    g_autofree char *gaps = g_strconcat(path, ".gaps", NULL);
    if (offset < size || decoding->begins_at_seam || decoding->has_silence_mark || get_size(label) + get_size(gaps) > 0)
        tl_builder_doubt(decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("Some of this recording cannot be read through its folder. Open the stream’s own file."));
    return goes_on;
}

bool tl_zephyr_folder_open(TlDecoding *decoding, const char *path, GError **error)
{
    g_autofree char *folder = dup_folder(path);
    g_autoptr(TlZephyrMetadata) metadata = tl_zephyr_metadata_read(folder);
    g_autoptr(GPtrArray) paths = list(folder, G_FILE_TEST_IS_REGULAR);
    TlZephyrForm form = metadata != NULL ? metadata->form : TL_ZEPHYR_BARE;
    tl_inputs_add_members(decoding->inputs, folder, "*");
    if (form == TL_ZEPHYR_PACKETS)
        return tl_zephyr_read_packets(decoding, metadata, paths, error);
    if (paths->len == 0)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The folder holds Zephyr’s “metadata”, but no stream. Copy the recording into it."));
    const char *file = names_whole(path) ? choose_file(paths, form, decoding->builder) : path;
    return form == TL_ZEPHYR_CALLS ? tl_zephyr_read_calls(decoding, metadata, file, error)
                                   : read_stream(decoding, file, error);
}

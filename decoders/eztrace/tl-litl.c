#include "tl-litl.h"

#include "tl-ez-folder.h"
#include "tl-heap.h"
#include "tl-litl-events.h"
#include "tl-text.h"

#include <glib/gi18n.h>

#define RANK_INFIX "_eztrace_log_rank_"

enum {
    MAX_OPEN_FILES = 128,
    BUFFERS_SIZE = 32 << 20, /* shared among all threads, within these bounds for each */
    MIN_BUFFER_SIZE = 128,
    MAX_BUFFER_SIZE = 16 << 10,
    RECORDS_PER_CHECK = 4096,
};

/* Which files */

/* Where the number begins in a path that ends in "_eztrace_log_rank_N", or NULL. */
static const char *find_rank(const char *path)
{
    const char *infix = g_strrstr(path, RANK_INFIX);
    const char *rank = infix != NULL ? infix + strlen(RANK_INFIX) : "";
    return rank[0] != '\0' && rank[strspn(rank, "0123456789")] == '\0' ? rank : NULL;
}

/* With a @stem, the path must be that and a number. */
static bool is_rank_file(const char *path, const void *stem)
{
    const char *rank = find_rank(path);
    return rank != NULL && (stem == NULL || (g_str_has_prefix(path, stem) && rank == path + strlen(stem))) &&
           g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static int compare_ranks(const void *a, const void *b)
{
    const char *first = *(const char *const *)a;
    const char *second = *(const char *const *)b;
    uint64_t first_rank = g_ascii_strtoull(find_rank(first), NULL, 10);
    uint64_t second_rank = g_ascii_strtoull(find_rank(second), NULL, 10);
    return first_rank != second_rank ? (first_rank < second_rank ? -1 : 1) : tl_text_compare_naturally(first, second);
}

static GPtrArray *list_ranks(const char *folder, const char *stem)
{
    GPtrArray *paths = tl_ez_folder_list(folder, is_rank_file, stem);
    g_ptr_array_sort(paths, compare_ranks);
    return paths;
}

/* The files whose names differ from this one’s only in the rank, itself included. */
static GPtrArray *list_siblings(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    const char *rank = find_rank(name);
    if (rank == NULL)
        return g_ptr_array_new_with_free_func(g_free);
    name[rank - name] = '\0';
    g_autofree char *stem = g_build_filename(folder, name, NULL);
    return list_ranks(folder, stem);
}

static GPtrArray *choose_files(TlDecoding *decoding, const char *path)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return list_ranks(path, NULL);

    GPtrArray *paths = list_siblings(path);
    if (paths->len > 1 && tl_options_get(decoding->options, "siblings") != NULL)
        return paths;
    if (paths->len > 1) {
        g_autofree char *message =
            g_strdup_printf(ngettext("This is one process of a run; %u more lies in the same folder.",
                                     "This is one process of a run; %u more lie in the same folder.", paths->len - 1),
                            paths->len - 1);
        tl_builder_offer(decoding->builder, "siblings", message, "");
    }
    g_ptr_array_set_size(paths, 0);
    g_ptr_array_add(paths, g_strdup(path));
    return paths;
}

/* Returns: (transfer full): the files that can be read, or NULL with the first one’s error if none can. */
static GPtrArray *open_files(TlBuilder *builder, const GPtrArray *paths, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)tl_litl_file_free);
    g_autoptr(GError) first_failure = NULL;
    for (size_t i = 0; i < paths->len; i++) {
        g_autoptr(GError) failure = NULL;
        TlLitlFile *file = tl_litl_file_open(paths->pdata[i], &failure);
        if (file != NULL) {
            g_ptr_array_add(files, file);
            if (files->len > MAX_OPEN_FILES)
                tl_litl_file_release(file);
            continue;
        }
        g_autofree char *name = g_filename_display_basename(paths->pdata[i]);
        g_autofree char *message = g_strdup_printf(_("“%s” is left out. %s"), name, failure->message);
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE, message);
        if (first_failure == NULL)
            first_failure = g_steal_pointer(&failure);
    }
    if (files->len > 0)
        return g_steal_pointer(&files);
    g_propagate_error(error, g_steal_pointer(&first_failure));
    return NULL;
}

/* Reading them */

static void describe(TlEzRun *run, const TlLitlFile *file)
{
    g_autofree char *producer =
        g_strdup_printf(_("EZTrace 1 with LiTL %s, %u-bit"), file->version, (unsigned)file->layout.word_size * 8);
    g_autofree char *system = g_strndup(file->host, strcspn(file->host, " "));
    tl_builder_set_system(run->builder, system);
    tl_builder_set_property(run->builder, "producer", _("Producer"), producer);
    tl_builder_set_property(run->builder, "host", _("Host"), file->host);
    tl_ez_run_remark_on_cpus(run, _("EZTrace did not record which CPU each thread ran on."));
    run->clock = g_strdup(file->layout.word_size == 4
                              ? _("The host’s clock, in 32 bits: a thread’s silence of over 4.295 s appears shorter.")
                              : _("The host’s clock, in nanoseconds."));
}

/* Returns: (transfer container): the threads that have records, or NULL with @error set. */
static GPtrArray *start_threads(const GPtrArray *processes, GError **error)
{
    size_t n_entries = 1;
    for (size_t i = 0; i < processes->len; i++)
        n_entries += ((const TlLitlProcess *)processes->pdata[i])->entries->len;

    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (size_t i = 0; i < processes->len; i++) {
        TlLitlProcess *process = processes->pdata[i];
        if (!tl_litl_process_start(process, CLAMP(BUFFERS_SIZE / n_entries, MIN_BUFFER_SIZE, MAX_BUFFER_SIZE), error))
            return NULL;
        g_ptr_array_extend(threads, process->threads, NULL, NULL);
    }
    return g_steal_pointer(&threads);
}

static bool merge_threads(TlEzRun *run, const GPtrArray *threads, uint64_t total_size, GError **error)
{
    g_autoptr(TlLitlEvents) events = tl_litl_events_new(run);
    g_auto(TlHeap) heap = { 0 };
    for (size_t i = 0; i < threads->len; i++)
        tl_heap_add(&heap, (TlHeapItem){ ((const TlLitlThread *)threads->pdata[i])->time_ns, i });

    uint64_t size = 0;
    for (uint64_t n = 1; heap.length > 0; n++) {
        size_t index = heap.items[0].id;
        TlLitlThread *thread = threads->pdata[index];
        tl_litl_events_add(events, thread);
        size += thread->reader.record.size;
        if (tl_litl_thread_advance(thread))
            tl_heap_replace_first(&heap, (TlHeapItem){ thread->time_ns, index });
        else
            tl_heap_remove_first(&heap);
        if (n % RECORDS_PER_CHECK == 0 &&
            !tl_decoding_keep_going(run->decoding, (double)size / (double)total_size, error))
            return false;
    }
    return true;
}

static void doubt_missing_ranks(TlEzRun *run, const GPtrArray *processes)
{
    for (size_t i = 0; i < processes->len; i++) {
        if (((const TlLitlProcess *)processes->pdata[i])->n_ranks > processes->len) {
            tl_builder_doubt(run->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                             _("Some ranks of the run are missing. Open a folder that holds the files of all."));
            return;
        }
    }
}

static bool read_files(TlEzRun *run, const void *paths, GError **error)
{
    g_autoptr(GPtrArray) files = open_files(run->builder, paths, error);
    if (files == NULL)
        return false;
    describe(run, files->pdata[0]);

    g_autoptr(GPtrArray) processes = g_ptr_array_new_with_free_func((GDestroyNotify)tl_litl_process_free);
    uint64_t total_size = 0;
    for (size_t i = 0; i < files->len; i++) {
        TlLitlFile *file = files->pdata[i];
        total_size += file->size;
        for (size_t index = 0; index < file->layout.n_processes; index++) {
            g_ptr_array_add(processes, tl_litl_process_new(run, file, index));
            if (!tl_decoding_keep_going(run->decoding, 0, error))
                return false;
        }
    }

    g_autoptr(GPtrArray) threads = start_threads(processes, error);
    if (threads != NULL && threads->len == 0)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("No thread has a record: the file is truncated, or the program was killed before it wrote "
                           "any. Copy or record it again."));
    if (threads == NULL || !merge_threads(run, threads, total_size, error))
        return false;
    doubt_missing_ranks(run, processes);
    return true;
}

static int probe_path(const char *path)
{
    return tl_ez_folder_holds(path, is_rank_file, NULL) ? TL_MATCH_SURE : TL_MATCH_NONE;
}

static bool open_path(TlDecoding *decoding, const char *path, GError **error)
{
    g_autofree char *folder = g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(path) : g_path_get_dirname(path);
    tl_inputs_add_members(decoding->inputs, folder, "*" RANK_INFIX "*[0-9]");
    g_autoptr(GPtrArray) paths = choose_files(decoding, path);
    if (paths->len == 0)
        return tl_refuse(error, TL_DECODE_ERROR_UNRECOGNIZED,
                         _("The folder has no file whose name ends in “_eztrace_log_rank_” and a number. Open the LiTL "
                           "file itself."));
    return tl_ez_run_decode(decoding, read_files, paths, error);
}

const TlFormat tl_litl_format = {
    .name = "litl",
    .title = "EZTrace LiTL",
    .probe = tl_litl_file_probe,
    .probe_path = probe_path,
    .open = open_path,
};

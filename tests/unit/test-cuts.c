/* Cuts each small fixture at every byte, and loses every byte of a stream in turn.
 *
 * Slow builds, larger fixtures and formats that start the reader program take a sample of the places, unless
 * $TL_EVERY_BYTE is set. */
#include "tl-stats.h"
#include "tl-test.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MOST_SIZE = 20000,
    SMALL_SIZE = 3000,
    LARGE_STRIDE = 7,
    READER_STRIDE = 41,
};

static char *scratch;
static TlOptions *options;

static size_t get_stride(size_t usual)
{
    return g_getenv("TL_EVERY_BYTE") != NULL ? 1 : usual;
}

/* Names are left out, since they may come later. */
static guint64 hash_event(const TlSnapshot *snapshot, const TlEvent *event)
{
    const TlEventType *type = tl_snapshot_get_event_type(snapshot, event);
    guint64 hash = g_str_hash(type->name) * 31 + (guint64)event->time_ns;
    size_t field = 0;
    for (size_t i = 0; i < event->n_args; i++, field++) {
        while (field < type->n_fields && type->fields[field].format == TL_FIELD_TEXT)
            field++;
        if (field >= type->n_fields || type->fields[field].format != TL_FIELD_ENTITY)
            hash = hash * 1000003 + event->args[i];
    }
    return hash;
}

static GHashTable *count_events(const TlSnapshot *snapshot)
{
    GHashTable *counts = g_hash_table_new(NULL, NULL);
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, 0);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL;) {
        void *key = GSIZE_TO_POINTER(hash_event(snapshot, event));
        g_hash_table_insert(counts, key, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key)) + 1));
    }
    return counts;
}

static size_t count_invented(const TlSnapshot *part, GHashTable *whole_counts)
{
    g_autoptr(GHashTable) counts = count_events(part);
    size_t n_invented = 0;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, counts);
    for (void *key, *count; g_hash_table_iter_next(&iter, &key, &count);)
        n_invented += GPOINTER_TO_SIZE(count) > GPOINTER_TO_SIZE(g_hash_table_lookup(whole_counts, key));
    return n_invented;
}

/* Until the part's last instant, each CPU is busy for as long as in the whole. The end of a ring's file lies in the
 * middle of its time, though. */
static bool have_same_load(const TlSnapshot *part, const TlSnapshot *whole)
{
    if (part->cpus->len != 1 || whole->cpus->len != 1 || tl_spans_get_length(&part->losses) > 0 ||
        tl_test_find_warning(part, "wrapped around") != NULL)
        return true;
    int64_t busy_ns[2];
    const TlSnapshot *both[] = { part, whole };
    for (size_t i = 0; i < 2; i++)
        busy_ns[i] = tl_snapshot_sum_busy_time(both[i], g_array_index(both[i]->cpus, TlEntityId, 0), part->range);
    return busy_ns[0] == busy_ns[1];
}

static bool has_own_warning(const TlSnapshot *part, const TlSnapshot *whole)
{
    for (size_t i = 0; i < part->n_warnings; i++) {
        const TlWarning *same = tl_test_find_warning(whole, part->warnings[i].message);
        if (same == NULL || same->count < part->warnings[i].count)
            return true;
    }
    return false;
}

static void assert_refusal_explains(const GError *error)
{
    assert_true(error->domain == TL_DECODE_ERROR && strlen(error->message) > 30);
    assert_true(g_str_has_suffix(error->message, "."));
}

/* Opening it anew with O_TRUNC would make some file systems write it to disk each time. */
static void write_start(const char *path, const char *data, size_t size)
{
    FILE *file = fopen(path, "r+e");
    assert_true(file != NULL && fwrite(data, 1, size, file) == size && fclose(file) == 0);
    assert_int_equal(truncate(path, (off_t)size), 0);
}

/* A cut between two records looks like a shorter recording. So it may go unremarked, but only once for each length
 * of the trace; in text, once more for a line's last comma, its end and the next one's indent. A zero after a PSF or
 * SystemView record passes for padding. */
static void cut_file(const char *path, const char *trace, size_t stride)
{
    g_autofree char *data = NULL;
    size_t size;
    assert_true(g_file_get_contents(path, &data, &size, NULL));
    g_autoptr(TlSnapshot) whole = tl_load_run(&(TlLoad){ trace, options }, NULL);
    if (whole == NULL || size > MOST_SIZE || strstr(path, "/damaged-") != NULL) /* a cut can hide the other damage */
        return;
    g_autoptr(GHashTable) counts = count_events(whole);
    uint64_t silent_length = 0;
    for (size_t cut = 0; cut < size; cut += get_stride(size > SMALL_SIZE ? stride * LARGE_STRIDE : stride)) {
        g_autoptr(GError) error = NULL;
        write_start(path, data, cut);
        g_autoptr(TlSnapshot) part = tl_load_run(&(TlLoad){ trace, options }, &error);
        if (part == NULL) {
            assert_refusal_explains(error);
            continue;
        }
        size_t n_doubted = tl_test_find_warning(part, "last field may be cut short") != NULL;
        if (g_str_equal(whole->format, "systemview") && part->events.length <= 2)
            continue; /* a preamble's first two packets are those of a recorder that starts */
        if (count_invented(part, counts) > n_doubted || !have_same_load(part, whole))
            fail_msg("%s, cut at %zu, disagrees with the whole", path, cut);
        if (has_own_warning(part, whole) || part->events.length == whole->events.length)
            continue;
        size_t indent = 0;
        while (indent + 1 < cut && data[cut - 1 - indent] == ' ')
            indent++;
        bool may_be_silent = data[cut - 1] == '\0'
                                 ? g_str_has_suffix(path, ".psf") || g_str_equal(whole->format, "systemview")
                                 : strchr(",\r\n", data[cut - 1 - indent]) != NULL;
        if (part->events.length == silent_length && !may_be_silent)
            fail_msg("%s, cut at %zu, has no warning", path, cut);
        silent_length = part->events.length;
    }
    write_start(path, data, size);
}

static void cut_files(const char *pattern, bool are_parts, size_t stride)
{
    g_autofree char *full_pattern = g_build_filename(scratch, "fixtures", pattern, NULL);
    glob_t paths;
    assert_int_equal(glob(full_pattern, 0, NULL, &paths), 0);
    for (char **path = paths.gl_pathv; *path != NULL; path++) {
        g_autofree char *folder = g_path_get_dirname(*path);
        cut_file(*path, are_parts ? folder : *path, stride);
    }
    globfree(&paths);
}

TL_TEST(test_cut_psf)
{
    cut_files("*/*.psf", false, STRIDE);
}

TL_TEST(test_cut_snapshots)
{
    cut_files("snapshot/*.bin", false, STRIDE);
}

TL_TEST(test_cut_btf)
{
    cut_files("*/*.btf", false, STRIDE);
    cut_files("btf/*.bin", false, STRIDE);
}

TL_TEST(test_cut_ftrace)
{
    cut_files("ftrace/small*", false, STRIDE);
}

TL_TEST(test_cut_litl)
{
    cut_files("eztrace/*_rank_*", false, STRIDE);
    cut_files("eztrace/mpi-calls/*", true, STRIDE);
}

TL_TEST(test_cut_vads)
{
    cut_files("vads/*.vlog", false, STRIDE);
}

TL_TEST(test_cut_systemview)
{
    cut_files("*/*.SVDat", false, STRIDE);
    cut_files("systemview/*.bin", false, STRIDE);
}

TL_TEST(test_cut_zephyr)
{
    cut_files("zephyr/*.ctf", false, STRIDE);
    cut_files("zephyr/*/*", true, 7 * STRIDE);
}

TL_TEST(test_cut_otf2_and_ctf)
{
    cut_files("eztrace/otf2-sync/*.*", true, READER_STRIDE * STRIDE);
    cut_files("eztrace/otf2-sync/*/*", true, READER_STRIDE * STRIDE);
    cut_files("ctf/*/*", true, READER_STRIDE * STRIDE);
}

static void lose_bytes(const char *name)
{
    g_autoptr(GBytes) bytes = tl_test_read_fixture(name);
    size_t size;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    g_autoptr(TlSnapshot) whole = tl_test_decode_whole(data, size);
    g_autoptr(GHashTable) counts = count_events(whole);
    for (size_t place = 0; place < size; place += get_stride(STRIDE)) {
        g_autoptr(GByteArray) damaged = g_byte_array_append(g_byte_array_new(), data, size);
        g_byte_array_remove_index(damaged, place);
        g_autoptr(GError) error = NULL;
        g_autoptr(TlSnapshot) part = tl_test_decode(damaged->data, damaged->len, size, NULL, &error);
        if (part == NULL)
            assert_refusal_explains(error);
        else if (count_invented(part, counts) > 0 || part->n_warnings == 0)
            fail_msg("%s without byte %zu has an invented event or no warning", name, place);
    }
}

TL_TEST(test_a_lost_byte_invents_no_event)
{
    lose_bytes("psf/freertos-4.6.6-periodic.psf");
    lose_bytes("psf/freertos-4.11.1-messages.psf");
    lose_bytes("psf/zephyr-4.6.6-inversion.psf");
    lose_bytes("psf/zephyr-4.10.3-smp-64bit.psf");
}

int main(void)
{
    scratch = g_dir_make_tmp(NULL, NULL);
    g_autofree char *fixtures = tl_test_dup_fixture_path("");
    const char *copy[] = { "cp", "-r", "--no-preserve=mode", fixtures, scratch, NULL };
    g_spawn_sync(NULL, (char **)copy, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
    options = tl_options_new();
    tl_options_set(options, "tick-us", "1000", NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_cut_psf),          cmocka_unit_test(test_cut_snapshots),
        cmocka_unit_test(test_cut_btf),          cmocka_unit_test(test_cut_ftrace),
        cmocka_unit_test(test_cut_litl),         cmocka_unit_test(test_cut_vads),
        cmocka_unit_test(test_cut_systemview),   cmocka_unit_test(test_cut_zephyr),
        cmocka_unit_test(test_cut_otf2_and_ctf), cmocka_unit_test(test_a_lost_byte_invents_no_event),
    };
    int n_failed = cmocka_run_group_tests(tests, NULL, NULL);
    tl_test_remove_tree(scratch);
    return n_failed;
}

/* Traces large enough for the sorter's trust and for the arena's file, and snapshots that are read while they grow. */
#include "tl-test.h"

#include "tl-capture.h"
#include "tl-painter.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    N_JOBS = 60000,
    PERIOD_US = 100,
    COST_US = 30,
};

/* Three events a job. The job @late_job comes after the next one. */
static GString *make_text(int late_job)
{
    GString *text = g_string_new("#version 2.2.0\n#timeScale us\n");
    for (int i = 0; i < N_JOBS; i++) {
        int job = i == late_job ? i + 1 : i == late_job + 1 && late_job >= 0 ? late_job : i;
        g_string_append_printf(
            text, "%d,T%d,0,T,T%d,0,activate\n%d,Core_0,0,T,T%d,0,start\n%d,Core_0,0,T,T%d,0,terminate\n",
            job * PERIOD_US, job % 4, job % 4, job * PERIOD_US + 1, job % 4, job * PERIOD_US + 1 + COST_US, job % 4);
    }
    return text;
}

static char *dup_scratch_path(const char *name)
{
    return g_build_filename(g_get_user_cache_dir(), name, NULL);
}

static TlSnapshot *load_text(int late_job, TlLoad load)
{
    g_autoptr(GString) text = make_text(late_job);
    g_autofree char *path = dup_scratch_path("trace");
    assert_true(g_file_set_contents_full(path, text->str, (gssize)text->len, 0, 0600, NULL));
    load.path = path;
    TlSnapshot *snapshot = tl_load_run(&load, NULL);
    return snapshot;
}

static void assert_same(const TlSnapshot *actual, const TlSnapshot *expected)
{
    g_autofree char *actual_text = tl_test_dump(actual);
    g_autofree char *expected_text = tl_test_dump(expected);
    assert_true(g_str_equal(actual_text, expected_text));
}

static bool has_mapped_file(void)
{
    g_autofree char *maps = NULL;
    assert_true(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
    return g_strrstr(maps, "/tracelane/index-") != NULL;
}

TL_TEST(test_late_disorder_and_a_spill_to_disk_change_nothing)
{
    g_autoptr(TlSnapshot) expected = load_text(-1, (TlLoad){ 0 });
    assert_false(has_mapped_file());
    g_setenv("TRACELANE_MEMORY_MIB", "0", TRUE);
    TlSnapshot *actual = load_text(N_JOBS - 10, (TlLoad){ 0 });
    g_unsetenv("TRACELANE_MEMORY_MIB");
    assert_true(has_mapped_file());
    assert_same(actual, expected);
    tl_snapshot_unref(actual);
    assert_false(has_mapped_file());
}

TL_TEST(test_without_room_on_disk_a_part_is_shown_and_no_rule_passes)
{
    g_autoptr(GString) text = make_text(-1);
    g_autofree char *path = dup_scratch_path("trace");
    assert_true(g_file_set_contents_full(path, text->str, (gssize)text->len, 0, 0600, NULL));
    struct rlimit old;
    getrlimit(RLIMIT_FSIZE, &old);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 1 << 20, old.rlim_max });
    g_setenv("TRACELANE_MEMORY_MIB", "0", TRUE);
    g_autoptr(TlSnapshot) snapshot = tl_load_run(&(TlLoad){ .path = path }, NULL);
    g_unsetenv("TRACELANE_MEMORY_MIB");
    setrlimit(RLIMIT_FSIZE, &old);

    assert_in_range(snapshot->events.length, 1000, 3 * N_JOBS - 1000);
    assert_contains(snapshot->doubts[TL_DOUBT_OMISSION], "too large for memory");
    const char limit[] = "[task T0]\ndeadline = 1s";
    g_autoptr(GArray) rules = tl_rules_parse(limit, sizeof limit - 1, NULL);
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(snapshot, rules, NULL);
    assert_int_equal(g_array_index(analysis->verdicts, TlVerdict, 0).outcome, TL_OUTCOME_UNDECIDED);
}

/* Analyses and draws each snapshot that it is handed, on a thread of its own. */
typedef struct {
    GAsyncQueue *queue;
    GThread *thread;
    unsigned n_read, n_wrong;
} Reader;

static void *read_snapshots(void *data)
{
    Reader *self = data;
    g_autoptr(TlPainter) painter = tl_painter_new(&(TlLook){ "Sans", TL_DEFAULT_FONT_SIZE_PX });
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, 600, 300);
    cairo_t *cr = cairo_create(image);
    for (void *item; (item = g_async_queue_pop(self->queue)) != self; self->n_read++) {
        g_autoptr(TlSnapshot) snapshot = item;
        g_autoptr(TlAnalysis) analysis = tl_analysis_new(snapshot, NULL, NULL);
        g_autoptr(TlLayout) layout = tl_layout_new(snapshot, &(TlLayoutOptions){ 0 });
        tl_painter_draw(painter, cr, &(TlScene){ snapshot, layout, tl_viewport_whole(snapshot->range), 600, 300 });
        for (guint i = 0; i < analysis->timings->len; i++) {
            const TlSpread *spread = &g_array_index(analysis->timings, TlTiming, i).spreads[TL_METRIC_EXECUTION];
            self->n_wrong +=
                spread->count > 0 && (spread->min.ns != COST_US * 1000 || spread->max.ns != COST_US * 1000);
        }
    }
    cairo_destroy(cr);
    cairo_surface_destroy(image);
    return NULL;
}

static void hand_over(TlSnapshot *snapshot, double fraction G_GNUC_UNUSED, void *data)
{
    Reader *self = data;
    if (snapshot != NULL && g_async_queue_length(self->queue) <= 0)
        g_async_queue_push(self->queue, tl_snapshot_ref(snapshot));
}

static TlLoad start_reader(Reader *self)
{
    *self = (Reader){ .queue = g_async_queue_new() };
    self->thread = g_thread_new("reader", read_snapshots, self);
    return (TlLoad){ .progress = hand_over, .progress_data = self, .wants_snapshots = true };
}

static void end_reader(Reader *self)
{
    g_async_queue_push(self->queue, self);
    g_thread_join(self->thread);
    g_async_queue_unref(self->queue);
    assert_true(self->n_read > 0);
    assert_int_equal(self->n_wrong, 0);
}

TL_TEST(test_snapshots_are_read_while_a_file_loads)
{
    Reader reader;
    g_autoptr(TlSnapshot) snapshot = load_text(-1, start_reader(&reader));
    end_reader(&reader);
    assert_int_equal(snapshot->events.length, 3 * N_JOBS);
}

typedef struct {
    int master;
    TlCapture *capture;
} Board;

static void *play_board(void *data)
{
    const Board *self = data;
    g_autoptr(GString) text = make_text(-1);
    while (tl_capture_get_n_recordings(self->capture) == 0)
        g_usleep(2000);
    ssize_t size = 0;
    for (size_t sent = 0; sent < text->len && size >= 0; sent += size)
        size = write(self->master, text->str + sent, text->len - sent);
    while (size >= 0 && tl_capture_get_status(self->capture).n_bytes < text->len)
        g_usleep(2000);
    tl_capture_stop(self->capture);
    return NULL;
}

TL_TEST(test_snapshots_are_read_while_a_board_is_captured_and_watched)
{
    Board board = { .master = posix_openpt(O_RDWR | O_NOCTTY) };
    assert_true(grantpt(board.master) == 0 && unlockpt(board.master) == 0);
    g_autofree char *path = dup_scratch_path("capture");
    g_autoptr(TlCapture) capture = board.capture = tl_capture_start(
        &(TlConnectionSettings){ tl_transport_find("port"), ptsname(board.master), .baud = 115200 }, path,
        TL_IF_EXISTS_REPLACE,
        &(TlPlan){ .file_size = 2 << 20, .finding_kinds = TL_ALL_FINDING_KINDS, .is_shown = true }, NULL);
    GThread *player = g_thread_new("board", play_board, &board);
    Reader reader;
    TlLoad load = start_reader(&reader);
    g_autoptr(TlSnapshot) last = tl_capture_follow(capture, 0, &load, NULL);
    end_reader(&reader);
    g_thread_join(player);
    tl_capture_wait(capture);
    close(board.master);
    assert_int_equal(last->events.length, 3 * N_JOBS);
    assert_int_equal(last->range.end_ns, ((N_JOBS - 1) * PERIOD_US + 1 + COST_US) * INT64_C(1000));
}

static int make_scratch(void **state)
{
    *state = g_dir_make_tmp("tracelane-XXXXXX", NULL);
    return !g_setenv("XDG_CACHE_HOME", *state, TRUE);
}

static int remove_scratch(void **state)
{
    g_autofree char *folder = *state;
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(files)) != NULL;) {
        g_autofree char *path = dup_scratch_path(name);
        g_remove(path);
    }
    g_rmdir(folder);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_late_disorder_and_a_spill_to_disk_change_nothing),
        cmocka_unit_test(test_without_room_on_disk_a_part_is_shown_and_no_rule_passes),
        cmocka_unit_test(test_snapshots_are_read_while_a_file_loads),
        cmocka_unit_test(test_snapshots_are_read_while_a_board_is_captured_and_watched),
    };
    return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}

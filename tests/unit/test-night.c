/* The parts of a long capture, without threads: the ring, the live trace and the triggers. */
#include "tl-test.h"

#include "tl-live-trace.h"
#include "tl-ring.h"
#include "tl-triggers.h"

#include <glib/gstdio.h>

#define MS INT64_C(1000000)
#define HEADER "#version 2.2.0\n#timeScale us\n"
#define DEADLINE "[task Fast]\ndeadline = 500us\n"

/* The ring */

typedef struct {
    TlPlan plan;
    char *folder;
    GPtrArray *files;
    TlRing ring;
} Ring;

static void ring_init(Ring *self, unsigned n_files, int64_t margin_ns)
{
    *self = (Ring){ { .n_files = n_files, .margin_ns = margin_ns },
                    g_dir_make_tmp(NULL, NULL),
                    g_ptr_array_new_with_free_func((GDestroyNotify)tl_capture_file_free) };
    self->ring = tl_ring_make(&self->plan, self->files);
}

/* Each file holds 100 ms. */
static void add_files(Ring *self, unsigned count)
{
    g_autofree char *path = g_build_filename(self->folder, "n", NULL);
    for (unsigned i = 0; i < count; i++) {
        TlCaptureFile *file = tl_capture_file_new(path, TL_IF_EXISTS_NUMBER, NULL);
        file->start_ns = self->files->len > 0 ? self->files->len * 100 * MS : TL_TIME_MIN;
        g_ptr_array_add(self->files, file);
        tl_ring_admit(&self->ring);
    }
}

/* @expected has a sign for each file: "x" if it is there. */
static void assert_trims_to(Ring *self, int64_t horizon_ns, const char *expected)
{
    tl_ring_trim(&self->ring, horizon_ns);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < self->files->len; i++)
        g_string_append_c(found, tl_capture_file_is_in_place(self->files->pdata[i]) ? 'x' : '.');
    assert_string_equal(found->str, expected);
}

static void ring_clear(Ring *self)
{
    for (guint i = 0; i < self->files->len; i++)
        tl_capture_file_delete(((TlCaptureFile *)self->files->pdata[i])->path);
    g_ptr_array_unref(self->files);
    g_rmdir(self->folder);
    g_free(self->folder);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ring, ring_clear)

TL_TEST(test_the_ring_deletes_only_behind_the_horizon_and_its_margin)
{
    g_auto(Ring) ring;
    ring_init(&ring, 2, 50 * MS);
    add_files(&ring, 8);
    assert_trims_to(&ring, TL_TIME_MIN, "xxxxxxxx");
    assert_trims_to(&ring, 340 * MS, "..xxxxxx");
    assert_trims_to(&ring, 360 * MS, "...xxxxx");
    assert_trims_to(&ring, INT64_MAX, "......xx");
}

TL_TEST(test_a_hit_keeps_its_margin_also_in_files_that_are_still_to_come)
{
    g_auto(Ring) ring;
    ring_init(&ring, 1, 120 * MS);
    add_files(&ring, 4);
    assert_ptr_equal(tl_ring_keep(&ring.ring, (TlRange){ 290 * MS, 310 * MS }), ring.files->pdata[2]);
    add_files(&ring, 4);
    assert_trims_to(&ring, INT64_MAX, ".xxxx..x");
    assert_int_equal(ring.ring.n_spared, 0);
}

TL_TEST(test_what_was_not_judged_is_kept_and_counted)
{
    g_auto(Ring) ring;
    ring_init(&ring, 1, MS);
    add_files(&ring, 6);
    tl_ring_spare(&ring.ring, (TlRange){ 150 * MS, 250 * MS }, "Why.");
    assert_trims_to(&ring, INT64_MAX, ".xx..x");
    assert_int_equal(ring.ring.n_spared, 2);
    assert_string_equal(ring.ring.first_spared->doubt, "Why.");
}

/* The live trace */

static void append_jobs(GString *text, int from_ms, int to_ms, int work_us)
{
    for (int64_t ms = from_ms; ms < to_ms; ms++)
        g_string_append_printf(text,
                               "%1$ld,Core_0,0,T,Fast,%4$ld,activate\n%2$ld,Core_0,0,T,Fast,%4$ld,start\n"
                               "%3$ld,Core_0,0,T,Fast,%4$ld,terminate\n",
                               (long)ms * 1000, (long)ms * 1000 + 10, (long)ms * 1000 + work_us, (long)ms);
}

typedef struct {
    TlPlan plan;
    TlSeamRequest no_seams;
    TlLiveTrace *trace;
    TlTriggers *triggers;
    GRand *random;
    GString *text; /* all that the board has to send */
    size_t n_sent;
    bool can_rewind;
    unsigned n_restarts;
    GString *hits; /* the millisecond of each */
    TlRange unjudged;
} Night;

static void on_hit(const TlHit *hit, void *data)
{
    if (hit->is_new)
        g_string_append_printf(((Night *)data)->hits, "%ld ", (long)(hit->range.start_ns / MS));
}

static void on_unjudged(TlRange range, const char *doubt G_GNUC_UNUSED, void *data)
{
    TlRange *all = &((Night *)data)->unjudged;
    *all = (TlRange){ MIN(all->start_ns, range.start_ns), MAX(all->end_ns, range.end_ns) };
}

static void night_init(Night *self, const char *rules, TlLiveSetup setup)
{
    *self = (Night){ { .rules = tl_rules_parse(rules, strlen(rules), NULL) },
                     { UINT64_MAX },
                     .random = g_rand_new_with_seed(15),
                     g_string_new(HEADER),
                     .can_rewind = true,
                     .hits = g_string_new(NULL),
                     { TL_TIME_MAX, TL_TIME_MIN } };
    setup.seams = &self->no_seams;
    self->trace = tl_live_trace_new(&setup);
    self->triggers = tl_triggers_new(&self->plan, on_hit, on_unjudged, self);
}

static void night_clear(Night *self)
{
    tl_triggers_free(self->triggers);
    tl_live_trace_free(self->trace);
    tl_plan_clear(&self->plan);
    g_rand_free(self->random);
    g_string_free(self->text, TRUE);
    g_string_free(self->hits, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Night, night_clear)

/* In random pieces, each of which is judged. */
static void send_text(Night *self)
{
    while (self->n_sent < self->text->len) {
        size_t size = g_rand_int_range(self->random, 1, 40000);
        size = MIN(size, self->text->len - self->n_sent);
        tl_live_trace_feed(self->trace, (const uint8_t *)self->text->str + self->n_sent, size);
        self->n_sent += size;
        while (tl_live_trace_is_restart_due(self->trace)) {
            self->n_sent = tl_live_trace_restart(self->trace, self->can_rewind).rewinds ? 0 : self->n_sent;
            tl_triggers_restart(self->triggers, tl_live_trace_is_whole(self->trace));
            self->n_restarts++;
        }
        g_autoptr(TlSnapshot) snapshot = tl_live_trace_snapshot(self->trace);
        if (snapshot != NULL)
            tl_triggers_judge(self->triggers, snapshot, false);
    }
}

static TlOutcome end_night(Night *self)
{
    send_text(self);
    tl_live_trace_flush(self->trace);
    g_autoptr(TlSnapshot) snapshot = tl_live_trace_finish(self->trace);
    tl_triggers_judge(self->triggers, snapshot, false);
    g_autofree char *remark = NULL;
    return tl_triggers_conclude(self->triggers, &remark);
}

TL_TEST(test_counts_and_warnings_add_up_over_indexes)
{
    g_auto(Night) night;
    night_init(&night, DEADLINE, (TlLiveSetup){ .most_events = 3000 });
    for (int ms = 0; ms < 6000; ms += 100) {
        append_jobs(night.text, ms, ms + 100, 100);
        g_string_append(night.text, "all is well\n");
    }
    end_night(&night);
    const TlCounts *counts = tl_live_trace_get_counts(night.trace);
    assert_true(night.n_restarts > 2);
    assert_int_equal(counts->n_events, 18000);
    assert_int_equal(tl_range_length(counts->range), 5999 * MS + 100000);
    assert_int_equal(counts->warnings->len, 1);
    assert_int_equal(g_array_index(counts->warnings, TlWarning, 0).count, 60);
}

TL_TEST(test_a_late_event_is_sorted_in_and_no_hit_is_told_twice)
{
    for (int can_rewind = 0; can_rewind < 2; can_rewind++) {
        g_auto(Night) night;
        night_init(&night, DEADLINE, (TlLiveSetup){ .keeps_history = true });
        night.can_rewind = can_rewind;
        append_jobs(night.text, 0, 1, 700);
        append_jobs(night.text, 1, 3000, 100);
        send_text(&night);
        g_string_append(night.text, "2500500,Core_1,0,T,Late,0,activate\n");
        append_jobs(night.text, 3000, 3500, 100);
        assert_int_equal(end_night(&night), TL_OUTCOME_FAIL);
        assert_string_equal(night.hits->str, "0 ");
        assert_true(night.n_restarts == 1 && tl_live_trace_is_whole(night.trace));
        assert_int_equal(tl_live_trace_get_counts(night.trace)->n_events, 10501);
    }
}

TL_TEST(test_damage_in_the_first_piece_passes_at_a_seam_but_nothing_passes_then)
{
    g_auto(Night) night;
    night_init(&night, DEADLINE, (TlLiveSetup){ .keeps_history = true });
    append_jobs(night.text, 0, 5, 100);
    g_string_append(night.text, "3.1E+5,Core_0,0,T,Fast,0,start\n");
    append_jobs(night.text, 5, 2000, 100);
    assert_int_equal(end_night(&night), TL_OUTCOME_UNDECIDED);
    assert_true(night.n_restarts == 1 && tl_live_trace_can_be_cut(night.trace));
    assert_int_equal(tl_live_trace_get_counts(night.trace)->n_events, 6000);
}

/* The triggers */

TL_TEST(test_each_miss_is_told_once_whatever_the_pieces)
{
    g_auto(Night) night;
    night_init(&night, DEADLINE, (TlLiveSetup){ 0 });
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int ms = 0; ms < 5000; ms++) {
        bool misses = g_rand_int_range(night.random, 0, 50) == 0;
        append_jobs(night.text, ms, ms + 1, misses ? g_rand_int_range(night.random, 501, 900) : 500);
        if (misses)
            g_string_append_printf(expected, "%d ", ms);
    }
    assert_int_equal(end_night(&night), TL_OUTCOME_FAIL);
    assert_string_equal(night.hits->str, expected->str);
    assert_true(night.unjudged.start_ns > night.unjudged.end_ns);
}

TL_TEST(test_an_open_job_holds_the_horizon_until_it_ends)
{
    g_auto(Night) night;
    night_init(&night, "[task Slow]\ndeadline = 10s\n", (TlLiveSetup){ 0 });
    g_string_append(night.text,
                    "0,Core_1,0,T,Slow,0,activate\n0,Core_1,0,T,Slow,0,start\n5,Core_1,0,T,Slow,0,terminate\n");
    append_jobs(night.text, 1, 100, 100);
    g_string_append(night.text, "100000,Core_1,0,T,Slow,1,activate\n100000,Core_1,0,T,Slow,1,start\n");
    append_jobs(night.text, 100, 4000, 100);
    send_text(&night);
    assert_int_equal(tl_triggers_get_horizon(night.triggers), 100 * MS);
    g_string_append(night.text, "4000000,Core_1,0,T,Slow,1,terminate\n");
    append_jobs(night.text, 4000, 4100, 100);
    send_text(&night);
    assert_in_range(tl_triggers_get_horizon(night.triggers), 2000 * MS, 2100 * MS);
    assert_int_equal(end_night(&night), TL_OUTCOME_PASS);
}

TL_TEST(test_a_busy_start_up_is_no_hit)
{
    g_auto(Night) night;
    night_init(&night, "[task Fast]\nmax-load = 50%\n", (TlLiveSetup){ 0 });
    append_jobs(night.text, 0, 1000, 900);
    append_jobs(night.text, 1000, 4000, 100);
    assert_int_equal(end_night(&night), TL_OUTCOME_PASS);
    assert_string_equal(night.hits->str, "");
}

TL_TEST(test_a_rule_without_a_task_holds_the_horizon_and_leaves_all_unjudged)
{
    g_auto(Night) night;
    night_init(&night, "[task Gone]\ndeadline = 1ms\n", (TlLiveSetup){ 0 });
    append_jobs(night.text, 0, 3000, 100);
    send_text(&night);
    assert_int_equal(tl_triggers_get_horizon(night.triggers), TL_TIME_MIN);
    assert_int_equal(end_night(&night), TL_OUTCOME_UNDECIDED);
    assert_true(night.unjudged.start_ns == TL_TIME_MIN && night.unjudged.end_ns > 2999 * MS);
}

TL_TEST(test_last_words_are_judged_from_a_recent_seam)
{
    g_auto(Night) night;
    night_init(&night, DEADLINE, (TlLiveSetup){ 0 });
    append_jobs(night.text, 0, 2000, 100);
    append_jobs(night.text, 2000, 2001, 700);
    send_text(&night);
    assert_string_equal(night.hits->str, "");
    bool is_whole = true;
    g_autoptr(TlSnapshot) last_words = tl_live_trace_peek(night.trace, &is_whole);
    assert_false(is_whole);
    tl_triggers_judge_last_words(night.triggers, last_words, is_whole);
    assert_string_equal(night.hits->str, "2000 ");
    assert_int_equal(end_night(&night), TL_OUTCOME_FAIL);
    assert_string_equal(night.hits->str, "2000 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_ring_deletes_only_behind_the_horizon_and_its_margin),
        cmocka_unit_test(test_a_hit_keeps_its_margin_also_in_files_that_are_still_to_come),
        cmocka_unit_test(test_what_was_not_judged_is_kept_and_counted),
        cmocka_unit_test(test_counts_and_warnings_add_up_over_indexes),
        cmocka_unit_test(test_a_late_event_is_sorted_in_and_no_hit_is_told_twice),
        cmocka_unit_test(test_damage_in_the_first_piece_passes_at_a_seam_but_nothing_passes_then),
        cmocka_unit_test(test_each_miss_is_told_once_whatever_the_pieces),
        cmocka_unit_test(test_an_open_job_holds_the_horizon_until_it_ends),
        cmocka_unit_test(test_a_busy_start_up_is_no_hit),
        cmocka_unit_test(test_a_rule_without_a_task_holds_the_horizon_and_leaves_all_unjudged),
        cmocka_unit_test(test_last_words_are_judged_from_a_recent_seam),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

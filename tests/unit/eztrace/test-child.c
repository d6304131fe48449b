/* The loader’s side of the pipe, against shell scripts that stand in for the reader program. */
#include "tl-test.h"

#include "tl-child.h"
#include "tl-frame-writer.h"
#include "tl-otf2-frames.h"

#include <glib/gstdio.h>
#include <signal.h>

typedef struct {
    char *folder, *script, *output, *pid_file;
    TlFrames frames;
} Stage;

static int set_up(void **state)
{
    Stage *self = *state = g_new0(Stage, 1);
    self->folder = g_dir_make_tmp("tracelane-XXXXXX", NULL);
    self->script = g_build_filename(self->folder, "reader", NULL);
    self->output = g_strconcat(self->script, ".otf2", NULL);
    self->pid_file = g_strconcat(self->script, ".pid", NULL);
    return !g_setenv("TRACELANE_READER", self->script, TRUE);
}

static int tear_down(void **state)
{
    Stage *self = *state;
    char *paths[] = { self->script, self->output, self->pid_file, self->folder };
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_remove(paths[i]);
        g_free(paths[i]);
    }
    tl_frames_clear(&self->frames);
    g_free(self);
    return 0;
}

/* @layout has a digit for each number’s width, and t for a text. */
static void add_frame(Stage *self, unsigned type, const char *layout, ...)
{
    va_list arguments;
    va_start(arguments, layout);
    tl_frames_begin(&self->frames, type);
    for (; *layout != '\0'; layout++) {
        if (*layout == 't')
            tl_frames_put_text(&self->frames, va_arg(arguments, const char *));
        else
            tl_frames_put_uint(&self->frames, va_arg(arguments, int), *layout - '0');
    }
    tl_frames_end(&self->frames);
    va_end(arguments);
}

static void add_definitions(Stage *self)
{
    self->frames.size = 0;
    add_frame(self, TL_FRAME_HELLO, "t", TL_FRAME_GREETING);
    add_frame(self, TL_OTF2_FRAME_ABOUT, "tt8", "Tool", "3.0.2", 1000);
    add_frame(self, TL_OTF2_FRAME_PROCESS, "t", "Process");
    add_frame(self, TL_OTF2_FRAME_THREAD, "48t1", 0, 7, "Thread", 0);
    add_frame(self, TL_OTF2_FRAME_NAME, "1t", TL_OTF2_NAME_REGION, "MPI_Recv");
    add_frame(self, TL_OTF2_FRAME_TYPE, "1t1t4", TL_OTF2_ENTER, "Enter", TL_FIELD_ENTITY, "region", -1);
    add_frame(self, TL_OTF2_FRAME_TYPE, "1t1t4", TL_OTF2_METRIC, "Metric", TL_FIELD_SIGNED, "Level", 0);
}

static void add_two_events(Stage *self)
{
    add_definitions(self);
    add_frame(self, TL_OTF2_FRAME_EVENT, "84248", 10, 0, 0, -1, 0);
    add_frame(self, TL_OTF2_FRAME_EVENT, "84248", 20, 0, 1, -1, 5);
}

/* The script sends the frames, and then runs @ending. */
static void write_script(Stage *self, const char *ending)
{
    g_autofree char *text = g_strdup_printf("#!/bin/sh\necho $$ >\"$0.pid\"\ncat \"$0.otf2\"\n%s\n", ending);
    assert_true(g_file_set_contents_full(self->script, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0700, NULL));
    assert_true(g_file_set_contents_full(self->output, (const char *)self->frames.data, (gssize)self->frames.size,
                                         G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
}

static TlSnapshot *load(Stage *self, const char *ending, GError **error)
{
    write_script(self, ending);
    return tl_load_run(&(TlLoad){ .path = self->folder }, error);
}

static void assert_partial(Stage *self, const char *ending, const char *cause)
{
    g_autoptr(TlSnapshot) snapshot = load(self, ending, NULL);
    assert_non_null(snapshot);
    assert_int_equal(snapshot->events.length, 2);
    assert_int_equal(snapshot->n_warnings, 1);
    assert_contains(snapshot->warnings[0].message, cause);
    assert_contains(snapshot->warnings[0].message, "only the first part");
    TlEntityId task = tl_test_find(snapshot, TL_ENTITY_TASK, "Thread");
    assert_steps(snapshot, task, "10 blocked, 20 none");
    assert_steps(snapshot, snapshot->entities[task].first_lane, "10 unfinished MPI_Recv, 20 none");
}

static void assert_refused(Stage *self, const char *ending, const char *cause)
{
    g_autoptr(GError) error = NULL;
    assert_null(load(self, ending, &error));
    assert_contains(error->message, cause);
}

static void assert_child_is_gone(const Stage *self)
{
    g_autofree char *text = NULL;
    assert_true(g_file_get_contents(self->pid_file, &text, NULL, NULL));
    pid_t pid = (pid_t)g_ascii_strtoll(text, NULL, 10);
    for (int i = 0; i < 1000 && kill(pid, 0) == 0; i++)
        g_usleep(10000);
    assert_int_equal(kill(pid, 0), -1);
}

static void test_a_whole_trace(void **state)
{
    add_two_events(*state);
    add_frame(*state, TL_OTF2_FRAME_THREAD_END, "4", 0);
    add_frame(*state, TL_FRAME_DONE, "");
    g_autoptr(TlSnapshot) snapshot = load(*state, "", NULL);
    assert_int_equal(snapshot->n_warnings, 0);
    assert_string_equal(tl_snapshot_get_property(snapshot, "producer"), "Tool with OTF2 3.0.2");
    assert_steps(snapshot, tl_test_find(snapshot, TL_ENTITY_COUNTER, "Level"), "20 5");
}

static void test_death_leaves_a_partial_trace(void **state)
{
    add_two_events(*state);
    assert_partial(*state, "kill -KILL $$", "died of signal 9");
    assert_partial(*state, "ulimit -c 0; kill -SEGV $$", "died of signal 11");
    assert_partial(*state, "head -c 300000 /dev/zero >&2; exit 5", "ended early, with status 5");
    assert_partial(*state, "printf '\\025\\040'", "ended early, with status 0");
}

static void test_death_before_any_event_is_a_refusal(void **state)
{
    add_definitions(*state);
    assert_refused(*state, "kill -TERM $$", "libotf2 died of signal 15");
}

static void test_a_missing_library_or_program_is_named(void **state)
{
    Stage *self = *state;
    add_frame(self, TL_FRAME_HELLO, "t", TL_FRAME_GREETING);
    add_frame(self, TL_FRAME_NO_MODE, "");
    assert_refused(self, "", "needs libotf2, and Tracelane was built without it");
    g_setenv("TRACELANE_READER", self->pid_file, TRUE);
    assert_refused(self, "", "could not be started");
}

static void test_garbage_ends_the_child(void **state)
{
    assert_refused(*state, "exec yes", "makes no sense");
    add_frame(*state, TL_FRAME_HELLO, "t", "tracelane-reader 0.0.0");
    assert_refused(*state, "", "makes no sense");
    add_two_events(*state);
    assert_partial(*state, "exec cat /dev/zero", "makes no sense");
    assert_child_is_gone(*state);
}

static void test_every_number_is_checked(void **state)
{
    static const struct {
        const char *layout;
        unsigned type;
        int numbers[5];
    } frames[] = {
        { "84248", TL_OTF2_FRAME_EVENT, { 19, 0, 0, -1, 0 } },
        { "84248", TL_OTF2_FRAME_EVENT, { 30, 1, 0, -1, 0 } },
        { "84248", TL_OTF2_FRAME_EVENT, { 30, 0, 2, -1, 0 } },
        { "84248", TL_OTF2_FRAME_EVENT, { 30, 0, 0, -1, 1 } },
        { "8424", TL_OTF2_FRAME_EVENT, { 30, 0, 0, -1 } },
        { "482", TL_OTF2_FRAME_THREAD, { 1, 0, 0 } },
        { "4", TL_OTF2_FRAME_THREAD_END, { 1 } },
        { "11", TL_OTF2_FRAME_NAME, { TL_OTF2_N_NAME_KINDS, 0 } },
        { "1", TL_OTF2_FRAME_PROCESS, { 'x' } },
        { "11", TL_OTF2_FRAME_TYPE, { TL_OTF2_SEND, 0 } },
        { "11114", TL_OTF2_FRAME_TYPE, { TL_OTF2_ENTER, 0, TL_FIELD_HEX, 0, -1 } },
        { "181", TL_OTF2_FRAME_PROBLEM, { TL_OTF2_N_PROBLEMS, 1, 0 } },
        { "", TL_OTF2_FRAME_PROBLEM + 1 },
        { "1", TL_FRAME_DONE },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(frames); i++) {
        const int *n = frames[i].numbers;
        add_two_events(*state);
        add_frame(*state, frames[i].type, frames[i].layout, n[0], n[1], n[2], n[3], n[4]);
        assert_partial(*state, "", "makes no sense");
    }
}

static void test_mutations(void **state)
{
    Stage *self = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 300; round++) {
        add_two_events(self);
        for (int n = 0; n <= round % 3; n++)
            self->frames.data[g_rand_int_range(random, 30, (int)self->frames.size)] =
                g_rand_int(random) >> round % 2 * 28;
        g_autoptr(GError) error = NULL;
        g_autoptr(TlSnapshot) snapshot = load(self, "", &error);
        assert_true(snapshot != NULL ? snapshot->n_warnings > 0 : error != NULL);
        if (snapshot != NULL)
            g_free(tl_test_dump(snapshot));
    }
}

static void cancel_at_first_events(TlSnapshot *snapshot, double fraction G_GNUC_UNUSED, void *cancellable)
{
    if (snapshot != NULL)
        g_cancellable_cancel(cancellable);
}

static void test_cancel_kills_the_child_at_once(void **state)
{
    Stage *self = *state;
    add_two_events(self);
    write_script(self, "exec sleep 60");
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    TlLoad job = { self->folder, NULL, cancellable, cancel_at_first_events, cancellable, .wants_snapshots = true };
    g_autoptr(TlSnapshot) snapshot = tl_load_run(&job, NULL);

    assert_int_equal(snapshot->events.length, 2);
    assert_int_equal(snapshot->n_warnings, 1);
    assert_contains(snapshot->warnings[0].message, "cancelled");
    assert_child_is_gone(self);
}

static void test_a_silent_child_is_killed(void **state)
{
    add_frame(*state, TL_FRAME_HELLO, "t", TL_FRAME_GREETING);
    write_script(*state, "while :; do echo chatter >&2; sleep 0.02; done");
    g_autoptr(TlBuilder) builder = tl_builder_new();
    g_autoptr(GError) error = NULL;
    TlChild child = { "mode", "libslow", (const char *[]){ "path", NULL }, .patience_ms = 500 };

    assert_false(tl_child_run(&child, &(TlDecoding){ .builder = builder }, &error));
    assert_contains(error->message, "libslow stopped answering");
    assert_child_is_gone(*state);
}

#define STAGED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGED(test_a_whole_trace),
        STAGED(test_death_leaves_a_partial_trace),
        STAGED(test_death_before_any_event_is_a_refusal),
        STAGED(test_a_missing_library_or_program_is_named),
        STAGED(test_garbage_ends_the_child),
        STAGED(test_every_number_is_checked),
        STAGED(test_mutations),
        STAGED(test_cancel_kills_the_child_at_once),
        STAGED(test_a_silent_child_is_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Holds the search against describing each event and looking in the text. */
#include "tl-api-calls.h"
#include "tl-event-matcher.h"
#include "tl-event-search.h"
#include "tl-naming.h"
#include "tl-test.h"

#include <math.h>

enum {
    MOST_ROWS = 1000,
    N_NEEDLES = 150,
    N_ODD_TRACES = 12,
    N_ODD_TYPES = 20,
    N_ODD_EVENTS = 200,
    MOST_FIELDS = 5,
};

#define PICK(random, list) ((list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))])

/* Needles */

static const char *pick_letter(GRand *random)
{
    /* The Kelvin sign and the dotted I are ASCII in lower case. */
    static const char *const letters[] = { "0", "0", "1", "1", "2", "7", "a", "A", "e", "f", "x", "k",      "t",
                                           " ", "=", ",", "-", ".", "(", ")", "_", "É", "é", "İ", "\u212a", "\ufffd" };
    return PICK(random, letters);
}

static char *dup_random_needle(GRand *random)
{
    GString *needle = g_string_new(NULL);
    for (int n = g_rand_int_range(random, 1, 4); n > 0; n--)
        g_string_append(needle, pick_letter(random));
    return g_string_free(needle, FALSE);
}

/* The parts are run together, so that some needles span two, and must not be found for that. */
static char *dup_row_text(const TlSnapshot *snapshot, uint64_t row, GRand *random)
{
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, row);
    const TlEvent *event = tl_event_reader_next(&reader);
    GString *text = g_string_new(NULL);
    g_autofree char *call = tl_api_call_dup_text(snapshot, event);
    if (g_rand_int_range(random, 0, 3) == 0)
        g_string_printf(text, "%s%s%s%s", snapshot->entities[event->task].name, call != NULL ? call : "",
                        tl_snapshot_get_event_type(snapshot, event)->name, snapshot->entities[event->object].name);
    else
        tl_snapshot_describe_event(snapshot, event, text);
    return g_string_free(text, FALSE);
}

static char *dup_needle(const TlSnapshot *snapshot, uint64_t row, GRand *random)
{
    g_autofree char *text = dup_row_text(snapshot, row, random);
    int length = (int)g_utf8_strlen(text, -1);
    if (length == 0 || g_rand_int_range(random, 0, 5) == 0)
        return dup_random_needle(random);
    int start = g_rand_int_range(random, 0, length);
    int most = g_rand_boolean(random) ? length - start : MIN(length - start, 6);
    g_autofree char *cut = g_utf8_substring(text, start, start + g_rand_int_range(random, 1, most + 1));
    switch (g_rand_int_range(random, 0, 6)) {
    case 0:
        return g_utf8_strup(cut, -1);
    case 1:
        return g_strconcat(cut, pick_letter(random), NULL);
    case 2:
        return g_strconcat(pick_letter(random), cut, NULL);
    default:
        return g_steal_pointer(&cut);
    }
}

/* The property */

static GPtrArray *dup_descriptions(const TlSnapshot *snapshot, uint64_t first_row)
{
    GPtrArray *descriptions = g_ptr_array_new_with_free_func(g_free);
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, first_row);
    for (const TlEvent *event; descriptions->len < MOST_ROWS && (event = tl_event_reader_next(&reader)) != NULL;) {
        GString *text = g_string_new(NULL);
        tl_snapshot_describe_event(snapshot, event, text);
        g_ptr_array_add(descriptions, g_string_free(text, FALSE));
    }
    return descriptions;
}

/* Returns whether any row holds it. */
static bool check_needle(const TlSnapshot *snapshot, uint64_t first_row, const GPtrArray *descriptions,
                         const char *needle)
{
    g_autoptr(TlEventMatcher) matcher = tl_event_matcher_new(snapshot, needle);
    bool is_found = false;
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, first_row);
    for (guint i = 0; i < descriptions->len; i++) {
        const TlEvent *event = tl_event_reader_next(&reader);
        const char *description = descriptions->pdata[i];
        bool holds = tl_event_holds_text(snapshot, event, description, needle);
        if (tl_event_matcher_test(matcher, event) != holds)
            fail_msg("“%s” is %s in “%s”", needle, holds ? "missed" : "wrongly found", description);
        is_found |= holds;
    }
    return is_found;
}

static void check_trace(const TlSnapshot *snapshot, GRand *random)
{
    int first_row = g_rand_int_range(random, 0, MAX((int)snapshot->events.length - MOST_ROWS, 0) + 1);
    g_autoptr(GPtrArray) descriptions = dup_descriptions(snapshot, first_row);
    int n_found = 0;
    for (int i = 0; i < N_NEEDLES; i++) {
        g_autofree char *needle =
            dup_needle(snapshot, first_row + g_rand_int_range(random, 0, (int)descriptions->len), random);
        n_found += check_needle(snapshot, first_row, descriptions, needle);
    }
    assert_in_range(n_found, N_NEEDLES / 4, N_NEEDLES - 1); /* or the needles would prove little */
}

TL_TEST(test_the_fixtures_of_every_format_give_what_their_descriptions_give)
{
    static const char *const names[] = {
        "btf/example-1ms.bin",
        "btf/libbtf-3cores.btf",
        "eztrace/memory_eztrace_log_rank_1",
        "eztrace/mpi-halo",
        "ftrace/inversion-v6.dat",
        "ftrace/markers-tgid.txt",
        "psf/freertos-4.11.1-heap-leak.psf",
        "psf/freertos-4.11.1-messages.psf",
        "psf/freertos-4.6.6-lifecycle.psf",
        "psf/zephyr-4.10.3-smp-64bit.psf",
        "snapshot/snapshot-4.6.6-lifecycle.bin",
        "snapshot/snapshot-4.6.6-messages.bin",
        "systemview/freertos11-lifecycle.bin",
        "systemview/zephyr-threads.bin",
        "vads/be32-two-nodes.vlog",
        "zephyr/4.3-inversion.ctf",
        "zephyr/calls",
#ifdef TL_HAVE_CTF
        "ctf/kernel-corners",
        "ctf/linux-6.1-inversion",
#endif
#ifdef TL_HAVE_OTF2
        "eztrace/otf2-mpi-ring",
        "eztrace/otf2-samplers",
#endif
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = tl_test_dup_fixture_path(names[i]);
        g_autoptr(TlSnapshot) snapshot = tl_load_run(&(TlLoad){ path }, NULL);
        g_assert_nonnull(snapshot);
        g_autoptr(TlSnapshot) for_scripts = tl_snapshot_dup_named(snapshot, TL_NAMING_FOR_SCRIPTS);
        check_trace(snapshot, random);
        if (for_scripts != snapshot)
            check_trace(for_scripts, random);
    }
}

/* What no fixture has: blank fields, names that look like numbers or separators, broken text, and extreme numbers. */

static const char *const odd_names[] = { "", "", "a", "aa", "aab", "a=a, a", "11", ", ", "Été", "\u212aİ", "f(x)" };

static uint32_t add_odd_type(TlBuilder *builder, GRand *random)
{
    TlField fields[MOST_FIELDS];
    for (size_t i = 0; i < MOST_FIELDS; i++) {
        fields[i] = (TlField){ PICK(random, odd_names), g_rand_int_range(random, 0, TL_FIELD_TEXT + 1) };
        if (fields[i].format == TL_FIELD_TEXT && g_rand_boolean(random))
            fields[i].constant = PICK(random, odd_names);
    }
    TlApiCall call = { .name = g_rand_boolean(random) ? "send" : NULL };
    call.name_for_locks = g_rand_boolean(random) ? "give" : NULL;
    size_t n_fields = g_rand_int_range(random, 0, MOST_FIELDS + 1);
    return tl_builder_add_call_type(builder, "odd", fields, n_fields, call);
}

static uint64_t pick_odd_number(GRand *random)
{
    static const uint64_t numbers[] = { 1110111, 0xaab, 0xfe, INT64_MAX, (uint64_t)INT64_MIN, UINT64_MAX, -11 };
    static const double reals[] = { -0.0, 0.1, -11, 1e15, 1e-7, 1.0 / 3, -INFINITY, NAN };
    int kind = g_rand_int_range(random, 0, 3);
    return kind == 0   ? PICK(random, numbers)
           : kind == 1 ? (uint64_t)tl_real_pack(PICK(random, reals))
                       : (uint64_t)g_rand_int_range(random, 0, G_N_ELEMENTS(odd_names) + 3);
}

static void add_odd_event(TlBuilder *builder, uint32_t type, GRand *random)
{
    static const char *const texts[] = { "a", "A", "b", "1", ", ", "É", "\xe2\x84", "\xaa", "\xff", "", "" };
    g_autoptr(GString) text = g_string_new(NULL);
    for (int n = g_rand_int_range(random, 0, 8); n > 0; n--) {
        const char *part = PICK(random, texts);
        g_string_append_len(text, part, MAX((gssize)strlen(part), 1)); /* "" gives a NUL */
    }
    uint64_t args[MOST_FIELDS];
    for (size_t i = 0; i < MOST_FIELDS; i++)
        args[i] = pick_odd_number(random);
    TlEvent event = { .type = type, .args = args, .text = text->str, .text_size = text->len };
    event.kind = g_rand_int_range(random, 0, 6) == 0 ? TL_EVENT_MESSAGE : TL_EVENT_OTHER;
    event.n_args = g_rand_int_range(random, 0, MOST_FIELDS + 1);
    event.task = g_rand_int_range(random, 0, 3);
    event.object = g_rand_int_range(random, 0, G_N_ELEMENTS(odd_names) + 1);
    tl_builder_add_event(builder, &event);
}

TL_TEST(test_odd_events_give_what_their_descriptions_give)
{
    static const TlEntityKind kinds[] = { TL_ENTITY_OBJECT, TL_ENTITY_MUTEX, TL_ENTITY_HEAP };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trace = 0; trace < N_ODD_TRACES; trace++) {
        g_autoptr(TlBuilder) builder = tl_builder_new();
        for (size_t i = 0; i < G_N_ELEMENTS(odd_names); i++)
            tl_builder_add_entity(builder, i < 2 ? TL_ENTITY_TASK : PICK(random, kinds), odd_names[i]);
        uint32_t types[N_ODD_TYPES];
        for (size_t i = 0; i < N_ODD_TYPES; i++)
            types[i] = add_odd_type(builder, random);
        for (int i = 0; i < N_ODD_EVENTS; i++)
            add_odd_event(builder, PICK(random, types), random);
        g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(builder);
        check_trace(snapshot, random);
    }
}

TL_TEST(test_a_search_goes_by_the_names_of_each_steps_snapshot)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlEntityId task = tl_builder_add_entity(builder, TL_ENTITY_TASK, "Fast");
    for (int i = 0; i < 2; i++)
        tl_builder_add_event(builder, &(TlEvent){ .task = task });
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(builder);
    g_autoptr(TlSnapshot) renamed = tl_snapshot_dup_renamed(snapshot, (const char *[]){ NULL, "Motor" }, 1);
    g_autoptr(TlEventSearch) search = tl_event_search_new(&(TlEventFilter){ .text = "motor" });
    tl_event_search_step(search, snapshot, 1);
    tl_event_search_step(search, renamed, 1);
    assert_int_equal(tl_event_search_get_length(search), 1);
    assert_int_equal(tl_event_search_get_row(search, 0), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_fixtures_of_every_format_give_what_their_descriptions_give),
        cmocka_unit_test(test_odd_events_give_what_their_descriptions_give),
        cmocka_unit_test(test_a_search_goes_by_the_names_of_each_steps_snapshot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

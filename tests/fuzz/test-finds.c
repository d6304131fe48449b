/* Replays each input with which the fuzzer once found a fault. A file's name begins with that of its target. */
#include "tl-exercise.h"
#include "tl-targets.h"
#include "tl-test.h"

static const TlTarget *find_target(const char *file_name)
{
    const TlTarget *target = tl_targets;
    while (target->name != NULL && !g_str_has_prefix(file_name, target->name))
        target++;
    return target;
}

TL_TEST(test_no_find_is_a_fault_again)
{
    g_autofree char *path = tl_test_dup_fixture_path("finds");
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    size_t n_replayed = 0;
    for (const char *name; (name = g_dir_read_name(folder)) != NULL;) {
        if (strcmp(name, "README.md") == 0)
            continue;
        const TlTarget *target = find_target(name);
        assert_non_null(target->name);
        g_autofree char *fixture = g_build_filename("finds", name, NULL);
        g_autoptr(GBytes) input = tl_test_read_fixture(fixture);
        g_printerr("%s\n", name);
        target->run(target, g_bytes_get_data(input, NULL), g_bytes_get_size(input));
        n_replayed++;
    }
    assert_true(n_replayed > 0);
}

int main(void)
{
    tl_targets_set_up();
    tl_exercise_all = true;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_find_is_a_fault_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

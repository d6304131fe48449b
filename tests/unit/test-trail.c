/* The arrows and the lit steps of a selection, on the controller's trace. */
#include "tl-test.h"

#include "tl-chains.h"
#include "tl-go-to.h"

#include <string.h>

static int set_up(void **state)
{
    g_autoptr(GBytes) bytes = tl_test_read_fixture("psf/controller.psf.gz");
    g_autoptr(TlSnapshot) snapshot =
        tl_test_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 1 << 16, NULL, NULL);
    *state = tl_document_new();
    tl_document_set_snapshot(*state, snapshot);
    return 0;
}

static int tear_down(void **state)
{
    g_object_unref(*state);
    return 0;
}

static const char *get_name(const TlSnapshot *snapshot, TlEntityId lane)
{
    return snapshot->entities[tl_snapshot_get_subject(snapshot, lane)].name;
}

/* Arrows as "from>to:kind", and then the steps. */
static void assert_trail(TlDocument *document, bool is_chain, const char *expected)
{
    static const char *const kinds[] = { "item", "wake-up", "hand-over", "activation", "value", "message" };
    const TlTrail *trail;
    while ((trail = tl_document_get_scene(document).trail) == NULL || trail->is_chain != is_chain)
        g_main_context_iteration(NULL, TRUE);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < trail->arrows->len; i++) {
        const TlTrailArrow *arrow = &g_array_index(trail->arrows, TlTrailArrow, i);
        g_string_append_printf(text, "%s>%s:%s ", get_name(document->snapshot, arrow->from),
                               get_name(document->snapshot, arrow->to), kinds[arrow->kind]);
    }
    for (guint i = 0; i < trail->steps->len; i++)
        g_string_append_printf(text, "[%s]",
                               get_name(document->snapshot, g_array_index(trail->steps, TlTrailStep, i).lane));
    assert_string_equal(text->str, expected);
}

static void select_moment(TlDocument *document, const char *name, int64_t offset_ns)
{
    const TlSnapshot *snapshot = document->snapshot;
    TlEntityId id = 1;
    while (snapshot->entities[id].kind != TL_ENTITY_TASK || strcmp(snapshot->entities[id].name, name) != 0)
        id++;
    tl_selection_set_item(document->selection, tl_item_for_moment(snapshot, id, snapshot->range.start_ns + offset_ns));
}

static void test_a_run_has_the_items_that_it_takes_and_sends(void **state)
{
    select_moment(*state, "Filter", 3014000000);
    assert_trail(*state, false, "ADC>Filter:item Filter>Actuator:item ");
}

static void test_a_wait_for_a_lock_has_its_hand_over_and_its_path(void **state)
{
    select_moment(*state, "Comms", 1015000000);
    assert_trail(*state, false, "Logger>Comms:hand-over [Logger]");
}

/* As the tables of chains do it: they name the last stage, or in the worst item's parts the first. */
static void test_going_to_a_chains_worst_item_lights_it_up_until_the_next_selection(void **state)
{
    TlDocument *document = *state;
    const TlSnapshot *snapshot = document->snapshot;
    TlChain chain;
    assert_true(tl_chain_parse(&chain, snapshot, "ADC > Filter > Actuator", NULL));
    TlRange worst = tl_chain_measure(snapshot, &chain, snapshot->range, NULL).worst.range;
    for (size_t stage = 0; stage < chain.n_stages; stage += 2) {
        tl_go_to_stretch(document, tl_item_for_moment(snapshot, chain.stages[stage], worst.start_ns), worst);
        assert_trail(document, true, "ADC>Filter:item Filter>Actuator:item [ADC][Filter][Actuator]");
    }
    tl_selection_set_item(document->selection, (TlItem){ .kind = TL_ITEM_NONE });
    assert_null(tl_document_get_scene(document).trail);
}

static void test_a_long_selection_says_that_it_lacks_arrows(void **state)
{
    TlDocument *document = *state;
    select_moment(document, "Filter", 0);
    TlItem all = { TL_ITEM_SAMPLE, tl_selection_get_subject(document->selection), document->snapshot->range };
    g_autoptr(TlTrail) trail = tl_trail_new(document->snapshot, &all, NULL);
    assert_int_equal(trail->arrows->len, TL_TRAIL_MOST_ARROWS);
    assert_true(trail->lacks_arrows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_run_has_the_items_that_it_takes_and_sends),
        cmocka_unit_test(test_a_wait_for_a_lock_has_its_hand_over_and_its_path),
        cmocka_unit_test(test_going_to_a_chains_worst_item_lights_it_up_until_the_next_selection),
        cmocka_unit_test(test_a_long_selection_says_that_it_lacks_arrows),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

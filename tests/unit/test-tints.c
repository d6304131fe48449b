/* Which colour each task and interrupt gets. */
#include "tl-test.h"

#include "tl-layout.h"
#include "tl-palette.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    TlSnapshot *snapshot;
    TlPalette palette;
} Capture;

/* Names and priorities follow from @seed, and @order says who appears when. */
static Capture make_capture(TlEntityKind kind, int seed, const int *order, int n_entities)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    tl_builder_set_urgency(builder, TL_URGENCY_LARGER_FIRST, TL_URGENCY_SMALLER_FIRST);
    for (int i = 0; i < n_entities; i++) {
        int number = order != NULL ? order[i] : i;
        g_autofree char *name = g_strdup_printf("t%d-%d", seed, number);
        TlEntityId id = tl_builder_add_entity(builder, kind, name);
        tl_builder_set_priority(builder, id, 0, (number * 7 + seed) % 5);
    }
    Capture self = { tl_builder_snapshot(builder) };
    tl_palette_init(&self.palette, false, false);
    tl_palette_choose_tints(&self.palette, self.snapshot);
    return self;
}

static TlColor get_tint(const Capture *self, TlEntityKind kind, guint index)
{
    g_autoptr(GArray) ids = tl_snapshot_list(self->snapshot, kind);
    return tl_palette_get_tint(&self->palette, &self->snapshot->entities[g_array_index(ids, TlEntityId, index)]);
}

static int get_distance(TlColor a, TlColor b)
{
    int sum = 0;
    for (int shift = 0; shift < 24; shift += 8)
        sum += abs((int)(a >> shift & 0xff) - (int)(b >> shift & 0xff));
    return sum;
}

TL_TEST(test_a_colour_does_not_depend_on_who_appeared_first)
{
    static const int order[] = { 7, 2, 9, 0, 4, 8, 1, 6, 3, 5 };
    for (int seed = 0; seed < 50; seed++) {
        Capture first = make_capture(TL_ENTITY_TASK, seed, NULL, G_N_ELEMENTS(order));
        Capture second = make_capture(TL_ENTITY_TASK, seed, order, G_N_ELEMENTS(order));
        for (guint i = 0; i < G_N_ELEMENTS(order); i++)
            assert_int_equal(get_tint(&second, TL_ENTITY_TASK, i), get_tint(&first, TL_ENTITY_TASK, order[i]));
        tl_snapshot_unref(first.snapshot);
        tl_snapshot_unref(second.snapshot);
    }
}

TL_TEST(test_nine_in_ten_keep_their_colour_when_a_task_is_added)
{
    int n_kept = 0;
    for (int seed = 0; seed < 100; seed++) {
        Capture first = make_capture(TL_ENTITY_TASK, seed, NULL, 10);
        Capture second = make_capture(TL_ENTITY_TASK, seed, NULL, 11);
        for (guint i = 0; i < 10; i++)
            n_kept += get_tint(&first, TL_ENTITY_TASK, i) == get_tint(&second, TL_ENTITY_TASK, i);
        tl_snapshot_unref(first.snapshot);
        tl_snapshot_unref(second.snapshot);
    }
    assert_in_range(n_kept, 900, 1000);
}

TL_TEST(test_neighbouring_lanes_differ)
{
    for (int seed = 0; seed < 50; seed++) {
        Capture capture = make_capture(TL_ENTITY_TASK, seed, NULL, 2 + seed);
        g_autoptr(TlLayout) layout = tl_layout_new(capture.snapshot, &(TlLayoutOptions){ 0 });
        int n_pairs = 0;
        for (const TlRow *row = layout->rows + 1; row < layout->rows + layout->n_rows; row++) {
            if (row[-1].kind != TL_ROW_TASK || row->kind != TL_ROW_TASK)
                continue;
            const TlEntity *entities = capture.snapshot->entities;
            assert_in_range(get_distance(tl_palette_get_tint(&capture.palette, &entities[row[-1].subject]),
                                         tl_palette_get_tint(&capture.palette, &entities[row->subject])),
                            50, 765);
            n_pairs++;
        }
        assert_int_equal(n_pairs, 1 + seed);
        tl_snapshot_unref(capture.snapshot);
    }
}

TL_TEST(test_interrupts_differ_from_each_other)
{
    for (int seed = 0; seed < 50; seed++) {
        Capture capture = make_capture(TL_ENTITY_INTERRUPT, seed, NULL, 8);
        for (guint i = 0; i < 8; i++)
            for (guint j = 0; j < i; j++)
                assert_int_not_equal(get_tint(&capture, TL_ENTITY_INTERRUPT, i),
                                     get_tint(&capture, TL_ENTITY_INTERRUPT, j));
        tl_snapshot_unref(capture.snapshot);
    }
}

static double get_luminance(TlColor color)
{
    static const double weights[] = { 0.0722, 0.7152, 0.2126 };
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        double value = (color >> 8 * i & 0xff) / 255.0;
        sum += weights[i] * (value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
    }
    return sum;
}

static double get_contrast(TlColor a, TlColor b)
{
    double ratio = (get_luminance(a) + 0.05) / (get_luminance(b) + 0.05);
    return MAX(ratio, 1 / ratio);
}

TL_TEST(test_thin_marks_and_labels_have_contrast)
{
    for (int dark = 0; dark < 2; dark++) {
        TlPalette palette;
        tl_palette_init(&palette, dark, false);
        assert_true(get_contrast(palette.plot, palette.shaded) >= 3);
        for (int i = 0; i < TL_PALETTE_N_TINTS; i++) {
            assert_true(get_contrast(palette.tints[i], tl_color_get_ink(palette.tints[i])) >= 4.5);
            assert_true(i < TL_TINT_FIRST_OF_INTERRUPTS || get_contrast(palette.tints[i], palette.shaded) >= 3);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_colour_does_not_depend_on_who_appeared_first),
        cmocka_unit_test(test_nine_in_ten_keep_their_colour_when_a_task_is_added),
        cmocka_unit_test(test_neighbouring_lanes_differ),
        cmocka_unit_test(test_interrupts_differ_from_each_other),
        cmocka_unit_test(test_thin_marks_and_labels_have_contrast),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

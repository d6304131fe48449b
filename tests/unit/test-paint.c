/* The painter, read back from its pixels. */
#include "tl-test.h"

#include "tl-painter.h"

#define START_NS (INT64_C(1) << 60)
#define LENGTH_NS INT64_C(1000000000)

enum {
    WIDTH = 1190,
    HEIGHT = 400,
};

typedef struct {
    TlBuilder *builder;
    TlEntityId task;
    TlSnapshot *snapshot;
    TlLayout *layout;
    TlPainter *painter;
    TlScene scene;
    TlBox lanes;
    cairo_surface_t *image;
} Picture;

static int set_up(void **state)
{
    Picture *self = *state = g_new0(Picture, 1);
    self->builder = tl_builder_new();
    self->task = tl_builder_add_entity(self->builder, TL_ENTITY_TASK, "task");
    self->painter = tl_painter_new(&(TlLook){ "Sans", TL_DEFAULT_FONT_SIZE_PX });
    self->image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
    tl_builder_add_event(self->builder, &(TlEvent){ .time_ns = START_NS });
    tl_builder_add_event(self->builder, &(TlEvent){ .time_ns = START_NS + LENGTH_NS });
    return 0;
}

static int tear_down(void **state)
{
    Picture *self = *state;
    tl_builder_free(self->builder);
    tl_snapshot_unref(self->snapshot);
    tl_layout_free(self->layout);
    tl_painter_free(self->painter);
    cairo_surface_destroy(self->image);
    g_free(self);
    return 0;
}

static void run(Picture *self, int64_t offset_ns, int64_t ns)
{
    tl_builder_set_task_state(self->builder, self->task, START_NS + offset_ns, TL_STATE_RUNNING);
    tl_builder_set_task_state(self->builder, self->task, START_NS + offset_ns + ns, TL_STATE_NONE);
}

/* The lanes are 1000 pixels wide. */
static void draw(Picture *self, int64_t from_ns, int64_t to_ns)
{
    if (self->snapshot == NULL) {
        self->snapshot = tl_builder_snapshot(self->builder);
        self->layout = tl_layout_new(self->snapshot, &(TlLayoutOptions){ 0 });
    }
    TlViewport viewport = tl_viewport_around((TlRange){ START_NS + from_ns, START_NS + to_ns }, 0);
    self->scene = (TlScene){ self->snapshot, self->layout, viewport, WIDTH, HEIGHT };
    self->lanes = tl_painter_measure(self->painter, &self->scene).lanes;
    cairo_t *cr = cairo_create(self->image);
    tl_painter_draw(self->painter, cr, &self->scene);
    assert_int_equal(cairo_status(cr), CAIRO_STATUS_SUCCESS);
    cairo_destroy(cr);
}

static int count_color(const Picture *self, TlEntityId id, int x, TlColor color)
{
    const TlRow *row = tl_layout_get_row_of(self->layout, id);
    const uint32_t *pixels = (const uint32_t *)cairo_image_surface_get_data(self->image);
    int count = 0;
    for (int y = self->lanes.top + row->top; y < self->lanes.top + row->top + row->height; y++)
        count += (pixels[y * WIDTH + self->lanes.left + x] & 0xffffff) == color;
    return count;
}

static int get_running_height(const Picture *self, int x)
{
    return count_color(self, self->task, x, tl_painter_get_palette(self->painter)->states[TL_STATE_RUNNING]);
}

static void test_one_nanosecond_is_visible_at_every_zoom(void **state)
{
    Picture *self = *state;
    const int64_t at_ns = 500400000;
    run(self, at_ns, 1);
    for (int64_t half_ns = 400000000; half_ns >= 5; half_ns /= 7) {
        draw(self, at_ns - half_ns, at_ns + half_ns);
        assert_true(get_running_height(self, 499) + get_running_height(self, 500) >= 2);
        assert_int_equal(get_running_height(self, 497), 0);
    }
    draw(self, at_ns - 5, at_ns + 5);
    assert_int_equal(get_running_height(self, 599), 18);
    assert_int_equal(get_running_height(self, 600), 0);
}

static void test_a_column_is_as_high_as_its_share(void **state)
{
    Picture *self = *state;
    for (int64_t offset_ns = 0; offset_ns < LENGTH_NS; offset_ns += 50000)
        run(self, offset_ns, offset_ns < LENGTH_NS / 2 ? 16667 : 33333);
    draw(self, 0, LENGTH_NS);
    for (int x = 0; x < 1000; x++)
        assert_int_equal(get_running_height(self, x), x < 500 ? 6 : 12);
}

/* Its far end lies well beyond the 2^23 pixels at which cairo's coordinates wrap. */
static void test_a_bar_ends_at_the_right_pixel_when_its_start_is_far_away(void **state)
{
    Picture *self = *state;
    run(self, 0, 900000003);
    draw(self, 900000000, 900000010);
    assert_int_equal(get_running_height(self, 299), 18);
    assert_int_equal(get_running_height(self, 300), 0);
}

static void test_a_counter_shows_a_spike_of_one_nanosecond(void **state)
{
    Picture *self = *state;
    TlEntityId counter = tl_builder_add_entity(self->builder, TL_ENTITY_COUNTER, "counter");
    for (int64_t offset_ns = 0; offset_ns < LENGTH_NS; offset_ns += 10000) {
        tl_builder_add_sample(self->builder, counter, START_NS + offset_ns, offset_ns == 700500000 ? 100 : 0);
        tl_builder_add_sample(self->builder, counter, START_NS + offset_ns + 1, 0);
    }
    draw(self, 0, LENGTH_NS);
    TlColor line = tl_painter_get_palette(self->painter)->accent;
    assert_in_range(count_color(self, counter, 700, line), 38, 40);
    assert_in_range(count_color(self, counter, 698, line), 1, 2);
    assert_in_range(count_color(self, counter, 702, line), 1, 2);
}

static void test_an_arrow_that_crosses_the_view_is_found_among_thousands(void **state)
{
    Picture *self = *state;
    TlEntityId other = tl_builder_add_entity(self->builder, TL_ENTITY_TASK, "unto");
    for (int64_t offset_ns = 0; offset_ns < 400000000; offset_ns += 10000)
        tl_builder_add_flow(self->builder, self->task, START_NS + offset_ns, other, START_NS + offset_ns + 5, 0, 0);
    tl_builder_add_flow(self->builder, self->task, START_NS, other, START_NS + LENGTH_NS, 7, 0);
    draw(self, LENGTH_NS / 2 - 5, LENGTH_NS / 2 + 5);

    int between = self->lanes.top + tl_layout_get_row_of(self->layout, other)->top;
    TlItem item = tl_painter_find_overlay(self->painter, &self->scene, self->scene.layout->rows, 600, between);
    assert_int_equal(item.kind, TL_ITEM_FLOW);
    assert_int_equal(tl_item_get_span(&item, self->snapshot)->value, 7);
    assert_int_equal(
        tl_painter_find_overlay(self->painter, &self->scene, self->scene.layout->rows, 600, between + 8).kind,
        TL_ITEM_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_one_nanosecond_is_visible_at_every_zoom, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_column_is_as_high_as_its_share, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_bar_ends_at_the_right_pixel_when_its_start_is_far_away, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_a_counter_shows_a_spike_of_one_nanosecond, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_an_arrow_that_crosses_the_view_is_found_among_thousands, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

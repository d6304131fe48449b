/* The painter, read back from its pixels. */
#include "tl-test.h"

#include "tl-painter.h"

#include <stdlib.h>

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
    TlEntityId pinned;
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
        g_autoptr(GArray) pinned = g_array_append_val(g_array_new(FALSE, FALSE, sizeof(TlEntityId)), self->pinned);
        self->layout = tl_layout_new(self->snapshot, &(TlLayoutOptions){ .pinned = self->pinned != 0 ? pinned : NULL });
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

static TlColor get_tint(const Picture *self, TlEntityId id)
{
    return tl_palette_get_tint(tl_painter_get_palette(self->painter), &self->snapshot->entities[id]);
}

/* How dark some columns of a row are, where a running bar is 1. It goes by the red channel. */
static double measure_ink(const Picture *self, TlEntityId id, int left, int right)
{
    const TlRow *row = tl_layout_get_row_of(self->layout, id);
    const TlPalette *palette = tl_painter_get_palette(self->painter);
    const uint32_t *pixels = (const uint32_t *)cairo_image_surface_get_data(self->image);
    int behind = (int)((row->is_shaded ? palette->shaded : palette->background) >> 16);
    double sum = 0;
    for (int y = self->lanes.top + row->top; y < self->lanes.top + row->top + row->height; y++)
        for (int x = self->lanes.left + left; x < self->lanes.left + right; x++)
            sum += abs((int)(pixels[y * WIDTH + x] >> 16 & 0xff) - behind);
    return sum / (18.0 * (right - left) * (behind - (int)(palette->states[TL_STATE_RUNNING] >> 16)));
}

static TlEntityId add_periodic_task(Picture *self, int64_t period_ns, int percent, TlState rest)
{
    TlEntityId task = tl_builder_add_entity(self->builder, TL_ENTITY_TASK, "periodic");
    for (int64_t time_ns = START_NS; time_ns < START_NS + LENGTH_NS; time_ns += period_ns) {
        tl_builder_set_task_state(self->builder, task, time_ns, TL_STATE_RUNNING);
        tl_builder_set_task_state(self->builder, task, time_ns + period_ns * percent / 100, rest);
    }
    return task;
}

static void test_one_nanosecond_is_visible_at_every_zoom(void **state)
{
    Picture *self = *state;
    const int64_t at_ns = 500400000;
    run(self, at_ns, 1);
    for (int64_t half_ns = 400000000; half_ns >= 5; half_ns /= 7) {
        draw(self, at_ns - half_ns, at_ns + half_ns);
        assert_true(get_running_height(self, 499) + get_running_height(self, 500) >= 1);
        assert_true(measure_ink(self, self->task, 499, 501) > 0.25);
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
    TlColor line = tl_painter_get_palette(self->painter)->plot;
    assert_in_range(count_color(self, counter, 700, line), 1, 2);
    assert_true(measure_ink(self, counter, 700, 701) > measure_ink(self, counter, 698, 699) + 0.6);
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

static void test_a_lanes_ink_follows_its_load(void **state)
{
    Picture *self = *state;
    static const int64_t periods_ns[] = { 50000, 1100000, 7000000, 13000000 }; /* a pixel is a millisecond */
    static const int percents[] = { 1, 10, 75 };
    TlEntityId tasks[G_N_ELEMENTS(periods_ns)][G_N_ELEMENTS(percents)];
    for (size_t i = 0; i < G_N_ELEMENTS(periods_ns); i++)
        for (size_t j = 0; j < G_N_ELEMENTS(percents); j++)
            tasks[i][j] = add_periodic_task(self, periods_ns[i], percents[j], TL_STATE_BLOCKED);
    draw(self, 0, LENGTH_NS);
    for (size_t i = 0; i < G_N_ELEMENTS(periods_ns); i++) {
        assert_in_range(measure_ink(self, tasks[i][0], 0, 1000) * 100, 1, 4);
        assert_in_range(measure_ink(self, tasks[i][1], 0, 1000) * 100, 8, 14);
        assert_in_range(measure_ink(self, tasks[i][2], 0, 1000) * 100, 70, 79);
    }
}

static void test_a_lone_run_stands_out_among_waits(void **state)
{
    Picture *self = *state;
    tl_builder_set_task_state(self->builder, self->task, START_NS, TL_STATE_BLOCKED);
    tl_builder_set_task_state(self->builder, self->task, START_NS + 450200000, TL_STATE_RUNNING);
    tl_builder_set_task_state(self->builder, self->task, START_NS + 450200001, TL_STATE_BLOCKED);
    draw(self, 0, LENGTH_NS);
    assert_true(measure_ink(self, self->task, 450, 451) > 0.55);
    assert_true(measure_ink(self, self->task, 451, 452) < 0.1);
}

static void test_idling_and_overhead_are_quiet(void **state)
{
    Picture *self = *state;
    TlEntityId idle = add_periodic_task(self, 50000, 75, TL_STATE_READY);
    tl_builder_set_idle(self->builder, idle, true);
    TlEntityId recorder = add_periodic_task(self, 50000, 75, TL_STATE_BLOCKED);
    tl_builder_add_flags(self->builder, recorder, TL_ENTITY_IS_RECORDER);
    draw(self, 0, LENGTH_NS);
    assert_in_range(measure_ink(self, idle, 0, 1000) * 100, 10, 16);
    assert_in_range(measure_ink(self, recorder, 0, 1000) * 100, 30, 37);
    assert_int_equal(get_tint(self, recorder), get_tint(self, idle));
}

/* The first half has few enough switches to be read whole, and the second is sampled. */
static void test_a_cpu_stacks_its_load_by_task(void **state)
{
    Picture *self = *state;
    TlEntityId cpu = tl_builder_get_cpu(self->builder, 0);
    TlEntityId other = tl_builder_add_entity(self->builder, TL_ENTITY_TASK, "other");
    for (int64_t offset_ns = 0, period_ns; offset_ns < LENGTH_NS; offset_ns += period_ns) {
        period_ns = offset_ns < LENGTH_NS / 2 ? 500000 : 10000;
        int64_t time_ns = START_NS + offset_ns;
        tl_builder_set_cpu_state(self->builder, cpu, time_ns, TL_STATE_RUNNING, self->task);
        tl_builder_set_cpu_state(self->builder, cpu, time_ns + period_ns / 2, TL_STATE_RUNNING, other);
        tl_builder_set_cpu_state(self->builder, cpu, time_ns + period_ns * 3 / 4, TL_STATE_IDLE, TL_NO_ENTITY);
    }
    draw(self, 0, LENGTH_NS);
    for (int x = 0; x < 1000; x++) {
        assert_in_range(count_color(self, cpu, x, get_tint(self, self->task)), 11, 13);
        assert_in_range(count_color(self, cpu, x, get_tint(self, other)), 5, 7);
    }
}

static void test_the_overview_counts_every_cpu(void **state)
{
    Picture *self = *state;
    for (uint32_t i = 0; i < 64; i++)
        tl_builder_set_cpu_state(self->builder, tl_builder_get_cpu(self->builder, i), START_NS,
                                 i % 4 == 3 ? TL_STATE_RUNNING : TL_STATE_IDLE, i % 4 == 3 ? self->task : TL_NO_ENTITY);
    draw(self, 0, LENGTH_NS);
    self->scene.height = 45; /* of which 40 are for the load */
    self->scene.viewport = tl_viewport_whole(self->snapshot->range);
    cairo_t *cr = cairo_create(self->image);
    tl_painter_draw_overview(self->painter, cr, &self->scene);
    cairo_destroy(cr);
    const uint32_t *pixels = (const uint32_t *)cairo_image_surface_get_data(self->image);
    int height = 0;
    for (int y = 0; y < self->scene.height; y++)
        height += (pixels[y * WIDTH + WIDTH / 2] & 0xffffff) == get_tint(self, self->task);
    assert_int_equal(height, 10);
}

static void test_a_run_that_interrupts_cut_has_one_label(void **state)
{
    Picture *self = *state;
    for (int64_t offset_ns = 100000000; offset_ns < 900000000; offset_ns += 200000000) {
        tl_builder_set_task_state(self->builder, self->task, START_NS + offset_ns, TL_STATE_RUNNING);
        tl_builder_set_task_state(self->builder, self->task, START_NS + offset_ns + 195000000, TL_STATE_INTERRUPTED);
    }
    tl_builder_set_task_state(self->builder, self->task, START_NS + 900000000, TL_STATE_BLOCKED);
    draw(self, 0, LENGTH_NS);
    int n_labelled = 0;
    for (int left = 100; left < 900; left += 200) {
        int least = 18;
        for (int x = left; x < left + 195; x++)
            least = MIN(least, get_running_height(self, x));
        n_labelled += least < 18;
    }
    assert_int_equal(n_labelled, 1);
}

static void test_a_lock_shows_its_holder_and_who_waits(void **state)
{
    Picture *self = *state;
    TlEntityId lock = tl_builder_add_entity(self->builder, TL_ENTITY_MUTEX, "lock");
    TlEntityId waiter = tl_builder_add_entity(self->builder, TL_ENTITY_TASK, "waiter");
    tl_builder_add_hold(self->builder, lock, self->task, (TlRange){ START_NS + 100000000, START_NS + 800000000 });
    tl_builder_set_task_state(self->builder, waiter, START_NS, TL_STATE_RUNNING);
    tl_builder_set_task_state(self->builder, waiter, START_NS + 400000000, TL_STATE_BLOCKED);
    tl_builder_set_task_state(self->builder, waiter, START_NS + 700000000, TL_STATE_RUNNING);
    tl_builder_revise_waits(self->builder, waiter,
                            &(TlWaitRevision){ { START_NS + 400000000, START_NS + 700000000 }, lock }, 1);
    TlEntityId lane = self->pinned = tl_builder_get_entity(self->builder, lock)->first_lane;
    draw(self, 0, LENGTH_NS);
    TlColor underline = tl_painter_get_palette(self->painter)->states[TL_STATE_READY];
    assert_int_equal(count_color(self, lane, 399, get_tint(self, self->task)), 18);
    assert_int_equal(count_color(self, lane, 750, get_tint(self, self->task)), 18);
    for (int x = 0; x < 1000; x++)
        assert_int_equal(count_color(self, lane, x, underline), x >= 400 && x < 700 ? 3 : 0);
    draw(self, 500000000, 600000000); /* the wait began before the view */
    assert_int_equal(count_color(self, lane, 900, underline), 3);
}

static void test_a_queue_is_drawn_against_its_capacity(void **state)
{
    Picture *self = *state;
    TlEntityId queue = self->pinned = tl_builder_add_entity(self->builder, TL_ENTITY_QUEUE, "queue");
    tl_builder_set_capacity(self->builder, queue, 8);
    tl_builder_add_event(self->builder,
                         &(TlEvent){ START_NS + LENGTH_NS, TL_EVENT_GIVE, .task = self->task, queue, .value = 2 });
    tl_builder_add_event(self->builder, &(TlEvent){ .time_ns = START_NS + 2 * LENGTH_NS });
    draw(self, LENGTH_NS, 2 * LENGTH_NS);
    const TlPalette *palette = tl_painter_get_palette(self->painter);
    const TlRow *row = tl_layout_get_row_of(self->layout, queue);
    TlColor fill = tl_color_mix(row->is_shaded ? palette->shaded : palette->background, palette->plot, 0.18);
    int quarter = (row->height - 10) / 4;
    assert_in_range(count_color(self, queue, 550, fill), quarter - 2, quarter + 1);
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
        cmocka_unit_test_setup_teardown(test_a_lanes_ink_follows_its_load, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_lone_run_stands_out_among_waits, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_idling_and_overhead_are_quiet, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_cpu_stacks_its_load_by_task, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_the_overview_counts_every_cpu, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_run_that_interrupts_cut_has_one_label, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_lock_shows_its_holder_and_who_waits, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_queue_is_drawn_against_its_capacity, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

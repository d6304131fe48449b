/* The labels of calls and the lanes of tracepoints, read back from pixels. */
#include "tl-test.h"

#include "tl-painter.h"

enum {
    WIDTH = 1190,
    HEIGHT = 300,
    LENGTH_NS = 1000, /* about one to a pixel */
};

typedef struct {
    TlSnapshot *snapshot;
    TlLayout *layout;
    TlPainter *painter;
    TlScene scene;
    TlBox lanes;
    uint32_t pixels[HEIGHT][WIDTH];
} Picture;

static Picture *draw(TlBuilder *builder, bool hides_events)
{
    Picture *self = g_new0(Picture, 1);
    self->snapshot = tl_builder_snapshot(builder);
    self->layout = tl_layout_new(self->snapshot, &(TlLayoutOptions){ 0 });
    self->painter = tl_painter_new(&(TlLook){ "Sans", TL_DEFAULT_FONT_SIZE_PX });
    self->scene = (TlScene){ self->snapshot, self->layout, tl_viewport_around((TlRange){ 0, LENGTH_NS }, 0),
                             WIDTH,          HEIGHT,       .hides_events = hides_events };
    self->lanes = tl_painter_measure(self->painter, &self->scene).lanes;
    cairo_surface_t *image = cairo_image_surface_create_for_data((unsigned char *)self->pixels, CAIRO_FORMAT_RGB24,
                                                                 WIDTH, HEIGHT, sizeof self->pixels[0]);
    cairo_t *cr = cairo_create(image);
    tl_painter_draw(self->painter, cr, &self->scene);
    cairo_destroy(cr);
    cairo_surface_destroy(image);
    return self;
}

static void picture_free(Picture *self)
{
    tl_painter_free(self->painter);
    tl_layout_free(self->layout);
    tl_snapshot_unref(self->snapshot);
    g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

static int get_x(const Picture *self, int64_t time_ns)
{
    return self->lanes.left + (int)(time_ns * (self->lanes.right - self->lanes.left) / LENGTH_NS);
}

/* Whether events add anything to the lane over @range, below its first @skipped rows of pixels. */
static bool has_ink(TlBuilder *builder, TlEntityId lane, TlRange range, int skipped)
{
    g_autoptr(Picture) with = draw(builder, false);
    g_autoptr(Picture) without = draw(builder, true);
    const TlRow *row = tl_layout_get_row_of(with->layout, lane);
    for (int y = with->lanes.top + row->top + skipped; y < with->lanes.top + row->top + row->height; y++)
        for (int x = get_x(with, range.start_ns); x < get_x(with, range.end_ns); x++)
            if (with->pixels[y][x] != without->pixels[y][x])
                return true;
    return false;
}

static bool has_label(TlBuilder *builder, TlEntityId lane, int64_t from_ns, int64_t to_ns)
{
    return has_ink(builder, lane, (TlRange){ from_ns, to_ns }, 9);
}

static void run(TlBuilder *builder, TlEntityId task, int64_t from_ns, int64_t to_ns)
{
    tl_builder_set_task_state(builder, task, from_ns, TL_STATE_RUNNING);
    tl_builder_set_task_state(builder, task, to_ns, TL_STATE_BLOCKED);
}

TL_TEST(test_a_run_has_one_label_which_covers_no_bar)
{
    TlBuilder *builder = tl_builder_new();
    TlEntityId task = tl_builder_add_entity(builder, TL_ENTITY_TASK, "task");
    uint32_t send = tl_builder_add_call_type(builder, "send", NULL, 0, (TlApiCall){ "xQueueSend" });
    tl_builder_add_event(builder, &(TlEvent){ 0 });
    const int64_t starts_ns[] = { 300, 700, 740, 780 };
    for (size_t i = 0; i < G_N_ELEMENTS(starts_ns); i++)
        run(builder, task, starts_ns[i], starts_ns[i] + 20);
    const int64_t calls_ns[] = { 305, 310, 315, 750 };
    for (size_t i = 0; i < G_N_ELEMENTS(calls_ns); i++)
        tl_builder_add_event(builder, &(TlEvent){ calls_ns[i], .task = task, .type = send });
    tl_builder_add_event(builder, &(TlEvent){ LENGTH_NS });

    assert_true(has_label(builder, task, 321, 400));
    assert_false(has_label(builder, task, 0, 320));
    assert_false(has_label(builder, task, 440, LENGTH_NS)); /* the last call has no room */
    assert_true(has_ink(builder, task, (TlRange){ 745, 755 }, 0));
    tl_builder_free(builder);
}

TL_TEST(test_a_tick_has_no_mark)
{
    TlBuilder *builder = tl_builder_new();
    TlEntityId task = tl_builder_add_entity(builder, TL_ENTITY_TASK, "task");
    run(builder, task, 0, LENGTH_NS);
    for (int64_t time_ns = 0; time_ns <= LENGTH_NS; time_ns += 100)
        tl_builder_add_event(builder, &(TlEvent){ time_ns, TL_EVENT_TICK, .task = task });
    assert_false(has_ink(builder, task, (TlRange){ 0, LENGTH_NS }, 0));
    tl_builder_free(builder);
}

static TlBuilder *trace_tracepoints(bool has_task)
{
    static const char *const names[] = { "app:rx", "app:tx", "app:rx" };
    TlBuilder *builder = tl_builder_new();
    if (has_task)
        tl_builder_add_entity(builder, TL_ENTITY_TASK, "task");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        tl_builder_add_event(builder, &(TlEvent){ (int64_t)i * LENGTH_NS / 2,
                                                  .type = tl_builder_add_event_type(builder, names[i], NULL, 0) });
    tl_builder_finish(builder);
    return builder;
}

TL_TEST(test_tracepoints_have_lanes_only_where_no_task_has)
{
    TlBuilder *builder = trace_tracepoints(false);
    g_autoptr(Picture) picture = draw(builder, false);
    tl_builder_free(builder);
    const TlSnapshot *snapshot = picture->snapshot;
    assert_int_equal(snapshot->entities[tl_test_find(snapshot, TL_ENTITY_OBJECT, "app:rx")].entries.length, 2);
    const TlRow *row = tl_layout_get_row_of(picture->layout, tl_test_find(snapshot, TL_ENTITY_OBJECT, "app:tx"));
    int x = get_x(picture, LENGTH_NS / 2) + 1;
    int y = picture->lanes.top + row->top + row->height / 2;
    assert_int_not_equal(picture->pixels[y][x], picture->pixels[y][x + 10]);
    TlItem item = tl_painter_find_overlay(picture->painter, &picture->scene, row, x, y);
    assert_int_equal(item.kind, TL_ITEM_EVENT);
    assert_int_equal(item.index, 1);
    assert_int_equal(tl_painter_find_overlay(picture->painter, &picture->scene, row, x + 10, y).kind, TL_ITEM_NONE);

    builder = trace_tracepoints(true);
    assert_int_equal(tl_builder_get_n_entities(builder), 2);
    tl_builder_free(builder);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_run_has_one_label_which_covers_no_bar),
        cmocka_unit_test(test_a_tick_has_no_mark),
        cmocka_unit_test(test_tracepoints_have_lanes_only_where_no_task_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

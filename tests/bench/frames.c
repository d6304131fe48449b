/* Loads a trace and prints, in ms of CPU time: the mean and the worst frame at 1920x1080 over a sweep of zoom levels,
 * the analysis at once, and the analysis at each step of the load; then the number of those steps. A level's time is
 * its median over several sweeps. A frame has the overview, labels, and a selection with its arrows.
 *
 * With "--cached" after the trace it takes that from the cache, and prints only the frames. */
#include "tl-analyser.h"
#include "tl-chains.h"
#include "tl-load.h"
#include "tl-painter.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ZOOM_STEP 1.5

enum {
    WIDTH = 1920,
    HEIGHT = 1080,
    OVERVIEW_HEIGHT = 40,
    SELECTED_NS = 20000000,
    N_SWEEPS = 9,
    MOST_FRAMES = 128,
    LEAST_SPAN_NS = 10000,
};

static double get_cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A stretch of the first task that anything flows to. */
static TlItem select_at(const TlSnapshot *snapshot, int64_t time_ns)
{
    g_autoptr(GArray) tasks = tl_snapshot_list(snapshot, TL_ENTITY_TASK);
    TlEntityId task = TL_NO_ENTITY;
    for (guint i = tasks->len; i-- > 0;) {
        TlEntityId id = g_array_index(tasks, TlEntityId, i);
        task = task == TL_NO_ENTITY || !tl_flow_list_is_empty(&snapshot->entities[id].inflows) ? id : task;
    }
    TlRange range = tl_range_clip((TlRange){ time_ns - SELECTED_NS / 2, time_ns + SELECTED_NS / 2 }, snapshot->range);
    return tl_item_for_sample(&(TlSample){ TL_METRIC_RESPONSE, task, tl_range_length(range), range });
}

/* The dearest trail to draw, whatever the trace holds: a chain's item through every task, with an arrow for each hop.
 */
static void add_chain(TlTrail *trail, const TlSnapshot *snapshot, TlRange range)
{
    g_autoptr(GArray) tasks = tl_snapshot_list(snapshot, TL_ENTITY_TASK);
    const TlEntityId *ids = (const TlEntityId *)tasks->data;
    int64_t n_steps = MIN(tasks->len, TL_CHAIN_MOST_STAGES);
    for (int64_t i = 0; i < n_steps; i++) {
        int64_t step_ns = tl_range_length(range) / n_steps;
        TlTrailStep step = { ids[i], { range.start_ns + i * step_ns, range.start_ns + (i + 1) * step_ns } };
        TlTrailArrow hop = { TL_ARROW_ITEM, ids[i], ids[(i + 1) % n_steps], { step.range.end_ns, step.range.end_ns } };
        g_array_append_val(trail->steps, step);
        g_array_append_val(trail->arrows, hop);
    }
    trail->is_chain = true;
}

static void print_frames(const TlSnapshot *snapshot)
{
    g_autoptr(TlLayout) layout = tl_layout_new(snapshot, &(TlLayoutOptions){ 0 });
    g_autoptr(TlPainter) painter = tl_painter_new(&(TlLook){ "Cantarell,Sans", TL_DEFAULT_FONT_SIZE_PX });
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(image);
    double frames_ms[MOST_FRAMES][N_SWEEPS] = { 0 };
    int n_frames = 0;
    for (int sweep = 0; sweep < N_SWEEPS; sweep++) {
        TlScene scene = { snapshot, layout, tl_viewport_whole(snapshot->range), WIDTH, HEIGHT };
        /* About another place each time, so that no sweep finds its data in the cache. */
        double place = (sweep + 0.5) / N_SWEEPS;
        scene.selection = select_at(snapshot, tl_viewport_get_time(&scene.viewport, place));
        g_autoptr(TlTrail) trail = tl_trail_new(snapshot, &scene.selection, NULL);
        add_chain(trail, snapshot, scene.selection.range);
        scene.trail = trail;
        for (n_frames = 0; n_frames < MOST_FRAMES && scene.viewport.span_ns > LEAST_SPAN_NS; n_frames++) {
            double start_ms = get_cpu_ms();
            tl_painter_draw(painter, cr, &scene);
            TlScene strip = scene;
            strip.height = OVERVIEW_HEIGHT;
            tl_painter_draw_overview(painter, cr, &strip);
            frames_ms[n_frames][sweep] = get_cpu_ms() - start_ms;
            scene.viewport = tl_viewport_zoom(scene.viewport, snapshot->range, ZOOM_STEP, place);
        }
    }
    cairo_destroy(cr);
    cairo_surface_destroy(image);

    double sum_ms = 0;
    double worst_ms = 0;
    for (int i = 0; i < n_frames; i++) {
        qsort(frames_ms[i], N_SWEEPS, sizeof(double), compare_times);
        sum_ms += frames_ms[i][N_SWEEPS / 2];
        worst_ms = MAX(worst_ms, frames_ms[i][N_SWEEPS / 2]);
    }
    printf("%.2f %.2f ", sum_ms / MAX(n_frames, 1), worst_ms);
}

static void keep_step(TlSnapshot *snapshot, double fraction G_GNUC_UNUSED, void *steps)
{
    if (snapshot != NULL)
        g_ptr_array_add(steps, tl_snapshot_ref(snapshot));
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)tl_snapshot_unref);
    bool is_cached = argc == 3 && g_str_equal(argv[2], "--cached");
    TlLoad load = { .path = argc > 1 ? argv[1] : "-",
                    .progress = keep_step,
                    .progress_data = steps,
                    .wants_snapshots = true,
                    .caching = is_cached ? TL_CACHING_IN_HASTE : TL_CACHING_NONE };
    g_autoptr(TlSnapshot) snapshot = tl_load_run(&load, &error);
    if (snapshot == NULL) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    print_frames(snapshot);
    if (is_cached)
        return steps->len > 0;
    double start_ms = get_cpu_ms();
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(snapshot, NULL, NULL);
    printf("%.2f ", get_cpu_ms() - start_ms);

    g_autoptr(TlAnalyser) analyser = tl_analyser_new(NULL, TL_ANALYSE_ALL);
    start_ms = get_cpu_ms();
    for (guint i = 0; i < steps->len; i++)
        tl_analysis_unref(tl_analyser_update(analyser, steps->pdata[i], NULL));
    tl_analysis_unref(tl_analyser_update(analyser, snapshot, NULL));
    printf("%.2f %u\n", get_cpu_ms() - start_ms, steps->len + 1);
    return analysis == NULL;
}

/* Loads a trace and prints, in ms of CPU time: the mean and the worst frame at 1920x1080 over a sweep of zoom levels,
 * the analysis at once, and the analysis at each step of the load; then the number of those steps. A level's time is
 * its median over several sweeps. */
#include "tl-analyser.h"
#include "tl-load.h"
#include "tl-painter.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ZOOM_STEP 1.5

enum {
    WIDTH = 1920,
    HEIGHT = 1080,
    N_SWEEPS = 9,
    MOST_FRAMES = 128,
    LEAST_SPAN_NS = 10000,
};

static double get_cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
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
        for (n_frames = 0; n_frames < MOST_FRAMES && scene.viewport.span_ns > LEAST_SPAN_NS; n_frames++) {
            double start_ms = get_cpu_ms();
            tl_painter_draw(painter, cr, &scene);
            frames_ms[n_frames][sweep] = get_cpu_ms() - start_ms;
            /* About another place each time, so that no sweep finds its data in the cache. */
            scene.viewport = tl_viewport_zoom(scene.viewport, snapshot->range, ZOOM_STEP, (sweep + 0.5) / N_SWEEPS);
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
    TlLoad load = {
        .path = argc == 2 ? argv[1] : "-", .progress = keep_step, .progress_data = steps, .wants_snapshots = true
    };
    g_autoptr(TlSnapshot) snapshot = tl_load_run(&load, &error);
    if (snapshot == NULL) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    print_frames(snapshot);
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

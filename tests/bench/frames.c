/* Draws a trace at 1920x1080 over a sweep of zoom levels, and prints the mean and the worst CPU time of a frame in ms.
 */
#include "tl-load.h"
#include "tl-painter.h"

#include <stdio.h>
#include <time.h>

enum {
    WIDTH = 1920,
    HEIGHT = 1080,
    FRAMES_PER_LEVEL = 5,
};

static double get_cpu_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TlSnapshot) snapshot = tl_load_run(&(TlLoad){ .path = argc == 2 ? argv[1] : "-" }, &error);
    if (snapshot == NULL) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    g_autoptr(TlLayout) layout = tl_layout_new(snapshot, &(TlLayoutOptions){ 0 });
    g_autoptr(TlPainter) painter = tl_painter_new(&(TlLook){ "Cantarell,Sans", TL_DEFAULT_FONT_SIZE_PX });
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(image);
    TlScene scene = { snapshot, layout, tl_viewport_whole(snapshot->range), WIDTH, HEIGHT };
    tl_painter_draw(painter, cr, &scene); /* loads the fonts */

    double sum_ms = 0;
    double worst_ms = 0;
    int n_levels = 0;
    for (; scene.viewport.span_ns > 10000; n_levels++) {
        double start_ms = get_cpu_ms();
        for (int i = 0; i < FRAMES_PER_LEVEL; i++) {
            tl_painter_draw(painter, cr, &scene);
            scene.viewport = tl_viewport_zoom(scene.viewport, snapshot->range, 1.15, 0.4);
        }
        double frame_ms = (get_cpu_ms() - start_ms) / FRAMES_PER_LEVEL;
        sum_ms += frame_ms;
        worst_ms = MAX(worst_ms, frame_ms);
    }
    printf("%.2f %.2f\n", sum_ms / MAX(n_levels, 1), worst_ms);
    cairo_destroy(cr);
    cairo_surface_destroy(image);
    return 0;
}

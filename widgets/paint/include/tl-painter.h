/* Draws a timeline on any cairo_t: the window, a PNG, an SVG or a PDF. All coordinates are device pixels. */
#pragma once

#include "tl-analysis.h"
#include "tl-canvas.h"
#include "tl-flows.h"
#include "tl-item.h"
#include "tl-trail.h"
#include "tl-viewport.h"
#include "tl-waits.h"

#define TL_DEFAULT_FONT_SIZE_PX (11 * 96 / 72.0)

typedef struct {
    const char *font_family;
    double font_size_px; /* every length follows it */
    bool dark, high_contrast;
} TlLook;

/* What one picture shows. */
typedef struct {
    const TlSnapshot *snapshot;
    const TlLayout *layout;
    TlViewport viewport;
    int width, height;
    double scroll_y; /* in the layout's units */

    TlItem selection;
    TlRange measure;
    bool has_measure;
    int pointer_x;   /* where the ruler shows the time, or 0 */
    int names_width; /* in the layout's units; 0 to fit the names */
    bool hides_events;
    const TlTrail *trail;       /* of the selection; may be NULL */
    const TlColumn *matches;    /* TlEventMatch, or NULL */
    const TlAnalysis *analysis; /* may be NULL */
    const TlBookmark *bookmarks;
    size_t n_bookmarks;
    TlBookmark temporary_mark; /* there is one if it has a note */
} TlScene;

typedef struct {
    double unit; /* device pixels to one of the layout */
    TlBox ruler, names, lanes, legend;
} TlGeometry;

typedef struct TlPainter TlPainter;

TlPainter *tl_painter_new(const TlLook *look);
void tl_painter_free(TlPainter *self);

/* Where the parts of a scene go. Only the scene's layout and size matter. */
TlGeometry tl_painter_measure(TlPainter *self, const TlScene *scene);

/* The height at which a scene of that width shows every row. */
int64_t tl_painter_measure_full_height(TlPainter *self, const TlScene *scene);

/* Takes time in proportion to the pixels, and to the logarithm of the events. */
void tl_painter_draw(TlPainter *self, cairo_t *cr, const TlScene *scene);

/* A strip of the scene's size: the load over the whole trace, its losses and findings, and the part in view. */
void tl_painter_draw_overview(TlPainter *self, cairo_t *cr, const TlScene *scene);

/* What lies over @row at a point, if anything: an event's mark, or else an arrow that passes within a few pixels. */
TlItem tl_painter_find_overlay(TlPainter *self, const TlScene *scene, const TlRow *row, double x, double y);

const TlPalette *tl_painter_get_palette(const TlPainter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlPainter, tl_painter_free)

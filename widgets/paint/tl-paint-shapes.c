/* The shape of each state: a full bar for a task that has a CPU, a half bar for one that waits for a CPU, and a line
 * for one that waits for anything else. */
#include "tl-paint.h"

static void draw_stripes(const TlPaint *self, const TlCanvas *canvas, TlBox box, double on, double period,
                         TlColor color)
{
    if (box.right - box.left <= tl_paint_px(self, period)) /* it might fall wholly into a gap */
        tl_canvas_fill(canvas, box, color);
    else
        tl_canvas_stripe(canvas, box, tl_paint_px(self, on), tl_paint_px(self, period), color);
}

void tl_paint_shape(const TlPaint *self, const TlCanvas *canvas, TlBox row, TlState state, TlColor color,
                    TlColor behind)
{
    TlBox bar = tl_paint_get_bar_box(self, row);
    int height = bar.bottom - bar.top;
    int hair = tl_paint_px(self, 1);
    switch (state) {
    case TL_STATE_RUNNING:
        tl_canvas_fill(canvas, bar, color);
        break;
    case TL_STATE_SYSCALL:
        tl_canvas_fill(canvas, bar, color);
        tl_canvas_fill(canvas, (TlBox){ bar.left, bar.top + 2 * hair, bar.right, bar.top + 3 * hair }, behind);
        break;
    case TL_STATE_POLLING:
        draw_stripes(self, canvas, bar, 3, 4, color);
        break;
    case TL_STATE_INTERRUPTED:
        tl_canvas_outline(canvas, bar, tl_paint_px(self, 1.5), color);
        break;
    case TL_STATE_IRQ:
        tl_canvas_fill(canvas, row, color);
        break;
    case TL_STATE_SOFTIRQ:
        tl_canvas_fill(canvas, tl_box_center(bar, height * 3 / 4), color);
        break;
    case TL_STATE_READY:
        tl_canvas_fill(canvas, tl_box_center(bar, height / 2), color);
        break;
    case TL_STATE_PARKING:
        draw_stripes(self, canvas, tl_box_center(bar, height / 2), 3, 4, color);
        break;
    case TL_STATE_BLOCKED:
        tl_canvas_fill(canvas, tl_box_center(bar, tl_paint_px(self, 3)), color);
        break;
    case TL_STATE_WAITING:
        draw_stripes(self, canvas, tl_box_center(bar, tl_paint_px(self, 3)), 5, 8, color);
        break;
    case TL_STATE_SUSPENDED:
        draw_stripes(self, canvas, tl_box_center(bar, hair), 1, 3, color);
        break;
    case TL_STATE_UNKNOWN:
        tl_canvas_hatch(canvas, bar, hair, tl_paint_px(self, 6), color);
        break;
    case TL_STATE_NONE:
    case TL_STATE_IDLE:
    case TL_N_STATES:
        break;
    }
}

void tl_paint_bar_label(const TlPaint *self, TlBox bar, const char *text, TlLabelStyle style, TlColor behind)
{
    int padding = tl_paint_px(self, 4);
    bar.left = MAX(bar.left, self->geometry.lanes.left) + padding;
    bar.right = MIN(bar.right, self->geometry.lanes.right) - padding / 2;
    if (bar.right - bar.left >= tl_paint_px(self, 14))
        tl_labels_draw(self->labels, &self->canvas, text, style | TL_LABEL_SMALL, bar, tl_color_get_ink(behind));
}

void tl_paint_lock_wait_shape(const TlPaint *self, TlBox row)
{
    row.top = MAX(row.bottom - tl_paint_px(self, 4), row.top);
    row.bottom -= tl_paint_px(self, 1);
    tl_canvas_fill(&self->canvas, row, self->palette->states[TL_STATE_READY]);
}

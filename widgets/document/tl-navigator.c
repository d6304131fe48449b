#include "tl-navigator.h"

#include <math.h>

#define FIRST_FOLLOWED_SPAN_NS 1e9
#define REVEAL_MARGIN 0.3
#define MIDDLE_SHARE 0.3          /* of the view, within which a thing counts as in the middle */
#define LEAST_VISIBLE_SHARE 0.005 /* of the view */

enum {
    MAX_HISTORY = 100,
    SAME_MOVE_US = 400000,
};

struct _TlNavigator {
    GObject parent_instance;
    TlRange trace;
    TlViewport viewport;
    GArray *history, *future;
    int64_t last_move_us;
    double pointer;
    double followed_span_ns; /* the view is narrower than this while the trace is shorter */
    bool is_live, is_following;
};

G_DEFINE_FINAL_TYPE(TlNavigator, tl_navigator, G_TYPE_OBJECT)

static void tl_navigator_finalize(GObject *object)
{
    g_array_unref(TL_NAVIGATOR(object)->history);
    g_array_unref(TL_NAVIGATOR(object)->future);
    G_OBJECT_CLASS(tl_navigator_parent_class)->finalize(object);
}

static void tl_navigator_class_init(TlNavigatorClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_navigator_finalize;
    g_signal_new("changed", TL_TYPE_NAVIGATOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tl_navigator_init(TlNavigator *self)
{
    self->viewport = tl_viewport_whole(self->trace);
    self->history = g_array_new(FALSE, FALSE, sizeof(TlViewport));
    self->future = g_array_new(FALSE, FALSE, sizeof(TlViewport));
    self->pointer = -1;
}

static TlViewport view_of_end(TlRange trace, double span_ns)
{
    return tl_viewport_limit((TlViewport){ trace.end_ns, 0, span_ns }, trace);
}

void tl_navigator_set_trace(TlNavigator *self, TlRange trace)
{
    if (self->is_following)
        self->viewport = view_of_end(trace, self->followed_span_ns);
    else if (tl_navigator_shows_whole(self))
        self->viewport = tl_viewport_whole(trace);
    else
        self->viewport = tl_viewport_limit(self->viewport, trace);
    self->trace = trace;
}

TlViewport tl_navigator_get_viewport(TlNavigator *self)
{
    return self->viewport;
}

bool tl_navigator_shows_whole(TlNavigator *self)
{
    return tl_viewport_shows_whole(&self->viewport, self->trace);
}

static void move(TlNavigator *self, TlViewport viewport)
{
    self->is_following = false;
    self->viewport = tl_viewport_limit(viewport, self->trace);
    g_signal_emit_by_name(self, "changed");
}

void tl_navigator_set_viewport(TlNavigator *self, TlViewport viewport)
{
    int64_t now_us = g_get_monotonic_time();
    if (self->history->len == 0 || now_us - self->last_move_us > SAME_MOVE_US)
        g_array_append_val(self->history, self->viewport);
    if (self->history->len > MAX_HISTORY)
        g_array_remove_index(self->history, 0);
    self->last_move_us = now_us;
    g_array_set_size(self->future, 0);
    move(self, viewport);
}

static void follow(TlNavigator *self, double span_ns)
{
    self->is_following = true;
    self->followed_span_ns = MAX(span_ns, TL_VIEWPORT_MIN_SPAN_NS);
    self->viewport = view_of_end(self->trace, self->followed_span_ns);
    g_signal_emit_by_name(self, "changed");
}

void tl_navigator_zoom(TlNavigator *self, double factor, double place)
{
    if (self->is_following)
        follow(self, self->viewport.span_ns / factor);
    else
        tl_navigator_set_viewport(self, tl_viewport_zoom(self->viewport, self->trace, factor, place));
}

void tl_navigator_reveal(TlNavigator *self, TlRange range)
{
    TlViewport view = self->viewport;
    double share = (double)tl_range_length(range) / view.span_ns;
    double start = tl_viewport_get_place(&view, range.start_ns);
    double end = tl_viewport_get_place(&view, range.end_ns);
    if (share > 1)
        tl_navigator_set_viewport(self, tl_viewport_around(range, REVEAL_MARGIN));
    else if (share > 0 && share < LEAST_VISIBLE_SHARE)
        tl_navigator_set_viewport(self, tl_viewport_around(range, 1 / REVEAL_MARGIN));
    else if (start < 0 || end > 1 || (fabs(start + end - 1) > MIDDLE_SHARE && !tl_navigator_shows_whole(self)))
        tl_navigator_set_viewport(self, tl_viewport_pan(view, self->trace, (start + end - 1) / 2));
    else if (self->is_following) /* the range would soon scroll away */
        tl_navigator_set_viewport(self, view);
}

void tl_navigator_set_live(TlNavigator *self, bool is_live)
{
    self->is_live = self->is_following = is_live;
    self->followed_span_ns = FIRST_FOLLOWED_SPAN_NS;
}

bool tl_navigator_is_live(TlNavigator *self)
{
    return self->is_live;
}

bool tl_navigator_is_following(TlNavigator *self)
{
    return self->is_following;
}

void tl_navigator_go_to_end(TlNavigator *self)
{
    if (self->is_live)
        follow(self, tl_navigator_shows_whole(self) ? self->followed_span_ns : self->viewport.span_ns);
    else
        tl_navigator_set_viewport(self, view_of_end(self->trace, self->viewport.span_ns));
}

static void step_history(TlNavigator *self, GArray *from, GArray *to)
{
    if (from->len == 0)
        return;
    TlViewport viewport = g_array_index(from, TlViewport, from->len - 1);
    g_array_set_size(from, from->len - 1);
    g_array_append_val(to, self->viewport);
    self->last_move_us = 0;
    move(self, viewport);
}

void tl_navigator_undo(TlNavigator *self)
{
    step_history(self, self->history, self->future);
}

void tl_navigator_redo(TlNavigator *self)
{
    step_history(self, self->future, self->history);
}

double tl_navigator_get_pointer(TlNavigator *self)
{
    return self->pointer;
}

void tl_navigator_set_pointer(TlNavigator *self, double place)
{
    self->pointer = place;
}

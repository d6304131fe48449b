/* A document's viewport: the stretch of time in view, the history of its moves, and the following of a live trace. */
#pragma once

#include "tl-viewport.h"

#include <glib-object.h>

#define TL_TYPE_NAVIGATOR (tl_navigator_get_type())
G_DECLARE_FINAL_TYPE(TlNavigator, tl_navigator, TL, NAVIGATOR, GObject)

/* For the document. A view of the whole trace stays one as the trace grows. */
void tl_navigator_set_trace(TlNavigator *self, TlRange trace);

TlViewport tl_navigator_get_viewport(TlNavigator *self);
void tl_navigator_set_viewport(TlNavigator *self, TlViewport viewport);
bool tl_navigator_shows_whole(TlNavigator *self);

/* A @factor above 1 zooms in about @place; while following, about the live edge. */
void tl_navigator_zoom(TlNavigator *self, double factor, double place);

/* Brings @range to the middle, and zooms only if it is too long or too short to be seen. */
void tl_navigator_reveal(TlNavigator *self, TlRange range);

/* The view follows the end of a live trace until it is set to anything else, and again after going to the end. */
void tl_navigator_set_live(TlNavigator *self, bool is_live);
bool tl_navigator_is_live(TlNavigator *self);
bool tl_navigator_is_following(TlNavigator *self);
void tl_navigator_go_to_end(TlNavigator *self);

/* Goes back to the view before the last move. Moves in quick succession count as one. */
void tl_navigator_undo(TlNavigator *self);
void tl_navigator_redo(TlNavigator *self);

/* Where in the view the pointer is, from 0 to 1, or negative if it is elsewhere. Keys zoom about it. */
double tl_navigator_get_pointer(TlNavigator *self);
void tl_navigator_set_pointer(TlNavigator *self, double place);

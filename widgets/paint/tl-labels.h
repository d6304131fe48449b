/* One-line texts, shaped once and kept. A text is never markup, and its control characters are made visible. */
#pragma once

#include "tl-canvas.h"

#include <pango/pangocairo.h>

typedef enum {
    TL_LABEL_SMALL = 1 << 0,
    TL_LABEL_BOLD = 1 << 1,
    TL_LABEL_RIGHT = 1 << 2,
    TL_LABEL_CENTER = 1 << 3,
    TL_LABEL_ELIDE_MIDDLE = 1 << 4, /* else at the end */
    TL_LABEL_WHOLE = 1 << 5,        /* never elided: left out if it does not fit */
} TlLabelStyle;

typedef struct TlLabels TlLabels;

TlLabels *tl_labels_new(const char *family, double size_px);
void tl_labels_free(TlLabels *self);

int tl_labels_measure(TlLabels *self, const char *text, TlLabelStyle style);

/* Draws @text within the width of @box, around its middle, unless fewer than three letters would fit.
 * Returns the width that it took. */
int tl_labels_draw(TlLabels *self, const TlCanvas *canvas, const char *text, TlLabelStyle style, TlBox box,
                   TlColor color);

/* Forgets where labels have been drawn. */
void tl_labels_begin_picture(TlLabels *self);

/* @box from its left or right end up to the first label of this picture. It may be empty. */
TlBox tl_labels_find_room(const TlLabels *self, TlBox box, bool from_right);

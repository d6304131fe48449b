/* A timeline as the bytes of a picture file. */
#pragma once

#include "tl-painter.h"

typedef enum {
    TL_PICTURE_PNG,
    TL_PICTURE_SVG,
    TL_PICTURE_PDF,
} TlPictureFormat;

enum {
    TL_PICTURE_MAX_SIDE = 16384,
};

/* By a file's extension or a bare "png", "svg" or "pdf", in any case. */
bool tl_picture_format_from_name(const char *name, TlPictureFormat *format);

/* Any other picture. */
typedef struct {
    int width, height;
    void (*draw)(TlPainter *painter, cairo_t *cr, const void *data);
    const void *data;
} TlDrawing;

GBytes *tl_picture_encode_drawing(TlPainter *painter, const TlDrawing *drawing, TlPictureFormat format, GError **error);
GBytes *tl_picture_encode(TlPainter *painter, const TlScene *scene, TlPictureFormat format, GError **error);

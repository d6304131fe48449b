#include "tl-picture.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <string.h>

bool tl_picture_format_from_name(const char *name, TlPictureFormat *format)
{
    static const char *const names[] = { [TL_PICTURE_PNG] = "png", [TL_PICTURE_SVG] = "svg", [TL_PICTURE_PDF] = "pdf" };
    const char *dot = strrchr(name, '.');
    for (*format = 0; *format < G_N_ELEMENTS(names); (*format)++)
        if (g_ascii_strcasecmp(dot != NULL ? dot + 1 : name, names[*format]) == 0)
            return true;
    return false;
}

static cairo_status_t append(void *bytes, const unsigned char *data, unsigned size)
{
    g_byte_array_append(bytes, data, size);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *create_surface(TlPictureFormat format, const TlScene *scene, GByteArray *bytes)
{
    if (format == TL_PICTURE_PNG)
        return cairo_image_surface_create(CAIRO_FORMAT_RGB24, scene->width, scene->height);
    if (format == TL_PICTURE_PDF)
        return cairo_pdf_surface_create_for_stream(append, bytes, scene->width, scene->height);
    cairo_surface_t *surface = cairo_svg_surface_create_for_stream(append, bytes, scene->width, scene->height);
    cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    return surface;
}

GBytes *tl_picture_encode(TlPainter *painter, const TlScene *scene, TlPictureFormat format, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_surface_t *surface = create_surface(format, scene, bytes);
    cairo_t *cr = cairo_create(surface);
    tl_painter_draw(painter, cr, scene);
    cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    if (status == CAIRO_STATUS_SUCCESS && format == TL_PICTURE_PNG)
        status = cairo_surface_write_to_png_stream(surface, append, bytes);
    cairo_surface_finish(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);

    if (status == CAIRO_STATUS_SUCCESS)
        return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, cairo_status_to_string(status));
    return NULL;
}

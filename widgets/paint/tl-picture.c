#include "tl-picture.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <png.h>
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

static cairo_surface_t *create_surface(TlPictureFormat format, const TlDrawing *drawing, GByteArray *bytes)
{
    if (format == TL_PICTURE_PNG)
        return cairo_image_surface_create(CAIRO_FORMAT_ARGB32, drawing->width, drawing->height);
    if (format == TL_PICTURE_PDF)
        return cairo_pdf_surface_create_for_stream(append, bytes, drawing->width, drawing->height);
    cairo_surface_t *surface = cairo_svg_surface_create_for_stream(append, bytes, drawing->width, drawing->height);
    cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    return surface;
}

/* cairo's own writer tries every filter on every row, which takes longer than loading a million events. */
static cairo_status_t append_png(GByteArray *bytes, cairo_surface_t *surface)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = cairo_image_surface_get_width(surface),
        .height = cairo_image_surface_get_height(surface),
        .format = G_BYTE_ORDER == G_LITTLE_ENDIAN ? PNG_FORMAT_BGRA : PNG_FORMAT_ARGB,
        .flags = PNG_IMAGE_FLAG_FAST,
    };
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    g_autofree uint8_t *data = g_try_malloc(size);
    cairo_surface_flush(surface);
    if (data == NULL || !png_image_write_to_memory(&image, data, &size, 0, cairo_image_surface_get_data(surface),
                                                   cairo_image_surface_get_stride(surface), NULL))
        return CAIRO_STATUS_NO_MEMORY;
    return append(bytes, data, size);
}

GBytes *tl_picture_encode_drawing(TlPainter *painter, const TlDrawing *drawing, TlPictureFormat format, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_surface_t *surface = create_surface(format, drawing, bytes);
    cairo_t *cr = cairo_create(surface);
    drawing->draw(painter, cr, drawing->data);
    cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    if (status == CAIRO_STATUS_SUCCESS && format == TL_PICTURE_PNG)
        status = append_png(bytes, surface);
    cairo_surface_finish(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);

    if (status == CAIRO_STATUS_SUCCESS)
        return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, cairo_status_to_string(status));
    return NULL;
}

static void draw_scene(TlPainter *painter, cairo_t *cr, const void *scene)
{
    tl_painter_draw(painter, cr, scene);
}

GBytes *tl_picture_encode(TlPainter *painter, const TlScene *scene, TlPictureFormat format, GError **error)
{
    return tl_picture_encode_drawing(painter, &(TlDrawing){ scene->width, scene->height, draw_scene, scene }, format,
                                     error);
}

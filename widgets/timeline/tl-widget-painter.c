#include "tl-widget-painter.h"

#include <adwaita.h>

void tl_widget_painter_init(TlWidgetPainter *self, GtkWidget *widget)
{
    *self = (TlWidgetPainter){ .widget = widget };
    g_signal_connect_object(adw_style_manager_get_default(), "notify", G_CALLBACK(gtk_widget_queue_draw), widget,
                            G_CONNECT_SWAPPED);
}

void tl_widget_painter_clear(TlWidgetPainter *self)
{
    g_clear_pointer(&self->painter, tl_painter_free);
    for (size_t i = 0; i < G_N_ELEMENTS(self->images); i++)
        g_clear_pointer(&self->images[i], cairo_surface_destroy);
}

TlPainter *tl_widget_painter_get_painter(TlWidgetPainter *self)
{
    const PangoFontDescription *font = pango_context_get_font_description(gtk_widget_get_pango_context(self->widget));
    double size = (double)pango_font_description_get_size(font) / PANGO_SCALE;
    AdwStyleManager *style = adw_style_manager_get_default();
    TlLook look = {
        .font_family = g_intern_string(pango_font_description_get_family(font)),
        .font_size_px = size * (pango_font_description_get_size_is_absolute(font) ? 1 : 96 / 72.0) *
                        gtk_widget_get_scale_factor(self->widget),
        .dark = adw_style_manager_get_dark(style),
        .high_contrast = adw_style_manager_get_high_contrast(style),
    };
    if (self->painter == NULL || look.font_family != self->look.font_family ||
        look.font_size_px != self->look.font_size_px || look.dark != self->look.dark ||
        look.high_contrast != self->look.high_contrast) {
        g_clear_pointer(&self->painter, tl_painter_free);
        self->painter = tl_painter_new(&look);
        self->look = look;
    }
    return self->painter;
}

TlScene tl_widget_painter_get_scene(const TlWidgetPainter *self, TlDocument *document)
{
    int scale = gtk_widget_get_scale_factor(self->widget);
    TlScene scene = tl_document_get_scene(document);
    scene.width = gtk_widget_get_width(self->widget) * scale;
    scene.height = gtk_widget_get_height(self->widget) * scale;
    return scene;
}

/* Images are reused, since fresh memory would cost a page fault for every thousand pixels of every frame. */
static cairo_surface_t *get_free_image(TlWidgetPainter *self, int width, int height)
{
    cairo_surface_t *image = self->images[1];
    if (image == NULL || cairo_surface_get_reference_count(image) > 1 ||
        cairo_image_surface_get_width(image) != width || cairo_image_surface_get_height(image) != height) {
        cairo_surface_destroy(image);
        image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    }
    self->images[1] = self->images[0];
    self->images[0] = image;
    return image;
}

cairo_t *tl_widget_painter_begin(TlWidgetPainter *self, int width, int height)
{
    cairo_surface_t *image = get_free_image(self, width, height);
    /* It has no data without a size, or with more than cairo can hold. */
    return cairo_image_surface_get_data(image) != NULL ? cairo_create(image) : NULL;
}

void tl_widget_painter_end(TlWidgetPainter *self, cairo_t *cr, GtkSnapshot *snapshot)
{
    cairo_surface_t *image = self->images[0];
    int width = cairo_image_surface_get_width(image);
    int height = cairo_image_surface_get_height(image);
    cairo_destroy(cr);
    cairo_surface_flush(image);

    size_t stride = cairo_image_surface_get_stride(image);
    g_autoptr(GBytes) bytes =
        g_bytes_new_with_free_func(cairo_image_surface_get_data(image), stride * height,
                                   (GDestroyNotify)cairo_surface_destroy, cairo_surface_reference(image));
    g_autoptr(GdkTexture) texture = gdk_memory_texture_new(width, height, GDK_MEMORY_DEFAULT, bytes, stride);
    graphene_rect_t bounds = { .size = { (float)gtk_widget_get_width(self->widget),
                                         (float)gtk_widget_get_height(self->widget) } };
    gtk_snapshot_append_texture(snapshot, texture, &bounds);
}

void tl_widget_painter_draw(TlWidgetPainter *self, GtkSnapshot *snapshot, TlDrawFunc func, const TlScene *scene)
{
    cairo_t *cr = tl_widget_painter_begin(self, scene->width, scene->height);
    if (cr == NULL)
        return;
    func(tl_widget_painter_get_painter(self), cr, scene);
    tl_widget_painter_end(self, cr, snapshot);
}

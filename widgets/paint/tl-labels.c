#include "tl-labels.h"

#include "tl-text.h"

#include <string.h>

#define SMALL_SCALE 0.88

enum {
    MAX_CACHED = 4096,
    MAX_REMEMBERED = 4096, /* labels of one picture */
    WIDTH_STEP = 6,        /* elided texts are cached by width in these steps, so that zooming reuses them */
    SHAPING_STYLES = TL_LABEL_SMALL | TL_LABEL_BOLD | TL_LABEL_ELIDE_MIDDLE,
};

typedef struct {
    const char *text;
    int max_width;
    TlLabelStyle style;
    PangoLayout *layout;
    int width, height;
} Label;

struct TlLabels {
    PangoContext *context;
    PangoFontDescription *font;
    PangoAttrList *attributes;
    double size_px;
    GHashTable *cache;
    TlBox drawn[MAX_REMEMBERED];
    size_t n_drawn;
};

static guint hash_label(const void *data)
{
    const Label *label = data;
    return g_str_hash(label->text) + (guint)label->max_width * 67 + label->style;
}

static gboolean labels_equal(const void *a, const void *b)
{
    const Label *first = a;
    const Label *second = b;
    return first->max_width == second->max_width && first->style == second->style &&
           strcmp(first->text, second->text) == 0;
}

static void free_label(void *data)
{
    Label *label = data;
    g_free((char *)label->text);
    g_object_unref(label->layout);
    g_free(label);
}

TlLabels *tl_labels_new(const char *family, double size_px)
{
    TlLabels *self = g_new0(TlLabels, 1);
    self->context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    pango_cairo_context_set_font_options(self->context, options);
    cairo_font_options_destroy(options);

    self->font = pango_font_description_new();
    pango_font_description_set_family(self->font, family);
    self->attributes = pango_attr_list_new();
    pango_attr_list_insert(self->attributes, pango_attr_font_features_new("tnum"));
    self->size_px = size_px;
    self->cache = g_hash_table_new_full(hash_label, labels_equal, free_label, NULL);
    return self;
}

void tl_labels_free(TlLabels *self)
{
    g_hash_table_unref(self->cache);
    pango_attr_list_unref(self->attributes);
    pango_font_description_free(self->font);
    g_object_unref(self->context);
    g_free(self);
}

static double get_size(const TlLabels *self, TlLabelStyle style)
{
    return self->size_px * (style & TL_LABEL_SMALL ? SMALL_SCALE : 1);
}

/* The label is valid until the next call. A @max_width of 0 is no limit. */
static const Label *shape(TlLabels *self, const char *text, TlLabelStyle style, int max_width)
{
    Label key = { .text = text, .max_width = max_width, .style = style & SHAPING_STYLES };
    Label *label = g_hash_table_lookup(self->cache, &key);
    if (label != NULL)
        return label;
    if (g_hash_table_size(self->cache) == MAX_CACHED)
        g_hash_table_remove_all(self->cache);

    label = g_memdup2(&key, sizeof key);
    label->text = g_strdup(text);
    label->layout = pango_layout_new(self->context);
    pango_font_description_set_absolute_size(self->font, get_size(self, style) * PANGO_SCALE);
    pango_font_description_set_weight(self->font, style & TL_LABEL_BOLD ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(label->layout, self->font);
    pango_layout_set_attributes(label->layout, self->attributes);
    pango_layout_set_auto_dir(label->layout, FALSE);
    g_autofree char *printable = tl_text_dup_printable(text);
    pango_layout_set_text(label->layout, printable, -1);
    if (max_width > 0) {
        pango_layout_set_width(label->layout, max_width * PANGO_SCALE);
        pango_layout_set_ellipsize(label->layout,
                                   style & TL_LABEL_ELIDE_MIDDLE ? PANGO_ELLIPSIZE_MIDDLE : PANGO_ELLIPSIZE_END);
    }
    pango_layout_get_pixel_size(label->layout, &label->width, &label->height);
    g_hash_table_add(self->cache, label);
    return label;
}

int tl_labels_measure(TlLabels *self, const char *text, TlLabelStyle style)
{
    return shape(self, text, style, 0)->width;
}

int tl_labels_draw(TlLabels *self, const TlCanvas *canvas, const char *text, TlLabelStyle style, TlBox box,
                   TlColor color)
{
    int room = box.right - box.left;
    double em = get_size(self, style);
    if (room < em / 2 || text[0] == '\0')
        return 0;
    const Label *label = shape(self, text, style, 0);
    if (label->width > room) {
        room -= room % WIDTH_STEP;
        if (style & TL_LABEL_WHOLE || room < 2.9 * em) /* three letters and the ellipsis */
            return 0;
        label = shape(self, text, style, room);
    }

    int spare = box.right - box.left - label->width;
    int x = box.left + (style & TL_LABEL_RIGHT ? spare : style & TL_LABEL_CENTER ? spare / 2 : 0);
    tl_canvas_set_color(canvas, color, 1);
    cairo_move_to(canvas->cr, x, tl_box_center(box, label->height).top);
    pango_cairo_show_layout(canvas->cr, label->layout);
    cairo_new_path(canvas->cr);
    if (self->n_drawn < MAX_REMEMBERED)
        self->drawn[self->n_drawn++] = (TlBox){ x, box.top, x + label->width, box.bottom };
    return label->width;
}

void tl_labels_begin_picture(TlLabels *self)
{
    self->n_drawn = 0;
}

TlBox tl_labels_find_room(const TlLabels *self, TlBox box, bool from_right)
{
    int gap = (int)self->size_px;
    if (self->n_drawn == MAX_REMEMBERED)
        box.right = box.left;
    for (const TlBox *label = self->drawn; label < self->drawn + self->n_drawn; label++) {
        if (tl_box_is_empty(tl_box_intersect(*label, box)))
            continue;
        if (from_right)
            box.left = label->right + gap;
        else
            box.right = label->left - gap;
    }
    return box;
}

#include "tl-notes.h"

#include "tl-part-format.h"

#include <glib/gi18n.h>

#define TYPE "(a(xxs)a(ssxxbba(xx)))"

enum {
    HEAD_SIZE = 10,
};

static char *dup_head(const char *digits)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, digits, -1);
    return g_strdup_printf("1:%.8s", digest);
}

/* From this computer's byte order to the stored one, or back. */
static GVariant *dup_converted(GVariant *value)
{
    return G_BYTE_ORDER == G_LITTLE_ENDIAN ? g_variant_ref(value) : g_variant_byteswap(value);
}

char *tl_notes_write(const TlCarried *carried)
{
    if (carried->n_bookmarks == 0 && carried->n_heaps == 0)
        return g_strdup("");
    GVariantBuilder bookmarks, heaps;
    g_variant_builder_init(&bookmarks, G_VARIANT_TYPE("a(xxs)"));
    for (size_t i = 0; i < carried->n_bookmarks; i++) {
        const TlBookmark *bookmark = &carried->bookmarks[i];
        g_variant_builder_add(&bookmarks, "(xxs)", bookmark->range.start_ns, bookmark->range.end_ns, bookmark->note);
    }
    g_variant_builder_init(&heaps, G_VARIANT_TYPE("a(ssxxbba(xx))"));
    for (size_t i = 0; i < carried->n_heaps; i++) {
        const TlCarriedHeap *heap = &carried->heaps[i];
        g_variant_builder_add(
            &heaps, "(ssxxbb@a(xx))", heap->id, heap->name, heap->bytes, heap->capacity, heap->is_known,
            heap->has_sizes,
            g_variant_new_fixed_array(G_VARIANT_TYPE("(xx)"), heap->blocks, heap->n_blocks, sizeof *heap->blocks));
    }
    g_autoptr(GVariant) value = g_variant_ref_sink(g_variant_new(TYPE, &bookmarks, &heaps));
    g_autoptr(GVariant) stored = dup_converted(value);
    g_autofree char *digits = g_base64_encode(g_variant_get_data(stored), g_variant_get_size(stored));
    g_autofree char *head = dup_head(digits);
    return g_strconcat(head, digits, NULL);
}

static GVariant *parse(const char *text)
{
    size_t size = strlen(text);
    g_autofree char *head = size > HEAD_SIZE && size <= TL_PART_MOST_NOTES_SIZE ? dup_head(text + HEAD_SIZE) : NULL;
    if (head == NULL || !g_str_has_prefix(text, head))
        return NULL;
    uint8_t *data = g_base64_decode(text + HEAD_SIZE, &size);
    g_autoptr(GVariant) stored =
        g_variant_ref_sink(g_variant_new_from_data(G_VARIANT_TYPE(TYPE), data, size, FALSE, g_free, data));
    return g_variant_is_normal_form(stored) ? dup_converted(stored) : NULL;
}

/* What these lists point to lies in the variant that is being read. */
static GArray *list_bookmarks(GVariantIter *items)
{
    GArray *bookmarks = g_array_new(FALSE, FALSE, sizeof(TlBookmark));
    for (TlBookmark each; g_variant_iter_next(items, "(xx&s)", &each.range.start_ns, &each.range.end_ns, &each.note);)
        if (each.range.start_ns >= TL_TIME_MIN && each.range.start_ns <= each.range.end_ns &&
            each.range.end_ns <= TL_TIME_MAX)
            g_array_append_val(bookmarks, each);
    return bookmarks;
}

static GArray *list_heaps(GVariantIter *items)
{
    GArray *heaps = g_array_new(FALSE, FALSE, sizeof(TlCarriedHeap));
    TlCarriedHeap heap;
    gboolean is_known, has_sizes;
    for (GVariant *blocks; g_variant_iter_loop(items, "(&s&sxxbb@a(xx))", &heap.id, &heap.name, &heap.bytes,
                                               &heap.capacity, &is_known, &has_sizes, &blocks);) {
        heap.is_known = is_known;
        heap.has_sizes = has_sizes;
        heap.blocks = g_variant_get_fixed_array(blocks, &heap.n_blocks, sizeof *heap.blocks);
        if (heap.bytes >= 0 && heap.bytes <= INT64_MAX / 2 && heap.capacity >= 0)
            g_array_append_val(heaps, heap);
    }
    return heaps;
}

void tl_notes_read(const char *text, TlBuilder *builder)
{
    if (text[0] == '\0')
        return;
    g_autoptr(GVariant) value = parse(text);
    if (value == NULL) {
        tl_builder_warn(builder, TL_NOWHERE,
                        _("A note that a capture wrote into the stream is damaged, or comes from a later version of "
                          "Tracelane."));
        return;
    }
    g_autoptr(GVariantIter) bookmark_items = NULL;
    g_autoptr(GVariantIter) heap_items = NULL;
    g_variant_get(value, TYPE, &bookmark_items, &heap_items);
    g_autoptr(GArray) bookmarks = list_bookmarks(bookmark_items);
    g_autoptr(GArray) heaps = list_heaps(heap_items);
    tl_builder_set_carried(builder,
                           &(TlCarried){ (void *)bookmarks->data, bookmarks->len, (void *)heaps->data, heaps->len });
}

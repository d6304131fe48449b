/* A TlCarried as the text that a saved range stores after its label: in its preamble, or else in "NAME.label".
 *
 * The text is "1:", which is the version; 8 hex digits of the SHA-256 of the rest; and in Base64 a little-endian
 * GVariant of the type (a(xxs)a(ssxxbba(xx))), whose fields are those of TlBookmark and TlCarriedHeap. */
#pragma once

#include "tl-builder.h"

/* These keep the text under TL_PART_MOST_NOTES_SIZE. Each item counts as its texts and TL_NOTES_ITEM_SIZE. */
enum {
    TL_NOTES_MOST_BOOKMARKS_SIZE = 32 << 10,
    TL_NOTES_MOST_HEAPS_SIZE = 16 << 10,
    TL_NOTES_MOST_BLOCKS = 2048,
    TL_NOTES_ITEM_SIZE = 48,
};

/* Returns: (transfer full): the text; "" if nothing is carried. */
char *tl_notes_write(const TlCarried *carried);

/* Gives @builder what @text carries, or a warning. */
void tl_notes_read(const char *text, TlBuilder *builder);

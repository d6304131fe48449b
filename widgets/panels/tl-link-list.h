/* A heading over a card of lines, each of which is a button. Its signal "followed" (guint index) tells of a click.
 *
 * Lines are changed in place, so one keeps the focus while a trace grows. */
#pragma once

#include <gtk/gtk.h>
#include <stdbool.h>

#define TL_TYPE_LINK_LIST (tl_link_list_get_type())
G_DECLARE_FINAL_TYPE(TlLinkList, tl_link_list, TL, LINK_LIST, GtkBox)

/* No text is markup. */
typedef struct {
    const char *title, *value;
    const char *detail; /* may be NULL */
    bool has_swatch, is_alarming;
    guint32 swatch; /* 0xRRGGBB */
} TlLink;

TlLinkList *tl_link_list_new(const char *heading);

/* Without lines it hides. */
void tl_link_list_show(TlLinkList *self, const TlLink *links, size_t n_links);

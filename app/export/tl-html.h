/* The pieces of a page that needs no script and no other file. Every text is escaped here, and nowhere else. */
#pragma once

#include "tl-table.h"

typedef struct {
    GString *body;
    GString *contents; /* a link to each section */
    unsigned n_sections;
} TlHtml;

void tl_html_init(TlHtml *self);
void tl_html_clear(TlHtml *self);

void tl_html_add_section(TlHtml *self, const char *title);
void tl_html_add_heading(TlHtml *self, const char *title);

/* A paragraph for each line. @style is a class of the style sheet, such as "remark". @text may be NULL. */
void tl_html_add_text(TlHtml *self, const char *style, const char *text);

/* Any table as people see it, with its remark. Of a long one, only the rows that rank first. */
void tl_html_add_table(TlHtml *self, TlTable *table);

/* Takes over @png, which may be NULL. It is shown @width pixels wide, or as wide as the page if that is less. */
void tl_html_add_picture(TlHtml *self, GBytes *png, int width, const char *caption);

/* Appends the whole page. */
void tl_html_finish(const TlHtml *self, const char *title, const char *subtitle, GString *out);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlHtml, tl_html_clear)

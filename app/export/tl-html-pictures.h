/* The pictures of a report. Each kind is limited in number and in size, so that the page is too. */
#pragma once

#include "tl-html.h"
#include "tl-painter.h"

typedef struct {
    TlHtml *html;
    TlQuery *query;          /* with an analysis */
    const GArray *bookmarks; /* TlBookmark */
    TlPainter *painter;
} TlHtmlPictures;

TlPainter *tl_html_pictures_new_painter(void);

/* The timeline around @range. @subjects, which end with none and may be NULL, come first. */
void tl_html_pictures_add_timeline(const TlHtmlPictures *self, TlRange range, const TlEntityId *subjects,
                                   const char *caption);

/* Returns: (transfer full): the chain of a row of the report on chains, and a sentence on its worst item; or NULL. */
char *tl_html_pictures_dup_chain_caption(const TlTable *chains, const TlCell *cells);

/* Broken rules, findings, the worst items of @chains, and the longest responses; under a section of their own. */
void tl_html_pictures_add_worst(const TlHtmlPictures *self, TlTable *chains);

void tl_html_pictures_add_charts(const TlHtmlPictures *self);
void tl_html_pictures_add_graph(const TlHtmlPictures *self);

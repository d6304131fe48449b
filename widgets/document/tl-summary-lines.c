/* The lines of a summary, and where they lead. */
#include "tl-summary-private.h"

#include "tl-go-to.h"
#include "tl-naming.h"
#include "tl-text.h"

TlSummaryLine *tl_summary_add(TlSummary *self, TlSummaryTopic topic, const char *title, const char *value,
                              const char *detail)
{
    GArray *lines = self->lines[topic];
    TlSummaryLine line = { tl_text_dup_printable(title), tl_text_dup_printable(value),
                           detail != NULL ? tl_text_dup_printable(detail) : NULL };
    g_array_append_val(lines, line);
    return &g_array_index(lines, TlSummaryLine, lines->len - 1);
}

TlSummaryLine *tl_summary_add_for(TlSummary *self, TlSummaryTopic topic, TlEntityId id, const char *value,
                                  const char *detail)
{
    g_autoptr(GString) title = g_string_new(NULL);
    tl_snapshot_append_title(self->analysis->snapshot, id, title);
    TlSummaryLine *line = tl_summary_add(self, topic, title->str, value, detail);
    line->swatch = id;
    return line;
}

void tl_summary_line_follow(const TlSummaryLine *self, TlDocument *document)
{
    if (self->verdict != NULL)
        tl_go_to_verdict(document, self->verdict, &self->verdict->worst);
    else if (self->finding != NULL)
        tl_go_to_finding(document, self->finding, self->finding->range);
    else if (tl_range_length(self->stretch) > 0)
        tl_go_to_stretch(document, self->item, self->stretch);
    else
        tl_go_to_item(document, self->item);
}

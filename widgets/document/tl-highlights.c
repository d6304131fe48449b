#include "tl-highlights.h"

struct _TlHighlights {
    GObject parent_instance;
    TlBookmark mark;
    TlTimeText mark_length;
    const TlColumn *matches;
};

G_DEFINE_FINAL_TYPE(TlHighlights, tl_highlights, G_TYPE_OBJECT)

static void tl_highlights_class_init(TlHighlightsClass *klass G_GNUC_UNUSED)
{
    g_signal_new("changed", TL_TYPE_HIGHLIGHTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tl_highlights_init(TlHighlights *self G_GNUC_UNUSED)
{
}

TlBookmark tl_highlights_get_mark(TlHighlights *self)
{
    return self->mark;
}

void tl_highlights_set_mark(TlHighlights *self, const TlRange *range)
{
    self->mark.note = NULL;
    if (range != NULL) {
        self->mark_length = tl_duration_format(tl_range_length(*range));
        self->mark = (TlBookmark){ *range, self->mark_length.text };
    }
    g_signal_emit_by_name(self, "changed");
}

const TlColumn *tl_highlights_get_matches(TlHighlights *self)
{
    return self->matches;
}

void tl_highlights_set_matches(TlHighlights *self, const TlColumn *matches)
{
    if (matches == NULL && self->matches == NULL)
        return;
    self->matches = matches;
    g_signal_emit_by_name(self, "changed");
}

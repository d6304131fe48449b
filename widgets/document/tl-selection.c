#include "tl-selection.h"

struct _TlSelection {
    GObject parent_instance;
    const TlSnapshot *snapshot;
    TlItem item;
    TlRange measure;
    bool has_measure;
};

G_DEFINE_FINAL_TYPE(TlSelection, tl_selection, G_TYPE_OBJECT)

static void tl_selection_class_init(TlSelectionClass *klass G_GNUC_UNUSED)
{
    g_signal_new("changed", TL_TYPE_SELECTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tl_selection_init(TlSelection *self G_GNUC_UNUSED)
{
}

void tl_selection_set_snapshot(TlSelection *self, const TlSnapshot *snapshot, bool is_new_trace)
{
    self->snapshot = snapshot;
    if (is_new_trace) {
        self->item = (TlItem){ .kind = TL_ITEM_NONE };
        self->has_measure = false;
    } else if (self->item.kind == TL_ITEM_INTERVAL) { /* it may have been open, and grown */
        TlInterval interval = tl_item_get_interval(&self->item, snapshot);
        self->item.range = tl_range_clip((TlRange){ interval.start_ns, interval.end_ns }, snapshot->range);
    }
}

TlItem tl_selection_get_item(TlSelection *self)
{
    return self->item;
}

void tl_selection_set_item_within_measure(TlSelection *self, TlItem item)
{
    self->item = item;
    g_signal_emit_by_name(self, "changed");
}

void tl_selection_set_item(TlSelection *self, TlItem item)
{
    self->has_measure = false;
    tl_selection_set_item_within_measure(self, item);
}

TlEntityId tl_selection_get_subject(TlSelection *self)
{
    return tl_snapshot_get_subject(self->snapshot, self->item.lane);
}

bool tl_selection_get_measure(TlSelection *self, TlRange *range)
{
    *range = self->measure;
    return self->has_measure;
}

void tl_selection_set_measure(TlSelection *self, TlRange range)
{
    range = (TlRange){ MIN(range.start_ns, range.end_ns), MAX(range.start_ns, range.end_ns) };
    self->measure = tl_range_clip(range, self->snapshot->range);
    self->has_measure = true;
    g_signal_emit_by_name(self, "changed");
}

bool tl_selection_get_range(TlSelection *self, TlRange *range)
{
    *range = self->has_measure ? self->measure : self->item.range;
    return self->has_measure || (self->item.kind != TL_ITEM_NONE && self->item.kind != TL_ITEM_LANE);
}

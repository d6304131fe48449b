#include "tl-highlights.h"

#include "tl-worker.h"

typedef struct {
    TlSnapshot *snapshot;
    TlItem item;
    TlRange range; /* that may be a chain's item */
    bool is_marked;
} Question;

struct _TlHighlights {
    GObject parent_instance;
    TlBookmark mark;
    TlTimeText mark_length;
    bool is_mark_of_selection;
    const TlColumn *matches;
    TlSelection *selection;
    TlSnapshot *snapshot;
    TlItem followed;
    TlTrail *flows, *chain;
    TlWorker *flows_worker, *chain_worker; /* two, so that the long search for a chain holds up no arrow */
};

G_DEFINE_FINAL_TYPE(TlHighlights, tl_highlights, G_TYPE_OBJECT)

static void question_free(void *question)
{
    tl_snapshot_unref(((Question *)question)->snapshot);
    g_free(question);
}

static void *find_flows(const void *request, TlProgress *progress)
{
    const Question *question = request;
    return tl_trail_new(question->snapshot, &question->item, progress);
}

static void *find_chain(const void *request, TlProgress *progress)
{
    const Question *question = request;
    return tl_trail_new_for_chain(question->snapshot, tl_snapshot_get_subject(question->snapshot, question->item.lane),
                                  question->range, question->is_marked, progress);
}

static void replace(TlHighlights *self, TlTrail **place, TlTrail *trail)
{
    g_autoptr(TlTrail) old = *place;
    *place = trail;
    if (old != NULL || trail != NULL)
        g_signal_emit_by_name(self, "changed");
}

static void on_flows_found(void *owner, const void *request G_GNUC_UNUSED, void *trail)
{
    replace(owner, &TL_HIGHLIGHTS(owner)->flows, trail);
}

static void on_chain_found(void *owner, const void *request G_GNUC_UNUSED, void *trail)
{
    replace(owner, &TL_HIGHLIGHTS(owner)->chain, trail);
}

static void ask(TlHighlights *self, TlWorker *worker, TlRange range, bool is_marked)
{
    Question question = { tl_snapshot_ref(self->snapshot), self->followed, range, is_marked };
    tl_worker_start(worker, g_memdup2(&question, sizeof question));
}

static void drop_trail(TlHighlights *self)
{
    tl_worker_cancel(self->flows_worker);
    tl_worker_cancel(self->chain_worker);
    g_clear_pointer(&self->flows, tl_trail_free);
    g_clear_pointer(&self->chain, tl_trail_free);
}

static void on_selected(TlHighlights *self)
{
    TlItem item = tl_selection_get_item(self->selection);
    TlItem old = self->followed;
    if (item.kind == old.kind && item.lane == old.lane && item.index == old.index &&
        item.range.start_ns == old.range.start_ns && item.range.end_ns == old.range.end_ns)
        return;
    self->followed = item;
    if (self->is_mark_of_selection)
        self->mark.note = NULL;
    drop_trail(self);
    g_signal_emit_by_name(self, "changed");
    if (item.kind != TL_ITEM_LANE && item.lane != TL_NO_ENTITY)
        ask(self, self->flows_worker, item.range, false);
    if (item.kind == TL_ITEM_SAMPLE) /* which is how a rule tells of a chain's item */
        ask(self, self->chain_worker, item.range, false);
}

static void tl_highlights_finalize(GObject *object)
{
    TlHighlights *self = TL_HIGHLIGHTS(object);
    drop_trail(self);
    tl_worker_free(self->flows_worker);
    tl_worker_free(self->chain_worker);
    g_clear_object(&self->selection);
    G_OBJECT_CLASS(tl_highlights_parent_class)->finalize(object);
}

static void tl_highlights_class_init(TlHighlightsClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_highlights_finalize;
    g_signal_new("changed", TL_TYPE_HIGHLIGHTS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tl_highlights_init(TlHighlights *self)
{
    static const TlWorkerFuncs flows = { find_flows, on_flows_found, question_free, (GDestroyNotify)tl_trail_free };
    static const TlWorkerFuncs chain = { find_chain, on_chain_found, question_free, (GDestroyNotify)tl_trail_free };
    self->flows_worker = tl_worker_new(&flows, self);
    self->chain_worker = tl_worker_new(&chain, self);
}

TlHighlights *tl_highlights_new(TlSelection *selection)
{
    TlHighlights *self = g_object_new(TL_TYPE_HIGHLIGHTS, NULL);
    self->selection = g_object_ref(selection);
    g_signal_connect_object(selection, "changed", G_CALLBACK(on_selected), self, G_CONNECT_SWAPPED);
    return self;
}

void tl_highlights_set_snapshot(TlHighlights *self, TlSnapshot *snapshot, bool is_new_trace)
{
    self->snapshot = snapshot;
    if (is_new_trace) {
        self->followed = (TlItem){ .kind = TL_ITEM_NONE };
        drop_trail(self);
    }
}

const TlTrail *tl_highlights_get_trail(TlHighlights *self)
{
    return self->chain != NULL ? self->chain : self->flows;
}

TlBookmark tl_highlights_get_mark(TlHighlights *self)
{
    return self->mark;
}

void tl_highlights_set_mark(TlHighlights *self, const TlRange *range)
{
    self->mark.note = NULL;
    self->is_mark_of_selection = false;
    if (range != NULL) {
        self->mark_length = tl_duration_format(tl_range_length(*range));
        self->mark = (TlBookmark){ *range, self->mark_length.text };
    }
    tl_worker_cancel(self->chain_worker);
    g_clear_pointer(&self->chain, tl_trail_free);
    if (range != NULL && self->followed.lane != TL_NO_ENTITY)
        ask(self, self->chain_worker, *range, true);
    g_signal_emit_by_name(self, "changed");
}

void tl_highlights_mark_selection(TlHighlights *self, TlRange range)
{
    tl_highlights_set_mark(self, &range);
    self->is_mark_of_selection = true;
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

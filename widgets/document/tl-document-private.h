/* Shared by the files that make up the document. */
#pragma once

#include "tl-document.h"
#include "tl-stored-view.h"
#include "tl-worker.h"

struct _TlDocument {
    GObject parent_instance;
    TlSnapshot *snapshot;
    TlLayout *layout; /* made when it is asked for, so that a burst of changes costs one */
    TlLayoutOptions layout_options;
    char *filter;
    int names_width;
    bool hides_events;

    TlViewport viewport;
    GArray *history, *future;
    int64_t last_move_us;
    double pointer;
    double followed_span_ns; /* the view is narrower while the trace is */
    bool is_live, is_following;

    TlItem selection;
    TlWake wake;
    TlRange measure;
    bool has_measure;
    TlEntityId event_subject;
    GArray *bookmarks;       /* in order of time */
    TlBookmark passing_mark; /* for now only; there is one if it has a note */
    const TlColumn *matches;

    TlWorker *analyst, *baseline_analyst;
    TlAnalysis *analysis, *baseline;
    GArray *rules;
    char *baseline_title;
    bool is_analysis_cancelled;
    GArray *summoned; /* the lanes that are pinned only for a finding */

    char *store_path;      /* NULL until the trace is whole */
    char *draft_path;      /* takes the bookmarks until then; may be NULL */
    GArray *unsaved_marks; /* edits, as tl_stored_view_update() takes them */
    guint n_failed_marks;  /* how many of those the user knows not to be stored */
    guint store_source;
};

void tl_document_announce(TlDocument *self, TlChanges changes);

/* tl-document-lanes.c */
void tl_document_reset_lanes(TlDocument *self);
void tl_document_summon(TlDocument *self, TlEntityId lane);
bool tl_document_is_summoned(const TlDocument *self, TlEntityId lane);

/* tl-document-marks.c: sets a bookmark, but neither stores nor announces it */
void tl_document_put_bookmark(TlDocument *self, TlRange range, const char *note);

/* tl-document-store.c */
void tl_document_store_soon(TlDocument *self);

/* tl-document-analysis.c */
void tl_document_init_analysis(TlDocument *self);
void tl_document_clear_analysis(TlDocument *self);
void tl_document_follow_with_analysis(TlDocument *self, bool is_new_reading);

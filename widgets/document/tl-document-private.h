/* Shared by the files that make up the document. */
#pragma once

#include "tl-document.h"
#include "tl-stored-view.h"
#include "tl-view-search.h"
#include "tl-worker.h"

/* Where a document is stored, and what is still to be written. An edit is a TlBookmark, with no note for a removal. */
typedef struct {
    char *path; /* NULL while nothing is stored */
    bool is_draft;
    GArray *edits;     /* not yet in the view of a whole trace; a draft is written anew from all of them */
    guint n_tried;     /* how many of those have been written to the draft, or are known to have failed */
    GArray *inherited; /* edits from other views, for the ranges of which this one says nothing */
    GPtrArray *spent;  /* the paths of drafts, to delete once the edits are stored */
    guint source;
    int64_t written_us;

    char *trace_path;
    TlFileSample sample; /* of that file, for a draft */
    bool is_recorded;    /* so the file may be cut back, when the capture goes on in the next */

    GArray *stranded; /* edits that could not be stored, which last for as long as the document does */
    TlPrefix stranded_on;
} TlStore;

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

    TlStore store;
};

void tl_document_announce(TlDocument *self, TlChanges changes);

/* tl-document-lanes.c */
void tl_document_reset_lanes(TlDocument *self);
void tl_document_summon(TlDocument *self, TlEntityId lane);
bool tl_document_is_summoned(const TlDocument *self, TlEntityId lane);

/* tl-document-marks.c */
GArray *tl_bookmarks_new(void);
/* Sets a bookmark, but neither stores nor announces it. */
void tl_document_put_bookmark(TlDocument *self, TlRange range, const char *note);

/* tl-document-store.c */
void tl_document_init_store(TlDocument *self);
void tl_document_clear_store(TlDocument *self);
void tl_document_store_soon(TlDocument *self);

/* tl-document-analysis.c */
void tl_document_init_analysis(TlDocument *self);
void tl_document_clear_analysis(TlDocument *self);
void tl_document_follow_with_analysis(TlDocument *self, bool is_new_reading);

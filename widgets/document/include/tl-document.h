/* One open trace and how it is being looked at. Widgets observe the document, and never each other.
 *
 * Its signal "changed" carries the TlChanges that say what. "store-failed" (const char *reason) says that bookmarks
 * could not be kept. */
#pragma once

#include "tl-painter.h"

#include <glib-object.h>

typedef enum {
    TL_CHANGED_TRACE = 1 << 0,
    TL_CHANGED_LAYOUT = 1 << 1,
    TL_CHANGED_VIEW = 1 << 2,
    TL_CHANGED_SELECTION = 1 << 3, /* or the measured range */
    TL_CHANGED_MARKS = 1 << 4,     /* anything else that is drawn */
    TL_CHANGED_BOOKMARKS = 1 << 5,
    TL_CHANGED_EVENT_SUBJECT = 1 << 6,
    TL_CHANGED_READING = 1 << 7,  /* it is not the same trace grown, so ids and rows mean something else */
    TL_CHANGED_ANALYSIS = 1 << 8, /* or the rules, the baseline, or whether one is in progress */
} TlChanges;

#define TL_TYPE_DOCUMENT (tl_document_get_type())
G_DECLARE_FINAL_TYPE(TlDocument, tl_document, TL, DOCUMENT, GObject)

TlDocument *tl_document_new(void);

/* A view of the whole trace stays one as the trace grows. A snapshot of another reading clears the selection. */
void tl_document_set_snapshot(TlDocument *self, TlSnapshot *snapshot);

/* Both are NULL before the first snapshot, and valid until the next change. */
TlSnapshot *tl_document_get_snapshot(TlDocument *self);
const TlLayout *tl_document_get_layout(TlDocument *self);

TlViewport tl_document_get_viewport(TlDocument *self);
void tl_document_set_viewport(TlDocument *self, TlViewport viewport);

/* A @factor above 1 zooms in about @place; while following, about the live edge. */
void tl_document_zoom(TlDocument *self, double factor, double place);

/* The view follows the end of a live trace until it is set to anything else, and again after going to the end. */
void tl_document_set_live(TlDocument *self, bool is_live);
bool tl_document_is_following(TlDocument *self);
void tl_document_go_to_end(TlDocument *self);

/* Goes back to the view before the last move. Moves in quick succession count as one. */
void tl_document_undo_view(TlDocument *self);
void tl_document_redo_view(TlDocument *self);

/* Where in the view the pointer is, from 0 to 1, or negative if it is elsewhere. Keys zoom about it. */
double tl_document_get_pointer(TlDocument *self);
void tl_document_set_pointer(TlDocument *self, double place);

/* Selecting ends the measuring. */
TlItem tl_document_get_selection(TlDocument *self);
void tl_document_select(TlDocument *self, TlItem item);

void tl_document_select_within_measure(TlDocument *self, TlItem item);

/* Moves or zooms as little as will show a range; or selects an item and does that. */
void tl_document_reveal(TlDocument *self, TlRange range);
void tl_document_go_to(TlDocument *self, TlItem item);

/* The measured range, else that of the selection. */
bool tl_document_get_chosen_range(TlDocument *self, TlRange *range);

bool tl_document_get_measure(TlDocument *self, TlRange *range);
void tl_document_set_measure(TlDocument *self, TlRange range);

void tl_document_set_folded(TlDocument *self, const uint32_t *fold_keys, size_t n_keys, bool folded);
void tl_document_set_filter(TlDocument *self, const char *text);
void tl_document_set_order(TlDocument *self, TlOrder order);
void tl_document_set_only_active(TlDocument *self, bool only_active);
void tl_document_set_events_shown(TlDocument *self, bool shown);
void tl_document_set_names_width(TlDocument *self, int width);

bool tl_document_is_pinned(TlDocument *self, TlEntityId lane);
void tl_document_set_pinned(TlDocument *self, TlEntityId lane, bool pinned);
void tl_document_hide(TlDocument *self, TlEntityId lane);
void tl_document_show_hidden(TlDocument *self);

/* Puts @lane in the place of @to_lane. Returns false unless the two are peers. */
bool tl_document_move_lane(TlDocument *self, TlEntityId lane, TlEntityId to_lane);

/* A range has at most one bookmark. A @note of NULL removes it. */
const TlBookmark *tl_document_get_bookmarks(TlDocument *self, size_t *n_bookmarks);
const char *tl_document_get_note(TlDocument *self, TlRange range);
void tl_document_set_bookmark(TlDocument *self, TlRange range, const char *note);

/* One mark that is not kept. NULL removes it. */
void tl_document_set_passing_mark(TlDocument *self, const TlRange *range);

/* The task or object to which the list of events is narrowed, if any. */
TlEntityId tl_document_get_event_subject(TlDocument *self);
void tl_document_set_event_subject(TlDocument *self, TlEntityId subject);

/* Borrows the TlEventMatch to be marked, until they are set again. */
void tl_document_set_matches(TlDocument *self, const TlColumn *matches);

/* All but the size and the scrolling, which are the widget's. It is valid until the next change. */
TlScene tl_document_get_scene(TlDocument *self);

/* For the first snapshot of the file at @path. Restores what was bookmarked before that trace was whole, and keeps more
 * such. Later snapshots count as the same trace's until the store is closed. */
void tl_document_open_draft(TlDocument *self, const char *path);

/* Once the trace is whole: restores its view and bookmarks, and keeps them from then on. Closing writes what is due. */
void tl_document_open_store(TlDocument *self);
void tl_document_close_store(TlDocument *self);

/* Analyses the trace on a thread. A live one is analysed as it grows, without being asked. */
void tl_document_analyse(TlDocument *self);
void tl_document_cancel_analysis(TlDocument *self);

/* From 0 to 1; negative unless a whole trace is being analysed. */
double tl_document_get_analysis_progress(TlDocument *self);
bool tl_document_is_analysis_cancelled(TlDocument *self);

/* NULL until there is one. Its snapshot may be an earlier one of the same trace. */
TlAnalysis *tl_document_get_analysis(TlDocument *self);

/* @rules may be NULL. */
void tl_document_set_rules(TlDocument *self, GArray *rules);

/* The earlier trace with which this one is compared. There is none until it has been analysed. */
void tl_document_set_baseline(TlDocument *self, TlSnapshot *snapshot, const char *title);
const TlAnalysis *tl_document_get_baseline(TlDocument *self, const char **title);

/* Frames @place, one of the finding's, with the lanes concerned pinned until the next or until they are dismissed. */
void tl_document_go_to_finding(TlDocument *self, const TlFinding *finding, TlRange place);
void tl_document_dismiss_lanes(TlDocument *self);

/* Goes @step places down the selected task's list of worst jobs, or to its first. Returns false if it has none. */
bool tl_document_step_worst(TlDocument *self, int step);

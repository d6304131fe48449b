/* How the user has arranged a document's lanes. After "changed", the signal "moved" says that the reason was a lane
 * being pinned, unpinned or moved, "filtered" that it was the filter, and "revealed" that the user has gone to a lane.
 */
#pragma once

#include "tl-layout.h"
#include "tl-navigator.h"

#define TL_TYPE_LANES (tl_lanes_get_type())
G_DECLARE_FINAL_TYPE(TlLanes, tl_lanes, TL, LANES, GObject)

/* Which tasks are quiet depends on what @navigator shows. */
TlLanes *tl_lanes_new(TlNavigator *navigator);

/* For the document. A new trace drops whatever refers to a lane. */
void tl_lanes_set_snapshot(TlLanes *self, const TlSnapshot *snapshot, bool is_new_trace);

/* NULL before the first snapshot, and valid until the next change. */
const TlLayout *tl_lanes_get_layout(TlLanes *self);

void tl_lanes_set_folded(TlLanes *self, uint32_t fold_key, bool folded);
void tl_lanes_set_all_folded(TlLanes *self, bool folded);
void tl_lanes_set_order(TlLanes *self, TlOrder order);

/* Quiet tasks fold into one line, but never @selected. Who is quiet is decided anew only when the view has settled, so
 * that no row slips away under the pointer. */
void tl_lanes_set_quiet_folded(TlLanes *self, bool folded);
void tl_lanes_settle(TlLanes *self, TlEntityId selected);

/* Gives @lane a row with its regions, whatever folds, hides or filters it, and @cpu one close by. Both may be none. */
void tl_lanes_reveal(TlLanes *self, TlEntityId lane, TlEntityId cpu);

/* The text is that of a TlFilter, or NULL if it has no terms. */
void tl_lanes_set_filter(TlLanes *self, const char *text);
const char *tl_lanes_get_filter(TlLanes *self);
bool tl_lanes_matches(TlLanes *self, TlEntityId id);

bool tl_lanes_get_events_shown(TlLanes *self);
void tl_lanes_set_events_shown(TlLanes *self, bool shown);

/* In the layout's units; 0 fits the names. */
int tl_lanes_get_names_width(TlLanes *self);
void tl_lanes_set_names_width(TlLanes *self, int width);

bool tl_lanes_is_pinned(TlLanes *self, TlEntityId lane);
void tl_lanes_set_pinned(TlLanes *self, TlEntityId lane, bool pinned);

/* A temporary pin is not saved. A lane that is pinned already stays as it is. */
void tl_lanes_pin_temporarily(TlLanes *self, TlEntityId lane);
void tl_lanes_drop_temporary_pins(TlLanes *self);

/* Returns false for a lane that cannot be hidden. */
bool tl_lanes_hide(TlLanes *self, TlEntityId lane);
void tl_lanes_show_hidden(TlLanes *self);

/* Puts @lane in the place of @to_lane. Returns false unless the two are peers. */
bool tl_lanes_move(TlLanes *self, TlEntityId lane, TlEntityId to_lane);

/* For the store: the names' width, and what is pinned, hidden and moved. Restoring adds to what the user has done. */
void tl_lanes_save(TlLanes *self, GKeyFile *file);
void tl_lanes_restore(TlLanes *self, GKeyFile *file);

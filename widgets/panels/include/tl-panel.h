/* What the panels below the timeline share: controls, a table that follows the document and the lanes' filter, and
 * its export. */
#pragma once

#include "tl-document.h"
#include "tl-reports.h"
#include "tl-table-view.h"

#include <adwaita.h>

typedef enum {
    TL_SCOPE_WHOLE,
    TL_SCOPE_VIEW,
    TL_SCOPE_MEASURED,
} TlScope;

#define TL_TYPE_PANEL (tl_panel_get_type())
G_DECLARE_DERIVABLE_TYPE(TlPanel, tl_panel, TL, PANEL, AdwBin)

struct _TlPanelClass {
    AdwBinClass parent_class;
    /* Optional: drops what refers to a trace that has been replaced. The table has been emptied. */
    void (*reset)(TlPanel *self);
    void (*choose)(TlPanel *self, const TlTarget *target); /* by default it goes there */
    void (*show_table)(TlPanel *self);                     /* optional: a table has been put on screen */
};

/* Once, right after making it. */
void tl_panel_set_up(TlPanel *self, TlDocument *document, const char *title);

/* Calls @update when @source, the document or one of its parts, has changed. A hidden panel is spared that, so it is
 * also called whenever the panel is shown; and when the trace has been replaced. */
void tl_panel_observe(TlPanel *self, void *source, void (*update)(TlPanel *self));

TlDocument *tl_panel_get_document(TlPanel *self);
TlTableView *tl_panel_get_view(TlPanel *self);

/* The one on screen; or NULL. */
TlTable *tl_panel_get_table(TlPanel *self);

/* The box of its controls, which is for whoever holds the panel to show. */
GtkWidget *tl_panel_get_controls(TlPanel *self);

/* Adds a control, whose @signal, if any, calls @callback with the panel as its first argument. Returns the control. */
void *tl_panel_add_control(TlPanel *self, GtkWidget *control, const char *label, const char *signal,
                           GCallback callback);

/* A drop-down of the whole trace, the view and the measured range; and the range that it stands for now.
 * @callback is also called when the view or the measured range that it stands for may have moved. */
GtkDropDown *tl_panel_add_scope(TlPanel *self, GCallback callback);
TlRange tl_panel_get_scope(TlPanel *self);
bool tl_panel_is_narrowed(TlPanel *self);

void tl_panel_set_remark(TlPanel *self, const char *text);

/* Shows @table, which may be NULL, and its remark. @is_new says that it has other rows, not more of the same. */
void tl_panel_take_table(TlPanel *self, TlTable *table, bool is_new);

/* The same for a table that may be long. If it is, it is sorted on a thread and shown later. */
void tl_panel_queue_table(TlPanel *self, TlTable *table, bool is_new);

/* Returns: (transfer full): a query with the document's analysis; or NULL, and then the table says why there is none.
 * While the analysis is of an unfinished trace, the panel says that too. */
TlQuery *tl_panel_query_analysis(TlPanel *self);

/* For a row that leads to several moments: notes that it was chosen, and returns how often in a row that was so before.
 */
unsigned tl_panel_count_repeats(TlPanel *self, uint64_t row_key);

/* Shows @widget to the right of the table. */
void tl_panel_set_side(TlPanel *self, GtkWidget *widget);

/* Shows @widget in the table's place, or with NULL the table again. That can still be copied and saved. */
void tl_panel_set_stand_in(TlPanel *self, GtkWidget *widget);

#include "tl-findings-panel.h"

#include "tl-go-to.h"

#include <glib/gi18n.h>

struct _TlFindingsPanel {
    TlPanel parent_instance;
};

G_DEFINE_FINAL_TYPE(TlFindingsPanel, tl_findings_panel, TL_TYPE_PANEL)

static TlSheet *make_sheet(const TlAnalysis *analysis)
{
    const TlSnapshot *snapshot = analysis->snapshot;
    TlSheet *sheet = tl_sheet_new(snapshot, _("Nothing was found."));
    for (guint i = 0; i < analysis->findings->len; i++) {
        const TlFinding *finding = &g_array_index(analysis->findings, TlFinding, i);
        TlCell *kind = tl_sheet_add_text(sheet, _("Finding"), tl_finding_kind_get_label(finding->kind));
        kind->is_alarming = true;
        kind->target.index = i;
        tl_sheet_add(sheet, _("At"), TL_CELL_TIME, finding->range.start_ns - snapshot->range.start_ns);
        tl_sheet_add(sheet, _("Times"), TL_CELL_NUMBER, (int64_t)finding->count)->is_blank = finding->count == 1;
        tl_sheet_add_text(sheet, _("What Happened"), finding->summary);
        tl_sheet_end_row(sheet);
    }
    tl_sheet_take_remark(sheet, tl_findings_dup_blind_spots(snapshot));
    return tl_sheet_finish(sheet);
}

static void update(TlPanel *panel)
{
    const TlAnalysis *analysis = tl_panel_require_analysis(panel);
    if (analysis != NULL)
        tl_panel_take_sheet(panel, make_sheet(analysis), false);
}

static void tl_findings_panel_choose(TlPanel *panel, const TlItem *target)
{
    TlDocument *document = tl_panel_get_document(panel);
    const TlFinding *finding =
        &g_array_index(tl_results_get_analysis(document->results)->findings, TlFinding, target->index);
    unsigned n_repeats = tl_panel_count_repeats(panel, target->index);
    tl_go_to_finding(document, finding,
                     n_repeats > 0 ? g_array_index(finding->places, TlRange, (n_repeats - 1) % finding->places->len)
                                   : finding->range);
}

static void tl_findings_panel_class_init(TlFindingsPanelClass *klass)
{
    TL_PANEL_CLASS(klass)->choose = tl_findings_panel_choose;
}

static void tl_findings_panel_init(TlFindingsPanel *self G_GNUC_UNUSED)
{
}

GtkWidget *tl_findings_panel_new(TlDocument *document, const char *title)
{
    TlPanel *panel = g_object_new(TL_TYPE_FINDINGS_PANEL, NULL);
    tl_panel_set_up(panel, document, title);
    tl_panel_observe(panel, document->results, update);
    return GTK_WIDGET(panel);
}

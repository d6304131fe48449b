#include "tl-findings-panel.h"

#include "tl-go-to.h"

struct _TlFindingsPanel {
    TlPanel parent_instance;
};

G_DEFINE_FINAL_TYPE(TlFindingsPanel, tl_findings_panel, TL_TYPE_PANEL)

static void update(TlPanel *panel)
{
    g_autoptr(TlQuery) query = tl_panel_query_analysis(panel);
    if (query != NULL)
        tl_panel_take_table(panel, tl_report_findings(query), false);
}

static void tl_findings_panel_choose(TlPanel *panel, const TlTarget *target)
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

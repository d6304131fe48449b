/* The chart of one task's or interrupt's samples. A click on a point or a bar goes to its moment. */
#pragma once

#include "tl-document.h"

#include <gtk/gtk.h>

#define TL_TYPE_CHART_VIEW (tl_chart_view_get_type())
G_DECLARE_FINAL_TYPE(TlChartView, tl_chart_view, TL, CHART_VIEW, GtkWidget)

TlChartView *tl_chart_view_new(TlDocument *document);

/* With a @subject of none it hides. */
void tl_chart_view_show(TlChartView *self, TlAnalysis *analysis, TlEntityId subject, TlMetric metric);

/* The same for a region of @analysis, or with NULL for none. */
void tl_chart_view_show_region(TlChartView *self, TlAnalysis *analysis, const TlRegionTiming *region, TlMetric metric);

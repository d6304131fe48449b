/* The progress of a long analysis, with a button to cancel it or to start it again. Otherwise it hides. */
#pragma once

#include "tl-document.h"

#include <gtk/gtk.h>

#define TL_TYPE_ANALYSIS_STATUS (tl_analysis_status_get_type())
G_DECLARE_FINAL_TYPE(TlAnalysisStatus, tl_analysis_status, TL, ANALYSIS_STATUS, GtkBox)

/* @document must outlive it. */
GtkWidget *tl_analysis_status_new(TlDocument *document);

/* A line above the timeline for a lasting condition, with the next step as a button. */
#pragma once

#include <adwaita.h>
#include <stdbool.h>

#define TL_TYPE_NOTICE_BAR (tl_notice_bar_get_type())
G_DECLARE_FINAL_TYPE(TlNoticeBar, tl_notice_bar, TL, NOTICE_BAR, AdwBin)

/* The button runs @detailed_action; without one there is no button. The bar hides itself when it is closed, and with
 * @is_one_time after the button. */
GtkWidget *tl_notice_bar_new(const char *text, const char *button_label, const char *detailed_action, bool is_one_time);

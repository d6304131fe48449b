/* Lays out three children: tabs, controls and buttons. They share one line where that fits, and else the controls go
 * below. */
#pragma once

#include <gtk/gtk.h>

GtkLayoutManager *tl_page_bar_layout_new(void);

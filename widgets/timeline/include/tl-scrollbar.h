/* A scrollbar that shows only while there is something to scroll. */
#pragma once

#include <gtk/gtk.h>

void tl_scrollbar_follow(GtkScrollbar *self, GtkAdjustment *adjustment);

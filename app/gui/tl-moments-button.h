/* Lists the worst moments of a capture. Choosing one activates "tab.open-at". */
#pragma once

#include "tl-moments.h"

#include <adwaita.h>

#define TL_TYPE_MOMENTS_BUTTON (tl_moments_button_get_type())
G_DECLARE_FINAL_TYPE(TlMomentsButton, tl_moments_button, TL, MOMENTS_BUTTON, AdwBin)

/* @moments are ranked. An open list does not change. Without any, the button is hidden. */
void tl_moments_button_set_moments(TlMomentsButton *self, GArray *moments);

/* A line above the timeline, with such a button, for a capture that is opened again. */
GtkWidget *tl_moments_bar_new(GArray *moments);

/* Returns: (transfer full): sentences for a label. */
char *tl_moment_dup_label(const TlMoment *moment);

/* What a window without tabs shows: the ways to get a trace. */
#pragma once

#include <adwaita.h>

#define TL_TYPE_WELCOME (tl_welcome_get_type())
G_DECLARE_FINAL_TYPE(TlWelcome, tl_welcome, TL, WELCOME, AdwBin)

/* @files holds GFile. */
void tl_welcome_set_recent(TlWelcome *self, const GPtrArray *files);

/* The title of the board that a snapshot would be of, or NULL if the user has yet to choose one. */
void tl_welcome_set_snapshot_board(TlWelcome *self, const char *title);

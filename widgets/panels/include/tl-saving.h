/* Saves a file that the user has chosen, and tells them how it went. A thread opens, writes and syncs it, and the
 * program does not exit before that is done. */
#pragma once

#include <gtk/gtk.h>
#include <stdbool.h>

/* Called on the main loop to append the file's next piece to @out. Returns whether there is more; it gives up by
 * setting @error. */
typedef bool (*TlPieceFunc)(GtkWidget *owner, void *data, GString *out, GError **error);

/* Takes over @data, which it frees with g_free(). The first piece is asked for at once. */
void tl_save_pieces(GtkWidget *owner, GFile *file, TlPieceFunc next, void *data);

/* @on_saved may be NULL. */
void tl_save_bytes(GtkWidget *owner, GFile *file, const void *bytes, size_t size,
                   void (*on_saved)(GtkWidget *owner, GFile *file));

/* Writes changes to a document's rules file, on a thread. If it has none yet, the user is asked where to put one. */
#pragma once

#include "tl-document.h"
#include "tl-rules-edit.h"

#include <gtk/gtk.h>

/* @error is NULL if it was saved. */
typedef void (*TlRulesSavedFunc)(GtkWidget *owner, GFile *file, const GError *error);

/* @changes are TlRuleChange. @done is not called if the user names no file. */
void tl_save_rules(GtkWidget *owner, TlDocument *document, GArray *changes, TlRulesSavedFunc done);

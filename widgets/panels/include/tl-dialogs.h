/* Questions to the user. The answer's function is not called if they cancel, or if @owner is gone by then. */
#pragma once

#include <adwaita.h>
#include <stdbool.h>

typedef struct {
    const char *heading, *body, *button, *text;
    const char *const *choices;                     /* in place of free text, if not NULL */
    bool (*is_valid)(const char *text, void *data); /* may be NULL */
    void (*answer)(GtkWidget *owner, const char *text, void *data);
    void *data;
} TlQuestion;

void tl_ask(GtkWidget *owner, const TlQuestion *question);

/* @files holds at least one GFile. @name is the one proposed for saving; only opening allows several. */
typedef void (*TlFilesFunc)(GtkWidget *owner, GListModel *files, void *data);
void tl_ask_for_files(GtkWidget *owner, const char *title, GtkFileChooserAction action, const char *name,
                      TlFilesFunc func, void *data);

/* Says that something is over, in the window of @widget. */
void tl_tell(GtkWidget *widget, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Says that @file was saved, or if @error is not NULL why it was not. */
void tl_tell_saved(GtkWidget *widget, GFile *file, const GError *error);

/* Tells, on a thread, which traces a list of files comes to. */
#pragma once

#include "tl-options.h"

#include <gtk/gtk.h>

typedef struct {
    GPtrArray *traces; /* a GFile of each */
    GFile *program;    /* an ELF file among them, or NULL. It is in the options too */
    TlOptions *options;
    char *at;
} TlChosenFiles;

typedef void (*TlChosenFilesFunc)(GtkWidget *owner, const TlChosenFiles *chosen);

/* @options and @at may be NULL. Nothing is called once @owner has gone. */
void tl_chosen_files_sort(GListModel *files, const TlOptions *options, const char *at, GtkWidget *owner,
                          TlChosenFilesFunc done);

/* The window: a header bar over the welcome page or the tabs. */
#pragma once

#include "tl-tab.h"

#define TL_TYPE_WINDOW (tl_window_get_type())
G_DECLARE_FINAL_TYPE(TlWindow, tl_window, TL, WINDOW, AdwApplicationWindow)

TlWindow *tl_window_new(GtkApplication *application);

/* Opens a file or a folder in a new tab. @options and @at may be NULL. */
void tl_window_open(TlWindow *self, GFile *file, const TlOptions *options, const char *at);

/* The same for a list of GFile, soon: one tab for each trace, however many of its files are named. */
void tl_window_open_all(TlWindow *self, GListModel *files, const TlOptions *options, const char *at);

/* Records a board in a new tab, with the files and triggers that @settings asks for. */
void tl_window_record(TlWindow *self, const TlConnectionSettings *connection, GSettings *settings,
                      const TlOptions *options);

/* For every trace that is opened or recorded from now on. */
void tl_window_set_rules(TlWindow *self, GFile *file);

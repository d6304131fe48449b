/* What is remembered between runs, in "tracelane/settings.ini" under the user's configuration folder.
 *
 * The file has a version. Each change reads it afresh and replaces it whole, keeping keys that it does not know. A
 * file that cannot be read or written only means that the defaults hold. */
#pragma once

#include "tl-plan.h"
#include "tl-transport.h"

/* The caller frees `address`, which is "" before the first recording. */
TlConnectionSettings tl_settings_dup_link(void);
void tl_settings_set_link(const TlConnectionSettings *link);

/* What the window offers of a TlPlan. A number of 0 is no limit, and a text of "" no trigger. */
typedef struct {
    int megabytes, minutes, n_files;
    char *rules_path, *message;
    bool on_findings, stops;
} TlOvernight;

enum {
    TL_DEFAULT_MEGABYTES = 100, /* a tab indexes its whole file, so this bounds its memory */
};

TlOvernight tl_settings_dup_overnight(void);
void tl_settings_set_overnight(const TlOvernight *overnight);
void tl_overnight_clear(TlOvernight *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlOvernight, tl_overnight_clear)

typedef struct {
    int width, height;
    bool is_maximized, hides_details, hides_panels;
} TlWindowState;

/* The size is 0 by 0 before the first window has been closed. */
TlWindowState tl_settings_get_window(void);
void tl_settings_set_window(TlWindowState state);

/* "system", "light" or "dark". */
char *tl_settings_dup_style(void);
void tl_settings_set_style(const char *style);

/* The captures that were begun and not ended. */
GStrv tl_settings_dup_unfinished(void);
void tl_settings_set_unfinished(const char *path, bool is_unfinished);

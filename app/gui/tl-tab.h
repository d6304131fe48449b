/* One file in the window: its loading, its timeline, or why it could not be read.
 *
 * Its signal "changed" says that the title, the subtitle or the snapshot has. "open" (TlTab *other) asks for a place
 * for a new tab, such as the one in which its recording goes on. */
#pragma once

#include "tl-recording.h"
#include "tl-trace-view.h"

#define TL_TYPE_TAB (tl_tab_get_type())
G_DECLARE_FINAL_TYPE(TlTab, tl_tab, TL, TAB, AdwBin)

/* @options and @at, a time to go to, may be NULL. */
TlTab *tl_tab_new(GFile *file, const TlOptions *options, const char *at);

/* Shows one recording of a capture as it grows. Closing the newest tab stops the capture. */
TlTab *tl_tab_new_live(TlRecording *recording, size_t recording_index, const TlOptions *options);

/* NULL unless the tab is recording now. */
TlRecording *tl_tab_get_live_recording(TlTab *self);

void tl_tab_reload(TlTab *self);

/* Reloads with one of the loader's options changed. */
void tl_tab_set_option(TlTab *self, const char *option, const char *value);

GFile *tl_tab_get_file(TlTab *self);
const TlOptions *tl_tab_get_options(TlTab *self);

/* Whether an ELF file is in use, or is remembered for the trace. */
bool tl_tab_has_symbols(TlTab *self);

TlTraceView *tl_tab_get_view(TlTab *self);
bool tl_tab_is_loading(TlTab *self);

/* What the tab shows, or NULL if that is no trace. */
TlSnapshot *tl_tab_get_snapshot(TlTab *self);

/* Returns: (transfer full): such as "Zephyr · 2 CPUs · 12.4 s". */
char *tl_tab_dup_subtitle(TlTab *self);

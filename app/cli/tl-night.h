/* The side of "capture" that is for long runs: the options for files and triggers, and what it says about them. */
#pragma once

#include "tl-capture.h"

typedef struct {
    char *size, *duration, *rules_path, *margin;
    GStrv kinds;
    int n_files;
    gboolean stops;
    TlPlan plan;

    bool is_piped, has_told_uncuttable;
    uint64_t n_told_hits, n_told_moments;
} TlNight;

void tl_night_clear(TlNight *self);

/* Returns: (transfer full): @entries, and then its own. */
GOptionEntry *tl_night_dup_entries(TlNight *self, const GOptionEntry *entries);

/* Once those are parsed. @is_piped: the capture goes to standard output. */
bool tl_night_make_plan(TlNight *self, bool is_piped, GError **error);

void tl_night_tell_news(TlNight *self, TlCapture *capture, const TlCaptureStatus *status);

/* Once the capture has ended: lists the worst moments. */
TlOutcome tl_night_conclude(const TlNight *self, TlCapture *capture, const TlCaptureStatus *status);

/* Makes way for a notice on a terminal. */
void tl_clear_status_line(void);

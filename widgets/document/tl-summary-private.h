#pragma once

#include "tl-summary.h"

/* The line is valid until the next is added to that topic. @detail may be NULL. */
TlSummaryLine *tl_summary_add(TlSummary *self, TlSummaryTopic topic, const char *title, const char *value,
                              const char *detail);

/* One that is titled with a task's or an interrupt's name and colour. */
TlSummaryLine *tl_summary_add_for(TlSummary *self, TlSummaryTopic topic, TlEntityId id, const char *value,
                                  const char *detail);

/* tl-summary-problems.c */
void tl_summary_add_problems(TlSummary *self);

/* tl-summary-extremes.c */
void tl_summary_add_slowest_chain(TlSummary *self, const TlProgress *progress);
void tl_summary_add_extremes(TlSummary *self);

/* tl-summary-end.c */
void tl_summary_add_end(TlSummary *self);

/* Where to look first in a trace: a few lines under a few headings, each of which leads somewhere. No text is markup.
 */
#pragma once

#include "tl-document.h"

typedef enum {
    TL_SUMMARY_LAST_LINES, /* only of a dump of memory */
    TL_SUMMARY_PROBLEMS,
    TL_SUMMARY_LAST_STATES, /* the same */
    TL_SUMMARY_SLOWEST,
    TL_SUMMARY_BUSIEST,
    TL_SUMMARY_MEMORY,
    TL_N_SUMMARY_TOPICS,
} TlSummaryTopic;

typedef struct {
    char *title, *value;
    char *detail;      /* a sentence, or NULL */
    TlEntityId swatch; /* whose colour stands before the title, if anyone's */
    bool is_alarming;

    /* It leads to the first of these that it has. */
    const TlVerdict *verdict;
    const TlFinding *finding;
    const char *page; /* of the panel */
    TlItem item;
    TlRange stretch; /* to be framed along with the item, unless it is empty */
} TlSummaryLine;

typedef struct {
    TlAnalysis *analysis;
    GArray *lines[TL_N_SUMMARY_TOPICS]; /* TlSummaryLine */
} TlSummary;

/* Blocks. With @has_chains it walks through the whole trace; without, its time follows only the number of entities. */
TlSummary *tl_summary_new(TlAnalysis *analysis, bool has_chains, const TlProgress *progress);
void tl_summary_free(TlSummary *self);

/* Translated. */
const char *tl_summary_topic_get_title(TlSummaryTopic topic);

/* For a line without a page. Its summary must be of the document's trace. */
void tl_summary_line_follow(const TlSummaryLine *self, TlDocument *document);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSummary, tl_summary_free)

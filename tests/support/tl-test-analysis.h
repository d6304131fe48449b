/* Holds the analysis of a growing trace against the analysis of the whole. */
#pragma once

#include "tl-analyser.h"
#include "tl-test.h"

/* Returns: (transfer full): everything in an analysis as text, to compare with another's. */
char *tl_test_dump_analysis(const TlAnalysis *analysis);

/* Decodes @bytes in random pieces, and updates one analyser after each. Returns: (transfer full): where that first
 * differs from an analysis at once of the same snapshot, as far as the two are meant to agree; or NULL. */
char *tl_test_analyse_in_pieces(GBytes *bytes, GArray *rules, uint32_t seed);

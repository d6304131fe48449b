/* Ways to look at a whole event log, and to try a decoder on damaged copies of a fixture. */
#pragma once

#include "tl-test.h"

/* The test fails unless the events are these lines: "TIME NAME arguments | kind object value detail". The object is
 * left out if there is none, and the last two if both are 0. */
void tl_test_assert_events(const TlSnapshot *snapshot, const char *expected);

/* Decodes 300 copies of the fixture, each with other bytes changed, and some cut short. Returns how many are read. The
 * test fails if one gives text that is not UTF-8, or a refusal without a sentence. */
unsigned tl_test_count_mutants_read(const char *fixture);

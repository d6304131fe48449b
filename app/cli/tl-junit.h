/* Writes results as the JUnit XML that CI services read. What cannot be told is an error there, since a skipped test
 * would look like a pass. */
#pragma once

#include "tl-command.h"

typedef struct {
    GString *cases;
    unsigned counts[TL_OUTCOME_FAIL + 1];
} TlJunit;

void tl_junit_add(TlJunit *self, const char *group, const char *name, TlOutcome outcome, const char *message);

/* Ends a command that judges: sets its outcome, prints that with @table, and writes the XML unless @junit_path is NULL.
 * If the XML goes to standard output, nothing else does. */
bool tl_command_write_results(TlCommand *command, const char *key, TlTable *table, const TlJunit *results,
                              const char *junit_path, GError **error);

void tl_junit_clear(TlJunit *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlJunit, tl_junit_clear)

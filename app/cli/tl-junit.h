/* Writes results as the JUnit XML that CI services read. What cannot be told is an error there, since a skipped test
 * would look like a pass. */
#pragma once

#include "tl-command.h"

typedef struct {
    GString *cases;
    unsigned counts[TL_OUTCOME_FAIL + 1];
} TlJunit;

void tl_junit_add(TlJunit *self, const char *group, const char *name, TlOutcome outcome, const char *message);

/* These frame the list of a command that judges: they set its outcome, and print that. Beginning returns false, and
 * there is to be no list, if the XML goes to standard output. */
bool tl_command_begin_results(TlCommand *command, const TlJunit *results, const char *junit_path);
void tl_command_end_results(TlCommand *command, const TlJunit *results);

/* Does nothing if @path is NULL. */
bool tl_command_write_junit(TlCommand *command, const TlJunit *results, const char *path, GError **error);

void tl_junit_clear(TlJunit *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlJunit, tl_junit_clear)

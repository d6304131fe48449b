/* The lines of a rules file as they were saved: in its own encoding, each with its own line end.
 * They are numbered from 1, as the parser numbers them, and keep their numbers through every edit. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct TlRulesLines TlRulesLines;

/* Returns NULL if the bytes could not be put together again as they were. */
TlRulesLines *tl_rules_lines_new(GBytes *bytes);
void tl_rules_lines_free(TlRulesLines *self);

/* Returns: (transfer full): the file; or NULL if its encoding lacks a letter that was added. */
GBytes *tl_rules_lines_join(const TlRulesLines *self);

/* For a line of the form “key = value”. A comment after the value stays. */
void tl_rules_lines_set_value(TlRulesLines *self, unsigned number, const char *value);

/* A comment on the line stays. The second is for a header, once the rest of its section is gone. */
void tl_rules_lines_remove(TlRulesLines *self, unsigned number);
void tl_rules_lines_remove_header(TlRulesLines *self, unsigned number);

/* Adds a line after another, indented like it. */
void tl_rules_lines_insert(TlRulesLines *self, unsigned after, const char *text);

/* Adds @lines, which end with NULL, after a blank line at the file's end. */
void tl_rules_lines_append(TlRulesLines *self, const char *const *lines);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlRulesLines, tl_rules_lines_free)

/* What a user has told about a trace, beside bookmarks: names for its tasks and objects, and its ELF file. They are two
 * groups of a key file, the same in memory as in a stored view. An empty value takes a choice back; it is stored too,
 * because the view of a shorter trace may still have the choice. */
#pragma once

#include "tl-snapshot.h"

/* Unless they @replace, those that @self has already stay. Returns how many choices @other has. */
unsigned tl_choices_merge(GKeyFile *self, GKeyFile *other, bool replace);

bool tl_choices_have_same_names(GKeyFile *a, GKeyFile *b);

/* A blank @name, or the entity's label, takes its name back. */
void tl_choices_set_name(GKeyFile *self, const TlSnapshot *snapshot, TlEntityId id, const char *name);

/* Returns: (transfer full): @snapshot with those names and no others. See tl_snapshot_dup_renamed() for @edition. */
TlSnapshot *tl_choices_dup_renamed(GKeyFile *self, const TlSnapshot *snapshot, unsigned edition);

/* @path is absolute, or NULL for none. */
void tl_choices_set_symbols(GKeyFile *self, const char *path, const char *digest);

/* Returns: (transfer full): the ELF file's path, or NULL. @digest is the caller's too. */
char *tl_choices_dup_symbols(GKeyFile *self, char **digest);

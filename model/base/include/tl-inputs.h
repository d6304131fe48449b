/* The files that this process reads. While a set of them exists, tl_sink_open() refuses to write to any of its files,
 * by whatever name or link. Any thread may call these functions, and a set of NULL notes nothing. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct TlInputs TlInputs;

typedef enum {
    TL_INPUT_TRACE,
    TL_INPUT_RULES,
    TL_INPUT_PROGRAM,
} TlInputKind;

TlInputs *tl_inputs_new(void);

/* Whatever is added to this one is added to @outer too, which may be NULL and must outlast it. */
TlInputs *tl_inputs_new_within(TlInputs *outer);

TlInputs *tl_inputs_ref(TlInputs *self);
void tl_inputs_unref(TlInputs *self);

/* @path is a file, "-" for standard input, or a folder, which stands for the files that are anywhere below it. */
void tl_inputs_add(TlInputs *self, TlInputKind kind, const char *path);

/* For a trace of several files: those in @folder whose names match @pattern, as in a shell. A new file of such a name
 * is refused too, since it would be read as part of the trace. */
void tl_inputs_add_members(TlInputs *self, const char *folder, const char *pattern);

/* For a trace with a file for each of @count parts: the files whose names are that of @path, but for a part's number.
 */
void tl_inputs_add_numbered(TlInputs *self, const char *path, unsigned count);

/* Returns: (transfer full): a set of that one path. */
TlInputs *tl_inputs_new_for_path(TlInputKind kind, const char *path);

/* Returns: (transfer full): all that was added, as "a(uayay)": the kind, the absolute path, and the pattern or "". */
GVariant *tl_inputs_dup_places(TlInputs *self);
void tl_inputs_add_places(TlInputs *self, GVariant *places);

/* Says that some input could not be read for a reason that may pass, so that the result is not worth keeping. */
void tl_inputs_note_mishap(void);
unsigned tl_inputs_count_mishaps(void);

/* Fails if writing to @path would harm an input of any set. "-" is standard output. */
bool tl_inputs_check_output(const char *path, GError **error);

/* Returns: (transfer full): where writing to @path leads. Unlike realpath(), this follows a link to a file that does
 * not exist yet. */
char *tl_path_dup_link_target(const char *path);

/* Returns: (transfer full): @path with @ending before its extension. */
char *tl_path_dup_with_ending(const char *path, const char *ending);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlInputs, tl_inputs_unref)

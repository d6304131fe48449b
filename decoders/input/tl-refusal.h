/* Says what an input that no format reads looks like, and what to do next. */
#pragma once

#include "tl-format.h"

/* Translated advice if @head begins with the signature of a kind of file that is known and not read; or NULL. */
const char *tl_refusal_find_by_signature(const TlHead *head);

/* Returns: (transfer full): the refusal of an input that begins with @head, and in which no trace was found.
 * @path may be NULL. */
GError *tl_refusal_new(const TlHead *head, const char *path);

/* Tells whether files are still what they were, without reading them: by their inodes, sizes, and times of change. No
 * program can set the last of those back. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The clock from which files get their times. It lags the true one by up to a tick. */
int64_t tl_stamps_get_now_ns(void);

/* @places are from tl_inputs_dup_places(). A folder stands for all below it, and a file that is missing counts too.
 *
 * Returns: (transfer full): a digest; or NULL if there are too many, or one could change and keep its stamp. That is
 * one that is open for writing, or has changed at or after @since_ns, which may be the present tick. */
char *tl_stamps_dup_digest(GVariant *places, int64_t since_ns);

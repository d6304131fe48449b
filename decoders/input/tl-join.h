/* The two ways to tell which files are one capture. Both append its files to @parts, or nothing if they find none. */
#pragma once

#include "tl-candidate.h"
#include "tl-options.h"

/* For a capture whose files have labels. @named may be a first file that has lost its own. */
void tl_join_by_labels(TlParts *parts, const TlCandidate *named, const GPtrArray *numbered);

/* For one that was stored before there were labels. @numbered are the TlCandidate that are named like @named. */
void tl_join_by_bytes(TlParts *parts, const TlCandidate *named, const GPtrArray *numbered, const TlOptions *options);

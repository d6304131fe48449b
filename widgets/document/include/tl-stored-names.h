/* The names that the user gave in the window, for a program that has none. */
#pragma once

#include "tl-snapshot.h"

/* Returns: (transfer full): the whole trace at @path, with those names. Blocks, and writes nothing. */
TlSnapshot *tl_stored_names_apply(const TlSnapshot *snapshot, const char *path);

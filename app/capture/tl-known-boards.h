/* Which recorder each board ran, or was said to run, when it was last recorded. Both programs share this, so that
 * neither sends a board another recorder's commands. It lies in the user's data folder, as "tracelane/boards.ini":
 *
 *     [Tracelane boards]
 *     version=1
 *     [2fe3:0100 A1B2 1.0]    a transport's key for the board, with URI escapes
 *     recorder=NAME           as for --recorder
 *
 * Both functions block, and do nothing for a @key of NULL. */
#pragma once

#include "tl-live-format.h"

/* NULL if the board is not known to run any. */
const TlRecorder *tl_known_boards_get(const char *key);

/* A failure is not told: the recorder then has to be chosen again. */
void tl_known_boards_set(const char *key, const TlRecorder *recorder);

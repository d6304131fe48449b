/* The loader’s side of the pipe: runs tracelane-reader, and hands its frames to a decoder.
 *
 * The program is the one that $TRACELANE_READER names, else the one in the build tree, else the installed one.
 * Nothing that it sends is trusted, since a library may have corrupted its memory. */
#pragma once

#include "tl-decoding.h"
#include "tl-frame.h"

typedef struct {
    const char *mode;
    const char *library; /* that the mode needs, for messages */
    const char *const *arguments;

    /* Takes a frame of the mode’s own. To refuse the trace, it sets @error and returns false. A frame that makes no
     * sense gives false with no error, and must have changed nothing that matters. */
    bool (*receive)(void *data, unsigned type, TlCursor *payload, GError **error);
    void *data;

    int patience_ms; /* how long the program may be silent; 0 for 20 s */
} TlChild;

/* Blocks until the program is done, and never leaves it running. If it dies, goes silent or sends nonsense, that is a
 * warning, or a refusal if the builder has no event yet. */
bool tl_child_run(const TlChild *self, TlDecoding *decoding, GError **error);

/* A board without hardware: plays a stream on a new pseudo-terminal, at the pace at which it was recorded.
 *
 * If its recorder takes commands, each "start" after a "stop" plays it from the beginning. If it takes none, or usually
 * starts by itself, it plays from the beginning whenever a program opens the terminal. */
#pragma once

#include "tl-options.h"

typedef struct TlVirtualBoard TlVirtualBoard;

typedef struct {
    int baud; /* it sends no faster than that would; 0 for no limit */
    bool loops;
    const TlOptions *options; /* for reading the stream's times; may be NULL */
} TlVirtualBoardSettings;

/* It runs on a thread of its own until it is freed. */
TlVirtualBoard *tl_virtual_board_start(GBytes *stream, const TlVirtualBoardSettings *settings, GError **error);
void tl_virtual_board_free(TlVirtualBoard *self);

const char *tl_virtual_board_get_device(const TlVirtualBoard *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlVirtualBoard, tl_virtual_board_free)

/* What it takes to record a format from a board, and to play it as one would.
 *
 * The decoder of such a format also finds the stream's seams: see TlDecoding. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    TL_BOARD_NO_COMMAND,
    TL_BOARD_START,
    TL_BOARD_STOP,
    TL_N_BOARD_COMMANDS,
} TlBoardCommand;

enum {
    TL_MOST_COMMAND_SIZE = 16,
};

/* The events of a recording that can be played round and round as one endless stream. */
typedef struct {
    size_t start, end; /* byte offsets */
    int64_t length_ns;
} TlLap;

typedef struct {
    const char *suffix; /* of a capture's name, for other tools */

    size_t command_size; /* 0 if boards take no commands */
    uint8_t commands[TL_N_BOARD_COMMANDS][TL_MOST_COMMAND_SIZE];

    /* Optional. Whether these bytes hold events from the middle of a stream. */
    bool (*is_fragment)(const uint8_t *data, size_t size);

    /* Optional. Rewrites the events' counters and times so that they follow those that were there. Returns false,
     * having changed nothing, unless @data is one undamaged recording. */
    bool (*advance_lap)(uint8_t *data, size_t size, TlLap *lap);
} TlLiveFormat;

/* @self may be NULL. */
static inline bool tl_live_format_has_commands(const TlLiveFormat *self)
{
    return self != NULL && self->command_size > 0;
}

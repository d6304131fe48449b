/* What is known about boards that stream: how they are told to start and stop, and what their streams look like
 * without a header. Today that is Percepio's recorder; a board that prints text needs neither. */
#pragma once

#include "tl-format.h"

typedef enum {
    TL_BOARD_NO_COMMAND,
    TL_BOARD_START,
    TL_BOARD_STOP,
} TlBoardCommand;

enum {
    TL_BOARD_COMMAND_SIZE = 8,
};

/* The usual end of a capture's name, for other tools. */
#define TL_BOARD_FILE_SUFFIX ".psf"

/* The TL_BOARD_COMMAND_SIZE bytes of a command. */
const uint8_t *tl_board_get_command(TlBoardCommand command);

bool tl_board_obeys_commands(const TlFormat *format);

/* Whether these bytes hold events from the middle of a stream. */
bool tl_board_is_fragment(const uint8_t *data, size_t size);

/* The events of a recording that can be played round and round as one endless stream. */
typedef struct {
    size_t start, end; /* byte offsets */
    int64_t length_ns;
} TlLap;

/* Rewrites the events' counters and times so that they follow those that were there. Returns false, having changed
 * nothing, unless @data is one undamaged recording from a board that obeys commands. */
bool tl_board_advance_lap(uint8_t *data, size_t size, TlLap *lap);

/* What it takes to record a format from a board, and to play it as one would.
 *
 * The decoder of such a format also finds the stream's seams: see TlDecoding. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    TL_BOARD_NO_COMMAND,
    TL_BOARD_GREET,
    TL_BOARD_START,
    TL_BOARD_STOP,
    TL_N_BOARD_COMMANDS,
} TlBoardCommand;

enum {
    TL_MOST_COMMAND_SIZE = 32,
};

typedef struct {
    size_t size; /* 0 for nothing */
    char data[TL_MOST_COMMAND_SIZE];
} TlBoardBytes;

// NOLINTBEGIN(bugprone-macro-parentheses): an array cannot be initialised from a literal in parentheses
#define TL_BOARD_BYTES(literal)                                                                                        \
    {                                                                                                                  \
        sizeof(literal) - 1, literal                                                                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* What a header says about the streams of a recorder that sends one for each core. */
typedef struct {
    unsigned n_streams; /* 1 if all cores share one */
    unsigned word_size;
    bool big_endian;
} TlCoreLayout;

/* A header with its tables, or one record. Whole pieces of the cores' streams can be interleaved to one stream. */
typedef struct {
    enum {
        TL_PIECE_INCOMPLETE,
        TL_PIECE_HEADER,
        TL_PIECE_RECORD,
        TL_PIECE_UNKNOWN, /* it is no header, and without one a record has no known size */
    } kind;
    size_t size;
    TlCoreLayout layout; /* of a header */
} TlStreamPiece;

/* The firmware that writes a format, as far as it takes commands. */
typedef struct {
    const char *name;  /* as --recorder gives it, and as it is stored */
    const char *title; /* for people; untranslated */
    TlBoardBytes commands[TL_N_BOARD_COMMANDS];
    TlBoardBytes network_commands[TL_N_BOARD_COMMANDS]; /* if its own network port wants others */
    TlBoardBytes greeting;                              /* its answer to TL_BOARD_GREET on a serial line */
    TlBoardBytes rtt_commands[TL_N_BOARD_COMMANDS];     /* if it wants others through RTT */
    const char *rtt_up_name, *rtt_down_name;            /* of its RTT channels, or NULL */

    /* Only if its network port may take a connection for each core: the piece that @data begins with. @layout is that
     * of the last header, or NULL. */
    TlStreamPiece (*measure_piece)(const uint8_t *data, size_t size, const TlCoreLayout *layout);

    /* Its stream can be read from anywhere, so it need not be stopped to get a header. It usually starts by itself. */
    bool has_no_header;
} TlRecorder;

/* The events of a recording that can be played round and round as one endless stream. */
typedef struct {
    size_t start, end; /* byte offsets */
    int64_t length_ns;
} TlLap;

typedef struct {
    const char *suffix;         /* of a capture's name, for other tools */
    const TlRecorder *recorder; /* NULL if boards take no commands */
    unsigned alignment;         /* every event ends at a multiple of this; 0 for any byte */

    /* Optional. Whether these bytes hold events from the middle of a stream. */
    bool (*is_fragment)(const uint8_t *data, size_t size);

    /* Optional. Rewrites the events' counters and times so that they follow those that were there. Returns false,
     * having changed nothing, unless @data is one undamaged recording. */
    bool (*advance_lap)(uint8_t *data, size_t size, TlLap *lap);
} TlLiveFormat;

/* @self may be NULL. */
static inline const TlRecorder *tl_live_format_get_recorder(const TlLiveFormat *self)
{
    return self != NULL ? self->recorder : NULL;
}

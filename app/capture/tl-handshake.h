/* When to tell a board to start and stop. It sees only clocks and counts, so it is tested without a board.
 *
 * First it only listens, since the board may be sending already, and another recorder's commands can hang it. A board
 * that is already recording sends no header on "start". So: greet, stop, wait for quiet, start, and repeat, ever more
 * patiently, until events come. If they cease, "start" is sent again: that does no harm to a board that is only quiet,
 * and wakes one that was reset. */
#pragma once

#include "tl-live-format.h"

/* A zeroed one begins to listen. */
typedef struct {
    enum {
        TL_HANDSHAKE_NEW,
        TL_HANDSHAKE_LISTENING,
        TL_HANDSHAKE_GREETING,
        TL_HANDSHAKE_DRAINING,
        TL_HANDSHAKE_STARTING,
        TL_HANDSHAKE_RUNNING,
    } phase;
    int64_t since_us;
    uint64_t n_bytes_then;
    const TlRecorder *recorder; /* that has been sent commands, or NULL */
    const TlRecorder *earlier;  /* the same, over an earlier connection */
    bool is_on_network;         /* it gets those for a network */
    bool is_on_rtt;             /* or those for RTT */
    uint64_t n_bytes_greeted;   /* when it was first sent one */
    unsigned n_tries;
    bool was_babbling; /* at the last "start", many bytes had come that gave no events */
} TlHandshake;

typedef struct {
    int64_t now_us, last_byte_us;
    uint64_t n_bytes;
    uint64_t n_fruitful_bytes; /* up to the latest that the decoder got events from */
    bool is_decoder_behind;
    const TlRecorder *recorder;
    bool is_recognised; /* the bytes show that it is that one */
    int baud;           /* 0 if the transport has none */
    bool is_on_rtt;
    bool is_board_waiting; /* perhaps, for more connections. A "stop" that it read later would end its recording */
} TlHandshakeInput;

/* Begins to listen, on a new connection. */
void tl_handshake_begin(TlHandshake *self);

/* Returns what to send now. Call it again within @wait_us. */
TlBoardCommand tl_handshake_step(TlHandshake *self, const TlHandshakeInput *input, int64_t *wait_us);

/* The bytes of a command, which the handshake has just returned. */
const TlBoardBytes *tl_handshake_spell(const TlHandshake *self, TlBoardCommand command);

/* What to send when the capture ends. A board that started by itself and needs no header is left as it was found. */
TlBoardCommand tl_handshake_end(TlHandshake *self, const TlHandshakeInput *input);

#include "tl-handshake.h"

#include <glib.h>

enum {
    QUIET_US = 100000,
    LONGEST_DRAIN_US = 1000000, /* the board may read no commands, or print to the line */
    ANSWER_US = 1000000,
    MOST_DOUBLINGS = 3,
    HEADER_BITS = 4096 * 10, /* with a generous table of names */
    SILENCE_US = 1500000,
    BABBLE_SIZE = 4096, /* more bytes without an event than a decoder holds back */
    CHECK_US = 250000,
};

static void enter(TlHandshake *self, unsigned phase, const TlHandshakeInput *input)
{
    self->phase = phase;
    self->since_us = input->now_us;
    self->n_bytes_then = input->n_bytes;
    self->was_babbling = false;
}

static int64_t get_patience(const TlHandshake *self, const TlHandshakeInput *input)
{
    int64_t header_us = input->baud > 0 ? HEADER_BITS * (int64_t)G_USEC_PER_SEC / input->baud : 0;
    return ((int64_t)ANSWER_US << MIN(self->n_tries, MOST_DOUBLINGS)) + header_us;
}

TlBoardCommand tl_handshake_step(TlHandshake *self, const TlHandshakeInput *input, int64_t *wait_us)
{
    int64_t waited_us = input->now_us - self->since_us;
    *wait_us = self->phase <= TL_HANDSHAKE_DRAINING ? QUIET_US / 4 : CHECK_US;
    if (self->phase == TL_HANDSHAKE_NEW) {
        enter(self, TL_HANDSHAKE_DRAINING, input);
        return TL_BOARD_STOP;
    }
    if (self->phase == TL_HANDSHAKE_DRAINING) {
        if (MIN(waited_us, input->now_us - input->last_byte_us) < QUIET_US && waited_us < LONGEST_DRAIN_US)
            return TL_BOARD_NO_COMMAND;
        enter(self, TL_HANDSHAKE_STARTING, input);
        return TL_BOARD_START;
    }

    if (input->n_fruitful_bytes > self->n_bytes_then) {
        enter(self, TL_HANDSHAKE_RUNNING, input);
        self->n_bytes_then = input->n_fruitful_bytes;
    } else if (self->phase == TL_HANDSHAKE_RUNNING && waited_us >= SILENCE_US) {
        /* A board whose header was damaged goes on sending, and gives another only after "stop". */
        if (self->was_babbling && !input->is_decoder_behind) {
            enter(self, TL_HANDSHAKE_DRAINING, input);
            return TL_BOARD_STOP;
        }
        self->was_babbling = input->n_bytes - self->n_bytes_then > BABBLE_SIZE && !input->is_decoder_behind;
        self->since_us = input->now_us;
        return TL_BOARD_START;
    } else if (self->phase == TL_HANDSHAKE_STARTING && waited_us >= get_patience(self, input) &&
               !input->is_decoder_behind) {
        self->n_tries++;
        enter(self, TL_HANDSHAKE_DRAINING, input);
        return TL_BOARD_STOP;
    }
    return TL_BOARD_NO_COMMAND;
}

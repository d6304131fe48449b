#include "tl-handshake.h"

#include <glib.h>

enum {
    LISTEN_US = 300000,
    LONGEST_LISTEN_US = 1500000, /* to bytes that may yet show their recorder */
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

static void address(TlHandshake *self, const TlHandshakeInput *input)
{
    if (self->recorder == input->recorder)
        return;
    self->recorder = input->recorder;
    self->is_on_rtt = input->is_on_rtt && input->recorder->rtt_commands[TL_BOARD_START].size > 0;
    self->is_on_network =
        input->baud == 0 && !input->is_on_rtt && input->recorder->network_commands[TL_BOARD_START].size > 0;
    self->n_bytes_greeted = input->n_bytes;
    self->n_tries = 0;
}

static TlBoardCommand restart(TlHandshake *self, const TlHandshakeInput *input)
{
    bool only_starts = input->recorder->has_no_header;
    enter(self, only_starts ? TL_HANDSHAKE_STARTING : TL_HANDSHAKE_DRAINING, input);
    return only_starts ? TL_BOARD_START : TL_BOARD_STOP;
}

static TlBoardCommand greet(TlHandshake *self, const TlHandshakeInput *input)
{
    address(self, input);
    if (tl_handshake_spell(self, TL_BOARD_GREET)->size == 0)
        return restart(self, input);
    enter(self, TL_HANDSHAKE_GREETING, input);
    return TL_BOARD_GREET;
}

/* A network port that has not answered its greeting may be a bridge to a serial line. */
static TlBoardCommand try_again(TlHandshake *self, const TlHandshakeInput *input)
{
    self->n_tries++;
    if (!self->is_on_network || input->n_bytes > self->n_bytes_greeted)
        return restart(self, input);
    self->is_on_network = false;
    return greet(self, input);
}

void tl_handshake_begin(TlHandshake *self)
{
    *self = (TlHandshake){ .earlier = self->recorder != NULL ? self->recorder : self->earlier };
}

TlBoardCommand tl_handshake_step(TlHandshake *self, const TlHandshakeInput *input, int64_t *wait_us)
{
    if (self->phase == TL_HANDSHAKE_NEW)
        enter(self, TL_HANDSHAKE_LISTENING, input);
    int64_t waited_us = input->now_us - self->since_us;
    bool has_events = input->n_fruitful_bytes > self->n_bytes_then;
    *wait_us = self->phase <= TL_HANDSHAKE_DRAINING ? QUIET_US / 4 : CHECK_US;
    if (self->phase == TL_HANDSHAKE_LISTENING && !has_events) {
        bool is_unclear = input->n_bytes > self->n_bytes_then && !input->is_recognised;
        return waited_us < (is_unclear ? LONGEST_LISTEN_US : LISTEN_US) ? TL_BOARD_NO_COMMAND : greet(self, input);
    }
    if (self->recorder != NULL && self->recorder != input->recorder) {
        self->recorder = NULL;
        enter(self, TL_HANDSHAKE_LISTENING, input);
        return TL_BOARD_NO_COMMAND;
    }
    if (self->phase == TL_HANDSHAKE_GREETING)
        return waited_us < QUIET_US ? TL_BOARD_NO_COMMAND : restart(self, input);
    if (self->phase == TL_HANDSHAKE_DRAINING) {
        if (MIN(waited_us, input->now_us - input->last_byte_us) < QUIET_US && waited_us < LONGEST_DRAIN_US)
            return TL_BOARD_NO_COMMAND;
        enter(self, TL_HANDSHAKE_STARTING, input);
        return TL_BOARD_START;
    }

    if (has_events) {
        enter(self, TL_HANDSHAKE_RUNNING, input);
        self->n_bytes_then = input->n_fruitful_bytes;
    } else if (self->phase == TL_HANDSHAKE_RUNNING && waited_us >= SILENCE_US) {
        /* A board whose header was damaged goes on sending, and gives another only after "stop". */
        address(self, input);
        if (self->was_babbling && !input->is_decoder_behind)
            return restart(self, input);
        self->was_babbling = input->n_bytes - self->n_bytes_then > BABBLE_SIZE && !input->is_decoder_behind;
        self->since_us = input->now_us;
        return TL_BOARD_START;
    } else if (self->phase == TL_HANDSHAKE_STARTING && waited_us >= get_patience(self, input) &&
               !input->is_decoder_behind && !input->is_board_waiting) {
        return try_again(self, input);
    }
    return TL_BOARD_NO_COMMAND;
}

const TlBoardBytes *tl_handshake_spell(const TlHandshake *self, TlBoardCommand command)
{
    if (self->is_on_rtt)
        return &self->recorder->rtt_commands[command];
    return &(self->is_on_network ? self->recorder->network_commands : self->recorder->commands)[command];
}

TlBoardCommand tl_handshake_end(TlHandshake *self, const TlHandshakeInput *input)
{
    bool has_started = self->recorder == input->recorder || self->earlier == input->recorder;
    if (!has_started && (self->phase != TL_HANDSHAKE_RUNNING || input->recorder->has_no_header))
        return TL_BOARD_NO_COMMAND;
    address(self, input);
    return TL_BOARD_STOP;
}

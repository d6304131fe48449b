/* Copyright (c) 2026 The Tracelane authors. SPDX-License-Identifier: MIT
 *
 * Finds the host's commands among the bytes that a UART receives.
 *
 * A command is the code 1, five parameters and a checksum, with no framing. So the last eight bytes are checked after
 * every byte: a command may arrive in any pieces, and one that is cut short or garbled does not spoil the next. This
 * needs no clock, which matters because the recorder can wait for a command before the kernel runs. */
#ifndef TL_UART_COMMAND_H
#define TL_UART_COMMAND_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define TL_UART_COMMAND_SIZE 8u

/* The last bytes received, oldest first. It starts as zeroes, with which no command begins. */
typedef struct {
    uint8_t bytes[TL_UART_COMMAND_SIZE];
} TlUartCommand;

/* Returns whether @byte completes a command, which is then in self->bytes. */
static inline bool tl_uart_command_feed(TlUartCommand *self, uint8_t byte)
{
    uint8_t *bytes = self->bytes;
    memmove(bytes, bytes + 1, TL_UART_COMMAND_SIZE - 1);
    bytes[TL_UART_COMMAND_SIZE - 1] = byte;

    /* The checksum is 0xFFFF minus the sum, low byte first. The recorder keeps only 8 bits of that sum. */
    uint8_t sum = (uint8_t)(bytes[0] + bytes[1] + bytes[2] + bytes[3] + bytes[4] + bytes[5]);
    return bytes[0] == 1 && bytes[6] == 0xFF - sum && bytes[7] == 0xFF;
}

#endif

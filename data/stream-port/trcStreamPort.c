/* Copyright (c) 2026 The Tracelane authors. SPDX-License-Identifier: MIT
 *
 * The recorder adds to the queue from tasks and interrupts, always inside its critical section. TzCtrl alone takes
 * from it, and enters that section only to read and move the positions, never to write to the line. A flush has the
 * CPU to itself, and stays out of the section, which on some targets is a kernel call. */
#include <trcRecorder.h>

#if TRC_USE_TRACEALYZER_RECORDER == 1

#include "trcStreamPort.h"

/* So that noise on the line cannot keep TzCtrl reading for ever. */
#define MAX_READS_PER_POLL 256

static TraceStreamPortBuffer_t *port TRC_CFG_RECORDER_DATA_ATTRIBUTE;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t room(void)
{
    return TL_UART_QUEUE_SIZE - port->n_queued;
}

/* Takes @offset, which is less than twice the queue's size, round its end. Small cores have no quick division. */
static size_t wrap(size_t offset)
{
    return offset < TL_UART_QUEUE_SIZE ? offset : offset - TL_UART_QUEUE_SIZE;
}

traceResult xTraceStreamPortInitialize(TraceStreamPortBuffer_t *buffer)
{
    port = buffer;
    memset(port, 0, sizeof *port);
    return TRC_SUCCESS;
}

/* The header and the names follow at once, and nothing can be read without them. What is left of the last recording
 * gives way if they might not fit. */
traceResult xTraceStreamPortOnTraceBegin(void)
{
    if (room() < TL_UART_START_SIZE) {
        port->n_queued = 0;
        port->discarded = true;
    }
    port->overflowed = false;
    return TRC_SUCCESS;
}

/* Takes all of an event or none: the host counts dropped events by their sequence numbers. A drop is no failure, which
 * the recorder might retry with interrupts off. Waiting for half the queue makes a line that is too slow show whole
 * stretches between its gaps, instead of a few events at a time. */
traceResult tl_uart_enqueue(const void *event, uint32_t size, int32_t *n_taken)
{
    *n_taken = 0;
    port->overflowed = size > room() || (port->overflowed && room() < TL_UART_QUEUE_SIZE / 2);
    if (port->overflowed)
        return TRC_SUCCESS;

    size_t end = wrap(port->first + port->n_queued);
    size_t n_before_wrap = smaller(size, TL_UART_QUEUE_SIZE - end);
    memcpy(port->queue + end, event, n_before_wrap);
    memcpy(port->queue, (const uint8_t *)event + n_before_wrap, size - n_before_wrap);
    port->n_queued += size;
    *n_taken = (int32_t)size;
    return TRC_SUCCESS;
}

/* Offers the line what waits, up to the end of the array. Returns whether it took all that and the queue wrapped. */
static bool send_span(void)
{
    TRACE_ALLOC_CRITICAL_SECTION();

    TRACE_ENTER_CRITICAL_SECTION();
    size_t first = port->first;
    size_t size = smaller(port->n_queued, TL_UART_QUEUE_SIZE - first);
    port->discarded = false;
    port->n_gone = (TraceUnsignedBaseType_t)size;
    TRACE_EXIT_CRITICAL_SECTION();
    if (size == 0)
        return false;

    size_t n_sent = tl_uart_write(port->queue + first, size);
    if (n_sent > size) /* a driver's -1 */
        n_sent = 0;

    TRACE_ENTER_CRITICAL_SECTION();
    if (!port->discarded) {
        port->first = (TraceUnsignedBaseType_t)wrap(first + n_sent);
        port->n_queued -= (TraceUnsignedBaseType_t)n_sent;
    }
    port->n_gone = 0;
    TRACE_EXIT_CRITICAL_SECTION();
    return first + n_sent == TL_UART_QUEUE_SIZE;
}

void tl_uart_report_progress(size_t n_sent)
{
    port->n_gone = (TraceUnsignedBaseType_t)n_sent;
}

void tl_uart_flush(void (*send_byte)(uint8_t byte))
{
    /* The fault may have come before the recorder was set up, or have overwritten the positions. */
    if (port == NULL || port->first >= TL_UART_QUEUE_SIZE || port->n_queued > TL_UART_QUEUE_SIZE)
        return;
    for (size_t i = port->discarded ? 0 : port->n_gone; i < port->n_queued; i++)
        send_byte(port->queue[wrap(port->first + i)]);
    port->n_queued = 0;
    port->discarded = true;
}

/* The recorder throws away a read that is shorter than a command, so this gives a whole one or nothing. It is also the
 * one call that TzCtrl makes whether it records or not, so the sending is done here. */
traceResult xTraceStreamPortReadData(void *data, uint32_t size, int32_t *n_read)
{
    *n_read = 0;
    if (size < TL_UART_COMMAND_SIZE)
        return TRC_FAIL;

    for (int i = 0; i < MAX_READS_PER_POLL; i++) {
        int byte = tl_uart_read();
        if (byte < 0)
            break;
        if (tl_uart_command_feed(&port->command, (uint8_t)byte)) {
            memcpy(data, port->command.bytes, TL_UART_COMMAND_SIZE);
            *n_read = TL_UART_COMMAND_SIZE;
            return TRC_SUCCESS; /* the recorder obeys it, and calls again */
        }
    }
    if (send_span())
        send_span();
    return TRC_SUCCESS;
}

#endif

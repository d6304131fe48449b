/* Copyright (c) 2026 The Tracelane authors. SPDX-License-Identifier: MIT
 *
 * A stream port for Percepio's TraceRecorder 4.6 to 4.11 over a UART, or any other two-way line of bytes. It is C99,
 * for one core. Include <trcRecorder.h>, which includes this file, and define tl_uart_write() and tl_uart_read().
 *
 * Events wait in a queue, so the code that is traced never waits for the line. The queue is the port's own, because
 * the recorder's internal buffer is set up differently from version to version, and in recent ones is not emptied after
 * a stop, which can end the stream in the middle of an event. */
#ifndef TRC_STREAM_PORT_H
#define TRC_STREAM_PORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tl-uart-command.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The firmware defines these two. The recorder's task TzCtrl calls them with interrupts enabled, so they may use the
 * kernel. The exception is xTraceEnable(TRC_START_AWAIT_HOST), which reads from wherever it is called. */

/* Sends up to @size bytes unchanged, and returns how many it took, which may be 0. The rest is offered again later. It
 * may wait for the line. It must have sent or copied what it took by the time it returns. */
size_t tl_uart_write(const uint8_t *bytes, size_t size);

/* Returns the next byte received, or -1 at once if there is none. */
int tl_uart_read(void);

/* For a fault handler or a failed assertion, after which TzCtrl will never run. Sends all that waits through
 * @send_byte, which must poll the UART. Call it with interrupts off; it uses neither them nor the kernel.
 *
 * A full queue drops events, so call it before recording a last message, and again after.
 *
 * If the fault interrupted tl_uart_write(), those bytes count as sent, which is right for a DMA transfer or a driver's
 * buffer that the handler has let finish. A write that sends byte by byte should report its progress instead. */
void tl_uart_flush(void (*send_byte)(uint8_t byte));

/* For tl_uart_write() to call before each byte, with how many it has sent so far. */
void tl_uart_report_progress(size_t n_sent);

/* Bytes of events that can wait for the line. To change it, define it in trcConfig.h or for the whole build. */
#ifndef TL_UART_BUFFER_SIZE
#define TL_UART_BUFFER_SIZE 4096
#endif

/* The rest is for the recorder, which dictates the names that do not begin with “tl”. */

#if TRC_CFG_CORE_COUNT > 1
#error "This stream port supports one core: on most targets the recorder's critical section does not stop the others."
#endif

/* The most that a start writes in one go. Each name comes with an address, states and options; the header, the clock
 * and the first event take less than 128 bytes. */
#define TL_UART_ENTRY_SIZE                                                                                             \
    ((TRC_ENTRY_TABLE_STATE_COUNT + 2) * sizeof(TraceUnsignedBaseType_t) + TRC_ENTRY_TABLE_SLOT_SYMBOL_SIZE)
#define TL_UART_START_SIZE (128 + TRC_ENTRY_TABLE_SLOTS * TL_UART_ENTRY_SIZE)
#define TL_UART_QUEUE_SIZE (TL_UART_START_SIZE + (TL_UART_BUFFER_SIZE))

/* The recorder allocates this, and checks that its size is a whole number of its words. */
typedef struct TraceStreamPortBuffer {
    TraceUnsignedBaseType_t first, n_queued; /* the bytes that wait, which may wrap round the end of `queue` */
    volatile TraceUnsignedBaseType_t n_gone; /* how many of those the write that is under way has taken */
    bool overflowed;                         /* events are dropped until half the queue is free */
    bool discarded;                          /* the queue was emptied during the write that is under way */
    TlUartCommand command;
    uint8_t queue[TL_UART_QUEUE_SIZE];
} TraceStreamPortBuffer_t;

traceResult xTraceStreamPortInitialize(TraceStreamPortBuffer_t *buffer);
traceResult xTraceStreamPortOnTraceBegin(void);
traceResult xTraceStreamPortReadData(void *data, uint32_t size, int32_t *n_read);
traceResult tl_uart_enqueue(const void *event, uint32_t size, int32_t *n_taken);

#define TRC_CFG_STREAM_PORT_USE_INTERNAL_BUFFER 0

#ifdef TRC_RECORDER_MODE_STREAMING /* gone in 4.11, with the snapshot mode */
#define TRC_USE_INTERNAL_BUFFER 0
#define xTraceStreamPortAllocate(size, event) xTraceStaticBufferGet(event)
#define xTraceStreamPortCommit tl_uart_enqueue
#define xTraceStreamPortWriteData tl_uart_enqueue
#else
#define xTraceStreamPortWriteData(event, size, core, n_taken) ((void)(core), tl_uart_enqueue(event, size, n_taken))
#endif

static inline traceResult tl_uart_do_nothing(void)
{
    return TRC_SUCCESS;
}

#define xTraceStreamPortOnEnable(start_option) tl_uart_do_nothing()
#define xTraceStreamPortOnDisable tl_uart_do_nothing
#define xTraceStreamPortOnTraceEnd tl_uart_do_nothing

#ifdef __cplusplus
}
#endif

#endif

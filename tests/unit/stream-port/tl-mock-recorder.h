/* The names that the stream port needs from TraceRecorder, with the sizes of a 32-bit target. */
#pragma once

#include <stdint.h>

typedef uint32_t TraceUnsignedBaseType_t;
typedef uint32_t traceResult;

#define TRC_SUCCESS 0
#define TRC_FAIL 1
#define TRC_USE_TRACEALYZER_RECORDER 1
#define TRC_CFG_CORE_COUNT 1
#define TRC_CFG_RECORDER_DATA_ATTRIBUTE
#define TRC_ENTRY_TABLE_SLOTS 4
#define TRC_ENTRY_TABLE_STATE_COUNT 3
#define TRC_ENTRY_TABLE_SLOT_SYMBOL_SIZE 28
#define TL_UART_BUFFER_SIZE 180

extern int tl_mock_critical_depth;

#define TRACE_ALLOC_CRITICAL_SECTION()
#define TRACE_ENTER_CRITICAL_SECTION() tl_mock_critical_depth++
#define TRACE_EXIT_CRITICAL_SECTION() tl_mock_critical_depth--

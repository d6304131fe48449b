/* Percepio TraceRecorder's PSF streams and RingBuffer dumps: FreeRTOS, Zephyr and the generic port; format versions
 * 4, 6, 9, 10, 12, 13 and 14; either byte order; 32 and 64 bits; up to 16 cores. It does not read ThreadX traces, or
 * streams that are still wrapped in a transport such as ITM. The recorder's older snapshot mode is in ../classic.
 *
 *     bytes -> framer or ring -> timekeeper -> sequencer -> interpreter -> RTOS tracker -> builder
 *              (records)         (times)       (order)      (meaning)      (states)
 */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_psf_format;

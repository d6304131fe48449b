/* The classic snapshot mode of Percepio's TraceRecorder 4.10 and older, for FreeRTOS: either byte order, 8-bit and
 * 16-bit handles, anywhere in a copy of the target's memory. It does not read other kernels' snapshots, or the
 * optional separate buffer of messages. The code says "classic" and "image", since a TlSnapshot is something else.
 *
 *     bytes -> image -> slots -> interpreter -> RTOS tracker -> builder
 *              (tables) (records) (meaning)     (states)
 */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_classic_format;

/* The snapshot mode of Percepio's TraceRecorder 4.10 and older, for FreeRTOS: either byte order, 8-bit and 16-bit
 * handles, anywhere in a copy of the target's memory. It does not read other kernels' snapshots, or the optional
 * separate buffer of messages.
 *
 *     bytes -> image -> slots -> interpreter -> the PSF scheduler -> builder
 *              (tables) (records) (meaning)     (states)
 */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_recorder_snapshot_format;

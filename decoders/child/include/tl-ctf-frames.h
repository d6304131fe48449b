/* The frames of the reader program’s mode "ctf". Its arguments are the highest version of CTF among the traces, "1" or
 * "2", then the folder of each trace.
 *
 * The program merges the streams and flattens the fields; it knows nothing of what events mean. Traces and types are
 * numbered from 0 in the order of their frames, and each is announced before it is used. */
#pragma once

#include "tl-frame.h"

enum {
    /* u8: TlCtfTraceFlags; u64: the clock’s rate in Hz; text: its name; then pairs of texts: the environment */
    TL_CTF_FRAME_TRACE = TL_FRAME_FIRST_OF_MODE,

    /* u32: trace; u8: whether fields are left out; text: name; then for each field, u8: TlFieldFormat; u8: whether it
     * is a text that also has a number, as an enumeration does; text: name. The payload’s fields come first, then the
     * context’s as "ctx.NAME" */
    TL_CTF_FRAME_TYPE,

    /* u64: time in ns; u32: CPU; u32: type; a u64 for each field that is not a text, then one for each text that has
     * a number; then the texts */
    TL_CTF_FRAME_EVENT,

    TL_CTF_FRAME_CPU,  /* u32: a CPU that a packet names */
    TL_CTF_FRAME_LOSS, /* u32: CPU; u64: start; u64: end; u64: how many, or 0; u8: whether those are packets */

    /* u32: trace; u32: CPU; u64: since when it has been recorded; u64: until when; u8: whether an error ended it;
     * text: its first file */
    TL_CTF_FRAME_STREAM_END,

    TL_CTF_FRAME_UNREADABLE, /* u32: a folder, from 0, that the library refuses. Only more of these follow */
    TL_CTF_FRAME_REFUSAL,    /* u8: TlCtfRefusal */
};

#define TL_CTF_NO_CPU UINT32_MAX

enum {
    TL_CTF_MAX_FIELDS = 256,
};

typedef enum {
    TL_CTF_TRACE_COUNTS_LOSSES = 1 << 1,
    TL_CTF_TRACE_COUNTS_FROM_1970 = 1 << 2,
    TL_CTF_TRACE_NUMBERS_PACKETS = 1 << 3,
} TlCtfTraceFlags;

typedef enum {
    TL_CTF_NO_PLUGIN,
    TL_CTF_NO_VERSION_2,
    TL_CTF_NO_CLOCK,
    TL_CTF_N_REFUSALS,
} TlCtfRefusal;

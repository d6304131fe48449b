/* A packet, with its place in the input and in time. */
#pragma once

#include "tl-sv-packet.h"

/* Why events may be missing before a packet. */
typedef enum {
    TL_SV_UNBROKEN,
    TL_SV_STOPPED,
    TL_SV_CUT,
    TL_SV_REBOOTED,
    TL_SV_OVERFLOWED,
    TL_SV_DAMAGED,
    TL_SV_DISCONNECTED,
} TlSvBreak;

typedef struct {
    TlSvPacket packet;
    uint64_t offset;
    bool is_preamble;
    TlSvBreak before;

    /* From the clock */
    int64_t time_ns;
    uint64_t n_lost;
    bool steps_back;
} TlSvRecord;

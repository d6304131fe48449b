/* The frames of the reader program’s mode "otf2". Its arguments are the anchor’s path, then optionally the ticks a
 * second for an archive that does not state them (or 0), and a shift in nanoseconds for each process.
 *
 * The program resolves OTF2’s references and merges the locations. Processes, threads, names and types are numbered
 * from 0 in the order of their frames, and each is announced before it is used. */
#pragma once

#include "tl-frame.h"

enum {
    TL_OTF2_FRAME_ABOUT = TL_FRAME_FIRST_OF_MODE, /* text: creator; text: OTF2’s version; u64: ticks a second */
    TL_OTF2_FRAME_PROCESS,                        /* text: name */
    TL_OTF2_FRAME_THREAD,                         /* u32: process; u64: its reference; text: name; u8: is a sampler */
    TL_OTF2_FRAME_NAME,                           /* u8: TlOtf2NameKind; text */

    /* u8: TlOtf2Action; text: name; then for each field, u8: TlFieldFormat; text: name; u32: its metric member */
    TL_OTF2_FRAME_TYPE,

    /* u64: time in ns; u32: thread; u16: type; u32: subject; a u64 for each field that is not a text, which for an
     * ENTITY is the number of a name; then the texts */
    TL_OTF2_FRAME_EVENT,

    TL_OTF2_FRAME_THREAD_END, /* u32: thread. It follows the thread’s last event at once */
    TL_OTF2_FRAME_PROBLEM,    /* u8: TlOtf2Problem; u64: how often; text: the thread concerned, or "" */
};

#define TL_OTF2_NONE UINT32_MAX

enum {
    TL_OTF2_MAX_ATTRIBUTES = 24,
    TL_OTF2_MAX_FIELDS = UINT8_MAX + TL_OTF2_MAX_ATTRIBUTES,
};

typedef enum {
    TL_OTF2_NAME_REGION,
    TL_OTF2_NAME_WAITING_REGION, /* by its role */
    TL_OTF2_NAME_BARRIER,        /* the same */
    TL_OTF2_NAME_COMMUNICATOR,
    TL_OTF2_N_NAME_KINDS,
} TlOtf2NameKind;

/* Collectives of all ranks that none can leave before all have entered. */
typedef enum {
    TL_OTF2_BARRIER,
    TL_OTF2_EXCHANGE, /* each rank needs data from every other */
} TlOtf2Collective;

/* What the events of a type mean. Each comment gives their first fields; attributes come after a record’s own. */
typedef enum {
    TL_OTF2_OTHER,
    TL_OTF2_ENTER,          /* region */
    TL_OTF2_LEAVE,          /* region */
    TL_OTF2_SEND,           /* rank, communicator, tag, bytes. The subject is that rank’s process, or none */
    TL_OTF2_RECEIVE,        /* the same */
    TL_OTF2_POST_RECEIVE,   /* request */
    TL_OTF2_FINISH_RECEIVE, /* as RECEIVE, then the request */
    TL_OTF2_START_SEND,     /* as SEND, then the request */
    TL_OTF2_FINISH_SEND,    /* request */
    TL_OTF2_CANCEL,         /* request */
    TL_OTF2_COLLECTIVE_BEGIN,
    TL_OTF2_COLLECTIVE_END, /* the subject is a TlOtf2Collective, or none */
    TL_OTF2_MEASUREMENT,    /* 1 for on, 2 for off */
    TL_OTF2_METRIC,
    TL_OTF2_THREAD_BEGIN,
    TL_OTF2_THREAD_END,
    TL_OTF2_ACQUIRE, /* lock */
    TL_OTF2_RELEASE, /* lock */
    TL_OTF2_N_ACTIONS,
} TlOtf2Action;

typedef enum {
    /* Reasons to refuse */
    TL_OTF2_BAD_ANCHOR,
    TL_OTF2_BAD_DEFINITIONS,
    TL_OTF2_NO_EVENTS,
    TL_OTF2_NO_ROOM,

    /* Of one thread */
    TL_OTF2_EVENTS_MISSING,
    TL_OTF2_EVENTS_CUT,
    TL_OTF2_EVENTS_DAMAGED,

    TL_OTF2_BAD_LOCAL_DEFINITIONS,
    TL_OTF2_TIME_WENT_BACK,
    TL_OTF2_UNDEFINED,
    TL_OTF2_ATTRIBUTES_DROPPED,
    TL_OTF2_N_PROBLEMS,
} TlOtf2Problem;

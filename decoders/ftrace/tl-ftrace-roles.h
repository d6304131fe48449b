/* What each of the kernel's events tells the tracker. */
#pragma once

#include "tl-ftrace-markers.h"
#include "tl-ftrace-type.h"

#include "tl-decoding.h"

/* What an event last called a thread. */
typedef struct {
    uint64_t tid, hash;
} TlFtraceKnownName;

/* The switches that leave a thread in one state. Each has a type of its own, so that the log need not hold the letters.
 */
typedef struct {
    uint64_t letters; /* a byte for each */
    TlLinuxDeparture departure;
    uint32_t type;
} TlFtraceSwitchKind;

struct TlFtraceInterpreter {
    TlDecoding *decoding;
    TlBuilder *builder;
    TlLinux *tracker;
    TlFtraceMarkers *markers;

    /* The event on its way to the log */
    TlEvent event;
    uint64_t args[TL_FTRACE_MAX_FIELDS];
    GString *text;

    GPtrArray *types;
    GHashTable *saved_names;
    TlFtraceKnownName known_names[1024]; /* by the low bits of the id */
    TlFtraceSwitchKind switch_kinds[32];
    size_t n_switch_kinds;
    bool has_one_buffer; /* if that is known */
    uint64_t n_lost_in_all;
    int64_t latest_ns;

    /* For each CPU, the role of the system call's entry or exit that came last, until any other event of a thread. */
    const TlFtraceRole *latest_calls[TL_MAX_CPUS];
    bool has_unnamed_calls, has_wakes, has_timer;
};

extern const TlFtraceRole tl_ftrace_roles[];

/* Writes CTF traces from a few lines of text, and loads them. */
#pragma once

#include "tl-test.h"

#define LINUX(release) "domain = \"kernel\"; kernel_release = \"" release "\";"

/* Each line of @events is "TIME CPU NAME FIELD=VALUE…". A value that begins with a digit or a minus is a number, and
 * any other a string. Fields named "ctx.NAME" come first, and are context. A name’s first line declares its fields. */
typedef struct {
    const char *environment, *events;
} TlCtfScript;

/* The rest of a line that is a switch. The thread with id n is named "tn". */
#define TL_SWITCH_AT(prev, prev_prio, state, next, next_prio)                                                          \
    "sched_switch prev_comm=t" #prev " prev_tid=" #prev " prev_prio=" #prev_prio " prev_state=" #state                 \
    " next_comm=t" #next " next_tid=" #next " next_prio=" #next_prio "\n"
#define TL_SWITCH(prev, state, next) TL_SWITCH_AT(prev, 20, state, next, 20)

/* The traces make one recording. The test fails on a refusal. */
TlSnapshot *tl_ctf_script_load_all(const TlCtfScript *traces, size_t n_traces);
TlSnapshot *tl_ctf_script_load(const char *environment, const char *events);

/* Returns: (transfer full): the neutral part of each event of @kind, such as "10 by Control: Logger 0". */
char *tl_ctf_script_dup_events(const TlSnapshot *trace, TlEventKind kind);

/* The lane of that kind at @index among the owner’s. */
TlEntityId tl_ctf_script_find_lane(const TlSnapshot *trace, TlEntityId owner, TlEntityKind kind, unsigned index);

#define assert_events(trace, kind, expected)                                                                           \
    do {                                                                                                               \
        g_autofree char *actual_events = tl_ctf_script_dup_events(trace, kind);                                        \
        assert_string_equal(actual_events, expected);                                                                  \
    } while (0)

#define assert_task(trace, name, expected) assert_steps(trace, tl_test_find(trace, TL_ENTITY_TASK, name), expected)
#define assert_cpu(trace, name, expected) assert_steps(trace, tl_test_find(trace, TL_ENTITY_CPU, name), expected)

/* Such as assert_lane(trace, TASK, "Control", REGION, 0, "10 entered read, 20 none"). */
#define assert_lane(trace, owner_kind, name, kind, index, expected)                                                    \
    assert_steps(trace,                                                                                                \
                 tl_ctf_script_find_lane(trace, tl_test_find(trace, TL_ENTITY_##owner_kind, name),                     \
                                         TL_ENTITY_##kind##_LANE, index),                                              \
                 expected)

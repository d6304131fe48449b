/* The head of an event's line, as the kernel and trace-cmd print it:
 *
 *     [instance: ]name-tid [(pid)] [cpu] [flags] seconds: event: fields
 */
#pragma once

#include "tl-slice.h"

typedef struct {
    TlSlice instance, name; /* either may be empty */
    uint64_t tid, pid;      /* the latter is 0 if it is not known */
    uint32_t cpu;           /* below TL_MAX_CPUS */
    bool has_flags, is_in_interrupt;
    int64_t time;
    bool is_raw; /* the time had no point, and is in the clock's own units; else in nanoseconds */
    TlSlice body;
} TlFtraceLine;

/* @text is trimmed. */
bool tl_ftrace_line_parse(TlFtraceLine *self, TlSlice text);

/* For a line that is no event: whether it looks like the remains of one. */
bool tl_ftrace_line_is_fragment(TlSlice text);

/* Reads a line that says that a CPU's events were lost before its next. @n_events is 0 if it does not say how many. */
bool tl_ftrace_line_parse_loss(TlSlice text, TlSlice *instance, uint32_t *cpu, uint64_t *n_events);

/* Whether a program's text is a marker, such as "B|7|draw", and not a message. */
bool tl_ftrace_is_marker(TlSlice text);

/* A message of the kernel's, "[ 12.345678] …", which lands among the events in a serial terminal. */
bool tl_ftrace_line_is_from_console(TlSlice text);

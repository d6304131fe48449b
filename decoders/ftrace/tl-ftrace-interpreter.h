/* Takes the records of either form in time order, with their losses, and logs them. */
#pragma once

#include "tl-ftrace-roles.h"

#include "tl-decoding.h"

TlFtraceInterpreter *tl_ftrace_interpreter_new(TlDecoding *decoding);

/* Draws the last conclusions, and frees it. */
void tl_ftrace_interpreter_finish(TlFtraceInterpreter *self);

/* It belongs to the interpreter. */
TlFtraceType *tl_ftrace_interpreter_add_type(TlFtraceInterpreter *self, const char *name, const TlField *fields,
                                             size_t n_fields);

/* Says that the clock does not count nanoseconds, and returns its rate as the user gave it; or 0, with a doubt. */
uint64_t tl_ftrace_interpreter_ask_for_rate(TlFtraceInterpreter *self);

/* These CPUs were recorded, even if they have no events. */
void tl_ftrace_interpreter_add_cpus(TlFtraceInterpreter *self, uint64_t n_cpus);

/* The name of a thread that no event names. */
void tl_ftrace_interpreter_save_name(TlFtraceInterpreter *self, uint64_t tid, TlSlice name);

/* Adds to the recorder's own count of all lost events, some of which may also be counted in place. */
void tl_ftrace_interpreter_count_lost(TlFtraceInterpreter *self, uint64_t n_events);

/* @range may reach past the trace on either side. Call it before the event that ends it. */
void tl_ftrace_interpreter_add_loss(TlFtraceInterpreter *self, uint32_t cpu, TlRange range, uint64_t n_events);

void tl_ftrace_interpreter_apply(TlFtraceInterpreter *self, const TlFtraceRecord *record);

/* Translated: the warning for a loss that the kernel reports. */
const char *tl_ftrace_get_overrun_text(void);

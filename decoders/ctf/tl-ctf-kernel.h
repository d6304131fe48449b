/* What the events of LTTng’s kernel tracer and of perf do to threads, CPUs and interrupts.
 *
 * The rules are those of LTTng Scope’s kernel analysis, with the codings of prev_state that came after it. Some of
 * their results look wrong but are meant: see docs/formats/ctf.md. */
#pragma once

#include "tl-ctf-cpus.h"
#include "tl-ctf-type.h"

typedef struct {
    TlBuilder *builder;
    TlCtfThreads threads;
    TlCtfCpus cpus;
    TlCtfCpu *cpu; /* of the event that is being applied */
} TlCtfKernel;

extern const TlCtfRole tl_ctf_kernel_roles[];

void tl_ctf_kernel_init(TlCtfKernel *self, TlBuilder *builder);
void tl_ctf_kernel_apply(TlCtfKernel *self, TlCtfRecord *record);
void tl_ctf_kernel_finish(TlCtfKernel *self, int64_t end_ns);

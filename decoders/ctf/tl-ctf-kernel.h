/* Reports the events of LTTng’s kernel tracer and of perf to the Linux tracker. */
#pragma once

#include "tl-ctf-type.h"

extern const TlCtfRole tl_ctf_kernel_roles[];

void tl_ctf_kernel_apply(TlLinux *tracker, TlCtfRecord *record);

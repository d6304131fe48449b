/* Reads Common Trace Format recordings, through libbabeltrace2 in the reader program.
 *
 * Every event is logged with its fields. Kernel traces of LTTng and perf, and LTTng’s user-space function events,
 * also give states and regions. CTF 2 needs libbabeltrace2 2.1. Not supported: archives, LTTng
 * live sessions, streams without a clock, and telling several machines in one folder apart. */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_ctf_format;

/* The events of LTTng’s user-space tracer, and of unknown tracers. They give no states. Function entries and exits give
 * regions: under the kernel’s thread if that was traced too, or else under a process entity for each thread. */
#pragma once

#include "tl-ctf-type.h"
#include "tl-decoding.h"

typedef struct {
    TlDecoding *decoding;
    const TlLinux *kernel;
    GHashTable *stacks;   /* by the thread’s id as it sees it */
    GHashTable *programs; /* by the process’s */
} TlCtfUser;

extern const TlCtfRole tl_ctf_user_roles[];

void tl_ctf_user_init(TlCtfUser *self, TlDecoding *decoding, const TlLinux *kernel);
void tl_ctf_user_apply(TlCtfUser *self, TlCtfRecord *record);
void tl_ctf_user_finish(TlCtfUser *self, int64_t end_ns);

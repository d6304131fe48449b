/* What a trace says of itself: who recorded it, on what, and by which clock. */
#pragma once

#include "tl-ctf-frames.h"
#include "tl-linux.h"

#define TL_CTF_VERSION(major, minor) ((major) << 16 | (minor))

typedef enum {
    TL_CTF_USER, /* LTTng’s user space, or any other tracer */
    TL_CTF_LTTNG_KERNEL,
    TL_CTF_PERF,
} TlCtfTracer;

typedef struct {
    TlCtfTracer tracer;
    TlCtfTraceFlags flags;
    unsigned linux_version, tracer_version;  /* TL_CTF_VERSION(), or 0 if it is not known */
    char *machine;                           /* as uname() gives it; may be NULL */
    char *producer, *clock, *host, *release; /* for people; the last two may be NULL */
} TlCtfTrace;

/* Returns: (transfer full): the trace of a frame, or NULL if that makes no sense. */
TlCtfTrace *tl_ctf_trace_read(TlCursor *payload);
void tl_ctf_trace_free(TlCtfTrace *self);

static inline bool tl_ctf_trace_is_kernel(const TlCtfTrace *self)
{
    return self->tracer == TL_CTF_LTTNG_KERNEL || self->tracer == TL_CTF_PERF;
}

/* Sets the system and the properties of a recording of these traces, of which there is at least one. */
void tl_ctf_traces_describe(const GPtrArray *traces, TlBuilder *builder);

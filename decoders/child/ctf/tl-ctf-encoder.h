/* Turns the library’s traces, event classes and events into frames. All that a class decides is decided once. */
#pragma once

#include "tl-ctf-frames.h"
#include "tl-frame-writer.h"

#include <babeltrace2/babeltrace.h>

typedef struct TlCtfEncoder TlCtfEncoder;
typedef struct TlCtfPlan TlCtfPlan;

typedef struct {
    const bt_event *source;
    int64_t time_ns;
    uint32_t trace, cpu;
    const TlCtfPlan *plan;
} TlCtfEvent;

TlCtfEncoder *tl_ctf_encoder_new(TlFrames *out);
void tl_ctf_encoder_free(TlCtfEncoder *self);

/* Returns the number of the trace that @stream, which has a clock, belongs to. A new one is announced. */
uint32_t tl_ctf_encoder_add_trace(TlCtfEncoder *self, const bt_stream *stream);

/* Sets the event’s plan, and its CPU if the payload names one. A new class is announced. */
void tl_ctf_encoder_prepare(TlCtfEncoder *self, TlCtfEvent *event);
void tl_ctf_encoder_send(TlCtfEncoder *self, const TlCtfEvent *event);

void tl_ctf_send_refusal(TlFrames *out, TlCtfRefusal refusal);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlCtfEncoder, tl_ctf_encoder_free)

/* Turns OTF2 records into frames. What an event needs announced first goes straight to the loader. */
#pragma once

#include "tl-otf2-definitions.h"
#include "tl-otf2-frames.h"

typedef struct {
    const char *name;
    TlOtf2Action action;

    /* A letter for each field. Numbers: u unsigned, i signed, x hexadecimal, f real, d of 32 bits and -1 if it is
     * undefined. References: r region, c communicator, s string, h I/O handle, p parameter, o collective operation. */
    const char *letters;
    const char *field_names; /* parted by spaces */
} TlOtf2Record;

typedef struct TlOtf2Encoder TlOtf2Encoder;

/* Where the events of one location go. */
typedef struct {
    TlOtf2Encoder *encoder;
    const TlOtf2Location *location;
    int64_t shift_ns;
    TlFrames frames;
    uint32_t thread; /* TL_OTF2_NONE until its first event */
    int64_t latest_ns;
} TlOtf2Sink;

TlOtf2Encoder *tl_otf2_encoder_new(TlOtf2Definitions *definitions, TlFrameWriter *writer);
void tl_otf2_encoder_free(TlOtf2Encoder *self);

/* Sends the problems that it has counted. */
void tl_otf2_encoder_finish(TlOtf2Encoder *self);

void tl_otf2_sink_add(TlOtf2Sink *self, const TlOtf2Record *record, OTF2_TimeStamp ticks,
                      const OTF2_AttributeList *attributes, const uint64_t *values);
void tl_otf2_sink_add_metric(TlOtf2Sink *self, OTF2_TimeStamp ticks, const OTF2_AttributeList *attributes,
                             OTF2_MetricRef metric, uint8_t n_values, const OTF2_Type *types,
                             const OTF2_MetricValue *values);

/* Does nothing for a @count of 0. */
void tl_otf2_send_problem(TlFrameWriter *writer, TlOtf2Problem problem, uint64_t count, const char *thread_name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlOtf2Encoder, tl_otf2_encoder_free)

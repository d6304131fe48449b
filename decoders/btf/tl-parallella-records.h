/* The layout of RTFParallella's `btf_trace_data`, and the three forms in which a file can hold it. */
#pragma once

#include "tl-format.h"
#include "tl-slice.h"

enum {
    TL_PARALLELLA_RECORD_SIZE = 32,
    TL_PARALLELLA_IMAGE_SIZE = 424, /* to the end of the second core's ring; enough to tell the form */
    TL_PARALLELLA_N_TYPES = 12,
    TL_PARALLELLA_N_EVENTS = 7,
    TL_PARALLELLA_FIRST_CORE = 256,
    TL_PARALLELLA_N_ENTITIES = 1024,
};

typedef struct {
    int64_t ticks, source, source_instance, type, target, instance, event, data;
} TlParallellaRecord;

/* Reads TL_PARALLELLA_RECORD_SIZE bytes. */
TlParallellaRecord tl_parallella_record_unpack(const uint8_t *bytes);

/* Reads a line of temp.txt. Returns false if it is not nine integers with single spaces between them. */
bool tl_parallella_record_parse(TlParallellaRecord *self, TlSlice line);

bool tl_parallella_record_is_valid(const TlParallellaRecord *self);

typedef struct {
    enum {
        TL_PARALLELLA_FORM_NONE,
        TL_PARALLELLA_FORM_IMAGE,
        TL_PARALLELLA_FORM_STREAM,
        TL_PARALLELLA_FORM_TEXT,
    } form;

    /* Of an image */
    uint32_t tick_us;
    size_t batch_offset, batch_size;
} TlParallellaLayout;

/* Judges by the first TL_PARALLELLA_IMAGE_SIZE bytes of an input, or by all if it has fewer. */
TlParallellaLayout tl_parallella_detect_layout(const uint8_t *data, size_t size);

int tl_parallella_probe(const TlHead *head);

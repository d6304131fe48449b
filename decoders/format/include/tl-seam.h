/* A place where a stream can be cut, so that what follows can be read without what went before. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint64_t offset;                  /* in the stream */
    GBytes *preamble;                 /* goes before the bytes from there on */
    int64_t time_ns;                  /* of the event that follows */
    uint64_t n_events, n_lost_events; /* before it */
} TlSeam;

/* Its owner may change `offset` at any time, and should in `func`, or the next event gives another seam. */
typedef struct {
    uint64_t offset; /* the first seam from here on is wanted */
    void (*func)(const TlSeam *seam, void *data);
    void *data;
} TlSeamRequest;

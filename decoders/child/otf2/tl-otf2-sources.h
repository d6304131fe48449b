/* Reads the events of all locations, and sends them in time order.
 *
 * libotf2 holds a chunk of up to 16 MiB for each location that is open. So only as many stay open as fit a fixed
 * budget, and those are read a batch at a time as the merge needs them. Each of the others is first copied, as frames,
 * into an unlinked file, from which a batch is read back just as cheaply. */
#pragma once

#include "tl-otf2-definitions.h"

/* @stem is the anchor’s path without ".otf2". @shifts are decimal nanoseconds, for as many processes as have one. */
void tl_otf2_sources_send(OTF2_Reader *reader, TlOtf2Definitions *definitions, const char *stem, char **shifts,
                          TlFrameWriter *writer);

typedef struct {
    bool exists;
    bool is_whole; /* libotf2 takes a cut file for a whole one, or reads from it without end */
    uint64_t size;
    uint64_t n_events; /* as its last chunk says; good only for progress */
} TlOtf2FileFacts;

/* For a file of events or definitions. With a @chunk_size of 0, `n_events` is not found. */
TlOtf2FileFacts tl_otf2_examine_file(const char *path, uint64_t chunk_size);

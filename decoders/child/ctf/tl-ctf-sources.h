/* Makes a source component of each trace. The chunks of a rotated trace, each in its folder, are one trace. */
#pragma once

#include "tl-frame-writer.h"
#include "tl-time.h"

#include <babeltrace2/babeltrace.h>

typedef struct {
    const bt_component_class_source *class;
    uint64_t protocol;
    char **folders;

    /* Set by tl_ctf_sources_open() */
    bt_graph *graph;
    GPtrArray *ports; /* const bt_port_output, one for each stream */
    uint64_t size;    /* of all files, in bytes */
    TlRange range;    /* of a recording that is large enough to show progress for, or else of no length */
} TlCtfSources;

/* If the library refuses any trace, this sends the folders that are to blame, and returns false. */
bool tl_ctf_sources_open(TlCtfSources *self, TlFrameWriter *writer);

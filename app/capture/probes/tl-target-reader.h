/* The target's memory as formats see it. It reads in pieces that keep Cancel and progress prompt on any probe. */
#pragma once

#include "tl-server.h"

#include "tl-buffer-format.h"

typedef struct {
    TlTargetMemory memory;
    const TlProbeSnapshot *request;
    const TlServerClass *server_class;
    void *server;

    const char *step; /* long reads report their progress under this name; may be NULL */
    size_t piece_size;
    GError *failure; /* of the last read that failed */

    /* What a search has read already. May be NULL. */
    const GByteArray *known;
    uint64_t known_address;
} TlTargetReader;

void tl_target_reader_init(TlTargetReader *self, const TlProbeSnapshot *request, void *server,
                           const TlServerClass *server_class);

/* After a Cancel, or once the server is lost, every read fails. Memory that cannot be read affects no other. */
bool tl_target_reader_has_given_up(const TlTargetReader *self);

/* Sets @error to the `failure`, and returns false. */
bool tl_target_reader_fail(const TlTargetReader *self, GError **error);

void tl_probe_report(const TlProbeSnapshot *request, const char *step, double fraction);

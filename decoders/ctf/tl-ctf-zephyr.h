/* What the events of Zephyr’s CTF backend do to threads and to its one CPU. They do not say which interrupt ran. */
#pragma once

#include "tl-ctf-type.h"
#include "tl-decoding.h"

typedef struct TlCtfZephyrThread TlCtfZephyrThread;

typedef struct {
    TlBuilder *builder;
    TlSymbols *symbols;
    GHashTable *threads, *objects; /* by address */
    TlCtfZephyrThread *current;
    TlCtfZephyrThread *subject; /* the thread that the event being applied names */
    TlEntityId isr;
    uint64_t isr_depth;
} TlCtfZephyr;

extern const TlCtfRole tl_ctf_zephyr_roles[];

void tl_ctf_zephyr_init(TlCtfZephyr *self, TlDecoding *decoding);
void tl_ctf_zephyr_apply(TlCtfZephyr *self, TlCtfRecord *record);
void tl_ctf_zephyr_finish(TlCtfZephyr *self);

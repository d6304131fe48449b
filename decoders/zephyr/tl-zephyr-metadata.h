/* The file "metadata" beside a stream. Only as much of its language is read as Zephyr uses: integers without alignment,
 * arrays of characters, and flat structures of those. */
#pragma once

#include "tl-zephyr-chain.h"

#define TL_ZEPHYR_METADATA "metadata"

typedef enum {
    TL_ZEPHYR_BARE,    /* events back to back */
    TL_ZEPHYR_PACKETS, /* a file of packets for each CPU */
    TL_ZEPHYR_CALLS,   /* function instrumentation, whose time is in the payload */
} TlZephyrForm;

typedef struct {
    TlZephyrForm form;
    TlZephyrHeader header;
    TlZephyrType packet;      /* the fields before a packet's events */
    TlZephyrCatalog declared; /* all as it is written there */
    TlZephyrCatalog merged;   /* only where no release is known to say otherwise: it is wrong about some sizes */
    GPtrArray *types;
} TlZephyrMetadata;

/* Returns: (transfer full): NULL unless @folder has metadata of Zephyr's. */
TlZephyrMetadata *tl_zephyr_metadata_read(const char *folder);
void tl_zephyr_metadata_free(TlZephyrMetadata *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlZephyrMetadata, tl_zephyr_metadata_free)

/* Cuts a stream into records, and finds its step again after text, damage or a gap. */
#pragma once

#include "tl-decoding.h"
#include "tl-zephyr-lookahead.h"

typedef struct TlZephyrFramer TlZephyrFramer;

/* @header is what `metadata` declares, or NULL. The stream's own bytes overrule it. */
TlZephyrFramer *tl_zephyr_framer_new(TlDecoding *decoding, const TlZephyrCatalog *catalog, const TlZephyrHeader *header,
                                     TlZephyrLookahead *lookahead);
void tl_zephyr_framer_free(TlZephyrFramer *self);

void tl_zephyr_framer_feed(TlZephyrFramer *self, const uint8_t *data, size_t size);

/* The link was down after the bytes so far. */
void tl_zephyr_framer_mark_gap(TlZephyrFramer *self);

/* Returns why events are missing after the last, if any are; and in @offset, where. */
TlZephyrGap tl_zephyr_framer_finish(TlZephyrFramer *self, uint64_t *offset);

/* Fills in what the bytes of the event at @offset say. */
void tl_zephyr_record_init(TlZephyrRecord *self, const TlZephyrView *view, size_t offset, const TlZephyrFrame *frame);

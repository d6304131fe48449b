/* A layout that is proposed for systems of several CPUs: a file of packets for each, which count what was dropped. */
#pragma once

#include "tl-decoding.h"
#include "tl-zephyr-metadata.h"

#define TL_ZEPHYR_PACKET_MAGIC 0xc1fc1fc1U

/* @paths are the files of the folder. Those that do not begin with a packet are passed over. */
bool tl_zephyr_read_packets(TlDecoding *decoding, const TlZephyrMetadata *metadata, const GPtrArray *paths,
                            GError **error);

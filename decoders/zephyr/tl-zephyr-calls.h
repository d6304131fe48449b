/* Function instrumentation: each entry and exit names its function and its thread, and becomes a nested region. */
#pragma once

#include "tl-decoding.h"
#include "tl-zephyr-metadata.h"

bool tl_zephyr_read_calls(TlDecoding *decoding, const TlZephyrMetadata *metadata, const char *path, GError **error);

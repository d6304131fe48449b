/* A recording that is named by its folder or its metadata, or that cannot be read without the metadata. */
#pragma once

#include "tl-decoding.h"

int tl_zephyr_folder_probe(const char *path);
bool tl_zephyr_folder_open(TlDecoding *decoding, const char *path, GError **error);

/* Unpacks xz, zstd and bzip2 around any stream, with libarchive. gzip is not among them, since libarchive does not
 * verify its checksum. */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_xz_format, tl_zstd_format, tl_bzip2_format;

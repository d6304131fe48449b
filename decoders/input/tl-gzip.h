/* Unpacks gzip around any stream format. Members that follow each other are one stream, as they are for zcat. */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_gzip_format;

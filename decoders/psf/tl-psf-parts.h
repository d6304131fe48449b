/* The files that are one PSF trace: the parts of a capture, and TraceRecorder's file for each core. */
#pragma once

#include "tl-part-format.h"

extern const TlPartFormat tl_psf_part_format;

/* As TlFormat's `list_files`. The file with the header comes first, and the others make one stream after it. */
GStrv tl_psf_list_core_files(const char *path);

#pragma once

#include "tl-buffer-format.h"

extern const TlBufferFormat tl_psf_buffer_format;

#pragma once

#include "tl-buffer-format.h"

extern const TlBufferFormat tl_sv_buffer_format;

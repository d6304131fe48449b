#pragma once

#include "tl-buffer-format.h"

extern const TlBufferFormat tl_classic_buffer_format;

#pragma once

#include "tl-buffer-format.h"

extern const TlBufferFormat tl_zephyr_buffer_format;

#pragma once

#include "tl-live-format.h"

extern const TlLiveFormat tl_zephyr_live_format;

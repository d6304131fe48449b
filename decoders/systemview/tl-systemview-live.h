#pragma once

#include "tl-live-format.h"

extern const TlLiveFormat tl_systemview_live_format;

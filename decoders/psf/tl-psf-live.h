/* TraceRecorder on a live link: its commands, what its records look like without a header, and endless replay. */
#pragma once

#include "tl-live-format.h"

extern const TlLiveFormat tl_psf_live_format;

/* tar and zip. They give no events, but fill the decoding's `unpacked`, and the loader goes on from there. */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_tar_format, tl_zip_format;

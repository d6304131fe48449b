#pragma once

#include "tl-format.h"

extern const TlFormat tl_recorder_snapshot_format;

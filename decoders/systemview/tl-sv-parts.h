#pragma once

#include "tl-part-format.h"

extern const TlPartFormat tl_sv_part_format;

#pragma once

#include "tl-format.h"

extern const TlFormat tl_vads_format;

GStrv tl_vads_dup_layout_names(void);

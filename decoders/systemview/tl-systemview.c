#include "tl-systemview.h"

const TlFormat tl_systemview_format = { .name = "systemview", .title = "systemview" };

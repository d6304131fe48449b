#include "tl-zephyr.h"

const TlFormat tl_zephyr_format = { .name = "ctf", .title = "zephyr" };

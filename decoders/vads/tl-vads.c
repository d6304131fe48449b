#include "tl-vads.h"

GStrv tl_vads_dup_layout_names(void)
{
    return g_new0(char *, 1);
}

const TlFormat tl_vads_format = { 0 };

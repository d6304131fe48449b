#include "tl-zephyr-live.h"

#include "tl-zephyr-chain.h"

static bool is_fragment(const uint8_t *data, size_t size)
{
    return tl_zephyr_find_header(data, size, NULL);
}

const TlLiveFormat tl_zephyr_live_format = {
    .suffix = ".ctf",
    .is_fragment = is_fragment,
};

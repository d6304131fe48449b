#include "tl-zephyr-live.h"

#include "tl-zephyr-chain.h"

static bool is_fragment(const uint8_t *data, size_t size)
{
    return tl_zephyr_find_header(data, size, NULL);
}

/* A command is a line. The carriage return in front ends whatever stray bytes the board has collected. */
static const TlRecorder recorder = {
    .name = "zephyr",
    .title = "Zephyr Tracing",
    .commands = {
        [TL_BOARD_START] = TL_BOARD_BYTES("\renable\r"),
        [TL_BOARD_STOP] = TL_BOARD_BYTES("disable\r"),
    },
    .has_no_header = true,
};

const TlLiveFormat tl_zephyr_live_format = {
    .suffix = ".ctf",
    .recorder = &recorder,
    .is_fragment = is_fragment,
};

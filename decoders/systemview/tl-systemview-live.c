#include "tl-systemview-live.h"

#include "tl-sv-probe.h"

/* A recorder on a UART takes any four bytes for the host's greeting, and each further byte for a command. Its own
 * network port wants a greeting of 32 bytes, and a length before each command. RTT takes the bare commands. */
static const TlRecorder recorder = {
    .name = "systemview",
    .title = "SEGGER SystemView",
    .commands = {
        [TL_BOARD_GREET] = TL_BOARD_BYTES("SV\0\0"),
        [TL_BOARD_START] = TL_BOARD_BYTES("SV\0\0\1"),
        [TL_BOARD_STOP] = TL_BOARD_BYTES("\2"),
    },
    .network_commands = {
        [TL_BOARD_GREET] = { TL_MOST_COMMAND_SIZE, "SEGGER SystemView V3.32.00" },
        [TL_BOARD_START] = TL_BOARD_BYTES("\1\1"),
        [TL_BOARD_STOP] = TL_BOARD_BYTES("\1\2"),
    },
    .greeting = TL_BOARD_BYTES("SV\6\7"),
    .rtt_commands = {
        [TL_BOARD_START] = TL_BOARD_BYTES("\1"),
        [TL_BOARD_STOP] = TL_BOARD_BYTES("\2"),
    },
    .rtt_up_name = "SysView",
    .rtt_down_name = "SysView",
};

const TlLiveFormat tl_systemview_live_format = {
    .suffix = ".SVDat",
    .recorder = &recorder,
    .is_fragment = tl_sv_is_fragment,
};

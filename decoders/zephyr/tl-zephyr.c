#include "tl-zephyr.h"

#include "tl-zephyr-buffer.h"
#include "tl-zephyr-folder.h"
#include "tl-zephyr-live.h"
#include "tl-zephyr-marks.h"
#include "tl-zephyr-stream.h"

#define TITLE "Zephyr CTF"

const TlFormat tl_zephyr_format = {
    .name = "ctf",
    .title = TITLE,
    .probe = tl_zephyr_stream_probe,
    .create = tl_zephyr_stream_new,
    .feed = tl_zephyr_stream_feed,
    .finish = tl_zephyr_stream_finish,
    .destroy = tl_zephyr_stream_free,
    .mark_gap = tl_zephyr_stream_mark_gap,
    .live = &tl_zephyr_live_format,
    .parts = &tl_zephyr_part_format,
    .buffer = &tl_zephyr_buffer_format,
};

const TlFormat tl_zephyr_folder_format = {
    .name = "ctf",
    .title = TITLE,
    .probe_path = tl_zephyr_folder_probe,
    .open = tl_zephyr_folder_open,
};

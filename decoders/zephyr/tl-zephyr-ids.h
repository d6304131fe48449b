/* The events of Zephyr's releases, by id. Each release has kept the ids of those before it.
 *
 * 0x1F and 0x20 are left out. No release is known to send them, and 0x20 is the top byte of most addresses, so it would
 * make many false events. */
#pragma once

#include "tl-zephyr-type.h"

enum {
    TL_ZEPHYR_MUTEX_UNLOCK_EXIT = 0x2D,
    TL_ZEPHYR_NAMED_EVENT = 0x62,
    TL_ZEPHYR_GPIO_GET_CONFIG = 0x69,
    TL_ZEPHYR_LAST_SETTLED_ID = 0x113, /* forks number later events differently */
    TL_ZEPHYR_N_RELEASED_IDS = 0x186,
};

typedef struct {
    const char *name;
    const char *fields; /* "NAME" is an unsigned word. "NAME:i8", ":u16" and ":t20" are signed, unsigned and text */
    TlZephyrRole role;
} TlZephyrRow;

extern const TlZephyrRow tl_zephyr_rows[TL_ZEPHYR_N_RELEASED_IDS];

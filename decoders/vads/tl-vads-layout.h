/* The ways in which a target may have laid out the runtime's record. A file is whole records, with no header. */
#pragma once

#include "tl-cursor.h"

enum {
    TL_VADS_N_LAYOUTS = 8,
    TL_VADS_N_ARGS = 4,
    TL_VADS_MAX_NODES = 256,
    TL_VADS_MAX_TASK = 65535,

    TL_VADS_N_RUNTIME_CODES = 98,
    TL_VADS_N_USER_CODES = 27,
    TL_VADS_N_PROFILE_CODES = 9,
};

typedef enum {
    TL_VADS_UNUSED,
    TL_VADS_HEADER, /* describes a task; its code is a priority */
    TL_VADS_RUNTIME,
    TL_VADS_USER_TEXT,
    TL_VADS_USER_INTEGERS,
    TL_VADS_KERNEL,
    TL_VADS_PROFILE,
    TL_VADS_N_KINDS,
} TlVadsKind;

/* A record starts with a byte each for kind and code, and ends with the time and the arguments. */
typedef struct {
    const char *name;
    bool big_endian;
    unsigned size, node_offset, time_size, word_size;
} TlVadsLayout;

typedef struct {
    TlVadsKind kind;
    unsigned code, node;
    int32_t task;
    uint64_t stamp_us;
    TlCursor args;
} TlVadsRecord;

extern const TlVadsLayout tl_vads_layouts[TL_VADS_N_LAYOUTS];

/* Both give NULL if there is none. Detection takes linear time, and little on bytes of another format. */
const TlVadsLayout *tl_vads_layout_find(const char *name);
const TlVadsLayout *tl_vads_layout_detect(const uint8_t *data, size_t size);

/* Reads the `size` bytes at @data. Returns whether the record is valid, which an unused one is not. */
bool tl_vads_layout_read(const TlVadsLayout *self, const uint8_t *data, TlVadsRecord *record);

/* From one stamp to another, by the shorter way around the timer. */
int64_t tl_vads_layout_get_step(const TlVadsLayout *self, uint64_t from_us, uint64_t to_us);

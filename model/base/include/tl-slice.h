/* A borrowed piece of text. It is not terminated, and may hold any bytes. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *data;
    size_t size;
} TlSlice;

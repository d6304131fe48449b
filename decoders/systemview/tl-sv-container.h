/* What may lie around a stream: the text header of a .SVDat file, or the rest of the target's RAM. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TL_SV_RTT_SIGNATURE "SEGGER RTT\0\0\0\0\0"

enum {
    TL_SV_MAX_CORES = 16,
    TL_SV_MAX_DUMP_SIZE = 16 << 20,
    TL_SV_MOST_RTT_BUFFERS = 32,
};

typedef struct {
    size_t size; /* 0 if there is none */
    char version[64];
    bool names_systemview, is_from_espressif;
    bool has_core_bit;
    unsigned n_streams;                /* one for each core, if the header gives their offsets; else 0 */
    uint64_t offsets[TL_SV_MAX_CORES]; /* from the header's end */
    bool has_further_cores;            /* than can be read */
} TlSvHeader;

/* Returns false, having read the whole lines, if further bytes may still belong to it. */
bool tl_sv_header_read(TlSvHeader *self, const uint8_t *data, size_t size, bool is_last);

/* Returns: (transfer full): what the host had not yet read of SystemView's RTT buffer, oldest byte first; or NULL
 * unless these bytes are a copy of RAM that holds both that buffer and RTT's control block. @address is theirs in the
 * target, or 0 if that is not known. */
GByteArray *tl_sv_dump_dup_stream(const uint8_t *data, size_t size, uint64_t address);

/* The header that starts a recording, and the tables of names that follow it. */
#pragma once

#include "tl-cursor.h"
#include "tl-percepio.h"

enum {
    TL_PSF_MAX_CORES = 16,
    TL_PSF_IDENTITY_SIZE = 8, /* the signature and the kernel */
};

typedef enum {
    TL_PSF_FREERTOS = 0x1AA1,
    TL_PSF_ZEPHYR = 0x9AA9,
    TL_PSF_GENERIC = 0x1FF1,
} TlPsfKernel;

typedef enum {
    TL_PSF_TIMER_FREE_UP = 1,
    TL_PSF_TIMER_FREE_DOWN,
    TL_PSF_TIMER_TICK_UP,
    TL_PSF_TIMER_TICK_DOWN,
    TL_PSF_TIMER_CUSTOM_UP,
    TL_PSF_TIMER_CUSTOM_DOWN,
} TlPsfTimer;

/* Slots of one size, each a handle, `n_states` words, perhaps flags, and a name. */
typedef struct {
    size_t offset; /* from the start of the header */
    size_t n_slots, n_states, name_size;
    bool has_flags;
} TlPsfTable;

typedef struct {
    unsigned version;
    TlPsfKernel kernel;
    bool big_endian;
    bool larger_interrupts_first;
    unsigned word_size, n_cores;
    bool has_stream_per_core; /* the header is then only in that of the core that started the recording */
    bool is_dump;             /* set by whoever finds the header */
    char platform[9];
    unsigned platform_version; /* of the port's event table: major << 24 | minor << 16 | patch */

    TlPsfTimer timer;
    uint64_t frequency_hz; /* may be 0 */
    uint32_t period, tick_rate_hz;
    uint32_t heap_used;                       /* before format 10, which has it in its table; or 0 */
    uint32_t latest_timestamp, os_tick_count; /* from format 10; only FreeRTOS keeps the count */
    size_t latest_offset;                     /* of those two, from the start of the header; or 0 */

    TlPsfTable tables[2]; /* before format 10, names and priorities are apart */
    size_t size;          /* with the tables */
} TlPsfHeader;

typedef enum {
    TL_PSF_HEADER_READ,
    TL_PSF_HEADER_SHORT, /* more bytes are needed */
    TL_PSF_HEADER_REFUSED,
} TlPsfHeaderResult;

typedef struct {
    uint64_t handle;
    uint64_t states[3];
    size_t n_states;
    uint32_t flags;
    const char *name; /* ends at a NUL or after `name_size` bytes */
    size_t name_size;
} TlPsfEntry;

#define TL_PSF_ENTRY_IDLE_NAME (UINT32_C(1) << 24)
#define TL_PSF_ENTRY_COUNTER (UINT32_C(1) << 26)
#define TL_PSF_ENTRY_MACHINE (UINT32_C(1) << 29)
#define TL_PSF_ENTRY_EXTENSION (UINT32_C(1) << 30)
#define TL_PSF_ENTRY_HEAP (UINT32_C(1) << 31)

/* Whether a signature with a known version and kernel lies wholly in these bytes. A name cannot pass for that. */
bool tl_psf_header_is_among(const uint8_t *data, size_t size);

/* @data begins with a signature. Takes constant time, so it may be called again as bytes arrive. Before format 10 the
 * clock is in the second event, so that is needed too; `size` is set once the tables are whole. */
TlPsfHeaderResult tl_psf_header_read(TlPsfHeader *self, const uint8_t *data, size_t size, GError **error);

/* Whether the events after @other can go on the timeline of @self. */
bool tl_psf_header_can_join(const TlPsfHeader *self, const TlPsfHeader *other);

size_t tl_psf_header_get_slot_size(const TlPsfHeader *self, const TlPsfTable *table);

/* @data is what the header was read from. An unused slot has the handle 0. */
TlPsfEntry tl_psf_header_get_entry(const TlPsfHeader *self, const uint8_t *data, const TlPsfTable *table, size_t index);

static inline bool tl_psf_timer_follows_os_tick(TlPsfTimer timer)
{
    return timer == TL_PSF_TIMER_TICK_UP || timer == TL_PSF_TIMER_TICK_DOWN;
}

/* Tells events from other bytes. The stream has no lengths or checksums, so an event is believed only if those after it
 * make sense too: their ids are known, their names are text, and their times are close. Such a run is a chain. */
#pragma once

#include "tl-zephyr-type.h"

/* The name of a named event that Tracelane has written into a capture begins with this. The size of its stamp
 * follows as a digit, since the end of the longest header would pass for a shorter one. */
#define TL_ZEPHYR_MARK_PREFIX "tracelane:"

/* What comes before each payload. It differs between generations of the stream. */
typedef struct {
    uint8_t stamp_size, id_size;
} TlZephyrHeader;

enum {
    TL_ZEPHYR_N_HEADERS = 3,
    TL_ZEPHYR_ERASED = 0xFF,               /* what flash holds where nothing was written */
    TL_ZEPHYR_MOST_STEP_BACK_NS = 1000000, /* an interrupt can overtake an event that has its stamp already */
};

extern const TlZephyrHeader tl_zephyr_headers[TL_ZEPHYR_N_HEADERS];

/* Bytes, and a way to read them. */
typedef struct {
    const uint8_t *data;
    size_t size;
    bool is_last; /* no more will follow */
    TlZephyrHeader header;
    const TlZephyrCatalog *catalog;
} TlZephyrView;

/* An answer never changes as more bytes come, so any division of a stream into pieces gives the same events. */
typedef enum {
    TL_ZEPHYR_NO,
    TL_ZEPHYR_YES,
    TL_ZEPHYR_NEEDS_MORE,
} TlZephyrAnswer;

typedef struct {
    const TlZephyrType *type;
    uint64_t stamp;
    size_t size; /* with its header */
    bool is_named, is_mark;
} TlZephyrFrame;

static inline size_t tl_zephyr_header_get_size(TlZephyrHeader self)
{
    return self.stamp_size + self.id_size;
}

/* Short stamps wrap, so their step is the nearest, forwards or back. */
static inline int64_t tl_zephyr_header_get_step(TlZephyrHeader self, uint64_t from, uint64_t to)
{
    return self.stamp_size == 4 ? (int32_t)(uint32_t)(to - from) : (int64_t)(to - from);
}

/* Whether two events are so close in time that chance is no explanation. */
static inline bool tl_zephyr_step_is_tight(int64_t step_ns)
{
    return step_ns >= -TL_ZEPHYR_MOST_STEP_BACK_NS && step_ns <= TL_ZEPHYR_MOST_STEP_BACK_NS;
}

static inline bool tl_zephyr_is_text_byte(uint8_t byte)
{
    return (byte >= ' ' && byte <= '~') || byte == '\r' || byte == '\n' || byte == '\t' || byte == '\033';
}

/* Whether a valid event lies at @offset. One that the end cuts needs more, even in the last view. */
TlZephyrAnswer tl_zephyr_read_frame(const TlZephyrView *view, size_t offset, TlZephyrFrame *frame);

/* For a reader that is in step: whether what follows @frame shows that it is whole. If no event came just before it,
 * @previous_stamp is its own. */
TlZephyrAnswer tl_zephyr_confirm(const TlZephyrView *view, size_t offset, const TlZephyrFrame *frame,
                                 uint64_t previous_stamp);

/* Whether a console's text begins at @offset. */
TlZephyrAnswer tl_zephyr_starts_text(const TlZephyrView *view, size_t offset);

/* What speaks for a chain before it is looked at. */
typedef enum {
    TL_ZEPHYR_AT_EDGE = 1 << 0,      /* it is at the start of the input, or of a line */
    TL_ZEPHYR_HEADER_KNOWN = 1 << 1, /* the view's header is that of the stream */
} TlZephyrTrust;

/* For a reader that is not in step. */
TlZephyrAnswer tl_zephyr_starts_chain(const TlZephyrView *view, size_t offset, TlZephyrTrust trust);

/* A chain needs names to be found, and a long job may send only interrupts. Returns where the events begin that lead
 * up to the chain at @end without a break, from @start on. */
size_t tl_zephyr_extend_chain_back(const TlZephyrView *view, size_t start, size_t end);

/* Whether these bytes surely hold some of a stream, anywhere. @header may be NULL. */
bool tl_zephyr_find_header(const uint8_t *data, size_t size, TlZephyrHeader *header);

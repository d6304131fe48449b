#include "tl-event-log.h"

#include "tl-varint.h"

#include <inttypes.h>
#include <string.h>

/* An event is a byte of flags, its kind, then as varints: the time since the previous event, type, CPU, task, and the
 * parts that the flags announce. Formats often repeat the object and the value as arguments, so that costs a bit. */
enum {
    HAS_OBJECT = 1 << 0,
    HAS_VALUE = 1 << 1,
    HAS_DETAIL = 1 << 2,
    HAS_TEXT = 1 << 3,
    FIRST_ARG_IS_OBJECT = 1 << 4,
    SECOND_ARG_IS_VALUE = 1 << 5,
    HAS_OTHER_ARGS = 1 << 6,
};

enum {
    BLOCK_ROWS = 128,
    FIXED_PARTS_SIZE = 2 + 9 * TL_VARINT_MOST_SIZE,
    FIRST_CHUNK_SIZE = 8 << 10,
    LARGEST_CHUNK_SIZE = 256 << 10,
};
G_STATIC_ASSERT(FIRST_CHUNK_SIZE >= FIXED_PARTS_SIZE + TL_EVENT_MAX_ARGS * TL_VARINT_MOST_SIZE + TL_EVENT_MAX_TEXT);

typedef struct {
    int64_t time_ns;
    uint64_t row;
    TlOffset data;
    uint64_t digest;      /* of the rows before it */
    size_t previous_size; /* of the data of the block before */
} Block;

/* Stored views are named by this, so it must never change. */
static inline uint64_t extend_digest(uint64_t digest, int64_t time_ns)
{
    return ((digest << 23 | digest >> 41) ^ (uint64_t)time_ns) * UINT64_C(0x9e3779b97f4a7c15);
}

/* Gaps between events vary too much for a branch to guess their size. This writes four bytes, and uses up to four. */
static inline uint8_t *put_gap(uint8_t *out, uint64_t ns)
{
    if (G_UNLIKELY(ns >> 28 != 0))
        return tl_varint_put(out, ns);
    unsigned n_more = (31 - __builtin_clz((uint32_t)ns | 1)) * 37 >> 8; /* divided by 7 */
    uint32_t bytes = (ns & 0x7f) | (ns & 0x3f80) << 1 | (ns & 0x1fc000) << 2 | (ns & 0xfe00000) << 3;
    bytes = GUINT32_TO_LE(bytes | 0x808080U >> (24 - 8 * n_more));
    memcpy(out, &bytes, sizeof bytes);
    return out + n_more + 1;
}

static inline uint8_t *put_signed(uint8_t *out, int64_t number)
{
    return tl_varint_put(out, (uint64_t)number << 1 ^ -(uint64_t)(number < 0));
}

static inline int64_t take_signed(const uint8_t **in)
{
    uint64_t number = tl_varint_take(in);
    return (int64_t)(number >> 1 ^ -(number & 1));
}

static size_t get_size(const TlEventLog *self, size_t block)
{
    return block + 1 < self->blocks.length
               ? tl_column_get(&self->blocks, Block, block + 1)->previous_size
               : (size_t)(self->next -
                          (const uint8_t *)tl_offset_get(&tl_column_get(&self->blocks, Block, block)->data));
}

G_GNUC_NO_INLINE static void begin_block(TlEventLog *self, TlArena *arena, int64_t time_ns, size_t needed)
{
    size_t previous_size = self->blocks.length > 0 ? get_size(self, self->blocks.length - 1) : 0;
    if (self->room < needed) {
        self->chunk_size = CLAMP(self->chunk_size * 2, FIRST_CHUNK_SIZE, LARGEST_CHUNK_SIZE);
        self->next = tl_arena_alloc(arena, self->chunk_size);
        self->room = self->chunk_size;
    }
    Block *block = tl_column_add(&self->blocks, Block, arena);
    *block = (Block){ time_ns, self->length, 0, self->digest, previous_size };
    tl_offset_set(&block->data, self->next);
    self->rows_left = BLOCK_ROWS;
    self->last_time_ns = time_ns;
}

static inline uint8_t *put_args(uint8_t *out, const TlEvent *event, size_t n_args, uint8_t *flags)
{
    size_t first = 0;
    if (n_args > 0 && event->args[0] == event->object) {
        *flags |= FIRST_ARG_IS_OBJECT;
        first = 1;
        if (n_args > 1 && event->args[1] == (uint64_t)event->value) {
            *flags |= SECOND_ARG_IS_VALUE;
            first = 2;
        }
    }
    if (first < n_args) {
        *flags |= HAS_OTHER_ARGS;
        out = tl_varint_put(out, n_args - first);
        for (size_t i = first; i < n_args; i++)
            out = put_signed(out, (int64_t)event->args[i]);
    }
    return out;
}

static inline void end_row(TlEventLog *self, const TlEvent *event, uint8_t flags, uint8_t *end)
{
    uint8_t *start = self->next;
    self->room -= end - start;
    self->next = end;
    self->last_time_ns = event->time_ns;
    self->digest = extend_digest(self->digest, event->time_ns);
    self->rows_left--;
    self->length++;
    start[1] = event->kind;
    start[0] = flags;
}

G_GNUC_NO_INLINE static void append_any(TlEventLog *self, TlArena *arena, const TlEvent *event)
{
    size_t n_args = MIN(event->n_args, TL_EVENT_MAX_ARGS);
    size_t text_size = MIN(event->text_size, TL_EVENT_MAX_TEXT);
    size_t needed = FIXED_PARTS_SIZE + n_args * TL_VARINT_MOST_SIZE + text_size;
    if (self->rows_left == 0 || self->room < needed)
        begin_block(self, arena, event->time_ns, needed);

    uint8_t flags = 0;
    uint8_t *out = put_gap(self->next + 2, (uint64_t)event->time_ns - self->last_time_ns);
    out = tl_varint_put(tl_varint_put(tl_varint_put(out, event->type), event->cpu), event->task);
    if (event->object != TL_NO_ENTITY) {
        flags |= HAS_OBJECT;
        out = tl_varint_put(out, event->object);
    }
    if (event->value != 0) {
        flags |= HAS_VALUE;
        out = put_signed(out, event->value);
    }
    if (event->detail != 0) {
        flags |= HAS_DETAIL;
        out = put_signed(out, event->detail);
    }
    out = put_args(out, event, n_args, &flags);
    if (text_size > 0) {
        flags |= HAS_TEXT;
        out = mempcpy(tl_varint_put(out, text_size), event->text, text_size);
    }

    end_row(self, event, flags, out);
}

/* Most events have small numbers, and no arguments but their object and their value. */
void tl_event_log_append(TlEventLog *self, TlArena *arena, const TlEvent *event)
{
    uint32_t n_args = event->n_args;
    uint64_t value = event->value;
    bool is_usual = (event->type | event->cpu | event->task | event->object) < 0x80 && event->object != TL_NO_ENTITY &&
                    (event->detail | event->text_size) == 0 && n_args - 1 < 2 && event->args[0] == event->object &&
                    event->args[n_args - 1] == (n_args == 2 ? value : event->object) && self->rows_left > 0 &&
                    self->room >= FIXED_PARTS_SIZE;
    if (!is_usual) {
        append_any(self, arena, event);
        return;
    }
    uint32_t ids = GUINT32_TO_LE(event->type | event->cpu << 8 | event->task << 16 | event->object << 24);
    uint8_t flags =
        HAS_OBJECT | FIRST_ARG_IS_OBJECT | (n_args == 2 ? SECOND_ARG_IS_VALUE : 0) | (value != 0 ? HAS_VALUE : 0);
    uint8_t *out = put_gap(self->next + 2, (uint64_t)event->time_ns - self->last_time_ns);
    memcpy(out, &ids, sizeof ids);
    out += sizeof ids;
    end_row(self, event, flags, value != 0 ? put_signed(out, (int64_t)value) : out);
}

static uint64_t put_blocks(TlStore *store, const void *items, size_t first, size_t n_items, const void *log)
{
    const Block *blocks = items;
    g_autofree Block *copies = g_memdup2(blocks, n_items * sizeof *blocks);
    for (size_t i = 0; i < n_items; i++)
        copies[i].data = tl_store_put(store, tl_offset_get(&blocks[i].data), get_size(log, first + i));
    uint64_t offset = tl_store_align(store);
    for (size_t i = 0; i < n_items; i++)
        copies[i].data -= offset + i * sizeof *copies + offsetof(Block, data);
    return tl_store_put(store, copies, n_items * sizeof *copies);
}

void tl_event_log_store(TlEventLog *self, TlStore *store)
{
    if (!tl_store_is_saving(store))
        self->next = NULL;
    tl_column_store(&self->blocks, sizeof(Block), store, put_blocks, self);
}

static void enter_block(TlEventReader *self, size_t index)
{
    const TlColumn *blocks = &self->log->blocks;
    const Block *block = tl_column_get(blocks, Block, index);
    self->row = block->row;
    self->next = tl_offset_get(&block->data);
    self->next_block = index + 1;
    self->block_end_row = index + 1 < blocks->length ? tl_column_get(blocks, Block, index + 1)->row : self->log->length;
    self->event.time_ns = block->time_ns;
}

static size_t find_block(const TlEventLog *self, uint64_t row)
{
    size_t low = 0;
    size_t high = self->blocks.length;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (tl_column_get(&self->blocks, Block, middle)->row <= row)
            low = middle;
        else
            high = middle;
    }
    return low;
}

void tl_event_reader_init(TlEventReader *self, const TlEventLog *log, uint64_t row)
{
    self->log = log;
    self->row = log->length;
    if (row >= log->length)
        return;

    enter_block(self, find_block(log, row));
    while (self->row < row)
        tl_event_reader_next(self);
}

const TlEvent *tl_event_reader_next(TlEventReader *self)
{
    if (self->row >= self->log->length)
        return NULL;
    if (self->row == self->block_end_row)
        enter_block(self, self->next_block);

    TlEvent *event = &self->event;
    const uint8_t *in = self->next;
    uint8_t flags = *in++;
    event->kind = *in++;
    event->time_ns = (int64_t)(event->time_ns + tl_varint_take(&in));
    event->type = tl_varint_take(&in);
    event->cpu = tl_varint_take(&in);
    event->task = tl_varint_take(&in);
    event->object = flags & HAS_OBJECT ? tl_varint_take(&in) : TL_NO_ENTITY;
    event->value = flags & HAS_VALUE ? take_signed(&in) : 0;
    event->detail = flags & HAS_DETAIL ? take_signed(&in) : 0;

    event->args = self->args;
    event->n_args = 0;
    if (flags & FIRST_ARG_IS_OBJECT)
        self->args[event->n_args++] = event->object;
    if (flags & SECOND_ARG_IS_VALUE)
        self->args[event->n_args++] = event->value;
    for (size_t n = flags & HAS_OTHER_ARGS ? tl_varint_take(&in) : 0; n > 0; n--)
        self->args[event->n_args++] = take_signed(&in);

    event->text_size = flags & HAS_TEXT ? tl_varint_take(&in) : 0;
    event->text = (const char *)in;
    self->next = in + event->text_size;
    self->row++;
    return event;
}

uint64_t tl_event_log_get_digest(const TlEventLog *self, uint64_t n_rows)
{
    if (n_rows >= self->length)
        return self->digest;
    const Block *block = tl_column_get(&self->blocks, Block, find_block(self, n_rows));
    uint64_t digest = block->digest;
    TlEventReader reader;
    tl_event_reader_init(&reader, self, block->row);
    for (const TlEvent *event; reader.row < n_rows && (event = tl_event_reader_next(&reader)) != NULL;)
        digest = extend_digest(digest, event->time_ns);
    return digest;
}

void tl_event_log_append_times(const TlEventLog *self, uint64_t first_row, uint64_t n_rows, GString *text)
{
    TlEventReader reader;
    tl_event_reader_init(&reader, self, first_row);
    for (const TlEvent *event; reader.row < first_row + n_rows && (event = tl_event_reader_next(&reader)) != NULL;)
        g_string_append_printf(text, " %" PRId64, event->time_ns);
}

char *tl_event_log_dup_old_key(const TlEventLog *self)
{
    const uint64_t n_rows = MIN(self->length, 500);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64, self->length);
    tl_event_log_append_times(self, 0, n_rows, text);
    tl_event_log_append_times(self, self->length - n_rows, n_rows, text);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

uint64_t tl_event_log_find(const TlEventLog *self, int64_t time_ns)
{
    size_t n_before = time_ns == INT64_MIN ? 0 : tl_column_count_until(&self->blocks, sizeof(Block), 0, time_ns - 1);
    if (n_before == 0)
        return 0;

    TlEventReader reader;
    reader.log = self;
    enter_block(&reader, n_before - 1);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL;)
        if (event->time_ns >= time_ns)
            return reader.row - 1;
    return self->length;
}

bool tl_event_log_find_at(const TlEventLog *self, int64_t time_ns, TlEventKind kind, TlEntityId object, TlEvent *event)
{
    enum {
        MOST_ROWS = 512
    };
    TlEventReader reader;
    tl_event_reader_init(&reader, self, tl_event_log_find(self, time_ns));
    const TlEvent *next;
    for (int i = 0; i < MOST_ROWS && (next = tl_event_reader_next(&reader)) != NULL && next->time_ns == time_ns; i++) {
        if (next->kind != kind || next->object != object)
            continue;
        if (event != NULL)
            *event = (TlEvent){ time_ns, kind, next->cpu, next->task, object, next->value, next->detail, next->type };
        return true;
    }
    return false;
}

#include "tl-ftrace-pages.h"

enum {
    READ_SIZE = 32 << 10,
    TIME_BITS = 27,
    TYPE_BITS = 5,
    LENGTH_FOLLOWS = 0,
    PADDING = 29,
    TIME_EXTENDED = 30,
    TIME_STAMP = 31,
    STAMP_BITS = 59,
};

#define LOST_FLAG (1U << 31)
#define COUNT_FLAG (1U << 30)

void tl_ftrace_pages_init(TlFtracePages *self, TlFtraceFile *file, const TlFtraceExtent *extent, unsigned word_size,
                          size_t most_chunk_size)
{
    *self = (TlFtracePages){
        .file = file, extent, word_size, most_chunk_size, extent->offset, .chunk = g_byte_array_new()
    };
    if (!extent->is_packed)
        return;
    TlCursor count = tl_ftrace_file_read(file, self->offset, 4, self->chunk);
    self->n_chunks_left = tl_cursor_read_uint(&count, 4);
    self->is_damaged = self->n_chunks_left == 0 && extent->size > 4;
    self->offset += 4;
    self->page_offset = self->chunk->len;
}

void tl_ftrace_pages_clear(TlFtracePages *self)
{
    g_clear_pointer(&self->chunk, g_byte_array_unref);
}

static bool unpack_chunk(TlFtracePages *self)
{
    while (self->n_chunks_left > 0 && self->offset - self->extent->offset <= self->extent->size) {
        self->n_chunks_left--;
        if (tl_ftrace_file_unpack(self->file, &self->offset, self->most_chunk_size, self->chunk)) {
            self->is_damaged |= self->chunk->len % self->extent->page_size != 0;
            return true;
        }
        self->is_damaged = true;
    }
    self->is_damaged |= self->n_chunks_left > 0 || self->offset - self->extent->offset < self->extent->size;
    return false;
}

static bool read_chunk(TlFtracePages *self)
{
    const TlFtraceExtent *extent = self->extent;
    uint64_t left = extent->offset + extent->size - self->offset;
    if (left == 0 || self->is_cut)
        return false;
    size_t size = MIN(left, MAX(READ_SIZE / extent->page_size, 1) * extent->page_size);
    self->is_cut = tl_ftrace_file_read(self->file, self->offset, size, self->chunk).size < size;
    self->is_damaged |= !self->is_cut && size % extent->page_size != 0;
    self->offset += size;
    return true;
}

static void enter_page(TlFtracePages *self)
{
    TlCursor page = { self->chunk->data + self->page_offset, self->extent->page_size, 0, self->file->big_endian };
    self->page_offset += page.size;
    self->time = tl_cursor_read_uint(&page, 8);
    uint32_t commit = self->word_size == 4 ? tl_cursor_read_uint(&page, 4) : tl_cursor_read_uint(&page, 8);
    size_t size = commit & ~(LOST_FLAG | COUNT_FLAG);
    const uint8_t *records = tl_cursor_take(&page, size);
    if (records == NULL || (self->time == 0 && commit == 0)) {
        self->is_damaged = true;
        return;
    }
    self->page = (TlCursor){ records, size, 0, page.big_endian };
    self->has_lost |= (commit & LOST_FLAG) != 0;
    if (commit & LOST_FLAG && commit & COUNT_FLAG)
        self->n_lost += tl_cursor_read_uint(&page, self->word_size);
}

G_GNUC_NO_INLINE static bool turn_page(TlFtracePages *self)
{
    self->is_damaged |= self->page.overrun;
    self->page = (TlCursor){ 0 };
    while (self->chunk->len - self->page_offset < self->extent->page_size) {
        if (!(self->extent->is_packed ? unpack_chunk(self) : read_chunk(self)))
            return false;
        self->page_offset = 0;
    }
    enter_page(self);
    return true;
}

/* Returns the size of the event that follows, or 0 if the record is none. */
G_GNUC_NO_INLINE static size_t read_long_record(TlFtracePages *self, unsigned type, uint32_t step)
{
    TlCursor *page = &self->page;
    if (type == PADDING && step == 0) {
        page->offset = page->size;
        return 0;
    }
    uint64_t word = tl_cursor_read_uint(page, 4);
    if (type == TIME_STAMP) {
        self->time = self->time >> STAMP_BITS << STAMP_BITS | word << TIME_BITS | step;
        return 0;
    }
    self->time += step + (type == TIME_EXTENDED ? word << TIME_BITS : 0);
    if (type == TIME_EXTENDED)
        return 0;
    page->overrun |= word <= 4 && (type == LENGTH_FOLLOWS || word < 4); /* the length counts itself */
    if (type == PADDING)
        tl_cursor_take(page, word - 4);
    return type == PADDING || page->overrun ? 0 : (word - 4 + 3) & ~(uint64_t)3;
}

bool tl_ftrace_pages_next(TlFtracePages *self)
{
    for (TlCursor *page = &self->page;;) {
        if (G_UNLIKELY(tl_cursor_get_remaining(page) == 0)) {
            if (!turn_page(self))
                return false;
            continue;
        }
        uint32_t header = tl_cursor_read_uint(page, 4);
        unsigned type = page->big_endian ? header >> TIME_BITS : header & ((1 << TYPE_BITS) - 1);
        uint32_t step = page->big_endian ? header & ((1 << TIME_BITS) - 1) : header >> TYPE_BITS;
        if (G_LIKELY(type != LENGTH_FOLLOWS && type < PADDING)) {
            self->time += step;
            self->size = 4 * (size_t)type;
        } else {
            self->size = read_long_record(self, type, step);
        }
        self->data = tl_cursor_take(page, self->size);
        if (G_LIKELY(self->size > 0 && self->data != NULL))
            return true;
    }
}

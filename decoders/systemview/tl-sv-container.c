#include "tl-sv-container.h"

#include "tl-sv-marks.h"

enum {
    MAX_HEADER_SIZE = 64 << 10,
    MOST_CONTROL_BLOCKS = 16, /* that are tried; the signature is also in strings and on stacks */
};

/* The header */

static void read_offset(TlSvHeader *self, TlSlice line)
{
    int64_t core, offset;
    if (!tl_slice_take_integer(&line, &core) || !tl_slice_to_integer(tl_slice_trim(line), &offset) || offset < 0)
        return;
    if (core == self->n_streams && core < TL_SV_MAX_CORES && (core == 0 || (uint64_t)offset >= self->offsets[core - 1]))
        self->offsets[self->n_streams++] = offset;
    else
        self->has_further_cores = true;
}

static bool contains(TlSlice line, const char *word)
{
    return memmem(line.data, line.size, word, strlen(word)) != NULL;
}

static void read_line(TlSvHeader *self, TlSlice line)
{
    self->is_from_espressif |= contains(line, "Espressif");
    self->has_core_bit |= tl_slice_is(line, "ESP_Extension");
    if (tl_slice_skip(&line, "Offset Core")) {
        read_offset(self, line);
    } else if (tl_slice_skip(&line, "Version") && contains(line, "SystemView")) {
        line = tl_slice_trim(line);
        self->names_systemview = true;
        g_snprintf(self->version, sizeof self->version, "%.*s", (int)line.size, line.data);
    }
}

/* A packet may begin with a semicolon too, and a start mark has a line feed. But that follows zeros. */
bool tl_sv_header_read(TlSvHeader *self, const uint8_t *data, size_t size, bool is_last)
{
    *self = (TlSvHeader){ 0 };
    is_last |= size >= MAX_HEADER_SIZE;
    size = MIN(size, MAX_HEADER_SIZE);
    while (self->size < size && data[self->size] == ';') {
        const char *line = (const char *)data + self->size;
        const char *end = memchr(line, '\n', size - self->size);
        size_t line_size = end != NULL ? (size_t)(end - line) : size - self->size;
        if (memchr(line, '\0', line_size) != NULL)
            return true;
        if (end == NULL)
            return is_last;
        read_line(self, tl_slice_trim((TlSlice){ line + 1, line_size - 1 - (end[-1] == '\r') }));
        self->size += line_size + 1;
    }
    return is_last || self->size < size;
}

/* RAM dumps */

typedef struct {
    uint32_t address, size, write_offset, read_offset;
    size_t offset; /* in the dump */
    int roundness; /* of the address at which the dump would begin, in bits; or -1 */
} Buffer;

/* A binary dump does not say where it begins, and the buffers' names are in flash. So this takes an address that puts
 * the buffer inside the dump and the start mark inside the buffer: @dump_address if that does, or else the roundest. */
static void place_buffer(Buffer *self, uint64_t dump_address, size_t dump_size, size_t mark_offset)
{
    self->roundness = -1;
    if (self->size > dump_size || self->write_offset >= self->size || self->read_offset >= self->size)
        return;
    int64_t lowest = MAX((int64_t)self->address - (int64_t)MIN(mark_offset, dump_size - self->size), 0);
    int64_t highest = (int64_t)self->address - MAX((int64_t)mark_offset + 1 - self->size, 0);
    if (dump_address != 0 && (int64_t)dump_address >= lowest && (int64_t)dump_address <= highest) {
        self->roundness = INT_MAX;
        self->offset = self->address - dump_address;
    }
    for (int bits = 32; bits >= 0 && self->roundness < 0 && lowest <= highest; bits--) {
        int64_t start = highest >> bits << bits;
        if (start >= lowest) {
            self->roundness = bits;
            self->offset = self->address - start;
        }
    }
}

/* @cursor is past the signature. */
static void choose_buffer(Buffer *best, TlCursor cursor, uint64_t dump_address, size_t mark_offset)
{
    uint32_t n_buffers = tl_cursor_read_uint(&cursor, 4);
    tl_cursor_take(&cursor, 4);
    for (uint32_t i = 0; n_buffers <= TL_SV_MOST_RTT_BUFFERS && i < n_buffers; i++) {
        uint32_t fields[6]; /* the first is its name, and the last its flags */
        for (size_t j = 0; j < G_N_ELEMENTS(fields); j++)
            fields[j] = tl_cursor_read_uint(&cursor, 4);
        Buffer buffer = { fields[1], fields[2], fields[3], fields[4] };
        place_buffer(&buffer, dump_address, cursor.size, mark_offset);
        if (!cursor.overrun && buffer.roundness > best->roundness)
            *best = buffer;
    }
}

GByteArray *tl_sv_dump_dup_stream(const uint8_t *data, size_t size, uint64_t address)
{
    const uint8_t *block = memmem(data, size, TL_SV_RTT_SIGNATURE, sizeof TL_SV_RTT_SIGNATURE);
    TlSvMark mark = tl_sv_mark_find_start(data, block != NULL ? size : 0, TL_SV_N_SYNC_ZEROS);
    Buffer best = { .roundness = -1 };
    for (int i = 0; block != NULL && mark.kind == TL_SV_START_MARK && i < MOST_CONTROL_BLOCKS; i++) {
        size_t end = block - data + sizeof TL_SV_RTT_SIGNATURE;
        choose_buffer(&best, (TlCursor){ data, size, end }, address, mark.offset + mark.n_zeros);
        block = memmem(data + end, size - end, TL_SV_RTT_SIGNATURE, sizeof TL_SV_RTT_SIGNATURE);
    }
    if (best.roundness < 0)
        return NULL;
    const uint8_t *ring = data + best.offset;
    bool wraps = best.write_offset < best.read_offset;
    GByteArray *stream = g_byte_array_sized_new(best.size);
    g_byte_array_append(stream, ring + best.read_offset, (wraps ? best.size : best.write_offset) - best.read_offset);
    return g_byte_array_append(stream, ring, wraps ? best.write_offset : 0);
}

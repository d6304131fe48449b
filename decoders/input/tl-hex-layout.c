#include "tl-hex-layout.h"

#include "tl-lines.h"

enum {
    SAMPLE_LINES = 200,
    SAMPLE_SIZE = 128 << 10,
    LEAST_STEPS = 2,
    LEAST_BARE_ROW_SIZE = 8,
    LEAST_BARE_SIZE = 48,
};

/* Among equals the earlier wins. Decimal comes last, since octal and some hex cells can be read as that. */
static const struct {
    uint8_t radix, size;
} cells[] = {
    { 16, 0 }, { 16, 1 }, { 16, 2 }, { 16, 3 }, { 16, 4 }, { 16, 6 }, { 16, 8 }, { 16, 16 }, { 16, 32 },
    { 8, 1 },  { 8, 2 },  { 8, 4 },  { 8, 8 },  { 10, 1 }, { 10, 2 }, { 10, 4 }, { 10, 8 },
};

typedef struct {
    TlSlice lines[SAMPLE_LINES];
    size_t n_lines, n_other_lines;
    TlHexRow row;
} Sample;

TlSlice tl_hex_take_line(TlSlice *text)
{
    size_t size = 0;
    while (size < text->size && text->data[size] != '\n' && text->data[size] != '\r')
        size++;
    TlSlice line = tl_slice_take(text, size);
    tl_slice_take(text, MIN(text->size, 1));
    return tl_line_trim(line);
}

static void take_sample(Sample *self, TlSlice text)
{
    self->n_lines = self->n_other_lines = 0;
    text.size = MIN(text.size, SAMPLE_SIZE);
    while (text.size > 0 && self->n_lines < SAMPLE_LINES) {
        TlSlice line = tl_hex_take_line(&text);
        if (line.size > 1 && g_ascii_isxdigit(line.data[0]))
            self->lines[self->n_lines++] = line;
        else
            self->n_other_lines += line.size > 1;
    }
}

/* Counts the lines that begin where the line before them ends. */
static size_t count_steps(Sample *self, const TlHexLayout *layout)
{
    size_t n_steps = 0;
    uint64_t end = 0;
    for (size_t i = 0; i < self->n_lines; i++) {
        TlHexRowKind kind = tl_hex_row_parse(&self->row, self->lines[i], layout);
        n_steps += (kind == TL_HEX_DATA || kind == TL_HEX_END) && end != 0 && self->row.address == end;
        end = kind == TL_HEX_DATA ? self->row.address + self->row.size : 0;
    }
    return n_steps >= LEAST_STEPS ? n_steps : 0;
}

/* Without addresses, counts the lines that are as long as the line before them, or the first. */
static size_t count_bare_rows(Sample *self, const TlHexLayout *layout)
{
    size_t n_rows = 0, size = 0, total_size = 0;
    for (size_t i = 0; i < self->n_lines; i++) {
        if (tl_hex_row_parse(&self->row, self->lines[i], layout) != TL_HEX_DATA || self->row.size < LEAST_BARE_ROW_SIZE)
            continue;
        n_rows += size == 0 || self->row.size == size;
        size = self->row.size;
        total_size += size;
    }
    return total_size >= LEAST_BARE_SIZE ? n_rows : 0;
}

static void try_cells(Sample *self, unsigned address_radix, TlHexLayout *best, size_t *best_count)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        /* Without addresses nothing gives the size of a decimal cell. */
        if (address_radix == 0 && cells[i].radix == 10)
            continue;
        for (int is_little = 0; is_little <= (cells[i].size != 1); is_little++) {
            TlHexLayout layout = { address_radix, cells[i].radix, cells[i].size, !is_little };
            size_t count = address_radix != 0 ? count_steps(self, &layout) : count_bare_rows(self, &layout);
            if (count > *best_count) {
                *best = layout;
                *best_count = count;
            }
        }
    }
}

unsigned tl_hex_layout_find(TlHexLayout *layout, TlSlice text)
{
    g_autofree Sample *sample = g_new(Sample, 1);
    take_sample(sample, text);
    size_t count = 0;
    try_cells(sample, 16, layout, &count);
    try_cells(sample, 8, layout, &count);
    try_cells(sample, 10, layout, &count);
    /* Words can pass for an address and the next by chance, but not often. */
    count *= 2;
    try_cells(sample, 0, layout, &count);
    count /= layout->address_radix != 0 ? 2 : 1;
    return count > 0 ? MAX(1, 100 * count / (sample->n_lines + sample->n_other_lines)) : 0;
}

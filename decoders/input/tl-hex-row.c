#include "tl-hex-row.h"

enum {
    LEAST_ADDRESS_DIGITS = 4,
    HALF_ROW_SIZE = 8, /* hexdump -C and J-Link leave a wider space after so many bytes */
};

static size_t skip_blanks(TlSlice *text)
{
    size_t n_blanks = 0;
    while (n_blanks < text->size && tl_is_blank(text->data[n_blanks]))
        n_blanks++;
    return tl_slice_take(text, n_blanks).size;
}

static TlSlice take_hex_digits(TlSlice *text)
{
    size_t size = 0;
    while (size < text->size && g_ascii_isxdigit(text->data[size]))
        size++;
    return tl_slice_take(text, size);
}

static bool parse_number(TlSlice digits, unsigned radix, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < digits.size; i++) {
        unsigned digit = g_ascii_xdigit_value(digits.data[i]);
        if (digit >= radix || __builtin_mul_overflow(*number, radix, number) ||
            __builtin_add_overflow(*number, digit, number))
            return false;
    }
    return digits.size > 0;
}

/* gdb names the symbol after the address. A C++ name may hold any brackets, but never ">:" and a blank. */
static void skip_symbol(TlSlice *text)
{
    for (size_t i = 1; i + 2 < text->size && text->data[0] == '<'; i++) {
        if (text->data[i] == '>' && text->data[i + 1] == ':' && tl_is_blank(text->data[i + 2])) {
            tl_slice_take(text, i + 1);
            return;
        }
    }
}

static bool take_address(TlSlice *text, unsigned radix, uint64_t *address)
{
    bool has_prefix = radix == 16 && tl_slice_skip(text, "0x");
    TlSlice digits = take_hex_digits(text);
    if ((!has_prefix && digits.size < LEAST_ADDRESS_DIGITS) || !parse_number(digits, radix, address))
        return false;
    bool is_set_off = skip_blanks(text) > 0 || text->size == 0;
    skip_symbol(text);
    is_set_off |= tl_slice_skip(text, ":") || tl_slice_skip(text, "=");
    skip_blanks(text);
    return is_set_off;
}

/* Each of these adds a cell's bytes, and returns how many: 0 if the word is no such cell. */

static size_t add_hex_cell(TlHexRow *self, TlSlice digits, bool big_endian)
{
    size_t size = digits.size / 2;
    if (digits.size % 2 != 0 || size > sizeof self->bytes - self->size)
        return 0;
    for (size_t i = 0; i < size; i++)
        self->bytes[self->size + (big_endian ? i : size - 1 - i)] =
            g_ascii_xdigit_value(digits.data[2 * i]) << 4 | g_ascii_xdigit_value(digits.data[2 * i + 1]);
    self->size += size;
    return size;
}

static size_t add_number_cell(TlHexRow *self, TlSlice digits, bool is_negative, const TlHexLayout *layout)
{
    size_t size = layout->cell_size, n_bits = 8 * size;
    uint64_t number;
    if (!parse_number(digits, layout->radix, &number) || (n_bits < 64 && number >> n_bits != 0) ||
        (layout->radix == 8 && digits.size != (n_bits + 2) / 3) || size > sizeof self->bytes - self->size)
        return 0;
    number = is_negative ? -number : number;
    for (size_t i = 0; i < size; i++)
        self->bytes[self->size + (layout->big_endian ? size - 1 - i : i)] = number >> 8 * i;
    self->size += size;
    return size;
}

/* Hex cells are evenly spaced, which sets them apart from a column of text that happens to hold hex digits. xxd's last
 * cell may be short, and with -e it is aligned to the right. */
static bool is_in_column(const TlHexRow *self, const TlHexLayout *layout, size_t n_digits, size_t gap, size_t usual_gap)
{
    size_t width = 2 * (size_t)layout->cell_size;
    if (width == 0)
        return self->size == 0;
    if (n_digits == width)
        return gap == usual_gap || (gap == 2 && width == 2 && self->size == HALF_ROW_SIZE);
    return n_digits < width && (self->size == 0 || gap == 1 || gap + n_digits == width + 1);
}

/* Returns false if the last cell is short. */
static bool take_cells(TlHexRow *self, TlSlice *text, const TlHexLayout *layout)
{
    size_t gap = 0, usual_gap = 0;
    while (text->size > 0) {
        TlSlice rest = *text;
        bool is_negative = layout->radix == 10 && tl_slice_skip(&rest, "-");
        if (layout->radix == 16)
            tl_slice_skip(&rest, "0x");
        TlSlice digits = take_hex_digits(&rest);
        size_t size = 0;
        if (rest.size > 0 && !tl_is_blank(rest.data[0]))
            break;
        if (layout->radix != 16)
            size = add_number_cell(self, digits, is_negative, layout);
        else if (is_in_column(self, layout, digits.size, gap, usual_gap))
            size = add_hex_cell(self, digits, layout->big_endian);
        if (size == 0)
            break;
        gap = skip_blanks(&rest);
        usual_gap = self->size == size ? gap : usual_gap;
        *text = rest;
        if (size < layout->cell_size)
            return false;
    }
    return true;
}

static bool shows(char c, uint8_t byte)
{
    return byte >= ' ' && byte <= '~' ? (uint8_t)c == byte : c == '.';
}

/* Blanks at either end of the text have been trimmed, and od fills its last cell with zeros that its text lacks. */
static bool agrees_with(const TlHexRow *self, TlSlice text, size_t cell_size)
{
    size_t start = 0;
    while (start < self->size && self->bytes[start] == ' ' && (text.size == 0 || text.data[0] != ' '))
        start++;
    if (text.size > self->size - start)
        return false;
    for (size_t i = 0; i < text.size; i++)
        if (!shows(text.data[i], self->bytes[start + i]))
            return false;
    for (size_t i = start + text.size; i < self->size; i++)
        if (self->bytes[i] != ' ' && (self->bytes[i] != 0 || self->size - i >= cell_size))
            return false;
    return true;
}

static bool check_text(const TlHexRow *self, TlSlice text, size_t cell_size)
{
    char first = text.data[0], last = text.data[text.size - 1];
    bool is_framed = text.size >= 2 && ((first == '|' && last == '|') || (first == '>' && last == '<'));
    return agrees_with(self, text, cell_size) ||
           (is_framed && agrees_with(self, (TlSlice){ text.data + 1, text.size - 2 }, cell_size));
}

TlHexRowKind tl_hex_row_parse(TlHexRow *self, TlSlice line, const TlHexLayout *layout)
{
    self->size = 0;
    if (tl_slice_is(line, "*"))
        return TL_HEX_REPEAT;
    bool has_address = layout->address_radix != 0;
    if (has_address && !take_address(&line, layout->address_radix, &self->address))
        return TL_HEX_OTHER;
    if (has_address && line.size == 0)
        return TL_HEX_END;
    bool is_whole = take_cells(self, &line, layout);
    self->has_text = line.size > 0;
    if (self->size > 0 && (self->has_text ? check_text(self, line, layout->cell_size) : is_whole))
        return TL_HEX_DATA;
    return has_address ? TL_HEX_DAMAGED : TL_HEX_OTHER;
}

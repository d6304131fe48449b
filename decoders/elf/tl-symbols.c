#include "tl-symbols.h"

#include "tl-cursor.h"
#include "tl-decoding.h"
#include "tl-elf-file.h"
#include "tl-text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <inttypes.h>
#include <unistd.h>

struct TlSymbols {
    int fd;
    char *name; /* the path, for people */
    TlElfFile *file;
    GArray *symbols, *sections; /* by address */
    guint *furthest;            /* for each symbol: which of those up to it ends last, since symbols can nest */
    bool is_stripped, was_asked, has_answered;
};

static int open_to_read(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static bool starts_as_elf(int fd)
{
    enum {
        BYTE_ORDER_OFFSET = 5,
        MOST_SIGNIFICANT_FIRST = 2,
        TYPE_OFFSET = 16,
        CORE_DUMP = 4
    };
    uint8_t head[TYPE_OFFSET + 2] = { 0 };
    if (pread(fd, head, sizeof head, 0) < 4 || memcmp(head, "\177ELF", 4) != 0)
        return false;
    TlCursor type = { head, sizeof head, TYPE_OFFSET, head[BYTE_ORDER_OFFSET] == MOST_SIGNIFICANT_FIRST };
    return tl_cursor_read_uint(&type, 2) != CORE_DUMP;
}

bool tl_symbols_is_elf(const char *path)
{
    /* Merely opening a pipe or a serial port has effects. */
    int fd = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open_to_read(path) : -1;
    if (fd < 0)
        return false;
    bool is_elf = starts_as_elf(fd);
    close(fd);
    return is_elf;
}

/* Both TlElfSymbol and TlElfSection begin with their address. */
static int compare_addresses(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* Of those at one address the best comes last: one with a size before a linker's label, and then a global one. */
static int compare_symbols(const void *a, const void *b)
{
    const TlElfSymbol *first = a, *second = b;
    int order = compare_addresses(a, b);
    return order != 0 ? order : 2 * ((first->size > 0) - (second->size > 0)) + first->is_global - second->is_global;
}

static uint64_t get_last_address(const TlElfSymbol *symbol)
{
    uint64_t size = MAX(symbol->size, symbol->is_arm_code ? 2U : 1U);
    return symbol->address + MIN(size - 1, UINT64_MAX - symbol->address);
}

static void build_index(TlSymbols *self)
{
    self->is_stripped = !tl_elf_file_list_symbols(self->file, self->symbols);
    tl_elf_file_list_sections(self->file, self->sections);
    g_array_sort(self->symbols, compare_symbols);
    g_array_sort(self->sections, compare_addresses);

    const TlElfSymbol *symbols = (TlElfSymbol *)self->symbols->data;
    self->furthest = g_new(guint, self->symbols->len);
    for (guint i = 0, furthest = 0; i < self->symbols->len; i++) {
        if (get_last_address(&symbols[i]) >= get_last_address(&symbols[furthest]))
            furthest = i;
        self->furthest[i] = furthest;
    }
}

TlSymbols *tl_symbols_open(const char *path, GError **error)
{
    g_autoptr(TlSymbols) self = g_new0(TlSymbols, 1);
    self->name = g_filename_display_name(path);
    self->symbols = g_array_new(FALSE, FALSE, sizeof(TlElfSymbol));
    self->sections = g_array_new(FALSE, FALSE, sizeof(TlElfSection));
    self->fd = open_to_read(path);
    if (self->fd < 0)
        tl_refuse(error, TL_DECODE_ERROR_NEEDS_OPTION, _("The ELF file “%s” cannot be opened: %s. Check its name."),
                  self->name, g_strerror(errno));
    else if (!starts_as_elf(self->fd))
        tl_refuse(error, TL_DECODE_ERROR_NEEDS_OPTION,
                  _("“%s” is not an ELF program. Choose the linker’s output, such as zephyr.elf; a .bin or .hex file "
                    "has no symbols."),
                  self->name);
    else
        self->file = tl_elf_file_open(self->fd, self->name, error);
    if (self->file == NULL)
        return NULL;
    build_index(self);
    return g_steal_pointer(&self);
}

void tl_symbols_free(TlSymbols *self)
{
    g_clear_pointer(&self->file, tl_elf_file_free);
    if (self->fd >= 0)
        close(self->fd);
    g_array_unref(self->symbols);
    g_array_unref(self->sections);
    g_free(self->furthest);
    g_free(self->name);
    g_free(self);
}

/* How many of the items start at or before @address. */
static size_t count_up_to(GArray *items, uint64_t address)
{
    size_t item_size = g_array_get_element_size(items), low = 0, high = items->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_addresses(items->data + middle * item_size, &address) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const char *tl_symbols_find(TlSymbols *self, uint64_t address, uint64_t *offset)
{
    if (self == NULL)
        return NULL;
    self->was_asked = true;
    size_t n_before = count_up_to(self->symbols, address);
    if (n_before == 0)
        return NULL;
    const TlElfSymbol *symbol = &g_array_index(self->symbols, TlElfSymbol, n_before - 1);
    if (get_last_address(symbol) < address)
        symbol = &g_array_index(self->symbols, TlElfSymbol, self->furthest[n_before - 1]);
    if (get_last_address(symbol) < address)
        return NULL;
    if (offset != NULL)
        *offset = (address - symbol->address) & ~(uint64_t)symbol->is_arm_code;
    self->has_answered = true;
    return symbol->name;
}

bool tl_symbols_look_up(const TlSymbols *self, const char *name, uint64_t *address, uint64_t *size)
{
    const TlElfSymbol *best = NULL;
    for (guint i = 0; self != NULL && i < self->symbols->len; i++) {
        const TlElfSymbol *symbol = &g_array_index(self->symbols, TlElfSymbol, i);
        if ((best == NULL || symbol->is_global) && strcmp(symbol->name, name) == 0)
            best = symbol;
    }
    if (best == NULL)
        return false;
    *address = best->address;
    *size = best->size;
    return true;
}

void tl_symbols_get_layout(const TlSymbols *self, unsigned *pointer_size, bool *big_endian)
{
    *pointer_size = tl_elf_file_is_64_bit(self->file) ? 8 : 4;
    *big_endian = tl_elf_file_is_big_endian(self->file);
}

bool tl_symbols_append_name(TlSymbols *self, uint64_t address, GString *out)
{
    uint64_t offset;
    const char *name = tl_symbols_find(self, address, &offset);
    if (name == NULL)
        return false;
    tl_text_append_valid(out, name, strnlen(name, TL_MAX_NAME_SIZE));
    if (offset > 0)
        g_string_append_printf(out, "+0x%" PRIx64, offset);
    return true;
}

static bool is_text(const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (g_ascii_iscntrl(bytes[i]) && !g_ascii_isspace(bytes[i]) && bytes[i] != '\033')
            return false;
    return g_utf8_validate_len(bytes, size, NULL);
}

const char *tl_symbols_get_string(TlSymbols *self, uint64_t address)
{
    if (self == NULL)
        return NULL;
    self->was_asked = true;
    size_t n_before = count_up_to(self->sections, address);
    if (n_before == 0)
        return NULL;
    const TlElfSection *section = &g_array_index(self->sections, TlElfSection, n_before - 1);
    uint64_t offset = address - section->address;
    const char *bytes = offset < section->size ? tl_elf_file_get_bytes(self->file, section) : NULL;
    if (bytes == NULL)
        return NULL;

    /* A variable that starts with a zero is a buffer that the program fills later, or no string at all. */
    size_t room = MIN(section->size - offset, TL_EVENT_MAX_TEXT + 1);
    size_t size = strnlen(bytes + offset, room);
    if (size == room || (size == 0 && section->is_writable) || !is_text(bytes + offset, size))
        return NULL;
    self->has_answered = true;
    return bytes + offset;
}

void tl_symbols_add_notes(const TlSymbols *self, TlBuilder *builder)
{
    if (self == NULL)
        return;
    tl_builder_set_property(builder, "symbols", _("Symbols"), self->name);
    g_autofree char *warning = NULL;
    if (self->is_stripped)
        warning = g_strdup_printf(_("The ELF file “%s” is stripped, so it names little or nothing. Use the file as "
                                    "the linker wrote it."),
                                  self->name);
    else if (self->was_asked && !self->has_answered)
        warning = g_strdup_printf(_("The ELF file “%s” names none of the addresses in this trace. It is probably "
                                    "from another build."),
                                  self->name);
    if (warning != NULL)
        tl_builder_warn(builder, TL_NOWHERE, warning);
}

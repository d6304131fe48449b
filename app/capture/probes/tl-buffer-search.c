#include "tl-buffer-search.h"

#include "tl-cursor.h"
#include "tl-registry.h"

#include <glib/gi18n.h>

enum {
    SEARCH_STEP = 4096,
    MOST_CANDIDATES = 64, /* a signature is also in the recorder's code, and on stacks */
};

typedef struct {
    TlTargetReader *reader;
    TlBufferCopy *copy; /* of the place that has said the most so far */
    TlBufferResult result;
    GError *read_failure; /* with TL_BUFFER_UNREADABLE */
    unsigned n_candidates;
    bool searches_on, has_rival; /* a range may hold a stale buffer too, such as a boot loader's */
    uint64_t rival_address;
} Search;

static bool is_over(const Search *self)
{
    return (self->searches_on ? self->has_rival : self->result == TL_BUFFER_COPIED) ||
           tl_target_reader_has_given_up(self->reader);
}

static void note(Search *self, const TlFormat *format, uint64_t address, uint64_t size, TlBufferResult result)
{
    if (result == TL_BUFFER_COPIED && self->result == TL_BUFFER_COPIED) {
        self->has_rival = true;
        self->rival_address = address;
    }
    if (self->copy->format != NULL && result <= self->result)
        return;
    *self->copy = (TlBufferCopy){ format, address, size, self->copy->file };
    self->result = result;
    if (result == TL_BUFFER_UNREADABLE)
        tl_target_reader_fail(self->reader, &self->read_failure);
}

static TlBufferResult try_copy(Search *self, const TlFormat *format, uint64_t address, uint64_t size)
{
    self->reader->step = _("Reading the buffer");
    g_autoptr(GByteArray) spare = g_byte_array_new();
    GByteArray *file = self->result == TL_BUFFER_COPIED ? spare : g_byte_array_set_size(self->copy->file, 0);
    return format->buffer->copy(&self->reader->memory, address, size, file);
}

/* By symbol */

static char *dup_symbol_names(void)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (const TlFormat *const *format = tl_registry_list(); *format != NULL; format++)
        if ((*format)->buffer != NULL && strstr(names->str, (*format)->buffer->symbol) == NULL)
            g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", (*format)->buffer->symbol);
    return g_strdup(names->str);
}

bool tl_buffer_check_symbols(const TlSymbols *symbols, const char *path, GError **error)
{
    uint64_t address, size;
    for (const TlFormat *const *format = tl_registry_list(); *format != NULL; format++)
        if ((*format)->buffer != NULL && tl_symbols_look_up(symbols, (*format)->buffer->symbol, &address, &size))
            return true;
    g_autofree char *name = g_filename_display_name(path);
    g_autofree char *names = dup_symbol_names();
    return tl_probe_fail(
        error, TL_PROBE_ERROR_NO_SYMBOL,
        _("The ELF file “%s” has no symbol of a recorder’s buffer (%s). Choose the file as the linker "
          "wrote it, not a stripped one, and check that the recorder is set to keep its trace in RAM."),
        name, names);
}

/* Moves @address from the symbol to the signature, and copies what is there. */
static TlBufferResult follow_symbol(Search *self, const TlFormat *format, uint64_t *address, uint64_t size)
{
    const TlBufferFormat *buffer = format->buffer;
    TlTargetMemory *memory = &self->reader->memory;
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    if (buffer->is_pointer) {
        if (!memory->read(memory, *address, memory->pointer_size, bytes))
            return TL_BUFFER_UNREADABLE;
        TlCursor cursor = { bytes->data, bytes->len, .big_endian = memory->big_endian };
        uint64_t pointer = tl_cursor_read_uint(&cursor, memory->pointer_size);
        if (pointer == 0)
            return TL_BUFFER_EMPTY;
        *address = pointer;
    }
    if (buffer->signature != NULL) {
        if (!memory->read(memory, *address, buffer->most_lead + buffer->signature_size,
                          g_byte_array_set_size(bytes, 0)))
            return buffer->is_pointer ? TL_BUFFER_ABSENT : TL_BUFFER_UNREADABLE; /* it points nowhere */
        const uint8_t *signature = memmem(bytes->data, bytes->len, buffer->signature, buffer->signature_size);
        if (signature == NULL)
            return !buffer->is_pointer && tl_bytes_are_zero(bytes->data, bytes->len) ? TL_BUFFER_EMPTY
                                                                                     : TL_BUFFER_ABSENT;
        *address += signature - bytes->data;
    }
    return try_copy(self, format, *address, size);
}

/* A program may have several: one that records to RAM often has RTT for its console. */
static void try_symbols(Search *self, const TlSymbols *symbols)
{
    TlTargetMemory *memory = &self->reader->memory;
    tl_symbols_get_layout(symbols, &memory->pointer_size, &memory->big_endian);
    for (const TlFormat *const *format = tl_registry_list(); *format != NULL && !is_over(self); format++) {
        uint64_t address, size;
        if ((*format)->buffer == NULL || !tl_symbols_look_up(symbols, (*format)->buffer->symbol, &address, &size))
            continue;
        TlBufferResult result = follow_symbol(self, *format, &address, size);
        note(self, *format, address, size, result);
    }
}

/* By range */

/* Tries each signature that ends after the first @n_searched of the bytes that are known. */
static void try_signatures(Search *self, const TlFormat *format, size_t n_searched)
{
    const TlBufferFormat *buffer = format->buffer;
    const GByteArray *known = self->reader->known;
    const uint8_t *at = known->data + n_searched - MIN(n_searched, buffer->signature_size - 1);
    for (; !is_over(self) && self->n_candidates < MOST_CANDIDATES; at++, self->n_candidates++) {
        at = memmem(at, known->data + known->len - at, buffer->signature, buffer->signature_size);
        if (at == NULL)
            return;
        uint64_t address = self->reader->known_address + (at - known->data);
        note(self, format, address, 0, try_copy(self, format, address, 0));
    }
}

static bool search_signatures(Search *self, const TlBufferClues *clues, GByteArray *known)
{
    TlTargetReader *reader = self->reader;
    for (bool is_read = true; known->len < clues->size && !is_over(self);) {
        size_t n_searched = known->len;
        tl_probe_report(reader->request, _("Searching the memory"), (double)n_searched / (double)clues->size);
        reader->step = NULL;
        size_t step = MIN(clues->size - n_searched, MAX(SEARCH_STEP, reader->piece_size));
        is_read = reader->memory.read(&reader->memory, clues->address + n_searched, step, known);
        for (const TlFormat *const *format = tl_registry_list(); *format != NULL && known->len > n_searched; format++)
            if ((*format)->buffer != NULL && (*format)->buffer->signature != NULL)
                try_signatures(self, *format, n_searched);
        if (!is_read)
            return false;
    }
    return true;
}

static void try_range(Search *self, const TlBufferClues *clues)
{
    g_autoptr(GByteArray) known = g_byte_array_new();
    self->reader->known = known;
    self->reader->known_address = clues->address;
    self->searches_on = true;
    bool is_read = search_signatures(self, clues, known);
    self->searches_on = false;
    if (!is_read)
        note(self, NULL, clues->address, clues->size, TL_BUFFER_UNREADABLE);
    for (const TlFormat *const *format = tl_registry_list(); *format != NULL && is_read && !is_over(self); format++)
        if ((*format)->buffer != NULL && (*format)->buffer->signature == NULL &&
            try_copy(self, *format, clues->address, clues->size) == TL_BUFFER_COPIED)
            note(self, *format, clues->address, clues->size, TL_BUFFER_COPIED);
    self->reader->known = NULL;
}

/* The outcome */

static bool explain_absence(const Search *self, const TlBufferClues *clues, GError **error)
{
    if (clues->symbols != NULL)
        return tl_probe_fail(error, TL_PROBE_ERROR_NO_BUFFER,
                             _("There is no recorder’s buffer at the symbol “%s”. Check that the target runs the build "
                               "of this ELF file. A recorder that streams has no such buffer: record it live instead."),
                             self->copy->format->buffer->symbol);
    return tl_probe_fail(error, TL_PROBE_ERROR_NO_BUFFER,
                         _("There is no recorder’s buffer from 0x%08lx to 0x%08lx. Check that the firmware has started "
                           "its recorder, and name all of its RAM, or give its ELF file."),
                         (unsigned long)clues->address, (unsigned long)(clues->address + clues->size));
}

static bool explain(Search *self, const TlBufferClues *clues, GError **error)
{
    unsigned long address = self->copy->address;
    switch (self->result) {
    case TL_BUFFER_UNREADABLE:
        g_propagate_error(error, g_error_copy(self->read_failure));
        return false;
    case TL_BUFFER_EMPTY:
        return tl_probe_fail(error, TL_PROBE_ERROR_NOT_STARTED,
                             _("The recorder has not started: “%s” leads to no events yet. Let the firmware run until "
                               "it has started its recorder, and try again."),
                             self->copy->format->buffer->symbol);
    case TL_BUFFER_TOO_LARGE:
        return tl_probe_fail(error, TL_PROBE_ERROR_TORN,
                             _("The buffer at 0x%08lx claims a size beyond the limit, so it is probably damaged. Check "
                               "that nothing in the firmware writes over it."),
                             address);
    case TL_BUFFER_UNENDED:
        return tl_probe_fail(error, TL_PROBE_ERROR_TORN,
                             _("The buffer at 0x%08lx lacks its end marker, so nothing was saved. Try again, and check "
                               "that nothing in the firmware writes over it."),
                             address);
    default:
        return explain_absence(self, clues, error);
    }
}

/* Some servers do not halt, an IDE may resume, and a second core may run on. A copy from such a target has events of
 * different laps side by side, and no marker shows it. */
static bool check_again(TlTargetReader *reader, const TlBufferCopy *copy, GError **error)
{
    g_autoptr(GByteArray) again = g_byte_array_new();
    reader->step = _("Checking the copy");
    TlBufferResult result = copy->format->buffer->copy(&reader->memory, copy->address, copy->size, again);
    if (result == TL_BUFFER_UNREADABLE || tl_target_reader_has_given_up(reader))
        return tl_target_reader_fail(reader, error);
    return (result == TL_BUFFER_COPIED && again->len == copy->file->len &&
            memcmp(again->data, copy->file->data, again->len) == 0) ||
           tl_probe_fail(error, TL_PROBE_ERROR_TORN,
                         _("The buffer at 0x%08lx changed while it was read, so the copy is torn and was not saved. "
                           "Check that the server halts all cores, and that no IDE resumes the target."),
                         (unsigned long)copy->address);
}

bool tl_buffer_search(TlTargetReader *reader, const TlBufferClues *clues, TlBufferCopy *copy, GError **error)
{
    Search self = { reader, copy };
    if (clues->symbols != NULL)
        try_symbols(&self, clues->symbols);
    else
        try_range(&self, clues);
    bool is_sound = false;
    if (tl_target_reader_has_given_up(reader))
        tl_target_reader_fail(reader, error);
    else if (self.has_rival)
        tl_probe_fail(
            error, TL_PROBE_ERROR_NO_BUFFER,
            _("The range holds a recorder’s buffer at 0x%08lx and another at 0x%08lx. Give the ELF file, or a "
              "range with only one of them."),
            (unsigned long)copy->address, (unsigned long)self.rival_address);
    else
        is_sound = self.result == TL_BUFFER_COPIED ? check_again(reader, copy, error) : explain(&self, clues, error);
    g_clear_error(&self.read_failure);
    return is_sound;
}

/* Names and strings from the ELF file of the traced program: either class and byte order, any machine. It reads the
 * symbol table, or else the dynamic one. It does not read DWARF or separate debug files, and does not demangle.
 *
 * Addresses are those in the file: for a program that was moved as it was loaded, subtract its base first.
 * Every look-up accepts NULL for @self, and then finds nothing. Ask only about what lacks a name, since a file that
 * answers no question is reported as being of another build. One thread uses it at a time. */
#pragma once

#include "tl-builder.h"

typedef struct TlSymbols TlSymbols;

/* Whether the file is a program, a library or an object file. A core dump is not: it may hold a trace. */
bool tl_symbols_is_elf(const char *path);

/* The error names the file. It is TL_DECODE_ERROR_NEEDS_OPTION if another file might do. */
TlSymbols *tl_symbols_open(const char *path, GError **error);
void tl_symbols_free(TlSymbols *self);

/* The function or object at or around @address, or NULL. The name may be any bytes, and lasts as long as @self.
 * @offset may be NULL. The bit that marks Thumb code does not count towards it. */
const char *tl_symbols_find(TlSymbols *self, uint64_t address, uint64_t *offset);

/* The other way round. Of several with that @name it gives a global one. @size is 0 for a mere label. */
bool tl_symbols_look_up(const TlSymbols *self, const char *name, uint64_t *address, uint64_t *size);

/* Of the machine that runs the program. @self must not be NULL. */
void tl_symbols_get_layout(const TlSymbols *self, unsigned *pointer_size, bool *big_endian);

/* Appends "name" or "name+0x10" as valid UTF-8. Returns false, with nothing appended, if there is no symbol. */
bool tl_symbols_append_name(TlSymbols *self, uint64_t address, GString *out);

/* The C string at @address in a loaded section, or NULL unless it is text: valid UTF-8 of at most TL_EVENT_MAX_TEXT
 * bytes, with no control characters but white space and escape. It lasts as long as @self. */
const char *tl_symbols_get_string(TlSymbols *self, uint64_t address);

/* For the loader, after decoding: sets the property "symbols", and warns if the file was of no use. */
void tl_symbols_add_notes(const TlSymbols *self, TlBuilder *builder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSymbols, tl_symbols_free)

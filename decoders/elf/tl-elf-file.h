/* The parts of an ELF file that give names. This is all that depends on libelf. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t address, size; /* the size of a mere label is 0 */
    const char *name;
    bool is_global, is_arm_code;
} TlElfSymbol;

typedef struct {
    uint64_t address, size;
    size_t index;
    bool is_writable;
} TlElfSection;

typedef struct TlElfFile TlElfFile;

/* @name is for messages. Borrows @fd for as long as the result lives. */
TlElfFile *tl_elf_file_open(int fd, const char *name, GError **error);
void tl_elf_file_free(TlElfFile *self);

bool tl_elf_file_is_64_bit(const TlElfFile *self);
bool tl_elf_file_is_big_endian(const TlElfFile *self);

/* Appends a TlElfSymbol for each that stands for an address. Returns false if the file is stripped, in which case they
 * are only those that it exports. */
bool tl_elf_file_list_symbols(TlElfFile *self, GArray *symbols);

/* Appends a TlElfSection for each whose bytes the target loads from the file. */
void tl_elf_file_list_sections(TlElfFile *self, GArray *sections);

/* All `size` bytes of the section, or NULL. They are read on first use, and last as long as @self. */
const char *tl_elf_file_get_bytes(TlElfFile *self, const TlElfSection *section);

/* Writes small ELF programs for tests, and loads traces with them. */
#pragma once

#include "tl-test.h"

#include <elf.h>

enum {
    TL_ELF_FLASH = 0x1000,
    TL_ELF_RAM = 0x8000,
};

typedef struct {
    const char *name;
    uint64_t address, size;
    unsigned type; /* STT_ */
    bool is_local, is_absolute;
} TlElfWriterSymbol;

/* All zeroes is a stripped 32-bit little-endian program. */
typedef struct {
    bool is_64_bit, big_endian;
    unsigned type, machine;           /* ET_, or 0 for ET_EXEC; EM_ */
    const TlElfWriterSymbol *symbols; /* ends with a row whose name is NULL */
    const char *constants;            /* at TL_ELF_FLASH; the same bytes are writable at TL_ELF_RAM */
    size_t constants_size;
} TlElfWriter;

GByteArray *tl_elf_write(const TlElfWriter *self);

/* The path of a temporary file, which is removed with the g_autoptr(). */
typedef char TlTemporary;
TlTemporary *tl_temporary_new(const GByteArray *bytes);
void tl_temporary_free(TlTemporary *path);

TlTemporary *tl_elf_write_file(const TlElfWriter *self);

/* Loads @trace with the option "elf". The test fails on a refusal. */
TlSnapshot *tl_elf_load_with(const TlElfWriter *self, const GByteArray *trace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlTemporary, tl_temporary_free)

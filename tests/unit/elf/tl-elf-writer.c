#include "tl-elf-writer.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    N_SECTIONS = 5,
    NAMES_SECTION = 3,
};

static void put(const TlElfWriter *self, GByteArray *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        g_byte_array_append(out, &(uint8_t){ value >> 8 * (self->big_endian ? size - 1 - i : i) }, 1);
}

static void put_word(const TlElfWriter *self, GByteArray *out, uint64_t value)
{
    put(self, out, value, self->is_64_bit ? 8 : 4);
}

static void put_symbol(const TlElfWriter *self, GByteArray *out, const TlElfWriterSymbol *symbol, size_t name_offset)
{
    put(self, out, name_offset, 4);
    if (!self->is_64_bit) {
        put_word(self, out, symbol->address);
        put_word(self, out, symbol->size);
    }
    put(self, out, ELF32_ST_INFO(symbol->is_local ? STB_LOCAL : STB_GLOBAL, symbol->type), 1);
    put(self, out, STV_DEFAULT, 1);
    put(self, out, symbol->is_absolute ? SHN_ABS : 1, 2);
    if (self->is_64_bit) {
        put_word(self, out, symbol->address);
        put_word(self, out, symbol->size);
    }
}

static void put_header(const TlElfWriter *self, GByteArray *out)
{
    size_t size = self->is_64_bit ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
    const uint8_t identity[EI_NIDENT] = { 0x7F, 'E', 'L', 'F', 1 + self->is_64_bit, 1 + self->big_endian, EV_CURRENT };
    g_byte_array_append(out, identity, sizeof identity);
    put(self, out, self->type != 0 ? self->type : ET_EXEC, 2);
    put(self, out, self->machine, 2);
    put(self, out, EV_CURRENT, 4);
    put_word(self, out, 0);    /* entry */
    put_word(self, out, 0);    /* program headers */
    put_word(self, out, size); /* section headers */
    put(self, out, 0, 4);      /* flags */
    put(self, out, size, 2);
    put(self, out, 0, 4); /* program headers: size and number */
    put(self, out, self->is_64_bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr), 2);
    put(self, out, N_SECTIONS, 2);
    put(self, out, SHN_UNDEF, 2);
}

static void put_section(const TlElfWriter *self, GByteArray *out, const Elf64_Shdr *section)
{
    put(self, out, 0, 4); /* name */
    put(self, out, section->sh_type, 4);
    put_word(self, out, section->sh_flags);
    put_word(self, out, section->sh_addr);
    put_word(self, out, section->sh_offset);
    put_word(self, out, section->sh_size);
    put(self, out, section->sh_type == SHT_SYMTAB ? NAMES_SECTION : 0, 4);
    put(self, out, 0, 4);   /* info */
    put_word(self, out, 1); /* alignment */
    put_word(self, out, 0); /* size of an entry */
}

GByteArray *tl_elf_write(const TlElfWriter *self)
{
    g_autoptr(GByteArray) table = g_byte_array_new();
    g_autoptr(GString) names = g_string_new_len("", 1);
    for (const TlElfWriterSymbol *symbol = self->symbols; symbol != NULL && symbol->name != NULL; symbol++) {
        put_symbol(self, table, symbol, names->len);
        g_string_append_c(g_string_append(names, symbol->name), '\0');
    }
    const void *contents[N_SECTIONS] = { NULL, self->constants, self->constants, names->str, table->data };
    Elf64_Shdr sections[N_SECTIONS] = {
        { 0 },
        { 0, SHT_PROGBITS, SHF_ALLOC, TL_ELF_FLASH, .sh_size = self->constants_size },
        { 0, SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, TL_ELF_RAM, .sh_size = self->constants_size },
        { 0, SHT_STRTAB, .sh_size = names->len },
        { 0, self->symbols != NULL ? SHT_SYMTAB : SHT_NOTE, .sh_size = table->len },
    };

    GByteArray *out = g_byte_array_new();
    put_header(self, out);
    size_t offset = out->len + N_SECTIONS * (self->is_64_bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr));
    for (size_t i = 0; i < N_SECTIONS; offset += sections[i++].sh_size) {
        sections[i].sh_offset = offset;
        put_section(self, out, &sections[i]);
    }
    for (size_t i = 0; i < N_SECTIONS; i++)
        if (sections[i].sh_size > 0)
            g_byte_array_append(out, contents[i], sections[i].sh_size);
    return out;
}

TlTemporary *tl_temporary_new(const GByteArray *bytes)
{
    char *path = NULL;
    assert_true(g_close(g_file_open_tmp("tracelane-test-XXXXXX", &path, NULL), NULL));
    assert_true(g_file_set_contents_full(path, (char *)bytes->data, bytes->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

void tl_temporary_free(TlTemporary *path)
{
    g_unlink(path);
    g_free(path);
}

TlTemporary *tl_elf_write_file(const TlElfWriter *self)
{
    g_autoptr(GByteArray) bytes = tl_elf_write(self);
    return tl_temporary_new(bytes);
}

TlSnapshot *tl_elf_load_with(const TlElfWriter *self, const GByteArray *trace)
{
    g_autoptr(TlTemporary) elf_path = tl_elf_write_file(self);
    g_autoptr(TlTemporary) trace_path = tl_temporary_new(trace);
    g_autoptr(TlOptions) options = tl_options_new();
    assert_true(tl_options_set(options, "elf", elf_path, NULL));
    g_autoptr(GError) error = NULL;
    TlSnapshot *snapshot = tl_load_run(&(TlLoad){ trace_path, options }, &error);
    if (snapshot == NULL)
        fail_msg("refused: %s", error->message);
    assert_string_equal(tl_snapshot_get_property(snapshot, "symbols"), elf_path);
    return snapshot;
}

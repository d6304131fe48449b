/* Stands in for tl-elf-file.c in a build without libelf. No file opens, so only the first function is ever called. */
#include "tl-decoding.h"
#include "tl-elf-file.h"

#include <glib/gi18n.h>

TlElfFile *tl_elf_file_open(int fd G_GNUC_UNUSED, const char *name, GError **error)
{
    tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
              _("The ELF file “%s” cannot be read, because this Tracelane was built without libelf. Install libelf "
                "and build it again, or open the trace without the ELF file."),
              name);
    return NULL;
}

void tl_elf_file_free(TlElfFile *self G_GNUC_UNUSED)
{
}

bool tl_elf_file_is_64_bit(const TlElfFile *self G_GNUC_UNUSED)
{
    return false;
}

bool tl_elf_file_is_big_endian(const TlElfFile *self G_GNUC_UNUSED)
{
    return false;
}

bool tl_elf_file_list_symbols(TlElfFile *self G_GNUC_UNUSED, GArray *symbols G_GNUC_UNUSED)
{
    return false;
}

void tl_elf_file_list_sections(TlElfFile *self G_GNUC_UNUSED, GArray *sections G_GNUC_UNUSED)
{
}

const char *tl_elf_file_get_bytes(TlElfFile *self G_GNUC_UNUSED, const TlElfSection *section G_GNUC_UNUSED)
{
    return NULL;
}

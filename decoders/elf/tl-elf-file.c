#include "tl-elf-file.h"

#include "tl-decoding.h"

#include <gelf.h>
#include <glib/gi18n.h>
#include <sys/stat.h>

struct TlElfFile {
    Elf *elf;
    GElf_Ehdr header;
};

static void *start_libelf(void *data G_GNUC_UNUSED)
{
    elf_version(EV_CURRENT);
    return NULL;
}

static bool is_loaded(const GElf_Shdr *header)
{
    return (header->sh_flags & SHF_ALLOC) && !(header->sh_flags & SHF_TLS) && header->sh_type != SHT_NOBITS &&
           header->sh_size > 0;
}

/* Sections lie within the file and do not share bytes, so reading all that are loaded takes no more than its size. */
static bool are_sections_sound(const TlElfFile *self, uint64_t file_size)
{
    uint64_t unclaimed_size = file_size;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(self->elf, section)) != NULL;) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) == NULL)
            return false;
        if (header.sh_type == SHT_NOBITS || header.sh_type == SHT_NULL)
            continue;
        if (header.sh_size > unclaimed_size || header.sh_offset > file_size - header.sh_size)
            return false;
        unclaimed_size -= is_loaded(&header) ? header.sh_size : 0;
    }
    return elf_nextscn(self->elf, NULL) != NULL;
}

static bool check(TlElfFile *self, int fd, const char *name, GError **error)
{
    struct stat status;
    if (gelf_getehdr(self->elf, &self->header) == NULL || fstat(fd, &status) < 0 ||
        !are_sections_sound(self, status.st_size))
        return tl_refuse(error, TL_DECODE_ERROR_NEEDS_OPTION,
                         _("The ELF file “%s” is damaged or truncated: its sections cannot be read. Copy it again "
                           "from the build."),
                         name);
    if (self->header.e_type == ET_REL)
        return tl_refuse(error, TL_DECODE_ERROR_NEEDS_OPTION,
                         _("The ELF file “%s” is not linked, so its symbols have no addresses yet. Choose the "
                           "finished program."),
                         name);
    return true;
}

TlElfFile *tl_elf_file_open(int fd, const char *name, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, start_libelf, NULL);

    TlElfFile *self = g_new0(TlElfFile, 1);
    self->elf = elf_begin(fd, ELF_C_READ, NULL); /* not mapped: a new build may replace the file meanwhile */
    if (!check(self, fd, name, error))
        g_clear_pointer(&self, tl_elf_file_free);
    return self;
}

void tl_elf_file_free(TlElfFile *self)
{
    elf_end(self->elf);
    g_free(self);
}

bool tl_elf_file_is_64_bit(const TlElfFile *self)
{
    return self->header.e_ident[EI_CLASS] == ELFCLASS64;
}

bool tl_elf_file_is_big_endian(const TlElfFile *self)
{
    return self->header.e_ident[EI_DATA] == ELFDATA2MSB;
}

static Elf_Scn *find_section(const TlElfFile *self, unsigned type, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(self->elf, section)) != NULL;)
        if (gelf_getshdr(section, header) != NULL && header->sh_type == type)
            return section;
    return NULL;
}

/* Absolute symbols are numbers, such as Zephyr's CONFIG_ options. Names with "$" mark where ARM and RISC-V code and
 * data begin, and those with ".L" are the assembler's own. */
static bool stands_for_address(const GElf_Sym *symbol, const char *name)
{
    unsigned type = GELF_ST_TYPE(symbol->st_info);
    return (type == STT_FUNC || type == STT_OBJECT || type == STT_NOTYPE) && symbol->st_shndx != SHN_UNDEF &&
           symbol->st_shndx != SHN_ABS && name[0] != '\0' && name[0] != '$' && !(name[0] == '.' && name[1] == 'L');
}

bool tl_elf_file_list_symbols(TlElfFile *self, GArray *symbols)
{
    GElf_Shdr header;
    Elf_Scn *full_table = find_section(self, SHT_SYMTAB, &header);
    Elf_Scn *table = full_table != NULL ? full_table : find_section(self, SHT_DYNSYM, &header);
    if (table == NULL)
        return false;
    Elf_Data *entries = elf_getdata(table, NULL);
    const Elf_Data *names = elf_rawdata(elf_getscn(self->elf, header.sh_link), NULL);
    if (names == NULL || names->d_buf == NULL || names->d_size == 0 || ((char *)names->d_buf)[names->d_size - 1] != 0)
        return false;

    GElf_Sym entry;
    for (int i = 0; i < INT_MAX && gelf_getsym(entries, i, &entry) != NULL; i++) {
        const char *name = entry.st_name < names->d_size ? (char *)names->d_buf + entry.st_name : "";
        bool is_arm_code = self->header.e_machine == EM_ARM && GELF_ST_TYPE(entry.st_info) == STT_FUNC;
        TlElfSymbol symbol = { entry.st_value & ~(uint64_t)is_arm_code, entry.st_size, name,
                               GELF_ST_BIND(entry.st_info) == STB_GLOBAL, is_arm_code };
        if (stands_for_address(&entry, name))
            g_array_append_val(symbols, symbol);
    }
    return full_table != NULL;
}

void tl_elf_file_list_sections(TlElfFile *self, GArray *sections)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(self->elf, section)) != NULL;) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) == NULL || !is_loaded(&header))
            continue;
        TlElfSection loaded = { header.sh_addr, header.sh_size, elf_ndxscn(section), header.sh_flags & SHF_WRITE };
        g_array_append_val(sections, loaded);
    }
}

const char *tl_elf_file_get_bytes(TlElfFile *self, const TlElfSection *section)
{
    const Elf_Data *data = elf_rawdata(elf_getscn(self->elf, section->index), NULL);
    return data != NULL && data->d_size == section->size ? data->d_buf : NULL;
}

/* TraceRecorder's file port writes "trace0.psf", "trace1.psf" and so on. Only the file of the core that started the
 * recording has a header. Another is taken if its records are those of the core whose number is in its name. */
#include "tl-psf-parts.h"

#include "tl-file-range.h"
#include "tl-psf-record.h"

#include <sys/stat.h>

enum {
    HEAD_SIZE = 1024, /* holds a header's fields, or a few records */
    N_TELLING_RECORDS = 6,
    ENDING_SIZE = 64,
};

/* A path with a place for a core's number. */
typedef struct {
    const char *path, *digits, *rest;
} Pattern;

static char *dup_path(const Pattern *self, unsigned core)
{
    int width = self->digits[0] == '0' ? (int)(self->rest - self->digits) : 1;
    return g_strdup_printf("%.*s%0*u%s", (int)(self->digits - self->path), self->path, width, core, self->rest);
}

/* The header's tables may be cut off, since only its first fields matter here. */
static bool read_header(TlPsfHeader *header, const char *path)
{
    g_autoptr(GBytes) head = tl_file_read_range(path, 0, HEAD_SIZE);
    size_t size;
    const uint8_t *data = g_bytes_get_data(head, &size);
    return tl_percepio_starts_psf(data, size) &&
           tl_psf_header_read(header, data, size, NULL) != TL_PSF_HEADER_REFUSED && header->has_stream_per_core &&
           header->n_cores > 1 && header->n_cores <= TL_PSF_MAX_CORES;
}

static bool holds_core(const char *path, const TlPsfHeader *header, unsigned core)
{
    g_autoptr(GBytes) head = tl_file_read_range(path, 0, HEAD_SIZE);
    TlCursor cursor = { g_bytes_get_data(head, NULL), g_bytes_get_size(head), .big_endian = header->big_endian };
    if (tl_percepio_starts_psf(cursor.data, cursor.size))
        return false;
    unsigned n_read = 0, n_in_sequence = 0;
    TlPsfRecord record;
    for (unsigned expected = 0; n_read < N_TELLING_RECORDS && tl_psf_record_read(&record, header, &cursor); n_read++) {
        if (record.core != core)
            return false;
        n_in_sequence += n_read == 0 || record.counter == expected;
        expected = (record.counter + 1) & tl_psf_get_counter_mask(header);
    }
    return 2 * n_in_sequence > n_read; /* the target may have dropped some */
}

static GBytes *read_ending(const char *path)
{
    struct stat status;
    off_t size = stat(path, &status) == 0 ? status.st_size : 0;
    return tl_file_read_range(path, size - MIN(size, ENDING_SIZE), ENDING_SIZE);
}

/* @own_core is the number in the pattern's own path. Returns NULL unless that is one of the files. */
static GStrv list_with_header(const Pattern *pattern, unsigned own_core, unsigned first_core)
{
    g_autofree char *first_path = dup_path(pattern, first_core);
    TlPsfHeader header;
    if (!read_header(&header, first_path) || MAX(own_core, first_core) >= header.n_cores)
        return NULL;
    g_autoptr(GBytes) first_ending = read_ending(first_path);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_strv_builder_add(paths, first_path);
    bool are_appended = false; /* by the user, to the file with the header */
    for (unsigned core = 0; core < header.n_cores; core++) {
        g_autofree char *path = dup_path(pattern, core);
        g_autoptr(GBytes) ending = read_ending(path);
        if (core != first_core && holds_core(path, &header, core)) {
            g_strv_builder_add(paths, path);
            are_appended |= g_bytes_equal(ending, first_ending);
        } else if (core != first_core && core == own_core && g_bytes_get_size(ending) > 0) {
            return NULL;
        }
    }
    return are_appended ? g_strdupv((char *[]){ first_path, NULL }) : g_strv_builder_end(paths);
}

/* Any number in the name may be the core's. */
static GStrv list_for_file(const char *path)
{
    const char *slash = strrchr(path, '/');
    Pattern pattern = { path, .rest = slash != NULL ? slash : path };
    g_auto(GStrv) best = NULL;
    while ((pattern.digits = strpbrk(pattern.rest, "0123456789")) != NULL) {
        uint64_t own_core = g_ascii_strtoull(pattern.digits, (char **)&pattern.rest, 10);
        for (unsigned core = 0; own_core < TL_PSF_MAX_CORES && core < TL_PSF_MAX_CORES; core++) {
            GStrv paths = list_with_header(&pattern, own_core, core);
            bool is_better = paths != NULL && (best == NULL || g_strv_length(paths) > g_strv_length(best));
            g_strfreev(is_better ? best : paths);
            best = is_better ? paths : best;
        }
    }
    return g_steal_pointer(&best);
}

/* A folder stands for a recording only if it holds just one. */
static GStrv list_for_folder(const char *folder, GDir *entries)
{
    g_auto(GStrv) found = NULL;
    for (const char *name; (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_auto(GStrv) paths = read_header(&(TlPsfHeader){ 0 }, path) ? list_for_file(path) : NULL;
        if (paths != NULL && found != NULL)
            return NULL;
        if (paths != NULL)
            found = g_steal_pointer(&paths);
    }
    return g_steal_pointer(&found);
}

GStrv tl_psf_list_core_files(const char *path)
{
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    return entries != NULL ? list_for_folder(path, entries) : list_for_file(path);
}

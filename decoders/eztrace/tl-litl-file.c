#include "tl-litl-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    VERSION_SIZE = 8,
    HOST_SIZE = 128,
    HEADER_SIZE = 138,
    PADDED_HEADER_SIZE = 144, /* since May 2025, with no new version number */
    PROCESS_FIXED_SIZE = 264, /* two words follow: a size, and the base */
    MAX_WORD_SIZE = 8,
    HEAD_SIZE = PADDED_HEADER_SIZE + PROCESS_FIXED_SIZE + 2 * MAX_WORD_SIZE,
    MAX_READINGS = 4, /* a sound file is read up to three times: to unfold times, to look ahead, and in earnest */
};

#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

static char *dup_text(TlCursor head, size_t offset, size_t size)
{
    offset = MIN(offset, head.size);
    return head.size > 0 ? g_strndup((const char *)head.data + offset, MIN(size, head.size - offset)) : g_strdup("");
}

static bool is_version(const char *text)
{
    size_t n_digits = strspn(text, "0123456789");
    return n_digits > 0 && text[n_digits] == '.' && g_ascii_isdigit(text[n_digits + 1]);
}

static uint64_t get_process_offset(const TlLitlLayout *layout, size_t process)
{
    return layout->header_size + process * (PROCESS_FIXED_SIZE + 2 * layout->word_size);
}

/* The file states neither byte order, word size nor header size. The right ones put the first process’s thread table
 * just after the last process header. */
static bool find_layout(TlCursor head, uint64_t file_size, TlLitlLayout *layout)
{
    for (unsigned i = 0; i < 8; i++) {
        *layout = (TlLitlLayout){ i & 4, i & 2 ? 4 : 8, i & 1 ? PADDED_HEADER_SIZE : HEADER_SIZE };
        TlCursor cursor = { head.data, head.size, .big_endian = layout->big_endian };
        tl_cursor_seek(&cursor, VERSION_SIZE + HOST_SIZE);
        layout->n_processes = tl_cursor_read_uint(&cursor, 2);
        tl_cursor_seek(&cursor, get_process_offset(layout, 1) - layout->word_size);
        uint64_t base = tl_cursor_read_uint(&cursor, layout->word_size);
        if (layout->n_processes > 0 && base == get_process_offset(layout, layout->n_processes) && base <= file_size)
            return true;
    }
    return false;
}

int tl_litl_file_probe(const TlHead *head)
{
    TlCursor cursor = { head->data, head->size };
    g_autofree char *version = dup_text(cursor, 0, VERSION_SIZE);
    TlLitlLayout layout;
    if (!head->at_start || !is_version(version))
        return TL_MATCH_NONE;
    if (find_layout(cursor, UINT64_MAX, &layout))
        return TL_MATCH_SURE;
    /* Much text begins with a number, but has no NUL after it. */
    return strlen(version) < VERSION_SIZE && version[strspn(version, "0123456789.")] == '\0' ? TL_MATCH_WEAK
                                                                                             : TL_MATCH_NONE;
}

static bool read_header(TlLitlFile *self, GError **error)
{
    uint8_t buffer[HEAD_SIZE];
    TlCursor head = tl_litl_file_read(self, 0, buffer, sizeof buffer);
    self->version = dup_text(head, 0, VERSION_SIZE);
    self->host = dup_text(head, VERSION_SIZE, HOST_SIZE);
    if (!is_version(self->version))
        return tl_refuse(error, TL_DECODE_ERROR_UNRECOGNIZED,
                         _("The file does not begin with a LiTL header. Check that EZTrace 1 wrote it."));

    self->version[strspn(self->version, "0123456789.")] = '\0';
    if (head.size >= VERSION_SIZE && strverscmp(self->version, "0.1.8") < 0)
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("The file is from LiTL version %s, whose records cannot be read reliably. Record it again "
                           "with LiTL 0.1.8 or later."),
                         self->version);
    if (!find_layout(head, self->size, &self->layout))
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The LiTL header is truncated or damaged; the file ends at byte %lu. Check that it was "
                           "copied completely, or record it again."),
                         (unsigned long)self->size);
    return true;
}

TlLitlFile *tl_litl_file_open(const char *path, GError **error)
{
    g_autoptr(TlLitlFile) self = g_new0(TlLitlFile, 1);
    self->path = g_strdup(path);
    self->fd = open(path, OPEN_FLAGS);
    struct stat status;
    if (self->fd < 0 || fstat(self->fd, &status) < 0) {
        int number = errno;
        g_set_error(error, G_IO_ERROR, g_io_error_from_errno(number),
                    _("A LiTL file could not be opened: %s. Check who may read it."), g_strerror(number));
        return NULL;
    }
    self->size = status.st_size;
    self->allowance = self->size * MAX_READINGS;
    return read_header(self, error) ? g_steal_pointer(&self) : NULL;
}

void tl_litl_file_release(TlLitlFile *self)
{
    if (self->fd >= 0)
        close(self->fd);
    self->fd = -1;
}

void tl_litl_file_free(TlLitlFile *self)
{
    tl_litl_file_release(self);
    g_free(self->path);
    g_free(self->version);
    g_free(self->host);
    g_free(self);
}

TlCursor tl_litl_file_read(const TlLitlFile *self, uint64_t offset, uint8_t *buffer, size_t size)
{
    TlCursor cursor = { .data = buffer, .big_endian = self->layout.big_endian };
    size = MIN(size, self->size - MIN(offset, self->size));
    int fd = self->fd >= 0 ? self->fd : open(self->path, OPEN_FLAGS);
    while (fd >= 0 && cursor.size < size) {
        ssize_t n_read = pread(fd, buffer + cursor.size, size - cursor.size, (off_t)(offset + cursor.size));
        if (n_read > 0)
            cursor.size += n_read;
        else if (n_read == 0 || errno != EINTR)
            break;
    }
    if (cursor.size < size)
        tl_inputs_note_mishap();
    if (fd != self->fd)
        close(fd);
    return cursor;
}

bool tl_litl_file_spend(TlLitlFile *self, uint64_t size)
{
    bool can_pay = size <= self->allowance;
    self->allowance = can_pay ? self->allowance - size : 0;
    return can_pay;
}

uint64_t tl_litl_file_locate(const TlLitlFile *self, uint64_t base, uint64_t offset)
{
    return base < self->size && offset < self->size - base ? base + offset : self->size;
}

uint64_t tl_litl_file_read_base(const TlLitlFile *self, size_t process)
{
    uint8_t buffer[MAX_WORD_SIZE];
    size_t word_size = self->layout.word_size;
    uint64_t offset = get_process_offset(&self->layout, process + 1) - word_size;
    TlCursor cursor = tl_litl_file_read(self, offset, buffer, word_size);
    return tl_litl_file_locate(self, tl_cursor_read_uint(&cursor, word_size), 0);
}

/* Adds to @pairs the offset of each pair that it reads. */
static void follow_pairs(TlLitlFile *self, uint64_t base, GArray *entries, GHashTable *pairs, TlBuilder *builder)
{
    size_t word_size = self->layout.word_size;
    for (uint64_t at = base;;) {
        uint8_t buffer[2 * MAX_WORD_SIZE];
        TlCursor cursor = tl_litl_file_read(self, at, buffer, 2 * word_size);
        uint64_t tid = tl_cursor_read_uint(&cursor, word_size);
        uint64_t offset = tl_cursor_read_uint(&cursor, word_size);
        if (cursor.overrun || !tl_litl_file_spend(self, cursor.size) ||
            !g_hash_table_add(pairs, g_memdup2(&at, sizeof at))) {
            tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_AT_BYTE(at),
                             _("The table of threads is cut short or damaged; some threads may be missing."));
            return;
        }
        if (tid == 0 && offset == 0)
            return;

        TlLitlEntry entry = { tid, offset != 0 ? tl_litl_file_locate(self, base, offset) : 0 };
        if (offset == 0)
            tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_AT_BYTE(at),
                             _("A thread’s records were never written, so it is left out."));
        if (tid != 0)
            g_array_append_val(entries, entry);
        at = tid != 0 ? at + cursor.size : entry.start;
    }
}

static bool lies_in_pair(GHashTable *pairs, size_t pair_size, uint64_t offset)
{
    for (uint64_t at = offset - MIN(offset, pair_size - 1); at <= offset; at++)
        if (g_hash_table_contains(pairs, &at))
            return true;
    return false;
}

GArray *tl_litl_file_read_table(TlLitlFile *self, uint64_t base, TlBuilder *builder)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(TlLitlEntry));
    g_autoptr(GHashTable) pairs = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    follow_pairs(self, base, entries, pairs, builder);

    /* LiTL leaves room for 33 pairs in a continuation of the table, but writes as many as it has. */
    for (size_t i = 0; i < entries->len; i++) {
        TlLitlEntry *entry = &g_array_index(entries, TlLitlEntry, i);
        if (entry->start != 0 && lies_in_pair(pairs, 2 * self->layout.word_size, entry->start)) {
            tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_AT_BYTE(entry->start),
                             _("LiTL wrote its table of threads over a thread’s records, so that thread is left out."));
            entry->start = 0;
        }
    }
    return entries;
}

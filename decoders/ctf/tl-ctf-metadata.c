#include "tl-ctf-metadata.h"

#include "tl-ctf-file.h"
#include "tl-cursor.h"

#include <glib.h>
#include <unistd.h>

#define MAGIC 0x75d11d57U
#define RECORD_SEPARATOR '\x1e' /* begins each JSON text of CTF 2 */

enum {
    START_SIZE = 64 << 10,
    SIZES_OFFSET = 24,
    MAJOR_OFFSET = 35,
    HEADER_SIZE = 37,
};

/* Returns: (transfer full): the file’s start, with a NUL after it; or NULL if there is no such file. */
static char *dup_start(const char *folder, size_t *size)
{
    g_autofree char *path = g_build_filename(folder, TL_CTF_METADATA, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    char *start = g_malloc0(START_SIZE + 1);
    *size = tl_ctf_read_start(path, start, START_SIZE);
    return start;
}

/* Moves past the magic number, and takes the byte order from it. */
static bool read_magic(TlCursor *header)
{
    header->big_endian = header->size > 0 && header->data[0] == MAGIC >> 24;
    return tl_cursor_read_uint(header, 4) == MAGIC;
}

static TlCtfMetadataKind classify(const char *start, size_t size)
{
    if (read_magic(&(TlCursor){ (const uint8_t *)start, size }))
        return start[MAJOR_OFFSET] == 2 ? TL_CTF_METADATA_JSON_PACKETS : TL_CTF_METADATA_PACKETS;
    if (start[0] == RECORD_SEPARATOR && strstr(start, "preamble") != NULL)
        return TL_CTF_METADATA_JSON;
    if (g_str_has_prefix(start, "/* CTF "))
        return TL_CTF_METADATA_TEXT;
    bool declares_trace = g_regex_match_simple("\\btrace\\s*+\\{", start, G_REGEX_RAW, 0);
    return declares_trace && strstr(start, "byte_order") != NULL ? TL_CTF_METADATA_UNSIGNED_TEXT
                                                                 : TL_CTF_METADATA_FOREIGN;
}

TlCtfMetadataKind tl_ctf_metadata_classify(const char *folder)
{
    size_t size = 0;
    g_autofree char *start = dup_start(folder, &size);
    return start != NULL ? classify(start, size) : TL_CTF_METADATA_ABSENT;
}

bool tl_ctf_metadata_allows_bare_streams(const char *folder)
{
    size_t size = 0;
    g_autofree char *start = dup_start(folder, &size);
    TlCtfMetadataKind kind = start != NULL ? classify(start, size) : TL_CTF_METADATA_ABSENT;
    return (kind == TL_CTF_METADATA_TEXT || kind == TL_CTF_METADATA_UNSIGNED_TEXT) &&
           !g_regex_match_simple("\\bmagic\\s*+;", start, G_REGEX_RAW, 0);
}

/* Returns the packet’s size in bytes, or 0 if it is not sound. Its padding need not be there. */
static uint64_t measure_packet(int fd, uint64_t offset, uint64_t file_size)
{
    uint8_t bytes[HEADER_SIZE];
    TlCursor header = { bytes, sizeof bytes };
    if (pread(fd, bytes, sizeof bytes, (off_t)offset) != sizeof bytes || !read_magic(&header))
        return 0;
    tl_cursor_seek(&header, SIZES_OFFSET);
    uint64_t content_bits = tl_cursor_read_uint(&header, 4);
    uint64_t packet_bits = tl_cursor_read_uint(&header, 4);
    bool is_sound =
        content_bits >= HEADER_SIZE * 8 && content_bits <= packet_bits && (content_bits + 7) / 8 <= file_size - offset;
    return is_sound ? packet_bits / 8 : 0;
}

bool tl_ctf_metadata_check_packets(const char *folder, uint64_t *offset)
{
    g_autofree char *path = g_build_filename(folder, TL_CTF_METADATA, NULL);
    uint64_t file_size = 0;
    int fd = tl_ctf_open_file(path, &file_size);
    *offset = 0;
    if (fd < 0)
        return false;
    for (uint64_t size; *offset < file_size && (size = measure_packet(fd, *offset, file_size)) > 0;)
        *offset += size;
    close(fd);
    return *offset >= file_size;
}

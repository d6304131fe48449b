#include "tl-part-label.h"

#include "tl-cursor.h"
#include "tl-file-range.h"
#include "tl-registry.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define FIRST_WORD "tracelane-label "

enum {
    VERSION = 1,
    FIRST_LINE_SIZE = 128, /* at most */
    DIGESTED_SIZE = 4096,  /* at each end */
    RANDOM_BITS = 10,
};

TlPartLabel tl_part_label_make(void)
{
    return (TlPartLabel){ (uint64_t)g_get_real_time() << RANDOM_BITS | g_random_int_range(0, 1 << RANDOM_BITS) };
}

static void pack(const TlPartLabel *self, uint8_t *packed)
{
    const uint64_t numbers[] = { GUINT64_TO_LE(self->capture), GUINT64_TO_LE(self->offset),
                                 GUINT64_TO_LE(self->first_digest) };
    memcpy(packed, (uint8_t[]){ VERSION, self->ending, self->is_excerpt, self->doubts }, 4);
    memcpy(packed + 4, numbers, sizeof numbers);
}

bool tl_part_label_unpack(TlPartLabel *self, const uint8_t *packed)
{
    TlCursor cursor = { packed, TL_PART_LABEL_SIZE, .offset = 4 };
    self->ending = packed[1];
    self->is_excerpt = packed[2] != 0;
    self->doubts = packed[3];
    self->capture = tl_cursor_read_uint(&cursor, 8);
    self->offset = tl_cursor_read_uint(&cursor, 8);
    self->first_digest = tl_cursor_read_uint(&cursor, 8);
    return packed[0] == VERSION && self->ending <= TL_PART_FIRMWARE_CHANGED && self->offset <= INT64_MAX;
}

GBytes *tl_part_label_dup_preamble(const TlPartLabel *self, GBytes *preamble)
{
    uint8_t packed[TL_PART_LABEL_SIZE];
    pack(self, packed);
    for (const TlFormat *const *format = tl_registry_list(); *format != NULL; format++) {
        TlPreamble found = { 0 };
        if ((*format)->parts != NULL)
            (*format)->parts->read_preamble(preamble, &found);
        if (found.size == 0)
            continue;
        g_autoptr(GBytes) labelled = (*format)->parts->set_label(preamble, packed);
        return (*format)->parts->set_notes(labelled, self->notes != NULL ? self->notes : "");
    }
    return g_bytes_ref(preamble);
}

bool tl_part_label_read(TlPartLabel *self, const char *capture_path)
{
    g_autofree char *path = g_strconcat(capture_path, TL_LABEL_SUFFIX, NULL);
    g_autoptr(GBytes) bytes = tl_file_read_range(path, 0, FIRST_LINE_SIZE);
    g_autofree char *text = g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    if (text == NULL || !g_str_has_prefix(text, FIRST_WORD))
        return false;
    size_t size;
    g_autofree uint8_t *packed = g_base64_decode(text + strlen(FIRST_WORD), &size);
    return size == TL_PART_LABEL_SIZE && tl_part_label_unpack(self, packed);
}

bool tl_part_label_write(const TlPartLabel *self, const char *capture_path, GError **error)
{
    g_autofree char *path = g_strconcat(capture_path, TL_LABEL_SUFFIX, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS) && !tl_part_label_read(&(TlPartLabel){ 0 }, capture_path)) {
        g_autofree char *name = g_filename_display_name(path);
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_EXISTS, _("“%s” exists already, and is no capture’s label."), name);
        return false;
    }
    uint8_t packed[TL_PART_LABEL_SIZE];
    pack(self, packed);
    g_autofree char *digits = g_base64_encode(packed, sizeof packed);
    g_autofree char *line = g_strconcat(FIRST_WORD, digits, NULL);
    g_autofree char *text = self->notes != NULL && self->notes[0] != '\0'
                                ? g_strdup_printf("%-*s\n%s\n", FIRST_LINE_SIZE - 1, line, self->notes)
                                : g_strconcat(line, "\n", NULL);
    return g_file_set_contents(path, text, -1, error);
}

char *tl_part_label_dup_notes(const char *capture_path)
{
    g_autofree char *path = g_strconcat(capture_path, TL_LABEL_SUFFIX, NULL);
    g_autoptr(GBytes) bytes = tl_file_read_range(path, FIRST_LINE_SIZE, TL_PART_MOST_NOTES_SIZE);
    size_t size = g_bytes_get_size(bytes);
    return g_strstrip(g_strndup(size > 0 ? g_bytes_get_data(bytes, NULL) : "", size));
}

void tl_part_label_remove(const char *capture_path)
{
    g_autofree char *path = g_strconcat(capture_path, TL_LABEL_SUFFIX, NULL);
    if (tl_part_label_read(&(TlPartLabel){ 0 }, capture_path))
        g_unlink(path);
}

uint64_t tl_part_digest(const char *path, uint64_t size)
{
    size_t end_size = MIN(size, DIGESTED_SIZE);
    g_autoptr(GBytes) head = tl_file_read_range(path, 0, end_size);
    g_autoptr(GBytes) tail = tl_file_read_range(path, size - end_size, end_size);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, g_bytes_get_data(head, NULL), (gssize)g_bytes_get_size(head));
    g_checksum_update(checksum, g_bytes_get_data(tail, NULL), (gssize)g_bytes_get_size(tail));
    g_autofree char *digits = g_strndup(g_checksum_get_string(checksum), 16);
    return g_ascii_strtoull(digits, NULL, 16) ^ size;
}

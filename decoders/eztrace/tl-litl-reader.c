#include "tl-litl-reader.h"

#include <glib/gi18n.h>

enum {
    CODE_END_OF_CHUNK = 13,
    MAX_HEAD_SIZE = 17, /* time, code, type and size */
};

void tl_litl_reader_init(TlLitlReader *self, TlLitlFile *file, uint64_t base, uint64_t start, size_t buffer_size)
{
    *self = (TlLitlReader){ .file = file, .base = base, .position = start, .capacity = MIN(buffer_size, file->size) };
}

void tl_litl_reader_clear(TlLitlReader *self)
{
    g_clear_pointer(&self->buffer, g_free);
}

/* A cursor over @size bytes at @offset, or over fewer at the end of the file. Offsets never go back. */
static inline TlCursor view(TlLitlReader *self, uint64_t offset, size_t size)
{
    if (G_UNLIKELY(self->buffer == NULL || offset + size > self->buffer_offset + self->n_buffered)) {
        if (self->buffer == NULL || size > self->capacity) {
            self->capacity = MAX(self->capacity, size);
            self->buffer = g_realloc(self->buffer, self->capacity);
        }
        self->buffer_offset = offset;
        self->n_buffered = tl_litl_file_read(self->file, offset, self->buffer, self->capacity).size;
    }
    size_t start = offset - self->buffer_offset;
    return (TlCursor){ self->buffer + start, MIN(size, self->n_buffered - start),
                       .big_endian = self->file->layout.big_endian };
}

static bool stop(TlLitlReader *self, const char *damage)
{
    self->damage = damage;
    return false;
}

static bool read_record(TlLitlReader *self)
{
    TlLitlRecord *record = &self->record;
    size_t word_size = self->file->layout.word_size;
    TlCursor head = view(self, self->position, MAX_HEAD_SIZE);
    record->time = word_size == 8 ? tl_cursor_read_uint(&head, 8) : tl_cursor_read_uint(&head, 4);
    record->code = tl_cursor_read_uint(&head, 4);
    unsigned type = tl_cursor_read_uint(&head, 1);
    if (type > TL_LITL_PACKED)
        return stop(self, _("A record is of no known type; the rest of its thread is missing."));

    uint64_t size = type == TL_LITL_REGULAR ? tl_cursor_read_uint(&head, 1) * word_size : tl_cursor_read_uint(&head, 4);
    size_t kept = MIN(size, TL_EVENT_MAX_TEXT);
    record->type = type;
    record->offset = self->position;
    record->size = head.offset + size;
    record->payload = view(self, self->position + head.offset, kept);
    if (head.overrun || record->payload.size < kept || record->size > self->file->size - self->position)
        return stop(self, _("The file is cut short; the rest of a thread is missing."));
    if (!tl_litl_file_spend(self->file, head.offset + kept))
        return stop(self, _("Threads share the same records, which is damage; the rest of them is left out."));
    self->position += record->size;
    return true;
}

bool tl_litl_reader_next(TlLitlReader *self)
{
    TlLitlRecord *record = &self->record;
    while (read_record(self)) {
        if (record->code != CODE_END_OF_CHUNK)
            return true;
        uint64_t offset = tl_cursor_read_uint(&record->payload, self->file->layout.word_size);
        if (offset == 0 && !record->payload.overrun)
            return false;
        uint64_t next = tl_litl_file_locate(self->file, self->base, offset);
        if (next < self->position) {
            self->position = record->offset;
            return stop(self, _("A chunk of records leads backwards; the rest of its thread is missing."));
        }
        self->position = next;
    }
    return false;
}

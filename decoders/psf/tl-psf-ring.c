#include "tl-psf-ring.h"

#include "tl-percepio-buffer.h"

#include <glib/gi18n.h>

typedef struct {
    size_t start, size; /* within the dump's data */
} Piece;

bool tl_psf_ring_precedes(const uint8_t *data, size_t offset)
{
    return offset >= TL_PSF_RING_MARKER_SIZE &&
           memcmp(data + offset - TL_PSF_RING_MARKER_SIZE, TL_PERCEPIO_RING_MARKER, TL_PSF_RING_MARKER_SIZE) == 0;
}

static TlCursor get_cursor(const TlPsfRing *self, Piece piece)
{
    return (TlCursor){ .data = self->data + piece.start, .size = piece.size, .big_endian = self->header->big_endian };
}

static uint64_t get_total_size(const TlPsfRing *self)
{
    TlCursor cursor = get_cursor(self, (Piece){ 0, self->size });
    uint64_t total_size = tl_cursor_read_uint(&cursor, self->header->word_size);
    return MIN(total_size, INT64_MAX);
}

uint64_t tl_psf_ring_get_needed_size(const TlPsfRing *self)
{
    return self->header->word_size + get_total_size(self) + TL_PSF_RING_MARKER_SIZE;
}

static Piece get_share(const TlPsfRing *self, size_t core)
{
    size_t word_size = self->header->word_size;
    size_t share_size = get_total_size(self) / self->header->n_cores / word_size * word_size;
    return (Piece){ word_size + core * share_size, share_size };
}

/* A core's share is bookkeeping, whose length varies by release, and then the ring. Its records are two pieces. */
static bool find_pieces(const TlPsfRing *self, Piece share, Piece pieces[2])
{
    TlCursor cursor = get_cursor(self, share);
    size_t head = tl_cursor_read_uint(&cursor, 4);
    size_t tail = tl_cursor_read_uint(&cursor, 4);
    size_t size = tl_cursor_read_uint(&cursor, 4);
    tl_cursor_take(&cursor, 8); /* options, and the number of dropped events */
    size_t n_free = tl_cursor_read_uint(&cursor, 4);
    bool has_slack = self->header->version >= 12;
    size_t slack = has_slack ? tl_cursor_read_uint(&cursor, 4) : 0;
    if (cursor.overrun || size > tl_cursor_get_remaining(&cursor) || head > size || tail > size)
        return false;

    size_t start = share.start + share.size - size;
    bool is_wrapped = tail > head || (tail == head && n_free == 0 && !has_slack);
    size_t first_end = is_wrapped ? size - MIN(slack, size - tail) : head;
    pieces[0] = (Piece){ start + tail, first_end - tail };
    pieces[1] = (Piece){ start, is_wrapped ? head : 0 };
    return true;
}

bool tl_psf_ring_is_empty(const TlPsfRing *self)
{
    for (size_t core = 0; core < self->header->n_cores; core++) {
        Piece pieces[2];
        if (!find_pieces(self, get_share(self, core), pieces) || pieces[0].size + pieces[1].size > 0)
            return false;
    }
    return true;
}

static void read_pieces(const TlPsfRing *self, const Piece pieces[2], TlPsfRecordFunc func, void *data)
{
    /* In format 10 a record can straddle the end of the ring. */
    g_autoptr(GByteArray) joined = g_byte_array_new();
    for (int i = 0; i < 2; i++)
        g_byte_array_append(joined, self->data + pieces[i].start, pieces[i].size);

    bool is_overwritten = pieces[0].start != pieces[1].start; /* the oldest record is no longer at the ring's start */
    TlCursor cursor = { .data = joined->data, .size = joined->len, .big_endian = self->header->big_endian };
    for (int next = -1; tl_cursor_get_remaining(&cursor) > 0;) {
        TlPsfRecord record;
        record.offset =
            self->offset + (cursor.offset < pieces[0].size ? pieces[0].start + cursor.offset
                                                           : pieces[1].start + cursor.offset - pieces[0].size);
        if (!tl_psf_record_read(&record, self->header, &cursor)) {
            tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(record.offset),
                             _("A ring buffer holds a broken event, and is read only up to there. Halt the target "
                               "before you copy its memory."));
            return;
        }
        record.follows_gap = (record.core << 16 | record.counter) != next;
        record.follows_damage = next < 0 && is_overwritten;
        next = record.core << 16 | (int)((record.counter + 1U) & tl_psf_get_counter_mask(self->header));
        func(&record, data);
    }
}

void tl_psf_ring_read(const TlPsfRing *self, TlPsfRecordFunc func, void *data)
{
    size_t word_size = self->header->word_size;
    size_t total_size = get_total_size(self);
    if (memcmp(self->data + word_size + total_size, TL_PERCEPIO_END_MARKER, TL_PSF_RING_MARKER_SIZE) != 0)
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(self->offset + word_size + total_size),
                         _("The dump lacks its end marker, so its events may be wrong. Copy the memory again."));

    for (size_t core = 0; core < self->header->n_cores; core++) {
        Piece share = get_share(self, core);
        Piece pieces[2];
        if (find_pieces(self, share, pieces))
            read_pieces(self, pieces, func, data);
        else
            tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(self->offset + share.start),
                             _("A core’s ring buffer is damaged, and is left out. Copy the memory again."));
    }
}

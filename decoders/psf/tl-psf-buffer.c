/* The RingBuffer stream port in a target's memory. Its size follows from its header and the word after its table. */
#include "tl-psf-buffer.h"

#include "tl-percepio-buffer.h"
#include "tl-psf-ring.h"

enum {
    MOST_HEADER_SIZE = 96, /* without the table */
};

static TlPsfHeaderResult read_header(TlPsfHeader *header, const GByteArray *file)
{
    const uint8_t *data = file->data + TL_PSF_RING_MARKER_SIZE;
    size_t size = file->len - TL_PSF_RING_MARKER_SIZE;
    return tl_percepio_starts_psf(data, size) ? tl_psf_header_read(header, data, size, NULL) : TL_PSF_HEADER_REFUSED;
}

static TlPsfRing get_ring(const TlPsfHeader *header, const GByteArray *file)
{
    size_t offset = TL_PSF_RING_MARKER_SIZE + header->size;
    return (TlPsfRing){ .header = header, .data = file->data + offset, .size = file->len - offset };
}

static TlBufferResult copy(TlTargetMemory *memory, uint64_t address, uint64_t size G_GNUC_UNUSED, GByteArray *file)
{
    TlPsfHeader header;
    if (!memory->read(memory, address, TL_PSF_RING_MARKER_SIZE + MOST_HEADER_SIZE, file))
        return TL_BUFFER_UNREADABLE;
    if (read_header(&header, file) == TL_PSF_HEADER_REFUSED)
        return TL_BUFFER_ABSENT;

    const TlPsfTable *table = &header.tables[0];
    size_t table_size = table->n_slots * tl_psf_header_get_slot_size(&header, table);
    size_t lead_size = TL_PSF_RING_MARKER_SIZE + table->offset + table_size + header.word_size;
    if (lead_size > file->len && !memory->read(memory, address + file->len, lead_size - file->len, file))
        return TL_BUFFER_UNREADABLE;
    if (read_header(&header, file) != TL_PSF_HEADER_READ)
        return TL_BUFFER_ABSENT;

    TlPsfRing ring = get_ring(&header, file);
    uint64_t whole_size = TL_PSF_RING_MARKER_SIZE + header.size + tl_psf_ring_get_needed_size(&ring);
    TlBufferResult result = tl_percepio_copy_rest(memory, address, whole_size, file);
    ring = get_ring(&header, file);
    return result == TL_BUFFER_COPIED && tl_psf_ring_is_empty(&ring) ? TL_BUFFER_EMPTY : result;
}

const TlBufferFormat tl_psf_buffer_format = {
    .symbol = TL_PERCEPIO_BUFFER_SYMBOL,
    .is_pointer = true,
    .most_lead = 4, /* from release 4.8, a reserved word */
    .signature = TL_PERCEPIO_RING_MARKER,
    .signature_size = TL_PSF_RING_MARKER_SIZE,
    .copy = copy,
};

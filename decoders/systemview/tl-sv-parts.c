/* Preambles are described in tl-sv-seam.h, and marks in tl-sv-marks.h. */
#include "tl-sv-parts.h"

#include "tl-sv-marks.h"
#include "tl-sv-seam.h"

enum {
    MOST_MARK_SIZE = 96,
};

/* How a file with a preamble begins. */
typedef struct {
    TlSvMark mark;
    TlSvSeam seam;
    size_t seam_size;
} Start;

static bool read_start(Start *self, GBytes *head)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(head, &size);
    self->mark = tl_sv_mark_find(data, MIN(size, MOST_MARK_SIZE), false);
    return self->mark.kind == TL_SV_START_MARK && self->mark.offset == 0 &&
           tl_sv_seam_read(&self->seam, data + self->mark.size, size - self->mark.size, &self->seam_size) ==
               TL_SV_SOUND;
}

static bool read_preamble(GBytes *head, TlPreamble *preamble)
{
    Start start;
    if (!read_start(&start, head))
        return true;
    size_t size = start.mark.size + start.seam_size + start.seam.body_size;
    if (size > g_bytes_get_size(head))
        return false;
    *preamble = (TlPreamble){ size, start.seam.has_label };
    memcpy(preamble->label, start.seam.label, TL_PART_LABEL_SIZE);
    return true;
}

static GBytes *set_label(GBytes *preamble, const uint8_t *label)
{
    Start start;
    if (!read_start(&start, preamble))
        return g_bytes_ref(preamble);
    size_t size;
    const uint8_t *data = g_bytes_get_data(preamble, &size);
    size_t body_offset = start.mark.size + start.seam_size;
    start.seam.has_label = true;
    memcpy(start.seam.label, label, TL_PART_LABEL_SIZE);
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), data, start.mark.size);
    tl_sv_seam_append(&start.seam, bytes);
    return g_byte_array_free_to_bytes(g_byte_array_append(bytes, data + body_offset, size - body_offset));
}

/* A file lacks its label only if the capture was killed while it changed files. */
static TlSequel compare(GBytes *earlier_head, GBytes *earlier_tail, GBytes *later_head)
{
    Start later;
    if (!read_start(&later, later_head))
        return TL_SEQUEL_NONE;
    size_t size;
    const uint8_t *tail = g_bytes_get_data(earlier_tail, &size);
    size_t tail_size = later.seam.tail_size;
    if (size > 0 && size >= tail_size &&
        tl_sv_seam_hash_tail(tail + size - tail_size, tail_size) == later.seam.tail_hash)
        return TL_SEQUEL_NEXT;
    const uint8_t *head = g_bytes_get_data(earlier_head, &size);
    TlSvMark earlier = size > 0 ? tl_sv_mark_find_start(head, size, 0) : (TlSvMark){ TL_SV_NO_MARK };
    return earlier.kind == TL_SV_START_MARK && memcmp(&earlier.init, &later.mark.init, sizeof earlier.init) == 0
               ? TL_SEQUEL_POSSIBLE
               : TL_SEQUEL_NONE;
}

static GBytes *dup_mark(TlMark mark, GBytes *head G_GNUC_UNUSED, uint64_t size G_GNUC_UNUSED,
                        uint8_t last_byte G_GNUC_UNUSED)
{
    return tl_sv_mark_dup(mark);
}

const TlPartFormat tl_sv_part_format = { read_preamble, set_label, compare, dup_mark };

/* Preambles are described in tl-sv-seam.h, and marks in tl-sv-marks.h. */
#include "tl-sv-parts.h"

#include "tl-sv-marks.h"
#include "tl-sv-seam.h"

#define NOTES_PREFIX "Tracelane=notes "

enum {
    NOTES_PREFIX_SIZE = sizeof NOTES_PREFIX - 1,
    NOTES_PER_PACKET = 96, /* characters */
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

/* Returns the offset after them. A packet is its code, the length of its text, that text, and a time step of 0. */
static size_t take_notes(const Start *start, GBytes *head, GString *notes)
{
    size_t size, at = start->mark.size + start->seam_size;
    const uint8_t *data = g_bytes_get_data(head, &size);
    size = MIN(size, at + start->seam.body_size);
    for (; at + 2 < size && data[at] == TL_SV_DESCRIPTION && data[at + 1] > NOTES_PREFIX_SIZE &&
           at + 3 + data[at + 1] <= size && memcmp(data + at + 2, NOTES_PREFIX, NOTES_PREFIX_SIZE) == 0;
         at += 3 + data[at + 1])
        g_string_append_len(notes, (const char *)data + at + 2 + NOTES_PREFIX_SIZE, data[at + 1] - NOTES_PREFIX_SIZE);
    return at;
}

static void read_notes(GBytes *head, GString *notes)
{
    Start start;
    if (read_start(&start, head))
        take_notes(&start, head, notes);
}

static GBytes *set_notes(GBytes *preamble, const char *notes)
{
    Start start;
    if (!read_start(&start, preamble))
        return g_bytes_ref(preamble);
    g_autoptr(GByteArray) body = g_byte_array_new();
    for (size_t at = 0, length = strlen(notes); at < length; at += NOTES_PER_PACKET) {
        g_autofree char *text = g_strdup_printf(NOTES_PREFIX "%.*s", NOTES_PER_PACKET, notes + at);
        tl_sv_append_description(body, text);
    }
    g_autoptr(GString) earlier = g_string_new(NULL);
    size_t size, rest = take_notes(&start, preamble, earlier);
    const uint8_t *data = g_bytes_get_data(preamble, &size);
    start.seam.body_size = g_byte_array_append(body, data + rest, size - rest)->len;
    GByteArray *bytes = g_byte_array_append(g_byte_array_new(), data, start.mark.size);
    tl_sv_seam_append(&start.seam, bytes);
    return g_byte_array_free_to_bytes(g_byte_array_append(bytes, body->data, body->len));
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

const TlPartFormat tl_sv_part_format = { read_preamble, set_label, set_notes, read_notes, compare, dup_mark };

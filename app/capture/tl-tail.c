#include "tl-tail.h"

enum {
    SEAM_SPACING = 64 << 10,
    MOST_SIZE = 8 << 20,
    SEAM_DELAY_SIZE = 1 << 20, /* how far back a seam may lie when the decoder reports it */
};

static void clear_seam(void *seam)
{
    g_bytes_unref(((TlSeam *)seam)->preamble);
}

TlTail tl_tail_make(size_t least_size)
{
    TlTail self = { least_size, 0, g_byte_array_sized_new(1), g_array_new(FALSE, FALSE, sizeof(TlSeam)),
                    g_array_new(FALSE, FALSE, sizeof(uint64_t)) };
    g_array_set_clear_func(self.seams, clear_seam);
    g_array_append_vals(self.seams, &(TlSeam){ .time_ns = TL_TIME_MIN }, 1);
    return self;
}

void tl_tail_clear(TlTail *self)
{
    g_byte_array_unref(self->bytes);
    g_array_unref(self->seams);
    g_array_unref(self->gaps);
}

static void drop_before(TlTail *self, uint64_t offset)
{
    g_byte_array_remove_range(self->bytes, 0, offset - self->offset);
    self->offset = offset;
    while (self->seams->len > 0 && tl_tail_get_first_seam(self)->offset < offset)
        g_array_remove_index(self->seams, 0);
    while (self->gaps->len > 0 && g_array_index(self->gaps, uint64_t, 0) <= offset)
        g_array_remove_index(self->gaps, 0);
}

/* Trimming only at twice the least size keeps the cost of moving the rest linear. */
void tl_tail_append(TlTail *self, const uint8_t *data, size_t size)
{
    uint64_t offset = self->offset;
    for (guint i = 0; self->bytes->len > 2 * self->least_size && i < self->seams->len; i++)
        if (g_array_index(self->seams, TlSeam, i).offset + self->least_size <= tl_tail_get_end(self))
            offset = g_array_index(self->seams, TlSeam, i).offset;
    if (tl_tail_get_end(self) - offset > MOST_SIZE)
        offset = tl_tail_get_end(self) - SEAM_DELAY_SIZE;
    if (offset > self->offset)
        drop_before(self, offset);
    g_byte_array_append(self->bytes, data, size);
}

void tl_tail_mark_gap(TlTail *self)
{
    g_array_append_vals(self->gaps, &(uint64_t){ tl_tail_get_end(self) }, 1);
}

/* A large preamble is built less often, so that it costs no more than the events do. */
uint64_t tl_tail_get_wanted_offset(const TlTail *self)
{
    const TlSeam *last = self->seams->len > 0 ? &g_array_index(self->seams, TlSeam, self->seams->len - 1) : NULL;
    if (last == NULL || last->preamble == NULL)
        return self->offset;
    return last->offset + MAX(SEAM_SPACING, 2 * g_bytes_get_size(last->preamble));
}

void tl_tail_add_seam(TlTail *self, const TlSeam *seam)
{
    if (seam->offset < tl_tail_get_wanted_offset(self))
        return;
    g_bytes_ref(seam->preamble);
    g_array_append_vals(self->seams, seam, 1);
}

void tl_tail_forget_seams(TlTail *self)
{
    g_array_set_size(self->seams, 0);
}

bool tl_tail_play(const TlTail *self, TlIntake *intake, GError **error)
{
    TlSeam seam = *tl_tail_get_first_seam(self);
    bool is_sound = seam.preamble == NULL || tl_intake_feed(intake, g_bytes_get_data(seam.preamble, NULL),
                                                            g_bytes_get_size(seam.preamble), error);
    size_t start = seam.offset - self->offset;
    for (guint i = 0; i <= self->gaps->len; i++) {
        bool has_gap = i < self->gaps->len;
        size_t end = has_gap ? g_array_index(self->gaps, uint64_t, i) - self->offset : self->bytes->len;
        if (end <= start)
            continue;
        is_sound &= tl_intake_feed(intake, self->bytes->data + start, end - start, is_sound ? error : NULL);
        is_sound &= !has_gap || tl_intake_mark_gap(intake, is_sound ? error : NULL);
        start = end;
    }
    return is_sound;
}

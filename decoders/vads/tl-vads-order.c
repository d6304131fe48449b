#include "tl-vads-order.h"

#include "tl-vads-codes.h"

#include <glib/gi18n.h>

#define MAX_TIME_US ((uint64_t)(TL_TIME_MAX - 1) / 1000)

static GArray *new_entries(size_t n_reserved)
{
    return g_array_sized_new(FALSE, FALSE, sizeof(TlVadsEntry), n_reserved);
}

static void survey(TlVadsLog *self, size_t size, TlBuilder *builder)
{
    self->is_threaded = true;
    size_t offset = 0;
    for (; size - offset >= self->layout->size; offset += self->layout->size) {
        TlVadsRecord record;
        if (!tl_vads_layout_read(self->layout, self->data + offset, &record)) {
            if (record.kind != TL_VADS_UNUSED)
                tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_AT_BYTE(offset),
                                 _("A record is not valid, and is left out."));
        } else if (record.kind == TL_VADS_RUNTIME) {
            TlVadsRole role = tl_vads_get_code(record.kind, record.code)->role;
            self->is_distributed |= record.code >= TL_VADS_FIRST_DISTRIBUTED_CODE;
            self->is_threaded &= role != TL_VADS_SWITCH && role != TL_VADS_IDLE;
        }
    }
    if (offset < size)
        tl_builder_warn(builder, TL_AT_BYTE(offset), _("The file ends inside a record, which is left out."));
}

/* An entry's time is its stamp, until its buffer is unfolded. */
static void split_buffers(const TlVadsLog *self, size_t size, GArray **buffers)
{
    for (size_t offset = 0; size - offset >= self->layout->size; offset += self->layout->size) {
        TlVadsRecord record;
        if (tl_vads_layout_read(self->layout, self->data + offset, &record))
            g_array_append_vals(buffers[self->is_distributed ? record.node : 0],
                                &(TlVadsEntry){ record.stamp_us, offset }, 1);
    }
}

/* In a buffer that has wrapped, time goes on from the last record to the first, and falls most at the oldest. */
static size_t find_oldest(const TlVadsLayout *layout, const TlVadsEntry *entries, size_t length)
{
    if (length == 0 || tl_vads_layout_get_step(layout, entries[length - 1].time_us, entries[0].time_us) < 0)
        return 0;
    size_t oldest = 0;
    int64_t lowest_step = 0;
    for (size_t i = 1; i < length; i++) {
        int64_t step = tl_vads_layout_get_step(layout, entries[i - 1].time_us, entries[i].time_us);
        if (step < lowest_step) {
            lowest_step = step;
            oldest = i;
        }
    }
    return oldest;
}

/* Takes @buffer, and returns its entries from the oldest on, with times that never go back. */
static GArray *unfold(const TlVadsLayout *layout, GArray *buffer, bool is_cut, TlBuilder *builder)
{
    const TlVadsEntry *entries = (TlVadsEntry *)buffer->data;
    size_t oldest = find_oldest(layout, entries, buffer->len);
    if (oldest > 0)
        tl_builder_warn(builder, TL_AT_BYTE(entries[oldest].offset),
                        _("The buffer has wrapped around, so an unknown number of earlier events are lost. To keep "
                          "them, raise event_buffer_size."));
    if (oldest > 0 && is_cut)
        tl_builder_doubt(
            builder, TL_DOUBT_OMISSION, TL_AT_BYTE(entries[buffer->len - 1].offset),
            _("The file is cut short, and its buffer had wrapped around, so events are missing from the middle."));

    GArray *unfolded = new_entries(buffer->len);
    uint64_t time_us = 0, shown_us = 0;
    for (size_t i = 0; i < buffer->len; i++) {
        TlVadsEntry entry = entries[(oldest + i) % buffer->len];
        /* time_us has the same low bits as the previous stamp, so the step can be taken from it. It may fall below
         * 0. */
        time_us += i > 0 ? (uint64_t)tl_vads_layout_get_step(layout, time_us, entry.time_us) : entry.time_us;
        if (i == 0 || (int64_t)time_us > (int64_t)shown_us)
            shown_us = MIN(time_us, MAX_TIME_US);
        if (shown_us != time_us)
            tl_builder_doubt(builder, TL_DOUBT_SILENCE, TL_AT_BYTE(entry.offset),
                             _("A record’s time goes back or is too large; it is shown at the nearest possible time."));
        entry.time_us = shown_us;
        g_array_append_val(unfolded, entry);
    }
    g_array_unref(buffer);
    return unfolded;
}

/* Takes both. At equal times, those of @first come first. */
static GArray *merge(GArray *first, GArray *second)
{
    if (second->len == 0) {
        g_array_unref(second);
        return first;
    }
    GArray *merged = g_array_set_size(new_entries(0), first->len + second->len);
    const TlVadsEntry *a = (TlVadsEntry *)first->data, *b = (TlVadsEntry *)second->data;
    for (size_t i = 0, j = 0; i + j < merged->len;) {
        TlVadsEntry *next = &g_array_index(merged, TlVadsEntry, i + j);
        *next = j == second->len || (i < first->len && a[i].time_us <= b[j].time_us) ? a[i++] : b[j++];
    }
    g_array_unref(first);
    g_array_unref(second);
    return merged;
}

TlVadsLog tl_vads_log_new(const TlVadsLayout *layout, const uint8_t *data, size_t size, TlBuilder *builder)
{
    TlVadsLog self = { layout, data };
    survey(&self, size, builder);
    GArray *buffers[TL_VADS_MAX_NODES];
    for (size_t i = 0; i < TL_VADS_MAX_NODES; i++)
        buffers[i] = new_entries(0);
    split_buffers(&self, size, buffers);
    for (size_t i = 0; i < TL_VADS_MAX_NODES; i++)
        buffers[i] = unfold(layout, buffers[i], size % layout->size != 0, builder);
    for (size_t width = 1; width < TL_VADS_MAX_NODES; width *= 2)
        for (size_t i = 0; i < TL_VADS_MAX_NODES; i += 2 * width)
            buffers[i] = merge(buffers[i], buffers[i + width]);
    self.entries = buffers[0];
    return self;
}

void tl_vads_log_clear(TlVadsLog *self)
{
    g_clear_pointer(&self->entries, g_array_unref);
}

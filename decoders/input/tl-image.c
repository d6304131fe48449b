#include "tl-image.h"

#include <glib/gi18n.h>

enum {
    MAX_SIZE = 1 << 30,
    MAX_UNWRITTEN_SIZE = 48 << 20, /* of repeats and holes, for which a few characters can ask */
    OUTPUT_SIZE = 256 << 10,
};

/* Data at consecutive addresses. */
typedef struct {
    uint64_t address;
    size_t size;
    size_t source, target; /* where it is in `data`, and where it goes in `bytes` */
    TlPlace place;
} Run;

/* The zeros that stand for missing lines. */
typedef struct {
    size_t start, end; /* in `bytes` */
    TlPlace place;
} Hole;

struct TlImage {
    size_t most_hole_size;
    GByteArray *data; /* in the order of the lines */
    GArray *runs;
    uint64_t unwritten_size;

    uint8_t *bytes; /* in the order of addresses */
    size_t size;
    uint64_t address; /* of the first of them; 0 if they are of several regions */
    GArray *holes;
};

TlImage *tl_image_new(size_t most_hole_size)
{
    TlImage *self = g_new0(TlImage, 1);
    self->most_hole_size = most_hole_size;
    self->data = g_byte_array_new();
    self->runs = g_array_new(FALSE, FALSE, sizeof(Run));
    self->holes = g_array_new(FALSE, FALSE, sizeof(Hole));
    return self;
}

void tl_image_free(TlImage *self)
{
    g_clear_pointer(&self->data, g_byte_array_unref);
    g_array_unref(self->runs);
    g_array_unref(self->holes);
    g_free(self->bytes);
    g_free(self);
}

static Run *get_last_run(const TlImage *self)
{
    return self->runs->len > 0 ? &g_array_index(self->runs, Run, self->runs->len - 1) : NULL;
}

bool tl_image_add(TlImage *self, uint64_t address, const uint8_t *data, size_t size, TlPlace place, GError **error)
{
    if (self->data->len + size > MAX_SIZE)
        return tl_refuse(error, TL_DECODE_ERROR_LIMIT,
                         _("The dump holds more than 1 GiB, which is the limit. Save only the memory that holds the "
                           "trace."));
    if (size == 0 || address > UINT64_MAX - 2 * (uint64_t)MAX_SIZE) /* its end must not wrap */
        return true;
    Run *last = get_last_run(self);
    if (last != NULL && address == last->address + last->size)
        last->size += size;
    else
        g_array_append_vals(self->runs, &(Run){ address, size, self->data->len, .place = place }, 1);
    g_byte_array_append(self->data, data, size);
    return true;
}

static bool count_unwritten(TlImage *self, uint64_t size, GError **error)
{
    self->unwritten_size += MIN(size, MAX_SIZE);
    return self->unwritten_size <= MAX_UNWRITTEN_SIZE ||
           tl_refuse(error, TL_DECODE_ERROR_LIMIT,
                     _("The dump leaves out more than 48 MiB as repeated or missing lines, which is the limit. Save "
                       "only the memory that holds the trace, or save it as binary."));
}

bool tl_image_repeat(TlImage *self, size_t period, uint64_t size, GError **error)
{
    if (!count_unwritten(self, size, error))
        return false;
    Run *last = get_last_run(self);
    if (last == NULL || last->size < period)
        return true;
    size_t start = self->data->len;
    g_byte_array_set_size(self->data, start + size);
    uint8_t *data = self->data->data;
    for (size_t i = start; i < start + size; i++)
        data[i] = data[i - period];
    last->size += size;
    return true;
}

bool tl_image_is_empty(const TlImage *self)
{
    return self->runs->len == 0;
}

/* Assembling */

static int compare_addresses(const void *a, const void *b)
{
    const Run *first = a;
    const Run *second = b;
    return (first->address > second->address) - (first->address < second->address);
}

static int compare_sources(const void *a, const void *b)
{
    const Run *first = a;
    const Run *second = b;
    return (first->source > second->source) - (first->source < second->source);
}

/* Gives each run its place in the image. */
static bool place_runs(TlImage *self, GError **error)
{
    g_array_sort(self->runs, compare_addresses);
    uint64_t end_address = 0;
    for (size_t i = 0; i < self->runs->len; i++) {
        Run *run = &g_array_index(self->runs, Run, i);
        if (i > 0 && run->address > end_address && run->address - end_address <= self->most_hole_size) {
            size_t size = run->address - end_address;
            if (!count_unwritten(self, size, error))
                return false;
            g_array_append_vals(self->holes, &(Hole){ self->size, self->size + size, run->place }, 1);
            self->size += size;
        }
        run->target = self->size - (end_address - MIN(end_address, run->address));
        self->size = MAX(self->size, run->target + run->size);
        end_address = MAX(end_address, run->address + run->size);
    }
    uint64_t start_address = self->runs->len > 0 ? g_array_index(self->runs, Run, 0).address : 0;
    self->address = end_address - start_address == self->size ? start_address : 0;
    g_array_sort(self->runs, compare_sources);
    return true;
}

bool tl_image_assemble(TlImage *self, bool may_replace, GError **error)
{
    if (!place_runs(self, error))
        return false;
    g_autoptr(GByteArray) data = g_steal_pointer(&self->data);
    self->bytes = g_malloc0(self->size + 1);
    for (size_t i = 0; i < self->runs->len; i++) {
        const Run *run = &g_array_index(self->runs, Run, i);
        memcpy(self->bytes + run->target, data->data + run->source, run->size);
    }
    for (size_t i = 0; i < self->runs->len && !may_replace; i++) {
        const Run *run = &g_array_index(self->runs, Run, i);
        if (memcmp(self->bytes + run->target, data->data + run->source, run->size) != 0)
            return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                             _("The file gives different bytes for the same address: it holds two dumps, or a line is "
                               "damaged. Keep one dump in the file, or save the memory again."));
    }
    return true;
}

TlHead tl_image_get_head(const TlImage *self)
{
    return (TlHead){ self->bytes, self->size, true, true };
}

/* Decoding */

static bool feed_range(const TlImage *self, TlDecoding *decoding, void *inner, size_t start, size_t end, GError **error)
{
    for (; start < end; start += OUTPUT_SIZE)
        if (!decoding->content->feed(inner, self->bytes + start, MIN(end - start, OUTPUT_SIZE), error) ||
            !tl_decoding_keep_going(decoding, -1, error))
            return false;
    return true;
}

static bool feed_all(const TlImage *self, TlDecoding *decoding, void *inner, GError **error)
{
    size_t start = 0;
    for (size_t i = 0; i < self->holes->len; i++) {
        const Hole *hole = &g_array_index(self->holes, Hole, i);
        tl_builder_doubt(decoding->builder, TL_DOUBT_OMISSION, hole->place,
                         _("Lines of the dump are missing or damaged, and zeros stand for their bytes. Save the memory "
                           "again."));
        if (!feed_range(self, decoding, inner, start, hole->start, error))
            return false;
        decoding->content->mark_gap(inner);
        if (!feed_range(self, decoding, inner, hole->start, hole->end, error))
            return false;
        decoding->content->mark_gap(inner);
        start = hole->end;
    }
    return feed_range(self, decoding, inner, start, self->size, error) && decoding->content->finish(inner, error);
}

bool tl_image_decode(const TlImage *self, TlDecoding *decoding, GError **error)
{
    g_autoptr(GError) failure = NULL;
    decoding->dump_address = self->address;
    void *inner = decoding->content->create(decoding);
    bool is_read = feed_all(self, decoding, inner, &failure);
    decoding->content->destroy(inner);
    if (g_error_matches(failure, TL_DECODE_ERROR, TL_DECODE_ERROR_UNRECOGNIZED))
        return tl_refuse(
            error, TL_DECODE_ERROR_UNRECOGNIZED,
            _("The bytes in this dump hold no trace header and no recorder’s buffer. If it is a firmware "
              "image, run the firmware, and then save the RAM that holds the buffer, or take a snapshot."));
    if (!is_read)
        g_propagate_error(error, g_steal_pointer(&failure));
    return is_read;
}

#include "tl-target-reader.h"

enum {
    LEAST_PIECE_SIZE = 256,
    MOST_PIECE_SIZE = 32 << 10,
    PIECE_TIME_US = 200000, /* that is aimed at; probes differ in speed by a thousand times */
    LEAST_REPORTED_SIZE = 1024,
};

void tl_probe_report(const TlProbeSnapshot *request, const char *step, double fraction)
{
    if (request->progress != NULL && step != NULL)
        request->progress(step, fraction, request->progress_data);
}

bool tl_target_reader_has_given_up(const TlTargetReader *self)
{
    return self->failure != NULL && !g_error_matches(self->failure, TL_PROBE_ERROR, TL_PROBE_ERROR_TORN);
}

bool tl_target_reader_fail(const TlTargetReader *self, GError **error)
{
    g_propagate_error(error, g_error_copy(self->failure));
    return false;
}

static bool read_piece(TlTargetReader *self, uint64_t address, size_t size, GByteArray *out, GError **error)
{
    GCancellable *cancellable = self->request->cancellable;
    int64_t start_us = g_get_monotonic_time();
    if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
        !self->server_class->read(self->server, address, MIN(size, self->piece_size), out, cancellable, error))
        return false;
    int64_t took_us = g_get_monotonic_time() - start_us;
    if (took_us > 2L * PIECE_TIME_US)
        self->piece_size = MAX(self->piece_size / 2, LEAST_PIECE_SIZE);
    else if (took_us < PIECE_TIME_US && size >= self->piece_size)
        self->piece_size = MIN(self->piece_size * 2, MOST_PIECE_SIZE);
    return true;
}

/* Appends as much of the start of those bytes as is known. */
static void take_known(const TlTargetReader *self, uint64_t address, size_t size, GByteArray *out)
{
    uint64_t offset = address - self->known_address;
    if (self->known != NULL && offset < self->known->len)
        g_byte_array_append(out, self->known->data + offset, MIN(size, self->known->len - offset));
}

static bool read_all(TlTargetReader *self, uint64_t address, size_t size, GByteArray *out, GError **error)
{
    if (size > UINT64_MAX - address)
        return tl_probe_fail_to_read(error, address);
    size_t start = out->len;
    take_known(self, address, size, out);
    for (size_t done; (done = out->len - start) < size;) {
        if (size >= LEAST_REPORTED_SIZE)
            tl_probe_report(self->request, self->step, (double)done / (double)size);
        if (!read_piece(self, address + done, size - done, out, error))
            return false;
    }
    return true;
}

static bool read_memory(TlTargetMemory *memory, uint64_t address, size_t size, GByteArray *out)
{
    TlTargetReader *self = (TlTargetReader *)memory;
    if (tl_target_reader_has_given_up(self))
        return false;
    GError *failure = NULL;
    if (read_all(self, address, size, out, &failure))
        return true;
    g_clear_error(&self->failure);
    self->failure = failure;
    return false;
}

void tl_target_reader_init(TlTargetReader *self, const TlProbeSnapshot *request, void *server,
                           const TlServerClass *server_class)
{
    *self = (TlTargetReader){ { read_memory }, request, server_class, server, .piece_size = LEAST_PIECE_SIZE };
}

#include "tl-sv-seam.h"

#include "tl-time.h"

#define PREFIX "Tracelane=seam 1 "

enum {
    FIELDS_SIZE = 84,
    PREFIX_SIZE = sizeof PREFIX - 1,
    DIGITS_SIZE = FIELDS_SIZE / 3 * 4,
    PACKET_SIZE = 2 + PREFIX_SIZE + DIGITS_SIZE + 1,
};

static int64_t read_time(TlCursor *cursor)
{
    int64_t time = tl_cursor_read_int(cursor, 8);
    return CLAMP(time, 0, TL_TIME_MAX);
}

static void unpack(TlSvSeam *self, const uint8_t *fields)
{
    TlCursor cursor = { fields, FIELDS_SIZE };
    TlSvClockState *clock = &self->clock;
    self->body_size = tl_cursor_read_uint(&cursor, 4);
    clock->origin_ns = read_time(&cursor);
    clock->ticks = read_time(&cursor);
    clock->now_ns = read_time(&cursor);
    clock->n_dropped = tl_cursor_read_uint(&cursor, 4);
    clock->uptime_code = tl_cursor_read_uint(&cursor, 1);
    clock->uptime = tl_cursor_read_uint(&cursor, 8);
    clock->uptime_ns = read_time(&cursor);
    self->tail_size = tl_cursor_read_uint(&cursor, 1);
    self->tail_hash = tl_cursor_read_uint(&cursor, 4);
    self->has_label = tl_cursor_read_uint(&cursor, 1);
    memcpy(self->label, fields + cursor.offset, TL_PART_LABEL_SIZE);
}

TlSvSoundness tl_sv_seam_read(TlSvSeam *self, const uint8_t *data, size_t size, size_t *packet_size)
{
    if ((size > 0 && data[0] != TL_SV_DESCRIPTION) || (size > 1 && data[1] != PREFIX_SIZE + DIGITS_SIZE) ||
        (size > 2 && memcmp(data + 2, PREFIX, MIN(size - 2, PREFIX_SIZE)) != 0))
        return TL_SV_UNSOUND;
    if (size < PACKET_SIZE)
        return TL_SV_SHORT;
    g_autofree char *digits = g_strndup((const char *)data + 2 + PREFIX_SIZE, DIGITS_SIZE);
    size_t fields_size;
    g_autofree uint8_t *fields = g_base64_decode(digits, &fields_size);
    if (fields_size != FIELDS_SIZE || data[PACKET_SIZE - 1] != 0)
        return TL_SV_UNSOUND;
    unpack(self, fields);
    *packet_size = PACKET_SIZE;
    return TL_SV_SOUND;
}

void tl_sv_seam_append(const TlSvSeam *self, GByteArray *out)
{
    const TlSvClockState *clock = &self->clock;
    const uint64_t numbers[][2] = {
        { self->body_size, 4 },  { clock->origin_ns, 8 },   { clock->ticks, 8 },    { clock->now_ns, 8 },
        { clock->n_dropped, 4 }, { clock->uptime_code, 1 }, { clock->uptime, 8 },   { clock->uptime_ns, 8 },
        { self->tail_size, 1 },  { self->tail_hash, 4 },    { self->has_label, 1 },
    };
    uint8_t fields[FIELDS_SIZE] = { 0 };
    uint8_t *next = fields;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        next = mempcpy(next, &(uint64_t){ GUINT64_TO_LE(numbers[i][0]) }, numbers[i][1]);
    memcpy(next, self->label, TL_PART_LABEL_SIZE);
    g_autofree char *digits = g_base64_encode(fields, sizeof fields);
    g_autofree char *text = g_strconcat(PREFIX, digits, NULL);
    tl_sv_append_description(out, text);
}

/* FNV-1a. It is stored, so it must not change with a library. */
uint32_t tl_sv_seam_hash_tail(const uint8_t *data, size_t size)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ data[i]) * 16777619U;
    return hash;
}

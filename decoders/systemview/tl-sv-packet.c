#include "tl-sv-packet.h"

enum {
    LONG_STRING = 255,
    LIKELY_STRING_SIZE = 1024,
    HAS_STRING = 0x10,
};

/* How many numbers a packet without a length has, and whether a string follows them. */
static const uint8_t layouts[TL_SV_INIT] = {
    [TL_SV_OVERFLOW] = 1,
    [TL_SV_ISR_ENTER] = 1,
    [TL_SV_RUN] = 1,
    [TL_SV_READY] = 1,
    [TL_SV_BLOCK] = 2,
    [TL_SV_CREATE] = 1,
    [TL_SV_TASK_INFO] = 2 | HAS_STRING,
    [TL_SV_TIME_CYCLES] = 1,
    [TL_SV_TIME_US] = 2,
    [TL_SV_DESCRIPTION] = HAS_STRING,
    [TL_SV_MARKER_START] = 1,
    [TL_SV_MARKER_STOP] = 1,
    [TL_SV_TIMER_ENTER] = 1,
    [TL_SV_STACK_INFO] = 4,
    [TL_SV_MODULE] = 2 | HAS_STRING,
    [TL_SV_SAMPLE] = 2,
};

/* Recorders up to 3.32 send a long string's low byte first, and later ones its high byte. */
static size_t read_string_size(TlCursor *cursor)
{
    size_t size = tl_cursor_read_uint(cursor, 1);
    if (size != LONG_STRING)
        return size;
    uint16_t low_first = tl_cursor_read_uint(cursor, 2);
    uint16_t high_first = GUINT16_SWAP_LE_BE(low_first);
    return high_first <= LIKELY_STRING_SIZE ? high_first : low_first;
}

TlSlice tl_sv_read_string(TlCursor *cursor)
{
    size_t size = read_string_size(cursor);
    const char *text = (const char *)tl_cursor_take(cursor, size);
    return text != NULL ? (TlSlice){ text, strnlen(text, size) } : tl_slice("");
}

static TlSvSoundness judge_bad_number(const TlCursor *cursor)
{
    return cursor->offset == cursor->size ? TL_SV_SHORT : TL_SV_UNSOUND;
}

static uint32_t take_core_bit(TlSvPacket *self, uint32_t code, size_t code_size)
{
    uint32_t bit = code_size == 1 ? TL_SV_CORE_BIT : TL_SV_CORE_BIT << 7;
    self->core = (code & bit) != 0;
    return code & ~bit;
}

TlSvSoundness tl_sv_packet_read(TlSvPacket *self, const uint8_t *data, size_t size, bool has_core_bit)
{
    TlCursor cursor = { data, size };
    uint32_t code = tl_sv_read_number(&cursor);
    if (cursor.overrun)
        return judge_bad_number(&cursor);
    self->core = self->first = 0;
    self->code = code = has_core_bit ? take_core_bit(self, code, cursor.offset) : code;
    if (code == 0 || code == TL_SV_UNUSED || code >= TL_SV_N_CODES)
        return TL_SV_UNSOUND;

    size_t rest_size = code >= TL_SV_INIT ? tl_sv_read_number(&cursor) : 0;
    size_t start = cursor.offset;
    unsigned layout = code < TL_SV_INIT ? layouts[code] : 0;
    for (unsigned i = 0; i < (layout & ~HAS_STRING); i++) {
        uint32_t number = tl_sv_read_number(&cursor);
        self->first = i == 0 ? number : self->first;
    }
    if (cursor.overrun)
        return judge_bad_number(&cursor);
    rest_size = layout & HAS_STRING ? read_string_size(&cursor) : rest_size;
    if (rest_size > TL_SV_MAX_PAYLOAD_SIZE)
        return TL_SV_UNSOUND;
    if (tl_cursor_take(&cursor, rest_size) == NULL)
        return TL_SV_SHORT;

    self->bytes = data;
    self->payload = data + start;
    self->payload_size = cursor.offset - start;
    self->delta = tl_sv_read_number(&cursor);
    self->size = cursor.offset;
    return cursor.overrun ? judge_bad_number(&cursor) : TL_SV_SOUND;
}

bool tl_sv_init_read(TlSvInit *self, const TlSvPacket *packet)
{
    TlCursor cursor = tl_sv_packet_get_payload(packet);
    uint32_t numbers[4];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        numbers[i] = tl_sv_read_number(&cursor);
    if (cursor.overrun || numbers[3] >= 32)
        return false;
    *self = (TlSvInit){ numbers[0], numbers[1], numbers[2], numbers[3] };
    return true;
}

void tl_sv_append_number(GByteArray *out, uint32_t number)
{
    for (; number >= 0x80; number >>= 7)
        g_byte_array_append(out, &(uint8_t){ number | 0x80 }, 1);
    g_byte_array_append(out, &(uint8_t){ number }, 1);
}

void tl_sv_append_string(GByteArray *out, const char *text)
{
    size_t size = MIN(strlen(text), LIKELY_STRING_SIZE);
    if (size >= LONG_STRING)
        g_byte_array_append(out, (uint8_t[]){ LONG_STRING, size >> 8 }, 2);
    g_byte_array_append(out, &(uint8_t){ size }, 1);
    g_byte_array_append(out, (const uint8_t *)text, size);
}

void tl_sv_append_packet(GByteArray *out, uint32_t code, const uint8_t *payload, size_t size, uint32_t delta)
{
    tl_sv_append_number(out, code);
    if (code >= TL_SV_INIT)
        tl_sv_append_number(out, size);
    g_byte_array_append(out, payload, size);
    tl_sv_append_number(out, delta);
}

void tl_sv_append_zeros(GByteArray *out)
{
    g_byte_array_append(out, (uint8_t[TL_SV_N_SYNC_ZEROS]){ 0 }, TL_SV_N_SYNC_ZEROS);
}

void tl_sv_append_description(GByteArray *out, const char *text)
{
    tl_sv_append_number(out, TL_SV_DESCRIPTION);
    tl_sv_append_string(out, text);
    tl_sv_append_number(out, 0);
}

#include "tl-sv-marks.h"

#define TCP_GREETING "SEGGER SystemView"
#define UART_GREETING "SV"

enum {
    LEAST_ZEROS = 4,
    MOST_INIT_SIZE = 64,
    TCP_GREETING_SIZE = 32,
    UART_GREETING_SIZE = 4,
};

static const char *const texts[] = {
    [TL_SV_GAP_MARK] = "Tracelane=gap 1",
    [TL_SV_SILENCE_MARK] = "Tracelane=silence 1",
};

/* Zeros are common in payloads, so an `init` after fewer than all must have exactly its four numbers. */
static TlSvSoundness read_start(TlSvMark *mark, const uint8_t *data, size_t size, bool has_core_bit)
{
    TlSvPacket start, init;
    TlSvSoundness soundness = tl_sv_packet_read(&start, data, size, has_core_bit);
    if (soundness != TL_SV_SOUND)
        return soundness;
    data += start.size;
    size -= start.size;
    if ((size > 0 && (data[0] & ~(has_core_bit ? TL_SV_CORE_BIT : 0)) != TL_SV_INIT) ||
        (size > 1 && data[1] > MOST_INIT_SIZE))
        return TL_SV_UNSOUND;
    soundness = tl_sv_packet_read(&init, data, size, has_core_bit);
    if (soundness != TL_SV_SOUND)
        return soundness;
    size_t n_numbers = 0;
    for (size_t i = 0; i < init.payload_size; i++)
        n_numbers += init.payload[i] < 0x80;
    if (!tl_sv_init_read(&mark->init, &init) || (mark->n_zeros < TL_SV_N_SYNC_ZEROS && n_numbers != 4))
        return TL_SV_UNSOUND;
    mark->kind = TL_SV_START_MARK;
    mark->size = mark->n_zeros + start.size + init.size;
    return TL_SV_SOUND;
}

static TlSvSoundness read_own(TlSvMark *mark, const uint8_t *data, size_t size)
{
    for (TlSvMarkKind kind = TL_SV_GAP_MARK; kind < G_N_ELEMENTS(texts); kind++) {
        size_t length = strlen(texts[kind]);
        size_t whole_size = 2 + length + 1; /* the text's NUL is the delta */
        if (size > 1 && (data[1] != length || memcmp(data + 2, texts[kind], MIN(size, whole_size) - 2) != 0))
            continue;
        if (size < whole_size)
            return TL_SV_SHORT;
        mark->kind = kind;
        mark->size = mark->n_zeros + whole_size;
        return TL_SV_SOUND;
    }
    return TL_SV_UNSOUND;
}

/* @data follows the zeros. */
static TlSvSoundness read_mark(TlSvMark *mark, const uint8_t *data, size_t size, bool has_core_bit)
{
    if (size == 0)
        return TL_SV_SHORT;
    if (mark->n_zeros < LEAST_ZEROS)
        return TL_SV_UNSOUND;
    if (data[0] == TL_SV_START || (has_core_bit && data[0] == (TL_SV_START | TL_SV_CORE_BIT)))
        return read_start(mark, data, size, has_core_bit);
    return data[0] == TL_SV_DESCRIPTION ? read_own(mark, data, size) : TL_SV_UNSOUND;
}

/* Any run of zeros that is long enough has one at every fourth byte; a shorter one matters only at the end. */
TlSvMark tl_sv_mark_find(const uint8_t *data, size_t size, bool has_core_bit)
{
    for (size_t at = 0; at < size; at = at + 1 < size ? MIN(at + LEAST_ZEROS, size - 1) : size) {
        if (data[at] != 0)
            continue;
        size_t start = at;
        while (start > 0 && data[start - 1] == 0)
            start--;
        while (at < size && data[at] == 0)
            at++;
        TlSvMark mark = { .n_zeros = MIN(at - start, TL_SV_N_SYNC_ZEROS) };
        mark.offset = at - mark.n_zeros;
        if (read_mark(&mark, data + at, size - at, has_core_bit) != TL_SV_UNSOUND)
            return mark;
    }
    return (TlSvMark){ TL_SV_NO_MARK, size };
}

TlSvMark tl_sv_mark_find_start(const uint8_t *data, size_t size, size_t least_zeros)
{
    for (size_t at = 0;;) {
        TlSvMark mark = tl_sv_mark_find(data + at, size - at, true);
        mark.offset += at;
        if (mark.kind == TL_SV_NO_MARK || (mark.kind == TL_SV_START_MARK && mark.n_zeros >= least_zeros))
            return mark;
        at = mark.offset + mark.size;
    }
}

GBytes *tl_sv_mark_dup(TlMark mark)
{
    GByteArray *bytes = g_byte_array_new();
    if (mark != TL_MARK_CAPTURE) { /* a stream is always read in the order of its bytes */
        tl_sv_append_zeros(bytes);
        tl_sv_append_description(bytes, texts[mark == TL_MARK_GAP ? TL_SV_GAP_MARK : TL_SV_SILENCE_MARK]);
    }
    return g_byte_array_free_to_bytes(bytes);
}

static bool may_begin_with(const uint8_t *data, size_t size, const char *text)
{
    return memcmp(data, text, MIN(size, strlen(text))) == 0;
}

size_t tl_sv_skip_filler(const uint8_t *data, size_t size, bool is_last, bool *needs_more)
{
    size_t at = 0;
    *needs_more = false;
    while (at < size) {
        size_t left = size - at;
        size_t step = data[at] == 0                                    ? 1
                      : may_begin_with(data + at, left, UART_GREETING) ? UART_GREETING_SIZE
                      : may_begin_with(data + at, left, TCP_GREETING)  ? TCP_GREETING_SIZE
                                                                       : 0;
        *needs_more = step > left && !is_last;
        if (step == 0 || *needs_more || (step > 1 && left == 1))
            break;
        at += MIN(step, left); /* a mark may have taken the greeting's padding for its own zeros */
    }
    return at;
}

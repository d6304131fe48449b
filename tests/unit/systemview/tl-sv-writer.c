#include "tl-sv-writer.h"

TlSvWriter tl_sv_writer_new(void)
{
    return (TlSvWriter){ g_byte_array_new(), 1000000000 };
}

void tl_sv_writer_clear(TlSvWriter *self)
{
    g_byte_array_unref(self->bytes);
}

void tl_sv_write_text(TlSvWriter *self, const char *text)
{
    g_byte_array_append(self->bytes, (const uint8_t *)text, strlen(text));
}

static void put_number(GByteArray *out, uint32_t number)
{
    do
        g_byte_array_append(out, &(uint8_t){ number % 128 + (number >= 128 ? 128 : 0) }, 1);
    while ((number /= 128) > 0);
}

static void put_string(GByteArray *out, const char *text)
{
    if (text == NULL)
        return;
    g_assert(strlen(text) < 255);
    g_byte_array_append(out, &(uint8_t){ strlen(text) }, 1);
    g_byte_array_append(out, (const uint8_t *)text, strlen(text));
}

void tl_sv_write_packet(TlSvWriter *self, int64_t ticks, unsigned code, const char *text, const int64_t *words,
                        size_t n_words)
{
    g_autoptr(GByteArray) payload = g_byte_array_new();
    put_string(payload, code == SV_PRINT ? text : NULL);
    for (size_t i = 0; i < n_words; i++)
        put_number(payload, words[i]);
    put_string(payload, code != SV_PRINT ? text : NULL);

    put_number(self->bytes, code | self->core << (code < 128 ? 6 : 13));
    if (code >= SV_INIT)
        put_number(self->bytes, payload->len);
    g_byte_array_append(self->bytes, payload->data, payload->len);
    put_number(self->bytes, ticks - self->ticks);
    self->ticks = ticks;
}

void tl_sv_write_start(TlSvWriter *self, int64_t ticks, const char *description, uint32_t uptime_us)
{
    g_byte_array_append(self->bytes, (uint8_t[10]){ 0 }, 10);
    tl_sv_write(self, ticks, SV_START);
    tl_sv_write(self, ticks, SV_INIT, self->frequency_hz, self->frequency_hz, self->base, self->shift);
    tl_sv_write_named(self, ticks, description, SV_DESCRIPTION);
    tl_sv_write(self, ticks, SV_TIME_US, uptime_us, 0);
}

TlSnapshot *tl_sv_writer_decode(const TlSvWriter *self)
{
    tl_test_assert_pieces_agree(self->bytes->data, self->bytes->len, NULL);
    return tl_test_decode_whole(self->bytes->data, self->bytes->len);
}

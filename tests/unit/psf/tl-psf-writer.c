#include "tl-psf-writer.h"

#include <inttypes.h>
#include <string.h>

enum {
    NAME_SIZE = 16,
};

TlPsfWriter tl_psf_writer_new(void)
{
    return (TlPsfWriter){
        .bytes = g_byte_array_new(),
        .version = 14,
        .kernel = TL_PSF_WRITER_FREERTOS,
        .n_cores = 1,
        .word_size = 4,
        .timer = 1,
        .frequency_hz = 1000000000,
        .tick_rate_hz = 1000,
    };
}

void tl_psf_writer_clear(TlPsfWriter *self)
{
    g_clear_pointer(&self->bytes, g_byte_array_unref);
}

void tl_psf_write_uint(TlPsfWriter *self, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = value >> 8 * (self->big_endian ? size - 1 - i : i);
        g_byte_array_append(self->bytes, &byte, 1);
    }
}

static void write_padded(TlPsfWriter *self, const char *text, size_t size)
{
    size_t length = strlen(text);
    for (size_t i = 0; i < size; i++)
        tl_psf_write_uint(self, i < length ? (uint8_t)text[i] : 0, 1);
}

static void write_platform(TlPsfWriter *self)
{
    write_padded(self, "Platform", self->version < 13 ? 8 : 0);
    tl_psf_write_uint(self, self->platform_version, 2);
    tl_psf_write_uint(self, self->platform_version >> 16, 1);
    tl_psf_write_uint(self, self->platform_version >> 24, 1);
    write_padded(self, "Platform", self->version < 13 ? 0 : 8);
}

static void write_legacy(TlPsfWriter *self, const TlPsfWriterEntry *entries, size_t n_entries)
{
    if (self->version == 9) {
        tl_psf_write_uint(self, self->n_cores, 4);
        write_platform(self);
    }
    write_padded(self, "", self->version == 9 ? 8 : self->version == 6 ? 4 : 0);
    const size_t sizes[] = { 4 + NAME_SIZE, n_entries, 8, n_entries };
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        tl_psf_write_uint(self, sizes[i], 2);
    for (size_t i = 0; i < n_entries; i++) {
        tl_psf_write_uint(self, entries[i].handle, 4);
        write_padded(self, entries[i].name, NAME_SIZE);
    }
    for (size_t i = 0; i < n_entries; i++) {
        tl_psf_write_uint(self, entries[i].handle, 4);
        tl_psf_write_uint(self, entries[i].states[0], 4);
    }
    write_padded(self, "", self->version > 4 ? 4 : 0);
}

static void write_modern(TlPsfWriter *self, const TlPsfWriterEntry *entries, size_t n_entries)
{
    tl_psf_write_uint(self, self->n_cores | (self->version == 14 ? 0x300 : 0), 4);
    tl_psf_write_uint(self, 0, 4);
    write_platform(self);
    tl_psf_write_uint(self, self->timer, 4);
    tl_psf_write_uint(self, self->version < 13 ? self->frequency_hz : self->period, 4);
    tl_psf_write_uint(self, self->version < 13 ? self->period : self->frequency_hz, self->word_size);
    tl_psf_write_uint(self, 0, 4);
    tl_psf_write_uint(self, self->tick_rate_hz, 4);
    tl_psf_write_uint(self, 0, 4);
    tl_psf_write_uint(self, self->os_tick_count, 4);
    tl_psf_write_uint(self, n_entries, self->word_size);
    tl_psf_write_uint(self, NAME_SIZE, self->word_size);
    tl_psf_write_uint(self, 3, self->word_size);
    for (size_t i = 0; i < n_entries; i++) {
        tl_psf_write_uint(self, entries[i].handle, self->word_size);
        for (size_t j = 0; j < 3; j++)
            tl_psf_write_uint(self, entries[i].states[j], self->word_size);
        tl_psf_write_uint(self, entries[i].flags, 4);
        write_padded(self, entries[i].name, NAME_SIZE);
    }
}

void tl_psf_write_header(TlPsfWriter *self, const TlPsfWriterEntry *entries)
{
    size_t n_entries = 0;
    while (entries != NULL && entries[n_entries].name != NULL)
        n_entries++;
    tl_psf_write_uint(self, 0x50534600, 4);
    tl_psf_write_uint(self, self->version, 2);
    tl_psf_write_uint(self, self->kernel, 2);
    tl_psf_write_uint(self, self->word_size == 8 ? 8 : 0, 4);
    (self->version < 10 ? write_legacy : write_modern)(self, entries, n_entries);
}

void tl_psf_write_clock(TlPsfWriter *self, uint32_t timestamp)
{
    tl_psf_write(self, timestamp, 0x02, self->frequency_hz, self->tick_rate_hz, self->timer, 0, self->period);
}

void tl_psf_write_record(TlPsfWriter *self, uint32_t timestamp, unsigned code, const char *text, const uint64_t *words,
                         size_t n_words)
{
    size_t n_text_words = text != NULL ? (strlen(text) + self->word_size - 1) / self->word_size : 0;
    unsigned counter = self->counters[self->core]++;
    assert_in_range(n_words + n_text_words, 0, 15);
    tl_psf_write_uint(self, (n_words + n_text_words) << 12 | code, 2);
    tl_psf_write_uint(self, self->n_cores > 1 ? self->core << 12 | (counter & 0xFFF) : counter, 2);
    tl_psf_write_uint(self, timestamp, 4);
    for (size_t i = 0; i < n_words; i++)
        tl_psf_write_uint(self, words[i], self->word_size);
    if (text != NULL)
        write_padded(self, text, n_text_words * self->word_size);
}

TlSnapshot *tl_psf_writer_decode(const TlPsfWriter *self)
{
    tl_test_assert_pieces_agree(self->bytes->data, self->bytes->len, NULL);
    return tl_test_decode_whole(self->bytes->data, self->bytes->len);
}

void tl_psf_writer_assert_refused(const TlPsfWriter *self, TlDecodeError code, const char *part)
{
    g_autoptr(GError) error = NULL;
    assert_null(tl_test_decode(self->bytes->data, self->bytes->len, self->bytes->len, NULL, &error));
    assert_contains(error->message, part);
    assert_true(g_error_matches(error, TL_DECODE_ERROR, code));
    tl_test_assert_pieces_agree(self->bytes->data, self->bytes->len, NULL);
}

char *tl_psf_dup_times(const TlSnapshot *snapshot)
{
    GString *out = g_string_new(NULL);
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, 0);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL;)
        g_string_append_printf(out, "%s%" PRId64, out->len > 0 ? " " : "", event->time_ns);
    return g_string_free(out, FALSE);
}

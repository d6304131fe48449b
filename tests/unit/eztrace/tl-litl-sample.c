#include "tl-litl-sample.h"

#include <string.h>

static void set(TlSample *self, size_t offset, uint64_t number, size_t size)
{
    for (size_t i = 0; i < size; i++)
        self->bytes->data[offset + (self->big_endian ? size - 1 - i : i)] = number >> 8 * i;
}

static void put(TlSample *self, uint64_t number, size_t size)
{
    g_byte_array_set_size(self->bytes, self->bytes->len + size);
    set(self, self->bytes->len - size, number, size);
}

void tl_sample_set_word(TlSample *self, size_t offset, uint64_t word)
{
    set(self, offset, word, self->word_size);
}

static size_t get_process_end(const TlSample *self, size_t n_processes)
{
    return self->header_size + n_processes * (264 + 2 * self->word_size);
}

void tl_sample_begin(TlSample *self, size_t n_processes)
{
    self->word_size = self->word_size != 0 ? self->word_size : 8;
    self->header_size = self->header_size != 0 ? self->header_size : 138;
    size_t size = get_process_end(self, n_processes);
    self->bytes = g_byte_array_new_take(g_malloc0(size), size);
    g_strlcpy((char *)self->bytes->data, "0.1.9", 8);
    g_strlcpy((char *)self->bytes->data + 8, "Linux host", 128);
    set(self, 136, n_processes, 2);
}

void tl_sample_clear(TlSample *self)
{
    g_byte_array_unref(self->bytes);
}

void tl_sample_begin_process(TlSample *self, size_t n_threads)
{
    self->base = self->bytes->len;
    self->n_threads = 0;
    tl_sample_set_word(self, get_process_end(self, ++self->n_processes) - self->word_size, self->base);
    for (size_t i = 0; i <= n_threads; i++) {
        put(self, i < n_threads ? 0x100 + i : 0, self->word_size);
        put(self, 0, self->word_size);
    }
}

void tl_sample_begin_thread(TlSample *self)
{
    tl_sample_set_word(self, self->base + (2 * self->n_threads++ + 1) * self->word_size, self->bytes->len - self->base);
}

TlSample tl_sample_new(size_t n_threads)
{
    TlSample self = { 0 };
    tl_sample_begin(&self, 1);
    tl_sample_begin_process(&self, n_threads);
    tl_sample_begin_thread(&self);
    return self;
}

static void put_head(TlSample *self, uint64_t time, uint32_t code, unsigned type, size_t size)
{
    put(self, time, self->word_size);
    put(self, code, 4);
    put(self, type, 1);
    put(self, size, type == 0 ? 1 : 4);
}

void tl_sample_add(TlSample *self, uint64_t time, uint32_t code)
{
    put_head(self, time, code, 0, 0);
}

void tl_sample_add_word(TlSample *self, uint64_t time, uint32_t code, uint64_t word)
{
    put_head(self, time, code, 0, 1);
    put(self, word, self->word_size);
}

void tl_sample_add_text(TlSample *self, uint64_t time, uint32_t code, const char *text)
{
    put_head(self, time, code, 1, strlen(text) + 2);
    g_byte_array_append(self->bytes, (const uint8_t *)text, strlen(text));
    put(self, 0, 2);
}

void tl_sample_add_values(TlSample *self, uint64_t time, uint32_t code, const char *layout, const int64_t *values)
{
    put_head(self, time, code, 2, 0);
    size_t start = self->bytes->len;
    for (size_t i = 0; layout[i] != '\0'; i++)
        put(self, values[i], layout[i] == 'i' ? 4 : layout[i] == 'l' ? 8 : self->word_size);
    set(self, start - 4, self->bytes->len - start, 4);
}

void tl_sample_end_chunk(TlSample *self, uint64_t offset)
{
    tl_sample_add_word(self, 0, END_OF_CHUNK, offset);
}

void tl_sample_next_thread(TlSample *self)
{
    tl_sample_end_chunk(self, 0);
    tl_sample_begin_thread(self);
}

TlSnapshot *tl_sample_decode(TlSample *self)
{
    tl_sample_end_chunk(self, 0);
    return tl_test_decode_whole(self->bytes->data, self->bytes->len);
}

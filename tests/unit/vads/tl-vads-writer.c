#include "tl-vads-writer.h"

#define JUNK UINT64_C(0xCDCDCDCD)

TlVadsWriter tl_vads_writer_new(const char *layout)
{
    return (TlVadsWriter){ g_byte_array_new(), layout };
}

void tl_vads_writer_clear(TlVadsWriter *self)
{
    g_byte_array_unref(self->bytes);
}

static void put(TlVadsWriter *self, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        g_byte_array_append(self->bytes, &(uint8_t){ value >> 8 * (self->layout[0] == 'b' ? size - 1 - i : i) }, 1);
}

void tl_vads_write_record(TlVadsWriter *self, uint64_t time_us, int32_t task, const uint64_t values[5])
{
    uint64_t size = g_ascii_strtoull(self->layout + 2, NULL, 10);
    put(self, values[0] >> 8, 1);
    put(self, values[0], 1);
    put(self, JUNK, size == 30 ? 0 : 2);
    put(self, self->node, 4);
    put(self, task, 4);
    put(self, JUNK, size == 56 ? 4 : 0);
    put(self, time_us, size == 56 ? 8 : 4);
    for (size_t i = 1; i <= 4; i++)
        put(self, values[i], size >= 48 ? 8 : 4);
}

TlSnapshot *tl_vads_writer_decode(const TlVadsWriter *self)
{
    g_autoptr(TlOptions) options = tl_options_new();
    assert_true(tl_options_set(options, "input-format", "vads", NULL));
    assert_true(tl_options_set(options, "layout", self->layout, NULL));
    TlSnapshot *snapshot = tl_test_decode(self->bytes->data, self->bytes->len, self->bytes->len, options, NULL);
    assert_non_null(snapshot);
    return snapshot;
}

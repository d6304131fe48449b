#include "tl-parallella-records.h"

#include "tl-cursor.h"
#include "tl-lines.h"

enum {
    TICK_OFFSET = 20, /* in the shared memory; `btf_trace_info` follows */
    RINGS_OFFSET = 40,
    RING_RECORDS = 6,
    RING_WORDS = RING_RECORDS * TL_PARALLELLA_RECORD_SIZE / 4,
    LAST_PROCESS_TYPE = 1,
    PROBED_SIZE = 256 * TL_PARALLELLA_RECORD_SIZE,
};

static TlParallellaRecord from_fields(const int64_t *fields)
{
    return (
        TlParallellaRecord){ fields[0], fields[1], fields[2], fields[3], fields[4], fields[5], fields[6], fields[7] };
}

TlParallellaRecord tl_parallella_record_unpack(const uint8_t *bytes)
{
    TlCursor cursor = { bytes, TL_PARALLELLA_RECORD_SIZE };
    int64_t fields[8];
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        fields[i] = tl_cursor_read_int(&cursor, 4);
    return from_fields(fields);
}

bool tl_parallella_record_parse(TlParallellaRecord *self, TlSlice line)
{
    int64_t numbers[9]; /* the first is the core, which the record itself tells too */
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if ((i > 0 && !tl_slice_skip(&line, " ")) || !tl_slice_take_integer(&line, &numbers[i]))
            return false;
    *self = from_fields(numbers + 1);
    return line.size == 0;
}

static bool is_below(int64_t number, int64_t limit)
{
    return number >= 0 && number < limit;
}

bool tl_parallella_record_is_valid(const TlParallellaRecord *self)
{
    return self->ticks >= 0 && is_below(self->type, TL_PARALLELLA_N_TYPES) &&
           is_below(self->event, TL_PARALLELLA_N_EVENTS) && is_below(self->source, TL_PARALLELLA_N_ENTITIES) &&
           is_below(self->target, TL_PARALLELLA_N_ENTITIES) &&
           (self->type > LAST_PROCESS_TYPE || self->source >= TL_PARALLELLA_FIRST_CORE);
}

static TlParallellaLayout detect_image(const uint8_t *data, size_t size)
{
    TlCursor cursor = { data, size };
    tl_cursor_seek(&cursor, TICK_OFFSET);
    uint64_t tick_us = tl_cursor_read_uint(&cursor, 4);
    uint64_t n_records = tl_cursor_read_uint(&cursor, 4);
    uint64_t offset_words = tl_cursor_read_uint(&cursor, 4);
    uint64_t core = tl_cursor_read_uint(&cursor, 4);
    uint64_t is_waiting = tl_cursor_read_uint(&cursor, 4);
    if (size < TL_PARALLELLA_IMAGE_SIZE || (tick_us != 100 && tick_us != 1000) || n_records > RING_RECORDS ||
        core > 1 || offset_words != core * RING_WORDS || is_waiting > 1)
        return (TlParallellaLayout){ TL_PARALLELLA_FORM_NONE };
    return (TlParallellaLayout){ TL_PARALLELLA_FORM_IMAGE, tick_us, RINGS_OFFSET + 4 * offset_words,
                                 n_records * TL_PARALLELLA_RECORD_SIZE };
}

/* Takes off the next record of that form. Returns false if the bytes are not one. */
static bool take_record(TlSlice *rest, bool is_text, TlParallellaRecord *record)
{
    if (!is_text) {
        TlSlice bytes = tl_slice_take(rest, MIN(rest->size, TL_PARALLELLA_RECORD_SIZE));
        if (bytes.size == TL_PARALLELLA_RECORD_SIZE)
            *record = tl_parallella_record_unpack((const uint8_t *)bytes.data);
        return bytes.size == TL_PARALLELLA_RECORD_SIZE;
    }
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r')
        size++;
    TlSlice line = tl_slice_take(rest, size);
    tl_slice_skip(rest, "\r");
    tl_slice_skip(rest, "\n");
    return tl_parallella_record_parse(record, tl_line_trim(line));
}

TlParallellaLayout tl_parallella_detect_layout(const uint8_t *data, size_t size)
{
    TlParallellaLayout layout = detect_image(data, size);
    if (layout.form != TL_PARALLELLA_FORM_NONE)
        return layout;
    TlSlice bytes = { (const char *)data, MIN(size, TL_PARALLELLA_IMAGE_SIZE) };
    g_autoptr(TlEncoding) encoding = tl_encoding_new(bytes.data, bytes.size);
    TlSlice text = tl_encoding_convert_stream(encoding, bytes.data, bytes.size);
    TlParallellaRecord first;
    if (take_record(&bytes, false, &first) && tl_parallella_record_is_valid(&first))
        layout.form = TL_PARALLELLA_FORM_STREAM;
    else if (take_record(&text, true, &first))
        layout.form = TL_PARALLELLA_FORM_TEXT;
    return layout;
}

/* No form has a signature, so none is ever sure: the score grows with the share of valid records. */
int tl_parallella_probe(const TlHead *head)
{
    TlParallellaLayout layout = tl_parallella_detect_layout(head->data, head->size);
    if (!head->at_start || layout.form == TL_PARALLELLA_FORM_NONE)
        return TL_MATCH_NONE;

    bool is_text = layout.form == TL_PARALLELLA_FORM_TEXT;
    TlSlice rest = { (const char *)head->data + layout.batch_offset,
                     layout.form == TL_PARALLELLA_FORM_IMAGE ? layout.batch_size : MIN(head->size, PROBED_SIZE) };
    g_autoptr(TlEncoding) encoding = tl_encoding_new(rest.data, rest.size);
    if (is_text)
        rest = tl_encoding_convert_stream(encoding, rest.data, rest.size);
    int n_records = 0;
    int n_valid = 0;
    for (TlParallellaRecord record; rest.size > 0; n_records++)
        n_valid += take_record(&rest, is_text, &record) && tl_parallella_record_is_valid(&record);
    if (n_valid == 0)
        return is_text ? TL_MATCH_NONE : TL_MATCH_WEAK;
    return TL_MATCH_WEAK + (TL_MATCH_LIKELY - TL_MATCH_WEAK) * n_valid / n_records;
}

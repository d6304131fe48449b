#include "tl-btf-cutter.h"

#include "tl-btf-header.h"

#include <inttypes.h>

#define SEAM_KEY "tracelaneSeam"
#define SEAM_VERSION "2"

enum {
    MAX_HEADER_SIZE = 4 << 20,
};

struct TlBtfCutter {
    TlDecoding *decoding;
    uint64_t offset, line_offset; /* among the bytes fed: of the next, and of the line in progress */
    uint64_t n_events;

    GString *header;
    const TlBtfScale *scale; /* outlasts its header, so it is kept apart */
    bool is_scale_given;
};

bool tl_btf_seam_read(const TlBtfMeta *meta, int64_t *shift_ns, TlBtfCounter *counter)
{
    TlSlice value = meta->value;
    TlSlice version = tl_slice_take_word(&value);
    int64_t number;
    if (!tl_slice_is(meta->key, SEAM_KEY) || !tl_slice_to_integer(tl_slice_take_word(&value), &number) || number < 0 ||
        number > TL_TIME_MAX)
        return false;
    if (tl_slice_is(version, SEAM_VERSION) ? !tl_btf_counter_parse(counter, value) : !tl_slice_is(version, "1"))
        return false;
    *shift_ns = number;
    return true;
}

TlBtfCutter *tl_btf_cutter_new(TlDecoding *decoding)
{
    const TlBtfScale *given = tl_btf_scale_get_given(decoding->options);
    TlBtfCutter *self = g_new(TlBtfCutter, 1);
    *self = (TlBtfCutter){ decoding, .header = g_string_new(NULL), given, given != NULL };
    return self;
}

void tl_btf_cutter_free(TlBtfCutter *self)
{
    g_string_free(self->header, TRUE);
    g_free(self);
}

/* Lines do not say where they began, so they are fed one at a time. */
bool tl_btf_cutter_feed(TlBtfCutter *self, TlLines *lines, const uint8_t *data, size_t size, GError **error)
{
    bool is_sound = true;
    for (size_t start = 0, end = 0; start < size; start = end) {
        bool ends_line = false;
        for (; end < size && !ends_line; end++)
            ends_line = data[end] == '\n' || data[end] == '\r';
        is_sound &= tl_lines_feed(lines, data + start, end - start, is_sound ? error : NULL);
        if (tl_lines_are_wide(lines))
            self->decoding->seams = NULL;
        self->offset += end - start;
        if (ends_line)
            self->line_offset = self->offset;
    }
    return is_sound;
}

void tl_btf_cutter_begin_header(TlBtfCutter *self)
{
    g_string_truncate(self->header, 0);
}

void tl_btf_cutter_take_meta(TlBtfCutter *self, TlSlice line, const TlBtfMeta *meta, bool is_in_header)
{
    const TlBtfScale *scale = tl_slice_is_in_any_case(meta->key, "timeScale") ? tl_btf_scale_find(meta->value) : NULL;
    if (scale != NULL && !self->is_scale_given)
        self->scale = scale;
    TlSlice key = meta->key;
    bool is_our_own = tl_slice_skip(&key, "tracelane"); /* a seam, a label or a mark */
    if (scale != NULL || is_our_own || self->decoding->seams == NULL)
        return;
    /* A flag such as "#ringOverflow true" is about the events that came with it; and boards chatter in comments. */
    bool is_known = tl_btf_header_find_key(meta->key) >= 0 || (meta->key.size > 0 && meta->key.data[0] == '-');
    if ((is_known || (meta->key.size > 0 && is_in_header)) && !tl_slice_is_in_any_case(meta->value, "true"))
        g_string_append_c(g_string_append_len(self->header, line.data, (gssize)line.size), '\n');
    if (self->header->len > MAX_HEADER_SIZE)
        self->decoding->seams = NULL;
}

static GBytes *dup_preamble(const TlBtfCutter *self, const TlBtfCounter *counter, int64_t shift_ns)
{
    GString *text = g_string_new_len(self->header->str, (gssize)self->header->len);
    if (self->scale != NULL)
        g_string_append_printf(text, "#timeScale %s\n", self->scale->word);
    g_string_append_printf(text, "#" SEAM_KEY " " SEAM_VERSION " %" PRId64, shift_ns);
    tl_btf_counter_write(counter, text);
    return g_string_free_to_bytes(g_string_append_c(text, '\n'));
}

void tl_btf_cutter_take_event(TlBtfCutter *self, const TlBtfCounter *counter, int64_t time_ns, int64_t shift_ns)
{
    const TlSeamRequest *request = self->decoding->seams;
    uint64_t offset = self->decoding->first_offset + self->line_offset;
    if (request != NULL && offset >= request->offset && self->n_events > 0 && shift_ns >= 0) {
        g_autoptr(GBytes) preamble = dup_preamble(self, counter, shift_ns);
        request->func(&(TlSeam){ offset, preamble, MIN(time_ns + shift_ns, TL_TIME_MAX), self->n_events },
                      request->data);
    }
    self->n_events++;
}

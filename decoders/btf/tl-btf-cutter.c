#include "tl-btf-cutter.h"

#include "tl-btf-header.h"
#include "tl-btf-lines.h"

#include <inttypes.h>

#define SEAM_KEY "tracelaneSeam"
#define SEAM_VERSION "2"

enum {
    MAX_HEADER_SIZE = 4 << 20,
    START_SIZE = 64, /* decides the encoding, so the lines in it come late */
};

struct TlBtfCutter {
    TlSeamRequest *request;
    TlBtfLines *lines;
    uint64_t offset, line_offset; /* of the next byte, and of the line in progress */
    bool may_cut;
    uint8_t start[START_SIZE];

    GString *header;
    const TlBtfScale *scale; /* outlasts its header, so it is kept apart */
    bool is_scale_given;
    TlBtfClock clock;
    char separator;
    bool is_in_header, is_broken;
    int64_t now_ns, shift_ns; /* as the decoder's */
    uint64_t n_events;
    char scratch[TL_BTF_MAX_UTF8_SIZE];
};

bool tl_btf_seam_read(const TlBtfMeta *meta, int64_t *shift_ns, TlBtfCounter *counter)
{
    TlBtfText value = meta->value;
    TlBtfText version = tl_btf_text_take_word(&value);
    int64_t number;
    if (!tl_btf_text_is(meta->key, SEAM_KEY) || !tl_btf_text_to_integer(tl_btf_text_take_word(&value), &number) ||
        number < 0 || number > TL_TIME_MAX)
        return false;
    if (tl_btf_text_is(version, SEAM_VERSION) ? !tl_btf_counter_parse(counter, value) : !tl_btf_text_is(version, "1"))
        return false;
    *shift_ns = number;
    return true;
}

static void begin_header(TlBtfCutter *self)
{
    self->is_in_header = true;
    self->is_broken = self->n_events > 0;
    self->clock.counter = (TlBtfCounter){ 0 };
    g_string_truncate(self->header, 0);
}

static void set_scale(TlBtfCutter *self, const TlBtfScale *scale)
{
    self->clock.exponent = scale->exponent;
    self->scale = scale;
}

static void read_meta(TlBtfCutter *self, TlBtfText line, const TlBtfMeta *meta)
{
    if (self->n_events == 0 && tl_btf_seam_read(meta, &self->shift_ns, &self->clock.counter))
        return;
    if (!self->is_in_header && tl_btf_text_is_in_any_case(meta->key, "version"))
        begin_header(self);
    const TlBtfScale *scale =
        tl_btf_text_is_in_any_case(meta->key, "timeScale") ? tl_btf_scale_find(meta->value) : NULL;
    if (scale != NULL) {
        if (!self->is_scale_given)
            set_scale(self, scale);
        return;
    }
    /* A flag such as "#ringOverflow true" is about the events that came with it; and boards chatter in comments. */
    bool is_known = tl_btf_header_find_key(meta->key) >= 0 || (meta->key.size > 0 && meta->key.data[0] == '-');
    if ((is_known || (meta->key.size > 0 && self->is_in_header)) && !tl_btf_text_is_in_any_case(meta->value, "true"))
        g_string_append_c(g_string_append_len(self->header, line.data, (gssize)line.size), '\n');
}

/* @counter is as it was before the line. */
static void cut_before(TlBtfCutter *self, const TlBtfCounter *counter, int64_t time_ns)
{
    GString *text = g_string_new_len(self->header->str, (gssize)self->header->len);
    if (self->scale != NULL)
        g_string_append_printf(text, "#timeScale %s\n", self->scale->word);
    g_string_append_printf(text, "#" SEAM_KEY " " SEAM_VERSION " %" PRId64, self->shift_ns);
    tl_btf_counter_write(counter, text);
    g_string_append_c(text, '\n');
    g_autoptr(GBytes) preamble = g_string_free_to_bytes(text);
    self->request->func(&(TlSeam){ self->line_offset, preamble, time_ns, self->n_events }, self->request->data);
}

static void read_event(TlBtfCutter *self, const TlBtfFields *fields)
{
    int64_t time_ns;
    self->separator = fields->separator;
    TlBtfCounter before = self->clock.counter;
    /* Names only tell a wrap from the next core's lines, and a board does not send one core after the other. */
    if (!tl_btf_clock_read(&self->clock, &fields->time, true, &time_ns))
        return;
    if (self->is_broken && time_ns + self->shift_ns < self->now_ns)
        self->shift_ns = MIN(self->now_ns - time_ns, TL_TIME_MAX);
    time_ns = MIN(time_ns + self->shift_ns, TL_TIME_MAX);
    if (self->may_cut && self->line_offset >= self->request->offset && self->n_events > 0 && !self->is_broken)
        cut_before(self, &before, time_ns);
    self->now_ns = self->n_events++ > 0 ? MAX(self->now_ns, time_ns) : time_ns;
    self->is_in_header = self->is_broken = false;
}

static bool read_line(const TlBtfLine *line, void *data, GError **error G_GNUC_UNUSED)
{
    TlBtfCutter *self = data;
    TlBtfMeta meta;
    TlBtfFields fields;
    if (tl_btf_meta_split(&meta, line->text))
        read_meta(self, line->text, &meta);
    else if (tl_btf_fields_split(&fields, line->text, self->separator, self->scratch) == TL_BTF_TIME_EXACT)
        read_event(self, &fields);
    return self->header->len <= MAX_HEADER_SIZE;
}

TlBtfCutter *tl_btf_cutter_new(const TlOptions *options, TlSeamRequest *request)
{
    TlBtfCutter *self = g_new0(TlBtfCutter, 1);
    self->request = request;
    self->lines = tl_btf_lines_new(read_line, self);
    self->header = g_string_new(NULL);
    const TlBtfScale *given = tl_btf_scale_get_given(options);
    self->is_scale_given = given != NULL;
    if (given != NULL)
        set_scale(self, given);
    return self;
}

void tl_btf_cutter_free(TlBtfCutter *self)
{
    tl_btf_lines_free(self->lines);
    g_string_free(self->header, TRUE);
    g_free(self);
}

/* Lines do not say where they began, so they are fed one at a time. */
bool tl_btf_cutter_feed(TlBtfCutter *self, const uint8_t *data, size_t size, bool may_cut)
{
    if (self->offset < START_SIZE)
        memcpy(self->start + self->offset, data, MIN(size, START_SIZE - self->offset));
    if (self->offset + size >= START_SIZE && tl_btf_detect_encoding(self->start, START_SIZE) != TL_BTF_ENCODING_BYTES)
        return false;
    for (size_t start = 0, end = 0; start < size; start = end) {
        bool ends_line = false;
        for (; end < size && !ends_line; end++)
            ends_line = data[end] == '\n' || data[end] == '\r';
        self->may_cut = may_cut && self->offset >= START_SIZE;
        if (!tl_btf_lines_feed(self->lines, data + start, end - start, NULL))
            return false;
        self->offset += end - start;
        if (ends_line)
            self->line_offset = self->offset;
    }
    return true;
}

void tl_btf_cutter_mark_gap(TlBtfCutter *self)
{
    tl_btf_lines_mark_gap(self->lines);
    self->is_broken = self->n_events > 0;
}

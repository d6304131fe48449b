#include "tl-btf-probe.h"

#include "tl-btf-header.h"
#include "tl-btf-terminal.h"
#include "tl-lines.h"

enum {
    MIN_LINE_SIZE = sizeof "#creator" - 1,
    MAX_LINE_SIZE = 4096,
    BPF_VERSION = 1,

    /* A binary trace can hold a few lines of text: a dump of memory has the strings of its firmware. So after more
     * control bytes than a reset leaves on a serial line, meta lines prove nothing, and it takes more events. */
    MAX_CONTROL_BYTES = 256,
    SURE_EVENTS = 3,
    SURE_EVENTS_IN_BINARY = 32,
};

typedef struct {
    const char *checked; /* control bytes are counted up to here */
    unsigned n_control_bytes;
    unsigned n_events;
    uint32_t keys; /* a bit for each */
    int score;
} Evidence;

bool tl_btf_is_bpf(const uint8_t *data, size_t size)
{
    return size >= 2 && ((data[0] == 0x9f && data[1] == 0xeb) || (data[0] == 0xeb && data[1] == 0x9f));
}

static bool follows_text(Evidence *self, TlSlice line)
{
    for (; self->checked < line.data && self->n_control_bytes <= MAX_CONTROL_BYTES; self->checked++) {
        char c = *self->checked;
        self->n_control_bytes += g_ascii_iscntrl(c) && !g_ascii_isspace(c) && c != '\033' && c != '\b';
    }
    return self->n_control_bytes <= MAX_CONTROL_BYTES;
}

/* Many kinds of file have a "#version" or a "#creator", so it takes two keys, or a time scale. */
static int weigh_meta(Evidence *self, const TlBtfMeta *meta, TlSlice line)
{
    int key = tl_btf_header_find_key(meta->key);
    TlSlice value = meta->value;
    bool is_version = tl_slice_is_in_any_case(meta->key, "version");
    bool is_scale = tl_slice_is_in_any_case(meta->key, "timeScale");
    if (key < 0 || (is_version && !tl_slice_skip(&value, "1.") && !tl_slice_skip(&value, "2.")) ||
        !follows_text(self, line))
        return TL_MATCH_NONE;
    self->keys |= 1U << key;
    if (__builtin_popcount(self->keys) >= 2 || (is_scale && tl_btf_scale_find(value) != NULL))
        return TL_MATCH_SURE;
    return is_version || is_scale ? TL_MATCH_WEAK : TL_MATCH_NONE;
}

/* Any table of seven columns has the form of events, so it takes BTF's own words too. */
static int weigh_event(Evidence *self, TlSlice line)
{
    char scratch[MAX_LINE_SIZE];
    TlBtfFields fields;
    if (tl_btf_fields_split(&fields, line, '\0', scratch) == TL_BTF_TIME_NONE ||
        tl_btf_type_find(fields.texts[TL_BTF_FIELD_TYPE]) == NULL ||
        tl_btf_verb_find(fields.texts[TL_BTF_FIELD_EVENT]) == TL_BTF_VERB_UNKNOWN)
        return TL_MATCH_NONE;
    self->n_events++;
    if (follows_text(self, line))
        return self->n_events >= SURE_EVENTS ? TL_MATCH_SURE : TL_MATCH_LIKELY;
    return self->n_events >= SURE_EVENTS_IN_BINARY ? TL_MATCH_SURE
           : self->n_events >= SURE_EVENTS         ? TL_MATCH_WEAK
                                                   : TL_MATCH_NONE;
}

static int weigh_line(Evidence *self, TlSlice line)
{
    TlBtfMeta meta;
    if (line.size > MAX_LINE_SIZE || tl_btf_terminal_strip(&line) != TL_BTF_TERMINAL_BOARD || line.size == 0)
        return TL_MATCH_NONE;
    if (tl_btf_meta_split(&meta, line))
        return weigh_meta(self, &meta, line);
    bool may_be_time = tl_is_digit(line.data[0]) || line.data[0] == '-' || line.data[0] == '"';
    return may_be_time ? weigh_event(self, line) : TL_MATCH_NONE;
}

static const char *find_or_end(const char *from, const char *end, char c)
{
    const char *found = memchr(from, c, end - from);
    return found != NULL ? found : end;
}

/* Looks only at whole lines, so that more bytes take nothing back. memchr() makes it quick on other formats. */
static int probe_text(TlSlice text, bool at_end)
{
    const char *next = text.data;
    const char *end = text.data + text.size;
    while (next < end && *next == '\0')
        next++;
    Evidence evidence = { next };
    const char *cr = find_or_end(next, end, '\r');
    const char *lf = find_or_end(next, end, '\n');
    while (evidence.score < TL_MATCH_SURE) {
        const char *stop = MIN(cr, lf);
        if (stop - next >= MIN_LINE_SIZE && (stop < end || at_end)) {
            int score = weigh_line(&evidence, tl_line_trim((TlSlice){ next, stop - next }));
            evidence.score = MAX(evidence.score, score);
        }
        if (stop == end)
            break;
        next = stop + 1;
        if (stop == cr)
            cr = find_or_end(next, end, '\r');
        else
            lf = find_or_end(next, end, '\n');
    }
    return evidence.score;
}

int tl_btf_probe(const TlHead *head)
{
    if (head->at_start && tl_btf_is_bpf(head->data, head->size))
        return head->size > 2 && head->data[2] == BPF_VERSION ? TL_MATCH_SURE : TL_MATCH_WEAK;
    g_autoptr(TlEncoding) encoding = tl_encoding_new(head->data, head->size);
    return probe_text(tl_encoding_convert_stream(encoding, head->data, head->size), head->at_end);
}

#include "tl-btf-parts.h"

#include "tl-btf-cutter.h"
#include "tl-btf-words.h"
#include "tl-encoding.h"

#define LABEL_KEY "tracelaneLabel"
#define NOTES_KEY "tracelaneNotes"
#define MARK_KEY "tracelaneMark"

enum {
    MAX_LINE_SIZE = 1024,  /* of a line that serves as evidence */
    CLOSE_STEPS = 4,       /* a seam is close if it is no longer than this many of the longest steps around it */
    MAX_COMPARED = 16,     /* of a later file's first events */
    NOTES_PER_LINE = 1000, /* characters */
};

static const char *const mark_words[] = {
    [TL_MARK_GAP] = "gap",
    [TL_MARK_SILENCE] = "silence",
    [TL_MARK_CAPTURE] = "capture",
};

bool tl_btf_mark_read(const TlBtfMeta *meta, TlMark *mark)
{
    for (*mark = 0; tl_slice_is(meta->key, MARK_KEY) && *mark < G_N_ELEMENTS(mark_words); ++*mark)
        if (tl_slice_is(meta->value, mark_words[*mark]))
            return true;
    return false;
}

static TlSlice get_text(GBytes *bytes)
{
    return (TlSlice){ g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes) };
}

static GBytes *dup_mark(TlMark mark, GBytes *head, uint64_t size, uint8_t last_byte)
{
    g_autoptr(TlEncoding) encoding = tl_encoding_new(g_bytes_get_data(head, NULL), g_bytes_get_size(head));
    bool ends_line = (last_byte == '\n' || last_byte == '\r') && !tl_encoding_is_wide(encoding);
    const char line_end[] = { mark == TL_MARK_GAP ? TL_BTF_LINE_CANCELLED : TL_BTF_LINE_UNFINISHED, '\n', '\0' };
    g_autofree char *text = g_strdup_printf("%s#" MARK_KEY " %s\n", ends_line ? "" : line_end, mark_words[mark]);
    return tl_encoding_dup_sequel(encoding, size, text);
}

/* Returns false if @text has no further whole line. */
static bool take_line(TlSlice *text, TlSlice *line)
{
    size_t size = 0;
    while (size < text->size && text->data[size] != '\n' && text->data[size] != '\r')
        size++;
    if (size == text->size)
        return false;
    *line = tl_slice_trim(tl_slice_take(text, size));
    tl_slice_skip(text, "\r");
    tl_slice_skip(text, "\n");
    return true;
}

/* How a file begins. */
typedef struct {
    TlSlice header;  /* the lines before the seam's */
    size_t seam_end; /* 0 if it has no preamble */
    TlSlice rest;
    int64_t shift_ns;
    TlBtfCounter counter;
} Start;

/* Returns false if the text ends among the first meta lines. */
static bool read_start(Start *self, GBytes *head)
{
    TlSlice text = get_text(head), rest = text, line;
    tl_slice_skip(&rest, "\xef\xbb\xbf");
    *self = (Start){ .header.data = rest.data, .rest = rest };
    for (TlBtfMeta meta; take_line(&rest, &line); self->header.size = rest.data - self->header.data) {
        if (!tl_btf_meta_split(&meta, line))
            return true;
        if (tl_btf_seam_read(&meta, &self->shift_ns, &self->counter)) {
            self->seam_end = rest.data - text.data;
            self->rest = rest;
            return true;
        }
    }
    return text.size == 0 || text.data[0] != '#';
}

static bool read_preamble(GBytes *head, TlPreamble *preamble)
{
    Start start;
    bool is_read = read_start(&start, head);
    preamble->size = start.seam_end;
    TlSlice rest = start.rest, line;
    if (start.seam_end == 0 || !take_line(&rest, &line))
        return is_read && start.seam_end == 0;
    if (!tl_slice_skip(&line, "#" LABEL_KEY " "))
        return true;
    preamble->size += rest.data - start.rest.data;
    g_autofree char *digits = g_strndup(line.data, line.size);
    size_t size;
    g_autofree uint8_t *label = g_base64_decode(digits, &size);
    preamble->has_label = size == TL_PART_LABEL_SIZE;
    if (preamble->has_label)
        memcpy(preamble->label, label, size);
    for (const char *from = rest.data; take_line(&rest, &line) && tl_slice_skip(&line, "#" NOTES_KEY " ");
         from = rest.data)
        preamble->size += rest.data - from;
    return true;
}

static GBytes *set_label(GBytes *preamble, const uint8_t *label)
{
    Start start;
    read_start(&start, preamble);
    GString *text = g_string_new_len(start.header.data, (gssize)start.seam_end);
    g_autofree char *digits = g_base64_encode(label, TL_PART_LABEL_SIZE);
    g_string_append_printf(text, "#" LABEL_KEY " %s\n", digits);
    return g_string_free_to_bytes(text);
}

static GBytes *set_notes(GBytes *preamble, const char *notes)
{
    GString *text = g_string_new_len(g_bytes_get_data(preamble, NULL), (gssize)g_bytes_get_size(preamble));
    for (size_t at = 0, size = strlen(notes); at < size; at += NOTES_PER_LINE)
        g_string_append_printf(text, "#" NOTES_KEY " %.*s\n", NOTES_PER_LINE, notes + at);
    return g_string_free_to_bytes(text);
}

static void read_notes(GBytes *head, GString *notes)
{
    Start start;
    read_start(&start, head);
    TlSlice line;
    take_line(&start.rest, &line); /* the label */
    while (take_line(&start.rest, &line) && tl_slice_skip(&line, "#" NOTES_KEY " "))
        g_string_append_len(notes, line.data, (gssize)line.size);
}

/* Evidence for files without labels */

typedef struct {
    int64_t time; /* as written, without any fraction */
    int64_t instance;
    guint subject; /* a hash of the target and what happens to it; 0 unless that numbers a job */
} Event;

static GArray *list_events(TlSlice text)
{
    GArray *events = g_array_new(FALSE, FALSE, sizeof(Event));
    char scratch[MAX_LINE_SIZE];
    TlBtfFields fields;
    for (TlSlice line; take_line(&text, &line);) {
        Event event = { 0 };
        if (line.size > sizeof scratch || tl_btf_fields_split(&fields, line, '\0', scratch) != TL_BTF_TIME_EXACT ||
            !tl_slice_take_integer(&fields.time.text, &event.time))
            continue;
        TlBtfVerb verb = tl_btf_verb_find(fields.texts[TL_BTF_FIELD_EVENT]);
        TlSlice target = fields.texts[TL_BTF_FIELD_TARGET];
        if ((verb == TL_BTF_VERB_ACTIVATE || verb == TL_BTF_VERB_START) &&
            tl_slice_to_integer(fields.texts[TL_BTF_FIELD_INSTANCE], &event.instance))
            event.subject = g_string_hash(&(GString){ (char *)target.data, target.size }) * 2 + verb;
        g_array_append_val(events, event);
    }
    return events;
}

/* By how much the first job numbers after the seam go on, of a task that counted its jobs one by one before it.
 * Returns false if there is no such task. */
static bool find_instance_step(const GArray *before, const GArray *after, int64_t *step)
{
    for (guint i = 0; i < MIN(after->len, MAX_COMPARED); i++) {
        const Event *next = &g_array_index(after, Event, i), *latest[2];
        size_t n_found = 0;
        for (guint j = before->len; next->subject != 0 && n_found < 2 && j-- > 0;)
            if (g_array_index(before, Event, j).subject == next->subject)
                latest[n_found++] = &g_array_index(before, Event, j);
        if (n_found == 2 && latest[0]->instance == latest[1]->instance + 1) {
            *step = next->instance - latest[0]->instance;
            return true;
        }
    }
    return false;
}

/* From @from to @to, if need be over the wrap of the narrowest counter that holds both. */
static int64_t get_step(int64_t from, int64_t to)
{
    static const unsigned widths[] = { 16, 24, 31, 32 };
    for (size_t i = 0; i < G_N_ELEMENTS(widths); i++) {
        int64_t period = (int64_t)1 << widths[i];
        if (from < period && from - to > period / 2 && from - to <= period)
            return to - from + period;
    }
    return to - from;
}

typedef struct {
    int64_t forwards, backwards;
} Steps;

static void note_longest_steps(Steps *longest, const GArray *events)
{
    for (guint i = 1; i < events->len; i++) {
        int64_t step = get_step(g_array_index(events, Event, i - 1).time, g_array_index(events, Event, i).time);
        *longest = (Steps){ MAX(longest->forwards, step), MAX(longest->backwards, -step) };
    }
}

/* For a seam that does not say what time came before it. Job numbers may skip, where activations were refused. */
static TlSequel judge_step(const GArray *before, const GArray *after, bool has_next_job)
{
    int64_t step = get_step(g_array_index(before, Event, before->len - 1).time, g_array_index(after, Event, 0).time);
    Steps longest = { 0 };
    note_longest_steps(&longest, before);
    note_longest_steps(&longest, after);
    if (-step / CLOSE_STEPS > longest.backwards && !(has_next_job && -step <= longest.forwards))
        return TL_SEQUEL_NONE;
    bool is_close = step / CLOSE_STEPS <= longest.forwards;
    return is_close && has_next_job ? TL_SEQUEL_NEXT : is_close || has_next_job ? TL_SEQUEL_CLOSE : TL_SEQUEL_NONE;
}

/* A preamble repeats the header's lines, but spells the time scale in its own way. */
static bool has_header(TlSlice file, TlSlice header)
{
    for (TlSlice line; take_line(&header, &line);)
        if (!tl_slice_skip(&line, "#timeScale") && memmem(file.data, file.size, line.data, line.size) == NULL)
            return false;
    return true;
}

/* From version 2 on, a seam has the first time of its run. */
static bool may_be_same_run(const Start *earlier, const Start *later)
{
    g_autoptr(GArray) events = list_events(earlier->rest);
    int64_t first =
        earlier->seam_end == 0 && events->len > 0 ? g_array_index(events, Event, 0).time : earlier->counter.first;
    return !later->counter.has_begun || later->counter.first == first;
}

static TlSequel compare(GBytes *earlier_head, GBytes *earlier_tail, GBytes *later_head)
{
    Start earlier, later;
    read_start(&earlier, earlier_head);
    read_start(&later, later_head);
    TlSlice tail = get_text(earlier_tail), cut_line;
    take_line(&tail, &cut_line);
    g_autoptr(GArray) before = list_events(tail);
    g_autoptr(GArray) after = list_events(later.rest);
    if (later.seam_end == 0 || before->len == 0 || after->len == 0)
        return TL_SEQUEL_NONE;

    int64_t last_time = g_array_index(before, Event, before->len - 1).time;
    int64_t instance_step = 1;
    bool counts_jobs = find_instance_step(before, after, &instance_step);
    bool is_whole_line = tail.data[tail.size - 1] == '\n' || tail.data[tail.size - 1] == '\r';
    const TlBtfCounter *counter = &later.counter; /* version 2 has the time of the line before the seam */
    uint64_t mask = counter->bits > 0 ? (UINT64_C(1) << counter->bits) - 1 : UINT64_MAX;
    if (counter->has_begun && (((uint64_t)counter->previous - last_time) & mask) == 0 && is_whole_line)
        return TL_SEQUEL_NEXT;
    if (!has_header(get_text(earlier_head), later.header) && !has_header(tail, later.header))
        return TL_SEQUEL_NONE;

    TlSequel by_step = !counter->has_begun && is_whole_line && instance_step > 0
                           ? judge_step(before, after, counts_jobs && instance_step == 1)
                           : TL_SEQUEL_NONE;
    if (by_step != TL_SEQUEL_NONE)
        return by_step;
    if (later.shift_ns > earlier.shift_ns) /* the board has started again */
        return TL_SEQUEL_LATER;
    return may_be_same_run(&earlier, &later) && instance_step > 0 ? TL_SEQUEL_LATER : TL_SEQUEL_POSSIBLE;
}

const TlPartFormat tl_btf_part_format = { read_preamble, set_label, set_notes, read_notes, compare, dup_mark };

/* ftrace as text, by itself or in the blocks of Android's systrace page. */
#include "tl-ftrace.h"

#include "tl-ftrace-forms.h"
#include "tl-ftrace-line.h"

#include "tl-id-table.h"
#include "tl-lines.h"

#include <glib/gi18n.h>

#define BLOCK_START "<script class=\"trace-data\""
#define BLOCK_END "</script>"

enum {
    PROBE_SIZE = 8 << 10,
    SURE_LINES = 4,
    MAX_BUFFERS = 256,
    MADE_UP_COUNT = 30624, /* in the fixed header that Perfetto puts before any trace that it converts */
};

typedef enum {
    IN_TRACE,
    IN_PAGE,
    AT_BLOCK, /* its first line tells whether it is a trace */
} Place;

/* One CPU of one instance. */
typedef struct {
    uint64_t key;
    int64_t previous_ns;
    bool has_events, has_lost;
    uint64_t n_lost;
} Stream;

/* An event on its way through the sorter. Its text follows. */
typedef struct {
    uint64_t tid, pid, n_lost;
    int64_t loss_start_ns;
    uint32_t cpu, buffer, size;
    bool is_in_interrupt, follows_loss;
} Held;

typedef struct {
    TlDecoding *decoding;
    TlFtraceInterpreter *interpreter;
    TlFtraceForms *forms;
    TlLines *lines;
    TlSorter *sorter;
    bool is_page;
    Place place;
    GHashTable *streams;
    GPtrArray *instances;
    uint32_t carried_buffer; /* trace-cmd names the instance before a loss, and then not before its event */

    bool is_overwritten, has_raw_times, lacks_flags;
    uint64_t rate_hz, n_announced, n_events;
    uint64_t skipped_line; /* the first since the last event, or 0 */

    GByteArray *latest; /* a Held, until it is clear that no further line belongs to it */
    int64_t latest_ns;
    TlFtraceRecord record;
} Text;

/* Probing */

static bool begins_with(TlSlice text, const char *start)
{
    return tl_slice_skip(&text, start);
}

static int probe_text(const TlHead *head)
{
    if (!head->at_start)
        return TL_MATCH_NONE;
    g_autoptr(TlEncoding) encoding = tl_encoding_new(head->data, head->size);
    TlSlice text = tl_encoding_convert_stream(encoding, head->data, MIN(head->size, PROBE_SIZE));
    unsigned n_events = 0;
    bool is_report = false;
    while (text.size > 0) {
        size_t size = 0;
        while (size < text.size && text.data[size] != '\n' && text.data[size] != '\r')
            size++;
        TlSlice line = tl_line_trim(tl_slice_take(&text, size));
        tl_slice_take(&text, MIN(text.size, 1));
        if (begins_with(line, "<!DOCTYPE") || begins_with(line, "<html") || begins_with(line, "<script"))
            return TL_MATCH_NONE;
        n_events += tl_ftrace_line_parse(&(TlFtraceLine){ 0 }, line);
        if (begins_with(line, "# tracer: ") || n_events == SURE_LINES)
            return TL_MATCH_SURE;
        is_report |= tl_slice_skip(&line, "cpus=") && tl_slice_to_integer(line, &(int64_t){ 0 });
    }
    return n_events > 0 || is_report ? TL_MATCH_LIKELY : TL_MATCH_NONE;
}

/* The block may lie behind megabytes of viewer. */
static int probe_page(const TlHead *head)
{
    return memmem(head->data, head->size, BLOCK_START, strlen(BLOCK_START)) != NULL ? TL_MATCH_SURE : TL_MATCH_NONE;
}

/* Events */

static void apply(int64_t time_ns, const void *item, void *data)
{
    Text *self = data;
    const Held *held = item;
    TlFtraceRecord *record = &self->record;
    if (held->follows_loss)
        tl_ftrace_interpreter_add_loss(self->interpreter, held->cpu,
                                       (TlRange){ held->loss_start_ns, MIN(time_ns, TL_TIME_MAX - 1) }, held->n_lost);
    record->time_ns = time_ns;
    record->cpu = held->cpu;
    record->buffer = held->buffer;
    record->tid = held->tid;
    record->pid = held->pid;
    record->is_in_interrupt = held->is_in_interrupt;
    tl_ftrace_forms_read(self->forms, (TlSlice){ (const char *)(held + 1), held->size }, record);
    tl_ftrace_interpreter_apply(self->interpreter, record);
}

static void release_latest(Text *self)
{
    if (self->latest->len == 0)
        return;
    ((Held *)(void *)self->latest->data)->size = self->latest->len - sizeof(Held);
    tl_sorter_push(self->sorter, 0, self->latest_ns, self->latest->data, self->latest->len);
    g_byte_array_set_size(self->latest, 0);
}

static uint32_t find_buffer(Text *self, TlSlice instance)
{
    if (instance.size == 0)
        return self->carried_buffer;
    for (guint i = 0; i < self->instances->len; i++)
        if (tl_slice_is(instance, self->instances->pdata[i]))
            return i + 1;
    if (self->instances->len < MAX_BUFFERS)
        g_ptr_array_add(self->instances, g_strndup(instance.data, instance.size));
    return self->instances->len;
}

static Stream *get_stream(Text *self, uint32_t buffer, uint32_t cpu)
{
    return tl_id_table_get(self->streams, (uint64_t)buffer * TL_MAX_CPUS + cpu, sizeof(Stream));
}

static int64_t get_time(Text *self, const TlFtraceLine *line)
{
    if (line->is_raw && !self->has_raw_times) {
        self->has_raw_times = true;
        self->rate_hz = tl_ftrace_interpreter_ask_for_rate(self->interpreter);
    }
    return line->is_raw && self->rate_hz != 0 ? tl_time_from_ticks(line->time, self->rate_hz) : line->time;
}

static void doubt_line(Text *self, uint64_t number)
{
    tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_LINE(number),
                     _("Damaged lines were skipped, and their events are missing. Save the trace again."));
}

/* Once any buffer was overwritten, each CPU may begin late, whether or not a line says so. */
static void take_event(Text *self, const TlFtraceLine *line)
{
    release_latest(self);
    if (self->skipped_line != 0 && self->n_events > 0)
        doubt_line(self, self->skipped_line);
    self->lacks_flags |= !line->has_flags;
    uint32_t buffer = find_buffer(self, line->instance);
    Stream *stream = get_stream(self, buffer, line->cpu);
    Held held = { line->tid,
                  line->pid,
                  stream->n_lost,
                  stream->previous_ns,
                  line->cpu,
                  buffer,
                  0,
                  line->is_in_interrupt,
                  stream->has_lost || (self->is_overwritten && !stream->has_events) };
    self->latest_ns = get_time(self, line);
    *stream = (Stream){ stream->key, self->latest_ns, true };
    self->carried_buffer = 0;
    self->skipped_line = 0;
    self->n_events++;
    tl_ftrace_interpreter_save_name(self->interpreter, line->tid, line->name);
    g_byte_array_append(self->latest, (const uint8_t *)&held, sizeof held);
    g_byte_array_append(self->latest, (const uint8_t *)line->body.data, line->body.size);
}

/* Other lines */

static bool take_loss(Text *self, const TlLine *line)
{
    TlSlice instance;
    uint32_t cpu;
    uint64_t n_events;
    if (!tl_ftrace_line_parse_loss(line->text, &instance, &cpu, &n_events))
        return false;
    self->carried_buffer = find_buffer(self, instance);
    Stream *stream = get_stream(self, self->carried_buffer, cpu);
    stream->has_lost = true;
    stream->n_lost += n_events;
    tl_builder_warn(self->decoding->builder, TL_AT_LINE(line->number), tl_ftrace_get_overrun_text());
    return true;
}

/* "# entries-in-buffer/entries-written: 740/6745   #P:2", or trace-cmd's "cpus=2". */
static bool take_counts(Text *self, const TlLine *line)
{
    TlSlice text = line->text;
    int64_t n_kept = 0, n_written = 0, n_cpus;
    if (tl_slice_skip(&text, "# entries-in-buffer/entries-written: ")) {
        if (!tl_slice_take_integer(&text, &n_kept) || !tl_slice_skip(&text, "/") ||
            !tl_slice_take_integer(&text, &n_written))
            return false;
        text = tl_slice_trim(text);
        tl_slice_skip(&text, "#P:");
    } else if (self->n_events > 0 || !tl_slice_skip(&text, "cpus=")) {
        return false;
    }
    n_cpus = tl_slice_to_integer(text, &n_cpus) ? CLAMP(n_cpus, 0, TL_MAX_CPUS) : 0;
    tl_ftrace_interpreter_add_cpus(self->interpreter, n_cpus);
    if (n_kept != MADE_UP_COUNT || n_written != MADE_UP_COUNT)
        self->n_announced += MAX(n_kept, 0);
    if (n_written > n_kept) {
        self->is_overwritten = true;
        for (uint32_t cpu = 0; cpu < n_cpus; cpu++) /* one that is silent for now may only begin late */
            tl_linux_add_cpu(self->interpreter->tracker, cpu);
        tl_ftrace_interpreter_count_lost(self->interpreter, n_written - n_kept);
        tl_builder_warn(self->decoding->builder, TL_AT_LINE(line->number), tl_ftrace_get_overrun_text());
    }
    return true;
}

/* A stack trace's lines begin with an arrow. */
static void take_other_line(Text *self, const TlLine *line)
{
    GByteArray *latest = self->latest;
    TlSlice text = line->text;
    bool goes_on =
        latest->len > 0 && latest->len < TL_LINE_MAX_SIZE &&
        tl_ftrace_body_is_free_text((TlSlice){ (const char *)latest->data + sizeof(Held), latest->len - sizeof(Held) });
    if (begins_with(text, "=> ") || begins_with(text, "#"))
        return;
    if (tl_ftrace_line_is_from_console(text) && !tl_ftrace_line_is_fragment(text)) {
        tl_builder_warn(self->decoding->builder, TL_AT_LINE(line->number), _("Lines that are no events were skipped."));
    } else if (self->n_events > 0 && tl_ftrace_line_is_fragment(text)) {
        doubt_line(self, line->number);
    } else if (goes_on) {
        g_byte_array_append(latest, (const uint8_t *)"\n", 1);
        g_byte_array_append(latest, (const uint8_t *)text.data, text.size);
    } else if (self->skipped_line == 0) {
        self->skipped_line = line->number;
    }
}

/* A shell's prompt may end a saved terminal. */
static void take_unended_line(Text *self, const TlLine *line)
{
    if (strchr("#$", line->text.data[line->text.size - 1]) != NULL && !tl_ftrace_line_is_fragment(line->text))
        return;
    self->n_announced -= self->n_announced > 0;
    tl_builder_warn(self->decoding->builder, TL_AT_LINE(line->number),
                    _("The last line has no end, so it may be cut short, and is left out."));
}

static void take_trace_line(Text *self, const TlLine *line)
{
    TlFtraceLine event;
    if (line->follows_hole || line->is_too_long)
        doubt_line(self, line->number);
    if (line->lacks_end)
        take_unended_line(self, line);
    else if (tl_ftrace_line_parse(&event, line->text))
        take_event(self, &event);
    else if (!take_loss(self, line) && !take_counts(self, line))
        take_other_line(self, line);
}

/* The page's other blocks are JSON, or lists of processes. */
static bool take_line(const TlLine *line, void *data, GError **error G_GNUC_UNUSED)
{
    Text *self = data;
    if (self->place == AT_BLOCK)
        self->place = line->text.data[0] == '#' ? IN_TRACE : IN_PAGE;
    if (self->is_page && self->place == IN_TRACE && begins_with(line->text, BLOCK_END))
        self->place = IN_PAGE;
    if (self->place == IN_TRACE)
        take_trace_line(self, line);
    else if (memmem(line->text.data, line->text.size, BLOCK_START, strlen(BLOCK_START)) != NULL)
        self->place = AT_BLOCK;
    return true;
}

/* The format */

static Text *create(TlDecoding *decoding, bool is_page)
{
    Text *self = g_new0(Text, 1);
    self->decoding = decoding;
    self->interpreter = tl_ftrace_interpreter_new(decoding);
    self->forms = tl_ftrace_forms_new(self->interpreter);
    self->lines = tl_lines_new(take_line, self);
    self->sorter = tl_sorter_new(&decoding->order, 0, apply, self);
    self->is_page = is_page;
    self->place = is_page ? IN_PAGE : IN_TRACE;
    self->streams = tl_id_table_new(g_free);
    self->instances = g_ptr_array_new_with_free_func(g_free);
    self->latest = g_byte_array_new();
    tl_builder_set_property(decoding->builder, "producer", _("Producer"), is_page ? "systrace" : "ftrace");
    tl_builder_set_property(decoding->builder, "clock", _("Clock"), _("The text does not name its clock."));
    return self;
}

static void *create_text(TlDecoding *decoding)
{
    return create(decoding, false);
}

static void *create_page(TlDecoding *decoding)
{
    return create(decoding, true);
}

static void destroy(void *decoder)
{
    Text *self = decoder;
    g_clear_pointer(&self->interpreter, tl_ftrace_interpreter_finish);
    tl_ftrace_forms_free(self->forms);
    tl_lines_free(self->lines);
    tl_sorter_free(self->sorter);
    g_hash_table_unref(self->streams);
    g_ptr_array_unref(self->instances);
    g_byte_array_unref(self->latest);
    g_free(self);
}

static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    return tl_lines_feed(((Text *)decoder)->lines, data, size, error);
}

static void mark_gap(void *decoder)
{
    Text *self = decoder;
    tl_lines_mark_gap(self->lines);
    tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                     _("The link was down or the recording started again, and events are missing."));
}

static void add_last_loss(void *item, void *value G_GNUC_UNUSED, void *interpreter)
{
    const Stream *stream = item;
    if (stream->has_lost)
        tl_ftrace_interpreter_add_loss(interpreter, stream->key % TL_MAX_CPUS,
                                       (TlRange){ stream->previous_ns, TL_TIME_MAX }, stream->n_lost);
}

static bool finish(void *decoder, GError **error)
{
    Text *self = decoder;
    if (!tl_lines_finish(self->lines, error))
        return false;
    release_latest(self);
    tl_sorter_flush(self->sorter);
    if (self->n_events == 0)
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("The ftrace text has no events in the usual form. Record with the tracer “nop”, some events "
                           "enabled, and the option “latency-format” off. Run “trace-cmd report” without -l, or open "
                           "the trace.dat."));
    if (self->n_events < self->n_announced)
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The text has fewer events than its header counts: it is cut short, or lines were removed. "
                           "Save all of it, after tracing is off."));
    if (self->is_page && self->place == IN_TRACE)
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The page ends inside its trace, so it is cut short. Copy all of it."));
    if (self->lacks_flags && self->interpreter->has_wakes && !self->interpreter->has_timer)
        tl_builder_warn(self->decoding->builder, TL_NOWHERE,
                        _("The text does not say which events came from an interrupt, so a thread that was only "
                          "interrupted may be named as a waker. Open the trace.dat, or the kernel’s own text."));
    g_hash_table_foreach(self->streams, add_last_loss, self->interpreter);
    g_clear_pointer(&self->interpreter, tl_ftrace_interpreter_finish);
    return true;
}

const TlFormat tl_ftrace_text_format = { "ftrace", "ftrace", probe_text, create_text, feed, finish, destroy, mark_gap };
const TlFormat tl_ftrace_html_format = { "ftrace", "ftrace", probe_page, create_page, feed, finish, destroy, mark_gap };

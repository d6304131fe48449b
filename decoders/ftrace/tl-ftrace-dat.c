/* trace.dat: merges the pages of all CPUs and instances by time. */
#include "tl-ftrace.h"

#include "tl-ftrace-layouts.h"
#include "tl-ftrace-pages.h"

#include <glib/gi18n.h>

enum {
    EVENTS_PER_STEP = 4096,
    MOST_CHUNK_SIZE = 16 << 20,
    MOST_HELD_SIZE = 1 << 30, /* by the chunks of all streams together */
    FREE_UNPACKED_SIZE = 256 << 20,
    MOST_PACKING_RATIO = 200,
};

typedef struct {
    TlFtracePages pages;
    int64_t previous_ns;
} Stream;

typedef struct {
    TlDecoding *decoding;
    TlFtraceContainer *container;
    TlFtraceInterpreter *interpreter;
    TlFtraceLayouts *layouts;
    Stream *streams;
    uint64_t rate_hz;             /* 0 if the clock counts nanoseconds, or is taken to */
    bool lacks_mark[TL_MAX_CPUS]; /* its statistics count overwritten events, and no page has told where */
    TlFtraceRecord record;
} Dat;

static int probe(const TlHead *head)
{
    TlSlice start = { (const char *)head->data, head->size };
    return head->at_start && tl_slice_skip(&start, TL_FTRACE_MAGIC) ? TL_MATCH_SURE : TL_MATCH_NONE;
}

/* What the header says */

static void read_clocks(Dat *self)
{
    static const char *const timed[] = {
        "local", "global", "perf", "mono", "mono_raw", "boot", "tai", "tsc2nsec", NULL
    };
    const GPtrArray *clocks = self->container->clocks;
    TlBuilder *builder = self->decoding->builder;
    const char *name = clocks->len > 0 ? clocks->pdata[0] : "local";
    if (!g_strv_contains(timed, name) && self->container->multiplier == 0)
        self->rate_hz = tl_ftrace_interpreter_ask_for_rate(self->interpreter);
    if (clocks->len > 1)
        tl_builder_doubt(builder, TL_DOUBT_ORDER, TL_NOWHERE,
                         _("The instances of this trace have different clocks, so the order of their events is not "
                           "known. Record them with one clock."));
    tl_builder_set_property(builder, "clock", _("Clock"), name);
}

/* The uname is "SYSTEM HOST RELEASE MACHINE". */
static void describe(Dat *self)
{
    const TlFtraceContainer *container = self->container;
    TlBuilder *builder = self->decoding->builder;
    const char *version = container->recorder != NULL ? container->recorder : "";
    g_autofree char *producer = g_strchomp(g_strdup_printf("trace-cmd %.*s", (int)strcspn(version, " "), version));
    g_autofree char *encoding = g_strdup_printf(_("trace.dat, version %u"), container->version);
    tl_builder_set_property(builder, "producer", _("Producer"), producer);
    read_clocks(self);
    tl_builder_set_property(builder, "encoding", _("Encoding"), encoding);
    g_auto(GStrv) uname = g_strsplit(container->uname != NULL ? container->uname : "", " ", 5);
    if (g_strv_length(uname) < 4)
        return;
    tl_builder_set_property(builder, "kernel", _("Kernel"), uname[2]);
    tl_builder_set_property(builder, "host", _("Host"), uname[1]);
    tl_linux_set_machine(self->interpreter->tracker, uname[3]);
}

static void read_saved_names(Dat *self)
{
    const char *list = self->container->saved_names;
    for (const char *line = list != NULL ? list : "", *end; *line != '\0'; line = end + (*end != '\0')) {
        end = strchrnul(line, '\n');
        TlSlice name = { line, end - line };
        int64_t tid;
        if (tl_slice_take_integer(&name, &tid) && tl_slice_skip(&name, " "))
            tl_ftrace_interpreter_save_name(self->interpreter, tid, name);
    }
}

static uint64_t read_count(const char *stats, const char *label)
{
    const char *found = strstr(stats, label);
    return found != NULL ? g_ascii_strtoull(found + strlen(label), NULL, 10) : 0;
}

/* A page tells where older ones were overwritten. Nothing tells where new events were dropped instead. */
static void read_stats(Dat *self)
{
    for (guint i = 0; i < self->container->stats->len; i++) {
        const char *stats = self->container->stats->pdata[i];
        uint64_t n_overwritten = read_count(stats, "\noverrun: "), n_dropped = read_count(stats, "\ndropped events: ");
        tl_ftrace_interpreter_count_lost(self->interpreter, n_overwritten);
        tl_ftrace_interpreter_count_lost(self->interpreter, n_dropped);
        if (n_dropped > 0 || read_count(stats, "\ncommit overrun: ") > 0)
            tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE, tl_ftrace_get_overrun_text());
        self->lacks_mark[read_count(stats, "CPU: ") % TL_MAX_CPUS] |= n_overwritten > 0;
    }
}

/* Merging */

static inline int64_t get_time(const Dat *self, const Stream *stream)
{
    const TlFtraceContainer *container = self->container;
    uint64_t time = stream->pages.time;
    if (G_UNLIKELY(container->multiplier != 0))
        time = (uint64_t)((unsigned __int128)time * container->multiplier >> container->shift);
    else if (G_UNLIKELY(self->rate_hz != 0))
        time = tl_time_from_ticks(time, self->rate_hz);
    return MAX((int64_t)MIN(time, TL_TIME_MAX) + container->offset_ns, 0);
}

/* @end_ns is TL_TIME_MAX after the stream's last record. */
G_GNUC_NO_INLINE static void mark_trouble(Dat *self, Stream *stream, int64_t end_ns)
{
    TlFtracePages *pages = &stream->pages;
    TlBuilder *builder = self->decoding->builder;
    if (pages->has_lost)
        tl_builder_warn(builder, TL_NOWHERE, tl_ftrace_get_overrun_text());
    if (pages->is_damaged)
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("Damaged pages or records of the trace.dat were skipped. Copy it again."));
    if (pages->is_cut && end_ns == TL_TIME_MAX)
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_AT_BYTE(self->container->file.size),
                         _("The trace.dat is cut short, so the last events of some CPUs are missing. Copy it again."));
    tl_ftrace_interpreter_add_loss(self->interpreter, pages->extent->cpu, (TlRange){ stream->previous_ns, end_ns },
                                   pages->n_lost);
    self->lacks_mark[pages->extent->cpu] &= !pages->has_lost;
    pages->has_lost = pages->is_damaged = false;
    pages->n_lost = 0;
}

static inline void take_record(Dat *self, Stream *stream, int64_t time_ns)
{
    TlFtracePages *pages = &stream->pages;
    TlFtraceRecord *record = &self->record;
    if (G_UNLIKELY(!tl_ftrace_layouts_read(self->layouts, pages->data, pages->size, record))) {
        pages->is_damaged = true;
        return;
    }
    if (G_UNLIKELY(pages->has_lost || pages->is_damaged))
        mark_trouble(self, stream, MIN(time_ns, TL_TIME_MAX - 1));
    record->time_ns = stream->previous_ns = time_ns;
    record->cpu = pages->extent->cpu;
    record->buffer = pages->extent->buffer;
    tl_ftrace_interpreter_apply(self->interpreter, record);
}

static bool keep_going(Dat *self, GError **error)
{
    const TlFtraceContainer *container = self->container;
    if (container->file.n_unpacked > FREE_UNPACKED_SIZE + MOST_PACKING_RATIO * container->file.size)
        return tl_refuse(error, TL_DECODE_ERROR_LIMIT,
                         _("The trace.dat unpacks to more than 200 times its size, which is the limit. Rewrite it with "
                           "“trace-cmd convert --compression none”."));
    const TlFtraceExtent *extent = self->streams[0].pages.extent;
    double fraction = (double)(self->streams[0].pages.offset - extent->offset) / (double)extent->size;
    return tl_decoding_keep_going(self->decoding, MIN(fraction, 1), error);
}

/* A tournament: each inner node holds the earlier of its two children, and the leaves follow them. Which CPU is next
 * is a matter of chance, and this has no branch on it, as a heap would. Among equal times the lower stream wins. */
typedef struct {
    int64_t time_ns;
    size_t stream;
} Entrant;

static inline void enter(Entrant *nodes, size_t n_leaves, Entrant entrant)
{
    for (size_t node = n_leaves + entrant.stream; node > 1; node /= 2) {
        nodes[node] = entrant;
        Entrant rival = nodes[node ^ 1];
        uint64_t takes_rival = -(uint64_t)(rival.time_ns - (int64_t)(node & 1) < entrant.time_ns);
        entrant.time_ns ^= (int64_t)((entrant.time_ns ^ rival.time_ns) & takes_rival);
        entrant.stream ^= (entrant.stream ^ rival.stream) & takes_rival;
    }
    nodes[1] = entrant;
}

static inline Entrant advance(Dat *self, size_t index)
{
    Stream *stream = &self->streams[index];
    return (Entrant){ tl_ftrace_pages_next(&stream->pages) ? get_time(self, stream) : INT64_MAX, index };
}

static bool merge(Dat *self, guint n_streams, GError **error)
{
    size_t n_leaves = (size_t)1 << g_bit_storage(MAX(n_streams, 1) - 1);
    g_autofree Entrant *nodes = g_new(Entrant, 2 * n_leaves);
    for (size_t i = 0; i < 2 * n_leaves; i++)
        nodes[i] = (Entrant){ INT64_MAX };
    for (guint i = 0; i < n_streams; i++)
        enter(nodes, n_leaves, advance(self, i));
    for (uint64_t n_taken = 1; nodes[1].time_ns != INT64_MAX; n_taken++) {
        Entrant first = nodes[1];
        take_record(self, &self->streams[first.stream], first.time_ns);
        enter(nodes, n_leaves, advance(self, first.stream));
        if (G_UNLIKELY(n_taken % EVENTS_PER_STEP == 0) && !keep_going(self, error))
            return false;
    }
    return true;
}

static bool finish_streams(Dat *self, guint n_streams, GError **error)
{
    bool has_trouble = false;
    for (guint i = 0; i < n_streams; i++) {
        Stream *stream = &self->streams[i];
        has_trouble |= stream->pages.is_damaged || stream->pages.is_cut;
        if (stream->pages.has_lost || stream->pages.is_damaged || stream->pages.is_cut)
            mark_trouble(self, stream, TL_TIME_MAX);
    }
    if (memchr(self->lacks_mark, true, sizeof self->lacks_mark) != NULL)
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE, tl_ftrace_get_overrun_text());
    return !has_trouble || tl_builder_get_n_events(self->decoding->builder) > 0 ||
           tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                     _("The trace.dat is cut short or damaged before its first whole page of events. Copy it again."));
}

static int compare_extents(const void *a, const void *b)
{
    const TlFtraceExtent *first = a, *second = b;
    return first->cpu != second->cpu ? (int)first->cpu - (int)second->cpu : (int)first->buffer - (int)second->buffer;
}

/* Streams that share their pages would make a small file take as long as a huge one. */
static bool check_extents(const TlFtraceContainer *container, GError **error)
{
    uint64_t total_size = 0, file_size = container->file.size;
    for (guint i = 0; i < container->extents->len && total_size <= file_size; i++) {
        const TlFtraceExtent *extent = &g_array_index(container->extents, TlFtraceExtent, i);
        total_size += MIN(extent->size, file_size - MIN(extent->offset, file_size));
    }
    return total_size <= file_size ||
           tl_refuse(error, TL_DECODE_ERROR_DAMAGED, _("The trace.dat’s table of CPUs is damaged. Copy it again."));
}

static bool open_dat(TlDecoding *decoding, const char *path, GError **error)
{
    g_auto(TlFtraceContainer) container = { 0 };
    if (!tl_ftrace_container_read(&container, path, error) || !check_extents(&container, error))
        return false;
    guint n_streams = container.extents->len;
    g_autofree Stream *streams = g_new0(Stream, n_streams);
    Dat self = { decoding, &container, tl_ftrace_interpreter_new(decoding), .streams = streams };
    self.layouts = tl_ftrace_layouts_new(&container, self.interpreter);
    g_array_sort(container.extents, compare_extents);
    for (guint i = 0; i < n_streams; i++)
        tl_ftrace_pages_init(&streams[i].pages, &container.file, &g_array_index(container.extents, TlFtraceExtent, i),
                             tl_ftrace_layouts_get_word_size(self.layouts),
                             MIN(MOST_CHUNK_SIZE, MOST_HELD_SIZE / n_streams));
    self.interpreter->has_one_buffer = container.n_buffers == 1;
    describe(&self);
    tl_ftrace_interpreter_add_cpus(self.interpreter, container.n_cpus);
    for (guint i = 0; i < n_streams; i++)
        if (streams[i].pages.extent->size > 0)
            tl_linux_add_cpu(self.interpreter->tracker, streams[i].pages.extent->cpu);
    read_saved_names(&self);
    read_stats(&self);
    bool is_read = merge(&self, n_streams, error) && finish_streams(&self, n_streams, error);
    for (guint i = 0; i < n_streams; i++)
        tl_ftrace_pages_clear(&streams[i].pages);
    tl_ftrace_layouts_free(self.layouts);
    tl_ftrace_interpreter_finish(self.interpreter);
    return is_read;
}

const TlFormat tl_ftrace_dat_format = { "ftrace", "ftrace", probe, .open = open_dat };

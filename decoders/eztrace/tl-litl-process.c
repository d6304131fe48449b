#include "tl-litl-process.h"

#include "tl-litl-codes.h"

#include <glib/gi18n.h>
#include <inttypes.h>

enum {
    SCAN_BUFFER_SIZE = 4096,
    RECORDS_PER_CHECK = 1 << 16,
    LONG_SILENCE_NS = 1 << 28, /* 1/16 of a 32-bit clock’s period; a shorter silence rarely hides a wrap */
};

static void free_thread(void *data)
{
    TlLitlThread *thread = data;
    tl_litl_reader_clear(&thread->reader);
    g_free(thread);
}

TlLitlProcess *tl_litl_process_new(TlEzRun *run, TlLitlFile *file, size_t index)
{
    g_autofree char *name = g_strdup_printf("P#%u", run->processes->len);
    TlLitlProcess *self = g_new0(TlLitlProcess, 1);
    self->run = run;
    self->model = tl_ez_run_add_process(run, name);
    self->file = file;
    self->base = tl_litl_file_read_base(file, index);
    self->entries = tl_litl_file_read_table(file, self->base, run->builder);
    self->threads = g_ptr_array_new_with_free_func(free_thread);
    return self;
}

void tl_litl_process_free(TlLitlProcess *self)
{
    g_array_unref(self->entries);
    g_ptr_array_unref(self->threads);
    g_free(self);
}

static char *dup_thread_name(const char *process_name, size_t number)
{
    return g_strdup_printf("%sT#%zu", process_name, number);
}

void tl_litl_process_set_rank(TlLitlProcess *self, int64_t rank)
{
    if (self->has_rank)
        return;
    self->has_rank = true;
    g_autofree char *process_name = g_strdup_printf("P#%" PRId64, rank);
    tl_builder_set_name(self->run->builder, self->model->entity, process_name);
    for (size_t i = 0; i < self->threads->len; i++) {
        const TlLitlThread *thread = self->threads->pdata[i];
        g_autofree char *name = dup_thread_name(process_name, thread->number);
        tl_builder_set_name(self->run->builder, thread->model->task, name);
    }
}

/* A second reader of a thread, from its first record on. */
static void begin_scan(TlLitlReader *reader, const TlLitlThread *thread)
{
    const TlLitlProcess *process = thread->process;
    uint64_t start = g_array_index(process->entries, TlLitlEntry, thread->number).start;
    tl_litl_reader_init(reader, process->file, process->base, start, SCAN_BUFFER_SIZE);
}

/* Times. A word of 4 bytes holds only the low 32 bits, which wrap every 4.295 s. */

static bool has_short_times(const TlLitlProcess *self)
{
    return self->file->layout.word_size == 4;
}

/* The first time from @earliest_ns on that has those low bits. */
static int64_t unfold(int64_t earliest_ns, uint64_t low_bits)
{
    return MIN(earliest_ns + (uint32_t)(low_bits - earliest_ns), TL_TIME_MAX);
}

static int compare_low_bits(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    uint32_t first = *(const int64_t *)a;
    uint32_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

/* A thread begins soon after a call of pthread_create, so these are the anchors for the threads that follow. */
static bool gather_anchors(const TlLitlThread *thread, GTree *anchors_ns, GError **error)
{
    g_auto(TlLitlReader) reader;
    begin_scan(&reader, thread);
    int64_t time_ns = thread->own_time_ns;
    for (uint64_t n = 1; tl_litl_reader_next(&reader); n++) {
        time_ns = unfold(time_ns, reader.record.time);
        if (reader.record.code == TL_LITL_CODE_CREATE_THREAD)
            g_tree_insert(anchors_ns, g_memdup2(&time_ns, sizeof time_ns), NULL);
        if (n % RECORDS_PER_CHECK == 0 && !tl_decoding_keep_going(thread->process->run->decoding, -1, error))
            return false;
    }
    return true;
}

static int64_t find_first_time(const TlLitlProcess *self, GTree *anchors_ns, uint64_t stored)
{
    int64_t time_ns = (int64_t)MIN(stored, TL_TIME_MAX);
    if (!has_short_times(self) || self->threads->len == 0)
        return time_ns;
    if (g_tree_nnodes(anchors_ns) == 0)
        return unfold(((const TlLitlThread *)self->threads->pdata[self->threads->len - 1])->own_time_ns, stored);

    GTreeNode *after = g_tree_upper_bound(anchors_ns, &time_ns);
    GTreeNode *nearest = after != NULL ? g_tree_node_previous(after) : NULL;
    return unfold(*(const int64_t *)g_tree_node_key(nearest != NULL ? nearest : g_tree_node_last(anchors_ns)), stored);
}

static void accept_record(TlLitlThread *self, int64_t own_time_ns)
{
    self->own_time_ns = own_time_ns;
    self->time_ns = MIN(own_time_ns + tl_ez_run_get_shift(self->process->run, self->process->model), TL_TIME_MAX);
    self->has_end |= self->reader.record.code == TL_LITL_CODE_END_THREAD;
}

/* Lives */

static void warn_of_damage(const TlLitlProcess *self, const TlLitlReader *reader)
{
    if (reader->damage != NULL)
        tl_builder_doubt(self->run->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(reader->position), reader->damage);
}

static const TlLitlThread *find_main_thread(const TlLitlProcess *self)
{
    const TlLitlThread *first = self->threads->len > 0 ? self->threads->pdata[0] : NULL;
    return first != NULL && first->number == 0 ? first : NULL;
}

static bool will_main_thread_end(TlLitlProcess *self)
{
    const TlLitlThread *thread = find_main_thread(self);
    if (thread != NULL && !thread->has_end && self->main_end == TL_LITL_END_NOT_SOUGHT) {
        g_auto(TlLitlReader) reader;
        begin_scan(&reader, thread);
        self->main_end = TL_LITL_END_MISSING;
        while (self->main_end == TL_LITL_END_MISSING && tl_litl_reader_next(&reader) &&
               !g_cancellable_is_cancelled(self->run->decoding->cancellable))
            if (reader.record.code == TL_LITL_CODE_END_THREAD)
                self->main_end = TL_LITL_END_FOUND;
    }
    return thread != NULL && (thread->has_end || self->main_end == TL_LITL_END_FOUND);
}

static void end_process(TlLitlProcess *self, int64_t time_ns)
{
    for (size_t i = 0; i < self->threads->len; i++)
        tl_ez_thread_end(((TlLitlThread *)self->threads->pdata[i])->model, time_ns, false);
    const TlLitlThread *thread = find_main_thread(self);
    if (thread == NULL || !thread->has_end)
        tl_builder_doubt(self->run->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The recording is incomplete: the main thread has no end. A buffer filled up, the program "
                           "was killed, or the file is cut short."));
}

static void end_thread(TlLitlThread *self)
{
    TlLitlProcess *process = self->process;
    warn_of_damage(process, &self->reader);
    tl_litl_reader_clear(&self->reader);

    /* A thread that was still inside a call when its process ended properly hung there until then. */
    bool hangs =
        self->reader.damage == NULL && !self->has_end && self->model->depth > 0 && will_main_thread_end(process);
    if (!hangs)
        tl_ez_thread_end(self->model, self->time_ns, self->has_end);
    if (--process->n_unfinished == 0)
        end_process(process, self->time_ns);
}

bool tl_litl_thread_advance(TlLitlThread *self)
{
    if (!tl_litl_reader_next(&self->reader)) {
        end_thread(self);
        return false;
    }
    const TlLitlRecord *record = &self->reader.record;
    int64_t time_ns = has_short_times(self->process) ? unfold(self->own_time_ns, record->time)
                                                     : (int64_t)MIN(record->time, TL_TIME_MAX);
    if (time_ns < self->own_time_ns)
        tl_builder_doubt(
            self->process->run->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(record->offset),
            _("A record is earlier than the one before it in its thread; it is shown at that one’s time."));
    if (has_short_times(self->process) && time_ns - self->own_time_ns > LONG_SILENCE_NS)
        tl_builder_doubt(self->process->run->builder, TL_DOUBT_SILENCE, TL_AT_BYTE(record->offset),
                         _("A thread’s silence may be longer than it seems, since a 32-bit program’s times wrap every "
                           "4.295 s. Record a 64-bit build."));
    accept_record(self, MAX(time_ns, self->own_time_ns));
    return true;
}

/* Returns NULL for a thread with no records. */
static TlLitlThread *start_thread(TlLitlProcess *self, size_t number, GTree *anchors_ns, size_t buffer_size)
{
    const TlLitlEntry *entry = &g_array_index(self->entries, TlLitlEntry, number);
    TlLitlReader reader;
    tl_litl_reader_init(&reader, self->file, self->base, entry->start, buffer_size);
    if (entry->start == 0 || !tl_litl_reader_next(&reader)) {
        warn_of_damage(self, &reader);
        tl_litl_reader_clear(&reader);
        return NULL;
    }

    g_autofree char *name = dup_thread_name(self->model->name, number);
    g_autofree char *id = g_strdup_printf("0x%" PRIx64, entry->tid);
    TlLitlThread *thread = g_new(TlLitlThread, 1);
    *thread = (TlLitlThread){ self, tl_ez_run_add_thread(self->run, self->model, name, id), number, reader };
    accept_record(thread, find_first_time(self, anchors_ns, reader.record.time));
    g_ptr_array_add(self->threads, thread);
    self->n_unfinished++;
    return thread;
}

bool tl_litl_process_start(TlLitlProcess *self, size_t buffer_size, GError **error)
{
    g_autoptr(GTree) anchors_ns = g_tree_new_full(compare_low_bits, NULL, g_free, NULL);
    for (size_t number = 0; number < self->entries->len; number++) {
        const TlLitlThread *thread = start_thread(self, number, anchors_ns, buffer_size);
        bool anchors_others = thread != NULL && has_short_times(self) && number + 1 < self->entries->len;
        if ((anchors_others && !gather_anchors(thread, anchors_ns, error)) ||
            !tl_decoding_keep_going(self->run->decoding, 0, error))
            return false;
    }
    if (self->threads->len == 0)
        end_process(self, 0);
    return true;
}

#include "tl-otf2-sources.h"

#include "tl-heap.h"
#include "tl-otf2-records.h"
#include "tl-time.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <sys/stat.h>

enum {
    OPEN_CHUNKS_SIZE = 256 << 20,
    CHUNKS_PER_READER = 2, /* it keeps the one before too */
    MAX_OPEN_READERS = 256,
    BATCHED_EVENTS = 1 << 20, /* shared among all locations, within these bounds for each */
    MIN_BATCH_LENGTH = 16,
    MAX_BATCH_LENGTH = 2048,
    EVENTS_PER_CHECK = 1024,
    LAST_EVENT_OFFSET = 10, /* in a chunk’s header */
};

typedef struct {
    TlOtf2Sink sink;
    size_t offset; /* of the next event in the sink’s frames */

    /* Further batches come from libotf2, or from the spool, where each follows its size */
    OTF2_EvtReader *reader;
    uint64_t n_events_allowed;
    off_t spool_offset, spool_end;
} Source;

typedef struct {
    OTF2_Reader *reader;
    TlFrameWriter *writer;
    const char *stem;
    OTF2_EvtReaderCallbacks *callbacks;
    uint64_t chunk_size, batch_length;
    size_t n_free_readers;
    int spool_fd;
    off_t spool_size;
    uint64_t n_steps, n_steps_done; /* an event is read, then sent */
    uint64_t n_definitions_whole, n_definitions_cut, n_definitions_missing;
} Merger;

TlOtf2FileFacts tl_otf2_examine_file(const char *path, uint64_t chunk_size)
{
    TlOtf2FileFacts facts = { 0 };
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return facts;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        uint8_t end[2];
        facts.exists = true;
        facts.size = status.st_size;
        facts.is_whole = pread(fd, end, 2, status.st_size - 2) == 2 && end[0] == 0x02 && end[1] == 0x01;
    }
    uint64_t n_events = 0;
    if (facts.is_whole && chunk_size > 0 &&
        pread(fd, &n_events, 8, (off_t)((facts.size - 1) / chunk_size * chunk_size + LAST_EVENT_OFFSET)) == 8)
        facts.n_events = MIN(n_events, facts.size);
    close(fd);
    return facts;
}

static TlOtf2FileFacts examine(const Merger *self, const TlOtf2Location *location, const char *extension)
{
    g_autofree char *path = g_strdup_printf("%s/%" PRIu64 ".%s", self->stem, location->ref, extension);
    return tl_otf2_examine_file(path, self->chunk_size);
}

static void keep_going(const Merger *self)
{
    tl_frame_writer_keep_going(self->writer, (double)self->n_steps_done / (double)MAX(self->n_steps, 1));
}

/* Batches */

static void read_batch(Merger *self, Source *source)
{
    uint64_t n_read = 0;
    uint64_t n_wanted = MIN(self->batch_length, source->n_events_allowed);
    bool is_sound =
        n_wanted > 0 && OTF2_Reader_ReadLocalEvents(self->reader, source->reader, n_wanted, &n_read) == OTF2_SUCCESS;
    source->n_events_allowed -= MIN(n_read, n_wanted);
    self->n_steps_done += n_read;
    if (!is_sound)
        tl_otf2_send_problem(self->writer, TL_OTF2_EVENTS_DAMAGED, 1, source->sink.location->thread_name);
    if (!is_sound || n_read < n_wanted)
        OTF2_Reader_CloseEvtReader(self->reader, g_steal_pointer(&source->reader));
}

/* In the cache folder if possible, since the one for temporary files is often in memory. */
static int open_spool(void)
{
    const char *folders[] = { g_get_user_cache_dir(), "/var/tmp", g_get_tmp_dir() };
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(folders[i], "tracelane-XXXXXX", NULL);
        int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (fd >= 0) {
            g_unlink(path);
            return fd;
        }
    }
    return -1;
}

/* Spools all batches after the one that the source holds. */
static bool spool_rest(Merger *self, Source *source)
{
    if (self->spool_fd < 0)
        self->spool_fd = open_spool();
    TlFrames first = source->sink.frames;
    TlFrames *batch = &source->sink.frames;
    *batch = (TlFrames){ 0 };
    source->spool_offset = self->spool_size;
    bool is_written = true;
    while (is_written && source->reader != NULL) {
        batch->size = 0;
        tl_frames_extend(batch, sizeof batch->size);
        read_batch(self, source);
        size_t size = batch->size - sizeof size;
        memcpy(batch->data, &size, sizeof size);
        is_written = tl_write_all(self->spool_fd, batch->data, batch->size);
        self->spool_size += (off_t)batch->size;
        keep_going(self);
    }
    source->spool_end = self->spool_size;
    tl_frames_clear(batch);
    *batch = first;
    return is_written;
}

static void unspool_batch(Merger *self, Source *source)
{
    TlFrames *batch = &source->sink.frames;
    size_t size = 0;
    off_t offset = source->spool_offset + (off_t)sizeof size;
    if (pread(self->spool_fd, &size, sizeof size, source->spool_offset) == sizeof size &&
        pread(self->spool_fd, tl_frames_extend(batch, size), size, offset) == (ssize_t)size) {
        source->spool_offset = offset + (off_t)size;
        return;
    }
    batch->size = 0;
    source->spool_offset = source->spool_end;
    tl_otf2_send_problem(self->writer, TL_OTF2_EVENTS_DAMAGED, 1, source->sink.location->thread_name);
}

/* Gives the time of the source’s next event, or returns false if it has no more. */
static bool peek(Merger *self, Source *source, int64_t *time_ns)
{
    TlFrames *batch = &source->sink.frames;
    if (source->offset == batch->size) {
        source->offset = batch->size = 0;
        if (source->reader != NULL)
            read_batch(self, source);
        else if (source->spool_offset < source->spool_end)
            unspool_batch(self, source);
    }
    TlCursor cursor = { batch->data, batch->size, source->offset };
    tl_cursor_take(&cursor, TL_FRAME_HEADER_SIZE);
    *time_ns = (int64_t)tl_cursor_read_uint(&cursor, 8);
    return !cursor.overrun;
}

/* Opening */

/* Score-P’s local definitions renumber communicators and correct the clock. libotf2 applies them by itself. */
static void read_local_definitions(Merger *self, const TlOtf2Location *location)
{
    enum {
        EMPTY_SIZE = 20, /* a header and an end: not worth a chunk */
    };
    TlOtf2FileFacts file = examine(self, location, "def");
    bool is_sound = file.is_whole;
    OTF2_DefReader *reader = file.size > EMPTY_SIZE ? OTF2_Reader_GetDefReader(self->reader, location->ref) : NULL;
    if (reader != NULL) {
        uint64_t n_read = 0;
        is_sound &= OTF2_Reader_ReadLocalDefinitions(self->reader, reader, file.size, &n_read) == OTF2_SUCCESS;
        OTF2_Reader_CloseDefReader(self->reader, reader);
    }
    self->n_definitions_whole += is_sound;
    self->n_definitions_cut += file.exists && !is_sound;
    self->n_definitions_missing += !file.exists;
}

/* Leaves the source with its first batch. Returns false if there is no room for the spool. */
static bool open_source(Merger *self, Source *source)
{
    const TlOtf2Location *location = source->sink.location;
    TlOtf2FileFacts file = examine(self, location, "evt");
    source->reader = file.is_whole ? OTF2_Reader_GetEvtReader(self->reader, location->ref) : NULL;
    if (source->reader == NULL) {
        tl_otf2_send_problem(self->writer, file.exists ? TL_OTF2_EVENTS_CUT : TL_OTF2_EVENTS_MISSING, 1,
                             location->thread_name);
        return true;
    }
    read_local_definitions(self, location);
    OTF2_Reader_RegisterEvtCallbacks(self->reader, source->reader, self->callbacks, &source->sink);
    source->n_events_allowed = file.size; /* no event is shorter than a byte */
    read_batch(self, source);
    if (source->reader == NULL)
        return true;
    if (self->n_free_readers == 0)
        return spool_rest(self, source);
    self->n_free_readers--;
    return true;
}

static bool open_sources(Merger *self, Source *sources, size_t n_sources)
{
    for (size_t i = 0; i < n_sources; i++) {
        OTF2_Reader_SelectLocation(self->reader, sources[i].sink.location->ref);
        self->n_steps += 2 * examine(self, sources[i].sink.location, "evt").n_events;
        keep_going(self);
    }
    OTF2_Reader_OpenDefFiles(self->reader);
    OTF2_Reader_OpenEvtFiles(self->reader);
    for (size_t i = 0; i < n_sources; i++) {
        if (!open_source(self, &sources[i]))
            return false;
        keep_going(self);
    }
    /* An archive may well have no local definitions at all. */
    uint64_t n_lost = self->n_definitions_cut + (self->n_definitions_whole > 0 ? self->n_definitions_missing : 0);
    tl_otf2_send_problem(self->writer, TL_OTF2_BAD_LOCAL_DEFINITIONS, n_lost, "");
    return true;
}

/* Merging */

static void send_event(Merger *self, Source *source)
{
    const TlFrames *batch = &source->sink.frames;
    TlCursor rest = { batch->data, batch->size, source->offset };
    TlCursor payload;
    unsigned type;
    tl_frame_take(&rest, &type, &payload);
    tl_frames_put_bytes(&self->writer->frames, batch->data + source->offset, rest.offset - source->offset);
    source->offset = rest.offset;
    self->n_steps_done++;
}

static void end_source(Merger *self, Source *source)
{
    tl_frames_begin(&self->writer->frames, TL_OTF2_FRAME_THREAD_END);
    tl_frames_put_uint(&self->writer->frames, source->sink.thread, 4);
    tl_frames_end(&self->writer->frames);
    tl_frames_clear(&source->sink.frames);
}

static void merge(Merger *self, Source *sources, size_t n_sources)
{
    g_auto(TlHeap) heap = { 0 };
    for (TlHeapItem item = { 0 }; item.id < n_sources; item.id++)
        if (peek(self, &sources[item.id], &item.time_ns))
            tl_heap_add(&heap, item);
    tl_otf2_send_problem(self->writer, TL_OTF2_NO_EVENTS, heap.length == 0, "");

    for (uint64_t n = 1; heap.length > 0; n++) {
        TlHeapItem item = heap.items[0];
        Source *source = &sources[item.id];
        send_event(self, source);
        if (peek(self, source, &item.time_ns)) {
            tl_heap_replace_first(&heap, item);
        } else {
            end_source(self, source);
            tl_heap_remove_first(&heap);
        }
        if (n % EVENTS_PER_CHECK == 0)
            keep_going(self);
    }
}

static Source *new_sources(const TlOtf2Definitions *definitions, TlOtf2Encoder *encoder, char **shifts)
{
    size_t n_shifts = g_strv_length(shifts);
    Source *sources = g_new0(Source, definitions->locations->len);
    for (size_t i = 0; i < definitions->locations->len; i++) {
        const TlOtf2Location *location = definitions->locations->pdata[i];
        uint64_t shift_ns = location->process < n_shifts ? g_ascii_strtoull(shifts[location->process], NULL, 10) : 0;
        sources[i].sink =
            (TlOtf2Sink){ encoder, location, (int64_t)MIN(shift_ns, TL_TIME_MAX), .thread = TL_OTF2_NONE };
    }
    return sources;
}

void tl_otf2_sources_send(OTF2_Reader *reader, TlOtf2Definitions *definitions, const char *stem, char **shifts,
                          TlFrameWriter *writer)
{
    size_t n_sources = definitions->locations->len;
    Merger merger = { reader, writer, stem, tl_otf2_records_new_callbacks(), .spool_fd = -1 };
    uint64_t definitions_chunk_size = 0;
    OTF2_Reader_GetChunkSize(reader, &merger.chunk_size, &definitions_chunk_size);
    merger.n_free_readers = MIN(OPEN_CHUNKS_SIZE / CHUNKS_PER_READER / MAX(merger.chunk_size, 1), MAX_OPEN_READERS);
    merger.batch_length = CLAMP(BATCHED_EVENTS / MAX(n_sources, 1), MIN_BATCH_LENGTH, MAX_BATCH_LENGTH);

    g_autoptr(TlOtf2Encoder) encoder = tl_otf2_encoder_new(definitions, writer);
    g_autofree Source *sources = new_sources(definitions, encoder, shifts);
    if (open_sources(&merger, sources, n_sources))
        merge(&merger, sources, n_sources);
    else
        tl_otf2_send_problem(writer, TL_OTF2_NO_ROOM, 1, "");
    tl_otf2_encoder_finish(encoder);

    for (size_t i = 0; i < n_sources; i++)
        tl_frames_clear(&sources[i].sink.frames);
    OTF2_EvtReaderCallbacks_Delete(merger.callbacks);
    if (merger.spool_fd >= 0)
        close(merger.spool_fd);
}

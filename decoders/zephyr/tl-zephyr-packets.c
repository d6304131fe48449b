#include "tl-zephyr-packets.h"

#include "tl-file-range.h"
#include "tl-zephyr-clock.h"
#include "tl-zephyr-framer.h"
#include "tl-zephyr-interpreter.h"

#include <glib/gi18n.h>

enum {
    MOST_PACKET_SIZE = 16 << 20,
    SEARCH_SIZE = 64 << 10,
};

typedef struct {
    const char *path; /* NULL for a CPU that has no file */
    unsigned core;
    uint64_t offset;
    bool is_over;
    uint32_t n_discarded, n_lost;
    TlZephyrGap gap;
    TlZephyrClock clock;
    TlZephyrLookahead *lookahead;
    TlSorter *sorter;
} Source;

typedef struct {
    uint64_t size, content_size; /* in bytes, with its head */
    uint64_t core;
    uint32_t n_discarded; /* so far */
} Packet;

static uint64_t read_field(const TlZephyrType *head, const char *name, const uint8_t *data, uint64_t otherwise)
{
    const TlZephyrField *field = tl_zephyr_type_find_field(head, name);
    return field != NULL ? tl_zephyr_field_read(field, data) : otherwise;
}

static bool read_head(Packet *self, const TlZephyrType *head, const char *path, uint64_t offset)
{
    g_autoptr(GBytes) bytes = tl_file_read_range(path, offset, head->size);
    const uint8_t *data = g_bytes_get_data(bytes, NULL);
    if (g_bytes_get_size(bytes) < head->size || read_field(head, "magic", data, 0) != TL_ZEPHYR_PACKET_MAGIC)
        return false;
    uint64_t n_bits = read_field(head, "packet_size", data, 0);
    *self = (Packet){ n_bits / 8, read_field(head, "content_size", data, n_bits) / 8,
                      read_field(head, "cpu_id", data, 0), read_field(head, "events_discarded", data, 0) };
    return self->content_size >= head->size && self->content_size <= self->size && self->size <= MOST_PACKET_SIZE;
}

/* Goes on to the next magic number. */
static void skip_damage(Source *self)
{
    static const uint8_t magic[] = { 0xc1, 0x1f, 0xfc, 0xc1 };
    g_autoptr(GBytes) bytes = tl_file_read_range(self->path, self->offset, SEARCH_SIZE);
    size_t size;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    const uint8_t *found = size > 1 ? memmem(data + 1, size - 1, magic, sizeof magic) : NULL;
    if (size > 0 && (data[0] != 0 || memcmp(data, data + 1, size - 1) != 0)) /* zeros are a buffer that was not full */
        self->gap = TL_ZEPHYR_GAP_DAMAGE;
    self->is_over = found == NULL && size < SEARCH_SIZE;
    self->offset += found != NULL ? (size_t)(found - data) : self->is_over ? 0 : size - sizeof magic;
}

static void read_packet(Source *self, const TlZephyrMetadata *metadata, TlBuilder *builder)
{
    Packet packet;
    if (!read_head(&packet, &metadata->packet, self->path, self->offset) || packet.core != self->core) {
        skip_damage(self);
        return;
    }
    g_autoptr(GBytes) bytes = tl_file_read_range(self->path, self->offset, packet.content_size);
    TlZephyrView view = { g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), true, metadata->header,
                          &metadata->declared };
    /* The count is taken as a packet is closed, so the events may be missing before it or anywhere in it. */
    uint32_t n_lost = packet.n_discarded > self->n_discarded ? packet.n_discarded - self->n_discarded : 0;
    self->n_discarded = packet.n_discarded;
    size_t at = MIN(metadata->packet.size, view.size);
    for (TlZephyrFrame frame; tl_zephyr_read_frame(&view, at, &frame) == TL_ZEPHYR_YES; at += frame.size) {
        TlZephyrRecord record;
        tl_zephyr_record_init(&record, &view, at, &frame);
        record.offset = self->offset + at;
        record.core = self->core;
        record.gap = self->gap;
        record.n_lost = self->n_lost;
        record.is_in_loss = n_lost > 0;
        self->gap = TL_ZEPHYR_NO_GAP;
        self->n_lost = 0;
        tl_zephyr_clock_read(&self->clock, &record, builder);
        tl_zephyr_lookahead_push(self->lookahead, &record);
    }
    self->n_lost += n_lost;
    self->gap = MAX(self->gap, at < packet.content_size ? TL_ZEPHYR_GAP_DAMAGE
                               : n_lost > 0             ? TL_ZEPHYR_GAP_DISCARDED
                                                        : TL_ZEPHYR_NO_GAP);
    self->offset += packet.size;
}

static void sort(TlZephyrRecord *record, void *data)
{
    const Source *source = data;
    tl_sorter_push(source->sorter, source->core, record->time_ns, record, sizeof *record);
}

static void apply(int64_t time_ns G_GNUC_UNUSED, const void *sorted, void *interpreter)
{
    TlZephyrRecord record = *(const TlZephyrRecord *)sorted;
    tl_zephyr_interpreter_apply(&record, interpreter);
}

/* Returns the number of CPUs. */
static unsigned find_sources(Source *sources, const TlZephyrMetadata *metadata, const GPtrArray *paths,
                             TlBuilder *builder)
{
    unsigned n_cores = 0, n_files = 0, n_taken = 0;
    for (guint i = 0; i < paths->len; i++) {
        Packet packet;
        bool has_packet = read_head(&packet, &metadata->packet, paths->pdata[i], 0);
        g_autofree char *name = g_path_get_basename(paths->pdata[i]);
        n_files += has_packet || g_str_has_prefix(name, "channel");
        if (!has_packet || packet.core >= TL_ZEPHYR_MOST_CORES || sources[packet.core].path != NULL)
            continue;
        sources[packet.core] = (Source){ paths->pdata[i], packet.core };
        n_cores = MAX(n_cores, packet.core + 1);
        n_taken++;
    }
    if (n_taken != n_files || n_taken != n_cores)
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The stream of some CPU is missing, damaged from its start, or there twice. Copy the whole "
                           "folder again. At most 16 CPUs are read."));
    return n_cores;
}

/* Reading the one that is furthest behind keeps few records in the sorter. */
static Source *find_earliest(Source *sources, unsigned n_cores)
{
    Source *earliest = NULL;
    for (Source *source = sources; source < sources + n_cores; source++)
        if (source->path != NULL && !source->is_over &&
            (earliest == NULL || source->clock.latest_ns < earliest->clock.latest_ns))
            earliest = source;
    return earliest;
}

bool tl_zephyr_read_packets(TlDecoding *decoding, const TlZephyrMetadata *metadata, const GPtrArray *paths,
                            GError **error)
{
    TlBuilder *builder = decoding->builder;
    Source sources[TL_ZEPHYR_MOST_CORES] = { 0 };
    unsigned n_cores = find_sources(sources, metadata, paths, builder);
    if (n_cores == 0)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The file “metadata” describes packets, but no file beside it begins with one. Copy the "
                           "whole folder again."));
    if (tl_zephyr_type_find_field(&metadata->packet, "events_discarded") != NULL)
        tl_builder_add_facts(builder, TL_FACT_LOSSES);
    TlZephyrInterpreter *interpreter = tl_zephyr_interpreter_new(decoding, n_cores);
    TlSorterBounds unbounded = { INT64_MAX, SIZE_MAX };
    g_autoptr(TlSorter) sorter = tl_sorter_new(&unbounded, n_cores, apply, interpreter);
    for (unsigned core = 0; core < n_cores; core++) {
        sources[core].sorter = sorter;
        sources[core].lookahead = tl_zephyr_lookahead_new(builder, sort, &sources[core]);
    }
    bool goes_on = true;
    for (Source *source; goes_on && (source = find_earliest(sources, n_cores)) != NULL;) {
        read_packet(source, metadata, builder);
        goes_on = tl_decoding_keep_going(decoding, -1, error);
    }
    for (unsigned core = 0; core < n_cores; core++) {
        tl_zephyr_lookahead_flush(sources[core].lookahead);
        tl_zephyr_lookahead_free(sources[core].lookahead);
    }
    tl_sorter_flush(sorter);
    for (unsigned core = 0; core < n_cores; core++)
        tl_zephyr_interpreter_end_core(interpreter, (TlZephyrRecord){ .offset = sources[core].offset,
                                                                      .core = core,
                                                                      .gap = sources[core].gap,
                                                                      .n_lost = sources[core].n_lost });
    tl_zephyr_interpreter_finish(interpreter);
    tl_zephyr_interpreter_free(interpreter);
    return goes_on;
}

#include "tl-zephyr-calls.h"

#include "tl-file-range.h"
#include "tl-id-table.h"
#include "tl-symbols.h"
#include "tl-zephyr-log.h"
#include "tl-zephyr-system.h"

#include <glib/gi18n.h>
#include <inttypes.h>

enum {
    PIECE_SIZE = 256 << 10,
};

typedef struct {
    const TlZephyrType *type; /* NULL until one has been seen */
    uint32_t id;
    TlEventKind kind;
    const TlZephyrField *time, *callee, *thread, *name;
} Kind;

typedef struct {
    uint64_t address;
    TlEntityId entity;
    GArray *calls; /* of a thread: the TlEntityId of the open ones */
} Known;

typedef struct {
    TlBuilder *builder;
    TlSymbols *symbols;
    GHashTable *threads, *functions;
    int64_t latest_ns;
    Kind kinds[UINT8_MAX + 1];
} Reader;

static void free_thread(void *data)
{
    g_array_unref(((Known *)data)->calls);
    g_free(data);
}

static const Kind *get_kind(Reader *self, const TlZephyrType *type)
{
    Kind *kind = &self->kinds[type->id];
    if (kind->type != NULL)
        return kind;
    TlEventKind meaning = g_str_has_prefix(type->name, "func_entry")  ? TL_EVENT_REGION_ENTER
                          : g_str_has_prefix(type->name, "func_exit") ? TL_EVENT_REGION_LEAVE
                                                                      : TL_EVENT_OTHER;
    *kind = (Kind){ type,
                    tl_zephyr_log_add_type(self->builder, type),
                    meaning,
                    tl_zephyr_type_find_field(type, "timestamp"),
                    tl_zephyr_type_find_field(type, "callee"),
                    tl_zephyr_type_find_field(type, "thread_id"),
                    tl_zephyr_type_find_field(type, "thread_name") };
    return kind;
}

static Known *get_thread(Reader *self, const Kind *kind, const uint8_t *payload)
{
    Known *thread = tl_id_table_get(self->threads, tl_zephyr_field_read(kind->thread, payload), sizeof *thread);
    if (thread->calls != NULL)
        return thread;
    g_autofree char *name = kind->name != NULL
                                ? g_strndup((const char *)payload + kind->name->bit_offset / 8, kind->name->n_bits / 8)
                                : g_strdup("");
    thread->calls = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    thread->entity =
        tl_zephyr_add_entity(self->builder, self->symbols, TL_ENTITY_TASK, thread->address, name[0] == '\0');
    if (name[0] != '\0')
        tl_builder_set_name(self->builder, thread->entity, name);
    tl_builder_set_task_state(self->builder, thread->entity, self->latest_ns, TL_STATE_UNKNOWN);
    return thread;
}

static TlEntityId get_function(Reader *self, uint64_t address)
{
    Known *function = tl_id_table_get(self->functions, address, sizeof *function);
    if (function->entity == TL_NO_ENTITY) {
        g_autoptr(GString) name = g_string_new(NULL);
        if (!tl_symbols_append_name(self->symbols, address, name))
            g_string_printf(name, "0x%" PRIx64, address);
        function->entity = tl_builder_get_region(self->builder, name->str);
    }
    return function->entity;
}

static void abandon_calls(const Reader *self, Known *thread, guint depth)
{
    for (guint i = thread->calls->len; i-- > depth;)
        tl_builder_abandon_region(self->builder, thread->entity, i, self->latest_ns);
    g_array_set_size(thread->calls, depth);
}

/* An exit with no entry is that of a call from before the recording. */
static void leave(const Reader *self, Known *thread, TlEntityId function)
{
    guint depth = thread->calls->len;
    while (depth > 0 && g_array_index(thread->calls, TlEntityId, depth - 1) != function)
        depth--;
    if (depth == 0)
        return;
    abandon_calls(self, thread, depth);
    tl_builder_close_region(self->builder, thread->entity, depth - 1, self->latest_ns);
    g_array_set_size(thread->calls, depth - 1);
}

static void apply(Reader *self, const TlZephyrType *type, const uint8_t *payload, uint64_t offset)
{
    const Kind *kind = get_kind(self, type);
    uint64_t stamp = kind->time != NULL ? tl_zephyr_field_read(kind->time, payload) : (uint64_t)self->latest_ns;
    if (stamp < (uint64_t)self->latest_ns || stamp >= TL_TIME_MAX)
        tl_builder_doubt(self->builder, TL_DOUBT_SILENCE, TL_AT_BYTE(offset),
                         _("An event’s time was impossible; it is shown at the nearest possible time."));
    else
        self->latest_ns = (int64_t)stamp;
    Known *thread = get_thread(self, kind, payload);
    TlEvent event = { self->latest_ns, kind->kind, .task = thread->entity, .type = kind->id, .text = "" };
    uint64_t args[TL_ZEPHYR_MOST_FIELDS];
    tl_zephyr_log_fill(&event, args, type, payload, type->size);
    if (kind->kind != TL_EVENT_OTHER)
        event.object = get_function(self, tl_zephyr_field_read(kind->callee, payload));
    if (kind->kind == TL_EVENT_REGION_LEAVE)
        leave(self, thread, event.object);
    else if (kind->kind == TL_EVENT_REGION_ENTER &&
             tl_builder_open_region(self->builder, thread->entity, event.time_ns, event.object, TL_REGION_ENTERED) <
                 TL_MAX_REGION_DEPTH)
        g_array_append_val(thread->calls, event.object);
    tl_builder_add_event(self->builder, &event);
}

/* Returns how many bytes it has read. Zeros are a buffer that was not full. */
static size_t read_piece(Reader *self, const TlZephyrCatalog *catalog, GBytes *piece, uint64_t offset)
{
    size_t size, at = 0;
    const uint8_t *data = g_bytes_get_data(piece, &size);
    for (const TlZephyrType *type; at < size && (type = catalog->types[data[at]]) != NULL && type->size < size - at;
         at += 1 + type->size) {
        if (data[at] == 0 && memcmp(data + at, data + at + 1, type->size) == 0)
            break;
        apply(self, type, data + at + 1, offset + at);
    }
    if (at == 0 && size > 0 && (data[0] != 0 || memcmp(data, data + 1, size - 1) != 0))
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(offset),
                         _("The stream is damaged or cut short here, and the rest is left out."));
    return at;
}

bool tl_zephyr_read_calls(TlDecoding *decoding, const TlZephyrMetadata *metadata, const char *path, GError **error)
{
    g_autoptr(GHashTable) threads = tl_id_table_new(free_thread);
    g_autoptr(GHashTable) functions = tl_id_table_new(g_free);
    Reader self = { decoding->builder, decoding->symbols, threads, functions };
    tl_zephyr_log_describe(self.builder, _("Zephyr’s function instrumentation"), 8);
    tl_builder_set_property(self.builder, "cpus", _("CPUs"),
                            _("The trace has no scheduler events, so it does not say which thread ran."));
    bool goes_on = true;
    for (uint64_t offset = 0, n_read = 1; goes_on && n_read > 0; offset += n_read) {
        g_autoptr(GBytes) piece = tl_file_read_range(path, offset, PIECE_SIZE);
        n_read = read_piece(&self, &metadata->declared, piece, offset);
        goes_on = tl_decoding_keep_going(decoding, -1, error);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, threads);
    for (Known *thread; g_hash_table_iter_next(&each, (void **)&thread, NULL);)
        abandon_calls(&self, thread, 0);
    if (self.symbols == NULL)
        tl_builder_offer(self.builder, "elf",
                         _("Functions are shown by address. The program’s ELF file has their names."), "");
    return goes_on;
}

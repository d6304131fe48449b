#include "tl-psf-preamble.h"

enum {
    MAX_ENTRIES = 60000, /* old formats count slots in 16 bits */
    MAX_NAME_SIZE = 128, /* more than an event can carry */
    N_STATES = 3,
    LEGACY_SIZES_SIZE = 8,
};

typedef struct {
    uint64_t handle;
    uint64_t states[N_STATES];
    uint32_t flags;
    bool has_priority;
    char name[MAX_NAME_SIZE + 1];
} Entry;

struct TlPsfPreamble {
    const TlPsfHeader *header;
    GByteArray *original; /* with the records that belong to it */
    GTree *entries;       /* by handle, so that a stream always gives the same bytes */
    Entry spare;          /* takes what there is no room for */
};

static int compare_handles(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

TlPsfPreamble *tl_psf_preamble_new(void)
{
    TlPsfPreamble *self = g_new0(TlPsfPreamble, 1);
    self->original = g_byte_array_new();
    self->entries = g_tree_new_full(compare_handles, NULL, NULL, g_free);
    return self;
}

void tl_psf_preamble_free(TlPsfPreamble *self)
{
    g_byte_array_unref(self->original);
    g_tree_unref(self->entries);
    g_free(self);
}

static Entry *get_entry(TlPsfPreamble *self, uint64_t handle)
{
    Entry *entry = g_tree_lookup(self->entries, &handle);
    if (entry != NULL)
        return entry;
    if (handle == 0 || g_tree_nnodes(self->entries) == MAX_ENTRIES)
        return &self->spare;
    entry = g_new0(Entry, 1);
    entry->handle = handle;
    g_tree_insert(self->entries, &entry->handle, entry);
    return entry;
}

static void set_name(Entry *entry, const char *name, size_t size)
{
    size = strnlen(name, MIN(size, MAX_NAME_SIZE));
    if (size == 0)
        return;
    memcpy(entry->name, name, size);
    entry->name[size] = '\0';
}

static void set_priority(Entry *entry, uint64_t priority)
{
    entry->states[0] = priority;
    entry->has_priority = true;
}

static void read_slot(TlPsfPreamble *self, const TlPsfEntry *slot)
{
    Entry *entry = get_entry(self, slot->handle);
    set_name(entry, slot->name, slot->name_size);
    memcpy(entry->states, slot->states, slot->n_states * sizeof *slot->states);
    entry->flags = slot->flags;
    entry->has_priority |= slot->n_states > 0;
}

void tl_psf_preamble_read_header(TlPsfPreamble *self, const TlPsfHeader *header, const uint8_t *data, size_t size)
{
    self->header = header;
    g_byte_array_append(g_byte_array_set_size(self->original, 0), data,
                        header->size + tl_psf_seam_get_lead_size(header, data, size));
    for (GTreeNode *node = g_tree_node_first(self->entries); node != NULL; node = g_tree_node_next(node))
        ((Entry *)g_tree_node_value(node))->flags &= ~TL_PSF_ENTRY_EXTENSION;
    for (size_t table = 0; table < G_N_ELEMENTS(header->tables); table++) {
        for (size_t i = 0; i < header->tables[table].n_slots; i++) {
            TlPsfEntry slot = tl_psf_header_get_entry(header, data, &header->tables[table], i);
            read_slot(self, &slot);
        }
    }
}

static void declare(Entry *entry, uint32_t flag, const TlPsfRecord *record, const uint64_t *words)
{
    entry->flags = flag;
    memcpy(entry->states, words + 1, MIN(record->n_words - 1U, N_STATES) * sizeof *words);
}

void tl_psf_preamble_apply(TlPsfPreamble *self, const TlPsfType *type, const TlPsfRecord *record, const uint64_t *words)
{
    TlRole role = type->role;
    size_t word_size = self->header->word_size;
    bool gives_priority = role == TL_ROLE_CREATE || role == TL_ROLE_PRIORITY || role == TL_ROLE_SWITCH;
    if ((role == TL_ROLE_NAME || role == TL_ROLE_ISR_NAME) && type->text_word < record->n_words)
        set_name(get_entry(self, words[0]), (const char *)record->payload + type->text_word * word_size,
                 (record->n_words - type->text_word) * word_size);

    if (role == TL_ROLE_ISR_NAME)
        set_priority(get_entry(self, words[0]), words[1]);
    else if (gives_priority && type->value_word < record->n_words)
        set_priority(get_entry(self, words[0]), words[type->value_word]);
    else if (role == TL_ROLE_DELETE || type->kind == TL_EVENT_OBJECT_DELETE)
        g_tree_remove(self->entries, &words[0]);
    else if (role == TL_ROLE_EXTENSION)
        declare(get_entry(self, words[0]), TL_PSF_ENTRY_EXTENSION, record, words);
    else if (type->kind == TL_EVENT_OBJECT_CREATE && type->words[0].entity_kind == TL_ENTITY_HEAP)
        declare(get_entry(self, words[0]), TL_PSF_ENTRY_HEAP, record, words);
}

void tl_psf_preamble_declare_extensions(const TlPsfPreamble *self, TlPsfTypes *types)
{
    tl_psf_types_clear_extensions(types);
    for (GTreeNode *node = g_tree_node_first(self->entries); node != NULL; node = g_tree_node_next(node)) {
        const Entry *entry = g_tree_node_value(node);
        if (entry->flags & TL_PSF_ENTRY_EXTENSION)
            tl_psf_types_add_extension(types, entry->name, entry->states[1], entry->states[2]);
    }
}

/* Writing */

typedef struct {
    const TlPsfHeader *header;
    GByteArray *out;
    size_t name_size, n_names, n_priorities;
} Writer;

/* Returns the new bytes, which are zeroes. */
static uint8_t *extend(Writer *self, size_t size)
{
    g_byte_array_set_size(self->out, self->out->len + size);
    return memset(self->out->data + self->out->len - size, 0, size);
}

static void put(Writer *self, size_t width, uint64_t value)
{
    tl_psf_store(extend(self, width), width, value, self->header->big_endian);
}

/* Returns the place for its name. */
static uint8_t *put_slot(Writer *self, const Entry *entry)
{
    put(self, self->header->word_size, entry->handle);
    if (self->header->version >= 10) {
        for (size_t i = 0; i < N_STATES; i++)
            put(self, self->header->word_size, entry->states[i]);
        put(self, 4, entry->flags);
    }
    return extend(self, self->name_size);
}

static void put_names(Writer *self, const TlPsfPreamble *preamble, const TlPsfSeam *seam)
{
    for (size_t slot = 0; slot <= self->header->n_cores; slot++)
        tl_psf_seam_write_slot(seam, self->header, slot, put_slot(self, &(Entry){ 0 }));
    for (GTreeNode *node = g_tree_node_first(preamble->entries); node != NULL; node = g_tree_node_next(node)) {
        const Entry *entry = g_tree_node_value(node);
        memcpy(put_slot(self, entry), entry->name, strlen(entry->name));
    }
}

static void put_modern(Writer *self, const TlPsfPreamble *preamble, const TlPsfSeam *seam)
{
    size_t word_size = self->header->word_size;
    g_byte_array_append(self->out, preamble->original->data, self->header->tables[0].offset - 3 * word_size);
    put(self, word_size, self->n_names);
    put(self, word_size, self->name_size);
    put(self, word_size, N_STATES);
    put_names(self, preamble, seam);
}

/* Old formats repeat two records after the header. Other tools take them as events, so their counters and times are
 * made to lead up to @next without a gap. */
static void put_lead(Writer *self, const TlPsfPreamble *preamble, const TlPsfSeam *seam, const TlPsfRecord *next)
{
    const TlPsfHeader *header = self->header;
    TlCursor cursor = { preamble->original->data, preamble->original->len, header->size, header->big_endian };
    TlPsfRecord record;
    for (unsigned n_left = 2; n_left > 0 && tl_psf_record_read(&record, header, &cursor); n_left--) {
        unsigned mask = tl_psf_get_counter_mask(header);
        if (n_left == 2)
            tl_psf_store(record.payload + 4, 4, seam->tasks[next->core], header->big_endian);
        put(self, 2, record.n_words * TL_PSF_N_CODES + record.code);
        put(self, 2, next->core * (mask + 1) + ((next->counter - n_left) & mask));
        put(self, 4, next->timestamp);
        g_byte_array_append(self->out, record.payload, record.n_words * header->word_size);
    }
}

static void put_legacy(Writer *self, const TlPsfPreamble *preamble, const TlPsfSeam *seam)
{
    const TlPsfTable *tables = self->header->tables;
    g_byte_array_append(self->out, preamble->original->data, tables[0].offset - LEGACY_SIZES_SIZE);
    put(self, 2, 4 + self->name_size);
    put(self, 2, self->n_names);
    put(self, 2, 8);
    put(self, 2, self->n_priorities);
    put_names(self, preamble, seam);
    for (GTreeNode *node = g_tree_node_first(preamble->entries); node != NULL; node = g_tree_node_next(node)) {
        const Entry *entry = g_tree_node_value(node);
        if (entry->has_priority) {
            put(self, 4, entry->handle);
            put(self, 4, entry->states[0]);
        }
    }
    size_t extensions_offset = tables[1].offset + tables[1].n_slots * (8 + tables[1].name_size);
    g_byte_array_append(self->out, preamble->original->data + extensions_offset,
                        self->header->size - extensions_offset);
}

GBytes *tl_psf_preamble_dup_header(const TlPsfPreamble *self, const TlPsfSeam *seam, const TlPsfRecord *next)
{
    Writer writer = { self->header, g_byte_array_new(), TL_PSF_SEAM_NAME_SIZE, 1 + self->header->n_cores };
    for (GTreeNode *node = g_tree_node_first(self->entries); node != NULL; node = g_tree_node_next(node)) {
        const Entry *entry = g_tree_node_value(node);
        writer.name_size = MAX(writer.name_size, (strlen(entry->name) + 3) / 4 * 4);
        writer.n_names++;
        writer.n_priorities += entry->has_priority;
    }
    if (self->header->version >= 10) {
        put_modern(&writer, self, seam);
    } else {
        put_legacy(&writer, self, seam);
        put_lead(&writer, self, seam, next);
    }
    return g_byte_array_free_to_bytes(writer.out);
}

#include "tl-zephyr-ids.h"

/* The first that fits counts. */
static const struct {
    const char *prefix;
    TlEntityKind kind;
    const char *noun;
} subjects[] = {
    { "mutex_", TL_ENTITY_MUTEX },
    { "semaphore_", TL_ENTITY_SEMAPHORE },
    { "msgq_", TL_ENTITY_QUEUE },
    { "queue_", TL_ENTITY_QUEUE },
    { "fifo_", TL_ENTITY_QUEUE },
    { "lifo_", TL_ENTITY_QUEUE },
    { "heap_sys_k_free_exit", TL_ENTITY_NONE }, /* it reads its id from memory that has been freed */
    { "heap_sys_k_", TL_ENTITY_HEAP },
    { "timer_", TL_ENTITY_OBJECT, "timer" },
    { "condvar_", TL_ENTITY_OBJECT, "condition" },
    { "mem_slab_", TL_ENTITY_OBJECT, "memory slab" },
    { "event_", TL_ENTITY_OBJECT, "event" },
    { "mbox_data_", TL_ENTITY_NONE },
    { "mbox_", TL_ENTITY_OBJECT, "mailbox" },
    { "pipe_", TL_ENTITY_OBJECT, "pipe" },
    { "stack_", TL_ENTITY_OBJECT, "stack" },
};

static bool is_address(const char *name)
{
    static const char *const names[] = { "id",   "stack_base", "data", "ptr",    "heap_ref", "fn",     "port", "dev",
                                         "head", "tail",       "list", "buffer", "callee",   "caller", "ret",  NULL };
    return g_strv_contains(names, name) || g_str_has_suffix(name, "_id");
}

void tl_zephyr_type_add_field(TlZephyrType *self, const char *name, TlFieldFormat format, uint32_t n_bits)
{
    const TlZephyrField *last = self->n_fields > 0 ? &self->fields[self->n_fields - 1] : NULL;
    bool follows_bits = last != NULL && n_bits % 8 != 0 && (last->bit_offset + last->n_bits + 7) / 8 == self->size;
    uint32_t bit_offset = follows_bits ? last->bit_offset + last->n_bits : self->size * 8;
    self->size = (bit_offset + n_bits + 7) / 8;
    if (self->n_fields == TL_ZEPHYR_MOST_FIELDS || self->size > TL_ZEPHYR_MOST_PAYLOAD)
        return;
    format = format == TL_FIELD_UNSIGNED && n_bits >= 32 && is_address(name) ? TL_FIELD_HEX : format;
    self->fields[self->n_fields++] = (TlZephyrField){ g_intern_string(name), format, bit_offset, n_bits };
}

const TlZephyrField *tl_zephyr_type_find_field(const TlZephyrType *self, const char *name)
{
    for (unsigned i = 0; i < self->n_fields; i++)
        if (strcmp(self->fields[i].name, name) == 0)
            return &self->fields[i];
    return NULL;
}

uint64_t tl_zephyr_field_read(const TlZephyrField *self, const uint8_t *payload)
{
    if (self == NULL || self->format == TL_FIELD_TEXT)
        return 0;
    unsigned __int128 bits = 0;
    for (uint32_t i = (self->bit_offset + self->n_bits + 7) / 8; i-- > self->bit_offset / 8;)
        bits = bits << 8 | payload[i];
    uint64_t value = (uint64_t)(bits >> self->bit_offset % 8) << (64 - self->n_bits);
    return self->format == TL_FIELD_SIGNED ? (uint64_t)((int64_t)value >> (64 - self->n_bits))
                                           : value >> (64 - self->n_bits);
}

static int find_offset(const TlZephyrType *self, const char *name, uint32_t n_bits)
{
    const TlZephyrField *field = tl_zephyr_type_find_field(self, name);
    return field != NULL && field->n_bits == n_bits ? (int)field->bit_offset / 8 : -1;
}

static void find_offsets(TlZephyrType *self)
{
    self->name_offset = find_offset(self, "name", TL_ZEPHYR_NAME_SIZE * 8);
    self->priority_offset = find_offset(self, "prio", 8);
    self->text_offset = find_offset(self, "address", 46 * 8);
}

static void find_subject(TlZephyrType *self)
{
    if (self->name_offset > 0 && find_offset(self, "thread_id", 32) == 0) {
        self->subject = TL_ENTITY_TASK;
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(subjects); i++) {
        if (g_str_has_prefix(self->name, subjects[i].prefix)) {
            self->subject = subjects[i].kind;
            self->noun = subjects[i].noun;
            return;
        }
    }
}

static TlZephyrType *make_type(unsigned id)
{
    const TlZephyrRow *row = &tl_zephyr_rows[id];
    TlZephyrType *self = g_new(TlZephyrType, 1);
    *self = (TlZephyrType){ row->name, id, row->role };
    g_auto(GStrv) fields = g_strsplit(row->fields, " ", -1);
    for (char **field = fields; *field != NULL; field++) {
        char *colon = strchr(*field, ':');
        const char *form = colon != NULL ? colon + 1 : "u32";
        if (colon != NULL)
            *colon = '\0';
        TlFieldFormat format = form[0] == 't' ? TL_FIELD_TEXT : form[0] == 'i' ? TL_FIELD_SIGNED : TL_FIELD_UNSIGNED;
        tl_zephyr_type_add_field(self, *field, format, g_ascii_strtoull(form + 1, NULL, 10) * (form[0] == 't' ? 8 : 1));
    }
    find_offsets(self);
    find_subject(self);
    self->sizing = id == TL_ZEPHYR_MUTEX_UNLOCK_EXIT ? TL_ZEPHYR_MAY_LACK_RESULT
                   : id == TL_ZEPHYR_GPIO_GET_CONFIG ? TL_ZEPHYR_MAY_LACK_FLAGS
                   : self->text_offset >= 0          ? TL_ZEPHYR_MAY_LACK_IPV6
                                                     : TL_ZEPHYR_ONE_SIZE;
    return self;
}

static void *fill_catalog(void *data)
{
    TlZephyrCatalog *catalog = data;
    for (unsigned id = 0; id < TL_ZEPHYR_N_RELEASED_IDS; id++)
        catalog->types[id] = tl_zephyr_rows[id].name != NULL ? make_type(id) : NULL;
    return catalog;
}

const TlZephyrCatalog *tl_zephyr_catalog_get_default(void)
{
    static TlZephyrCatalog catalog;
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, fill_catalog, &catalog);
}

/* Roles read their words by position, so a type may add fields only at its end. */
static bool begins_like(const TlZephyrType *self, const TlZephyrType *known)
{
    for (unsigned i = 0; i < known->n_fields; i++)
        if (i >= self->n_fields || self->fields[i].n_bits != known->fields[i].n_bits ||
            (self->fields[i].format == TL_FIELD_TEXT) != (known->fields[i].format == TL_FIELD_TEXT))
            return false;
    return true;
}

void tl_zephyr_type_adopt_role(TlZephyrType *self)
{
    const TlZephyrCatalog *catalog = tl_zephyr_catalog_get_default();
    find_offsets(self);
    for (unsigned id = 0; id < TL_ZEPHYR_N_RELEASED_IDS; id++) {
        const TlZephyrType *known = catalog->types[id];
        if (known == NULL || strcmp(known->name, self->name) != 0 || !begins_like(self, known))
            continue;
        self->role = known->role;
        self->subject = known->subject;
        self->noun = known->noun;
        self->name_offset = known->name_offset;
        self->priority_offset = MAX(self->priority_offset, known->priority_offset);
    }
}

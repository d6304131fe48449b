#include "tl-ftrace-layouts.h"

#include "tl-ftrace-printk.h"

#include "tl-id-table.h"

#include <event-parse.h>

enum {
    FLAGS_OFFSET = 2,                     /* after the type's id, in every kernel */
    INTERRUPT_FLAGS = 0x08 | 0x10 | 0x40, /* hard, soft, and not maskable */
    MOST_ELEMENTS = 8,                    /* of an array that are shown */
    NAME_SIZE = 16,
    MOST_STATE_BITS = 16,
    MOST_STATE_SIZE = 2 * MOST_STATE_BITS,
};

typedef enum {
    UNSIGNED,
    SIGNED,
    NAME,
    CHARACTERS, /* in place; with the size 0, to the record's end */
    LOCATED,    /* a word gives their length and their offset in the record */
    RELATIVE,   /* the same, from the word's end */
    STATE,      /* prev_state, which is given as its letters */
    PRINTK,     /* the address of a format, which the arguments follow */
    PRINTK_WITHOUT_ARGUMENTS,
} Kind;

typedef struct {
    Kind kind;
    uint32_t offset, size;
} Place;

typedef struct {
    TlFtraceType *type; /* NULL if the file has no sound description of it */
    size_t least_size;
    bool is_usual_switch;
    uint32_t tid_offset;
    Place places[TL_FTRACE_MAX_FIELDS];
} Layout;

/* Switches are most of a trace, and have had these fields since Linux 2.6. */
static const Kind switch_kinds[] = { NAME, SIGNED, SIGNED, STATE, NAME, SIGNED, SIGNED };

/* A layout in the making. */
typedef struct {
    Layout *layout;
    const struct tep_event *event;
    GStringChunk *names;
    TlField fields[TL_FTRACE_MAX_FIELDS];
    size_t n_fields;
} Draft;

struct TlFtraceLayouts {
    const TlFtraceContainer *container;
    TlFtraceInterpreter *interpreter;
    struct tep_handle *parser;
    unsigned word_size;
    GHashTable *printk_formats;
    GString *printed;
    char state_letters[MOST_STATE_BITS]; /* of each bit, or 0 */
    char state[MOST_STATE_SIZE];
    GPtrArray *layouts; /* by id; NULL until one is met */
};

TlFtraceLayouts *tl_ftrace_layouts_new(const TlFtraceContainer *container, TlFtraceInterpreter *interpreter)
{
    TlFtraceLayouts *self = g_new(TlFtraceLayouts, 1);
    *self = (TlFtraceLayouts){ container,
                               interpreter,
                               tep_alloc(),
                               .printed = g_string_new(NULL),
                               .state_letters = "SDTtXZPI",
                               .layouts = g_ptr_array_new_with_free_func(g_free) };
    tep_set_loglevel(TEP_LOG_NONE);
    const char *commit = strstr(container->page_header, "commit;");
    const char *size = commit != NULL ? strstr(commit, "size:") : NULL;
    self->word_size = size == NULL ? container->long_size : g_str_has_prefix(size, "size:4") ? 4 : 8;
    tep_set_long_size(self->parser, (int)self->word_size);
    return self;
}

void tl_ftrace_layouts_free(TlFtraceLayouts *self)
{
    tep_free(self->parser);
    g_clear_pointer(&self->printk_formats, g_hash_table_unref);
    g_string_free(self->printed, TRUE);
    g_ptr_array_unref(self->layouts);
    g_free(self);
}

unsigned tl_ftrace_layouts_get_word_size(const TlFtraceLayouts *self)
{
    return self->word_size;
}

/* Making a layout */

/* Linux has renumbered the states twice. The switch's own way to print them has pairs such as { 0x02, "D" }. */
static void read_state_letters(TlFtraceLayouts *self, const char *text)
{
    char letters[MOST_STATE_BITS] = { 0 };
    for (const char *pair = text; (pair = strchr(pair, '{')) != NULL; pair++) {
        char *rest;
        uint64_t bit = g_ascii_strtoull(pair + 1, &rest, 0);
        rest += strspn(rest, ", ");
        if (bit != 0 && bit >> MOST_STATE_BITS == 0 && rest[0] == '"' && g_ascii_isalpha(rest[1]))
            letters[__builtin_ctzll(bit)] = rest[1];
    }
    if (letters[0] != '\0')
        memcpy(self->state_letters, letters, sizeof letters);
}

static bool is_width(uint64_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static void add_field(Draft *self, const char *name, TlFieldFormat format, Place place)
{
    if (self->n_fields == TL_FTRACE_MAX_FIELDS)
        return;
    self->fields[self->n_fields] = (TlField){ g_string_chunk_insert(self->names, name), format };
    self->layout->places[self->n_fields++] = place;
    self->layout->least_size = MAX(self->layout->least_size, (size_t)place.offset + place.size);
}

static bool is_shown_in_hex(const Draft *self, const struct tep_format_field *field)
{
    static const char *const patterns[] = { "ip", "*_ip", "*addr*", "*flags", "*_site", "args" };
    bool is_hex = field->flags & TEP_FIELD_IS_POINTER || g_str_has_prefix(self->event->name, "sys_enter_");
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        is_hex |= g_pattern_match_simple(patterns[i], field->name);
    return is_hex;
}

static void add_numbers(Draft *self, const struct tep_format_field *field)
{
    bool is_hex = is_shown_in_hex(self, field), is_signed = !is_hex && field->flags & TEP_FIELD_IS_SIGNED;
    TlFieldFormat format = is_hex ? TL_FIELD_HEX : is_signed ? TL_FIELD_SIGNED : TL_FIELD_UNSIGNED;
    Place place = { is_signed ? SIGNED : UNSIGNED, field->offset, field->size };
    if (!(field->flags & TEP_FIELD_IS_ARRAY)) {
        if (is_width(place.size))
            add_field(self, field->name, format, place);
        return;
    }
    place.size = field->elementsize;
    for (unsigned i = 0; is_width(place.size) && i < MIN(field->size / place.size, MOST_ELEMENTS); i++) {
        g_autofree char *name = g_strdup_printf("%s%u", field->name, i);
        add_field(self, name, format, place);
        place.offset += place.size;
    }
}

static bool is_field(const Draft *self, const struct tep_format_field *field, const char *event, const char *name)
{
    return g_str_equal(self->event->name, event) && g_str_equal(field->name, name) && is_width(field->size);
}

static void plan_field(Draft *self, const struct tep_format_field *field)
{
    bool is_text = field->flags & TEP_FIELD_IS_STRING && strstr(field->type, "char") != NULL;
    Place place = { CHARACTERS, field->offset, field->size };
    if (field->offset < 0 || field->size < 0 || g_str_equal(field->name, "__syscall_nr"))
        return;
    if (is_field(self, field, "sched_switch", "prev_state"))
        place.kind = STATE;
    else if (is_field(self, field, "bprint", "fmt"))
        place.kind = PRINTK;
    else if (is_field(self, field, "bputs", "str"))
        place.kind = PRINTK_WITHOUT_ARGUMENTS;
    else if (field->flags & TEP_FIELD_IS_DYNAMIC && is_text && field->size == 4)
        place.kind = field->flags & TEP_FIELD_IS_RELATIVE ? RELATIVE : LOCATED;
    else if (field->flags & TEP_FIELD_IS_DYNAMIC)
        return;
    else if (!is_text && !(field->size == 0 && g_str_equal(field->type, "char"))) /* as old kernels declare a marker */
        place.kind = UNSIGNED;
    else if (field->size == NAME_SIZE && g_str_has_suffix(field->name, "comm"))
        place.kind = NAME;

    if (place.kind == UNSIGNED)
        add_numbers(self, field);
    else
        add_field(self, place.kind >= PRINTK ? "" : field->name, TL_FIELD_TEXT, place);
}

/* The way to print an event is a C expression, which is of no use here and so is kept from the library. */
static const struct tep_event *parse_format(TlFtraceLayouts *self, const TlFtraceFormat *format)
{
    const char *end = strstr(format->text, "\nprint fmt:");
    if (end == NULL)
        return NULL;
    g_autofree char *text = g_strdup_printf("%.*s\nprint fmt: \"-\"\n", (int)(end - format->text), format->text);
    struct tep_event *event = NULL;
    if (tep_parse_format(self->parser, &event, text, strlen(text), format->system) != 0 || event == NULL)
        return NULL;
    if (g_str_equal(event->name, "sched_switch"))
        read_state_letters(self, end);
    return event;
}

static bool is_usual_switch(const Draft *draft)
{
    bool is_usual = draft->n_fields == G_N_ELEMENTS(switch_kinds);
    for (size_t i = 0; is_usual && i < draft->n_fields; i++) {
        const Place *place = &draft->layout->places[i];
        is_usual = place->kind == switch_kinds[i] && (place->kind != SIGNED || place->size == 4);
    }
    return is_usual;
}

G_GNUC_NO_INLINE static const Layout *add_layout(TlFtraceLayouts *self, unsigned id)
{
    if (id >= self->layouts->len)
        g_ptr_array_set_size(self->layouts, (int)id + 1);
    Layout *layout = self->layouts->pdata[id] = g_new0(Layout, 1);
    const TlFtraceFormat *format = tl_id_table_find(self->container->formats, id);
    Draft draft = { layout, format != NULL ? parse_format(self, format) : NULL };
    const struct tep_format_field *tid =
        draft.event != NULL ? tep_find_common_field((struct tep_event *)draft.event, "common_pid") : NULL;
    if (tid == NULL || tid->offset < 0 || tid->size != 4)
        return layout;
    layout->tid_offset = tid->offset;
    layout->least_size = (size_t)tid->offset + tid->size;
    draft.names = g_string_chunk_new(256);
    for (const struct tep_format_field *field = draft.event->format.fields; field != NULL; field = field->next)
        plan_field(&draft, field);
    layout->type = tl_ftrace_interpreter_add_type(self->interpreter, draft.event->name, draft.fields, draft.n_fields);
    layout->is_usual_switch = is_usual_switch(&draft);
    g_string_chunk_free(draft.names);
    return layout;
}

/* Reading a record. Its size has been held against the layout's. */

static inline uint64_t read_number(TlCursor record, Place place)
{
    TlCursor word = { record.data + place.offset, 4, 0, record.big_endian };
    if (G_LIKELY(place.size == 4))
        return place.kind == SIGNED ? (uint64_t)tl_cursor_read_int(&word, 4) : tl_cursor_read_uint(&word, 4);
    word.size = 8;
    if (place.size == 8)
        return tl_cursor_read_uint(&word, 8);
    return place.kind == SIGNED ? (uint64_t)tl_cursor_read_int(&word, place.size)
                                : tl_cursor_read_uint(&word, place.size);
}

static inline TlSlice read_characters(TlCursor record, size_t offset, size_t size)
{
    offset = MIN(offset, record.size);
    const char *start = (const char *)record.data + offset;
    return (TlSlice){ start, strnlen(start, MIN(size, record.size - offset)) };
}

static inline uint64_t hash_name(const char *name)
{
    uint64_t first = tl_load_word(name) * UINT64_C(0x9e3779b97f4a7c15);
    return (first ^ first >> 32) + tl_load_word(name + 8) * UINT64_C(0xc2b2ae3d27d4eb4f);
}

/* A bit that has no letter marks a preemption. */
static inline TlSlice spell_state(TlFtraceLayouts *self, uint64_t state)
{
    size_t size = 0;
    for (unsigned bits = state & ((1 << MOST_STATE_BITS) - 1); bits != 0; bits &= bits - 1) {
        char letter = self->state_letters[__builtin_ctz(bits)];
        if (letter != '\0' && size > 0)
            self->state[size++] = '|';
        if (letter != '\0')
            self->state[size++] = letter;
    }
    return size > 0 ? (TlSlice){ self->state, size } : (TlSlice){ "R+", state != 0 ? 2 : 1 };
}

G_GNUC_NO_INLINE static TlSlice read_rare_text(TlFtraceLayouts *self, TlCursor record, Place place)
{
    uint64_t word = read_number(record, place);
    size_t end = (size_t)place.offset + place.size;
    if (place.kind == LOCATED || place.kind == RELATIVE)
        return read_characters(record, (word & 0xffff) + (place.kind == RELATIVE ? end : 0), word >> 16);
    if (self->printk_formats == NULL)
        self->printk_formats = tl_ftrace_printk_read(self->container->printk_formats);
    /* Only one field can have the buffer, and no kernel has two. */
    if (self->printed->len > 0)
        return (TlSlice){ "", 0 };
    TlCursor arguments = { record.data + end, record.size - end, 0, record.big_endian };
    tl_ftrace_printk_append(self->printk_formats, word, place.kind == PRINTK ? &arguments : NULL, self->word_size,
                            self->printed);
    return (TlSlice){ self->printed->str, self->printed->len };
}

G_ALWAYS_INLINE static inline void read_field(TlFtraceLayouts *self, TlCursor bytes, Place place, TlFtraceValue *value)
{
    const char *start = (const char *)bytes.data + place.offset;
    if (place.kind <= SIGNED)
        value->number = read_number(bytes, place);
    else if (place.kind == NAME)
        *value = (TlFtraceValue){ hash_name(start), { start, NAME_SIZE } };
    else if (place.kind == CHARACTERS)
        *value = (TlFtraceValue){ 0, read_characters(bytes, place.offset, place.size > 0 ? place.size : bytes.size) };
    else if (place.kind == STATE)
        *value = (TlFtraceValue){ 0, spell_state(self, read_number(bytes, place)) };
    else
        *value = (TlFtraceValue){ 0, read_rare_text(self, bytes, place) };
}

/* The same for each field, but with its kind known to the compiler. */
static inline void read_usual_switch(TlFtraceLayouts *self, TlCursor bytes, const Place *places, TlFtraceValue *values)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < G_N_ELEMENTS(switch_kinds); i++)
        read_field(self, bytes,
                   (Place){ switch_kinds[i], places[i].offset, switch_kinds[i] == SIGNED ? 4 : places[i].size },
                   &values[i]);
}

bool tl_ftrace_layouts_read(TlFtraceLayouts *self, const uint8_t *data, size_t size, TlFtraceRecord *record)
{
    TlCursor bytes = { data, size, 0, self->container->file.big_endian };
    unsigned id = tl_cursor_read_uint(&bytes, 2);
    const Layout *layout = id < self->layouts->len ? self->layouts->pdata[id] : NULL;
    if (G_UNLIKELY(layout == NULL))
        layout = add_layout(self, id);
    if (G_UNLIKELY(layout->type == NULL || size < layout->least_size))
        return false;
    if (G_UNLIKELY(self->printed->len > 0))
        g_string_truncate(self->printed, 0);
    record->type = layout->type;
    record->tid = read_number(bytes, (Place){ UNSIGNED, layout->tid_offset, 4 });
    record->is_in_interrupt = data[FLAGS_OFFSET] & INTERRUPT_FLAGS;
    if (G_LIKELY(layout->is_usual_switch && !bytes.big_endian)) {
        read_usual_switch(self, (TlCursor){ data, size }, layout->places, record->values);
        return true;
    }
    for (size_t i = 0; i < layout->type->n_fields; i++)
        read_field(self, bytes, layout->places[i], &record->values[i]);
    return true;
}

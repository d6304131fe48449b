#include "tl-psf-types.h"

#include <string.h>

enum {
    N_MESSAGE_CODES = 16,
    FIRST_FIXED_MESSAGE = 8, /* from format 12 */
    MAX_EXTENSIONS = 8,
};

typedef struct {
    bool is_auto_isr;
    uint64_t first_code, n_codes;
} Extension;

/* What an extension can make of a code. */
typedef enum {
    OWN_MEANING,
    IRQ_BEGIN,
    IRQ_RESUME,
    SYSCALL_ENTER,
    SYSCALL_EXIT,
    N_MEANINGS,
} Meaning;

struct TlPsfTypes {
    TlBuilder *builder;
    const TlPsfCodes *codes;
    TlPsfRelease release;
    unsigned version, n_cores;
    bool names_functions;
    TlPsfType *own[TL_PSF_N_CODES];

    Extension extensions[MAX_EXTENSIONS];
    size_t n_extensions;
    TlPsfType *extended[N_MEANINGS];
};

static const TlPsfCode extension_rows[N_MEANINGS] = {
    [IRQ_BEGIN] = { 0, "AUTOISR_BEGIN", "interrupt", TL_ROLE_ISR_BEGIN },
    [IRQ_RESUME] = { 0, "AUTOISR_RESUME", "interrupt", TL_ROLE_ISR_RESUME },
    [SYSCALL_ENTER] = { 0, "SYSCALL_ENTER", "", TL_ROLE_SYSCALL_ENTER },
    [SYSCALL_EXIT] = { 0, "SYSCALL_EXIT", "", TL_ROLE_SYSCALL_EXIT },
};

static const struct {
    uint8_t min_words;
    TlEventKind kind;
} roles[TL_N_ROLES] = {
    [TL_ROLE_NAME] = { 1 },
    [TL_ROLE_ISR_NAME] = { 2 },
    [TL_ROLE_EXTENSION] = { 4 },
    [TL_ROLE_CREATE] = { 1, TL_EVENT_TASK_CREATE },
    [TL_ROLE_DELETE] = { 1, TL_EVENT_TASK_END },
    [TL_ROLE_READY] = { 1, TL_EVENT_WAKE },
    [TL_ROLE_SUSPEND] = { 1, TL_EVENT_SUSPEND },
    [TL_ROLE_PRIORITY] = { 2, TL_EVENT_PRIORITY },
    [TL_ROLE_SWITCH] = { 1, TL_EVENT_SWITCH },
    [TL_ROLE_WAIT] = { 0, TL_EVENT_WAIT },
    [TL_ROLE_WAIT_OR_WAKE] = { 0, TL_EVENT_WAIT },
    [TL_ROLE_SLEEP] = { 0, TL_EVENT_WAIT },
    [TL_ROLE_SLEEP_UNTIL] = { 0, TL_EVENT_WAIT },
    [TL_ROLE_OS_TICK] = { 0, TL_EVENT_TICK },
    [TL_ROLE_STACK_LEFT] = { 2, TL_EVENT_STACK_LEFT },
    [TL_ROLE_HEAP_CALL] = { 2, TL_EVENT_ALLOCATE },
    [TL_ROLE_ALLOC_CALL] = { 2, TL_EVENT_ALLOCATE },
    [TL_ROLE_GIVE_LIST] = { 1, TL_EVENT_GIVE },
    [TL_ROLE_ISR_BEGIN] = { 1, TL_EVENT_INTERRUPT_ENTER },
    [TL_ROLE_ISR_RESUME] = { 1, TL_EVENT_INTERRUPT_LEAVE },
    [TL_ROLE_SYSCALL_ENTER] = { 0, TL_EVENT_SYSCALL_ENTER },
    [TL_ROLE_SYSCALL_EXIT] = { 0, TL_EVENT_SYSCALL_LEAVE },
    [TL_ROLE_INTERVAL_START] = { 2, TL_EVENT_REGION_ENTER },
    [TL_ROLE_INTERVAL_STOP] = { 2, TL_EVENT_REGION_LEAVE },
    [TL_ROLE_RUNNABLE_START] = { 1, TL_EVENT_REGION_ENTER },
    [TL_ROLE_RUNNABLE_STOP] = { 0, TL_EVENT_REGION_LEAVE },
    [TL_ROLE_MESSAGE] = { 0, TL_EVENT_MESSAGE },
};

/* The firmware chooses whether it records these, so only an event shows that it does. */
static const TlFacts facts_shown_by[TL_N_EVENT_KINDS] = {
    [TL_EVENT_WAKE] = TL_FACT_WAKE_UPS,
    [TL_EVENT_INTERRUPT_ENTER] = TL_FACT_INTERRUPTS,
    [TL_EVENT_ALLOCATE] = TL_FACT_ALLOCATIONS,
    [TL_EVENT_FREE] = TL_FACT_ALLOCATIONS,
    [TL_EVENT_ALLOCATION_FAILED] = TL_FACT_ALLOCATIONS,
};

typedef struct {
    const char *names; /* each between spaces */
    TlFieldFormat format;
    TlPsfWord word;
} Term;

/* The glossary of field names. Any other is an address or a set of bits, and is shown in hexadecimal. */
static const Term terms[] = {
    { " task thread ", TL_FIELD_ENTITY, { TL_PSF_WORD_HANDLE, TL_ENTITY_TASK } },
    { " interrupt ", TL_FIELD_ENTITY, { TL_PSF_WORD_HANDLE, TL_ENTITY_INTERRUPT } },
    { " mutex ", TL_FIELD_ENTITY, { TL_PSF_WORD_HANDLE, TL_ENTITY_MUTEX } },
    { " semaphore ", TL_FIELD_ENTITY, { TL_PSF_WORD_HANDLE, TL_ENTITY_SEMAPHORE } },
    { " fifo lifo mailbox message_buffer pipe queue stack stream_buffer ",
      TL_FIELD_ENTITY,
      { TL_PSF_WORD_HANDLE, TL_ENTITY_QUEUE } },
    { " heap ", TL_FIELD_ENTITY, { TL_PSF_WORD_HANDLE, TL_ENTITY_HEAP } },
    { " counter ", TL_FIELD_ENTITY, { TL_PSF_WORD_HANDLE, TL_ENTITY_COUNTER } },
    { " machine ", TL_FIELD_ENTITY, { TL_PSF_WORD_HANDLE, TL_ENTITY_MACHINE } },
    { " channel runnable ", TL_FIELD_ENTITY, { TL_PSF_WORD_HANDLE, TL_ENTITY_REGION } },
    { " condvar extension group object process set signal slab state timer work work_queue ",
      TL_FIELD_ENTITY,
      { TL_PSF_WORD_HANDLE, TL_ENTITY_OBJECT } },
    { " delay duration ms period priority result signal_result timeout us ", TL_FIELD_SIGNED, { TL_PSF_WORD_INT32 } },
    { " lower_limit upper_limit value ", TL_FIELD_SIGNED, { TL_PSF_WORD_SIGNED } },
    { " align block_size blocks bytes bytes_held capacity code_count count entries event_count expected_ticks "
      "frequency high_water id initial_count instance length level limit max_messages maximum message_size minimum "
      "mode signaled size stack_size starts tail_chain_threshold tick tick_rate ticks timer_period timer_type unused "
      "used "
      "wake_tick ",
      TL_FIELD_UNSIGNED },
    { " plug ", TL_FIELD_BOOLEAN },
    { " name ", TL_FIELD_TEXT },
};

static const Term function_term = { " callback function handler on_expiry on_stop ",
                                    TL_FIELD_ENTITY,
                                    { TL_PSF_WORD_HANDLE, TL_ENTITY_OBJECT } };

static const char *find_noun(const char *field)
{
    static const char *const nouns[][2] = {
        { "condvar", "condition" }, { "group", "event group" }, { "set", "queue set" },  { "signal", "signal" },
        { "slab", "memory slab" },  { "timer", "timer" },       { "work", "work item" }, { "work_queue", "work queue" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(nouns); i++)
        if (strcmp(nouns[i][0], field) == 0)
            return nouns[i][1];
    return NULL;
}

static TlPsfRelease find_release(const TlPsfHeader *header)
{
    /* Format 14 spans several releases. Only Zephyr's table changed within it, and says so by its own version. */
    if (header->version == 14 && header->kernel == TL_PSF_ZEPHYR && header->platform_version >= 0x03030001)
        return header->platform_version >= 0x04030000 ? TL_PSF_4_11 : TL_PSF_4_9;
    return header->version >= 12 ? TL_PSF_4_7 : header->version == 10 ? TL_PSF_4_6 : TL_PSF_OLDEST;
}

TlPsfTypes *tl_psf_types_new(TlBuilder *builder, const TlPsfHeader *header, bool names_functions)
{
    TlPsfTypes *self = g_new0(TlPsfTypes, 1);
    self->builder = builder;
    self->codes = header->kernel == TL_PSF_FREERTOS ? &tl_psf_freertos_codes
                  : header->kernel == TL_PSF_ZEPHYR ? &tl_psf_zephyr_codes
                                                    : &tl_psf_generic_codes;
    self->release = find_release(header);
    self->version = header->version;
    self->n_cores = header->n_cores;
    self->names_functions = names_functions;
    return self;
}

void tl_psf_types_free(TlPsfTypes *self)
{
    for (size_t code = 0; code < TL_PSF_N_CODES; code++)
        g_free(self->own[code]);
    for (size_t meaning = 0; meaning < N_MEANINGS; meaning++)
        g_free(self->extended[meaning]);
    g_free(self);
}

static Term find_term(const TlPsfTypes *self, const char *name)
{
    g_autofree char *spaced = g_strconcat(" ", name, " ", NULL);
    if (self->names_functions && strstr(function_term.names, spaced) != NULL)
        return function_term;
    for (size_t i = 0; i < G_N_ELEMENTS(terms); i++)
        if (strstr(terms[i].names, spaced) != NULL)
            return terms[i];
    return (Term){ .format = TL_FIELD_HEX };
}

/* FreeRTOS's port records all calls to the kernel or none. Zephyr's has a switch for each kind of object. */
static TlFacts find_facts(const TlPsfTypes *self, const TlPsfType *type)
{
    TlEntityKind subject = type->words[0].entity_kind;
    bool is_about_lock = subject == TL_ENTITY_MUTEX || subject == TL_ENTITY_SEMAPHORE;
    bool is_call = type->kind == TL_EVENT_WAIT || subject == TL_ENTITY_QUEUE || is_about_lock;
    bool shows_locks = self->codes == &tl_psf_freertos_codes ? is_call : is_about_lock;
    return facts_shown_by[type->kind] | (is_call ? TL_FACT_WAIT_OBJECTS : 0) | (shows_locks ? TL_FACT_LOCKS : 0);
}

static TlPsfType *new_type(TlPsfTypes *self, const TlPsfCode *row)
{
    TlPsfType *type = g_new(TlPsfType, 1);
    *type = (TlPsfType){
        .role = row->role,
        .kind = row->kind != TL_EVENT_OTHER ? row->kind : roles[row->role].kind,
        .manner = tl_percepio_get_manner(row->name),
        .min_words = roles[row->role].min_words,
        .max_args = TL_PSF_MAX_WORDS,
        .value_word = TL_PSF_NO_WORD,
        .detail_word = TL_PSF_NO_WORD,
        .text_word = TL_PSF_NO_WORD,
        .timeout_word = TL_PSF_NO_WORD,
    };
    g_auto(GStrv) names = g_strsplit(row->fields, " ", 0);
    TlField fields[TL_PSF_MAX_WORDS];
    size_t n_fields = MIN(g_strv_length(names), TL_PSF_MAX_WORDS);
    if (g_str_has_suffix(row->fields, "-"))
        type->max_args = --n_fields;
    for (size_t i = 0; i < n_fields; i++) {
        const char *name = names[i];
        if (name[0] == '=' || name[0] == '@')
            *(*name++ == '=' ? &type->value_word : &type->detail_word) = i;
        if (strcmp(name, "timeout") == 0)
            type->timeout_word = i;
        Term term = find_term(self, name);
        fields[i] = (TlField){ name, term.format };
        type->words[i] = term.word;
        type->noun = i == 0 ? find_noun(name) : type->noun;
        if (term.format == TL_FIELD_TEXT)
            type->max_args = type->text_word = i;
        /* An event without a role is read through its object, value and detail, so it must have those words. */
        if (row->role == TL_ROLE_NONE && row->kind != TL_EVENT_OTHER && (i == 0 || name != names[i]))
            type->min_words = i + 1;
    }
    type->id = tl_builder_add_event_type(self->builder, row->name, fields, n_fields);
    tl_builder_add_facts(self->builder, find_facts(self, type));
    return type;
}

/* The row's name is NULL if the port does not define the code. */
static TlPsfCode find_row(const TlPsfTypes *self, unsigned code)
{
    TlPsfCode found = { .fields = "" };
    for (const TlPsfCode *row = self->codes->rows; row < self->codes->rows + self->codes->n_rows; row++) {
        unsigned n_codes = row->role == TL_ROLE_MESSAGE ? N_MESSAGE_CODES : 1;
        if (code < row->code || code >= row->code + n_codes || row->since > self->release)
            continue;
        if (row->name != NULL)
            found = *row;
        found.fields = row->fields;
    }
    return found;
}

static TlPsfType *new_start_type(TlPsfTypes *self, TlPsfCode row)
{
    /* In format 10 the task is stale after a restart, so it is only shown. */
    g_autoptr(GString) fields = g_string_new(self->version < 10 ? "tick task starts" : row.fields);
    for (unsigned core = 1; self->version > 10 && core < self->n_cores; core++)
        g_string_append_printf(fields, " %s", row.fields);
    row.fields = fields->str;
    TlPsfType *type = new_type(self, &row);
    type->min_words = self->version < 10 ? 2 : self->version > 10 ? self->n_cores : 0;
    return type;
}

static TlPsfType *new_message_type(TlPsfTypes *self, TlPsfCode row, unsigned n_leading_words)
{
    bool is_fixed = self->version >= 12 && n_leading_words >= FIRST_FIXED_MESSAGE;
    if (is_fixed)
        row.name = "USER_EVENT_FIXED";
    TlPsfType *type = new_type(self, &row);
    type->is_fixed_message = is_fixed;
    type->max_args = 0;
    type->min_words = is_fixed ? 2 : n_leading_words;
    return type;
}

static TlPsfType *new_own_type(TlPsfTypes *self, unsigned code)
{
    TlPsfCode row = find_row(self, code);
    g_autofree char *number = g_strdup_printf("EVENT_0x%03X", code);
    if (row.name == NULL)
        row.name = number;
    if (row.role == TL_ROLE_START)
        return new_start_type(self, row);
    if (row.role == TL_ROLE_MESSAGE)
        return new_message_type(self, row, code - row.code);
    return new_type(self, &row);
}

/* All codes with one meaning share a type, which is filled in for the code that is asked about. */
static const TlPsfType *get_extended(TlPsfTypes *self, const Extension *extension, unsigned index)
{
    Meaning meaning = index < extension->n_codes / 2 ? SYSCALL_ENTER : SYSCALL_EXIT;
    if (extension->is_auto_isr)
        meaning = index % 2 == 0 ? IRQ_BEGIN : IRQ_RESUME;
    if (self->extended[meaning] == NULL)
        self->extended[meaning] = new_type(self, &extension_rows[meaning]);
    TlPsfType *type = self->extended[meaning];
    type->min_words = 0;
    type->has_irq = extension->is_auto_isr;
    type->irq = index / 2;
    return type;
}

const TlPsfType *tl_psf_types_get(TlPsfTypes *self, unsigned code)
{
    if (G_UNLIKELY(self->own[code] == NULL))
        self->own[code] = new_own_type(self, code);
    const TlPsfType *type = self->own[code];
    for (size_t i = self->n_extensions; i > 0 && type->role == TL_ROLE_NONE; i--) {
        const Extension *extension = &self->extensions[i - 1];
        if (code >= extension->first_code && code - extension->first_code < extension->n_codes)
            return get_extended(self, extension, code - extension->first_code);
    }
    return type;
}

void tl_psf_types_add_extension(TlPsfTypes *self, const char *name, uint64_t first_code, uint64_t n_codes)
{
    bool is_auto_isr = g_strcmp0(name, "AutoISR") == 0;
    if (!is_auto_isr && g_strcmp0(name, "syscalls") != 0)
        return;
    if (self->n_extensions == MAX_EXTENSIONS) /* firmware declares each of the two once; forget the oldest */
        memmove(self->extensions, self->extensions + 1, --self->n_extensions * sizeof *self->extensions);
    self->extensions[self->n_extensions++] = (Extension){ is_auto_isr, first_code, n_codes };
}

void tl_psf_types_clear_extensions(TlPsfTypes *self)
{
    self->n_extensions = 0;
}

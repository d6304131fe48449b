#include "tl-sv-types.h"

#include "tl-sv-api.h"

#define ESP_HEAP_MODULE "Heap Tracing Module"

/* Where each kind of type lies among the slots. */
enum {
    FIRST_RETURN = TL_SV_N_CODES,
    FIRST_EXTENDED = 2 * TL_SV_N_CODES,
    N_SLOTS = FIRST_EXTENDED + TL_SV_N_SUBCODES + 1,
};

/* A parameter with ! in front is shown as the entity that the role finds. */
static const TlSvCode own_codes[TL_SV_FIRST_CALL] = {
    [TL_SV_OVERFLOW] = { "overflow", "count" },
    [TL_SV_ISR_ENTER] = { "isr-enter", "!interrupt", TL_SV_ROLE_ISR_ENTER },
    [TL_SV_ISR_EXIT] = { "isr-exit", "", TL_SV_ROLE_ISR_EXIT },
    [TL_SV_RUN] = { "run", "!task", TL_SV_ROLE_RUN },
    [TL_SV_STOP_RUN] = { "stop-run", "", TL_SV_ROLE_STOP_RUN },
    [TL_SV_READY] = { "ready", "!task", TL_SV_ROLE_READY },
    [TL_SV_BLOCK] = { "block", "!task cause", TL_SV_ROLE_BLOCK },
    [TL_SV_CREATE] = { "create", "!task", TL_SV_ROLE_CREATE },
    [TL_SV_TASK_INFO] = { "task-info", "!task +priority $name", TL_SV_ROLE_TASK_INFO },
    [TL_SV_START] = { "start", "" },
    [TL_SV_STOP] = { "stop", "" },
    [TL_SV_TIME_CYCLES] = { "time-cycles", "ticks" },
    [TL_SV_TIME_US] = { "time-us", "low high" },
    [TL_SV_DESCRIPTION] = { "description", "$", TL_SV_ROLE_DESCRIPTION },
    [TL_SV_MARKER_START] = { "marker-start", "!marker", TL_SV_ROLE_MARKER_START },
    [TL_SV_MARKER_STOP] = { "marker-stop", "!marker", TL_SV_ROLE_MARKER_STOP },
    [TL_SV_IDLE] = { "idle", "", TL_SV_ROLE_IDLE },
    [TL_SV_ISR_TO_SCHEDULER] = { "isr-to-scheduler", "", TL_SV_ROLE_ISR_EXIT },
    [TL_SV_TIMER_ENTER] = { "timer-enter", "!timer", TL_SV_ROLE_TIMER_ENTER },
    [TL_SV_TIMER_EXIT] = { "timer-exit", "", TL_SV_ROLE_TIMER_EXIT },
    [TL_SV_STACK_INFO] = { "stack-info", "&task *base size used" },
    [TL_SV_MODULE] = { "module", "index first-code $", TL_SV_ROLE_MODULE },
    [TL_SV_SAMPLE] = { "sample", "!channel +value", TL_SV_ROLE_SAMPLE },
    [TL_SV_INIT] = { "init", "frequency cpu-frequency *base shift", TL_SV_ROLE_INIT },
    [TL_SV_NAME_RESOURCE] = { "name-resource", "@resource $name", TL_SV_ROLE_NAME_RESOURCE },
    [TL_SV_PRINT] = { "print", "$", TL_SV_ROLE_PRINT },
    [TL_SV_MODULE_COUNT] = { "module-count", "count" },
    [TL_SV_END_CALL] = { "end-call", "" },
    [TL_SV_TERMINATE] = { "terminate", "&task", TL_SV_ROLE_DELETE },
};

static const TlSvCode extended_codes[TL_SV_N_SUBCODES + 1] = {
    [TL_SV_MARK] = { "mark", "!marker", TL_SV_ROLE_MARK },
    [TL_SV_NAME_MARKER] = { "name-marker", "marker $name", TL_SV_ROLE_NAME_MARKER },
    [TL_SV_HEAP_DEFINE] = { "heap-define", "!heap @base size metadata-size", TL_SV_ROLE_HEAP_DEFINE },
    [TL_SV_HEAP_ALLOC] = { "heap-alloc", "!heap @block size", TL_SV_ROLE_HEAP_ALLOC },
    [TL_SV_HEAP_ALLOC_TAGGED] = { "heap-alloc-tagged", "!heap @block size tag", TL_SV_ROLE_HEAP_ALLOC },
    [TL_SV_HEAP_FREE] = { "heap-free", "!heap @block", TL_SV_ROLE_HEAP_FREE },
    [TL_SV_REGISTER_DATA] = { "register-data", "channel $name type +offset +minimum +maximum *scale $unit",
                              TL_SV_ROLE_REGISTER_DATA },
    [TL_SV_N_SUBCODES] = { "extended", "" },
};

/* The addresses of the callers follow. */
static const TlSvCode esp_heap_codes[] = {
    { "malloc", "*address size", TL_SV_ROLE_MALLOC },
    { "free", "*address", TL_SV_ROLE_FREE },
};

typedef struct {
    TlSvType type;
    uint64_t generation;
} Slot;

typedef struct {
    char *name;
    TlSvCatalog *catalog;
} Module;

struct TlSvTypes {
    TlBuilder *builder;
    TlSvCatalogs *catalogs;
    const TlSvSystem *system;
    const TlSvCatalog *system_catalog;
    uint64_t generation; /* counts the changes in what codes from 32 on mean */
    uint32_t real_sample;
    Module modules[TL_SV_N_CODES];
    Slot *slots[N_SLOTS];
};

TlSvTypes *tl_sv_types_new(TlDecoding *decoding)
{
    TlSvTypes *self = g_new0(TlSvTypes, 1);
    self->builder = decoding->builder;
    self->catalogs = tl_sv_catalogs_new(decoding);
    tl_sv_types_set_system(self, tl_sv_system_find("", ""), "");
    return self;
}

void tl_sv_types_free(TlSvTypes *self)
{
    for (size_t i = 0; i < N_SLOTS; i++)
        g_free(self->slots[i]);
    for (size_t i = 0; i < TL_SV_N_CODES; i++)
        g_free(self->modules[i].name);
    tl_sv_catalogs_free(self->catalogs);
    g_free(self);
}

void tl_sv_types_set_system(TlSvTypes *self, const TlSvSystem *system, const char *os)
{
    const TlSvCatalog *catalog = tl_sv_catalogs_get(self->catalogs, os, true);
    self->generation += system != self->system || catalog != self->system_catalog;
    self->system = system;
    self->system_catalog = catalog;
}

void tl_sv_types_describe_module(TlSvTypes *self, uint32_t first_code, const char *text)
{
    if (first_code < TL_SV_FIRST_MODULE_CODE || first_code >= TL_SV_N_CODES)
        return;
    Module *module = &self->modules[first_code];
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item != NULL; item++) {
        bool is_name = g_str_has_prefix(g_strstrip(*item), "M=");
        if (module->name == NULL || (is_name && strcmp(module->name, *item + 2) != 0)) {
            g_free(module->name);
            module->name = is_name ? g_strdup(*item + 2) : g_strdup_printf("module-%u", first_code);
            module->catalog = tl_sv_catalogs_get(self->catalogs, module->name, false);
            self->generation++;
        }
        self->generation += tl_sv_catalog_add_line(module->catalog, tl_slice(*item));
    }
}

/* Making a type */

typedef struct {
    TlSvType *type;
    TlField fields[TL_SV_MAX_PARAMETERS];
    GStringChunk *texts;
    const char *name;
    TlApiCall call;
} Draft;

static void add_parameter(Draft *draft, TlSlice name, TlSvParameter parameter)
{
    static const TlFieldFormat formats[] = {
        [TL_SV_UNSIGNED] = TL_FIELD_UNSIGNED, [TL_SV_SIGNED] = TL_FIELD_SIGNED,     [TL_SV_HEX] = TL_FIELD_HEX,
        [TL_SV_FLOAT] = TL_FIELD_REAL,        [TL_SV_ADDRESS] = TL_FIELD_HEX,       [TL_SV_TASK] = TL_FIELD_ENTITY,
        [TL_SV_OBJECT] = TL_FIELD_ENTITY,     [TL_SV_OWN_ENTITY] = TL_FIELD_ENTITY, [TL_SV_STRING] = TL_FIELD_TEXT,
        [TL_SV_NAMED] = TL_FIELD_TEXT,
    };
    TlSvType *type = draft->type;
    if (type->n_parameters == TL_SV_MAX_PARAMETERS)
        return;
    draft->fields[type->n_parameters] =
        (TlField){ g_string_chunk_insert_len(draft->texts, name.data, (gssize)name.size), formats[parameter.kind] };
    type->parameters[type->n_parameters++] = parameter;
}

static void take_code(Draft *draft, const TlSvCode *code)
{
    static const char signs[] = "+*@&#!$";
    static const TlSvParameterKind kinds[] = { TL_SV_SIGNED, TL_SV_HEX,        TL_SV_ADDRESS, TL_SV_TASK,
                                               TL_SV_OBJECT, TL_SV_OWN_ENTITY, TL_SV_STRING };
    draft->name = code->name;
    draft->type->role = code->role;
    draft->type->is_from_interrupt = g_str_has_suffix(code->name, "FromISR");
    for (TlSlice rest = tl_slice(code->parameters), name; (name = tl_slice_take_word(&rest)).size > 0;) {
        const char *sign = strchr(signs, name.data[0]);
        tl_slice_take(&name, sign != NULL);
        add_parameter(draft, tl_slice_is(name, "-") ? tl_slice("") : name,
                      (TlSvParameter){ sign != NULL ? kinds[sign - signs] : TL_SV_UNSIGNED });
    }
}

/* @text follows a percent sign. */
static TlSvParameter read_conversion(const TlSvCatalog *catalog, const char *text)
{
    static const char letters[] = "uDdifIts";
    static const TlSvParameterKind kinds[] = { TL_SV_UNSIGNED, TL_SV_UNSIGNED, TL_SV_SIGNED, TL_SV_SIGNED,
                                               TL_SV_FLOAT,    TL_SV_OBJECT,   TL_SV_TASK,   TL_SV_STRING };
    g_autofree char *word = g_strndup(text, strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"));
    const TlSvNamedType *names = g_hash_table_lookup(catalog->named_types, word);
    const char *letter = memchr(letters, text[strspn(text, "-+#.l" G_CSET_DIGITS)], sizeof letters - 1);
    return (TlSvParameter){ names != NULL ? TL_SV_NAMED : letter != NULL ? kinds[letter - letters] : TL_SV_HEX, names };
}

/* A parameter's name is the word before its conversion, if an equals sign joins them. */
static void take_format(Draft *draft, const TlSvCatalog *catalog, const char *format)
{
    const char *end = strchrnul(format, '|');
    for (const char *at = format; (at = memchr(at, '%', end - at)) != NULL; format = at += 1 + (at[1] == '%')) {
        const char *start = at;
        while (start > format && !tl_is_blank(start[-1]))
            start--;
        const char *equals = memchr(start, '=', at - start);
        if (at[1] != '%')
            add_parameter(draft, (TlSlice){ start, equals != NULL ? equals - start : 0 },
                          read_conversion(catalog, at + 1));
    }
}

static void take_line(Draft *draft, const TlSvCatalog *catalog, const char *line, bool is_return)
{
    TlSlice rest = tl_slice(line);
    TlSlice name = tl_slice_take_word(&rest);
    const char *bar = strchr(rest.data, '|');
    draft->name = g_string_chunk_insert_len(draft->texts, name.data, (gssize)name.size);
    if (!is_return || bar != NULL)
        take_format(draft, catalog, is_return ? bar + 1 : rest.data);
}

/* A description file wins over the tables, unless the decoder acts on that call's parameters. */
static void take_call(const TlSvTypes *self, Draft *draft, uint32_t code, bool is_return)
{
    const TlSvCatalog *catalog = self->system_catalog;
    const TlSvCode *known = code < self->system->n_calls ? &self->system->calls[code] : NULL;
    uint32_t first = code;
    while (first >= TL_SV_FIRST_MODULE_CODE && self->modules[first].name == NULL)
        first--;
    if (first >= TL_SV_FIRST_MODULE_CODE) {
        catalog = self->modules[first].catalog;
        code -= first;
        if (strstr(self->modules[first].name, ESP_HEAP_MODULE) != NULL && code < G_N_ELEMENTS(esp_heap_codes))
            known = &esp_heap_codes[code];
    }
    const char *line = g_hash_table_lookup(catalog->calls, GUINT_TO_POINTER(code));
    if (line != NULL && (known == NULL || known->role == TL_SV_ROLE_NONE))
        take_line(draft, catalog, line, is_return);
    else if (known != NULL && known->name != NULL)
        take_code(draft, &(TlSvCode){ known->name,
                                      !is_return                                ? known->parameters
                                      : known->role == TL_SV_ROLE_CREATE_OBJECT ? "!result"
                                                                                : "result",
                                      known->role });
    if (draft->name != NULL && first < TL_SV_FIRST_MODULE_CODE)
        draft->call = tl_sv_api_find(self->system, code, draft->name, draft->type->role, is_return);
}

G_GNUC_NO_INLINE static void make_type(TlSvTypes *self, size_t index)
{
    Slot *slot = self->slots[index] = self->slots[index] != NULL ? self->slots[index] : g_new(Slot, 1);
    *slot = (Slot){ .generation = self->generation };
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    Draft draft = { &slot->type, .texts = texts };
    bool is_return = index >= FIRST_RETURN && index < FIRST_EXTENDED;
    if (index < TL_SV_FIRST_CALL || index >= FIRST_EXTENDED) {
        take_code(&draft, index < TL_SV_FIRST_CALL ? &own_codes[index] : &extended_codes[index - FIRST_EXTENDED]);
        slot->generation = UINT64_MAX;
    } else {
        take_call(self, &draft, index % TL_SV_N_CODES, is_return);
        slot->type.is_open_ended = true;
    }
    g_autofree char *number = g_strdup_printf("call-%zu", index % TL_SV_N_CODES);
    g_autofree char *name = g_strconcat(is_return ? "end-call " : "", draft.name != NULL ? draft.name : number, NULL);
    slot->type.id = tl_builder_add_call_type(self->builder, name, draft.fields, slot->type.n_parameters, draft.call);
}

static inline const TlSvType *get_type(TlSvTypes *self, size_t index)
{
    if (G_UNLIKELY(self->slots[index] == NULL || self->slots[index]->generation < self->generation))
        make_type(self, index);
    return &self->slots[index]->type;
}

const TlSvType *tl_sv_types_get(TlSvTypes *self, uint32_t code)
{
    return get_type(self, code);
}

const TlSvType *tl_sv_types_get_extended(TlSvTypes *self, uint32_t subcode)
{
    return get_type(self, FIRST_EXTENDED + MIN(subcode, TL_SV_N_SUBCODES));
}

const TlSvType *tl_sv_types_get_return(TlSvTypes *self, uint32_t code)
{
    return get_type(self, code >= TL_SV_FIRST_CALL && code < TL_SV_N_CODES ? FIRST_RETURN + code : TL_SV_END_CALL);
}

uint32_t tl_sv_types_get_real_sample(TlSvTypes *self)
{
    static const TlField fields[] = { { "channel", TL_FIELD_ENTITY }, { "value", TL_FIELD_REAL } };
    if (self->real_sample == 0)
        self->real_sample = tl_builder_add_event_type(self->builder, "sample", fields, G_N_ELEMENTS(fields));
    return self->real_sample;
}

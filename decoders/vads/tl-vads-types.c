#include "tl-vads-types.h"

typedef struct {
    const char *names; /* each between spaces */
    TlFieldFormat format;
    TlVadsMeaning meaning;
} Term;

/* The glossary of field names. Any other is a number, and is shown in decimal. */
static const Term terms[] = {
    { " called other_task task ", TL_FIELD_ENTITY, TL_VADS_TASK },
    { " for_task ", TL_FIELD_ENTITY, TL_VADS_OWN_TASK },
    { " semaphore ", TL_FIELD_ENTITY, TL_VADS_SEMAPHORE },
    { " location pc return_address start_address ", TL_FIELD_TEXT, TL_VADS_CODE_ADDRESS },
    { " address cause exception name_address status ", TL_FIELD_HEX },
    { " result ", TL_FIELD_BOOLEAN },
};

static const TlEventKind kinds_of_roles[TL_VADS_N_ROLES] = {
    [TL_VADS_SWITCH] = TL_EVENT_SWITCH,
    [TL_VADS_IDLE] = TL_EVENT_SWITCH,
    [TL_VADS_CALL] = TL_EVENT_WAIT,
    [TL_VADS_ACCEPT] = TL_EVENT_WAIT,
    [TL_VADS_SELECT] = TL_EVENT_WAIT,
    [TL_VADS_WAIT] = TL_EVENT_WAIT,
    [TL_VADS_KERNEL_WAIT] = TL_EVENT_WAIT,
    [TL_VADS_SIGNAL] = TL_EVENT_WAKE,
    [TL_VADS_SIGNAL_WAIT] = TL_EVENT_WAKE,
    [TL_VADS_SEMAPHORE_WAIT] = TL_EVENT_WAIT,
    [TL_VADS_SEMAPHORE_SIGNAL] = TL_EVENT_GIVE,
    [TL_VADS_EXPIRE] = TL_EVENT_WAKE,
    [TL_VADS_CREATE] = TL_EVENT_TASK_CREATE,
    [TL_VADS_ACTIVATE] = TL_EVENT_WAKE,
    [TL_VADS_TERMINATE] = TL_EVENT_TASK_END,
    [TL_VADS_INTERRUPT_ENTRY] = TL_EVENT_INTERRUPT_ENTER,
    [TL_VADS_INTERRUPT_EXIT] = TL_EVENT_INTERRUPT_LEAVE,
};

/* The program chooses which events it logs, so only an event shows that it logs these. */
static const TlFacts facts_shown_by[TL_N_EVENT_KINDS] = {
    [TL_EVENT_WAKE] = TL_FACT_WAKE_UPS,
    [TL_EVENT_WAIT] = TL_FACT_WAIT_OBJECTS,
    [TL_EVENT_TAKE] = TL_FACT_LOCKS,
    [TL_EVENT_GIVE] = TL_FACT_LOCKS,
    [TL_EVENT_INTERRUPT_ENTER] = TL_FACT_INTERRUPTS,
    [TL_EVENT_ALLOCATE] = TL_FACT_ALLOCATIONS,
    [TL_EVENT_FREE] = TL_FACT_ALLOCATIONS,
};

static Term find_term(const char *name, bool names_code)
{
    g_autofree char *spaced = g_strconcat(" ", name, " ", NULL);
    for (const Term *term = terms; term < terms + G_N_ELEMENTS(terms); term++)
        if (strstr(term->names, spaced) != NULL)
            return term->meaning != TL_VADS_CODE_ADDRESS || names_code ? *term : (Term){ .format = TL_FIELD_HEX };
    return (Term){ .format = TL_FIELD_UNSIGNED };
}

static void read_region(TlVadsType *self, TlBuilder *builder, const char *region)
{
    self->opens_region = region[0] == '+';
    self->closes_region = !self->opens_region;
    const char *name = region + 1;
    if (strcmp(name, "function") != 0)
        self->region = tl_builder_get_region(builder, name);
    if (strcmp(name, "remote request") == 0)
        self->remote = self->opens_region ? TL_VADS_REQUEST_SENT : TL_VADS_ANSWER_RECEIVED;
    else if (strcmp(name, "surrogate") == 0)
        self->remote = self->opens_region ? TL_VADS_REQUEST_RECEIVED : TL_VADS_ANSWER_SENT;
    if (self->kind == TL_EVENT_OTHER)
        self->kind = self->opens_region ? TL_EVENT_REGION_ENTER : TL_EVENT_REGION_LEAVE;
}

static uint32_t add_fields(TlVadsType *self, TlBuilder *builder, const char *type_name, bool names_code)
{
    g_auto(GStrv) names = g_strsplit(self->code->fields, " ", 0);
    TlField fields[TL_VADS_MAX_FIELDS];
    self->value_field = self->detail_field = self->start_field = TL_VADS_NO_FIELD;
    for (size_t i = 0; names[i] != NULL; i++, self->n_fields++) {
        const char *name = names[i];
        if (name[0] == '=' || name[0] == '@')
            *(*name++ == '=' ? &self->value_field : &self->detail_field) = i;
        /* At the end of an entry call, the address could be that of the caller or of the called task, so it names
         * neither. */
        if (strcmp(name, "start_address") == 0 && strcmp(names[0], "called") != 0)
            self->start_field = i;
        Term term = find_term(name, names_code);
        fields[i] = (TlField){ name, term.format };
        self->meanings[i] = term.meaning;
    }
    return tl_builder_add_event_type(builder, type_name, fields, self->n_fields);
}

TlVadsType *tl_vads_type_new(TlBuilder *builder, TlVadsKind kind, unsigned code, bool names_code)
{
    TlVadsType *self = g_new0(TlVadsType, 1);
    const TlVadsCode *row = self->code = tl_vads_get_code(kind, code);
    self->kind = row->kind != TL_EVENT_OTHER ? row->kind : kinds_of_roles[row->role];
    if (kind == TL_VADS_USER_TEXT || kind == TL_VADS_USER_INTEGERS)
        self->kind = TL_EVENT_MESSAGE;
    if (row->region != NULL)
        read_region(self, builder, row->region);

    g_autofree char *numbered = kind == TL_VADS_KERNEL ? g_strdup_printf("%s %u", row->name, code) : NULL;
    self->id = add_fields(self, builder, numbered != NULL ? numbered : row->name, names_code);
    if (kind == TL_VADS_KERNEL)
        self->n_fields = TL_VADS_N_ARGS; /* without names, they show in hexadecimal */
    tl_builder_add_facts(builder, facts_shown_by[self->kind]);
    if (row->role == TL_VADS_CALL || self->remote != TL_VADS_LOCAL)
        tl_builder_add_facts(builder, TL_FACT_FLOWS);
    return self;
}

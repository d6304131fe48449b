#include "tl-ftrace-forms.h"

#include "tl-ftrace-line.h"

enum {
    MOST_NAME_SIZE = 64, /* of a thread, an event or a key */
    MOST_LEARNT_FORMS = 12,
    MOST_HEX_DIGITS = 16,
};

/* d is decimal, x hexadecimal with or without 0x, w a word, s a thread's name, and S any text. A * at the end allows
 * further words. Names may hold anything, so the longest that fits is taken. */
static const struct {
    const char *pattern, *form;
} known_forms[] = {
    { "sched_switch", "prev_comm={prev_comm:s} prev_pid={prev_pid:d} prev_prio={prev_prio:d} prev_state={prev_state:w} "
                      "==> next_comm={next_comm:s} next_pid={next_pid:d} next_prio={next_prio:d}*" },
    { "sched_switch",
      "{prev_comm:s}:{prev_pid:d} [{prev_prio:d}] {prev_state:w} ==> {next_comm:s}:{next_pid:d} [{next_prio:d}]" },
    { "sched_wak*", "comm={comm:s} pid={pid:d} prio={prio:d} target_cpu={target_cpu:d}*" },
    { "sched_wak*", "comm={comm:s} pid={pid:d} prio={prio:d} success={success:d} target_cpu={target_cpu:d}*" },
    { "sched_wak*", "{comm:s}:{pid:d} [{prio:d}] CPU:{target_cpu:d}" },
    { "sched_wak*", "{comm:s}:{pid:d} [{prio:d}] success={success:d} CPU:{target_cpu:d}" },
    { "sched_wak*", "{comm:s}:{pid:d} [{prio:d}]<CANT FIND FIELD success> CPU:{target_cpu:d}" },
    { "sched_migrate_task", "comm={comm:s} pid={pid:d} prio={prio:d} orig_cpu={orig_cpu:d} dest_cpu={dest_cpu:d}*" },
    { "sched_pi_setprio", "comm={comm:s} pid={pid:d} oldprio={oldprio:d} newprio={newprio:d}" },
    { "sched_process_fork",
      "comm={parent_comm:s} pid={parent_pid:d} child_comm={child_comm:s} child_pid={child_pid:d}" },
    { "sched_process_exec", "filename={filename:S} pid={pid:d} old_pid={old_pid:d}" },
    { "sched_process_exit", "comm={comm:s} pid={pid:d} prio={prio:d}*" },
    { "sched_process_free", "comm={comm:s} pid={pid:d} prio={prio:d}*" },
    { "task_newtask", "pid={pid:d} comm={comm:s} clone_flags={clone_flags:x} oom_score_adj={oom_score_adj:d}" },
    { "task_rename", "pid={pid:d} oldcomm={oldcomm:s} newcomm={newcomm:s} oom_score_adj={oom_score_adj:d}" },
    { "task_rename", "oldcomm={oldcomm:s} newcomm={newcomm:s} oom_score_adj={oom_score_adj:d}" },
    { "irq_handler_entry", "irq={irq:d} name={name:s}" },
    { "irq_handler_exit", "irq={irq:d} ret={ret:w}" },
    { "softirq_*", "vec={vec:d} [action={action:s}]" },
    { "sys_enter", "NR {id:d} ({args0:x}, {args1:x}, {args2:x}, {args3:x}, {args4:x}, {args5:x})" },
    { "sys_exit", "NR {id:d} = {ret:d}" },
    { "sys_exit_*", "{ret:x}" },
    { "print", "{buf:S}" },
};

typedef struct {
    char kind;
    TlSlice after; /* the letters between this field and the next */
} Hole;

typedef struct {
    char *text;
    TlSlice lead;
    bool allows_more;
    size_t n_holes;
    Hole holes[TL_FTRACE_MAX_FIELDS];
    TlFtraceType *type; /* NULL until a line has fitted */
} Form;

typedef struct {
    GPtrArray *forms;
    size_t n_known;
    TlFtraceType *bare_type;
} Event;

struct TlFtraceForms {
    TlFtraceInterpreter *interpreter;
    GHashTable *events; /* by name */
};

static void free_form(void *form)
{
    g_free(((Form *)form)->text);
    g_free(form);
}

static void free_event(void *event)
{
    g_ptr_array_unref(((Event *)event)->forms);
    g_free(event);
}

TlFtraceForms *tl_ftrace_forms_new(TlFtraceInterpreter *interpreter)
{
    TlFtraceForms self = { interpreter, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_event) };
    return g_memdup2(&self, sizeof self);
}

void tl_ftrace_forms_free(TlFtraceForms *self)
{
    g_hash_table_unref(self->events);
    g_free(self);
}

/* Forms */

static Form *new_form(const char *text)
{
    Form *self = g_new0(Form, 1);
    self->allows_more = g_str_has_suffix(text, "*");
    self->text = g_strndup(text, strlen(text) - self->allows_more);
    self->lead = (TlSlice){ self->text, strcspn(self->text, "{") };
    for (const char *end = self->text; (end = strchr(end, '}')) != NULL; end++)
        self->holes[self->n_holes++] = (Hole){ end[-1], { end + 1, strcspn(end + 1, "{") } };
    return self;
}

static TlFtraceType *add_type(TlFtraceForms *self, const char *name, const Form *form)
{
    g_auto(GStrv) pieces = g_strsplit(form->text, "{", 0);
    TlField fields[TL_FTRACE_MAX_FIELDS];
    for (size_t i = 0; i < form->n_holes; i++) {
        char kind = form->holes[i].kind;
        *strchr(pieces[i + 1], ':') = '\0';
        fields[i] = (TlField){ pieces[i + 1], kind == 'd'   ? TL_FIELD_SIGNED
                                              : kind == 'x' ? TL_FIELD_HEX
                                                            : TL_FIELD_TEXT };
    }
    return tl_ftrace_interpreter_add_type(self->interpreter, name, fields, form->n_holes);
}

/* Matching */

static bool skip(TlSlice *text, TlSlice letters)
{
    bool is_there = text->size >= letters.size && memcmp(text->data, letters.data, letters.size) == 0;
    tl_slice_take(text, is_there ? letters.size : 0);
    return is_there;
}

static bool take_hex(TlSlice *text, uint64_t *number)
{
    tl_slice_skip(text, "0x");
    size_t size = 0;
    for (*number = 0; size < text->size && g_ascii_isxdigit(text->data[size]); size++)
        *number = *number << 4 | (unsigned)g_ascii_xdigit_value(text->data[size]);
    tl_slice_take(text, size);
    return size > 0 && size <= MOST_HEX_DIGITS;
}

static bool take_value(TlSlice *text, char kind, TlFtraceValue *value)
{
    if (kind == 'd')
        return tl_slice_take_integer(text, (int64_t *)&value->number);
    if (kind == 'x')
        return take_hex(text, &value->number);
    const char *space = memchr(text->data, ' ', text->size);
    *value = (TlFtraceValue){ 0, tl_slice_take(text, space != NULL ? (size_t)(space - text->data) : text->size) };
    return value->text.size > 0;
}

/* Takes the fields from @first on, up to the next text of any letters. Returns that one's index, or SIZE_MAX if they
 * do not fit. A colon in further words would be that of a line which has run into this one. */
static size_t match_run(const Form *form, size_t first, TlSlice *text, TlFtraceValue *values)
{
    for (size_t i = first; i < form->n_holes; i++) {
        if ((form->holes[i].kind | 0x20) == 's')
            return i;
        if (!take_value(text, form->holes[i].kind, &values[i]) || !skip(text, form->holes[i].after))
            return SIZE_MAX;
    }
    bool is_end =
        text->size == 0 || (form->allows_more && text->data[0] == ' ' && memchr(text->data, ':', text->size) == NULL);
    return is_end ? form->n_holes : SIZE_MAX;
}

static bool match(const Form *form, TlSlice text, TlFtraceValue *values)
{
    size_t index = skip(&text, form->lead) ? match_run(form, 0, &text, values) : SIZE_MAX;
    while (index < form->n_holes) {
        const Hole *hole = &form->holes[index];
        size_t next = SIZE_MAX;
        for (size_t size = MIN(text.size, hole->kind == 's' ? MOST_NAME_SIZE : text.size) + 1;
             next == SIZE_MAX && size-- > 0;) {
            if (hole->after.size > 0 && (size == text.size || text.data[size] != hole->after.data[0]))
                continue;
            TlSlice rest = text;
            values[index] = (TlFtraceValue){ 0, tl_slice_take(&rest, size) };
            next = skip(&rest, hole->after) ? match_run(form, index + 1, &rest, values) : SIZE_MAX;
            text = next != SIZE_MAX ? rest : text;
        }
        index = next;
    }
    return index == form->n_holes;
}

/* Learning */

static TlSlice take_key(TlSlice *text)
{
    size_t size = 0;
    while (size < MIN(text->size, MOST_NAME_SIZE) && (g_ascii_isalnum(text->data[size]) || text->data[size] == '_'))
        size++;
    return tl_slice_take(text, size);
}

static char guess_kind(TlSlice word)
{
    TlSlice hex = word;
    uint64_t number;
    if (tl_slice_skip(&hex, "0x") && take_hex(&hex, &number) && hex.size == 0)
        return 'x';
    return tl_slice_to_integer(word, (int64_t *)&number) ? 'd' : 'w';
}

/* From "a=1 b=word", or a system call's "fd: 8, count: 40" in hexadecimal. Returns NULL for any other text. */
static Form *learn_form(TlSlice text)
{
    g_autoptr(GString) form = g_string_new(NULL);
    for (size_t n_fields = 0; text.size > 0; n_fields++) {
        TlSlice key = take_key(&text);
        bool is_argument = tl_slice_skip(&text, ": ");
        if (key.size == 0 || n_fields == TL_FTRACE_MAX_FIELDS || (!is_argument && !tl_slice_skip(&text, "=")))
            return NULL;
        TlSlice word = tl_slice_take_word(&text);
        g_string_append_printf(form, "%.*s%s{%.*s:%c}%s", (int)key.size, key.data, is_argument ? ": " : "=",
                               (int)key.size, key.data, is_argument ? 'x' : guess_kind(word),
                               text.size == 0 ? ""
                               : is_argument  ? ", "
                                              : " ");
    }
    return new_form(form->str);
}

/* Events */

/* The function that wrote a marker may have a compiler's suffix, an offset or an address after its name. */
static bool skip_marker_function(TlSlice *text)
{
    TlSlice rest = *text;
    if (!tl_slice_skip(&rest, "tracing_mark_write") || rest.size == 0 || strchr(":.+ ", rest.data[0]) == NULL)
        return false;
    const char *colon = memchr(rest.data, ':', MIN(rest.size, (size_t)2 * MOST_NAME_SIZE));
    if (colon != NULL)
        tl_slice_take(text, colon + 1 - text->data);
    return colon != NULL;
}

/* Takes the event's name off @body, and writes it as trace.dat has it. The kernel has forms of its own for markers and
 * for named system calls, and the function tracer's lines have no name. */
static void take_name(TlSlice *body, char name[static 2 * MOST_NAME_SIZE])
{
    TlSlice rest = *body, word = take_key(&rest), call = word;
    const char *prefix = "";
    bool is_call = tl_slice_skip(&call, "sys_");
    if (skip_marker_function(body)) {
        word = tl_slice("print");
        rest = *body;
    } else if (is_call && rest.size >= 2 && rest.data[0] == '(' && rest.data[rest.size - 1] == ')') {
        prefix = "sys_enter_";
        word = call;
        rest = (TlSlice){ rest.data + 1, rest.size - 2 };
    } else if (is_call && tl_slice_skip(&rest, " -> ")) {
        prefix = "sys_exit_";
        word = call;
    } else if (word.size == 0 || !tl_slice_skip(&rest, ":")) {
        word = tl_slice(memmem(body->data, body->size, " <-", 3) != NULL ? "function" : "text");
        rest = *body;
    } else if (tl_slice_is(word, "print")) { /* trace-cmd goes on with who wrote it */
        rest = tl_slice_trim(rest);
        if (!skip_marker_function(&rest)) {
            take_key(&rest);
            tl_slice_skip(&rest, ":");
        }
    } else if (tl_slice_is(word, "0")) {
        word = tl_slice("print");
    }
    *(char *)mempcpy(g_stpcpy(name, prefix), word.data, word.size) = '\0';
    if (g_str_equal(name, "print"))
        tl_slice_skip(&rest, " ");
    *body = g_str_equal(name, "print") ? rest : tl_slice_trim(rest);
}

static Event *get_event(TlFtraceForms *self, const char *name)
{
    Event *event = g_hash_table_lookup(self->events, name);
    if (event != NULL)
        return event;
    event = g_new0(Event, 1);
    event->forms = g_ptr_array_new_with_free_func(free_form);
    for (size_t i = 0; i < G_N_ELEMENTS(known_forms); i++)
        if (g_pattern_match_simple(known_forms[i].pattern, name))
            g_ptr_array_add(event->forms, new_form(known_forms[i].form));
    event->n_known = event->forms->len;
    g_hash_table_insert(self->events, g_strdup(name), event);
    return event;
}

/* An event that has known forms learns none, since a damaged line would pass for one. */
static Form *find_form(Event *event, TlSlice body, TlFtraceValue *values)
{
    for (guint i = 0; i < event->forms->len; i++)
        if (match(event->forms->pdata[i], body, values))
            return event->forms->pdata[i];
    Form *form = event->n_known == 0 && event->forms->len < MOST_LEARNT_FORMS ? learn_form(body) : NULL;
    if (form != NULL && match(form, body, values)) {
        g_ptr_array_add(event->forms, form);
        return form;
    }
    g_clear_pointer(&form, free_form);
    return NULL;
}

void tl_ftrace_forms_read(TlFtraceForms *self, TlSlice body, TlFtraceRecord *record)
{
    char name[2 * MOST_NAME_SIZE];
    take_name(&body, name);
    Event *event = get_event(self, name);
    Form *form = find_form(event, body, record->values);
    if (form != NULL) {
        form->type = form->type != NULL ? form->type : add_type(self, name, form);
        record->type = form->type;
        return;
    }
    if (event->bare_type == NULL)
        event->bare_type = tl_ftrace_interpreter_add_type(self->interpreter, name, &(TlField){ "", TL_FIELD_TEXT }, 1);
    record->type = event->bare_type;
    record->values[0] = (TlFtraceValue){ 0, body };
}

bool tl_ftrace_body_is_free_text(TlSlice body)
{
    char name[2 * MOST_NAME_SIZE];
    take_name(&body, name);
    return g_strv_contains((const char *[]){ "print", "bprint", "bputs", NULL }, name) && !tl_ftrace_is_marker(body);
}

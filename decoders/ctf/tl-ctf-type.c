#include "tl-ctf-type.h"

#include <glib/gi18n.h>

/* perf says "pid" for a thread. "" stands for a field that it lacks, and NULL for the same name. */
static const struct {
    const char *name, *perf_name;
} keys[TL_CTF_N_KEYS] = {
    [TL_CTF_ADDR] = { "addr" },
    [TL_CTF_ARGS] = { "args" },
    [TL_CTF_BADDR] = { "baddr" },
    [TL_CTF_CHILD_COMM] = { "child_comm" },
    [TL_CTF_CHILD_PID] = { "child_pid", "" },
    [TL_CTF_CHILD_TID] = { "child_tid", "child_pid" },
    [TL_CTF_DEST_CPU] = { "dest_cpu" },
    [TL_CTF_ID] = { "id" },
    [TL_CTF_IRQ] = { "irq" },
    [TL_CTF_IS_PIC] = { "is_pic" },
    [TL_CTF_MEMSZ] = { "memsz" },
    [TL_CTF_MSG] = { "msg" },
    [TL_CTF_NAME] = { "name" },
    [TL_CTF_NEWPRIO] = { "newprio" },
    [TL_CTF_NEXT_COMM] = { "next_comm" },
    [TL_CTF_NEXT_PRIO] = { "next_prio" },
    [TL_CTF_NEXT_TID] = { "next_tid", "next_pid" },
    [TL_CTF_OLD_PID] = { "old_pid", "" },
    [TL_CTF_OLD_TID] = { "old_tid", "old_pid" },
    [TL_CTF_OP] = { "op" },
    [TL_CTF_PARENT_PID] = { "parent_pid", "" },
    [TL_CTF_PARENT_TID] = { "parent_tid", "parent_pid" },
    [TL_CTF_PATH] = { "path" },
    [TL_CTF_PID] = { "pid", "" },
    [TL_CTF_PREV_COMM] = { "prev_comm" },
    [TL_CTF_PREV_PRIO] = { "prev_prio" },
    [TL_CTF_PREV_STATE] = { "prev_state" },
    [TL_CTF_PREV_TID] = { "prev_tid", "prev_pid" },
    [TL_CTF_PRIO] = { "prio" },
    [TL_CTF_RET] = { "ret" },
    [TL_CTF_STATUS] = { "status" },
    [TL_CTF_TARGET_CPU] = { "target_cpu" },
    [TL_CTF_TID] = { "tid", "pid" },
    [TL_CTF_TYPE] = { "type" },
    [TL_CTF_UADDR] = { "uaddr" },
    [TL_CTF_UTIME] = { "utime" },
    [TL_CTF_VAL] = { "val" },
    [TL_CTF_VEC] = { "vec" },
    [TL_CTF_VECTOR] = { "vector" },
    [TL_CTF_CONTEXT_PID] = { "ctx.pid", "perf_pid" },
    [TL_CTF_CONTEXT_PROCNAME] = { "ctx.procname" },
    [TL_CTF_CONTEXT_TID] = { "ctx.tid", "perf_tid" },
    [TL_CTF_CONTEXT_VPID] = { "ctx.vpid" },
    [TL_CTF_CONTEXT_VTID] = { "ctx.vtid" },
};

static void bind_key(TlCtfType *self, const char *name, int number, int text)
{
    for (TlCtfKey key = 0; key < TL_CTF_N_KEYS; key++) {
        bool is_renamed = self->trace->tracer == TL_CTF_PERF && keys[key].perf_name != NULL;
        if (name[0] != '\0' && strcmp(name, is_renamed ? keys[key].perf_name : keys[key].name) == 0) {
            self->numbers[key] = (int16_t)number;
            self->texts[key] = (int16_t)text;
        }
    }
}

static void place_fields(TlCtfType *self, const TlField *fields, const bool *has_number, size_t n_fields)
{
    memset(self->numbers, -1, sizeof self->numbers);
    memset(self->texts, -1, sizeof self->texts);
    for (size_t i = 0; i < n_fields; i++)
        if (fields[i].format != TL_FIELD_TEXT)
            bind_key(self, fields[i].name, (int)self->n_args++, -1);
    self->n_numbers = self->n_args;
    int n_texts = 0;
    for (size_t i = 0; i < n_fields; i++)
        if (fields[i].format == TL_FIELD_TEXT)
            bind_key(self, fields[i].name, has_number[i] ? (int)self->n_numbers++ : -1, n_texts++);
}

/* Returns: (transfer full): what the pattern’s * stands for, or NULL if @name does not fit. */
static char *match(const char *pattern, const char *name)
{
    if (!g_pattern_match_simple(pattern, name))
        return NULL;
    const char *star = strchr(pattern, '*');
    return star != NULL ? g_strndup(name + (star - pattern), strlen(name) - (strlen(pattern) - 1)) : g_strdup("");
}

static const char *strip_perf_prefix(const TlCtfType *self)
{
    bool has_prefix = g_str_has_prefix(self->name, "sched:") || g_str_has_prefix(self->name, "irq:");
    return self->trace->tracer == TL_CTF_PERF && has_prefix ? strchr(self->name, ':') + 1 : self->name;
}

static void choose_role(TlCtfType *self, const TlCtfRole *role, TlBuilder *builder)
{
    while (role->pattern != NULL && (self->stem = match(role->pattern, strip_perf_prefix(self))) == NULL)
        role++;
    if (role->pattern == NULL)
        return;
    for (TlCtfKey key = 0; key < TL_CTF_N_KEYS; key++) {
        if ((role->needs >> key & 1) != 0 && self->numbers[key] < 0) {
            g_autofree char *message = g_strdup_printf(
                _("The events “%s” lack the number “%s”, so they are only listed."), self->name, keys[key].name);
            tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE, message);
            return;
        }
    }
    self->role = role;
    tl_builder_add_facts(builder, role->facts);
}

TlCtfType *tl_ctf_type_read(TlCursor *payload, const TlCtfTrace *trace, const TlCtfRole *roles, TlBuilder *builder)
{
    TlField logged[1 + TL_CTF_MAX_FIELDS];
    TlField *fields = logged + 1;
    bool has_number[TL_CTF_MAX_FIELDS];
    size_t n_fields = 0;
    bool lacks_fields = tl_cursor_read_uint(payload, 1) != 0;
    g_autofree char *name = g_utf8_make_valid(tl_frame_read_text(payload), -1);
    for (; tl_cursor_get_remaining(payload) > 0; n_fields++) {
        TlFieldFormat format = tl_cursor_read_uint(payload, 1);
        if (n_fields == TL_CTF_MAX_FIELDS || format > TL_FIELD_TEXT || format == TL_FIELD_ENTITY)
            return NULL;
        has_number[n_fields] = tl_cursor_read_uint(payload, 1) != 0;
        fields[n_fields] = (TlField){ tl_frame_read_text(payload), format };
    }
    if (payload->overrun)
        return NULL;
    if (lacks_fields)
        tl_builder_warn(builder, TL_NOWHERE, _("A type of event has more than 256 fields; the rest are left out."));

    TlCtfType *self = g_new(TlCtfType, 1);
    *self = (TlCtfType){ .trace = trace, .name = g_steal_pointer(&name) };
    place_fields(self, fields, has_number, n_fields);
    choose_role(self, roles, builder);
    logged[0] = (TlField){ self->role != NULL ? self->role->object : NULL, TL_FIELD_ENTITY };
    bool logs_object = logged[0].name != NULL;
    self->id = tl_builder_add_event_type(builder, self->name, fields - logs_object, n_fields + logs_object);
    return self;
}

void tl_ctf_type_free(TlCtfType *self)
{
    g_free(self->name);
    g_free(self->stem);
    g_free(self);
}

const char *tl_ctf_get_text(const TlCtfRecord *record, TlCtfKey key)
{
    int index = record->type->texts[key];
    TlCursor texts = { (const uint8_t *)record->event.text, record->event.text_size };
    const char *text = NULL;
    for (int i = 0; i <= index; i++)
        text = tl_frame_read_text(&texts);
    return text;
}

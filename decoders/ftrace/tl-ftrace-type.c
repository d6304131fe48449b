#include "tl-ftrace-type.h"

#include <glib/gi18n.h>

static const char *const key_names[TL_FTRACE_N_KEYS] = {
    [TL_FTRACE_ARG0] = "args0",
    [TL_FTRACE_ARG1] = "args1",
    [TL_FTRACE_ARG2] = "args2",
    [TL_FTRACE_ARG3] = "args3",
    [TL_FTRACE_BUF] = "buf",
    [TL_FTRACE_CHILD_COMM] = "child_comm",
    [TL_FTRACE_CHILD_PID] = "child_pid",
    [TL_FTRACE_CLONE_FLAGS] = "clone_flags",
    [TL_FTRACE_COMM] = "comm",
    [TL_FTRACE_DEST_CPU] = "dest_cpu",
    [TL_FTRACE_ID] = "id",
    [TL_FTRACE_IRQ] = "irq",
    [TL_FTRACE_NAME] = "name",
    [TL_FTRACE_NEWCOMM] = "newcomm",
    [TL_FTRACE_NEWPRIO] = "newprio",
    [TL_FTRACE_NEXT_COMM] = "next_comm",
    [TL_FTRACE_NEXT_PID] = "next_pid",
    [TL_FTRACE_NEXT_PRIO] = "next_prio",
    [TL_FTRACE_OLD_PID] = "old_pid",
    [TL_FTRACE_OP] = "op",
    [TL_FTRACE_ORIG_CPU] = "orig_cpu",
    [TL_FTRACE_PARENT_COMM] = "parent_comm",
    [TL_FTRACE_PARENT_PID] = "parent_pid",
    [TL_FTRACE_PID] = "pid",
    [TL_FTRACE_PREV_COMM] = "prev_comm",
    [TL_FTRACE_PREV_PID] = "prev_pid",
    [TL_FTRACE_PREV_PRIO] = "prev_prio",
    [TL_FTRACE_PREV_STATE] = "prev_state",
    [TL_FTRACE_PRIO] = "prio",
    [TL_FTRACE_RET] = "ret",
    [TL_FTRACE_TARGET_CPU] = "target_cpu",
    [TL_FTRACE_UADDR] = "uaddr",
    [TL_FTRACE_UTIME] = "utime",
    [TL_FTRACE_VAL] = "val",
    [TL_FTRACE_VEC] = "vec",
    [TL_FTRACE_VECTOR] = "vector",
};

/* Returns a bit for each key that is there. */
static uint64_t place_fields(TlFtraceType *self, const TlField *fields)
{
    uint64_t keys = 0;
    memset(self->places, -1, sizeof self->places);
    for (size_t i = 0; i < self->n_fields; i++) {
        self->text_fields |= (uint64_t)(fields[i].format == TL_FIELD_TEXT) << i;
        for (TlFtraceKey key = 0; key < TL_FTRACE_N_KEYS; key++) {
            if (g_str_equal(fields[i].name, key_names[key])) {
                self->places[key] = (int8_t)i;
                keys |= (uint64_t)1 << key;
            }
        }
    }
    return keys;
}

/* A pattern that begins with * fits many events that have nothing to do with its role. */
static void choose_role(TlFtraceType *self, TlBuilder *builder, const TlFtraceRole *role, const char *name,
                        uint64_t keys)
{
    while (role->pattern != NULL && !g_pattern_match_simple(role->pattern, name))
        role++;
    if (role->pattern == NULL)
        return;
    const char *star = strchr(role->pattern, '*');
    if ((keys & role->needs) == role->needs) {
        self->role = role;
        self->stem =
            star != NULL ? g_strndup(name + (star - role->pattern), strlen(name) + 1 - strlen(role->pattern)) : NULL;
    } else if (star != role->pattern) {
        g_autofree char *message = g_strdup_printf(
            _("Some events “%s” are damaged or in a form that is not known, so they are only listed. Open the "
              "trace.dat, or the kernel’s own text."),
            name);
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE, message);
    }
}

TlFtraceType *tl_ftrace_type_new(TlBuilder *builder, const TlFtraceRole *roles, const char *name, const TlField *fields,
                                 size_t n_fields)
{
    g_autofree char *valid_name = g_utf8_make_valid(name, -1);
    TlFtraceType *self = g_new0(TlFtraceType, 1);
    self->n_fields = n_fields;
    choose_role(self, builder, roles, valid_name, place_fields(self, fields));
    if (self->role != NULL && self->role->n_logged > 0)
        self->id = tl_builder_add_event_type(builder, valid_name, self->role->logged, self->role->n_logged);
    else
        self->id = tl_builder_add_event_type(builder, valid_name, fields, n_fields);
    return self;
}

void tl_ftrace_type_free(TlFtraceType *self)
{
    g_clear_pointer(&self->buffers, g_array_unref);
    g_free(self->stem);
    g_free(self);
}

#include "tl-ctf-user.h"

#include "tl-id-table.h"
#include "tl-symbols.h"

#include <glib/gi18n.h>
#include <inttypes.h>

typedef struct {
    TlEntityId function;
    unsigned depth;
} Call;

typedef struct {
    uint64_t vtid;
    TlEntityId owner;
    GArray *calls;
} Stack;

typedef struct {
    uint64_t address;
    TlEntityId region;
} Function;

typedef struct {
    uint64_t vpid;
    uint64_t base, size; /* where the ELF file that the user gave was loaded, if it was moved */
    GHashTable *functions;
} Program;

static void free_stack(void *stack)
{
    g_array_unref(((Stack *)stack)->calls);
    g_free(stack);
}

static void free_program(void *program)
{
    g_hash_table_unref(((Program *)program)->functions);
    g_free(program);
}

static Program *get_program(TlCtfUser *self, const TlCtfRecord *record)
{
    Program *program = tl_id_table_get(self->programs, tl_ctf_get(record, TL_CTF_CONTEXT_VPID), sizeof *program);
    if (program->functions == NULL)
        program->functions = tl_id_table_new(g_free);
    return program;
}

static TlEntityId get_function(TlCtfUser *self, const TlCtfRecord *record)
{
    Program *program = get_program(self, record);
    uint64_t address = tl_ctf_get(record, TL_CTF_ADDR);
    Function *function = tl_id_table_get(program->functions, address, sizeof *function);
    if (function->region == TL_NO_ENTITY) {
        g_autoptr(GString) name = g_string_new(NULL);
        uint64_t base = address - program->base < program->size ? program->base : 0;
        if (!tl_symbols_append_name(self->decoding->symbols, address - base, name))
            g_string_printf(name, "0x%" PRIx64, address);
        function->region = tl_builder_get_region(self->decoding->builder, name->str);
    }
    return function->region;
}

/* In a container, the id that a thread sees is not the kernel’s, so the CPU’s current thread has to agree. */
static TlEntityId make_owner(TlCtfUser *self, const TlCtfRecord *record, uint64_t vtid)
{
    TlEntityId thread = tl_linux_find_on_cpu(self->kernel, vtid, record->cpu);
    if (thread != TL_NO_ENTITY)
        return thread;

    TlBuilder *builder = self->decoding->builder;
    g_autofree char *id = g_strdup_printf("%" PRId64, (int64_t)vtid);
    const char *name = tl_ctf_get_text(record, TL_CTF_CONTEXT_PROCNAME);
    if (name == NULL)
        name = vtid != 0 ? id : _("All threads");
    TlEntityId owner = tl_builder_add_entity(builder, TL_ENTITY_PROCESS, name);
    tl_builder_set_id(builder, owner, vtid != 0 ? id : "");
    return owner;
}

static void apply_entry(void *model, TlCtfRecord *record)
{
    TlCtfUser *self = model;
    Stack *stack = tl_id_table_get(self->stacks, tl_ctf_get(record, TL_CTF_CONTEXT_VTID), sizeof *stack);
    if (stack->calls == NULL) {
        stack->calls = g_array_new(FALSE, FALSE, sizeof(Call));
        stack->owner = make_owner(self, record, stack->vtid);
    }
    Call call = { get_function(self, record) };
    call.depth = tl_builder_open_region(self->decoding->builder, stack->owner, record->event.time_ns, call.function,
                                        TL_REGION_ENTERED);
    g_array_append_val(stack->calls, call);
    tl_ctf_mean(record, TL_EVENT_REGION_ENTER, call.function);
}

static void apply_exit(void *model, TlCtfRecord *record)
{
    TlCtfUser *self = model;
    Stack *stack = tl_id_table_find(self->stacks, tl_ctf_get(record, TL_CTF_CONTEXT_VTID));
    record->event.kind = TL_EVENT_REGION_LEAVE;
    if (stack == NULL || stack->calls->len == 0)
        return;
    Call call = g_array_index(stack->calls, Call, stack->calls->len - 1);
    g_array_set_size(stack->calls, stack->calls->len - 1);
    tl_builder_close_region(self->decoding->builder, stack->owner, call.depth, record->event.time_ns);
    record->event.object = call.function;
}

/* The trace says where each file of a process lies. The user’s ELF file is recognized by its name. */
static void apply_load(void *model, TlCtfRecord *record)
{
    TlCtfUser *self = model;
    const char *elf = tl_options_get(self->decoding->options, "elf");
    const char *path = tl_ctf_get_text(record, TL_CTF_PATH);
    if (elf == NULL || path == NULL || (tl_ctf_has(record, TL_CTF_IS_PIC) && tl_ctf_get(record, TL_CTF_IS_PIC) == 0))
        return;
    g_autofree char *given_name = g_path_get_basename(elf);
    g_autofree char *loaded_name = g_path_get_basename(path);
    if (strcmp(given_name, loaded_name) != 0)
        return;
    Program *program = get_program(self, record);
    program->base = tl_ctf_get(record, TL_CTF_BADDR);
    program->size = tl_ctf_get(record, TL_CTF_MEMSZ);
    g_hash_table_remove_all(program->functions);
}

/* A message is shown as its text alone, so only events whose payload holds nothing more are messages. */
static void apply_message(void *model G_GNUC_UNUSED, TlCtfRecord *record)
{
    const char *text = tl_ctf_get_text(record, TL_CTF_MSG);
    if (text == NULL)
        return;
    record->event.kind = TL_EVENT_MESSAGE;
    record->event.text = text;
    record->event.text_size = strlen(text);
}

const TlCtfRole tl_ctf_user_roles[] = {
    { "lttng_ust_cyg_profile:func_entry", apply_entry, TL_CTF_NEEDS(ADDR), .object = "function" },
    { "lttng_ust_cyg_profile_fast:func_entry", apply_entry, TL_CTF_NEEDS(ADDR), .object = "function" },
    { "lttng_ust_cyg_profile:func_exit", apply_exit, .object = "function" },
    { "lttng_ust_cyg_profile_fast:func_exit", apply_exit, .object = "function" },
    { "lttng_ust_statedump:bin_info", apply_load },
    { "lttng_ust_lib:load", apply_load },
    { "lttng_ust_dl:dlopen", apply_load },
    { "lttng_ust_tracef:event", apply_message },
    { NULL },
};

void tl_ctf_user_init(TlCtfUser *self, TlDecoding *decoding, const TlLinux *kernel)
{
    *self = (TlCtfUser){ decoding, kernel, tl_id_table_new(free_stack), tl_id_table_new(free_program) };
}

void tl_ctf_user_apply(TlCtfUser *self, TlCtfRecord *record)
{
    record->event.task = tl_linux_get_current(self->kernel, record->cpu);
    if (record->type->role != NULL)
        record->type->role->apply(self, record);
}

void tl_ctf_user_finish(TlCtfUser *self, int64_t end_ns)
{
    TlBuilder *builder = self->decoding->builder;
    GHashTableIter stacks;
    g_hash_table_iter_init(&stacks, self->stacks);
    for (const Stack *stack; g_hash_table_iter_next(&stacks, (void **)&stack, NULL);)
        for (size_t i = stack->calls->len; i > 0; i--)
            tl_builder_abandon_region(builder, stack->owner, g_array_index(stack->calls, Call, i - 1).depth, end_ns);
    if (g_hash_table_size(self->stacks) > 0 && self->decoding->symbols == NULL)
        tl_builder_offer(builder, "elf", _("Functions are shown by address. The program’s ELF file has their names."),
                         "");
    g_hash_table_unref(self->stacks);
    g_hash_table_unref(self->programs);
}

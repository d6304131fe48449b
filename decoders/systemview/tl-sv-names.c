/* The entities behind addresses and numbers, and the packets that name them or describe the target. */
#include "tl-sv-interpreter-private.h"

#include "tl-symbols.h"

#include <glib/gi18n.h>

static void free_handle(void *data)
{
    g_free(((TlSvHandle *)data)->name);
    g_free(data);
}

static void free_numbered(void *data)
{
    TlSvNumbered *self = data;
    g_clear_pointer(&self->starts, g_array_unref);
    g_free(self->name);
    g_free(self);
}

void tl_sv_init_names(TlSvInterpreter *self)
{
    self->handles = tl_id_table_new(free_handle);
    self->interrupts = tl_id_table_new(free_numbered);
    self->markers = tl_id_table_new(free_numbered);
    self->channels = tl_id_table_new(free_numbered);
    self->os = g_strdup("");
    self->device = g_strdup("");
    self->system = tl_sv_system_find(self->os, self->device);
}

void tl_sv_clear_names(TlSvInterpreter *self)
{
    g_hash_table_unref(self->handles);
    g_hash_table_unref(self->interrupts);
    g_hash_table_unref(self->markers);
    g_hash_table_unref(self->channels);
    g_free(self->os);
    g_free(self->device);
}

static void replace_text(char **text, TlSlice value)
{
    g_free(*text);
    *text = g_strndup(value.data, value.size);
}

/* Addresses */

TlEntityId tl_sv_add_entity(TlSvInterpreter *self, const TlSvHandle *handle, TlEntityKind kind, const char *prefix)
{
    g_autofree char *id = g_strdup_printf("0x%08x", (unsigned)handle->address);
    g_autoptr(GString) name = g_string_new(handle->name);
    if (name->len == 0 && !tl_symbols_append_name(self->symbols, handle->address, name))
        g_string_printf(name, "%s%s", prefix, id);
    TlEntityId entity = tl_builder_add_entity(self->builder, kind, name->str);
    tl_builder_set_id(self->builder, entity, id);
    return entity;
}

TlSvHandle *tl_sv_refer_to_task(TlSvInterpreter *self, TlSvHandle *handle)
{
    if (G_UNLIKELY(handle->is_deleted) && !tl_rtos_is_on_cpu(self->tracker, handle->task)) {
        handle->task = TL_NO_ENTITY;
        handle->is_task = handle->is_deleted = false;
        handle->created_in = handle->named_in = handle->readied_in = handle->lent_in = 0;
    }
    if (G_UNLIKELY(handle->task == TL_NO_ENTITY))
        handle->task = tl_sv_add_entity(self, &(TlSvHandle){ handle->address }, TL_ENTITY_OBJECT, "");
    return handle;
}

TlEntityId tl_sv_refer_to_object(TlSvInterpreter *self, uint32_t id)
{
    TlSvHandle *handle = tl_sv_get_handle(self, id);
    if (G_UNLIKELY(handle->object == TL_NO_ENTITY) && handle->address != 0)
        handle->object = tl_sv_add_entity(self, handle, TL_ENTITY_OBJECT, "");
    return handle->object;
}

static void apply_name_resource(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvHandle *handle = tl_sv_get_handle(self, draft->words[0]);
    if (draft->string.size == 0)
        return;
    replace_text(&handle->name, draft->string);
    tl_builder_set_name(self->builder, handle->object, handle->name);
    tl_builder_set_name(self->builder, handle->timer, handle->name);
    tl_builder_set_name(self->builder, handle->heap, handle->name);
    draft->event.object = handle->object;
}

/* Numbers */

TlSvNumbered *tl_sv_use_numbered(TlSvInterpreter *self, GHashTable *table, uint32_t number, TlEntityKind kind,
                                 const char *prefix)
{
    TlSvNumbered *item = tl_id_table_get(table, number, sizeof *item);
    if (G_UNLIKELY(item->entity == TL_NO_ENTITY)) {
        g_autofree char *id = g_strdup_printf("%u", number);
        g_autofree char *name = g_strconcat(prefix, id, NULL);
        item->entity = tl_builder_add_entity(self->builder, kind, item->name != NULL ? item->name : name);
        tl_builder_set_id(self->builder, item->entity, id);
    }
    return item;
}

TlSvNumbered *tl_sv_name_numbered(TlSvInterpreter *self, GHashTable *table, uint32_t number, TlSlice name)
{
    TlSvNumbered *item = tl_id_table_get(table, number, sizeof *item);
    if (name.size > 0) {
        replace_text(&item->name, name);
        tl_builder_set_name(self->builder, item->entity, item->name);
    }
    return item;
}

/* The target */

static void apply_init(TlSvInterpreter *self, TlSvDraft *draft)
{
    tl_sv_init_read(&self->init, &draft->record->packet);
}

static void choose_system(TlSvInterpreter *self)
{
    const TlSvSystem *system = tl_sv_system_find(self->os, self->device);
    self->reports_entries &= system == self->system;
    self->system = system;
    self->kernel.urgency = system->urgency;
    self->kernel.idles_at_zero = system->is_freertos;
    tl_rtos_set_kernel(self->tracker, self->kernel);
    tl_sv_types_set_system(self->types, system, self->os);
    tl_builder_set_system(self->builder, system->title[0] != '\0' ? system->title : self->os);
    tl_builder_set_urgency(self->builder, system->urgency, TL_URGENCY_UNKNOWN);
}

static void read_setting(TlSvInterpreter *self, TlSlice key, const char *value)
{
    int64_t number;
    if (tl_slice_is(key, "O") || tl_slice_is(key, "D")) {
        replace_text(key.data[0] == 'O' ? &self->os : &self->device, tl_slice(value));
        choose_system(self);
    }
    if (tl_slice_is(key, "N"))
        tl_builder_set_property(self->builder, "application", _("Application"), value);
    else if (tl_slice_is(key, "D"))
        tl_builder_set_property(self->builder, "device", _("Device"), value);
    else if (tl_slice_skip(&key, "I#") && tl_slice_to_integer(key, &number) && number >= 0 && number <= UINT32_MAX)
        tl_sv_name_numbered(self, self->interrupts, number, tl_slice(value))->is_tick = g_str_equal(value, "SysTick");
}

static void apply_description(TlSvInterpreter *self, TlSvDraft *draft G_GNUC_UNUSED)
{
    g_auto(GStrv) items = g_strsplit(self->text->str, ",", -1);
    for (char **item = items; *item != NULL; item++) {
        char *equals = strchr(*item, '=');
        if (equals != NULL)
            read_setting(self, tl_slice_trim((TlSlice){ *item, equals - *item }), g_strstrip(equals + 1));
    }
}

static void apply_module(TlSvInterpreter *self, TlSvDraft *draft)
{
    tl_sv_types_describe_module(self->types, draft->words[1], self->text->str);
}

const TlSvRoleRow tl_sv_name_roles[TL_SV_N_ROLES] = {
    [TL_SV_ROLE_INIT] = { apply_init, 4 },
    [TL_SV_ROLE_DESCRIPTION] = { apply_description, 1 },
    [TL_SV_ROLE_MODULE] = { apply_module, 3 },
    [TL_SV_ROLE_NAME_RESOURCE] = { apply_name_resource, 2 },
};

#include "tl-otf2-definitions.h"

#include "tl-otf2-frames.h"

#include <inttypes.h>

#define UNUSED G_GNUC_UNUSED

enum {
    BATCH_LENGTH = 4096,
};

static void free_definition(void *data)
{
    TlOtf2Definition *definition = data;
    g_free(definition->members);
    g_free(definition);
}

static void free_location(void *data)
{
    TlOtf2Location *location = data;
    g_free(location->thread_name);
    g_free(location);
}

void tl_otf2_definitions_free(TlOtf2Definitions *self)
{
    for (size_t i = 0; i < TL_OTF2_N_TABLES; i++)
        g_hash_table_unref(self->tables[i]);
    g_hash_table_unref(self->strings);
    g_hash_table_unref(self->locations_by_ref);
    g_ptr_array_unref(self->locations);
    g_ptr_array_unref(self->process_names);
    g_clear_pointer(&self->world, free_definition);
    g_free(self);
}

TlOtf2Definition *tl_otf2_definitions_find(const TlOtf2Definitions *self, TlOtf2Table table, uint32_t ref)
{
    return ref < G_N_ELEMENTS(self->first[table]) ? self->first[table][ref]
                                                  : g_hash_table_lookup(self->tables[table], GUINT_TO_POINTER(ref));
}

/* Takes the definition’s members. */
static OTF2_CallbackCode define(TlOtf2Definitions *self, TlOtf2Table table, uint32_t ref, TlOtf2Definition definition)
{
    if (tl_otf2_definitions_find(self, table, ref) != NULL) {
        g_free(definition.members);
        return OTF2_CALLBACK_SUCCESS;
    }
    TlOtf2Definition *copy = g_memdup2(&definition, sizeof definition);
    g_hash_table_insert(self->tables[table], GUINT_TO_POINTER(ref), copy);
    if (ref < G_N_ELEMENTS(self->first[table]))
        self->first[table][ref] = copy;
    return OTF2_CALLBACK_SUCCESS;
}

TlOtf2Definition *tl_otf2_definitions_get(TlOtf2Definitions *self, TlOtf2Table table, uint32_t ref)
{
    TlOtf2Definition *definition = tl_otf2_definitions_find(self, table, ref);
    if (definition != NULL)
        return definition;
    define(self, table, ref, (TlOtf2Definition){ .name = OTF2_UNDEFINED_STRING, .parent = TL_OTF2_NONE });
    return tl_otf2_definitions_find(self, table, ref);
}

const char *tl_otf2_definitions_get_string(const TlOtf2Definitions *self, OTF2_StringRef ref, const char *fallback)
{
    const char *string = g_hash_table_lookup(self->strings, GUINT_TO_POINTER(ref));
    return string != NULL ? string : fallback;
}

/* libotf2’s callbacks */

static OTF2_CallbackCode on_clock(void *data, uint64_t ticks_per_second, uint64_t offset UNUSED, uint64_t length UNUSED,
                                  uint64_t date UNUSED)
{
    TlOtf2Definitions *self = data;
    if (self->ticks_per_second == 0)
        self->ticks_per_second = ticks_per_second;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *data, OTF2_StringRef ref, const char *string)
{
    TlOtf2Definitions *self = data;
    if (!g_hash_table_contains(self->strings, GUINT_TO_POINTER(ref)))
        g_hash_table_insert(self->strings, GUINT_TO_POINTER(ref),
                            g_strndup(string, strnlen(string, TL_FRAME_MAX_TEXT)));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef ref, OTF2_StringRef name, OTF2_LocationType type,
                                     uint64_t n_events UNUSED, OTF2_LocationGroupRef group)
{
    TlOtf2Definitions *self = data;
    if (!g_hash_table_contains(self->locations_by_ref, &ref)) {
        TlOtf2Location *location =
            g_memdup2(&(TlOtf2Location){ ref, name, group, type == OTF2_LOCATION_TYPE_METRIC }, sizeof *location);
        g_ptr_array_add(self->locations, location);
        g_hash_table_add(self->locations_by_ref, location);
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location_group(void *data, OTF2_LocationGroupRef ref, OTF2_StringRef name,
                                           OTF2_LocationGroupType type UNUSED, OTF2_SystemTreeNodeRef node UNUSED,
                                           OTF2_LocationGroupRef creator UNUSED)
{
    return define(data, TL_OTF2_LOCATION_GROUPS, ref, (TlOtf2Definition){ .name = name });
}

static OTF2_CallbackCode on_region(void *data, OTF2_RegionRef ref, OTF2_StringRef name,
                                   OTF2_StringRef canonical_name UNUSED, OTF2_StringRef description UNUSED,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm UNUSED, OTF2_RegionFlag flags UNUSED,
                                   OTF2_StringRef file UNUSED, uint32_t first_line UNUSED, uint32_t last_line UNUSED)
{
    return define(data, TL_OTF2_REGIONS, ref, (TlOtf2Definition){ .name = name, .kind = role });
}

static OTF2_CallbackCode on_group(void *data, OTF2_GroupRef ref, OTF2_StringRef name, OTF2_GroupType type,
                                  OTF2_Paradigm paradigm, OTF2_GroupFlag flags, uint32_t n_members,
                                  const uint64_t *members)
{
    TlOtf2Definitions *self = data;
    /* EZTrace gives the world’s locations the reference of another group, and both are needed. */
    bool is_world = type == OTF2_GROUP_TYPE_COMM_LOCATIONS;
    if (is_world && (paradigm != OTF2_PARADIGM_MPI || self->world != NULL))
        return OTF2_CALLBACK_SUCCESS;

    TlOtf2Definition group = {
        .name = name,
        .kind = type,
        .is_global = flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS,
        .n_members = n_members,
        .members = g_memdup2(members, n_members * sizeof *members),
    };
    if (!is_world)
        return define(self, TL_OTF2_GROUPS, ref, group);
    self->world = g_memdup2(&group, sizeof group);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_communicator(void *data, OTF2_CommRef ref, OTF2_StringRef name, OTF2_GroupRef group,
                                         OTF2_CommRef parent UNUSED, OTF2_CommFlag flags UNUSED)
{
    return define(data, TL_OTF2_COMMUNICATORS, ref, (TlOtf2Definition){ .name = name, .parent = group });
}

static OTF2_CallbackCode on_metric_member(void *data, OTF2_MetricMemberRef ref, OTF2_StringRef name,
                                          OTF2_StringRef description UNUSED, OTF2_MetricType type UNUSED,
                                          OTF2_MetricMode mode UNUSED, OTF2_Type value_type UNUSED, OTF2_Base base,
                                          int64_t exponent, OTF2_StringRef unit UNUSED)
{
    TlOtf2Definition member = { .name = name,
                                .exponent = (int)CLAMP(exponent, -DBL_MAX_10_EXP, DBL_MAX_10_EXP),
                                .is_binary = base == OTF2_BASE_BINARY };
    return define(data, TL_OTF2_METRIC_MEMBERS, ref, member);
}

static OTF2_CallbackCode on_metric_class(void *data, OTF2_MetricRef ref, uint8_t n_members,
                                         const OTF2_MetricMemberRef *members, OTF2_MetricOccurrence occurrence UNUSED,
                                         OTF2_RecorderKind recorder UNUSED)
{
    TlOtf2Definition metric = { .parent = ref, .n_members = n_members, .members = g_new(uint64_t, n_members) };
    for (size_t i = 0; i < n_members; i++)
        metric.members[i] = members[i];
    return define(data, TL_OTF2_METRICS, ref, metric);
}

static OTF2_CallbackCode on_metric_instance(void *data, OTF2_MetricRef ref, OTF2_MetricRef metric_class,
                                            OTF2_LocationRef recorder UNUSED, OTF2_MetricScope scope_kind UNUSED,
                                            uint64_t scope UNUSED)
{
    return define(data, TL_OTF2_METRICS, ref, (TlOtf2Definition){ .parent = metric_class });
}

static OTF2_CallbackCode on_attribute(void *data, OTF2_AttributeRef ref, OTF2_StringRef name,
                                      OTF2_StringRef description UNUSED, OTF2_Type type UNUSED)
{
    return define(data, TL_OTF2_ATTRIBUTES, ref, (TlOtf2Definition){ .name = name });
}

static OTF2_CallbackCode on_parameter(void *data, OTF2_ParameterRef ref, OTF2_StringRef name,
                                      OTF2_ParameterType type UNUSED)
{
    return define(data, TL_OTF2_PARAMETERS, ref, (TlOtf2Definition){ .name = name });
}

static OTF2_CallbackCode on_io_handle(void *data, OTF2_IoHandleRef ref, OTF2_StringRef name, OTF2_IoFileRef file UNUSED,
                                      OTF2_IoParadigmRef paradigm UNUSED, OTF2_IoHandleFlag flags UNUSED,
                                      OTF2_CommRef communicator UNUSED, OTF2_IoHandleRef parent UNUSED)
{
    return define(data, TL_OTF2_IO_HANDLES, ref, (TlOtf2Definition){ .name = name });
}

static void register_callbacks(TlOtf2Definitions *self, OTF2_Reader *reader, OTF2_GlobalDefReader *source)
{
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_location_group);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_communicator);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_metric_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_metric_class);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(callbacks, on_metric_instance);
    OTF2_GlobalDefReaderCallbacks_SetAttributeCallback(callbacks, on_attribute);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(callbacks, on_parameter);
    OTF2_GlobalDefReaderCallbacks_SetIoHandleCallback(callbacks, on_io_handle);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, source, callbacks, self);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
}

/* Following references */

static void assign_process(TlOtf2Definitions *self, TlOtf2Location *location)
{
    TlOtf2Definition *group = tl_otf2_definitions_get(self, TL_OTF2_LOCATION_GROUPS, location->group);
    if (group->mark == 0) {
        g_autofree char *fallback = g_strdup_printf("Process %" PRIu32, location->group);
        g_ptr_array_add(self->process_names, g_strdup(tl_otf2_definitions_get_string(self, group->name, fallback)));
        group->mark = self->process_names->len;
    }
    location->process = group->mark - 1;
}

static void name_threads(TlOtf2Definitions *self)
{
    g_autoptr(GHashTable) is_repeated = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < self->locations->len; i++) {
        const TlOtf2Location *location = self->locations->pdata[i];
        char *name = (char *)tl_otf2_definitions_get_string(self, location->name, "");
        g_hash_table_insert(is_repeated, name, GINT_TO_POINTER(g_hash_table_contains(is_repeated, name)));
    }
    for (size_t i = 0; i < self->locations->len; i++) {
        TlOtf2Location *location = self->locations->pdata[i];
        const char *name = tl_otf2_definitions_get_string(self, location->name, NULL);
        assign_process(self, location);
        if (name == NULL)
            location->thread_name = g_strdup_printf("Location %" PRIu64, location->ref);
        else if (g_hash_table_lookup(is_repeated, name) != NULL)
            location->thread_name = g_strconcat(self->process_names->pdata[location->process], "/", name, NULL);
        else
            location->thread_name = g_strdup(name);
    }
}

TlOtf2Definitions *tl_otf2_definitions_read(OTF2_Reader *reader, uint64_t limit, TlFrameWriter *writer)
{
    g_autoptr(TlOtf2Definitions) self = g_new0(TlOtf2Definitions, 1);
    self->locations = g_ptr_array_new_with_free_func(free_location);
    self->process_names = g_ptr_array_new_with_free_func(g_free);
    self->strings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->locations_by_ref = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < TL_OTF2_N_TABLES; i++)
        self->tables[i] = g_hash_table_new_full(NULL, NULL, NULL, free_definition);

    OTF2_GlobalDefReader *source = OTF2_Reader_GetGlobalDefReader(reader);
    if (source == NULL)
        return NULL;
    register_callbacks(self, reader, source);
    for (uint64_t n_read = BATCH_LENGTH, total = 0; n_read == BATCH_LENGTH; total += n_read) {
        if (total > limit || OTF2_Reader_ReadGlobalDefinitions(reader, source, BATCH_LENGTH, &n_read) != OTF2_SUCCESS)
            return NULL;
        tl_frame_writer_keep_going(writer, 0);
    }
    OTF2_Reader_CloseGlobalDefReader(reader, source);
    name_threads(self);
    return g_steal_pointer(&self);
}

static const TlOtf2Definition *find_group(const TlOtf2Definitions *self, OTF2_CommRef communicator)
{
    const TlOtf2Definition *definition = tl_otf2_definitions_find(self, TL_OTF2_COMMUNICATORS, communicator);
    return definition != NULL ? tl_otf2_definitions_find(self, TL_OTF2_GROUPS, definition->parent) : NULL;
}

uint32_t tl_otf2_definitions_find_process(const TlOtf2Definitions *self, OTF2_CommRef communicator, uint32_t rank,
                                          uint32_t own)
{
    const TlOtf2Definition *group = find_group(self, communicator);
    if (group != NULL && group->kind == OTF2_GROUP_TYPE_COMM_SELF)
        return own;
    if (group == NULL || self->world == NULL)
        return TL_OTF2_NONE;

    uint64_t index = group->is_global ? rank : rank < group->n_members ? group->members[rank] : UINT64_MAX;
    const TlOtf2Location *location = index < self->world->n_members
                                         ? g_hash_table_lookup(self->locations_by_ref, &self->world->members[index])
                                         : NULL;
    return location != NULL ? location->process : TL_OTF2_NONE;
}

bool tl_otf2_definitions_is_world_wide(const TlOtf2Definitions *self, OTF2_CommRef communicator)
{
    const TlOtf2Definition *group = find_group(self, communicator);
    return group != NULL && self->world != NULL && group->n_members == self->world->n_members;
}

/* Finds threads and objects by their addresses, and names them. */
#include "tl-zephyr-system.h"

#include "tl-id-table.h"
#include "tl-symbols.h"

#include <inttypes.h>

void tl_zephyr_system_init(TlZephyrSystem *self, const TlDecoding *decoding, unsigned n_cores)
{
    TlBuilder *builder = decoding->builder;
    *self = (TlZephyrSystem){ builder,
                              decoding->symbols,
                              tl_rtos_new(builder, (TlRtosKernel){ n_cores, TL_URGENCY_SMALLER_FIRST }),
                              n_cores == 1 ? tl_rtos_ranks_new(builder) : NULL,
                              tl_id_table_new(g_free),
                              tl_id_table_new(g_free),
                              g_hash_table_new(NULL, NULL),
                              .epoch = 1,
                              .n_cores = n_cores,
                              .core = self->cores };
    for (unsigned i = 0; i < n_cores; i++)
        self->cores[i] =
            (TlZephyrCore){ tl_builder_get_cpu(builder, i), .latest_ns = TL_TIME_MIN, .switched_ns = TL_TIME_MIN };
}

void tl_zephyr_system_clear(TlZephyrSystem *self)
{
    tl_rtos_free(self->tracker);
    g_clear_pointer(&self->ranks, tl_rtos_ranks_free);
    g_hash_table_unref(self->threads);
    g_hash_table_unref(self->objects);
    g_hash_table_unref(self->moved_blocks);
}

TlEntityId tl_zephyr_add_entity(TlBuilder *builder, TlSymbols *symbols, TlEntityKind kind, uint64_t address,
                                bool needs_name)
{
    g_autofree char *id = g_strdup_printf("0x%" PRIx64, address);
    g_autoptr(GString) symbol = g_string_new(NULL);
    bool has_symbol = needs_name && tl_symbols_append_name(symbols, address, symbol);
    TlEntityId entity = tl_builder_add_entity(builder, kind, has_symbol ? symbol->str : id);
    tl_builder_set_id(builder, entity, id);
    return entity;
}

/* A place among the 64 that were looked up last, which spares most events the hash table. */
static inline size_t find_slot(uint64_t key)
{
    return key * 0x9e3779b97f4a7c15U >> 58;
}

G_GNUC_NO_INLINE static void name_thread(TlZephyrSystem *self, TlZephyrThread *thread, const char *padded)
{
    memcpy(thread->name, padded, sizeof thread->name);
    g_autofree char *name = g_strndup(padded, TL_ZEPHYR_NAME_SIZE);
    if (name[0] == '\0' || strcmp(name, "unknown") == 0)
        return;
    tl_builder_set_name(self->builder, thread->task, name);
    thread->has_name = true;
    thread->is_idle = tl_zephyr_is_idle_name(name);
    tl_builder_set_idle(self->builder, thread->task, thread->is_idle);
    thread->is_tracer = tl_zephyr_is_tracer_name(name);
    if (thread->is_tracer) {
        self->tracer = thread;
        tl_builder_add_flags(self->builder, thread->task, TL_ENTITY_IS_RECORDER);
    }
}

G_GNUC_NO_INLINE static void begin_thread(TlZephyrSystem *self, TlZephyrThread *thread, const char *name,
                                          TlZephyrRole role)
{
    bool is_nameless = strncmp(name, "unknown", TL_ZEPHYR_NAME_SIZE) == 0;
    *thread = (TlZephyrThread){ thread->address, tl_zephyr_add_entity(self->builder, self->symbols, TL_ENTITY_TASK,
                                                                      thread->address, is_nameless) };
    if (role != TL_ROLE_CREATE)
        tl_builder_set_preexisting(self->builder, thread->task);
}

/* A thread that ends itself is still named as it leaves its CPU. */
static bool is_reborn(const TlZephyrSystem *self, const TlZephyrThread *thread, TlZephyrRole role)
{
    bool shows_life = role == TL_ROLE_SWITCH_IN || role == TL_ROLE_READY || role == TL_ROLE_PEND;
    return role == TL_ROLE_CREATE ||
           (!tl_rtos_is_on_cpu(self->tracker, thread->task) &&
            (shows_life || (role == TL_ROLE_SWITCH_OUT && thread->state.epoch != self->epoch)));
}

TlZephyrThread *tl_zephyr_get_thread(TlZephyrSystem *self, uint32_t address, const char *name, TlZephyrRole role)
{
    TlZephyrThread **recent = &self->recent_threads[find_slot(address)];
    if (G_UNLIKELY(*recent == NULL || (*recent)->address != address))
        *recent = tl_id_table_get(self->threads, address, sizeof **recent);
    TlZephyrThread *thread = *recent;
    if (G_UNLIKELY(thread->task == TL_NO_ENTITY || (thread->has_ended && is_reborn(self, thread, role))))
        begin_thread(self, thread, name, role);
    if (G_UNLIKELY(memcmp(thread->name, name, sizeof thread->name) != 0))
        name_thread(self, thread, name);
    if (G_UNLIKELY(thread->state.epoch != self->epoch))
        thread->state = (struct TlZephyrThreadState){ self->epoch };
    return thread;
}

TlZephyrObject *tl_zephyr_get_object(TlZephyrSystem *self, TlEntityKind kind, uint32_t address)
{
    uint64_t key = (uint64_t)kind << 32 | address;
    TlZephyrObject **recent = &self->recent_objects[find_slot(key)];
    if (G_LIKELY(*recent != NULL && (*recent)->key == key))
        return *recent;
    TlZephyrObject *object = *recent = tl_id_table_get(self->objects, key, sizeof *object);
    if (object->entity == TL_NO_ENTITY)
        object->entity = tl_zephyr_add_entity(self->builder, self->symbols, kind, address, true);
    self->has_nameless = true;
    return object;
}

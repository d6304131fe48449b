/* What the firmware records of its own accord: messages, markers, timers, data samples and heaps. */
#include "tl-sv-interpreter-private.h"

#include "tl-printf.h"
#include "tl-symbols.h"
#include "tl-text.h"

#include <glib/gi18n.h>

#define TASK_LIMIT_MESSAGE "SYSTEMVIEW: Could not record task information"

enum {
    LEVEL_MASK = 3,
    MOST_OPEN_SPANS = 4096, /* of one marker; some firmware starts one again and again, and never stops it */
    DATA_SIGNED = 1,
    DATA_FLOAT = 2,
};

/* Messages */

typedef struct {
    TlCursor *payload;
    uint32_t n_left;
    TlSymbols *symbols;
    char address[sizeof "0x12345678"];
} Arguments;

/* For %s the target sends only an address. */
static bool take_argument(void *source, char size G_GNUC_UNUSED, char letter, TlPrintfValue *value)
{
    Arguments *self = source;
    *value = (TlPrintfValue){ tl_sv_read_number(self->payload), 4 };
    if (self->n_left == 0 || self->payload->overrun)
        return false;
    self->n_left--;
    if (letter == 's' && (value->text = tl_symbols_get_string(self->symbols, value->word)) == NULL) {
        g_snprintf(self->address, sizeof self->address, "0x%08x", (unsigned)value->word);
        value->text = self->address;
    }
    return true;
}

static TlEntityId get_level(TlSvInterpreter *self, uint32_t level)
{
    static const char *const names[] = { "warning", "error" };
    if (level == 0 || level > G_N_ELEMENTS(names))
        return TL_NO_ENTITY;
    if (self->levels[level - 1] == TL_NO_ENTITY)
        self->levels[level - 1] = tl_builder_add_entity(self->builder, TL_ENTITY_OBJECT, names[level - 1]);
    return self->levels[level - 1];
}

/* With no arguments, the target has done the formatting. */
static void apply_print(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlEvent *event = &draft->event;
    event->kind = TL_EVENT_MESSAGE;
    event->object = get_level(self, tl_sv_read_number(&draft->rest) & LEVEL_MASK);
    Arguments arguments = { &draft->rest, tl_sv_read_number(&draft->rest), self->symbols };
    if (arguments.n_left > 0) {
        tl_text_append_valid(g_string_truncate(self->format, 0), draft->string.data, draft->string.size);
        tl_printf_append(g_string_truncate(self->text, 0), self->format->str, take_argument, &arguments);
        event->manner |= tl_printf_hides_base(self->format->str) ? TL_MANNER_NOT_DECIMAL : 0;
        event->text = self->text->str;
        event->text_size = self->text->len;
    } else if (g_str_has_prefix(self->text->str, TASK_LIMIT_MESSAGE)) {
        tl_builder_warn(self->builder, TL_AT_BYTE(draft->record->offset),
                        _("The recorder had no room for the names of some tasks. Raise SYSVIEW_FREERTOS_MAX_NOF_TASKS "
                          "in the firmware."));
    }
}

/* Markers and timers. A stop closes the latest start. */

static void open_span(TlSvDraft *draft, GArray *starts, TlEntityId region)
{
    tl_sv_set_subject(draft, TL_EVENT_REGION_ENTER, region);
    if (starts->len == MOST_OPEN_SPANS)
        g_array_remove_range(starts, 0, MOST_OPEN_SPANS / 2);
    g_array_append_vals(starts, &(TlSpan){ draft->event.time_ns, .from = draft->event.task, .value = region }, 1);
}

static void close_span(TlSvInterpreter *self, TlSvDraft *draft, GArray *starts)
{
    draft->event.kind = TL_EVENT_REGION_LEAVE;
    if (starts->len == 0)
        return;
    TlSpan start = g_array_index(starts, TlSpan, starts->len - 1);
    g_array_set_size(starts, starts->len - 1);
    draft->event.object = (TlEntityId)start.value;
    tl_builder_add_span(self->builder, draft->event.object,
                        &(TlSpan){ start.start_ns, draft->event.time_ns, start.from, draft->event.task });
}

static void apply_marker(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvNumbered *marker = tl_sv_use_numbered(self, self->markers, draft->words[0], TL_ENTITY_REGION, "Marker ");
    tl_sv_set_subject(draft, TL_EVENT_OTHER, marker->entity);
    if (marker->starts == NULL)
        marker->starts = g_array_new(FALSE, FALSE, sizeof(TlSpan));
    if (marker->open_in != self->epoch && marker->starts->len > 0) {
        tl_builder_add_lost_span(self->builder, marker->entity, g_array_index(marker->starts, TlSpan, 0).start_ns);
        g_array_set_size(marker->starts, 0);
    }
    marker->open_in = self->epoch;
    if (draft->type->role == TL_SV_ROLE_MARKER_START)
        open_span(draft, marker->starts, marker->entity);
    else if (draft->type->role == TL_SV_ROLE_MARKER_STOP)
        close_span(self, draft, marker->starts);
    tl_builder_set_open_span(self->builder, marker->entity,
                             marker->starts->len > 0 ? g_array_index(marker->starts, TlSpan, 0).start_ns : TL_TIME_MAX);
}

static void apply_name_marker(TlSvInterpreter *self, TlSvDraft *draft)
{
    tl_sv_name_numbered(self, self->markers, draft->words[0], draft->string);
}

static void apply_timer_enter(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvHandle *handle = tl_sv_get_handle(self, draft->words[0]);
    if (handle->timer == TL_NO_ENTITY)
        handle->timer = tl_sv_add_entity(self, handle, TL_ENTITY_REGION, "Timer ");
    open_span(draft, self->core->timers, handle->timer);
    tl_builder_set_open_span(self->builder, handle->timer, draft->event.time_ns);
}

static void apply_timer_exit(TlSvInterpreter *self, TlSvDraft *draft)
{
    close_span(self, draft, self->core->timers);
    tl_builder_set_open_span(self->builder, draft->event.object, TL_TIME_MAX);
}

/* Data samples */

/* A counter's samples are all whole or all real, so one that changes between those becomes another. */
static void apply_register_data(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvNumbered *channel = tl_sv_name_numbered(self, self->channels, draft->words[0], draft->string);
    uint32_t type = draft->n_words > 2 ? draft->words[2] : 0;
    if ((type == DATA_FLOAT) != (channel->type == DATA_FLOAT))
        channel->entity = TL_NO_ENTITY;
    channel->type = type;
}

static void apply_sample(TlSvInterpreter *self, TlSvDraft *draft)
{
    const TlSvNumbered *channel = tl_sv_use_numbered(self, self->channels, draft->words[0], TL_ENTITY_COUNTER, "Data ");
    uint32_t bits = draft->words[1];
    tl_sv_set_subject(draft, TL_EVENT_COUNTER, channel->entity);
    if (channel->type == DATA_FLOAT) {
        tl_builder_set_real(self->builder, channel->entity);
        draft->event.type = tl_sv_types_get_real_sample(self->types);
    }
    draft->event.value = channel->type == DATA_FLOAT    ? tl_sv_pack_float(bits)
                         : channel->type == DATA_SIGNED ? (int64_t)(int32_t)bits
                                                        : bits;
    draft->args[1] = draft->event.value;
}

/* Heaps */

static void use_heap(TlSvInterpreter *self, TlSvDraft *draft, TlEntityId heap, uint32_t address, int64_t size)
{
    TlEvent *event = &draft->event;
    tl_sv_add_facts(self, TL_FACT_ALLOCATIONS);
    event->object = heap;
    event->detail = address;
    event->value = size;
    if (address != 0)
        event->kind = size < 0 ? TL_EVENT_FREE : TL_EVENT_ALLOCATE;
    else if (size > 0)
        event->kind = TL_EVENT_ALLOCATION_FAILED;
}

/* Sizes are shrunk like addresses. */
static void apply_heap(TlSvInterpreter *self, TlSvDraft *draft)
{
    TlSvRole role = draft->type->role;
    TlSvHandle *handle = tl_sv_get_handle(self, draft->words[0]);
    if (handle->heap == TL_NO_ENTITY)
        handle->heap = tl_sv_add_entity(self, handle, TL_ENTITY_HEAP, "Heap ");
    tl_sv_set_subject(draft, TL_EVENT_OTHER, handle->heap);
    int64_t size = role != TL_SV_ROLE_HEAP_FREE ? (int64_t)(draft->args[2] = draft->words[2] << self->init.shift) : -1;
    if (role == TL_SV_ROLE_HEAP_DEFINE)
        tl_builder_set_capacity(self->builder, handle->heap, size);
    else
        use_heap(self, draft, handle->heap, draft->args[1], size);
}

static void apply_esp_heap(TlSvInterpreter *self, TlSvDraft *draft)
{
    use_heap(self, draft, tl_builder_get_unnamed_heap(self->builder), draft->words[0],
             draft->type->role == TL_SV_ROLE_MALLOC ? (int64_t)draft->words[1] : -1);
}

const TlSvRoleRow tl_sv_user_roles[TL_SV_N_ROLES] = {
    [TL_SV_ROLE_PRINT] = { apply_print, 1 },
    [TL_SV_ROLE_MARK] = { apply_marker, 1 },
    [TL_SV_ROLE_MARKER_START] = { apply_marker, 1 },
    [TL_SV_ROLE_MARKER_STOP] = { apply_marker, 1 },
    [TL_SV_ROLE_NAME_MARKER] = { apply_name_marker, 2 },
    [TL_SV_ROLE_TIMER_ENTER] = { apply_timer_enter, 1 },
    [TL_SV_ROLE_TIMER_EXIT] = { apply_timer_exit },
    [TL_SV_ROLE_REGISTER_DATA] = { apply_register_data, 2 },
    [TL_SV_ROLE_SAMPLE] = { apply_sample, 2 },
    [TL_SV_ROLE_HEAP_DEFINE] = { apply_heap, 3 },
    [TL_SV_ROLE_HEAP_ALLOC] = { apply_heap, 3 },
    [TL_SV_ROLE_HEAP_FREE] = { apply_heap, 2 },
    [TL_SV_ROLE_MALLOC] = { apply_esp_heap, 2 },
    [TL_SV_ROLE_FREE] = { apply_esp_heap, 1 },
};

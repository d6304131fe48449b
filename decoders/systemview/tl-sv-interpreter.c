/* Reads a packet's parameters, and passes it to its role. */
#include "tl-sv-interpreter-private.h"

#include <glib/gi18n.h>

TlSvInterpreter *tl_sv_interpreter_new(TlDecoding *decoding, unsigned first_cpu, unsigned n_cores)
{
    TlSvInterpreter *self = g_new0(TlSvInterpreter, 1);
    self->builder = decoding->builder;
    self->symbols = decoding->symbols;
    self->kernel = (TlRtosKernel){ n_cores,
                                   .first_cpu = first_cpu,
                                   .has_idle_events = true,
                                   .omits_waits = true,
                                   .blocks_unexplained = true,
                                   .keeps_priorities = true,
                                   .has_round_tick = true };
    self->tracker = tl_rtos_new(self->builder, self->kernel);
    self->types = tl_sv_types_new(decoding);
    self->epoch = 1;
    self->text = g_string_new(NULL);
    self->format = g_string_new(NULL);
    self->calls = g_array_new(FALSE, TRUE, sizeof(TlSvCall));
    self->held_ticks = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (unsigned i = 0; i < n_cores; i++) {
        self->core = &self->cores[i];
        self->core->cpu = tl_builder_get_cpu(self->builder, first_cpu + i);
        self->core->timers = g_array_new(FALSE, FALSE, sizeof(TlSpan));
        tl_sv_forget_hold(self);
    }
    const TlSvRoleRow *const tables[] = { tl_sv_name_roles, tl_sv_task_roles, tl_sv_call_roles, tl_sv_user_roles };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (TlSvRole role = 0; role < TL_SV_N_ROLES; role++)
            self->roles[role] = tables[i][role].apply != NULL ? tables[i][role] : self->roles[role];
    tl_sv_init_names(self);
    tl_sv_add_facts(self, TL_FACT_LOSSES);
    return self;
}

void tl_sv_interpreter_free(TlSvInterpreter *self)
{
    for (unsigned i = 0; i < self->kernel.n_cores; i++)
        g_array_unref(self->cores[i].timers);
    tl_sv_clear_names(self);
    tl_rtos_free(self->tracker);
    tl_sv_types_free(self->types);
    g_string_free(self->text, TRUE);
    g_string_free(self->format, TRUE);
    g_array_unref(self->calls);
    g_array_unref(self->held_ticks);
    g_free(self);
}

/* Parameters */

/* In a call, the null pointer stands for the caller. */
static TlEntityId show_task(TlSvInterpreter *self, const TlSvDraft *draft, uint32_t id)
{
    if (draft->record->packet.code >= TL_SV_FIRST_CALL && tl_sv_expand(&self->init, id) == 0)
        return tl_rtos_get_task(self->tracker);
    return tl_sv_refer_to_task(self, tl_sv_get_handle(self, id))->task;
}

static inline uint64_t show_number(TlSvInterpreter *self, TlSvDraft *draft, TlSvParameterKind kind, uint32_t word)
{
    if (G_LIKELY(kind == TL_SV_UNSIGNED || kind == TL_SV_HEX))
        return word;
    if (kind == TL_SV_OWN_ENTITY)
        return TL_NO_ENTITY;
    if (kind == TL_SV_ADDRESS)
        return tl_sv_expand(&self->init, word);
    if (kind == TL_SV_SIGNED)
        return (int64_t)(int32_t)word;
    if (kind == TL_SV_FLOAT)
        return tl_sv_pack_float(word);
    TlEntityId entity = kind == TL_SV_TASK ? show_task(self, draft, word) : tl_sv_refer_to_object(self, word);
    draft->event.object = draft->n_words == 0 ? entity : draft->event.object;
    return entity;
}

G_GNUC_NO_INLINE static bool read_text(TlSvInterpreter *self, TlSvDraft *draft, const TlSvParameter *parameter)
{
    bool is_string = parameter->kind == TL_SV_STRING;
    TlSlice string = is_string ? tl_sv_read_string(&draft->rest) : tl_slice("");
    uint32_t word = draft->words[draft->n_words] = is_string ? 0 : tl_sv_read_number(&draft->rest);
    if (draft->rest.overrun)
        return false;
    if (draft->string.data == NULL) {
        draft->string = string;
        g_string_truncate(self->text, 0);
    } else {
        g_string_append_c(self->text, '\0');
    }
    if (is_string)
        g_string_append_len(self->text, string.data, (gssize)string.size);
    else
        tl_sv_named_type_append(parameter->names, word, self->text);
    draft->event.text = self->text->str;
    draft->event.text_size = self->text->len;
    return true;
}

/* The length decides how many there are, since descriptions often disagree with the firmware. */
static inline void read_parameters(TlSvInterpreter *self, TlSvDraft *draft)
{
    const TlSvType *type = draft->type;
    unsigned most = type->is_open_ended ? TL_SV_MAX_PARAMETERS : type->n_parameters;
    for (; draft->n_words < most && draft->rest.offset < draft->rest.size; draft->n_words++) {
        const TlSvParameter *parameter = &type->parameters[draft->n_words];
        if (G_UNLIKELY(parameter->kind >= TL_SV_STRING)) {
            if (!read_text(self, draft, parameter))
                return;
            continue;
        }
        uint32_t word = draft->words[draft->n_words] = tl_sv_read_number(&draft->rest);
        if (G_UNLIKELY(draft->rest.overrun))
            return;
        draft->args[draft->event.n_args++] = show_number(self, draft, parameter->kind, word);
    }
}

/* Events */

static inline const TlSvType *find_type(TlSvInterpreter *self, TlSvDraft *draft)
{
    uint32_t code = draft->record->packet.code;
    if (code != TL_SV_END_CALL && code != TL_SV_EXTENDED)
        return tl_sv_types_get(self->types, code);
    uint32_t inner = tl_sv_read_number(&draft->rest);
    inner = draft->rest.overrun ? UINT32_MAX : inner;
    return code == TL_SV_END_CALL ? tl_sv_types_get_return(self->types, inner)
                                  : tl_sv_types_get_extended(self->types, inner);
}

static inline void act(TlSvInterpreter *self, TlSvDraft *draft)
{
    uint32_t code = draft->record->packet.code;
    const TlSvRoleRow *row = &self->roles[draft->type->role];
    if (code == TL_SV_END_CALL)
        tl_sv_end_call(self, draft);
    else if (row->apply == NULL && code >= TL_SV_FIRST_CALL)
        tl_rtos_pass_over(self->tracker);
    else if (G_UNLIKELY(draft->n_words < row->least_words))
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(draft->record->offset),
                         _("An event is too short for its code; it is listed, but changes nothing."));
    else if (row->apply != NULL)
        row->apply(self, draft);
}

G_GNUC_NO_INLINE static void resume_switch(TlSvInterpreter *self, const TlSvRecord *record)
{
    TlSvDraft draft = { record, .event.time_ns = record->time_ns };
    self->core->is_switch_due = false;
    tl_rtos_move_to(self->tracker, record->time_ns, record->packet.core);
    tl_sv_switch(self, &draft, self->core->switch_code, self->core->switch_id);
}

void tl_sv_interpreter_apply(TlSvInterpreter *self, const TlSvRecord *record)
{
    const TlSvPacket *packet = &record->packet;
    TlSvCore *core = self->core = &self->cores[packet->core];
    if (G_UNLIKELY(record->is_preamble) && (packet->code == TL_SV_RUN || packet->code == TL_SV_IDLE)) {
        core->is_switch_due = true;
        core->switch_code = packet->code;
        core->switch_id = packet->first;
        return;
    }
    if (G_UNLIKELY(core->is_switch_due))
        resume_switch(self, record);

    TlSvDraft draft;
    draft.record = record;
    draft.rest = tl_sv_packet_get_payload(packet);
    draft.type = find_type(self, &draft);
    draft.n_words = 0;
    draft.string = (TlSlice){ NULL };
    draft.event = (TlEvent){
        .time_ns = record->time_ns,
        .cpu = core->cpu,
        .task = tl_rtos_move_to(self->tracker, record->time_ns, packet->core),
        .type = draft.type->id,
        .args = draft.args,
        .text = "",
    };
    read_parameters(self, &draft);
    tl_sv_check_packet(self, &draft);
    act(self, &draft);
    if (G_LIKELY(!record->is_preamble))
        tl_builder_add_event(self->builder, &draft.event);
}

void tl_sv_interpreter_break(TlSvInterpreter *self, int64_t time_ns)
{
    for (unsigned i = 0; i < self->kernel.n_cores; i++) {
        TlSvCore *core = self->core = &self->cores[i];
        tl_rtos_move_to(self->tracker, time_ns, i);
        tl_rtos_break(self->tracker);
        *core = (TlSvCore){ core->cpu, .timers = g_array_set_size(core->timers, 0) };
        tl_sv_forget_hold(self);
    }
    self->is_requeueing = false;
    self->handed_over = TL_NO_ENTITY;
    self->mutex_holder = NULL;
    self->epoch++;
}

void tl_sv_interpreter_finish(TlSvInterpreter *self, int64_t time_ns)
{
    tl_rtos_move_to(self->tracker, time_ns, 0);
    tl_rtos_finish(self->tracker);
}

/* For preambles */

const TlSvInit *tl_sv_interpreter_get_init(const TlSvInterpreter *self)
{
    return &self->init;
}

bool tl_sv_interpreter_is_calm(const TlSvInterpreter *self)
{
    return !tl_rtos_is_in_interrupt(self->tracker) && !self->cores[0].is_leaving && self->n_holds == 0;
}

uint32_t tl_sv_interpreter_get_switch(const TlSvInterpreter *self, uint32_t *id)
{
    *id = self->cores[0].switch_id;
    return self->cores[0].switch_code;
}

bool tl_sv_interpreter_get_priority(TlSvInterpreter *self, uint32_t id, int32_t *priority)
{
    const TlSvHandle *handle = tl_sv_get_handle(self, id);
    *priority = handle->priority;
    return handle->named_in != 0 && !handle->is_deleted;
}

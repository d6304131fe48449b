#include "tl-otf2-receiver.h"

#include "tl-child.h"
#include "tl-otf2-events.h"

#include <glib/gi18n.h>
#include <inttypes.h>

typedef struct {
    TlEzRun *run;
    const char *anchor;
    GPtrArray *threads, *types;
    GArray *names;
    int64_t latest_ns;
    char *warnings[TL_OTF2_N_PROBLEMS];
    GError **error;
} Receiver;

static char *describe_unstated_clock(TlEzRun *run)
{
    const char *given = tl_options_get(run->decoding->options, "frequency");
    tl_builder_offer(run->builder, "frequency", _("The trace does not state the rate of its clock."),
                     given != NULL ? given : "");
    if (given != NULL)
        return g_strdup_printf(_("The recorder’s clock, taken to run at %s."),
                               tl_frequency_format(tl_options_get_number(run->decoding->options, "frequency")).text);
    tl_builder_doubt(run->builder, TL_DOUBT_SCALE, TL_NOWHERE,
                     _("The trace does not state the rate of its clock, so a tick is taken as a nanosecond. Give the "
                       "rate with --frequency."));
    return g_strdup(_("The recorder’s clock, at a rate that is not stated."));
}

static bool take_about(Receiver *self, TlCursor *payload)
{
    const char *creator = tl_frame_read_text(payload);
    const char *version = tl_frame_read_text(payload);
    uint64_t ticks_per_second = tl_cursor_read_uint(payload, 8);
    if (payload->overrun)
        return false;

    /* EZTrace does not sign its archives, but names them all alike. */
    if (creator[0] == '\0' && g_str_has_suffix(self->anchor, "/eztrace_log.otf2")) {
        creator = "EZTrace 2";
        tl_ez_clocks_note_own_zeros(self->run->clocks);
    } else if (creator[0] == '\0') {
        creator = _("An unnamed tool");
    }
    g_autofree char *producer = g_strdup_printf(_("%s with OTF2 %s"), creator, version);
    tl_builder_set_property(self->run->builder, "producer", _("Producer"), producer);
    tl_ez_run_remark_on_cpus(self->run, _("The trace does not say which CPU each thread ran on."));
    g_free(self->run->clock);
    self->run->clock = ticks_per_second > 0 ? g_strdup_printf(_("The recorder’s clock, at %s."),
                                                              tl_frequency_format(ticks_per_second).text)
                                            : describe_unstated_clock(self->run);
    return true;
}

static bool take_process(Receiver *self, TlCursor *payload)
{
    const char *name = tl_frame_read_text(payload);
    return !payload->overrun && tl_ez_run_add_process(self->run, name) != NULL;
}

static bool take_thread(Receiver *self, TlCursor *payload)
{
    uint32_t process = tl_cursor_read_uint(payload, 4);
    g_autofree char *id = g_strdup_printf("%" PRIu64, tl_cursor_read_uint(payload, 8));
    const char *name = tl_frame_read_text(payload);
    bool is_sampler = tl_cursor_read_uint(payload, 1) != 0;
    if (payload->overrun || process >= self->run->processes->len)
        return false;
    TlEzThread *model =
        tl_ez_run_add_thread(self->run, self->run->processes->pdata[process], is_sampler ? NULL : name, id);
    g_ptr_array_add(self->threads, tl_otf2_thread_new(model, is_sampler ? name : NULL));
    return true;
}

static bool take_name(Receiver *self, TlCursor *payload)
{
    TlBuilder *builder = self->run->builder;
    TlOtf2NameKind kind = tl_cursor_read_uint(payload, 1);
    const char *text = tl_frame_read_text(payload);
    if (payload->overrun || kind >= TL_OTF2_N_NAME_KINDS)
        return false;

    if (strcmp(text, "EZTrace finalize") == 0) /* the archive may have been renamed */
        tl_ez_clocks_note_own_zeros(self->run->clocks);
    tl_ez_run_note_call(self->run, text);
    TlOtf2Name name = { .call = tl_ez_call_find(text) };
    name.entity = kind == TL_OTF2_NAME_COMMUNICATOR ? tl_builder_add_entity(builder, TL_ENTITY_OBJECT, text)
                                                    : tl_builder_get_region(builder, text);
    bool goes_by_role =
        name.call->state == TL_STATE_NONE && (kind == TL_OTF2_NAME_WAITING_REGION || kind == TL_OTF2_NAME_BARRIER);
    name.state = goes_by_role ? TL_STATE_BLOCKED : name.call->state;
    name.meeting = goes_by_role && kind == TL_OTF2_NAME_BARRIER ? TL_EZ_MEETS_TEAM : name.call->meeting;
    g_array_append_val(self->names, name);
    return true;
}

static bool take_type(Receiver *self, TlCursor *payload)
{
    TlOtf2Action action = tl_cursor_read_uint(payload, 1);
    const char *name = tl_frame_read_text(payload);
    TlOtf2Argument fields[TL_OTF2_MAX_FIELDS];
    size_t n_fields = 0;
    for (; tl_cursor_get_remaining(payload) > 0; n_fields++) {
        TlFieldFormat format = tl_cursor_read_uint(payload, 1);
        if (n_fields == TL_OTF2_MAX_FIELDS || format > TL_FIELD_TEXT)
            return false;
        fields[n_fields].field = (TlField){ tl_frame_read_text(payload), format };
        fields[n_fields].member = tl_cursor_read_uint(payload, 4);
    }
    if (payload->overrun || action >= TL_OTF2_N_ACTIONS)
        return false;
    TlOtf2Type *type = tl_otf2_type_new(self->run->builder, action, name, fields, n_fields);
    if (type != NULL)
        g_ptr_array_add(self->types, type);
    return type != NULL;
}

static bool read_arguments(Receiver *self, TlCursor *payload, TlOtf2Draft *draft, uint64_t *args)
{
    for (size_t i = 0; i < draft->type->n_args; i++) {
        args[i] = tl_cursor_read_uint(payload, 8);
        if (draft->type->args[i].field.format != TL_FIELD_ENTITY)
            continue;
        if (args[i] >= self->names->len)
            return false;
        const TlOtf2Name *name = &g_array_index(self->names, TlOtf2Name, args[i]);
        args[i] = name->entity;
        if (i == 0)
            draft->region = name;
    }
    draft->event.args = args;
    draft->event.n_args = draft->type->n_args;
    draft->event.text_size = tl_cursor_get_remaining(payload);
    draft->event.text = (const char *)payload->data + payload->offset;
    return !payload->overrun;
}

static bool take_event(Receiver *self, TlCursor *payload)
{
    int64_t time_ns = (int64_t)tl_cursor_read_uint(payload, 8);
    uint32_t thread = tl_cursor_read_uint(payload, 4);
    uint32_t type = tl_cursor_read_uint(payload, 2);
    uint32_t subject = tl_cursor_read_uint(payload, 4);
    if (time_ns < self->latest_ns || time_ns > TL_TIME_MAX || thread >= self->threads->len || type >= self->types->len)
        return false;

    uint64_t args[TL_OTF2_MAX_FIELDS];
    TlOtf2Draft draft = { self->run, self->threads->pdata[thread], self->types->pdata[type], .subject = subject };
    draft.event = (TlEvent){ .time_ns = time_ns, .task = draft.thread->model->task, .type = draft.type->id };
    if (!read_arguments(self, payload, &draft, args))
        return false;
    self->latest_ns = time_ns;
    tl_otf2_draft_apply(&draft);
    return true;
}

static bool take_thread_end(Receiver *self, TlCursor *payload)
{
    uint32_t thread = tl_cursor_read_uint(payload, 4);
    if (payload->overrun || thread >= self->threads->len)
        return false;
    tl_ez_thread_end(((TlOtf2Thread *)self->threads->pdata[thread])->model, self->latest_ns, false);
    return true;
}

static bool take_problem(Receiver *self, TlCursor *payload)
{
    static const char *const messages[TL_OTF2_N_PROBLEMS] = {
        [TL_OTF2_BAD_ANCHOR] = N_("The OTF2 anchor file is damaged or cut short. Copy or record the trace again."),
        [TL_OTF2_BAD_DEFINITIONS] = N_("The definitions, in the “.def” file beside the anchor, are missing or damaged. "
                                       "Copy the whole folder, or record the trace again."),
        [TL_OTF2_NO_EVENTS] = N_("No events could be read: the “.evt” files are missing, cut short or empty. Copy the "
                                 "whole folder, or record the trace again."),
        [TL_OTF2_NO_ROOM] = N_("A trace with this many threads needs a temporary file, which could not be written. "
                               "Make room on the drive that holds your cache folder."),
        [TL_OTF2_EVENTS_MISSING] = N_("A thread is left out, because its file of events is missing."),
        [TL_OTF2_EVENTS_CUT] = N_("A thread is left out, because its file of events is cut short or damaged."),
        [TL_OTF2_EVENTS_DAMAGED] = N_("A thread’s file of events is damaged; its later events are missing or wrong."),
        [TL_OTF2_BAD_LOCAL_DEFINITIONS] =
            N_("A thread’s own definitions are missing or damaged; its times, names and arrows may be wrong."),
        [TL_OTF2_TIME_WENT_BACK] =
            N_("A record is earlier than the one before it in its thread; it is shown at that one’s time."),
        [TL_OTF2_UNDEFINED] = N_("A region, attribute or metric is used but not defined, so it lacks its name."),
        [TL_OTF2_ATTRIBUTES_DROPPED] = N_("There are too many attributes; some of an event’s are left out."),
    };
    TlOtf2Problem problem = tl_cursor_read_uint(payload, 1);
    uint64_t count = tl_cursor_read_uint(payload, 8);
    const char *thread_name = tl_frame_read_text(payload);
    if (payload->overrun || problem >= TL_OTF2_N_PROBLEMS)
        return false;
    if (problem <= TL_OTF2_NO_ROOM)
        return tl_refuse(self->error, TL_DECODE_ERROR_DAMAGED, "%s", _(messages[problem]));

    /* So that the same trouble in many threads is one warning, which names the first. */
    char **message = &self->warnings[problem];
    if (*message == NULL)
        *message = thread_name[0] != '\0'
                       ? g_strdup_printf(_("%s The first such thread is “%s”."), _(messages[problem]), thread_name)
                       : g_strdup(_(messages[problem]));
    tl_builder_doubt(self->run->builder, TL_DOUBT_OMISSION, TL_NOWHERE, *message);
    tl_builder_warn_times(self->run->builder, TL_NOWHERE, MAX(count, 1) - 1, *message);
    return true;
}

static bool receive(void *data, unsigned type, TlCursor *payload, GError **error)
{
    static bool (*const takers[])(Receiver *, TlCursor *) = {
        [TL_OTF2_FRAME_ABOUT] = take_about,
        [TL_OTF2_FRAME_PROCESS] = take_process,
        [TL_OTF2_FRAME_THREAD] = take_thread,
        [TL_OTF2_FRAME_NAME] = take_name,
        [TL_OTF2_FRAME_TYPE] = take_type,
        [TL_OTF2_FRAME_EVENT] = take_event,
        [TL_OTF2_FRAME_THREAD_END] = take_thread_end,
        [TL_OTF2_FRAME_PROBLEM] = take_problem,
    };
    Receiver *self = data;
    self->error = error;
    return type < G_N_ELEMENTS(takers) && takers[type](self, payload);
}

static GStrv dup_arguments(const TlEzRun *run, const char *anchor)
{
    size_t n_shifts = run->shifts_ns != NULL ? run->shifts_ns->len : 0;
    GStrv arguments = g_new0(char *, n_shifts + 3);
    arguments[0] = g_strdup(anchor);
    arguments[1] = g_strdup_printf("%" PRIu64, tl_options_get_number(run->decoding->options, "frequency"));
    for (size_t i = 0; i < n_shifts; i++)
        arguments[i + 2] = g_strdup_printf("%" PRId64, g_array_index(run->shifts_ns, int64_t, i));
    return arguments;
}

bool tl_otf2_receive(TlEzRun *run, const void *anchor, GError **error)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_new_with_free_func((GDestroyNotify)tl_otf2_thread_free);
    g_autoptr(GPtrArray) types = g_ptr_array_new_with_free_func((GDestroyNotify)tl_otf2_type_free);
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(TlOtf2Name));
    g_auto(GStrv) arguments = dup_arguments(run, anchor);
    Receiver receiver = { run, anchor, threads, types, names };
    TlChild child = { "otf2", "libotf2", (const char *const *)arguments, receive, &receiver };
    bool is_read = tl_child_run(&child, run->decoding, error);
    for (size_t i = 0; i < TL_OTF2_N_PROBLEMS; i++)
        g_free(receiver.warnings[i]);
    return is_read;
}

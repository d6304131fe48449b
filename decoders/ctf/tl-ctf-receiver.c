#include "tl-ctf-receiver.h"

#include "tl-child.h"
#include "tl-ctf-kernel.h"
#include "tl-ctf-repair.h"
#include "tl-ctf-user.h"

#include <glib/gi18n.h>

/* A stream that may cover less time than the recording. */
typedef struct {
    TlEntityId cpu;
    TlRange range;
    bool is_cut;
    bool lasts; /* from the recording’s start to its end, as a kernel’s does and a program’s need not */
    bool may_lack_start;
} Stream;

typedef struct {
    TlCtfRecording *recording;
    TlBuilder *builder;
    GPtrArray *traces, *types;
    GHashTable *cut_files;
    GArray *streams;
    char *damaged_file; /* the first */
    int64_t latest_ns;
    TlRange kernel_range;     /* from the kernel’s first event to its last */
    int64_t kernel_closed_ns; /* the end of its last packet */
    TlFacts facts;
    TlLinux *kernel;
    TlCtfUser user;
    GError **error;
} Receiver;

static bool take_trace(Receiver *self, TlCursor *payload)
{
    TlCtfTrace *trace = tl_ctf_trace_read(payload);
    if (trace == NULL)
        return false;
    g_ptr_array_add(self->traces, trace);
    tl_linux_set_machine(self->kernel, trace->machine);
    return true;
}

static bool take_type(Receiver *self, TlCursor *payload)
{
    uint32_t number = tl_cursor_read_uint(payload, 4);
    if (number >= self->traces->len)
        return false;
    const TlCtfTrace *trace = self->traces->pdata[number];
    const TlCtfRole *roles = tl_ctf_trace_is_kernel(trace) ? tl_ctf_kernel_roles : tl_ctf_user_roles;
    TlCtfType *type = tl_ctf_type_read(payload, trace, roles, self->builder);
    if (type == NULL)
        return false;
    g_ptr_array_add(self->types, type);
    self->facts |= type->role != NULL ? type->role->facts : 0;
    return true;
}

/* The builder corrects the time of a logged event, but by then the trackers have used it. So it is corrected here. */
static int64_t keep_order(Receiver *self, int64_t time_ns)
{
    if (G_UNLIKELY(time_ns < self->latest_ns || time_ns >= TL_TIME_MAX))
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("An event’s time was impossible; it is shown at the nearest possible time."));
    return self->latest_ns = CLAMP(time_ns, self->latest_ns, TL_TIME_MAX - 1);
}

static void apply(Receiver *self, TlCtfRecord *record)
{
    if (tl_ctf_trace_is_kernel(record->type->trace)) {
        self->kernel_range = (TlRange){ MIN(self->kernel_range.start_ns, self->latest_ns), self->latest_ns };
        tl_ctf_kernel_apply(self->kernel, record);
    } else {
        tl_ctf_user_apply(&self->user, record);
    }
}

static bool take_event(Receiver *self, TlCursor *payload)
{
    int64_t time_ns = (int64_t)tl_cursor_read_uint(payload, 8);
    uint32_t cpu = tl_cursor_read_uint(payload, 4);
    uint32_t number = tl_cursor_read_uint(payload, 4);
    if (number >= self->types->len)
        return false;
    TlCtfType *type = self->types->pdata[number];
    uint64_t args[1 + TL_CTF_MAX_FIELDS]; /* the object, then the numbers */
    for (size_t i = 0; i < type->n_numbers; i++)
        args[1 + i] = tl_cursor_read_uint(payload, 8);
    if (payload->overrun)
        return false;
    if (tl_builder_get_n_events(self->builder) == 0) /* all traces have been announced by now */
        tl_ctf_traces_describe(self->traces, self->builder);

    TlCtfRecord record = { .builder = self->builder, .type = type, .cpu = cpu, .numbers = args + 1 };
    TlEvent *event = &record.event;
    *event = (TlEvent){ keep_order(self, time_ns), .cpu = tl_builder_get_cpu(self->builder, cpu), .type = type->id };
    event->text = (const char *)payload->data + payload->offset;
    event->text_size = tl_cursor_get_remaining(payload);
    if (event->cpu != TL_NO_ENTITY) /* or else a limit is about to end the load */
        apply(self, &record);

    bool logs_object = type->role != NULL && type->role->object != NULL;
    args[0] = event->object;
    event->args = args + !logs_object;
    event->n_args = type->n_args + logs_object;
    tl_builder_add_event(self->builder, event);
    return true;
}

static TlEntityId get_cpu(const Receiver *self, uint32_t number)
{
    return number != TL_CTF_NO_CPU ? tl_builder_get_cpu(self->builder, number) : TL_NO_ENTITY;
}

static bool take_cpu(Receiver *self, TlCursor *payload)
{
    uint32_t cpu = tl_cursor_read_uint(payload, 4);
    if (!payload->overrun && get_cpu(self, cpu) != TL_NO_ENTITY)
        tl_linux_add_cpu(self->kernel, cpu);
    return !payload->overrun;
}

static bool take_loss(Receiver *self, TlCursor *payload)
{
    uint32_t cpu = tl_cursor_read_uint(payload, 4);
    int64_t start_ns = (int64_t)tl_cursor_read_uint(payload, 8);
    int64_t end_ns = (int64_t)tl_cursor_read_uint(payload, 8);
    uint64_t n_events = tl_cursor_read_uint(payload, 8);
    bool is_packets = tl_cursor_read_uint(payload, 1) != 0;
    if (payload->overrun)
        return false;
    tl_builder_add_loss(self->builder, get_cpu(self, cpu), (TlRange){ start_ns, end_ns }, n_events);
    tl_linux_note_loss(self->kernel, cpu, end_ns);
    tl_builder_warn(self->builder, TL_NOWHERE,
                    is_packets ? _("Whole packets of events are missing: they were overwritten, or a stream file is "
                                   "gone. Their events are not counted among the lost.")
                               : _("The tracer dropped events because its buffers were full. Give it larger buffers, "
                                   "or record fewer kinds of event."));
    return true;
}

/* A stream that begins late has lost nothing if its first packet has the number 0. */
static bool may_lack_start(const TlCtfTrace *trace, const char *path)
{
    if (!(trace->flags & TL_CTF_TRACE_NUMBERS_PACKETS))
        return true;
    return trace->tracer_version >= TL_CTF_VERSION(2, 8) && tl_ctf_lacks_first_packets(path);
}

static bool take_stream_end(Receiver *self, TlCursor *payload)
{
    uint32_t number = tl_cursor_read_uint(payload, 4);
    uint32_t cpu = tl_cursor_read_uint(payload, 4);
    int64_t start_ns = (int64_t)tl_cursor_read_uint(payload, 8);
    int64_t end_ns = (int64_t)tl_cursor_read_uint(payload, 8);
    bool is_damaged = tl_cursor_read_uint(payload, 1) != 0;
    const char *path = tl_frame_read_text(payload);
    if (payload->overrun)
        return false;
    Stream stream = { get_cpu(self, cpu), { start_ns, end_ns } };
    stream.is_cut = is_damaged || g_hash_table_contains(self->cut_files, path);
    const TlCtfTrace *trace = number < self->traces->len ? self->traces->pdata[number] : NULL;
    stream.lasts = trace != NULL && trace->tracer == TL_CTF_LTTNG_KERNEL && end_ns != TL_TIME_MIN;
    stream.may_lack_start = stream.lasts && may_lack_start(trace, path);
    if (stream.lasts)
        self->kernel_closed_ns = MAX(self->kernel_closed_ns, end_ns);
    g_array_append_val(self->streams, stream);
    if (stream.is_cut)
        tl_linux_note_loss(self->kernel, cpu, end_ns);
    if (is_damaged && self->damaged_file == NULL)
        self->damaged_file = g_filename_display_basename(path);
    if (is_damaged) {
        g_autofree char *message =
            g_strdup_printf(_("A stream is damaged, or does not fit the metadata; its later events are missing. The "
                              "first such stream is “%s”."),
                            self->damaged_file);
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_NOWHERE, message);
    }
    return true;
}

static bool take_unreadable(Receiver *self, TlCursor *payload)
{
    uint32_t number = tl_cursor_read_uint(payload, 4);
    if (payload->overrun || number >= self->recording->folders->len || self->traces->len > 0)
        return false;
    ((TlCtfFolder *)self->recording->folders->pdata[number])->is_unreadable = true;
    self->recording->has_unreadable = true;
    return true;
}

static bool take_refusal(Receiver *self, TlCursor *payload)
{
    static const char *const messages[TL_CTF_N_REFUSALS] = {
        [TL_CTF_NO_PLUGIN] = N_("libbabeltrace2 cannot find its plug-in “ctf”. Install the library completely, or name "
                                "the plug-in’s folder in BABELTRACE_PLUGIN_PATH."),
        [TL_CTF_NO_VERSION_2] = N_("This trace is in CTF 2, which needs libbabeltrace2 2.1 or later. Install that and "
                                   "build Tracelane again, or record with “lttng create --trace-format=ctf-1.8”."),
        [TL_CTF_NO_CLOCK] = N_("A stream of this trace has no clock, so its events cannot be placed in time. Record "
                               "with timestamps."),
    };
    TlCtfRefusal refusal = tl_cursor_read_uint(payload, 1);
    return !payload->overrun && refusal < TL_CTF_N_REFUSALS &&
           tl_refuse(self->error, TL_DECODE_ERROR_UNSUPPORTED, "%s", _(messages[refusal]));
}

static bool receive(void *data, unsigned type, TlCursor *payload, GError **error)
{
    static bool (*const takers[])(Receiver *, TlCursor *) = {
        [TL_CTF_FRAME_TRACE] = take_trace,
        [TL_CTF_FRAME_TYPE] = take_type,
        [TL_CTF_FRAME_EVENT] = take_event,
        [TL_CTF_FRAME_CPU] = take_cpu,
        [TL_CTF_FRAME_LOSS] = take_loss,
        [TL_CTF_FRAME_STREAM_END] = take_stream_end,
        [TL_CTF_FRAME_UNREADABLE] = take_unreadable,
        [TL_CTF_FRAME_REFUSAL] = take_refusal,
    };
    Receiver *self = data;
    self->error = error;
    if (self->recording->has_unreadable && type != TL_CTF_FRAME_UNREADABLE)
        return false;
    return type < G_N_ELEMENTS(takers) && takers[type](self, payload);
}

static bool run_reader(Receiver *self, TlDecoding *decoding, GError **error)
{
    const GPtrArray *folders = self->recording->folders;
    g_autofree const char **arguments = g_new0(const char *, folders->len + 2);
    arguments[0] = self->recording->has_version_2 ? "2" : "1";
    for (size_t i = 0; i < folders->len; i++) {
        const TlCtfFolder *folder = folders->pdata[i];
        arguments[i + 1] = folder->copy != NULL ? folder->copy : folder->path;
        for (size_t j = 0; j < folder->cut_files->len; j++)
            g_hash_table_add(self->cut_files, folder->cut_files->pdata[j]);
    }
    self->recording->has_unreadable = false;
    if (!tl_child_run(&(TlChild){ "ctf", "libbabeltrace2", arguments, receive, self }, decoding, error))
        return false;
    if (self->damaged_file == NULL || tl_builder_get_n_events(self->builder) > 0)
        return true;
    return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                     _("No event could be read: the stream “%s” is damaged from its start, or does not fit the "
                       "metadata. Check that it holds nothing but the trace, and that both are of the same version."),
                     self->damaged_file);
}

static void mark_missing_part(Receiver *self, TlEntityId cpu, TlRange range)
{
    if (range.start_ns >= range.end_ns)
        return;
    tl_builder_add_loss(self->builder, cpu, range, 0);
    tl_builder_warn(self->builder, TL_NOWHERE,
                    _("A CPU’s stream covers less time than the others, and the rest is marked as a gap. Its buffer "
                      "was overwritten, or one of its files is gone."));
}

/* LTTng closes every stream’s last packet once it has stopped. Where packets merely end with their last events, a
 * stream that ends early may just be quiet. */
static void finish_stream(Receiver *self, const Stream *stream, TlRange whole)
{
    TlRange kernel = self->kernel_range;
    if (stream->may_lack_start)
        mark_missing_part(self, stream->cpu, (TlRange){ kernel.start_ns, MIN(stream->range.start_ns, kernel.end_ns) });
    if (stream->is_cut)
        tl_builder_add_loss(self->builder, stream->cpu,
                            tl_range_clip((TlRange){ stream->range.end_ns, INT64_MAX }, whole), 0);
    else if (stream->lasts && self->kernel_closed_ns > kernel.end_ns)
        mark_missing_part(self, stream->cpu, (TlRange){ MAX(stream->range.end_ns, kernel.start_ns), kernel.end_ns });
}

static void finish(Receiver *self)
{
    TlRange range = tl_builder_get_range(self->builder);
    bool has_scheduling = self->facts & TL_FACT_SCHEDULING || tl_linux_has_switched(self->kernel);
    tl_ctf_user_finish(&self->user, range.end_ns);
    tl_linux_finish(self->kernel);
    for (size_t i = 0; i < self->streams->len; i++)
        finish_stream(self, &g_array_index(self->streams, Stream, i), range);
    if (self->types->len > 0 && !has_scheduling)
        tl_builder_set_property(self->builder, "cpus", _("CPUs"),
                                _("The trace has no scheduler events, so it does not say which thread ran."));
}

bool tl_ctf_receive(TlCtfRecording *recording, TlDecoding *decoding, GError **error)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func((GDestroyNotify)tl_ctf_trace_free);
    g_autoptr(GPtrArray) types = g_ptr_array_new_with_free_func((GDestroyNotify)tl_ctf_type_free);
    g_autoptr(GHashTable) cut_files = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) streams = g_array_new(FALSE, FALSE, sizeof(Stream));
    Receiver receiver = {
        recording, decoding->builder, traces, types, cut_files, streams, .latest_ns = TL_TIME_MIN + 1
    };
    receiver.kernel_range = (TlRange){ TL_TIME_MAX, TL_TIME_MIN };
    receiver.kernel_closed_ns = TL_TIME_MIN;
    receiver.kernel = tl_linux_new(decoding->builder);
    tl_linux_set_machine(receiver.kernel, tl_options_get(decoding->options, "machine"));
    tl_ctf_user_init(&receiver.user, decoding, receiver.kernel);
    bool is_read = run_reader(&receiver, decoding, error);
    finish(&receiver);
    g_free(receiver.damaged_file);
    return is_read;
}

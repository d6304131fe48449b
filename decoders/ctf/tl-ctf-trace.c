#include "tl-ctf-trace.h"

#include <glib/gi18n.h>

static const char *look_up(GHashTable *environment, const char *key, const char *other_key)
{
    const char *value = g_hash_table_lookup(environment, key);
    return value != NULL || other_key == NULL ? value : g_hash_table_lookup(environment, other_key);
}

static TlCtfTracer find_tracer(GHashTable *environment)
{
    if (g_strcmp0(look_up(environment, "tracer_name", NULL), "perf") == 0)
        return TL_CTF_PERF;
    if (g_strcmp0(look_up(environment, "domain", NULL), "kernel") == 0)
        return TL_CTF_LTTNG_KERNEL;
    return TL_CTF_USER;
}

static unsigned parse_version(const char *release)
{
    char *rest = NULL;
    uint64_t major = g_ascii_strtoull(release != NULL ? release : "", &rest, 10);
    if (major == 0 || rest[0] != '.' || !g_ascii_isdigit(rest[1]))
        return 0;
    uint64_t minor = g_ascii_strtoull(rest + 1, NULL, 10);
    return TL_CTF_VERSION(MIN(major, UINT16_MAX), MIN(minor, UINT16_MAX));
}

static char *dup_producer(GHashTable *environment)
{
    const char *name = look_up(environment, "tracer_name", NULL);
    const char *major = look_up(environment, "tracer_major", "version");
    const char *minor = look_up(environment, "tracer_minor", NULL);
    if (name == NULL)
        return g_strdup(_("An unnamed tracer"));
    return major != NULL ? g_strconcat(name, " ", major, minor != NULL ? "." : NULL, minor, NULL) : g_strdup(name);
}

static char *dup_clock(const char *name, uint64_t rate_hz, TlCtfTraceFlags flags)
{
    if (name[0] == '\0' || strcmp(name, "default") == 0) /* the library makes that one up */
        return g_strdup(_("The trace declares no clock, so its times are taken as nanoseconds."));
    if (flags & TL_CTF_TRACE_COUNTS_FROM_1970)
        return g_strdup_printf(_("The clock “%s”, at %s, counted from 1970."), name, tl_frequency_format(rate_hz).text);
    return g_strdup_printf(_("The clock “%s”, at %s."), name, tl_frequency_format(rate_hz).text);
}

TlCtfTrace *tl_ctf_trace_read(TlCursor *payload)
{
    TlCtfTraceFlags flags = tl_cursor_read_uint(payload, 1);
    uint64_t rate_hz = tl_cursor_read_uint(payload, 8);
    const char *clock_name = tl_frame_read_text(payload);
    g_autoptr(GHashTable) environment = g_hash_table_new(g_str_hash, g_str_equal);
    while (tl_cursor_get_remaining(payload) > 0) {
        const char *key = tl_frame_read_text(payload);
        g_hash_table_insert(environment, (char *)key, (char *)tl_frame_read_text(payload));
    }
    if (payload->overrun)
        return NULL;

    TlCtfTrace *self = g_new(TlCtfTrace, 1);
    *self = (TlCtfTrace){ find_tracer(environment), flags };
    self->producer = dup_producer(environment);
    self->clock = dup_clock(clock_name, rate_hz, flags);
    self->host = g_strdup(look_up(environment, "hostname", "host"));
    self->release = g_strdup(look_up(environment, "kernel_release", self->tracer == TL_CTF_PERF ? "release" : NULL));
    self->linux_version = parse_version(self->release);
    const char *number = strrchr(self->producer, ' ');
    self->tracer_version = parse_version(number != NULL ? number + 1 : NULL);
    self->machine = g_strdup(look_up(environment, "machine", NULL));
    return self;
}

void tl_ctf_trace_free(TlCtfTrace *self)
{
    g_free(self->producer);
    g_free(self->clock);
    g_free(self->machine);
    g_free(self->host);
    g_free(self->release);
    g_free(self);
}

/* Lists each different text that the traces have at @offset. Returns how many there are. */
static size_t set_property(const GPtrArray *traces, TlBuilder *builder, const char *key, const char *label,
                           size_t offset)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < traces->len; i++) {
        char *text = G_STRUCT_MEMBER(char *, traces->pdata[i], offset);
        const char *separator = list->len == 0 ? "" : list->str[list->len - 1] == '.' ? " " : ", ";
        if (text != NULL && g_hash_table_add(seen, text))
            g_string_append(g_string_append(list, separator), text);
    }
    if (list->len > 0)
        tl_builder_set_property(builder, key, label, list->str);
    return g_hash_table_size(seen);
}

void tl_ctf_traces_describe(const GPtrArray *traces, TlBuilder *builder)
{
    bool has_linux = false;
    for (size_t i = 0; i < traces->len; i++) {
        const TlCtfTrace *trace = traces->pdata[i];
        has_linux |= tl_ctf_trace_is_kernel(trace) || g_str_has_prefix(trace->producer, "lttng");
        if (trace->tracer != TL_CTF_USER)
            tl_builder_set_urgency(builder, TL_URGENCY_SMALLER_FIRST, TL_URGENCY_UNKNOWN);
        tl_builder_add_facts(builder, trace->flags & TL_CTF_TRACE_COUNTS_LOSSES ? TL_FACT_LOSSES : 0);
    }
    tl_builder_set_system(builder, has_linux ? "Linux" : "");
    set_property(traces, builder, "producer", _("Producer"), offsetof(TlCtfTrace, producer));
    set_property(traces, builder, "clock", _("Clock"), offsetof(TlCtfTrace, clock));
    set_property(traces, builder, "kernel", _("Kernel"), offsetof(TlCtfTrace, release));
    if (set_property(traces, builder, "host", _("Host"), offsetof(TlCtfTrace, host)) > 1)
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The folder holds traces of several machines, whose CPUs and threads are mixed here. Open "
                           "one machine’s folder."));
}

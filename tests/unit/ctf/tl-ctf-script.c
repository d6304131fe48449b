#include "tl-ctf-script.h"

#include <glib/gstdio.h>
#include <inttypes.h>

enum {
    MAX_CPUS = 4,
    FIRST_FIELD = 3,
};

static const char preamble[] =
    "/* CTF 1.8 */\n"
    "typealias integer { size = 64; align = 8; signed = false; } := u64;\n"
    "typealias integer { size = 64; align = 8; signed = true; } := i64;\n"
    "trace { major = 1; minor = 8; byte_order = le; };\n"
    "clock { name = test; freq = 1000000000; };\n"
    "typealias integer { size = 64; align = 8; signed = false; map = clock.test.value; } := time;\n"
    "stream { packet.context := struct { u64 cpu_id; }; event.header := struct { u64 id; time timestamp; }; };\n";

static void put_number(GString *out, uint64_t number)
{
    number = GUINT64_TO_LE(number);
    g_string_append_len(out, (const char *)&number, sizeof number);
}

static bool is_number(const char *value)
{
    return g_ascii_isdigit(value[0]) || value[0] == '-';
}

static void declare_fields(GString *metadata, const char *scope, char **words, bool are_context)
{
    g_string_append_printf(metadata, "%s := struct { ", scope);
    for (char **word = words + FIRST_FIELD; *word != NULL; word++) {
        g_auto(GStrv) parts = g_strsplit(*word + (g_str_has_prefix(*word, "ctx.") ? strlen("ctx.") : 0), "=", 2);
        if (g_str_has_prefix(*word, "ctx.") == are_context)
            g_string_append_printf(metadata, "%s _%s; ", is_number(parts[1]) ? "i64" : "string", parts[0]);
    }
    g_string_append(metadata, "}; ");
}

static guint declare_event(GString *metadata, GPtrArray *names, char **words)
{
    guint id = names->len;
    if (g_ptr_array_find_with_equal_func(names, words[2], g_str_equal, &id))
        return id;
    g_ptr_array_add(names, g_strdup(words[2]));
    g_string_append_printf(metadata, "event { name = \"%s\"; id = %u; ", words[2], id);
    declare_fields(metadata, "context", words, true);
    declare_fields(metadata, "fields", words, false);
    g_string_append(metadata, "};\n");
    return id;
}

static void put_event(GString *stream, guint id, char **words)
{
    put_number(stream, id);
    put_number(stream, g_ascii_strtoull(words[0], NULL, 10));
    for (char **word = words + FIRST_FIELD; *word != NULL; word++) {
        const char *value = strchr(*word, '=') + 1;
        if (is_number(value))
            put_number(stream, g_ascii_strtoll(value, NULL, 0));
        else
            g_string_append_len(stream, value, (gssize)strlen(value) + 1);
    }
}

static void write_file(const char *folder, const char *name, GString *contents, GPtrArray *made)
{
    g_ptr_array_add(made, g_build_filename(folder, name, NULL));
    assert_true(g_file_set_contents_full(made->pdata[made->len - 1], contents->str, (gssize)contents->len,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_string_free(contents, TRUE);
}

static void write_trace(const char *folder, const TlCtfScript *script, GPtrArray *made)
{
    GString *metadata = g_string_new(preamble);
    GString *streams[MAX_CPUS] = { NULL };
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) lines = g_strsplit(script->events, "\n", -1);
    g_string_append_printf(metadata, "env { %s };\n", script->environment);
    for (char **line = lines; *line != NULL && **line != '\0'; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        uint64_t cpu = g_ascii_strtoull(words[1], NULL, 10) % MAX_CPUS;
        if (streams[cpu] == NULL)
            put_number(streams[cpu] = g_string_new(NULL), cpu);
        put_event(streams[cpu], declare_event(metadata, names, words), words);
    }
    write_file(folder, "metadata", metadata, made);
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        if (streams[cpu] != NULL) /* named against the CPUs’ order, on which nothing may depend */
            write_file(folder, (char[]){ (char)('z' - cpu), '\0' }, streams[cpu], made);
}

TlSnapshot *tl_ctf_script_load_all(const TlCtfScript *traces, size_t n_traces)
{
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    char *root = g_dir_make_tmp("tracelane-XXXXXX", NULL);
    g_ptr_array_add(made, root);
    for (size_t i = 0; i < n_traces; i++) {
        char *folder = g_strdup_printf("%s/%zu", root, i);
        g_ptr_array_add(made, folder);
        assert_int_equal(g_mkdir(folder, 0700), 0);
        write_trace(folder, &traces[i], made);
    }
    g_autoptr(GError) error = NULL;
    TlSnapshot *trace = tl_load_run(&(TlLoad){ .path = root }, &error);
    for (size_t i = made->len; i > 0; i--)
        g_remove(made->pdata[i - 1]);
    if (trace == NULL)
        fail_msg("refused: %s", error->message);
    return trace;
}

TlSnapshot *tl_ctf_script_load(const char *environment, const char *events)
{
    return tl_ctf_script_load_all(&(TlCtfScript){ environment, events }, 1);
}

char *tl_ctf_script_dup_events(const TlSnapshot *trace, TlEventKind kind)
{
    GString *out = g_string_new(NULL);
    TlEventReader reader;
    tl_event_reader_init(&reader, &trace->events, 0);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL;)
        if (event->kind == kind)
            g_string_append_printf(out, "%s%" PRId64 " by %s: %s %" PRId64, out->len > 0 ? ", " : "", event->time_ns,
                                   trace->entities[event->task].name, trace->entities[event->object].name,
                                   event->value);
    return g_string_free(out, FALSE);
}

TlEntityId tl_ctf_script_find_lane(const TlSnapshot *trace, TlEntityId owner, TlEntityKind kind, unsigned index)
{
    TlEntityId lane = TL_NO_ENTITY;
    for (unsigned i = 0; i <= index; i++) {
        lane = tl_snapshot_next_lane(trace, owner, kind, lane);
        assert_int_not_equal(lane, TL_NO_ENTITY);
    }
    return lane;
}

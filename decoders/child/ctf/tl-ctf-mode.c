/* Builds the graph: the sources, and one sink with a port for each stream. There is no filter.utils.muxer, which gives
 * up when a packet begins before the one before it has ended, as those of older LTTng versions do. */
#include "tl-ctf-mode.h"

#include "tl-ctf-encoder.h"
#include "tl-ctf-sources.h"
#include "tl-ctf-streams.h"

#include <sys/resource.h>
#include <unistd.h>

#define MIN_MEMORY ((uint64_t)1 << 30)
#define MAX_MEMORY ((uint64_t)8 << 30)

#ifdef TL_HAVE_CTF_2
#define HIGHEST_VERSION 2
#else
#define HIGHEST_VERSION 1
#endif

typedef struct {
    TlFrameWriter *writer;
    TlCtfSources *sources;
} Sink;

static Sink *get_sink(bt_self_component_sink *component)
{
    return bt_self_component_get_data(bt_self_component_sink_as_self_component(component));
}

static bt_component_class_initialize_method_status add_ports(bt_self_component_sink *component,
                                                             bt_self_component_sink_configuration *setup G_GNUC_UNUSED,
                                                             const bt_value *params G_GNUC_UNUSED, void *data)
{
    const Sink *self = data;
    bt_self_component_set_data(bt_self_component_sink_as_self_component(component), data);
    for (unsigned i = 0; i < self->sources->ports->len; i++) {
        g_autofree char *name = g_strdup_printf("%u", i);
        if (bt_self_component_sink_add_input_port(component, name, NULL, NULL) != BT_SELF_COMPONENT_ADD_PORT_STATUS_OK)
            return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
    }
    return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static bt_component_class_sink_consume_method_status consume_all(bt_self_component_sink *component)
{
    const Sink *self = get_sink(component);
    tl_ctf_streams_send(component, self->sources, self->writer);
    return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_END;
}

static bool run_graph(Sink *self)
{
    bt_graph *graph = self->sources->graph;
    bt_component_class_sink *class = bt_component_class_sink_create("tracelane", consume_all);
    const bt_component_sink *sink = NULL;
    bt_component_class_sink_set_initialize_method(class, add_ports);
    bt_graph_add_sink_component_with_initialize_method_data(graph, class, "sink", NULL, self, BT_LOGGING_LEVEL_NONE,
                                                            &sink);
    bt_component_class_sink_put_ref(class);
    if (sink == NULL)
        return false;
    for (size_t i = 0; i < self->sources->ports->len; i++) {
        const bt_port_input *input = bt_component_sink_borrow_input_port_by_index_const(sink, i);
        if (bt_graph_connect_ports(graph, self->sources->ports->pdata[i], input, NULL) !=
            BT_GRAPH_CONNECT_PORTS_STATUS_OK)
            return false;
    }
    return bt_graph_run(graph) == BT_GRAPH_RUN_STATUS_OK;
}

/* The library keeps a file open for each stream, and a machine with many CPUs has thousands. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

/* The library makes room for an array before it reads it, so one damaged length could take all of the machine’s memory.
 * With this, only the program dies. What is in use already is added, since a sanitizer has mapped terabytes. */
static void limit_memory(void)
{
    g_autofree char *status = NULL;
    const char *used = g_file_get_contents("/proc/self/status", &status, NULL, NULL) ? strstr(status, "VmData:") : NULL;
    long n_pages = sysconf(_SC_PHYS_PAGES);
    if (used == NULL || n_pages < 0)
        return;
    uint64_t allowance = CLAMP((uint64_t)n_pages * sysconf(_SC_PAGESIZE) / 4, MIN_MEMORY, MAX_MEMORY);
    rlim_t size = g_ascii_strtoull(used + strlen("VmData:"), NULL, 10) * 1024 + allowance;
    setrlimit(RLIMIT_DATA, &(struct rlimit){ size, size });
}

static const bt_component_class_source *find_source_class(void)
{
    const bt_plugin *plugin = NULL;
    g_setenv("LIBBABELTRACE2_DISABLE_PYTHON_PLUGINS", "1", TRUE);
    if (bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin) != BT_PLUGIN_FIND_STATUS_OK)
        return NULL;
    return bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs");
}

void tl_ctf_mode_run(TlFrameWriter *writer, char **arguments)
{
    unsigned version = strcmp(arguments[0], "2") == 0 ? 2 : 1;
    const bt_component_class_source *class = version <= HIGHEST_VERSION ? find_source_class() : NULL;
    if (class == NULL) {
        tl_ctf_send_refusal(&writer->frames, version <= HIGHEST_VERSION ? TL_CTF_NO_PLUGIN : TL_CTF_NO_VERSION_2);
        return;
    }
    allow_many_files();
    limit_memory();

    /* CTF 2 needs version 1 of the message protocol. The graph is left to the end of the program, which is quicker. */
    TlCtfSources sources = { .class = class, .protocol = version - 1, .folders = arguments + 1 };
    if (tl_ctf_sources_open(&sources, writer) && !run_graph(&(Sink){ writer, &sources }))
        exit(EXIT_FAILURE);
    g_ptr_array_unref(sources.ports);
}

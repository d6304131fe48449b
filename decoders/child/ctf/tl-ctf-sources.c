#include "tl-ctf-sources.h"

#include "tl-ctf-frames.h"

#include <sys/stat.h>

enum {
    LARGE_SIZE = 32 << 20, /* bytes, which take about a second to read */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(bt_value, bt_value_put_ref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bt_graph, bt_graph_put_ref)

/* Returns: (transfer full): the answer, or NULL. */
static bt_value *ask(const TlCtfSources *self, const char *question, const bt_value *params)
{
    const bt_value *answer = NULL;
    bt_query_executor *query =
        bt_query_executor_create(bt_component_class_source_as_component_class_const(self->class), question, params);
    if (bt_query_executor_query(query, &answer) != BT_QUERY_EXECUTOR_QUERY_STATUS_OK)
        answer = NULL;
    bt_current_thread_clear_error();
    bt_query_executor_put_ref(query);
    return (bt_value *)answer;
}

static const bt_value *look_up(const bt_value *map, const char *key)
{
    return map != NULL && bt_value_is_map(map) ? bt_value_map_borrow_entry_value_const(map, key) : NULL;
}

static uint64_t count_elements(const bt_value *array)
{
    return array != NULL && bt_value_is_array(array) ? bt_value_array_get_length(array) : 0;
}

/* Version 2.1.1 aborts on it, which would take the sound traces along. */
static bool has_empty_metadata(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "metadata", NULL);
    struct stat status;
    return stat(path, &status) == 0 && status.st_size == 0;
}

static char *dup_group(const TlCtfSources *self, const char *folder)
{
    if (has_empty_metadata(folder))
        return g_strdup(folder);
    g_autoptr(bt_value) params = bt_value_map_create();
    bt_value_map_insert_string_entry(params, "input", folder);
    bt_value_map_insert_string_entry(params, "type", "directory");
    g_autoptr(bt_value) answer = ask(self, "babeltrace.support-info", params);
    const bt_value *group = look_up(answer, "group");
    return g_strdup(group != NULL && bt_value_is_string(group) ? bt_value_string_get(group) : folder);
}

static bt_value *make_params(const char *folder)
{
    bt_value *params = bt_value_map_create();
    bt_value *inputs = NULL;
    bt_value_map_insert_empty_array_entry(params, "inputs", &inputs);
    bt_value_array_append_string_element(inputs, folder);
    return params;
}

/* Returns: (transfer full): the parameters of each source. Asking parses the metadata, so a lone folder is not asked.
 */
static GPtrArray *group_folders(const TlCtfSources *self, TlFrameWriter *writer)
{
    GPtrArray *traces = g_ptr_array_new_with_free_func((GDestroyNotify)bt_value_put_ref);
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **folder = self->folders; *folder != NULL; folder++) {
        g_autofree char *group = self->folders[1] != NULL ? dup_group(self, *folder) : g_strdup("");
        bt_value *params = g_hash_table_lookup(groups, group);
        if (params != NULL) {
            bt_value_array_append_string_element(bt_value_map_borrow_entry_value(params, "inputs"), *folder);
        } else {
            g_ptr_array_add(traces, make_params(*folder));
            g_hash_table_insert(groups, g_steal_pointer(&group), traces->pdata[traces->len - 1]);
        }
        tl_frame_writer_keep_going(writer, -1);
    }
    return traces;
}

/* After a failure, the graph is of no further use. */
static const bt_component_source *add_source(const TlCtfSources *self, bt_graph *graph, const bt_value *params,
                                             unsigned number)
{
    const bt_value *first = bt_value_array_borrow_element_by_index_const(look_up(params, "inputs"), 0);
    if (has_empty_metadata(bt_value_string_get(first))) /* such a folder is alone in its group */
        return NULL;
    g_autofree char *name = g_strdup_printf("source %u", number);
    const bt_component_source *source = NULL;
    if (bt_graph_add_source_component(graph, self->class, name, params, BT_LOGGING_LEVEL_ERROR, &source) ==
        BT_GRAPH_ADD_COMPONENT_STATUS_OK)
        return source;
    bt_current_thread_clear_error();
    return NULL;
}

static void send_unreadable(TlFrames *out, unsigned folder)
{
    tl_frames_begin(out, TL_CTF_FRAME_UNREADABLE);
    tl_frames_put_uint(out, folder, 4);
    tl_frames_end(out);
}

static bool is_input(const bt_value *params, const char *folder)
{
    const bt_value *inputs = look_up(params, "inputs");
    for (uint64_t i = 0; i < count_elements(inputs); i++)
        if (strcmp(bt_value_string_get(bt_value_array_borrow_element_by_index_const(inputs, i)), folder) == 0)
            return true;
    return false;
}

/* Tries each folder alone. If none fails so, the chunks of the @refused trace do not fit together. */
static void blame_folders(const TlCtfSources *self, const bt_value *refused, TlFrameWriter *writer)
{
    bool is_explained = false;
    for (unsigned i = 0; self->folders[i] != NULL; i++) {
        g_autoptr(bt_value) params = make_params(self->folders[i]);
        g_autoptr(bt_graph) trial = bt_graph_create(self->protocol);
        if (add_source(self, trial, params, i) == NULL) {
            send_unreadable(&writer->frames, i);
            is_explained = true;
        }
        tl_frame_writer_keep_going(writer, -1);
    }
    for (unsigned i = 0; !is_explained && self->folders[i] != NULL; i++)
        if (is_input(refused, self->folders[i]))
            send_unreadable(&writer->frames, i);
}

static uint64_t sum_sizes(const TlCtfSources *self)
{
    uint64_t size = 0;
    for (char **folder = self->folders; *folder != NULL; folder++) {
        g_autoptr(GDir) entries = g_dir_open(*folder, 0, NULL);
        for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
            g_autofree char *path = g_build_filename(*folder, name, NULL);
            struct stat status;
            size += stat(path, &status) == 0 ? status.st_size : 0;
        }
    }
    return size;
}

/* Messages do not say where in a file they lie, so progress goes by time. */
static void widen_range(TlCtfSources *self, const bt_value *params)
{
    g_autoptr(bt_value) traces = ask(self, "babeltrace.trace-infos", params);
    if (count_elements(traces) == 0)
        return;
    const bt_value *streams = look_up(bt_value_array_borrow_element_by_index_const(traces, 0), "stream-infos");
    for (uint64_t i = 0; i < count_elements(streams); i++) {
        const bt_value *range = look_up(bt_value_array_borrow_element_by_index_const(streams, i), "range-ns");
        const bt_value *start = look_up(range, "begin");
        const bt_value *end = look_up(range, "end");
        if (start != NULL && end != NULL && bt_value_is_signed_integer(start) && bt_value_is_signed_integer(end)) {
            self->range.start_ns = CLAMP(bt_value_integer_signed_get(start), TL_TIME_MIN, self->range.start_ns);
            self->range.end_ns = CLAMP(bt_value_integer_signed_get(end), self->range.end_ns, TL_TIME_MAX);
        }
    }
}

bool tl_ctf_sources_open(TlCtfSources *self, TlFrameWriter *writer)
{
    g_autoptr(GPtrArray) traces = group_folders(self, writer);
    self->size = sum_sizes(self);
    self->graph = bt_graph_create(self->protocol);
    self->ports = g_ptr_array_new();
    self->range = (TlRange){ TL_TIME_MAX, TL_TIME_MIN };
    for (unsigned i = 0; i < traces->len; i++) {
        const bt_component_source *source = add_source(self, self->graph, traces->pdata[i], i);
        if (source == NULL) {
            blame_folders(self, traces->pdata[i], writer);
            return false;
        }
        for (uint64_t port = 0; port < bt_component_source_get_output_port_count(source); port++)
            g_ptr_array_add(self->ports, (void *)bt_component_source_borrow_output_port_by_index_const(source, port));
        tl_frame_writer_keep_going(writer, -1);
        if (self->size >= LARGE_SIZE)
            widen_range(self, traces->pdata[i]);
    }
    self->range.end_ns = MAX(self->range.start_ns, self->range.end_ns);
    return true;
}

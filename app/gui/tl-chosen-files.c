#include "tl-chosen-files.h"

#include "tl-option-list.h"
#include "tl-parts.h"
#include "tl-symbols.h"
#include "tl-worker.h"

typedef struct {
    GPtrArray *files;
    TlOptions *options;
    char *at;
    TlChosenFilesFunc done;
} Request;

static void free_request(void *data)
{
    Request *self = data;
    g_ptr_array_unref(self->files);
    tl_options_free(self->options);
    g_free(self->at);
    g_free(self);
}

/* Its program and its time are the request's. */
static void free_chosen(void *data)
{
    TlChosenFiles *self = data;
    g_ptr_array_unref(self->traces);
    tl_options_free(self->options);
    g_free(self);
}

static void *sort(const void *data, TlProgress *progress G_GNUC_UNUSED)
{
    const Request *request = data;
    TlChosenFiles chosen = { g_ptr_array_new_with_free_func(g_object_unref), NULL, tl_options_copy(request->options),
                             request->at };
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)tl_parts_free);
    for (guint i = 0; i < request->files->len; i++) {
        GFile *file = request->files->pdata[i];
        const char *path = g_file_peek_path(file);
        bool is_known = false;
        for (guint j = 0; path != NULL && j < found->len && !is_known; j++)
            is_known = tl_parts_has(found->pdata[j], path);
        if (is_known)
            continue;
        if (path != NULL && tl_symbols_is_elf(path) && tl_options_set(chosen.options, "elf", path, NULL)) {
            chosen.program = file;
            continue;
        }
        TlParts *parts = path != NULL && request->files->len > 1 ? tl_parts_find(path, request->options) : NULL;
        if (parts != NULL)
            g_ptr_array_add(found, parts);
        bool has_several = parts != NULL && parts->files->len > 1;
        g_ptr_array_add(chosen.traces,
                        has_several ? g_file_new_for_path(tl_parts_get(parts, 0)->path) : g_object_ref(file));
    }
    return g_memdup2(&chosen, sizeof chosen);
}

static void deliver(void *owner, const void *request, void *chosen)
{
    ((const Request *)request)->done(owner, chosen);
    free_chosen(chosen);
}

void tl_chosen_files_sort(GListModel *files, const TlOptions *options, const char *at, GtkWidget *owner,
                          TlChosenFilesFunc done)
{
    static const TlWorkerFuncs funcs = { sort, deliver, free_request, free_chosen };
    Request request = { g_ptr_array_new_with_free_func(g_object_unref), tl_options_copy(options), g_strdup(at), done };
    for (guint i = 0; i < g_list_model_get_n_items(files); i++)
        g_ptr_array_add(request.files, g_list_model_get_item(files, i));
    tl_worker_run_once(&funcs, owner, g_memdup2(&request, sizeof request));
}

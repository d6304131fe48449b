/* The long and the fallible steps that commands share: reading, analysing and writing. */
#include "tl-command.h"

#include "tl-load.h"
#include "tl-naming.h"
#include "tl-parts.h"
#include "tl-sink.h"
#include "tl-stored-names.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    QUIET_START_US = 500000,
    TICK_US = 100000,
};

/* A command's inputs last as long as the process. */
static TlInputs *get_inputs(void)
{
    static TlInputs *inputs;
    if (inputs == NULL)
        inputs = tl_inputs_new();
    return inputs;
}

static void show_progress(const char *label, double fraction, int64_t start_us)
{
    if (fraction >= 0 && g_get_monotonic_time() - start_us > QUIET_START_US && isatty(STDERR_FILENO))
        fprintf(stderr, "\r%s %3.0f%%", label, fraction * 100);
}

static void clear_progress(int64_t start_us)
{
    if (g_get_monotonic_time() - start_us > QUIET_START_US && isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

typedef struct {
    int64_t start_us;
    TlHeadStart *head_start; /* or NULL */
} Loading;

static void on_load_progress(TlSnapshot *snapshot, double fraction, void *data)
{
    const Loading *loading = data;
    if (snapshot != NULL)
        tl_head_start_offer(loading->head_start, snapshot);
    show_progress(_("Loading…"), fraction, loading->start_us);
}

bool tl_command_check_parts(const TlCommand *self, char **paths, GError **error)
{
    if (tl_options_get(self->options, "alone") != NULL)
        return tl_usage_error(error, _("With --alone, name only one file."));
    g_autoptr(TlParts) parts = tl_parts_find(self->path, self->options);
    while (*paths != NULL && tl_parts_has(parts, *paths))
        paths++;
    if (*paths == NULL)
        return true;
    g_autofree char *stranger = g_filename_display_name(*paths);
    g_autofree char *first = g_filename_display_name(self->path);
    return tl_usage_error(error,
                          _("Unexpected argument “%s”: it is not a part of the same recording as “%s”. Run the command "
                            "once for each."),
                          stranger, first);
}

TlSnapshot *tl_command_read(const TlCommand *self, const char *path, GError **error)
{
    Loading loading = { g_get_monotonic_time(), self->head_start };
    TlLoad load = { .path = path,
                    .options = self->options,
                    .progress = on_load_progress,
                    .progress_data = &loading,
                    .wants_snapshots = self->head_start != NULL,
                    .caching = self->skips_cache ? TL_CACHING_NONE : TL_CACHING_IN_HASTE,
                    .inputs = get_inputs() };
    g_autoptr(TlSnapshot) snapshot = tl_load_run(&load, error);
    clear_progress(loading.start_us);
    if (snapshot == NULL) {
        g_autofree char *name = g_filename_display_name(path);
        g_prefix_error(error, _("Could not read “%s”: "), name);
        return NULL;
    }
    if (!tl_inputs_check_output("-", NULL)) {
        tl_usage_error(error, _("Standard output goes to a file that is read as input. Send it elsewhere."));
        return NULL;
    }
    tl_print_warnings(snapshot);
    g_autoptr(TlSnapshot) renamed = tl_stored_names_apply(snapshot, path);
    return tl_snapshot_dup_named(renamed,
                                 self->output.style == TL_STYLE_TEXT ? TL_NAMING_FOR_PEOPLE : TL_NAMING_FOR_SCRIPTS);
}

typedef struct {
    TlSnapshot *snapshot;
    GArray *rules;
    TlRange range;
    TlAnalyser *analyser; /* in place of those two, or NULL */
    TlProgress progress;
    GAsyncQueue *done;
} Work;

static TlAnalysis *analyse(Work *work)
{
    return work->analyser != NULL
               ? tl_analyser_update(work->analyser, work->snapshot, &work->progress)
               : tl_analysis_new_for_range(work->snapshot, work->rules, work->range, &work->progress);
}

static void *analyse_on_thread(void *work)
{
    g_async_queue_push(((Work *)work)->done, analyse(work));
    return NULL;
}

static TlAnalysis *analyse_with_progress(Work *work)
{
    if (!isatty(STDERR_FILENO))
        return analyse(work);
    int64_t start_us = g_get_monotonic_time();
    g_autoptr(GAsyncQueue) done = work->done = g_async_queue_new();
    GThread *thread = g_thread_new("analysis", analyse_on_thread, work);
    TlAnalysis *analysis;
    while ((analysis = g_async_queue_timeout_pop(done, TICK_US)) == NULL)
        show_progress(_("Analysing…"), tl_progress_get(&work->progress), start_us);
    g_thread_join(thread);
    clear_progress(start_us);
    return analysis;
}

TlAnalysis *tl_command_analyse(TlSnapshot *snapshot, GArray *rules)
{
    return tl_command_analyse_range(snapshot, rules, snapshot->range);
}

TlAnalysis *tl_command_analyse_range(TlSnapshot *snapshot, GArray *rules, TlRange range)
{
    return analyse_with_progress(&(Work){ snapshot, rules, range });
}

TlAnalysis *tl_command_analyse_ahead(TlSnapshot *snapshot, TlHeadStart *head_start)
{
    return analyse_with_progress(&(Work){ snapshot, .analyser = tl_head_start_finish(head_start) });
}

GArray *tl_command_read_rules(const char *path, GError **error)
{
    tl_inputs_add(get_inputs(), TL_INPUT_RULES, path);
    GArray *rules = tl_rules_load(path, error);
    if (rules == NULL && error != NULL && (*error)->domain == G_KEY_FILE_ERROR)
        (*error)->domain = G_OPTION_ERROR;
    return rules;
}

bool tl_command_check_output(const TlCommand *self, const char *path, GError **error)
{
    tl_inputs_add(get_inputs(), TL_INPUT_TRACE, self->path);
    tl_inputs_add(get_inputs(), TL_INPUT_PROGRAM, tl_options_get(self->options, "elf"));
    g_autoptr(GError) failure = NULL;
    return tl_inputs_check_output(path, &failure) || tl_usage_error(error, "%s", failure->message);
}

bool tl_command_write_file(TlCommand *self, const char *path, const char *data, size_t size, GError **error)
{
    if (strcmp(path, "-") == 0) {
        g_string_append_len(self->output.json.out, data, (gssize)size);
        return true;
    }
    if (!tl_command_check_output(self, path, error))
        return false;
    if (tl_sink_save(path, data, size, error))
        return true;
    g_autofree char *name = g_filename_display_name(path);
    g_prefix_error(error, _("Could not write “%s”: "), name);
    return false;
}

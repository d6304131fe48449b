/* The command "why". */
#include "tl-command.h"

#include "tl-critical-path.h"
#include "tl-waits.h"
#include "tl-why.h"

#include <gio/gio.h>
#include <glib/gi18n.h>

static const char *get_name(const TlSnapshot *snapshot, TlEntityId id)
{
    return id != TL_NO_ENTITY ? snapshot->entities[id].name : NULL;
}

static bool find_worst(const TlCommand *command, TlEntityId task, int rank, TlJob *job, GError **error)
{
    const TlSnapshot *snapshot = command->snapshot;
    g_autoptr(TlAnalysis) analysis = tl_command_analyse(command->snapshot, NULL);
    const TlTiming *timing = tl_timing_find(analysis->timings, task);
    if ((guint)rank <= timing->worst->len &&
        tl_job_find_exactly(snapshot, task, g_array_index(timing->worst, TlSample, rank - 1).range, job, NULL))
        return true;
    if (timing->worst->len > 0)
        return tl_usage_error(error, _("The rank must be from 1 to %u."), timing->worst->len);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _("“%s” has no response time: %s."), get_name(snapshot, task),
                tl_timing_explain_gap(snapshot, timing, TL_METRIC_RESPONSE));
    return false;
}

/* What is asked about: a job, a wait, or a wait within a job. */
typedef struct {
    TlJob job; /* without one, its range is that of the wait */
    bool is_job;
    TlRange path;
} Subject;

static bool find_at(const TlCommand *command, TlEntityId task, const char *at, Subject *subject, GError **error)
{
    const TlSnapshot *snapshot = command->snapshot;
    int64_t time_ns;
    if (!tl_command_parse_time(command, at, &time_ns, error) || !tl_command_check_time(command, at, time_ns, error))
        return false;
    TlInterval state = tl_series_at(&snapshot->entities[task].series, time_ns);
    TlRange range = tl_range_clip((TlRange){ state.start_ns, state.end_ns }, snapshot->range);
    subject->is_job =
        tl_jobs_explain_absence(snapshot) == NULL && tl_job_find(snapshot, task, time_ns, &subject->job, NULL);
    if (!subject->is_job && state.state == TL_STATE_NONE)
        return tl_usage_error(error, _("“%s” did not exist at %s."), get_name(snapshot, task), at);
    if (!subject->is_job)
        subject->job = (TlJob){ task, .range = range, .ready_ns = range.start_ns };
    subject->path = tl_state_is_wait(state.state) ? range : subject->job.range;
    return true;
}

static bool find_subject(const TlCommand *command, const char *at, int rank, Subject *subject, GError **error)
{
    const TlSnapshot *snapshot = command->snapshot;
    g_autoptr(GList) tasks = g_hash_table_get_keys(command->query->tasks);
    TlEntityId task = GPOINTER_TO_UINT(tasks->data);
    if (snapshot->entities[task].kind != TL_ENTITY_TASK)
        return tl_usage_error(error,
                              _("“%s” is an interrupt, and has no jobs. The command “timing” gives its durations."),
                              get_name(snapshot, task));
    if (at != NULL)
        return find_at(command, task, at, subject, error);
    if (tl_jobs_explain_absence(snapshot) != NULL) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, tl_jobs_explain_absence(snapshot));
        return false;
    }
    subject->is_job = find_worst(command, task, rank, &subject->job, error);
    subject->path = subject->job.range;
    return subject->is_job;
}

static void write_json_head(TlJson *json, const TlSnapshot *snapshot, const Subject *subject, const char *sentence)
{
    const TlJob *job = &subject->job;
    tl_json_add_string(json, "task", get_name(snapshot, job->task));
    tl_json_add_string(json, "id", snapshot->entities[job->task].id);
    tl_json_add_int(json, "start_ns", job->range.start_ns);
    tl_json_add_int(json, "offset_ns", job->range.start_ns - snapshot->range.start_ns);
    tl_json_add_int(json, "end_ns", job->range.end_ns);
    g_string_append(tl_json_begin_value(json, "in_job"), subject->is_job ? "true" : "false");
    if (subject->is_job)
        tl_json_add_int(json, "response_ns", tl_range_length(job->range));
    g_string_append(tl_json_begin_value(json, "whole"), tl_job_is_exact(job) ? "true" : "false");
    tl_json_add_string(json, "summary", sentence);
}

static char *dup_sentence(const TlSnapshot *snapshot, const Subject *subject, const GArray *parts)
{
    const TlJob *job = &subject->job;
    if (subject->is_job)
        return tl_why_dup_sentence(snapshot, job, parts);
    TlPathStep step = { job->task, tl_series_at(&snapshot->entities[job->task].series, job->range.start_ns).state,
                        job->range };
    g_autofree char *label = tl_path_step_dup_label(&step, snapshot);
    /* Translators: first a task and its state, such as "ls · waits for pipe". */
    return g_strdup_printf(_("%s, for %s from %s on. That is in no job."), label,
                           tl_duration_format(tl_range_length(job->range)).text,
                           tl_duration_format_exact(job->range.start_ns - snapshot->range.start_ns).text);
}

/* People get the sums of a path, and only if it leads to somebody else. CSV has one list: a job's parts, or the path.
 */
static void write_path(TlCommand *command, const Subject *subject)
{
    TlOutput *output = &command->output;
    g_autoptr(GArray) steps = tl_critical_path_list(command->snapshot, subject->job.task, subject->path, NULL);
    bool leads_on = false;
    for (guint i = 0; i < steps->len; i++)
        leads_on |= g_array_index(steps, TlPathStep, i).depth > 0;
    g_autoptr(TlTable) table = tl_report_critical_path(command->query, steps, output->style == TL_STYLE_TEXT);
    if (output->style == TL_STYLE_JSON || (output->style == TL_STYLE_TEXT ? leads_on : !subject->is_job))
        tl_output_write_table(output, "path", _("Critical path"), table);
}

static void write_answer(TlCommand *command, const Subject *subject)
{
    const TlSnapshot *snapshot = command->snapshot;
    const TlJob *job = &subject->job;
    TlOutput *output = &command->output;
    g_autoptr(GArray) parts = tl_why_list_parts(snapshot, job, NULL);
    g_autoptr(TlTable) table = tl_report_job_parts(command->query, job, parts, output->style == TL_STYLE_TEXT);
    g_autofree char *sentence = dup_sentence(snapshot, subject, parts);
    g_autofree char *heading = g_strdup_printf(
        _("The job at %s"), tl_duration_format_exact(job->range.start_ns - snapshot->range.start_ns).text);
    tl_output_begin_document(output);
    if (output->style == TL_STYLE_JSON)
        write_json_head(&output->json, snapshot, subject, sentence);
    tl_output_say(output, sentence);
    if (subject->is_job || output->style == TL_STYLE_JSON)
        tl_output_write_table(output, "parts", heading, table);
    write_path(command, subject);
    tl_output_end_document(output);
}

bool tl_command_why(TlCommand *command, GError **error)
{
    g_autofree char *at = NULL;
    gboolean worst = FALSE;
    int rank = 1;
    const GOptionEntry entries[] = {
        { "at", 0, 0, G_OPTION_ARG_FILENAME, &at, N_("The job or the wait in progress at this time"), N_("TIME") },
        { "worst", 0, 0, G_OPTION_ARG_NONE, &worst, N_("The job with the longest response time"), NULL },
        { "rank", 0, 0, G_OPTION_ARG_INT, &rank, N_("With --worst: the Nth longest, up to 100"), N_("N") },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error))
        return false;
    if (command->task_names == NULL || command->task_names[1] != NULL)
        return tl_usage_error(error, _("Name one task with --task."));
    if ((at != NULL) == worst)
        return tl_usage_error(error, _("Choose the job with either --at or --worst."));
    if (rank < 1 || rank > TL_TIMING_MOST_WORST)
        return tl_usage_error(error, _("The rank must be from 1 to %u."), (unsigned)TL_TIMING_MOST_WORST);
    Subject subject = { 0 };
    if ((at != NULL && !tl_command_parse_time(command, at, &(int64_t){ 0 }, error)) ||
        !tl_command_load(command, error) || !find_subject(command, at, rank, &subject, error))
        return false;
    write_answer(command, &subject);
    return true;
}

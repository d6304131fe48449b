/* The command "why". */
#include "tl-command.h"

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

static bool find_job(const TlCommand *command, const char *at, int rank, TlJob *job, GError **error)
{
    const TlSnapshot *snapshot = command->snapshot;
    g_autoptr(GList) tasks = g_hash_table_get_keys(command->query->tasks);
    TlEntityId task = GPOINTER_TO_UINT(tasks->data);
    if (snapshot->entities[task].kind != TL_ENTITY_TASK)
        return tl_usage_error(error,
                              _("“%s” is an interrupt, and has no jobs. The command “timing” gives its durations."),
                              get_name(snapshot, task));
    if (tl_jobs_explain_absence(snapshot) != NULL) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, tl_jobs_explain_absence(snapshot));
        return false;
    }
    if (at == NULL)
        return find_worst(command, task, rank, job, error);
    int64_t time_ns;
    return tl_command_parse_time(command, at, &time_ns, error) && tl_command_check_time(command, at, time_ns, error) &&
           (tl_job_find(snapshot, task, time_ns, job, NULL) ||
            tl_usage_error(error, _("“%s” was in no job at %s: it was waiting, or starting up."),
                           get_name(snapshot, task), at));
}

static void write_json_head(TlJson *json, const TlSnapshot *snapshot, const TlJob *job, const char *sentence)
{
    tl_json_add_string(json, "task", get_name(snapshot, job->task));
    tl_json_add_string(json, "id", snapshot->entities[job->task].id);
    tl_json_add_int(json, "start_ns", job->range.start_ns);
    tl_json_add_int(json, "offset_ns", job->range.start_ns - snapshot->range.start_ns);
    tl_json_add_int(json, "end_ns", job->range.end_ns);
    tl_json_add_int(json, "response_ns", tl_range_length(job->range));
    g_string_append(tl_json_begin_value(json, "whole"), tl_job_is_exact(job) ? "true" : "false");
    tl_json_add_string(json, "summary", sentence);
}

static void write_job(TlCommand *command, const TlJob *job)
{
    const TlSnapshot *snapshot = command->snapshot;
    TlOutput *output = &command->output;
    g_autoptr(GArray) parts = tl_why_list_parts(snapshot, job, NULL);
    g_autoptr(TlTable) table = tl_report_job_parts(command->query, job, parts, output->style == TL_STYLE_TEXT);
    g_autofree char *sentence = tl_why_dup_sentence(snapshot, job, parts);
    g_autofree char *heading = g_strdup_printf(
        _("The job at %s"), tl_duration_format_exact(job->range.start_ns - snapshot->range.start_ns).text);
    tl_output_begin_document(output);
    if (output->style == TL_STYLE_JSON)
        write_json_head(&output->json, snapshot, job, sentence);
    tl_output_say(output, sentence);
    tl_output_write_table(output, "parts", heading, table);
    tl_output_end_document(output);
}

bool tl_command_why(TlCommand *command, GError **error)
{
    g_autofree char *at = NULL;
    gboolean worst = FALSE;
    int rank = 1;
    const GOptionEntry entries[] = {
        { "at", 0, 0, G_OPTION_ARG_FILENAME, &at, N_("The job in progress at this time"), N_("TIME") },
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
    TlJob job = { 0 };
    if ((at != NULL && !tl_command_parse_time(command, at, &(int64_t){ 0 }, error)) ||
        !tl_command_load(command, error) || !find_job(command, at, rank, &job, error))
        return false;
    write_job(command, &job);
    return true;
}

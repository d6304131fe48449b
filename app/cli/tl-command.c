#include "tl-command.h"

#include "tl-load.h"
#include "tl-option-list.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <locale.h>
#include <signal.h>
#include <string.h>

static sigset_t get_interrupts(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) /* nohup ignores it */
        sigaddset(&signals, SIGHUP);
    return signals;
}

void tl_hold_interrupts(void)
{
    sigset_t signals = get_interrupts();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

bool tl_wait_for_interrupt(int timeout_ms)
{
    sigset_t signals = get_interrupts();
    return sigtimedwait(&signals, NULL, &(struct timespec){ timeout_ms / 1000, timeout_ms % 1000 * 1000000L }) > 0;
}

static gboolean set_decoder_option(const char *flag, const char *value, void *data, GError **error)
{
    TlCommand *self = data;
    const TlOptionInfo *option = tl_option_find(flag + strlen("--"));
    const char *earlier = option->kind == TL_OPTION_LIST ? tl_options_get(self->options, option->name) : NULL;
    g_autofree char *whole = earlier != NULL ? g_strconcat(earlier, ",", value, NULL) : g_strdup(value);
    if (tl_options_set(self->options, option->name, whole != NULL ? whole : "1", error))
        return TRUE;
    g_prefix_error(error, "%s: ", flag);
    return FALSE;
}

static GOptionGroup *new_decoder_group(TlCommand *self)
{
    GOptionGroup *group = g_option_group_new("input", _("Input Options:"), _("Show input options"), self, NULL);
    g_option_group_set_translation_domain(group, GETTEXT_PACKAGE);
    for (const TlOptionInfo *option = tl_option_list(); option->name != NULL; option++) {
        int flags = option->kind == TL_OPTION_FLAG ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME;
        const GOptionEntry entries[] = {
            { option->name, 0, G_OPTION_FLAG_IN_MAIN | flags, G_OPTION_ARG_CALLBACK, set_decoder_option,
              option->description, option->placeholder },
            { NULL },
        };
        g_option_group_add_entries(group, entries);
    }
    return group;
}

static bool check_arguments(TlCommand *self, GError **error)
{
    char **words = self->arguments + 1;
    words += g_strcmp0(words[0], "--") == 0;
    if (self->info->takes & TL_TAKES_FILE) {
        self->path = *words++;
        if (self->path == NULL)
            return tl_usage_error(error, _("Name the trace to read."));
    }
    if (self->info->takes & TL_TAKES_SECOND_FILE) {
        self->second_path = *words++;
        if (self->second_path == NULL)
            return tl_usage_error(error, _("Name two traces: the earlier, then the later."));
    }
    bool may_list_parts = self->path != NULL && self->second_path == NULL;
    if (words[0] != NULL && may_list_parts && !tl_command_check_parts(self, words, error))
        return false;
    if (words[0] != NULL && !may_list_parts)
        return tl_usage_error(error, _("Unexpected argument “%s”."), words[0]);

    int64_t time_ns;
    return (self->from == NULL || tl_command_parse_time(self, self->from, &time_ns, error)) &&
           (self->to == NULL || tl_command_parse_time(self, self->to, &time_ns, error));
}

bool tl_command_parse(TlCommand *self, const GOptionEntry *entries, GError **error)
{
    gboolean json = FALSE;
    gboolean csv = FALSE;
    /* Text is taken as a file name so that it arrives unchanged in any locale. */
    const struct {
        TlTakes group;
        GOptionEntry entries[2];
    } shared[] = {
        { TL_TAKES_RANGE,
          { { "from", 0, 0, G_OPTION_ARG_FILENAME, &self->from, N_("Begin at this time, such as 1.5s or @1200"),
              N_("TIME") } } },
        { TL_TAKES_RANGE, { { "to", 0, 0, G_OPTION_ARG_FILENAME, &self->to, N_("End at this time"), N_("TIME") } } },
        { TL_TAKES_TASKS,
          { { "task", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->task_names,
              N_("Only this task or interrupt, by name or id; may be repeated"), N_("NAME") } } },
        { TL_TAKES_TASKS_ONLY,
          { { "task", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->task_names,
              N_("Only this task, by name or id; may be repeated"), N_("NAME") } } },
        { TL_TAKES_ONE_TASK,
          { { "task", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &self->task_names, N_("The task, by name or id"),
              N_("NAME") } } },
        { TL_TAKES_FILE,
          { { "no-cache", 0, 0, G_OPTION_ARG_NONE, &self->skips_cache,
              N_("Read the trace anew, and keep nothing of it in the cache"), NULL } } },
        { TL_TAKES_JSON, { { "json", 0, 0, G_OPTION_ARG_NONE, &json, N_("Print JSON"), NULL } } },
        { TL_TAKES_CSV, { { "csv", 0, 0, G_OPTION_ARG_NONE, &csv, N_("Print CSV"), NULL } } },
    };

    TlTakes takes = self->info->takes;
    g_autoptr(GOptionContext) context = g_option_context_new(takes & TL_TAKES_SECOND_FILE ? _("BEFORE AFTER")
                                                             : takes & TL_TAKES_FILE      ? _("FILE")
                                                                                          : NULL);
    g_option_context_set_summary(context, _(self->info->summary));
    if (entries != NULL)
        g_option_context_add_main_entries(context, entries, GETTEXT_PACKAGE);
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (takes & shared[i].group)
            g_option_context_add_main_entries(context, shared[i].entries, GETTEXT_PACKAGE);
    if (takes & TL_TAKES_INPUT_OPTIONS)
        g_option_context_add_group(context, new_decoder_group(self));
    if (!g_option_context_parse_strv(context, &self->arguments, error))
        return false;

    if (json && csv)
        return tl_usage_error(error, _("Give either --json or --csv."));
    self->output.style = json ? TL_STYLE_JSON : csv ? TL_STYLE_CSV : TL_STYLE_TEXT;
    if (json || csv)
        setlocale(LC_MESSAGES, "C");
    return check_arguments(self, error);
}

static bool parse_time(const TlSnapshot *snapshot, const char *text, int64_t *time_ns, GError **error)
{
    return tl_time_parse(text, snapshot != NULL ? snapshot->range.start_ns : 0, time_ns) ||
           tl_usage_error(error,
                          _("“%s” is not a time. Write it as 1.5s, 20ms, 300us or 7ns from the trace’s start, "
                            "or as @N for N nanoseconds on the trace’s clock."),
                          text);
}

bool tl_command_parse_time(const TlCommand *self, const char *text, int64_t *time_ns, GError **error)
{
    return parse_time(self->snapshot, text, time_ns, error);
}

bool tl_command_check_time(const TlCommand *self, const char *text, int64_t time_ns, GError **error)
{
    TlRange whole = self->snapshot->range;
    return (time_ns >= whole.start_ns && time_ns <= whole.end_ns) ||
           tl_usage_error(error, _("%s lies outside the trace, which lasts %s."), text,
                          tl_duration_format_exact(tl_range_length(whole)).text);
}

bool tl_command_find_range(const TlCommand *self, const TlSnapshot *snapshot, TlRange *found, GError **error)
{
    TlRange whole = snapshot->range;
    TlRange range = whole;
    if ((self->from != NULL && !parse_time(snapshot, self->from, &range.start_ns, error)) ||
        (self->to != NULL && !parse_time(snapshot, self->to, &range.end_ns, error)))
        return false;
    if (range.start_ns > whole.end_ns || range.end_ns < whole.start_ns)
        return tl_usage_error(error, _("That range lies outside the trace, which lasts %s."),
                              tl_duration_format_exact(tl_range_length(whole)).text);
    if (range.start_ns > range.end_ns)
        return tl_usage_error(error, _("--from is later than --to."));
    *found = tl_range_clip(range, whole);
    return true;
}

static bool parse_id(const char *text, uint64_t *number)
{
    bool is_hex = g_ascii_strncasecmp(text, "0x", 2) == 0;
    return g_ascii_string_to_unsigned(text + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, UINT64_MAX, number, NULL);
}

/* The first way that fits any counts, so a label never makes a word ambiguous that was not. */
typedef enum {
    BY_RECORDED_NAME,
    BY_ID,
    BY_OTHER_NAME,
    N_WAYS,
} Way;

/* Tasks can share both name and id, so a report's "index", written "#N", names one too. */
static bool answers_to(const TlEntity *entity, TlEntityId index, const char *word, Way way)
{
    uint64_t wanted;
    uint64_t actual;
    if (entity->kind != TL_ENTITY_TASK && entity->kind != TL_ENTITY_INTERRUPT)
        return false;
    if (way == BY_RECORDED_NAME)
        return strcmp(entity->recorded_name, word) == 0;
    if (way == BY_OTHER_NAME)
        return strcmp(entity->label, word) == 0 || g_strcmp0(entity->own_name, word) == 0;
    if (word[0] == '#')
        return parse_id(word + 1, &wanted) && wanted == index;
    return parse_id(word, &wanted) && parse_id(entity->id, &actual) && wanted == actual;
}

static bool resolve_task(TlCommand *self, const char *word, GError **error)
{
    const TlSnapshot *snapshot = self->snapshot;
    g_autoptr(GString) candidates = g_string_new(NULL);
    size_t n_found = 0;
    for (Way way = 0; way < N_WAYS && n_found == 0; way++) {
        for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
            const TlEntity *entity = &snapshot->entities[id];
            if (!answers_to(entity, id, word, way))
                continue;
            g_string_append_printf(candidates, "%s#%u (%s, id %s)", n_found++ > 0 ? ", " : "", id,
                                   entity->recorded_name, entity->id);
            g_hash_table_add(self->query->tasks, GUINT_TO_POINTER(id));
        }
    }
    if (n_found == 0)
        return tl_usage_error(error, _("No task has the name or id “%s”. The command “stats” lists them."), word);
    return n_found == 1 || tl_usage_error(error, _("“%s” fits several tasks. Give the id or the number of one: %s."),
                                          word, candidates->str);
}

bool tl_command_load(TlCommand *self, GError **error)
{
    self->snapshot = tl_command_read(self, self->path, error);
    if (self->snapshot == NULL)
        return false;
    self->query = tl_query_new(self->snapshot, self->snapshot->range);
    if (self->task_names != NULL)
        self->query->tasks = g_hash_table_new(NULL, NULL);
    for (char **word = self->task_names; word != NULL && *word != NULL; word++)
        if (!resolve_task(self, *word, error))
            return false;
    return tl_command_find_range(self, self->snapshot, &self->query->range, error);
}

bool tl_command_load_and_analyse(TlCommand *self, GArray *rules, GError **error)
{
    g_autoptr(TlHeadStart) head_start = self->from == NULL && self->to == NULL ? tl_head_start_new(rules) : NULL;
    self->head_start = head_start;
    bool is_loaded = tl_command_load(self, error);
    self->head_start = NULL;
    if (is_loaded)
        self->query->analysis = head_start != NULL
                                    ? tl_command_analyse_ahead(self->snapshot, head_start)
                                    : tl_command_analyse_range(self->snapshot, rules, self->query->range);
    return is_loaded;
}

static void clear(TlCommand *self)
{
    g_strfreev(self->arguments);
    g_string_free(self->output.json.out, TRUE);
    tl_options_free(self->options);
    g_free(self->from);
    g_free(self->to);
    g_strfreev(self->task_names);
    g_clear_pointer(&self->snapshot, tl_snapshot_unref);
    g_clear_pointer(&self->query, tl_query_unref);
}

TlExit tl_command_run(const TlCommandInfo *info, char **arguments)
{
    TlCommand self = {
        .info = info,
        .arguments = g_strdupv(arguments),
        .output.json.out = g_string_new(NULL),
        .options = tl_options_new(),
    };
    g_autoptr(GError) error = NULL;
    TlExit status = TL_EXIT_DONE;
    if (!info->run(&self, &error)) {
        tl_print_notice("%s", error->message);
        status = error->domain == G_OPTION_ERROR ? TL_EXIT_USAGE : TL_EXIT_UNUSABLE;
    } else if (self.outcome != TL_OUTCOME_PASS) {
        status = self.outcome == TL_OUTCOME_FAIL ? TL_EXIT_FAILED : TL_EXIT_UNDECIDED;
    }
    if (status == TL_EXIT_USAGE && self.snapshot == NULL)
        tl_print_notice(_("See “tracelane-cli %s --help”."), info->name);

    tl_output_flush(&self.output);
    if (self.output.error != 0 && self.output.error != EPIPE) { /* a reader such as head has seen enough */
        tl_print_notice(_("Could not write the output: %s."), g_strerror(self.output.error));
        status = TL_EXIT_UNUSABLE;
    }
    clear(&self);
    tl_load_wait_for_cache();
    return status;
}

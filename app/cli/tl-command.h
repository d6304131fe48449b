/* What the commands share: options, loading the trace, naming times and tasks, and leaving with the right status. */
#pragma once

#include "tl-head-start.h"
#include "tl-notices.h"
#include "tl-output.h"

#include "tl-options.h"
#include "tl-reports.h"

typedef enum {
    TL_EXIT_DONE = 0,
    TL_EXIT_FAILED = 1,
    TL_EXIT_USAGE = 2,
    TL_EXIT_UNUSABLE = 3,
    TL_EXIT_UNDECIDED = 4,
} TlExit;

/* The groups of options that a command takes. */
typedef enum {
    TL_TAKES_FILE = 1 << 0,
    TL_TAKES_JSON = 1 << 1,
    TL_TAKES_CSV = 1 << 2,
    TL_TAKES_RANGE = 1 << 3,
    TL_TAKES_TASKS = 1 << 4,
    TL_TAKES_INPUT_OPTIONS = 1 << 5,
    TL_TAKES_SECOND_FILE = 1 << 6,
    TL_TAKES_TASKS_ONLY = 1 << 7, /* no interrupts */
    TL_TAKES_ONE_TASK = 1 << 8,
    TL_TAKES_TRACE = TL_TAKES_FILE | TL_TAKES_INPUT_OPTIONS,
} TlTakes;

typedef struct TlCommand TlCommand;

typedef struct {
    const char *name;
    const char *summary; /* untranslated */
    TlTakes takes;
    /* Errors of G_OPTION_ERROR are wrong usage; any other means that the input or the output was unusable. */
    bool (*run)(TlCommand *command, GError **error);
} TlCommandInfo;

struct TlCommand {
    const TlCommandInfo *info;
    GStrv arguments; /* from the command's name on */

    /* After tl_command_parse() */
    TlOutput output;
    TlOptions *options;
    const char *path, *second_path;
    char *from, *to;
    gboolean skips_cache;
    GStrv task_names;

    TlHeadStart *head_start; /* during a load, or NULL */

    /* After tl_command_load() */
    TlSnapshot *snapshot;
    TlQuery *query; /* with the range and the tasks that the options name */

    TlOutcome outcome; /* a command that judges sets it, for the exit status */
};

TlExit tl_command_run(const TlCommandInfo *info, char **arguments);

/* @entries are the command's own options, or NULL. */
bool tl_command_parse(TlCommand *self, const GOptionEntry *entries, GError **error);

/* Loads the trace, prints its warnings, and resolves --from, --to and --task. */
bool tl_command_load(TlCommand *self, GError **error);

/* The same, and gives the query the analysis of its range. @rules may be NULL. */
bool tl_command_load_and_analyse(TlCommand *self, GArray *rules, GError **error);

/* It is wrong usage if any of @paths is no file of the same capture as the first that was named. */
bool tl_command_check_parts(const TlCommand *self, char **paths, GError **error);

/* The loading alone, for any path. */
TlSnapshot *tl_command_read(const TlCommand *self, const char *path, GError **error);

/* Returns: (transfer full). @rules may be NULL. */
TlAnalysis *tl_command_analyse_ahead(TlSnapshot *snapshot, TlHeadStart *head_start);
TlAnalysis *tl_command_analyse(TlSnapshot *snapshot, GArray *rules);
TlAnalysis *tl_command_analyse_range(TlSnapshot *snapshot, GArray *rules, TlRange range);

/* What --from and --to mean in @snapshot. */
bool tl_command_find_range(const TlCommand *self, const TlSnapshot *snapshot, TlRange *range, GError **error);

/* Errors in the rules are wrong usage. */
GArray *tl_command_read_rules(const char *path, GError **error);

/* It is wrong usage to name an input as the output. A trace's further files are known only once it is loaded. */
bool tl_command_check_output(const TlCommand *self, const char *path, GError **error);

/* After that check, replaces a file whole or not at all; "-" is standard output. */
bool tl_command_write_file(TlCommand *self, const char *path, const char *data, size_t size, GError **error);

/* Before the trace is loaded, this only checks the spelling. */
bool tl_command_parse_time(const TlCommand *self, const char *text, int64_t *time_ns, GError **error);

/* Fails for a time before or after the loaded trace. @text is how the user wrote it. */
bool tl_command_check_time(const TlCommand *self, const char *text, int64_t time_ns, GError **error);

/* For a command that runs until Ctrl+C, a kill or a closed terminal. Hold those before any thread starts. */
void tl_hold_interrupts(void);
bool tl_wait_for_interrupt(int timeout_ms);

bool tl_command_info(TlCommand *command, GError **error);
bool tl_command_stats(TlCommand *command, GError **error);
bool tl_command_objects(TlCommand *command, GError **error);
bool tl_command_memory(TlCommand *command, GError **error);
bool tl_command_state(TlCommand *command, GError **error);
bool tl_command_events(TlCommand *command, GError **error);
bool tl_command_intervals(TlCommand *command, GError **error);
bool tl_command_render(TlCommand *command, GError **error);
bool tl_command_links(TlCommand *command, GError **error);
bool tl_command_flows(TlCommand *command, GError **error);
bool tl_command_chain(TlCommand *command, GError **error);
bool tl_command_timing(TlCommand *command, GError **error);
bool tl_command_why(TlCommand *command, GError **error);
bool tl_command_findings(TlCommand *command, GError **error);
bool tl_command_check(TlCommand *command, GError **error);
bool tl_command_rules(TlCommand *command, GError **error);
bool tl_command_compare(TlCommand *command, GError **error);
bool tl_command_export(TlCommand *command, GError **error);
bool tl_command_report(TlCommand *command, GError **error);
bool tl_command_ports(TlCommand *command, GError **error);
bool tl_command_cache(TlCommand *command, GError **error);
bool tl_command_capture(TlCommand *command, GError **error);
bool tl_command_snapshot(TlCommand *command, GError **error);
bool tl_command_replay(TlCommand *command, GError **error);

/* tracelane-cli: chooses the command. */
#include "tl-command.h"

#include "tl-installation.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define REPORT (TL_TAKES_TRACE | TL_TAKES_JSON)
#define LIST (REPORT | TL_TAKES_CSV)

static const TlCommandInfo commands[] = {
    { "info", N_("Format, producer, clock, duration, counts and warnings"), REPORT, tl_command_info },
    { "stats", N_("Time in each state, by task, interrupt, region and CPU"), LIST | TL_TAKES_RANGE, tl_command_stats },
    { "objects", N_("Waits for locks, semaphores and queues, and their levels"), LIST | TL_TAKES_RANGE,
      tl_command_objects },
    { "memory", N_("Heaps, blocks not freed, and free stack"), LIST | TL_TAKES_RANGE, tl_command_memory },
    { "state", N_("What every task and CPU was doing at a time"), LIST | TL_TAKES_TASKS_ONLY, tl_command_state },
    { "events", N_("The event log"), LIST | TL_TAKES_RANGE | TL_TAKES_TASKS, tl_command_events },
    { "intervals", N_("Each state interval of each task"), LIST | TL_TAKES_RANGE | TL_TAKES_TASKS,
      tl_command_intervals },
    { "render", N_("The timeline as a picture"), TL_TAKES_TRACE | TL_TAKES_RANGE | TL_TAKES_TASKS, tl_command_render },
    { "links", N_("Messages between tasks or ranks"), LIST | TL_TAKES_RANGE | TL_TAKES_TASKS, tl_command_links },
    { "flows", N_("Who passes what to whom, and how long that takes"), LIST | TL_TAKES_RANGE | TL_TAKES_TASKS,
      tl_command_flows },
    { "chain", N_("The latency of pipelines from end to end, and why the worst was so long"), LIST | TL_TAKES_RANGE,
      tl_command_chain },
    { "timing", N_("Response and execution times, periods and jitter; durations of interrupts and regions"),
      LIST | TL_TAKES_RANGE | TL_TAKES_TASKS, tl_command_timing },
    { "why", N_("Where the time of a job or a wait went, and who held it up"), LIST | TL_TAKES_ONE_TASK,
      tl_command_why },
    { "findings", N_("Inversions, deadlocks, starvation, leaks and losses"), LIST | TL_TAKES_RANGE,
      tl_command_findings },
    { "check", N_("Hold a trace against timing rules"), LIST | TL_TAKES_RANGE, tl_command_check },
    { "rules", N_("Write a first rules file from a good trace"), TL_TAKES_TRACE, tl_command_rules },
    { "compare", N_("What changed between two runs"), LIST | TL_TAKES_RANGE | TL_TAKES_SECOND_FILE,
      tl_command_compare },
    { "report", N_("One page for a review, with verdicts, timing and pictures"), REPORT | TL_TAKES_RANGE,
      tl_command_report },
    { "export", N_("The trace, or a range of it, in its own or another tool’s format"), TL_TAKES_TRACE | TL_TAKES_RANGE,
      tl_command_export },
    { "ports", N_("Serial ports, with their USB names"), TL_TAKES_JSON | TL_TAKES_CSV, tl_command_ports },
    { "capture", N_("Record a board until Ctrl+C"), TL_TAKES_INPUT_OPTIONS, tl_command_capture },
    { "snapshot", N_("Copy the recorder’s buffer out of a target, through a debug server"), TL_TAKES_JSON,
      tl_command_snapshot },
    { "replay", N_("Play a trace as a virtual board on a new pseudo-terminal"), TL_TAKES_TRACE, tl_command_replay },
    { "cache", N_("Show, clear, limit or turn off the cache of large traces"), TL_TAKES_JSON, tl_command_cache },
};

static void print_help(FILE *out)
{
    fprintf(out, "%s\n\n", _("Usage: tracelane-cli COMMAND [FILE] [OPTION…]"));
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  %-10s %s\n", commands[i].name, _(commands[i].summary));
    fprintf(out, "\n%s\n",
            _("“tracelane-cli COMMAND --help” lists a command’s options. FILE may be - for standard input."));
}

int main(int argc, char **argv)
{
    tl_installation_set_up_locale();
    setlocale(LC_NUMERIC, "C");
    if (!g_get_charset(NULL)) /* all output is UTF-8, and GLib would write --help with question marks */
        setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    if (argc < 2) {
        print_help(stderr);
        return TL_EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
        return TL_EXIT_DONE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("tracelane-cli " TL_VERSION);
        return TL_EXIT_DONE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0) {
            g_autofree char *name = g_strconcat("tracelane-cli ", argv[1], NULL);
            g_set_prgname(name);
            return tl_command_run(&commands[i], argv + 1);
        }
    }
    tl_print_notice(_("“%s” is not a command. See “tracelane-cli --help”."), argv[1]);
    return TL_EXIT_USAGE;
}

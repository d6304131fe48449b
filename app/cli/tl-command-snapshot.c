/* The command "snapshot". */
#include "tl-command.h"

#include "tl-inputs.h"
#include "tl-probe-snapshot.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum {
    POLL_MS = 20,
};

typedef struct {
    TlProbeSnapshot snapshot;
    GError *failure;
    int is_done;
} Job;

static void show_progress(const char *step, double fraction, void *data G_GNUC_UNUSED)
{
    if (fraction < 0)
        fprintf(stderr, "\r%s\033[K", step);
    else
        fprintf(stderr, "\r%s: %.0f%%\033[K", step, 100 * fraction);
}

static void *work(void *data)
{
    Job *job = data;
    tl_probe_snapshot_take(&job->snapshot, &job->failure);
    g_atomic_int_set(&job->is_done, TRUE);
    return NULL;
}

/* Ctrl+C must not end the program while the target is halted, so it only cancels. */
static bool run(Job *job, GError **error)
{
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    job->snapshot.cancellable = cancellable;
    job->snapshot.progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    tl_hold_interrupts();
    GThread *thread = g_thread_new("snapshot", work, job);
    while (!g_atomic_int_get(&job->is_done))
        if (tl_wait_for_interrupt(POLL_MS))
            g_cancellable_cancel(cancellable);
    g_thread_join(thread);
    if (job->snapshot.progress != NULL)
        show_progress("", -1, NULL);

    g_autoptr(GError) failure = job->failure;
    if (g_error_matches(failure, TL_PROBE_ERROR, TL_PROBE_ERROR_INVALID))
        return tl_usage_error(error, "%s", failure->message);
    if (failure == NULL)
        return true;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static void write_json(TlOutput *output, const TlProbeSnapshot *snapshot, const char *name)
{
    static const char *const states[] = { [TL_TARGET_UNTOUCHED] = "unknown",
                                          [TL_TARGET_RUNNING] = "running",
                                          [TL_TARGET_HALTED] = "halted",
                                          [TL_TARGET_UNKNOWN] = "unknown" };
    g_autofree char *address = g_strdup_printf("0x%08" PRIx64, snapshot->buffer_address);
    tl_output_begin_document(output);
    tl_json_add_string(&output->json, "file", name);
    tl_json_add_string(&output->json, "format", snapshot->format);
    tl_json_add_string(&output->json, "address", address);
    tl_json_add_int(&output->json, "bytes", (int64_t)snapshot->size);
    tl_json_add_int(&output->json, "events", (int64_t)snapshot->n_events);
    tl_json_add_string(&output->json, "target", states[snapshot->target]);
    tl_output_end_document(output);
}

static void write_result(TlOutput *output, const TlProbeSnapshot *snapshot)
{
    g_autofree char *name = g_filename_display_name(snapshot->output_path);
    const char *warning = tl_probe_snapshot_get_warning(snapshot);
    if (warning != NULL)
        tl_print_notice("%s", warning);
    if (output->style == TL_STYLE_JSON) {
        write_json(output, snapshot, name);
        return;
    }
    g_autofree char *size = g_format_size(snapshot->size);
    g_autofree char *text = g_strdup_printf(_("Saved “%s”: %s, %s from 0x%08lx."), name, _(snapshot->title), size,
                                            (unsigned long)snapshot->buffer_address);
    tl_output_say(output, text);
    if (snapshot->target != TL_TARGET_UNKNOWN)
        tl_output_say(output,
                      snapshot->target == TL_TARGET_RUNNING ? _("The target is running.") : _("The target is halted."));
}

bool tl_command_snapshot(TlCommand *command, GError **error)
{
    g_autofree char *gdb = NULL, *openocd = NULL, *elf = NULL, *memory = NULL, *path = NULL;
    gboolean stays_halted = FALSE;
    const GOptionEntry entries[] = {
        { "openocd", 0, 0, G_OPTION_ARG_STRING, &openocd, N_("Read through OpenOCD’s Tcl port"), N_("HOST:PORT") },
        { "gdb", 0, 0, G_OPTION_ARG_STRING, &gdb, N_("Read through a GDB server"), N_("HOST:PORT") },
        { "elf", 0, 0, G_OPTION_ARG_FILENAME, &elf, N_("Find the buffer by this program’s symbols"), N_("FILE") },
        { "memory", 0, 0, G_OPTION_ARG_STRING, &memory, N_("Search this range for the buffer"), N_("ADDR+SIZE") },
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &path, N_("Write to this file"), N_("FILE") },
        { "stay-halted", 0, 0, G_OPTION_ARG_NONE, &stays_halted, N_("Do not resume the target afterwards"), NULL },
        { NULL },
    };
    if (!tl_command_parse(command, entries, error))
        return false;
    if ((gdb == NULL) == (openocd == NULL))
        return tl_usage_error(error, _("Name one debug server, with --openocd or --gdb."));
    if ((elf == NULL) == (memory == NULL))
        return tl_usage_error(error, _("Say where the buffer is, with either --elf or --memory."));
    if (path == NULL || g_str_equal(path, "-"))
        return tl_usage_error(error, _("Name a file for the snapshot with -o."));
    g_autoptr(TlInputs) inputs = elf != NULL ? tl_inputs_new_for_path(TL_INPUT_PROGRAM, elf) : NULL;
    if (!tl_command_check_output(command, path, error))
        return false;

    Job job = { { gdb != NULL ? TL_SERVER_GDB : TL_SERVER_OPENOCD, gdb != NULL ? gdb : openocd, elf, memory,
                  stays_halted, path } };
    if (!run(&job, error))
        return false;
    write_result(&command->output, &job.snapshot);
    return true;
}

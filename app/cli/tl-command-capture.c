/* The command "capture". */
#include "tl-command.h"

#include "tl-capture.h"
#include "tl-gaps.h"
#include "tl-inhibitor.h"
#include "tl-night.h"
#include "tl-probe-snapshot.h"
#include "tl-registry.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    TICK_MS = 50,
    PATIENCE_US = 5000000, /* with a reader of standard output that takes nothing, once recording has ended */
    INTERRUPTED_PATIENCE_US = 1000000,
};

typedef struct {
    TlCommand *command;
    GPtrArray *addresses; /* what was given for each transport of the list, or NULL */
    char *path, *flow, *dtr, *rts, *duration, *recorder, *memory, *channel;
    gboolean only_listens, replaces;
    TlConnectionSettings settings;
    int64_t duration_ns;
    TlNight night;

    char *scratch; /* for standard output: the folder of the file that it is copied from */
    uint64_t n_copied;
    bool keeps_scratch;
    TlCapture *capture;
    TlDiagnosis diagnosis;
    uint64_t n_quiet_bytes; /* when that last changed */
    size_t n_told_recordings;
} Session;

static void session_clear(Session *self)
{
    bool removes_scratch = self->scratch != NULL && !self->keeps_scratch;
    for (size_t recording = 0;
         removes_scratch && self->capture != NULL && recording < tl_capture_get_n_recordings(self->capture);
         recording++) {
        g_autofree char *path = tl_capture_dup_path(self->capture, recording);
        tl_capture_file_delete(path);
    }
    if (removes_scratch)
        g_rmdir(self->scratch);
    g_clear_pointer(&self->capture, tl_capture_unref);
    tl_night_clear(&self->night);
    g_ptr_array_unref(self->addresses);
    char *texts[] = { self->path,     self->flow,   self->dtr,     self->rts,    self->duration,
                      self->recorder, self->memory, self->channel, self->scratch };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

static bool parse_line_level(const char *text, bool *is_low)
{
    *is_low = g_strcmp0(text, "off") == 0;
    return text == NULL || *is_low || strcmp(text, "on") == 0;
}

/* Returns: (transfer full): a flag for each transport, and then @others. */
static GOptionEntry *dup_entries(Session *self, const GOptionEntry *others, size_t n_others)
{
    const TlTransport *const *transports = tl_transport_list();
    for (size_t i = 0; transports[i] != NULL; i++)
        g_ptr_array_add(self->addresses, NULL);
    GOptionEntry *entries = g_new(GOptionEntry, self->addresses->len + n_others);
    for (size_t i = 0; transports[i] != NULL; i++)
        entries[i] = (GOptionEntry){ transports[i]->name, .arg = G_OPTION_ARG_FILENAME, &self->addresses->pdata[i],
                                     transports[i]->description, transports[i]->placeholder };
    memcpy(entries + self->addresses->len, others, n_others * sizeof *others);
    return entries;
}

static bool choose_transport(Session *self, GError **error)
{
    g_autoptr(GString) flags = g_string_new(NULL);
    size_t n_given = 0;
    for (size_t i = 0; i < self->addresses->len; i++) {
        const TlTransport *transport = tl_transport_list()[i];
        g_string_append_printf(flags, "%s--%s %s", i > 0 ? ", " : "", transport->name, _(transport->placeholder));
        if (self->addresses->pdata[i] != NULL) {
            self->settings.transport = transport;
            self->settings.address = self->addresses->pdata[i];
            n_given++;
        }
    }
    return n_given == 1 || tl_usage_error(error, _("Say where the board is, with one of these: %s."), flags->str);
}

static bool check_rtt(Session *self, GError **error)
{
    const TlTransport *transport = self->settings.transport;
    if (self->channel != NULL && !transport->is_rtt)
        return tl_usage_error(error, _("--%s does not go with --%s."), "channel", transport->name);
    if (self->memory != NULL && !transport->needs_location)
        return tl_usage_error(error, _("--%s does not go with --%s."), "memory", transport->name);
    if (transport->needs_location && self->memory == NULL && tl_options_get(self->command->options, "elf") == NULL)
        return tl_usage_error(error,
                              _("To find RTT’s control block, give the firmware’s ELF file with --elf, or the RAM to "
                                "search with --memory ADDR+SIZE."));
    uint64_t start, size;
    g_autoptr(GError) failure = NULL;
    if (self->memory != NULL && !tl_memory_range_parse(self->memory, &start, &size, &failure))
        return tl_usage_error(error, "%s", failure->message);
    self->settings.memory = self->memory;
    self->settings.channel = self->channel;
    return true;
}

static bool check_request(Session *self, GError **error)
{
    if (!choose_transport(self, error) || !check_rtt(self, error))
        return false;
    if (self->path == NULL)
        return tl_usage_error(error, _("Name the capture file with -o."));
    if (self->settings.baud < 1 || self->settings.baud > TL_MAX_BAUD)
        return tl_usage_error(error, _("The baud rate must be from 1 to %d."), TL_MAX_BAUD);
    if (self->flow != NULL && !tl_flow_control_from_name(self->flow, &self->settings.flow))
        return tl_usage_error(error, _("The flow control is none, rts-cts or xon-xoff."));
    if (!parse_line_level(self->dtr, &self->settings.lowers_dtr) ||
        !parse_line_level(self->rts, &self->settings.lowers_rts))
        return tl_usage_error(error, _("--dtr and --rts are on or off."));
    if (self->duration != NULL && !tl_duration_parse(self->duration, &self->duration_ns))
        return tl_usage_error(error, _("“%s” is not a duration such as 10s, 5min or 12h."), self->duration);
    const TlRecorder *recorder = tl_registry_find_recorder(self->recorder);
    g_autofree char *recorders = tl_registry_dup_recorder_names(NULL, ", ");
    if (self->recorder != NULL && recorder == NULL)
        return tl_usage_error(error, _("The recorder is one of these: %s."), recorders);
    self->settings.recorder = recorder != NULL ? recorder->name : NULL;
    self->settings.only_listens = self->only_listens;
    return tl_night_make_plan(&self->night, strcmp(self->path, "-") == 0, error);
}

static bool start(Session *self, GError **error)
{
    g_autofree char *path = g_strdup(self->path);
    if (strcmp(path, "-") == 0) {
        if ((self->scratch = g_dir_make_tmp("tracelane-XXXXXX", error)) == NULL)
            return false;
        g_free(path);
        path = g_build_filename(self->scratch, "capture", NULL);
    }
    self->capture = tl_capture_start(&self->settings, path, self->replaces ? TL_IF_EXISTS_REPLACE : TL_IF_EXISTS_FAIL,
                                     &self->night.plan, self->command->options);
    return true;
}

static void tell_account(const Session *self, const TlAccount *account)
{
    const TlCounts *counts = &account->counts;
    g_autofree char *first = g_filename_display_name(self->scratch != NULL ? "-" : account->first_path);
    g_autofree char *last = g_filename_display_name(account->last_path);
    unsigned long n_events = counts->n_events;
    unsigned long n_lost = counts->n_lost_events;
    TlTimeText length = tl_duration_format(tl_range_length(counts->range));
    tl_print_warnings(
        &(TlSnapshot){ .warnings = (TlWarning *)counts->warnings->data, .n_warnings = counts->warnings->len });
    GStatBuf status;
    if (counts->refusal != NULL && g_stat(account->last_path, &status) == 0 && status.st_size == 0)
        tl_print_notice(_("warning: Nothing was received, so “%s” is empty."), first);
    else if (counts->refusal != NULL)
        tl_print_notice(_("warning: The bytes are kept in “%s”, but cannot be read as a trace: %s"), first,
                        counts->refusal->message);
    else if (!counts->counts_losses && account->first_path != account->last_path)
        tl_print_notice(ngettext("%lu event over %s went to the files from “%s” to “%s”.",
                                 "%lu events over %s went to the files from “%s” to “%s”.", n_events),
                        n_events, length.text, first, last);
    else if (!counts->counts_losses)
        tl_print_notice(ngettext("“%s” holds %lu event over %s.", "“%s” holds %lu events over %s.", n_events), first,
                        n_events, length.text);
    else if (account->first_path != account->last_path)
        tl_print_notice(ngettext("%lu event over %s, with %lu lost, went to the files from “%s” to “%s”.",
                                 "%lu events over %s, with %lu lost, went to the files from “%s” to “%s”.", n_events),
                        n_events, length.text, n_lost, first, last);
    else
        tl_print_notice(ngettext("“%s” holds %lu event over %s, with %lu lost.",
                                 "“%s” holds %lu events over %s, with %lu lost.", n_events),
                        first, n_events, length.text, n_lost);
    if (self->scratch != NULL && (account->silence != NULL || account->has_slept) && !account->is_marked)
        tl_print_notice(_("warning: Standard output cannot mark that gap, so a check of it may pass. To keep such "
                          "marks, record to a file."));
}

static void tell_ended_recordings(Session *self, bool has_ended)
{
    g_autoptr(GError) failure = tl_capture_dup_error(self->capture);
    bool is_last_kept = has_ended && !tl_capture_error_is_loss(failure);
    size_t n_recordings = tl_capture_get_n_recordings(self->capture);
    for (; self->n_told_recordings + !is_last_kept < n_recordings; self->n_told_recordings++) {
        const TlAccount *account = tl_capture_get_account(self->capture, self->n_told_recordings);
        if (account == NULL) /* it follows its last cut */
            return;
        tl_clear_status_line();
        tell_account(self, account);
        if (self->n_told_recordings + 1 < n_recordings)
            tl_print_notice(_("The board began a recording with another clock or kernel, which goes to a new file."));
    }
}

/* The recordings, end to end, are the board's stream; so copying goes by its bytes, wherever a split has moved them.
 * Takes at most a tick: a pipe that polls as writable takes PIPE_BUF bytes without blocking. */
static void copy_to_output(Session *self)
{
    TlOutput *output = &self->command->output;
    int64_t deadline_us = g_get_monotonic_time() + TICK_MS * G_TIME_SPAN_MILLISECOND;
    uint8_t buffer[PIPE_BUF];
    while (output->error == 0) {
        int left_ms = (int)((deadline_us - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND);
        size_t size = tl_capture_read_bytes(self->capture, self->n_copied, buffer, sizeof buffer);
        if (left_ms <= 0 || size == 0 || poll(&(struct pollfd){ STDOUT_FILENO, POLLOUT, 0 }, 1, left_ms) <= 0)
            return;
        ssize_t n_written = write(STDOUT_FILENO, buffer, size);
        if (n_written >= 0)
            self->n_copied += n_written;
        else if (errno != EINTR && errno != EAGAIN)
            output->error = errno;
    }
    tl_capture_stop(self->capture);
}

/* Once recording has ended, goes on for as long as the reader does, or until a further interrupt. */
static void finish_output(Session *self, uint64_t n_bytes, int64_t patience_us)
{
    const TlOutput *output = &self->command->output;
    int64_t progress_us = g_get_monotonic_time();
    while (self->n_copied < n_bytes && output->error == 0 && g_get_monotonic_time() - progress_us < patience_us &&
           !tl_wait_for_interrupt(0)) {
        uint64_t n_before = self->n_copied;
        copy_to_output(self);
        if (self->n_copied > n_before)
            progress_us = g_get_monotonic_time();
    }
    self->keeps_scratch = self->n_copied < n_bytes && output->error != EPIPE;
}

static bool is_waiting_for_rtt(TlDiagnosis diagnosis)
{
    return diagnosis == TL_DIAGNOSIS_NO_CONTROL_BLOCK || diagnosis == TL_DIAGNOSIS_NO_CHANNEL;
}

static void show_status(Session *self, const TlCaptureStatus *status)
{
    if (status->diagnosis != self->diagnosis && !status->is_ending) {
        tl_clear_status_line();
        if (self->diagnosis == TL_DIAGNOSIS_UNPLUGGED && !is_waiting_for_rtt(status->diagnosis))
            tl_print_notice(_("The board is back."));
        if (is_waiting_for_rtt(self->diagnosis) && status->diagnosis == TL_DIAGNOSIS_NONE)
            tl_print_notice(_("The RTT channel is there now."));
        if (self->diagnosis == TL_DIAGNOSIS_FALLEN_SILENT && status->n_bytes > self->n_quiet_bytes)
            tl_print_notice(_("The board is sending again."));
        self->n_quiet_bytes = status->n_bytes;
        if (status->diagnosis != TL_DIAGNOSIS_NONE)
            tl_print_notice("%s. %s", tl_diagnosis_get_title(status->diagnosis), status->advice);
        if (status->unanswered != NULL) {
            g_autofree char *others = tl_registry_dup_recorder_names(status->unanswered, "|");
            tl_print_notice(
                _("The start command of %s brought no answer. If the board runs another recorder, give --recorder %s."),
                status->unanswered->title, others);
        }
    }
    self->diagnosis = status->diagnosis;
    if (isatty(STDERR_FILENO) && !status->has_ended) {
        g_autofree char *text = tl_capture_status_dup_text(status);
        fprintf(stderr, "\r%s\033[K", text);
    }
}

static void watch(Session *self)
{
    int64_t start_us = g_get_monotonic_time();
    bool is_interrupted = false;
    TlCaptureStatus status = { 0 };
    while (!status.has_ended) {
        bool is_behind = self->scratch != NULL && self->command->output.error == 0 && self->n_copied < status.n_bytes;
        is_interrupted |= tl_wait_for_interrupt(is_behind ? 0 : TICK_MS);
        if (is_interrupted ||
            (self->duration != NULL && (g_get_monotonic_time() - start_us) * 1000 >= self->duration_ns))
            tl_capture_stop(self->capture);
        status = tl_capture_get_status(self->capture);
        tl_night_tell_news(&self->night, self->capture, &status);
        tell_ended_recordings(self, status.has_ended);
        show_status(self, &status);
        if (self->scratch != NULL)
            copy_to_output(self);
    }
    self->command->outcome = tl_night_conclude(&self->night, self->capture, &status);
    if (self->scratch != NULL)
        finish_output(self, status.n_bytes, is_interrupted ? INTERRUPTED_PATIENCE_US : PATIENCE_US);
}

bool tl_command_capture(TlCommand *command, GError **error)
{
    g_auto(Session) self = { command, g_ptr_array_new_with_free_func(g_free), .settings.baud = TL_DEFAULT_BAUD };
    g_autofree char *recorders = tl_registry_dup_recorder_names(NULL, "|");
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, &self.path, N_("The capture file"), N_("OUT") },
        { "force", 0, 0, G_OPTION_ARG_NONE, &self.replaces, N_("Replace the file if it exists"), NULL },
        { "duration", 0, 0, G_OPTION_ARG_FILENAME, &self.duration, N_("Stop after this long, not only on Ctrl+C"),
          N_("DURATION") },
        { "baud", 0, 0, G_OPTION_ARG_INT, &self.settings.baud, N_("115200 by default"), N_("N") },
        { "flow", 0, 0, G_OPTION_ARG_STRING, &self.flow,
          N_("Flow control: none (the default), rts-cts, or xon-xoff for text"), N_("NAME") },
        { "dtr", 0, 0, G_OPTION_ARG_STRING, &self.dtr, N_("The DTR line; on by default"), "on|off" },
        { "rts", 0, 0, G_OPTION_ARG_STRING, &self.rts, N_("The RTS line; on by default"), "on|off" },
        { "memory", 0, 0, G_OPTION_ARG_STRING, &self.memory,
          N_("Search this RAM for RTT’s control block, in place of --elf"), N_("ADDR+SIZE") },
        { "channel", 0, 0, G_OPTION_ARG_STRING, &self.channel, N_("The RTT channel, if not the recorder’s usual one"),
          N_("NAME") },
        { "recorder", 0, 0, G_OPTION_ARG_STRING, &self.recorder, N_("Whose commands start a silent board"), recorders },
        { "listen-only", 0, 0, G_OPTION_ARG_NONE, &self.only_listens, N_("Send nothing to the board"), NULL },
        { NULL },
    };
    g_autofree GOptionEntry *own_entries = dup_entries(&self, entries, G_N_ELEMENTS(entries));
    g_autofree GOptionEntry *all_entries = tl_night_dup_entries(&self.night, own_entries);
    if (!tl_command_parse(command, all_entries, error) || !check_request(&self, error))
        return false;
    g_autofree char *gaps_path = g_strconcat(self.path, TL_GAPS_SUFFIX, NULL);
    if (!tl_command_check_output(command, self.path, error) || !tl_command_check_output(command, gaps_path, error))
        return false;
    tl_hold_interrupts();
    if (!start(&self, error))
        return false;
    g_autoptr(TlInhibitor) inhibitor = tl_inhibitor_new(_("A board is being recorded."));
    watch(&self);

    g_autoptr(GError) failure = tl_capture_dup_error(self.capture);
    if (self.keeps_scratch) {
        g_autofree char *name = g_filename_display_name(self.scratch);
        if (failure != NULL)
            tl_print_notice("%s", failure->message);
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                    ngettext("Standard output took only the first %lu byte. The whole capture is kept in “%s”.",
                             "Standard output took only the first %lu bytes. The whole capture is kept in “%s”.",
                             self.n_copied),
                    (unsigned long)self.n_copied, name);
        return false;
    }
    if (failure != NULL && !g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CLOSED)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (failure != NULL)
        tl_print_notice("%s", failure->message);
    return true;
}

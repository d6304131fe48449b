#include "tl-ez-run.h"

#include <glib/gi18n.h>

static void add_flow(const TlEzMessage *message, void *data)
{
    TlEzRun *self = data;
    tl_builder_add_flow(self->builder, message->from->task, message->send_ns, message->to->task, message->receive_ns,
                        message->tag, message->bytes);
}

static void begin(TlEzRun *self, TlDecoding *decoding)
{
    *self = (TlEzRun){
        .decoding = decoding,
        .builder = decoding->builder,
        .processes = g_ptr_array_new_with_free_func((GDestroyNotify)tl_ez_process_free),
        .threads = g_ptr_array_new_with_free_func((GDestroyNotify)tl_ez_thread_free),
        .messages = tl_ez_messages_new(add_flow, self),
        .clocks = tl_ez_clocks_new(),
        .cpus = g_ptr_array_new_with_free_func(g_free),
    };
}

static void clear(TlEzRun *self)
{
    g_ptr_array_unref(self->processes);
    g_ptr_array_unref(self->threads);
    g_ptr_array_unref(self->cpus);
    tl_ez_messages_free(self->messages);
    tl_ez_clocks_free(self->clocks);
    g_free(self->clock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlEzRun, clear)

TlEzProcess *tl_ez_run_add_process(TlEzRun *self, const char *name)
{
    TlEzProcess *process = tl_ez_process_new(self->processes->len, name, &self->collectives);
    g_ptr_array_add(self->processes, process);
    return process;
}

TlEzThread *tl_ez_run_add_thread(TlEzRun *self, TlEzProcess *process, const char *name, const char *id)
{
    TlEzThread *thread = tl_ez_thread_new(self->builder, process, name, id);
    g_ptr_array_add(self->threads, thread);
    return thread;
}

void tl_ez_run_remark_on_cpus(TlEzRun *self, const char *remark)
{
    tl_builder_set_property(self->builder, "cpus", _("CPU lanes"), remark);
}

TlEzCpu *tl_ez_run_get_cpu(TlEzRun *self, uint32_t number)
{
    if (self->cpus->len == 0)
        tl_ez_run_remark_on_cpus(self, _("Sampled: a thread is shown on the CPU where it was last seen."));
    if (number >= self->cpus->len)
        g_ptr_array_set_size(self->cpus, (int)number + 1);
    if (self->cpus->pdata[number] == NULL) {
        TlEzCpu cpu = { .entity = tl_builder_get_cpu(self->builder, number) };
        self->cpus->pdata[number] = g_memdup2(&cpu, sizeof cpu);
    }
    return self->cpus->pdata[number];
}

int64_t tl_ez_run_get_shift(const TlEzRun *self, const TlEzProcess *process)
{
    bool is_shifted = self->shifts_ns != NULL && process->index < self->shifts_ns->len;
    return is_shifted ? g_array_index(self->shifts_ns, int64_t, process->index) : 0;
}

void tl_ez_run_note_call(TlEzRun *self, const char *name)
{
    self->uses_openmp |= strcmp(name, "OpenMP Parallel") == 0 || strcmp(name, "OpenMP critical") == 0;
    self->has_openmp_barrier |= g_str_has_prefix(name, "OpenMP ") && strstr(name, "barrier") != NULL;
}

/* Every OpenMP parallel region ends in a barrier. A trace without any was built without eztrace_cc, and lacks all
 * waits. */
static void doubt_waits(TlEzRun *self)
{
    if (self->uses_openmp && !self->has_openmp_barrier)
        tl_builder_doubt(
            self->builder, TL_DOUBT_WAITS, TL_NOWHERE,
            _("OpenMP’s waits are not recorded, so a thread that waits seems to run, and no load is known. "
              "Build the program with eztrace_cc."));
}

static void review_message(const TlEzMessage *message, void *data)
{
    TlEzRun *self = data;
    self->n_backward += message->receive_ns < message->send_ns;
    self->n_guessed += message->is_guess;
    tl_ez_clocks_note_message(self->clocks, message);
}

static bool read_once(TlEzRun *self, TlEzReadFunc read, const void *data, GError **error)
{
    bool is_read = read(self, data, error);
    for (size_t i = 0; i < self->threads->len; i++)
        tl_ez_thread_abandon(self->threads->pdata[i], tl_builder_get_range(self->builder).end_ns);
    tl_ez_messages_finish(self->messages, review_message);
    tl_builder_warn_times(self->builder, TL_NOWHERE, self->n_guessed,
                          _("The trace does not say who answered a receive from any source; the sender is a guess."));
    doubt_waits(self);
    if (self->clock != NULL)
        tl_builder_set_property(self->builder, "clock", _("Clock"), self->clock);
    return is_read;
}

/* Clocks */

static void remark_on_raw_clocks(TlEzRun *self)
{
    if (self->n_backward > 0)
        tl_builder_warn_times(self->builder, TL_NOWHERE, self->n_backward,
                              _("A message arrives before it was sent: the clocks of the processes disagree."));
    else if (tl_ez_clocks_disagree(self->clocks))
        tl_builder_warn(self->builder, TL_NOWHERE,
                        _("The clocks of the processes disagree, as their collective calls show."));
    else
        return;
    tl_builder_offer(self->builder, "align-clocks", _("Each process can be shifted so that the clocks agree."), "");
}

static void add_to_clock(TlEzRun *self, const char *sentence)
{
    g_autofree char *clock = g_strjoin(" ", self->clock, sentence, NULL);
    tl_builder_set_property(self->builder, "clock", _("Clock"), clock);
}

static void remark_on_aligned_clocks(TlEzRun *self, bool was_asked)
{
    tl_builder_warn_times(self->builder, TL_NOWHERE, self->n_backward,
                          _("A message still arrives before it was sent: no shift makes the clocks agree."));
    int64_t most_ns = 0;
    const char *name = "";
    for (size_t i = 0; i < self->processes->len; i++) {
        const TlEzProcess *process = self->processes->pdata[i];
        if (tl_ez_run_get_shift(self, process) > most_ns) {
            most_ns = tl_ez_run_get_shift(self, process);
            name = tl_builder_get_entity(self->builder, process->entity)->name;
        }
    }
    if (most_ns == 0) {
        add_to_clock(self, _("No process had to be shifted."));
        return;
    }

    g_autofree char *method =
        g_strdup_printf(tl_ez_clocks_have_barrier(self->clocks)
                            ? _("Processes are shifted by up to %s, going by their first barrier and their messages.")
                            : _("Processes are shifted by up to %s, going by their messages."),
                        tl_duration_format(most_ns).text);
    add_to_clock(self, method);
    g_autofree char *note = g_strdup_printf(_("The processes’ clocks are aligned: that of %s was %s behind."), name,
                                            tl_duration_format(most_ns).text);
    g_autofree char *warning = g_strdup_printf(_("%s For the recorded times, give --raw-clocks."), note);
    tl_builder_offer(self->builder, "raw-clocks", note, "");
    tl_builder_warn_times(self->builder, TL_NOWHERE, !was_asked, warning);
}

/* Takes the builder back to the notes that it had in @before. */
static void rewind_builder(TlBuilder *builder, const TlSnapshot *before)
{
    g_autoptr(TlSnapshot) unshifted = tl_builder_snapshot(builder);
    g_autofree char *key = tl_event_log_dup_old_key(&unshifted->events);
    tl_builder_reset(builder);
    tl_builder_set_unshifted_key(builder, key);
    tl_builder_set_format(builder, before->format);
    for (size_t i = 0; i < before->n_offers; i++)
        tl_builder_offer(builder, before->offers[i].option, before->offers[i].message, before->offers[i].value);
    for (size_t i = 0; i < before->n_warnings; i++) {
        const TlWarning *warning = &before->warnings[i];
        uint64_t count = warning->count;
        for (TlDoubt doubt = 0; doubt < TL_N_DOUBTS && count > 0; doubt++) {
            if (g_strcmp0(before->doubts[doubt], warning->message) == 0) {
                tl_builder_doubt(builder, doubt, warning->first, warning->message);
                count--;
            }
        }
        tl_builder_warn_times(builder, warning->first, count, warning->message);
    }
}

bool tl_ez_run_decode(TlDecoding *decoding, TlEzReadFunc read, const void *data, GError **error)
{
    bool was_asked = tl_options_get(decoding->options, "align-clocks") != NULL;
    bool keeps_raw = tl_options_get(decoding->options, "raw-clocks") != NULL;
    g_autoptr(TlSnapshot) before = tl_builder_snapshot(decoding->builder);
    g_auto(TlEzRun) run;
    begin(&run, decoding);
    bool is_read = read_once(&run, read, data, error);
    if (!is_read || keeps_raw || !(was_asked || tl_ez_clocks_disagree(run.clocks))) {
        remark_on_raw_clocks(&run);
        return is_read;
    }

    g_autoptr(GArray) shifts_ns = tl_ez_clocks_solve(run.clocks, run.processes->len, was_asked);
    clear(&run);
    rewind_builder(decoding->builder, before);
    begin(&run, decoding);
    run.shifts_ns = shifts_ns;
    is_read = read_once(&run, read, data, error);
    remark_on_aligned_clocks(&run, was_asked);
    return is_read;
}

#include "tl-ez-run.h"

#include <glib/gi18n.h>

static void begin(TlEzRun *self, TlDecoding *decoding)
{
    *self = (TlEzRun){
        .decoding = decoding,
        .builder = decoding->builder,
        .processes = g_ptr_array_new_with_free_func((GDestroyNotify)tl_ez_process_free),
        .threads = g_ptr_array_new_with_free_func((GDestroyNotify)tl_ez_thread_free),
        .messages = tl_ez_messages_new(),
        .cpus = g_ptr_array_new_with_free_func(g_free),
    };
}

static void clear(TlEzRun *self)
{
    g_ptr_array_unref(self->processes);
    g_ptr_array_unref(self->threads);
    g_ptr_array_unref(self->cpus);
    tl_ez_messages_free(self->messages);
    g_free(self->clock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlEzRun, clear)

TlEzProcess *tl_ez_run_add_process(TlEzRun *self, const char *name)
{
    TlEzProcess *process = tl_ez_process_new(self->processes->len, name);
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

void tl_ez_run_note_barrier(TlEzRun *self, const TlEzThread *thread, int64_t time_ns)
{
    if (self->clocks != NULL)
        tl_ez_clocks_note_barrier(self->clocks, thread->process->index, time_ns);
}

static void note_message(const TlEzMessage *message, void *clocks)
{
    tl_ez_clocks_note_message(clocks, message->from->process->index, message->send_ns, message->to->process->index,
                              message->receive_ns);
}

/* Each of two readings is half of the work. */
typedef struct {
    TlDecoding decoding;
    TlDecoding *whole;
    double start;
} Half;

static void report_half(TlDecoding *decoding, double fraction)
{
    Half *half = decoding->progress_data;
    if (half->whole->progress != NULL)
        half->whole->progress(half->whole, fraction < 0 ? fraction : half->start + fraction / 2);
}

static TlDecoding *begin_half(Half *half, TlDecoding *whole, TlBuilder *builder, double start)
{
    *half = (Half){ *whole, whole, start };
    half->decoding.builder = builder;
    half->decoding.progress = report_half;
    half->decoding.progress_data = half;
    return &half->decoding;
}

/* Returns: (transfer full): the shifts, or NULL with @error set. */
static GArray *measure(TlDecoding *decoding, TlEzClocks *clocks, TlEzReadFunc read, const void *data, GError **error)
{
    g_autoptr(TlBuilder) scratch = tl_builder_new();
    Half half;
    g_auto(TlEzRun) run;
    begin(&run, begin_half(&half, decoding, scratch, 0));
    run.clocks = clocks;
    if (!read(&run, data, error))
        return NULL;
    tl_ez_messages_match(run.messages, note_message, clocks);
    return tl_ez_clocks_solve(clocks, run.processes->len);
}

static void add_link(const TlEzMessage *message, void *data)
{
    TlEzRun *self = data;
    self->n_backward += message->receive_ns < message->send_ns;
    self->n_guessed += message->is_guess;
    tl_builder_add_link(self->builder, message->from->task, message->send_ns, message->to->task, message->receive_ns,
                        message->tag, message->bytes);
}

static void add_links(TlEzRun *self)
{
    tl_ez_messages_match(self->messages, add_link, self);
    tl_builder_warn_times(self->builder, TL_NOWHERE, self->n_guessed,
                          _("The trace does not say who answered a receive from any source; the sender is a guess."));
    if (self->shifts_ns != NULL) {
        tl_builder_warn_times(self->builder, TL_NOWHERE, self->n_backward,
                              _("A message still arrives before it was sent: no shift makes the clocks agree."));
    } else if (self->n_backward > 0) {
        tl_builder_warn_times(self->builder, TL_NOWHERE, self->n_backward,
                              _("A message arrives before it was sent: the clocks of the processes disagree."));
        tl_builder_offer(self->builder, "align-clocks", _("Each process can be shifted so that the clocks agree."), "");
    }
}

static char *dup_alignment(const GArray *shifts_ns, const TlEzClocks *clocks)
{
    int64_t most_ns = 0;
    for (size_t i = 0; i < shifts_ns->len; i++)
        most_ns = MAX(most_ns, g_array_index(shifts_ns, int64_t, i));
    if (most_ns == 0)
        return g_strdup(_("No process had to be shifted."));
    if (tl_ez_clocks_have_barrier(clocks))
        return g_strdup_printf(_("Processes are shifted by up to %s, going by their first barrier and their messages."),
                               tl_duration_format(most_ns).text);
    return g_strdup_printf(_("Processes are shifted by up to %s, going by their messages."),
                           tl_duration_format(most_ns).text);
}

static void finish(TlEzRun *self, const TlEzClocks *clocks)
{
    for (size_t i = 0; i < self->threads->len; i++)
        tl_ez_thread_abandon(self->threads->pdata[i], tl_builder_get_range(self->builder).end_ns);
    add_links(self);

    g_autofree char *alignment = self->shifts_ns != NULL ? dup_alignment(self->shifts_ns, clocks) : NULL;
    g_autofree char *clock = g_strjoin(" ", self->clock, alignment, NULL);
    tl_builder_set_property(self->builder, "clock", _("Clock"), clock);
}

bool tl_ez_run_decode(TlDecoding *decoding, TlEzReadFunc read, const void *data, GError **error)
{
    g_autoptr(TlEzClocks) clocks = tl_ez_clocks_new();
    g_autoptr(GArray) shifts_ns = NULL;
    Half half;
    if (tl_options_get(decoding->options, "align-clocks") != NULL) {
        shifts_ns = measure(decoding, clocks, read, data, error);
        if (shifts_ns == NULL)
            return false;
        decoding = begin_half(&half, decoding, decoding->builder, 0.5);
    }

    g_auto(TlEzRun) run;
    begin(&run, decoding);
    run.shifts_ns = shifts_ns;
    bool is_read = read(&run, data, error);
    finish(&run, clocks);
    return is_read;
}

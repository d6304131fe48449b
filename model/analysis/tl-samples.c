#include "tl-samples.h"

#include <glib/gi18n.h>

static const struct {
    const char *key, *label, *definition;
} metrics[TL_N_ALL_METRICS] = {
    [TL_METRIC_RESPONSE] = { "response", N_("Response time"),
                             N_("From being due to finishing the job. A wait for a lock is part of the job.") },
    [TL_METRIC_EXECUTION] = { "execution", N_("Execution time"),
                              N_("The job’s own time on a CPU, without interrupts.") },
    [TL_METRIC_START_DELAY] = { "start_delay", N_("Start delay"), N_("From being due to first running.") },
    [TL_METRIC_PERIOD] = { "period", N_("Period"), N_("From one job’s becoming ready to the next’s.") },
    [TL_METRIC_JITTER] = { "jitter", N_("Jitter"), N_("How far a period lies from the median period, either way.") },
    [TL_METRIC_CPU_WAIT] = { "cpu_wait", N_("Wait outside jobs"),
                             N_("How long the task was ready without a CPU, before its first recorded activation.") },
    [TL_METRIC_DURATION] = { "duration", N_("Duration"), N_("From entry to exit, with nested interrupts.") },
    [TL_METRIC_OWN_DURATION] = { "execution", N_("Own duration"),
                                 N_("From entry to exit, without nested interrupts.") },
    [TL_METRIC_SPACING] = { "spacing", N_("Spacing"), N_("From one entry to the next on the same CPU.") },
    [TL_METRIC_WAKE_DELAY] = { "wake_delay", N_("Delay to task"),
                               N_("From the interrupt’s entry until the task that it woke runs. A trace does not say "
                                  "when the hardware raised it.") },
    [TL_METRIC_CALL_DURATION] = { "duration", N_("Duration"),
                                  N_("From a region’s entry to its exit, with all that it calls and waits for.") },
    [TL_METRIC_SELF_TIME] = { "self", N_("Self time"),
                              N_("A region’s duration without the regions within it, and without the time in which the "
                                 "trace shows it as paused.") },
};

const char *tl_metric_get_key(TlMetric metric)
{
    return metrics[metric].key;
}

const char *tl_metric_get_label(TlMetric metric)
{
    return _(metrics[metric].label);
}

const char *tl_metric_get_definition(TlMetric metric)
{
    return _(metrics[metric].definition);
}

const char *tl_job_doubt_explain(TlJobDoubt doubt)
{
    switch (doubt) {
    case TL_JOB_STATE_UNKNOWN:
        return _("For part of the time the trace does not show what the task did, and a miss may lie there. Record "
                 "from before it starts.");
    case TL_JOB_WAKE_UP_UNKNOWN:
        return _("The trace does not always say when the task became ready. Record the ready events.");
    case TL_JOB_WAIT_UNKNOWN:
        return _("A wait of the task may have been for a lock, and so within a longer job. Record the calls that take "
                 "and give locks, from before it starts.");
    case TL_JOB_DUE_UNKNOWN:
        return _("The scheduler or interrupts were held, and the trace does not say just when the task was due.");
    case TL_JOB_RAN_ON:
        return _("Several activations ran on as one job, and the trace does not say where each ended.");
    case TL_JOB_SURE:
        break;
    }
    return NULL;
}

/* The parts of a job in words. Each case is a whole sentence, so that it can be translated. */
#include "tl-why.h"

#include "tl-waits.h"

#include <glib/gi18n.h>

const char *tl_cause_get_key(TlCause cause)
{
    static const char *const keys[TL_N_CAUSES] = { "own", "preempted", "interrupted", "blocked", "held", "other" };
    return keys[cause];
}

char *tl_part_dup_label(const TlPart *self, const TlSnapshot *snapshot, TlEntityId task)
{
    const char *by = snapshot->entities[self->by].name;
    const char *on = snapshot->entities[self->on].name;
    switch (self->cause) {
    case TL_CAUSE_OWN:
        return g_strdup(_("Own work"));
    case TL_CAUSE_PREEMPTED:
        return self->by == task ? g_strdup(_("Behind its earlier job")) : g_strdup_printf(_("Preempted by %s"), by);
    case TL_CAUSE_INTERRUPTED:
        return self->by == TL_NO_ENTITY ? g_strdup(_("Interrupted")) : g_strdup_printf(_("Interrupted by %s"), by);
    case TL_CAUSE_BLOCKED:
        return self->on == TL_NO_ENTITY   ? g_strdup(_("Blocked"))
               : self->on == task         ? g_strdup(_("Blocked on a notification"))
               : self->by == TL_NO_ENTITY ? g_strdup_printf(_("Blocked on %s"), on)
                                          : g_strdup_printf(_("Blocked on %s, held by %s"), on, by);
    case TL_CAUSE_HELD:
        return self->by == TL_NO_ENTITY ? g_strdup(_("Scheduler held"))
                                        : g_strdup_printf(_("Scheduler held by %s"), by);
    default:
        return self->by != TL_NO_ENTITY ? g_strdup_printf(_("Ready, before the switch from %s"), by)
                                        : g_strdup(tl_state_get_label(self->state));
    }
}

char *tl_share_dup_label(const TlShare *self, const TlSnapshot *snapshot)
{
    return g_strdup_printf(_("%s ran meanwhile"), snapshot->entities[self->by].name);
}

/* The one that ran most during a wait, the holder aside. */
static const TlShare *find_bystander(const TlPart *part)
{
    for (guint i = 0; i < part->meanwhile->len; i++)
        if (g_array_index(part->meanwhile, TlShare, i).by != part->by)
            return &g_array_index(part->meanwhile, TlShare, i);
    return NULL;
}

static char *describe_block(const TlSnapshot *snapshot, const TlJob *job, const TlPart *part, const char *whole)
{
    const char *task = snapshot->entities[job->task].name;
    const char *on = snapshot->entities[part->on].name;
    const char *by = snapshot->entities[part->by].name;
    const TlShare *bystander = find_bystander(part);
    TlTimeText time = tl_duration_format(part->ns);
    if (part->on == TL_NO_ENTITY)
        return g_strdup_printf(_("%s took %s, and was blocked for %s of it."), task, whole, time.text);
    if (part->on == job->task)
        return g_strdup_printf(_("%s took %s, and waited %s of it for a notification."), task, whole, time.text);
    if (part->by == TL_NO_ENTITY)
        return g_strdup_printf(_("%s took %s, and waited %s of it for %s."), task, whole, time.text, on);
    if (bystander == NULL)
        return g_strdup_printf(_("%s took %s, and waited %s of it for %s, held by %s."), task, whole, time.text, on,
                               by);
    return g_strdup_printf(_("%s took %s, and waited %s of it for %s, held by %s, while %s ran for %s."), task, whole,
                           time.text, on, by, snapshot->entities[bystander->by].name,
                           tl_duration_format(bystander->ns).text);
}

static char *describe_delay(const TlSnapshot *snapshot, const TlJob *job, const TlPart *part, const char *whole,
                            const char *own)
{
    const char *task = snapshot->entities[job->task].name;
    const char *by = snapshot->entities[part->by].name;
    TlTimeText time = tl_duration_format(part->ns);
    if (part->cause == TL_CAUSE_BLOCKED)
        return describe_block(snapshot, job, part, whole);
    if (part->cause == TL_CAUSE_HELD && part->by != TL_NO_ENTITY)
        return g_strdup_printf(
            _("%s took %s for %s of its own work, and waited %s while %s held the scheduler or interrupts."), task,
            whole, own, time.text, by);
    if (part->by == job->task)
        return g_strdup_printf(_("%s took %s for %s of its own work, and stood %s behind its earlier job."), task,
                               whole, own, time.text);
    if (part->cause == TL_CAUSE_PREEMPTED)
        return g_strdup_printf(_("%s took %s for %s of its own work, and was preempted longest by %s, for %s."), task,
                               whole, own, by, time.text);
    if (part->cause == TL_CAUSE_INTERRUPTED && part->by != TL_NO_ENTITY)
        return g_strdup_printf(_("%s took %s for %s of its own work, and was interrupted longest by %s, for %s."), task,
                               whole, own, by, time.text);
    if (part->state == TL_STATE_READY)
        return g_strdup_printf(_("%s took %s for %s of its own work, and waited %s to be switched in."), task, whole,
                               own, time.text);
    return g_strdup_printf(_("%s took %s for %s of its own work."), task, whole, own);
}

static const char *get_caveat(const TlJob *job)
{
    if (job->outcome == TL_JOB_DAMAGED)
        return _("A loss cuts it off, so it took at least that.");
    if (job->outcome == TL_JOB_UNFINISHED)
        return _("It did not finish within the trace, so it took at least that.");
    if (job->outcome == TL_JOB_JOINED)
        return _("It began before the trace, so it took at least that.");
    if (job->doubt == TL_JOB_WAIT_UNKNOWN)
        return _("A wait beside it may have been for a lock, so this may be a part of a longer job.");
    return tl_job_is_exact(job) || job->is_declared
               ? NULL
               : _("When it became ready was not recorded, so it may have taken longer.");
}

char *tl_why_dup_sentence(const TlSnapshot *snapshot, const TlJob *job, const GArray *parts)
{
    const TlPart *delay = NULL;
    int64_t own_ns = 0;
    for (guint i = parts->len; i-- > 0;) {
        const TlPart *part = &g_array_index(parts, TlPart, i);
        if (part->cause == TL_CAUSE_OWN)
            own_ns = part->ns;
        else
            delay = part;
    }
    TlTimeText whole = tl_duration_format(tl_range_length(job->range));
    g_autofree char *sentence =
        delay != NULL
            ? describe_delay(snapshot, job, delay, whole.text, tl_duration_format(own_ns).text)
            : g_strdup_printf(_("%s took %s, all of it its own work."), snapshot->entities[job->task].name, whole.text);
    return g_strjoin(" ", sentence, get_caveat(job), NULL);
}

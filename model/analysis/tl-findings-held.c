/* Tasks that were late because the scheduler or interrupts were held, and activations that were refused. */
#include "tl-findings-private.h"

#include "tl-waits.h"

#include <glib/gi18n.h>

#define LONG_INTERRUPT_NS 1000000 /* a shorter one that delays the tick does only what interrupts do */

typedef struct {
    TlLateness lateness;
    TlEntityId task; /* or the CPU, for ticks that were lost */
} Victim;

static int64_t get_delay(const Victim *self)
{
    return MAX(self->lateness.ready_ns, self->lateness.hold.end_ns) - self->lateness.due_ns;
}

static int compare_holds(const void *a, const void *b)
{
    int64_t first = ((const Victim *)a)->lateness.hold.start_ns;
    int64_t second = ((const Victim *)b)->lateness.hold.start_ns;
    return (first > second) - (first < second);
}

static GArray *list_victims(const TlSnapshot *snapshot)
{
    GArray *victims = g_array_new(FALSE, FALSE, sizeof(Victim));
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        const TlEntity *task = &snapshot->entities[id];
        Victim victim = { .task = id };
        for (size_t i = 0; i < task->lateness.length; i++) {
            victim.lateness = *tl_column_get(&task->lateness, TlLateness, i);
            bool is_ordinary = snapshot->entities[victim.lateness.holder].kind == TL_ENTITY_INTERRUPT &&
                               tl_range_length(victim.lateness.hold) < LONG_INTERRUPT_NS;
            if ((get_delay(&victim) > 0 && !is_ordinary) || task->kind == TL_ENTITY_CPU)
                g_array_append_val(victims, victim);
        }
        if (task->kind == TL_ENTITY_TASK && task->due_ns < snapshot->range.end_ns &&
            tl_task_find_overdue(snapshot, id, &victim.lateness))
            g_array_append_val(victims, victim);
    }
    g_array_sort(victims, compare_holds);
    return victims;
}

static char *dup_hold_sentence(const TlFinder *self, TlEntityId holder, TlRange hold)
{
    TlTimeText length = tl_duration_format(tl_range_length(hold));
    if (holder == TL_NO_ENTITY)
        return g_strdup_printf(_("The scheduler or interrupts were held for at least %s."), length.text);
    return g_strdup_printf(self->snapshot->facts & TL_FACT_INTERRUPTS
                               ? _("%s held the scheduler or interrupts for at least %s.")
                               : _("%s held the scheduler or interrupts for at least %s, unless an interrupt that is "
                                   "not recorded took that long."),
                           tl_finder_name(self, holder), length.text);
}

static void report_hold(TlFinder *self, const Victim *worst, TlRange hold)
{
    TlEntityId holder = worst->lateness.holder;
    bool has_task = self->snapshot->entities[worst->task].kind == TL_ENTITY_TASK;
    TlFinding like = { TL_FINDING_SCHEDULER_HELD, { worst->task, holder }, .range = hold, .weight = get_delay(worst) };
    if (!has_task && holder != TL_NO_ENTITY)
        like = (TlFinding){ TL_FINDING_SCHEDULER_HELD, { holder }, .range = hold, .weight = tl_range_length(hold) };
    TlFinding *finding = tl_finder_report(self, like);
    if (finding == NULL)
        return;
    g_autofree char *cause = dup_hold_sentence(self, holder, hold);
    g_autofree char *effect = has_task ? g_strdup_printf(_("That made %s %s late."), tl_finder_name(self, worst->task),
                                                         tl_duration_format(like.weight).text)
                                       : g_strdup(_("Ticks were lost, which made every sleeping task late."));
    tl_finding_say(finding, "%s %s", cause, effect);
}

/* One hold shows differently to each task that it keeps waiting, so those that overlap are one. */
void tl_find_holds(TlFinder *self, TlEntityId none G_GNUC_UNUSED)
{
    g_autoptr(GArray) victims = list_victims(self->snapshot);
    for (guint i = 0; i < victims->len;) {
        const Victim *worst = &g_array_index(victims, Victim, i);
        TlRange hold = worst->lateness.hold;
        for (i++; i < victims->len && g_array_index(victims, Victim, i).lateness.hold.start_ns < hold.end_ns; i++) {
            const Victim *victim = &g_array_index(victims, Victim, i);
            hold.end_ns = MAX(hold.end_ns, victim->lateness.hold.end_ns);
            worst = get_delay(victim) > get_delay(worst) ? victim : worst;
        }
        report_hold(self, worst, hold);
    }
}

const char *tl_doubt_holds(const TlSnapshot *snapshot, const GArray *timings)
{
    for (guint i = 0; i < timings->len; i++) {
        const TlColumn *column = &snapshot->entities[g_array_index(timings, TlTiming, i).subject].lateness;
        for (size_t j = 0; j < column->length; j++)
            if (get_delay(&(Victim){ *tl_column_get(column, TlLateness, j) }) == 0)
                return tl_job_doubt_explain(TL_JOB_DUE_UNKNOWN);
    }
    return NULL;
}

void tl_find_lost_activations(TlFinder *self, TlEntityId none G_GNUC_UNUSED)
{
    for (TlEntityId id = 1; id < self->snapshot->n_entities; id++) {
        const TlColumn *clues = &self->snapshot->entities[id].clues;
        for (size_t i = 0; i < clues->length && !tl_progress_is_cancelled(self->progress); i++) {
            const TlClue *clue = tl_column_get(clues, TlClue, i);
            TlFinding like = { TL_FINDING_ACTIVATION_LOST, { id }, .range = { clue->time_ns, clue->time_ns } };
            TlFinding *finding = clue->kind == TL_CLUE_REFUSAL ? tl_finder_report(self, like) : NULL;
            if (finding != NULL)
                tl_finding_say(finding, _("An activation of %s was refused, since its earlier ones had not finished."),
                               tl_finder_name(self, id));
        }
    }
}

/* Tasks that were late because the scheduler or interrupts were held; refused activations; and lost events. */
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

/* Those of holds that begin from @from_ns on. */
static GArray *list_victims(const TlPass *pass, int64_t from_ns)
{
    const TlSnapshot *snapshot = pass->snapshot;
    GArray *victims = g_array_new(FALSE, FALSE, sizeof(Victim));
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        const TlEntity *task = &snapshot->entities[id];
        Victim victim = { .task = id };
        for (size_t i = tl_column_count_until(&task->lateness, sizeof(TlLateness), 0, from_ns - 1);
             i < task->lateness.length && tl_pass_keep_going(pass); i++) {
            victim.lateness = *tl_column_get(&task->lateness, TlLateness, i);
            bool is_ordinary = snapshot->entities[victim.lateness.holder].kind == TL_ENTITY_INTERRUPT &&
                               tl_range_length(victim.lateness.hold) < LONG_INTERRUPT_NS;
            if (victim.lateness.hold.start_ns >= from_ns &&
                ((get_delay(&victim) > 0 && !is_ordinary) || task->kind == TL_ENTITY_CPU))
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

/* The recorder's own task shows how long a hold was, but that it was late is no fault of the program's. */
static bool is_worse(const TlSnapshot *snapshot, const Victim *victim, const Victim *worst)
{
    return !tl_entity_is_overhead(&snapshot->entities[victim->task]) &&
           (worst == NULL || get_delay(victim) > get_delay(worst));
}

typedef struct {
    bool has_begun;
    int64_t from_ns; /* the holds that begin earlier have been reported */
} HoldPlace;

/* One hold shows differently to each task that it keeps waiting, so those that overlap are one. */
static void search_holds(TlSearch *self)
{
    HoldPlace *place = self->place;
    int64_t from_ns = place->has_begun ? place->from_ns : TL_TIME_MIN;
    g_autoptr(GArray) victims = list_victims(self->finder->pass, from_ns);
    for (guint i = 0; i < victims->len;) {
        const Victim *first = &g_array_index(victims, Victim, i);
        const Victim *worst = is_worse(self->finder->snapshot, first, NULL) ? first : NULL;
        TlRange hold = first->lateness.hold;
        for (i++; i < victims->len && g_array_index(victims, Victim, i).lateness.hold.start_ns < hold.end_ns; i++) {
            const Victim *victim = &g_array_index(victims, Victim, i);
            hold.end_ns = MAX(hold.end_ns, victim->lateness.hold.end_ns);
            worst = is_worse(self->finder->snapshot, victim, worst) ? victim : worst;
        }
        if (!tl_search_is_settled(self, hold.end_ns)) {
            *place = (HoldPlace){ true, CLAMP(hold.start_ns, from_ns, self->settled_ns) };
            return;
        }
        if (worst != NULL)
            report_hold(self->finder, worst, hold);
    }
    *place = (HoldPlace){ true, self->settled_ns };
}

void tl_find_holds(TlFinder *self, TlEntityId none)
{
    tl_finder_search(self, (TlSearch){ search_holds, none, UINT64_MAX, .place_size = sizeof(HoldPlace) });
}

static void search_undated_holds(TlSearch *self)
{
    const TlColumn *column = &self->finder->snapshot->entities[self->subject].lateness;
    for (const TlLateness *lateness; (lateness = tl_search_next_item(self, column, sizeof *lateness)) != NULL;)
        self->finder->has_doubt |= get_delay(&(Victim){ *lateness }) == 0;
}

const char *tl_doubt_holds(const TlPass *pass, const GArray *timings)
{
    g_auto(TlFinder) finder = { pass, pass->snapshot };
    for (guint i = 0; i < timings->len && !finder.has_doubt; i++) {
        TlEntityId id = g_array_index(timings, TlTiming, i).subject;
        if (!tl_entity_is_overhead(&pass->snapshot->entities[id]))
            tl_finder_search(&finder,
                             (TlSearch){ search_undated_holds, id, pass->snapshot->entities[id].lateness.length });
    }
    return finder.has_doubt ? tl_job_doubt_explain(TL_JOB_DUE_UNKNOWN) : NULL;
}

static void search_refusals(TlSearch *self)
{
    const TlColumn *clues = &self->finder->snapshot->entities[self->subject].clues;
    for (const TlClue *clue; (clue = tl_search_next_item(self, clues, sizeof *clue)) != NULL;) {
        if (clue->kind != TL_CLUE_REFUSAL)
            continue;
        TlFinding like = { TL_FINDING_ACTIVATION_LOST, { self->subject }, .range = { clue->time_ns, clue->time_ns } };
        TlFinding *finding = tl_finder_report(self->finder, like);
        if (finding != NULL)
            tl_finding_say(finding, _("An activation of %s was refused, since its earlier ones had not finished."),
                           tl_finder_name(self->finder, self->subject));
    }
}

void tl_find_lost_activations(TlFinder *self, TlEntityId none G_GNUC_UNUSED)
{
    for (TlEntityId id = 1; id < self->snapshot->n_entities; id++)
        if (self->snapshot->entities[id].clues.length > 0)
            tl_finder_search(self, (TlSearch){ search_refusals, id, self->snapshot->entities[id].clues.length });
}

static void search_losses(TlSearch *self)
{
    const TlColumn *losses = &self->finder->snapshot->losses.items;
    for (const TlSpan *loss; (loss = tl_search_next_item(self, losses, sizeof *loss)) != NULL;) {
        TlFinding like = { TL_FINDING_LOST_EVENTS, .range = { loss->start_ns, loss->end_ns }, .weight = loss->value };
        TlFinding *finding = tl_finder_report(self->finder, like);
        if (finding != NULL)
            tl_finding_say(finding, _("The trace has a gap. Jobs that cross it are left out of the numbers."));
    }
}

void tl_find_losses(TlFinder *self, TlEntityId none)
{
    tl_finder_search(self, (TlSearch){ search_losses, none, tl_spans_get_length(&self->snapshot->losses) });
    unsigned long n_lost = self->snapshot->n_lost_events;
    TlFinding *finding = tl_finder_get_latest(self, TL_FINDING_LOST_EVENTS);
    if (finding != NULL && n_lost > 0)
        tl_finding_say(finding,
                       ngettext("%'lu event was lost. Jobs that cross a gap are left out of the numbers.",
                                "%'lu events were lost. Jobs that cross a gap are left out of the numbers.", n_lost),
                       n_lost);
}

/* The kinds of finding. */
#include "tl-findings-private.h"

#include "tl-analysis-private.h"
#include "tl-findings-parallel.h"
#include "tl-findings-queues.h"
#include "tl-parallel.h"

#include <glib/gi18n.h>

#define LOCK_FACTS (TL_FACT_SCHEDULING | TL_FACT_WAIT_OBJECTS | TL_FACT_LOCKS)

#define NEEDS_LOCKS                                                                                                    \
    N_("The trace does not record what it takes to find that. Record the calls that take and give locks, and "         \
       "priorities.")
#define NEEDS_WAKE_UPS N_("The trace does not record what it takes to find that. Record switches and ready events.")
#define NEEDS_HEAP N_("The trace does not record what it takes to find that. Record allocations.")
#define NEEDS_OTHER_TRACE N_("This kind of trace does not record what it takes to find that.")

static const struct {
    const char *key, *label, *needs;
    TlFacts facts;
    TlEntityKind subject;
    void (*find)(TlFinder *self, TlEntityId subject);
    const char *(*doubt)(const TlPass *pass, const GArray *timings);
    TlEntityFlags object_flags; /* there is none without an object that has these */
} kinds[TL_N_FINDING_KINDS] = {
    [TL_FINDING_DEADLOCK] = { "deadlock", N_("Deadlock"), NEEDS_LOCKS, TL_FACT_WAIT_OBJECTS | TL_FACT_LOCKS,
                              TL_ENTITY_TASK, tl_find_deadlocks, tl_doubt_deadlocks },
    [TL_FINDING_PRIORITY_INVERSION] = { "priority-inversion", N_("Priority inversion"), NEEDS_LOCKS, LOCK_FACTS,
                                        TL_ENTITY_TASK, tl_find_inversions, tl_doubt_inversions },
    [TL_FINDING_STARVATION] = { "starvation", N_("Starvation"), NEEDS_WAKE_UPS, TL_FACT_SCHEDULING | TL_FACT_WAKE_UPS,
                                TL_ENTITY_TASK, tl_find_starvation, tl_doubt_starvation },
    [TL_FINDING_MISSED_PERIOD] = { "missed-period", N_("Missed period"), NEEDS_WAKE_UPS,
                                   TL_FACT_SCHEDULING | TL_FACT_WAKE_UPS, TL_ENTITY_TASK, tl_find_missed_periods,
                                   tl_doubt_missed_periods },
    [TL_FINDING_SCHEDULER_HELD] = { "scheduler-held", N_("Scheduler held"),
                                    N_("The trace does not record what it takes to find that. Record the kernel’s "
                                       "ticks and ready events."),
                                    TL_FACT_DUE_TIMES | TL_FACT_WAKE_UPS, TL_ENTITY_NONE, tl_find_holds,
                                    tl_doubt_holds },
    [TL_FINDING_ACTIVATION_LOST] = { "activation-lost", N_("Lost activation"), NEEDS_OTHER_TRACE, TL_FACT_JOBS,
                                     TL_ENTITY_NONE, tl_find_lost_activations },
    [TL_FINDING_INTERRUPT_STORM] = { "interrupt-storm", N_("Interrupt storm"),
                                     N_("The trace does not record what it takes to find that. Record interrupts."),
                                     TL_FACT_INTERRUPTS, TL_ENTITY_INTERRUPT, tl_find_storms },
    [TL_FINDING_HEAP_GROWTH] = { "heap-growth", N_("Heap growth"), NEEDS_HEAP, TL_FACT_ALLOCATIONS, TL_ENTITY_HEAP,
                                 tl_find_heap_growth },
    [TL_FINDING_ALLOCATION_FAILED] = { "allocation-failed", N_("Failed allocation"), NEEDS_HEAP, TL_FACT_ALLOCATIONS,
                                       TL_ENTITY_HEAP, tl_find_failed_allocations },
    [TL_FINDING_STACK_LOW] = { "stack-low", N_("Low stack"),
                               N_("The trace does not record what it takes to find that. Turn the stack monitor on."),
                               0, TL_ENTITY_STACK_LANE, tl_find_low_stack, tl_doubt_low_stacks },
    [TL_FINDING_QUEUE_FULL] = { "queue-full", N_("Full queue"),
                                N_("The trace does not record what it takes to find that. Record the calls that send "
                                   "to queues."),
                                TL_FACT_SENDS, TL_ENTITY_QUEUE, tl_find_full_queue },
    [TL_FINDING_LOCK_CONTENTION] = { "lock-contention", N_("Lock contention"), NEEDS_LOCKS,
                                     TL_FACT_WAIT_OBJECTS | TL_FACT_LOCKS, TL_ENTITY_NONE, tl_find_contention,
                                     tl_doubt_contention },
    [TL_FINDING_LATE_SENDER] = { "late-sender", N_("Late sender"),
                                 N_("The trace does not record what it takes to find that. Record the calls that send "
                                    "and receive messages between ranks."),
                                 TL_FACT_FLOWS, TL_ENTITY_NONE, tl_find_late_senders, tl_doubt_late_senders,
                                 TL_ENTITY_IS_INBOX },
    [TL_FINDING_IMBALANCE] = { "imbalance", N_("Imbalance"),
                               N_("The trace does not record what it takes to find that. Record barriers and "
                                  "collective calls."),
                               0, TL_ENTITY_NONE, tl_find_imbalance, tl_doubt_imbalance, TL_ENTITY_IS_BARRIER },
    [TL_FINDING_LOST_EVENTS] = { "lost-events", N_("Lost events"), NEEDS_OTHER_TRACE, TL_FACT_LOSSES, TL_ENTITY_NONE,
                                 tl_find_losses },
};

const char *tl_finding_kind_get_key(TlFindingKind kind)
{
    return kinds[kind].key;
}

const char *tl_finding_kind_get_label(TlFindingKind kind)
{
    return _(kinds[kind].label);
}

bool tl_finding_kind_parse(const char *key, TlFindingKind *kind)
{
    for (*kind = 0; *kind < TL_N_FINDING_KINDS; (*kind)++)
        if (g_ascii_strcasecmp(key, kinds[*kind].key) == 0)
            return true;
    return false;
}

static bool has_entity(const TlSnapshot *snapshot, TlEntityKind kind, TlEntityFlags flags)
{
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (snapshot->entities[id].kind == kind && (snapshot->entities[id].flags & flags) == flags)
            return true;
    return false;
}

static bool has_object_for(TlFindingKind kind, const TlSnapshot *snapshot)
{
    return kinds[kind].object_flags == 0 || has_entity(snapshot, TL_ENTITY_OBJECT, kinds[kind].object_flags);
}

bool tl_finding_kind_is_recorded(TlFindingKind kind, const TlSnapshot *snapshot)
{
    if (kind == TL_FINDING_LOST_EVENTS && tl_spans_get_length(&snapshot->losses) > 0)
        return true;
    if (kind == TL_FINDING_STACK_LOW)
        return has_entity(snapshot, TL_ENTITY_STACK_LANE, 0);
    if (kind == TL_FINDING_PRIORITY_INVERSION && snapshot->rankings.length == 0 &&
        (snapshot->task_urgency == TL_URGENCY_UNKNOWN || !has_entity(snapshot, TL_ENTITY_TASK, TL_ENTITY_HAS_PRIORITY)))
        return false;
    return (snapshot->facts & kinds[kind].facts) == kinds[kind].facts && has_object_for(kind, snapshot);
}

const char *tl_finding_kind_explain_needs(TlFindingKind kind)
{
    return _(kinds[kind].needs);
}

const char *tl_findings_explain_doubt(TlFindingKind kind, const TlPass *pass, const GArray *timings)
{
    return kinds[kind].doubt != NULL ? kinds[kind].doubt(pass, timings) : NULL;
}

char *tl_findings_dup_blind_spots(const TlSnapshot *snapshot)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++)
        if (!tl_finding_kind_is_recorded(kind, snapshot))
            g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", tl_finding_kind_get_label(kind));
    return list->len > 0 ? g_strdup_printf(_("Not recorded in this trace: %s."), list->str) : NULL;
}

static int compare_findings(const void *a, const void *b)
{
    const TlFinding *first = a;
    const TlFinding *second = b;
    if (first->kind != second->kind)
        return first->kind < second->kind ? -1 : 1;
    return (first->range.start_ns > second->range.start_ns) - (first->range.start_ns < second->range.start_ns);
}

static void find_kind(size_t kind, void *finders)
{
    TlFinder *finder = (TlFinder *)finders + kind;
    const TlSnapshot *snapshot = finder->snapshot;
    /* What is seen counts even where finding nothing would mean nothing. */
    if (kinds[kind].subject != TL_ENTITY_NONE ? !tl_finding_kind_is_recorded(kind, snapshot)
                                              : !has_object_for(kind, snapshot))
        return;
    for (TlEntityId id = 0; id < snapshot->n_entities && !tl_progress_is_cancelled(finder->pass->progress); id++)
        if (snapshot->entities[id].kind == kinds[kind].subject && !tl_pass_gives_way(finder->pass))
            kinds[kind].find(finder, id);
}

GArray *tl_findings_list(const TlPass *pass, const GArray *timings)
{
    TlFinder finders[TL_N_FINDING_KINDS];
    for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++)
        finders[kind] = (TlFinder){ pass, pass->snapshot, timings };
    tl_parallel_run(TL_N_FINDING_KINDS, tl_pass_count_threads(pass), find_kind, finders);
    g_auto(TlFinder) all = { 0 };
    GArray *findings = tl_finder_take_findings(&all);
    for (TlFindingKind kind = 0; kind < TL_N_FINDING_KINDS; kind++) {
        g_autoptr(GArray) found = tl_finder_take_findings(&finders[kind]);
        g_array_append_vals(findings, found->data, found->len);
        g_array_set_clear_func(found, NULL);
        tl_finder_clear(&finders[kind]);
    }
    g_array_sort(findings, compare_findings);
    return findings;
}

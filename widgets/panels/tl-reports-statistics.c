#include "tl-reports.h"

#include "tl-cpu-use.h"
#include "tl-stats.h"
#include "tl-waits.h"

#include <glib/gi18n.h>

static TlSheet *finish_sorted(TlSheet *sheet, size_t column)
{
    tl_sheet_finish(sheet);
    if (column < sheet->rows.n_columns)
        sheet->rows.sort(&sheet->rows, column, true);
    return sheet;
}

static void add_load(TlSheet *sheet, TlBusyShare load)
{
    tl_sheet_add_share(sheet, _("Load"), load.busy_ns, load.known_ns)->is_blank = load.known_ns == 0;
}

static void remark_on_load(TlSheet *sheet, const TlCoverage *coverage, const char *usual)
{
    char *remark = tl_coverage_dup_remark(coverage);
    tl_sheet_take_remark(sheet, remark != NULL ? remark : g_strdup(usual));
}

static void add_user(TlSheet *sheet, const TlCpuUse *use, const char *kind, TlCpuUser user, bool is_unknown)
{
    tl_sheet_add_share(sheet, _("Share"), user.ns, use->total_ns - use->unknown_ns)->is_blank = is_unknown;
    tl_sheet_add(sheet, C_("a length of time", "Time"), TL_CELL_DURATION, user.ns);
    tl_sheet_add_text(sheet, _("Kind"), kind);
    tl_sheet_add_unless_zero(sheet, _("Switches"), TL_CELL_NUMBER, (int64_t)user.n_switches);
    tl_sheet_add_unless_zero(sheet, _("Migrations"), TL_CELL_NUMBER, (int64_t)user.n_migrations);
    tl_sheet_end_row(sheet);
}

static TlSheet *make_cpu_time(const TlSnapshot *snapshot, TlReportScope scope)
{
    TlSheet *sheet =
        tl_sheet_new(snapshot, snapshot->n_cpus == 0
                                   ? _("This trace does not say which CPU ran what. See the table of tasks instead.")
                                   : _("The range is empty."));
    g_autoptr(TlCpuUse) use = tl_cpu_use_new(snapshot, scope.range, scope.progress);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        if (use->by_entity[id].ns == 0)
            continue;
        tl_sheet_add_entity(sheet, _("Name"), snapshot, id);
        add_user(sheet, use, snapshot->entities[id].kind == TL_ENTITY_TASK ? _("Task") : _("Interrupt"),
                 use->by_entity[id], false);
    }
    const struct {
        const char *name;
        int64_t ns;
        bool is_unknown;
    } rest[] = { { _("Idle"), use->idle_ns },
                 { _("Unknown"), use->unknown_ns, true },
                 { _("Busy, with no task known"), use->by_entity[TL_NO_ENTITY].ns } };
    for (size_t i = 0; i < G_N_ELEMENTS(rest); i++) {
        if (rest[i].ns == 0)
            continue;
        tl_sheet_add_text(sheet, _("Name"), rest[i].name);
        add_user(sheet, use, NULL, (TlCpuUser){ .ns = rest[i].ns }, rest[i].is_unknown);
    }
    TlCoverage coverage = tl_coverage_measure(snapshot, scope.range);
    remark_on_load(sheet, &coverage, _("All CPUs make 100%"));
    return finish_sorted(sheet, 1);
}

static TlSheet *make_states(const TlSnapshot *snapshot, TlReportScope scope, TlEntityKind kind)
{
    TlSheet *sheet = tl_sheet_new(snapshot, kind == TL_ENTITY_CPU ? _("This trace does not say which CPU ran what.")
                                                                  : _("This trace has no tasks."));
    g_autoptr(TlCpuUse) use = tl_cpu_use_new(snapshot, scope.range, scope.progress);
    g_autoptr(GArray) ids = tl_snapshot_list(snapshot, kind);
    TlCoverage coverage = tl_coverage_measure(snapshot, scope.range);
    for (size_t i = 0; i < ids->len; i++) {
        TlEntityId id = g_array_index(ids, TlEntityId, i);
        TlStateTimes times = tl_series_sum(&snapshot->entities[id].series, scope.range);
        tl_sheet_add_entity(sheet, _("Name"), snapshot, id);
        add_load(sheet, tl_coverage_get_load(&coverage, id));
        for (TlState state = TL_STATE_RUNNING; state < TL_N_STATES; state++)
            tl_sheet_add_unless_zero(sheet, tl_state_get_label(state), TL_CELL_DURATION, times.ns[state]);
        tl_sheet_add_unless_zero(sheet, tl_state_get_label(TL_STATE_UNKNOWN), TL_CELL_DURATION,
                                 times.ns[TL_STATE_UNKNOWN]);
        tl_sheet_add_unless_zero(sheet, _("Switches"), TL_CELL_NUMBER, (int64_t)use->by_entity[id].n_switches);
        tl_sheet_add_unless_zero(sheet, _("Migrations"), TL_CELL_NUMBER, (int64_t)use->by_entity[id].n_migrations);
        tl_sheet_end_row(sheet);
    }
    remark_on_load(sheet, &coverage, _("Load is the share of one CPU"));
    return kind == TL_ENTITY_CPU ? tl_sheet_finish(sheet) : finish_sorted(sheet, 1);
}

static TlSheet *make_tasks(const TlSnapshot *snapshot, TlReportScope scope)
{
    return make_states(snapshot, scope, TL_ENTITY_TASK);
}

static TlSheet *make_cpus(const TlSnapshot *snapshot, TlReportScope scope)
{
    return make_states(snapshot, scope, TL_ENTITY_CPU);
}

static TlSheet *add_calls(TlSheet *sheet, const TlSnapshot *snapshot, const TlCoverage *coverage, const GArray *calls)
{
    for (size_t i = 0; i < calls->len; i++) {
        const TlCallStats *row = &g_array_index(calls, TlCallStats, i);
        tl_sheet_add_entity(sheet, _("Name"), snapshot, row->entity);
        tl_sheet_add_share(sheet, _("Share"), row->total_ns, tl_coverage_get_load(coverage, row->entity).known_ns);
        tl_sheet_add(sheet, _("Total"), TL_CELL_DURATION, row->total_ns);
        tl_sheet_add(sheet, _("Count"), TL_CELL_NUMBER, (int64_t)row->count);
        tl_sheet_add_unless_zero(sheet, _("Mean"), TL_CELL_DURATION,
                                 row->count > 0 ? row->total_ns / (int64_t)row->count : 0);
        tl_sheet_end_row(sheet);
    }
    return finish_sorted(sheet, 1);
}

static TlSheet *make_interrupts(const TlSnapshot *snapshot, TlReportScope scope)
{
    g_autoptr(TlStats) stats = tl_stats_new(snapshot, scope.range);
    TlSheet *sheet = tl_sheet_new(snapshot, _("No interrupts were recorded."));
    remark_on_load(sheet, &stats->coverage, _("Without nested ones"));
    return add_calls(sheet, snapshot, &stats->coverage, stats->interrupts);
}

static TlSheet *make_regions(const TlSnapshot *snapshot, TlReportScope scope)
{
    g_autoptr(TlStats) stats = tl_stats_new(snapshot, scope.range);
    TlSheet *sheet = tl_sheet_new(snapshot, _("No regions were recorded here."));
    sheet->remark = _("Summed over tasks, so a share may pass 100%");
    return add_calls(sheet, snapshot, &stats->coverage, stats->regions);
}

static TlSheet *make_last_states(const TlSnapshot *snapshot, TlReportScope scope)
{
    TlSheet *sheet = tl_sheet_new(snapshot, _("No task is alive then."));
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        TlInterval now = tl_series_at(&snapshot->entities[id].series, scope.range.end_ns);
        bool has_ended = tl_task_find_end(snapshot, id, scope.range.end_ns, &(int64_t){ 0 });
        if (snapshot->entities[id].kind != TL_ENTITY_TASK || (now.state == TL_STATE_NONE && !has_ended))
            continue;
        TlEntityId object = TL_NO_ENTITY;
        bool has_cause = now.state == TL_STATE_BLOCKED && tl_wait_find_cause(snapshot, id, now.start_ns, &object);
        tl_sheet_add_entity(sheet, _("Name"), snapshot, id)->target =
            tl_item_for_moment(snapshot, id, scope.range.end_ns);
        tl_sheet_add_text(sheet, _("State"), has_ended ? C_("a state", "Ended") : tl_state_get_label(now.state));
        tl_sheet_add(sheet, _("For"), TL_CELL_DURATION,
                     scope.range.end_ns - MAX(now.start_ns, snapshot->range.start_ns));
        tl_sheet_add_text(sheet, _("Waits For"), has_cause ? tl_wait_name_cause(snapshot, id, object) : NULL)->target =
            tl_item_for_entity(snapshot, object != id ? object : TL_NO_ENTITY);
        TlEntityId holder = tl_lock_find_holder(snapshot, object, scope.range.end_ns);
        tl_sheet_add_entity(sheet, _("Held By"), snapshot, holder)->target =
            tl_item_for_moment(snapshot, holder, scope.range.end_ns);
        tl_sheet_end_row(sheet);
    }
    sheet->remark = _("Each task’s last state");
    return tl_sheet_finish(sheet);
}

const TlReport tl_statistics_reports[] = {
    { N_("CPU Time"), make_cpu_time },
    { N_("Tasks"), make_tasks },
    { N_("Interrupts"), make_interrupts },
    { N_("CPUs"), make_cpus },
    { N_("Regions"), make_regions },
    { N_("At the End"), make_last_states },
    { NULL },
};

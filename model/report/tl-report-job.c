/* Where the time of one job went. */
#include "tl-reports.h"

#include "tl-why.h"

#include <glib/gi18n.h>

enum {
    MOST_UNFOLDED = 10, /* rows under one part */
};

typedef struct {
    TlPart part;
    const TlShare *share; /* if the row is that of one who ran during the part */
} Row;

static void fill_share(TlTable *table, const void *item)
{
    const TlShare *share = item;
    tl_table_add_entity(table, "name", NULL, share->by);
    tl_table_add(table, "ns", NULL, TL_CELL_DURATION, share->ns);
}

static char *dup_label(const Row *row, const TlSnapshot *snapshot, const TlJob *job)
{
    if (row->share == NULL)
        return tl_part_dup_label(&row->part, snapshot, job->task);
    g_autofree char *words = tl_share_dup_label(row->share, snapshot);
    return g_strconcat("    ", words, NULL);
}

static void fill_part(TlTable *table, const void *item)
{
    const TlJob *job = table->context;
    const Row *row = item;
    const TlPart *part = &row->part;
    int64_t ns = row->share != NULL ? row->share->ns : part->ns;
    TlCell *cause = tl_table_add_text(table, "cause", _("Part"), tl_cause_get_key(part->cause));
    cause->label = tl_table_hold(table, dup_label(row, table->query->snapshot, job));
    cause->target = tl_target_for_moment(job->task, part->longest.start_ns);
    tl_table_add_entity(table, "by", NULL, part->by)->is_optional = true;
    tl_table_add_entity(table, "on", NULL, part->on)->is_optional = true;
    tl_table_add_figure(table, "ns", C_("a length of time", "Time"), true, ns, tl_duration_format_exact(ns));
    tl_table_add_share(table, NULL, _("Share"), ns, tl_range_length(job->range));
    tl_table_add_text(table, "state", NULL, part->cause == TL_CAUSE_OTHER ? tl_state_get_key(part->state) : NULL)
        ->is_optional = true;
    TlTable *meanwhile =
        part->meanwhile ? tl_table_new(table->query, fill_share, NULL, g_array_ref(part->meanwhile)) : NULL;
    tl_table_add_table(table, "meanwhile", meanwhile)->is_optional = true;
}

TlTable *tl_report_job_parts(TlQuery *query, const TlJob *job, const GArray *parts, bool is_unfolded)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    for (guint i = 0; i < parts->len; i++) {
        Row row = { g_array_index(parts, TlPart, i) };
        const GArray *shares = is_unfolded ? row.part.meanwhile : NULL;
        g_array_append_val(rows, row);
        for (guint j = 0; shares != NULL && j < MIN(shares->len, MOST_UNFOLDED); j++) {
            row.share = &g_array_index(shares, TlShare, j);
            g_array_append_val(rows, row);
        }
    }
    return tl_table_new(query, fill_part, job, rows);
}

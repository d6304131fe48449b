#include "tl-exercise.h"

#include "tl-chart.h"
#include "tl-description.h"
#include "tl-export.h"
#include "tl-reports.h"
#include "tl-why.h"

#include <pango/pango.h>

enum {
    WIDTH = 360,
    HEIGHT = 240,
    N_PROBES = 3,
    N_TURNS = 8,
    MOST_ROWS = 50, /* of each report */
};

static TlPainter *get_painter(void)
{
    static TlPainter *painter;
    if (painter == NULL)
        painter = tl_painter_new(&(TlLook){ "Sans", TL_DEFAULT_FONT_SIZE_PX });
    return painter;
}

static cairo_t *new_cairo(void)
{
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
    cairo_t *cr = cairo_create(image);
    cairo_surface_destroy(image);
    return cr;
}

static void finish_cairo(cairo_t *cr)
{
    g_assert_cmpint(cairo_status(cr), ==, CAIRO_STATUS_SUCCESS);
    cairo_destroy(cr);
}

static void take_text(char *text)
{
    g_assert_true(text == NULL || g_utf8_validate(text, -1, NULL));
    g_free(text);
}

static void take_description(TlDescription *description)
{
    if (description == NULL)
        return;
    g_autofree char *markup = tl_description_dup_markup(description);
    g_assert_true(pango_parse_markup(markup, -1, 0, NULL, NULL, NULL, NULL));
    take_text(tl_description_dup_text(description));
    tl_description_free(description);
}

void tl_exercise_scene(TlScene scene)
{
    scene.width = WIDTH;
    scene.height = HEIGHT;
    cairo_t *cr = new_cairo();
    tl_painter_draw(get_painter(), cr, &scene);
    scene.height = HEIGHT / 8;
    tl_painter_draw_overview(get_painter(), cr, &scene);
    finish_cairo(cr);
}

static void read_events(const TlSnapshot *snapshot)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int64_t latest_ns = snapshot->range.start_ns;
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, 0);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL; latest_ns = event->time_ns) {
        g_assert_true(event->time_ns >= latest_ns && event->time_ns <= snapshot->range.end_ns);
        g_assert_cmpuint(MAX(event->cpu, MAX(event->task, event->object)), <, snapshot->n_entities);
        tl_snapshot_describe_event(snapshot, event, g_string_truncate(text, 0));
        g_assert_true(g_utf8_validate_len(text->str, text->len, NULL));
    }
    for (size_t i = 0; i < snapshot->n_warnings; i++)
        take_text(g_strdup(snapshot->warnings[i].message));
}

static void add_up(const TlSnapshot *snapshot, TlRange range)
{
    g_autoptr(TlStats) stats = tl_stats_new(snapshot, range);
    for (guint i = 0; i < stats->tasks->len; i++) {
        int64_t busy_ns = tl_state_times_get_busy(&g_array_index(stats->tasks, TlStateStats, i).times);
        g_assert_true(busy_ns >= 0 && busy_ns <= tl_range_length(range));
    }
    g_autoptr(TlCpuUse) use = tl_cpu_use_new(snapshot, range, NULL);
    g_assert_true(use->idle_ns >= 0 && use->unknown_ns >= 0 && use->total_ns >= use->idle_ns);
    take_description(tl_description_new_for_range(snapshot, range));
}

static void read_table(TlTable *made)
{
    g_autoptr(TlTable) table = made;
    g_autoptr(GString) text = g_string_new(NULL);
    const TlCell *cells;
    for (uint64_t row = 0; row < MOST_ROWS && (cells = tl_table_get_row(table, row)) != NULL; row++) {
        for (size_t i = 0; i < table->n_columns; i++)
            g_assert_true(cells[i].key == table->columns[i].key && cells[i].kind == table->columns[i].kind);
        for (size_t i = 0; i < table->n_shown; i++)
            tl_table_append_label(table, &cells[table->shown[i].index], text);
        tl_table_append_csv(table, cells, text);
    }
    g_assert_true(g_utf8_validate_len(text->str, text->len, NULL));
}

static void read_reports(TlAnalysis *analysis, TlRange range)
{
    g_autoptr(TlQuery) query = tl_query_new_for_analysis(analysis);
    query->range = range;
    const TlReport *groups[] = { tl_statistics_reports, tl_object_reports, tl_memory_reports, tl_flow_reports,
                                 tl_property_reports };
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        for (const TlReport *report = groups[i]; report->key != NULL; report++)
            read_table(report->make(query));
    read_table(tl_report_states(query, &range.end_ns, 1, TL_ENTITY_NONE));
    read_table(tl_report_events(query, NULL, false));
    read_table(tl_report_intervals(query));
    read_table(tl_report_links(query));
    read_table(tl_report_timing(query, false));
    read_table(tl_report_findings(query));
}

static void explain_worst_job(const TlSnapshot *snapshot, const TlTiming *timing)
{
    TlJob job;
    const TlSpread *response = &timing->spreads[TL_METRIC_RESPONSE];
    if (response->count == 0)
        return;
    g_assert_true(response->min.ns <= response->mean_ns && response->mean_ns <= response->max.ns);
    if (!tl_job_find_exactly(snapshot, timing->subject, response->max.range, &job, NULL))
        return;
    g_autoptr(GArray) parts = tl_why_list_parts(snapshot, &job, NULL);
    int64_t left_ns = tl_range_length(job.range);
    for (guint i = 0; i < parts->len; i++)
        left_ns -= g_array_index(parts, TlPart, i).ns;
    g_assert_cmpint(left_ns, ==, 0);
    take_text(tl_why_dup_sentence(snapshot, &job, parts));
}

static void draw_chart(const TlSnapshot *snapshot, const TlTiming *timing, TlMetric metric)
{
    if (timing->spreads[metric].count == 0)
        return;
    g_autofree TlDistribution *distribution = tl_distribution_new(snapshot, timing, metric, NULL);
    cairo_t *cr = new_cairo();
    tl_painter_draw_chart(get_painter(), cr, &(TlChart){ distribution, "", WIDTH, HEIGHT, snapshot->range });
    finish_cairo(cr);
}

static void read_analysis(const TlAnalysis *analysis, guint32 seed)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    const GArray *timings = analysis->timings;
    for (guint i = 0; i < timings->len; i++)
        explain_worst_job(analysis->snapshot, &g_array_index(timings, TlTiming, i));
    if (timings->len > 0)
        draw_chart(analysis->snapshot, &g_array_index(timings, TlTiming, g_rand_int(rand) % timings->len),
                   g_rand_int(rand) % TL_N_METRICS);
    for (guint i = 0; i < analysis->findings->len; i++)
        take_text(g_strdup(g_array_index(analysis->findings, TlFinding, i).summary));
    take_text(tl_rules_propose(analysis));

    g_autoptr(GArray) changes = tl_comparison_list(analysis, analysis, (TlThreshold){ 0 });
    for (guint i = 0; i < changes->len; i++)
        g_assert_cmpint(g_array_index(changes, TlChange, i).outcome, !=, TL_OUTCOME_FAIL);
}

static int64_t pick_time(const TlSnapshot *snapshot, GRand *rand)
{
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, g_rand_int(rand) % snapshot->events.length);
    return tl_event_reader_next(&reader)->time_ns;
}

static void point_and_paint(const TlAnalysis *analysis, TlRange range, guint32 seed)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    const TlSnapshot *snapshot = analysis->snapshot;
    g_autoptr(TlLayout) layout = tl_layout_new(snapshot, &(TlLayoutOptions){ .order = g_rand_int(rand) % 4 });
    TlScene scene = { snapshot, layout, tl_viewport_limit(tl_viewport_around(range, 0), snapshot->range) };
    scene.analysis = analysis;
    for (int i = 0; i < N_PROBES && layout->n_rows > 0; i++) {
        const TlRow *row = &layout->rows[g_rand_int(rand) % layout->n_rows];
        scene.scroll_y = MAX(row->top - HEIGHT / 4, 0);
        if (row->lane == TL_NO_ENTITY)
            continue;
        scene.selection = tl_item_find(snapshot, row, pick_time(snapshot, rand), tl_range_length(range) / WIDTH);
        scene.selection = tl_item_step(scene.selection, snapshot, g_rand_boolean(rand));
        take_description(tl_description_new_for_item(snapshot, &scene.selection));
    }
    TlItem entity = tl_item_for_entity(snapshot, g_rand_int(rand) % snapshot->n_entities);
    take_description(tl_description_new_for_item(snapshot, &entity));
    tl_exercise_scene(scene);
}

static void export(const TlSnapshot *snapshot, TlRange range, guint32 seed)
{
    size_t n_formats = 1;
    while (tl_export_format_list()[n_formats].name != NULL)
        n_formats++;
    const TlExportFormat *format = &tl_export_format_list()[seed % n_formats];
    g_assert_true(tl_export_run(&(TlExport){ snapshot, range, format, "/dev/null" }, NULL));
}

bool tl_exercise_all;

bool tl_exercise_is_due(guint32 seed, guint32 stage)
{
    return tl_exercise_all || (seed * 2654435761U >> 16) % N_TURNS == stage;
}

void tl_exercise_trace(TlSnapshot *snapshot, guint32 seed)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
    int64_t a_ns = pick_time(snapshot, rand);
    int64_t b_ns = pick_time(snapshot, rand);
    TlRange range = g_rand_boolean(rand) ? snapshot->range : (TlRange){ MIN(a_ns, b_ns), MAX(a_ns, b_ns) };
    add_up(snapshot, range);
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(snapshot, NULL, NULL);
    if (tl_exercise_is_due(seed, TL_STAGE_READING)) {
        read_events(snapshot);
        read_analysis(analysis, seed);
        read_reports(analysis, range);
    }
    if (tl_exercise_is_due(seed, TL_STAGE_PAINTING))
        point_and_paint(analysis, range, seed);
    if (tl_exercise_is_due(seed, TL_STAGE_EXPORT))
        export(snapshot, range, seed);
}

void tl_exercise_rules(TlSnapshot *snapshot, GArray *rules)
{
    g_autoptr(TlAnalysis) analysis = tl_analysis_new(snapshot, rules, NULL);
    g_assert_cmpuint(analysis->verdicts->len, ==, rules->len);
    for (guint i = 0; i < rules->len; i++)
        take_text(tl_verdict_dup_sentence(&g_array_index(analysis->verdicts, TlVerdict, i), snapshot));
    g_autoptr(TlLayout) layout = tl_layout_new(snapshot, &(TlLayoutOptions){ 0 });
    tl_exercise_scene((TlScene){ snapshot, layout, tl_viewport_whole(snapshot->range), .analysis = analysis });
}

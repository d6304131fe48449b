#include "tl-html-pictures.h"

#include "tl-chains.h"
#include "tl-chart.h"
#include "tl-graph.h"
#include "tl-waits.h"

#include <glib/gi18n.h>

#define FONT_FAMILY "Cantarell,Sans"
#define MARGIN 0.15 /* of a moment's length, on each side */

enum {
    SCALE = 2, /* device pixels to one of the page, which is sharp enough for paper */
    WIDTH = 1000,
    TALLEST_MOMENT = 420,
    TALLEST_OVERVIEW = 760,
    CHART_HEIGHT = 150,
    CONTEXT_EVENTS = 30, /* on each side of a moment that has no length */
    MOST_OF_A_KIND = 4,  /* of the worst moments */
    MOST_CHARTS = 8,
};

TlPainter *tl_html_pictures_new_painter(void)
{
    return tl_painter_new(&(TlLook){ FONT_FAMILY, 0.9 * SCALE * TL_DEFAULT_FONT_SIZE_PX });
}

/* Timelines */

static int64_t get_event_time(const TlSnapshot *snapshot, uint64_t row)
{
    g_autofree TlEventReader *reader = g_new(TlEventReader, 1);
    tl_event_reader_init(reader, &snapshot->events, MIN(row, snapshot->events.length - 1));
    const TlEvent *event = tl_event_reader_next(reader);
    return event != NULL ? event->time_ns : snapshot->range.end_ns;
}

static TlViewport frame(const TlSnapshot *snapshot, TlRange range)
{
    if (tl_range_length(range) == 0) {
        uint64_t row = tl_event_log_find(&snapshot->events, range.start_ns);
        range.start_ns = MIN(range.start_ns, get_event_time(snapshot, row - MIN(row, CONTEXT_EVENTS)));
        range.end_ns = MAX(range.end_ns, get_event_time(snapshot, row + CONTEXT_EVENTS));
    }
    return tl_viewport_limit(tl_viewport_around(range, MARGIN), snapshot->range);
}

static GArray *list_lanes(const TlSnapshot *snapshot, const TlEntityId *subjects)
{
    GArray *lanes = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    for (size_t i = 0; subjects != NULL && subjects[i] != TL_NO_ENTITY; i++) {
        TlEntityId holders = tl_snapshot_next_lane(snapshot, subjects[i], TL_ENTITY_HOLDER_LANE, TL_NO_ENTITY);
        TlEntityId lane = holders != TL_NO_ENTITY ? holders : tl_item_for_entity(snapshot, subjects[i]).lane;
        bool is_new = lane != TL_NO_ENTITY;
        for (guint j = 0; j < lanes->len; j++)
            is_new &= g_array_index(lanes, TlEntityId, j) != lane;
        if (is_new)
            g_array_append_val(lanes, lane);
    }
    return lanes;
}

/* A picture that cannot hold every row ends with a whole one. */
static int fit_height(TlPainter *painter, TlScene scene, int most)
{
    int64_t full_height = tl_painter_measure_full_height(painter, &scene);
    if (full_height <= most)
        return (int)full_height;
    scene.height = most;
    TlGeometry geometry = tl_painter_measure(painter, &scene);
    int room = geometry.lanes.bottom - geometry.lanes.top;
    size_t cut = MIN(tl_layout_find_row_at(scene.layout, room / geometry.unit), scene.layout->n_rows - 1);
    cut -= cut > 0 && scene.layout->rows[cut - 1].kind == TL_ROW_HEADING;
    return most - room + (int)(scene.layout->rows[cut].top * geometry.unit);
}

void tl_html_pictures_add_timeline(const TlHtmlPictures *self, TlRange range, const TlEntityId *subjects,
                                   const char *caption)
{
    const TlSnapshot *snapshot = self->query->snapshot;
    range = tl_range_clip(range, snapshot->range);
    TlViewport viewport = subjects != NULL ? frame(snapshot, range) : tl_viewport_around(range, 0);
    g_autoptr(GArray) lanes = list_lanes(snapshot, subjects);
    g_autoptr(TlLayout) layout = tl_layout_new(
        snapshot, &(TlLayoutOptions){ .pinned = lanes, .folds_quiet = true, .view = tl_viewport_get_range(&viewport) });
    TlScene scene = {
        snapshot,
        layout,
        viewport,
        .width = SCALE * WIDTH,
        .measure = range,
        .has_measure = subjects != NULL && tl_range_length(range) > 0,
        .analysis = self->query->analysis,
        .bookmarks = (const TlBookmark *)self->bookmarks->data,
        .n_bookmarks = self->bookmarks->len,
    };
    scene.height = fit_height(self->painter, scene, SCALE * (subjects != NULL ? TALLEST_MOMENT : TALLEST_OVERVIEW));
    tl_html_add_picture(self->html, tl_picture_encode(self->painter, &scene, TL_PICTURE_PNG, NULL), WIDTH, caption);
}

/* The worst moments */

typedef struct {
    const TlHtmlPictures *pictures;
    GArray *shown;    /* TlRange */
    unsigned n_added; /* of the kind at hand */
} Gallery;

/* One job may break a rule, be a finding and be the longest. It is shown once. */
static void add_moment(Gallery *self, TlRange range, const TlEntityId *subjects, const char *caption)
{
    TlRange asked = self->pictures->query->range;
    bool is_wanted = self->n_added < MOST_OF_A_KIND && range.start_ns <= asked.end_ns && range.end_ns >= asked.start_ns;
    for (guint i = 0; i < self->shown->len; i++)
        is_wanted &= memcmp(&g_array_index(self->shown, TlRange, i), &range, sizeof range) != 0;
    if (!is_wanted)
        return;
    if (self->shown->len == 0)
        tl_html_add_section(self->pictures->html, _("Worst Moments"));
    g_array_append_val(self->shown, range);
    self->n_added++;
    tl_html_pictures_add_timeline(self->pictures, range, subjects, caption);
}

static void add_broken_rules(Gallery *self, const TlAnalysis *analysis)
{
    for (guint i = 0; analysis->verdicts != NULL && i < analysis->verdicts->len; i++) {
        const TlVerdict *verdict = &g_array_index(analysis->verdicts, TlVerdict, i);
        if (verdict->outcome != TL_OUTCOME_FAIL || !verdict->has_moment || verdict->finding != NULL)
            continue;
        g_autofree char *caption = tl_verdict_dup_sentence(verdict, analysis->snapshot);
        add_moment(self, verdict->worst.range, (const TlEntityId[]){ verdict->worst.lane, TL_NO_ENTITY }, caption);
    }
}

/* The first of each kind, so that many of one kind do not crowd out the others. */
static void add_findings(Gallery *self, const GArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const TlFinding *finding = &g_array_index(findings, TlFinding, i);
        if (i > 0 && finding[-1].kind == finding->kind)
            continue;
        TlEntityId subjects[TL_FINDING_MOST_ENTITIES + 1] = { 0 };
        memcpy(subjects, finding->entities, sizeof finding->entities);
        g_autofree char *caption =
            g_strdup_printf(_("%s: %s"), tl_finding_kind_get_label(finding->kind), finding->summary);
        add_moment(self, finding->range, subjects, caption);
    }
}

static const TlCell *find_cell(const TlTable *table, const TlCell *cells, const char *key)
{
    for (size_t i = 0; i < table->n_columns; i++)
        if (g_strcmp0(cells[i].key, key) == 0)
            return &cells[i];
    return NULL;
}

char *tl_html_pictures_dup_chain_caption(const TlTable *chains, const TlCell *cells)
{
    const TlCell *summary = find_cell(chains, cells, "summary");
    return summary->is_known ? g_strdup_printf(_("%s: %s"), find_cell(chains, cells, "name")->text, summary->text)
                             : NULL;
}

static void add_chains(Gallery *self, TlTable *chains)
{
    const TlCell *cells;
    for (uint64_t row = 0; self->n_added < MOST_OF_A_KIND && (cells = tl_table_get_row(chains, row)) != NULL; row++) {
        const TlCell *name = find_cell(chains, cells, "name");
        g_autofree char *caption = tl_html_pictures_dup_chain_caption(chains, cells);
        if (caption == NULL)
            continue;
        TlChain chain;
        TlEntityId stages[G_N_ELEMENTS(chain.stages) + 1] = { name->target.entity };
        if (tl_chain_parse(&chain, chains->query->snapshot, name->text, NULL))
            memcpy(stages, chain.stages, chain.n_stages * sizeof *stages);
        add_moment(self, name->target.range, stages, caption);
    }
}

/* A subject, and the first of its measures that has samples: for a task that is its response time. */
typedef struct {
    const TlTiming *timing;
    TlMetric metric;
    const TlSpread *spread;
} Measure;

static int compare_measures(const void *a, const void *b)
{
    int64_t first_ns = ((const Measure *)a)->spread->max.ns, second_ns = ((const Measure *)b)->spread->max.ns;
    return (first_ns < second_ns) - (first_ns > second_ns);
}

/* Returns: (transfer full): Measure, the longest first. */
static GArray *list_measures(const TlAnalysis *analysis)
{
    GArray *measures = g_array_new(FALSE, FALSE, sizeof(Measure));
    for (guint i = 0; i < analysis->timings->len; i++) {
        const TlTiming *timing = &g_array_index(analysis->timings, TlTiming, i);
        TlMetric metric = 0;
        while (metric < TL_N_METRICS && timing->spreads[metric].count < 2)
            metric++;
        if (metric < TL_N_METRICS)
            g_array_append_vals(measures, &(Measure){ timing, metric, &timing->spreads[metric] }, 1);
    }
    g_array_sort(measures, compare_measures);
    return measures;
}

static char *dup_title(const TlSnapshot *snapshot, const Measure *measure, const char *more)
{
    return g_strjoin(" · ", snapshot->entities[measure->timing->subject].name, tl_metric_get_label(measure->metric),
                     more, NULL);
}

static void add_longest(Gallery *self, const TlAnalysis *analysis)
{
    g_autoptr(GArray) measures = list_measures(analysis);
    for (guint i = 0; i < measures->len && self->n_added < MOST_OF_A_KIND / 2; i++) {
        const Measure *measure = &g_array_index(measures, Measure, i);
        const TlSample *worst = tl_spread_get_worst(measure->spread);
        bool is_bound = tl_spread_is_bound(measure->spread, analysis->snapshot);
        g_autofree char *caption =
            dup_title(analysis->snapshot, measure, tl_bound_format(tl_duration_format(worst->ns), is_bound).text);
        add_moment(self, worst->range, (const TlEntityId[]){ worst->lane, TL_NO_ENTITY }, caption);
    }
}

void tl_html_pictures_add_worst(const TlHtmlPictures *self, TlTable *chains)
{
    const TlAnalysis *analysis = self->query->analysis;
    g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(TlRange));
    add_broken_rules(&(Gallery){ self, shown }, analysis);
    add_findings(&(Gallery){ self, shown }, analysis->findings);
    add_chains(&(Gallery){ self, shown }, chains);
    add_longest(&(Gallery){ self, shown }, analysis);
}

/* Charts and the graph */

static void draw_chart(TlPainter *painter, cairo_t *cr, const void *chart)
{
    tl_painter_draw_chart(painter, cr, chart);
}

void tl_html_pictures_add_charts(const TlHtmlPictures *self)
{
    const TlSnapshot *snapshot = self->query->snapshot;
    g_autoptr(GArray) measures = list_measures(self->query->analysis);
    for (guint i = 0; i < MIN(measures->len, MOST_CHARTS) && !tl_progress_is_cancelled(self->query->progress); i++) {
        const Measure *measure = &g_array_index(measures, Measure, i);
        g_autofree TlDistribution *distribution =
            tl_distribution_new(snapshot, measure->timing, measure->metric, self->query->progress);
        g_autofree char *note = tl_timing_dup_note(snapshot, measure->timing, measure->metric);
        g_autofree char *title = dup_title(snapshot, measure, note);
        TlChart chart = { distribution, "", SCALE * WIDTH, SCALE * CHART_HEIGHT, self->query->range };
        TlDrawing drawing = { chart.width, chart.height, draw_chart, &chart };
        tl_html_add_picture(self->html, tl_picture_encode_drawing(self->painter, &drawing, TL_PICTURE_PNG, NULL), WIDTH,
                            title);
    }
}

void tl_html_pictures_add_graph(const TlHtmlPictures *self)
{
    TlQuery *query = self->query;
    g_autoptr(GArray) routes = tl_routes_list(query->snapshot, query->range, query->progress);
    if (routes->len == 0)
        return;
    g_autoptr(TlGraph) graph = tl_graph_new(query->snapshot, routes, FONT_FAMILY);
    /* The page shrinks a large graph, which then needs no further pixels. */
    g_autoptr(TlPainter) coarse = tl_painter_new(&(TlLook){ FONT_FAMILY, TL_DEFAULT_FONT_SIZE_PX });
    TlPainter *painter = graph->width > SCALE * WIDTH ? coarse : self->painter;
    tl_html_add_heading(self->html, _("Graph"));
    tl_html_add_picture(self->html, tl_graph_encode(graph, painter, TL_PICTURE_PNG, false, NULL), graph->width * 9 / 10,
                        graph->caption);
}

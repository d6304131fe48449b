#include "tl-layout-private.h"

#include "tl-evidence.h"
#include "tl-naming.h"

#include <glib/gi18n.h>

enum {
    MANY_TASKS = 100,
    MOST_SORTED_BY_NAME = 20000, /* more would stall the window, and keep the order of their appearance */
    MANY_MINOR_LANES = 8,
    MANY_INTERRUPT_LANES = 16,
    NEAR_HEIGHT = 150, /* within which a CPU's row is seen together with its task's */
    LEVEL_HEIGHT = 32,
    FEW_CPUS = 4,
    LOW_CPU_HEIGHT = 22,
    MOST_NAMED_QUIET = 12,
    FIRST_SECTION_KEY = 1 << 30, /* above every entity */
    QUIET_KEY = FIRST_SECTION_KEY + TL_N_ENTITY_KINDS,
};

static const int heights[] = {
    [TL_ROW_HEADING] = 22, [TL_ROW_PROCESS] = 22, [TL_ROW_CPU] = 30,     [TL_ROW_INTERRUPT] = 24, [TL_ROW_TASK] = 24,
    [TL_ROW_REGIONS] = 18, [TL_ROW_SPANS] = 24,   [TL_ROW_MACHINE] = 24, [TL_ROW_COUNTER] = 48,
};

static const TlEntity *get(const TlPlanner *self, TlEntityId id)
{
    return &self->snapshot->entities[id];
}

static int count_rows(const TlPlanner *self)
{
    return (int)self->rows->len;
}

static TlRow *add_row(TlPlanner *self, TlRowKind kind, TlEntityId lane, TlEntityId subject, int indent)
{
    TlRow row = { kind, lane, subject, get(self, subject)->name, .indent = indent, .height = heights[kind] };
    row.top = self->layout->height;
    if (get(self, lane)->kind == TL_ENTITY_QUEUE)
        row.height = LEVEL_HEIGHT;
    else if (kind == TL_ROW_CPU && self->snapshot->cpus->len > FEW_CPUS)
        row.height = LOW_CPU_HEIGHT;
    if (kind == TL_ROW_HEADING || kind == TL_ROW_PROCESS)
        self->shade_next = true;
    else if (kind != TL_ROW_REGIONS) /* regions share their task's band */
        self->shade_next = !self->shade_next;
    row.is_shaded = self->shade_next;
    self->layout->height += row.height;
    g_array_append_val(self->rows, row);
    if (lane != TL_NO_ENTITY && (kind != TL_ROW_CPU || self->layout->row_of[lane] == 0))
        self->layout->row_of[lane] = count_rows(self);
    if (subject != TL_NO_ENTITY && self->layout->row_of[subject] == 0)
        self->layout->row_of[subject] = count_rows(self);
    return &g_array_index(self->rows, TlRow, self->rows->len - 1);
}

/* Returns whether the rows below it are shown. */
static bool make_foldable(const TlPlanner *self, TlRow *row, uint32_t key, bool folded_at_first)
{
    void *choice = NULL;
    bool has_choice = self->options->folds != NULL &&
                      g_hash_table_lookup_extended(self->options->folds, GUINT_TO_POINTER(key), NULL, &choice);
    row->fold_key = key;
    bool is_backbone = key == FIRST_SECTION_KEY + TL_ENTITY_CPU || key == FIRST_SECTION_KEY + TL_ENTITY_TASK ||
                       key == FIRST_SECTION_KEY + TL_ENTITY_NONE;
    TlFolding folding = self->options->folding;
    row->is_folded = has_choice                    ? choice != NULL
                     : folding == TL_FOLDING_USUAL ? folded_at_first
                                                   : folding == TL_FOLDING_ALL && !is_backbone;
    return !row->is_folded;
}

G_GNUC_PRINTF(2, 3) static const char *keep_text(const TlPlanner *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(self->layout->texts, text);
}

static bool add_heading(TlPlanner *self, TlEntityKind kind, const char *title, const char *remark, size_t n_members)
{
    if (n_members == 0)
        return false;
    TlRow *row = add_row(self, TL_ROW_HEADING, TL_NO_ENTITY, TL_NO_ENTITY, 0);
    bool is_filtered = self->options->filter != NULL || self->options->only != NULL;
    bool is_minor = kind == TL_ENTITY_COUNTER || kind == TL_ENTITY_PRIORITY_LANE || kind == TL_ENTITY_HOLDER_LANE ||
                    kind == TL_ENTITY_QUEUE;
    bool is_long = (is_minor && n_members > MANY_MINOR_LANES) ||
                   (kind == TL_ENTITY_INTERRUPT && self->n_interrupt_lanes > MANY_INTERRUPT_LANES);
    bool is_in_the_way = kind == TL_ENTITY_CPU && n_members > FEW_CPUS && self->options->filter != NULL;
    bool is_open = make_foldable(self, row, FIRST_SECTION_KEY + kind, is_filtered ? is_in_the_way : is_long);
    row->title = is_open ? title : keep_text(self, "%s (%zu)", title, n_members);
    row->remark = is_open ? remark : NULL;
    return is_open;
}

/* Puts an owner's regions below its row, which is the last. */
static void add_regions(TlPlanner *self, TlEntityId owner)
{
    TlRow *row = &g_array_index(self->rows, TlRow, self->rows->len - 1);
    int indent = row->indent;
    TlEntityId lane = tl_snapshot_next_lane(self->snapshot, owner, TL_ENTITY_REGION_LANE, TL_NO_ENTITY);
    for (; lane != TL_NO_ENTITY && tl_planner_find_lifelong_region(self, lane) != TL_NO_ENTITY;
         lane = tl_snapshot_next_lane(self->snapshot, owner, TL_ENTITY_REGION_LANE, lane))
        self->layout->row_of[lane] = count_rows(self);
    if (lane == TL_NO_ENTITY || row->subject != owner ||
        (row->fold_key == 0 && !make_foldable(self, row, owner, self->n_tasks > MANY_TASKS)))
        return;
    for (; lane != TL_NO_ENTITY; lane = tl_snapshot_next_lane(self->snapshot, owner, TL_ENTITY_REGION_LANE, lane))
        add_row(self, TL_ROW_REGIONS, lane, owner, indent)->title = "";
}

static const char *make_whole_name(const TlPlanner *self, TlEntityId id)
{
    const char *distinction = tl_snapshot_get_distinction(self->snapshot, id);
    return distinction != NULL ? keep_text(self, "%s (%s)", get(self, id)->name, distinction) : get(self, id)->name;
}

static const char *make_title(const TlPlanner *self, TlEntityId id)
{
    const TlEntity *lane = get(self, id);
    const TlEntity *parent = get(self, lane->parent);
    switch (lane->kind) {
    case TL_ENTITY_TASK:
        return make_whole_name(self, id);
    case TL_ENTITY_INTERRUPT_LANE: {
        const char *name = make_whole_name(self, lane->parent);
        bool is_alone = tl_snapshot_next_lane(self->snapshot, lane->parent, lane->kind, TL_NO_ENTITY) == id &&
                        tl_snapshot_next_lane(self->snapshot, lane->parent, lane->kind, id) == TL_NO_ENTITY;
        return is_alone ? name : keep_text(self, "%s · %s", name, get(self, lane->number)->name);
    }
    case TL_ENTITY_PRIORITY_LANE:
        return keep_text(self, _("%s · priority"), parent->name);
    case TL_ENTITY_HOLDER_LANE:
        return keep_text(self, _("%s · holder"), parent->name);
    case TL_ENTITY_STACK_LANE:
        return keep_text(self, _("%s · free stack"), parent->name);
    case TL_ENTITY_SEMAPHORE:
    case TL_ENTITY_QUEUE:
        return keep_text(self, _("%s · level"), lane->name);
    default:
        return lane->parent != TL_NO_ENTITY ? keep_text(self, "%s · %s", lane->name, parent->name) : lane->name;
    }
}

static TlRowKind get_row_kind(const TlEntity *lane)
{
    switch (lane->kind) {
    case TL_ENTITY_CPU:
        return TL_ROW_CPU;
    case TL_ENTITY_INTERRUPT:
    case TL_ENTITY_INTERRUPT_LANE:
        return TL_ROW_INTERRUPT;
    case TL_ENTITY_REGION:
    case TL_ENTITY_OBJECT: /* a tracepoint */
        return TL_ROW_SPANS;
    default:
        return lane->series.kind == TL_SERIES_NUMBERS  ? TL_ROW_COUNTER
               : lane->series.kind == TL_SERIES_LABELS ? TL_ROW_MACHINE
                                                       : TL_ROW_TASK;
    }
}

/* Repeats the revealed task's CPU above it, if that is too far up to be seen. */
static void add_cpu_of_revealed(TlPlanner *self, int indent)
{
    TlEntityId cpu = self->options->revealed_cpu;
    int index = self->layout->row_of[cpu];
    if (cpu != TL_NO_ENTITY &&
        (index == 0 || self->layout->height - g_array_index(self->rows, TlRow, index - 1).top > NEAR_HEIGHT) &&
        (self->snapshot->n_cpus > 1 || self->n_tasks > TL_LAYOUT_FEW_TASKS))
        add_row(self, TL_ROW_CPU, cpu, cpu, indent);
}

static void add_lane(TlPlanner *self, TlEntityId id, int indent)
{
    TlRowKind kind = get_row_kind(get(self, id));
    TlEntityId subject = kind == TL_ROW_INTERRUPT ? tl_snapshot_get_subject(self->snapshot, id) : id;
    TlRow *row = add_row(self, kind, id, subject, indent);
    row->title = make_title(self, id);
    row->remark = tl_entity_is_overhead(get(self, id)) ? _("overhead") : NULL;
    if (kind == TL_ROW_TASK)
        add_regions(self, id);
}

static void add_cpus(TlPlanner *self)
{
    g_autoptr(GArray) cpus = tl_snapshot_list(self->snapshot, TL_ENTITY_CPU);
    const char *remark = tl_snapshot_get_property(self->snapshot, "cpus");
    if (cpus->len == 0) {
        TlRow *row = add_row(self, TL_ROW_HEADING, TL_NO_ENTITY, TL_NO_ENTITY, 0);
        row->title = _("CPUs");
        row->remark = remark != NULL ? keep_text(self, "%s", remark) : _("This trace does not say which CPU ran what.");
    }
    bool needs_heading = cpus->len != 1 || remark != NULL || self->rows->len > 0;
    if (needs_heading &&
        !add_heading(self, TL_ENTITY_CPU, _("CPUs"), remark != NULL ? keep_text(self, "%s", remark) : NULL, cpus->len))
        return;
    for (size_t i = 0; i < cpus->len; i++)
        if (self->layout->row_of[g_array_index(cpus, TlEntityId, i)] == 0)
            add_lane(self, g_array_index(cpus, TlEntityId, i), 0);
}

static int compare_cpus_of_lanes(const void *a, const void *b, void *data)
{
    const TlPlanner *self = data;
    return COMPARE(get(self, get(self, *(const TlEntityId *)a)->number)->number,
                   get(self, get(self, *(const TlEntityId *)b)->number)->number);
}

static void add_interrupt(TlPlanner *self, TlEntityId id)
{
    g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    for (TlEntityId lane = 0; (lane = tl_snapshot_next_lane(self->snapshot, id, TL_ENTITY_INTERRUPT_LANE, lane)) != 0;)
        g_array_append_val(lanes, lane);
    if (lanes->len == 0)
        g_array_append_val(lanes, id);
    g_array_sort_with_data(lanes, compare_cpus_of_lanes, self);
    for (size_t i = 0; i < lanes->len; i++) {
        TlEntityId lane = g_array_index(lanes, TlEntityId, i);
        if (lane == id || self->layout->row_of[lane] == 0)
            add_lane(self, lane, 0);
    }
    add_regions(self, id);
}

static void add_interrupts(TlPlanner *self)
{
    g_autoptr(GArray) ids = tl_planner_list_shown(self, TL_ENTITY_INTERRUPT);
    if (add_heading(self, TL_ENTITY_INTERRUPT, _("Interrupts"), NULL, ids->len))
        for (size_t i = 0; i < ids->len; i++)
            add_interrupt(self, g_array_index(ids, TlEntityId, i));
}

static const char *get_tasks_remark(const TlPlanner *self)
{
    if (self->n_hidden > 0)
        return keep_text(self, ngettext("%zu task is not shown", "%zu tasks are not shown", self->n_hidden),
                         self->n_hidden);
    if (!(self->snapshot->facts & TL_FACT_SCHEDULING))
        return _("The scheduler was not traced, so running means: not in a traced wait.");
    if (self->order == TL_ORDER_LOAD)
        return _("Busiest first");
    bool has_priorities = self->order == TL_ORDER_PRIORITY && self->snapshot->task_urgency != TL_URGENCY_UNKNOWN;
    return has_priorities ? _("Most urgent first") : NULL;
}

static void add_groups(TlPlanner *self, const GArray *list)
{
    const TlEntityId *ids = (const TlEntityId *)list->data;
    for (size_t first = 0, end = 0; first < list->len; first = end) {
        TlEntityId group = tl_planner_get_group(self, ids[first]);
        while (end < list->len && tl_planner_get_group(self, ids[end]) == group)
            end++;
        /* A process that is one thread whose name tells it needs no row of its own. */
        bool has_row =
            group != TL_NO_ENTITY && (end - first > 1 || ids[first] == group ||
                                      !g_str_has_prefix(get(self, ids[first])->name, get(self, group)->name));
        bool is_open = !has_row || make_foldable(self, add_row(self, TL_ROW_PROCESS, group, group, 0), group, false);
        if (has_row && is_open)
            add_regions(self, group);
        for (size_t i = first; i < end; i++) {
            if (ids[i] == self->options->revealed && is_open)
                add_cpu_of_revealed(self, has_row);
            if (!is_open)
                self->layout->row_of[ids[i]] = count_rows(self);
            else if (ids[i] != group)
                add_lane(self, ids[i], has_row);
        }
    }
}

static void add_quiet_tasks(TlPlanner *self, const GArray *quiet)
{
    if (quiet->len == 0)
        return;
    TlRow *row = add_row(self, TL_ROW_HEADING, TL_NO_ENTITY, TL_NO_ENTITY, 0);
    row->title = keep_text(self, ngettext("%u Quiet Task", "%u Quiet Tasks", quiet->len), quiet->len);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(quiet->len, MOST_NAMED_QUIET); i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", get(self, g_array_index(quiet, TlEntityId, i))->name);
    row->remark =
        keep_text(self, _("Not seen to run in this view: %s%s"), names->str, quiet->len > MOST_NAMED_QUIET ? "…" : "");
    if (make_foldable(self, row, QUIET_KEY, true))
        add_groups(self, quiet);
}

static void add_tasks(TlPlanner *self)
{
    g_autoptr(GArray) list = tl_planner_list_shown(self, TL_ENTITY_TASK);
    if (!add_heading(self, TL_ENTITY_TASK, _("Tasks"), get_tasks_remark(self), list->len + self->n_hidden))
        return;
    g_autoptr(GArray) quiet = tl_planner_take_quiet(self, list);
    add_groups(self, list);
    add_quiet_tasks(self, quiet);
}

static void add_plain_section(TlPlanner *self, TlEntityKind kind, const char *title)
{
    g_autoptr(GArray) ids = tl_planner_list_shown(self, kind);
    if (!add_heading(self, kind, title, NULL, ids->len))
        return;
    for (size_t i = 0; i < ids->len; i++) {
        TlEntityId id = g_array_index(ids, TlEntityId, i);
        add_lane(self, id, 0);
        if (kind == TL_ENTITY_HOLDER_LANE || kind == TL_ENTITY_QUEUE) { /* the heading says what the row shows */
            TlEntityId object = tl_snapshot_get_subject(self->snapshot, id);
            g_array_index(self->rows, TlRow, self->rows->len - 1).title = make_whole_name(self, object);
            self->layout->row_of[object] = count_rows(self);
        }
    }
}

static void add_pinned(TlPlanner *self)
{
    const GArray *pinned = self->options->pinned;
    if (pinned == NULL || !add_heading(self, TL_ENTITY_NONE, _("Pinned"), NULL, pinned->len))
        return;
    for (size_t i = 0; i < pinned->len; i++) {
        guint index = self->rows->len;
        add_lane(self, g_array_index(pinned, TlEntityId, i), 0);
        g_array_index(self->rows, TlRow, index).is_pinned = true;
    }
}

/* Finds the loads and the states in use, and settles the order. */
static void survey(TlPlanner *self)
{
    size_t n_grouped = 0;
    for (TlEntityId id = 1; id < self->snapshot->n_entities; id++) {
        const TlEntity *entity = get(self, id);
        self->layout->has_failed_allocations |= entity->kind == TL_ENTITY_HEAP && entity->entries.length > 0;
        if (entity->kind != TL_ENTITY_TASK && entity->kind != TL_ENTITY_CPU && entity->kind != TL_ENTITY_INTERRUPT_LANE)
            continue;
        TlStateTimes times = tl_series_sum(&entity->series, self->snapshot->range);
        for (TlState state = TL_STATE_NONE + 1; state < TL_N_STATES; state++)
            self->layout->used_states |= (times.ns[state] > 0) << state;
        self->loads_ns[id] = tl_state_times_get_busy(&times);
        self->loads_ns[entity->parent] += MIN(self->loads_ns[id], INT64_MAX - self->loads_ns[entity->parent]);
        self->n_interrupt_lanes += entity->kind == TL_ENTITY_INTERRUPT_LANE;
        if (entity->kind != TL_ENTITY_TASK)
            continue;
        self->n_tasks++;
        n_grouped += entity->parent != TL_NO_ENTITY;
    }
    self->order = self->options->order;
    self->sorts_by_name = self->order == TL_ORDER_NAME || self->snapshot->n_entities <= MOST_SORTED_BY_NAME;
    if (self->order == TL_ORDER_AUTOMATIC)
        self->order = n_grouped > MANY_TASKS ? TL_ORDER_LOAD : TL_ORDER_PRIORITY;
}

TlLayout *tl_layout_new(const TlSnapshot *snapshot, const TlLayoutOptions *options)
{
    TlLayout *layout = g_new0(TlLayout, 1);
    layout->n_entities = snapshot->n_entities;
    layout->row_of = g_new0(int, snapshot->n_entities);
    layout->texts = g_string_chunk_new(1024);

    g_autofree int64_t *loads_ns = g_new0(int64_t, snapshot->n_entities);
    TlPlanner planner = { layout, snapshot, options, g_array_new(FALSE, FALSE, sizeof(TlRow)), loads_ns };
    survey(&planner);
    add_pinned(&planner);
    add_cpus(&planner);
    add_interrupts(&planner);
    add_tasks(&planner);
    add_plain_section(&planner, TL_ENTITY_HOLDER_LANE, _("Locks"));
    add_plain_section(&planner, TL_ENTITY_QUEUE, _("Queues"));
    add_plain_section(&planner, TL_ENTITY_REGION, _("Intervals"));
    add_plain_section(&planner, TL_ENTITY_OBJECT, _("Tracepoints"));
    add_plain_section(&planner, TL_ENTITY_MACHINE, _("State Machines"));
    add_plain_section(&planner, TL_ENTITY_COUNTER, _("Counters"));
    add_plain_section(&planner, TL_ENTITY_HEAP, _("Heaps"));
    add_plain_section(&planner, TL_ENTITY_PRIORITY_LANE, _("Priority Changes"));

    layout->n_rows = planner.rows->len;
    layout->rows = (TlRow *)g_array_free(planner.rows, FALSE);
    return layout;
}

void tl_layout_unfold_way_to(GHashTable *folds, const TlSnapshot *snapshot, TlEntityId id)
{
    const TlEntity *entity = &snapshot->entities[id];
    const uint32_t keys[] = { id, entity->parent,
                              FIRST_SECTION_KEY + (entity->kind == TL_ENTITY_PROCESS ? TL_ENTITY_TASK : entity->kind) };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        g_hash_table_insert(folds, GUINT_TO_POINTER(keys[i]), GINT_TO_POINTER(false));
}

void tl_layout_free(TlLayout *self)
{
    g_free(self->rows);
    g_free(self->row_of);
    g_string_chunk_free(self->texts);
    g_free(self);
}

size_t tl_layout_find_row_at(const TlLayout *self, double y)
{
    size_t low = 0;
    size_t high = self->n_rows;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (self->rows[middle].top + self->rows[middle].height <= y)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const TlRow *tl_layout_get_row_of(const TlLayout *self, TlEntityId id)
{
    return id < self->n_entities && self->row_of[id] > 0 ? &self->rows[self->row_of[id] - 1] : NULL;
}

#include "tl-layout.h"

#include "tl-stats.h"
#include "tl-text.h"

#include <glib/gi18n.h>

enum {
    MANY_TASKS = 100,
    MOST_SORTED_BY_NAME = 20000, /* more would stall the window, and keep the order of their appearance */
    MANY_COUNTERS = 8,
    MANY_INTERRUPT_LANES = 16,
    FIRST_SECTION_KEY = 1 << 30, /* above every entity */
};

static const int heights[] = {
    [TL_ROW_HEADING] = 24, [TL_ROW_PROCESS] = 22, [TL_ROW_CPU] = 30,     [TL_ROW_INTERRUPT] = 24, [TL_ROW_TASK] = 24,
    [TL_ROW_REGIONS] = 18, [TL_ROW_SPANS] = 24,   [TL_ROW_MACHINE] = 24, [TL_ROW_COUNTER] = 48,
};

typedef struct {
    TlLayout *layout;
    const TlSnapshot *snapshot;
    const TlLayoutOptions *options;
    GArray *rows;
    int64_t *loads_ns; /* by entity; a process has the sum of its tasks' */
    TlOrder order;
    GHashTable *name_counts; /* of tasks */
    size_t n_interrupt_lanes, n_hidden;
    bool has_many_tasks, sorts_by_name, shade_next;
} Planner;

static const TlEntity *get(const Planner *self, TlEntityId id)
{
    return &self->snapshot->entities[id];
}

static int count_rows(const Planner *self)
{
    return (int)self->rows->len;
}

static TlRow *add_row(Planner *self, TlRowKind kind, TlEntityId lane, TlEntityId subject, int indent)
{
    TlRow row = { kind, lane, subject, get(self, subject)->name, .indent = indent, .height = heights[kind] };
    row.top = self->layout->height;
    if (kind == TL_ROW_HEADING || kind == TL_ROW_PROCESS)
        self->shade_next = true;
    else if (kind != TL_ROW_REGIONS) /* regions share their task's band */
        self->shade_next = !self->shade_next;
    row.is_shaded = self->shade_next;
    self->layout->height += row.height;
    g_array_append_val(self->rows, row);
    if (lane != TL_NO_ENTITY)
        self->layout->row_of[lane] = count_rows(self);
    if (subject != TL_NO_ENTITY && self->layout->row_of[subject] == 0)
        self->layout->row_of[subject] = count_rows(self);
    return &g_array_index(self->rows, TlRow, self->rows->len - 1);
}

/* Returns whether the rows below it are shown. */
static bool make_foldable(const Planner *self, TlRow *row, uint32_t key, bool folded_at_first)
{
    void *choice = NULL;
    bool has_choice = self->options->folds != NULL &&
                      g_hash_table_lookup_extended(self->options->folds, GUINT_TO_POINTER(key), NULL, &choice);
    row->fold_key = key;
    row->is_folded = has_choice ? choice != NULL : folded_at_first;
    return !row->is_folded;
}

G_GNUC_PRINTF(2, 3) static const char *keep_text(const Planner *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(self->layout->texts, text);
}

static bool add_heading(Planner *self, TlEntityKind kind, const char *title, const char *remark, size_t n_members)
{
    if (n_members == 0)
        return false;
    TlRow *row = add_row(self, TL_ROW_HEADING, TL_NO_ENTITY, TL_NO_ENTITY, 0);
    bool is_filtered = self->options->filter != NULL || self->options->only != NULL;
    bool is_long = ((kind == TL_ENTITY_COUNTER || kind == TL_ENTITY_PRIORITY_LANE) && n_members > MANY_COUNTERS) ||
                   (kind == TL_ENTITY_INTERRUPT && self->n_interrupt_lanes > MANY_INTERRUPT_LANES);
    bool is_open = make_foldable(self, row, FIRST_SECTION_KEY + kind, is_long && !is_filtered);
    row->title = is_open ? title : keep_text(self, "%s (%zu)", title, n_members);
    row->remark = is_open ? remark : NULL;
    return is_open;
}

/* Puts an owner's regions below its row, which is the last. */
static void add_regions(Planner *self, TlEntityId owner)
{
    TlRow *row = &g_array_index(self->rows, TlRow, self->rows->len - 1);
    int indent = row->indent;
    TlEntityId lane = tl_snapshot_next_lane(self->snapshot, owner, TL_ENTITY_REGION_LANE, TL_NO_ENTITY);
    if (lane == TL_NO_ENTITY || row->subject != owner ||
        (row->fold_key == 0 && !make_foldable(self, row, owner, self->has_many_tasks)))
        return;
    for (; lane != TL_NO_ENTITY; lane = tl_snapshot_next_lane(self->snapshot, owner, TL_ENTITY_REGION_LANE, lane))
        add_row(self, TL_ROW_REGIONS, lane, owner, indent)->title = "";
}

static const char *make_title(const Planner *self, TlEntityId id)
{
    const TlEntity *lane = get(self, id);
    const TlEntity *parent = get(self, lane->parent);
    switch (lane->kind) {
    case TL_ENTITY_TASK:
        if (GPOINTER_TO_UINT(g_hash_table_lookup(self->name_counts, lane->name)) > 1 && lane->id[0] != '\0')
            return keep_text(self, "%s (%s)", lane->name, lane->id);
        return lane->name;
    case TL_ENTITY_INTERRUPT_LANE: {
        /* An id that is a word is the name of the handler. */
        const char *name =
            g_ascii_isalpha(parent->id[0]) ? keep_text(self, "%s %s", parent->name, parent->id) : parent->name;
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
        return TL_ROW_SPANS;
    default:
        return lane->series.kind == TL_SERIES_NUMBERS  ? TL_ROW_COUNTER
               : lane->series.kind == TL_SERIES_LABELS ? TL_ROW_MACHINE
                                                       : TL_ROW_TASK;
    }
}

static void add_lane(Planner *self, TlEntityId id, int indent)
{
    TlRowKind kind = get_row_kind(get(self, id));
    add_row(self, kind, id, kind == TL_ROW_INTERRUPT ? tl_snapshot_get_subject(self->snapshot, id) : id, indent)
        ->title = make_title(self, id);
    if (kind == TL_ROW_TASK)
        add_regions(self, id);
}

static bool is_active(const Planner *self, TlEntityId id)
{
    TlRange range = tl_range_clip(self->options->active_range, self->snapshot->range);
    TlStateTimes times = tl_series_sum(&get(self, id)->series, range);
    return tl_state_times_get_busy(&times) > 0;
}

static bool is_wanted(const Planner *self, TlEntityId id)
{
    const TlLayoutOptions *options = self->options;
    const TlEntity *entity = get(self, id);
    if (options->hidden != NULL && g_hash_table_contains(options->hidden, GUINT_TO_POINTER(id)))
        return false;
    if (options->only != NULL && !g_hash_table_contains(options->only, GUINT_TO_POINTER(id)))
        return false;
    if (!tl_filter_matches(options->filter, id))
        return false;
    return !options->only_active || entity->kind != TL_ENTITY_TASK || is_active(self, id);
}

static bool has_something_to_show(const Planner *self, TlEntityId id)
{
    const TlEntity *entity = get(self, id);
    switch (entity->kind) {
    case TL_ENTITY_INTERRUPT:
        return tl_snapshot_has_interrupt_occurred(self->snapshot, id);
    case TL_ENTITY_PROCESS: /* one that has tasks is listed through them */
        return entity->first_lane != TL_NO_ENTITY;
    case TL_ENTITY_REGION:
        return tl_spans_get_length(&entity->spans) > 0;
    case TL_ENTITY_COUNTER:
    case TL_ENTITY_MACHINE:
    case TL_ENTITY_HEAP:
        return tl_series_is_used(&entity->series);
    default:
        return true;
    }
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_priorities(const Planner *self, const TlEntity *a, const TlEntity *b)
{
    TlUrgency urgency = a->kind == TL_ENTITY_TASK ? self->snapshot->task_urgency : self->snapshot->interrupt_urgency;
    int known = COMPARE(b->flags & TL_ENTITY_HAS_PRIORITY, a->flags & TL_ENTITY_HAS_PRIORITY);
    return known != 0 ? known : urgency * COMPARE(b->priority, a->priority);
}

/* Those that the user has not placed come after those that they have. */
static unsigned get_rank(const Planner *self, TlEntityId id)
{
    return (self->options->ranks != NULL
                ? GPOINTER_TO_UINT(g_hash_table_lookup(self->options->ranks, GUINT_TO_POINTER(id)))
                : 0) -
           1;
}

static int compare_peers(const Planner *self, TlEntityId first, TlEntityId second)
{
    const TlEntity *a = get(self, first);
    const TlEntity *b = get(self, second);
    int order = COMPARE(get_rank(self, first), get_rank(self, second));
    if (order == 0 && self->order != TL_ORDER_NAME)
        order = COMPARE(a->flags & TL_ENTITY_IS_IDLE, b->flags & TL_ENTITY_IS_IDLE);
    if (order == 0 && self->order == TL_ORDER_LOAD)
        order = COMPARE(self->loads_ns[second], self->loads_ns[first]);
    if (order == 0 && self->order == TL_ORDER_PRIORITY)
        order = compare_priorities(self, a, b);
    if (order == 0 && self->sorts_by_name && a->name != b->name)
        order = tl_text_compare_naturally(a->name, b->name);
    return order != 0 ? order : COMPARE(first, second);
}

static TlEntityId get_group(const Planner *self, TlEntityId id)
{
    return get(self, id)->kind == TL_ENTITY_PROCESS ? id : get(self, id)->parent;
}

/* Those with a parent stay together under it. The others come first, unless the order is by load. */
static int compare_entities(const void *a, const void *b, void *data)
{
    const Planner *self = data;
    TlEntityId first = *(const TlEntityId *)a;
    TlEntityId second = *(const TlEntityId *)b;
    TlEntityId first_group = get_group(self, first);
    TlEntityId second_group = get_group(self, second);
    if (first_group == second_group)
        return compare_peers(self, first, second);
    if (self->order != TL_ORDER_LOAD && (first_group == TL_NO_ENTITY || second_group == TL_NO_ENTITY))
        return COMPARE(first_group, second_group);
    return compare_peers(self, first_group != TL_NO_ENTITY ? first_group : first,
                         second_group != TL_NO_ENTITY ? second_group : second);
}

static GArray *list_shown(Planner *self, TlEntityKind kind)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
    for (TlEntityId id = 1; id < self->snapshot->n_entities; id++) {
        TlEntityKind actual = get(self, id)->kind;
        if ((actual == TL_ENTITY_PROCESS ? TL_ENTITY_TASK : actual) != kind || !has_something_to_show(self, id))
            continue;
        if (self->layout->row_of[id] != 0 && actual != TL_ENTITY_INTERRUPT) /* it is pinned */
            continue;
        if (is_wanted(self, id))
            g_array_append_val(ids, id);
        else
            self->n_hidden += actual == TL_ENTITY_TASK;
    }
    g_array_sort_with_data(ids, compare_entities, self);
    return ids;
}

static void add_cpus(Planner *self)
{
    g_autoptr(GArray) cpus = tl_snapshot_list(self->snapshot, TL_ENTITY_CPU);
    const char *remark = tl_snapshot_get_property(self->snapshot, "cpus");
    if (cpus->len == 0) {
        TlRow *row = add_row(self, TL_ROW_HEADING, TL_NO_ENTITY, TL_NO_ENTITY, 0);
        row->title = _("CPUs");
        row->remark = remark != NULL ? keep_text(self, "%s", remark) : _("This trace does not say which CPU ran what.");
    }
    if (!add_heading(self, TL_ENTITY_CPU, _("CPUs"), remark != NULL ? keep_text(self, "%s", remark) : NULL, cpus->len))
        return;
    for (size_t i = 0; i < cpus->len; i++)
        if (self->layout->row_of[g_array_index(cpus, TlEntityId, i)] == 0)
            add_lane(self, g_array_index(cpus, TlEntityId, i), 0);
}

static int compare_cpus_of_lanes(const void *a, const void *b, void *data)
{
    const Planner *self = data;
    return COMPARE(get(self, get(self, *(const TlEntityId *)a)->number)->number,
                   get(self, get(self, *(const TlEntityId *)b)->number)->number);
}

static void add_interrupt(Planner *self, TlEntityId id)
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

static void add_interrupts(Planner *self)
{
    g_autoptr(GArray) ids = list_shown(self, TL_ENTITY_INTERRUPT);
    if (add_heading(self, TL_ENTITY_INTERRUPT, _("Interrupts"), NULL, ids->len))
        for (size_t i = 0; i < ids->len; i++)
            add_interrupt(self, g_array_index(ids, TlEntityId, i));
}

static const char *get_tasks_remark(const Planner *self)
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

static void add_tasks(Planner *self)
{
    g_autoptr(GArray) list = list_shown(self, TL_ENTITY_TASK);
    const TlEntityId *ids = (const TlEntityId *)list->data;
    if (!add_heading(self, TL_ENTITY_TASK, _("Tasks"), get_tasks_remark(self), list->len + self->n_hidden))
        return;
    for (size_t first = 0, end = 0; first < list->len; first = end) {
        TlEntityId group = get_group(self, ids[first]);
        while (end < list->len && get_group(self, ids[end]) == group)
            end++;
        /* A process that is one thread of the same name needs no row of its own. */
        bool has_row = group != TL_NO_ENTITY && (end - first > 1 || ids[first] == group ||
                                                 get(self, group)->name != get(self, ids[first])->name);
        bool is_open = !has_row || make_foldable(self, add_row(self, TL_ROW_PROCESS, group, group, 0), group, false);
        if (has_row && is_open)
            add_regions(self, group);
        for (size_t i = first; i < end; i++) {
            if (!is_open) {
                self->layout->row_of[ids[i]] = count_rows(self);
            } else if (ids[i] != group) {
                add_lane(self, ids[i], has_row);
            }
        }
    }
}

static void add_plain_section(Planner *self, TlEntityKind kind, const char *title)
{
    g_autoptr(GArray) ids = list_shown(self, kind);
    if (add_heading(self, kind, title, NULL, ids->len))
        for (size_t i = 0; i < ids->len; i++)
            add_lane(self, g_array_index(ids, TlEntityId, i), 0);
}

static void add_pinned(Planner *self)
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
static void survey(Planner *self)
{
    size_t n_tasks = 0;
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
        n_tasks++;
        n_grouped += entity->parent != TL_NO_ENTITY;
        guint n_namesakes = GPOINTER_TO_UINT(g_hash_table_lookup(self->name_counts, entity->name));
        g_hash_table_insert(self->name_counts, (char *)entity->name, GUINT_TO_POINTER(n_namesakes + 1));
    }
    self->has_many_tasks = n_tasks > MANY_TASKS;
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
    Planner planner = { layout, snapshot, options, g_array_new(FALSE, FALSE, sizeof(TlRow)), loads_ns };
    g_autoptr(GHashTable) name_counts = planner.name_counts = g_hash_table_new(NULL, NULL);
    survey(&planner);
    add_pinned(&planner);
    add_cpus(&planner);
    add_interrupts(&planner);
    add_tasks(&planner);
    add_plain_section(&planner, TL_ENTITY_REGION, _("Intervals"));
    add_plain_section(&planner, TL_ENTITY_MACHINE, _("State Machines"));
    add_plain_section(&planner, TL_ENTITY_COUNTER, _("Counters"));
    add_plain_section(&planner, TL_ENTITY_HEAP, _("Heaps"));
    add_plain_section(&planner, TL_ENTITY_PRIORITY_LANE, _("Priority Changes"));

    layout->n_rows = planner.rows->len;
    layout->rows = (TlRow *)g_array_free(planner.rows, FALSE);
    return layout;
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

#include "tl-description.h"

#include "tl-api-calls.h"
#include "tl-flows.h"
#include "tl-levels.h"
#include "tl-stats.h"
#include "tl-waits.h"

#include <glib/gi18n.h>
#include <inttypes.h>

enum {
    MOST_USERS = 10,
    FEWEST_TO_SUM_UP = 4,
};

static TlFact *add_number(TlDescription *self, const char *label, int64_t number)
{
    g_autofree char *digits = g_strdup_printf("%'" PRId64, number);
    return tl_description_add(self, label, digits);
}

static TlFact *add_time(TlDescription *self, const char *label, const TlSnapshot *snapshot, int64_t time_ns)
{
    return tl_description_add(self, label, tl_duration_format_exact(time_ns - snapshot->range.start_ns).text);
}

/* It leads to what the entity was doing at @time_ns, or with TL_TIME_MIN to the whole of it. */
static void add_entity_at(TlDescription *self, const char *label, const TlSnapshot *snapshot, TlEntityId id,
                          int64_t time_ns)
{
    if (id != TL_NO_ENTITY)
        tl_description_add(self, label, tl_snapshot_get_entity(snapshot, id)->name)->target =
            tl_item_for_moment(snapshot, id, time_ns);
}

static void add_entity(TlDescription *self, const char *label, const TlSnapshot *snapshot, TlEntityId id)
{
    add_entity_at(self, label, snapshot, id, TL_TIME_MIN);
}

static void add_part(TlDescription *self, const char *label, int64_t part_ns, TlTimeText share)
{
    g_autofree char *text = g_strdup_printf("%s · %s", tl_duration_format(part_ns).text, share.text);
    if (part_ns > 0)
        tl_description_add(self, label, text);
}

static void add_share(TlDescription *self, const char *label, int64_t part_ns, int64_t whole_ns)
{
    add_part(self, label, part_ns, tl_share_format(part_ns, whole_ns));
}

/* An interval that reaches beyond the trace is longer than what was seen of it. */
static void add_extent(TlDescription *self, const TlSnapshot *snapshot, TlRange range)
{
    TlRange seen = tl_range_clip(range, snapshot->range);
    TlTimeText length = tl_duration_format_exact(tl_range_length(seen));
    g_autofree char *at_least = g_strdup_printf(_("at least %s"), length.text);
    tl_description_add(self, _("Duration"), tl_range_length(seen) == tl_range_length(range) ? length.text : at_least);
    if (seen.start_ns == range.start_ns)
        add_time(self, _("Start"), snapshot, range.start_ns);
    else
        tl_description_add(self, _("Start"), _("before the trace"));
    if (seen.end_ns == range.end_ns)
        add_time(self, _("End"), snapshot, range.end_ns)->is_minor = true;
    else
        tl_description_add(self, _("End"), _("not recorded"))->is_minor = true;
}

static void add_identity(TlDescription *self, const TlSnapshot *snapshot, TlEntityId id, int64_t time_ns)
{
    const TlEntity *entity = &snapshot->entities[id];
    int32_t priority;
    if (tl_snapshot_get_priority(snapshot, id, time_ns, &priority))
        add_number(self, _("Priority"), priority);
    if (entity->kind == TL_ENTITY_TASK && entity->parent != TL_NO_ENTITY)
        tl_description_add(self, _("Process"), snapshot->entities[entity->parent].name)->is_minor = true;
    if (entity->id[0] != '\0')
        tl_description_add(self, _("Id"), entity->id)->is_minor = true;
}

/* A call can also fail because another task ends its wait, as by resetting the object. */
static void add_blocking_call(TlDescription *self, const TlSnapshot *snapshot, TlEntityId task, TlInterval wait)
{
    TlEvent call;
    if (!tl_api_call_find_blocker(snapshot, task, wait.start_ns, &call))
        return;
    g_autofree char *text = tl_api_call_dup_text(snapshot, &call);
    tl_description_add(self, _("Call"), text);
    if (!tl_api_call_fails_after(snapshot, &call, wait.end_ns))
        return;
    bool is_woken = tl_wake_find_at_end(snapshot, task, &wait).waker != TL_NO_ENTITY;
    tl_description_add(self, _("Result"), is_woken ? _("failed") : _("timed out"));
}

static void add_wait(TlDescription *self, const TlSnapshot *snapshot, TlEntityId task, int64_t start_ns)
{
    TlEntityId object;
    if (!tl_wait_find_cause(snapshot, task, start_ns, &object))
        return;
    if (object == TL_NO_ENTITY || object == task)
        tl_description_add(self, _("Waits for"), tl_wait_name_cause(snapshot, task, object));
    else
        add_entity(self, _("Waits for"), snapshot, object);
    add_entity_at(self, _("Held by"), snapshot, tl_lock_find_holder(snapshot, object, start_ns), start_ns);
}

static TlDescription *describe_state(const TlSnapshot *snapshot, TlEntityId subject, TlInterval interval)
{
    const TlEntity *entity = &snapshot->entities[subject];
    TlRange range = { interval.start_ns, interval.end_ns };
    g_autofree char *title = g_strdup_printf("%s · %s", entity->name, tl_state_get_label(interval.state));
    TlDescription *self = tl_description_new(title, tl_state_get_meaning(interval.state));
    if (entity->kind == TL_ENTITY_CPU && interval.value != TL_NO_ENTITY)
        add_entity_at(self, snapshot->entities[interval.value].kind == TL_ENTITY_TASK ? _("Task") : _("Interrupt"),
                      snapshot, interval.value, interval.start_ns);
    if (interval.state == TL_STATE_BLOCKED)
        add_blocking_call(self, snapshot, subject, interval);
    add_extent(self, snapshot, range);
    if (interval.state == TL_STATE_BLOCKED)
        add_wait(self, snapshot, subject, interval.start_ns);
    TlWake wake = tl_wake_find_of(snapshot, subject, interval.start_ns);
    add_entity_at(self, _("Woken by"), snapshot, wake.waker, wake.sent_ns - 1);
    if (entity->kind != TL_ENTITY_CPU && tl_state_is_busy(interval.state)) {
        add_entity_at(self, _("CPU"), snapshot, tl_snapshot_find_cpu_of(snapshot, subject, interval.start_ns),
                      interval.start_ns);
    }
    add_identity(self, snapshot, entity->kind == TL_ENTITY_CPU ? interval.value : subject, interval.start_ns);
    return self;
}

static const char *get_plot_meaning(const TlSnapshot *snapshot, const TlEntity *lane)
{
    switch (lane->kind) {
    case TL_ENTITY_COUNTER:
        return _("A counter");
    case TL_ENTITY_HEAP:
        return lane->initial_bytes > 0 && lane->flags & TL_ENTITY_HAS_FIRST_LEVEL
                   ? _("Bytes in use")
                   : _("Bytes in the blocks that were allocated during the trace");
    case TL_ENTITY_PRIORITY_LANE:
        return _("Its priority");
    case TL_ENTITY_STACK_LANE:
        return snapshot->stack_unit_bytes > 0 ? _("Its unused stack, in bytes") : _("Its unused stack");
    case TL_ENTITY_SEMAPHORE:
    case TL_ENTITY_QUEUE:
        return lane->flags & TL_ENTITY_IS_COUNTED ? _("Its level, counted from what was put and taken")
                                                  : _("Its level");
    default:
        return "";
    }
}

static void add_failures(TlDescription *self, const TlEntity *lane, TlRange range)
{
    bool is_queue = lane->kind == TL_ENTITY_QUEUE;
    const TlColumn *times = is_queue ? &lane->counterparts : &lane->entries;
    size_t size = is_queue ? sizeof(TlCounterpart) : sizeof(int64_t);
    if (!is_queue && lane->kind != TL_ENTITY_HEAP)
        return;
    size_t first = tl_column_count_until(times, size, 0, MAX(range.start_ns, TL_TIME_MIN) - 1);
    size_t end = tl_column_count_until(times, size, first, range.end_ns - 1);
    if (end > first)
        add_number(self, is_queue ? _("Failed sends") : _("Failed allocations"), (int64_t)(end - first));
}

static void add_level(TlDescription *self, const char *label, const TlLevels *levels, int64_t value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    tl_snapshot_describe_value(levels->source, tl_levels_convert(levels, value), text);
    tl_description_add(self, label, text->str);
}

/* Returns: (transfer full): the fields that are plotted, with @name added; or taken out, if it is among them. */
static char *dup_toggled_plots(const TlSnapshot *snapshot, const char *name, bool *is_plotted)
{
    g_auto(GStrv) names = g_strsplit(snapshot->plotted_fields != NULL ? snapshot->plotted_fields : "", ",", 0);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    *is_plotted = false;
    for (char **each = names; *each != NULL; each++) {
        if (g_str_equal(g_strstrip(*each), name))
            *is_plotted = true;
        else
            g_strv_builder_add(kept, *each);
    }
    if (!*is_plotted)
        g_strv_builder_add(kept, name);
    g_auto(GStrv) list = g_strv_builder_end(kept);
    return g_strjoinv(",", list);
}

static void offer_plots(TlDescription *self, const TlSnapshot *snapshot, const TlEvent *event)
{
    const TlEventType *type = tl_snapshot_get_event_type(snapshot, event);
    size_t n_args = 0;
    for (const TlField *field = type->fields; field < type->fields + type->n_fields; field++) {
        n_args += field->format != TL_FIELD_TEXT;
        g_autofree char *name = n_args <= event->n_args ? tl_field_dup_plot_name(field, type) : NULL;
        if (name == NULL)
            continue;
        bool is_plotted;
        char *plots = dup_toggled_plots(snapshot, name, &is_plotted);
        TlFact *fact =
            tl_description_add(self, name + strlen(type->name) + 1, is_plotted ? _("Remove Plot") : _("Plot"));
        fact->plots = plots;
        fact->is_minor = true;
    }
}

static TlDescription *describe_event(const TlSnapshot *snapshot, uint64_t row)
{
    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, row);
    const TlEvent *event = tl_event_reader_next(&reader);
    g_autoptr(GString) text = g_string_new(NULL);
    tl_snapshot_describe_event(snapshot, event, text);
    bool is_message = event->kind == TL_EVENT_MESSAGE;
    const char *type = tl_snapshot_get_event_type(snapshot, event)->name;
    g_autofree char *call = tl_api_call_dup_label(snapshot, event, tl_api_call_find_outcome(snapshot, &reader));
    if (call != NULL)
        g_string_prepend(g_string_prepend_c(text, ' '), type);
    TlDescription *self = tl_description_new(is_message     ? _("Log Line")
                                             : call != NULL ? call
                                                            : type,
                                             g_strchomp(text->str));
    add_time(self, _("Time"), snapshot, event->time_ns);
    add_entity_at(self, _("In"), snapshot, event->task, event->time_ns);
    add_entity(self, is_message ? _("Channel") : _("About"), snapshot, event->object);
    add_entity_at(self, _("CPU"), snapshot, event->cpu, event->time_ns);
    offer_plots(self, snapshot, event);
    return self;
}

static TlDescription *describe_interval(const TlSnapshot *snapshot, const TlItem *item)
{
    static const char *const phases[] = {
        [TL_REGION_NONE] = "",
        [TL_REGION_ENTERED] = N_("A region of the program"),
        [TL_REGION_CONTINUED] = N_("A region that began earlier and goes on"),
        [TL_REGION_PAUSED] = N_("A region that is open but not executing"),
        [TL_REGION_UNFINISHED] = N_("A region whose end was not recorded"),
    };
    const TlEntity *lane = &snapshot->entities[item->lane];
    TlInterval interval = tl_item_get_interval(item, snapshot);
    TlDescription *self;
    if (lane->kind == TL_ENTITY_REGION_LANE) {
        self = tl_description_new(snapshot->entities[interval.value].name, _(phases[interval.state]));
        add_entity(self, _("In"), snapshot, lane->parent);
    } else if (lane->kind == TL_ENTITY_MACHINE) {
        self = tl_description_new(lane->name, _("A state machine"));
        tl_description_add(self, _("State"), snapshot->entities[interval.value].name);
    } else if (lane->kind == TL_ENTITY_HOLDER_LANE) {
        self = tl_description_new(snapshot->entities[lane->parent].name, _("A lock that is held"));
        add_entity_at(self, _("Held by"), snapshot, interval.value, interval.start_ns);
    } else if (lane->series.kind == TL_SERIES_NUMBERS) {
        TlLevels levels = tl_levels_of(snapshot, item->lane);
        if (levels.source != lane) /* that has further steps, and this is the first of them */
            interval = tl_series_at(&levels.source->series, interval.start_ns);
        self = tl_description_new(snapshot->entities[tl_snapshot_get_subject(snapshot, item->lane)].name,
                                  get_plot_meaning(snapshot, lane));
        add_level(self, _("Value"), &levels, interval.value);
        add_failures(self, lane, (TlRange){ interval.start_ns, interval.end_ns });
        add_entity(self, _("In"), snapshot, lane->parent);
    } else {
        return describe_state(snapshot, lane->kind == TL_ENTITY_INTERRUPT_LANE ? lane->parent : item->lane, interval);
    }
    add_extent(self, snapshot, (TlRange){ interval.start_ns, interval.end_ns });
    return self;
}

static TlDescription *describe_flow(const TlSnapshot *snapshot, const TlSpan *flow)
{
    TlDescription *self = tl_description_new(
        _("Message"), flow->reversed ? _("It arrived before it was sent: the two clocks disagree") : "");
    add_entity_at(self, _("From"), snapshot, flow->from, flow->reversed ? flow->end_ns : flow->start_ns);
    add_entity_at(self, _("To"), snapshot, flow->to, flow->reversed ? flow->start_ns : flow->end_ns);
    tl_description_add(self, _("Duration"),
                       tl_duration_format_exact((flow->end_ns - flow->start_ns) * (flow->reversed ? -1 : 1)).text);
    add_time(self, _("Sent"), snapshot, flow->reversed ? flow->end_ns : flow->start_ns);
    add_time(self, _("Received"), snapshot, flow->reversed ? flow->start_ns : flow->end_ns)->is_minor = true;
    if (flow->value != TL_FLOW_UNKNOWN)
        add_number(self, _("Tag"), flow->value);
    if (flow->detail != TL_FLOW_UNKNOWN)
        add_number(self, _("Bytes"), flow->detail);
    return self;
}

static TlDescription *describe_span(const TlSnapshot *snapshot, const TlItem *item)
{
    const TlSpan *span = tl_item_get_span(item, snapshot);
    TlDescription *self;
    if (item->kind == TL_ITEM_LOSS) {
        self = tl_description_new(_("Events Lost"), _("The trace does not say what happened here"));
        if (span->value > 0)
            add_number(self, _("Events"), span->value);
        else
            tl_description_add(self, _("Events"), _("not known"));
        add_entity(self, _("CPU"), snapshot, span->from);
    } else {
        self = tl_description_new(snapshot->entities[item->lane].name, _("An interval that the program marked"));
        add_entity(self, _("Started in"), snapshot, span->from);
        add_entity(self, _("Stopped in"), snapshot, span->to);
    }
    add_extent(self, snapshot, item->range);
    return self;
}

static TlDescription *describe_sample(const TlSnapshot *snapshot, const TlItem *item)
{
    TlEntityId subject = tl_snapshot_get_subject(snapshot, item->lane);
    /* What is selected is a range, so this names the metric that is the range's length. */
    TlMetric metric = item->index == TL_METRIC_JITTER         ? TL_METRIC_PERIOD
                      : item->index == TL_METRIC_OWN_DURATION ? TL_METRIC_DURATION
                      : item->index == TL_METRIC_SELF_TIME    ? TL_METRIC_CALL_DURATION
                                                              : item->index;
    const TlEntity *lane = &snapshot->entities[item->lane];
    TlEntityId region =
        lane->kind == TL_ENTITY_REGION_LANE ? tl_series_at(&lane->series, item->range.start_ns).value : TL_NO_ENTITY;
    bool is_job = tl_metric_is_of_jobs(metric);
    g_autofree char *title = g_strdup_printf("%s · %s", snapshot->entities[subject].name,
                                             is_job                   ? _("Job")
                                             : region != TL_NO_ENTITY ? snapshot->entities[region].name
                                                                      : tl_metric_get_label(metric));
    TlDescription *self = tl_description_new(title, is_job ? "" : tl_metric_get_definition(metric));
    /* What touches an end of the trace may go on beyond it. */
    TlRange range = item->range;
    add_extent(self, snapshot,
               (TlRange){ range.start_ns - (range.start_ns <= snapshot->range.start_ns),
                          range.end_ns + (range.end_ns >= snapshot->range.end_ns) });
    add_identity(self, snapshot, subject, item->range.start_ns);
    return self;
}

static void add_state_shares(TlDescription *self, const TlStateTimes *times, int64_t whole_ns)
{
    for (TlState state = TL_STATE_RUNNING; state < TL_N_STATES; state++)
        add_share(self, tl_state_get_label(state), times->ns[state], whole_ns);
    add_share(self, tl_state_get_label(TL_STATE_UNKNOWN), times->ns[TL_STATE_UNKNOWN], whole_ns);
}

static bool has_states(const TlEntity *lane)
{
    return lane->kind == TL_ENTITY_TASK || lane->kind == TL_ENTITY_CPU || lane->kind == TL_ENTITY_INTERRUPT_LANE;
}

static void add_waits_for(TlDescription *self, const TlSnapshot *snapshot, TlEntityId id)
{
    g_autofree TlTally *tallies = tl_waits_dup_tallies(snapshot);
    const TlTally *waits = &tallies[id];
    add_number(self, _("Waits"), (int64_t)waits->count);
    if (waits->count > 0) {
        tl_description_add(self, _("Waited"), tl_duration_format_exact(waits->total).text);
        tl_description_add(self, _("Longest wait"), tl_duration_format_exact(waits->peak).text)->target =
            tl_item_for_moment(snapshot, waits->peak_task, waits->peak_ns);
    }
    int64_t end_ns = snapshot->range.end_ns;
    add_entity_at(self, _("Still held by"), snapshot, tl_lock_find_holder(snapshot, id, end_ns), end_ns);
}

static TlDescription *describe_lane(const TlSnapshot *snapshot, TlEntityId id)
{
    const TlEntity *lane = &snapshot->entities[id];
    TlEntityId subject = tl_snapshot_get_subject(snapshot, id);
    TlDescription *self =
        tl_description_new(snapshot->entities[subject].name, has_states(lane) ? _("Over the whole trace") : "");
    if (has_states(lane)) {
        TlStateTimes times = tl_series_sum(&lane->series, snapshot->range);
        TlCoverage coverage = tl_coverage_measure(snapshot, snapshot->range);
        TlBusyShare load = tl_coverage_get_load(&coverage, id);
        if (tl_busy_share_is_partial(load))
            tl_description_add(self, _("Load while known"), tl_busy_share_format(load).text);
        add_state_shares(self, &times, tl_range_length(snapshot->range));
    }
    if (snapshot->entities[subject].kind == TL_ENTITY_INTERRUPT)
        add_number(self, _("Entries"), (int64_t)snapshot->entities[subject].entries.length);
    if (lane->kind == TL_ENTITY_OBJECT && lane->entries.length > 0) /* a tracepoint */
        add_number(self, _("Events"), (int64_t)lane->entries.length);
    if (lane->kind == TL_ENTITY_MUTEX || lane->kind == TL_ENTITY_SEMAPHORE || lane->kind == TL_ENTITY_QUEUE)
        add_waits_for(self, snapshot, id);
    TlLevels levels = tl_levels_of(snapshot, id);
    if (lane->kind == TL_ENTITY_HEAP)
        add_number(self, _("Peak bytes"), tl_levels_convert(&levels, levels.source->tally.peak))->target =
            tl_item_for_moment(snapshot, id, levels.source->tally.peak_ns);
    const TlEntity *owner = &snapshot->entities[subject];
    if (owner->capacity > 0)
        add_number(self, owner->kind == TL_ENTITY_TASK ? _("Stack Size") : _("Capacity"), owner->capacity);
    add_failures(self, lane, (TlRange){ TL_TIME_MIN, TL_TIME_MAX });
    int64_t end_ns;
    if (tl_task_find_end(snapshot, id, snapshot->range.end_ns, &end_ns))
        add_time(self, _("Ended"), snapshot, end_ns);
    add_identity(self, snapshot, subject, TL_TIME_MIN);
    return self;
}

TlDescription *tl_description_new_for_item(const TlSnapshot *snapshot, const TlItem *item)
{
    switch (item->kind) {
    case TL_ITEM_LANE:
        return describe_lane(snapshot, item->lane);
    case TL_ITEM_INTERVAL:
        return describe_interval(snapshot, item);
    case TL_ITEM_FLOW:
        return describe_flow(snapshot, tl_item_get_span(item, snapshot));
    case TL_ITEM_SPAN:
    case TL_ITEM_LOSS:
        return describe_span(snapshot, item);
    case TL_ITEM_EVENT:
        return describe_event(snapshot, item->index);
    case TL_ITEM_SAMPLE:
        return describe_sample(snapshot, item);
    case TL_ITEM_NONE:
        break;
    }
    return tl_description_new("", "");
}

static int compare_totals(const void *a, const void *b)
{
    int64_t first = ((const TlCallStats *)a)->total_ns;
    int64_t second = ((const TlCallStats *)b)->total_ns;
    return (second > first) - (second < first);
}

static TlDescription *describe_moment(const TlSnapshot *snapshot, int64_t time_ns)
{
    TlDescription *self = tl_description_new(_("A Moment"), "");
    add_time(self, _("Time"), snapshot, time_ns);
    for (guint i = 0; i < MIN(snapshot->cpus->len, MOST_USERS); i++) {
        const TlEntity *cpu = &snapshot->entities[g_array_index(snapshot->cpus, TlEntityId, i)];
        add_entity_at(self, cpu->name, snapshot, tl_series_at(&cpu->series, time_ns).value, time_ns);
    }
    return self;
}

TlDescription *tl_description_new_for_range(const TlSnapshot *snapshot, TlRange range)
{
    if (tl_range_length(range) == 0)
        return describe_moment(snapshot, range.start_ns);
    TlDescription *self =
        tl_description_new(_("Measured Range"), _("With those that ran most in it. Statistics has the full list."));
    add_extent(self, snapshot, range);
    g_autoptr(GArray) users = tl_stats_list_cpu_users(snapshot, range);
    g_array_sort(users, compare_totals);
    TlCoverage coverage = tl_coverage_measure(snapshot, range);
    for (size_t i = 0; i < MIN(users->len, MOST_USERS); i++) {
        const TlCallStats *user = &g_array_index(users, TlCallStats, i);
        add_part(self, snapshot->entities[user->entity].name, user->total_ns,
                 tl_busy_share_format(tl_coverage_get_load(&coverage, user->entity)));
    }
    return self;
}

TlDescription *tl_description_new_for_column(const TlSnapshot *snapshot, TlEntityId id, TlRange range)
{
    const TlEntity *lane = &snapshot->entities[id];
    TlSeriesCursor cursor;
    TlSeriesSummary summary;
    TlLevels levels = tl_levels_of(snapshot, id);
    range = tl_range_clip(range, snapshot->range);
    tl_series_cursor_init(&cursor, &levels.source->series, range.start_ns);
    tl_series_cursor_summarize(&cursor, range, &summary);
    if (summary.n_intervals < FEWEST_TO_SUM_UP)
        return NULL;

    unsigned long count = summary.n_intervals;
    g_autofree char *subtitle = g_strdup_printf(ngettext("%'lu interval in this pixel; zoom in to see it",
                                                         "%'lu intervals in this pixel; zoom in to see each", count),
                                                count);
    TlDescription *self = tl_description_new(snapshot->entities[tl_snapshot_get_subject(snapshot, id)].name, subtitle);
    if (has_states(lane))
        add_state_shares(self, &summary.times, tl_range_length(range));
    add_entity(self, C_("who ran longest", "Longest"), snapshot, summary.longest_label);
    add_failures(self, lane, range);
    if (summary.min <= summary.max) {
        add_level(self, _("Minimum"), &levels, summary.min);
        add_level(self, _("Maximum"), &levels, summary.max);
    }
    return self;
}

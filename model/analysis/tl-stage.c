#include "tl-stage.h"

#include "tl-waits.h"

enum {
    MOST_STATES_BACK = 4096,
};

/* A declared job may wait for anything, and one that is inferred ends at any wait but for a lock. */
static bool ends_work(const TlSnapshot *snapshot, TlEntityId task, const TlInterval *interval)
{
    if (interval->state <= TL_STATE_UNKNOWN || interval->state == TL_STATE_SUSPENDED)
        return true;
    return tl_state_is_wait(interval->state) && !(snapshot->facts & TL_FACT_JOBS) &&
           !(snapshot->entities[task].flags & TL_ENTITY_ENDS_JOBS) && !tl_wait_is_part_of_job(snapshot, task, interval);
}

/* Where one ends just as the next starts, what is sent belongs to the first and what is received to the second. */
static const TlSpan *find_declared_job(const TlEntity *entity, int64_t time_ns, bool is_send)
{
    const TlSpan *found = NULL;
    TlRange instant = { time_ns, time_ns };
    for (size_t i = 0; (i = tl_spans_find(&entity->spans, i, instant)) < tl_spans_get_length(&entity->spans); i++) {
        const TlSpan *job = tl_spans_get(&entity->spans, i);
        if (job->detail > time_ns)
            break;
        found = job;
        if (is_send || job->end_ns > time_ns)
            break;
    }
    return found;
}

static void note_state(TlStage *self, const TlInterval *interval)
{
    if (ends_work(self->snapshot, self->id, interval)) {
        self->work = (TlRange){ interval->end_ns, TL_TIME_MAX };
        self->is_start_known = interval->state != TL_STATE_UNKNOWN;
    } else if (tl_state_is_busy(interval->state)) {
        self->work.end_ns = MIN(self->work.end_ns, interval->start_ns);
    }
}

static void go_back_to(TlStage *self, int64_t time_ns)
{
    const TlEntity *entity = &self->snapshot->entities[self->id];
    tl_flow_reader_init_before(&self->reader, &entity->inflows, time_ns);
    self->next = tl_flow_reader_next(&self->reader);
    self->input = self->previous = self->first = (TlFlow){ TL_TIME_MIN, TL_TIME_MIN };
    self->sent_before_ns = self->unpaired_ns = TL_TIME_MIN;

    TlInterval rest = tl_series_at(&entity->series, time_ns - 1);
    for (int i = 0; i < MOST_STATES_BACK && rest.start_ns > TL_TIME_MIN && !ends_work(self->snapshot, self->id, &rest);
         i++)
        rest = tl_series_at(&entity->series, rest.start_ns - 1);
    tl_series_cursor_init(&self->states, &entity->series, rest.start_ns);
    self->work = (TlRange){ rest.start_ns, TL_TIME_MAX };
    self->is_start_known = false;
    note_state(self, &self->states.interval);
}

void tl_stage_init(TlStage *self, const TlSnapshot *snapshot, TlEntityId id, TlEntityId from, bool takes_wake_ups)
{
    *self = (TlStage){ snapshot, id, from, takes_wake_ups, .now_ns = TL_TIME_MAX };
}

bool tl_stage_accepts(const TlStage *self, const TlFlow *flow)
{
    if (self->takes_hidden)
        return flow->kind == TL_FLOW_ITEM && flow->from == TL_NO_ENTITY;
    if (flow->kind == TL_FLOW_UNPAIRED || flow->from == TL_NO_ENTITY ||
        (self->from != TL_NO_ENTITY && flow->from != self->from))
        return false;
    if (flow->kind != TL_FLOW_WAKE_UP)
        return !self->takes_wake_ups || self->from == TL_NO_ENTITY;
    TlInterval wait = tl_series_at(&self->snapshot->entities[self->id].series, flow->start_ns - 1);
    return self->takes_wake_ups && !tl_wait_is_part_of_job(self->snapshot, self->id, &wait);
}

static void move_to(TlStage *self, int64_t time_ns)
{
    if (time_ns < self->now_ns)
        go_back_to(self, time_ns);
    self->now_ns = time_ns;
    while (self->states.interval.end_ns < time_ns && tl_series_cursor_next(&self->states))
        note_state(self, &self->states.interval);
}

TlStageWork tl_stage_find_work(TlStage *self, int64_t time_ns)
{
    const TlEntity *entity = &self->snapshot->entities[self->id];
    move_to(self, time_ns);
    if (entity->kind == TL_ENTITY_INTERRUPT) {
        int64_t start_ns = tl_interrupt_find_run(self->snapshot, self->id, time_ns).start_ns;
        return (TlStageWork){ start_ns, start_ns, true };
    }
    const TlSpan *job = find_declared_job(entity, time_ns, true);
    if (job != NULL && job->detail != TL_TIME_MIN)
        return (TlStageWork){ job->detail, job->detail, true };
    int64_t begun_ns = MIN(self->work.start_ns, time_ns);
    return (TlStageWork){ begun_ns, CLAMP(self->work.end_ns, begun_ns, time_ns), self->is_start_known };
}

static void take_input(TlStage *self, int64_t begun_ns)
{
    self->sent_before_ns = MAX(self->sent_before_ns, self->input.start_ns);
    self->previous = self->input;
    self->input = *self->next;
    if (self->first.end_ns < begun_ns)
        self->first = self->input;
}

const TlFlow *tl_stage_find_input(TlStage *self, int64_t time_ns)
{
    TlStageWork work = tl_stage_find_work(self, time_ns);
    const TlSpan *job = find_declared_job(&self->snapshot->entities[self->id], time_ns, true);
    bool is_last_instant = job != NULL && job->end_ns == time_ns && job->detail < time_ns;
    for (; self->next != NULL && self->next->end_ns <= time_ns - is_last_instant;
         self->next = tl_flow_reader_next(&self->reader)) {
        bool is_receive = self->next->kind == TL_FLOW_ITEM || self->next->kind == TL_FLOW_UNPAIRED;
        if (self->next->kind == TL_FLOW_UNPAIRED)
            self->unpaired_ns = self->next->end_ns;
        if (tl_stage_accepts(self, self->next))
            take_input(self, work.begun_ns);
        else if (is_receive && self->next->via == self->input.via && self->input.kind == TL_FLOW_ITEM)
            self->input.kind = TL_FLOW_NONE;
    }
    return self->input.kind != TL_FLOW_NONE && self->input.end_ns >= work.begun_ns ? &self->input : NULL;
}

static TlEntityId find_awaited(const TlSnapshot *snapshot, TlEntityId id, const TlInterval *wait)
{
    TlEntityId object = TL_NO_ENTITY;
    if (tl_state_is_wait(wait->state))
        tl_wait_find_cause(snapshot, id, wait->start_ns, &object);
    return object;
}

/* The input is from an earlier job. One that has not been sent on is still in hand, unless the stage has asked for the
 * next. One that has is done with, unless the stage has only waited for room to send more. */
static TlStageCause find_held_input(const TlStage *self, const TlFlow *send, int64_t last_ns)
{
    TlStageCause cause = { &self->input };
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &self->snapshot->entities[self->id].series, self->input.end_ns);
    for (int i = 0; cursor.interval.start_ns < send->start_ns && !cause.is_guess; i++) {
        if (ends_work(self->snapshot, self->id, &cursor.interval)) {
            TlEntityId object = find_awaited(self->snapshot, self->id, &cursor.interval);
            if (last_ns >= self->input.end_ns &&
                (object != send->via || object == TL_NO_ENTITY || i >= MOST_STATES_BACK))
                return (TlStageCause){ 0 };
            cause.is_guess = object == self->input.via;
        }
        if (!tl_series_cursor_next(&cursor))
            break;
    }
    return cause;
}

TlStageCause tl_stage_find_cause(TlStage *self, const TlFlow *send, int64_t last_ns)
{
    TlStageCause cause = { tl_stage_find_input(self, send->start_ns) };
    if (cause.input == NULL && self->unpaired_ns > MAX(last_ns, self->input.end_ns))
        return (TlStageCause){ .is_guess = true };
    if (cause.input == NULL && self->input.kind == TL_FLOW_ITEM)
        cause = find_held_input(self, send, last_ns);
    bool is_one_for_one = self->previous.end_ns <= last_ns && last_ns <= self->input.end_ns;
    if (cause.input != NULL && self->input.kind == TL_FLOW_ITEM && !is_one_for_one &&
        self->first.start_ns < self->input.start_ns)
        cause.oldest = &self->first;
    cause.sent_before_ns = self->sent_before_ns;
    return cause;
}

int64_t tl_stage_find_latest_end(const TlSnapshot *snapshot, TlEntityId id, const TlFlow *input, int64_t end_ns,
                                 int64_t limit_ns)
{
    while (end_ns < limit_ns) {
        TlInterval wait = tl_series_at(&snapshot->entities[id].series, end_ns);
        TlEntityId object = find_awaited(snapshot, id, &wait);
        if (object == TL_NO_ENTITY || object == input->via)
            break;
        end_ns = wait.end_ns < limit_ns ? tl_stage_find_end(snapshot, id, wait.end_ns, limit_ns) : limit_ns;
    }
    return end_ns;
}

int64_t tl_stage_find_end(const TlSnapshot *snapshot, TlEntityId id, int64_t time_ns, int64_t limit_ns)
{
    const TlEntity *entity = &snapshot->entities[id];
    if (entity->kind == TL_ENTITY_INTERRUPT)
        return MIN(tl_interrupt_find_run(snapshot, id, time_ns).end_ns, limit_ns);
    const TlSpan *job = find_declared_job(entity, time_ns, false);
    if (job != NULL)
        return MIN(job->end_ns, limit_ns);
    TlSeriesCursor cursor;
    tl_series_cursor_init(&cursor, &entity->series, time_ns);
    /* A message may be noted just before the end of the call that has waited for it. */
    if (tl_state_is_wait(cursor.interval.state) && cursor.interval.start_ns < time_ns)
        tl_series_cursor_next(&cursor);
    while (!ends_work(snapshot, id, &cursor.interval))
        if (cursor.interval.end_ns >= limit_ns || !tl_series_cursor_next(&cursor))
            return limit_ns;
    return CLAMP(cursor.interval.start_ns, time_ns, limit_ns);
}

/* What the builder works out from neutral events alone: holders, levels and waits of objects, heaps and stacks. */
#include "tl-builder-private.h"

typedef struct {
    int64_t address;
    TlEntityId heap, share;
    int64_t bytes;
    bool is_carried; /* from before the cut of a saved range */
} Block;

static guint hash_block(const void *block)
{
    return (guint)((uint64_t)((const Block *)block)->address * 0x9e3779b97f4a7c15 >> 32);
}

static gboolean blocks_equal(const void *a, const void *b)
{
    const Block *first = a;
    const Block *second = b;
    return first->address == second->address && first->heap == second->heap;
}

void tl_builder_init_objects(TlBuilder *self)
{
    self->blocks = g_hash_table_new_full(hash_block, blocks_equal, g_free, NULL);
    self->used_objects = g_array_new(FALSE, FALSE, sizeof(TlEntityId));
}

/* Waits. A call that may block names its object; the wait is the time that the task then really is blocked. */

static void add_counterpart(TlBuilder *self, TlEntityId owner, TlCounterpart counterpart)
{
    tl_builder_note_write(self, counterpart.entity, counterpart.time_ns);
    *tl_column_add(&self->entities[owner].counterparts, TlCounterpart, self->trace.arena) = counterpart;
}

/* Most tasks wait for the same thing every time, which costs nothing here. */
static void begin_wait(TlBuilder *self, TlEntityId task, int64_t time_ns)
{
    TlEntityDraft *draft = &self->drafts[task];
    self->entities[task].awaited = draft->intent.entity;
    draft->is_blocked = true;
    draft->blocked_since_ns = time_ns;
    if (draft->intent.entity == draft->last_counterpart.entity &&
        draft->intent.is_recorded == draft->last_counterpart.is_recorded &&
        draft->intent.is_send == draft->last_counterpart.is_send)
        return;
    int64_t since_ns = self->entities[task].series.latest.since_ns;
    bool is_first = self->entities[task].counterparts.length == 0;
    draft->intent.time_ns = is_first ? since_ns : MAX(since_ns, draft->last_counterpart.time_ns);
    add_counterpart(self, task, draft->last_counterpart = draft->intent);
}

static void end_wait(TlBuilder *self, TlEntityId task, int64_t time_ns, bool is_seen)
{
    TlEntityDraft *draft = &self->drafts[task];
    TlEntity *object = &self->entities[self->entities[task].awaited];
    int64_t ns = CLAMP(time_ns, TL_TIME_MIN, TL_TIME_MAX) - CLAMP(draft->blocked_since_ns, TL_TIME_MIN, TL_TIME_MAX);
    if (is_seen && object->kind != TL_ENTITY_NONE && object->kind != TL_ENTITY_HEAP)
        tl_tally_add_wait(&object->tally, ns, draft->blocked_since_ns, task);
    if (object->kind != TL_ENTITY_MUTEX && !(object->flags & TL_ENTITY_IS_LOCK)) {
        draft->source = self->entities[task].awaited;
        draft->has_taken = false;
    }
    self->entities[task].awaited = TL_NO_ENTITY;
    self->entities[task].due_ns = TL_TIME_MAX;
    draft->is_blocked = draft->has_returned = false;
    draft->woken_ns = is_seen ? time_ns : TL_TIME_MIN;
    draft->intent = (TlCounterpart){ 0 };
}

void tl_builder_follow_wait(TlBuilder *self, TlEntityId task, int64_t time_ns, TlState state)
{
    if (state != TL_STATE_BLOCKED)
        end_wait(self, task, time_ns, state != TL_STATE_UNKNOWN);
    else if (task != TL_NO_ENTITY)
        begin_wait(self, task, time_ns);
}

static bool is_send(const TlBuilder *self, const TlEvent *event)
{
    return event->manner & TL_MANNER_SENDS && self->entities[event->object].kind == TL_ENTITY_QUEUE;
}

static void intend(TlBuilder *self, const TlEvent *event)
{
    const TlEntity *task = &self->entities[event->task];
    if (task->kind != TL_ENTITY_TASK || task->awaited != TL_NO_ENTITY)
        return;
    self->drafts[event->task].intent =
        (TlCounterpart){ .entity = event->object, .is_recorded = true, .is_send = is_send(self, event) };
    if (self->drafts[event->task].is_blocked) /* its decoder said that first */
        begin_wait(self, event->task, event->time_ns);
}

void tl_builder_set_awaited(TlBuilder *self, TlEntityId task, TlEntityId object)
{
    if (task != TL_NO_ENTITY)
        self->drafts[task].intent = (TlCounterpart){ .entity = object, .is_recorded = object != TL_NO_ENTITY };
}

/* The counterparts go into a new column, since snapshots share the old one. */
void tl_builder_revise_waits(TlBuilder *self, TlEntityId task, const TlWaitRevision *revisions, size_t n_revisions)
{
    const TlColumn old = self->entities[task].counterparts;
    TlCounterpart said = { 0 };
    size_t n_copied = 0;
    self->entities[task].counterparts = (TlColumn){ 0 };
    for (size_t i = 0; i < n_revisions; i++) {
        TlRange range = revisions[i].range;
        TlEntityId object = revisions[i].object;
        while (n_copied < old.length && tl_column_get(&old, TlCounterpart, n_copied)->time_ns < range.end_ns)
            add_counterpart(self, task, said = *tl_column_get(&old, TlCounterpart, n_copied++));
        add_counterpart(self, task,
                        (TlCounterpart){ MAX(range.start_ns, said.time_ns), object, object != TL_NO_ENTITY });
        if (range.end_ns == TL_TIME_MAX) {
            self->entities[task].awaited = object;
            continue;
        }
        add_counterpart(self, task, (TlCounterpart){ range.end_ns, said.entity, said.is_recorded });
        if (said.entity == TL_NO_ENTITY && object != TL_NO_ENTITY)
            tl_tally_add_wait(&self->entities[object].tally, tl_range_length(range), range.start_ns, task);
    }
    while (n_copied < old.length)
        add_counterpart(self, task, *tl_column_get(&old, TlCounterpart, n_copied++));
}

static void drop_intent(TlBuilder *self, TlEntityId task)
{
    if (!self->drafts[task].is_blocked)
        self->drafts[task].intent = (TlCounterpart){ 0 };
}

/* A call that only interrupts make is not the doing of the task that an unrecorded one has interrupted. */
static void note_failed_send(TlBuilder *self, const TlEvent *event)
{
    bool is_known = !(event->manner & TL_MANNER_IN_INTERRUPT) || self->entities[event->task].kind != TL_ENTITY_TASK;
    add_counterpart(self, event->object, (TlCounterpart){ event->time_ns, is_known ? event->task : TL_NO_ENTITY });
}

static void note_wake(TlBuilder *self, const TlEvent *event)
{
    drop_intent(self, event->object);
    if (self->entities[event->task].kind == TL_ENTITY_INTERRUPT && self->entities[event->object].kind == TL_ENTITY_TASK)
        add_counterpart(self, event->task, (TlCounterpart){ event->time_ns, event->object, true });
}

/* Holders and levels */

/* A semaphore's hold stays unseen until its taker gives it back, which shows that it serves as a lock. */
static void take_lock(TlBuilder *self, const TlEvent *event)
{
    TlEntityId lane = tl_builder_get_own_lane(self, event->object, TL_ENTITY_HOLDER_LANE);
    TlEntity *lock = &self->entities[event->object];
    TlEntityDraft *draft = &self->drafts[event->object];
    if (lock->kind == TL_ENTITY_MUTEX)
        lock->flags |= TL_ENTITY_IS_LOCK;
    draft->n_holds = lock->kind == TL_ENTITY_MUTEX && draft->holder == event->task ? draft->n_holds + 1 : 1;
    draft->holder = event->task;
    if (draft->n_holds == 1)
        tl_builder_push_step(self, lane, event->time_ns,
                             lock->flags & TL_ENTITY_IS_LOCK ? TL_REGION_ENTERED : TL_REGION_NONE, event->task);
}

/* A mutex that is given although no take was seen has been held since the recording began, or went on after a loss. But
 * FreeRTOS gives each mutex once as it creates it. */
static void add_unseen_hold(TlBuilder *self, const TlEvent *give)
{
    if (!self->drafts[give->object].is_listed && self->entities[give->task].kind == TL_ENTITY_TASK)
        tl_builder_add_hold(self, give->object, give->task,
                            (TlRange){ MAX(self->known_since_ns, self->trace.range.start_ns), give->time_ns });
}

/* Some kernels trace a mutex's release only after the next holder has taken it, so only the holder's give counts. */
static void give_lock(TlBuilder *self, const TlEvent *event)
{
    TlEntity *lock = &self->entities[event->object];
    TlEntityDraft *draft = &self->drafts[event->object];
    bool is_holder = draft->holder == event->task;
    if (lock->kind == TL_ENTITY_MUTEX && draft->holder == TL_NO_ENTITY)
        add_unseen_hold(self, event);
    else if (!is_holder && (draft->holder != TL_NO_ENTITY || self->entities[event->task].kind == TL_ENTITY_INTERRUPT))
        lock->flags |= lock->kind == TL_ENTITY_SEMAPHORE ? TL_ENTITY_IS_SIGNAL : 0;
    lock = &self->entities[event->object];
    draft = &self->drafts[event->object];
    if (draft->holder == TL_NO_ENTITY || (lock->kind == TL_ENTITY_MUTEX && (!is_holder || --draft->n_holds > 0)))
        return;
    lock->flags |= is_holder ? TL_ENTITY_IS_LOCK : 0;
    tl_builder_amend_step(self, draft->own_lane, is_holder ? TL_REGION_ENTERED : TL_REGION_NONE);
    tl_builder_set_step(self, draft->own_lane, event->time_ns, TL_REGION_NONE, TL_NO_ENTITY);
    draft->holder = TL_NO_ENTITY;
}

void tl_builder_add_hold(TlBuilder *self, TlEntityId lock, TlEntityId holder, TlRange range)
{
    TlEntityId lane = tl_builder_get_own_lane(self, lock, TL_ENTITY_HOLDER_LANE);
    if (lane == TL_NO_ENTITY)
        return;
    self->entities[lock].flags |= TL_ENTITY_IS_LOCK;
    tl_builder_set_step(self, lane, range.start_ns, TL_REGION_ENTERED, holder);
    tl_builder_set_step(self, lane, range.end_ns, TL_REGION_NONE, TL_NO_ENTITY);
}

void tl_builder_prove_mutex(TlBuilder *self, TlEntityId lock, TlEntityId holder, int64_t time_ns)
{
    TlEntity *entity = &self->entities[lock];
    if (entity->kind == TL_ENTITY_SEMAPHORE) {
        entity->kind = TL_ENTITY_MUTEX;
        entity->number = self->n_of_kind[TL_ENTITY_MUTEX]++;
        entity->flags = (entity->flags & ~TL_ENTITY_IS_SIGNAL) | TL_ENTITY_IS_LOCK;
        if (self->drafts[lock].holder != TL_NO_ENTITY)
            tl_builder_amend_step(self, self->drafts[lock].own_lane, TL_REGION_ENTERED);
    }
    if (entity->kind != TL_ENTITY_MUTEX || self->entities[holder].kind != TL_ENTITY_TASK ||
        self->drafts[lock].holder == holder)
        return;
    take_lock(self, &(TlEvent){ time_ns, TL_EVENT_TAKE, .task = holder, .object = lock });
    tl_builder_list_as_used(self, lock);
}

/* A series keeps one value for an instant. */
static void show_level(TlBuilder *self, TlEntityId id, int64_t time_ns, int64_t level)
{
    const TlSeries *series = &self->entities[id].series;
    if (series->latest.since_ns == time_ns && series->latest.value > MAX(level, 0))
        tl_builder_add_clue(self, id,
                            (TlClue){ time_ns, TL_CLUE_SPIKE, .level = MIN(series->latest.value, UINT32_MAX) });
    tl_builder_set_step(self, id, time_ns, TL_STATE_RUNNING, level);
}

/* A counted level is briefly out of bounds where a kernel hands an item straight to a waiter. */
static void change_level(TlBuilder *self, const TlEvent *event, int change)
{
    TlEntity *object = &self->entities[event->object];
    TlEntityDraft *draft = &self->drafts[event->object];
    bool is_counted = event->value == TL_LEVEL_BY_ONE && object->kind == TL_ENTITY_QUEUE && draft->is_level_known;
    object->flags |= is_counted ? TL_ENTITY_IS_COUNTED : 0;
    draft->is_level_known = event->value >= 0 || is_counted;
    draft->level = is_counted ? MIN(draft->level, INT64_MAX - 1) + change : event->value;
    int64_t shown =
        is_counted ? CLAMP(draft->level, 0, object->capacity > 0 ? object->capacity : INT64_MAX) : draft->level;
    if (draft->is_level_known)
        show_level(self, event->object, event->time_ns, shown);
    else
        tl_builder_set_step(self, event->object, event->time_ns, TL_STATE_NONE, 0);
}

static void note_item(TlBuilder *self, const TlEvent *take)
{
    TlEntityDraft *draft = &self->drafts[take->task];
    if (self->entities[take->task].counterparts.length == 0 && draft->source == TL_NO_ENTITY &&
        self->entities[take->object].kind == TL_ENTITY_QUEUE)
        draft->source = take->object; /* a guess, since its first wait was not recorded */
    if (draft->source != take->object || take->object == TL_NO_ENTITY)
        return;
    if (draft->has_taken)
        tl_builder_add_clue(self, take->task, (TlClue){ take->time_ns, TL_CLUE_ITEM, .object = take->object });
    draft->has_taken = true;
}

static void take_or_give(TlBuilder *self, const TlEvent *event)
{
    if (event->kind == TL_EVENT_TAKE)
        note_item(self, event);
    TlEntityKind kind = self->entities[event->object].kind;
    if ((kind == TL_ENTITY_MUTEX || kind == TL_ENTITY_SEMAPHORE) && event->kind == TL_EVENT_GIVE)
        give_lock(self, event);
    else if ((kind == TL_ENTITY_MUTEX || kind == TL_ENTITY_SEMAPHORE) && event->task != TL_NO_ENTITY)
        take_lock(self, event);
    if (kind == TL_ENTITY_SEMAPHORE || kind == TL_ENTITY_QUEUE)
        change_level(self, event, event->kind == TL_EVENT_GIVE ? 1 : -1);
    tl_builder_list_as_used(self, event->object);
}

void tl_builder_set_capacity(TlBuilder *self, TlEntityId id, int64_t capacity)
{
    if (id != TL_NO_ENTITY)
        self->entities[id].capacity = MAX(capacity, 0);
}

static void create_queue(TlBuilder *self, const TlEvent *event)
{
    TlEntityDraft *draft = &self->drafts[event->object];
    draft->level = 0;
    draft->is_level_known = true;
    tl_builder_set_step(self, event->object, event->time_ns, TL_STATE_RUNNING, 0);
    tl_builder_empty_mailbox(self, event->object, true);
}

static void forget_object(TlBuilder *self, TlEntityId id, int64_t time_ns)
{
    TlEntityDraft *draft = &self->drafts[id];
    if (draft->holder != TL_NO_ENTITY)
        tl_builder_set_step(self, draft->own_lane, time_ns, TL_REGION_NONE, TL_NO_ENTITY);
    if (draft->is_level_known)
        tl_builder_set_step(self, id, time_ns, TL_STATE_NONE, 0);
    draft->holder = TL_NO_ENTITY;
    draft->is_level_known = false;
    tl_builder_empty_mailbox(self, id, false);
}

void tl_builder_forget_objects(TlBuilder *self, int64_t time_ns)
{
    for (size_t i = 0; i < self->used_objects->len; i++) {
        TlEntityId id = g_array_index(self->used_objects, TlEntityId, i);
        forget_object(self, id, time_ns);
        self->drafts[id].is_listed = false;
    }
    g_array_set_size(self->used_objects, 0);
}

/* Heaps and stacks. Blocks from before the trace are not known, so a heap counts only those allocated within it. */

static void show_growth(TlBuilder *self, TlEntityId heap, const TlEvent *event)
{
    TlEntityId lane = self->drafts[heap].own_lane;
    if (lane == TL_NO_ENTITY)
        return;
    int64_t bytes = self->entities[heap].tally.total - self->drafts[heap].old_bytes_freed;
    tl_tally_note_peak(&self->entities[lane].tally, bytes, event->time_ns, event->task);
    show_level(self, lane, event->time_ns, bytes);
}

/* Most heaps never free such a block, and so need no second series. It begins as a copy, which revises nothing. */
static void free_old_block(TlBuilder *self, const Block *block, const TlEvent *event)
{
    bool had_lane = self->drafts[block->heap].own_lane != TL_NO_ENTITY;
    TlEntityId lane = tl_builder_get_own_lane(self, block->heap, TL_ENTITY_GROWTH_LANE);
    if (!had_lane && lane != TL_NO_ENTITY) {
        TlEntity *copy = &self->entities[lane];
        TlSeriesCursor cursor;
        copy->tally = self->entities[block->heap].tally;
        tl_series_cursor_init(&cursor, &self->entities[block->heap].series, TL_TIME_MIN);
        for (const TlInterval *each = &cursor.interval; tl_series_cursor_next(&cursor);)
            tl_series_set(&copy->series, self->trace.arena, each->start_ns, each->state, each->value);
    }
    self->drafts[block->heap].old_bytes_freed += block->bytes;
    show_growth(self, block->heap, event);
}

static void count_block(TlBuilder *self, const Block *block, int sign, const TlEvent *event)
{
    const TlEntityId owners[] = { block->heap, block->share };
    for (size_t i = 0; i < G_N_ELEMENTS(owners) && owners[i] != TL_NO_ENTITY; i++) {
        TlTally *tally = &self->entities[owners[i]].tally;
        tally->count += sign;
        tally->total += sign * block->bytes;
        tl_tally_note_peak(tally, tally->total, event->time_ns, event->task);
    }
    if (event->value >= 0 || self->entities[block->heap].tally.peak > 0) /* else no size has been recorded */
        show_level(self, block->heap, event->time_ns, self->entities[block->heap].tally.total);
    show_growth(self, block->heap, event);
}

static void add_carried_blocks(TlBuilder *self, TlEntityId heap)
{
    const TlCarriedHeap *carried = tl_carried_find_heap(&self->trace.carried, &self->entities[heap]);
    self->drafts[heap].has_carried_blocks = true;
    for (size_t i = 0; carried != NULL && i < carried->n_blocks; i++) {
        Block block = { carried->blocks[i].address, heap,
                        .bytes = CLAMP(carried->blocks[i].bytes, 0, (int64_t)UINT32_MAX), true };
        g_hash_table_add(self->blocks, g_memdup2(&block, sizeof block));
    }
}

static void use_heap(TlBuilder *self, const TlEvent *event)
{
    Block block = { event->detail, event->object, .bytes = CLAMP(event->value, 0, (int64_t)UINT32_MAX) };
    if (event->kind != TL_EVENT_FREE)
        block.share = tl_builder_get_paired_lane(self, event->object, event->task, TL_ENTITY_HEAP_SHARE);
    if (event->kind == TL_EVENT_ALLOCATION_FAILED) {
        self->entities[block.heap].tally.n_failures++;
        self->entities[block.share].tally.n_failures++;
        *tl_column_add(&self->entities[block.heap].entries, int64_t, self->trace.arena) = event->time_ns;
        return;
    }
    if (!self->drafts[block.heap].has_carried_blocks)
        add_carried_blocks(self, block.heap);
    const Block *old = g_hash_table_lookup(self->blocks, &block);
    if (old != NULL) { /* on allocation too: its free must have been lost */
        if (!old->is_carried)
            count_block(self, old, -1, event);
        else if (old->bytes > 0)
            free_old_block(self, old, event);
        g_hash_table_remove(self->blocks, old);
    } else if (event->kind == TL_EVENT_FREE && block.bytes > 0) {
        free_old_block(self, &block, event);
    } else if (event->kind == TL_EVENT_FREE && event->value < 0 && block.address != 0) {
        self->drafts[block.heap].lacks_freed_size = true;
    }
    if (event->kind == TL_EVENT_ALLOCATE) {
        g_hash_table_add(self->blocks, g_memdup2(&block, sizeof block));
        count_block(self, &block, 1, event);
    }
}

void tl_builder_set_heap_use(TlBuilder *self, TlEntityId heap, int64_t bytes)
{
    TlEntity *entity = &self->entities[heap];
    int64_t growth = entity->tally.total - self->drafts[heap].old_bytes_freed;
    if (entity->kind != TL_ENTITY_HEAP)
        return;
    entity->initial_bytes = MAX(CLAMP(bytes, 0, INT64_MAX / 2) - growth, 0);
    entity->flags |= TL_ENTITY_HAS_FIRST_LEVEL;
}

static void note_stack(TlBuilder *self, const TlEvent *event)
{
    if (self->drafts[event->object].stack_lane == TL_NO_ENTITY) {
        TlEntityId made = tl_builder_add_lane(self, event->object, TL_ENTITY_STACK_LANE, 0);
        self->drafts[event->object].stack_lane = made;
    }
    TlEntityId lane = self->drafts[event->object].stack_lane;
    TlTally *tally = &self->entities[lane].tally;
    if (tally->count++ == 0 || event->value < tally->peak)
        *tally = (TlTally){ tally->count, .peak = event->value, .peak_ns = event->time_ns };
    tl_builder_set_step(self, lane, event->time_ns, TL_STATE_RUNNING, event->value);
}

void tl_builder_fold_object_event(TlBuilder *self, const TlEvent *event)
{
    TlEntity *object = &self->entities[event->object];
    self->trace.facts |= is_send(self, event) ? TL_FACT_SENDS : 0;
    switch (event->kind) {
    case TL_EVENT_WAIT:
        intend(self, event);
        break;
    case TL_EVENT_WAKE:
        note_wake(self, event);
        break;
    case TL_EVENT_WAIT_FAILED:
        object->tally.n_failures += object->kind != TL_ENTITY_NONE && object->kind != TL_ENTITY_HEAP;
        if (is_send(self, event))
            note_failed_send(self, event);
        drop_intent(self, event->task);
        break;
    case TL_EVENT_TAKE:
    case TL_EVENT_GIVE:
        drop_intent(self, event->task);
        take_or_give(self, event);
        break;
    case TL_EVENT_OBJECT_CREATE:
        if (object->kind == TL_ENTITY_QUEUE || object->kind == TL_ENTITY_HEAP ||
            (object->kind == TL_ENTITY_SEMAPHORE && event->value < INT32_MAX)) /* more stands for "no limit" */
            tl_builder_set_capacity(self, event->object, event->value);
        if (object->kind == TL_ENTITY_QUEUE)
            create_queue(self, event);
        tl_builder_list_as_used(self, event->object);
        break;
    case TL_EVENT_OBJECT_DELETE:
        forget_object(self, event->object, event->time_ns);
        break;
    case TL_EVENT_ALLOCATE:
    case TL_EVENT_FREE:
    case TL_EVENT_ALLOCATION_FAILED:
        if (object->kind == TL_ENTITY_HEAP)
            use_heap(self, event);
        break;
    case TL_EVENT_STACK_LEFT:
        if (object->kind == TL_ENTITY_TASK)
            note_stack(self, event);
        break;
    default:
        break;
    }
}

/* The neutral part of the events about locks, queues, timers and heaps, and of named events. A call that gives counts
 * as it is entered, since it may return only after the thread that it wakes has run. */
#include "tl-zephyr-system.h"

#include <glib/gi18n.h>

enum {
    POINTER_SIZE = 4, /* k_malloc() keeps one before each block, and k_free() reports where that lies */
};

/* Of a call that reports its object and one argument before it. */
static uint32_t get_result(const TlZephyrRecord *record)
{
    return tl_zephyr_record_get_word(record, 2);
}

static void end_wait(const TlZephyrSystem *self, TlEvent *event, bool has_failed, TlEventKind otherwise)
{
    event->kind = has_failed ? TL_EVENT_WAIT_FAILED : otherwise;
    tl_rtos_end_wait(self->tracker, event->object);
}

static void note_give(const TlZephyrSystem *self, TlZephyrObject *object)
{
    if (self->core->depth == 0)
        self->core->given = object;
}

/* Queues */

void tl_zephyr_await_item(const TlZephyrSystem *self, TlZephyrThread *thread, TlZephyrObject *queue)
{
    queue->n_readers = queue->level_epoch == self->epoch ? queue->n_readers + 1 : 1;
    queue->level = 0;
    queue->level_epoch = self->epoch;
    thread->state.awaited_item = queue;
}

void tl_zephyr_stop_awaiting_item(TlZephyrThread *thread)
{
    TlZephyrObject *queue = g_steal_pointer(&thread->state.awaited_item);
    if (queue != NULL && queue->n_readers > 0)
        queue->n_readers--;
}

/* A get from a full queue puts the waiting writer's item in the place of the one that it takes. */
static void count_at_writers_wake(const TlZephyrSystem *self, TlZephyrObject *queue)
{
    TlZephyrThread *own = tl_zephyr_get_own_thread(self);
    if (own == NULL) {
        self->core->drained = queue; /* unless it is the writer's time-out */
    } else if (queue->level > 0 && !own->is_idle) {
        own->state.settled_get = queue;
        queue->n_counted_early++;
    }
}

void tl_zephyr_count_at_wake(const TlZephyrSystem *self, TlZephyrThread *thread)
{
    TlZephyrObject *awaited = thread->state.awaited_item;
    TlZephyrObject *putting = self->core->putting;
    if (awaited != NULL && (awaited == putting || awaited->is_handing_over)) {
        thread->state.settled_get = awaited;
        awaited->n_counted_early += awaited == putting;
        awaited->is_handing_over = false;
    } else if (putting != NULL) {
        putting->level++;
        putting->n_counted_early++;
    } else if (thread->state.awaited_room != NULL) {
        count_at_writers_wake(self, thread->state.awaited_room);
    }
    thread->state.awaited_room = NULL;
    tl_zephyr_stop_awaiting_item(thread);
}

static void change_level(const TlZephyrSystem *self, TlZephyrObject *queue, int64_t change, TlEvent *event)
{
    queue->level = MAX(queue->level + change, 0);
    event->value = queue->level_epoch == self->epoch ? queue->level : TL_LEVEL_UNKNOWN;
    if (event->value >= 0)
        tl_builder_add_flags(self->builder, queue->entity, TL_ENTITY_IS_COUNTED);
}

static void empty(const TlZephyrSystem *self, TlZephyrObject *queue)
{
    queue->level = queue->n_counted_early = 0;
    queue->level_epoch = self->epoch;
}

static void end_put(const TlZephyrSystem *self, TlZephyrObject *queue, bool has_failed, TlEvent *event)
{
    int n_counted = queue->n_counted_early > 0;
    queue->n_counted_early -= n_counted;
    end_wait(self, event, has_failed, TL_EVENT_GIVE);
    change_level(self, queue, !has_failed - n_counted, event);
    event->value = has_failed ? 0 : event->value;
}

static void get(const TlZephyrSystem *self, TlZephyrObject *queue, bool has_failed, TlEvent *event)
{
    TlZephyrThread *own = tl_zephyr_get_own_thread(self);
    TlZephyrObject **settled = own != NULL ? &own->state.settled_get : &self->core->drained;
    bool is_settled = g_steal_pointer(settled) == queue;
    queue->n_counted_early += is_settled && own == NULL;
    end_wait(self, event, has_failed, TL_EVENT_TAKE);
    if (!has_failed)
        change_level(self, queue, is_settled ? 0 : -1, event);
}

static void apply_to_queue(TlZephyrSystem *self, const TlZephyrRecord *record, TlZephyrObject *queue, TlEvent *event)
{
    TlZephyrRole role = record->type->role;
    const char *name = record->type->name;
    if (g_str_has_prefix(name, "lifo") || g_str_has_prefix(name, "msgq_put_front"))
        event->manner |= TL_MANNER_TO_FRONT;
    if (role == TL_ROLE_PUT_BEGIN) {
        self->core->putting = queue;
        note_give(self, queue);
    } else if (role == TL_ROLE_PUT_END) {
        end_put(self, queue, get_result(record) != 0, event);
    } else if (role == TL_ROLE_GET || role == TL_ROLE_GET_POINTER) {
        get(self, queue, (get_result(record) == 0) == (role == TL_ROLE_GET_POINTER), event);
    } else if (role == TL_ROLE_PURGE) {
        event->kind = TL_EVENT_TAKE;
        empty(self, queue);
    } else {
        event->kind = TL_EVENT_GIVE;
        note_give(self, queue);
        queue->level_epoch = role == TL_ROLE_PUT_LIST ? 0 : queue->level_epoch;
        queue->is_handing_over = queue->level_epoch == self->epoch && queue->n_readers > 0;
        change_level(self, queue, !queue->is_handing_over, event);
    }
}

/* Heaps */

/* One event cannot both free and allocate, so a block that moves keeps the address by which it is known. The two
 * addresses swap their names, which leaves one for the next block in the old place. */
static uint32_t find_alias(const TlZephyrSystem *self, uint32_t address)
{
    void *alias = g_hash_table_lookup(self->moved_blocks, GUINT_TO_POINTER(address));
    return alias != NULL ? GPOINTER_TO_UINT(alias) : address;
}

static void reallocate(const TlZephyrSystem *self, const TlZephyrRecord *record)
{
    uint32_t from = tl_zephyr_record_get_word(record, 1);
    uint32_t to = get_result(record);
    if (from == 0 || to == 0) /* it calls k_malloc() or k_free() where it does their work */
        return;
    uint32_t aliases[] = { find_alias(self, from - POINTER_SIZE), find_alias(self, to - POINTER_SIZE) };
    g_hash_table_insert(self->moved_blocks, GUINT_TO_POINTER(to - POINTER_SIZE), GUINT_TO_POINTER(aliases[0]));
    g_hash_table_insert(self->moved_blocks, GUINT_TO_POINTER(from - POINTER_SIZE), GUINT_TO_POINTER(aliases[1]));
}

static void apply_to_heap(const TlZephyrSystem *self, const TlZephyrRecord *record, TlEvent *event)
{
    uint32_t address = tl_zephyr_record_get_word(record, 1);
    bool is_free = record->type->role == TL_ROLE_FREE;
    event->kind = is_free ? TL_EVENT_FREE : address != 0 ? TL_EVENT_ALLOCATE : TL_EVENT_ALLOCATION_FAILED;
    event->value = -1;
    event->detail = address != 0 ? find_alias(self, is_free ? address : address - POINTER_SIZE) : 0;
}

/* No size is sent, so the number of blocks gets a lane of its own. */
void tl_zephyr_count_blocks(TlZephyrSystem *self, TlZephyrObject *heap, int64_t time_ns)
{
    if (heap->block_counter == TL_NO_ENTITY) {
        heap->block_counter = tl_builder_add_entity(self->builder, TL_ENTITY_COUNTER, _("Blocks"));
        tl_builder_set_parent(self->builder, heap->block_counter, heap->entity);
    }
    tl_builder_add_sample(self->builder, heap->block_counter, time_ns,
                          (int64_t)tl_builder_get_entity(self->builder, heap->entity)->tally.count);
}

/* Named events */

static char *put_number(char *out, uint32_t number)
{
    char digits[10];
    size_t n_digits = 0;
    do
        digits[n_digits++] = (char)('0' + number % 10);
    while ((number /= 10) > 0);
    *out++ = ' ';
    while (n_digits > 0)
        *out++ = digits[--n_digits];
    return out;
}

static void compose_message(TlZephyrSystem *self, const TlZephyrRecord *record, TlEvent *event)
{
    size_t length = strnlen((const char *)record->payload, TL_ZEPHYR_NAME_SIZE);
    memcpy(self->message, record->payload, length);
    char *end = self->message + length;
    for (size_t word = TL_ZEPHYR_NAME_SIZE / 4; word < TL_ZEPHYR_NAME_SIZE / 4 + 2; word++)
        end = put_number(end, tl_zephyr_record_get_word(record, word));
    event->kind = TL_EVENT_MESSAGE;
    event->n_args = 0;
    event->text = self->message;
    event->text_size = end - self->message;
}

/* Roles */

static void begin_wait(const TlZephyrSystem *self, TlZephyrRole role, TlZephyrObject *object, TlEvent *event)
{
    static TlZephyrObject unnamed; /* for a call that waits for no object of its own, such as k_poll() */
    TlZephyrThread *own = tl_zephyr_get_own_thread(self);
    event->kind = TL_EVENT_WAIT;
    if (own == NULL)
        return;
    own->state.reason = object != NULL ? object : &unnamed;
    own->state.reason_role = object != NULL ? role : TL_ROLE_WAIT;
    own->state.has_waited = false;
}

/* A timer that has expired already lets its thread go straight on with the next activation. */
static void end_timer_wait(const TlZephyrSystem *self, const TlZephyrRecord *record, const TlEvent *event)
{
    TlZephyrThread *own = tl_zephyr_get_own_thread(self);
    if (own == NULL)
        return;
    if (!own->state.has_waited && tl_zephyr_record_get_word(record, 1) > 0)
        tl_builder_add_clue(self->builder, own->task, (TlClue){ event->time_ns, TL_CLUE_RESTART });
    own->state.has_waited = false;
}

void tl_zephyr_apply_to_objects(TlZephyrSystem *self, const TlZephyrRecord *record, TlZephyrObject *object,
                                TlEvent *event)
{
    TlZephyrRole role = record->type->role;
    event->manner = role == TL_ROLE_PUT_WAIT || role == TL_ROLE_PUT_END ? TL_MANNER_SENDS : 0;
    switch (role) {
    case TL_ROLE_INIT:
        event->kind = TL_EVENT_OBJECT_CREATE;
        empty(self, object);
        break;
    case TL_ROLE_WAIT:
    case TL_ROLE_GET_WAIT:
    case TL_ROLE_PUT_WAIT:
        begin_wait(self, role, object, event);
        break;
    case TL_ROLE_WAIT_END:
        end_wait(self, event, false, TL_EVENT_OTHER);
        break;
    case TL_ROLE_TIMER_END:
        end_timer_wait(self, record, event);
        break;
    case TL_ROLE_TAKE:
        end_wait(self, event, get_result(record) != 0, TL_EVENT_TAKE);
        event->value = event->kind == TL_EVENT_TAKE ? TL_LEVEL_BY_ONE : 0;
        break;
    case TL_ROLE_GIVE:
        event->kind = TL_EVENT_GIVE;
        event->value = TL_LEVEL_BY_ONE;
        note_give(self, object);
        break;
    case TL_ROLE_ALLOCATE:
    case TL_ROLE_FREE:
        apply_to_heap(self, record, event);
        break;
    case TL_ROLE_REALLOCATE:
        reallocate(self, record);
        break;
    case TL_ROLE_MESSAGE:
        compose_message(self, record, event);
        break;
    default:
        apply_to_queue(self, record, object, event);
    }
}

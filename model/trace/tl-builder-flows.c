/* Works out flows from neutral events: who woke whom, and which send each receive belongs to.
 *
 * Items carry no identity, so they are paired by their order. That is sound only while all that a queue holds is known:
 * from its creation, from an event that gives its level, or from a time at which a receiver had to wait for it. */
#include "tl-builder-private.h"

enum {
    MOST_ROWS_FROM_GIVE = 3, /* to the wake-up that it causes */
};

static TlMailbox *get_mailbox(TlBuilder *self, TlEntityId id)
{
    TlEntityDraft *draft = &self->drafts[id];
    if (G_UNLIKELY(draft->mailbox == NULL))
        draft->mailbox = tl_mailbox_new();
    tl_builder_list_as_used(self, id);
    return draft->mailbox;
}

static void show_mailbox(TlBuilder *self, TlEntityId id)
{
    const TlMailbox *mailbox = self->drafts[id].mailbox;
    const TlLetter *first = mailbox->is_sound ? tl_mailbox_get_first(mailbox) : NULL;
    self->entities[id].undelivered_ns = first != NULL ? MAX(first->send_ns, self->trace.range.start_ns) : TL_TIME_MAX;
}

void tl_builder_empty_mailbox(TlBuilder *self, TlEntityId id, bool is_sound)
{
    if (self->drafts[id].mailbox == NULL && !is_sound)
        return;
    tl_mailbox_clear(is_sound ? get_mailbox(self, id) : self->drafts[id].mailbox, is_sound);
    show_mailbox(self, id);
}

static bool is_runner(const TlBuilder *self, TlEntityId id)
{
    return self->entities[id].kind == TL_ENTITY_TASK || self->entities[id].kind == TL_ENTITY_INTERRUPT;
}

void tl_builder_store_flow(TlBuilder *self, TlEntityId to, const TlFlow *flow)
{
    if (!is_runner(self, to))
        return;
    tl_builder_note_write(self, to, flow->end_ns);
    tl_flow_list_append(&self->entities[to].inflows, self->trace.arena, flow);
}

/* An interrupt that is not recorded seems to be the task that it has interrupted. That shows in a call that only
 * interrupts make; or where the idle task seems to give to an object, which then speaks for all that follows. */
static bool is_by_hidden_interrupt(TlBuilder *self, const TlEvent *event, TlEntityId object)
{
    if (self->entities[event->task].kind == TL_ENTITY_INTERRUPT)
        return false;
    if (event->kind == TL_EVENT_TAKE || event->manner & TL_MANNER_IS_NOTIFIED)
        return event->manner & TL_MANNER_IN_INTERRUPT;
    TlEntityDraft *draft = &self->drafts[object];
    bool is_by_idle = object != TL_NO_ENTITY && self->entities[event->task].flags & TL_ENTITY_IS_IDLE &&
                      !(self->trace.facts & TL_FACT_PREEMPTIONS);
    bool is_wake = event->kind == TL_EVENT_WAKE; /* which may be a time-out, and so says nothing of who gives */
    draft->is_fed_by_interrupt |= is_by_idle && !is_wake;
    draft->is_woken_by_interrupt |= is_by_idle;
    return event->manner & TL_MANNER_IN_INTERRUPT ||
           (is_wake ? draft->is_woken_by_interrupt : draft->is_fed_by_interrupt);
}

static TlEntityId get_sender(TlBuilder *self, const TlEvent *event)
{
    return event->sender != TL_NO_ENTITY                        ? event->sender
           : is_by_hidden_interrupt(self, event, event->object) ? TL_NO_ENTITY
                                                                : event->task;
}

static void deliver(TlBuilder *self, const TlEvent *receive, TlEntityId via, TlFlowKind kind, const TlLetter *letter)
{
    bool is_paired = letter != NULL && letter->send_ns != TL_TIME_MIN;
    TlFlow flow = is_paired ? (TlFlow){ letter->send_ns, receive->time_ns, letter->from, via, kind }
                            : (TlFlow){ receive->time_ns, receive->time_ns, .via = via, TL_FLOW_UNPAIRED };
    tl_builder_store_flow(self, get_sender(self, receive), &flow);
}

/* Wake-ups */

static bool has_just_ended_wait(const TlBuilder *self, TlEntityId task, int64_t time_ns)
{
    const TlSeries *series = &self->entities[task].series;
    if (tl_state_is_wait(series->latest.state) || series->latest.state == TL_STATE_UNKNOWN)
        return true; /* its decoder has yet to say so */
    return series->latest.since_ns == time_ns && !(series->has_held && tl_state_is_on_cpu(series->held.state));
}

/* A tick ends a delay or a time-out in whichever task happens to run, which then is not the cause. */
static bool may_be_waker(const TlBuilder *self, const TlEvent *wake, bool has_object)
{
    const TlEntity *waker = &self->entities[wake->task];
    if (!is_runner(self, wake->task) || wake->task == wake->object || waker->flags & TL_ENTITY_IS_IDLE)
        return false;
    const TlEntityDraft *draft = &self->drafts[wake->task];
    uint64_t row = self->trace.events.length;
    bool has_given = draft->given_row != 0 && row - draft->given_row < MOST_ROWS_FROM_GIVE;
    if (waker->kind == TL_ENTITY_INTERRUPT || has_given || self->trace.facts & TL_FACT_PREEMPTIONS)
        return true;
    const TlSeries *series = &self->entities[wake->object].series;
    bool was_suspended = (series->has_held ? series->held : series->latest).state == TL_STATE_SUSPENDED;
    return self->ticked_row != row && (has_object || was_suspended || !(self->trace.facts & TL_FACT_SCHEDULING));
}

static void follow_wake(TlBuilder *self, const TlEvent *wake)
{
    TlEntityId task = wake->object;
    const TlEntityDraft *draft = &self->drafts[task];
    bool was_blocked = draft->is_blocked || draft->woken_ns == wake->time_ns;
    TlCounterpart cause = was_blocked ? draft->last_counterpart : (TlCounterpart){ 0 };
    const TlMailbox *mailbox = self->drafts[cause.entity].mailbox;
    const TlLetter *letter = mailbox != NULL ? tl_mailbox_get_last(mailbox) : NULL;
    bool is_by_letter = letter != NULL && letter->send_ns >= draft->blocked_since_ns;
    bool is_delay = cause.is_recorded && cause.entity == TL_NO_ENTITY;
    if (has_just_ended_wait(self, task, wake->time_ns) && !is_delay &&
        (is_by_letter ||
         (!is_by_hidden_interrupt(self, wake, cause.entity) && may_be_waker(self, wake, cause.entity != TL_NO_ENTITY))))
        tl_builder_store_flow(self, task,
                              &(TlFlow){ wake->time_ns, wake->time_ns, is_by_letter ? letter->from : wake->task,
                                         cause.entity, TL_FLOW_WAKE_UP });
    else if (self->ticked_row == self->trace.events.length)
        self->ticked_row++;
}

static void follow_time_out(TlBuilder *self, const TlEvent *failure)
{
    TlFlowList *inflows = &self->entities[failure->task].inflows;
    TlEntityDraft *draft = &self->drafts[failure->task];
    if (inflows->latest.kind != TL_FLOW_WAKE_UP || inflows->latest.end_ns != draft->woken_ns || draft->has_returned ||
        inflows->latest.via != failure->object)
        return;
    tl_builder_note_write(self, failure->task, inflows->latest.end_ns);
    tl_flow_list_drop_latest(inflows);
}

/* Items */

/* Without a count, a give to a semaphore that is full cannot be told from one that raised it. */
static bool merges_items(const TlBuilder *self, const TlEvent *event)
{
    TlEntityKind kind = self->entities[event->object].kind;
    return kind == TL_ENTITY_TASK || (kind == TL_ENTITY_SEMAPHORE && event->value < 0);
}

static void send_item(TlBuilder *self, const TlEvent *give)
{
    TlMailbox *mailbox = get_mailbox(self, give->object);
    TlLetter letter = { give->time_ns, 1, get_sender(self, give) };
    bool goes_first = give->manner & TL_MANNER_TO_FRONT;
    int64_t level = MIN(give->value, TL_TIME_MAX);
    if (mailbox->n_owed > 0 && letter.from == mailbox->owed_by) {
        mailbox->n_owed--;
    } else if (merges_items(self, give)) {
        mailbox->is_sound = true;
        if (mailbox->level > 1) /* the first is received, and the last may wake the receiver */
            tl_mailbox_drop_last(mailbox);
        tl_mailbox_add(mailbox, letter, false);
    } else if (level == TL_LEVEL_UNKNOWN || give->manner & TL_MANNER_INSERTS) {
        tl_mailbox_clear(mailbox, false);
    } else if (level == TL_LEVEL_BY_ONE) {
        tl_mailbox_add(mailbox, letter, goes_first);
    } else if (level == 0) {
        mailbox->has_handed = true;
    } else if (level > 0) {
        if (mailbox->is_sound && level == mailbox->level) /* it overwrites the item before */
            tl_mailbox_drop_last(mailbox);
        if (!mailbox->is_sound || level <= mailbox->level || !(give->manner & TL_MANNER_IN_BYTES))
            tl_mailbox_set_level(mailbox, level - 1);
        letter.amount = level - mailbox->level;
        tl_mailbox_add(mailbox, letter, goes_first);
    }
}

/* A receiver that had to wait found the queue empty then. */
static void learn_from_wait(TlBuilder *self, TlMailbox *mailbox, const TlEvent *take)
{
    const TlEntityDraft *receiver = &self->drafts[take->task];
    if (receiver->has_returned || receiver->woken_ns == TL_TIME_MIN ||
        receiver->last_counterpart.entity != take->object || mailbox->taken_ns > receiver->blocked_since_ns ||
        receiver->blocked_since_ns < self->known_since_ns)
        return;
    bool has_unseen_receive = false;
    for (const TlLetter *first;
         (first = tl_mailbox_get_first(mailbox)) != NULL && first->send_ns < receiver->waited_ns;) {
        has_unseen_receive |= first->send_ns > mailbox->taken_ns;
        tl_mailbox_take(mailbox, first->amount, &(TlLetter){ 0 });
    }
    if (has_unseen_receive)
        deliver(self, take, take->object, TL_FLOW_ITEM, NULL);
    mailbox->is_sound = true;
}

static bool is_just_woken_for(const TlBuilder *self, const TlEvent *take)
{
    const TlFlow *wake = &self->entities[take->task].inflows.latest;
    return wake->kind == TL_FLOW_WAKE_UP && wake->via == take->object && !self->drafts[take->task].has_returned;
}

/* Some kernels hand an item straight to its waiter, and record the send only when the sender runs again. */
static void receive_unsent_item(TlBuilder *self, TlMailbox *mailbox, const TlEvent *take)
{
    TlFlow wake = self->entities[take->task].inflows.latest;
    bool is_handed = is_just_woken_for(self, take);
    deliver(self, take, take->object, TL_FLOW_ITEM, is_handed ? &(TlLetter){ wake.end_ns, 1, wake.from } : NULL);
    if (is_handed && take->kind == TL_EVENT_TAKE && !mailbox->has_handed) {
        mailbox->n_owed = mailbox->owed_by == wake.from ? mailbox->n_owed + 1 : 1;
        mailbox->owed_by = wake.from;
    }
    mailbox->has_handed = false;
    mailbox->is_sound &= is_handed;
}

static void receive_item(TlBuilder *self, const TlEvent *take)
{
    TlMailbox *mailbox = get_mailbox(self, take->object);
    int64_t level = MIN(take->value, TL_TIME_MAX - 1);
    bool merges = merges_items(self, take);
    bool is_handed = (level == 0 || mailbox->has_handed) && level == mailbox->level &&
                     (mailbox->is_sound || self->drafts[take->task].blocked_since_ns >= self->known_since_ns) &&
                     is_just_woken_for(self, take);
    if (level == TL_LEVEL_UNKNOWN)
        tl_mailbox_clear(mailbox, false);
    else if (level < 0 && !merges)
        learn_from_wait(self, mailbox, take);
    else if (!merges && !is_handed && (!(take->manner & TL_MANNER_IN_BYTES) || level >= mailbox->level))
        tl_mailbox_set_level(mailbox, level + 1);
    mailbox->taken_ns = take->time_ns;
    mailbox->is_sound |= is_handed;

    if (is_handed || (mailbox->level == 0 && (mailbox->is_sound || merges))) {
        receive_unsent_item(self, mailbox, take);
    } else if (!mailbox->is_sound) {
        deliver(self, take, take->object, TL_FLOW_ITEM, NULL);
    } else if (merges) {
        deliver(self, take, take->object, TL_FLOW_ITEM, tl_mailbox_get_first(mailbox));
        tl_mailbox_clear(mailbox, true);
    } else {
        for (int64_t n_left = level < 0 ? 1 : mailbox->level - level; n_left > 0;) {
            TlLetter letter;
            n_left -= tl_mailbox_take(mailbox, n_left, &letter);
            if (letter.amount > 0 || (n_left == 0 && tl_mailbox_get_first(mailbox)->send_ns == TL_TIME_MIN))
                deliver(self, take, take->object, TL_FLOW_ITEM, &letter);
        }
    }
}

/* A semaphore that its taker gives back is a lock, which passes on no item. */
static void pass_item(TlBuilder *self, const TlEvent *event, bool is_send)
{
    const TlEntity *object = &self->entities[event->object];
    if (is_send)
        self->drafts[event->task].given_row = self->trace.events.length + 1;
    bool is_lock = object->kind == TL_ENTITY_SEMAPHORE && is_send && self->drafts[event->object].holder == event->task;
    bool is_signal = object->kind == TL_ENTITY_SEMAPHORE && (is_send || self->drafts[event->object].mailbox != NULL) &&
                     !is_lock && (!(object->flags & TL_ENTITY_IS_LOCK) || object->flags & TL_ENTITY_IS_SIGNAL);
    bool is_notification = object->kind == TL_ENTITY_TASK && event->kind == TL_EVENT_OTHER;
    if (!is_signal && !is_notification && object->kind != TL_ENTITY_QUEUE) {
        tl_builder_empty_mailbox(self, event->object, false);
        return;
    }
    (is_send ? send_item : receive_item)(self, event);
    show_mailbox(self, event->object);
}

/* Signals and activations */

static void write_signal(TlBuilder *self, const TlEvent *event)
{
    TlMailbox *mailbox = get_mailbox(self, event->object);
    tl_mailbox_clear(mailbox, true);
    tl_mailbox_add(mailbox, (TlLetter){ event->time_ns, 1, get_sender(self, event) }, false);
}

static void read_signal(TlBuilder *self, const TlEvent *event)
{
    const TlMailbox *mailbox = self->drafts[event->object].mailbox;
    const TlLetter *value = mailbox != NULL ? tl_mailbox_get_first(mailbox) : NULL;
    if (value != NULL && value->from != TL_NO_ENTITY && value->from != get_sender(self, event))
        deliver(self, event, event->object, TL_FLOW_DATA, value);
}

/* Jobs start in the order of their activations, and a letter's amount is 1 more than the low bits of its job's number.
 */
static int64_t get_job_mark(const TlEvent *event)
{
    return (event->value & UINT16_MAX) + 1;
}

static void activate(TlBuilder *self, const TlEvent *event)
{
    TlEntityId from = get_sender(self, event);
    if (is_runner(self, from) && from != event->object)
        tl_mailbox_add(get_mailbox(self, event->object), (TlLetter){ event->time_ns, get_job_mark(event), from },
                       false);
}

static void start_job(TlBuilder *self, const TlEvent *event)
{
    TlMailbox *mailbox = self->drafts[event->object].mailbox;
    for (const TlLetter *first; mailbox != NULL && (first = tl_mailbox_get_first(mailbox)) != NULL;) {
        int16_t ahead = (int16_t)(first->amount - get_job_mark(event));
        if (ahead > 0)
            return;
        TlLetter letter;
        tl_mailbox_take(mailbox, first->amount, &letter);
        if (ahead == 0) {
            tl_builder_store_flow(self, event->object,
                                  &(TlFlow){ letter.send_ns, event->time_ns, letter.from, .kind = TL_FLOW_ACTIVATION });
            return;
        }
    }
}

void tl_builder_fold_flow_event(TlBuilder *self, const TlEvent *event)
{
    TlEventKind kind = event->kind;
    bool is_send = kind == TL_EVENT_GIVE || event->manner & TL_MANNER_NOTIFIES;
    if (kind == TL_EVENT_TICK)
        self->ticked_row = self->trace.events.length + 1;
    else if (event->object == TL_NO_ENTITY)
        return;
    else if (kind == TL_EVENT_WAKE)
        follow_wake(self, event);
    else if (kind == TL_EVENT_WAIT_FAILED)
        follow_time_out(self, event);
    else if (is_send || kind == TL_EVENT_TAKE || event->manner & TL_MANNER_IS_NOTIFIED)
        pass_item(self, event, is_send);
    else if (event->manner & TL_MANNER_WRITES)
        write_signal(self, event);
    else if (event->manner & TL_MANNER_READS)
        read_signal(self, event);
    else if (kind == TL_EVENT_JOB_ACTIVATE)
        activate(self, event);
    else if (kind == TL_EVENT_JOB_START || kind == TL_EVENT_INTERRUPT_ENTER)
        start_job(self, event);

    bool is_return = kind == TL_EVENT_TAKE || kind == TL_EVENT_GIVE || kind == TL_EVENT_WAIT_FAILED;
    self->drafts[event->task].has_returned |= is_return || event->manner & TL_MANNER_IS_NOTIFIED;
    if (kind == TL_EVENT_WAIT)
        self->drafts[event->task].waited_ns = event->time_ns;
}

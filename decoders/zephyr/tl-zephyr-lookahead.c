#include "tl-zephyr-lookahead.h"

#include <glib/gi18n.h>

enum {
    NOT_ASKED = -1,
    MOST_HELD = 4096,
    LONGEST_HOLD_NS = 50000000,
    MOST_HELD_FOR_FIRST = 65536, /* until the first switch names the thread that was running */
    LONGEST_HOLD_FOR_FIRST_NS = 1000000000,
    SUSPECT_SILENCE_NS = 5000000,
    SHORTEST_PAUSE_NS = 50000000, /* an interrupt that is silent for longer was the one that stopped tracing */
    INTERRUPT_STEP_NS = 50000,    /* the events of an interrupt that has no exit are taken to be closer than this */
    SHORTEST_STINT_NS = 250000,
};

struct TlZephyrLookahead {
    TlBuilder *builder;
    TlZephyrRecordFunc func;
    void *data;
    GArray *held;
    TlZephyrHabits habits;
    bool has_excused_all; /* a switch-in was missing, and so far all had been */

    int64_t latest_ns, first_own_event_ns;
    uint32_t current; /* 0 between a switch-out and a switch-in, and while it is not known */
    bool is_between, is_idle, is_about_to_sleep, is_sleep_interrupted;
    unsigned depth;
    TlZephyrWho resumed;

    /* The questions: the first held record that each is about. */
    int runner_from, interrupt_from, silence_from, sleeper_at;
    bool has_asked_runner, has_own_event, has_missed_runner;
};

static void close_questions(TlZephyrLookahead *self)
{
    self->runner_from = self->interrupt_from = self->silence_from = self->sleeper_at = NOT_ASKED;
}

TlZephyrLookahead *tl_zephyr_lookahead_new(TlBuilder *builder, TlZephyrRecordFunc func, void *data)
{
    TlZephyrLookahead *self = g_new(TlZephyrLookahead, 1);
    *self = (TlZephyrLookahead){ builder, func, data, g_array_new(FALSE, FALSE, sizeof(TlZephyrRecord)) };
    close_questions(self);
    return self;
}

void tl_zephyr_lookahead_free(TlZephyrLookahead *self)
{
    g_array_unref(self->held);
    g_free(self);
}

static inline TlZephyrRecord *get_held(const TlZephyrLookahead *self, int index)
{
    return &g_array_index(self->held, TlZephyrRecord, index);
}

static inline int count_held(const TlZephyrLookahead *self)
{
    return (int)self->held->len;
}

static void release(TlZephyrLookahead *self)
{
    for (int i = 0; i < count_held(self); i++)
        self->func(get_held(self, i), self->data);
    g_array_set_size(self->held, 0);
    close_questions(self);
}

/* Interrupts */

/* Ends each interrupt that has no exit at the last event that surely belongs to it. @next_ns is when the switch comes.
 */
G_GNUC_NO_INLINE static void end_open_interrupts(TlZephyrLookahead *self, int64_t next_ns)
{
    int last = NOT_ASKED; /* of the events that follow each other closely; none if they lead up to the switch */
    unsigned n_exits = 0;
    for (int i = count_held(self) - 1; self->interrupt_from != NOT_ASKED && i >= self->interrupt_from; i--) {
        TlZephyrRecord *record = get_held(self, i);
        last = next_ns - record->time_ns > INTERRUPT_STEP_NS ? i : last;
        next_ns = record->time_ns;
        n_exits += record->type->role == TL_ROLE_ISR_EXIT;
        if (record->type->role != TL_ROLE_ISR_ENTER)
            continue;
        if (n_exits == 0 && last != NOT_ASKED)
            get_held(self, last)->ends_interrupts = true;
        n_exits -= n_exits > 0;
        last = i - 1;
    }
    self->depth = 0;
    self->interrupt_from = NOT_ASKED;
}

static void miss_exits(TlZephyrLookahead *self, const TlZephyrRecord *record)
{
    tl_builder_doubt(
        self->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(record->offset),
        _("Some interrupts have no exit event, so their lengths are not known. Each is shown until its last "
          "event. Use a version of Zephyr whose port traces the exits."));
    end_open_interrupts(self, record->time_ns);
}

static void leave_interrupt(TlZephyrLookahead *self)
{
    self->habits |= TL_ZEPHYR_SENDS_EXITS;
    if (self->depth == 0 && self->runner_from != NOT_ASKED && !self->is_between) {
        self->runner_from = count_held(self) + 1; /* what came before was this interrupt's */
        self->has_own_event = false;
    }
    if (self->depth > 0 && --self->depth == 0)
        self->interrupt_from = NOT_ASKED;
}

/* Switches */

/* The switch does not fit the one before, so nothing since the first open question can be trusted. */
G_GNUC_NO_INLINE static void contradict(TlZephyrLookahead *self, TlZephyrRecord *record)
{
    int first = self->silence_from != NOT_ASKED ? self->silence_from : count_held(self);
    first = self->runner_from != NOT_ASKED ? MIN(first, self->runner_from) : first;
    for (int i = first; i < count_held(self); i++)
        get_held(self, i)->is_in_loss = true;
    record->gap = MAX(record->gap, TL_ZEPHYR_GAP_OVERFLOW);
    self->depth = 0;
    close_questions(self);
}

/* Some ports send no switch-ins at all, and some none for the tracing thread. */
static bool excuse_switch_in(TlZephyrLookahead *self, const TlZephyrRecord *record, const TlZephyrWho *who)
{
    bool is_tracer = tl_zephyr_is_tracer_name(who->name);
    if (self->habits & (is_tracer ? TL_ZEPHYR_SENDS_TRACER_SWITCH_INS : TL_ZEPHYR_SENDS_SWITCH_INS))
        return false;
    self->has_excused_all |= !is_tracer;
    tl_builder_warn(self->builder, TL_AT_BYTE(record->offset),
                    _("The port sends no switch-in for some threads. Each is taken to have run since the switch-out "
                      "before its own."));
    return true;
}

G_GNUC_NO_INLINE static void name_runner(TlZephyrLookahead *self, TlZephyrRecord *record)
{
    TlZephyrWho who = tl_zephyr_record_get_thread(record);
    bool is_asked = self->runner_from != NOT_ASKED;
    TlZephyrRecord *first =
        is_asked && self->runner_from < count_held(self) ? get_held(self, self->runner_from) : record;
    if (self->has_missed_runner && !tl_zephyr_is_idle_name(who.name))
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(record->offset),
                         _("A thread ran for so long before the first switch named it that this run is left out."));
    if (self->is_between && !(is_asked && excuse_switch_in(self, record, &who)))
        contradict(self, record);
    /* A thread that is seen only as it leaves may have begun to wait just before. */
    else if (self->is_between || self->has_own_event || record->time_ns - first->time_ns >= SHORTEST_STINT_NS ||
             tl_zephyr_is_idle_name(who.name))
        first->runner = who;
}

static void switch_out(TlZephyrLookahead *self, TlZephyrRecord *record)
{
    uint32_t address = tl_zephyr_record_get_word(record, 0);
    if (self->current == 0)
        name_runner(self, record);
    else if (address != self->current)
        contradict(self, record);
    if (self->is_sleep_interrupted && self->sleeper_at == NOT_ASKED && self->habits & TL_ZEPHYR_SENDS_WAKE_UPS)
        self->sleeper_at = count_held(self);
    self->current = 0;
    self->is_between = true;
}

static void settle_sleeper(TlZephyrLookahead *self, const TlZephyrRecord *record)
{
    TlZephyrRecord *left = get_held(self, self->sleeper_at);
    bool is_same = tl_zephyr_record_get_word(left, 0) == tl_zephyr_record_get_word(record, 0);
    bool is_switch = record->type->role == TL_ROLE_SWITCH_IN;
    left->is_preemption = is_same && is_switch;
    if (is_same || (is_switch && self->is_idle))
        self->sleeper_at = NOT_ASKED;
}

static void switch_in(TlZephyrLookahead *self, TlZephyrRecord *record)
{
    const char *name = (const char *)record->payload + record->type->name_offset;
    uint32_t address = tl_zephyr_record_get_word(record, 0);
    if (self->current != 0 && self->current != address)
        contradict(self, record);
    if (G_UNLIKELY(self->has_excused_all))
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(record->offset),
                         _("Some switch-ins are missing and others are not, so events may have been dropped."));
    self->has_excused_all = false;
    self->habits |= TL_ZEPHYR_SENDS_SWITCH_INS;
    self->habits |= name[0] == 't' && tl_zephyr_is_tracer_name(name) ? TL_ZEPHYR_SENDS_TRACER_SWITCH_INS : 0;
    self->current = address;
    self->is_between = false;
    self->is_idle = name[0] == 'i' && tl_zephyr_is_idle_name(name);
    if (self->sleeper_at != NOT_ASKED)
        settle_sleeper(self, record);
}

static void take_switch(TlZephyrLookahead *self, TlZephyrRecord *record)
{
    (record->type->role == TL_ROLE_SWITCH_IN ? switch_in : switch_out)(self, record);
    if (G_UNLIKELY(self->depth > 0))
        miss_exits(self, record);
    self->runner_from = self->silence_from = NOT_ASKED;
    self->has_asked_runner = self->has_missed_runner = self->is_about_to_sleep = self->is_sleep_interrupted = false;
}

/* Records */

static void take_role(TlZephyrLookahead *self, TlZephyrRecord *record)
{
    switch (record->type->role) {
    case TL_ROLE_SWITCH_OUT:
    case TL_ROLE_SWITCH_IN:
        take_switch(self, record);
        return;
    case TL_ROLE_ISR_ENTER:
        self->interrupt_from = self->depth++ == 0 ? count_held(self) : self->interrupt_from;
        self->is_sleep_interrupted = self->is_about_to_sleep;
        return;
    case TL_ROLE_ISR_EXIT:
        leave_interrupt(self);
        return;
    case TL_ROLE_IDLE:
        if (G_UNLIKELY(self->depth > 0))
            miss_exits(self, record);
        break;
    case TL_ROLE_READY:
    case TL_ROLE_PEND:
        self->habits |= TL_ZEPHYR_SENDS_WAKE_UPS;
        if (self->sleeper_at != NOT_ASKED)
            settle_sleeper(self, record);
        break;
    default:
        break;
    }
    if (self->depth == 0) {
        self->first_own_event_ns = self->has_own_event ? self->first_own_event_ns : record->time_ns;
        self->has_own_event = true;
        self->is_about_to_sleep = record->type->role == TL_ROLE_SLEEP;
        self->is_sleep_interrupted = false;
    }
}

void tl_zephyr_lookahead_flush(TlZephyrLookahead *self)
{
    if (self->depth > 0 && !(self->habits & TL_ZEPHYR_SENDS_EXITS))
        end_open_interrupts(self, self->latest_ns);
    release(self);
    self->current = self->depth = 0;
    self->is_between = self->is_idle = self->is_about_to_sleep = self->is_sleep_interrupted = false;
    self->has_asked_runner = self->has_own_event = self->has_missed_runner = false;
}

void tl_zephyr_lookahead_resume(TlZephyrLookahead *self, TlZephyrHabits habits, TlZephyrWho runner)
{
    self->habits |= habits;
    self->resumed = runner;
}

static void ask(TlZephyrLookahead *self, TlZephyrRecord *record)
{
    int64_t step_ns = record->time_ns - self->latest_ns;
    if (G_UNLIKELY(step_ns >= SHORTEST_PAUSE_NS) && self->depth > 0 && record->type->role == TL_ROLE_ISR_EXIT)
        record->gap = MAX(record->gap, TL_ZEPHYR_GAP_PAUSE);
    if (G_UNLIKELY(record->gap != TL_ZEPHYR_NO_GAP))
        tl_zephyr_lookahead_flush(self);
    if (G_UNLIKELY(self->resumed.address != 0)) {
        record->runner = self->resumed;
        self->current = self->resumed.address;
        self->is_idle = tl_zephyr_is_idle_name(self->resumed.name);
        self->resumed.address = 0;
    }
    if (self->current == 0 && !self->has_asked_runner) {
        self->runner_from = count_held(self);
        self->has_asked_runner = true;
    }
    if (step_ns >= SUSPECT_SILENCE_NS && !self->is_idle && self->silence_from == NOT_ASKED)
        self->silence_from = count_held(self);
    self->latest_ns = record->time_ns;
}

/* Without switch-ins, a thread's whole stint has to be waited for. */
static bool has_waited_enough(const TlZephyrLookahead *self, const TlZephyrRecord *record)
{
    if (self->runner_from == NOT_ASKED)
        return count_held(self) >= MOST_HELD || record->time_ns - get_held(self, 0)->time_ns > LONGEST_HOLD_NS;
    if (self->is_between)
        return count_held(self) >= MOST_HELD;
    /* While there are only interrupts, a live view has little to show. */
    return count_held(self) >= MOST_HELD_FOR_FIRST ||
           (self->has_own_event && record->time_ns - self->first_own_event_ns > LONGEST_HOLD_FOR_FIRST_NS);
}

/* Keeps only the questions that are about the next record. */
G_GNUC_NO_INLINE static void give_up(TlZephyrLookahead *self, const TlZephyrRecord *next)
{
    int n_held = count_held(self);
    int *questions[] = { &self->runner_from, &self->interrupt_from, &self->silence_from, &self->sleeper_at };
    int kept[G_N_ELEMENTS(questions)];
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++)
        kept[i] = *questions[i] >= n_held ? *questions[i] - n_held : NOT_ASKED;
    self->has_missed_runner |= !self->is_between && self->runner_from != NOT_ASKED && self->runner_from < n_held;
    bool is_old_interrupt = self->interrupt_from != NOT_ASKED && self->interrupt_from < n_held &&
                            next->time_ns - get_held(self, self->interrupt_from)->time_ns > LONGEST_HOLD_NS;
    if (is_old_interrupt && !(self->habits & TL_ZEPHYR_SENDS_EXITS)) {
        miss_exits(self, &(TlZephyrRecord){ .offset = next->offset, .time_ns = TL_TIME_MAX });
        self->depth = next->type->role == TL_ROLE_ISR_ENTER;
        kept[1] = self->depth > 0 ? 0 : NOT_ASKED;
    }
    release(self);
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++)
        *questions[i] = kept[i];
}

static inline bool has_questions(const TlZephyrLookahead *self)
{
    return self->runner_from != NOT_ASKED || self->interrupt_from != NOT_ASKED || self->silence_from != NOT_ASKED ||
           self->sleeper_at != NOT_ASKED;
}

void tl_zephyr_lookahead_push(TlZephyrLookahead *self, TlZephyrRecord *record)
{
    ask(self, record);
    record->is_self_standing = count_held(self) == 0;
    take_role(self, record);
    record->habits = self->habits;
    if (has_questions(self) && count_held(self) > 0 && has_waited_enough(self, record))
        give_up(self, record);
    if (has_questions(self)) {
        g_array_append_vals(self->held, record, 1);
        return;
    }
    if (count_held(self) > 0)
        release(self);
    self->func(record, self->data);
}

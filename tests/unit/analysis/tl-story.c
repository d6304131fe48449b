#include "tl-story.h"

#include <string.h>

static void set_state(TlStory *self, TlEntityId task, TlState state)
{
    tl_builder_set_task_state(self->builder, task, self->now_ns, state);
}

TlStory tl_story_begin(void)
{
    TlStory self = { .builder = tl_builder_new() };
    tl_builder_add_facts(self.builder, TL_FACT_SCHEDULING | TL_FACT_WAKE_UPS | TL_FACT_WAIT_OBJECTS | TL_FACT_LOCKS |
                                           TL_FACT_INTERRUPTS | TL_FACT_ALLOCATIONS | TL_FACT_LOSSES);
    tl_builder_set_urgency(self.builder, TL_URGENCY_LARGER_FIRST, TL_URGENCY_UNKNOWN);
    self.cpu = tl_builder_get_cpu(self.builder, 0);
    self.idle = tl_builder_add_entity(self.builder, TL_ENTITY_TASK, "idle");
    tl_builder_set_idle(self.builder, self.idle, true);
    tl_story_run(&self, self.idle);
    return self;
}

TlAnalysis *tl_story_end(TlStory *self, int64_t time_us, const char *rules)
{
    tl_story_log(tl_story_at(self, time_us), TL_EVENT_OTHER, TL_NO_ENTITY, 0);
    g_autoptr(TlSnapshot) snapshot = tl_builder_snapshot(self->builder);
    tl_builder_free(self->builder);
    g_autoptr(GArray) parsed = rules != NULL ? tl_rules_parse(rules, strlen(rules), NULL) : NULL;
    assert_true(rules == NULL || parsed != NULL);
    return tl_analysis_new(snapshot, parsed, NULL);
}

TlStory *tl_story_at(TlStory *self, int64_t time_us)
{
    self->now_ns = time_us * US;
    return self;
}

void tl_story_log(TlStory *self, TlEventKind kind, TlEntityId object, int64_t value)
{
    TlEntityId context = self->interrupt != TL_NO_ENTITY ? self->interrupt : self->running;
    tl_builder_add_event(self->builder,
                         &(TlEvent){ self->now_ns, kind, self->cpu, context, object, value, self->now_ns });
}

TlEntityId tl_story_add_task(TlStory *self, const char *name, int priority)
{
    TlEntityId task = tl_builder_add_entity(self->builder, TL_ENTITY_TASK, name);
    tl_builder_set_preexisting(self->builder, task);
    tl_builder_set_priority(self->builder, task, self->now_ns, priority);
    set_state(self, task, TL_STATE_BLOCKED);
    return task;
}

void tl_story_wake(TlStory *self, TlEntityId task)
{
    tl_story_log(self, TL_EVENT_WAKE, task, 0);
    set_state(self, task, TL_STATE_READY);
}

void tl_story_run(TlStory *self, TlEntityId task)
{
    tl_story_log(self, TL_EVENT_SWITCH, task, 0);
    set_state(self, self->running, TL_STATE_READY);
    set_state(self, self->running = task, TL_STATE_RUNNING);
    tl_builder_set_cpu_state(self->builder, self->cpu, self->now_ns, TL_STATE_RUNNING, task);
}

void tl_story_wait(TlStory *self, TlEntityId object)
{
    tl_story_log(self, TL_EVENT_WAIT, object, 0);
    set_state(self, self->running, TL_STATE_BLOCKED);
    self->running = TL_NO_ENTITY;
    tl_story_run(self, self->idle);
}

void tl_story_enter(TlStory *self, TlEntityId interrupt)
{
    tl_story_log(self, TL_EVENT_INTERRUPT_ENTER, self->interrupt = interrupt, 0);
    set_state(self, self->running, TL_STATE_INTERRUPTED);
    tl_builder_set_interrupt_state(self->builder, interrupt, self->cpu, self->now_ns, TL_STATE_IRQ);
    tl_builder_set_cpu_state(self->builder, self->cpu, self->now_ns, TL_STATE_IRQ, interrupt);
}

void tl_story_leave(TlStory *self)
{
    tl_story_log(self, TL_EVENT_INTERRUPT_LEAVE, self->interrupt, 0);
    tl_builder_set_interrupt_state(self->builder, self->interrupt, self->cpu, self->now_ns, TL_STATE_NONE);
    self->interrupt = TL_NO_ENTITY;
    tl_story_run(self, self->running);
}

void tl_story_work(TlStory *self, TlEntityId task, int64_t start_us, int64_t length_us)
{
    tl_story_wake(tl_story_at(self, start_us), task);
    tl_story_run(self, task);
    tl_story_wait(tl_story_at(self, start_us + length_us), TL_NO_ENTITY);
}

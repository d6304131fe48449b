/* A trace of one CPU, told in a few words for each thing that happens. Times are microseconds. */
#pragma once

#include "tl-test.h"

#include "tl-analysis.h"

#define US INT64_C(1000)

typedef struct {
    TlBuilder *builder;
    TlEntityId cpu, idle, running, interrupt;
    int64_t now_ns;
} TlStory;

/* It records all that a trace can; a larger priority is more urgent. */
TlStory tl_story_begin(void);
TlAnalysis *tl_story_end(TlStory *self, int64_t time_us, const char *rules);

TlStory *tl_story_at(TlStory *self, int64_t time_us);
void tl_story_log(TlStory *self, TlEventKind kind, TlEntityId object, int64_t value);

/* The task has had its start-up, and sleeps. */
TlEntityId tl_story_add_task(TlStory *self, const char *name, int priority);

void tl_story_wake(TlStory *self, TlEntityId task);

/* Whoever ran becomes ready. */
void tl_story_run(TlStory *self, TlEntityId task);

/* The running task blocks on @object, or with none for a delay. The CPU idles. */
void tl_story_wait(TlStory *self, TlEntityId object);

void tl_story_enter(TlStory *self, TlEntityId interrupt);
void tl_story_leave(TlStory *self);

/* One undisturbed job. */
void tl_story_work(TlStory *self, TlEntityId task, int64_t start_us, int64_t length_us);

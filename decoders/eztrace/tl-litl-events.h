/* Turns LiTL records into events, and does what each one’s code says. */
#pragma once

#include "tl-litl-process.h"

typedef struct TlLitlEvents TlLitlEvents;

TlLitlEvents *tl_litl_events_new(TlEzRun *run);
void tl_litl_events_free(TlLitlEvents *self);

/* Takes the thread’s current record. Call it in time order over all threads. */
void tl_litl_events_add(TlLitlEvents *self, TlLitlThread *thread);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlLitlEvents, tl_litl_events_free)

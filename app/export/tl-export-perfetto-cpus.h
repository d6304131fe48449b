/* Who holds each CPU, as Linux's scheduler would report it: Perfetto makes its CPU tracks and thread states of that.
 *
 * A thread is an entity: a task, one lane of an interrupt, or a CPU for whatever unknown runs on it. */
#pragma once

#include "tl-export-perfetto-ids.h"
#include "tl-walk.h"

enum {
    TL_PERFETTO_TRACE_PACKET = 1, /* the one field of the file */
};

typedef struct TlPerfettoCpus TlPerfettoCpus;

/* @no_waker is the thread that stands for a tick, a time-out, or a waker that was not recorded. */
TlPerfettoCpus *tl_perfetto_cpus_new(TlWalk *walk, const TlPerfettoIds *ids, uint32_t no_waker);
void tl_perfetto_cpus_free(TlPerfettoCpus *self);

/* Takes the steps of the kinds STATE and CPU. Returns the thread that the step puts on a CPU or names as a waker, if
 * any. */
uint32_t tl_perfetto_cpus_follow(TlPerfettoCpus *self, const TlStep *step);

/* Ends whatever still runs at the end of the range. */
void tl_perfetto_cpus_finish(TlPerfettoCpus *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlPerfettoCpus, tl_perfetto_cpus_free)

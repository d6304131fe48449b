/* Finds whether the clocks of processes disagree, and by how much to shift each so that they agree.
 *
 * The proof is an effect before its cause: a message arrives before it was sent, or a rank leaves a collective before
 * another has entered it. Where each clock starts at a zero of its own, it is enough that the ranks leave their first
 * barrier far apart.
 *
 * First the ends of that barrier are made to coincide. Ranks leave a barrier some microseconds apart, and a trace may
 * have none, so each process is then moved later by the least that puts every cause before its effect. Processes are
 * named by their index, and times are from 0 to TL_TIME_MAX. */
#pragma once

#include "tl-ez-messages.h"

typedef struct TlEzClocks TlEzClocks;

TlEzClocks *tl_ez_clocks_new(void);
void tl_ez_clocks_free(TlEzClocks *self);

/* The recorder starts each process’s clock at a zero of its own. */
void tl_ez_clocks_note_own_zeros(TlEzClocks *self);

/* A collective of all ranks that none can leave before all have entered. */
void tl_ez_clocks_note_collective(TlEzClocks *self, const TlEzThread *thread, TlRange range, bool is_barrier);
void tl_ez_clocks_note_message(TlEzClocks *self, const TlEzMessage *message);

bool tl_ez_clocks_disagree(const TlEzClocks *self);
bool tl_ez_clocks_have_barrier(const TlEzClocks *self);

/* Returns: (transfer full): an int64_t for each process, from 0 to TL_TIME_MAX. With @aligns_all, a process is moved to
 * the barrier even if nothing speaks against its clock. */
GArray *tl_ez_clocks_solve(const TlEzClocks *self, size_t n_processes, bool aligns_all);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlEzClocks, tl_ez_clocks_free)

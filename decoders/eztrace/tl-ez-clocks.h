/* Finds by how much to shift each process so that their clocks agree.
 *
 * First the ends of the first barrier of all ranks are made to coincide. Ranks leave a barrier some microseconds
 * apart, and a trace may have none, so each process is then moved later by the least that lets no message arrive
 * before it was sent. Processes are named by their index. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct TlEzClocks TlEzClocks;

TlEzClocks *tl_ez_clocks_new(void);
void tl_ez_clocks_free(TlEzClocks *self);

/* Only the first of a process counts. Times are from 0 to TL_TIME_MAX. */
void tl_ez_clocks_note_barrier(TlEzClocks *self, size_t process, int64_t end_ns);
void tl_ez_clocks_note_message(TlEzClocks *self, size_t from, int64_t send_ns, size_t to, int64_t receive_ns);

/* Returns: (transfer full): an int64_t for each process, from 0 to TL_TIME_MAX. */
GArray *tl_ez_clocks_solve(const TlEzClocks *self, size_t n_processes);

bool tl_ez_clocks_have_barrier(const TlEzClocks *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlEzClocks, tl_ez_clocks_free)

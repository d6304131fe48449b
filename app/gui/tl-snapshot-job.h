/* Takes a snapshot of a board on a thread, into the captures folder. One dialog shows its progress, and another why it
 * failed. The program stays alive until the target has been left as the user chose. */
#pragma once

#include "tl-probe-boards.h"

#include <gtk/gtk.h>

typedef void (*TlSnapshotTakenFunc)(GtkWindow *window, GFile *file, const TlProbeBoard *board);

/* Remembers @board. It does nothing while @window has another job, and calls nothing once that has been closed. */
void tl_snapshot_job_start(GtkWindow *window, const TlProbeBoard *board, TlSnapshotTakenFunc taken);

/* A private folder on a disk, which does not outlast the process: it is also removed at exit, and before Ctrl+C, a
 * kill or a closed terminal takes effect. What a crash leaves behind is removed when the next one is made. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct TlScratch TlScratch;

/* Returns NULL, with errno set, if there is no place for it. */
TlScratch *tl_scratch_new(void);
void tl_scratch_free(TlScratch *self);

const char *tl_scratch_get_path(const TlScratch *self);

/* Hold this while making a file or a folder in one, so that none appears during a removal. */
GMutexLocker *tl_scratch_lock(void);

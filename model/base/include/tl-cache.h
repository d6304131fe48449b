/* The folder in which large traces are kept, ready to open: its settings, its size, and what has to go. A trace's
 * files all begin with its key and a dot. Any of them may be deleted at any time. Every function here waits for a
 * disk. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TL_CACHE_GIGABYTE UINT64_C(1000000000)

/* Both programs share them, so they are in a file of their own. */
typedef struct {
    bool is_on;
    uint64_t limit_bytes;
} TlCacheSettings;

TlCacheSettings tl_cache_read_settings(void);

/* Also deletes what they no longer allow. */
bool tl_cache_write_settings(TlCacheSettings settings, GError **error);

char *tl_cache_dup_folder(void);

/* Returns a descriptor; or -1 if the folder is not there, or is not the user's own. */
int tl_cache_open_folder(bool creates);

typedef struct {
    unsigned n_traces;
    uint64_t bytes;
} TlCacheUsage;

TlCacheUsage tl_cache_measure(void);

bool tl_cache_clear(GError **error);

/* Deletes the files of the trace to which the file @name belongs. */
void tl_cache_forget(const char *name);

/* Deletes other traces, the longest unused first, until @bytes more fit for the file @name. The cache keeps within its
 * limit, and leaves as much of the disk free as it takes. Returns false if they cannot fit; none is deleted for them
 * then. */
bool tl_cache_make_room(const char *name, uint64_t bytes);

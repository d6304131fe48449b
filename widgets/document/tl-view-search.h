/* Which stored views belong to a trace. A view's file is named by the number of its trace's events and a digest of
 * their times, and belongs to every trace that begins with those events: the same file, a copy, or either grown.
 * Only times count, since names and kinds may be decoded better one day, or with the help of a program's symbols.
 * A capture whose files have labels also keeps its views when a ring or the user deletes some of them.
 *
 * A draft holds what was bookmarked before all events were known. So it also has a sample of the file's bytes, which
 * tells apart two recordings that differ only in the part that had not been read. */
#pragma once

#include "tl-snapshot.h"

typedef struct {
    uint64_t n_events, digest;
} TlPrefix;

TlPrefix tl_prefix_of(const TlSnapshot *snapshot, uint64_t n_events);
bool tl_prefix_begins(TlPrefix self, const TlSnapshot *snapshot);

/* All zero for what is no regular file. */
typedef struct {
    uint64_t size, digest;
    uint64_t magic; /* its first two bytes, which packing or unpacking changes */
} TlFileSample;

/* Of no more than the first @max_size bytes. */
TlFileSample tl_file_sample_take(const char *path, uint64_t max_size);
bool tl_file_sample_begins(TlFileSample self, const char *path);

/* Returns: (transfer full): where the view of a whole trace is written; or a new draft. */
char *tl_view_search_dup_path(const TlSnapshot *snapshot);
char *tl_view_search_dup_draft_path(void);

/* These write what the search needs to know. @n_sure_events are in the file even if it is cut back afterwards. */
void tl_view_search_describe(GKeyFile *file, const TlSnapshot *snapshot);
void tl_view_search_describe_draft(GKeyFile *file, const TlSnapshot *snapshot, uint64_t n_sure_events,
                                   TlFileSample sample);

typedef struct {
    char *path;
    GKeyFile *file;
    bool is_outdated;  /* of version 1, or of this capture when it had other files: its own view overrules it */
    bool is_mergeable; /* a draft of this very trace: it can go once the trace's own view has its bookmarks */
} TlFoundView;

/* Returns: (transfer full): the TlFoundView of the trace at @path, which may be NULL. Later ones overrule earlier.
 * Unless @is_whole, only drafts are sought. */
GArray *tl_view_search_run(const TlSnapshot *snapshot, const char *path, bool is_whole);

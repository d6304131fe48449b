/* A file that may be a part of a capture, and the names under which such files are sought. */
#pragma once

#include "tl-part-list.h"

typedef struct {
    char *path;
    uint64_t number; /* in its name; 1 for none */
    uint64_t size;
    size_t head_size;           /* as much of its start as its format wants to see */
    const TlPartFormat *format; /* NULL unless it has a preamble */
    size_t preamble_size;
    bool has_label;
    TlPartLabel label;
} TlCandidate;

TlCandidate *tl_candidate_new(const char *path);
void tl_candidate_free(TlCandidate *self);

/* Sets what the start of a file says of its preamble. Returns false if a format needs a longer @head. */
bool tl_candidate_read_preamble(TlCandidate *self, GBytes *head);

/* What @format makes of @later, if @earlier ended after @end bytes. */
TlSequel tl_candidate_compare(const TlPartFormat *format, const TlCandidate *earlier, uint64_t end,
                              const TlCandidate *later);

/* Returns: (transfer full): the TlCandidate in the folder of @path that have its extension; none if there are more
 * than @most. */
GPtrArray *tl_candidates_list_folder(const char *path, guint most);

/* Returns: (transfer full): by number, the TlCandidate that a capture would have named after @path: "run.psf",
 * "run-2.psf" and so on. If @is_numbered, @path is one of the later names. Those that cannot matter to it may
 * be left out. */
GPtrArray *tl_candidates_list_numbered(const char *path, bool is_numbered);

/* Appends the file to @parts. @overlap is how many of its first bytes the parts so far already hold, as after a crash
 * while a capture changed files; they are taken only once. It is negative if bytes are missing in between. */
void tl_candidate_append(const TlCandidate *self, TlParts *parts, int64_t overlap);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlCandidate, tl_candidate_free)

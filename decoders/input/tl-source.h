/* Where a trace's files are: at the path that the user named, or in the archives that have been unpacked from it. */
#pragma once

#include "tl-unpacked.h"

typedef struct {
    char *path;         /* to read next */
    TlOptions *options; /* to read it with */
    TlUnpacked *next;   /* for the decoding's `unpacked` */
    GPtrArray *doubts;  /* messages: what the archives so far may have lost of the trace */
    bool is_at_member;  /* the path is in the last archive that was unpacked */
    const char *needed_option;

    /* Private */
    TlDecoding limits; /* only its counts and its cancellable */
    GPtrArray *archives;
    GString *prefix; /* the names of the inner archives so far, each with a slash */
} TlSource;

TlSource *tl_source_new(const char *path, const TlOptions *options, GCancellable *cancellable);

/* Removes what was unpacked. */
void tl_source_free(TlSource *self);

/* Sets the fields by which the limits hold over all layers, and the place for an archive's members. */
void tl_source_prepare(const TlSource *self, TlDecoding *decoding);

/* Moves on to the trace in the archive that @decoding has unpacked. @names is as TlLoad's `members`. */
bool tl_source_enter(TlSource *self, const TlDecoding *decoding, GPtrArray *names, GError **error);

/* Adds to a refusal which member it is about, and that the archive may be to blame. */
void tl_source_explain(const TlSource *self, GError **error);

/* For a reader that wants only the files: enters archives until the path is none. */
bool tl_source_unpack(TlSource *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSource, tl_source_free)

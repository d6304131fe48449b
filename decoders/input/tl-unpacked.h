/* The members of one archive, as files in a private folder. It only ever holds plain files and folders, and no name
 * in it has "..", so nothing can be written or read outside it. */
#pragma once

#include "tl-pump.h"
#include "tl-scratch.h"

#include "tl-decoding.h"

struct TlUnpacked {
    TlScratch *scratch;  /* NULL until the input has turned out to be an archive */
    char *root;          /* the folder within that for the members */
    GPtrArray *troubled; /* the names of members that were left out, or that came twice */
    unsigned n_members;
    uint64_t n_free_bytes; /* may be written without counting as unpacked, since they have been counted or read */
    bool is_damaged;
};

TlUnpacked *tl_unpacked_new(void);
void tl_unpacked_free(TlUnpacked *self);

/* Makes the folder. */
bool tl_unpacked_begin(TlUnpacked *self, GError **error);

/* Writes all members that @reader can give. Damage is noted, and is no failure. @file_size is that of a file which
 * @reader reads by itself, or 0. */
bool tl_unpacked_extract(TlUnpacked *self, struct archive *reader, uint64_t file_size, TlDecoding *decoding,
                         GError **error);

/* Writes all of @data to a file in the folder. */
bool tl_unpacked_write(int fd, const void *data, size_t size, GError **error);

/* Sets the error for a full disk or the like, from errno, and returns false. */
bool tl_unpacked_fail(GError **error);

/* Returns: (transfer full): the name that a member gets below the root. It is printable UTF-8, and may be empty. */
char *tl_unpacked_dup_safe_name(const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlUnpacked, tl_unpacked_free)

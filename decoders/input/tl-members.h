/* Finds the traces among the files of an unpacked archive. Files that are read together are one trace. */
#pragma once

#include "tl-decoding.h"

typedef struct {
    char *name;        /* of the file or folder to open, below the root; "." for the root */
    char *stem;        /* what the names of all its files begin with */
    bool has_siblings; /* it is to be read with that option */
} TlMember;

/* Returns: (transfer full): the TlMember by name; only the first 256, since each takes a look through its folder.
 * @around is as for tl_peek(). */
GPtrArray *tl_members_find(const char *root, TlDecoding *around);

/* Returns: (transfer full): for any file or folder below @root. */
TlMember *tl_member_new(const char *root, const char *name);
void tl_member_free(TlMember *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlMember, tl_member_free)

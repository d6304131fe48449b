/* The formats that Tracelane reads, and the choice among them. */
#pragma once

#include "tl-format.h"

typedef struct {
    const TlFormat *format; /* NULL with a score of TL_MATCH_NONE */
    int score;
} TlMatch;

/* The list ends with NULL. */
const TlFormat *const *tl_registry_list(void);

/* With the option "input-format", these consider only that format and the wrappers, and that one always matches. */
TlMatch tl_registry_match_head(const TlHead *head, const TlOptions *options);
TlMatch tl_registry_match_path(const char *path, const TlOptions *options);

/* What a board is taken to send until its stream shows otherwise. It has commands, and knows its fragments. */
const TlLiveFormat *tl_registry_get_default_live(void);

GStrv tl_registry_dup_names(void);

/* Returns: (transfer full): the formats' titles, as a list for a sentence. */
char *tl_registry_dup_titles(void);

/* The title of the format with that name. */
const char *tl_registry_get_title(const char *name);

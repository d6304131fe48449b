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

/* The best score that a format gives @head, wrappers aside. */
int tl_registry_probe_trace(const TlHead *head);

/* What a board is taken to send until its stream shows otherwise. It has a recorder. */
const TlLiveFormat *tl_registry_get_default_live(void);

/* The format of which these bytes are a piece from the middle of a stream, or NULL. */
const TlLiveFormat *tl_registry_match_fragment(const uint8_t *data, size_t size);

/* The default is the first. Both return NULL if there is no such recorder; @name may be NULL. */
const TlRecorder *tl_registry_get_recorder(size_t index);
const TlRecorder *tl_registry_find_recorder(const char *name);

/* Returns: (transfer full): their names, but for that of @left_out, which may be NULL; joined by @separator. */
char *tl_registry_dup_recorder_names(const TlRecorder *left_out, const char *separator);

GStrv tl_registry_dup_names(void);

/* Returns: (transfer full): the formats' titles, as a list for a sentence. */
char *tl_registry_dup_titles(void);

/* The title of the format with that name. */
const char *tl_registry_get_title(const char *name);

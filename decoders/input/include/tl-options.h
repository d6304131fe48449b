/* What a user can tell the decoders. The command line makes a flag of each option, and the window a prompt. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TL_OPTION_FLAG,   /* its value is "1" */
    TL_OPTION_NUMBER, /* whole and above 0 */
    TL_OPTION_CHOICE,
    TL_OPTION_FILE,
} TlOptionKind;

/* Translate the texts with gettext(). */
typedef struct {
    const char *name;
    TlOptionKind kind;
    const char *placeholder; /* for --help */
    const char *description; /* for --help */
    const char *action;      /* for the window: a button */
    const char *label;       /* for the window: what to enter */
    GStrv (*dup_choices)(void);
    const char *opposite; /* an option that setting this one clears */
} TlOptionInfo;

/* The table ends with a row whose name is NULL. */
const TlOptionInfo *tl_option_list(void);
const TlOptionInfo *tl_option_find(const char *name);

typedef struct TlOptions TlOptions;

TlOptions *tl_options_new(void);
TlOptions *tl_options_copy(const TlOptions *self);
void tl_options_free(TlOptions *self);

/* Checks the value. NULL clears the option. */
bool tl_options_set(TlOptions *self, const char *name, const char *value, GError **error);

/* These accept NULL for @self, and give NULL or 0 for an option that is not set. */
const char *tl_options_get(const TlOptions *self, const char *name);
uint64_t tl_options_get_number(const TlOptions *self, const char *name);
bool tl_options_equal(const TlOptions *self, const TlOptions *other);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlOptions, tl_options_free)

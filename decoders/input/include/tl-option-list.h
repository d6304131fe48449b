/* What a user can tell the decoders. The command line makes a flag of each option, and the window a prompt. */
#pragma once

#include "tl-options.h"

typedef enum {
    TL_OPTION_FLAG,   /* its value is "1" */
    TL_OPTION_NUMBER, /* whole and above 0 */
    TL_OPTION_CHOICE,
    TL_OPTION_FILE,
    TL_OPTION_LIST,   /* with commas between its items. A flag that is repeated adds to it */
    TL_OPTION_MEMBER, /* one of the names that a load has put in TlLoad's `members` */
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

/* Checks the value. NULL clears the option. */
bool tl_options_set(TlOptions *self, const char *name, const char *value, GError **error);

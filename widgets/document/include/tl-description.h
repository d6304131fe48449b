/* Something on the timeline in words, for the tooltip, the details and the screen reader alike. No text is markup. */
#pragma once

#include "tl-item.h"
#include "tl-palette.h"
#include "tl-trail.h"

typedef struct {
    char *label, *value;
    bool is_minor; /* left out of tooltips */
    TlItem target; /* where it leads, if anywhere */
    char *plots;   /* if not NULL, it leads to the trace with that value of the option "plot" */
    bool has_swatch, is_indented;
    TlColor swatch;
} TlFact;

typedef struct {
    char *title, *subtitle;
    GArray *facts; /* TlFact */
} TlDescription;

TlDescription *tl_description_new(const char *title, const char *subtitle);

/* The fact is valid until the next is added. */
TlFact *tl_description_add(TlDescription *self, const char *label, const char *value);

TlDescription *tl_description_new_for_item(const TlSnapshot *snapshot, const TlItem *item);

/* Where the time of the item went, for a trail that is a chain's. */
TlDescription *tl_description_new_for_chain_item(const TlSnapshot *snapshot, const TlTrail *trail);

/* Who used the CPUs in a range. */
TlDescription *tl_description_new_for_range(const TlSnapshot *snapshot, TlRange range);

/* The intervals that share the pixel column over @range, or NULL if there are too few to need summing up. */
TlDescription *tl_description_new_for_column(const TlSnapshot *snapshot, TlEntityId id, TlRange range);

void tl_description_free(TlDescription *self);

char *tl_description_dup_markup(const TlDescription *self);
char *tl_description_dup_text(const TlDescription *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlDescription, tl_description_free)

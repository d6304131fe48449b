/* Shared by the files that compare two traces. */
#pragma once

#include "tl-comparison.h"

enum {
    TL_BEFORE,
    TL_AFTER,
    TL_N_SIDES,
};

typedef struct {
    const TlAnalysis *sides[TL_N_SIDES];
    TlThreshold threshold;
    GArray *changes;
} TlComparison;

/* What each trace has of one name. */
typedef struct {
    const char *name;
    GPtrArray *items[TL_N_SIDES];
} TlNamesakes;

/* Namesakes in the order in which they first came. */
typedef struct {
    GPtrArray *all;
    GHashTable *by_key;
} TlMatching;

/* tl-comparison-judge.c */

/* Adds @item to those of its section and name, which must outlast the matching. A zeroed matching is empty. */
void tl_matching_add(TlMatching *self, const char *section, const char *name, int side, const void *item);
void tl_matching_clear(TlMatching *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TlMatching, tl_matching_clear)

static inline guint tl_matching_get_length(const TlMatching *self)
{
    return self->all != NULL ? self->all->len : 0;
}

static inline TlFigure *tl_change_get_figure(TlChange *self, int side)
{
    return side == TL_BEFORE ? &self->before : &self->after;
}

/* Judges @change, whose figures are filled in, and lists it if it has anything to say. @gaps say why either trace may
 * hide samples besides having lost events; each may be NULL. */
void tl_comparison_add(TlComparison *self, TlChange change, const TlNamesakes *namesakes,
                       const char *const gaps[TL_N_SIDES]);

/* tl-comparison-flows.c */
void tl_compare_chains(TlComparison *self);
void tl_compare_resources(TlComparison *self);

/* Lets one thread watch and cancel long work on another. Every function here takes NULL for work that nobody watches.
 * What cancelled work returns is incomplete, and good only for freeing. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    gint is_cancelled, thousandths, is_outdated;
} TlProgress;

static inline void tl_progress_cancel(TlProgress *self)
{
    if (self != NULL)
        g_atomic_int_set(&self->is_cancelled, TRUE);
}

static inline bool tl_progress_is_cancelled(const TlProgress *self)
{
    return self != NULL && g_atomic_int_get(&self->is_cancelled);
}

/* Milder than a cancel: newer work waits. The work may end with no result wherever that loses nothing. */
static inline void tl_progress_outdate(TlProgress *self)
{
    g_atomic_int_set(&self->is_outdated, TRUE);
}

static inline bool tl_progress_is_outdated(const TlProgress *self)
{
    return self != NULL && g_atomic_int_get(&self->is_outdated);
}

static inline void tl_progress_set(TlProgress *self, double fraction)
{
    if (self != NULL)
        g_atomic_int_set(&self->thousandths, (int)(fraction * 1000));
}

static inline double tl_progress_get(const TlProgress *self)
{
    return self != NULL ? g_atomic_int_get(&self->thousandths) / 1000.0 : 0;
}

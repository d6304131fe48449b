/* The greatest of many values, for a high percentile in little memory. A zeroed one is empty. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    GArray *values;    /* int64_t, or NULL */
    int64_t bar;       /* no value below it is kept; values are not negative */
    uint64_t n_at_bar; /* that were not kept either */
} TlGreatest;

void tl_greatest_keep(TlGreatest *self, int64_t value, size_t n_wanted);

/* At least the @n_wanted greatest are kept. That may grow from call to call, but does not bring back what is gone. */
static inline void tl_greatest_add(TlGreatest *self, int64_t value, size_t n_wanted)
{
    if (value > self->bar)
        tl_greatest_keep(self, value, n_wanted);
    else
        self->n_at_bar += value == self->bar;
}

static inline size_t tl_greatest_get_size(const TlGreatest *self)
{
    return self->values != NULL ? self->values->len : 0;
}

/* The value that has @rank others above or beside it. Returns false, with the bar as @value, if that was not kept. */
bool tl_greatest_find(TlGreatest *self, uint64_t rank, int64_t *value);

TlGreatest tl_greatest_copy(const TlGreatest *self);
void tl_greatest_clear(TlGreatest *self);

/* For sorting int64_t values, the greatest first. */
int tl_compare_falling(const void *a, const void *b);

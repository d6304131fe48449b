#include "tl-greatest.h"

int tl_compare_falling(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first < second) - (first > second);
}

/* When twice as many as are wanted have gathered, the smaller half goes, and sets the bar for newcomers. */
void tl_greatest_keep(TlGreatest *self, int64_t value, size_t n_wanted)
{
    if (self->values == NULL)
        self->values = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_array_append_val(self->values, value);
    if (self->values->len < 2 * n_wanted)
        return;
    g_array_sort(self->values, tl_compare_falling);
    const int64_t *values = &g_array_index(self->values, int64_t, 0);
    self->n_at_bar = values[n_wanted - 1] == self->bar ? self->n_at_bar : 0;
    self->bar = values[n_wanted - 1];
    for (size_t i = n_wanted; i < self->values->len && values[i] == self->bar; i++)
        self->n_at_bar++;
    g_array_set_size(self->values, n_wanted);
}

bool tl_greatest_find(TlGreatest *self, uint64_t rank, int64_t *value)
{
    size_t size = tl_greatest_get_size(self);
    *value = self->bar;
    if (rank >= size)
        return rank < size + self->n_at_bar;
    g_array_sort(self->values, tl_compare_falling);
    *value = g_array_index(self->values, int64_t, rank);
    return true;
}

TlGreatest tl_greatest_copy(const TlGreatest *self)
{
    return (TlGreatest){ self->values != NULL ? g_array_copy(self->values) : NULL, self->bar, self->n_at_bar };
}

void tl_greatest_clear(TlGreatest *self)
{
    g_clear_pointer(&self->values, g_array_unref);
    *self = (TlGreatest){ 0 };
}

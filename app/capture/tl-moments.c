#include "tl-moments.h"

#include <glib/gi18n.h>

enum {
    MOST_FILES = 10, /* for each trigger */
};

static void clear_moment(void *moment)
{
    g_free(((TlMoment *)moment)->text);
}

GArray *tl_moments_new(void)
{
    GArray *self = g_array_new(FALSE, FALSE, sizeof(TlMoment));
    g_array_set_clear_func(self, clear_moment);
    return self;
}

/* The newcomer always gets a place, since its file may have worse to come. */
static TlMoment *get_moment(GArray *self, size_t trigger, const char *path)
{
    TlMoment *moments = (TlMoment *)self->data;
    guint n_files = 0;
    guint mildest = 0;
    for (guint i = 0; i < self->len; i++) {
        if (moments[i].trigger != trigger)
            continue;
        if (moments[i].path == path)
            return &moments[i];
        if (n_files++ == 0 || moments[i].weight <= moments[mildest].weight)
            mildest = i;
    }
    TlMoment moment = { trigger, path, .weight = -1, .number = self->len > 0 ? moments[self->len - 1].number + 1 : 1 };
    if (n_files == MOST_FILES)
        g_array_remove_index(self, mildest);
    g_array_append_val(self, moment);
    return &g_array_index(self, TlMoment, self->len - 1);
}

void tl_moments_add(GArray *self, const TlHit *hit, const char *path)
{
    TlMoment *moment = get_moment(self, hit->trigger, path);
    moment->count += hit->is_new || moment->count == 0;
    if (hit->weight <= moment->weight)
        return;
    if (moment->text == NULL || moment->time_ns != hit->range.start_ns)
        moment->noted_us = g_get_real_time();
    moment->time_ns = hit->range.start_ns;
    moment->weight = hit->weight;
    g_free(moment->text);
    moment->text = g_strdup(hit->text);
}

static int compare_ranks(const void *a, const void *b)
{
    const TlMoment *first = a;
    const TlMoment *second = b;
    if (first->trigger != second->trigger)
        return first->trigger < second->trigger ? -1 : 1;
    return (first->weight < second->weight) - (first->weight > second->weight);
}

GArray *tl_moments_dup_ranked(const GArray *self)
{
    GArray *copy = g_array_append_vals(tl_moments_new(), self->data, self->len);
    for (guint i = 0; i < copy->len; i++)
        g_array_index(copy, TlMoment, i).text = g_strdup(g_array_index(self, TlMoment, i).text);
    g_array_sort(copy, compare_ranks);
    return copy;
}

char *tl_moment_dup_text(const TlMoment *self, const char *name)
{
    g_autoptr(GDateTime) noted = g_date_time_new_from_unix_local(self->noted_us / G_USEC_PER_SEC);
    g_autofree char *clock = g_date_time_format(noted, "%F %T");
    unsigned long count = self->count;
    if (count == 1)
        return g_strdup_printf(_("%s It was seen at %s, and is in “%s” at @%ld."), self->text, clock, name,
                               (long)self->time_ns);
    return g_strdup_printf(_("%s It was seen at %s, and is in “%s” at @%ld, as the worst of %lu."), self->text, clock,
                           name, (long)self->time_ns, count);
}

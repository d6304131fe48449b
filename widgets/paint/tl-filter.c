#include "tl-filter.h"

#include "tl-text.h"

#include <string.h>

struct TlFilter {
    const TlSnapshot *snapshot;
    GPtrArray *wanted, *unwanted;
};

static bool is_in_a_name(const TlSnapshot *snapshot, const char *text)
{
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (tl_text_contains(snapshot->entities[id].name, text))
            return true;
    return false;
}

static const char *skip_minus(const char *term)
{
    return term + (term[0] == '-');
}

static void add_term(TlFilter *self, const char *term)
{
    if (skip_minus(term)[0] != '\0')
        g_ptr_array_add(term[0] == '-' ? self->unwanted : self->wanted, g_strdup(skip_minus(term)));
}

static void add_phrase(TlFilter *self, const char *phrase)
{
    if (strchr(phrase, ' ') == NULL || is_in_a_name(self->snapshot, skip_minus(phrase))) {
        add_term(self, phrase);
        return;
    }
    g_auto(GStrv) words = g_strsplit(phrase, " ", -1);
    for (char **word = words; *word != NULL; word++)
        add_term(self, *word);
}

TlFilter *tl_filter_new(const TlSnapshot *snapshot, const char *text)
{
    g_autoptr(TlFilter) self = g_new(TlFilter, 1);
    *self = (TlFilter){ snapshot, g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free) };
    g_auto(GStrv) phrases = g_strsplit(text != NULL ? text : "", ",", -1);
    for (char **phrase = phrases; *phrase != NULL; phrase++)
        add_phrase(self, g_strstrip(*phrase));
    return self->wanted->len + self->unwanted->len > 0 ? g_steal_pointer(&self) : NULL;
}

void tl_filter_free(TlFilter *self)
{
    g_ptr_array_unref(self->wanted);
    g_ptr_array_unref(self->unwanted);
    g_free(self);
}

static bool has_any(const TlSnapshot *snapshot, TlEntityId id, const GPtrArray *terms)
{
    const TlEntity *entity = &snapshot->entities[id];
    for (guint i = 0; i < terms->len; i++)
        if (tl_text_contains(entity->name, terms->pdata[i]) ||
            tl_text_contains(entity->recorded_name, terms->pdata[i]) ||
            tl_text_contains(snapshot->entities[entity->parent].name, terms->pdata[i]) ||
            g_ascii_strcasecmp(entity->id, terms->pdata[i]) == 0)
            return true;
    return false;
}

bool tl_filter_matches(const TlFilter *self, TlEntityId id)
{
    return self == NULL || ((self->wanted->len == 0 || has_any(self->snapshot, id, self->wanted)) &&
                            !has_any(self->snapshot, id, self->unwanted));
}

/* What the builder keeps about a trace as a whole: properties, offers and warnings. */
#include "tl-builder-private.h"

#include <glib/gi18n.h>
#include <string.h>

void tl_builder_set_format(TlBuilder *self, const char *format)
{
    self->trace.format = tl_builder_intern(self, format);
}

void tl_builder_set_unshifted_key(TlBuilder *self, const char *key)
{
    self->trace.unshifted_key = tl_builder_intern(self, key);
}

void tl_builder_set_capture_id(TlBuilder *self, uint64_t id)
{
    self->trace.capture_id = id;
}

void tl_builder_set_system(TlBuilder *self, const char *system)
{
    self->trace.system = tl_builder_intern(self, system);
}

void tl_builder_add_facts(TlBuilder *self, TlFacts facts)
{
    self->trace.facts |= facts;
}

TlFacts tl_builder_get_facts(const TlBuilder *self)
{
    return self->trace.facts;
}

void tl_builder_set_urgency(TlBuilder *self, TlUrgency tasks, TlUrgency interrupts)
{
    self->trace.task_urgency = tasks;
    self->trace.interrupt_urgency = interrupts;
}

void tl_builder_set_stack_unit(TlBuilder *self, uint32_t bytes)
{
    self->trace.stack_unit_bytes = bytes;
}

/* Returns the item that begins with the string @key, or a new one at the end with only that set. */
static void *find_or_add(TlBuilder *self, GArray *items, const char *key)
{
    size_t size = g_array_get_element_size(items);
    for (size_t i = 0; i < items->len; i++) {
        void *item = items->data + i * size;
        if (strcmp(*(const char **)item, key) == 0)
            return item;
    }
    g_array_set_size(items, items->len + 1);
    void *item = memset(items->data + (items->len - 1) * size, 0, size);
    *(const char **)item = tl_builder_intern(self, key);
    return item;
}

void tl_builder_set_property(TlBuilder *self, const char *key, const char *label, const char *value)
{
    TlProperty *property = find_or_add(self, self->properties, key);
    property->label = tl_builder_intern(self, label);
    property->value = tl_builder_intern(self, value);
}

void tl_builder_offer(TlBuilder *self, const char *option, const char *message, const char *value)
{
    TlOffer *offer = find_or_add(self, self->offers, option);
    offer->message = tl_builder_intern(self, message);
    offer->value = tl_builder_intern(self, value);
}

void tl_builder_warn_times(TlBuilder *self, TlPlace place, uint64_t count, const char *message)
{
    if (count == 0)
        return;
    guint n_kinds = self->warnings->len;
    TlWarning *warning = find_or_add(self, self->warnings, tl_builder_intern(self, message));
    if (self->warnings->len > MAX(n_kinds, TL_MAX_WARNINGS)) {
        g_array_set_size(self->warnings, n_kinds);
        warning = find_or_add(self, self->warnings, _("There were further warnings of other kinds."));
    }
    if (warning->count == 0)
        warning->first = place;
    warning->count += MIN(count, INT64_MAX - warning->count);
}

void tl_builder_warn(TlBuilder *self, TlPlace place, const char *message)
{
    tl_builder_warn_times(self, place, 1, message);
}

const char *tl_builder_get_doubt(const TlBuilder *self, TlDoubt doubt)
{
    return self->trace.doubts[doubt];
}

void tl_builder_doubt(TlBuilder *self, TlDoubt doubt, TlPlace place, const char *message)
{
    tl_builder_warn(self, place, message);
    self->trace.n_doubts++;
    for (TlDoubt each = 0; each < TL_N_DOUBTS; each++)
        if (self->trace.doubts[each] == NULL && (each == doubt || (doubt == TL_DOUBT_ORDER && each != TL_DOUBT_WAITS)))
            self->trace.doubts[each] = tl_builder_intern(self, message);
}

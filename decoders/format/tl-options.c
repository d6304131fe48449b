#include "tl-options.h"

struct TlOptions {
    GHashTable *values;
};

TlOptions *tl_options_new(void)
{
    TlOptions *self = g_new(TlOptions, 1);
    self->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return self;
}

static void copy_value(void *name, void *value, void *copy)
{
    tl_options_store(copy, name, value);
}

TlOptions *tl_options_copy(const TlOptions *self)
{
    TlOptions *copy = tl_options_new();
    if (self != NULL)
        g_hash_table_foreach(self->values, copy_value, copy);
    return copy;
}

void tl_options_free(TlOptions *self)
{
    g_hash_table_unref(self->values);
    g_free(self);
}

static bool is_subset(const TlOptions *self, const TlOptions *other)
{
    if (self == NULL)
        return true;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, self->values);
    for (void *name, *value; g_hash_table_iter_next(&iter, &name, &value);)
        if (g_strcmp0(value, tl_options_get(other, name)) != 0)
            return false;
    return true;
}

bool tl_options_equal(const TlOptions *self, const TlOptions *other)
{
    return is_subset(self, other) && is_subset(other, self);
}

void tl_options_store(TlOptions *self, const char *name, const char *value)
{
    g_hash_table_insert(self->values, g_strdup(name), g_strdup(value));
}

const char *tl_options_get(const TlOptions *self, const char *name)
{
    return self != NULL ? g_hash_table_lookup(self->values, name) : NULL;
}

uint64_t tl_options_get_number(const TlOptions *self, const char *name)
{
    const char *value = tl_options_get(self, name);
    return value != NULL ? g_ascii_strtoull(value, NULL, 10) : 0;
}

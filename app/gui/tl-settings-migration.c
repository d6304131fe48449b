#include "tl-settings-migration.h"

#include "tl-settings.h"
#include "tl-unfinished.h"

enum {
    OLD_DEFAULT_MEGABYTES = 100,
};

typedef struct {
    const char *group, *old_name, *name;
} Key;

/* "tcp" is not among them, since it follows from the address. */
static const Key keys[] = {
    { "tracelane", "style", "style" },
    { "window", "width", "width" },
    { "window", "height", "height" },
    { "window", "maximized", "maximized" },
    { "window", "hide-details", "hide-details" },
    { "window", "hide-panels", "hide-panels" },
    { "record", "address", "address" },
    { "record", "baud", "baud" },
    { "record", "flow", "flow" },
    { "record", "lower-dtr", "lower-dtr" },
    { "record", "lower-rts", "lower-rts" },
    { "record", "listen-only", "listen-only" },
    { "overnight", "megabytes", "rotate-megabytes" },
    { "overnight", "minutes", "rotate-minutes" },
    { "overnight", "files", "ring-files" },
    { "overnight", "rules", "trigger-rules" },
    { "overnight", "message", "trigger-message" },
    { "overnight", "findings", "trigger-on-findings" },
    { "overnight", "stop", "stop-on-trigger" },
};

/* Returns: (transfer full): NULL if @file has no such value of that @type. */
static GVariant *read_value(GKeyFile *file, const Key *key, const GVariantType *type)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GVariant) value = NULL;
    if (g_variant_type_equal(type, G_VARIANT_TYPE_BOOLEAN)) {
        value = g_variant_new_boolean(g_key_file_get_boolean(file, key->group, key->old_name, &error));
    } else if (g_variant_type_equal(type, G_VARIANT_TYPE_INT32)) {
        value = g_variant_new_int32(g_key_file_get_integer(file, key->group, key->old_name, &error));
    } else {
        g_autofree char *text = g_key_file_get_string(file, key->group, key->old_name, &error);
        value = g_variant_new_string(error == NULL ? text : "");
    }
    return error == NULL ? g_variant_ref_sink(g_steal_pointer(&value)) : NULL;
}

static void migrate_key(GKeyFile *file, const Key *key, GSettings *settings)
{
    g_autoptr(GSettingsSchema) schema = NULL;
    g_object_get(settings, "settings-schema", &schema, NULL);
    g_autoptr(GSettingsSchemaKey) rules = g_settings_schema_get_key(schema, key->name);
    g_autoptr(GVariant) value = read_value(file, key, g_settings_schema_key_get_value_type(rules));
    g_autoptr(GVariant) newer = g_settings_get_user_value(settings, key->name);
    if (value != NULL && newer == NULL && g_settings_schema_key_range_check(rules, value))
        g_settings_set_value(settings, key->name, value);
}

/* Version 0.1 began a new file after 100 MB unless told otherwise, and stored that like a choice. It was one only if a
 * ring was set up on top of it. */
static void settle_old_default(GKeyFile *file)
{
    g_autoptr(GError) error = NULL;
    int megabytes = g_key_file_get_integer(file, "overnight", "megabytes", &error);
    bool has_ring = g_key_file_get_integer(file, "overnight", "files", NULL) > 0;
    if (error != NULL || megabytes < 0 || megabytes == OLD_DEFAULT_MEGABYTES)
        g_key_file_set_integer(file, "overnight", "megabytes", has_ring ? OLD_DEFAULT_MEGABYTES : 0);
}

static void migrate_unfinished(GKeyFile *file)
{
    g_auto(GStrv) uris = g_key_file_get_string_list(file, "record", "unfinished", NULL, NULL);
    for (char **uri = uris; uri != NULL && *uri != NULL; uri++) {
        g_autofree char *path = g_filename_from_uri(*uri, NULL, NULL);
        if (path != NULL)
            tl_unfinished_add(path);
    }
}

void tl_settings_migrate(void)
{
    g_autoptr(GSettings) settings = tl_settings_new();
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), "tracelane", "settings.ini", NULL);
    if (g_settings_get_boolean(settings, "migrated") || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return;
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL); /* a damaged one gives what precedes the damage */
    settle_old_default(file);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        migrate_key(file, &keys[i], settings);
    migrate_unfinished(file);
    g_settings_set_boolean(settings, "migrated", TRUE);
    g_settings_apply(settings);
}

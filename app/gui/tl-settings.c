#include "tl-settings.h"

#include "tl-installation.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>
#include <unistd.h>

/* The desktop's schemas need not include those of a build folder, or of an unusual prefix. */
static GSettingsSchema *load_schema(void)
{
    g_autofree char *folder = tl_installation_find("data", TL_SCHEMA_DIR);
    GSettingsSchemaSource *desktop = g_settings_schema_source_get_default();
    g_autoptr(GSettingsSchemaSource) own = g_settings_schema_source_new_from_directory(folder, desktop, FALSE, NULL);
    GSettingsSchema *schema = g_settings_schema_source_lookup(own != NULL ? own : desktop, TL_APP_ID, TRUE);
    if (schema == NULL)
        g_error("The settings schema is not installed. Run: glib-compile-schemas %s", folder);
    return schema;
}

/* GLib's key file, in its usual place. dconf would forget everything where there is no session bus, as over ssh or in a
 * container. In a home that cannot be written, settings last as long as the program. */
static GSettingsBackend *open_backend(void)
{
    g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "glib-2.0", "settings", NULL);
    g_autofree char *path = g_build_filename(folder, "keyfile", NULL);
    bool is_writable = g_mkdir_with_parents(folder, 0700) == 0 && access(folder, W_OK) == 0;
    return is_writable ? g_keyfile_settings_backend_new(path, "/", NULL) : g_memory_settings_backend_new();
}

GSettings *tl_settings_new(void)
{
    static GSettingsSchema *schema;
    static GSettingsBackend *backend;
    if (schema == NULL) {
        schema = load_schema();
        backend = open_backend();
    }
    GSettings *settings = g_settings_new_full(schema, backend, NULL);
    g_settings_delay(settings);
    return settings;
}

TlConnectionSettings tl_settings_dup_connection(GSettings *settings)
{
    char *address = g_settings_get_string(settings, "address");
    return (TlConnectionSettings){
        .transport = tl_transport_for_address(address),
        .address = address,
        .only_listens = g_settings_get_boolean(settings, "listen-only"),
        .baud = g_settings_get_int(settings, "baud"),
        .flow = g_settings_get_enum(settings, "flow"),
        .lowers_dtr = g_settings_get_boolean(settings, "lower-dtr"),
        .lowers_rts = g_settings_get_boolean(settings, "lower-rts"),
    };
}

char *tl_settings_dup_rules_path(GSettings *settings)
{
    g_autofree char *uri = g_settings_get_string(settings, "trigger-rules");
    return g_filename_from_uri(uri, NULL, NULL);
}

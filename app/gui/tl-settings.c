#include "tl-settings.h"

#define GENERAL "tracelane"
#define WINDOW "window"
#define RECORD "record"
#define OVERNIGHT "overnight"

enum {
    VERSION = 1,
    MOST_WINDOW_SIDE = 16384,
};

static char *dup_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "tracelane", "settings.ini", NULL);
}

static GKeyFile *load(void)
{
    GKeyFile *file = g_key_file_new();
    g_autofree char *path = dup_path();
    g_key_file_load_from_file(file, path, G_KEY_FILE_KEEP_COMMENTS, NULL);
    return file;
}

static void save(GKeyFile *file)
{
    g_autofree char *path = dup_path();
    g_autofree char *folder = g_path_get_dirname(path);
    if (!g_key_file_has_key(file, GENERAL, "version", NULL))
        g_key_file_set_integer(file, GENERAL, "version", VERSION);
    g_mkdir_with_parents(folder, 0700);
    g_key_file_save_to_file(file, path, NULL);
}

static char *dup_text(GKeyFile *file, const char *group, const char *key, const char *fallback)
{
    char *text = g_key_file_get_string(file, group, key, NULL);
    return text != NULL ? text : g_strdup(fallback);
}

TlConnectionSettings tl_settings_dup_link(void)
{
    g_autoptr(GKeyFile) file = load();
    g_autofree char *flow = dup_text(file, RECORD, "flow", "");
    TlConnectionSettings link = {
        .address = dup_text(file, RECORD, "address", ""),
        .transport = tl_transport_find(g_key_file_get_boolean(file, RECORD, "tcp", NULL) ? "tcp" : "port"),
        .baud = g_key_file_get_integer(file, RECORD, "baud", NULL),
        .lowers_dtr = g_key_file_get_boolean(file, RECORD, "lower-dtr", NULL),
        .lowers_rts = g_key_file_get_boolean(file, RECORD, "lower-rts", NULL),
        .only_listens = g_key_file_get_boolean(file, RECORD, "listen-only", NULL),
    };
    if (link.baud < 1 || link.baud > TL_MAX_BAUD)
        link.baud = TL_DEFAULT_BAUD;
    tl_flow_control_from_name(flow, &link.flow);
    return link;
}

void tl_settings_set_link(const TlConnectionSettings *link)
{
    g_autoptr(GKeyFile) file = load();
    g_key_file_set_string(file, RECORD, "address", link->address);
    g_key_file_set_boolean(file, RECORD, "tcp", !link->transport->has_baud);
    g_key_file_set_integer(file, RECORD, "baud", link->baud);
    g_key_file_set_string(file, RECORD, "flow", (const char *[]){ "none", "rts-cts", "xon-xoff" }[link->flow]);
    g_key_file_set_boolean(file, RECORD, "lower-dtr", link->lowers_dtr);
    g_key_file_set_boolean(file, RECORD, "lower-rts", link->lowers_rts);
    g_key_file_set_boolean(file, RECORD, "listen-only", link->only_listens);
    save(file);
}

static int get_count(GKeyFile *file, const char *key, int fallback)
{
    g_autoptr(GError) error = NULL;
    int count = g_key_file_get_integer(file, OVERNIGHT, key, &error);
    return error == NULL && count >= 0 ? count : fallback;
}

TlOvernight tl_settings_dup_overnight(void)
{
    g_autoptr(GKeyFile) file = load();
    g_autofree char *rules_uri = dup_text(file, OVERNIGHT, "rules", "");
    char *rules_path = g_filename_from_uri(rules_uri, NULL, NULL);
    return (TlOvernight){
        .megabytes = get_count(file, "megabytes", TL_DEFAULT_MEGABYTES),
        .minutes = get_count(file, "minutes", 0),
        .n_files = get_count(file, "files", 0),
        .rules_path = rules_path != NULL ? rules_path : g_strdup(""),
        .message = dup_text(file, OVERNIGHT, "message", ""),
        .on_findings = g_key_file_get_boolean(file, OVERNIGHT, "findings", NULL),
        .stops = g_key_file_get_boolean(file, OVERNIGHT, "stop", NULL),
    };
}

void tl_settings_set_overnight(const TlOvernight *overnight)
{
    g_autoptr(GKeyFile) file = load();
    g_autofree char *rules_uri = g_filename_to_uri(overnight->rules_path, NULL, NULL);
    g_key_file_set_integer(file, OVERNIGHT, "megabytes", overnight->megabytes);
    g_key_file_set_integer(file, OVERNIGHT, "minutes", overnight->minutes);
    g_key_file_set_integer(file, OVERNIGHT, "files", overnight->n_files);
    g_key_file_set_string(file, OVERNIGHT, "rules", rules_uri != NULL ? rules_uri : "");
    g_key_file_set_string(file, OVERNIGHT, "message", overnight->message);
    g_key_file_set_boolean(file, OVERNIGHT, "findings", overnight->on_findings);
    g_key_file_set_boolean(file, OVERNIGHT, "stop", overnight->stops);
    save(file);
}

void tl_overnight_clear(TlOvernight *self)
{
    g_free(self->rules_path);
    g_free(self->message);
}

TlWindowState tl_settings_get_window(void)
{
    g_autoptr(GKeyFile) file = load();
    int width = g_key_file_get_integer(file, WINDOW, "width", NULL);
    int height = g_key_file_get_integer(file, WINDOW, "height", NULL);
    bool has_size = MIN(width, height) > 0 && MAX(width, height) <= MOST_WINDOW_SIDE;
    return (TlWindowState){
        .width = has_size ? width : 0,
        .height = has_size ? height : 0,
        .is_maximized = g_key_file_get_boolean(file, WINDOW, "maximized", NULL),
        .hides_details = g_key_file_get_boolean(file, WINDOW, "hide-details", NULL),
        .hides_panels = g_key_file_get_boolean(file, WINDOW, "hide-panels", NULL),
    };
}

void tl_settings_set_window(TlWindowState state)
{
    g_autoptr(GKeyFile) file = load();
    g_key_file_set_integer(file, WINDOW, "width", state.width);
    g_key_file_set_integer(file, WINDOW, "height", state.height);
    g_key_file_set_boolean(file, WINDOW, "maximized", state.is_maximized);
    g_key_file_set_boolean(file, WINDOW, "hide-details", state.hides_details);
    g_key_file_set_boolean(file, WINDOW, "hide-panels", state.hides_panels);
    save(file);
}

char *tl_settings_dup_style(void)
{
    g_autoptr(GKeyFile) file = load();
    return dup_text(file, GENERAL, "style", "system");
}

void tl_settings_set_style(const char *style)
{
    g_autoptr(GKeyFile) file = load();
    g_key_file_set_string(file, GENERAL, "style", style);
    save(file);
}

/* They are stored as URIs, since a path need not be UTF-8. */
GStrv tl_settings_dup_unfinished(void)
{
    g_autoptr(GKeyFile) file = load();
    g_auto(GStrv) uris = g_key_file_get_string_list(file, RECORD, "unfinished", NULL, NULL);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (char **uri = uris; uri != NULL && *uri != NULL; uri++) {
        g_autofree char *path = g_filename_from_uri(*uri, NULL, NULL);
        if (path != NULL)
            g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}

void tl_settings_set_unfinished(const char *path, bool is_unfinished)
{
    g_autoptr(GKeyFile) file = load();
    g_autofree char *changed = g_filename_to_uri(path, NULL, NULL);
    g_auto(GStrv) old = g_key_file_get_string_list(file, RECORD, "unfinished", NULL, NULL);
    g_autoptr(GPtrArray) uris = g_ptr_array_sized_new(1);
    for (char **uri = old; uri != NULL && *uri != NULL; uri++)
        if (g_strcmp0(*uri, changed) != 0)
            g_ptr_array_add(uris, *uri);
    if (is_unfinished && changed != NULL)
        g_ptr_array_add(uris, changed);
    g_key_file_set_string_list(file, RECORD, "unfinished", (const char *const *)uris->pdata, uris->len);
    save(file);
}

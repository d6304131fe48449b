#include "tl-application.h"

#include "tl-help.h"
#include "tl-option-list.h"
#include "tl-preferences.h"
#include "tl-probe-snapshot.h"
#include "tl-quit.h"
#include "tl-registry.h"
#include "tl-settings-migration.h"
#include "tl-settings.h"
#include "tl-window.h"

#include <glib/gi18n.h>
#include <stdio.h>

enum {
    EXIT_USAGE = 2,
    KEEP_GOING = -1,
};

struct _TlApplication {
    AdwApplication parent_instance;
};

G_DEFINE_FINAL_TYPE(TlApplication, tl_application, ADW_TYPE_APPLICATION)

TlApplication *tl_application_new(void)
{
    g_set_application_name("Tracelane");
    return g_object_new(TL_TYPE_APPLICATION, "application-id", TL_APP_ID, "flags",
                        G_APPLICATION_HANDLES_OPEN | G_APPLICATION_HANDLES_COMMAND_LINE, NULL);
}

static TlWindow *present_window(GApplication *application)
{
    GList *windows = gtk_application_get_windows(GTK_APPLICATION(application));
    while (windows != NULL && !TL_IS_WINDOW(windows->data))
        windows = windows->next;
    TlWindow *window = windows != NULL ? windows->data : tl_window_new(GTK_APPLICATION(application));
    gtk_window_present(GTK_WINDOW(window));
    return window;
}

static void tl_application_activate(GApplication *application)
{
    present_window(application);
}

static void tl_application_open(GApplication *application, GFile **files, int n_files, const char *hint G_GNUC_UNUSED)
{
    g_autoptr(GListStore) list = g_list_store_new(G_TYPE_FILE);
    g_list_store_splice(list, 0, 0, (void **)files, n_files);
    tl_window_open_all(present_window(application), G_LIST_MODEL(list), NULL, NULL);
}

/* @command_line is NULL when the options are only being checked. */
static TlOptions *read_options(GVariantDict *given, GApplicationCommandLine *command_line, GError **error)
{
    g_autoptr(TlOptions) options = tl_options_new();
    for (const TlOptionInfo *option = tl_option_list(); option->name != NULL; option++) {
        const char *value = "1";
        if (!g_variant_dict_contains(given, option->name))
            continue;
        g_auto(GStrv) items = NULL;
        g_autofree char *list =
            g_variant_dict_lookup(given, option->name, "^aay", &items) ? g_strjoinv(",", items) : NULL;
        value = list != NULL ? list : value;
        g_variant_dict_lookup(given, option->name, "^&ay", &value);
        g_autoptr(GFile) file = NULL;
        if (option->kind == TL_OPTION_FILE && command_line != NULL) /* the running instance has another folder */
            file = g_application_command_line_create_file_for_arg(command_line, value);
        if (!tl_options_set(options, option->name, file != NULL ? g_file_peek_path(file) : value, error))
            return NULL;
    }
    return g_steal_pointer(&options);
}

/* The one whose flag is given, or NULL. */
static const TlTransport *find_transport(GVariantDict *given)
{
    const TlTransport *const *each = tl_transport_list();
    while (*each != NULL && !g_variant_dict_contains(given, (*each)->name))
        each++;
    return *each;
}

/* Returns: (transfer full): what is wrong with the flags for RTT, or NULL. */
static char *dup_rtt_complaint(GVariantDict *given)
{
    const TlTransport *transport = find_transport(given);
    const char *memory = NULL;
    g_variant_dict_lookup(given, "memory", "&s", &memory);
    if (transport == NULL)
        return NULL;
    if (g_variant_dict_contains(given, "channel") && !transport->is_rtt)
        return g_strdup_printf(_("--%s does not go with --%s."), "channel", transport->name);
    if (memory != NULL && !transport->needs_location)
        return g_strdup_printf(_("--%s does not go with --%s."), "memory", transport->name);
    if (transport->needs_location && memory == NULL && !g_variant_dict_contains(given, "elf"))
        return g_strdup(_("To find RTT’s control block, give the firmware’s ELF file with --elf, or the RAM to "
                          "search with --memory ADDR+SIZE."));
    g_autoptr(GError) error = NULL;
    bool is_sound = memory == NULL || tl_memory_range_parse(memory, &(uint64_t){ 0 }, &(uint64_t){ 0 }, &error);
    return is_sound ? NULL : g_strdup(error->message);
}

/* This runs before GTK starts, so it works without a display. */
static int tl_application_handle_local_options(GApplication *application G_GNUC_UNUSED, GVariantDict *given)
{
    if (g_variant_dict_contains(given, "version")) {
        puts("tracelane " TL_VERSION);
        return EXIT_SUCCESS;
    }
    int baud;
    if (g_variant_dict_lookup(given, "baud", "i", &baud) && (baud < 1 || baud > TL_MAX_BAUD)) {
        g_printerr("%s\n", _("--baud needs a rate such as 115200."));
        return EXIT_USAGE;
    }
    const char *recorder;
    if (g_variant_dict_lookup(given, "recorder", "&s", &recorder) && tl_registry_find_recorder(recorder) == NULL) {
        g_autofree char *names = tl_registry_dup_recorder_names(NULL, ", ");
        g_printerr(_("The recorder is one of these: %s."), names);
        g_printerr("\n");
        return EXIT_USAGE;
    }
    const char *at;
    if (g_variant_dict_lookup(given, "at", "&s", &at) && !tl_time_parse(at, 0, &(int64_t){ 0 })) {
        g_printerr("%s\n", _("--at needs a time such as 1.5s, 20ms or @1200."));
        return EXIT_USAGE;
    }
    g_autofree char *complaint = dup_rtt_complaint(given);
    if (complaint != NULL) {
        g_printerr("%s\n", complaint);
        return EXIT_USAGE;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(TlOptions) options = read_options(given, NULL, &error);
    if (options == NULL)
        g_printerr("%s\n", error->message);
    return options != NULL ? KEEP_GOING : EXIT_USAGE;
}

/* What the command line does not say is as it was last time. */
static void record_if_asked(TlWindow *window, GApplicationCommandLine *command_line, const TlOptions *options)
{
    GVariantDict *given = g_application_command_line_get_options_dict(command_line);
    const TlTransport *transport = find_transport(given);
    const char *address;
    if (transport == NULL || !g_variant_dict_lookup(given, transport->name, "^&ay", &address))
        return;
    g_autoptr(GFile) device = g_application_command_line_create_file_for_arg(command_line, address);
    g_autoptr(GSettings) last = tl_settings_new();
    TlConnectionSettings settings = tl_settings_dup_connection(last);
    g_free(settings.address);
    settings.transport = transport;
    settings.address = (char *)(transport->is_path && g_file_is_native(device) ? g_file_peek_path(device) : address);
    g_variant_dict_lookup(given, "baud", "i", &settings.baud);
    g_variant_dict_lookup(given, "memory", "&s", &settings.memory);
    g_variant_dict_lookup(given, "channel", "&s", &settings.channel);
    const char *recorder;
    if (g_variant_dict_lookup(given, "recorder", "&s", &recorder) && tl_registry_find_recorder(recorder) != NULL)
        settings.recorder = tl_registry_find_recorder(recorder)->name;
    tl_window_record(window, &settings, last, options);
}

static int tl_application_command_line(GApplication *application, GApplicationCommandLine *command_line)
{
    GVariantDict *given = g_application_command_line_get_options_dict(command_line);
    g_autoptr(TlOptions) options = read_options(given, command_line, NULL);
    g_autofree const char **names = NULL;
    const char *at = NULL;
    g_variant_dict_lookup(given, G_OPTION_REMAINING, "^a&ay", &names);
    g_variant_dict_lookup(given, "at", "&s", &at);

    TlWindow *window = present_window(application);
    const char *rules_name;
    if (g_variant_dict_lookup(given, "rules", "^&ay", &rules_name)) {
        g_autoptr(GFile) rules = g_application_command_line_create_file_for_arg(command_line, rules_name);
        tl_window_set_rules(window, rules);
    }
    g_autoptr(GListStore) files = g_list_store_new(G_TYPE_FILE);
    for (const char **name = names; name != NULL && *name != NULL; name++) {
        g_autoptr(GFile) file = g_application_command_line_create_file_for_arg(command_line, *name);
        g_list_store_append(files, file);
    }
    g_autoptr(GFile) first = g_list_model_get_item(G_LIST_MODEL(files), 0);
    if (g_list_model_get_n_items(G_LIST_MODEL(files)) == 1) /* at once, so the welcome page never shows */
        tl_window_open(window, first, options, at);
    else
        tl_window_open_all(window, G_LIST_MODEL(files), options, at);
    record_if_asked(window, command_line, options);
    return EXIT_SUCCESS;
}

static void on_about(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED, void *application)
{
    adw_show_about_window(gtk_application_get_active_window(application), "application-name", "Tracelane",
                          "application-icon", TL_APP_ID, "version", TL_VERSION, "license-type", GTK_LICENSE_MIT_X11,
                          "comments", _("See what every task and CPU did, and when"),
                          /* Translators: say who or what made the translation. */
                          "translator-credits", _("translator-credits"), NULL);
}

static void set_style(const char *name)
{
    adw_style_manager_set_color_scheme(adw_style_manager_get_default(),
                                       g_str_equal(name, "dark")    ? ADW_COLOR_SCHEME_FORCE_DARK
                                       : g_str_equal(name, "light") ? ADW_COLOR_SCHEME_FORCE_LIGHT
                                                                    : ADW_COLOR_SCHEME_DEFAULT);
}

static void on_style(GSimpleAction *action, GVariant *state, void *application G_GNUC_UNUSED)
{
    set_style(g_variant_get_string(state, NULL));
    g_simple_action_set_state(action, state);
    g_autoptr(GSettings) settings = tl_settings_new();
    g_settings_set_value(settings, "style", state);
    g_settings_apply(settings);
}

static void tl_application_startup(GApplication *application)
{
    static const GActionEntry actions[] = {
        { "about", on_about },
        { "style", NULL, "s", "'system'", on_style },
    };
    static const char *const keys[][2] = {
        { "win.open", "<Control>o" },
        { "win.open-folder", "<Control><Shift>o" },
        { "win.close-tab", "<Control>w" },
        { "win.reload", "F5" },
        { "win.details", "F9" },
        { "win.panels", "F8" },
        { "win.export", "<Control>e" },
        { "win.filter", "<Control>l" },
        { "win.toggle-recording", "<Control>r" },
        { "win.snapshot", "<Control><Shift>r" },
    };
    G_APPLICATION_CLASS(tl_application_parent_class)->startup(application);
    gtk_window_set_default_icon_name(TL_APP_ID);
    /* With it, GTK 4.8 fails an assertion when a selectable label inherits the focus of a widget that has gone. */
    g_object_set(gtk_settings_get_default(), "gtk-label-select-on-focus", FALSE, NULL);
    g_action_map_add_action_entries(G_ACTION_MAP(application), actions, G_N_ELEMENTS(actions), application);
    tl_quit_install(GTK_APPLICATION(application));
    tl_help_install(GTK_APPLICATION(application));
    tl_preferences_install(GTK_APPLICATION(application));
    tl_settings_migrate();
    g_autoptr(GSettings) settings = tl_settings_new();
    g_autoptr(GVariant) style = g_settings_get_value(settings, "style");
    set_style(g_variant_get_string(style, NULL));
    g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(application), "style")), style);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        gtk_application_set_accels_for_action(GTK_APPLICATION(application), keys[i][0],
                                              (const char *[]){ keys[i][1], NULL });
}

static void tl_application_class_init(TlApplicationClass *klass)
{
    GApplicationClass *application_class = G_APPLICATION_CLASS(klass);
    application_class->startup = tl_application_startup;
    application_class->activate = tl_application_activate;
    application_class->open = tl_application_open;
    application_class->handle_local_options = tl_application_handle_local_options;
    application_class->command_line = tl_application_command_line;
}

static void tl_application_init(TlApplication *self)
{
    GApplication *application = G_APPLICATION(self);
    g_application_add_main_option(application, G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, "", _("[FILE…]"));
    g_application_add_main_option(application, "at", 0, 0, G_OPTION_ARG_STRING,
                                  _("Open at this time, such as 1.5s or @1200"), _("TIME"));
    g_application_add_main_option(application, "rules", 0, 0, G_OPTION_ARG_FILENAME,
                                  _("Mark where these timing rules are missed"), _("RULES"));
    for (const TlTransport *const *each = tl_transport_list(); *each != NULL; each++)
        g_application_add_main_option(application, (*each)->name, 0, 0, G_OPTION_ARG_FILENAME, _((*each)->description),
                                      _((*each)->placeholder));
    g_application_add_main_option(application, "baud", 0, 0, G_OPTION_ARG_INT,
                                  _("The port’s baud rate, if not the last one used"), _("N"));
    g_application_add_main_option(application, "memory", 0, 0, G_OPTION_ARG_STRING,
                                  _("Search this RAM for RTT’s control block, in place of --elf"), _("ADDR+SIZE"));
    g_application_add_main_option(application, "channel", 0, 0, G_OPTION_ARG_STRING,
                                  _("The RTT channel, if not the recorder’s usual one"), _("NAME"));
    g_autofree char *recorders = tl_registry_dup_recorder_names(NULL, "|");
    g_application_add_main_option(application, "recorder", 0, 0, G_OPTION_ARG_STRING,
                                  _("Whose commands start a silent board"), recorders);
    for (const TlOptionInfo *option = tl_option_list(); option->name != NULL; option++) {
        bool is_flag = option->kind == TL_OPTION_FLAG;
        GOptionArg argument = option->kind == TL_OPTION_LIST ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_FILENAME;
        g_application_add_main_option(application, option->name, 0, 0, is_flag ? G_OPTION_ARG_NONE : argument,
                                      _(option->description), is_flag ? NULL : _(option->placeholder));
    }
    g_application_add_main_option(application, "version", 0, 0, G_OPTION_ARG_NONE, _("Print the version"), NULL);
}

#include "tl-export-dialog.h"

#include "tl-dialogs.h"
#include "tl-excerpt.h"
#include "tl-export-job.h"
#include "tl-recent.h"

#include <glib/gi18n.h>
#include <string.h>

/* The tab keeps this, so that the next export proposes the same format. */
typedef struct {
    const TlExportFormat *format;
    TlRange selection;
    bool is_whole;
} Choice;

static Choice *get_choice(TlTab *tab)
{
    Choice *choice = g_object_get_data(G_OBJECT(tab), "export-choice");
    if (choice == NULL) {
        choice = g_new0(Choice, 1);
        choice->format = tl_export_format_list();
        g_object_set_data_full(G_OBJECT(tab), "export-choice", choice, g_free);
    }
    return choice;
}

/* NULL for the trace's own format if the trace cannot be saved in that. */
static const char *get_extension(TlTab *tab, const TlExportFormat *format)
{
    const TlSnapshot *snapshot = tl_tab_get_snapshot(tab);
    if (format != &tl_export_own_format)
        return format->extensions[0];
    return snapshot != NULL ? tl_excerpt_get_suffix(snapshot, g_file_peek_path(tl_tab_get_file(tab))) : NULL;
}

static bool fits(TlTab *tab, const TlExportFormat *format, const char *name)
{
    const char *dot = strrchr(name, '.');
    const char *extension = get_extension(tab, format);
    return dot != NULL && extension != NULL && g_ascii_strcasecmp(dot, extension) == 0;
}

/* A name that was changed to another format's extension is the later wish. */
static const TlExportFormat *settle_format(TlTab *tab, const TlExportFormat *chosen, const char *path)
{
    if (fits(tab, chosen, path))
        return chosen;
    if (tl_export_format_for_path(path) != NULL)
        return tl_export_format_for_path(path);
    return fits(tab, &tl_export_own_format, path)      ? &tl_export_own_format
           : fits(tab, &tl_export_report_format, path) ? &tl_export_report_format
                                                       : chosen;
}

static void on_file_chosen(GtkWidget *tab, GListModel *files, void *data)
{
    const Choice *choice = data;
    const TlSnapshot *snapshot = tl_tab_get_snapshot(TL_TAB(tab));
    g_autoptr(GFile) file = g_list_model_get_item(files, 0);
    if (snapshot == NULL || g_file_peek_path(file) == NULL) {
        tl_tell(tab, snapshot == NULL ? _("Nothing was saved, because the trace is no longer open.")
                                      : _("Nothing was saved. Choose a folder on this computer."));
        return;
    }
    tl_export_job_start(TL_TAB(tab), file, settle_format(TL_TAB(tab), choice->format, g_file_peek_path(file)),
                        choice->is_whole ? snapshot->range : tl_range_clip(choice->selection, snapshot->range));
}

static char *dup_proposed_name(TlTab *tab, const Choice *choice)
{
    g_autofree char *stem = tl_file_dup_title(tl_tab_get_file(tab));
    bool is_same_format = fits(tab, choice->format, stem);
    char *dot = strrchr(stem, '.');
    if (dot != NULL && dot != stem)
        *dot = '\0';
    /* Translators: these end the name of a file, before its extension. */
    const char *suffix = !choice->is_whole ? _("-part") : is_same_format ? _("-export") : "";
    return g_strconcat(stem, suffix, get_extension(tab, choice->format), NULL);
}

static void on_confirmed(TlTab *tab)
{
    Choice *choice = get_choice(tab);
    g_autofree char *name = dup_proposed_name(tab, choice);
    tl_ask_for_files(GTK_WIDGET(tab), _("Export As"), GTK_FILE_CHOOSER_ACTION_SAVE, name, on_file_chosen, choice);
}

static void on_format_toggled(GtkCheckButton *button, TlTab *tab)
{
    if (gtk_check_button_get_active(button))
        get_choice(tab)->format = g_object_get_data(G_OBJECT(button), "format");
}

static void on_whole_toggled(GtkCheckButton *button, TlTab *tab)
{
    get_choice(tab)->is_whole = gtk_check_button_get_active(button);
}

static GtkBox *add_group(GtkBox *content, const char *title)
{
    GtkWidget *group = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "accessible-role",
                                    GTK_ACCESSIBLE_ROLE_GROUP, NULL);
    GtkWidget *heading = g_object_new(GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "margin-bottom", 3, NULL);
    gtk_widget_add_css_class(heading, "heading");
    gtk_box_append(GTK_BOX(group), heading);
    gtk_box_append(content, group);
    return GTK_BOX(group);
}

static GtkWidget *add_option(GtkBox *group, const char *label, bool is_active)
{
    GtkWidget *previous = gtk_widget_get_last_child(GTK_WIDGET(group));
    GtkWidget *button = g_object_new(GTK_TYPE_CHECK_BUTTON, "label", label, "group",
                                     GTK_IS_CHECK_BUTTON(previous) ? previous : NULL, "active", is_active, NULL);
    gtk_box_append(group, button);
    return button;
}

static void add_ranges(GtkBox *group, TlTab *tab, Choice *choice)
{
    TlDocument *document = tl_trace_view_get_document(tl_tab_get_view(tab));
    TlRange all = tl_tab_get_snapshot(tab)->range;
    bool has_selection = tl_selection_get_range(document->selection, &choice->selection);
    int64_t selected_ns = has_selection ? tl_range_length(tl_range_clip(choice->selection, all)) : 0;
    choice->is_whole = selected_ns == 0;

    g_autofree char *part = choice->is_whole
                                ? g_strdup(_("The selection (drag a range first)"))
                                : g_strdup_printf(_("The selection (%s)"), tl_duration_format(selected_ns).text);
    g_autofree char *whole = g_strdup_printf(_("The whole trace (%s)"), tl_duration_format(tl_range_length(all)).text);
    gtk_widget_set_sensitive(add_option(group, part, !choice->is_whole), !choice->is_whole);
    g_signal_connect_object(add_option(group, whole, choice->is_whole), "toggled", G_CALLBACK(on_whole_toggled), tab,
                            0);
}

static void add_format(GtkBox *group, TlTab *tab, const TlExportFormat *format)
{
    if (get_extension(tab, format) == NULL)
        return;
    GtkWidget *button = add_option(group, _(format->label), format == get_choice(tab)->format);
    g_object_set_data(G_OBJECT(button), "format", (void *)format);
    g_signal_connect_object(button, "toggled", G_CALLBACK(on_format_toggled), tab, 0);
}

static void add_formats(GtkBox *group, TlTab *tab, Choice *choice)
{
    if (get_extension(tab, choice->format) == NULL)
        choice->format = tl_export_format_list();
    add_format(group, tab, &tl_export_report_format);
    add_format(group, tab, &tl_export_own_format);
    for (const TlExportFormat *format = tl_export_format_list(); format->name != NULL; format++)
        add_format(group, tab, format);
}

void tl_export_dialog_present(TlTab *tab)
{
    GtkWidget *content = gtk_box_new(GTK_ORIENTATION_VERTICAL, 12);
    add_ranges(add_group(GTK_BOX(content), _("Range")), tab, get_choice(tab));
    add_formats(add_group(GTK_BOX(content), _("Format")), tab, get_choice(tab));

    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
        GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(tab))), _("Export Trace"), _("Your bookmarks go with it.")));
    adw_message_dialog_set_extra_child(dialog, content);
    adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "export", _("_Export…"), NULL);
    adw_message_dialog_set_response_appearance(dialog, "export", ADW_RESPONSE_SUGGESTED);
    adw_message_dialog_set_default_response(dialog, "export");
    g_signal_connect_object(dialog, "response::export", G_CALLBACK(on_confirmed), tab, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
    /* The first option would get the focus, and keep Enter for itself. */
    gtk_window_set_focus(GTK_WINDOW(dialog), gtk_window_get_default_widget(GTK_WINDOW(dialog)));
}

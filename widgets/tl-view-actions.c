#include "tl-view-actions.h"

#include "tl-dialogs.h"
#include "tl-go-to.h"
#include "tl-picture.h"
#include "tl-rename.h"
#include "tl-saving.h"

#include <glib/gi18n.h>

#define ACTION(name)                                                                                                   \
    static void name(GSimpleAction *action G_GNUC_UNUSED, GVariant *value G_GNUC_UNUSED, void *timeline)

static TlDocument *get_document(void *timeline)
{
    return tl_timeline_get_document(timeline);
}

static bool is_time(const char *text, void *data G_GNUC_UNUSED)
{
    return tl_time_parse(text, 0, &(int64_t){ 0 });
}

static void on_time_given(GtkWidget *timeline, const char *text, void *data G_GNUC_UNUSED)
{
    TlDocument *document = get_document(timeline);
    TlRange range;
    tl_time_parse(text, document->snapshot->range.start_ns, &range.start_ns);
    tl_selection_set_measure(document->selection, (TlRange){ range.start_ns, range.start_ns });
    tl_selection_get_measure(document->selection, &range);
    tl_navigator_reveal(document->navigator, range);
}

ACTION(on_go_to)
{
    tl_ask(timeline, &(TlQuestion){ _("Go to a Time"), _("From the trace’s start, such as 1.5s, 20ms or 300us"),
                                    _("_Go"), .is_valid = is_time, .answer = on_time_given });
}

/* The dialog is modal, so the selection is still what was asked about. */
static void on_note_given(GtkWidget *timeline, const char *text, void *data G_GNUC_UNUSED)
{
    TlRange range;
    if (tl_selection_get_range(get_document(timeline)->selection, &range))
        tl_bookmarks_set_note(get_document(timeline)->bookmarks, range, text);
}

ACTION(on_bookmark)
{
    TlRange range;
    if (tl_selection_get_range(get_document(timeline)->selection, &range))
        tl_ask(timeline, &(TlQuestion){ _("Bookmark’s Note"), NULL, _("_Keep"),
                                        tl_bookmarks_get_note(get_document(timeline)->bookmarks, range),
                                        .answer = on_note_given });
    else
        tl_tell(timeline, _("Select a bar or drag a range first"));
}

ACTION(on_copy_picture)
{
    g_autoptr(GBytes) png = tl_timeline_encode(timeline, TL_PICTURE_PNG, NULL);
    g_autoptr(GdkTexture) texture = png != NULL ? gdk_texture_new_from_bytes(png, NULL) : NULL;
    if (texture == NULL)
        return;
    gdk_clipboard_set_texture(gtk_widget_get_clipboard(timeline), texture);
    tl_tell(timeline, _("Copied the timeline as a picture"));
}

static void on_picture_chosen(GtkWidget *timeline, GListModel *files, void *data G_GNUC_UNUSED)
{
    g_autoptr(GFile) file = g_list_model_get_item(files, 0);
    g_autofree char *name = g_file_get_basename(file);
    TlPictureFormat format;
    if (!tl_picture_format_from_name(name, &format)) {
        tl_tell(timeline, _("Nothing was saved. End the name in .png, .svg or .pdf."));
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = tl_timeline_encode(TL_TIMELINE(timeline), format, &error);
    if (bytes != NULL)
        tl_save_bytes(timeline, file, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL);
    else
        tl_tell_saved(timeline, file, error);
}

ACTION(on_save_picture)
{
    tl_ask_for_files(timeline, _("Save Picture as PNG, SVG or PDF"), GTK_FILE_CHOOSER_ACTION_SAVE, _("timeline.png"),
                     on_picture_chosen, NULL);
}

static void step_worst(void *timeline, int step)
{
    if (!tl_go_to_worst(get_document(timeline), step))
        tl_tell(timeline, _("Select a task that has whole jobs, or an interrupt, first"));
}

ACTION(on_next_worst)
{
    step_worst(timeline, 1);
}

ACTION(on_previous_worst)
{
    step_worst(timeline, -1);
}

void tl_view_actions_add(GActionMap *actions, TlTimeline *timeline)
{
    static const GActionEntry entries[] = {
        { "go-to", on_go_to },
        { "bookmark", on_bookmark },
        { "rename", tl_rename_activate },
        { "copy-picture", on_copy_picture },
        { "save-picture", on_save_picture },
        { "next-worst", on_next_worst },
        { "previous-worst", on_previous_worst },
    };
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), timeline);
}

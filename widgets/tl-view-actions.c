#include "tl-view-actions.h"

#include "tl-dialogs.h"
#include "tl-picture.h"
#include "tl-sink.h"

#include <glib/gi18n.h>

#define ACTION(name) static void name(GSimpleAction *action G_GNUC_UNUSED, GVariant *value G_GNUC_UNUSED, void *view)

static TlDocument *get_document(void *view)
{
    return tl_trace_view_get_document(view);
}

static bool is_time(const char *text, void *data G_GNUC_UNUSED)
{
    return tl_time_parse(text, 0, &(int64_t){ 0 });
}

static void on_time_given(GtkWidget *view, const char *text, void *data G_GNUC_UNUSED)
{
    TlDocument *document = get_document(view);
    TlRange range;
    tl_time_parse(text, tl_document_get_snapshot(document)->range.start_ns, &range.start_ns);
    tl_document_set_measure(document, (TlRange){ range.start_ns, range.start_ns });
    tl_document_get_measure(document, &range);
    tl_document_reveal(document, range);
}

ACTION(on_go_to)
{
    tl_ask(view, &(TlQuestion){ _("Go to a Time"), _("From the trace’s start, such as 1.5s, 20ms or 300us"), _("_Go"),
                                .is_valid = is_time, .answer = on_time_given });
}

/* The dialog is modal, so the selection is still what was asked about. */
static void on_note_given(GtkWidget *view, const char *text, void *data G_GNUC_UNUSED)
{
    TlRange range;
    if (tl_document_get_chosen_range(get_document(view), &range))
        tl_document_set_bookmark(get_document(view), range, text);
}

ACTION(on_bookmark)
{
    TlRange range;
    if (tl_document_get_chosen_range(get_document(view), &range))
        tl_ask(view, &(TlQuestion){ _("Bookmark’s Note"), NULL, _("_Keep"),
                                    tl_document_get_note(get_document(view), range), .answer = on_note_given });
    else
        tl_tell(view, _("Select a bar or drag a range first"));
}

ACTION(on_copy_picture)
{
    g_autoptr(GBytes) png = tl_timeline_encode(tl_trace_view_get_timeline(view), TL_PICTURE_PNG, NULL);
    g_autoptr(GdkTexture) texture = png != NULL ? gdk_texture_new_from_bytes(png, NULL) : NULL;
    if (texture == NULL)
        return;
    gdk_clipboard_set_texture(gtk_widget_get_clipboard(view), texture);
    tl_tell(view, _("Copied the timeline as a picture"));
}

static void on_picture_chosen(GtkWidget *view, GListModel *files, void *data G_GNUC_UNUSED)
{
    g_autoptr(GFile) file = g_list_model_get_item(files, 0);
    g_autofree char *name = g_file_get_basename(file);
    TlPictureFormat format;
    if (!tl_picture_format_from_name(name, &format)) {
        tl_tell(view, _("Nothing was saved. End the name in .png, .svg or .pdf."));
        return;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = tl_timeline_encode(tl_trace_view_get_timeline(TL_TRACE_VIEW(view)), format, &error);
    if (bytes != NULL)
        tl_sink_save(g_file_peek_path(file), g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &error);
    tl_tell_saved(view, file, error);
}

ACTION(on_save_picture)
{
    tl_ask_for_files(view, _("Save Picture as PNG, SVG or PDF"), GTK_FILE_CHOOSER_ACTION_SAVE, _("timeline.png"),
                     on_picture_chosen, NULL);
}

ACTION(on_panel)
{
    tl_trace_view_show_panel(view, g_variant_get_string(value, NULL));
}

ACTION(on_search)
{
    tl_trace_view_focus_search(view);
}

ACTION(on_history)
{
    TlDocument *document = get_document(view);
    tl_document_set_event_subject(document, tl_snapshot_get_subject(tl_document_get_snapshot(document),
                                                                    tl_document_get_selection(document).lane));
    tl_trace_view_show_panel(view, "events");
}

static void step_worst(void *view, int step)
{
    if (!tl_document_step_worst(get_document(view), step))
        tl_tell(view, _("Select a task that has whole jobs, or an interrupt, first"));
}

ACTION(on_next_worst)
{
    step_worst(view, 1);
}

ACTION(on_previous_worst)
{
    step_worst(view, -1);
}

ACTION(on_focus_timeline)
{
    tl_trace_view_focus_timeline(view);
}

void tl_view_actions_add(GActionMap *actions, TlTraceView *view)
{
    static const GActionEntry entries[] = {
        { "go-to", on_go_to },
        { "bookmark", on_bookmark },
        { "copy-picture", on_copy_picture },
        { "save-picture", on_save_picture },
        { "panel", on_panel, "s" },
        { "search", on_search },
        { "history", on_history },
        { "next-worst", on_next_worst },
        { "previous-worst", on_previous_worst },
        { "focus-timeline", on_focus_timeline },
    };
    g_action_map_add_action_entries(actions, entries, G_N_ELEMENTS(entries), view);
}

#include "tl-rename.h"

#include "tl-dialogs.h"
#include "tl-naming.h"
#include "tl-text.h"
#include "tl-timeline.h"

#include <glib/gi18n.h>

/* The dialog is modal, but a trace that is read again meanwhile drops the selection, and ids then mean something else.
 */
static void on_name_given(GtkWidget *timeline, const char *text, void *subject)
{
    TlDocument *document = tl_timeline_get_document(TL_TIMELINE(timeline));
    if (tl_selection_get_subject(document->selection) == GPOINTER_TO_UINT(subject))
        tl_view_store_rename(document->store, GPOINTER_TO_UINT(subject), text);
    else
        tl_tell(timeline, _("Select a task or an object first"));
}

void tl_rename_activate(GSimpleAction *action G_GNUC_UNUSED, GVariant *parameter G_GNUC_UNUSED, void *timeline)
{
    TlDocument *document = tl_timeline_get_document(timeline);
    if (document->snapshot == NULL)
        return;
    TlEntityId subject = tl_selection_get_subject(document->selection);
    const TlEntity *entity = &document->snapshot->entities[subject];
    if (!tl_entity_can_be_renamed(entity)) {
        tl_tell(timeline, _("Select a task or an object first"));
        return;
    }
    g_autofree char *label = tl_text_dup_printable(entity->label);
    g_autofree char *body =
        g_strdup_printf(_("The name is kept for this trace. Leave it empty to go back to “%s”."), label);
    tl_ask(timeline,
           &(TlQuestion){ _("Rename"), body, _("_Rename"), entity->own_name != NULL ? entity->own_name : label,
                          .answer = on_name_given, .data = GUINT_TO_POINTER(subject) });
}

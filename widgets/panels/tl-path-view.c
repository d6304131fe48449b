#include "tl-path-view.h"

#include "tl-critical-path.h"
#include "tl-fact-list.h"
#include "tl-worker.h"

#include <glib/gi18n.h>

enum {
    MOST_ROWS = 8,
    SPACING_PX = 8,
};

typedef struct {
    TlSnapshot *snapshot;
    TlItem wait;
} Question;

struct _TlPathView {
    GtkBox parent_instance;
    TlDocument *document;
    TlWorker *worker;
    TlFactList *steps;
};

G_DEFINE_FINAL_TYPE(TlPathView, tl_path_view, GTK_TYPE_BOX)

static void question_free(void *question)
{
    tl_snapshot_unref(((Question *)question)->snapshot);
    g_free(question);
}

static void *answer(const void *request, TlProgress *progress)
{
    const Question *question = request;
    g_autoptr(GArray) steps =
        tl_critical_path_list(question->snapshot, question->wait.lane, question->wait.range, progress);
    g_autoptr(GArray) sums = tl_critical_path_sum(steps);
    if (sums->len == 0 || (sums->len == 1 && g_array_index(sums, TlPathStep, 0).depth == 0))
        return NULL;
    TlDescription *description = tl_description_new("", "");
    int64_t rest_ns = 0;
    for (guint i = 0; i < sums->len; i++) {
        const TlPathStep *step = &g_array_index(sums, TlPathStep, i);
        g_autofree char *label = i < MOST_ROWS ? tl_path_step_dup_label(step, question->snapshot) : NULL;
        if (label != NULL)
            tl_description_add(description, label, tl_duration_format(tl_range_length(step->range)).text)->target =
                tl_item_for_moment(question->snapshot, step->task, step->range.start_ns);
        else
            rest_ns += tl_range_length(step->range);
    }
    if (rest_ns > 0)
        tl_description_add(description, _("Smaller parts"), tl_duration_format(rest_ns).text);
    return description;
}

static void on_answered(void *owner, const void *request G_GNUC_UNUSED, void *answered)
{
    TlPathView *self = owner;
    g_autoptr(TlDescription) description = answered;
    gtk_widget_set_visible(GTK_WIDGET(self), description != NULL);
    if (description != NULL)
        tl_fact_list_show(self->steps, self->document, description->facts);
}

static void on_selected(TlPathView *self)
{
    TlSnapshot *snapshot = self->document->snapshot;
    TlItem item = tl_selection_get_item(self->document->selection);
    if (item.kind == TL_ITEM_INTERVAL && snapshot->entities[item.lane].kind == TL_ENTITY_TASK &&
        tl_state_is_wait(tl_item_get_interval(&item, snapshot).state) &&
        !tl_selection_get_measure(self->document->selection, &(TlRange){ 0 })) {
        tl_worker_start(self->worker, g_memdup2(&(Question){ tl_snapshot_ref(snapshot), item }, sizeof(Question)));
    } else {
        tl_worker_cancel(self->worker);
        on_answered(self, NULL, NULL);
    }
}

static void tl_path_view_dispose(GObject *object)
{
    g_clear_pointer(&TL_PATH_VIEW(object)->worker, tl_worker_free);
    G_OBJECT_CLASS(tl_path_view_parent_class)->dispose(object);
}

static void tl_path_view_class_init(TlPathViewClass *klass)
{
    G_OBJECT_CLASS(klass)->dispose = tl_path_view_dispose;
}

static void tl_path_view_init(TlPathView *self)
{
    static const TlWorkerFuncs funcs = { answer, on_answered, question_free, (GDestroyNotify)tl_description_free };
    self->worker = tl_worker_new(&funcs, self);
    self->steps = g_object_new(TL_TYPE_FACT_LIST, NULL);
    GtkWidget *heading =
        g_object_new(GTK_TYPE_LABEL, "label", _("What It Was Really Waiting For"), "xalign", 0.0, "wrap", TRUE, NULL);
    gtk_widget_add_css_class(heading, "heading");
    g_object_set(self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", SPACING_PX, "visible", FALSE, NULL);
    gtk_box_append(GTK_BOX(self), heading);
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->steps));
}

void tl_path_view_set_document(TlPathView *self, TlDocument *document)
{
    self->document = document;
    g_signal_connect_object(document, "replaced", G_CALLBACK(on_selected), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->store, "renamed", G_CALLBACK(on_selected), self,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    g_signal_connect_object(document->selection, "changed", G_CALLBACK(on_selected), self, G_CONNECT_SWAPPED);
}

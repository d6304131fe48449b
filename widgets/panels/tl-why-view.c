#include "tl-why-view.h"

#include "tl-fact-list.h"
#include "tl-why.h"
#include "tl-worker.h"

#include <adwaita.h>
#include <glib/gi18n.h>

enum {
    MOST_PARTS = 12,
    MOST_MEANWHILE = 3,
};

typedef struct {
    TlSnapshot *snapshot;
    TlItem item;
    TlJob job; /* these two are the answer */
    GArray *parts;
} Question;

struct _TlWhyView {
    GtkBox parent_instance;
    TlDocument *document;
    TlWorker *worker;
    Question *shown;
    TlPalette palette;
    GtkLabel *heading, *sentence; /* these are owned by the template */
    GtkDrawingArea *bar;
    TlFactList *parts;
    GtkButton *button;
};

G_DEFINE_FINAL_TYPE(TlWhyView, tl_why_view, GTK_TYPE_BOX)

static Question *question_new(TlSnapshot *snapshot, TlItem item)
{
    return g_memdup2(&(Question){ .snapshot = tl_snapshot_ref(snapshot), .item = item }, sizeof(Question));
}

static void question_free(void *data)
{
    Question *self = data;
    tl_snapshot_unref(self->snapshot);
    g_clear_pointer(&self->parts, g_array_unref);
    g_free(self);
}

static void *answer(const void *request, TlProgress *progress)
{
    const Question *question = request;
    const TlItem *item = &question->item;
    TlJob job;
    int64_t middle_ns = item->range.start_ns + tl_range_length(item->range) / 2;
    if (item->kind == TL_ITEM_SAMPLE ? !tl_job_find_exactly(question->snapshot, item->lane, item->range, &job, progress)
                                     : !tl_job_find(question->snapshot, item->lane, middle_ns, &job, progress))
        return NULL;
    Question *answered = question_new(question->snapshot, *item);
    answered->job = job;
    answered->parts = tl_why_list_parts(question->snapshot, &job, progress);
    return answered;
}

/* A task that preempts has the colour that it has on the CPU's lane. */
static TlColor get_color(const TlWhyView *self, const TlPart *part)
{
    static const TlState states[TL_N_CAUSES] = {
        [TL_CAUSE_OWN] = TL_STATE_RUNNING,     [TL_CAUSE_INTERRUPTED] = TL_STATE_IRQ,
        [TL_CAUSE_BLOCKED] = TL_STATE_BLOCKED, [TL_CAUSE_HELD] = TL_STATE_POLLING,
        [TL_CAUSE_OTHER] = TL_STATE_READY,
    };
    return part->cause == TL_CAUSE_PREEMPTED
               ? tl_palette_get_tint(&self->palette, &self->shown->snapshot->entities[part->by])
               : self->palette.states[states[part->cause]];
}

static void draw_bar(GtkDrawingArea *area G_GNUC_UNUSED, cairo_t *cr, int width, int height, void *data)
{
    const TlWhyView *self = data;
    double left = 0;
    for (guint i = 0; self->shown != NULL && i < self->shown->parts->len; i++) {
        const TlPart *part = &g_array_index(self->shown->parts, TlPart, i);
        double right = left + (double)part->ns / (double)tl_range_length(self->shown->job.range) * width;
        TlColor color = get_color(self, part);
        cairo_set_source_rgb(cr, (color >> 16) / 255.0, (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0);
        cairo_rectangle(cr, MIN((int)left, width - 1), 0, MAX((int)right - (int)left - 1, 1), height);
        cairo_fill(cr);
        left = right;
    }
}

static void add_part(const TlWhyView *self, TlDescription *description, const TlPart *part)
{
    const TlSnapshot *snapshot = self->shown->snapshot;
    TlEntityId task = self->shown->job.task;
    g_autofree char *label = tl_part_dup_label(part, snapshot, task);
    TlFact *fact = tl_description_add(description, label, tl_duration_format_exact(part->ns).text);
    bool is_by_other =
        part->cause == TL_CAUSE_PREEMPTED || (part->cause == TL_CAUSE_INTERRUPTED && part->by != TL_NO_ENTITY);
    fact->has_swatch = true;
    fact->swatch = get_color(self, part);
    fact->target = tl_item_for_moment(snapshot, is_by_other ? part->by : task, part->longest.start_ns);
    for (guint i = 0; part->meanwhile != NULL && i < MIN(part->meanwhile->len, MOST_MEANWHILE); i++) {
        const TlShare *share = &g_array_index(part->meanwhile, TlShare, i);
        g_autofree char *words = tl_share_dup_label(share, snapshot);
        tl_description_add(description, words, tl_duration_format(share->ns).text)->is_indented = true;
    }
}

static void show_rank(TlWhyView *self)
{
    const TlAnalysis *analysis = tl_results_get_analysis(self->document->results);
    const TlTiming *timing = analysis != NULL ? tl_timing_find(analysis->timings, self->shown->job.task) : NULL;
    bool is_selected = self->shown->item.kind == TL_ITEM_SAMPLE;
    unsigned rank = timing != NULL && is_selected ? tl_timing_find_rank(timing, self->shown->job.range) : 0;
    unsigned long count = timing != NULL ? timing->spreads[TL_METRIC_RESPONSE].count : 0;
    g_autofree char *ranked = g_strdup_printf(_("No. %u of %'lu by response time"), rank, count);
    tl_label_update(self->heading, !is_selected ? _("The Job That It Is Part Of") : ranked);
    gtk_widget_set_visible(GTK_WIDGET(self->heading), !is_selected || (rank > 0 && count > 1));
    gtk_button_set_label(self->button, rank > 0 ? _("Next Worst Job") : _("Worst Job"));
    gtk_widget_set_visible(GTK_WIDGET(self->button), count > (rank > 0));
}

static void keep_units_with_numbers(GtkLabel *label)
{
    const char *text = gtk_label_get_text(label);
    PangoAttrList *attributes = pango_attr_list_new();
    for (guint i = 0; text[i] != '\0'; i++) {
        if (!g_ascii_isdigit(text[i]) || text[i + 1] != ' ' || text[i + 2] == '\0')
            continue;
        PangoAttribute *unbroken = pango_attr_allow_breaks_new(FALSE);
        unbroken->start_index = i;
        unbroken->end_index = g_utf8_next_char(text + i + 2) - text;
        pango_attr_list_insert(attributes, unbroken);
    }
    gtk_label_set_attributes(label, attributes);
    pango_attr_list_unref(attributes);
}

static void show(TlWhyView *self)
{
    gtk_widget_set_visible(GTK_WIDGET(self), self->shown != NULL);
    if (self->shown == NULL)
        return;
    AdwStyleManager *style = adw_style_manager_get_default();
    tl_palette_init(&self->palette, adw_style_manager_get_dark(style), adw_style_manager_get_high_contrast(style));
    tl_palette_choose_tints(&self->palette, self->shown->snapshot);
    const GArray *parts = self->shown->parts;
    g_autofree char *sentence = tl_why_dup_sentence(self->shown->snapshot, &self->shown->job, parts);
    g_autoptr(TlDescription) description = tl_description_new("", sentence);
    int64_t rest_ns = 0;
    for (guint i = 0; i < parts->len; i++) {
        if (i < MOST_PARTS)
            add_part(self, description, &g_array_index(parts, TlPart, i));
        else
            rest_ns += g_array_index(parts, TlPart, i).ns;
    }
    if (rest_ns > 0)
        tl_description_add(description, _("Smaller parts"), tl_duration_format_exact(rest_ns).text);
    tl_label_update(self->sentence, description->subtitle);
    keep_units_with_numbers(self->sentence);
    tl_fact_list_show(self->parts, self->document, description->facts);
    show_rank(self);
    gtk_widget_queue_draw(GTK_WIDGET(self->bar));
}

static void on_answered(void *owner, const void *request G_GNUC_UNUSED, void *answered)
{
    TlWhyView *self = owner;
    g_clear_pointer(&self->shown, question_free);
    self->shown = answered;
    show(self);
}

static void on_selected(TlWhyView *self)
{
    TlSnapshot *snapshot = self->document->snapshot;
    TlItem item = tl_selection_get_item(self->document->selection);
    bool is_in_job = item.kind == TL_ITEM_INTERVAL || (item.kind == TL_ITEM_SAMPLE && tl_metric_is_of_jobs(item.index));
    if (is_in_job && snapshot->entities[item.lane].kind == TL_ENTITY_TASK &&
        !tl_selection_get_measure(self->document->selection, &(TlRange){ 0 })) {
        tl_worker_start(self->worker, question_new(snapshot, item));
    } else {
        tl_worker_cancel(self->worker);
        on_answered(self, NULL, NULL);
    }
}

static void on_grown(TlWhyView *self)
{
    if (self->shown != NULL && self->shown->job.outcome == TL_JOB_UNFINISHED)
        tl_worker_queue(self->worker,
                        question_new(self->document->snapshot, tl_selection_get_item(self->document->selection)));
}

static void on_analysed(TlWhyView *self)
{
    if (self->shown != NULL)
        show_rank(self);
}

static void tl_why_view_dispose(GObject *object)
{
    TlWhyView *self = TL_WHY_VIEW(object);
    g_clear_pointer(&self->worker, tl_worker_free);
    g_clear_pointer(&self->shown, question_free);
    G_OBJECT_CLASS(tl_why_view_parent_class)->dispose(object);
}

static void tl_why_view_class_init(TlWhyViewClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    G_OBJECT_CLASS(klass)->dispose = tl_why_view_dispose;
    g_type_ensure(TL_TYPE_FACT_LIST);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/panels/tl-why-view.ui");
    gtk_widget_class_bind_template_child(widget_class, TlWhyView, heading);
    gtk_widget_class_bind_template_child(widget_class, TlWhyView, sentence);
    gtk_widget_class_bind_template_child(widget_class, TlWhyView, bar);
    gtk_widget_class_bind_template_child(widget_class, TlWhyView, parts);
    gtk_widget_class_bind_template_child(widget_class, TlWhyView, button);
}

static void tl_why_view_init(TlWhyView *self)
{
    static const TlWorkerFuncs funcs = { answer, on_answered, question_free, question_free };
    self->worker = tl_worker_new(&funcs, self);
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_drawing_area_set_draw_func(self->bar, draw_bar, self, NULL);
    g_signal_connect_object(adw_style_manager_get_default(), "notify::dark", G_CALLBACK(show), self, G_CONNECT_SWAPPED);
}

void tl_why_view_set_document(TlWhyView *self, TlDocument *document)
{
    self->document = document;
    g_signal_connect_object(document, "replaced", G_CALLBACK(on_selected), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document, "changed", G_CALLBACK(on_grown), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->store, "renamed", G_CALLBACK(on_selected), self,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    g_signal_connect_object(document->selection, "changed", G_CALLBACK(on_selected), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->results, "changed", G_CALLBACK(on_analysed), self, G_CONNECT_SWAPPED);
}

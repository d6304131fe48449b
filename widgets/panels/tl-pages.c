#include "tl-pages.h"

#include "tl-page-bar.h"
#include "tl-page-list.h"

#include <glib/gi18n.h>

struct _TlPages {
    GtkBox parent_instance;
    TlDocument *document;
    TlPanel *panels[TL_N_PANELS];
    GtkToggleButton *tabs[TL_N_PAGES], *buttons[TL_N_PAGE_CHOICES];
    const TlPageChoice *shown;
    const TlPageChoice *last[TL_N_PAGES]; /* what each page showed when it was left; or NULL */
    TlContents contents;
    unsigned n_findings, n_failures;
    bool has_chosen; /* so the first page is not chosen for the user any more */

    GtkWidget *bar; /* these are owned by the template */
    GtkBox *tab_box, *control_box, *choice_box;
    GtkButton *enlarge;
    GtkStack *stack;
};

G_DEFINE_FINAL_TYPE(TlPages, tl_pages, GTK_TYPE_BOX)

static const TlPageChoice *find_choice(const char *name)
{
    for (size_t i = 0; i < TL_N_PAGE_CHOICES; i++)
        if (g_str_equal(tl_page_choices[i].name, name))
            return &tl_page_choices[i];
    return NULL;
}

static bool is_offered(const TlPages *self, const TlPageChoice *choice)
{
    return choice->needs == 0 || (self->contents & choice->needs) != 0;
}

/* The first that has something to show, or else simply the first. */
static const TlPageChoice *find_first_choice(const TlPages *self, TlPage page)
{
    const TlPageChoice *first = NULL;
    if (page == TL_PAGE_PROBLEMS && self->n_failures > 0)
        return find_choice("rules");
    for (const TlPageChoice *choice = tl_page_choices; choice < tl_page_choices + TL_N_PAGE_CHOICES; choice++) {
        if (choice->page == page && is_offered(self, choice))
            return choice;
        first = first == NULL && choice->page == page ? choice : first;
    }
    return first;
}

static void set_title(void *button, const char *title, unsigned count)
{
    g_autofree char *counted = g_strdup_printf("%s (%u)", title, count);
    if (g_strcmp0(gtk_button_get_label(button), count > 0 ? counted : title) != 0)
        gtk_button_set_label(button, count > 0 ? counted : title);
}

static void set_faint(void *button, bool is_faint)
{
    (is_faint ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(button, "dim-label");
    gtk_widget_set_tooltip_text(button, is_faint ? _("This trace has nothing to show here") : NULL);
}

/* A page with nothing to show is dimmed. Such a table has no button, unless its key has led to it. */
static void update_buttons(TlPages *self)
{
    for (TlPage page = 0; page < TL_N_PAGES; page++) {
        set_title(self->tabs[page], tl_page_get_title(page),
                  page == TL_PAGE_PROBLEMS ? self->n_findings + self->n_failures : 0);
        set_faint(self->tabs[page], !is_offered(self, find_first_choice(self, page)));
    }
    for (size_t i = 0; i < TL_N_PAGE_CHOICES; i++) {
        const TlPageChoice *choice = &tl_page_choices[i];
        set_title(self->buttons[i], _(choice->title),
                  choice->panel == TL_PANEL_FINDINGS ? self->n_findings
                  : choice->panel == TL_PANEL_RULES  ? self->n_failures
                                                     : 0);
        set_faint(self->buttons[i], !is_offered(self, choice));
        gtk_widget_set_visible(GTK_WIDGET(self->buttons[i]),
                               choice == self->shown ||
                                   (choice->page == self->shown->page && is_offered(self, choice)));
    }
}

static void show(TlPages *self, const TlPageChoice *choice)
{
    self->shown = self->last[choice->page] = choice;
    tl_page_choice_apply(choice, self->panels[choice->panel]);
    gtk_stack_set_visible_child(self->stack, GTK_WIDGET(self->panels[choice->panel]));
    for (TlPanelId id = 0; id < TL_N_PANELS; id++)
        gtk_widget_set_visible(tl_panel_get_controls(self->panels[id]), id == choice->panel);
    gtk_toggle_button_set_active(self->tabs[choice->page], TRUE);
    gtk_toggle_button_set_active(self->buttons[choice - tl_page_choices], TRUE);
    update_buttons(self);
}

static void on_tab_toggled(TlPages *self, GtkToggleButton *tab)
{
    for (TlPage page = 0; page < TL_N_PAGES; page++) {
        if (self->tabs[page] != tab || !gtk_toggle_button_get_active(tab) || page == self->shown->page)
            continue;
        const TlPageChoice *last = self->last[page];
        tl_pages_show(self, (last != NULL && is_offered(self, last) ? last : find_first_choice(self, page))->name);
    }
}

static void on_choice_toggled(TlPages *self, GtkToggleButton *button)
{
    for (size_t i = 0; i < TL_N_PAGE_CHOICES; i++)
        if (self->buttons[i] == button && gtk_toggle_button_get_active(button) && &tl_page_choices[i] != self->shown)
            tl_pages_show(self, tl_page_choices[i].name);
}

/* The log comes first, since it fills at once. Then a file goes to its problems, or else to its timing; a recording
 * leaves the log only for a problem, and a dump not at all. None does once the user is busy with a table. */
static void choose_first_page(TlPages *self, const TlAnalysis *analysis)
{
    if (self->has_chosen || analysis == NULL || analysis->snapshot->facts & TL_FACT_DUMP ||
        gtk_widget_get_focus_child(GTK_WIDGET(self)) != NULL)
        return;
    bool is_live = tl_navigator_is_live(self->document->navigator);
    if (self->n_findings + self->n_failures > 0)
        show(self, find_first_choice(self, TL_PAGE_PROBLEMS));
    else if (analysis->snapshot->is_finished && self->contents & (TL_HAS_TASK_TIMES | TL_HAS_REGIONS))
        show(self, find_choice(self->contents & TL_HAS_TASK_TIMES ? "timing" : "regions"));
    self->has_chosen = analysis->snapshot->is_finished || (is_live && self->n_findings + self->n_failures > 0);
}

static void update(TlPages *self)
{
    const TlAnalysis *analysis = tl_results_get_analysis(self->document->results);
    if (self->document->snapshot == NULL)
        return;
    self->contents = tl_contents_find(self->document->snapshot, analysis);
    self->n_findings = analysis != NULL ? analysis->findings->len : 0;
    self->n_failures = 0;
    for (guint i = 0; analysis != NULL && analysis->verdicts != NULL && i < analysis->verdicts->len; i++)
        self->n_failures += g_array_index(analysis->verdicts, TlVerdict, i).outcome == TL_OUTCOME_FAIL;
    choose_first_page(self, analysis);
    update_buttons(self);
}

static void on_copy(TlPages *self)
{
    gtk_widget_activate_action(GTK_WIDGET(self->panels[self->shown->panel]), "panel.copy", NULL);
}

static void on_save(TlPages *self)
{
    gtk_widget_activate_action(GTK_WIDGET(self->panels[self->shown->panel]), "panel.save", NULL);
}

static void on_activated(TlPages *self)
{
    g_signal_emit_by_name(self, "left");
}

static void tl_pages_class_init(TlPagesClass *klass)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
    g_signal_new("left", TL_TYPE_PAGES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    gtk_widget_class_set_template_from_resource(widget_class, "/app/tracelane/Tracelane/panels/tl-pages.ui");
    gtk_widget_class_bind_template_child(widget_class, TlPages, bar);
    gtk_widget_class_bind_template_child(widget_class, TlPages, tab_box);
    gtk_widget_class_bind_template_child(widget_class, TlPages, control_box);
    gtk_widget_class_bind_template_child(widget_class, TlPages, choice_box);
    gtk_widget_class_bind_template_child(widget_class, TlPages, enlarge);
    gtk_widget_class_bind_template_child(widget_class, TlPages, stack);
    gtk_widget_class_bind_template_callback(widget_class, on_copy);
    gtk_widget_class_bind_template_callback(widget_class, on_save);
}

static GtkToggleButton *add_toggle(TlPages *self, GtkBox *box, GCallback on_toggled)
{
    GtkWidget *button =
        g_object_new(GTK_TYPE_TOGGLE_BUTTON, "group", gtk_widget_get_first_child(GTK_WIDGET(box)), NULL);
    g_signal_connect_swapped(button, "toggled", on_toggled, self);
    gtk_box_append(box, button);
    return GTK_TOGGLE_BUTTON(button);
}

static void tl_pages_init(TlPages *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_widget_set_layout_manager(self->bar, tl_page_bar_layout_new());
    for (TlPage page = 0; page < TL_N_PAGES; page++)
        self->tabs[page] = add_toggle(self, self->tab_box, G_CALLBACK(on_tab_toggled));
    for (size_t i = 0; i < TL_N_PAGE_CHOICES; i++)
        self->buttons[i] = add_toggle(self, self->choice_box, G_CALLBACK(on_choice_toggled));
    tl_pages_set_enlarged(self, false);
}

void tl_pages_set_document(TlPages *self, TlDocument *document)
{
    self->document = document;
    for (TlPanelId id = 0; id < TL_N_PANELS; id++) {
        TlPanel *panel = self->panels[id] = tl_page_panel_new(id, document);
        gtk_stack_add_child(self->stack, GTK_WIDGET(panel));
        gtk_box_append(self->control_box, tl_panel_get_controls(panel));
        g_signal_connect_swapped(tl_panel_get_view(panel), "activated", G_CALLBACK(on_activated), self);
    }
    show(self, find_choice("events"));
    g_signal_connect_object(document, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(document->results, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
}

TlPanel *tl_pages_get_panel(TlPages *self, const char *name)
{
    const TlPageChoice *choice = find_choice(name);
    return choice != NULL ? self->panels[choice->panel] : NULL;
}

TlPanel *tl_pages_show(TlPages *self, const char *name)
{
    const TlPageChoice *choice = find_choice(name);
    if (choice == NULL)
        return NULL;
    self->has_chosen = true;
    show(self, choice);
    return self->panels[choice->panel];
}

const char *tl_pages_get_shown(TlPages *self)
{
    return self->shown->name;
}

void tl_pages_set_enlarged(TlPages *self, bool is_enlarged)
{
    const char *label = is_enlarged ? _("Show the Timeline Again") : _("Enlarge the Tables");
    gtk_button_set_icon_name(self->enlarge, is_enlarged ? "view-restore-symbolic" : "view-fullscreen-symbolic");
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->enlarge), label);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->enlarge), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
}

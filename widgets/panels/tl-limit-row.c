#include "tl-limit-row.h"

#include <glib/gi18n.h>

enum {
    FIELD_CHARS = 11,
    MARGIN_PX = 12,
    ROW_MARGIN_PX = 6,
};

struct _TlLimitRow {
    AdwPreferencesRow parent_instance;
    TlLimit limit;
    TlRuleChange change;
    GError *error; /* why the text is no limit */
    GtkLabel *note;
    GtkWidget *field; /* an entry; or a switch, for a rule without a number */
};

G_DEFINE_FINAL_TYPE(TlLimitRow, tl_limit_row, ADW_TYPE_PREFERENCES_ROW)

static char *dup_worst(const TlLimit *limit)
{
    TlRuleTest test = limit->present.rule.test;
    if (test == TL_RULE_OCCURS)
        return g_strdup_printf(_("From “%s” to “%s”"), limit->present.rule.from, limit->present.rule.to);
    if (!limit->has_value)
        return g_strdup(_("Not shown by this trace"));
    TlTimeText value = test == TL_RULE_PERIOD ? tl_duration_format(limit->value)
                                              : tl_rule_format(&(TlRule){ .unit = limit->unit }, limit->value);
    bool is_total = test == TL_RULE_FORBID || test == TL_RULE_LOST_EVENTS || test == TL_RULE_DURATION ||
                    test == TL_RULE_JOBS || test == TL_RULE_LOAD;
    return g_strdup_printf(test == TL_RULE_PERIOD ? _("Usually %s")
                           : is_total             ? _("In this trace: %s")
                                                  : _("Worst: %s"),
                           tl_bound_format(value, limit->is_bound).text);
}

static void show_note(TlLimitRow *self, const GError *error)
{
    g_autofree char *worst = dup_worst(&self->limit);
    g_autoptr(GString) note = g_string_new(error != NULL ? error->message : worst);
    bool breaks = self->error == NULL && self->change.is_set && tl_limit_breaks(&self->limit, &self->change.rule);
    if (breaks)
        g_string_append_printf(note, " · %s", _("beyond the limit"));
    if (error == NULL && self->limit.wider != NULL)
        g_string_append_printf(g_string_append(note, " · "), _("also limited by “%s”"), self->limit.wider);
    (error != NULL ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(self->field, "error");
    gtk_label_set_text(self->note, note->str);
    gtk_widget_set_css_classes(GTK_WIDGET(self->note),
                               (const char *[]){ "caption", "numeric", breaks ? "error" : "dim-label", NULL });
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->field), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, note->str, -1);
}

static void read_entry(TlLimitRow *self)
{
    g_autofree char *text = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->field))));
    g_clear_error(&self->error);
    self->change.is_set = text[0] != '\0';
    if (self->change.is_set)
        tl_rule_parse_limit(&self->change.rule, text, &self->error);
    g_object_set(self->field, "secondary-icon-name", self->change.is_set ? "edit-clear-symbolic" : NULL,
                 "secondary-icon-tooltip-text", self->change.is_set ? _("Remove This Limit") : NULL, NULL);
}

static void on_edited(TlLimitRow *self)
{
    if (GTK_IS_SWITCH(self->field))
        self->change.is_set = gtk_switch_get_active(GTK_SWITCH(self->field));
    else
        read_entry(self);
    show_note(self, NULL);
    g_signal_emit_by_name(self, "changed");
}

/* Every time is wrong until its unit has been typed, so a fault is told only now. */
static void on_typed(TlLimitRow *self)
{
    show_note(self, self->error);
}

static void on_clear(GtkEditable *entry)
{
    gtk_editable_set_text(entry, "");
}

static GtkWidget *new_field(TlLimitRow *self)
{
    const TlRule *rule = &self->change.rule;
    if (rule->test == TL_RULE_FORBID || rule->test == TL_RULE_OCCURS) {
        GtkWidget *toggle = g_object_new(GTK_TYPE_SWITCH, "active", self->change.is_set, NULL);
        g_signal_connect_object(toggle, "notify::active", G_CALLBACK(on_edited), self, G_CONNECT_SWAPPED);
        return toggle;
    }
    GtkWidget *entry = g_object_new(GTK_TYPE_ENTRY, "text", self->change.is_set ? tl_rule_spell_limit(rule).text : "",
                                    "placeholder-text", _("No limit"), "width-chars", FIELD_CHARS, "max-width-chars",
                                    FIELD_CHARS, "activates-default", TRUE, NULL);
    g_signal_connect_object(entry, "changed", G_CALLBACK(on_edited), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(entry, "activate", G_CALLBACK(on_typed), self, G_CONNECT_SWAPPED);
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_object(focus, "leave", G_CALLBACK(on_typed), self, G_CONNECT_SWAPPED);
    gtk_widget_add_controller(entry, focus);
    g_signal_connect(entry, "icon-press", G_CALLBACK(on_clear), NULL);
    return entry;
}

static GtkWidget *new_label(const char *text)
{
    return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR,
                        NULL);
}

TlLimitRow *tl_limit_row_new(const TlLimit *limit)
{
    TlLimitRow *self = g_object_new(TL_TYPE_LIMIT_ROW, "activatable", FALSE, "focusable", FALSE, NULL);
    self->limit = *limit;
    self->change = limit->present;
    self->note = GTK_LABEL(new_label(NULL));
    self->field = new_field(self);
    gtk_widget_set_valign(self->field, GTK_ALIGN_CENTER);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->field), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   tl_limit_get_label(limit), -1);

    GtkBox *words = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand", TRUE, "valign",
                                 GTK_ALIGN_CENTER, NULL);
    gtk_box_append(words, new_label(tl_limit_get_label(limit)));
    gtk_box_append(words, GTK_WIDGET(self->note));
    GtkBox *box = g_object_new(GTK_TYPE_BOX, "spacing", MARGIN_PX, "margin-start", MARGIN_PX, "margin-end", MARGIN_PX,
                               "margin-top", ROW_MARGIN_PX, "margin-bottom", ROW_MARGIN_PX, NULL);
    gtk_box_append(box, GTK_WIDGET(words));
    gtk_box_append(box, self->field);
    gtk_list_box_row_set_child(GTK_LIST_BOX_ROW(self), GTK_WIDGET(box));
    on_edited(self);
    return self;
}

bool tl_limit_row_is_valid(TlLimitRow *self)
{
    return self->error == NULL;
}

const TlRuleChange *tl_limit_row_get_change(TlLimitRow *self)
{
    const TlRuleChange *now = &self->change, *before = &self->limit.present;
    bool has_other_limit = now->rule.limit != before->rule.limit || now->rule.unit != before->rule.unit;
    return now->is_set != before->is_set || (now->is_set && has_other_limit) ? now : NULL;
}

void tl_limit_row_focus(TlLimitRow *self)
{
    gtk_widget_grab_focus(self->field);
}

static void tl_limit_row_finalize(GObject *object)
{
    g_clear_error(&TL_LIMIT_ROW(object)->error);
    G_OBJECT_CLASS(tl_limit_row_parent_class)->finalize(object);
}

static void tl_limit_row_class_init(TlLimitRowClass *klass)
{
    G_OBJECT_CLASS(klass)->finalize = tl_limit_row_finalize;
    g_signal_new("changed", TL_TYPE_LIMIT_ROW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tl_limit_row_init(TlLimitRow *self G_GNUC_UNUSED)
{
}

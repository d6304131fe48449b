/* A description as a list of facts, and as text. */
#include "tl-description.h"

#include "tl-text.h"

static void clear_fact(void *data)
{
    TlFact *fact = data;
    g_free(fact->label);
    g_free(fact->value);
    g_free(fact->plots);
}

TlDescription *tl_description_new(const char *title, const char *subtitle)
{
    TlDescription *self = g_new(TlDescription, 1);
    *self = (TlDescription){ tl_text_dup_printable(title), tl_text_dup_printable(subtitle),
                             g_array_new(FALSE, FALSE, sizeof(TlFact)) };
    g_array_set_clear_func(self->facts, clear_fact);
    return self;
}

void tl_description_free(TlDescription *self)
{
    g_free(self->title);
    g_free(self->subtitle);
    g_array_unref(self->facts);
    g_free(self);
}

TlFact *tl_description_add(TlDescription *self, const char *label, const char *value)
{
    g_array_append_vals(self->facts, &(TlFact){ tl_text_dup_printable(label), tl_text_dup_printable(value), false }, 1);
    return &g_array_index(self->facts, TlFact, self->facts->len - 1);
}

char *tl_description_dup_markup(const TlDescription *self)
{
    g_autofree char *head =
        g_markup_printf_escaped("<b>%s</b>%s%s", self->title, self->subtitle[0] != '\0' ? "\n" : "", self->subtitle);
    GString *markup = g_string_new(head);
    for (size_t i = 0; i < self->facts->len; i++) {
        const TlFact *fact = &g_array_index(self->facts, TlFact, i);
        g_autofree char *line =
            g_markup_printf_escaped("\n<span alpha=\"70%%\">%s</span>  %s", fact->label, fact->value);
        g_string_append(markup, fact->is_minor ? "" : line);
    }
    return g_string_free(markup, FALSE);
}

char *tl_description_dup_text(const TlDescription *self)
{
    GString *text = g_string_new(self->title);
    for (size_t i = 0; i < self->facts->len; i++) {
        const TlFact *fact = &g_array_index(self->facts, TlFact, i);
        g_string_append_printf(text, "\n%s: %s", fact->label, fact->value);
    }
    return g_string_free(text, FALSE);
}

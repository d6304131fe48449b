/* Makes counters of the fields of events that the user has asked to plot. */
#include "tl-builder-private.h"

#include <glib/gi18n.h>

typedef struct {
    char *name;             /* EVENT.FIELD */
    TlEntityId counters[2]; /* for whole and for real values: types of one name may differ in that */
} Request;

typedef struct {
    Request *request;
    size_t argument;
    TlFieldFormat format;
} Plot;

struct TlPlots {
    GHashTable *requests; /* by name */
    GStrv names;          /* as they were given */
    GHashTable *by_type;  /* a GArray of Plot */
};

void tl_plots_free(TlPlots *self)
{
    g_hash_table_unref(self->by_type);
    g_hash_table_unref(self->requests);
    g_strfreev(self->names);
    g_free(self);
}

void tl_builder_plot_fields(TlBuilder *self, const char *list)
{
    if (list == NULL || list[0] == '\0')
        return;
    self->plots = g_new(TlPlots, 1);
    *self->plots = (TlPlots){ g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free), g_strsplit(list, ",", 0),
                              g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref) };
    for (char **name = self->plots->names; *name != NULL; name++)
        if (g_strstrip(*name)[0] != '\0')
            g_hash_table_replace(self->plots->requests, *name, g_memdup2(&(Request){ *name }, sizeof(Request)));
    self->trace.plotted_fields = tl_builder_intern(self, list);
}

void tl_builder_copy_plots(TlBuilder *self, const TlBuilder *other)
{
    g_autofree char *list = other->plots != NULL ? g_strjoinv(",", other->plots->names) : NULL;
    tl_builder_plot_fields(self, list);
}

void tl_builder_plan_plots(TlBuilder *self, uint32_t number, const TlEventType *type)
{
    g_autoptr(GArray) plots = g_array_new(FALSE, FALSE, sizeof(Plot));
    size_t argument = 0;
    for (const TlField *field = type->fields; field < type->fields + type->n_fields; field++) {
        g_autofree char *name = tl_field_dup_plot_name(field, type);
        Request *request = name != NULL ? g_hash_table_lookup(self->plots->requests, name) : NULL;
        if (request != NULL)
            g_array_append_vals(plots, &(Plot){ request, argument, field->format }, 1);
        argument += field->format != TL_FIELD_TEXT;
    }
    if (plots->len > 0)
        g_hash_table_insert(self->plots->by_type, GUINT_TO_POINTER(number), g_steal_pointer(&plots));
}

static void add_sample(TlBuilder *self, const Plot *plot, const TlEvent *event)
{
    bool is_real = plot->format == TL_FIELD_REAL;
    TlEntityId *counter = &plot->request->counters[is_real];
    if (*counter == TL_NO_ENTITY) {
        *counter = tl_builder_add_entity(self, TL_ENTITY_COUNTER, plot->request->name);
        tl_builder_add_flags(self, *counter, is_real ? TL_ENTITY_IS_REAL : 0);
    }
    uint64_t value = event->args[plot->argument];
    bool has_sign = is_real || plot->format == TL_FIELD_SIGNED;
    tl_builder_add_sample(self, *counter, event->time_ns, (int64_t)(has_sign ? value : MIN(value, INT64_MAX)));
}

void tl_builder_plot_event(TlBuilder *self, const TlEvent *event)
{
    const GArray *plots = g_hash_table_lookup(self->plots->by_type, GUINT_TO_POINTER(event->type));
    for (guint i = 0; plots != NULL && i < plots->len; i++)
        if (g_array_index(plots, Plot, i).argument < event->n_args)
            add_sample(self, &g_array_index(plots, Plot, i), event);
}

void tl_builder_warn_of_empty_plots(TlBuilder *self)
{
    for (char **name = self->plots->names; *name != NULL; name++) {
        const Request *request = g_hash_table_lookup(self->plots->requests, *name);
        if (request == NULL || request->counters[0] != TL_NO_ENTITY || request->counters[1] != TL_NO_ENTITY)
            continue;
        g_autofree char *message = g_strdup_printf(_("Nothing is plotted for “%s”. Give an event’s name, a dot and a "
                                                     "numeric field, as the event log shows them."),
                                                   *name);
        tl_builder_warn(self, TL_NOWHERE, message);
    }
}

/* A table's rows: making them as they are read, and their order. */
#include "tl-table.h"

#include "tl-text.h"

enum {
    LABELS_TO_MEASURE = 500, /* in each column */
};

static void add_label(TlTable *self)
{
    const TlCell *subject = &g_array_index(self->cells, TlCell, self->subject_column - 1);
    tl_table_add_text(self, "label", NULL,
                      subject->entity != TL_NO_ENTITY ? self->query->snapshot->entities[subject->entity].label
                                                      : subject->text);
}

static const TlCell *fill_row(TlTable *self, const void *item)
{
    g_array_set_size(self->cells, 0);
    g_ptr_array_set_size(self->row_memory, 0);
    g_ptr_array_set_size(self->row_tables, 0);
    self->fill(self, item);
    if (self->subject_column > 0)
        add_label(self);
    return (const TlCell *)self->cells->data;
}

static void learn_columns(TlTable *self)
{
    const TlCell *cells = fill_row(self, self->item);
    self->n_columns = self->cells->len;
    self->columns = g_new(TlCell, self->n_columns);
    for (size_t i = 0; i < self->n_columns; i++) {
        self->columns[i] = (TlCell){ cells[i].key, cells[i].title, cells[i].kind, cells[i].position };
        if (cells[i].title == NULL)
            continue;
        g_assert(self->n_shown < TL_TABLE_MOST_SHOWN);
        size_t place = self->n_shown++;
        for (; place > 1 && cells[self->shown[place - 1].index].position > cells[i].position; place--)
            self->shown[place] = self->shown[place - 1];
        self->shown[place] = (TlShownColumn){ i };
    }
}

TlTable *tl_table_new_lazy(TlQuery *query, TlFillFunc fill, const void *context, TlReadFunc read, size_t item_size)
{
    TlTable *self = g_new(TlTable, 1);
    *self = (TlTable){
        .query = query != NULL ? tl_query_ref(query) : NULL,
        .length = TL_TABLE_UNCOUNTED,
        .context = context,
        .fill = fill,
        .read = read,
        .cells = g_array_new(FALSE, FALSE, sizeof(TlCell)),
        .item = g_malloc0(item_size),
        .row_memory = g_ptr_array_new_with_free_func(g_free),
        .row_tables = g_ptr_array_new_with_free_func((GDestroyNotify)tl_table_free),
    };
    learn_columns(self);
    return self;
}

TlTable *tl_table_new(TlQuery *query, TlFillFunc fill, const void *context, GArray *items)
{
    TlTable *self = tl_table_new_lazy(query, fill, context, NULL, g_array_get_element_size(items));
    self->items = items;
    self->length = items->len;
    return self;
}

static void fill_nothing(TlTable *table G_GNUC_UNUSED, const void *item G_GNUC_UNUSED)
{
}

TlTable *tl_table_new_empty(const char *text)
{
    char *copy = g_strdup(text);
    TlTable *self = tl_table_new(NULL, fill_nothing, NULL, g_array_new(FALSE, FALSE, 1));
    self->empty_text = copy;
    return tl_table_keep(self, copy, g_free);
}

TlTable *tl_table_keep(TlTable *self, void *data, GDestroyNotify free_data)
{
    g_assert(self->kept == NULL);
    self->kept = data;
    self->free_kept = free_data;
    return self;
}

void tl_table_free(TlTable *self)
{
    g_ptr_array_unref(self->row_tables);
    g_ptr_array_unref(self->row_memory);
    g_array_unref(self->cells);
    g_clear_pointer(&self->items, g_array_unref);
    if (self->kept != NULL)
        self->free_kept(self->kept);
    g_clear_pointer(&self->query, tl_query_unref);
    g_free(self->item);
    g_free(self->order);
    g_free(self->columns);
    g_free(self->remark);
    g_free(self);
}

const TlCell *tl_table_get_row(TlTable *self, uint64_t row)
{
    if (row >= self->length)
        return NULL;
    if (self->items == NULL)
        return self->read(self, row, self->item) ? fill_row(self, self->item) : NULL;
    self->item_index = self->order != NULL ? self->order[row] : row;
    return fill_row(self, self->items->data + self->item_index * g_array_get_element_size(self->items));
}

/* Sorting copies what it compares, so that each row is made only once. */
typedef struct {
    guint item;
    bool is_known;
    int64_t number;
    const char *text;
} SortKey;

static int compare_keys(const void *a, const void *b, void *is_falling)
{
    const SortKey *first = a;
    const SortKey *second = b;
    if (!first->is_known || !second->is_known)
        return second->is_known - first->is_known;
    int order = first->text != NULL ? tl_text_compare_naturally(first->text, second->text)
                                    : (first->number > second->number) - (first->number < second->number);
    return is_falling != NULL ? -order : order;
}

static SortKey make_key(TlTable *self, const TlCell *cell, GStringChunk *texts, GString *scratch)
{
    SortKey key = { .is_known = cell->is_known, .number = cell->number };
    if (cell->kind == TL_CELL_SHARE) {
        key.number = tl_share_of(cell->number, cell->whole);
    } else if (tl_cell_is_text(cell)) {
        tl_table_append_label(self, cell, g_string_truncate(scratch, 0));
        key.is_known = scratch->len > 0;
        key.text = g_string_chunk_insert(texts, scratch->str);
    }
    return key;
}

/* With a @column past the last, by rank. */
void tl_table_sort(TlTable *self, size_t column, bool is_falling)
{
    if (!tl_table_can_sort(self) || self->length < 2)
        return;
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1 << 16);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autofree SortKey *keys = g_new(SortKey, self->length);
    for (uint64_t row = 0; row < self->length; row++) {
        const TlCell *cells = tl_table_get_row(self, row);
        keys[row] = column < self->n_columns ? make_key(self, &cells[column], texts, scratch)
                                             : (SortKey){ .is_known = true, .number = self->rank };
        keys[row].item = self->item_index;
    }
    g_qsort_with_data(keys, (int)self->length, sizeof *keys, compare_keys, GINT_TO_POINTER(is_falling));
    self->order = g_renew(guint, self->order, self->length);
    for (uint64_t row = 0; row < self->length; row++)
        self->order[row] = keys[row].item;
}

static bool has_overhead(const TlSnapshot *snapshot)
{
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (tl_entity_is_overhead(&snapshot->entities[id]))
            return true;
    return false;
}

void tl_table_put_overhead_last(TlTable *self)
{
    if (!tl_table_can_sort(self) || self->length < 2 || self->subject_column == 0 ||
        !has_overhead(self->query->snapshot))
        return;
    g_autoptr(GArray) first = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GArray) last = g_array_new(FALSE, FALSE, sizeof(guint));
    for (uint64_t row = 0; row < self->length; row++) {
        TlEntityId subject = tl_table_get_row(self, row)[self->subject_column - 1].entity;
        g_array_append_vals(tl_entity_is_overhead(&self->query->snapshot->entities[subject]) ? last : first,
                            &(guint){ self->item_index }, 1);
    }
    g_free(self->order);
    self->order = g_array_steal(g_array_append_vals(first, last->data, last->len), NULL);
}

void tl_table_sort_by_rank(TlTable *self)
{
    tl_table_sort(self, self->n_columns, true);
    tl_table_put_overhead_last(self);
}

/* Only a column that is blank throughout makes this read every row. */
static void measure_columns(TlTable *self)
{
    g_autoptr(GString) label = g_string_new(NULL);
    unsigned n_measured[TL_TABLE_MOST_SHOWN] = { 0 };
    size_t n_done = 0;
    const TlCell *cells;
    for (uint64_t row = 0; n_done < self->n_shown && (cells = tl_table_get_row(self, row)) != NULL; row++) {
        for (size_t i = 0; i < self->n_shown; i++) {
            if (n_measured[i] == LABELS_TO_MEASURE)
                continue;
            tl_table_append_label(self, &cells[self->shown[i].index], g_string_truncate(label, 0));
            int width_chars = (int)g_utf8_strlen(label->str, -1);
            self->shown[i].width_chars = MAX(self->shown[i].width_chars, width_chars);
            n_done += width_chars > 0 && ++n_measured[i] == LABELS_TO_MEASURE;
        }
    }
}

void tl_table_arrange(TlTable *self)
{
    if (self->n_shown == 0 || self->shown[0].width_chars > 0)
        return;
    tl_table_sort_by_rank(self);
    self->shown[0].width_chars = 1; /* it stays, since it says where a row leads */
    measure_columns(self);
    size_t n_kept = 0;
    for (size_t i = 0; i < self->n_shown; i++)
        if (self->shown[i].width_chars > 0)
            self->shown[n_kept++] = self->shown[i];
    self->n_shown = n_kept;
}

/* A table's cells: adding them to a row, and writing them for people and for scripts. */
#include "tl-table.h"

#include "tl-naming.h"
#include "tl-text.h"

#include <inttypes.h>
#include <stdio.h>

TlTarget tl_target_for_moment(TlEntityId entity, int64_t time_ns)
{
    return (TlTarget){ entity != TL_NO_ENTITY ? TL_TARGET_MOMENT : TL_TARGET_NONE, entity, { time_ns, time_ns } };
}

TlTarget tl_target_for_stretch(TlEntityId entity, TlRange range)
{
    return (TlTarget){ entity != TL_NO_ENTITY ? TL_TARGET_STRETCH : TL_TARGET_NONE, entity, range };
}

TlTarget tl_target_for_event(const TlEvent *event, uint64_t row)
{
    return (TlTarget){ TL_TARGET_EVENT, event->task, { event->time_ns, event->time_ns }, row };
}

TlTarget tl_target_for_sample(const TlSample *sample)
{
    return (TlTarget){ TL_TARGET_SAMPLE, sample->lane, sample->range, sample->metric };
}

/* Adding */

const char *tl_table_hold(TlTable *self, char *text)
{
    g_ptr_array_add(self->row_memory, text);
    return text;
}

TlCell *tl_table_add_if(TlTable *self, const char *key, const char *title, TlCellKind kind, bool is_known,
                        int64_t number)
{
    g_array_set_size(self->cells, self->cells->len + 1);
    TlCell *cell = &g_array_index(self->cells, TlCell, self->cells->len - 1);
    *cell = (TlCell){ key, title, kind, .is_known = is_known, .number = number };
    return cell;
}

TlCell *tl_table_add(TlTable *self, const char *key, const char *title, TlCellKind kind, int64_t number)
{
    return tl_table_add_if(self, key, title, kind, true, number);
}

TlCell *tl_table_add_total(TlTable *self, const char *key, const char *title, TlCellKind kind, int64_t number)
{
    TlCell *cell = tl_table_add(self, key, title, kind, number);
    cell->label = number == 0 ? "" : NULL;
    return cell;
}

TlCell *tl_table_add_figure(TlTable *self, const char *key, const char *title, bool is_known, int64_t number,
                            TlTimeText label)
{
    TlCell *cell = tl_table_add_if(self, key, title, TL_CELL_NUMBER, is_known, number);
    cell->label = is_known ? tl_table_hold(self, g_strdup(label.text)) : NULL;
    return cell;
}

TlCell *tl_table_add_share(TlTable *self, const char *key, const char *title, int64_t part, int64_t whole)
{
    TlCell *cell = tl_table_add_if(self, key, title, TL_CELL_SHARE, whole > 0, part);
    cell->whole = whole;
    return cell;
}

TlCell *tl_table_add_time(TlTable *self, const char *key, const char *offset_key, const char *title, int64_t time_ns)
{
    bool is_known = time_ns != TL_TIME_MIN;
    tl_table_add_if(self, key, NULL, TL_CELL_NUMBER, is_known, time_ns);
    return tl_table_add_if(self, offset_key, title, TL_CELL_TIME, is_known,
                           time_ns - self->query->snapshot->range.start_ns);
}

TlCell *tl_table_add_text(TlTable *self, const char *key, const char *title, const char *text)
{
    TlCell *cell = tl_table_add_if(self, key, title, TL_CELL_TEXT, text != NULL, 0);
    cell->text = text;
    return cell;
}

TlCell *tl_table_add_entity(TlTable *self, const char *key, const char *title, TlEntityId id)
{
    if (self->columns == NULL && g_strcmp0(key, "name") == 0)
        self->subject_column = self->cells->len + 1;
    if (id == TL_NO_ENTITY)
        return tl_table_add_text(self, key, title, NULL);
    TlCell *cell = tl_table_add_text(self, key, title, self->query->snapshot->entities[id].recorded_name);
    cell->entity = id;
    cell->target = (TlTarget){ TL_TARGET_ENTITY, id };
    return cell;
}

TlCell *tl_table_add_entities(TlTable *self, const char *key, const char *title, const TlEntityId *ids, size_t n_ids)
{
    TlCell *cell = tl_table_add(self, key, title, TL_CELL_NAMES, 0);
    cell->names = g_new0(const char *, n_ids + 1);
    g_ptr_array_add(self->row_memory, cell->names);
    cell->entities = g_memdup2(ids, n_ids * sizeof *ids);
    g_ptr_array_add(self->row_memory, (void *)cell->entities);
    for (size_t i = 0; i < n_ids; i++)
        cell->names[i] = self->query->snapshot->entities[ids[i]].recorded_name;
    return cell;
}

TlCell *tl_table_add_table(TlTable *self, const char *key, TlTable *table)
{
    TlCell *cell = tl_table_add_if(self, key, NULL, TL_CELL_TABLE, table != NULL, 0);
    cell->table = table;
    if (table != NULL)
        g_ptr_array_add(self->row_tables, table);
    return cell;
}

/* Writing */

static TlTimeText format_number(const TlTable *self, const TlCell *cell)
{
    if (cell->kind == TL_CELL_DURATION)
        return tl_duration_format(cell->number);
    if (cell->kind == TL_CELL_TIME)
        return tl_duration_format_in(cell->number, tl_duration_get_unit(tl_range_length(self->query->snapshot->range)),
                                     1);
    if (cell->kind == TL_CELL_SHARE)
        return tl_share_format(cell->number, cell->whole);
    TlTimeText digits;
    snprintf(digits.text, sizeof digits.text, "%'" PRId64, cell->number);
    return digits;
}

void tl_table_append_label(const TlTable *self, const TlCell *cell, GString *out)
{
    if (cell->label == NULL && cell->entity != TL_NO_ENTITY) {
        tl_snapshot_append_title(self->query->snapshot, cell->entity, out);
    } else if (cell->label != NULL || cell->text != NULL) {
        tl_text_append_printable(out, cell->label != NULL ? cell->label : cell->text);
    } else if (cell->kind == TL_CELL_NAMES) {
        for (size_t i = 0; cell->names[i] != NULL; i++)
            tl_snapshot_append_title(self->query->snapshot, cell->entities[i], g_string_append(out, i > 0 ? ", " : ""));
    } else if (cell->is_known) {
        g_string_append(out, tl_bound_format(format_number(self, cell), cell->is_bound).text);
    }
}

void tl_cell_append_literal(const TlCell *self, GString *out)
{
    char digits[24];
    if (self->kind == TL_CELL_FLAG) {
        g_string_append(out, self->number ? "true" : "false");
    } else if (self->text != NULL) {
        g_string_append(out, self->text);
    } else {
        snprintf(digits, sizeof digits, "%" PRId64,
                 self->kind == TL_CELL_SHARE ? tl_share_of(self->number, self->whole) : self->number);
        g_string_append(out, digits);
    }
}

static void append_csv_field(const TlCell *cell, GString *out)
{
    if (cell->kind == TL_CELL_NAMES) {
        g_autofree char *names = g_strjoinv(", ", (char **)cell->names);
        tl_text_append_csv(out, names);
    } else if (cell->kind == TL_CELL_TEXT) {
        tl_text_append_csv(out, cell->text);
    } else {
        tl_cell_append_literal(cell, out);
    }
}

void tl_table_append_csv(const TlTable *self, const TlCell *cells, GString *out)
{
    for (size_t i = 0, n_written = 0; i < self->n_columns; i++) {
        const TlCell *column = &self->columns[i];
        if (column->key == NULL || column->kind == TL_CELL_TABLE ||
            (column->kind == TL_CELL_NAMES && column->title == NULL))
            continue;
        if (n_written++ > 0)
            g_string_append_c(out, ',');
        if (cells == NULL)
            g_string_append(out, column->key);
        else if (cells[i].is_known)
            append_csv_field(&cells[i], out);
    }
    g_string_append_c(out, '\n');
}

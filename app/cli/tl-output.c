#include "tl-output.h"

#include "tl-text.h"

#include <errno.h>
#include <stdio.h>

enum {
    SCHEMA = 1,
    FLUSH_SIZE = 64 << 10,
    ROWS_TO_MEASURE = 10000, /* a longer table is written in batches, and its columns may widen between them */
    WIDEST_PADDING = 48,
};

void tl_output_flush(TlOutput *self)
{
    GString *buffer = self->json.out;
    if (self->error == 0 && (fwrite(buffer->str, 1, buffer->len, stdout) != buffer->len || fflush(stdout) != 0))
        self->error = errno;
    g_string_truncate(buffer, 0);
}

static const TlCell *read_row(TlOutput *self, TlTable *table, uint64_t row)
{
    if (self->json.out->len >= FLUSH_SIZE)
        tl_output_flush(self);
    return self->error == 0 ? tl_table_get_row(table, row) : NULL;
}

/* Text */

typedef struct {
    const TlTable *table;
    size_t widths[TL_TABLE_MOST_SHOWN]; /* 0 for a column that is left out, since it is blank throughout */
    GPtrArray *labels;                  /* of the rows that are not written yet */
} Batch;

static size_t display_width(const char *text)
{
    size_t width = 0;
    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += c < 0x80 ? 1 : g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
    }
    return width;
}

/* With NULL for @labels, writes the titles. */
static void write_aligned_row(const Batch *batch, char **labels, GString *out)
{
    size_t pending = 0; /* spaces, which no line should end in */
    for (size_t i = 0; i < batch->table->n_shown; i++) {
        const TlCell *column = &batch->table->columns[batch->table->shown[i].index];
        if (batch->widths[i] == 0)
            continue;
        const char *text = labels != NULL ? labels[i] : column->title;
        size_t padding = batch->widths[i] - MIN(batch->widths[i], display_width(text));
        pending += tl_cell_is_text(column) ? 0 : padding;
        for (; text[0] != '\0' && pending > 0; pending--)
            g_string_append_c(out, ' ');
        g_string_append(out, text);
        pending += (tl_cell_is_text(column) ? padding : 0) + 2;
    }
    g_string_append_c(out, '\n');
}

static void widen_columns(Batch *batch, bool may_go_on)
{
    const TlTable *table = batch->table;
    for (size_t i = 0; i < table->n_shown; i++) {
        for (size_t j = i; j < batch->labels->len; j += table->n_shown) {
            size_t width = display_width(batch->labels->pdata[j]);
            batch->widths[i] = MAX(batch->widths[i], MIN(width, WIDEST_PADDING));
        }
        size_t title_width = display_width(table->columns[table->shown[i].index].title);
        if (batch->widths[i] > 0 || may_go_on)
            batch->widths[i] = MAX(batch->widths[i], title_width);
    }
}

static void write_text(TlOutput *self, const char *heading, TlTable *table)
{
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) label = g_string_new(NULL);
    Batch batch = { table, .labels = labels };
    bool may_go_on = true;
    tl_table_put_overhead_last(table);
    for (uint64_t first = 0; may_go_on; first += ROWS_TO_MEASURE) {
        for (uint64_t row = first; may_go_on && row < first + ROWS_TO_MEASURE; row++) {
            const TlCell *cells = read_row(self, table, row);
            may_go_on = cells != NULL;
            for (size_t i = 0; may_go_on && i < table->n_shown; i++) {
                tl_table_append_label(table, &cells[table->shown[i].index], g_string_truncate(label, 0));
                g_ptr_array_add(labels, g_strdup(label->str));
            }
        }
        widen_columns(&batch, may_go_on);
        if (first == 0 && labels->len > 0 && heading != NULL)
            g_string_append_printf(self->json.out, "\n%s\n", heading);
        if (first == 0 && labels->len > 0)
            write_aligned_row(&batch, NULL, self->json.out);
        for (size_t i = 0; i < labels->len; i += table->n_shown)
            write_aligned_row(&batch, (char **)labels->pdata + i, self->json.out);
        g_ptr_array_set_size(labels, 0);
    }
}

/* CSV and JSON */

static void write_csv(TlOutput *self, TlTable *table)
{
    tl_table_append_csv(table, NULL, self->json.out);
    const TlCell *cells;
    for (uint64_t row = 0; (cells = read_row(self, table, row)) != NULL; row++)
        tl_table_append_csv(table, cells, self->json.out);
}

static void write_json_value(TlJson *json, const TlCell *cell)
{
    if (!cell->is_known || cell->kind == TL_CELL_TEXT) {
        tl_json_add_string(json, cell->key, cell->is_known ? cell->text : NULL);
    } else if (cell->kind == TL_CELL_NAMES) {
        tl_json_open(json, cell->key, '[');
        for (const char **name = cell->names; *name != NULL; name++)
            tl_json_add_string(json, NULL, *name);
        tl_json_close(json, ']');
    } else {
        tl_cell_append_literal(cell, tl_json_begin_value(json, cell->key));
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): reports nest tables only one deep */
static void write_json(TlOutput *self, const char *key, TlTable *table)
{
    TlJson *json = &self->json;
    if (key != NULL)
        tl_json_open(json, key, '[');
    const TlCell *cells;
    for (uint64_t row = 0; (cells = read_row(self, table, row)) != NULL; row++) {
        tl_json_open(json, NULL, '{');
        for (const TlCell *cell = cells; cell < cells + table->n_columns; cell++) {
            if (cell->table != NULL)
                write_json(self, cell->key, cell->table);
            else if (cell->key != NULL && (cell->is_known || !cell->is_optional))
                write_json_value(json, cell);
        }
        tl_json_close(json, '}');
        if (key == NULL)
            tl_json_end_line(json);
    }
    if (key != NULL)
        tl_json_close(json, ']');
}

void tl_output_write_table(TlOutput *self, const char *key, const char *heading, TlTable *table)
{
    if (self->style == TL_STYLE_TEXT)
        write_text(self, heading, table);
    else if (self->style == TL_STYLE_CSV)
        write_csv(self, table);
    else
        write_json(self, key, table);
}

void tl_output_say(TlOutput *self, const char *text)
{
    if (self->style != TL_STYLE_TEXT)
        return;
    tl_text_append_printable(self->json.out, text);
    g_string_append_c(self->json.out, '\n');
}

void tl_output_say_remark(TlOutput *self, const char *remark)
{
    g_auto(GStrv) lines = g_strsplit(remark != NULL ? remark : "", "\n", -1);
    if (lines[0] != NULL)
        tl_output_say(self, "");
    for (char **line = lines; *line != NULL; line++)
        tl_output_say(self, *line);
}

void tl_output_begin_document(TlOutput *self)
{
    if (self->style != TL_STYLE_JSON)
        return;
    tl_json_open(&self->json, NULL, '{');
    tl_json_add_int(&self->json, "schema", SCHEMA);
}

void tl_output_end_document(TlOutput *self)
{
    if (self->style != TL_STYLE_JSON)
        return;
    tl_json_close(&self->json, '}');
    tl_json_end_line(&self->json);
}

#include "tl-table.h"

#include "tl-text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    FLUSH_SIZE = 64 << 10,
    ROWS_TO_MEASURE = 10000, /* a longer table is written in batches, and its columns may widen between them */
    WIDEST_PADDING = 48,
};

typedef struct {
    const char *title;
    size_t width;
    bool is_number, is_used;
} Column;

struct TlTable {
    TlOutput *output;
    const char *key, *heading;
    GArray *columns;
    GPtrArray *cells; /* for people: the rows not yet written */
    GString *row;     /* for scripts: the row in progress */
    TlJson row_json;
    size_t n_cells; /* in the row in progress */
    bool has_columns, has_header;
};

void tl_output_flush(TlOutput *self)
{
    GString *buffer = self->json.out;
    if (self->error == 0 && (fwrite(buffer->str, 1, buffer->len, stdout) != buffer->len || fflush(stdout) != 0))
        self->error = errno;
    g_string_truncate(buffer, 0);
}

TlTable *tl_table_new(TlOutput *output, const char *key, const char *heading)
{
    TlTable *self = g_new(TlTable, 1);
    *self = (TlTable){ .output = output, .key = key, .heading = heading, .row = g_string_new(NULL) };
    self->columns = g_array_new(FALSE, FALSE, sizeof(Column));
    self->cells = g_ptr_array_new_with_free_func(g_free);
    self->row_json.out = self->row;
    if (output->style == TL_STYLE_JSON && key != NULL)
        tl_json_open(&output->json, key, '[');
    return self;
}

static size_t display_width(const char *text)
{
    size_t width = 0;
    for (; *text != '\0'; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        width += c < 0x80 ? 1 : g_unichar_iszerowidth(c) ? 0 : 1 + g_unichar_iswide(c);
    }
    return width;
}

/* With NULL for @cells, writes the titles. */
static void write_aligned_row(TlTable *self, char **cells)
{
    GString *out = self->output->json.out;
    size_t pending = 0; /* spaces, which no line should end in */
    for (size_t i = 0; i < self->columns->len; i++) {
        const Column *column = &g_array_index(self->columns, Column, i);
        if (!column->is_used)
            continue;
        const char *text = cells != NULL ? cells[i] : column->title;
        size_t padding = column->width - MIN(column->width, display_width(text));
        pending += column->is_number ? padding : 0;
        for (; text[0] != '\0' && pending > 0; pending--)
            g_string_append_c(out, ' ');
        g_string_append(out, text);
        pending += (column->is_number ? 0 : padding) + 2;
    }
    g_string_append_c(out, '\n');
}

static void write_aligned(TlTable *self, bool is_last)
{
    size_t n_columns = self->columns->len;
    if (self->cells->len == 0)
        return;
    for (size_t i = 0; i < self->cells->len; i++) {
        Column *column = &g_array_index(self->columns, Column, i % n_columns);
        size_t width = display_width(self->cells->pdata[i]);
        column->width = MAX(column->width, MIN(width, WIDEST_PADDING));
        column->is_used |= width > 0 || !is_last;
    }
    if (!self->has_header && self->heading != NULL)
        g_string_append_printf(self->output->json.out, "\n%s\n", self->heading);
    if (!self->has_header)
        write_aligned_row(self, NULL);
    self->has_header = true;
    for (size_t i = 0; i < self->cells->len; i += n_columns)
        write_aligned_row(self, (char **)self->cells->pdata + i);
    g_ptr_array_set_size(self->cells, 0);
}

void tl_table_free(TlTable *self)
{
    if (self->output->style == TL_STYLE_TEXT)
        write_aligned(self, true);
    else if (self->output->style == TL_STYLE_JSON && self->key != NULL)
        tl_json_close(&self->output->json, ']');
    g_array_unref(self->columns);
    g_ptr_array_unref(self->cells);
    g_string_free(self->row, TRUE);
    g_free(self);
}

static void begin_next_row(TlTable *self)
{
    if (self->output->style == TL_STYLE_CSV && !self->has_columns) {
        for (size_t i = 0; i < self->columns->len; i++)
            g_string_append_printf(self->output->json.out, "%s%c", g_array_index(self->columns, Column, i).title,
                                   i + 1 < self->columns->len ? ',' : '\n');
    }
    self->has_columns = true;
    self->n_cells = 0;
    self->row_json.needs_comma = false;
}

void tl_table_discard_row(TlTable *self)
{
    if (self->output->style == TL_STYLE_TEXT)
        g_ptr_array_set_size(self->cells, (int)(self->cells->len - self->n_cells));
    begin_next_row(self);
    g_string_truncate(self->row, 0);
}

void tl_table_end_row(TlTable *self)
{
    TlJson *json = &self->output->json;
    begin_next_row(self);
    if (self->output->style == TL_STYLE_JSON) {
        tl_json_open(json, NULL, '{');
        g_string_append_len(json->out, self->row->str, (gssize)self->row->len);
        tl_json_close(json, '}');
        if (self->key == NULL)
            tl_json_end_line(json);
    } else if (self->output->style == TL_STYLE_CSV) {
        g_string_append_c(g_string_append(json->out, self->row->str), '\n');
    } else if (self->cells->len >= ROWS_TO_MEASURE * self->columns->len) {
        write_aligned(self, false);
    }
    g_string_truncate(self->row, 0);
    if (json->out->len >= FLUSH_SIZE)
        tl_output_flush(self->output);
}

static bool is_for_people(const TlTable *self)
{
    return self->output->style == TL_STYLE_TEXT;
}

static void add_cell(TlTable *self, const char *key, const char *title, const char *text, bool is_number)
{
    const char *name = is_for_people(self) ? title : key;
    if (name == NULL)
        return;
    if (!self->has_columns)
        g_array_append_vals(self->columns, &(Column){ name, display_width(name), is_number, false }, 1);

    if (is_for_people(self)) {
        g_ptr_array_add(self->cells, tl_text_dup_printable(text != NULL ? text : ""));
    } else if (self->output->style == TL_STYLE_JSON) {
        (is_number && text != NULL ? tl_json_add_literal : tl_json_add_string)(&self->row_json, key, text);
    } else {
        g_string_append(self->row, self->n_cells > 0 ? "," : "");
        if (text != NULL && is_number)
            g_string_append(self->row, text);
        else if (text != NULL)
            tl_text_append_csv(self->row, text);
    }
    self->n_cells++;
}

void tl_table_add_text(TlTable *self, const char *key, const char *title, const char *text)
{
    add_cell(self, key, title, text, false);
}

void tl_table_add_int_if(TlTable *self, const char *key, const char *title, bool is_known, int64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, number);
    add_cell(self, key, title, is_known ? digits : NULL, true);
}

void tl_table_add_flag(TlTable *self, const char *key, bool is_set)
{
    add_cell(self, key, NULL, is_set ? "true" : "false", true);
}

void tl_table_add_int(TlTable *self, const char *key, const char *title, int64_t number)
{
    tl_table_add_int_if(self, key, title, true, number);
}

void tl_table_add_duration(TlTable *self, const char *key, const char *title, int64_t ns)
{
    if (is_for_people(self))
        add_cell(self, key, title, ns != 0 ? tl_duration_format(ns).text : "", true);
    else
        tl_table_add_int(self, key, title, ns);
}

void tl_table_add_share(TlTable *self, const char *title, int64_t part, int64_t whole)
{
    add_cell(self, NULL, title, tl_share_format(part, whole).text, true);
}

void tl_table_add_figure(TlTable *self, const char *key, const char *title, bool is_known, int64_t number,
                         const char *text)
{
    if (is_for_people(self))
        add_cell(self, key, title, is_known ? text : NULL, true);
    else
        tl_table_add_int_if(self, key, title, is_known, number);
}

void tl_table_add_time(TlTable *self, const char *key, const char *offset_key, const char *title,
                       const TlSnapshot *snapshot, int64_t time_ns)
{
    bool is_known = time_ns != TL_TIME_MIN;
    int64_t offset_ns = time_ns - snapshot->range.start_ns;
    tl_table_add_int_if(self, key, NULL, is_known, time_ns);
    tl_table_add_int_if(self, offset_key, NULL, is_known, offset_ns);
    if (is_for_people(self)) {
        int64_t unit_ns = tl_duration_get_unit(tl_range_length(snapshot->range));
        add_cell(self, NULL, title, is_known ? tl_duration_format_in(offset_ns, unit_ns, 1).text : NULL, true);
    }
}

void tl_table_add_value(TlTable *self, const char *key, const char *title, const TlEntity *counter, int64_t value)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    tl_snapshot_describe_value(counter, value, digits);
    bool is_number = !(counter->flags & TL_ENTITY_IS_REAL) || isfinite(tl_real_unpack(value));
    add_cell(self, key, title, is_number || is_for_people(self) ? digits->str : NULL, true);
}

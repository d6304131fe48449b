#include "tl-sheet.h"

#include "tl-text.h"

#include <inttypes.h>

enum {
    WIDEST_CHARS = 36,
    SHARE_CHARS = 14,
    ROWS_TO_MEASURE = 500,
};

void tl_rows_append_cell(const TlRows *self, size_t column, const TlCell *cell, GString *out)
{
    if (cell->is_blank)
        return;
    switch (self->columns[column].kind) {
    case TL_CELL_TEXT:
    case TL_CELL_FIGURE:
        tl_text_append_printable(out, cell->text);
        break;
    case TL_CELL_NUMBER:
        g_string_append_printf(out, "%'" PRId64, cell->number);
        break;
    case TL_CELL_DURATION:
        g_string_append(out, tl_bound_format(tl_duration_format(cell->number), cell->is_bound).text);
        break;
    case TL_CELL_TIME:
        g_string_append(out, tl_duration_format_in(cell->number, self->time_unit_ns, 1).text);
        break;
    case TL_CELL_SHARE:
        g_string_append(out, tl_share_format(cell->number, cell->whole).text);
        break;
    }
}

void tl_rows_append_csv(TlRows *self, int64_t row, GString *out)
{
    static const char *const units[] = { "", "", " (ns)", " (ns)", " (%)", "" };
    const TlCell *cells = row >= 0 ? self->get(self, row) : NULL;
    for (size_t i = 0; i < self->n_columns; i++) {
        TlCellKind kind = self->columns[i].kind;
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        if (cells == NULL) {
            g_autofree char *title = g_strconcat(self->columns[i].title, units[kind], NULL);
            tl_text_append_csv(out, title);
        } else if (!cells[i].is_blank && (kind == TL_CELL_TEXT || kind == TL_CELL_FIGURE)) {
            tl_text_append_csv(out, cells[i].text);
        } else if (!cells[i].is_blank && kind == TL_CELL_SHARE) {
            g_string_append(out, g_ascii_formatd(digits, sizeof digits, "%.4f",
                                                 100.0 * (double)cells[i].number / (double)MAX(cells[i].whole, 1)));
        } else if (!cells[i].is_blank) {
            g_string_append_printf(out, "%" PRId64, cells[i].number);
        }
        g_string_append_c(out, i + 1 < self->n_columns ? ',' : '\n');
    }
}

static TlCell *get_unsorted(const TlSheet *self, size_t row)
{
    return &g_array_index(self->cells, TlCell, row * self->rows.n_columns);
}

static const TlCell *get_row(TlRows *rows, uint64_t row)
{
    const TlSheet *self = (TlSheet *)rows;
    return get_unsorted(self, self->order[row]);
}

typedef struct {
    const TlSheet *sheet;
    size_t column;
    int direction;
} Sorting;

static int compare_rows(const void *a, const void *b, void *data)
{
    const Sorting *sorting = data;
    const TlCell *first = &get_unsorted(sorting->sheet, *(const size_t *)a)[sorting->column];
    const TlCell *second = &get_unsorted(sorting->sheet, *(const size_t *)b)[sorting->column];
    if (first->is_blank || second->is_blank)
        return first->is_blank - second->is_blank;
    if (sorting->sheet->rows.columns[sorting->column].kind == TL_CELL_TEXT)
        return sorting->direction * tl_text_compare_naturally(first->text, second->text);
    return sorting->direction * ((first->number > second->number) - (first->number < second->number));
}

static void sort_rows(TlRows *rows, size_t column, bool is_falling)
{
    TlSheet *self = (TlSheet *)rows;
    if (rows->length > 0)
        g_qsort_with_data(self->order, (int)rows->length, sizeof *self->order, compare_rows,
                          &(Sorting){ self, column, is_falling ? -1 : 1 });
}

TlSheet *tl_sheet_new(const TlSnapshot *snapshot, const char *empty_text)
{
    TlSheet *self = g_new0(TlSheet, 1);
    self->rows.time_unit_ns = tl_duration_get_unit(tl_range_length(snapshot->range));
    self->rows.empty_text = empty_text;
    self->rows.get = get_row;
    self->rows.sort = sort_rows;
    self->cells = g_array_new(FALSE, FALSE, sizeof(TlCell));
    self->texts = g_string_chunk_new(1024);
    return self;
}

void tl_sheet_free(TlSheet *self)
{
    g_array_unref(self->cells);
    g_string_chunk_free(self->texts);
    g_free(self->order);
    g_free(self);
}

TlCell *tl_sheet_add(TlSheet *self, const char *title, TlCellKind kind, int64_t number)
{
    if (self->rows.length == 0) {
        g_assert(self->rows.n_columns < TL_SHEET_MAX_COLUMNS);
        self->rows.columns[self->rows.n_columns++] = (TlSheetColumn){ title, kind, 0 };
    }
    g_array_append_vals(self->cells, &(TlCell){ .text = "", .number = number }, 1);
    return &g_array_index(self->cells, TlCell, self->cells->len - 1);
}

static TlCell *set_text(TlSheet *self, TlCell *cell, const char *text)
{
    cell->is_blank = text == NULL || text[0] == '\0';
    cell->text = cell->is_blank ? "" : g_string_chunk_insert(self->texts, text);
    return cell;
}

TlCell *tl_sheet_add_text(TlSheet *self, const char *title, const char *text)
{
    return set_text(self, tl_sheet_add(self, title, TL_CELL_TEXT, 0), text);
}

TlCell *tl_sheet_add_figure(TlSheet *self, const char *title, const char *text, int64_t number)
{
    return set_text(self, tl_sheet_add(self, title, TL_CELL_FIGURE, number), text);
}

void tl_sheet_take_remark(TlSheet *self, char *text)
{
    self->remark = text != NULL ? g_string_chunk_insert(self->texts, text) : NULL;
    g_free(text);
}

TlCell *tl_sheet_add_unless_zero(TlSheet *self, const char *title, TlCellKind kind, int64_t number)
{
    TlCell *cell = tl_sheet_add(self, title, kind, number);
    cell->is_blank = number == 0;
    return cell;
}

TlCell *tl_sheet_add_share(TlSheet *self, const char *title, int64_t part, int64_t whole)
{
    TlCell *cell = tl_sheet_add(self, title, TL_CELL_SHARE, part);
    cell->whole = whole;
    return cell;
}

TlCell *tl_sheet_add_entity(TlSheet *self, const char *title, const TlSnapshot *snapshot, TlEntityId id)
{
    TlCell *cell = tl_sheet_add_text(self, title, snapshot->entities[id].name);
    cell->target = tl_item_for_entity(snapshot, id);
    return cell;
}

void tl_sheet_end_row(TlSheet *self)
{
    self->rows.length++;
}

static int measure_column(const TlSheet *self, size_t column)
{
    g_autoptr(GString) text = g_string_new(NULL);
    long width = 0;
    for (size_t row = 0, n_measured = 0; row < self->rows.length && n_measured < ROWS_TO_MEASURE; row++) {
        const TlCell *cell = &get_unsorted(self, row)[column];
        tl_rows_append_cell(&self->rows, column, cell, g_string_truncate(text, 0));
        long length = g_utf8_strlen(text->str, -1);
        width = MAX(width, length);
        n_measured += !cell->is_blank;
    }
    long title = g_utf8_strlen(self->rows.columns[column].title, -1) + 1; /* with the arrow of sorting */
    return width == 0                                         ? 0
           : self->rows.columns[column].kind == TL_CELL_SHARE ? SHARE_CHARS
                                                              : (int)MAX(MIN(width, WIDEST_CHARS), title);
}

TlSheet *tl_sheet_finish(TlSheet *self)
{
    TlRows *rows = &self->rows;
    for (size_t column = 0; column < rows->n_columns; column++) {
        int width_chars = measure_column(self, column);
        rows->columns[column].width_chars = MAX(width_chars, column == 0);
    }
    guint n_kept = 0;
    for (guint i = 0; i < self->cells->len && rows->n_columns > 0; i++)
        if (rows->columns[i % rows->n_columns].width_chars > 0)
            g_array_index(self->cells, TlCell, n_kept++) = g_array_index(self->cells, TlCell, i);
    g_array_set_size(self->cells, n_kept);
    size_t n_columns = 0;
    for (size_t column = 0; column < rows->n_columns; column++)
        if (rows->columns[column].width_chars > 0)
            rows->columns[n_columns++] = rows->columns[column];
    rows->n_columns = n_columns;
    self->order = g_new(size_t, rows->length);
    for (size_t row = 0; row < rows->length; row++)
        self->order[row] = row;
    return self;
}

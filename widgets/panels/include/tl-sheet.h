/* The content of a table: cells that know what they are, for the screen, for sorting and for CSV. */
#pragma once

#include "tl-item.h"

typedef enum {
    TL_CELL_TEXT,
    TL_CELL_NUMBER,
    TL_CELL_DURATION,
    TL_CELL_TIME,   /* an offset from the trace's start */
    TL_CELL_SHARE,  /* drawn with a bar */
    TL_CELL_FIGURE, /* a number with its unit, as `text`, in a column of mixed units */
} TlCellKind;

typedef struct {
    const char *text;
    int64_t number, whole;
    bool is_blank, is_alarming;
    bool is_bound; /* a duration is at least that */
    TlItem target; /* where it leads; a row leads where its first cell does */
} TlCell;

typedef struct {
    const char *title;
    TlCellKind kind;
    int width_chars;
} TlSheetColumn;

enum {
    TL_SHEET_MAX_COLUMNS = 18,
};

/* Rows may be made as they are asked for, so there can be any number. */
typedef struct TlRows TlRows;
struct TlRows {
    TlSheetColumn columns[TL_SHEET_MAX_COLUMNS];
    size_t n_columns;
    uint64_t length;
    int64_t time_unit_ns;
    const char *empty_text; /* what to say in place of no rows */
    /* The cells are valid until the next call. */
    const TlCell *(*get)(TlRows *self, uint64_t row);
    void (*sort)(TlRows *self, size_t column, bool is_falling); /* may be NULL */
};

void tl_rows_append_cell(const TlRows *self, size_t column, const TlCell *cell, GString *out);

/* With a @row of -1, the titles. Times are whole nanoseconds. */
void tl_rows_append_csv(TlRows *self, int64_t row, GString *out);

/* Rows that are all in memory. The first row's cells make the columns, and later ones must add the same. */
typedef struct {
    TlRows rows;
    const char *remark; /* to show beside it, or NULL */
    GArray *cells;
    GStringChunk *texts;
    size_t *order;
} TlSheet;

TlSheet *tl_sheet_new(const TlSnapshot *snapshot, const char *empty_text);
void tl_sheet_free(TlSheet *self);

/* These return the cell, which is valid until the next is added. @text may be NULL. */
TlCell *tl_sheet_add_text(TlSheet *self, const char *title, const char *text);
TlCell *tl_sheet_add(TlSheet *self, const char *title, TlCellKind kind, int64_t number);
TlCell *tl_sheet_add_unless_zero(TlSheet *self, const char *title, TlCellKind kind, int64_t number);
TlCell *tl_sheet_add_figure(TlSheet *self, const char *title, const char *text, int64_t number);
TlCell *tl_sheet_add_share(TlSheet *self, const char *title, int64_t part, int64_t whole);

/* An entity's name, which leads to it. */
TlCell *tl_sheet_add_entity(TlSheet *self, const char *title, const TlSnapshot *snapshot, TlEntityId id);

/* Takes over @text. */
void tl_sheet_take_remark(TlSheet *self, char *text);

void tl_sheet_end_row(TlSheet *self);

/* Drops the columns that are all blank, and measures the rest. */
TlSheet *tl_sheet_finish(TlSheet *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSheet, tl_sheet_free)

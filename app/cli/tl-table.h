/* A list of rows, written once by a command and shown as an aligned table, as CSV or as JSON.
 *
 * A cell has a key for scripts and a title for people; it is left out for whoever's is NULL. Every row must add the
 * same cells in the same order. */
#pragma once

#include "tl-json.h"

#include "tl-snapshot.h"

typedef enum {
    TL_STYLE_TEXT,
    TL_STYLE_CSV,
    TL_STYLE_JSON,
} TlStyle;

/* Standard output, through a buffer. */
typedef struct {
    TlStyle style;
    TlJson json; /* its `out` is the buffer for every style */
    int error;   /* the errno of a write that failed; a long list stops then */
} TlOutput;

void tl_output_flush(TlOutput *self);

typedef struct TlTable TlTable;

/* In JSON the rows are an array under @key, or with NULL one object a line. People see @heading, unless it is NULL
 * or there are no rows. */
TlTable *tl_table_new(TlOutput *output, const char *key, const char *heading);

/* Writes what is left. */
void tl_table_free(TlTable *self);

/* Makes the row in progress give only the CSV's header, which an empty list needs too. */
void tl_table_discard_row(TlTable *self);
void tl_table_end_row(TlTable *self);

/* @text may be NULL. */
void tl_table_add_text(TlTable *self, const char *key, const char *title, const char *text);
void tl_table_add_int(TlTable *self, const char *key, const char *title, int64_t number);

/* Null for scripts and blank for people, unless @is_known. */
void tl_table_add_int_if(TlTable *self, const char *key, const char *title, bool is_known, int64_t number);

/* Only for scripts. */
void tl_table_add_flag(TlTable *self, const char *key, bool is_set);

/* People see a unit, and nothing for 0. A column of nothing is left out of a table that fits one screenful or so. */
void tl_table_add_duration(TlTable *self, const char *key, const char *title, int64_t ns);

/* Only for people: @part as a percentage of @whole. */
void tl_table_add_share(TlTable *self, const char *title, int64_t part, int64_t whole);

/* A number that people read as @text. Null for scripts and blank for people, unless @is_known. */
void tl_table_add_figure(TlTable *self, const char *key, const char *title, bool is_known, int64_t number,
                         const char *text);

/* Scripts get the time under @key and its offset from the trace's start under @offset_key; people, the offset.
 * TL_TIME_MIN stands for none. */
void tl_table_add_time(TlTable *self, const char *key, const char *offset_key, const char *title,
                       const TlSnapshot *snapshot, int64_t time_ns);

void tl_table_add_value(TlTable *self, const char *key, const char *title, const TlEntity *counter, int64_t value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlTable, tl_table_free)

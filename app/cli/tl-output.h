/* Standard output, through a buffer: tables as aligned text, as CSV or as JSON. */
#pragma once

#include "tl-json.h"

#include "tl-table.h"

typedef enum {
    TL_STYLE_TEXT,
    TL_STYLE_CSV,
    TL_STYLE_JSON,
} TlStyle;

typedef struct {
    TlStyle style;
    TlJson json; /* its `out` is the buffer for every style */
    int error;   /* the errno of a write that failed; a long list stops then */
} TlOutput;

void tl_output_flush(TlOutput *self);

/* Writes the rows of @table. In JSON they are an array under @key, or with NULL one object a line. People see @heading,
 * unless it is NULL or there are no rows. */
void tl_output_write_table(TlOutput *self, const char *key, const char *heading, TlTable *table);

/* A line for people. Other styles have no place for one. */
void tl_output_say(TlOutput *self, const char *text);

/* The same for a table's remark, after a blank line. @remark may be NULL, or have several lines. */
void tl_output_say_remark(TlOutput *self, const char *remark);

/* Opens the JSON document, with its schema number; or closes it. For other styles these do nothing. */
void tl_output_begin_document(TlOutput *self);
void tl_output_end_document(TlOutput *self);

/* Writes JSON as it goes, so that a list of any length needs no tree in memory. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Each call takes the key of its value, or NULL inside an array and at the top. */
typedef struct {
    GString *out;
    bool needs_comma;
} TlJson;

/* @bracket is '{' or '[' to open, and '}' or ']' to close. */
void tl_json_open(TlJson *self, const char *key, char bracket);
void tl_json_close(TlJson *self, char bracket);

/* Ends a document with a newline. Another may follow. */
void tl_json_end_line(TlJson *self);

/* @text is valid UTF-8, or NULL for null. */
void tl_json_add_string(TlJson *self, const char *key, const char *text);
void tl_json_add_int(TlJson *self, const char *key, int64_t number);

/* Returns the buffer, to which the caller appends one value. */
GString *tl_json_begin_value(TlJson *self, const char *key);

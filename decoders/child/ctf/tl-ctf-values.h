/* The value of a field, as a number or as text. */
#pragma once

#include <babeltrace2/babeltrace.h>
#include <glib.h>
#include <stdbool.h>

/* Whether it is an integer or an enumeration. */
static inline bool tl_ctf_class_is_integer(const bt_field_class *class)
{
    return bt_field_class_type_is(bt_field_class_get_type(class), BT_FIELD_CLASS_TYPE_INTEGER);
}

/* The library reuses fields, and 2.0.4 empties a string by its length alone: the earlier text is still there. */
static inline const char *tl_ctf_value_get_string(const bt_field *field)
{
    return bt_field_string_get_length(field) > 0 ? bt_field_string_get_value(field) : "";
}

/* An integer’s own bits, without those that extend its sign. */
uint64_t tl_ctf_class_get_mask(const bt_field_class *class);

/* For an integer of either sign, a boolean, an array of bits, or a real, which is given as by tl_real_pack(). */
uint64_t tl_ctf_value_get_number(const bt_field *field);

/* 0 unless the field is an integer. A number that is too large stays too large. */
uint32_t tl_ctf_value_get_cpu(const bt_field *field);

/* Appends any field, such as `[{fd=3, events=0x1}, {fd=4, events=0x5}]`. Beyond @max_size bytes it ends in “…”. */
void tl_ctf_value_append(GString *out, const bt_field *field, size_t max_size);

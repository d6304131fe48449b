#include "tl-ctf-values.h"

#include "tl-ctf-frames.h"
#include "tl-event.h"
#include "tl-text.h"

#define ELLIPSIS "…"

typedef struct {
    GString *out;
    size_t end; /* once the text is longer than this, there is no need to go on */
} Printer;

uint64_t tl_ctf_class_get_mask(const bt_field_class *class)
{
    uint64_t n_bits = bt_field_class_integer_get_field_value_range(class);
    return n_bits < 64 ? ((uint64_t)1 << n_bits) - 1 : UINT64_MAX;
}

uint64_t tl_ctf_value_get_number(const bt_field *field)
{
    bt_field_class_type type = bt_field_get_class_type(field);
    if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
        return bt_field_integer_signed_get_value(field);
    if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
        return bt_field_integer_unsigned_get_value(field);
    if (type == BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL)
        return tl_real_pack(bt_field_real_single_precision_get_value(field));
    if (type == BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL)
        return tl_real_pack(bt_field_real_double_precision_get_value(field));
    if (type == BT_FIELD_CLASS_TYPE_BOOL)
        return bt_field_bool_get_value(field) != BT_FALSE;
    return type == BT_FIELD_CLASS_TYPE_BIT_ARRAY ? bt_field_bit_array_get_value_as_integer(field) : 0;
}

uint32_t tl_ctf_value_get_cpu(const bt_field *field)
{
    uint64_t number = tl_ctf_class_is_integer(bt_field_borrow_class_const(field)) ? tl_ctf_value_get_number(field) : 0;
    return MIN(number, TL_CTF_NO_CPU - 1);
}

static bool is_full(const Printer *self)
{
    return self->out->len > self->end;
}

static void print_text(const Printer *self, const char *text)
{
    if (!is_full(self))
        g_string_append_len(self->out, text, (gssize)strnlen(text, self->end + 1 - self->out->len));
}

/* printf() would take longer than decoding the event does. */
static void print_digits(const Printer *self, const char *prefix, uint64_t number, unsigned base)
{
    char digits[64 + 1];
    char *first = digits + sizeof digits - 1;
    *first = '\0';
    do {
        *--first = "0123456789abcdef"[number % base];
        number /= base;
    } while (number > 0);
    print_text(self, prefix);
    print_text(self, first);
}

static void print_integer(const Printer *self, const bt_field *field, bool is_signed)
{
    const bt_field_class *class = bt_field_borrow_class_const(field);
    uint64_t number = tl_ctf_value_get_number(field);
    bt_field_class_integer_preferred_display_base base = bt_field_class_integer_get_preferred_display_base(class);
    if (base == BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL)
        print_digits(self, "0x", number & tl_ctf_class_get_mask(class), 16);
    else if (base == BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_OCTAL)
        print_digits(self, number != 0 ? "0" : "", number & tl_ctf_class_get_mask(class), 8);
    else if (base == BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_BINARY)
        print_digits(self, "0b", number & tl_ctf_class_get_mask(class), 2);
    else if (is_signed && (int64_t)number < 0)
        print_digits(self, "-", -number, 10);
    else
        print_digits(self, "", number, 10);
}

static void print_enumeration(const Printer *self, const bt_field *field, bool is_signed)
{
    bt_field_class_enumeration_mapping_label_array labels = NULL;
    uint64_t n_labels = 0;
    if (is_signed)
        bt_field_enumeration_signed_get_mapping_labels(field, &labels, &n_labels);
    else
        bt_field_enumeration_unsigned_get_mapping_labels(field, &labels, &n_labels);
    for (uint64_t i = 0; i < n_labels; i++) {
        print_text(self, labels[i]);
        print_text(self, i + 1 < n_labels ? "|" : " (");
    }
    print_integer(self, field, is_signed);
    print_text(self, n_labels > 0 ? ")" : "");
}

static void print_field(const Printer *self, const bt_field *field, bool is_inner);

static void print_structure(const Printer *self, const bt_field *field)
{
    const bt_field_class *class = bt_field_borrow_class_const(field);
    print_text(self, "{");
    for (uint64_t i = 0, n = bt_field_class_structure_get_member_count(class); i < n && !is_full(self); i++) {
        print_text(self, i > 0 ? ", " : "");
        print_text(self, bt_field_class_structure_member_get_name(
                             bt_field_class_structure_borrow_member_by_index_const(class, i)));
        print_text(self, "=");
        print_field(self, bt_field_structure_borrow_member_field_by_index_const(field, i), true);
    }
    print_text(self, "}");
}

static void print_array(const Printer *self, const bt_field *field)
{
    print_text(self, "[");
    for (uint64_t i = 0, n = bt_field_array_get_length(field); i < n && !is_full(self); i++) {
        print_text(self, i > 0 ? ", " : "");
        print_field(self, bt_field_array_borrow_element_field_by_index_const(field, i), true);
    }
    print_text(self, "]");
}

static void print_string(const Printer *self, const bt_field *field, const char *quote)
{
    print_text(self, quote);
    print_text(self, tl_ctf_value_get_string(field));
    print_text(self, quote);
}

static void print_other(const Printer *self, const bt_field *field, bt_field_class_type type)
{
    if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_REAL))
        tl_text_append_real(self->out, tl_real_unpack((int64_t)tl_ctf_value_get_number(field)));
    else if (type == BT_FIELD_CLASS_TYPE_BOOL)
        print_text(self, tl_ctf_value_get_number(field) != 0 ? "true" : "false");
    else if (type == BT_FIELD_CLASS_TYPE_BIT_ARRAY)
        print_digits(self, "0x", tl_ctf_value_get_number(field), 16);
#ifdef TL_HAVE_CTF_2
    else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_BLOB))
        for (uint64_t i = 0; i < bt_field_blob_get_length(field) && !is_full(self); i++)
            g_string_append_printf(self->out, "%02x", bt_field_blob_get_data_const(field)[i]);
#endif
}

static void print_field(const Printer *self, const bt_field *field, bool is_inner)
{
    if (field == NULL) { /* an option that is not taken */
        print_text(self, "none");
        return;
    }
    bt_field_class_type type = bt_field_get_class_type(field);
    bool is_signed = bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER);
    if (type == BT_FIELD_CLASS_TYPE_STRING)
        print_string(self, field, is_inner ? "\"" : "");
    else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ENUMERATION))
        print_enumeration(self, field, is_signed);
    else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_INTEGER))
        print_integer(self, field, is_signed);
    else if (type == BT_FIELD_CLASS_TYPE_STRUCTURE)
        print_structure(self, field);
    else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY))
        print_array(self, field);
    else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_VARIANT))
        print_field(self, bt_field_variant_borrow_selected_option_field_const(field), is_inner);
    else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_OPTION))
        print_field(self, bt_field_option_borrow_field_const(field), is_inner);
    else
        print_other(self, field, type);
}

void tl_ctf_value_append(GString *out, const bt_field *field, size_t max_size)
{
    size_t start = out->len;
    Printer printer = { out, start + max_size };
    print_field(&printer, field, false);
    if (!is_full(&printer))
        return;
    size_t end = printer.end - MIN(max_size, strlen(ELLIPSIS));
    while (end > start && (out->str[end] & 0xc0) == 0x80) /* not within a character */
        end--;
    g_string_append(g_string_truncate(out, end), ELLIPSIS);
}

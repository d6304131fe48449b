#include "tl-btf-damage.h"

#include "tl-btf-fields.h"
#include "tl-btf-words.h"

enum {
    MOST_FIELDS = 4 * TL_BTF_N_FIELDS,
    TYPE_TO_EVENT = TL_BTF_FIELD_EVENT - TL_BTF_FIELD_TYPE,
};

/* A console sends bell, backspace and colour codes, but no other control characters. */
static bool is_noise(const TlLine *line)
{
    for (size_t i = 0; i < line->text.size; i++) {
        char c = line->text.data[i];
        if (g_ascii_iscntrl(c) && c != '\t' && c != '\a' && c != '\b' && c != '\033')
            return true;
    }
    return line->is_converted || g_strstr_len(line->text.data, (gssize)line->text.size, "\xef\xbf\xbd") != NULL;
}

static bool is_number(TlSlice field)
{
    return tl_btf_time_parse(&(TlBtfTime){ 0 }, field) == TL_BTF_TIME_EXACT;
}

/* Other output may have broken into the time, as in "12Battery low". */
static bool begins_with_time(TlSlice field)
{
    TlSlice rest = field;
    return is_number(field) || (tl_slice_take_digits(&rest).size > 0 && rest.size > 0 && g_ascii_isalpha(rest.data[0]));
}

/* libBtf writes such lines. They are whole, and a core's own events change nothing. */
static bool is_of_unnamed_core(const TlSlice *fields, size_t n_fields)
{
    return n_fields > TL_BTF_FIELD_EVENT && n_fields <= TL_BTF_N_FIELDS && is_number(fields[TL_BTF_FIELD_TIME]) &&
           tl_slice_is_in_any_case(fields[TL_BTF_FIELD_TYPE], "C") && fields[TL_BTF_FIELD_TARGET].size == 0 &&
           tl_btf_verb_find(fields[TL_BTF_FIELD_EVENT]) == TL_BTF_VERB_MARK;
}

bool tl_btf_may_have_been_event(const TlLine *line, char separator, char *scratch)
{
    TlSlice fields[MOST_FIELDS];
    size_t n_fields = tl_btf_split_any(line->text, separator, scratch, fields, MOST_FIELDS);
    if (is_of_unnamed_core(fields, n_fields))
        return false;
    if (is_noise(line) || begins_with_time(fields[0]) || (n_fields == 1 && tl_btf_verb_ends_with(fields[0])))
        return true;
    for (size_t i = 1; i < n_fields; i++) {
        TlBtfVerb verb = tl_btf_verb_find(fields[i]);
        bool follows_instance = fields[i - 1].size == 0 || is_number(fields[i - 1]);
        if ((verb != TL_BTF_VERB_UNKNOWN && (n_fields > 2 || verb != TL_BTF_VERB_MARK)) ||
            (follows_instance && tl_btf_type_find(fields[i]) != NULL))
            return true;
    }
    return false;
}

bool tl_btf_holds_second_event(TlSlice line, char separator, char *scratch)
{
    TlSlice fields[MOST_FIELDS];
    size_t n_fields = tl_btf_split_any(line, separator, scratch, fields, MOST_FIELDS);
    for (size_t i = TL_BTF_FIELD_NOTE; i < n_fields; i++)
        if (tl_btf_type_find(fields[i - TYPE_TO_EVENT]) != NULL && tl_btf_verb_find(fields[i]) != TL_BTF_VERB_UNKNOWN)
            return true;
    return false;
}

#include "tl-btf-fields.h"

typedef struct {
    const char *next, *end;
    char separator;
    char *scratch;
} Splitter;

static inline const char *skip_blanks(const Splitter *self, const char *from)
{
    while (from < self->end && tl_is_blank(*from) && *from != self->separator)
        from++;
    return from;
}

/* Reads the field that opens with the quote at `next`. Returns false, and stays, unless it is wholly in quotes. */
static bool take_quoted(Splitter *self, TlSlice *field)
{
    size_t size = 0;
    for (const char *in = self->next + 1; in < self->end; in++) {
        if (*in == '"' && (++in == self->end || *in != '"')) {
            in = skip_blanks(self, in);
            if (in < self->end && *in != self->separator)
                return false;
            *field = (TlSlice){ self->scratch, size };
            self->scratch += size;
            self->next = in;
            return true;
        }
        self->scratch[size++] = *in;
    }
    return false;
}

/* Stops at the separator after the field, or at the end. */
static inline TlSlice take_field(Splitter *self)
{
    TlSlice field;
    const char *start = self->next = skip_blanks(self, self->next);
    if (start < self->end && *start == '"' && take_quoted(self, &field))
        return field;

    const char *separator = memchr(start, self->separator, self->end - start);
    const char *stop = self->next = separator != NULL ? separator : self->end;
    while (stop > start && tl_is_blank(stop[-1]))
        stop--;
    return (TlSlice){ start, stop - start };
}

static TlSlice take_note(Splitter *self)
{
    while (self->end > self->next && (self->end[-1] == self->separator || tl_is_blank(self->end[-1])))
        self->end--;
    TlSlice all = tl_slice_trim((TlSlice){ self->next, self->end - self->next });
    TlSlice first = take_field(self);
    return self->next == self->end ? first : all;
}

/* Takes the fields before the note, and stops at the separator after them or at the end. */
static bool take_fields(Splitter *self, TlSlice *texts)
{
    for (TlBtfField field = TL_BTF_FIELD_TIME; field < TL_BTF_FIELD_EVENT; field++) {
        texts[field] = take_field(self);
        if (self->next == self->end)
            return false;
        self->next++;
    }
    texts[TL_BTF_FIELD_EVENT] = take_field(self);
    return true;
}

static inline TlBtfTimeForm split_at(TlBtfFields *self, TlSlice line, char separator, char *scratch)
{
    Splitter splitter = { line.data, line.data + line.size, separator, scratch };
    TlSlice *texts = self->texts;
    if (!take_fields(&splitter, texts) || texts[TL_BTF_FIELD_TYPE].size == 0 || texts[TL_BTF_FIELD_TARGET].size == 0 ||
        texts[TL_BTF_FIELD_EVENT].size == 0)
        return TL_BTF_TIME_NONE;

    self->separator = separator;
    self->has_note = splitter.next < splitter.end;
    splitter.next += self->has_note;
    texts[TL_BTF_FIELD_NOTE] = splitter.next < splitter.end ? take_note(&splitter) : tl_slice("");
    return tl_btf_time_parse(&self->time, texts[TL_BTF_FIELD_TIME]);
}

TlBtfTimeForm tl_btf_fields_split(TlBtfFields *self, TlSlice line, char separator, char *scratch)
{
    const char only[] = { separator, '\0' };
    TlBtfTimeForm form = TL_BTF_TIME_NONE;
    self->time.has_comma = false;
    for (const char *tried = separator != '\0' ? only : TL_BTF_SEPARATORS; *tried != '\0' && form == TL_BTF_TIME_NONE;
         tried++)
        form = split_at(self, line, *tried, scratch);
    return form;
}

size_t tl_btf_split_any(TlSlice line, char separator, char *scratch, TlSlice *fields, size_t most)
{
    Splitter splitter = { line.data, line.data + line.size, separator, scratch };
    for (size_t n_fields = 0;; splitter.next++) {
        fields[n_fields++] = take_field(&splitter);
        if (splitter.next == splitter.end || n_fields == most)
            return n_fields;
    }
}

/* A spreadsheet fills every row up with separators. */
static bool is_row_padding(char c)
{
    return c == ',' || c == ';' || tl_is_blank(c);
}

bool tl_btf_meta_split(TlBtfMeta *self, TlSlice line)
{
    if (tl_slice_skip(&line, "\"#")) {
        const char *quote = memchr(line.data, '"', line.size);
        if (quote != NULL)
            line.size = quote - line.data;
    } else if (!tl_slice_skip(&line, "#")) {
        return false;
    }
    while (line.size > 0 && is_row_padding(line.data[line.size - 1]))
        line.size--;
    self->key = tl_slice_take_word(&line);
    self->value = line;
    return true;
}

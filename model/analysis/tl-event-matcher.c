/* A description is a row of pieces, and nearly all of those are names that come again and again. What a name does to
 * the needle's state is worked out once and then looked up, so a match may span any number of fields, and only numbers
 * and an event's own text are read letter by letter. */
#include "tl-event-matcher.h"

#include "tl-api-calls.h"
#include "tl-field-reader.h"
#include "tl-needle.h"
#include "tl-text.h"

enum {
    MEMO_BITS = 14,
    MOST_DIGITS = 20,
};

/* How a name is shown. */
typedef enum {
    BARE,
    FIRST_FIELD, /* before its value */
    LATER_FIELD, /* the same, after another field */
    N_SETTINGS,
} Setting;

typedef struct {
    const char *name; /* the snapshot keeps it, so its address stands for its letters */
    uint32_t before;  /* the state and the setting */
    uint32_t after;
} Passage;

struct TlEventMatcher {
    TlSnapshot *snapshot;
    TlNeedle needle;
    bool has_bracket;
    bool may_begin_in[TL_FIELD_REAL + 1]; /* a number of that format */
    GString *scratch;
    Passage memo[1 << MEMO_BITS]; /* a passage takes the place of any other with its hash */
};

/* A number is followed by the separator, or by nothing. */
static bool may_begin_among(const TlNeedle *needle, const char *alphabet)
{
    const gunichar *letter = needle->letters;
    while (*letter != 0 && *letter < 0x80 && strchr(alphabet, (int)*letter) != NULL)
        letter++;
    return letter > needle->letters && (*letter == 0 || *letter == (gunichar)TL_FIELD_SEPARATOR[0]);
}

TlEventMatcher *tl_event_matcher_new(const TlSnapshot *snapshot, const char *text)
{
    static const char *const alphabets[] = {
        [TL_FIELD_UNSIGNED] = "0123456789",
        [TL_FIELD_SIGNED] = "0123456789-",
        [TL_FIELD_HEX] = "0123456789abcdefx",
        [TL_FIELD_REAL] = "0123456789-+.einfa", /* with "inf" and "nan" */
    };
    TlEventMatcher *self = g_new0(TlEventMatcher, 1);
    G_STATIC_ASSERT(G_N_ELEMENTS(alphabets) == G_N_ELEMENTS(self->may_begin_in));
    self->snapshot = tl_snapshot_ref((TlSnapshot *)snapshot);
    tl_needle_init(&self->needle, text);
    self->has_bracket = strpbrk(text, "()") != NULL;
    for (size_t format = 0; format < G_N_ELEMENTS(alphabets); format++)
        self->may_begin_in[format] = may_begin_among(&self->needle, alphabets[format]);
    self->scratch = g_string_new(NULL);
    return self;
}

void tl_event_matcher_free(TlEventMatcher *self)
{
    tl_snapshot_unref(self->snapshot);
    tl_needle_clear(&self->needle);
    g_string_free(self->scratch, TRUE);
    g_free(self);
}

bool tl_event_matcher_is_for(const TlEventMatcher *self, const TlSnapshot *snapshot)
{
    return self->snapshot == snapshot;
}

G_GNUC_NO_INLINE static uint32_t spell_name(const TlNeedle *needle, uint32_t state, const char *name, Setting setting)
{
    if (setting == LATER_FIELD)
        state = tl_needle_pass_text(needle, state, TL_FIELD_SEPARATOR);
    state = tl_needle_pass_text(needle, state, name);
    return setting != BARE && name[0] != '\0' ? tl_needle_pass_text(needle, state, TL_FIELD_EQUALS) : state;
}

static inline uint32_t pass_name(TlEventMatcher *self, uint32_t state, const char *name, Setting setting)
{
    uint32_t before = state * N_SETTINGS + setting;
    uint64_t hash = ((uintptr_t)name + ((uint64_t)before << 32)) * UINT64_C(0x9e3779b97f4a7c15);
    Passage *passage = &self->memo[hash >> (64 - MEMO_BITS)];
    if (G_UNLIKELY(passage->name != name || passage->before != before))
        *passage = (Passage){ name, before, spell_name(&self->needle, state, name, setting) };
    return passage->after;
}

static inline uint32_t pass_digits(const TlNeedle *needle, uint32_t state, uint64_t number, unsigned base)
{
    unsigned char digits[MOST_DIGITS];
    size_t n_digits = 0;
    do
        digits[n_digits++] = "0123456789abcdef"[number % base];
    while ((number /= base) != 0);
    while (n_digits > 0)
        state = tl_needle_pass_letter(needle, state, digits[--n_digits]);
    return state;
}

static uint32_t pass_number(TlEventMatcher *self, uint32_t state, TlFieldFormat format, uint64_t number)
{
    const TlNeedle *needle = &self->needle;
    if (format == TL_FIELD_HEX)
        return pass_digits(needle, pass_name(self, state, "0x", BARE), number, 16);
    if (format == TL_FIELD_REAL) {
        tl_text_append_real(g_string_truncate(self->scratch, 0), tl_real_unpack((int64_t)number));
        return tl_needle_pass_text(needle, state, self->scratch->str);
    }
    bool is_negative = format == TL_FIELD_SIGNED && (int64_t)number < 0;
    return pass_digits(needle, is_negative ? tl_needle_pass_letter(needle, state, '-') : state,
                       is_negative ? -number : number, 10);
}

static inline uint32_t pass_value(TlEventMatcher *self, uint32_t state, const TlShownField *field)
{
    if (field->word != NULL)
        return pass_name(self, state, field->word, BARE);
    if (field->format == TL_FIELD_TEXT)
        return tl_needle_pass_bytes(&self->needle, state, field->bytes, field->size, self->scratch);
    return state > 0 || self->may_begin_in[field->format] ? pass_number(self, state, field->format, field->number) : 0;
}

static inline bool is_blank(const TlShownField *field)
{
    return field->name[0] == '\0' &&
           (field->word != NULL ? field->word[0] == '\0' : field->format == TL_FIELD_TEXT && field->size == 0);
}

static inline bool is_in_description(TlEventMatcher *self, const TlEventType *type, const TlEvent *event)
{
    if (event->kind == TL_EVENT_MESSAGE)
        return tl_needle_pass_bytes(&self->needle, 0, event->text, event->text_size, self->scratch) ==
               self->needle.length;
    TlFieldReader reader = tl_field_reader_make(self->snapshot, type, event);
    Setting setting = FIRST_FIELD;
    uint32_t state = 0;
    for (TlShownField field; tl_field_reader_next(&reader, &field);) {
        state = pass_value(self, pass_name(self, state, field.name, setting), &field);
        if (!is_blank(&field))
            setting = LATER_FIELD;
    }
    return state == self->needle.length;
}

static inline bool is_in_name(TlEventMatcher *self, const char *name)
{
    return pass_name(self, 0, name, BARE) == self->needle.length;
}

/* Only a text with a bracket can span the call's name and its object. */
static bool is_in_call(TlEventMatcher *self, const TlEvent *event)
{
    uint32_t state = pass_name(self, 0, tl_api_call_get_name(self->snapshot, event), BARE);
    const char *object = self->has_bracket ? tl_api_call_get_object_name(self->snapshot, event) : NULL;
    if (object != NULL) {
        state = pass_name(self, tl_needle_pass_letter(&self->needle, state, '('), object, BARE);
        state = tl_needle_pass_letter(&self->needle, state, ')');
    }
    return state == self->needle.length;
}

static bool is_call(const TlSnapshot *snapshot, const TlEventType *type, const TlEvent *event)
{
    return type->call.name != NULL ||
           (type->call.name_for_locks != NULL && tl_api_call_get_name(snapshot, event) != NULL);
}

bool tl_event_matcher_test(TlEventMatcher *self, const TlEvent *event)
{
    const TlSnapshot *snapshot = self->snapshot;
    const TlEventType *type = tl_column_get(&snapshot->event_types, TlEventType, event->type);
    return is_in_name(self, type->name) || is_in_name(self, snapshot->entities[event->task].name) ||
           is_in_name(self, snapshot->entities[event->object].name) ||
           (is_call(snapshot, type, event) && is_in_call(self, event)) || is_in_description(self, type, event);
}

#include "tl-btf-header.h"

#include "tl-text.h"

#include <glib/gi18n.h>

enum {
    MAX_QUOTED_SIZE = 40,
};

typedef struct {
    const char *key;
    const char *property, *label; /* where its value is shown */
    const char *warning;          /* if its value is "true" */
    TlBtfTable opens, maps;
    bool omits; /* the warning means that events may be missing anywhere */
} Key;

static const Key keys[] = {
    { "timeScale" },
    { "version", "version", N_("BTF version") },
    { "creator", "producer", N_("Producer") },
    { "creationDate", "created", N_("Created") },
    { "inputFile", "input-file", N_("Input file") },
    { "typeMapping", .maps = TL_BTF_TABLE_TYPES },
    { "entityMapping", .maps = TL_BTF_TABLE_ENTITIES },
    { "typeTable", .opens = TL_BTF_TABLE_TYPES },
    { "entityType", .opens = TL_BTF_TABLE_TYPES },
    { "entityTable", .opens = TL_BTF_TABLE_ENTITIES },
    { "ringOverflow", .warning = N_("The recorder’s buffer overflowed, so the oldest events are missing. Give it a "
                                    "larger buffer to keep them.") },
    { "truncated", .warning = N_("The recorder says that its dump is incomplete, so events are missing."),
      .omits = true },
    { "taskTableOverflow", .warning = N_("The recorder’s table of tasks overflowed, so some tasks have no names. Give "
                                         "it a larger table to keep them.") },
};
G_STATIC_ASSERT(G_N_ELEMENTS(keys) <= 32);

int tl_btf_header_find_key(TlSlice key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (tl_slice_is_in_any_case(key, keys[i].key))
            return (int)i;
    return -1;
}

const TlBtfScale *tl_btf_scale_get_given(const TlOptions *options)
{
    const char *word = tl_options_get(options, "time-scale");
    return word != NULL ? tl_btf_scale_find(tl_slice(word)) : NULL;
}

static void use_scale(TlBtfHeader *self, const TlBtfScale *scale)
{
    self->clock.exponent = scale->exponent;
    tl_builder_set_property(self->builder, "clock", _("Clock"), _(scale->title));
}

void tl_btf_header_init(TlBtfHeader *self, TlDecoding *decoding, TlBtfNames *names)
{
    *self = (TlBtfHeader){ decoding, decoding->builder, names };
    self->given_scale = tl_btf_scale_get_given(decoding->options);
    tl_builder_set_property(self->builder, "producer", _("Producer"), _("Not named in the file"));
    tl_builder_set_property(self->builder, "clock", _("Clock"), _("Nanoseconds, since the file names no time scale"));
    if (self->given_scale != NULL)
        use_scale(self, self->given_scale);
}

static bool set_scale(TlBtfHeader *self, TlSlice value, TlPlace place, GError **error)
{
    const TlBtfScale *scale = tl_btf_scale_find(value);
    self->has_scale |= scale != NULL;
    if (self->given_scale != NULL) {
        if (scale != NULL && scale->exponent != self->given_scale->exponent)
            tl_builder_warn(self->builder, place,
                            _("The time scale that was given is used, but the file names another."));
        return true;
    }
    if (scale == NULL) {
        g_autofree char *valid = g_utf8_make_valid(value.data, MIN(value.size, MAX_QUOTED_SIZE));
        g_autofree char *quoted = tl_text_dup_printable(valid);
        self->decoding->needed_option = "time-scale";
        return tl_refuse(error, TL_DECODE_ERROR_NEEDS_OPTION,
                         _("The time scale “%s” is not one of BTF’s: ps, ns, us, ms or s. Give the unit with "
                           "--time-scale, or change the line that begins “#timeScale”."),
                         quoted);
    }
    use_scale(self, scale);
    return true;
}

static void map(TlBtfHeader *self, TlBtfTable table, TlSlice id, TlSlice name)
{
    if (table == TL_BTF_TABLE_NONE || id.size == 0 || name.size == 0)
        return;
    TlBtfName *number = tl_btf_names_get(self->names, id);
    *(table == TL_BTF_TABLE_TYPES ? &number->mapped_type : &number->mapped_entity) =
        tl_btf_names_get(self->names, name);
}

static void apply_key(TlBtfHeader *self, const Key *key, TlSlice value, TlPlace place)
{
    self->open_table = key->opens;
    if (key->property != NULL && value.size > 0)
        tl_builder_set_property(self->builder, key->property, _(key->label),
                                tl_btf_names_get(self->names, value)->text.data);
    bool warns = key->warning != NULL && tl_slice_is_in_any_case(value, "true");
    if (warns && key->omits)
        tl_builder_doubt(self->builder, TL_DOUBT_OMISSION, place, _(key->warning));
    else if (warns)
        tl_builder_warn(self->builder, place, _(key->warning));
    TlSlice id = tl_slice_take_word(&value);
    map(self, key->maps, id, value);
}

/* RTFParallella has no mark of its own. APP4MC's editor also writes version 1.0 and tables, but spells them otherwise.
 */
static void note_dialect(TlBtfHeader *self, const TlBtfMeta *meta)
{
    if (tl_slice_is_in_any_case(meta->key, "creator"))
        self->is_from_freertos =
            tl_slice_is(meta->value, "FreeRTOS trace logger") || tl_slice_is(meta->value, "synthetic_trace_gen");
    if (tl_slice_is_in_any_case(meta->key, "version"))
        self->is_version_1 = tl_slice_is(meta->value, "1.0");
    self->has_parallella_date |= tl_slice_is(meta->key, "creationdate");
    self->has_parallella_table |= tl_slice_is(meta->key, "entityTable");
}

/* "# timeScale us" is a comment and "#time scale us" an unknown key, but either was meant for a time scale. */
static bool is_stray_scale(const TlBtfMeta *meta)
{
    TlSlice rest = meta->value;
    TlSlice word = meta->key.size > 0 ? meta->key : tl_slice_take_word(&rest);
    return tl_slice_is_in_any_case(word, "timeScale") ||
           (tl_slice_is_in_any_case(word, "time") && tl_slice_is_in_any_case(tl_slice_take_word(&rest), "scale"));
}

static void doubt_scale(const TlBtfHeader *self, TlPlace place, const char *message)
{
    const TlBtfScale *given = self->given_scale;
    if (given == NULL)
        tl_builder_doubt(self->builder, TL_DOUBT_SCALE, place, message);
    tl_builder_offer(self->builder, "time-scale",
                     given != NULL
                         ? _("The file does not say what unit its times are in; they are read in the one given.")
                         : _("The file does not say what unit its times are in, so they may be far off."),
                     given != NULL ? given->word : "ns");
}

static void doubt_ignored_scale(const TlBtfHeader *self, TlPlace place)
{
    doubt_scale(self, place,
                _("A time scale was ignored, so the times may be wrong. Write it as in “#timeScale us”, or give "
                  "--time-scale."));
}

void tl_btf_header_doubt_scale(const TlBtfHeader *self, TlPlace place)
{
    if (self->has_scale)
        return;
    if (self->has_stray_scale)
        doubt_ignored_scale(self, self->stray_place);
    else if (self->decoding->is_capture)
        doubt_scale(self, place,
                    _("The capture began without a time scale, so its times are taken as nanoseconds and may be wrong. "
                      "Record from before the board prints its “#timeScale” line, or give --time-scale."));
    else
        doubt_scale(self, TL_NOWHERE,
                    _("The file names no time scale, so its times are taken as nanoseconds and may be wrong. Give the "
                      "unit with --time-scale."));
}

bool tl_btf_header_read(TlBtfHeader *self, const TlBtfMeta *meta, TlPlace place, GError **error)
{
    if (is_stray_scale(meta)) {
        self->has_stray_scale = true;
        self->stray_place = place;
    }
    TlSlice key = meta->key;
    if (key.size == 0)
        return true;
    if (tl_slice_skip(&key, "-")) {
        map(self, self->open_table, key, meta->value);
        return true;
    }

    int index = tl_btf_header_find_key(key);
    self->open_table = TL_BTF_TABLE_NONE;
    if (index >= 0)
        apply_key(self, &keys[index], meta->value, place);
    note_dialect(self, meta);

    /* "#timeScale=us" is an unknown key, but passing over it in silence would make every time wrong. */
    if (!tl_slice_is_in_any_case(tl_slice_take(&key, MIN(key.size, strlen("timeScale"))), "timeScale"))
        return true;
    if (key.size == 0)
        return set_scale(self, meta->value, place, error);
    if (g_ascii_ispunct(key.data[0])) {
        doubt_ignored_scale(self, place);
        self->has_scale = true; /* it has been doubted, and once is enough */
    }
    return true;
}

TlBtfDialect tl_btf_header_get_dialect(const TlBtfHeader *self)
{
    if (self->is_from_freertos)
        return TL_BTF_DIALECT_FREERTOS;
    return self->is_version_1 && self->has_parallella_date && self->has_parallella_table ? TL_BTF_DIALECT_PARALLELLA
                                                                                         : TL_BTF_DIALECT_STANDARD;
}

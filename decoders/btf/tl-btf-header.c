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
    { "truncated", .warning = N_("The recorder says that its dump is incomplete, so events are missing.") },
    { "taskTableOverflow", .warning = N_("The recorder’s table of tasks overflowed, so some tasks have no names. Give "
                                         "it a larger table to keep them.") },
};
G_STATIC_ASSERT(G_N_ELEMENTS(keys) <= 32);

int tl_btf_header_find_key(TlBtfText key)
{
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (tl_btf_text_is_in_any_case(key, keys[i].key))
            return (int)i;
    return -1;
}

void tl_btf_header_init(TlBtfHeader *self, TlBuilder *builder, TlBtfNames *names)
{
    *self = (TlBtfHeader){ builder, names };
    tl_builder_set_property(builder, "producer", _("Producer"), _("Not named in the file"));
    tl_builder_set_property(builder, "clock", _("Clock"), _("Nanoseconds, since the file names no time scale"));
}

static bool set_scale(TlBtfHeader *self, TlBtfText value, GError **error)
{
    const TlBtfScale *scale = tl_btf_scale_find(value);
    if (scale == NULL) {
        g_autofree char *valid = g_utf8_make_valid(value.data, MIN(value.size, MAX_QUOTED_SIZE));
        g_autofree char *quoted = tl_text_dup_printable(valid);
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("The time scale “%s” is not one of BTF’s. Change the line that begins “#timeScale” to say "
                           "ps, ns, us, ms or s."),
                         quoted);
    }
    self->clock.exponent = scale->exponent;
    self->has_scale = true;
    tl_builder_set_property(self->builder, "clock", _("Clock"), _(scale->title));
    return true;
}

static void map(TlBtfHeader *self, TlBtfTable table, TlBtfText id, TlBtfText name)
{
    if (table == TL_BTF_TABLE_NONE || id.size == 0 || name.size == 0)
        return;
    TlBtfName *number = tl_btf_names_get(self->names, id);
    *(table == TL_BTF_TABLE_TYPES ? &number->mapped_type : &number->mapped_entity) =
        tl_btf_names_get(self->names, name);
}

static void apply_key(TlBtfHeader *self, const Key *key, TlBtfText value, TlPlace place)
{
    self->open_table = key->opens;
    if (key->property != NULL && value.size > 0)
        tl_builder_set_property(self->builder, key->property, _(key->label),
                                tl_btf_names_get(self->names, value)->text.data);
    if (key->warning != NULL && tl_btf_text_is_in_any_case(value, "true"))
        tl_builder_warn(self->builder, place, _(key->warning));
    TlBtfText id = tl_btf_text_take_word(&value);
    map(self, key->maps, id, value);
}

/* RTFParallella has no mark of its own. APP4MC's editor also writes version 1.0 and tables, but spells them otherwise.
 */
static void note_dialect(TlBtfHeader *self, const TlBtfMeta *meta)
{
    if (tl_btf_text_is_in_any_case(meta->key, "creator"))
        self->is_from_freertos =
            tl_btf_text_is(meta->value, "FreeRTOS trace logger") || tl_btf_text_is(meta->value, "synthetic_trace_gen");
    if (tl_btf_text_is_in_any_case(meta->key, "version"))
        self->is_version_1 = tl_btf_text_is(meta->value, "1.0");
    self->has_parallella_date |= tl_btf_text_is(meta->key, "creationdate");
    self->has_parallella_table |= tl_btf_text_is(meta->key, "entityTable");
}

/* "# timeScale us" is a comment and "#time scale us" an unknown key, but either was meant for a time scale. */
static bool is_stray_scale(const TlBtfMeta *meta)
{
    TlBtfText rest = meta->value;
    TlBtfText word = meta->key.size > 0 ? meta->key : tl_btf_text_take_word(&rest);
    return tl_btf_text_is_in_any_case(word, "timeScale") ||
           (tl_btf_text_is_in_any_case(word, "time") &&
            tl_btf_text_is_in_any_case(tl_btf_text_take_word(&rest), "scale"));
}

static void warn_of_ignored_scale(const TlBtfHeader *self, TlPlace place)
{
    tl_builder_warn(self->builder, place,
                    _("A time scale was ignored, so the times may be wrong. Write it as in “#timeScale us”."));
}

void tl_btf_header_doubt_scale(const TlBtfHeader *self, bool is_capture, TlPlace place)
{
    if (!self->has_scale && self->has_stray_scale)
        warn_of_ignored_scale(self, self->stray_place);
    else if (!self->has_scale && is_capture)
        tl_builder_warn(self->builder, place,
                        _("The capture began without a time scale, so its times are taken as nanoseconds and may be "
                          "wrong. Record from before the board prints its “#timeScale” line."));
}

bool tl_btf_header_read(TlBtfHeader *self, const TlBtfMeta *meta, TlPlace place, GError **error)
{
    if (is_stray_scale(meta)) {
        self->has_stray_scale = true;
        self->stray_place = place;
    }
    TlBtfText key = meta->key;
    if (key.size == 0)
        return true;
    if (tl_btf_text_skip(&key, "-")) {
        map(self, self->open_table, key, meta->value);
        return true;
    }

    int index = tl_btf_header_find_key(key);
    self->open_table = TL_BTF_TABLE_NONE;
    if (index >= 0)
        apply_key(self, &keys[index], meta->value, place);
    note_dialect(self, meta);

    /* "#timeScale=us" is an unknown key, but passing over it in silence would make every time wrong. */
    if (!tl_btf_text_is_in_any_case(tl_btf_text_take(&key, MIN(key.size, strlen("timeScale"))), "timeScale"))
        return true;
    if (key.size == 0)
        return set_scale(self, meta->value, error);
    if (g_ascii_ispunct(key.data[0]))
        warn_of_ignored_scale(self, place);
    return true;
}

TlBtfDialect tl_btf_header_get_dialect(const TlBtfHeader *self)
{
    if (self->is_from_freertos)
        return TL_BTF_DIALECT_FREERTOS;
    return self->is_version_1 && self->has_parallella_date && self->has_parallella_table ? TL_BTF_DIALECT_PARALLELLA
                                                                                         : TL_BTF_DIALECT_STANDARD;
}

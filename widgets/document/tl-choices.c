#include "tl-choices.h"

#include "tl-builder.h"
#include "tl-naming.h"
#include "tl-text.h"

#define NAMES "names"
#define SYMBOLS "symbols"

unsigned tl_choices_merge(GKeyFile *self, GKeyFile *other, bool replace)
{
    static const char *const groups[] = { NAMES, SYMBOLS };
    unsigned count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        g_auto(GStrv) keys = g_key_file_get_keys(other, groups[i], NULL, NULL);
        for (char **key = keys; key != NULL && *key != NULL; key++, count++) {
            g_autofree char *value = g_key_file_get_value(other, groups[i], *key, NULL);
            if (replace || !g_key_file_has_key(self, groups[i], *key, NULL))
                g_key_file_set_value(self, groups[i], *key, value);
        }
    }
    return count;
}

/* Names */

static bool has_names_of(GKeyFile *self, GKeyFile *other)
{
    g_auto(GStrv) keys = g_key_file_get_keys(other, NAMES, NULL, NULL);
    for (char **key = keys; key != NULL && *key != NULL; key++) {
        g_autofree char *own = g_key_file_get_value(self, NAMES, *key, NULL);
        g_autofree char *wanted = g_key_file_get_value(other, NAMES, *key, NULL);
        if (g_strcmp0(own, wanted) != 0)
            return false;
    }
    return true;
}

bool tl_choices_have_same_names(GKeyFile *a, GKeyFile *b)
{
    return has_names_of(a, b) && has_names_of(b, a);
}

/* An entity is stored by what lasts: its index may differ in another release, its recorded name may arrive late or come
 * from an ELF file, and an object's kind may show late. So the key is "class:owner:id:N", for the Nth that has these.
 */
static const char *get_class(const TlEntity *entity)
{
    static const char *const classes[TL_N_ENTITY_KINDS] = {
        [TL_ENTITY_TASK] = "task",       [TL_ENTITY_INTERRUPT] = "interrupt", [TL_ENTITY_PROCESS] = "process",
        [TL_ENTITY_COUNTER] = "counter", [TL_ENTITY_MACHINE] = "machine",
    };
    return classes[entity->kind] != NULL ? classes[entity->kind] : "object";
}

/* A Linux interrupt's id lists its handlers so far, so it does not last. */
static const char *get_lasting_id(const TlEntity *entity)
{
    bool lists_handlers = entity->kind == TL_ENTITY_INTERRUPT && entity->label != entity->recorded_name;
    return entity->id[0] != '\0' && !lists_handlers ? entity->id : entity->recorded_name;
}

/* @counts holds how often each stem has been seen, so call this for the entities in order. */
static char *dup_key(const TlSnapshot *snapshot, const TlEntity *entity, GHashTable *counts)
{
    /* A thread's process may show late. */
    const char *owner = entity->kind != TL_ENTITY_TASK ? get_lasting_id(&snapshot->entities[entity->parent]) : "";
    g_autofree char *safe_owner = g_uri_escape_string(owner, NULL, FALSE);
    g_autofree char *safe_id = g_uri_escape_string(get_lasting_id(entity), NULL, FALSE);
    char *stem = g_strjoin(":", get_class(entity), safe_owner, safe_id, NULL);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(counts, stem)) + 1;
    char *key = g_strdup_printf("%s:%u", stem, number);
    g_hash_table_insert(counts, stem, GUINT_TO_POINTER(number));
    return key;
}

static GHashTable *new_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* Returns: (transfer full): one short line, or NULL if nothing is left. */
static char *dup_clean(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)strnlen(text, TL_MAX_NAME_SIZE));
    g_autofree char *name = g_strstrip(tl_text_dup_printable(valid));
    return name[0] != '\0' ? g_steal_pointer(&name) : NULL;
}

void tl_choices_set_name(GKeyFile *self, const TlSnapshot *snapshot, TlEntityId id, const char *name)
{
    const TlEntity *subject = &snapshot->entities[id];
    g_return_if_fail(tl_entity_can_be_renamed(subject));
    g_autoptr(GHashTable) counts = new_set();
    for (const TlEntity *entity = snapshot->entities; entity < subject; entity++)
        if (tl_entity_can_be_renamed(entity) && g_str_equal(get_lasting_id(entity), get_lasting_id(subject)))
            g_free(dup_key(snapshot, entity, counts));
    g_autofree char *key = dup_key(snapshot, subject, counts);
    g_autofree char *clean = dup_clean(name);
    g_key_file_set_string(self, NAMES, key, clean != NULL && !g_str_equal(clean, subject->label) ? clean : "");
}

/* Returns: (transfer full): the ids in the keys, which spare most entities the making of theirs. */
static GHashTable *list_ids(GKeyFile *self)
{
    GHashTable *ids = new_set();
    g_auto(GStrv) keys = g_key_file_get_keys(self, NAMES, NULL, NULL);
    for (char **key = keys; key != NULL && *key != NULL; key++) {
        g_auto(GStrv) fields = g_strsplit(*key, ":", -1);
        char *id = g_strv_length(fields) == 4 ? g_uri_unescape_string(fields[2], NULL) : NULL;
        if (id != NULL)
            g_hash_table_add(ids, id);
    }
    return ids;
}

TlSnapshot *tl_choices_dup_renamed(GKeyFile *self, const TlSnapshot *snapshot, unsigned edition)
{
    g_autoptr(GHashTable) ids = list_ids(self);
    if (g_hash_table_size(ids) == 0)
        return tl_snapshot_ref(tl_snapshot_get_origin(snapshot));
    g_autoptr(GHashTable) counts = new_set();
    g_autoptr(GPtrArray) names = g_ptr_array_new_full(snapshot->n_entities, g_free);
    for (const TlEntity *entity = snapshot->entities; entity < snapshot->entities + snapshot->n_entities; entity++) {
        bool may_have_one = tl_entity_can_be_renamed(entity) && g_hash_table_contains(ids, get_lasting_id(entity));
        g_autofree char *key = may_have_one ? dup_key(snapshot, entity, counts) : NULL;
        g_autofree char *name = key != NULL ? g_key_file_get_string(self, NAMES, key, NULL) : NULL;
        g_ptr_array_add(names, name != NULL ? dup_clean(name) : NULL);
    }
    return tl_snapshot_dup_renamed(snapshot, (const char *const *)names->pdata, edition);
}

/* The ELF file. A URI holds any path, whatever its bytes. */

void tl_choices_set_symbols(GKeyFile *self, const char *path, const char *digest)
{
    g_autofree char *uri = path != NULL ? g_filename_to_uri(path, NULL, NULL) : NULL;
    g_key_file_set_string(self, SYMBOLS, "file", uri != NULL ? uri : "");
    g_key_file_set_string(self, SYMBOLS, "sha256", uri != NULL ? digest : "");
}

char *tl_choices_dup_symbols(GKeyFile *self, char **digest)
{
    g_autofree char *uri = g_key_file_get_string(self, SYMBOLS, "file", NULL);
    *digest = g_key_file_get_string(self, SYMBOLS, "sha256", NULL);
    return uri != NULL ? g_filename_from_uri(uri, NULL, NULL) : NULL;
}

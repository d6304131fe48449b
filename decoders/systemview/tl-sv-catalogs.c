#include "tl-sv-catalogs.h"

#include "tl-file-range.h"
#include "tl-lines.h"
#include "tl-sv-packet.h"

#include <glib/gi18n.h>
#include <unistd.h>

#define OPTION "descriptions"
#define PREFIX "sysview_"
#define SUFFIX ".txt"
#define PATTERN "[Ss][Yy][Ss][Vv][Ii][Ee][Ww]_*.[Tt][Xx][Tt]"

enum {
    MAX_FILE_SIZE = 1 << 20,
};

struct TlSvCatalogs {
    TlDecoding *decoding;
    GHashTable *paths, *catalogs; /* both by name, in lower case */
    const char *system_path;      /* a file that the user named, whose own name does not say what it describes */
};

static void free_named_type(void *data)
{
    TlSvNamedType *self = data;
    g_hash_table_unref(self->words);
    g_free(self->other);
    g_free(self);
}

static void free_catalog(void *data)
{
    TlSvCatalog *self = data;
    g_hash_table_unref(self->calls);
    g_hash_table_unref(self->named_types);
    g_free(self);
}

/* Lines */

/* Types of event point to a named type, so the first of a name stays. */
static bool add_named_type(TlSvCatalog *self, TlSlice rest)
{
    g_autofree char *text = g_strndup(rest.data, rest.size);
    g_auto(GStrv) items = NULL;
    if (!g_shell_parse_argv(text, NULL, &items, NULL) || g_hash_table_contains(self->named_types, items[0]))
        return false;
    TlSvNamedType *type = g_new0(TlSvNamedType, 1);
    type->words = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (char **item = items + 1; *item != NULL; item++) {
        char *end;
        uint32_t value = g_ascii_strtoll(*item, &end, g_str_has_prefix(*item, "0x") ? 16 : 10);
        if (g_str_has_prefix(*item, "*=") && type->other == NULL)
            type->other = g_strdup(*item + 2);
        else if (end > *item && *end == '=')
            g_hash_table_insert(type->words, GUINT_TO_POINTER(value), g_strdup(end + 1));
    }
    return g_hash_table_insert(self->named_types, g_strdup(items[0]), type);
}

bool tl_sv_catalog_add_line(TlSvCatalog *self, TlSlice line)
{
    int64_t code;
    TlSlice first = tl_slice_take_word(&line);
    line = tl_slice_trim(line);
    if (tl_slice_is(first, "NamedType"))
        return add_named_type(self, line);
    if (!tl_slice_to_integer(first, &code) || code < 0 || code >= TL_SV_N_CODES || line.size == 0)
        return false;
    const char *old = g_hash_table_lookup(self->calls, GINT_TO_POINTER(code));
    if (old != NULL && tl_slice_is(line, old))
        return false;
    g_hash_table_insert(self->calls, GINT_TO_POINTER(code), g_strndup(line.data, line.size));
    return true;
}

void tl_sv_named_type_append(const TlSvNamedType *self, uint32_t value, GString *out)
{
    const char *word = g_hash_table_lookup(self->words, GUINT_TO_POINTER(value));
    const char *other = self->other != NULL ? self->other : "%u";
    const char *percent = strchr(other, '%');
    if (word != NULL || percent == NULL)
        g_string_append(out, word != NULL ? word : other);
    else if (percent[1] == 'u' || percent[1] == 'd')
        g_string_append_printf(out, percent[1] == 'u' ? "%u" : "%d", value);
    else
        g_string_append_printf(out, "0x%x", value);
}

/* Files */

static bool add_file(TlSvCatalogs *self, const char *path)
{
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *name = g_ascii_strdown(base, -1);
    if (!g_str_has_prefix(name, PREFIX) || !g_str_has_suffix(name, SUFFIX))
        return false;
    g_hash_table_insert(self->paths, g_strndup(name + strlen(PREFIX), strlen(name) - strlen(PREFIX SUFFIX)),
                        g_strdup(path));
    return true;
}

static void add_folder(TlSvCatalogs *self, const char *folder)
{
    tl_inputs_add_members(self->decoding->inputs, folder, PATTERN);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        add_file(self, path);
    }
}

TlSvCatalogs *tl_sv_catalogs_new(TlDecoding *decoding)
{
    TlSvCatalogs *self = g_new(TlSvCatalogs, 1);
    *self = (TlSvCatalogs){ decoding, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_catalog) };
    if (decoding->path != NULL && !g_str_equal(decoding->path, "-")) {
        g_autofree char *folder = g_path_get_dirname(decoding->path);
        add_folder(self, folder);
    }
    const char *chosen = tl_options_get(decoding->options, OPTION);
    if (chosen != NULL && g_file_test(chosen, G_FILE_TEST_IS_DIR)) {
        add_folder(self, chosen);
    } else if (chosen != NULL) {
        tl_inputs_add(decoding->inputs, TL_INPUT_TRACE, chosen);
        self->system_path = add_file(self, chosen) ? NULL : chosen;
    }
    return self;
}

void tl_sv_catalogs_free(TlSvCatalogs *self)
{
    g_hash_table_unref(self->paths);
    g_hash_table_unref(self->catalogs);
    g_free(self);
}

bool tl_sv_catalogs_check_option(TlDecoding *decoding, GError **error)
{
    const char *chosen = tl_options_get(decoding->options, OPTION);
    if (chosen == NULL ||
        (g_file_test(chosen, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR) && access(chosen, R_OK) == 0))
        return true;
    g_autofree char *name = g_filename_display_name(chosen);
    decoding->needed_option = OPTION;
    return tl_refuse(error, TL_DECODE_ERROR_NEEDS_OPTION,
                     _("“%s” cannot be read. Name a description file, or a folder of them."), name);
}

static bool take_line(const TlLine *line, void *catalog, GError **error G_GNUC_UNUSED)
{
    tl_sv_catalog_add_line(catalog, line->text);
    return true;
}

static void read_file(TlSvCatalogs *self, TlSvCatalog *catalog, const char *path)
{
    g_autoptr(GBytes) bytes = tl_file_read_range(path, 0, MAX_FILE_SIZE);
    size_t size = g_bytes_get_size(bytes);
    tl_inputs_add(self->decoding->inputs, TL_INPUT_TRACE, path);
    if (size == 0 || size == MAX_FILE_SIZE)
        tl_builder_warn(self->decoding->builder, TL_NOWHERE,
                        _("A description file is empty, cannot be read or has more than 1 MiB, so some calls may have "
                          "no name."));
    TlLines *lines = tl_lines_new(take_line, catalog);
    if (size > 0 && tl_lines_feed(lines, g_bytes_get_data(bytes, NULL), size, NULL))
        tl_lines_finish(lines, NULL);
    tl_lines_free(lines);
}

TlSvCatalog *tl_sv_catalogs_get(TlSvCatalogs *self, const char *name, bool is_system)
{
    bool is_chosen = is_system && self->system_path != NULL;
    g_autofree char *key = is_chosen ? g_strdup("/") : g_ascii_strdown(name, -1);
    TlSvCatalog *catalog = g_hash_table_lookup(self->catalogs, key);
    if (catalog != NULL)
        return catalog;
    catalog = g_new(TlSvCatalog, 1);
    *catalog = (TlSvCatalog){ g_hash_table_new_full(NULL, NULL, NULL, g_free),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_named_type) };
    const char *path = is_chosen ? self->system_path : g_hash_table_lookup(self->paths, key);
    if (path != NULL)
        read_file(self, catalog, path);
    g_hash_table_insert(self->catalogs, g_steal_pointer(&key), catalog);
    return catalog;
}

#include "tl-zephyr-metadata.h"

#include "tl-file-range.h"
#include "tl-zephyr-ids.h"

enum {
    MOST_SIZE = 512 << 10,
    MOST_EVENT_SIZE = 4096,
};

typedef struct {
    TlFieldFormat format;
    uint32_t n_bits;
} Alias;

typedef struct {
    char *text; /* with no comments, and with a single space around each word and sign */
    GHashTable *aliases;
} Parser;

static char *dup_words(const char *text, size_t size)
{
    GString *out = g_string_new(" ");
    for (const char *at = text, *end = text + size; at < end; at++) {
        bool is_comment = at + 1 < end && at[0] == '/' && (at[1] == '*' || at[1] == '/');
        if (is_comment) {
            const char *close = at[1] == '*' ? "*/" : "\n";
            const char *found = memmem(at + 2, end - at - 2, close, strlen(close));
            at = found != NULL ? found + strlen(close) - 1 : end - 1;
        }
        bool is_sign = !is_comment && *at != '\0' && strchr("{}[];=", *at) != NULL;
        bool is_letter = !is_comment && !is_sign && g_ascii_isgraph(*at) && *at != '"' && *at != ':';
        if (!is_letter && out->str[out->len - 1] != ' ')
            g_string_append_c(out, ' ');
        if (is_letter || is_sign)
            g_string_append_c(out, *at);
        if (is_sign)
            g_string_append_c(out, ' ');
    }
    return g_string_free(out, FALSE);
}

/* Returns: (transfer full): the text between @start and the next of the characters @ends; or NULL. */
static char *dup_after(const char *text, const char *start, const char *ends)
{
    const char *found = strstr(text, start);
    return found != NULL ? g_strndup(found + strlen(start), strcspn(found + strlen(start), ends)) : NULL;
}

static uint64_t read_number(const char *text, const char *start, uint64_t otherwise)
{
    const char *found = strstr(text, start);
    return found != NULL ? g_ascii_strtoull(found + strlen(start), NULL, 0) : otherwise;
}

static void read_aliases(Parser *self)
{
    g_auto(GStrv) pieces = g_strsplit(self->text, " typealias integer {", -1);
    for (char **piece = pieces + 1; *piece != NULL; piece++) {
        g_autofree char *body = dup_after(*piece, "", "}");
        g_autofree char *name = dup_after(*piece, "} = ", ";");
        uint64_t n_bits = read_number(body, " size = ", 0);
        if (name == NULL || n_bits == 0 || n_bits > 64 || read_number(body, " align = ", 1) > 8)
            continue;
        Alias alias = { strstr(body, " encoding = ASCII ") != NULL || strstr(body, " encoding = UTF8 ") != NULL
                            ? TL_FIELD_TEXT
                        : strstr(body, " signed = true ") != NULL ? TL_FIELD_SIGNED
                                                                  : TL_FIELD_UNSIGNED,
                        n_bits };
        g_hash_table_insert(self->aliases, g_strdup(g_strstrip(name)), g_memdup2(&alias, sizeof alias));
    }
}

/* "TYPE NAME", or "TYPE NAME [ LENGTH ]". */
static bool read_field(const Parser *self, char *declaration, TlZephyrType *type)
{
    uint64_t length = read_number(declaration, "[ ", 1);
    declaration[strcspn(declaration, "[")] = '\0';
    char *space = strrchr(g_strstrip(declaration), ' ');
    if (space == NULL)
        return declaration[0] == '\0';
    *space = '\0';
    const Alias *alias = g_hash_table_lookup(self->aliases, declaration);
    if (alias == NULL || length == 0 || length > MOST_EVENT_SIZE || (length > 1 && alias->n_bits != 8))
        return false;
    bool is_text = length > 1 || (alias->format == TL_FIELD_TEXT && alias->n_bits == 8);
    TlFieldFormat format = is_text                            ? TL_FIELD_TEXT
                           : alias->format == TL_FIELD_SIGNED ? TL_FIELD_SIGNED
                                                              : TL_FIELD_UNSIGNED;
    tl_zephyr_type_add_field(type, space + 1, format, alias->n_bits * length);
    return type->size <= MOST_EVENT_SIZE;
}

/* Appends the fields of the structure that @key is set to in @text, if it is. Returns false if they are not understood.
 */
static bool read_structure(const Parser *self, const char *text, const char *key, TlZephyrType *type)
{
    g_autofree char *start = g_strconcat(" ", key, " = struct ", NULL);
    g_autofree char *name = dup_after(text, start, ";{");
    if (name == NULL)
        return true;
    g_autofree char *opening =
        name[0] != '\0' ? g_strconcat(" struct ", name, "{", NULL) : g_strconcat(start, "{", NULL);
    g_autofree char *body = dup_after(name[0] != '\0' ? self->text : text, opening, "}");
    g_auto(GStrv) declarations = g_strsplit(body != NULL ? body : "", ";", -1);
    for (char **declaration = declarations; *declaration != NULL; declaration++)
        if (!read_field(self, *declaration, type))
            return false;
    return body != NULL;
}

/* For the text after an opening brace, which the file's end may have cut. */
static bool is_closed(const char *text)
{
    int depth = 1;
    for (; *text != '\0' && depth > 0; text++)
        depth += (*text == '{') - (*text == '}');
    return depth == 0;
}

static void read_events(const Parser *self, TlZephyrMetadata *metadata)
{
    g_auto(GStrv) pieces = g_strsplit(self->text, " event {", TL_ZEPHYR_N_IDS + 1);
    metadata->merged = *tl_zephyr_catalog_get_default();
    for (char **piece = pieces + 1; *piece != NULL; piece++) {
        g_autofree char *name = dup_after(*piece, " name = ", " ");
        uint64_t id = read_number(*piece, " id = ", TL_ZEPHYR_N_IDS);
        if (name == NULL || id >= TL_ZEPHYR_N_IDS || !is_closed(*piece))
            continue;
        TlZephyrType type = { g_intern_string(name), id };
        if (!read_structure(self, *piece, "fields", &type))
            continue;
        tl_zephyr_type_adopt_role(&type);
        TlZephyrType *kept = g_memdup2(&type, sizeof type);
        g_ptr_array_add(metadata->types, kept);
        metadata->declared.types[id] = kept;
        /* No event has the id 0, which is how zeros are told from events. */
        if (id > TL_ZEPHYR_LAST_SETTLED_ID || (id > 0 && metadata->merged.types[id] == NULL))
            metadata->merged.types[id] = kept;
    }
}

static bool declares_switch(const TlZephyrMetadata *self)
{
    for (guint i = 0; i < self->types->len; i++)
        if (((const TlZephyrType *)self->types->pdata[i])->role == TL_ROLE_SWITCH_IN)
            return true;
    return false;
}

static bool read_form(const Parser *parser, TlZephyrMetadata *self)
{
    TlZephyrType header = { 0 };
    if (!read_structure(parser, parser->text, "event.header", &header) || header.n_fields == 0 ||
        !read_structure(parser, parser->text, "packet.header", &self->packet) ||
        !read_structure(parser, parser->text, "packet.context", &self->packet) ||
        strstr(parser->text, " event.context = ") != NULL || strstr(parser->text, " byte_order = le ") == NULL)
        return false;
    const TlZephyrField *id = &header.fields[header.n_fields - 1];
    self->header = (TlZephyrHeader){ id->bit_offset / 8, id->n_bits / 8 };
    if (strcmp(id->name, "id") != 0 || header.n_fields > 2)
        return false;
    self->form = header.n_fields == 1 ? TL_ZEPHYR_CALLS : self->packet.size > 0 ? TL_ZEPHYR_PACKETS : TL_ZEPHYR_BARE;
    if (self->form == TL_ZEPHYR_CALLS)
        return id->n_bits == 8 && self->packet.size == 0 && strstr(parser->text, " name = func_entry") != NULL;
    bool is_known = false;
    for (size_t i = 0; i < TL_ZEPHYR_N_HEADERS; i++)
        is_known |= memcmp(&tl_zephyr_headers[i], &self->header, sizeof self->header) == 0;
    return is_known && declares_switch(self) &&
           (self->form == TL_ZEPHYR_BARE || tl_zephyr_type_find_field(&self->packet, "packet_size") != NULL);
}

TlZephyrMetadata *tl_zephyr_metadata_read(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, TL_ZEPHYR_METADATA, NULL);
    g_autoptr(GBytes) bytes = tl_file_read_range(path, 0, MOST_SIZE);
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    if (size == 0 ||
        (memmem(data, size, "thread_switched_in", 18) == NULL && memmem(data, size, "func_entry", 10) == NULL))
        return NULL;
    g_autofree char *text = dup_words(data, size);
    g_autoptr(GHashTable) aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Parser parser = { text, aliases };
    g_autoptr(TlZephyrMetadata) self = g_new0(TlZephyrMetadata, 1);
    self->types = g_ptr_array_new_with_free_func(g_free);
    read_aliases(&parser);
    read_events(&parser, self);
    return read_form(&parser, self) ? g_steal_pointer(&self) : NULL;
}

void tl_zephyr_metadata_free(TlZephyrMetadata *self)
{
    g_ptr_array_unref(self->types);
    g_free(self);
}

#include "tl-members.h"

#include "tl-file-range.h"
#include "tl-litl.h"
#include "tl-otf2.h"
#include "tl-parts.h"
#include "tl-peek.h"
#include "tl-registry.h"
#include "tl-symbols.h"
#include "tl-text.h"

#include <string.h>
#include <unistd.h>

#define DIGITS "0123456789"

enum {
    HEAD_SIZE = 256 << 10,
    MOST_TRACES = 256,
};

typedef struct {
    const char *root;
    TlDecoding *around;
    GPtrArray *members;
    GHashTable *claimed; /* the paths of the files and folders of those, and the stems of runs with several ranks */
    GPtrArray *unsure;   /* the paths of files whose start does not tell */
    GPtrArray *others;   /* the paths of the files that are nothing known */
} Search;

TlMember *tl_member_new(const char *root, const char *name)
{
    g_autofree char *path = g_build_filename(root, name, NULL);
    TlMember *self = g_memdup2(&(TlMember){ g_strdup(name[0] != '\0' ? name : ".") }, sizeof(TlMember));
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        self->stem = g_strconcat(name, name[0] != '\0' ? "/" : "", NULL);
        return self;
    }
    /* The other files differ in a number or in the extension. */
    const char *base = strrchr(name, '/') != NULL ? strrchr(name, '/') + 1 : name;
    self->stem = g_strndup(name, base - name + MAX(strcspn(base, "-." DIGITS), 1));
    return self;
}

void tl_member_free(TlMember *self)
{
    g_free(self->name);
    g_free(self->stem);
    g_free(self);
}

static bool goes_on(const Search *self)
{
    return self->members->len < MOST_TRACES && !g_cancellable_is_cancelled(self->around->cancellable);
}

static TlMember *add(Search *self, const char *path)
{
    const char *name = path + strlen(self->root);
    TlMember *member = tl_member_new(self->root, name + (name[0] == '/'));
    g_ptr_array_add(self->members, member);
    return member;
}

static void add_stream(Search *self, const char *path)
{
    g_autoptr(TlParts) parts = tl_parts_find(path, NULL);
    const char *first = tl_parts_get(parts, 0)->path;
    if (!g_hash_table_contains(self->claimed, first))
        add(self, first);
    for (guint i = 0; i < parts->files->len; i++)
        g_hash_table_add(self->claimed, g_strdup(tl_parts_get(parts, i)->path));
}

static void add_rank(Search *self, const char *path)
{
    size_t size = strlen(path);
    while (g_ascii_isdigit(path[size - 1]))
        size--;
    g_autofree char *stem = g_strndup(path, size);
    if (!g_str_has_suffix(stem, "_rank_"))
        add(self, path);
    else if (g_hash_table_add(self->claimed, g_steal_pointer(&stem)))
        add(self, path)->has_siblings = true;
}

/* LTTng writes one session as a trace for the kernel and one for each user or process, and rotates them together. */
static void add_described_folder(Search *self, const char *folder)
{
    g_autoptr(GRegex) tail = g_regex_new("(/archives/[^/]+)?/(kernel|ust(/(uid|pid)/.*)?)$", 0, 0, NULL);
    g_autofree char *name = g_regex_replace_literal(tail, folder + strlen(self->root), -1, 0, "", 0, NULL);
    char *session = g_strconcat(self->root, name, NULL);
    if (g_hash_table_add(self->claimed, session))
        add(self, session);
}

static bool is_side_file(const char *path)
{
    for (const char *const *suffix = tl_parts_get_side_suffixes(); *suffix != NULL; suffix++) {
        g_autofree char *bare =
            g_str_has_suffix(path, *suffix) ? g_strndup(path, strlen(path) - strlen(*suffix)) : NULL;
        if (bare != NULL && g_file_test(bare, G_FILE_TEST_EXISTS))
            return true;
    }
    return false;
}

static bool is_note(const char *path)
{
    return g_regex_match_simple("/readme[^/]*$|\\.(md|txt)$", path, G_REGEX_CASELESS, 0);
}

/* In a folder with CTF's metadata every file passes for a stream, so a note or a program has to go. */
static void look_at_file(Search *self, const char *path, const TlFormat *folder_format)
{
    g_autoptr(GBytes) head = tl_file_read_range(path, 0, HEAD_SIZE);
    size_t size;
    const uint8_t *data = g_bytes_get_data(head, &size);
    bool is_program = tl_symbols_is_elf(path);
    TlMatch match = { 0 };
    if (!is_program && size > 0)
        match = tl_registry_match_head(&(TlHead){ data, size, true, size < HEAD_SIZE }, NULL);
    bool is_sure = match.score >= TL_MATCH_SURE && match.format->name != NULL;

    if (folder_format != NULL && (!is_sure || g_str_equal(match.format->name, folder_format->name))) {
        if (is_program || (is_note(path) && g_utf8_validate((const char *)data, (gssize)MIN(size, 16), NULL)))
            unlink(path);
    } else if (is_sure && match.format == &tl_litl_format) {
        add_rank(self, path);
    } else if (is_sure && match.format == &tl_otf2_format) {
        add(self, path);
    } else if (is_sure) {
        add_stream(self, path);
    } else if (!is_program) {
        g_ptr_array_add(match.format != NULL || size == HEAD_SIZE ? self->unsure : self->others, g_strdup(path));
    }
}

static int compare_paths(const void *a, const void *b)
{
    return tl_text_compare_naturally(*(const char *const *)a, *(const char *const *)b);
}

static bool holds_otf2_locations(const char *folder)
{
    g_autofree char *anchor = g_strconcat(folder, ".otf2", NULL);
    return g_file_test(anchor, G_FILE_TEST_IS_REGULAR);
}

/* Adds the folders within it to @folders. */
static void look_at_folder(Search *self, const char *folder, GPtrArray *folders)
{
    g_autofree char *metadata = g_build_filename(folder, "metadata", NULL);
    const TlFormat *format =
        g_file_test(metadata, G_FILE_TEST_IS_REGULAR) ? tl_registry_match_path(metadata, NULL).format : NULL;
    if (format != NULL)
        add_described_folder(self, folder);

    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    for (guint i = 0; i < paths->len && goes_on(self); i++) {
        const char *path = paths->pdata[i];
        if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
            if (!g_hash_table_contains(self->claimed, path) && !is_side_file(path))
                look_at_file(self, path, format);
        } else if (!holds_otf2_locations(path) && !(format != NULL && g_str_has_suffix(path, "/index"))) {
            g_ptr_array_add(folders, g_strdup(path));
        }
    }
}

/* A firmware's Intel HEX or a packed manual looks like a packed trace until it is decoded. A further archive counts
 * only if there is nothing better, since a spreadsheet is one too. */
static void look_closer(Search *self)
{
    g_autoptr(GPtrArray) archives = g_ptr_array_new();
    for (guint i = 0; i < self->unsure->len && goes_on(self); i++) {
        char *path = self->unsure->pdata[i];
        if (g_hash_table_contains(self->claimed, path))
            continue;
        TlPeek peek = tl_peek(path, self->around, NULL);
        if (peek.is_trace)
            add_stream(self, path);
        else if (peek.is_archive)
            g_ptr_array_add(archives, path);
    }
    bool has_better = self->members->len > 0;
    for (guint i = 0; i < archives->len && goes_on(self); i++)
        if (!has_better ||
            g_regex_match_simple("\\.(zip|tar(\\.\\w+)?|t[gx]z|tbz2?|tzst)$", archives->pdata[i], G_REGEX_CASELESS, 0))
            add(self, archives->pdata[i]);
}

static int compare_members(const void *a, const void *b)
{
    return tl_text_compare_naturally((*(TlMember *const *)a)->name, (*(TlMember *const *)b)->name);
}

/* With no trace in sight, the file that is most like one gets the refusal that it would get by itself. */
static void add_last_resort(Search *self)
{
    GPtrArray *paths = self->unsure->len > 0 ? self->unsure : self->others;
    const char *last = NULL;
    unsigned n_files = 0;
    for (guint i = 0; i < paths->len; i++) {
        if (paths->len == 1 || !is_note(paths->pdata[i])) {
            last = paths->pdata[i];
            n_files++;
        }
    }
    if (n_files == 1 || (last != NULL && tl_registry_match_path(last, NULL).format != NULL))
        add(self, last);
}

GPtrArray *tl_members_find(const char *root, TlDecoding *around)
{
    g_autoptr(GHashTable) claimed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) unsure = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    Search self = { root,    around, g_ptr_array_new_with_free_func((GDestroyNotify)tl_member_free),
                    claimed, unsure, others };
    g_ptr_array_add(folders, g_strdup(root));
    for (guint i = 0; i < folders->len && goes_on(&self); i++)
        look_at_folder(&self, folders->pdata[i], folders);
    if (self.members->len > 0 || unsure->len > 1)
        look_closer(&self);
    if (self.members->len == 0)
        add_last_resort(&self);
    g_ptr_array_sort(self.members, compare_members);
    return self.members;
}

/* An input is known in two ways. Its place covers whatever has that name now, such as a program that was built again.
 * Its inode covers its other names: links, and the name that it was moved to. */
#include "tl-inputs.h"

#include <fnmatch.h>
#include <glib/gi18n.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_SYMLINKS = 40,
};

typedef struct {
    TlInputKind kind;
    char *path;         /* absolute, or "-" */
    char *pattern;      /* for the members of a folder, or NULL */
    struct stat status; /* when it was noted */
} Input;

struct TlInputs {
    GHashTable *by_place, *by_inode; /* Input */
    TlInputs *outer;
};

/* A check waits for drives while it reads the sets. The main loop makes and drops sets, so that takes another lock. */
static GMutex contents_lock;
static GMutex lock; /* for the list, and for references */
static GList *all_sets;
static gint n_mishaps;

static void input_free(void *data)
{
    Input *self = data;
    g_free(self->path);
    g_free(self->pattern);
    g_free(self);
}

TlInputs *tl_inputs_new(void)
{
    TlInputs *self = g_rc_box_new0(TlInputs);
    self->by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, input_free);
    self->by_inode = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, input_free);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    all_sets = g_list_prepend(all_sets, self);
    return self;
}

TlInputs *tl_inputs_new_within(TlInputs *outer)
{
    TlInputs *self = tl_inputs_new();
    self->outer = outer;
    return self;
}

TlInputs *tl_inputs_new_for_path(TlInputKind kind, const char *path)
{
    TlInputs *self = tl_inputs_new();
    tl_inputs_add(self, kind, path);
    return self;
}

TlInputs *tl_inputs_ref(TlInputs *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return g_rc_box_acquire(self);
}

static void clear(void *data)
{
    TlInputs *self = data;
    all_sets = g_list_remove(all_sets, self);
    g_hash_table_unref(self->by_place);
    g_hash_table_unref(self->by_inode);
}

void tl_inputs_unref(TlInputs *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_rc_box_release_full(self, clear);
}

static bool look_up(const char *path, int standard_fd, struct stat *status)
{
    return (strcmp(path, "-") == 0 ? fstat(standard_fd, status) : stat(path, status)) == 0;
}

static char *dup_inode_key(const struct stat *status)
{
    return g_strdup_printf("%" PRIu64 ":%" PRIu64, (uint64_t)status->st_dev, (uint64_t)status->st_ino);
}

static bool is_at(const char *path, const struct stat *file)
{
    struct stat status;
    return look_up(path, STDIN_FILENO, &status) && status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

/* ".." stays in the path, since after a link it does not mean the folder before. */
static char *dup_absolute(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    return strcmp(path, "-") == 0 || g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(here, path, NULL);
}

/* Takes @key. */
static void insert(GHashTable *table, char *key, Input input)
{
    input.path = dup_absolute(input.path);
    input.pattern = g_strdup(input.pattern);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&contents_lock);
    g_hash_table_replace(table, key, g_memdup2(&input, sizeof input));
}

static void add_inode(TlInputs *self, TlInputKind kind, const char *path)
{
    Input input = { kind, (char *)path };
    if (look_up(path, STDIN_FILENO, &input.status) && S_ISREG(input.status.st_mode))
        insert(self->by_inode, dup_inode_key(&input.status), input);
}

void tl_inputs_add(TlInputs *self, TlInputKind kind, const char *path)
{
    for (; self != NULL && path != NULL; self = self->outer) {
        insert(self->by_place, g_strdup(path), (Input){ kind, (char *)path });
        add_inode(self, kind, path);
    }
}

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_PERIOD) == 0;
}

static void add_members(TlInputs *self, const char *folder, const char *pattern)
{
    insert(self->by_place, g_strjoin("//", folder, pattern, NULL),
           (Input){ TL_INPUT_TRACE, (char *)folder, (char *)pattern });
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (matches(pattern, name))
            add_inode(self, TL_INPUT_TRACE, path);
    }
}

void tl_inputs_add_members(TlInputs *self, const char *folder, const char *pattern)
{
    for (; self != NULL; self = self->outer)
        add_members(self, folder, pattern);
}

static void add_other_numbers(TlInputs *self, const char *path, unsigned count)
{
    const char *slash = strrchr(path, '/');
    for (const char *digits = slash != NULL ? slash : path; (digits = strpbrk(digits, "0123456789")) != NULL;) {
        char *rest;
        bool is_part = g_ascii_strtoull(digits, &rest, 10) < count;
        int width = digits[0] == '0' ? (int)(rest - digits) : 1;
        for (unsigned number = 0; is_part && number < count; number++) {
            g_autofree char *other = g_strdup_printf("%.*s%0*u%s", (int)(digits - path), path, width, number, rest);
            tl_inputs_add(self, TL_INPUT_TRACE, other);
        }
        digits = rest;
    }
}

void tl_inputs_add_numbered(TlInputs *self, const char *path, unsigned count)
{
    if (self == NULL || path == NULL)
        return;
    g_autofree char *target = tl_path_dup_link_target(path);
    add_other_numbers(self, path, count);
    add_other_numbers(self, target, count);
}

static int compare_places(const void *a, const void *b)
{
    const Input *first = a, *second = b;
    return strcmp(first->path, second->path) != 0 ? strcmp(first->path, second->path)
                                                  : g_strcmp0(first->pattern, second->pattern);
}

GVariant *tl_inputs_dup_places(TlInputs *self)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&contents_lock);
    g_autoptr(GList) inputs = g_list_sort(g_hash_table_get_values(self->by_place), compare_places);
    GVariantBuilder places = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a(uayay)"));
    for (const GList *link = inputs; link != NULL; link = link->next) {
        const Input *input = link->data;
        g_variant_builder_add(&places, "(u^ay^ay)", input->kind, input->path,
                              input->pattern != NULL ? input->pattern : "");
    }
    return g_variant_ref_sink(g_variant_builder_end(&places));
}

void tl_inputs_add_places(TlInputs *self, GVariant *places)
{
    GVariantIter each;
    g_variant_iter_init(&each, places);
    guint32 kind;
    for (const char *path, *pattern; g_variant_iter_next(&each, "(u^&ay^&ay)", &kind, &path, &pattern);) {
        if (pattern[0] != '\0')
            tl_inputs_add_members(self, path, pattern);
        else
            tl_inputs_add(self, kind, path);
    }
}

void tl_inputs_note_mishap(void)
{
    g_atomic_int_inc(&n_mishaps);
}

unsigned tl_inputs_count_mishaps(void)
{
    return g_atomic_int_get(&n_mishaps);
}

char *tl_path_dup_link_target(const char *path)
{
    char *target = g_strdup(path);
    for (int i = 0; i < MAX_SYMLINKS; i++) {
        g_autofree char *next = g_file_read_link(target, NULL);
        if (next == NULL)
            break;
        g_autofree char *folder = g_path_get_dirname(target);
        g_free(target);
        target = g_path_is_absolute(next) ? g_strdup(next) : g_build_filename(folder, next, NULL);
    }
    return target;
}

typedef struct {
    bool exists;
    struct stat status;
    const char *folder, *name; /* without links; NULL for standard output, or if there is no such folder */
} Output;

/* A deleted file's inode passes to a new one, so it counts only while the file is in its place or unchanged. */
static const Input *find_by_inode(const TlInputs *self, const Output *output)
{
    g_autofree char *key = output->exists ? dup_inode_key(&output->status) : NULL;
    const Input *input = key != NULL ? g_hash_table_lookup(self->by_inode, key) : NULL;
    if (input == NULL)
        return NULL;
    bool is_unchanged = input->status.st_mtim.tv_sec == output->status.st_mtim.tv_sec &&
                        input->status.st_mtim.tv_nsec == output->status.st_mtim.tv_nsec;
    return is_unchanged || is_at(input->path, &output->status) ? input : NULL;
}

static bool takes_place_of(const Output *output, const Input *input)
{
    if (output->exists && is_at(input->path, &output->status))
        return true;
    if (output->folder == NULL || (input->pattern != NULL ? !matches(input->pattern, output->name) : !output->exists))
        return false;
    g_autofree char *folder = realpath(input->path, NULL);
    if (folder == NULL || !g_str_has_prefix(output->folder, folder))
        return false;
    char next = output->folder[strlen(folder)];
    return next == '\0' || (next == '/' && input->pattern == NULL);
}

static const Input *find_harmed(const TlInputs *self, const Output *output)
{
    const Input *found = find_by_inode(self, output);
    GHashTableIter places;
    g_hash_table_iter_init(&places, self->by_place);
    for (void *input; found == NULL && g_hash_table_iter_next(&places, NULL, &input);)
        found = takes_place_of(output, input) ? input : NULL;
    return found;
}

static const char *get_refusal(const Input *input, const Output *output)
{
    if (!output->exists)
        return _("A file there would be read as part of the trace, and spoil it. Choose another folder.");
    if (input->kind == TL_INPUT_RULES)
        return _("That would overwrite the rules. Give the output another name.");
    if (input->kind == TL_INPUT_PROGRAM)
        return _("That would overwrite the ELF file. Give the output another name.");
    return _("That would overwrite the trace. Give the output another name.");
}

static GList *dup_all_sets(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    for (const GList *set = all_sets; set != NULL; set = set->next)
        g_rc_box_acquire(set->data);
    return g_list_copy(all_sets);
}

bool tl_inputs_check_output(const char *path, GError **error)
{
    Output output = { 0 };
    output.exists = look_up(path, STDOUT_FILENO, &output.status);
    if (output.exists && !S_ISREG(output.status.st_mode))
        return true;
    g_autofree char *target = tl_path_dup_link_target(path);
    g_autofree char *parent = g_path_get_dirname(target);
    g_autofree char *folder = strcmp(path, "-") != 0 ? realpath(parent, NULL) : NULL;
    g_autofree char *name = g_path_get_basename(target);
    output.folder = folder;
    output.name = name;

    g_autolist(TlInputs) sets = dup_all_sets();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&contents_lock);
    for (const GList *set = sets; set != NULL; set = set->next) {
        const Input *input = find_harmed(set->data, &output);
        if (input != NULL) {
            g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_EXIST, get_refusal(input, &output));
            return false;
        }
    }
    return true;
}

char *tl_path_dup_with_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    const char *slash = strrchr(path, '/');
    size_t stem = dot != NULL && dot > (slash != NULL ? slash + 1 : path) ? (size_t)(dot - path) : strlen(path);
    return g_strdup_printf("%.*s%s%s", (int)stem, path, ending, path + stem);
}

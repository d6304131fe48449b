#include "tl-candidate.h"

#include "tl-file-range.h"
#include "tl-registry.h"

#include <string.h>
#include <sys/stat.h>

/* What a capture adds to a name: a number, and a word if the file was taken away while it was being written. */
#define NAME_ENDING "(?:-([1-9][0-9]{0,8}))?(?:-rescued(?:-[0-9]+)?)?$"

enum {
    FIRST_HEAD_SIZE = 16 << 10,
    MAX_HEAD_SIZE = 32 << 20,
    TAIL_SIZE = 16 << 10,
    MAX_TAKEN_NAMES = 256, /* between the first file of a capture and its second */
};

bool tl_candidate_read_preamble(TlCandidate *self, GBytes *head)
{
    for (const TlFormat *const *format = tl_registry_list(); *format != NULL && self->format == NULL; format++) {
        TlPreamble preamble = { 0 };
        if ((*format)->parts != NULL && !(*format)->parts->read_preamble(head, &preamble))
            return false;
        self->format = preamble.size > 0 ? (*format)->parts : NULL;
        self->preamble_size = preamble.size;
        self->has_label = preamble.has_label && tl_part_label_unpack(&self->label, preamble.label);
    }
    return true;
}

static TlCandidate *new_unread(char *path, uint64_t number)
{
    return g_memdup2(&(TlCandidate){ path, number }, sizeof(TlCandidate));
}

/* Anything but a regular file counts as an empty one. */
static void read_start(TlCandidate *self)
{
    struct stat status;
    self->size = stat(self->path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
    /* Any preamble in a first file was sent by the board, as when a later part of another capture is replayed. */
    self->has_label = tl_part_label_read(&self->label, self->path);
    for (self->head_size = FIRST_HEAD_SIZE; !self->has_label && self->head_size < MAX_HEAD_SIZE; self->head_size *= 2) {
        g_autoptr(GBytes) head = tl_file_read_range(self->path, 0, self->head_size);
        if (tl_candidate_read_preamble(self, head) || g_bytes_get_size(head) < self->head_size)
            break;
    }
}

TlCandidate *tl_candidate_new(const char *path)
{
    TlCandidate *self = new_unread(g_strdup(path), 1);
    read_start(self);
    return self;
}

void tl_candidate_free(TlCandidate *self)
{
    g_free(self->path);
    g_free(self);
}

static const char *get_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

static const char *get_extension(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot != NULL && dot > name ? dot : name + strlen(name);
}

/* Returns 0 unless @name, without its extension, is @stem with an ending. */
static uint64_t read_number(const char *name, const char *stem, const GRegex *endings)
{
    if (!g_str_has_prefix(name, stem) || name + strlen(stem) > get_extension(name))
        return 0;
    g_autofree char *ending = g_strndup(name + strlen(stem), get_extension(name) - name - strlen(stem));
    if (!g_regex_match(endings, ending, G_REGEX_MATCH_ANCHORED, NULL))
        return 0;
    return ending[0] == '-' && g_ascii_isdigit(ending[1]) ? g_ascii_strtoull(ending + 1, NULL, 10) : 1;
}

static int compare_numbers(const void *a, const void *b)
{
    const TlCandidate *first = *(TlCandidate *const *)a;
    const TlCandidate *second = *(TlCandidate *const *)b;
    return first->number != second->number ? (first->number > second->number ? 1 : -1)
                                           : strcmp(first->path, second->path);
}

/* None is read yet. With @stem as NULL, any name will do. The folder is spelt as in @path, so paths can be compared. */
static GPtrArray *list_names(const char *path, const char *stem, const GRegex *endings)
{
    GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)tl_candidate_free);
    g_autofree char *folder = g_strndup(path, get_name(path) - path);
    g_autoptr(GDir) entries = g_dir_open(folder[0] != '\0' ? folder : ".", 0, NULL);
    for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
        uint64_t number = stem != NULL ? read_number(name, stem, endings) : 1;
        if (number > 0 && strcmp(get_extension(name), get_extension(get_name(path))) == 0)
            g_ptr_array_add(found, new_unread(g_strconcat(folder, name, NULL), number));
    }
    g_ptr_array_sort(found, compare_numbers);
    return found;
}

TlSequel tl_candidate_compare(const TlPartFormat *format, const TlCandidate *earlier, uint64_t end,
                              const TlCandidate *later)
{
    g_autoptr(GBytes) head = tl_file_read_range(earlier->path, 0, MAX(earlier->head_size, FIRST_HEAD_SIZE));
    g_autoptr(GBytes) tail = tl_file_read_range(earlier->path, end - MIN(end, TAIL_SIZE), MIN(end, TAIL_SIZE));
    g_autoptr(GBytes) later_head = tl_file_read_range(later->path, 0, later->head_size + later->preamble_size);
    return format->compare(head, tail, later_head);
}

GPtrArray *tl_candidates_list_folder(const char *path, guint most)
{
    GPtrArray *found = list_names(path, NULL, NULL);
    if (found->len > most)
        g_ptr_array_set_size(found, 0);
    for (guint i = 0; i < found->len; i++)
        read_start(found->pdata[i]);
    return found;
}

GPtrArray *tl_candidates_list_numbered(const char *path, bool is_numbered)
{
    const char *name = get_name(path);
    g_autoptr(GRegex) endings = g_regex_new(NAME_ENDING, G_REGEX_RAW, 0, NULL);
    g_autofree char *stem = g_strndup(name, get_extension(name) - name);
    g_autofree char *bare_stem = g_regex_replace_literal(endings, stem, -1, 0, "", 0, NULL);
    GPtrArray *found = list_names(path, is_numbered ? bare_stem : stem, endings);

    /* In a folder of very many numbered traces, opening one must not read them all. */
    guint start = 0, end;
    while (start < found->len && strcmp(((const TlCandidate *)found->pdata[start])->path, path) != 0)
        start++;
    bool has_preamble = false;
    for (end = start; end < found->len && (has_preamble || end - start <= MAX_TAKEN_NAMES); end++) {
        read_start(found->pdata[end]);
        has_preamble |= ((const TlCandidate *)found->pdata[end])->format != NULL;
    }
    g_ptr_array_set_size(found, (int)end);
    if (!has_preamble)
        g_ptr_array_remove_range(found, 0, start);
    for (guint i = 0; has_preamble && i < start; i++)
        read_start(found->pdata[i]);
    return found;
}

void tl_candidate_append(const TlCandidate *self, TlParts *parts, int64_t overlap)
{
    bool follows_missing = parts->files->len > 0 ? overlap < 0 : self->preamble_size > 0;
    TlPart part = { g_strdup(self->path), self->preamble_size, self->size, follows_missing };
    if (overlap > 0 && (uint64_t)overlap >= self->size - self->preamble_size) {
        part.end = part.preamble_size;
        overlap = 0;
    }
    for (size_t i = parts->files->len; overlap > 0 && i-- > 0;) {
        TlPart *earlier = tl_parts_get(parts, i);
        uint64_t n_given_up = MIN((uint64_t)overlap, earlier->end - earlier->preamble_size);
        earlier->end -= n_given_up;
        overlap -= (int64_t)n_given_up;
    }
    g_array_append_val(parts->files, part);
    parts->has_preambles |= self->format != NULL;
    if (self->has_label)
        parts->capture_id = self->label.capture;
}

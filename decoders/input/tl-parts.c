#include "tl-parts.h"

#include "tl-gaps.h"
#include "tl-join.h"
#include "tl-peek.h"
#include "tl-registry.h"

static void clear_part(void *part)
{
    g_free(((TlPart *)part)->path);
}

static void append_whole(TlParts *self, const char *path)
{
    g_array_append_vals(self->files, &(TlPart){ g_strdup(path), .end = UINT64_MAX }, 1);
}

static void ask_formats(TlParts *self, const char *path)
{
    for (const TlFormat *const *format = tl_registry_list(); *format != NULL && self->files->len == 0; format++) {
        g_auto(GStrv) paths = (*format)->list_files != NULL ? (*format)->list_files(path) : NULL;
        for (char **each = paths; each != NULL && *each != NULL; each++)
            append_whole(self, *each);
    }
    self->are_listed = self->files->len > 0;
}

/* Returns false, and leaves no parts, if there is nothing to say but that the file is there. */
static bool join(TlParts *self, const TlCandidate *named, bool is_numbered, const TlOptions *options)
{
    g_autoptr(GPtrArray) numbered = named->has_label ? NULL : tl_candidates_list_numbered(named->path, is_numbered);
    tl_join_by_labels(self, named, numbered);
    if (self->files->len == 0 && numbered != NULL)
        tl_join_by_bytes(self, named, numbered, options);
    if (self->files->len > 1 || self->has_preambles || self->ending != TL_PART_IS_LAST || self->unproven_path != NULL)
        return true;
    g_array_set_size(self->files, 0);
    return false;
}

/* Packed files are not joined, but their first must not pass for the whole. */
static void doubt_packed(TlParts *self, const char *path, const char *suffix)
{
    g_autofree char *unpacked_path = g_strndup(path, strlen(path) - strlen(suffix));
    g_autofree char *second_name = tl_path_dup_with_ending(unpacked_path, "-2");
    g_autofree char *second_path = g_strconcat(second_name, suffix, NULL);
    TlPartLabel label;
    if (tl_part_label_read(&label, unpacked_path))
        self->ending = label.ending;
    else if (g_file_test(second_path, G_FILE_TEST_IS_REGULAR) &&
             tl_peek(second_path, &(TlDecoding){ 0 }, NULL).begins_at_seam)
        self->ending = TL_PART_GOES_ON;
}

/* A first file can have a number too: in the name that it was given, or because that name was taken. */
static void find_capture(TlParts *self, const char *path, const TlOptions *options)
{
    g_autoptr(TlCandidate) named = tl_candidate_new(path);
    if (named->size > 0 && (named->format != NULL || named->has_label || !join(self, named, false, options)))
        join(self, named, true, options);
    for (const char *const *suffix = (const char *[]){ ".gz", ".xz", ".zst", ".bz2", NULL }; *suffix != NULL; suffix++)
        if (g_str_has_suffix(path, *suffix))
            doubt_packed(self, path, *suffix);
}

TlParts *tl_parts_find(const char *path, const TlOptions *options)
{
    TlParts *self = g_new0(TlParts, 1);
    self->files = g_array_new(FALSE, FALSE, sizeof(TlPart));
    g_array_set_clear_func(self->files, clear_part);
    if (!g_str_equal(path, "-") && tl_options_get(options, "alone") == NULL) {
        g_autofree char *target = tl_path_dup_link_target(path);
        ask_formats(self, target);
        if (self->files->len == 0)
            find_capture(self, target, options);
    } else if (!g_str_equal(path, "-")) {
        g_autoptr(TlCandidate) named = tl_candidate_new(path);
        self->goes_on_unread = named->has_label ? named->label.ending == TL_PART_GOES_ON
                                                : named->format != NULL || tl_parts_has_later_names(path);
    }
    if (self->files->len == 0)
        append_whole(self, path);
    TlPart *last = tl_parts_get(self, self->files->len - 1);
    if (last->end > last->preamble_size)
        last->end = UINT64_MAX; /* it may still be growing */
    return self;
}

void tl_parts_free(TlParts *self)
{
    g_array_unref(self->files);
    g_free(self->unproven_path);
    g_clear_pointer(&self->real_paths, g_hash_table_unref);
    g_free(self);
}

bool tl_parts_has_later_names(const char *path)
{
    g_autoptr(GPtrArray) numbered = tl_candidates_list_numbered(path, false);
    for (guint i = 0; i < numbered->len; i++)
        if (((const TlCandidate *)numbered->pdata[i])->format != NULL)
            return true;
    return false;
}

const char *const *tl_parts_get_side_suffixes(void)
{
    static const char *const suffixes[] = { TL_GAPS_SUFFIX, TL_LABEL_SUFFIX, ".moments", NULL };
    return suffixes;
}

static char *dup_real_part_path(const char *path)
{
    g_autofree char *bare = g_strdup(path);
    for (const char *const *suffix = tl_parts_get_side_suffixes(); *suffix != NULL; suffix++)
        if (g_str_has_suffix(path, *suffix))
            bare[strlen(path) - strlen(*suffix)] = '\0';
    char *real = realpath(bare, NULL);
    return real != NULL ? real : g_steal_pointer(&bare);
}

bool tl_parts_has(TlParts *self, const char *path)
{
    if (self->real_paths == NULL) {
        self->real_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint i = 0; i < self->files->len; i++)
            g_hash_table_add(self->real_paths, dup_real_part_path(tl_parts_get(self, i)->path));
    }
    g_autofree char *real = dup_real_part_path(path);
    return g_hash_table_contains(self->real_paths, real);
}

#include "tl-parts.h"

#include "tl-gaps.h"
#include "tl-join.h"
#include "tl-registry.h"

enum {
    PACKED_HEAD_SIZE = 1 << 20,
};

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

/* Whether the file, once unpacked, begins with a preamble. */
static bool is_packed_part(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInputStream) packed =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_file_read(file, NULL, NULL) : NULL;
    if (packed == NULL)
        return false;
    g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_autoptr(GInputStream) stream = g_converter_input_stream_new(G_INPUT_STREAM(packed), G_CONVERTER(gzip));
    void *data = g_malloc(PACKED_HEAD_SIZE);
    size_t size = 0;
    g_input_stream_read_all(stream, data, PACKED_HEAD_SIZE, &size, NULL, NULL);
    g_autoptr(GBytes) head = g_bytes_new_take(data, size);
    TlCandidate candidate = { 0 };
    tl_candidate_read_preamble(&candidate, head);
    return candidate.format != NULL;
}

/* Packed files are not joined, but their first must not pass for the whole. */
static void doubt_packed(TlParts *self, const char *path)
{
    g_autofree char *unpacked_path = g_strndup(path, strlen(path) - strlen(".gz"));
    g_autofree char *second_name = tl_path_dup_with_ending(unpacked_path, "-2");
    g_autofree char *second_path = g_strconcat(second_name, ".gz", NULL);
    TlPartLabel label;
    if (tl_part_label_read(&label, unpacked_path))
        self->ending = label.ending;
    else if (is_packed_part(second_path))
        self->ending = TL_PART_GOES_ON;
}

/* A first file can have a number too: in the name that it was given, or because that name was taken. */
static void find_capture(TlParts *self, const char *path, const TlOptions *options)
{
    g_autoptr(TlCandidate) named = tl_candidate_new(path);
    if (named->size > 0 && (named->format != NULL || named->has_label || !join(self, named, false, options)))
        join(self, named, true, options);
    if (g_str_has_suffix(path, ".gz"))
        doubt_packed(self, path);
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

#include "tl-join.h"

#include "tl-file-range.h"

#include <string.h>

enum {
    MAX_SEARCHED = 512, /* files of a folder that are read for the sake of one that shows no sign of being a part */
    PIECE_SIZE = 256 << 10,
    MARK_SIZE = 3, /* of UTF-8's byte order mark */
};

/* Whether @later directly follows @earlier, and the labels disagree only because an editor or a version control system
 * has changed every line end of @earlier, or given it a byte order mark. */
static bool follows_converted(const TlCandidate *earlier, const TlCandidate *later)
{
    if (tl_candidate_compare(later->format, earlier, earlier->size, later) != TL_SEQUEL_NEXT)
        return false;
    int64_t n_lines = 0;
    for (uint64_t at = earlier->preamble_size; at < earlier->size; at += PIECE_SIZE) {
        g_autoptr(GBytes) piece = tl_file_read_range(earlier->path, at, PIECE_SIZE);
        size_t size;
        const char *data = g_bytes_get_data(piece, &size);
        for (size_t i = 0; i < size; i++)
            n_lines += data[i] == '\n';
    }
    int64_t growth = (int64_t)(earlier->label.offset + earlier->size - earlier->preamble_size - later->label.offset);
    return ABS(growth) == n_lines || growth == MARK_SIZE || ABS(growth - MARK_SIZE) == n_lines;
}

/* After a crash while files were being changed, the first file goes on past the start of the second. */
static bool is_first_of(const TlCandidate *first, uint64_t digest, const TlCandidate *later)
{
    const TlPartLabel *label = &later->label;
    return label->first_digest == digest ||
           (label->offset < first->size && label->first_digest == tl_part_digest(first->path, label->offset)) ||
           (ABS((int64_t)(label->offset - first->size)) < (int64_t)first->size / 4 && follows_converted(first, later));
}

/* For a first file that has been renamed, or whose later ones have. Only the digest tells, so it must fit exactly. */
static const TlCandidate *find_renamed_part(const TlCandidate *first, const GPtrArray *folder)
{
    uint64_t digest = tl_part_digest(first->path, first->size);
    for (guint i = 0; i < folder->len; i++) {
        const TlCandidate *other = folder->pdata[i];
        if (other->has_label && other->format != NULL && other->label.first_digest == digest)
            return other;
    }
    return NULL;
}

/* Of the TlCandidate in @others, a part of the latest capture that @first may have begun; or NULL. */
static const TlCandidate *find_later_part(const TlCandidate *first, const GPtrArray *others)
{
    const TlCandidate *found = NULL;
    uint64_t digest = others->len > 1 ? tl_part_digest(first->path, first->size) : 0;
    for (guint i = 0; i < others->len; i++) {
        const TlCandidate *other = others->pdata[i];
        if (other->has_label && other->format != NULL &&
            (found == NULL || other->label.capture > found->label.capture) && is_first_of(first, digest, other))
            found = other;
    }
    return found;
}

static int compare_offsets(const void *a, const void *b)
{
    const TlCandidate *first = *(TlCandidate *const *)a;
    const TlCandidate *second = *(TlCandidate *const *)b;
    return (first->label.offset > second->label.offset) - (first->label.offset < second->label.offset);
}

/* A label beside a file outlasts the file's being replaced, so the digest must fit in any case. */
static const TlCandidate *find_first_part(const GPtrArray *folder, const TlCandidate *named, const TlCandidate *later)
{
    const TlCandidate *found = NULL;
    for (guint i = 0; i < folder->len; i++) {
        const TlCandidate *other = folder->pdata[i];
        bool is_wanted = named->format != NULL || strcmp(other->path, named->path) == 0;
        bool is_better = other->has_label ? other->label.capture == later->label.capture
                                          : found == NULL || (!found->has_label && other->size < found->size);
        if (other->format == NULL && is_wanted && is_better &&
            is_first_of(other, tl_part_digest(other->path, other->size), later))
            found = other;
    }
    return found;
}

void tl_join_by_labels(TlParts *parts, const TlCandidate *named, const GPtrArray *numbered)
{
    const TlCandidate *labelled = named->has_label        ? named
                                  : named->format == NULL ? find_later_part(named, numbered)
                                                          : NULL;
    if (labelled == NULL && named->format != NULL)
        return;
    g_autoptr(GPtrArray) folder = tl_candidates_list_folder(named->path, labelled != NULL ? G_MAXUINT : MAX_SEARCHED);
    if (labelled == NULL && (labelled = find_renamed_part(named, folder)) == NULL)
        return;
    g_autoptr(GPtrArray) later = g_ptr_array_new();
    for (guint i = 0; i < folder->len; i++) {
        TlCandidate *other = folder->pdata[i];
        if (other->has_label && other->format != NULL && other->label.capture == labelled->label.capture)
            g_ptr_array_add(later, other);
    }
    g_ptr_array_sort(later, compare_offsets);

    const TlCandidate *first = later->len > 0 ? find_first_part(folder, named, later->pdata[0]) : NULL;
    if (later->len == 0 || (first == NULL && named->format == NULL)) {
        tl_candidate_append(named, parts, 0);
        parts->ending = named->label.ending;
        return;
    }
    if (first != NULL)
        tl_candidate_append(first, parts, 0);
    uint64_t end = first != NULL ? first->size : 0; /* in the stream, of the parts so far */
    for (guint i = 0; i < later->len; i++) {
        const TlCandidate *part = later->pdata[i];
        uint64_t part_end = part->label.offset + part->size - part->preamble_size;
        const TlCandidate *earlier = i > 0 ? later->pdata[i - 1] : first;
        if (end != part->label.offset && earlier != NULL && follows_converted(earlier, part))
            end = part->label.offset;
        tl_candidate_append(part, parts, (int64_t)(end - part->label.offset));
        end = MAX(end, part_end);
        parts->ending = part->label.ending;
    }
}

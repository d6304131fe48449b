#include "tl-join.h"

#include <string.h>

/* After a crash while files were being changed, the first file goes on past the start of the second. */
static bool is_first_of(const TlCandidate *first, uint64_t digest, const TlCandidate *later)
{
    const TlPartLabel *label = &later->label;
    return label->first_digest == digest ||
           (label->offset < first->size && label->first_digest == tl_part_digest(first->path, label->offset));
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
    if (labelled == NULL)
        return;
    g_autoptr(GPtrArray) folder = tl_candidates_list_folder(named->path);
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
        tl_candidate_append(part, parts, (int64_t)(end - part->label.offset));
        end = MAX(end, part_end);
        parts->ending = part->label.ending;
    }
}

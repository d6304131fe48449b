/* Names only say where to look, and in what order: a capture skips those that are taken, so the files of several
 * captures can lie among each other. Files are first linked where one begins just where another ends. The chains that
 * this gives are then linked across missing files, where they are of one run and follow each other in time. */
#include "tl-join.h"

#include "tl-file-range.h"
#include "tl-intake.h"
#include "tl-registry.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

enum {
    TAIL_SIZE = 16 << 10,
    MAX_TRIES = 16,              /* for each file, of later ones; it keeps the work linear */
    MAX_REPEATED_SIZE = 8 << 20, /* more than a capture moves from one file to the next */
    SOUGHT_SIZE = 1024,          /* of the bytes that may be repeated */
    PIECE_SIZE = 256 << 10,
    LEAST_LIFE_MS = 50, /* of a file that was recorded, and not copied */
    MAX_CHANGE_MS = 10000,
};

typedef struct Link Link;
struct Link {
    const TlCandidate *file;
    uint64_t n_filled_before; /* an empty file or a dangling link may be what is left of a part */
    Link *previous, *next;
    int64_t overlap;      /* with the previous, as tl_candidate_append() takes it */
    const Link *unproven; /* it may come after this one */
    unsigned n_tries;
};

typedef bool (*LinkTest)(Link *earlier, Link *later, const TlOptions *options);

static TlSequel compare(const Link *earlier, const Link *later)
{
    return tl_candidate_compare(later->file->format, earlier->file, earlier->file->size, later->file);
}

/* How many of the last bytes of @earlier were copied to @later, and then not cut off because of a crash. */
static uint64_t count_repeated(const TlCandidate *earlier, const TlCandidate *later, uint64_t most)
{
    uint64_t start = MAX(earlier->preamble_size, earlier->size - MIN(earlier->size, most));
    g_autoptr(GBytes) tail = tl_file_read_range(earlier->path, start, earlier->size - start);
    g_autoptr(GBytes) sought = tl_file_read_range(later->path, later->preamble_size, SOUGHT_SIZE);
    size_t size, sought_size;
    const uint8_t *data = g_bytes_get_data(tail, &size);
    const uint8_t *sought_data = g_bytes_get_data(sought, &sought_size);
    for (size_t at = 0, n_tries = 0; sought_size > 0 && at < size && n_tries < MAX_TRIES; at++) {
        if (data[at] != sought_data[0] || memcmp(data + at, sought_data, MIN(sought_size, size - at)) != 0)
            continue;
        if (tl_candidate_compare(later->format, earlier, start + at, later) >= TL_SEQUEL_CLOSE)
            return size - at;
        n_tries++;
    }
    return 0;
}

static bool follows_directly(Link *earlier, Link *later, const TlOptions *options G_GNUC_UNUSED)
{
    TlSequel sequel = compare(earlier, later);
    /* A few repeated lines can look like a clean seam. The long search reads megabytes, so each file gets only one. */
    uint64_t most = sequel == TL_SEQUEL_NEXT || earlier->n_tries > 0 ? SOUGHT_SIZE : MAX_REPEATED_SIZE;
    bool is_no_name_free =
        later->file->number - earlier->file->number <= later->n_filled_before - earlier->n_filled_before;
    later->overlap = is_no_name_free ? (int64_t)count_repeated(earlier->file, later->file, most) : 0;
    return sequel == TL_SEQUEL_NEXT || later->overlap > 0 || (sequel == TL_SEQUEL_CLOSE && is_no_name_free);
}

/* The time of the last event in the first @size bytes of the file, when it is read alone. */
static int64_t find_end_time(const TlCandidate *file, uint64_t size, const TlOptions *options)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlDecoding decoding = { builder, options, .order = { INT64_MAX, SIZE_MAX }, .is_capture = true };
    g_autoptr(TlIntake) intake = tl_intake_new(&decoding);
    bool is_fed = true;
    for (uint64_t at = 0; is_fed && at < size; at += PIECE_SIZE) {
        g_autoptr(GBytes) piece = tl_file_read_range(file->path, at, MIN(size - at, PIECE_SIZE));
        is_fed = tl_intake_feed(intake, g_bytes_get_data(piece, NULL), g_bytes_get_size(piece), NULL);
    }
    if (is_fed)
        tl_intake_finish(intake, NULL);
    return tl_builder_get_range(builder).end_ns;
}

static bool follows_missing_files(Link *earlier, Link *later, const TlOptions *options)
{
    TlSequel sequel = compare(earlier, later);
    bool has_room = later->file->number > earlier->file->number + 1;
    if (sequel < (has_room ? TL_SEQUEL_POSSIBLE : TL_SEQUEL_LATER))
        return false;
    /* Where time does not go on, a clock may have wrapped or started again in the missing files. */
    bool is_later = find_end_time(later->file, later->file->preamble_size + TAIL_SIZE, options) >
                    find_end_time(earlier->file, earlier->file->size, options);
    later->overlap = -1;
    earlier->unproven = is_later || has_room ? later : earlier->unproven;
    return is_later && has_room && sequel >= TL_SEQUEL_LATER;
}

/* Tries each file that lacks a previous one on those before it that lack a next one, the nearest first. */
static void link_all(Link *links, size_t n_links, LinkTest follows, const TlOptions *options)
{
    g_auto(GQueue) ends = G_QUEUE_INIT;
    for (Link *link = links; link < links + n_links; link++) {
        bool is_seeking = link->file->format != NULL && !link->file->has_label && link->previous == NULL;
        for (GList *end = ends.head, *further; is_seeking && end != NULL; end = further) {
            Link *earlier = end->data;
            further = end->next;
            if (follows(earlier, link, options)) {
                earlier->next = link;
                link->previous = earlier;
                is_seeking = false;
            }
            if (!is_seeking || ++earlier->n_tries == MAX_TRIES)
                g_queue_delete_link(&ends, end);
        }
        link->n_tries = 0;
        if (link->next == NULL && !link->file->has_label)
            g_queue_push_head(&ends, link);
    }
}

static int64_t to_ms(struct statx_timestamp time)
{
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

/* A capture makes the next file, and then cuts the old one back. Copying the files loses this evidence. */
static bool was_split_off(const TlCandidate *earlier, const TlCandidate *later)
{
    const unsigned wanted = STATX_BTIME | STATX_MTIME;
    struct statx old, new;
    if (statx(AT_FDCWD, earlier->path, 0, wanted, &old) < 0 || statx(AT_FDCWD, later->path, 0, wanted, &new) < 0 ||
        (old.stx_mask & new.stx_mask &wanted) != wanted)
        return false;
    int64_t change_ms = to_ms(old.stx_mtime) - to_ms(new.stx_btime);
    return to_ms(new.stx_btime) - to_ms(old.stx_btime) >= LEAST_LIFE_MS && change_ms >= 0 && change_ms <= MAX_CHANGE_MS;
}

/* The file of another firmware has no preamble, so its bytes are those of any unrelated trace. */
static bool has_firmware_changed(const TlCandidate *last, const TlCandidate *later)
{
    bool has_next_name = last->format != NULL && later->number == last->number + 1;
    if (later->format != NULL || !(has_next_name || was_split_off(last, later)))
        return false;
    for (const TlFormat *const *format = tl_registry_list(); *format != NULL; format++)
        if ((*format)->parts != NULL &&
            tl_candidate_compare((*format)->parts, last, last->size, later) == TL_SEQUEL_OTHER_FIRMWARE)
            return true;
    return false;
}

void tl_join_by_bytes(TlParts *parts, const TlCandidate *named, const GPtrArray *numbered, const TlOptions *options)
{
    g_autofree Link *links = g_new0(Link, numbered->len);
    const Link *link = NULL;
    for (guint i = 0; i < numbered->len; i++) {
        links[i].file = numbered->pdata[i];
        links[i].n_filled_before = i > 0 ? links[i - 1].n_filled_before + (links[i - 1].file->size > 0) : 0;
        link = strcmp(links[i].file->path, named->path) == 0 ? &links[i] : link;
    }
    if (link == NULL)
        return;
    link_all(links, numbered->len, follows_directly, options);
    link_all(links, numbered->len, follows_missing_files, options);

    while (link->previous != NULL)
        link = link->previous;
    for (tl_candidate_append(link->file, parts, 0); link->next != NULL; link = link->next)
        tl_candidate_append(link->next->file, parts, link->next->overlap);
    if (link->unproven != NULL && link->unproven->previous == NULL)
        parts->unproven_path = g_strdup(link->unproven->file->path);
    for (const Link *later = link + 1; later < links + numbered->len; later++)
        if (has_firmware_changed(link->file, later->file))
            parts->ending = TL_PART_FIRMWARE_CHANGED;
}

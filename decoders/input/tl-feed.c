#include "tl-feed.h"

#include "tl-candidate.h"
#include "tl-gaps.h"
#include "tl-intake.h"
#include "tl-notes.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIECE_SIZE = 48 << 10, /* a larger one pushes the decoder's tables out of the cache */
};

typedef struct {
    TlDecoding *decoding;
    const TlParts *parts;
    TlIntake *intake;
    uint64_t n_fed, n_expected; /* bytes, of all parts */

    /* Of the file at hand */
    int fd;
    struct stat status;
    uint64_t offset;
    const char *why_short; /* set if reading ended before it should have */

    uint8_t buffer[PIECE_SIZE];
} Feed;

bool tl_feed_fail_with_errno(int number, GError **error)
{
    const char *advice = number == ENOENT   ? _("Check the name, and that its drive is connected.")
                         : number == EACCES ? _("Check who may read it and its folders.")
                                            : _("Check the file and its drive.");
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(number), "%s. %s", g_strerror(number), advice);
    return false;
}

/* Waits in poll() rather than in read(), so that a Cancel ends the wait for a pipe. */
static ssize_t read_some(Feed *self, uint64_t most)
{
    GCancellable *cancellable = self->decoding->cancellable;
    GPollFD fds[2] = { { .fd = self->fd, .events = G_IO_IN } };
    bool can_cancel = !S_ISREG(self->status.st_mode) && g_cancellable_make_pollfd(cancellable, &fds[1]);
    ssize_t size;
    do {
        if (!S_ISREG(self->status.st_mode))
            g_poll(fds, 1 + can_cancel, -1);
        size = g_cancellable_is_cancelled(cancellable) ? 0 : read(self->fd, self->buffer, MIN(most, PIECE_SIZE));
    } while (size < 0 && (errno == EINTR || errno == EAGAIN));
    if (can_cancel)
        g_cancellable_release_fd(cancellable);
    return size;
}

static bool give_up_file(Feed *self, GError **error)
{
    tl_inputs_note_mishap();
    self->why_short = _("Reading failed; the rest of the file is missing.");
    return self->n_fed > 0 || tl_feed_fail_with_errno(errno, error);
}

static bool has_shrunk(const Feed *self)
{
    struct stat now;
    return S_ISREG(self->status.st_mode) && fstat(self->fd, &now) == 0 && now.st_size < self->status.st_size;
}

/* Feeds the file up to @end, or as far as it goes. */
static bool feed_until(Feed *self, uint64_t end, GError **error)
{
    ssize_t size = 1;
    while (self->offset < end && (size = read_some(self, end - self->offset)) > 0) {
        self->offset += size;
        self->n_fed += size;
        double fraction = self->n_expected > 0 ? (double)self->n_fed / (double)self->n_expected : -1;
        if (!tl_intake_feed(self->intake, self->buffer, size, error) ||
            !tl_decoding_keep_going(self->decoding, fraction, error))
            return false;
    }
    if (size < 0)
        return give_up_file(self, error);
    if (size == 0 && (end != UINT64_MAX || has_shrunk(self)))
        self->why_short = _("The file became shorter while it was being read. Open it again.");
    return tl_decoding_keep_going(self->decoding, -1, error);
}

static bool feed_open_file(Feed *self, const TlPart *part, GError **error)
{
    g_autoptr(GArray) gaps = S_ISREG(self->status.st_mode) ? tl_gaps_read(part->path) : NULL;
    uint64_t size = MIN(part->end, (uint64_t)self->status.st_size);
    for (guint i = 0; gaps != NULL && i < gaps->len && g_array_index(gaps, uint64_t, i) <= size; i++)
        if (!feed_until(self, g_array_index(gaps, uint64_t, i), error) || !tl_intake_mark_gap(self->intake, error))
            return false;
    return feed_until(self, part->end, error);
}

/* After bytes that are missing, the preamble tells the decoder where the stream stands. */
static bool feed_part(Feed *self, const TlPart *part, GError **error)
{
    bool follows_missing = part->follows_missing || self->why_short != NULL;
    if (follows_missing && !tl_intake_mark_gap(self->intake, error))
        return false;
    if (self->why_short != NULL)
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(self->n_fed), self->why_short);
    self->why_short = NULL;
    self->offset = follows_missing ? 0 : part->preamble_size;

    /* Without O_NONBLOCK, opening a pipe that has no writer yet could not be cancelled. */
    self->fd = g_str_equal(part->path, "-") ? dup(STDIN_FILENO)
                                            : open(part->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (self->fd < 0)
        return give_up_file(self, error);
    bool is_ready = fstat(self->fd, &self->status) == 0 &&
                    (self->offset == 0 || lseek(self->fd, (off_t)self->offset, SEEK_SET) >= 0);
    bool is_fed = is_ready ? feed_open_file(self, part, error) : give_up_file(self, error);
    close(self->fd);
    return is_fed;
}

/* Past a limit on the input's size, what the decoder holds back is still good. Once the builder is full it would name
 * things that have no entity, and is worth having only if there is nothing else. */
static void release_held_events(TlIntake *intake, const TlBuilder *builder, const GError *failure)
{
    if (g_error_matches(failure, TL_DECODE_ERROR, TL_DECODE_ERROR_LIMIT) &&
        (tl_builder_get_exceeded_limit(builder) == NULL || tl_builder_get_n_events(builder) == 0))
        tl_intake_finish(intake, NULL);
}

static void doubt_at(TlBuilder *builder, int64_t time_ns, TlPlace place, const char *message)
{
    tl_builder_doubt(builder, TL_DOUBT_OMISSION, place, message);
    if (tl_builder_get_n_events(builder) > 0)
        tl_builder_add_loss(builder, TL_NO_ENTITY, (TlRange){ time_ns, time_ns }, 0);
}

void tl_feed_doubt_end(TlBuilder *builder, TlPlace place, const char *message)
{
    doubt_at(builder, tl_builder_get_range(builder).end_ns, place, message);
}

/* A file may be packed or come through a pipe, so its label is sought in what the decoder gets. */
static TlPartLabel find_label(const TlDecoding *decoding, const TlParts *parts)
{
    TlCandidate start = { 0 };
    g_autoptr(GBytes) head = g_bytes_new_static(decoding->lead->data, decoding->lead->len);
    if (decoding->begins_at_seam)
        tl_candidate_read_preamble(&start, head);
    else
        start.has_label = tl_part_label_read(&start.label, tl_parts_get(parts, 0)->path);
    return start.has_label ? start.label : (TlPartLabel){ 0 };
}

/* By its first event, the decoder has been fed all of a preamble. */
static void read_notes(void *feed)
{
    const Feed *self = feed;
    const char *path = tl_parts_get(self->parts, 0)->path;
    g_autoptr(GBytes) head = g_bytes_new_static(self->decoding->lead->data, self->decoding->lead->len);
    TlCandidate start = { 0 };
    tl_candidate_read_preamble(&start, head);
    if (start.has_label && start.label.is_excerpt) {
        g_autoptr(GString) notes = g_string_new(NULL);
        start.format->read_notes(head, notes);
        tl_notes_read(notes->str, self->decoding->builder);
    } else if (tl_part_label_read(&start.label, path) && start.label.is_excerpt) {
        g_autofree char *notes = tl_part_label_dup_notes(path);
        tl_notes_read(notes, self->decoding->builder);
    }
}

static void inherit_doubts(const TlDecoding *decoding, unsigned doubts)
{
    if (tl_options_get(decoding->options, "frequency") != NULL)
        doubts &= ~(1U << TL_DOUBT_SCALE);
    for (TlDoubt doubt = 0; doubt < TL_N_DOUBTS; doubt++)
        if (doubts >> doubt & 1)
            tl_decoding_inherit_doubt(decoding, doubt);
}

static void doubt_missing_ends(const TlDecoding *decoding, const TlParts *parts, bool is_excerpt)
{
    TlBuilder *builder = decoding->builder;
    bool lacks_start = decoding->begins_at_seam && !is_excerpt && tl_options_get(decoding->options, "alone") == NULL;
    if (lacks_start || parts->ending != TL_PART_IS_LAST)
        tl_builder_offer(builder, "alone", _("Rules can still be judged for the file that you opened."), "");
    if (lacks_start) {
        doubt_at(builder, tl_builder_get_range(builder).start_ns, TL_NOWHERE,
                 _("The first files of this capture are missing: a ring has deleted them, or they were not copied. To "
                   "judge one file by itself, give --alone."));
    }
    if (parts->ending == TL_PART_GOES_ON) {
        tl_feed_doubt_end(
            builder, TL_NOWHERE,
            _("The last files of this capture are missing. Put them in the same folder, unpacked, or give "
              "--alone to judge one file by itself."));
    } else if (parts->ending == TL_PART_FIRMWARE_CHANGED) {
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The firmware changed during this capture, which went on in a new file. That is a trace of "
                           "its own, and is left out here. To judge one file by itself, give --alone."));
    } else if (parts->unproven_path != NULL) {
        g_autofree char *name = g_filename_display_basename(parts->unproven_path);
        g_autofree char *message =
            g_strdup_printf(_("“%s” may be a later part of this capture, but its bytes do not prove that, so it is "
                              "left out. If it is not, move it away."),
                            name);
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE, message);
    }
}

static uint64_t get_size(const char *path)
{
    struct stat status;
    int result = g_str_equal(path, "-") ? fstat(STDIN_FILENO, &status) : stat(path, &status);
    return result == 0 ? status.st_size : 0;
}

static void doubt_silences(const TlDecoding *decoding, const TlParts *parts)
{
    for (guint i = 0; i < parts->files->len; i++) {
        const char *path = tl_parts_get(parts, i)->path;
        tl_gaps_doubt_silences(path, get_size(path), decoding->builder);
    }
    if (decoding->has_silence_mark && tl_builder_get_doubt(decoding->builder, TL_DOUBT_OMISSION) == NULL)
        tl_builder_doubt(decoding->builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("The board fell silent or was disconnected during the capture, so what it did then is not "
                           "known."));
}

static bool feed_all(TlDecoding *decoding, const TlParts *parts, GError **error)
{
    g_autoptr(TlIntake) intake = tl_intake_new(decoding);
    g_autofree Feed *self = g_new0(Feed, 1);
    self->decoding = decoding;
    self->parts = parts;
    self->intake = intake;
    tl_builder_call_before_events(decoding->builder, read_notes, self);
    for (guint i = 0; i < parts->files->len; i++)
        self->n_expected += get_size(tl_parts_get(parts, i)->path);

    for (guint i = 0; i < parts->files->len; i++) {
        if ((i > 0 && parts->are_listed && !tl_intake_end_file(intake, error)) ||
            !feed_part(self, tl_parts_get(parts, i), error)) {
            release_held_events(intake, decoding->builder, *error);
            return false;
        }
    }
    decoding->lacks_end =
        parts->ending == TL_PART_GOES_ON || parts->goes_on_unread || find_label(decoding, parts).is_excerpt;
    if (!tl_intake_finish(intake, error))
        return false;
    /* Only now, when the decoder holds no more events back, is the end known. */
    if (self->why_short != NULL)
        tl_feed_doubt_end(decoding->builder, TL_AT_BYTE(self->n_fed), self->why_short);
    TlPartLabel label = find_label(decoding, parts);
    doubt_missing_ends(decoding, parts, label.is_excerpt);
    inherit_doubts(decoding, label.doubts);
    doubt_silences(decoding, parts);
    return true;
}

bool tl_feed_parts(TlDecoding *decoding, const TlParts *parts, GError **error)
{
    decoding->lead = g_byte_array_sized_new(1);
    bool is_fed = feed_all(decoding, parts, error);
    tl_builder_call_before_events(decoding->builder, NULL, NULL);
    g_clear_pointer(&decoding->lead, g_byte_array_unref);
    return is_fed;
}

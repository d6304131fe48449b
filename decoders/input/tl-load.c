#include "tl-load.h"

#include "tl-gaps.h"
#include "tl-intake.h"
#include "tl-registry.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    HEAD_SIZE = 256 << 10,
    PIECE_SIZE = 48 << 10, /* a larger one pushes the decoder's tables out of the cache */
    PROGRESS_PERIOD_US = 40000,
    US_PER_ENTITY = 5, /* each snapshot is copied and laid out anew, so one with very many entities comes less often */
};

/* Nearly every trace is in order within the first bounds. The last hold all records, and suit any input. */
static const TlSorterBounds order_attempts[] = {
    { .slack_ns = 20000000, .max_held = 1 << 18, .trusts_order = true },
    { .slack_ns = 20000000, .max_held = 1 << 18 },
    { .slack_ns = 2000000000, .max_held = 1 << 21 },
    { .slack_ns = INT64_MAX, .max_held = SIZE_MAX },
};

typedef struct {
    TlLoad *load;
    TlSymbols *symbols;
    int fd;
    struct stat status;
    uint8_t *buffer;
    double fraction;
    int64_t next_progress_us, published_us;
    uint64_t n_published_events;
    const char *why_short; /* set if reading ended before the file's end */
    bool is_full;          /* a limit, or a want of room, has ended the load */
} Input;

static void report_progress(TlDecoding *decoding, double fraction)
{
    Input *input = decoding->progress_data;
    TlLoad *load = input->load;
    if (fraction >= 0)
        input->fraction = MIN(fraction, 1);
    int64_t now_us = g_get_monotonic_time();
    if (load->progress == NULL || now_us < input->next_progress_us)
        return;

    input->next_progress_us = now_us + PROGRESS_PERIOD_US;
    uint64_t n_events = tl_builder_get_n_events(decoding->builder);
    bool has_news =
        load->wants_snapshots && n_events > 0 && n_events != input->n_published_events &&
        now_us - input->published_us >= (int64_t)tl_builder_get_n_entities(decoding->builder) * US_PER_ENTITY;
    if (has_news) {
        input->n_published_events = n_events;
        input->published_us = now_us;
    }
    if (decoding->is_live && !has_news)
        return;
    g_autoptr(TlSnapshot) snapshot = has_news ? tl_builder_snapshot(decoding->builder) : NULL;
    load->progress(snapshot, input->fraction, load->progress_data);
}

static bool fail_with_errno(int number, GError **error)
{
    const char *advice = number == ENOENT   ? _("Check the name, and that its drive is connected.")
                         : number == EACCES ? _("Check who may read it and its folders.")
                                            : _("Check the file and its drive.");
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(number), "%s. %s", g_strerror(number), advice);
    return false;
}

/* Waits in poll() rather than in read(), so that a Cancel ends the wait for a pipe. */
static ssize_t read_some(Input *input, uint64_t most)
{
    GPollFD fds[2] = { { .fd = input->fd, .events = G_IO_IN } };
    bool can_cancel = !S_ISREG(input->status.st_mode) && g_cancellable_make_pollfd(input->load->cancellable, &fds[1]);
    ssize_t size;
    do {
        if (!S_ISREG(input->status.st_mode))
            g_poll(fds, 1 + can_cancel, -1);
        size = g_cancellable_is_cancelled(input->load->cancellable)
                   ? 0
                   : read(input->fd, input->buffer, MIN(most, PIECE_SIZE));
    } while (size < 0 && (errno == EINTR || errno == EAGAIN));
    if (can_cancel)
        g_cancellable_release_fd(input->load->cancellable);
    return size;
}

/* No check may pass on the strength of a part. The loss marks its end on the timeline. */
static void cut_short(TlBuilder *builder, TlPlace place, const char *message)
{
    int64_t end_ns = tl_builder_get_range(builder).end_ns;
    tl_builder_doubt(builder, TL_DOUBT_OMISSION, place, message);
    if (tl_builder_get_n_events(builder) > 0)
        tl_builder_add_loss(builder, TL_NO_ENTITY, (TlRange){ end_ns, end_ns }, 0);
}

/* A capture's file is cut back at each seam, which is no news. */
static bool has_shrunk(const Input *input, uint64_t end_offset)
{
    struct stat now;
    return input->load->follow == NULL && end_offset > 0 && S_ISREG(input->status.st_mode) &&
           fstat(input->fd, &now) == 0 && now.st_size < input->status.st_size;
}

/* Reads up to the end of the stretch, and makes it the last if the input ends before that. */
static bool decode_stretch(Input *input, TlIntake *intake, TlReading *reading, TlStretch *stretch, GError **error)
{
    TlDecoding *decoding = reading->decoding;
    ssize_t size = 1;
    while (reading->offset < stretch->end && (size = read_some(input, stretch->end - reading->offset)) > 0) {
        reading->offset += size;
        bool has_size = input->status.st_size > 0 && !decoding->is_live;
        double fraction = has_size ? (double)reading->offset / (double)input->status.st_size : -1;
        if (!tl_intake_feed(intake, input->buffer, size, error) || !tl_decoding_keep_going(decoding, fraction, error))
            return false;
    }
    if (size < 0 && reading->offset == 0)
        return fail_with_errno(errno, error);
    if (size < 0)
        input->why_short = _("Reading failed; the rest of the file is missing.");
    if (size == 0 && has_shrunk(input, reading->offset))
        input->why_short = _("The file became shorter while it was being read. Open it again.");
    stretch->is_last |= size <= 0 || (decoding->is_live && decoding->next_recording_offset > 0);
    return size <= 0 || !stretch->ends_in_gap || tl_intake_mark_gap(intake, error);
}

static TlStretch get_stretch(const Input *input, const TlReading *reading, const GArray *gaps)
{
    if (input->load->follow != NULL)
        return input->load->follow(reading, input->load->follow_data);
    if (gaps != NULL && reading->n_gaps < gaps->len)
        return (TlStretch){ g_array_index(gaps, uint64_t, reading->n_gaps), .ends_in_gap = true };
    return (TlStretch){ UINT64_MAX, .is_last = true };
}

/* Past a limit on the input's size, what the decoder holds back is still good. Once the builder is full it would name
 * things that have no entity, and is worth having only if there is nothing else. */
static void release_held_events(TlIntake *intake, const TlBuilder *builder, const GError *failure)
{
    if (g_error_matches(failure, TL_DECODE_ERROR, TL_DECODE_ERROR_LIMIT) &&
        (tl_builder_get_exceeded_limit(builder) == NULL || tl_builder_get_n_events(builder) == 0))
        tl_intake_finish(intake, NULL);
}

static bool decode_stream(Input *input, TlDecoding *decoding, GError **error)
{
    g_autoptr(GArray) gaps = S_ISREG(input->status.st_mode) ? tl_gaps_read(input->load->path) : NULL;
    decoding->is_capture = gaps != NULL || decoding->is_live;
    g_autoptr(TlIntake) intake = tl_intake_new(decoding);
    TlReading reading = { decoding };
    input->why_short = NULL;
    for (TlStretch stretch = { 0 }; !stretch.is_last;) {
        stretch = get_stretch(input, &reading, gaps);
        if (!decode_stretch(input, intake, &reading, &stretch, error)) {
            release_held_events(intake, decoding->builder, *error);
            return false;
        }
        reading.format = tl_intake_get_format(intake);
        reading.n_gaps += stretch.ends_in_gap;
        if (decoding->is_live) /* it has caught up, and the follower sets the pace */
            input->next_progress_us = 0;
        if (!tl_decoding_keep_going(decoding, -1, error))
            return false;
    }
    if (!tl_intake_finish(intake, error))
        return false;
    if (input->why_short != NULL) /* only now, when the decoder holds no more events back, is the end known */
        cut_short(decoding->builder, TL_AT_BYTE(reading.offset), input->why_short);
    if (S_ISREG(input->status.st_mode))
        tl_gaps_doubt_silences(input->load->path, reading.offset, decoding->builder);
    return true;
}

static bool is_standard_input(const Input *input)
{
    return strcmp(input->load->path, "-") == 0;
}

static bool can_read_again(const Input *input)
{
    return !is_standard_input(input) && (S_ISREG(input->status.st_mode) || S_ISDIR(input->status.st_mode));
}

/* The format that will open the path by itself, or NULL if the input is a stream. */
static const TlFormat *find_opener(Input *input)
{
    const TlLoad *load = input->load;
    if (!can_read_again(input) || load->follow != NULL)
        return NULL;
    if (S_ISDIR(input->status.st_mode))
        return tl_registry_match_path(load->path, load->options).format;

    ssize_t size = pread(input->fd, input->buffer, HEAD_SIZE, 0);
    size = MAX(size, 0);
    TlMatch match = tl_registry_match_head(&(TlHead){ input->buffer, size, true, size < HEAD_SIZE }, load->options);
    if (match.score < TL_MATCH_SURE) {
        TlMatch by_path = tl_registry_match_path(load->path, load->options);
        if (by_path.score >= match.score)
            match = by_path;
    }
    return match.format != NULL && match.format->open != NULL ? match.format : NULL;
}

static bool decode(Input *input, TlDecoding *decoding, GError **error)
{
    if (can_read_again(input) && tl_symbols_is_elf(input->load->path))
        return tl_refuse(error, TL_DECODE_ERROR_UNRECOGNIZED,
                         _("This is an ELF program, not a trace. To take names from it, open its trace with --elf "
                           "FILE, or drop it on the window while the trace is open."));
    const TlFormat *opener = find_opener(input);
    if (opener != NULL) {
        tl_builder_set_format(decoding->builder, opener->name);
        return opener->open(decoding, input->load->path, error);
    }
    if (S_ISDIR(input->status.st_mode))
        return tl_refuse(error, TL_DECODE_ERROR_UNRECOGNIZED,
                         _("This folder is not a trace: it holds no OTF2 anchor file and no EZTrace logs. If the trace "
                           "is a file inside it, open that file."));
    if (can_read_again(input) && lseek(input->fd, 0, SEEK_SET) < 0)
        return fail_with_errno(errno, error);
    return decode_stream(input, decoding, error);
}

static TlSnapshot *attempt(Input *input, TlSorterBounds *order, GError **error)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlDecoding decoding = {
        .builder = builder,
        .options = input->load->options,
        .cancellable = input->load->cancellable,
        .symbols = input->symbols,
        .path = input->load->path,
        .inputs = input->load->inputs,
        .order = *order,
        .is_live = input->load->follow != NULL,
        .progress = report_progress,
        .progress_data = input,
    };
    g_autoptr(GError) failure = NULL;
    if (decode(input, &decoding, &failure) && tl_decoding_keep_going(&decoding, 1, &failure) &&
        tl_builder_get_n_events(builder) == 0)
        tl_refuse(&failure, TL_DECODE_ERROR_DAMAGED, _("The trace has no events. Record for longer."));
    *order = decoding.order;
    input->load->next_recording_offset = decoding.is_live ? decoding.next_recording_offset : 0;
    input->load->needed_option = decoding.needed_option;

    bool has_part = tl_builder_get_n_events(builder) > 0;
    if (has_part && g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("Loading was cancelled; this is only the first part of the trace."));
    } else if (has_part && (g_error_matches(failure, TL_DECODE_ERROR, TL_DECODE_ERROR_LIMIT) ||
                            g_error_matches(failure, TL_DECODE_ERROR, TL_DECODE_ERROR_NO_ROOM))) {
        g_autofree char *message = g_strdup_printf(_("This is only the first part of the trace. %s"), failure->message);
        cut_short(builder, TL_NOWHERE, message);
        input->is_full = true;
    } else if (failure != NULL) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    tl_symbols_add_notes(input->symbols, builder);
    tl_builder_finish(builder);
    return tl_builder_snapshot(builder);
}

static TlSnapshot *attempt_until_ordered(Input *input, GError **error)
{
    const size_t last = G_N_ELEMENTS(order_attempts) - 1;
    const size_t first = input->load->follow != NULL; /* reading a capture again would set the live view far back */
    for (size_t i = can_read_again(input) ? first : last;;) {
        g_autoptr(GError) failure = NULL;
        TlSorterBounds order = order_attempts[i];
        TlSnapshot *snapshot = attempt(input, &order, &failure);
        if (i == last || !g_error_matches(failure, TL_DECODE_ERROR, TL_DECODE_ERROR_DISORDER)) {
            if (failure != NULL)
                g_propagate_error(error, g_steal_pointer(&failure));
            return snapshot;
        }
        for (i++; i < last && order.lateness_ns > (uint64_t)order_attempts[i].slack_ns;)
            i++;
    }
}

/* A capture goes on when no more of its file can be shown. The part stays in view until that file is closed, so that
 * the follower can go on with the next. */
static void wait_for_end_of_file(const TlLoad *load, TlSnapshot *part)
{
    if (load->progress != NULL && load->wants_snapshots)
        load->progress(part, -1, load->progress_data);
    TlReading reading = { 0 };
    for (TlStretch stretch = { 0 }; !stretch.is_last && !g_cancellable_is_cancelled(load->cancellable);) {
        stretch = load->follow(&reading, load->follow_data);
        reading.offset = stretch.end;
        reading.n_gaps += stretch.ends_in_gap;
    }
}

static bool open_symbols(Input *input, GError **error)
{
    const char *path = tl_options_get(input->load->options, "elf");
    g_autoptr(GError) failure = NULL;
    if (path == NULL || (input->symbols = tl_symbols_open(path, &failure)) != NULL)
        return true;
    input->load->needed_option = failure->code == TL_DECODE_ERROR_NEEDS_OPTION ? "elf" : NULL;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static void note_inputs(const TlLoad *self)
{
    g_autofree char *gaps_path = g_strconcat(self->path, TL_GAPS_SUFFIX, NULL);
    tl_inputs_add(self->inputs, TL_INPUT_TRACE, self->path);
    tl_inputs_add(self->inputs, TL_INPUT_TRACE, gaps_path);
    tl_inputs_add(self->inputs, TL_INPUT_PROGRAM, tl_options_get(self->options, "elf"));
}

TlSnapshot *tl_load_run(TlLoad *self, GError **error)
{
    note_inputs(self);
    g_autofree uint8_t *buffer = g_malloc(HEAD_SIZE);
    Input input = { .load = self, .buffer = buffer, .fraction = -1 };
    /* Without O_NONBLOCK, opening a pipe that has no writer yet could not be cancelled. */
    input.fd =
        is_standard_input(&input) ? dup(STDIN_FILENO) : open(self->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    TlSnapshot *snapshot = NULL;
    if (input.fd < 0 || fstat(input.fd, &input.status) < 0)
        fail_with_errno(errno, error);
    else if (open_symbols(&input, error))
        snapshot = attempt_until_ordered(&input, error);
    if (input.is_full && self->follow != NULL)
        wait_for_end_of_file(self, snapshot);
    g_clear_pointer(&input.symbols, tl_symbols_free);
    if (input.fd >= 0)
        close(input.fd);
    return snapshot;
}

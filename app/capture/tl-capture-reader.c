/* The thread that moves bytes from the connection to the file, and keeps the connection going. It never decodes them.
 */
#include "tl-capture-private.h"

#include "tl-core-links.h"
#include "tl-handshake.h"
#include "tl-known-boards.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 256 << 10,
    MOST_WAITING_SIZE = 16 << 20, /* more than the kernel buffers for a connection */
    LONGEST_WAIT_MS = 200,
    LAST_QUIET_MS = 60,     /* after "stop", the board's last bytes are awaited this long, */
    LAST_BYTES_US = 400000, /* and taken for at most this long */
    CHECK_US = 2000000,     /* between checks of a quiet connection */
};

typedef struct {
    TlCapture *capture;
    TlConnection *connection;
    GPollFD stop_fd;
    TlHandshake handshake;
    TlCoreLinks *core_links;
    GByteArray *merged; /* what those have given, until it is written */
    int64_t checked_us;
    uint64_t n_stored_bytes;
    bool has_file;
    bool is_waking; /* the last sleep has no end yet */
    GError *error;
    uint8_t buffer[BUFFER_SIZE];
} Reader;

typedef enum {
    CONNECTION_QUIET,
    CONNECTION_GAVE_BYTES,
    CONNECTION_DOWN,
} ConnectionNews;

static bool goes_on(const Reader *self)
{
    return self->error == NULL && !g_cancellable_is_cancelled(self->capture->stopping);
}

static void keep_latest_bytes(TlCapture *capture, const uint8_t *data, size_t size)
{
    size_t n_new = MIN(size, sizeof capture->latest_bytes);
    size_t n_old = sizeof capture->latest_bytes - n_new;
    memmove(capture->latest_bytes, capture->latest_bytes + n_new, n_old);
    memcpy(capture->latest_bytes + n_old, data + size - n_new, n_new);
}

/* Call it with `write_lock`. It returns with `lock` held too, so that the keeper sees the gap only with its reason. */
static void mark_gap_and_lock(Reader *self, bool is_wanted)
{
    TlCapture *capture = self->capture;
    TlCaptureFile *file = tl_capture_get_last_file(capture);
    size_t mark_size = is_wanted && self->error == NULL ? tl_capture_file_mark(file, TL_MARK_GAP, &self->error) : 0;
    g_mutex_lock(&capture->lock);
    file->size += mark_size;
    capture->n_bytes += mark_size;
    if (is_wanted)
        g_array_append_val(file->gaps, file->size);
}

/* Call it with `write_lock`. */
static bool ends_in_gap(const TlCapture *capture)
{
    const TlCaptureFile *file = tl_capture_get_last_file(capture);
    return file->gaps->len > 0 && g_array_index(file->gaps, uint64_t, file->gaps->len - 1) == file->size;
}

static int64_t take_sleep_ns(TlCapture *capture)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->lock);
    tl_capture_heed_sleep(capture);
    int64_t slept_ns = capture->unmarked_sleep_ns;
    capture->unmarked_sleep_ns = 0;
    return slept_ns;
}

static void end_waking(Reader *self)
{
    TlCapture *capture = self->capture;
    if (!self->is_waking)
        return;
    self->is_waking = false;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->write_lock);
    mark_gap_and_lock(self, !ends_in_gap(capture));
    g_array_index(capture->sleeps, TlSleep, capture->sleeps->len - 1).end = capture->n_bytes;
    tl_capture_unlock_and_tell(capture);
}

/* Programs are frozen before devices are, and thawed after them. So the bytes that are waiting after a sleep may have
 * come before it or since, and nothing says which. They get a gap on either side. */
static void begin_waking_if_slept(Reader *self)
{
    TlCapture *capture = self->capture;
    int64_t slept_ns = take_sleep_ns(capture);
    if (slept_ns == 0)
        return;
    end_waking(self);
    self->is_waking = true;
    g_mutex_lock(&capture->write_lock);
    mark_gap_and_lock(self, !ends_in_gap(capture));
    g_array_append_vals(capture->sleeps, (&(TlSleep){ capture->n_bytes, UINT64_MAX, slept_ns }), 1);
    tl_capture_unlock_and_tell(capture);
    g_mutex_unlock(&capture->write_lock);
    tl_capture_warn(capture,
                    g_strdup_printf(_("The computer slept for %s, which leaves a gap in the capture. Closing a "
                                      "laptop’s lid suspends it even while it records."),
                                    tl_duration_format(slept_ns).text));
}

static void store(Reader *self, const uint8_t *data, size_t size)
{
    TlCapture *capture = self->capture;
    begin_waking_if_slept(self); /* only now, since it may have slept at any time until these were read */
    if (self->error != NULL)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->write_lock);
    TlCaptureFile *file = tl_capture_get_last_file(capture);
    size_t n_written =
        tl_capture_file_check(file, &self->error) ? tl_capture_file_write(file, data, size, &self->error) : 0;
    self->n_stored_bytes += n_written;
    g_mutex_lock(&capture->lock);
    capture->last_byte_us = self->checked_us = g_get_monotonic_time();
    file->size += n_written;
    capture->n_bytes += n_written;
    keep_latest_bytes(capture, data, n_written);
    tl_capture_unlock_and_tell(capture);
}

/* An unplugged port reads as no bytes, like a quiet one; only poll() tells them apart. */
static ConnectionNews transfer_directly(Reader *self, int timeout_ms)
{
    struct pollfd fds[] = { { self->connection->fd, POLLIN, 0 }, { self->stop_fd.fd, POLLIN, 0 } };
    if (poll(fds, goes_on(self) ? 2 : 1, timeout_ms) <= 0 || fds[0].revents == 0)
        return CONNECTION_QUIET;
    ssize_t size = read(fds[0].fd, self->buffer, sizeof self->buffer);
    if (size < 0 && (errno == EAGAIN || errno == EINTR) && !(fds[0].revents & (POLLHUP | POLLERR)))
        return CONNECTION_QUIET;
    if (size <= 0)
        return CONNECTION_DOWN;
    store(self, self->buffer, size);
    return CONNECTION_GAVE_BYTES;
}

static ConnectionNews store_merged(Reader *self)
{
    if (self->merged->len == 0 || self->error != NULL)
        return CONNECTION_QUIET;
    store(self, self->merged->data, self->merged->len);
    g_byte_array_set_size(self->merged, 0);
    return CONNECTION_GAVE_BYTES;
}

static ConnectionNews transfer_once(Reader *self, int timeout_ms)
{
    if (tl_core_links_is_single(self->core_links))
        return transfer_directly(self, timeout_ms);
    bool is_up =
        tl_core_links_receive(self->core_links, goes_on(self) ? self->stop_fd.fd : -1, timeout_ms, self->merged);
    ConnectionNews news = store_merged(self);
    return is_up ? news : CONNECTION_DOWN;
}

/* After a sleep, it takes all that is waiting. */
static ConnectionNews transfer(Reader *self, int timeout_ms)
{
    ConnectionNews news = transfer_once(self, timeout_ms);
    begin_waking_if_slept(self);
    uint64_t most_bytes = self->n_stored_bytes + MOST_WAITING_SIZE;
    while (self->is_waking && news != CONNECTION_DOWN && self->error == NULL && self->n_stored_bytes < most_bytes) {
        ConnectionNews more = transfer_once(self, 0);
        if (more == CONNECTION_QUIET)
            break;
        news = more;
    }
    end_waking(self);
    return news;
}

/* For when no bytes can be waiting. */
static void mark_any_sleep(Reader *self)
{
    begin_waking_if_slept(self);
    end_waking(self);
}

/* Call it with the lock. */
static TlHandshakeInput get_input(const Reader *self)
{
    const TlCapture *capture = self->capture;
    return (TlHandshakeInput){
        .now_us = g_get_monotonic_time(),
        .last_byte_us = capture->last_byte_us,
        .n_bytes = capture->n_bytes,
        .n_fruitful_bytes = capture->n_fruitful_bytes,
        .is_decoder_behind =
            capture->n_decoded_bytes <= self->handshake.n_bytes_then && capture->n_decoded_bytes < capture->n_bytes,
        .is_board_waiting = tl_core_links_is_seeking(self->core_links),
        .is_on_rtt = capture->settings.transport->is_rtt,
        .recorder = capture->settings.only_listens ? NULL : capture->recorder,
        .is_recognised = capture->clue >= TL_RECORDER_HEARD,
        .baud = capture->settings.transport->has_baud ? capture->settings.baud : 0,
    };
}

static void send_command(Reader *self, TlBoardCommand command)
{
    if (command == TL_BOARD_NO_COMMAND)
        return;
    const TlBoardBytes *bytes = tl_handshake_spell(&self->handshake, command);
    self->connection->transport->send(self->connection, (const uint8_t *)bytes->data, bytes->size);
}

/* Returns how long the connection may be waited for. */
static int shake_hands(Reader *self)
{
    int64_t wait_us = LONGEST_WAIT_MS * G_TIME_SPAN_MILLISECOND;
    g_mutex_lock(&self->capture->lock);
    TlHandshakeInput input = get_input(self);
    bool is_refused = self->capture->refusal != NULL;
    g_mutex_unlock(&self->capture->lock);
    if (input.recorder != NULL && !is_refused)
        send_command(self, tl_handshake_step(&self->handshake, &input, &wait_us));
    return (int)(wait_us / G_TIME_SPAN_MILLISECOND);
}

static void stop_board(Reader *self)
{
    g_mutex_lock(&self->capture->lock);
    self->capture->stopped_us = g_get_monotonic_time();
    TlHandshakeInput input = get_input(self);
    g_mutex_unlock(&self->capture->lock);
    if (input.recorder != NULL)
        send_command(self, tl_handshake_end(&self->handshake, &input));
    int64_t deadline_us = g_get_monotonic_time() + LAST_BYTES_US;
    while (self->error == NULL && transfer(self, LAST_QUIET_MS) == CONNECTION_GAVE_BYTES &&
           g_get_monotonic_time() < deadline_us)
        ;
}

static bool is_sound(Reader *self)
{
    const TlTransport *transport = self->connection->transport;
    if (transport->check == NULL || g_get_monotonic_time() - self->checked_us < CHECK_US)
        return true;
    bool can_give_bytes = transport->check(self->connection, self->capture->stopping);
    self->checked_us = g_get_monotonic_time();
    return can_give_bytes;
}

static void greet_connection(Reader *self)
{
    TlCapture *capture = self->capture;
    const TlConnection *connection = self->connection;
    tl_handshake_begin(&self->handshake);
    g_mutex_lock(&capture->lock);
    if (connection->recorder != NULL) {
        capture->recorder = connection->recorder;
        capture->clue = MAX(capture->clue, TL_RECORDER_HEARD);
    }
    bool may_want_more_links = capture->recorder != NULL && capture->recorder->measure_piece != NULL;
    capture->is_unplugged = false;
    capture->connected_us = self->checked_us = g_get_monotonic_time();
    tl_capture_unlock_and_tell(capture);
    if (connection->transport->has_link_per_core)
        tl_core_links_begin(self->core_links, connection->fd, may_want_more_links);
}

/* Returns true if the connection went down, and false at the end of the capture. */
static bool record(Reader *self)
{
    greet_connection(self);
    bool is_down = false;
    while (goes_on(self) && !is_down) {
        ConnectionNews news = transfer(self, shake_hands(self));
        is_down = news == CONNECTION_DOWN || (news == CONNECTION_QUIET && !is_sound(self));
    }
    if (!is_down)
        stop_board(self);
    tl_core_links_end(self->core_links, self->merged);
    store_merged(self);
    mark_any_sleep(self);
    return is_down;
}

static void show_obstacle(Reader *self)
{
    TlCapture *capture = self->capture;
    const GError *obstacle = self->connection->obstacle;
    g_mutex_lock(&capture->lock);
    capture->obstacle = tl_diagnose_obstacle(obstacle);
    capture->obstacle_text = obstacle != NULL ? g_string_chunk_insert_const(capture->texts, obstacle->message) : NULL;
    tl_capture_unlock_and_tell(capture);
}

/* Any failure may pass: a port that has just appeared is root's alone for a moment. Returns false if the capture has
 * ended first. */
static bool wait_for_board(Reader *self)
{
    const TlTransport *transport = self->connection->transport;
    for (bool is_open = false; !is_open && goes_on(self); show_obstacle(self)) {
        g_poll(&self->stop_fd, 1, transport->retry_ms);
        is_open = goes_on(self) && transport->reopen(self->connection, self->capture->stopping);
        if (self->has_file)
            mark_any_sleep(self);
    }
    return goes_on(self);
}

/* A capture that ends before it could begin has failed, and leaves no file. */
static bool wait_for_first_time(Reader *self)
{
    g_autoptr(GError) first_obstacle = g_error_copy(self->connection->obstacle);
    show_obstacle(self);
    if (wait_for_board(self))
        return true;
    const GError *last_obstacle = self->connection->obstacle;
    self->error = g_error_copy(last_obstacle != NULL ? last_obstacle : first_obstacle);
    return false;
}

static bool reconnect(Reader *self)
{
    TlCapture *capture = self->capture;
    const TlTransport *transport = self->connection->transport;
    bool can_return = transport->disconnect(self->connection, &self->error);
    g_mutex_lock(&capture->write_lock);
    mark_gap_and_lock(self, can_return);
    capture->is_unplugged = true;
    capture->stopped_us = can_return ? 0 : g_get_monotonic_time();
    tl_capture_unlock_and_tell(capture);
    g_mutex_unlock(&capture->write_lock);
    return can_return && wait_for_board(self);
}

static bool begin(Reader *self)
{
    TlCapture *capture = self->capture;
    self->connection = capture->settings.transport->open(&capture->settings, capture->stopping, &self->error);
    if (g_error_matches(self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        g_clear_error(&self->error);
        g_set_error(&self->error, G_IO_ERROR, G_IO_ERROR_CANCELLED,
                    _("The recording ended before %s had answered, so nothing was recorded."),
                    capture->settings.address);
    }
    if (self->connection == NULL || (self->connection->obstacle != NULL && !wait_for_first_time(self)))
        return false;
    TlCaptureFile *file = tl_capture_file_new(capture->path, capture->if_exists, &self->error);
    if (file == NULL)
        return false;
    char *board_key = self->connection->transport->dup_board_key(self->connection);
    const TlRecorder *known = tl_known_boards_get(board_key);
    take_sleep_ns(capture); /* so far there was nothing to miss */
    self->has_file = true;
    g_mutex_lock(&capture->lock);
    capture->board_key = board_key;
    if (known != NULL && capture->clue == TL_RECORDER_ASSUMED)
        capture->recorder = known;
    g_ptr_array_add(capture->files, file);
    tl_capture_unlock_and_tell(capture);
    return true;
}

void *tl_capture_read(void *capture)
{
    g_autofree Reader *self = g_new0(Reader, 1);
    self->capture = capture;
    self->core_links = tl_core_links_new();
    self->merged = g_byte_array_new();
    g_cancellable_make_pollfd(self->capture->stopping, &self->stop_fd);
    if (begin(self))
        while (record(self) && reconnect(self))
            ;
    if (self->connection != NULL)
        self->connection->transport->free(self->connection);
    tl_core_links_free(self->core_links);
    g_byte_array_unref(self->merged);
    g_cancellable_release_fd(self->capture->stopping);

    if (self->error != NULL)
        tl_capture_fail(self->capture, self->error);
    g_mutex_lock(&self->capture->lock);
    self->capture->is_connection_closed = true;
    tl_capture_unlock_and_tell(self->capture);
    return NULL;
}

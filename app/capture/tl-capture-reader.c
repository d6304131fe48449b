/* The thread that moves bytes from the connection to the file, and keeps the connection going. It never looks at them.
 */
#include "tl-capture-private.h"

#include "tl-handshake.h"
#include "tl-known-boards.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 256 << 10,
    LONGEST_WAIT_MS = 200,
    LAST_QUIET_MS = 60,     /* after "stop", the board's last bytes are awaited this long, */
    LAST_BYTES_US = 400000, /* and taken for at most this long */
};

typedef struct {
    TlCapture *capture;
    TlConnection *connection;
    GPollFD stop_fd;
    TlHandshake handshake;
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

/* An unplugged port reads as no bytes, like a quiet one; only poll() tells them apart. */
static ConnectionNews transfer(Reader *self, int timeout_ms)
{
    struct pollfd fds[] = { { self->connection->fd, POLLIN, 0 }, { self->stop_fd.fd, POLLIN, 0 } };
    if (poll(fds, goes_on(self) ? 2 : 1, timeout_ms) <= 0 || fds[0].revents == 0)
        return CONNECTION_QUIET;
    ssize_t size = read(fds[0].fd, self->buffer, sizeof self->buffer);
    if (size < 0 && (errno == EAGAIN || errno == EINTR) && !(fds[0].revents & (POLLHUP | POLLERR)))
        return CONNECTION_QUIET;
    if (size <= 0)
        return CONNECTION_DOWN;

    TlCapture *capture = self->capture;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&capture->write_lock);
    TlCaptureFile *file = tl_capture_get_last_file(capture);
    size_t n_written =
        tl_capture_file_check(file, &self->error) ? tl_capture_file_write(file, self->buffer, size, &self->error) : 0;
    g_mutex_lock(&capture->lock);
    capture->last_byte_us = g_get_monotonic_time();
    file->size += n_written;
    capture->n_bytes += n_written;
    keep_latest_bytes(capture, self->buffer, n_written);
    tl_capture_unlock_and_tell(capture);
    return CONNECTION_GAVE_BYTES;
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

/* Returns true if the connection went down, and false at the end of the capture. */
static bool record(Reader *self)
{
    TlCapture *capture = self->capture;
    tl_handshake_begin(&self->handshake);
    g_mutex_lock(&capture->lock);
    capture->is_unplugged = false;
    capture->connected_us = g_get_monotonic_time();
    tl_capture_unlock_and_tell(capture);

    while (goes_on(self))
        if (transfer(self, shake_hands(self)) == CONNECTION_DOWN)
            return true;
    stop_board(self);
    return false;
}

static bool reconnect(Reader *self)
{
    TlCapture *capture = self->capture;
    const TlTransport *transport = self->connection->transport;
    bool can_return = transport->disconnect(self->connection, &self->error);
    g_mutex_lock(&capture->write_lock);
    TlCaptureFile *file = tl_capture_get_last_file(capture);
    size_t mark_size = can_return ? tl_capture_file_mark(file, TL_MARK_GAP, &self->error) : 0;
    g_mutex_lock(&capture->lock);
    file->size += mark_size;
    capture->n_bytes += mark_size;
    if (can_return)
        g_array_append_val(file->gaps, file->size);
    capture->is_unplugged = true;
    capture->stopped_us = can_return ? 0 : g_get_monotonic_time();
    tl_capture_unlock_and_tell(capture);
    g_mutex_unlock(&capture->write_lock);
    if (!can_return)
        return false;

    /* Any failure may pass: a port that has just appeared is root's alone for a moment. */
    do {
        g_poll(&self->stop_fd, 1, transport->retry_ms);
    } while (goes_on(self) && !transport->reopen(self->connection, capture->stopping));
    return goes_on(self);
}

static bool begin(Reader *self)
{
    TlCapture *capture = self->capture;
    self->connection = capture->settings.transport->open(&capture->settings, capture->stopping, &self->error);
    if (self->connection == NULL)
        return false;
    TlCaptureFile *file = tl_capture_file_new(capture->path, capture->if_exists, &self->error);
    if (file == NULL)
        return false;
    char *board_key = self->connection->transport->dup_board_key(self->connection);
    const TlRecorder *known = tl_known_boards_get(board_key);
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
    g_cancellable_make_pollfd(self->capture->stopping, &self->stop_fd);
    if (begin(self))
        while (record(self) && reconnect(self))
            ;
    if (self->connection != NULL)
        self->connection->transport->free(self->connection);
    g_cancellable_release_fd(self->capture->stopping);

    if (self->error != NULL)
        tl_capture_fail(self->capture, self->error);
    g_mutex_lock(&self->capture->lock);
    self->capture->is_connection_closed = true;
    tl_capture_unlock_and_tell(self->capture);
    return NULL;
}

#include "tl-virtual-board.h"

#include "tl-playback.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

enum {
    LEAST_WAIT_MS = 2, /* as a UART's driver would, it sends in small batches */
    IDLE_WAIT_MS = 1000,
    NO_HOST_WAIT_MS = 50, /* nothing announces that a terminal was opened */
    BURST_US = 20000,     /* a line that was idle cannot make up for more than this */
    BITS_PER_BYTE = 10,
};

struct TlVirtualBoard {
    TlPlayback *playback;
    int baud;
    int master;
    char device[64];
    GCancellable *stopping;
    GThread *thread;

    uint8_t heard[TL_MOST_COMMAND_SIZE]; /* the latest bytes from the host */
    const TlRecorder *recorder;          /* or NULL */
    bool is_playing, has_host, has_greeted;
    int64_t start_us;
    double line_free_us; /* when the bytes so far will have left */
};

static void play_from_start(TlVirtualBoard *self)
{
    tl_playback_rewind(self->playback);
    self->is_playing = true;
    self->start_us = g_get_monotonic_time();
    self->line_free_us = (double)self->start_us;
}

static bool has_heard(const TlVirtualBoard *self, TlBoardCommand command)
{
    const TlBoardBytes *bytes = &self->recorder->commands[command];
    return bytes->size > 0 && memcmp(self->heard + sizeof self->heard - bytes->size, bytes->data, bytes->size) == 0;
}

static void listen_to_host(TlVirtualBoard *self)
{
    for (uint8_t byte; read(self->master, &byte, 1) == 1 && self->recorder != NULL;) {
        memmove(self->heard, self->heard + 1, sizeof self->heard - 1);
        self->heard[sizeof self->heard - 1] = byte;
        if (has_heard(self, TL_BOARD_STOP)) {
            self->is_playing = false;
            tl_playback_stop(self->playback);
        } else if (has_heard(self, TL_BOARD_START) && !self->is_playing) {
            play_from_start(self);
        } else if (has_heard(self, TL_BOARD_GREET) && !self->has_greeted && !self->is_playing) {
            self->has_greeted = write(self->master, self->recorder->greeting.data, self->recorder->greeting.size) > 0;
        }
    }
}

/* Sends what is due, and returns how long it is until more will be. */
static int send_due(TlVirtualBoard *self)
{
    int64_t now_us = g_get_monotonic_time();
    int64_t elapsed_ns = (now_us - self->start_us) * 1000;
    const uint8_t *data;
    int64_t next_ns;
    size_t size = tl_playback_peek(self->playback, elapsed_ns, &data, &next_ns);
    if (size == 0)
        return (int)CLAMP((next_ns - elapsed_ns) / 1000000, LEAST_WAIT_MS, IDLE_WAIT_MS);

    double byte_us = self->baud > 0 ? 1e6 * BITS_PER_BYTE / self->baud : 0;
    self->line_free_us = MAX(self->line_free_us, (double)now_us - BURST_US - byte_us);
    if (self->baud > 0)
        size = (size_t)MIN((double)size, ((double)now_us - self->line_free_us) / byte_us);
    ssize_t n_sent = write(self->master, data, size);
    n_sent = MAX(n_sent, 0);
    tl_playback_consume(self->playback, n_sent);
    self->line_free_us += (double)n_sent * byte_us;
    return n_sent > 0 && self->baud == 0 ? 0 : LEAST_WAIT_MS;
}

static void *run(void *data)
{
    TlVirtualBoard *self = data;
    struct pollfd fds[] = { { g_cancellable_get_fd(self->stopping), POLLIN, 0 }, { self->master, POLLIN, 0 } };
    for (int wait_ms = 0; !g_cancellable_is_cancelled(self->stopping);) {
        poll(fds, 2, wait_ms);
        listen_to_host(self);
        bool had_host = self->has_host;
        self->has_host = !(fds[1].revents & POLLHUP);
        if (self->has_host && !had_host && (self->recorder == NULL || self->recorder->has_no_header))
            play_from_start(self);
        if (!self->has_host)
            poll(fds, 1, NO_HOST_WAIT_MS);
        wait_ms = self->has_host ? send_due(self) : 0;
    }
    g_cancellable_release_fd(self->stopping);
    return NULL;
}

/* The terminal is raw before any host comes, or it would echo; and once it has been closed, it shows when one does. */
static bool open_terminal(TlVirtualBoard *self)
{
    self->master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (self->master < 0 || grantpt(self->master) < 0 || unlockpt(self->master) < 0 ||
        ptsname_r(self->master, self->device, sizeof self->device) != 0)
        return false;
    struct termios mode;
    int slave = open(self->device, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (slave < 0)
        return false;
    tcgetattr(slave, &mode);
    cfmakeraw(&mode);
    tcsetattr(slave, TCSANOW, &mode);
    return close(slave) == 0;
}

TlVirtualBoard *tl_virtual_board_start(GBytes *stream, const TlVirtualBoardSettings *settings, GError **error)
{
    g_autoptr(TlVirtualBoard) self = g_new(TlVirtualBoard, 1);
    *self = (TlVirtualBoard){ .baud = settings->baud, .master = -1, .stopping = g_cancellable_new() };
    self->playback = tl_playback_new(stream, settings->options, settings->loops, error);
    if (self->playback == NULL)
        return NULL;
    self->recorder = tl_live_format_get_recorder(tl_playback_get_live_format(self->playback));
    if (!open_terminal(self)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("No pseudo-terminal could be made: %s."),
                    g_strerror(errno));
        return NULL;
    }
    tl_playback_stop(self->playback);
    self->thread = g_thread_new("virtual-board", run, self);
    return g_steal_pointer(&self);
}

void tl_virtual_board_free(TlVirtualBoard *self)
{
    g_cancellable_cancel(self->stopping);
    if (self->thread != NULL)
        g_thread_join(self->thread);
    if (self->master >= 0)
        close(self->master);
    g_clear_pointer(&self->playback, tl_playback_free);
    g_object_unref(self->stopping);
    g_free(self);
}

const char *tl_virtual_board_get_device(const TlVirtualBoard *self)
{
    return self->device;
}

#include "tl-core-links.h"

#include "tl-registry.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST_LINKS = 16,
    READ_SIZE = 64 << 10,
    MOST_EARLY_SIZE = 4 << 20, /* of a core's records, before the header has come on another connection */
    LONGEST_WAIT_MS = 50,

    SEEK_AFTER_US = 800000, /* by when a board with one connection has answered the start command */
    SEEK_STEP_US = 100000,
    SEEK_UNTIL_US = SEEK_AFTER_US + (MOST_LINKS + 4) * SEEK_STEP_US,
    HEADER_WAIT_US = 1000000, /* after the first bytes */
    ENDING_US = 300000,       /* for the other cores' last bytes, once one connection has ended */

    /* A board that was already recording hangs up once, on "stop". A bridge that takes one client does so each time. */
    MOST_HANG_UPS = 2,
};

typedef struct {
    int fd;
    GByteArray *held;
    bool has_spoken, has_ended;
    bool has_pieces; /* that have been passed on */
    bool is_echo;    /* a bridge sends it what another gets too */
} Link;

struct TlCoreLinks {
    enum {
        SINGLE,
        AWAITING_HEADER,
        MERGING,
    } phase;
    const TlRecorder *recorder;
    TlCoreLayout layout; /* of the last header, also over an earlier connection */
    Link links[MOST_LINKS];
    size_t n_links;
    bool is_seeking;
    unsigned n_hang_ups;                           /* while seeking */
    int64_t begin_us, first_byte_us, first_end_us; /* 0 until then */
};

TlCoreLinks *tl_core_links_new(void)
{
    TlCoreLinks *self = g_new0(TlCoreLinks, 1);
    for (size_t i = 0; (self->recorder = tl_registry_get_recorder(i)) != NULL; i++)
        if (self->recorder->measure_piece != NULL)
            break;
    return self;
}

/* Connections */

static void add_link(TlCoreLinks *self, int fd)
{
    self->links[self->n_links++] = (Link){ fd, g_byte_array_new(), .has_ended = fd < 0 };
}

/* To the very address and port of the first. A failure shows when reading. */
static int connect_again(int first_fd)
{
    struct sockaddr_storage peer = { 0 };
    socklen_t size = sizeof peer;
    if (getpeername(first_fd, (struct sockaddr *)&peer, &size) != 0)
        return -1;
    int fd = socket(peer.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || connect(fd, (struct sockaddr *)&peer, size) == 0 || errno == EINPROGRESS)
        return fd;
    close(fd);
    return -1;
}

/* A connection that the board has not accepted is reset, or it might take that for a host later. */
static void set_n_links(TlCoreLinks *self, size_t n_links)
{
    while (self->n_links < MIN(n_links, MOST_LINKS))
        add_link(self, connect_again(self->links[0].fd));
    while (self->n_links > n_links) {
        Link *link = &self->links[--self->n_links];
        g_byte_array_unref(link->held);
        if (self->n_links > 0 && link->fd >= 0) {
            setsockopt(link->fd, SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 }, sizeof(struct linger));
            close(link->fd);
        }
    }
}

static void read_link(TlCoreLinks *self, Link *link)
{
    uint8_t buffer[READ_SIZE];
    ssize_t size = read(link->fd, buffer, sizeof buffer);
    link->has_ended = size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR);
    if (size <= 0 || link->is_echo)
        return;
    g_byte_array_append(link->held, buffer, size);
    link->has_spoken = true;
    self->first_byte_us = self->first_byte_us != 0 ? self->first_byte_us : g_get_monotonic_time();
}

static void read_links(TlCoreLinks *self, int stop_fd, int timeout_ms)
{
    struct pollfd fds[MOST_LINKS + 1];
    for (size_t i = 0; i < self->n_links; i++)
        fds[i] = (struct pollfd){ self->links[i].has_ended ? -1 : self->links[i].fd, POLLIN, 0 };
    fds[self->n_links] = (struct pollfd){ stop_fd, POLLIN, 0 };
    if (poll(fds, self->n_links + 1, timeout_ms) <= 0)
        return;
    for (size_t i = 0; i < self->n_links; i++)
        if (fds[i].revents != 0)
            read_link(self, &self->links[i]);
}

static void become_single(TlCoreLinks *self, GByteArray *stream)
{
    g_byte_array_append(stream, self->links[0].held->data, self->links[0].held->len);
    set_n_links(self, 0);
    self->phase = SINGLE;
    self->is_seeking = false;
}

/* Merging */

static TlStreamPiece measure(const TlCoreLinks *self, const Link *link, size_t offset)
{
    if (offset == link->held->len)
        return (TlStreamPiece){ TL_PIECE_INCOMPLETE };
    return self->recorder->measure_piece(link->held->data + offset, link->held->len - offset,
                                         self->phase == MERGING ? &self->layout : NULL);
}

static void pass_pieces(TlCoreLinks *self, Link *link, GByteArray *stream)
{
    size_t size = 0;
    for (TlStreamPiece piece; (piece = measure(self, link, size)).kind != TL_PIECE_INCOMPLETE; size += piece.size) {
        if (piece.kind == TL_PIECE_HEADER && !link->has_pieces) {
            link->is_echo = true;
            g_byte_array_set_size(link->held, 0);
            return;
        }
        self->layout = piece.kind == TL_PIECE_HEADER ? piece.layout : self->layout;
        link->has_pieces = true;
    }
    g_byte_array_append(stream, link->held->data, size);
    g_byte_array_remove_range(link->held, 0, size);
}

/* One core's connection does not end alone. One that never spoke may only have been turned down: the decoder tells of a
 * core that is missing. */
static bool merge(TlCoreLinks *self, GByteArray *stream)
{
    bool has_end = false, has_open = false;
    for (size_t i = 0; i < self->n_links; i++) {
        Link *link = &self->links[i];
        pass_pieces(self, link, stream);
        has_end |= link->has_ended && (i == 0 || link->has_pieces);
        has_open |= !link->has_ended;
    }
    int64_t now_us = g_get_monotonic_time();
    if (has_end && self->first_end_us == 0)
        self->first_end_us = now_us;
    return !has_end || (has_open && now_us - self->first_end_us < ENDING_US);
}

/* Before the header */

static bool take_header(TlCoreLinks *self, GByteArray *stream)
{
    for (size_t i = 0; i < self->n_links; i++) {
        TlStreamPiece piece = measure(self, &self->links[i], 0);
        if (piece.kind != TL_PIECE_HEADER)
            continue;
        self->layout = piece.layout;
        if (piece.layout.n_streams == 1 || i >= piece.layout.n_streams) {
            become_single(self, stream);
            return true;
        }
        self->phase = MERGING;
        self->is_seeking = false;
        self->links[i].has_pieces = true;
        pass_pieces(self, &self->links[i], stream);
        set_n_links(self, piece.layout.n_streams);
        return true;
    }
    return false;
}

static bool is_header_hopeless(const TlCoreLinks *self)
{
    bool is_any_incomplete = false;
    for (size_t i = 0; i < self->n_links; i++) {
        const Link *link = &self->links[i];
        bool is_incomplete = link->has_spoken && measure(self, link, 0).kind == TL_PIECE_INCOMPLETE;
        if (!is_incomplete && link->held->len > MOST_EARLY_SIZE)
            return true;
        is_any_incomplete |= is_incomplete;
    }
    return self->first_byte_us != 0 && ((self->n_links == 1 && !is_any_incomplete) ||
                                        g_get_monotonic_time() - self->first_byte_us > HEADER_WAIT_US);
}

static void seek(TlCoreLinks *self)
{
    int64_t waited_us = g_get_monotonic_time() - self->begin_us;
    bool is_turned_down = self->links[self->n_links - 1].has_ended;
    if (is_turned_down || waited_us > SEEK_UNTIL_US) {
        self->is_seeking = false;
        set_n_links(self, MAX(self->layout.n_streams, 1));
        self->first_byte_us = self->links[0].has_spoken ? self->first_byte_us : 0;
    } else if (self->first_byte_us == 0 && waited_us > SEEK_AFTER_US + (int64_t)(self->n_links - 1) * SEEK_STEP_US) {
        set_n_links(self, self->n_links + 1);
    }
}

static bool await_header(TlCoreLinks *self, GByteArray *stream)
{
    if (take_header(self, stream))
        return self->phase == SINGLE || merge(self, stream);
    if (self->links[0].has_ended) {
        self->n_hang_ups += self->is_seeking && self->n_links > 1;
        return false;
    }
    if (self->is_seeking)
        seek(self);
    if (is_header_hopeless(self))
        become_single(self, stream);
    return true;
}

void tl_core_links_begin(TlCoreLinks *self, int fd, bool may_seek)
{
    self->phase = AWAITING_HEADER;
    self->is_seeking = may_seek && self->n_hang_ups < MOST_HANG_UPS;
    self->begin_us = g_get_monotonic_time();
    self->first_byte_us = self->first_end_us = 0;
    add_link(self, fd);
    set_n_links(self, MAX(self->layout.n_streams, 1));
}

bool tl_core_links_is_single(const TlCoreLinks *self)
{
    return self->phase == SINGLE;
}

bool tl_core_links_is_seeking(const TlCoreLinks *self)
{
    return self->is_seeking;
}

bool tl_core_links_receive(TlCoreLinks *self, int stop_fd, int timeout_ms, GByteArray *stream)
{
    int64_t deadline_us = g_get_monotonic_time() + timeout_ms * G_TIME_SPAN_MILLISECOND;
    for (;;) {
        int left_ms = (int)((deadline_us - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND);
        read_links(self, stop_fd, CLAMP(left_ms, 0, LONGEST_WAIT_MS));
        if (!(self->phase == MERGING ? merge : await_header)(self, stream))
            return false;
        if (stream->len > 0 || left_ms <= 0 || self->phase == SINGLE ||
            poll(&(struct pollfd){ stop_fd, POLLIN, 0 }, 1, 0) > 0)
            return true;
    }
}

/* One unfinished record shows the decoder that the stream was cut. Two could pass for a whole one. */
void tl_core_links_end(TlCoreLinks *self, GByteArray *stream)
{
    if (self->phase == SINGLE)
        return;
    for (size_t i = 1; self->phase == MERGING && self->links[0].held->len == 0 && i < self->n_links; i++)
        g_byte_array_append(self->links[0].held, self->links[i].held->data, self->links[i].held->len);
    become_single(self, stream);
}

void tl_core_links_free(TlCoreLinks *self)
{
    set_n_links(self, 0);
    g_free(self);
}

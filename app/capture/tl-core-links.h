/* Reads a TCP port that may want a connection for each of the board's cores, and gives their bytes as one stream: the
 * header first, and then whole records as they come.
 *
 * Such a board sends nothing until it has all its connections, and tells their number only in its header. So while a
 * port stays silent, further connections are opened to it one by one, and those that are not needed are closed again.
 * The first connection is the transport's, and carries the commands. Any other stream passes through unchanged. */
#pragma once

#include "tl-live-format.h"

#include <glib.h>

typedef struct TlCoreLinks TlCoreLinks;

TlCoreLinks *tl_core_links_new(void);
void tl_core_links_free(TlCoreLinks *self);

/* For each new connection @fd of the transport. A silent port is offered further ones only if it @may_seek. */
void tl_core_links_begin(TlCoreLinks *self, int fd, bool may_seek);

/* Whether the transport's connection is all there is, and can be read directly. It is so before `begin`. */
bool tl_core_links_is_single(const TlCoreLinks *self);

/* Whether a silent board may only be waiting for its connections, with the commands so far still unread. */
bool tl_core_links_is_seeking(const TlCoreLinks *self);

/* Waits for at most @timeout_ms, or until @stop_fd can be read, which may be -1. Appends what is ready to @stream.
 * Returns false if the board has gone. */
bool tl_core_links_receive(TlCoreLinks *self, int stop_fd, int timeout_ms, GByteArray *stream);

/* Appends what has been held back to @stream, and closes the further connections. */
void tl_core_links_end(TlCoreLinks *self, GByteArray *stream);

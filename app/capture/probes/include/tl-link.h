/* A socket to a debug server. No wait on it is endless, and each can be cancelled. */
#pragma once

#include "tl-probe-error.h"

#include <gio/gio.h>
#include <stdint.h>

typedef struct TlLink TlLink;

/* Tries @address, which is HOST:PORT, once. */
TlLink *tl_link_connect(const char *address, GCancellable *cancellable, GError **error);

/* For a socket that is already connected. @address is for messages. */
TlLink *tl_link_new(GSocket *socket, const char *address);
void tl_link_free(TlLink *self);

const char *tl_link_get_address(const TlLink *self);

/* Starts the time that the server has for its next answer, however much else it sends meanwhile. */
void tl_link_start_waiting(TlLink *self);

/* After a Cancel: gives this answer and each later one less time, which is enough to tidy up. */
void tl_link_hurry(TlLink *self);

/* Whether the server has closed the connection, as opposed to being late. */
bool tl_link_is_closed(const TlLink *self);

/* Cannot be cancelled, since half a command would garble the next. */
bool tl_link_send(TlLink *self, const char *data, size_t size, GError **error);

/* Returns the next byte, or -1. A server that hangs up or is late gives TL_PROBE_ERROR_LOST. */
int tl_link_read_byte(TlLink *self, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlLink, tl_link_free)

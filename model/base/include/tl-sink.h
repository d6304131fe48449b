/* The one way to write a file, but for a capture. A file appears whole or not at all; a device or a pipe gets them as
 * they come. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct TlSink TlSink;

/* Refuses a @path that would harm an input (see tl-inputs.h), and one of NULL, which is that of a remote GFile. */
TlSink *tl_sink_open(const char *path, GError **error);

/* Discards a file that was not committed. */
void tl_sink_free(TlSink *self);

GString *tl_sink_get_buffer(TlSink *self);

/* Writes the buffer if it is worth it. Returns false from the first failure on, which tl_sink_commit() reports. */
bool tl_sink_drain(TlSink *self);

bool tl_sink_commit(TlSink *self, GError **error);

/* All of the above, for bytes that are at hand. */
bool tl_sink_save(const char *path, const void *data, size_t size, GError **error);

/* The same for a file that only Tracelane names and keeps, even if it lies below a folder that is open. */
bool tl_sink_save_own(const char *path, const void *data, size_t size, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSink, tl_sink_free)

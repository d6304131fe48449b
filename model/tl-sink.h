/* The one way to write a file, but for a capture. A file appears whole or not at all; a device or a pipe gets them as
 * they come. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct TlSink TlSink;

/* Whether @path is the file @input_path, or a file in that folder. Either may be "-", and the second NULL. */
bool tl_sink_would_overwrite(const char *path, const char *input_path);

/* Refuses a @path that would overwrite @input_path. One of NULL, which is that of a remote GFile, is refused too. */
TlSink *tl_sink_open(const char *path, const char *input_path, GError **error);

/* Discards a file that was not committed. */
void tl_sink_free(TlSink *self);

GString *tl_sink_get_buffer(TlSink *self);

/* Writes the buffer if it is worth it. Returns false from the first failure on, which tl_sink_commit() reports. */
bool tl_sink_drain(TlSink *self);

bool tl_sink_commit(TlSink *self, GError **error);

/* All of the above, for bytes that are at hand. */
bool tl_sink_save(const char *path, const void *data, size_t size, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlSink, tl_sink_free)

/* A decoder is handed its bytes, while libarchive asks for them. A pump joins the two: the code that uses libarchive
 * runs on a thread of its own, but only while the caller waits in one of these functions. So the two never run at the
 * same time, and may share anything. */
#pragma once

#include <archive.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct TlPump TlPump;

/* Reads all that it wants. Whatever is fed after it has returned is dropped. */
typedef bool (*TlPumpFunc)(void *data, GError **error);

TlPump *tl_pump_new(TlPumpFunc func, void *data);
void tl_pump_free(TlPump *self);

/* These two fail when the function does. */
bool tl_pump_feed(TlPump *self, const uint8_t *data, size_t size, GError **error);
bool tl_pump_finish(TlPump *self, GError **error);

/* For the function: makes @reader read what is fed. */
bool tl_pump_open(TlPump *self, struct archive *reader);

/* Whether the function has asked for more than there was. */
bool tl_pump_has_run_dry(const TlPump *self);

typedef struct archive TlArchiveReader;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TlArchiveReader, archive_read_free)

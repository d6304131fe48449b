/* Tells the main loop when a file or a folder has changed and come to rest, without ever waiting for its drive. */
#pragma once

#include <gio/gio.h>

typedef struct TlFileWatch TlFileWatch;
typedef void (*TlFileWatchFunc)(void *data);

/* @changed is not called while the file is missing, and never for a pipe or a device. */
TlFileWatch *tl_file_watch_new(GFile *file, TlFileWatchFunc changed, void *data);
void tl_file_watch_free(TlFileWatch *self);

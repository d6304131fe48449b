/* Copies the recorder's buffer out of a target through a debug server. It connects once, and never resets the target
 * or writes to it. It blocks: the window calls it on a thread. */
#pragma once

#include "tl-probe-error.h"

#include <gio/gio.h>
#include <stdint.h>

typedef enum {
    TL_SERVER_OPENOCD, /* its Tcl port */
    TL_SERVER_GDB,
} TlServerKind;

typedef enum {
    TL_TARGET_UNTOUCHED, /* no server was reached, or it never came to halting */
    TL_TARGET_RUNNING,
    TL_TARGET_HALTED,  /* as was asked for, or as OpenOCD found it */
    TL_TARGET_UNKNOWN, /* the server did not confirm it */
} TlTargetState;

typedef struct {
    TlServerKind server;
    const char *address;  /* HOST:PORT */
    const char *elf_path; /* or NULL, and then `memory` is searched */
    const char *memory;   /* ADDR+SIZE, as the user typed it */
    bool stays_halted;
    const char *output_path; /* gets the buffer whole, or is left alone. A name that ends in ".bin" suits all */
    GCancellable *cancellable;

    /* Optional; called on the same thread. @step is a translated text that outlasts the call, such as "Reading the
     * buffer". @fraction is of that step, and negative if it is not known. */
    void (*progress)(const char *step, double fraction, void *data);
    void *progress_data;

    /* What came of it. `target` is set after a failure too. */
    TlTargetState target;
    const char *format, *title;              /* static: the name for scripts, and the untranslated one for people */
    uint64_t buffer_address, size, n_events; /* no events are counted if the trace needs an option to be read */
    bool is_full;                            /* so its recorder had stopped */
} TlProbeSnapshot;

/* The error is a TL_PROBE_ERROR, G_IO_ERROR_CANCELLED, or that of writing the file. Its message is whole sentences,
 * and says so if the target may have been left halted against the user's choice. */
bool tl_probe_snapshot_take(TlProbeSnapshot *self, GError **error);

/* After a snapshot that was saved: a translated text if the target may not be as the user chose, or the events are
 * not the latest; or else NULL. */
const char *tl_probe_snapshot_get_warning(const TlProbeSnapshot *self);

/* Reads ADDR+SIZE, such as "0x20000000+128KiB" or "0x20000000+0x20000". */
bool tl_memory_range_parse(const char *text, uint64_t *address, uint64_t *size, GError **error);

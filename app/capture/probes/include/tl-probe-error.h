/* What can go wrong between Tracelane and a target's memory. Each message says what was found and what to try. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TL_PROBE_ERROR (tl_probe_error_quark())

typedef enum {
    TL_PROBE_ERROR_INVALID,      /* an address or a range is not written as one */
    TL_PROBE_ERROR_NO_SERVER,    /* nothing listens there */
    TL_PROBE_ERROR_WRONG_SERVER, /* what listens speaks another protocol */
    TL_PROBE_ERROR_BUSY,         /* it hangs up or stays silent, as when an IDE holds the connection */
    TL_PROBE_ERROR_LOST,         /* it stopped answering */
    TL_PROBE_ERROR_REFUSED,      /* it answered a command with an error */
    TL_PROBE_ERROR_NO_SYMBOL,    /* the ELF file cannot be read, or has no recorder */
    TL_PROBE_ERROR_NO_BUFFER,    /* none at the symbol, or in the range */
    TL_PROBE_ERROR_NOT_STARTED,  /* the recorder has not written anything */
    TL_PROBE_ERROR_TORN,         /* the copy is not whole, or not of one moment */
} TlProbeError;

GQuark tl_probe_error_quark(void);

/* Sets @error, and returns false. */
bool tl_probe_fail(GError **error, TlProbeError code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same with TL_PROBE_ERROR_TORN, for memory that the server could not read. */
bool tl_probe_fail_to_read(GError **error, uint64_t address);

/* Returns: (transfer full): the start of a server's @text, which may be any bytes, as one printable line. */
char *tl_probe_dup_quote(const char *text);

/* ITM packets around a trace. Of the 32 stimulus ports, the one that carries a trace is read; the others, such as text
 * on port 0, are passed over. */
#pragma once

#include "tl-format.h"

/* It has no `probe`: nearly any bytes can be read as packets, so only what is inside them can tell. */
extern const TlFormat tl_itm_format;

/* Whether @probe_trace is sure of what one of the ports carries. */
bool tl_itm_holds_trace(const TlHead *head, int (*probe_trace)(const TlHead *head));

/* Whether these bytes are mostly sound packets of the first few ports, whatever those carry. */
bool tl_itm_is_likely(const uint8_t *data, size_t size);

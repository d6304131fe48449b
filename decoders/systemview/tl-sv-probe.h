/* Tells SystemView's files and streams from anything else. */
#pragma once

#include "tl-format.h"

int tl_sv_probe(const TlHead *head);

/* Whether these bytes hold packets from the middle of a stream. */
bool tl_sv_is_fragment(const uint8_t *data, size_t size);

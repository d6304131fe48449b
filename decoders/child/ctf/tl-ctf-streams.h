/* Reads all streams side by side, and sends their events by time, then by CPU, then in the order of their stream. */
#pragma once

#include "tl-ctf-sources.h"

/* The ports of @sink are connected to those of @sources, in the same order. */
void tl_ctf_streams_send(bt_self_component_sink *sink, const TlCtfSources *sources, TlFrameWriter *writer);

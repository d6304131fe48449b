/* Runs the reader program on an OTF2 archive, and checks each frame that it sends. */
#pragma once

#include "tl-ez-run.h"

/* A TlEzReadFunc, whose data is the anchor’s path. */
bool tl_otf2_receive(TlEzRun *run, const void *anchor, GError **error);

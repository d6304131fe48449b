/* The mode "ctf": reads traces with libbabeltrace2, and sends the frames of tl-ctf-frames.h. */
#pragma once

#include "tl-frame-writer.h"

void tl_ctf_mode_run(TlFrameWriter *writer, char **arguments);

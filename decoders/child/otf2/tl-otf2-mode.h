/* The mode "otf2": reads an archive with libotf2, and sends the frames of tl-otf2-frames.h. */
#pragma once

#include "tl-frame-writer.h"

void tl_otf2_mode_run(TlFrameWriter *writer, char **arguments);

/* Reads the OTF2 archives that EZTrace 2 and Score-P write, through libotf2 in the reader program.
 *
 * Every record becomes an event. Regions, point-to-point MPI messages, metrics and locks are understood; the rest is
 * only logged. Not supported: arrows over inter-communicators and for one-sided transfers, call stacks from sampling,
 * markers, snapshots, and archives in SIONlib containers. */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_otf2_format;

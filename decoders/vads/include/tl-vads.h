/* Event logs of the VADS Ada runtime: four sizes of record in either byte order, wrapped buffers, several processors,
 * and distributed programs. It does not know what kernel events mean, and does not read the viewer's key files.
 *
 * No real log has been found. The codes and their arguments are those of the runtime's package v_i_trace; the layout of
 * a record, and what each event means for the states of tasks, are inferred.
 *
 *     bytes -> layout -> order -> interpreter -> scheduler, regions, flows -> builder
 *              (records) (times)  (meaning)
 */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_vads_format;

/* Returns: (transfer full): the values of the option "layout", such as "be32" and "le48". */
GStrv tl_vads_dup_layout_names(void);

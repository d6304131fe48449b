/* BTF, the Best Trace Format: scheduling events as lines of text.
 *
 * Reads versions 2.1 to 2.3 with names or numbers, and the dialects of FreeRTOS-BTF-Trace and RTFParallella. Lines may
 * be out of order, amid other console output, or as an editor or a spreadsheet saved them. Tasks, interrupts, runnables
 * and signals get lanes; all other types are only logged. The creation date is not added to the times.
 * BPF type data, which has the same name, is recognised only to be refused. */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_btf_format;

/* Returns: (transfer full): the values of the option "time-scale". */
GStrv tl_btf_scale_dup_words(void);

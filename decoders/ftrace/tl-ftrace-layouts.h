/* Takes a record's bytes apart, by the layout that the file gives for its type. libtraceevent reads those. */
#pragma once

#include "tl-ftrace-container.h"
#include "tl-ftrace-interpreter.h"

typedef struct TlFtraceLayouts TlFtraceLayouts;

TlFtraceLayouts *tl_ftrace_layouts_new(const TlFtraceContainer *container, TlFtraceInterpreter *interpreter);
void tl_ftrace_layouts_free(TlFtraceLayouts *self);

/* That of the kernel's long: 4 or 8. */
unsigned tl_ftrace_layouts_get_word_size(const TlFtraceLayouts *self);

/* Sets the record's thread, type and values, which last until the next call. Returns false if the file does not
 * describe the type, or the record is too short for it. */
bool tl_ftrace_layouts_read(TlFtraceLayouts *self, const uint8_t *data, size_t size, TlFtraceRecord *record);

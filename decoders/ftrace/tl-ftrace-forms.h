/* Takes the text of an event apart. Each name has forms such as "comm={comm:s} pid={pid:d}": those of the kernel and of
 * trace-cmd are listed, others are learnt from lines of KEY=VALUE, and whatever fits none stays one text. */
#pragma once

#include "tl-ftrace-interpreter.h"

typedef struct TlFtraceForms TlFtraceForms;

TlFtraceForms *tl_ftrace_forms_new(TlFtraceInterpreter *interpreter);
void tl_ftrace_forms_free(TlFtraceForms *self);

/* Sets the record's type and values, which borrow from @body: what follows a line's time. */
void tl_ftrace_forms_read(TlFtraceForms *self, TlSlice body, TlFtraceRecord *record);

/* Whether @body is of an event whose text a program wrote, which may go on over further lines. */
bool tl_ftrace_body_is_free_text(TlSlice body);

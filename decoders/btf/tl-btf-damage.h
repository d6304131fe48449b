/* Tells the remains of a damaged event from harmless text, such as a console's output. */
#pragma once

#include "tl-lines.h"

/* Whether a line that is no event may have been one. @scratch must be as long as the line. */
bool tl_btf_may_have_been_event(const TlLine *line, char separator, char *scratch);

/* Whether an event's line holds a further event, as when the end of the first was lost. */
bool tl_btf_holds_second_event(TlSlice line, char separator, char *scratch);

/* What a capture adds to a BTF stream, all of it in comment lines that other readers skip.
 *
 *     #tracelaneLabel B    after the last line of a preamble (see tl-btf-cutter.h): a TlPartLabel, in Base64
 *     #tracelaneNotes T    after that, as often as it takes: the notes of a saved range
 *     #tracelaneMark gap   a TlMark; or "silence", or "capture"
 *
 * If the board was in the middle of a line, that is first ended with one of the two control characters below. */
#pragma once

#include "tl-btf-fields.h"
#include "tl-part-format.h"

enum {
    TL_BTF_LINE_CANCELLED = 0x18, /* ASCII's CAN: the link went down in this line */
    TL_BTF_LINE_UNFINISHED = 4,   /* ASCII's EOT: the capture ended in this line */
};

extern const TlPartFormat tl_btf_part_format;

bool tl_btf_mark_read(const TlBtfMeta *meta, TlMark *mark);

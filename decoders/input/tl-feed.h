/* Reads the files of one trace, or a pipe, into one decoder, and says what is missing from them. */
#pragma once

#include "tl-decoding.h"
#include "tl-part-list.h"

/* Only one file is open at a time. A path of "-" is standard input. */
bool tl_feed_parts(TlDecoding *decoding, const TlParts *parts, GError **error);

/* No check may pass on the strength of a trace's first part. A loss marks its end on the timeline. */
void tl_feed_doubt_end(TlBuilder *builder, TlPlace place, const char *message);

/* Sets the error, with advice, and returns false. */
bool tl_feed_fail_with_errno(int number, GError **error);

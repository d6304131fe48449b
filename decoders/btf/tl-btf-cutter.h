/* Finds the seams of a BTF stream, from the lines that the decoder shows it. A seam lies between two lines that are
 * events, and its preamble repeats the header.
 *
 * It ends with "#tracelaneSeam 2 N", and the numbers of tl_btf_counter_write(). N nanoseconds are to be added to each
 * time, which is not 0 once the board's clock has started again. Version 1 has only N, which includes any wraps. */
#pragma once

#include "tl-btf-fields.h"
#include "tl-decoding.h"
#include "tl-lines.h"

typedef struct TlBtfCutter TlBtfCutter;

/* @decoding is borrowed. */
TlBtfCutter *tl_btf_cutter_new(TlDecoding *decoding);
void tl_btf_cutter_free(TlBtfCutter *self);

/* Passes the bytes on to @lines, and keeps track of where each line begins. It goes on past a line that is refused. */
bool tl_btf_cutter_feed(TlBtfCutter *self, TlLines *lines, const uint8_t *data, size_t size, GError **error);

void tl_btf_cutter_begin_header(TlBtfCutter *self);
void tl_btf_cutter_take_meta(TlBtfCutter *self, TlSlice line, const TlBtfMeta *meta, bool is_in_header);

/* @counter is as it was before the event's line. @shift_ns is what the decoder adds to @time_ns, or negative if that is
 * not known yet. */
void tl_btf_cutter_take_event(TlBtfCutter *self, const TlBtfCounter *counter, int64_t time_ns, int64_t shift_ns);

/* Returns false unless @meta is a preamble's last line. */
bool tl_btf_seam_read(const TlBtfMeta *meta, int64_t *shift_ns, TlBtfCounter *counter);

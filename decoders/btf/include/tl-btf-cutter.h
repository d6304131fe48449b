/* Finds the seams of a BTF stream: between two lines that are events. The preamble repeats the header.
 *
 * It ends with "#tracelaneSeam 2 N", and the numbers of tl_btf_counter_write(). N nanoseconds are to be added to each
 * time, which is not 0 once the board's clock has started again. Version 1 has only N, which includes any wraps. */
#pragma once

#include "tl-btf-fields.h"
#include "tl-options.h"
#include "tl-seam.h"

typedef struct TlBtfCutter TlBtfCutter;

/* @request is borrowed. */
TlBtfCutter *tl_btf_cutter_new(const TlOptions *options, TlSeamRequest *request);
void tl_btf_cutter_free(TlBtfCutter *self);

/* Unless @may_cut, it only takes note. Returns false if the stream cannot be cut. */
bool tl_btf_cutter_feed(TlBtfCutter *self, const uint8_t *data, size_t size, bool may_cut);

void tl_btf_cutter_mark_gap(TlBtfCutter *self);

/* Returns false unless @meta is a preamble's last line. */
bool tl_btf_seam_read(const TlBtfMeta *meta, int64_t *shift_ns, TlBtfCounter *counter);

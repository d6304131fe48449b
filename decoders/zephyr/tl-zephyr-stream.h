/* The decoder of a bare stream: framer, lookahead and interpreter in a row. */
#pragma once

#include "tl-format.h"

/* These are the functions of a TlFormat. The decoder reads the metadata beside `decoding->path`, if there is any. */
int tl_zephyr_stream_probe(const TlHead *head);
void *tl_zephyr_stream_new(TlDecoding *decoding);
bool tl_zephyr_stream_feed(void *decoder, const uint8_t *data, size_t size, GError **error);
void tl_zephyr_stream_mark_gap(void *decoder);
bool tl_zephyr_stream_finish(void *decoder, GError **error);
void tl_zephyr_stream_free(void *decoder);

/* For a stream that has been named by its folder. */
void *tl_zephyr_stream_new_for_file(TlDecoding *decoding, const char *path);

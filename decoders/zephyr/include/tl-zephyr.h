/* Reads the CTF stream of Zephyr's own tracing, of all generations from 3.7 on. Its bytes tell the generation, so it
 * needs no metadata. With metadata, it also reads a file of packets for each CPU, and function instrumentation.
 *
 * Not supported: big-endian boards, and streams without timestamps. */
#pragma once

#include "tl-format.h"

extern const TlFormat tl_zephyr_format;        /* a stream */
extern const TlFormat tl_zephyr_folder_format; /* a folder, or a file that needs the metadata beside it */

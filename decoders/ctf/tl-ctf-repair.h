/* Makes a temporary copy of a trace that the library has refused: without its index and stray files, with each stream
 * ending at its last whole packet, and with the metadata’s signature. What needs no change is only linked. */
#pragma once

#include "tl-ctf-folders.h"
#include "tl-decoding.h"

/* Sets the folder’s copy, and warns of each change. If there was any, the folder no longer counts as unreadable. */
bool tl_ctf_repair(TlCtfFolder *folder, TlDecoding *decoding, GError **error);

/* Whether the file’s first packet is numbered as a later one of its stream. For LTTng 2.8 and later. */
bool tl_ctf_lacks_first_packets(const char *path);

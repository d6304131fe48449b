/* Runs the reader program on a recording, and hands each event to the rules of its tracer. */
#pragma once

#include "tl-ctf-folders.h"
#include "tl-decoding.h"

typedef struct {
    GPtrArray *folders; /* TlCtfFolder */
    bool has_version_2;
    bool has_unreadable; /* the library has refused the folders that are so marked, and nothing has been read */
} TlCtfRecording;

bool tl_ctf_receive(TlCtfRecording *recording, TlDecoding *decoding, GError **error);

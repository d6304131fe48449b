/* Why a live capture shows nothing, or not all, and what to try. */
#pragma once

#include "tl-transport.h"

typedef enum {
    TL_DIAGNOSIS_NONE,
    TL_DIAGNOSIS_UNPLUGGED,
    TL_DIAGNOSIS_NO_CONTROL_BLOCK,
    TL_DIAGNOSIS_NO_CHANNEL,
    TL_DIAGNOSIS_NO_BYTES,
    TL_DIAGNOSIS_CONSOLE_TEXT,
    TL_DIAGNOSIS_WRONG_BAUD,
    TL_DIAGNOSIS_NO_HEADER,
    TL_DIAGNOSIS_FALLEN_SILENT,
    TL_DIAGNOSIS_SATURATED,
    TL_DIAGNOSIS_DROPPING,
} TlDiagnosis;

/* From the latest bytes that gave no events. A transport without a baud rate cannot have the wrong one. */
TlDiagnosis tl_diagnose_bytes(const uint8_t *data, size_t size, bool has_baud);

/* From a connection's obstacle, which may be NULL. Its message is the advice. */
TlDiagnosis tl_diagnose_obstacle(const GError *obstacle);

/* Translated: a heading, and sentences on what to try. */
const char *tl_diagnosis_get_title(TlDiagnosis diagnosis);
const char *tl_diagnosis_get_advice(TlDiagnosis diagnosis, const TlTransport *transport);

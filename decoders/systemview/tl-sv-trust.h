/* Says whether bytes that read as a packet really are one. A packet is familiar if a kept one had its code; for an
 * interrupt's entry also its number, and for a task's change of state also its task. */
#pragma once

#include "tl-sv-packet.h"

/* The bytes up to the next mark. */
typedef struct {
    const uint8_t *data;
    size_t size;
    bool is_closed; /* no more will come before that mark */
} TlSvStretch;

typedef enum {
    TL_SV_RUN_HOLDS,
    TL_SV_RUN_FAILS,
    TL_SV_RUN_ENDS, /* at a mark or with the input, before it has failed */
    TL_SV_RUN_UNDECIDED,
} TlSvRun;

typedef struct {
    bool has_core_bit;
    bool codes[TL_SV_N_CODES];
    GHashTable *interrupts, *tasks;
} TlSvTrust;

void tl_sv_trust_init(TlSvTrust *self, bool has_core_bit);
void tl_sv_trust_clear(TlSvTrust *self);

/* Reads the first packet, which is kept if the run holds. With @is_vouched_for it need only be sound. */
TlSvRun tl_sv_trust_judge(TlSvTrust *self, TlSvStretch stretch, bool is_vouched_for, TlSvPacket *packet);

/* Whether so many packets in a row are sound, and if that is asked, familiar. */
TlSvRun tl_sv_trust_test_run(const TlSvTrust *self, TlSvStretch stretch, unsigned length, bool must_be_familiar);

/* The size of so many packets, which are known to be sound. */
size_t tl_sv_trust_measure_run(const TlSvTrust *self, TlSvStretch stretch, unsigned length);

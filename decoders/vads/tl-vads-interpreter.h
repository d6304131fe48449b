/* Gives each record its meaning: logs it with named arguments and a neutral kind, and lets it play its role in names,
 * states, regions and flows. */
#pragma once

#include "tl-decoding.h"
#include "tl-vads-order.h"

bool tl_vads_interpret(TlDecoding *decoding, const TlVadsLog *log, GError **error);

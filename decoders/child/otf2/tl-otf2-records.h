/* A callback for each of OTF2’s event records. */
#pragma once

#include "tl-otf2-encoder.h"

/* Returns: (transfer full): callbacks whose user data is a TlOtf2Sink. */
OTF2_EvtReaderCallbacks *tl_otf2_records_new_callbacks(void);

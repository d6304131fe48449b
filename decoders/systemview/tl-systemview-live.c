#include "tl-systemview-live.h"

#include "tl-sv-probe.h"

const TlLiveFormat tl_systemview_live_format = {
    .suffix = ".SVDat",
    .is_fragment = tl_sv_is_fragment,
};

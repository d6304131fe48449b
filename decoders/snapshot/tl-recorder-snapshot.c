#include "tl-recorder-snapshot.h"

const TlFormat tl_recorder_snapshot_format = { 0 };

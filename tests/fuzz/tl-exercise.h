/* Does to a trace all that a user could, and aborts if an answer breaks a promise of the model. */
#pragma once

#include "tl-document.h"

/* Every trace gets its statistics and findings. These cost more, and take turns unless `tl_exercise_all` is set. */
enum {
    TL_STAGE_READING,
    TL_STAGE_PAINTING,
    TL_STAGE_EXPORT,
    TL_STAGE_PIECES,
    TL_STAGE_CUTTING,
};
extern bool tl_exercise_all;
bool tl_exercise_is_due(guint32 seed, guint32 stage);

/* @seed chooses the stage, the range, the lanes and the export. */
void tl_exercise_trace(TlSnapshot *snapshot, guint32 seed);

void tl_exercise_rules(TlSnapshot *snapshot, GArray *rules);
void tl_exercise_scene(TlScene scene);

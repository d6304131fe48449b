/* Which way a lane of states or of names is drawn. */
#include "tl-lane.h"

void tl_paint_states(TlPaint *self, const TlRow *row)
{
    if (row->kind == TL_ROW_CPU)
        tl_lane_draw_cpu(self, row);
    else if (self->snapshot->entities[row->lane].kind == TL_ENTITY_HOLDER_LANE)
        tl_lane_draw_lock(self, row);
    else if (row->kind == TL_ROW_REGIONS || row->kind == TL_ROW_MACHINE)
        tl_lane_draw_names(self, row);
    else
        tl_lane_draw_task(self, row);
}

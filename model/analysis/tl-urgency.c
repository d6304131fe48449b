#include "tl-urgency.h"

TlLessUrgent tl_task_is_less_urgent(const TlSnapshot *snapshot, TlEntityId task, TlEntityId other, int64_t time_ns)
{
    if (snapshot->task_urgency != TL_URGENCY_UNKNOWN)
        return tl_snapshot_compare_urgency(snapshot, task, other, time_ns) < 0 ? TL_LESS_URGENT_SURELY
                                                                               : TL_LESS_URGENT_NO;
    if (task == other)
        return TL_LESS_URGENT_NO;
    for (size_t i = tl_column_count_until(&snapshot->rankings, sizeof(TlRanking), 0, time_ns); i-- > 0;) {
        const TlRanking *ranking = tl_column_get(&snapshot->rankings, TlRanking, i);
        if (ranking->rank == TL_RANK_CHANGED &&
            (ranking->upper == task || ranking->upper == other || ranking->upper == TL_NO_ENTITY))
            break;
        if (ranking->upper == task && ranking->lower == other)
            return TL_LESS_URGENT_NO;
        if (ranking->upper == other && ranking->lower == task && ranking->rank == TL_RANK_ABOVE)
            return TL_LESS_URGENT_SURELY;
    }
    return TL_LESS_URGENT_PERHAPS;
}

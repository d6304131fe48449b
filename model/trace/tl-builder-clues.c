/* What a tracker has seen of a task's jobs, beyond its states. */
#include "tl-builder-private.h"

#include <string.h>

/* Both kinds of item begin with their time. */
static void append_in_order(TlBuilder *self, TlColumn *column, const void *item, size_t size)
{
    if (column->length == 0 ||
        *(const int64_t *)tl_column_get_item(column, size, column->length - 1) <= *(const int64_t *)item)
        memcpy(tl_column_add_item(column, size, self->trace.arena), item, size);
}

void tl_builder_add_clue(TlBuilder *self, TlEntityId task, TlClue clue)
{
    if (task == TL_NO_ENTITY)
        return;
    tl_builder_note_write(self, task, clue.time_ns);
    append_in_order(self, &self->entities[task].clues, &clue, sizeof clue);
}

void tl_builder_add_lateness(TlBuilder *self, TlEntityId task, const TlLateness *lateness)
{
    if (task == TL_NO_ENTITY)
        return;
    tl_builder_note_write(self, task, MIN(lateness->ready_ns, lateness->hold.start_ns));
    append_in_order(self, &self->entities[task].lateness, lateness, sizeof *lateness);
    TlEntity *waker = &self->entities[lateness->waker];
    if (waker->kind == TL_ENTITY_INTERRUPT)
        *tl_column_add(&waker->counterparts, TlCounterpart, self->trace.arena) =
            (TlCounterpart){ lateness->ready_ns, task, true };
}

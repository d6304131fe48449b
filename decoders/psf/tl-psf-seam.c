#include "tl-psf-seam.h"

#include "tl-psf-interpreter-private.h"

static const char mark[20] = "Tracelane seam 1";

static int64_t read_ticks(TlCursor *cursor)
{
    int64_t ticks = (int64_t)tl_cursor_read_uint(cursor, 8);
    return CLAMP(ticks, TL_TIME_MIN / 2, TL_TIME_MAX / 2);
}

static TlCursor open_slot(const TlPsfHeader *header, const uint8_t *data, size_t slot)
{
    TlPsfEntry entry = tl_psf_header_get_entry(header, data, &header->tables[0], slot);
    return (TlCursor){ (const uint8_t *)entry.name, entry.name_size, .big_endian = header->big_endian };
}

bool tl_psf_seam_read(TlPsfSeam *self, const TlPsfHeader *header, const uint8_t *data)
{
    if (header->tables[0].n_slots <= header->n_cores || header->tables[0].name_size < TL_PSF_SEAM_NAME_SIZE)
        return false;
    TlCursor cursor = open_slot(header, data, 0);
    if (memcmp(cursor.data, mark, sizeof mark) != 0)
        return false;
    tl_cursor_seek(&cursor, sizeof mark);
    *self = (TlPsfSeam){ .clock.first_ticks = read_ticks(&cursor) };
    for (unsigned core = 0; core < header->n_cores; core++) {
        TlPsfInstant *instant = &self->clock.cores[core];
        cursor = open_slot(header, data, 1 + core);
        instant->ticks = read_ticks(&cursor);
        instant->os_tick_start = read_ticks(&cursor);
        self->tasks[core] = tl_cursor_read_uint(&cursor, 8);
        self->counters[core] = tl_cursor_read_uint(&cursor, 2);
        instant->os_tick = tl_cursor_read_uint(&cursor, 1);
        self->clock.seen_cores |= (tl_cursor_read_uint(&cursor, 1) & 1) << core;
    }
    return true;
}

void tl_psf_seam_write_slot(const TlPsfSeam *self, const TlPsfHeader *header, size_t slot, uint8_t *name)
{
    if (slot == 0) {
        memcpy(name, mark, sizeof mark);
        tl_psf_store(name + sizeof mark, 8, self->clock.first_ticks, header->big_endian);
        return;
    }
    size_t core = slot - 1;
    name = tl_psf_store(name, 8, self->clock.cores[core].ticks, header->big_endian);
    name = tl_psf_store(name, 8, self->clock.cores[core].os_tick_start, header->big_endian);
    name = tl_psf_store(name, 8, self->tasks[core], header->big_endian);
    name = tl_psf_store(name, 2, self->counters[core], header->big_endian);
    name[0] = self->clock.cores[core].os_tick;
    name[1] = self->clock.seen_cores >> core & 1;
}

size_t tl_psf_seam_get_lead_size(const TlPsfHeader *header, const uint8_t *data, size_t size)
{
    TlCursor cursor = { data, size, header->size, header->big_endian };
    TlPsfRecord record;
    for (int i = 0; i < 2 && header->version < 10; i++)
        tl_psf_record_read(&record, header, &cursor);
    return cursor.offset - header->size;
}

void tl_psf_seam_set_clock(const TlPsfSeam *self, TlPsfTimekeeper *timekeeper)
{
    tl_psf_timekeeper_start(timekeeper, false);
    TlPsfClock *clock = tl_psf_timekeeper_get_clock(timekeeper);
    clock->has_events = true;
    clock->seen_cores = self->clock.seen_cores;
    clock->first_ticks = self->clock.first_ticks;
    memcpy(clock->cores, self->clock.cores, sizeof clock->cores);
    for (unsigned core = 0; core < TL_PSF_MAX_CORES; core++)
        tl_psf_timekeeper_set_task(timekeeper, core, self->tasks[core]);
}

void tl_psf_seam_resume_task(TlPsfInterpreter *interpreter, unsigned core, uint64_t handle, int64_t time_ns)
{
    if (!tl_psf_can_be_task(handle))
        return;
    TlEntityId task = tl_psf_handles_get(interpreter->handles, handle, TL_ENTITY_TASK);
    tl_builder_set_preexisting(interpreter->builder, task);
    tl_rtos_move_to(interpreter->tracker, time_ns, core);
    int32_t priority;
    if (tl_psf_handles_get_priority(interpreter->handles, handle, &priority)) {
        tl_builder_set_priority(interpreter->builder, task, time_ns, priority);
        tl_rtos_set_priority(interpreter->tracker, task, priority);
    }
    tl_rtos_switch(interpreter->tracker, task);
}

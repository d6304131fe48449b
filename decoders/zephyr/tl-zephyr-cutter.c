#include "tl-zephyr-cutter.h"

#include "tl-zephyr-marks.h"

enum {
    PATIENCE = 4096, /* records, after which the running thread is given as not known */
};

/* Whether the running thread is all that a reader has to be told. */
static bool is_calm(const TlZephyrSystem *system, const TlZephyrRecord *record)
{
    const TlZephyrThread *own = tl_zephyr_get_own_thread(system);
    return own != NULL && record->is_self_standing && !own->has_ended && !own->state.is_pending &&
           !own->state.is_sleeping && own->state.reason == NULL && record->type->role != TL_ROLE_SWITCH_OUT;
}

static void cut_before(const TlZephyrCutter *self, const TlSeamRequest *request, const TlZephyrSystem *system,
                       const TlZephyrRecord *record)
{
    TlZephyrSeam state = { record->header, record->stamp, record->time_ns, record->longest_step_ns,
                           self->stamp,    self->size,    self->habits };
    if (is_calm(system, record)) {
        state.runner.address = system->core->current->address;
        memcpy(state.runner.name, system->core->current->name, sizeof state.runner.name);
    }
    g_autoptr(GBytes) preamble = tl_zephyr_seam_dup_preamble(&state);
    TlSeam seam = { record->offset, preamble, record->time_ns, tl_builder_get_n_events(system->builder) };
    request->func(&seam, request->data);
}

void tl_zephyr_cutter_take(TlZephyrCutter *self, const TlSeamRequest *request, const TlZephyrSystem *system,
                           const TlZephyrRecord *record)
{
    bool is_possible = record->offset >= request->offset && record->offset == self->end_offset && self->size > 0 &&
                       record->gap == TL_ZEPHYR_NO_GAP && !record->is_in_loss && record->is_time_plain;
    if (is_possible && (is_calm(system, record) || ++self->n_waited > PATIENCE)) {
        self->n_waited = 0;
        cut_before(self, request, system, record);
    }
    *self = (TlZephyrCutter){ record->offset + record->size, (uint32_t)record->stamp, record->size, record->habits,
                              self->n_waited };
}

#include "tl-zephyr-gaps.h"

#include <glib/gi18n.h>

enum {
    STRETCH_NS = 15000000,
};

static const char *explain(TlZephyrGap gap)
{
    switch (gap) {
    case TL_ZEPHYR_GAP_OVERFLOW:
        return _("Some events contradict those before them, so the board has dropped events; a gap is marked. Raise "
                 "CONFIG_TRACING_BUFFER_SIZE or the speed of the link, or trace less.");
    case TL_ZEPHYR_GAP_PAUSE:
        return _("Tracing was paused, which looks like one very long interrupt; a gap is marked.");
    case TL_ZEPHYR_GAP_DISCARDED:
        return _("The board has dropped events; a gap is marked.");
    case TL_ZEPHYR_GAP_DAMAGE:
        return _("Some bytes are no events, and are skipped; a gap is marked. Check that the link loses no bytes, and "
                 "that nothing else prints to it.");
    case TL_ZEPHYR_GAP_CLOCK:
        return _("Time falls back to near zero: the board was reset, or its cycle counter overflowed. A gap is marked, "
                 "whose length is not known.");
    case TL_ZEPHYR_GAP_LINK:
        return _("The link to the board was down; a gap is marked.");
    case TL_ZEPHYR_GAP_RESET:
        return _("The board was reset. A gap is marked, whose length is not known.");
    default:
        return tl_decoding_get_missing_files_text();
    }
}

void tl_zephyr_silences_note(TlZephyrSilences *self, const TlZephyrCore *core, int64_t time_ns)
{
    if (time_ns > self->stretch_end_ns) {
        self->longest[1] = self->longest[0];
        self->longest[1].length_ns *= time_ns - self->stretch_end_ns <= STRETCH_NS;
        self->longest[0].length_ns = 0;
        self->stretch_end_ns = time_ns + STRETCH_NS;
    }
    if (time_ns - core->latest_ns >= self->longest[0].length_ns) {
        self->longest[0].length_ns = time_ns - core->latest_ns;
        self->longest[0].switched_ns = core->switched_ns;
    }
}

void tl_zephyr_begin_gap(TlZephyrSystem *system, const TlZephyrSilences *silences, TlZephyrGap gap)
{
    TlZephyrCore *core = system->core;
    if (core->is_in_loss)
        return;
    TlRange range = tl_builder_get_range(system->builder);
    int64_t since_ns = core->latest_ns;
    if (gap == TL_ZEPHYR_GAP_OVERFLOW)
        since_ns = silences->longest[silences->longest[1].length_ns > silences->longest[0].length_ns].switched_ns;
    core->lost_since_ns =
        MAX(since_ns, system->n_cores == 1 ? MAX(silences->known_since_ns, range.start_ns) : range.start_ns);

    tl_rtos_move_to(system->tracker, range.end_ns, core - system->cores);
    tl_rtos_break(system->tracker);
    *core = (TlZephyrCore){ core->cpu, .latest_ns = core->latest_ns, core->switched_ns, true, core->lost_since_ns };
    system->epoch++;
    for (unsigned i = 0; i < system->n_cores; i++)
        if (system->cores[i].current != NULL)
            system->cores[i].current->state.epoch = system->epoch;
    if (system->ranks != NULL)
        tl_rtos_ranks_break(system->ranks);
}

void tl_zephyr_end_gap(TlZephyrSystem *system, TlZephyrSilences *silences, TlZephyrGap gap, const TlZephyrRecord *next)
{
    TlZephyrCore *core = system->core;
    tl_builder_warn(system->builder, TL_AT_BYTE(next->offset), explain(gap));
    tl_builder_add_loss(system->builder, system->n_cores > 1 ? core->cpu : TL_NO_ENTITY,
                        (TlRange){ MIN(core->lost_since_ns, next->time_ns), next->time_ns }, next->n_lost);
    core->is_in_loss = false;
    *silences = (TlZephyrSilences){ .known_since_ns = next->time_ns };
}

#include "tl-psf-cutter.h"

#include "tl-psf-preamble.h"

enum {
    RECORD_HEAD_SIZE = 8,
    LEAST_RECORDS = 2, /* after a header, since an old one is not whole without them */
    PATIENCE = 4096,   /* records, after which a busy core's task is given as not known */
};

struct TlPsfCutter {
    const TlDecoding *decoding;
    const TlPsfHeader *header;
    TlBuilder *type_store; /* keeps `types` out of the trace, which has its own */
    TlPsfTypes *types;
    TlPsfPreamble *preamble;
    TlPsfTimekeeper *timekeeper;
    uint64_t frequency_hz;

    TlPsfSeam state;
    uint16_t interrupted_cores, leaving_cores;
    int64_t shift_ticks; /* as the sequencer's */
    uint64_t n_events, n_lost_events;
    uint64_t end_offset; /* of the previous record */
    uint64_t n_events_at_header;
    unsigned n_waited;
    bool is_clock_current; /* that in `state` is just past the previous record */
};

TlPsfCutter *tl_psf_cutter_new(const TlDecoding *decoding, const TlPsfHeader *header)
{
    TlPsfCutter *self = g_new(TlPsfCutter, 1);
    *self = (TlPsfCutter){ decoding, header, tl_builder_new(), .preamble = tl_psf_preamble_new() };
    self->types = tl_psf_types_new(self->type_store, header, false);
    return self;
}

void tl_psf_cutter_free(TlPsfCutter *self)
{
    tl_psf_types_free(self->types);
    tl_builder_free(self->type_store);
    tl_psf_preamble_free(self->preamble);
    g_free(self);
}

/* Takes @preamble. */
static GBytes *add_count(const TlPsfCutter *self, GBytes *preamble, const TlPsfRecord *next)
{
    const TlPsfHeader *header = self->header;
    int64_t ticks = tl_psf_timekeeper_get_clock(self->timekeeper)->cores[next->core].ticks;
    uint32_t count;
    if (header->latest_offset == 0 || !tl_psf_timekeeper_get_count(self->timekeeper, ticks, &count))
        return preamble;
    GByteArray *bytes = g_bytes_unref_to_array(preamble);
    uint8_t *field = tl_psf_store(bytes->data + header->latest_offset, 4, next->timestamp, header->big_endian);
    tl_psf_store(field, 4, count, header->big_endian);
    return g_byte_array_free_to_bytes(bytes);
}

static void cut_before(TlPsfCutter *self, const TlPsfRecord *record)
{
    TlPsfSeam state = self->state;
    state.clock.first_ticks += self->shift_ticks;
    for (unsigned core = 0; core < self->header->n_cores; core++) {
        state.clock.cores[core].ticks += self->shift_ticks;
        state.clock.cores[core].os_tick_start += self->shift_ticks;
        if ((self->interrupted_cores | self->leaving_cores) >> core & 1)
            state.tasks[core] = 0;
    }
    g_autoptr(GBytes) preamble = add_count(self, tl_psf_preamble_dup_header(self->preamble, &state, record), record);
    int64_t ticks = tl_psf_clock_unfold(&state.clock, record->core, record->timestamp);
    TlSeam seam = { record->offset, preamble, tl_time_from_ticks(MAX(ticks, 0), self->frequency_hz), self->n_events,
                    self->n_lost_events };
    self->n_waited = 0;
    self->decoding->seams->func(&seam, self->decoding->seams->data);
}

static bool is_time_to_cut(TlPsfCutter *self, const TlPsfRecord *record)
{
    bool is_calm = (self->interrupted_cores | self->leaving_cores) == 0;
    return record->offset >= self->decoding->seams->offset && record->offset == self->end_offset &&
           !record->follows_damage && self->n_events >= self->n_events_at_header + LEAST_RECORDS &&
           self->is_clock_current && tl_psf_timekeeper_is_plain(self->timekeeper, record) &&
           ((is_calm && tl_psf_timekeeper_can_begin_at(self->timekeeper, record)) || ++self->n_waited > PATIENCE);
}

static void switch_task(TlPsfCutter *self, unsigned core, uint64_t task)
{
    self->interrupted_cores &= ~(1U << core);
    if (task != self->state.tasks[core] || task == 0)
        self->leaving_cores &= ~(1U << core);
    self->state.tasks[core] = task;
}

static void count(TlPsfCutter *self, const TlPsfRecord *record, int64_t ticks)
{
    TlPsfSeam *state = &self->state;
    bool is_seen = state->clock.seen_cores >> record->core & 1;
    unsigned n_lost =
        is_seen ? (record->counter - state->counters[record->core] - 1U) & tl_psf_get_counter_mask(self->header) : 0;
    if (n_lost > 0 || record->follows_damage)
        switch_task(self, record->core, 0);
    unsigned seen_cores = state->clock.seen_cores | 1U << record->core;
    state->clock = *tl_psf_timekeeper_get_clock(self->timekeeper);
    state->clock.seen_cores = seen_cores;
    self->is_clock_current = tl_psf_timekeeper_is_plain(self->timekeeper, record);
    if (ticks < 0)
        self->shift_ticks = state->clock.cycle;
    state->counters[record->core] = record->counter;
    self->n_events++;
    self->n_lost_events += n_lost;
    self->end_offset = record->offset + RECORD_HEAD_SIZE + record->n_words * self->header->word_size;
}

static void follow_cores(TlPsfCutter *self, TlRole role, unsigned core, const uint64_t *words)
{
    unsigned version = self->header->version;
    if (role == TL_ROLE_SWITCH)
        switch_task(self, core, words[0]);
    else if (role == TL_ROLE_ISR_BEGIN || role == TL_ROLE_ISR_RESUME)
        self->interrupted_cores |= 1U << core;
    else if (role == TL_ROLE_WAIT || role == TL_ROLE_WAIT_OR_WAKE)
        self->leaving_cores |= 1U << core;
    else if (role == TL_ROLE_WAIT_END)
        self->leaving_cores &= ~(1U << core);
    else if (role == TL_ROLE_START && version < 10)
        switch_task(self, core, words[1]);

    for (unsigned i = 0; i < self->header->n_cores; i++) {
        if (role == TL_ROLE_START && version > 10)
            switch_task(self, i, words[i]);
        else if ((role == TL_ROLE_SUSPEND || role == TL_ROLE_DELETE) && words[0] == self->state.tasks[i])
            self->leaving_cores |= 1U << i;
    }
}

void tl_psf_cutter_take(TlPsfCutter *self, int64_t ticks, const TlPsfRecord *record)
{
    if (is_time_to_cut(self, record))
        cut_before(self, record);
    count(self, record, ticks);

    const TlPsfType *type = tl_psf_types_get(self->types, record->code);
    if (record->n_words < type->min_words)
        return;
    uint64_t words[TL_PSF_MAX_CORES] = { 0 };
    tl_psf_record_get_words(record, self->header, words);
    follow_cores(self, type->role, record->core, words);
    tl_psf_preamble_apply(self->preamble, type, record, words);
    if (type->role == TL_ROLE_EXTENSION)
        tl_psf_preamble_declare_extensions(self->preamble, self->types);
}

void tl_psf_cutter_begin(TlPsfCutter *self, TlPsfTimekeeper *timekeeper, const uint8_t *data, size_t size)
{
    uint64_t chosen_hz = tl_options_get_number(self->decoding->options, "frequency");
    self->n_events_at_header = self->n_events;
    self->frequency_hz = chosen_hz != 0 ? chosen_hz : self->header->frequency_hz;
    self->state = (TlPsfSeam){ 0 };
    self->interrupted_cores = self->leaving_cores = 0;
    if (self->timekeeper == NULL) /* the stream itself may begin at a seam */
        tl_psf_seam_read(&self->state, self->header, data);
    self->timekeeper = timekeeper;
    tl_psf_preamble_read_header(self->preamble, self->header, data, size);
    tl_psf_preamble_declare_extensions(self->preamble, self->types);
}

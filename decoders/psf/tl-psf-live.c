#include "tl-psf-live.h"

#include "tl-psf-record.h"
#include "tl-psf-seam.h"

enum {
    LEAST_RUN = 6, /* records in counter sequence, which noise does not have */
    COUNTER_OFFSET = 2,
    TIMESTAMP_OFFSET = 4,
    OS_TICK_SHIFT = 24,
};

static bool has_run_at(TlCursor cursor, const TlPsfHeader *header)
{
    int last_counters[TL_PSF_MAX_CORES];
    memset(last_counters, -1, sizeof last_counters);
    TlPsfRecord record;
    for (int n_in_sequence = 0; n_in_sequence < LEAST_RUN;) {
        if (!tl_psf_record_read(&record, header, &cursor))
            return false;
        int *last = &last_counters[record.core];
        if (*last >= 0 && record.counter != ((*last + 1) & tl_psf_get_counter_mask(header)))
            return false;
        n_in_sequence += *last >= 0;
        *last = record.counter;
    }
    return true;
}

static bool is_fragment(const uint8_t *data, size_t size)
{
    for (unsigned variant = 0; variant < 4; variant++) {
        /* This header fits any number of cores: one core's 16-bit counter also reads as a core's number and a 12-bit
         * counter. */
        TlPsfHeader header = { .big_endian = variant & 1,
                               .word_size = variant & 2 ? 8 : 4,
                               .n_cores = TL_PSF_MAX_CORES };
        for (size_t offset = 0; offset < size; offset++)
            if (has_run_at((TlCursor){ data, size, offset, header.big_endian }, &header))
                return true;
    }
    return false;
}

typedef struct {
    TlPsfHeader header;
    TlPsfClock clock;
    unsigned counts[TL_PSF_MAX_CORES]; /* by which each core's counter moves in a lap */
    int64_t ticks;                     /* and the clock */
} Survey;

static bool survey_lap(Survey *self, TlCursor cursor)
{
    TlRange ticks = { INT64_MAX, INT64_MIN };
    unsigned first_counters[TL_PSF_MAX_CORES] = { 0 };
    int64_t n_records = 0;
    for (TlPsfRecord record; cursor.offset < cursor.size; n_records++) {
        if (!tl_psf_record_read(&record, &self->header, &cursor))
            return false;
        unsigned *count = &self->counts[record.core];
        if (*count == 0)
            first_counters[record.core] = record.counter;
        if (record.counter != ((first_counters[record.core] + (*count)++) & tl_psf_get_counter_mask(&self->header)))
            return false;
        int64_t now = tl_psf_clock_unfold(&self->clock, record.core, record.timestamp);
        ticks = (TlRange){ MIN(ticks.start_ns, now), MAX(ticks.end_ns, now) };
    }
    if (n_records < 2)
        return false;
    self->ticks = tl_range_length(ticks) + tl_range_length(ticks) / n_records + 1;
    if (tl_psf_timer_follows_os_tick(self->header.timer)) /* only whole OS ticks can be added */
        self->ticks += self->clock.os_tick_length - self->ticks % self->clock.os_tick_length;
    return true;
}

static uint32_t advance_timestamp(const Survey *self, uint32_t timestamp)
{
    TlPsfTimer timer = self->header.timer;
    if (tl_psf_timer_follows_os_tick(timer))
        return timestamp + ((uint32_t)(self->ticks / self->clock.os_tick_length) << OS_TICK_SHIFT);
    int64_t cycle = self->clock.cycle;
    bool counts_down = timer == TL_PSF_TIMER_FREE_DOWN || timer == TL_PSF_TIMER_CUSTOM_DOWN;
    return (timestamp + (counts_down ? cycle - self->ticks % cycle : self->ticks % cycle)) % cycle;
}

static bool advance_lap(uint8_t *data, size_t size, TlLap *lap)
{
    Survey survey = { 0 };
    const TlPsfHeader *header = &survey.header;
    if (!tl_percepio_starts_psf(data, size) ||
        tl_psf_header_read(&survey.header, data, size, NULL) != TL_PSF_HEADER_READ || header->frequency_hz == 0 ||
        !tl_psf_clock_check(header, header->frequency_hz, NULL))
        return false;
    tl_psf_clock_start(&survey.clock, header, header->frequency_hz);
    TlCursor cursor = { data, size, header->size, header->big_endian };
    if (!survey_lap(&survey, cursor))
        return false;

    TlPsfRecord record;
    unsigned mask = tl_psf_get_counter_mask(header);
    for (uint8_t *bytes = data + cursor.offset; tl_psf_record_read(&record, header, &cursor);
         bytes = data + cursor.offset) {
        unsigned counter = (record.counter + survey.counts[record.core]) & mask;
        tl_psf_store(bytes + COUNTER_OFFSET, 2, record.core * (mask + 1) + counter, header->big_endian);
        tl_psf_store(bytes + TIMESTAMP_OFFSET, 4, advance_timestamp(&survey, record.timestamp), header->big_endian);
    }
    *lap = (TlLap){ header->size, size, tl_time_from_ticks(survey.ticks, header->frequency_hz) };
    return true;
}

static TlStreamPiece measure_piece(const uint8_t *data, size_t size, const TlCoreLayout *layout)
{
    if (size < TL_PERCEPIO_SIGNATURE_SIZE)
        return (TlStreamPiece){ TL_PIECE_INCOMPLETE };
    TlPsfHeader header;
    TlPsfHeaderResult result =
        tl_percepio_starts_psf(data, size) ? tl_psf_header_read(&header, data, size, NULL) : TL_PSF_HEADER_REFUSED;
    if (result == TL_PSF_HEADER_SHORT)
        return (TlStreamPiece){ TL_PIECE_INCOMPLETE };
    if (result == TL_PSF_HEADER_READ)
        return (TlStreamPiece){ TL_PIECE_HEADER, header.size,
                                .layout = { header.has_stream_per_core ? header.n_cores : 1, header.word_size,
                                            header.big_endian } };
    if (layout == NULL)
        return (TlStreamPiece){ TL_PIECE_UNKNOWN };

    header = (TlPsfHeader){ .word_size = layout->word_size, .n_cores = TL_PSF_MAX_CORES };
    TlCursor cursor = { data, size, .big_endian = layout->big_endian };
    TlPsfRecord record;
    if (!tl_psf_record_read(&record, &header, &cursor))
        return (TlStreamPiece){ TL_PIECE_INCOMPLETE };
    return (TlStreamPiece){ TL_PIECE_RECORD, cursor.offset };
}

static const TlRecorder recorder = {
    .name = "percepio",
    .title = "Percepio TraceRecorder",
    /* A code, five parameters, and 0xFFFF less their sum. */
    .commands[TL_BOARD_START] = TL_BOARD_BYTES("\1\1\0\0\0\0\xfd\xff"),
    .commands[TL_BOARD_STOP] = TL_BOARD_BYTES("\1\0\0\0\0\0\xfe\xff"),
    .rtt_up_name = "TzData",
    .rtt_down_name = "TzCtrl",
    .measure_piece = measure_piece,
};

const TlLiveFormat tl_psf_live_format = {
    .suffix = ".psf",
    .recorder = &recorder,
    .alignment = 4,
    .is_fragment = is_fragment,
    .advance_lap = advance_lap,
};

/* A preamble is a rebuilt header: see tl-psf-seam.h. */
#include "tl-psf-parts.h"

#include "tl-psf-seam.h"

enum {
    RECORD_HEAD_SIZE = 8,
    LEGACY_COUNT_DISTANCE = 6, /* of the number of slots, before the first table */
};

G_STATIC_ASSERT((size_t)TL_PART_LABEL_SIZE <= TL_PSF_SEAM_NAME_SIZE);

/* How a file begins. */
typedef struct {
    const uint8_t *data; /* from its first header on */
    size_t size, header_offset;
    TlPsfHeader header;
    bool has_preamble;
    TlPsfSeam seam;
} Start;

static TlPsfHeaderResult read_start(Start *self, GBytes *head)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(head, &size);
    size_t offset = size > 0 ? tl_percepio_find_psf(data, size) : 0;
    if (offset == size)
        return TL_PSF_HEADER_REFUSED;
    *self = (Start){ data + offset, size - offset, offset };
    TlPsfHeaderResult result = tl_psf_header_read(&self->header, self->data, self->size, NULL);
    self->has_preamble =
        result == TL_PSF_HEADER_READ && offset == 0 && tl_psf_seam_read(&self->seam, &self->header, self->data);
    return result;
}

/* The label's slot follows those of the seam, and the notes' slots follow that. They are unused like the seam's, which
 * tells them from a name's. */
static const char *find_unused(const Start *start, size_t index)
{
    const TlPsfTable *table = &start->header.tables[0];
    size_t slot = 1 + start->header.n_cores + index;
    if (slot >= table->n_slots)
        return NULL;
    TlPsfEntry entry = tl_psf_header_get_entry(&start->header, start->data, table, slot);
    return entry.handle == 0 ? entry.name : NULL;
}

static bool read_preamble(GBytes *head, TlPreamble *preamble)
{
    Start start;
    TlPsfHeaderResult result = read_start(&start, head);
    if (result != TL_PSF_HEADER_READ)
        return result == TL_PSF_HEADER_REFUSED;
    if (!start.has_preamble)
        return start.size >= start.header.size + sizeof(TlPsfRecord);
    preamble->size = start.header.size + tl_psf_seam_get_lead_size(&start.header, start.data, start.size);
    const char *label = find_unused(&start, 0);
    preamble->has_label = label != NULL;
    if (label != NULL)
        memcpy(preamble->label, label, TL_PART_LABEL_SIZE);
    return true;
}

/* Puts @text in the place of the unused slots from the @first on. */
static GBytes *fill_unused(GBytes *preamble, size_t first, const void *text, size_t size)
{
    Start start;
    if (read_start(&start, preamble) != TL_PSF_HEADER_READ || !start.has_preamble)
        return g_bytes_ref(preamble);
    const TlPsfHeader *header = &start.header;
    const TlPsfTable *table = &header->tables[0];
    size_t slot_size = tl_psf_header_get_slot_size(header, table);
    size_t offset = table->offset + (1 + header->n_cores + first) * slot_size;
    size_t n_old = 0, n_new = (size + TL_PSF_SEAM_NAME_SIZE - 1) / TL_PSF_SEAM_NAME_SIZE;
    while (find_unused(&start, first + n_old) != NULL)
        n_old++;

    size_t rest_size = start.size - offset - n_old * slot_size;
    uint8_t *data = g_malloc0(offset + n_new * slot_size + rest_size);
    memcpy(data, start.data, offset);
    for (size_t at = 0; at < size; at += TL_PSF_SEAM_NAME_SIZE, offset += slot_size)
        memcpy(data + offset + slot_size - table->name_size, (const char *)text + at,
               MIN(size - at, TL_PSF_SEAM_NAME_SIZE));
    memcpy(data + offset, start.data + start.size - rest_size, rest_size);
    bool is_legacy = header->version < 10;
    tl_psf_store(data + table->offset - (is_legacy ? LEGACY_COUNT_DISTANCE : 3 * header->word_size),
                 is_legacy ? 2 : header->word_size, table->n_slots - n_old + n_new, header->big_endian);
    return g_bytes_new_take(data, offset + rest_size);
}

static GBytes *set_label(GBytes *preamble, const uint8_t *label)
{
    return fill_unused(preamble, 0, label, TL_PART_LABEL_SIZE);
}

static GBytes *set_notes(GBytes *preamble, const char *notes)
{
    return fill_unused(preamble, 1, notes, strlen(notes));
}

static void read_notes(GBytes *head, GString *notes)
{
    Start start;
    bool is_read = read_start(&start, head) == TL_PSF_HEADER_READ;
    const char *name;
    for (size_t i = 1; is_read && (name = find_unused(&start, i)) != NULL; i++)
        g_string_append_len(notes, name, (gssize)strnlen(name, TL_PSF_SEAM_NAME_SIZE));
}

/* A clock that has seen no event. Returns false if the header's timer is of no use. */
static bool start_clock(TlPsfClock *clock, const TlPsfHeader *header)
{
    *clock = (TlPsfClock){ 0 };
    if (!tl_psf_clock_check(header, header->frequency_hz, NULL))
        return false;
    tl_psf_clock_start(clock, header, header->frequency_hz);
    return true;
}

/* The clock stands still while timestamps are a little behind it: since an earlier record, or since a restart. */
static bool has_stood_still(GBytes *tail, const Start *later, int64_t ticks)
{
    uint8_t timestamp[4];
    bool counts_down = later->header.timer == TL_PSF_TIMER_FREE_DOWN || later->header.timer == TL_PSF_TIMER_CUSTOM_DOWN;
    tl_psf_store(timestamp, sizeof timestamp, counts_down ? ~ticks : ticks, later->header.big_endian);
    return ticks == later->seam.clock.first_ticks ||
           memmem(g_bytes_get_data(tail, NULL), g_bytes_get_size(tail), timestamp, sizeof timestamp) != NULL;
}

/* Whether the seam's clock and counter are those that @record, the last of @tail, left behind. */
static bool leads_to_seam(const TlPsfRecord *record, GBytes *tail, const Start *later)
{
    const TlPsfInstant *instant = &later->seam.clock.cores[record->core];
    if (record->counter != later->seam.counters[record->core] || !(later->seam.clock.seen_cores >> record->core & 1))
        return false;
    TlPsfClock clock;
    if (!start_clock(&clock, &later->header)) /* the frequency was given by the user */
        return tl_psf_get_os_tick(record->timestamp) == instant->os_tick;
    /* The OS tick in a timestamp can lag behind the clock's. */
    int64_t cycle = tl_psf_timer_follows_os_tick(clock.timer) ? clock.os_tick_length : clock.cycle;
    return (tl_psf_clock_unfold(&clock, record->core, record->timestamp) - instant->ticks) % cycle == 0 ||
           has_stood_still(tail, later, instant->ticks);
}

/* A record does not say where it begins, so each length is tried. */
static bool ends_at_seam(GBytes *tail, const Start *later)
{
    size_t size;
    const uint8_t *data = g_bytes_get_data(tail, &size);
    for (size_t n_words = 0; n_words <= TL_PSF_MAX_WORDS; n_words++) {
        size_t record_size = RECORD_HEAD_SIZE + n_words * later->header.word_size;
        TlCursor cursor = { data, size, size - MIN(size, record_size), later->header.big_endian };
        TlPsfRecord record;
        if (tl_psf_record_read(&record, &later->header, &cursor) && cursor.offset == size &&
            leads_to_seam(&record, tail, later))
            return true;
    }
    return false;
}

/* A run is known by the time of its first record, which each preamble repeats. A reset puts the timer back, which
 * counts as a wrap; so a run that began after one lies beyond the timer's first cycle. */
static TlSequel compare_runs(const Start *earlier, const Start *later)
{
    TlPsfClock clock;
    if (!start_clock(&clock, &earlier->header))
        return TL_SEQUEL_POSSIBLE;
    int64_t began = earlier->seam.clock.first_ticks;
    TlCursor cursor = { earlier->data, earlier->size, earlier->header.size, earlier->header.big_endian };
    TlPsfRecord first;
    if (!earlier->has_preamble && tl_psf_record_read(&first, &earlier->header, &cursor))
        began = tl_psf_clock_unfold(&clock, first.core, first.timestamp);
    int64_t later_began = later->seam.clock.first_ticks;
    if (later_began < began)
        return TL_SEQUEL_NONE;
    return later_began == began || later_began >= clock.cycle ? TL_SEQUEL_LATER : TL_SEQUEL_POSSIBLE;
}

static TlSequel compare(GBytes *earlier_head, GBytes *earlier_tail, GBytes *later_head)
{
    Start earlier, later;
    if (read_start(&later, later_head) != TL_PSF_HEADER_READ || later.header_offset > 0)
        return TL_SEQUEL_NONE;
    if (later.has_preamble && ends_at_seam(earlier_tail, &later))
        return TL_SEQUEL_NEXT;
    if (read_start(&earlier, earlier_head) != TL_PSF_HEADER_READ)
        return TL_SEQUEL_NONE;
    bool can_join = tl_psf_header_can_join(&earlier.header, &later.header);
    if (!later.has_preamble)
        return can_join ? TL_SEQUEL_NONE : TL_SEQUEL_OTHER_FIRMWARE;
    return can_join ? compare_runs(&earlier, &later) : TL_SEQUEL_NONE;
}

const TlPartFormat tl_psf_part_format = { read_preamble, set_label, set_notes, read_notes, compare };

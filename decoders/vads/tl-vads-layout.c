#include "tl-vads-layout.h"

enum {
    MAX_INVALID_SHARE = 10, /* one in so many */
    MIN_VARIETY = 3,
    SAMPLE_SIZE = 64 << 10,
};

/* The likeliest first. */
const TlVadsLayout tl_vads_layouts[TL_VADS_N_LAYOUTS] = {
    { "be32", true, 32, 4, 4, 4 }, { "le32", false, 32, 4, 4, 4 }, /* SPARC, MIPS, x86 */
    { "be30", true, 30, 2, 4, 4 }, { "le30", false, 30, 2, 4, 4 }, /* aligned to 2, as on the 68000 */
    { "be48", true, 48, 4, 4, 8 }, { "le48", false, 48, 4, 4, 8 }, /* 64-bit addresses */
    { "be56", true, 56, 4, 8, 8 }, { "le56", false, 56, 4, 8, 8 }, /* 64-bit addresses and times */
};

static const unsigned n_codes[TL_VADS_N_KINDS] = {
    [TL_VADS_HEADER] = 256,
    [TL_VADS_RUNTIME] = TL_VADS_N_RUNTIME_CODES,
    [TL_VADS_USER_TEXT] = TL_VADS_N_USER_CODES,
    [TL_VADS_USER_INTEGERS] = TL_VADS_N_USER_CODES,
    [TL_VADS_KERNEL] = 256,
    [TL_VADS_PROFILE] = TL_VADS_N_PROFILE_CODES,
};

const TlVadsLayout *tl_vads_layout_find(const char *name)
{
    for (size_t i = 0; i < TL_VADS_N_LAYOUTS; i++)
        if (strcmp(tl_vads_layouts[i].name, name) == 0)
            return &tl_vads_layouts[i];
    return NULL;
}

bool tl_vads_layout_read(const TlVadsLayout *self, const uint8_t *data, TlVadsRecord *record)
{
    TlCursor cursor = { data, self->size, 0, self->big_endian };
    record->kind = tl_cursor_read_uint(&cursor, 1);
    record->code = tl_cursor_read_uint(&cursor, 1);
    if (record->kind >= TL_VADS_N_KINDS || record->code >= n_codes[record->kind])
        return false;
    tl_cursor_seek(&cursor, self->node_offset);
    record->node = tl_cursor_read_uint(&cursor, 4);
    record->task = (int32_t)tl_cursor_read_int(&cursor, 4);
    tl_cursor_seek(&cursor, self->size - TL_VADS_N_ARGS * self->word_size - self->time_size);
    record->stamp_us = self->time_size == 4 ? tl_cursor_read_uint(&cursor, 4) : tl_cursor_read_uint(&cursor, 8);
    record->args = cursor;
    return record->node < TL_VADS_MAX_NODES && record->task >= -1 && record->task <= TL_VADS_MAX_TASK;
}

int64_t tl_vads_layout_get_step(const TlVadsLayout *self, uint64_t from_us, uint64_t to_us)
{
    return self->time_size == 4 ? (int32_t)(to_us - from_us) : (int64_t)(to_us - from_us);
}

typedef struct {
    size_t valid_size; /* 0 if the layout is not possible */
    size_t n_steps_back;
} Fit;

/* Gives up once fewer than @least_size bytes can be valid. */
static Fit measure_fit(const TlVadsLayout *layout, const uint8_t *data, size_t size, size_t least_size)
{
    bool is_seen[TL_VADS_N_KINDS][TL_VADS_N_RUNTIME_CODES] = { 0 };
    size_t n_records = size / layout->size, n_valid = 0, n_invalid = 0, n_steps_back = 0, variety = 0;
    uint64_t previous_us = 0;
    for (size_t i = 0; i < n_records && n_invalid * MAX_INVALID_SHARE <= n_records; i++) {
        TlVadsRecord record;
        if (!tl_vads_layout_read(layout, data + i * layout->size, &record)) {
            n_invalid += record.kind != TL_VADS_UNUSED;
            if ((n_valid + n_records - i - 1) * layout->size < least_size)
                return (Fit){ 0 };
            continue;
        }
        n_steps_back += n_valid++ > 0 && tl_vads_layout_get_step(layout, previous_us, record.stamp_us) < 0;
        previous_us = record.stamp_us;
        if (record.kind != TL_VADS_HEADER && record.kind != TL_VADS_KERNEL) {
            variety += !is_seen[record.kind][record.code];
            is_seen[record.kind][record.code] = true;
        }
    }
    bool is_possible = n_invalid * MAX_INVALID_SHARE <= n_valid + n_invalid && variety >= MIN_VARIETY;
    return (Fit){ is_possible ? n_valid * layout->size : 0, n_steps_back };
}

/* A good @guess, which may be NULL, rules the other layouts out early. It does not change the result. */
static const TlVadsLayout *find_best(const uint8_t *data, size_t size, const TlVadsLayout *guess)
{
    Fit guess_fit = guess != NULL ? measure_fit(guess, data, size, 0) : (Fit){ 0 };
    const TlVadsLayout *best = NULL;
    Fit best_fit = { 0 };
    for (const TlVadsLayout *layout = tl_vads_layouts; layout < tl_vads_layouts + TL_VADS_N_LAYOUTS; layout++) {
        Fit fit = layout == guess ? guess_fit : measure_fit(layout, data, size, guess_fit.valid_size);
        if (fit.valid_size > best_fit.valid_size ||
            (fit.valid_size == best_fit.valid_size && fit.n_steps_back < best_fit.n_steps_back)) {
            best = layout;
            best_fit = fit;
        }
    }
    return best;
}

const TlVadsLayout *tl_vads_layout_detect(const uint8_t *data, size_t size)
{
    return find_best(data, size, size > SAMPLE_SIZE ? find_best(data, SAMPLE_SIZE, NULL) : NULL);
}

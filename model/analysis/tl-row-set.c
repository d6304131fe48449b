#include "tl-row-set.h"

enum {
    WORD_ROWS = 64,
};

static const TlRowWord *get_word(const TlRowSet *self, size_t index)
{
    return index < self->words.length ? tl_column_get(&self->words, TlRowWord, index) : &self->last;
}

static uint64_t count_all(const TlRowSet *self)
{
    return self->last.n_before + __builtin_popcountll(self->last.bits);
}

void tl_row_set_add(TlRowSet *self, TlArena *arena, uint64_t row)
{
    if (self->last.bits == 0)
        self->first_row = row;
    while (self->words.length < (row - self->first_row) / WORD_ROWS) {
        *tl_column_add(&self->words, TlRowWord, arena) = self->last;
        self->last = (TlRowWord){ 0, count_all(self) };
    }
    self->last.bits |= UINT64_C(1) << (row - self->first_row) % WORD_ROWS;
}

uint64_t tl_row_set_count_before(const TlRowSet *self, uint64_t row)
{
    uint64_t offset = row - MIN(row, self->first_row);
    if (offset / WORD_ROWS > self->words.length)
        return count_all(self);
    const TlRowWord *word = get_word(self, offset / WORD_ROWS);
    return word->n_before + __builtin_popcountll(word->bits & ((UINT64_C(1) << offset % WORD_ROWS) - 1));
}

uint64_t tl_row_set_get(const TlRowSet *self, uint64_t index)
{
    size_t low = 0;
    size_t high = self->words.length + 1;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (get_word(self, middle)->n_before <= index)
            low = middle;
        else
            high = middle;
    }
    uint64_t bits = get_word(self, low)->bits;
    for (uint64_t n = index - get_word(self, low)->n_before; n > 0; n--)
        bits &= bits - 1;
    return self->first_row + low * WORD_ROWS + __builtin_ctzll(bits);
}

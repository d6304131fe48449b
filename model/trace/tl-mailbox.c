#include "tl-mailbox.h"

#include "tl-time.h"

#include <string.h>

enum {
    MOST_LETTERS = 1 << 16,
};

TlMailbox *tl_mailbox_new(void)
{
    TlMailbox *self = g_new0(TlMailbox, 1);
    self->letters = g_array_new(FALSE, FALSE, sizeof(TlLetter));
    self->taken_ns = TL_TIME_MIN;
    return self;
}

void tl_mailbox_free(TlMailbox *self)
{
    g_array_unref(self->letters);
    g_free(self);
}

void tl_mailbox_clear(TlMailbox *self, bool is_sound)
{
    *self = (TlMailbox){ g_array_set_size(self->letters, 0), .is_sound = is_sound, .taken_ns = self->taken_ns };
}

static TlLetter *get(const TlMailbox *self, guint index)
{
    return index >= self->first && index < self->letters->len ? &g_array_index(self->letters, TlLetter, index) : NULL;
}

const TlLetter *tl_mailbox_get_first(const TlMailbox *self)
{
    return get(self, self->first);
}

const TlLetter *tl_mailbox_get_last(const TlMailbox *self)
{
    return get(self, self->letters->len - 1);
}

/* Room is made and given back in proportion to the length, which keeps both ends cheap. */
static void put_first(TlMailbox *self, TlLetter letter)
{
    if (self->first == 0) {
        guint length = self->letters->len;
        self->first = length + 1;
        g_array_set_size(self->letters, self->first + length);
        memmove(self->letters->data + self->first * sizeof letter, self->letters->data, length * sizeof letter);
    }
    g_array_index(self->letters, TlLetter, --self->first) = letter;
}

void tl_mailbox_add(TlMailbox *self, TlLetter letter, bool goes_first)
{
    if (self->letters->len - self->first == MOST_LETTERS) {
        int64_t amount = get(self, self->first)->amount;
        self->first++;
        *get(self, self->first) = (TlLetter){ TL_TIME_MIN, amount + get(self, self->first)->amount };
    }
    if (self->first > 2 * (self->letters->len - self->first) + 1) {
        g_array_remove_range(self->letters, 0, self->first);
        self->first = 0;
    }
    self->level += letter.amount;
    if (goes_first)
        put_first(self, letter);
    else
        g_array_append_val(self->letters, letter);
}

int64_t tl_mailbox_take(TlMailbox *self, int64_t amount, TlLetter *finished)
{
    TlLetter *letter = get(self, self->first);
    *finished = (TlLetter){ TL_TIME_MIN };
    if (letter == NULL)
        return 0;
    amount = MIN(amount, letter->amount);
    if (amount == letter->amount) {
        *finished = *letter;
        self->first++;
    }
    letter->amount -= amount;
    self->level -= amount;
    return amount;
}

void tl_mailbox_drop_last(TlMailbox *self)
{
    const TlLetter *last = tl_mailbox_get_last(self);
    if (last == NULL)
        return;
    self->level -= last->amount;
    g_array_set_size(self->letters, self->letters->len - 1);
}

void tl_mailbox_set_level(TlMailbox *self, int64_t level)
{
    while (self->level > level)
        tl_mailbox_take(self, self->level - level, &(TlLetter){ 0 });
    if (self->level < level)
        tl_mailbox_add(self, (TlLetter){ TL_TIME_MIN, level - self->level }, true);
    self->is_sound = true;
}

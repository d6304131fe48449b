/* Looks for one text, in any case, in another that comes in pieces. This is the automaton of Knuth, Morris and Pratt:
 * all that it must know of the pieces so far is a state, which is how many of the needle's letters they end with. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t length;     /* in letters. As a state it means "found", and stays */
    gunichar *letters;   /* in lower case, and then a 0 */
    uint32_t *fallbacks; /* for each state, the next shorter one that the text is in too */
} TlNeedle;

/* @text is valid UTF-8, as in all of these. */
void tl_needle_init(TlNeedle *self, const char *text);
void tl_needle_clear(TlNeedle *self);

/* Each of these returns the state after its piece. @letter is in lower case. */
static inline uint32_t tl_needle_pass_letter(const TlNeedle *self, uint32_t state, gunichar letter)
{
    if (state == self->length)
        return state;
    while (state > 0 && self->letters[state] != letter)
        state = self->fallbacks[state];
    return state + (self->letters[state] == letter);
}

uint32_t tl_needle_pass_text(const TlNeedle *self, uint32_t state, const char *text);

/* For any bytes, as tl_text_append_valid() shows them. It may use @scratch. */
uint32_t tl_needle_pass_bytes(const TlNeedle *self, uint32_t state, const char *bytes, size_t size, GString *scratch);

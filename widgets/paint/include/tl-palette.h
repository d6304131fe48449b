/* The colours of a timeline, as 0xRRGGBB. State colours keep 3:1 contrast on both backgrounds, and stay apart under
 * the common kinds of colour blindness; shapes repeat what they say. */
#pragma once

#include "tl-snapshot.h"

typedef uint32_t TlColor;

enum {
    TL_PALETTE_N_HUES = 12,
    TL_PALETTE_N_TINTED_KINDS = 4,
    TL_PALETTE_MOST_CHOSEN = 1024, /* of each kind; later ones go by their names alone */
};

/* A light and a medium tint of each hue come first. */
enum {
    TL_TINT_NOBODY = 2 * TL_PALETTE_N_HUES, /* a task that the trace does not name */
    TL_TINT_PALE,                           /* the idle task, and the recorder's */
    TL_TINT_FIRST_OF_INTERRUPTS,            /* a strong one of each hue */
    TL_TINT_SOME_INTERRUPT = TL_TINT_FIRST_OF_INTERRUPTS + TL_PALETTE_N_HUES,
    TL_PALETTE_N_TINTS,
};

typedef struct {
    TlColor background, shaded, heading, grid, border;
    TlColor text, dim_text, accent, warning;
    TlColor note, match; /* bookmarks and messages; the matches of a search */
    TlColor plot;
    double dimming; /* how far the lanes fade around what is lit up */
    TlColor states[TL_N_STATES];
    TlColor tints[TL_PALETTE_N_TINTS];
    uint8_t chosen[TL_PALETTE_N_TINTED_KINDS][TL_PALETTE_MOST_CHOSEN]; /* private */
} TlPalette;

void tl_palette_init(TlPalette *self, bool dark, bool high_contrast);

/* Settles which tint each entity of a trace gets. Call it before asking for any. It reads every entity once. */
void tl_palette_choose_tints(TlPalette *self, const TlSnapshot *snapshot);

/* The colour that stands for a task, a region or any other entity in every view. */
TlColor tl_palette_get_tint(const TlPalette *self, const TlEntity *entity);

/* Its place in `tints`, which leaves aside a colour that the traced program chose. */
unsigned tl_palette_get_tint_index(const TlPalette *self, const TlEntity *entity);

/* @amount of @over, and the rest of @under. */
static inline TlColor tl_color_mix(TlColor under, TlColor over, double amount)
{
    uint32_t weight = (uint32_t)(amount * 256);
    uint32_t red_blue = (under & 0xff00ff) * (256 - weight) + (over & 0xff00ff) * weight;
    uint32_t green = (under & 0xff00) * (256 - weight) + (over & 0xff00) * weight;
    return (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
}

/* Black or white, whichever is easier to read on @background. */
TlColor tl_color_get_ink(TlColor background);

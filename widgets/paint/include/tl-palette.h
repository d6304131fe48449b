/* The colours of a timeline, as 0xRRGGBB. State colours keep 3:1 contrast on both backgrounds, and stay apart under
 * the common kinds of colour blindness; shapes repeat what they say. */
#pragma once

#include "tl-entity.h"

typedef uint32_t TlColor;

enum {
    TL_PALETTE_N_TINTS = 36,
};

typedef struct {
    TlColor background, shaded, heading, grid, border;
    TlColor text, dim_text, accent, warning;
    TlColor note, match; /* bookmarks and messages; the matches of a search */
    TlColor states[TL_N_STATES];
    TlColor tints[TL_PALETTE_N_TINTS];
} TlPalette;

void tl_palette_init(TlPalette *self, bool dark, bool high_contrast);

/* The colour that stands for a task, a region or any other entity in every view. */
TlColor tl_palette_get_tint(const TlPalette *self, const TlEntity *entity);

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

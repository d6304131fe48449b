#include "tl-palette.h"

#include <math.h>

static const TlColor state_colors[TL_N_STATES][2] = {
    [TL_STATE_UNKNOWN] = { 0x8d8d8d, 0x707070 },     [TL_STATE_RUNNING] = { 0x1e7452, 0x8bcf95 },
    [TL_STATE_SYSCALL] = { 0x4185fc, 0x5992fa },     [TL_STATE_POLLING] = { 0xb5280b, 0xe3532a },
    [TL_STATE_INTERRUPTED] = { 0x422a76, 0xb14b9e }, [TL_STATE_READY] = { 0xc47e10, 0xf8b815 },
    [TL_STATE_PARKING] = { 0x4f2d20, 0xa28d73 },     [TL_STATE_BLOCKED] = { 0x8d8d8d, 0x707070 },
    [TL_STATE_WAITING] = { 0x8d8d8d, 0x707070 },     [TL_STATE_SUSPENDED] = { 0x8d8d8d, 0x707070 },
    [TL_STATE_IDLE] = { 0xc8c8c8, 0x4a4a4a },        [TL_STATE_SOFTIRQ] = { 0x8a5392, 0xeaccf1 },
    [TL_STATE_IRQ] = { 0x422a76, 0xb14b9e },
};

/* Twelve even steps around the OKLCH wheel. The tints of tasks are softer than the states, so that the two are not
 * confused. Those of interrupts are strong, since their bars are thin, and keep 3:1 contrast in each theme. */
static const struct {
    TlColor light, medium, strong[2];
} hues[TL_PALETTE_N_HUES] = {
    { 0xfeafae, 0xdb8989, { 0x93202e, 0xda404e } }, { 0xfab68f, 0xd69069, { 0x833b01, 0xc85d02 } },
    { 0xe8c17f, 0xc49c56, { 0x6c4c02, 0xa77601 } }, { 0xcbcd84, 0xa7a95c, { 0x565600, 0x868604 } },
    { 0xa7d79c, 0x81b376, { 0x1c6402, 0x309909 } }, { 0x85dcbe, 0x5ab799, { 0x03614b, 0x049675 } },
    { 0x75dae0, 0x46b6bc, { 0x035e63, 0x009298 } }, { 0x83d3f9, 0x59afd6, { 0x055b79, 0x088cb9 } },
    { 0xa8c9fe, 0x7ea4e2, { 0x184da3, 0x337aef } }, { 0xc6beff, 0xa298de, { 0x543d9e, 0x8264e7 } },
    { 0xe3b4ee, 0xbf8fca, { 0x752f85, 0xb051c5 } }, { 0xf7aed0, 0xd389ac, { 0x8a235e, 0xcd4290 } },
};

void tl_palette_init(TlPalette *self, bool dark, bool high_contrast)
{
    *self = (TlPalette){ .background = dark ? 0x1e1e1e : 0xffffff };
    self->shaded = dark ? 0x262626 : 0xf6f6f6;
    self->heading = dark ? 0x303030 : 0xebebeb;
    self->text = high_contrast ? (dark ? 0xffffff : 0x000000) : (dark ? 0xeeeeee : 0x2e2e2e);
    self->dim_text = tl_color_mix(self->background, self->text, high_contrast ? 0.9 : 0.68);
    self->grid = tl_color_mix(self->background, self->text, high_contrast ? 0.25 : 0.1);
    self->border = tl_color_mix(self->background, self->text, high_contrast ? 0.6 : 0.18);
    self->accent = dark ? 0x78aeed : 0x1c71d8;
    self->warning = dark ? 0xff7b63 : 0xc01c28;
    self->note = dark ? 0x4fd2e0 : 0x0b7d8c;
    self->match = dark ? 0xff8ad8 : 0xd6168f;
    self->dimming = high_contrast ? 0.2 : 0.42;
    self->plot = dark ? 0x93a9d1 : 0x4a6391;
    for (TlState state = 0; state < TL_N_STATES; state++)
        self->states[state] = state_colors[state][dark];

    for (size_t i = 0; i < TL_PALETTE_N_HUES; i++) {
        self->tints[i] = hues[i].light;
        self->tints[TL_PALETTE_N_HUES + i] = hues[i].medium;
        self->tints[TL_TINT_FIRST_OF_INTERRUPTS + i] = hues[i].strong[dark];
    }
    self->tints[TL_TINT_NOBODY] = self->states[TL_STATE_RUNNING];
    self->tints[TL_TINT_PALE] = self->states[TL_STATE_IDLE];
    self->tints[TL_TINT_SOME_INTERRUPT] = self->states[TL_STATE_IRQ];
}

static double decode_srgb(unsigned channel)
{
    double value = (channel & 0xff) / 255.0;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

TlColor tl_color_get_ink(TlColor background)
{
    double luminance = 0.2126 * decode_srgb(background >> 16) + 0.7152 * decode_srgb(background >> 8) +
                       0.0722 * decode_srgb(background);
    return (luminance + 0.05) / 0.05 >= 1.05 / (luminance + 0.05) ? 0x000000 : 0xffffff;
}

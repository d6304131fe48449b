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

/* Softer than the states, so that the two are not confused, and ordered so that neighbours differ most. */
static const TlColor base_tints[] = {
    0x7fb2ec, 0x74cbbf, 0xf2988a, 0xb9a3ee, 0xb7d06c, 0xf3b0d3,
    0xdcc08f, 0xa5dff2, 0x97a5c6, 0xa6e0b0, 0xf7b27a, 0xc79a9f,
};

void tl_palette_init(TlPalette *self, bool dark, bool high_contrast)
{
    self->background = dark ? 0x1e1e1e : 0xffffff;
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
    for (TlState state = 0; state < TL_N_STATES; state++)
        self->states[state] = state_colors[state][dark];

    /* After the base tints come darker ones, then paler ones. */
    const size_t n_base = G_N_ELEMENTS(base_tints);
    for (size_t i = 0; i < TL_PALETTE_N_TINTS; i++) {
        TlColor tint = tl_color_mix(base_tints[i % n_base], 0x000000, dark ? 0.08 : 0);
        self->tints[i] = i < n_base ? tint : tl_color_mix(tint, i < 2 * n_base ? 0x000000 : 0xffffff, 0.22);
    }
}

TlColor tl_palette_get_tint(const TlPalette *self, const TlEntity *entity)
{
    if (entity->flags & TL_ENTITY_HAS_COLOR)
        return entity->color;
    if (entity->flags & TL_ENTITY_IS_IDLE)
        return self->states[TL_STATE_IDLE];
    if (entity->kind == TL_ENTITY_INTERRUPT)
        return self->states[TL_STATE_IRQ];
    if (entity->kind == TL_ENTITY_NONE)
        return self->states[TL_STATE_RUNNING];
    return self->tints[entity->number % TL_PALETTE_N_TINTS];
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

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

static unsigned encode_srgb(double linear)
{
    linear = CLAMP(linear, 0, 1);
    return (unsigned)lround(255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055));
}

/* The matrices are those that define Björn Ottosson's Oklab. */
static TlColor from_oklch(double lightness, double chroma, double hue_degrees)
{
    double a = chroma * cos(hue_degrees * G_PI / 180);
    double b = chroma * sin(hue_degrees * G_PI / 180);
    double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    double m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    double s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return encode_srgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s) << 16 |
           encode_srgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s) << 8 |
           encode_srgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s);
}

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
    for (TlState state = 0; state < TL_N_STATES; state++)
        self->states[state] = state_colors[state][dark];

    /* Steps of the golden angle keep any few neighbours far apart in hue. Hues come close again after 5 and 8 steps,
     * where the lightness differs. The tints are softer than the states, so that the two are not confused. */
    static const double lightness[2][3] = { { 0.76, 0.69, 0.83 }, { 0.60, 0.53, 0.68 } };
    for (int i = 0; i < TL_PALETTE_N_TINTS; i++)
        self->tints[i] = from_oklch(lightness[dark][i % 3], 0.115, 250 + i * 137.508);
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

TlColor tl_color_mix(TlColor under, TlColor over, double amount)
{
    uint32_t weight = (uint32_t)(amount * 256);
    uint32_t red_blue = (under & 0xff00ff) * (256 - weight) + (over & 0xff00ff) * weight;
    uint32_t green = (under & 0xff00) * (256 - weight) + (over & 0xff00) * weight;
    return (red_blue >> 8 & 0xff00ff) | (green >> 8 & 0xff00);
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

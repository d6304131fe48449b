#include "tl-cutter.h"

#include "tl-btf-cutter.h"
#include "tl-btf.h"
#include "tl-intake.h"
#include "tl-psf-cutter.h"
#include "tl-psf.h"

/* Both formats' cutters listen until the intake knows which it is. PSF's is fed by that format's own decoder, so the
 * two cannot disagree about headers and damage. Either pointer is NULL once it is of no more use. */
struct TlCutter {
    TlDecoding decoding;
    TlIntake *intake;
    TlBtfCutter *text;
};

TlCutter *tl_cutter_new(const TlOptions *options, TlSeamRequest *request)
{
    TlCutter *self = g_new(TlCutter, 1);
    self->decoding = (TlDecoding){ .builder = tl_builder_new(), .options = options, .is_live = true };
    self->decoding.cutter = tl_psf_cutter_new(&self->decoding, request);
    self->intake = tl_intake_new(&self->decoding);
    self->text = tl_btf_cutter_new(options, request);
    return self;
}

void tl_cutter_free(TlCutter *self)
{
    g_clear_pointer(&self->intake, tl_intake_free);
    g_clear_pointer(&self->text, tl_btf_cutter_free);
    tl_psf_cutter_free(self->decoding.cutter);
    tl_builder_free(self->decoding.builder);
    g_free(self);
}

static void detect(TlCutter *self, const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    bool is_refused = !tl_intake_feed(self->intake, data, size, &error);
    const TlFormat *format = tl_intake_get_format(self->intake);
    /* Text is cut after a damaged line, so it must not matter that one came in the same piece as its start. */
    bool is_damaged = format != NULL && g_error_matches(error, TL_DECODE_ERROR, TL_DECODE_ERROR_DAMAGED) &&
                      self->decoding.needed_option == NULL;
    if ((is_refused && !is_damaged) || (format != NULL && format != &tl_btf_format))
        g_clear_pointer(&self->text, tl_btf_cutter_free);
    if (is_refused || (format != NULL && format != &tl_psf_format))
        g_clear_pointer(&self->intake, tl_intake_free);
}

void tl_cutter_feed(TlCutter *self, const uint8_t *data, size_t size)
{
    if (self->intake != NULL)
        detect(self, data, size);
    if (self->text != NULL && !tl_btf_cutter_feed(self->text, data, size, self->intake == NULL))
        g_clear_pointer(&self->text, tl_btf_cutter_free);
}

void tl_cutter_mark_gap(TlCutter *self)
{
    if (self->text != NULL)
        tl_btf_cutter_mark_gap(self->text);
}

bool tl_cutter_has_given_up(const TlCutter *self)
{
    return self->intake == NULL && self->text == NULL;
}

uint64_t tl_cutter_get_end(const TlCutter *self)
{
    return self->decoding.wrapper_depth == 0 ? self->decoding.next_recording_offset : 0;
}

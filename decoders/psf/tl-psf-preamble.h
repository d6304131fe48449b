/* Builds the preamble of a capture's later file: the board's latest header, with its table of names kept up to date. */
#pragma once

#include "tl-psf-seam.h"
#include "tl-psf-types.h"

typedef struct TlPsfPreamble TlPsfPreamble;

TlPsfPreamble *tl_psf_preamble_new(void);
void tl_psf_preamble_free(TlPsfPreamble *self);

/* @header is borrowed, and was read from the @size bytes at @data. Earlier names stay. */
void tl_psf_preamble_read_header(TlPsfPreamble *self, const TlPsfHeader *header, const uint8_t *data, size_t size);

/* The record has at least its type's `min_words`. */
void tl_psf_preamble_apply(TlPsfPreamble *self, const TlPsfType *type, const TlPsfRecord *record,
                           const uint64_t *words);

/* Tells @types of the extensions, in place of those that it knew. */
void tl_psf_preamble_declare_extensions(const TlPsfPreamble *self, TlPsfTypes *types);

/* Returns: (transfer full): the header that goes before @next. */
GBytes *tl_psf_preamble_dup_header(const TlPsfPreamble *self, const TlPsfSeam *seam, const TlPsfRecord *next);

/* The header that a board would send if it began now: its latest, with the table of names kept up to date. */
#pragma once

#include "tl-psf-seam.h"
#include "tl-psf-types.h"

typedef struct TlPsfRoster TlPsfRoster;

TlPsfRoster *tl_psf_roster_new(void);
void tl_psf_roster_free(TlPsfRoster *self);

/* @header is borrowed, and was read from the @size bytes at @data. Earlier names stay. */
void tl_psf_roster_read_header(TlPsfRoster *self, const TlPsfHeader *header, const uint8_t *data, size_t size);

/* The record has at least its type's `min_words`. */
void tl_psf_roster_apply(TlPsfRoster *self, const TlPsfType *type, const TlPsfRecord *record, const uint64_t *words);

/* Tells @types of the extensions, in place of those that it knew. */
void tl_psf_roster_declare_extensions(const TlPsfRoster *self, TlPsfTypes *types);

/* Returns: (transfer full): the header that goes before @next. */
GBytes *tl_psf_roster_dup_header(const TlPsfRoster *self, const TlPsfSeam *seam, const TlPsfRecord *next);

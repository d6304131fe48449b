/* Gives each record its time in ticks, adding the wraps of the timer that no timestamp shows.
 *
 * A wrap can hide where events were lost, and in a silence. From such a site on, records are held until the kernel's
 * count of OS ticks says how much time has passed, and the missing wraps go in at that site. If several sites fit,
 * the likeliest gets them and becomes a gap, so that nothing is measured across it. A long silence that no count
 * ever checks, and a timer that contradicts the OS ticks, are doubts. */
#pragma once

#include "tl-builder.h"
#include "tl-psf-clock.h"
#include "tl-psf-record.h"

typedef struct TlPsfTimekeeper TlPsfTimekeeper;

/* Gets the TlPsfRecords in the order of the input. */
typedef void (*TlPsfTimedFunc)(int64_t ticks, const void *record, void *data);

/* @header is borrowed, and has passed the clock's check. @chosen_hz is the user's frequency, or 0. */
TlPsfTimekeeper *tl_psf_timekeeper_new(TlBuilder *builder, const TlPsfHeader *header, uint64_t chosen_hz,
                                       TlPsfTimedFunc func, void *data);
void tl_psf_timekeeper_free(TlPsfTimekeeper *self);

/* Call it for the first header too. @is_fresh if the target wrote it just before the records that follow, which is not
 * so in a dump or at a seam. A seam's count of OS ticks is used if its latest timestamp is the first record's. */
void tl_psf_timekeeper_start(TlPsfTimekeeper *self, bool is_fresh);

/* It may be set before the first record. It is ahead of the records that are held. */
TlPsfClock *tl_psf_timekeeper_get_clock(TlPsfTimekeeper *self);

/* Before the first record, if it is known. */
void tl_psf_timekeeper_set_task(TlPsfTimekeeper *self, unsigned core, uint64_t handle);

/* The kernel's count of OS ticks at about the present time, @ticks. Returns false if it is not known. */
bool tl_psf_timekeeper_get_count(const TlPsfTimekeeper *self, int64_t ticks, uint32_t *count);

/* A TlPsfRecordFunc. */
void tl_psf_timekeeper_push(const TlPsfRecord *record, void *timekeeper);

/* Lets all records go. */
void tl_psf_timekeeper_flush(TlPsfTimekeeper *self);

/* After the last flush. */
void tl_psf_timekeeper_finish(TlPsfTimekeeper *self);

/* Whether the firmware has said that it sleeps without ticks. */
bool tl_psf_timekeeper_is_tickless(const TlPsfTimekeeper *self);

/* Whether the record that is being passed on is the latest that the clock has seen, and its time needed no repair. */
bool tl_psf_timekeeper_is_plain(const TlPsfTimekeeper *self, const TlPsfRecord *record);

/* Whether a timekeeper that began at that record would know as much about later ones. */
bool tl_psf_timekeeper_can_begin_at(const TlPsfTimekeeper *self, const TlPsfRecord *record);

/* What a rebuilt header says beyond names: where the clock stood, and each core's counter and task.
 *
 * PSF has no field for these, so they lie in the names of the table's first slots, whose handle of 0 marks them as
 * unused. All numbers have the header's byte order.
 *
 *     slot 0        char[20] "Tracelane seam 1", i64 ticks of the first record after the board's latest header
 *     slot 1 + core i64 ticks, i64 start of the OS tick, u64 task, u16 counter, u8 OS tick, u8 has had an event
 *     the next slot a TlPartLabel, unless the capture was stored before there were labels
 *     further slots the notes of a saved range, 28 characters in each
 *
 * Before format 10 the clock is in the second record, so the first two are repeated as well. They are no events.
 * From format 10 the header's own fields give the next record's timestamp and the count of OS ticks, if that is known.
 */
#pragma once

#include "tl-psf-interpreter.h"
#include "tl-psf-timekeeper.h"

enum {
    TL_PSF_SEAM_NAME_SIZE = 28,
};

typedef struct {
    TlPsfClock clock;
    uint64_t tasks[TL_PSF_MAX_CORES]; /* 0 if it is not known */
    uint16_t counters[TL_PSF_MAX_CORES];
} TlPsfSeam;

/* @data is what @header was read from. Returns false unless that is a rebuilt one. */
bool tl_psf_seam_read(TlPsfSeam *self, const TlPsfHeader *header, const uint8_t *data);

/* Fills the TL_PSF_SEAM_NAME_SIZE zeroes at @name. */
void tl_psf_seam_write_slot(const TlPsfSeam *self, const TlPsfHeader *header, size_t slot, uint8_t *name);

/* The size of the records after the tables that belong with a header, of which @data holds @size bytes. */
size_t tl_psf_seam_get_lead_size(const TlPsfHeader *header, const uint8_t *data, size_t size);

/* Starts a timekeeper at the seam. */
void tl_psf_seam_set_clock(const TlPsfSeam *self, TlPsfTimekeeper *timekeeper);

/* Puts the task that a core had at the seam back on it. */
void tl_psf_seam_resume_task(TlPsfInterpreter *interpreter, unsigned core, uint64_t handle, int64_t time_ns);

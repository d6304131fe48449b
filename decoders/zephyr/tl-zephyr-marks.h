/* What a capture writes into the stream: marks, and the preamble of each later file.
 *
 * All are named events with the stream's own header, so other readers list them and go on. In a name, N is the size of
 * the stamp.
 *
 *     tracelane:N gap       the link was down here
 *     tracelane:N silence   at the end: the board was silent or away at some time
 *     tracelane:N seam 1    ten in a row, with the next event's stamp, are a preamble
 *     tracelane:N notes     after those, with the same stamp: 8 characters each of the notes of a saved range
 *
 * The arguments of those ten are 80 bytes, in little-endian order:
 *
 *     i64 time of the next event, i64 longest step so far, u32 stamp and u16 size of the previous event,
 *     u8 TlZephyrHabits, u8 whether there is a label, u32 running thread, char[20] its name, u32 0, a TlPartLabel
 *
 * No other name is needed, since each event about a thread repeats its name. */
#pragma once

#include "tl-part-format.h"
#include "tl-zephyr-record.h"

typedef struct {
    TlZephyrHeader header;
    uint64_t stamp;
    int64_t time_ns, longest_step_ns;
    uint32_t previous_stamp, previous_size;
    TlZephyrHabits habits;
    TlZephyrWho runner;
    bool has_label;
    uint8_t label[TL_PART_LABEL_SIZE];
} TlZephyrSeam;

/* Returns the offset of the first mark of a gap or a silence, and sets @mark and @mark_size. With a size of 0, there is
 * none; the bytes from the offset on, if any, may become one. Half an event may lie before it, so it is sought by its
 * bytes alone. */
size_t tl_zephyr_find_mark(const uint8_t *data, size_t size, TlMark *mark, size_t *mark_size);

/* Whether the mark at @offset is a piece of notes. */
bool tl_zephyr_is_notes(const TlZephyrView *view, size_t offset);

/* Sets @size to that of the preamble at @offset. */
TlZephyrAnswer tl_zephyr_seam_read(TlZephyrSeam *self, const TlZephyrView *view, size_t offset, size_t *size);

/* Returns: (transfer full). */
GBytes *tl_zephyr_seam_dup_preamble(const TlZephyrSeam *self);

extern const TlPartFormat tl_zephyr_part_format;

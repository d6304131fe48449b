/* What makes it certain which files are one capture, whatever their names are.
 *
 * A later file has its label in its preamble. The first is the board's bytes alone, so its label lies beside it as
 * "CAPTURE.label", and the later ones know it by a digest as well. Packed, a label is, in little-endian order:
 *
 *     u8 version 1, u8 ending, u8 is excerpt, u8 doubts, u64 capture, u64 offset, u64 first digest
 *
 * The file beside a capture is "tracelane-label ", those bytes in Base64, and a line end. If it has notes
 * (see tl-notes.h), spaces fill that line up to 128 bytes, and the notes are the second line. */
#pragma once

#include "tl-part-format.h"

#define TL_LABEL_SUFFIX ".label"

/* These numbers are stored. */
typedef enum {
    TL_PART_IS_LAST,
    TL_PART_GOES_ON,
    TL_PART_FIRMWARE_CHANGED, /* the capture went on with a recording that cannot join this one */
} TlPartEnding;

typedef struct {
    uint64_t capture;      /* the same in all its files, and greater for a capture that began later */
    uint64_t offset;       /* how many bytes of the stream came before this file's */
    uint64_t first_digest; /* tl_part_digest() of the first file; 0 in that file's own label */
    TlPartEnding ending;
    bool is_excerpt;   /* a range that the user saved, so nothing is missing before or after it */
    uint8_t doubts;    /* a bit for each TlDoubt of the trace that an excerpt was cut from */
    const char *notes; /* to be written after it; may be NULL. They are read apart from it */
} TlPartLabel;

/* The label of a new capture's first file. */
TlPartLabel tl_part_label_make(void);

bool tl_part_label_unpack(TlPartLabel *self, const uint8_t *packed);

/* Returns: (transfer full): @preamble with this label. */
GBytes *tl_part_label_dup_preamble(const TlPartLabel *self, GBytes *preamble);

/* For the file beside a capture. None of these touches a file of that name that is something else. */
bool tl_part_label_read(TlPartLabel *self, const char *capture_path);
bool tl_part_label_write(const TlPartLabel *self, const char *capture_path, GError **error);
char *tl_part_label_dup_notes(const char *capture_path);
void tl_part_label_remove(const char *capture_path);

/* A digest of the file as it would be if it ended after @size bytes. It reads only both ends. */
uint64_t tl_part_digest(const char *path, uint64_t size);

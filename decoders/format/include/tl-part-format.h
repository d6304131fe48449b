/* What a format knows about the files into which a capture of it is cut. Each file but the first begins with a
 * preamble, which lets it be read alone, and is no part of the board's stream. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    TL_PART_LABEL_SIZE = 28, /* of a packed TlPartLabel, which a format only stores */
    TL_PART_MOST_NOTES_SIZE = 128 << 10,
};

typedef struct {
    size_t size; /* 0 if the file has none */
    bool has_label;
    uint8_t label[TL_PART_LABEL_SIZE];
} TlPreamble;

/* What the bytes of two files without labels say about the later one. */
typedef enum {
    TL_SEQUEL_NONE,
    TL_SEQUEL_OTHER_FIRMWARE, /* it begins with a header at which a capture of the earlier would have changed files */
    TL_SEQUEL_POSSIBLE,       /* it is from such a board, which would have had to start again in between */
    TL_SEQUEL_LATER,          /* it is from the same run, but does not begin where the earlier ends */
    TL_SEQUEL_CLOSE,          /* it begins about where the earlier ends, and the format cannot say more */
    TL_SEQUEL_NEXT,           /* it begins just where the earlier ends */
} TlSequel;

/* What a capture notes in the stream itself, so that a copy without its list of gaps still shows it. */
typedef enum {
    TL_MARK_GAP,     /* the link was down here */
    TL_MARK_SILENCE, /* at the end: the board was silent or away at some time */
    TL_MARK_CAPTURE, /* at the end: the file must be read as one board's output, which was not all in order */
} TlMark;

typedef struct {
    /* @head is the start of any file. Returns false if more of it is needed, for this or for `compare`. */
    bool (*read_preamble)(GBytes *head, TlPreamble *preamble);

    /* Returns: (transfer full): @preamble with @label added, or in the place of the one that it has. */
    GBytes *(*set_label)(GBytes *preamble, const uint8_t *label);

    /* A saved range has notes after its label, which are printable ASCII and which a format only stores. @preamble is
     * one that `set_label` gave. Returns: (transfer full): it with @notes, and without any earlier ones. */
    GBytes *(*set_notes)(GBytes *preamble, const char *notes);

    /* Appends those of a file that has a preamble with a label. */
    void (*read_notes)(GBytes *head, GString *notes);

    TlSequel (*compare)(GBytes *earlier_head, GBytes *earlier_tail, GBytes *later_head);

    /* Optional. Returns: (transfer full): what to append to a stream of @size bytes. */
    GBytes *(*dup_mark)(TlMark mark, GBytes *head, uint64_t size, uint8_t last_byte);
} TlPartFormat;

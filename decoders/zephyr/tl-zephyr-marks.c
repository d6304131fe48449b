#include "tl-zephyr-marks.h"

#include "tl-cursor.h"
#include "tl-time.h"
#include "tl-zephyr-ids.h"

#define SEAM_WORD "seam 1"
#define NOTES_WORD "notes"

enum {
    ARGUMENTS_SIZE = 8,
    MOST_HEADER_SIZE = 10,
    N_MARKS = 2 * TL_ZEPHYR_N_HEADERS,
    N_SEAM_EVENTS = 10,
    SEAM_SIZE = N_SEAM_EVENTS * ARGUMENTS_SIZE,
    RUNNER_NAME_OFFSET = 28,
    LABEL_OFFSET = SEAM_SIZE - TL_PART_LABEL_SIZE,
};

static void append_uint(GByteArray *out, uint64_t number, size_t size)
{
    g_byte_array_append(out, (const uint8_t *)&(uint64_t){ GUINT64_TO_LE(number) }, size);
}

static void append_mark(GByteArray *out, TlZephyrHeader header, uint64_t stamp, const char *word,
                        const uint8_t *arguments)
{
    char name[TL_ZEPHYR_NAME_SIZE] = "";
    g_snprintf(name, sizeof name, TL_ZEPHYR_MARK_PREFIX "%u %s", header.stamp_size, word);
    append_uint(out, stamp, header.stamp_size);
    append_uint(out, TL_ZEPHYR_NAMED_EVENT, header.id_size);
    g_byte_array_append(out, (const uint8_t *)name, sizeof name);
    g_byte_array_append(out, arguments, ARGUMENTS_SIZE);
}

/* Marks */

/* The arguments are not zeros, which could pass for the padding of a buffer. */
static GBytes *dup_mark_for(TlZephyrHeader header, TlMark mark)
{
    static const uint8_t arguments[ARGUMENTS_SIZE] = { 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF };
    GByteArray *out = g_byte_array_new();
    append_mark(out, header, 0, mark == TL_MARK_GAP ? "gap" : "silence", arguments);
    return g_byte_array_free_to_bytes(out);
}

static void *make_all_marks(void *data)
{
    GBytes **marks = data;
    for (size_t i = 0; i < N_MARKS; i++)
        marks[i] = dup_mark_for(tl_zephyr_headers[i / 2], i % 2 ? TL_MARK_SILENCE : TL_MARK_GAP);
    return marks;
}

/* Whether a mark lies in @data, as far as that goes. */
static bool starts_mark(const uint8_t *data, size_t size, TlMark *mark, size_t *mark_size)
{
    static GBytes *all[N_MARKS];
    static GOnce once = G_ONCE_INIT;
    GBytes **marks = g_once(&once, make_all_marks, all);
    for (size_t i = 0; i < N_MARKS && data[0] == 0; i++) {
        size_t whole_size;
        const void *bytes = g_bytes_get_data(marks[i], &whole_size);
        if (memcmp(data, bytes, MIN(size, whole_size)) != 0)
            continue;
        *mark = i % 2 ? TL_MARK_SILENCE : TL_MARK_GAP;
        *mark_size = size >= whole_size ? whole_size : 0;
        return true;
    }
    return false;
}

size_t tl_zephyr_find_mark(const uint8_t *data, size_t size, TlMark *mark, size_t *mark_size)
{
    *mark_size = 0;
    for (size_t from = 0; from < size;) {
        const uint8_t *name = memmem(data + from, size - from, TL_ZEPHYR_MARK_PREFIX, strlen(TL_ZEPHYR_MARK_PREFIX));
        size_t end = name != NULL ? (size_t)(name - data) : size;
        size_t reach = MOST_HEADER_SIZE + (name != NULL ? 0 : strlen(TL_ZEPHYR_MARK_PREFIX));
        for (size_t at = end - MIN(end, reach); at < end; at++)
            if (starts_mark(data + at, size - at, mark, mark_size))
                return at;
        from = end + 1;
    }
    return size;
}

static bool has_word(const TlZephyrView *view, size_t offset, const char *word)
{
    const uint8_t *name = view->data + offset + tl_zephyr_header_get_size(view->header);
    return memcmp(name + strlen(TL_ZEPHYR_MARK_PREFIX "N "), word, strlen(word) + 1) == 0;
}

bool tl_zephyr_is_notes(const TlZephyrView *view, size_t offset)
{
    return has_word(view, offset, NOTES_WORD);
}

/* Seams */

GBytes *tl_zephyr_seam_dup_preamble(const TlZephyrSeam *self)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    append_uint(packed, self->time_ns, 8);
    append_uint(packed, self->longest_step_ns, 8);
    append_uint(packed, self->previous_stamp, 4);
    append_uint(packed, self->previous_size, 2);
    append_uint(packed, self->habits, 1);
    append_uint(packed, self->has_label, 1);
    append_uint(packed, self->runner.address, 4);
    g_byte_array_append(packed, (const uint8_t *)self->runner.name, sizeof self->runner.name);
    append_uint(packed, 0, 4);
    g_byte_array_append(packed, self->label, sizeof self->label);

    GByteArray *out = g_byte_array_new();
    for (size_t at = 0; at < SEAM_SIZE; at += ARGUMENTS_SIZE)
        append_mark(out, self->header, self->stamp, SEAM_WORD, packed->data + at);
    return g_byte_array_free_to_bytes(out);
}

static bool unpack(TlZephyrSeam *self, const uint8_t *packed)
{
    TlCursor cursor = { packed, SEAM_SIZE };
    self->time_ns = (int64_t)tl_cursor_read_uint(&cursor, 8);
    self->longest_step_ns = (int64_t)tl_cursor_read_uint(&cursor, 8);
    self->previous_stamp = tl_cursor_read_uint(&cursor, 4);
    self->previous_size = tl_cursor_read_uint(&cursor, 2);
    self->habits = tl_cursor_read_uint(&cursor, 1);
    self->has_label = tl_cursor_read_uint(&cursor, 1) != 0;
    self->runner.address = tl_cursor_read_uint(&cursor, 4);
    memcpy(self->runner.name, packed + RUNNER_NAME_OFFSET, sizeof self->runner.name);
    memcpy(self->label, packed + LABEL_OFFSET, sizeof self->label);
    return self->time_ns >= 0 && self->time_ns < TL_TIME_MAX && self->longest_step_ns >= 0 &&
           self->longest_step_ns < TL_TIME_MAX;
}

TlZephyrAnswer tl_zephyr_seam_read(TlZephyrSeam *self, const TlZephyrView *view, size_t offset, size_t *size)
{
    uint8_t packed[SEAM_SIZE];
    *size = 0;
    for (size_t at = 0; at < SEAM_SIZE; at += ARGUMENTS_SIZE) {
        TlZephyrFrame frame;
        TlZephyrAnswer is_event = tl_zephyr_read_frame(view, offset + *size, &frame);
        if (is_event != TL_ZEPHYR_YES)
            return view->is_last ? TL_ZEPHYR_NO : is_event;
        if (!frame.is_mark || !has_word(view, offset + *size, SEAM_WORD))
            return TL_ZEPHYR_NO;
        *size += frame.size;
        memcpy(packed + at, view->data + offset + *size - ARGUMENTS_SIZE, ARGUMENTS_SIZE);
        self->stamp = frame.stamp;
    }
    self->header = view->header;
    return unpack(self, packed) ? TL_ZEPHYR_YES : TL_ZEPHYR_NO;
}

/* Parts */

/* Returns the size of the preamble, or 0. */
static size_t read_start(TlZephyrSeam *seam, GBytes *head)
{
    TlZephyrView view = { g_bytes_get_data(head, NULL), g_bytes_get_size(head), .is_last = true };
    if (view.size == 0 ||
        memmem(view.data, MIN(view.size, 32), TL_ZEPHYR_MARK_PREFIX, strlen(TL_ZEPHYR_MARK_PREFIX)) == NULL)
        return 0;
    view.catalog = tl_zephyr_catalog_get_default();
    for (size_t i = 0, size; i < TL_ZEPHYR_N_HEADERS; i++) {
        view.header = tl_zephyr_headers[i];
        if (tl_zephyr_seam_read(seam, &view, 0, &size) == TL_ZEPHYR_YES)
            return size;
    }
    return 0;
}

/* Appends the notes that follow the first @size bytes, which are @seam. Returns the offset after them. */
static size_t take_notes(const TlZephyrSeam *seam, GBytes *head, size_t size, GString *notes)
{
    TlZephyrView view = { g_bytes_get_data(head, NULL), g_bytes_get_size(head), .is_last = true };
    view.catalog = tl_zephyr_catalog_get_default();
    view.header = seam->header;
    for (TlZephyrFrame frame; tl_zephyr_read_frame(&view, size, &frame) == TL_ZEPHYR_YES && frame.is_mark &&
                              tl_zephyr_is_notes(&view, size);) {
        size += frame.size;
        const char *piece = (const char *)view.data + size - ARGUMENTS_SIZE;
        g_string_append_len(notes, piece, (gssize)strnlen(piece, ARGUMENTS_SIZE));
    }
    return size;
}

static void read_notes(GBytes *head, GString *notes)
{
    TlZephyrSeam seam;
    size_t size = read_start(&seam, head);
    if (size > 0)
        take_notes(&seam, head, size, notes);
}

static GBytes *set_notes(GBytes *preamble, const char *notes)
{
    TlZephyrSeam seam;
    size_t size = read_start(&seam, preamble);
    if (size == 0)
        return g_bytes_ref(preamble);
    GByteArray *out = g_byte_array_append(g_byte_array_new(), g_bytes_get_data(preamble, NULL), size);
    for (size_t at = 0, length = strlen(notes); at < length; at += ARGUMENTS_SIZE) {
        uint8_t piece[ARGUMENTS_SIZE] = { 0 };
        append_mark(out, seam.header, seam.stamp, NOTES_WORD,
                    memcpy(piece, notes + at, MIN(length - at, sizeof piece)));
    }
    return g_byte_array_free_to_bytes(out);
}

static bool read_preamble(GBytes *head, TlPreamble *preamble)
{
    TlZephyrSeam seam;
    preamble->size = read_start(&seam, head);
    preamble->has_label = preamble->size > 0 && seam.has_label;
    if (preamble->has_label)
        memcpy(preamble->label, seam.label, sizeof seam.label);
    g_autoptr(GString) notes = g_string_new(NULL);
    if (preamble->size > 0)
        preamble->size = take_notes(&seam, head, preamble->size, notes);
    return true;
}

static GBytes *set_label(GBytes *preamble, const uint8_t *label)
{
    TlZephyrSeam seam;
    if (read_start(&seam, preamble) == 0)
        return g_bytes_ref(preamble);
    seam.has_label = true;
    memcpy(seam.label, label, sizeof seam.label);
    return tl_zephyr_seam_dup_preamble(&seam);
}

/* Only a file that a crash has left without its label comes here. */
static TlSequel compare(GBytes *earlier_head, GBytes *earlier_tail, GBytes *later_head)
{
    TlZephyrSeam seam;
    if (read_start(&seam, later_head) == 0)
        return TL_SEQUEL_NONE;
    size_t size;
    const uint8_t *tail = g_bytes_get_data(earlier_tail, &size);
    if (seam.previous_size >= 4 && seam.previous_size <= size &&
        tl_zephyr_read_word(tail + size - seam.previous_size) == seam.previous_stamp)
        return TL_SEQUEL_NEXT;
    return tl_zephyr_find_header(g_bytes_get_data(earlier_head, NULL), g_bytes_get_size(earlier_head), NULL)
               ? TL_SEQUEL_POSSIBLE
               : TL_SEQUEL_NONE;
}

/* A stream is read in the same way whether it is a capture or not, so that needs no mark. */
static GBytes *dup_mark(TlMark mark, GBytes *head, uint64_t size G_GNUC_UNUSED, uint8_t last_byte G_GNUC_UNUSED)
{
    TlZephyrHeader header = tl_zephyr_headers[0];
    tl_zephyr_find_header(g_bytes_get_data(head, NULL), g_bytes_get_size(head), &header);
    return mark != TL_MARK_CAPTURE ? dup_mark_for(header, mark) : g_bytes_new_static("", 0);
}

const TlPartFormat tl_zephyr_part_format = { read_preamble, set_label, set_notes, read_notes, compare, dup_mark };

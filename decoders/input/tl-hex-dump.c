#include "tl-hex-dump.h"

#include "tl-hex-layout.h"
#include "tl-image.h"
#include "tl-lines.h"

#include <glib/gi18n.h>

enum {
    START_SIZE = 512 << 10,
    LONG_HEAD_SIZE = 1 << 20,
    TRIAL_SIZE = 8 << 20,
    MAX_TEXT_SIZE = 1 << 30,
    MOST_HOLE_SIZE = 1 << 20,
    MOST_VARIABLE_SIZE = 8,
    LINES_PER_STEP = 1 << 14,
    MATCH_AMONG_OTHER_TEXT = 2, /* beats only a format that is chosen and sees nothing of its own */
};

/* The text is held, since any line may be the first to show the order of a cell's bytes. */
typedef struct {
    TlDecoding *decoding;
    TlLines *lines;
    GString *text; /* in UTF-8, with each line at its number */
    uint64_t n_lines;
    bool lacks_end;
} Dump;

/* The text, read in one byte order. */
typedef struct {
    TlHexLayout layout;
    TlImage *image;
    uint64_t n_rows;
    uint64_t damaged_line; /* the first whose loss no hole in the addresses shows, or 0 */
    GError *error;

    uint64_t line;
    TlHexRow rows[2];
    TlHexRow *row, *held; /* a row is held until the next line shows how it ends */
    uint64_t held_line;   /* 0 if none is held */
    bool is_held_alone, is_repeated;
    uint64_t end;          /* the address after the latest row */
    size_t bare_size;      /* of the first row, where there are no addresses */
    uint64_t suspect_line; /* damage, if a row without an address or the end of the text follows; or 0 */
} Reading;

/* A board's log may have a dump in it before its trace begins, so this is never sure. */
static int probe(const TlHead *head)
{
    if (!head->at_start || (!head->at_end && head->size < LONG_HEAD_SIZE))
        return TL_MATCH_NONE;
    g_autoptr(TlEncoding) encoding = tl_encoding_new(head->data, head->size);
    TlSlice text = tl_encoding_convert_stream(encoding, head->data, MIN(head->size, START_SIZE));
    TlHexLayout layout = { 0 };
    unsigned percent = tl_hex_layout_find(&layout, text);
    if (percent >= 50 && memchr(text.data, '\0', text.size) == NULL)
        return TL_MATCH_WEAK;
    return percent > 0 && head->at_end && layout.address_radix != 0 ? MATCH_AMONG_OTHER_TEXT : TL_MATCH_NONE;
}

/* Reading the rows */

static void note_damage(Reading *self, uint64_t line)
{
    self->damaged_line = self->damaged_line != 0 ? self->damaged_line : line;
}

static void release_held(Reading *self)
{
    if (self->held_line != 0 && self->error == NULL)
        tl_image_add(self->image, self->held->address, self->held->bytes, self->held->size, TL_AT_LINE(self->held_line),
                     &self->error);
    self->held_line = 0;
    self->is_repeated = false;
}

/* For a line that has an address. */
static void reach(Reading *self, uint64_t address)
{
    size_t period = self->held->size;
    bool repeats = self->is_repeated && self->held_line != 0 && address > self->end;
    release_held(self);
    if (repeats && self->error == NULL) {
        tl_image_repeat(self->image, period, address - self->end, &self->error);
        self->end = address;
    }
}

static void hold_row(Reading *self)
{
    bool is_alone = self->held_line == 0 && (self->n_rows == 0 || self->row->address != self->end);
    reach(self, self->row->address);
    TlHexRow *row = self->row;
    self->row = self->held;
    self->held = row;
    self->held_line = self->line;
    self->is_held_alone = is_alone;
    self->end = row->address + row->size;
    self->suspect_line = 0;
    self->n_rows++;
}

/* Only the last row may be short. */
static void read_bare_row(Reading *self)
{
    if (self->suspect_line != 0)
        note_damage(self, self->suspect_line);
    self->bare_size = self->n_rows == 0 ? self->row->size : self->bare_size;
    bool is_odd = self->row->size != self->bare_size;
    self->row->address = self->end;
    hold_row(self);
    self->suspect_line = is_odd ? self->line : 0;
}

/* od and hexdump fill the last cell with zeros, and then give the true size. */
static void read_end(Reading *self, uint64_t address)
{
    if (self->held_line != 0 && address < self->end && self->end - address < self->layout.cell_size &&
        address > self->held->address)
        self->held->size -= self->end - address;
    bool follows_row = self->held_line != 0;
    reach(self, address);
    if (follows_row && address > self->end)
        note_damage(self, self->line);
}

static void read_other_line(Reading *self, TlHexRowKind kind)
{
    /* A look at one variable, such as the pointer to the buffer, is no part of the dump. */
    bool has_addresses = self->layout.address_radix != 0;
    if (has_addresses && self->is_held_alone && self->held->size <= MOST_VARIABLE_SIZE && kind == TL_HEX_OTHER)
        self->held_line = 0;
    bool is_suspect =
        !has_addresses || self->is_repeated || (kind == TL_HEX_DAMAGED && self->row->address == self->end);
    if (is_suspect && self->n_rows > 0 && self->suspect_line == 0)
        self->suspect_line = self->line;
    release_held(self);
}

static void read_line(Reading *self, TlSlice line, bool may_be_cut)
{
    TlHexRowKind kind = tl_hex_row_parse(self->row, line, &self->layout);
    bool has_addresses = self->layout.address_radix != 0;
    if (kind == TL_HEX_DATA && may_be_cut && self->layout.radix == 10 && !self->row->has_text)
        kind = TL_HEX_DAMAGED; /* its last number may lack digits */
    if (kind == TL_HEX_DATA && has_addresses)
        hold_row(self);
    else if (kind == TL_HEX_DATA)
        read_bare_row(self);
    else if (kind == TL_HEX_END)
        read_end(self, self->row->address);
    else if (kind != TL_HEX_REPEAT)
        read_other_line(self, kind);
    else if (has_addresses)
        self->is_repeated = true;
    else if (self->n_rows > 0 && self->error == NULL)
        tl_refuse(&self->error, TL_DECODE_ERROR_DAMAGED,
                  _("The dump has “*” for repeated lines, and no addresses that say how many. Make it again with -v."));
}

static Reading *read_text(const Dump *dump, TlHexLayout layout, bool big_endian)
{
    Reading *self = g_new0(Reading, 1);
    self->layout = layout;
    self->layout.big_endian = big_endian;
    self->image = tl_image_new(MOST_HOLE_SIZE);
    self->row = &self->rows[0];
    self->held = &self->rows[1];
    for (TlSlice text = { dump->text->str, dump->text->len }; text.size > 0 && self->error == NULL;) {
        TlSlice line = tl_hex_take_line(&text);
        if (++self->line % LINES_PER_STEP == 0 && !tl_decoding_keep_going(dump->decoding, -1, &self->error))
            break;
        if (line.size > 0)
            read_line(self, line, text.size == 0 && dump->lacks_end);
    }
    if (layout.address_radix != 0 && (self->is_repeated || self->suspect_line != 0))
        note_damage(self, self->is_repeated ? self->line : self->suspect_line);
    release_held(self);
    if (self->error == NULL)
        tl_image_assemble(self->image, false, &self->error);
    return self;
}

static void free_reading(Reading *self)
{
    tl_image_free(self->image);
    g_clear_error(&self->error);
    g_free(self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, free_reading)

/* The byte order */

/* A signature that is read backwards can be that of the other byte order, so each image is decoded on trial. */
static uint64_t count_events(const Dump *self, const Reading *reading)
{
    TlHead head = tl_image_get_head(reading->image);
    if (reading->error != NULL || self->decoding->content->probe(&head) == TL_MATCH_NONE)
        return 0;
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlDecoding trial = { builder,
                         self->decoding->options,
                         .cancellable = self->decoding->cancellable,
                         .order = { INT64_MAX, SIZE_MAX },
                         .content = self->decoding->content,
                         .wrapper_depth = self->decoding->wrapper_depth };
    void *inner = trial.content->create(&trial);
    if (trial.content->feed(inner, head.data, MIN(head.size, TRIAL_SIZE), NULL))
        trial.content->finish(inner, NULL);
    trial.content->destroy(inner);
    return 1 + (trial.needed_option != NULL) + tl_builder_get_n_events(builder);
}

/* A column of text fits only one order. Without one, only one order gives a trace. */
static const Reading *choose_order(const Dump *self, const Reading *little, const Reading *big)
{
    if (little->n_rows != big->n_rows)
        return little->n_rows > big->n_rows ? little : big;
    return count_events(self, big) > count_events(self, little) ? big : little;
}

/* The format */

static bool keep_line(const TlLine *line, void *data, GError **error)
{
    Dump *self = data;
    if (line->is_too_long)
        return tl_refuse(error, TL_DECODE_ERROR_LIMIT,
                         _("A line of the dump is longer than 64 KiB, which is the limit. Save it as binary."));
    if (self->text->len + (line->number - self->n_lines) > MAX_TEXT_SIZE)
        return tl_refuse(error, TL_DECODE_ERROR_LIMIT,
                         _("The dump holds more than 1 GiB, which is the limit. Save only the memory that holds the "
                           "trace."));
    while (++self->n_lines < line->number)
        g_string_append_c(self->text, '\n');
    g_string_append_c(g_string_append_len(self->text, line->text.data, (gssize)line->text.size), '\n');
    self->lacks_end = line->lacks_end;
    return true;
}

static void *create(TlDecoding *decoding)
{
    Dump *self = g_new0(Dump, 1);
    self->decoding = decoding;
    self->lines = tl_lines_new(keep_line, self);
    self->text = g_string_new(NULL);
    return self;
}

static void destroy(void *decoder)
{
    Dump *self = decoder;
    tl_lines_free(self->lines);
    g_string_free(self->text, TRUE);
    g_free(self);
}

static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    return tl_lines_feed(((Dump *)decoder)->lines, data, size, error);
}

static bool finish(void *decoder, GError **error)
{
    Dump *self = decoder;
    if (!tl_lines_finish(self->lines, error))
        return false;
    TlHexLayout layout = { .radix = 16 };
    tl_hex_layout_find(&layout, (TlSlice){ self->text->str, self->text->len });
    g_autoptr(Reading) big = read_text(self, layout, true);
    g_autoptr(Reading) little = layout.cell_size != 1 ? read_text(self, layout, false) : NULL;
    const Reading *reading = little != NULL ? choose_order(self, little, big) : big;
    if (reading->error != NULL) {
        g_propagate_error(error, g_error_copy(reading->error));
        return false;
    }
    if (reading->damaged_line != 0 && layout.address_radix == 0)
        return tl_refuse(
            error, TL_DECODE_ERROR_DAMAGED,
            _("Line %lu of the dump is damaged, and no addresses say where the bytes after it belong. Save "
              "the memory again."),
            (unsigned long)reading->damaged_line);
    if (reading->damaged_line != 0)
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_LINE(reading->damaged_line),
                         _("The last lines of the dump are missing or damaged. Save the memory again."));
    return tl_image_decode(reading->image, self->decoding, error);
}

const TlFormat tl_hex_dump_format = {
    .title = "Hex dump",
    .probe = probe,
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
};

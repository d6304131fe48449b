#include "tl-btf.h"

#include "tl-btf-cutter.h"
#include "tl-btf-damage.h"
#include "tl-btf-header.h"
#include "tl-btf-line-cache.h"
#include "tl-btf-parts.h"
#include "tl-btf-probe.h"
#include "tl-btf-terminal.h"
#include "tl-lines.h"

#include <glib/gi18n.h>

typedef struct {
    TlDecoding *decoding;
    TlLines *lines;
    TlBtfNames *names;
    TlBtfSystem *system;
    TlBtfCutter *cutter; /* NULL unless seams are wanted */
    TlBtfHeader header;
    uint8_t magic[2];
    size_t magic_size;
    char separator; /* 0 until the first event */
    bool has_skipped_commas;
    bool has_header, is_in_header;
    bool is_from_board;      /* its lines are in the order in which they were sent */
    uint64_t line_after_gap; /* the number of a line that may lack its start, or 0 */
    TlBtfLineCache cache;
    char scratch[TL_LINE_MAX_UTF8_SIZE];
} Decoder;

/* Lines cannot be counted if detection has passed over some. */
static TlPlace get_place(const Decoder *self, const TlLine *line)
{
    return self->decoding->first_offset == 0 ? TL_AT_LINE(line->number) : TL_NOWHERE;
}

static void warn(const Decoder *self, const TlLine *line, const char *message)
{
    tl_builder_warn(self->decoding->builder, get_place(self, line), message);
}

G_GNUC_NO_INLINE static void warn_of_damage(const Decoder *self, const TlLine *line, const char *message)
{
    tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, get_place(self, line), message);
}

static bool has_events(const Decoder *self)
{
    return self->separator != '\0';
}

/* The lines that a capture has added to the board's: see tl-btf-parts.h. */
static void read_capture_note(Decoder *self, const TlLine *line, const TlBtfMeta *meta)
{
    TlDecoding *decoding = self->decoding;
    int64_t shift_ns;
    TlBtfCounter counter = { 0 };
    TlMark mark;
    if (tl_btf_seam_read(meta, &shift_ns, &counter)) {
        if (has_events(self))
            warn(self, line, tl_decoding_get_missing_files_text());
        decoding->begins_at_seam |= !has_events(self);
        self->header.clock.counter = counter;
        tl_btf_system_resume(self->system, shift_ns);
    } else if (!tl_btf_mark_read(meta, &mark)) {
        return;
    } else if (mark == TL_MARK_GAP) {
        tl_btf_system_break(self->system);
        self->line_after_gap = line->number + 1;
    } else if (mark == TL_MARK_SILENCE) {
        decoding->has_silence_mark = true;
    }
    decoding->is_capture = self->is_from_board = true;
}

/* From Tracelane's export. */
static void read_doubt(const Decoder *self, const TlBtfMeta *meta)
{
    for (TlDoubt doubt = 0; doubt < TL_N_DOUBTS && tl_slice_is(meta->key, "tracelaneDoubt"); doubt++)
        if (tl_slice_is(meta->value, tl_doubt_get_key(doubt)))
            tl_decoding_inherit_doubt(self->decoding, doubt);
}

static bool read_meta(Decoder *self, const TlLine *line, const TlBtfMeta *meta, GError **error)
{
    /* Nothing follows that it could hold for, and its value may be cut. */
    if (line->lacks_end && has_events(self) && tl_slice_is_in_any_case(meta->key, "timeScale"))
        return true;
    if (!self->is_in_header && tl_slice_is_in_any_case(meta->key, "version")) {
        self->is_in_header = true;
        self->decoding->n_starts++;
        if (self->cutter != NULL)
            tl_btf_cutter_begin_header(self->cutter);
        if (self->decoding->is_capture) {
            tl_btf_system_break(self->system);
            self->header.clock.counter = (TlBtfCounter){ 0 };
        }
    }
    if (self->cutter != NULL)
        tl_btf_cutter_take_meta(self->cutter, line->text, meta, self->is_in_header);
    self->has_header |= tl_btf_header_find_key(meta->key) >= 0;
    read_capture_note(self, line, meta);
    read_doubt(self, meta);
    if (!tl_btf_header_read(&self->header, meta, get_place(self, line), error))
        return false;
    tl_btf_line_cache_forget(&self->cache);
    tl_btf_system_set_dialect(self->system, tl_btf_header_get_dialect(&self->header));
    return true;
}

static TlBtfName *get_entity_name(Decoder *self, TlSlice text)
{
    TlBtfName *name = tl_btf_names_get(self->names, text);
    return name->mapped_entity != NULL ? name->mapped_entity : name;
}

/* Instances are compared as text, so only the plainest spelling of a number stands for that number. */
static inline int64_t get_instance(Decoder *self, TlSlice text)
{
    if (text.size == 1 && tl_is_digit(text.data[0]))
        return text.data[0] - '0';
    int64_t number;
    if (tl_slice_to_integer(text, &number) && text.data[text.data[0] == '-'] != '0')
        return number;
    return TL_BTF_FIRST_NAMED_INSTANCE + tl_btf_names_get(self->names, text)->index;
}

static TlBtfBody resolve(Decoder *self, const TlSlice *texts)
{
    const TlBtfName *type = tl_btf_names_get(self->names, texts[TL_BTF_FIELD_TYPE]);
    TlBtfName *event = tl_btf_names_get(self->names, texts[TL_BTF_FIELD_EVENT]);
    return (TlBtfBody){
        .action = tl_btf_system_get_action(self->system, type->mapped_type != NULL ? type->mapped_type : type, event),
        .source = get_entity_name(self, texts[TL_BTF_FIELD_SOURCE]),
        .target = get_entity_name(self, texts[TL_BTF_FIELD_TARGET]),
        .source_instance = get_instance(self, texts[TL_BTF_FIELD_SOURCE_INSTANCE]),
        .instance = get_instance(self, texts[TL_BTF_FIELD_INSTANCE]),
    };
}

G_GNUC_NO_INLINE static void report_counter(const Decoder *self, const TlLine *line)
{
    const TlBtfClock *clock = &self->header.clock;
    if (clock->outcome == TL_BTF_COUNTER_FIRST_WRAP) {
        g_autofree char *message =
            g_strdup_printf(_("The times overflowed %u bits; they are counted on from there."), clock->counter.bits);
        warn(self, line, message);
    } else if (clock->outcome == TL_BTF_COUNTER_LONG_SILENCE) {
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_SILENCE, get_place(self, line),
                         _("The times overflow, and a silence is long enough to hide a whole turn of their counter. "
                           "Record an event more often, or use a wider counter."));
    } else {
        tl_btf_system_doubt_order(self->system, get_place(self, line));
    }
}

G_GNUC_NO_INLINE static void show_cutter(const Decoder *self, const TlBtfTime *time, bool has_known_names)
{
    TlBtfClock after = self->header.clock;
    int64_t time_ns;
    if (tl_btf_clock_read(&after, time, has_known_names, &time_ns))
        tl_btf_cutter_take_event(self->cutter, &self->header.clock.counter, time_ns,
                                 tl_btf_system_get_shift(self->system));
}

static inline void add_event(Decoder *self, const TlLine *line, const TlBtfTime *time, const TlBtfBody *body,
                             TlSlice note, bool has_known_names)
{
    int64_t time_ns;
    if (G_UNLIKELY(self->cutter != NULL))
        show_cutter(self, time, has_known_names);
    if (tl_btf_clock_read(&self->header.clock, time, has_known_names, &time_ns))
        tl_btf_system_add(self->system, time_ns, body, note, get_place(self, line));
    else
        warn_of_damage(self, line, _("An event was skipped because its time is more than 146 years from zero."));
    if (G_UNLIKELY(self->header.clock.outcome != TL_BTF_COUNTER_ORDINARY))
        report_counter(self, line);
    self->is_in_header = false;
}

/* What is cut off before the trace begins, or at its very end, only makes the trace shorter. */
static void skip_line(Decoder *self, const TlLine *line)
{
    bool is_inside = (has_events(self) || self->has_header) && !line->lacks_end;
    bool was_event = is_inside && line->may_hide_lines;
    for (const char *tried = TL_BTF_SEPARATORS; is_inside && *tried != '\0'; tried++)
        was_event |= tl_btf_may_have_been_event(line, *tried, self->scratch);
    if (was_event)
        warn_of_damage(self, line,
                       _("A line was skipped that may have been an event. Check that the link loses no bytes, and that "
                         "no other output breaks into a line."));
    else
        warn(self, line, _("A line that is not a BTF event was skipped."));
}

/* Such a line is logged as it stands, but the event that it was meant to be is missing.
 * Call this last: it overwrites the quoted fields. */
static bool is_garbled(Decoder *self, const TlLine *line, const TlBtfFields *fields, const TlBtfBody *body)
{
    TlBtfWording wording = tl_btf_action_get_wording(body->action);
    if (wording == TL_BTF_WORDING_GARBLED ||
        (wording == TL_BTF_WORDING_OF_UNKNOWN_TYPE && body->target->process_type != TL_BTF_TYPE_OTHER))
        return true;
    TlSlice note = fields->texts[TL_BTF_FIELD_NOTE];
    return note.size > 0 &&
           (wording != TL_BTF_WORDING_KNOWN || memchr(note.data, fields->separator, note.size) != NULL) &&
           tl_btf_holds_second_event(line->text, fields->separator, self->scratch);
}

/* If the line is an event, @slot may remember it by @rest. */
G_GNUC_NO_INLINE static bool read_new_line(Decoder *self, const TlLine *line, TlBtfCachedLine *slot, TlSlice rest,
                                           GError **error)
{
    TlLine unfinished = *line;
    char last = line->text.data[line->text.size - 1];
    if (last == TL_BTF_LINE_CANCELLED || (last == TL_BTF_LINE_UNFINISHED && line->text.size == 1))
        return true;
    if (last == TL_BTF_LINE_UNFINISHED) {
        unfinished.text.size--;
        unfinished.lacks_end = true;
        line = &unfinished;
        slot = NULL;
    }

    TlBtfMeta meta;
    if (line->may_hide_lines && line->lacks_end)
        warn_of_damage(
            self, line,
            _("The end of the file cannot be read: a byte is missing before it, or it has another encoding."));
    else if (line->is_too_long)
        warn_of_damage(self, line, _("A line was longer than 64 KiB; the rest of it was skipped."));
    if (slot == NULL && tl_btf_meta_split(&meta, line->text))
        return read_meta(self, line, &meta, error);

    TlBtfFields fields;
    TlBtfTimeForm form = tl_btf_fields_split(&fields, line->text, self->separator, self->scratch);
    if (form == TL_BTF_TIME_ROUNDED)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The time in line %lu has lost digits, as happens when a spreadsheet saves long numbers in "
                           "the form 1.23457E+11. Open the file as the recorder wrote it."),
                         (unsigned long)line->number);
    if (form == TL_BTF_TIME_NONE && fields.time.has_comma) {
        self->has_skipped_commas = true;
        warn_of_damage(self, line,
                       _("A line was skipped, since its time has a comma or several points. Write a decimal point, and "
                         "nothing between thousands."));
    } else if (form == TL_BTF_TIME_NONE) {
        skip_line(self, line);
    } else if (line->lacks_end && !fields.has_note &&
               tl_btf_verb_find(fields.texts[TL_BTF_FIELD_EVENT]) == TL_BTF_VERB_UNKNOWN) {
        warn(self, line, _("The last line is cut short, and was skipped."));
    } else {
        TlBtfBody body = resolve(self, fields.texts);
        if (!has_events(self))
            tl_btf_header_doubt_scale(&self->header, get_place(self, line));
        if (line->lacks_end && (fields.has_note ? fields.texts[TL_BTF_FIELD_NOTE].size > 0
                                                : tl_btf_verb_may_go_on(fields.texts[TL_BTF_FIELD_EVENT])))
            warn(self, line, _("The last line has no line end, so its last field may be cut short."));
        self->separator = fields.separator;
        bool has_known_names = self->is_from_board || (body.source->is_in_event && body.target->is_in_event);
        body.source->is_in_event = body.target->is_in_event = true;
        add_event(self, line, &fields.time, &body, fields.texts[TL_BTF_FIELD_NOTE], has_known_names);
        if (is_garbled(self, line, &fields, &body))
            warn_of_damage(self, line,
                           _("A line has a garbled type or event name, or runs into the next, so an event is missing. "
                             "Check that the link loses no bytes."));
        else if (slot != NULL && fields.texts[TL_BTF_FIELD_NOTE].size == 0)
            tl_btf_line_cache_store(&self->cache, slot, rest, &body);
    }
    return true;
}

/* Returns false if nothing in the line is the board's. */
G_GNUC_NO_INLINE static bool strip_terminal_text(Decoder *self, TlLine *line)
{
    TlBtfTerminalLine kind = tl_btf_terminal_strip(&line->text);
    if (kind == TL_BTF_TERMINAL_BREAK && has_events(self)) {
        warn_of_damage(self, line,
                       _("The terminal program was disconnected or began a new log here, so events may be missing."));
        tl_btf_system_mark_hole(self->system);
    }
    return kind == TL_BTF_TERMINAL_BOARD && line->text.size > 0;
}

static inline bool take_usual_time(const Decoder *self, TlSlice *text, TlBtfTime *time)
{
    return tl_slice_take_integer(text, &time->integer) && text->size > 0 && text->data[0] == self->separator;
}

__attribute__((flatten)) static bool read_line(const TlLine *line, void *data, GError **error)
{
    Decoder *self = data;
    if (G_UNLIKELY(line->follows_hole) && has_events(self)) {
        warn_of_damage(self, line,
                       _("A stretch of the file is all zeros, and the events that stood there are missing."));
        tl_btf_system_mark_hole(self->system);
    }
    TlLine stripped;
    TlSlice rest = line->text;
    TlBtfTime time = { .is_integer = true };
    bool is_usual = take_usual_time(self, &rest, &time);
    if (G_UNLIKELY(!is_usual)) {
        stripped = *line;
        if (!strip_terminal_text(self, &stripped))
            return true;
        line = &stripped;
        rest = line->text;
        is_usual = take_usual_time(self, &rest, &time);
    }
    if (G_UNLIKELY(line->number == self->line_after_gap) && line->text.data[0] != '#')
        return true;
    is_usual = is_usual && has_events(self) && !line->lacks_end && !line->is_too_long;
    TlBtfCachedLine *slot = is_usual ? tl_btf_line_cache_get_slot(&self->cache, rest) : NULL;
    if (slot == NULL || !tl_btf_line_cache_match(&self->cache, slot, rest))
        return read_new_line(self, line, slot, rest, error);
    add_event(self, line, &time, &slot->body, tl_slice(""), true);
    return true;
}

static void *create(TlDecoding *decoding)
{
    Decoder *self = g_new0(Decoder, 1);
    self->decoding = decoding;
    self->lines = tl_lines_new(read_line, self);
    self->names = tl_btf_names_new();
    self->system = tl_btf_system_new(decoding, self->names);
    self->cutter = decoding->seams != NULL ? tl_btf_cutter_new(decoding) : NULL;
    self->is_from_board = decoding->is_capture;
    tl_btf_header_init(&self->header, decoding, self->names);
    if (decoding->first_offset > 0)
        tl_builder_warn(decoding->builder, TL_AT_BYTE(0), _("Megabytes of other data before the trace were skipped."));
    return self;
}

static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    Decoder *self = decoder;
    for (size_t i = 0; i < size && self->magic_size < sizeof self->magic; i++)
        self->magic[self->magic_size++] = data[i];
    if (self->decoding->first_offset == 0 && tl_btf_is_bpf(self->magic, self->magic_size))
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
                         _("This is BPF type data, which shares the name BTF with the Best Trace Format but is not a "
                           "trace. Read it with “bpftool btf dump”."));
    return self->cutter != NULL ? tl_btf_cutter_feed(self->cutter, self->lines, data, size, error)
                                : tl_lines_feed(self->lines, data, size, error);
}

static void mark_gap(void *decoder)
{
    Decoder *self = decoder;
    tl_lines_mark_gap(self->lines);
    self->line_after_gap = 0; /* that call has dealt with it */
    tl_btf_system_break(self->system);
}

static bool finish(void *decoder, GError **error)
{
    Decoder *self = decoder;
    if (!tl_lines_finish(self->lines, error))
        return false;
    if (!has_events(self) && self->has_skipped_commas)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The times have commas or several points, which could be decimal signs or part the "
                           "thousands. Write a decimal point, and nothing between thousands."));
    if (!has_events(self))
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The file has no BTF events, which are lines such as “1000,Core_0,0,T,Control,0,start”. "
                           "Check that it was written completely, or record for longer."));
    return tl_btf_system_finish(self->system, error);
}

static void destroy(void *decoder)
{
    Decoder *self = decoder;
    g_clear_pointer(&self->cutter, tl_btf_cutter_free);
    tl_btf_system_free(self->system);
    tl_btf_names_free(self->names);
    tl_lines_free(self->lines);
    g_free(self);
}

const TlFormat tl_btf_format = {
    .name = "btf",
    .title = "BTF",
    .probe = tl_btf_probe,
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
    .mark_gap = mark_gap,
    .parts = &tl_btf_part_format,
    .live = &(const TlLiveFormat){ .suffix = ".btf" },
};

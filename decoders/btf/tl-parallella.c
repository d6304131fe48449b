#include "tl-parallella.h"

#include "tl-btf-system.h"
#include "tl-lines.h"
#include "tl-parallella-records.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    DEFAULT_TICK_US = 1000,
    TICK_COUNT_RANGE = 1 << 16, /* its FreeRTOS is configured for 16-bit ticks */
    FIRST_RUNNABLE = 16,
    FIRST_LABEL = 64,
    FIRST_GENERATED_CORE = 512, /* code from APP4MC's generator numbers its cores from here */
};

static const char *const type_words[TL_PARALLELLA_N_TYPES] = {
    "T", "ISR", "R", "IB", "STI", "ECU", "P", "C", "SCHED", "SIG", "SEM", "SIM",
};

static const char *const event_words[TL_PARALLELLA_N_EVENTS] = {
    "start", "terminate", "preempt", "suspend", "resume", "read", "write",
};

/* Names are compiled into the host program. These are the ones of RTFParallella's own example. */
static const char *const example_names[] = {
    "[idle]",
    "Task5ms0",
    "Task10ms0",
    "Task20ms0",
    "Task10ms1",
    "Task20ms1",
    [FIRST_RUNNABLE] = "handler5ms",
    "handler10ms",
    "handler20ms",
    "handler10msCore2",
    "handler20msCore2",
};

typedef struct {
    TlDecoding *decoding;
    TlBtfNames *names;
    TlBtfSystem *system;
    TlLines *lines; /* only for text */
    TlParallellaLayout layout;
    uint64_t tick_us;

    uint8_t held[TL_PARALLELLA_IMAGE_SIZE]; /* the start, until the form is known */
    size_t held_size;
    uint8_t record[TL_PARALLELLA_RECORD_SIZE];
    uint64_t offset; /* of the next byte of records */

    bool has_records, is_example;
    int64_t ticks; /* of the previous record, unfolded */
    TlBtfName *entities[TL_PARALLELLA_N_ENTITIES];
} Decoder;

static TlBtfName *get_entity_name(Decoder *self, int64_t id)
{
    if (self->entities[id] != NULL)
        return self->entities[id];
    const char *known = self->is_example && id < (int64_t)G_N_ELEMENTS(example_names) ? example_names[id] : NULL;
    const char *kind = id < FIRST_RUNNABLE             ? "Task"
                       : id < FIRST_LABEL              ? "Runnable"
                       : id < TL_PARALLELLA_FIRST_CORE ? "Label"
                                                       : "Core";
    g_autofree char *numbered = g_strdup_printf("%s_%d", kind, (int)(id % TL_PARALLELLA_FIRST_CORE));
    return self->entities[id] = tl_btf_names_get(self->names, tl_slice(known != NULL ? known : numbered));
}

static bool convert_ticks(Decoder *self, int64_t ticks, int64_t *time_ns)
{
    if (self->has_records && ticks < TICK_COUNT_RANGE)
        ticks = self->ticks + (int16_t)(uint16_t)(ticks - self->ticks);
    int64_t time_us;
    if (__builtin_mul_overflow(ticks, self->tick_us, &time_us) || __builtin_mul_overflow(time_us, 1000, time_ns) ||
        *time_ns <= TL_TIME_MIN || *time_ns >= TL_TIME_MAX)
        return false;
    self->ticks = ticks;
    return true;
}

static void add_record(Decoder *self, const TlParallellaRecord *record, TlPlace place)
{
    int64_t time_ns;
    if (!tl_parallella_record_is_valid(record) || !convert_ticks(self, record->ticks, &time_ns)) {
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, place,
                         _("A record with impossible values was skipped."));
        return;
    }
    if (!self->has_records) {
        self->has_records = true;
        self->is_example = record->source < FIRST_GENERATED_CORE;
        tl_builder_set_property(self->decoding->builder, "names", _("Names"),
                                self->is_example ? _("Not recorded; those of RTFParallella’s example are assumed")
                                                 : _("Not recorded"));
    }

    const TlBtfName *type = tl_btf_names_get(self->names, tl_slice(type_words[record->type]));
    TlBtfName *event = tl_btf_names_get(self->names, tl_slice(event_words[record->event]));
    TlBtfBody body = {
        .action = tl_btf_system_get_action(self->system, type, event),
        .source = get_entity_name(self, record->source),
        .target = get_entity_name(self, record->target),
        .source_instance = record->source_instance,
        .instance = record->instance,
    };
    char note[24];
    snprintf(note, sizeof note, "%" PRId64, record->data);
    tl_btf_system_add(self->system, time_ns, &body, tl_slice(note), place);
}

static bool read_line(const TlLine *line, void *data, GError **error G_GNUC_UNUSED)
{
    Decoder *self = data;
    TlParallellaRecord record;
    bool is_record = tl_parallella_record_parse(&record, line->text);
    if (is_record)
        add_record(self, &record, TL_AT_LINE(line->number));
    if (!is_record || line->follows_hole)
        tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_LINE(line->number),
                         _("A line that is not a record of nine numbers was skipped."));
    return true;
}

static void read_records(Decoder *self, const uint8_t *data, size_t size)
{
    while (size > 0) {
        size_t filled = self->offset % sizeof self->record;
        size_t taken = MIN(size, sizeof self->record - filled);
        memcpy(self->record + filled, data, taken);
        data += taken;
        size -= taken;
        self->offset += taken;
        if (filled + taken == sizeof self->record) {
            TlParallellaRecord record = tl_parallella_record_unpack(self->record);
            add_record(self, &record, TL_AT_BYTE(self->layout.batch_offset + self->offset - sizeof self->record));
        }
    }
}

/* All that matters of an image lies in its start. */
static bool read_rest(Decoder *self, const uint8_t *data, size_t size, GError **error)
{
    if (self->layout.form == TL_PARALLELLA_FORM_STREAM)
        read_records(self, data, size);
    return self->lines == NULL || tl_lines_feed(self->lines, data, size, error);
}

static void choose_tick(Decoder *self)
{
    TlBuilder *builder = self->decoding->builder;
    uint64_t given_us = tl_options_get_number(self->decoding->options, "tick-us");
    uint64_t own_us = self->layout.tick_us;
    self->tick_us = own_us != 0 ? own_us : given_us != 0 ? given_us : DEFAULT_TICK_US;

    g_autofree char *digits = g_strdup_printf("%" PRIu64, self->tick_us);
    g_autofree char *clock = own_us == 0 && given_us == 0 ? g_strdup_printf(_("Ticks, assumed to be %s µs"), digits)
                                                          : g_strdup_printf(_("Ticks of %s µs"), digits);
    tl_builder_set_property(builder, "clock", _("Clock"), clock);
    if (own_us == 0 && given_us == 0)
        tl_builder_doubt(builder, TL_DOUBT_SCALE, TL_NOWHERE,
                         _("A tick is taken as 1000 µs, so the times may be wrong. Give its length with --tick-us."));
    if (own_us == 0)
        tl_builder_offer(
            builder, "tick-us",
            _("The records do not say how long a tick is. Give the value of the host program’s option -s."), digits);
    else if (given_us != 0 && given_us != own_us)
        tl_builder_warn(builder, TL_NOWHERE,
                        _("The tick length that was given is not used, since the memory image holds its own."));
}

static bool read_start(Decoder *self, GError **error)
{
    self->layout = tl_parallella_detect_layout(self->held, self->held_size);
    if (self->layout.form == TL_PARALLELLA_FORM_NONE)
        return tl_refuse(error, TL_DECODE_ERROR_UNRECOGNIZED,
                         _("The file does not begin as RTFParallella’s records, its temp.txt or an image of its shared "
                           "memory do. If it is the host program’s finished trace, read it as BTF."));
    choose_tick(self);
    if (self->layout.form == TL_PARALLELLA_FORM_TEXT)
        self->lines = tl_lines_new(read_line, self);
    else if (self->layout.form == TL_PARALLELLA_FORM_IMAGE)
        read_records(self, self->held + self->layout.batch_offset, self->layout.batch_size);
    return read_rest(self, self->held, self->held_size, error);
}

static void *create(TlDecoding *decoding)
{
    Decoder *self = g_new0(Decoder, 1);
    self->decoding = decoding;
    self->names = tl_btf_names_new();
    self->system = tl_btf_system_new(decoding, self->names);
    tl_btf_system_set_dialect(self->system, TL_BTF_DIALECT_PARALLELLA);
    tl_builder_set_property(decoding->builder, "producer", _("Producer"), "RTFParallella");
    return self;
}

static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    Decoder *self = decoder;
    size_t taken = MIN(size, sizeof self->held - self->held_size);
    if (taken > 0) {
        memcpy(self->held + self->held_size, data, taken);
        self->held_size += taken;
        if (self->held_size == sizeof self->held && !read_start(self, error))
            return false;
    }
    return size == taken || read_rest(self, data + taken, size - taken, error);
}

static bool finish(void *decoder, GError **error)
{
    Decoder *self = decoder;
    if ((self->held_size < sizeof self->held && !read_start(self, error)) ||
        (self->lines != NULL && !tl_lines_finish(self->lines, error)))
        return false;
    if (!self->has_records)
        return tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                         _("The file has no events: none of its RTFParallella records is both announced and valid. "
                           "Save them again while the tasks run, and check any tick length that was given."));
    size_t n_left = self->offset % sizeof self->record;
    if (n_left > 0)
        tl_builder_warn(self->decoding->builder, TL_AT_BYTE(self->offset - n_left),
                        _("The last record is cut short, and was skipped."));
    return tl_btf_system_finish(self->system, error);
}

static void destroy(void *decoder)
{
    Decoder *self = decoder;
    g_clear_pointer(&self->lines, tl_lines_free);
    tl_btf_system_free(self->system);
    tl_btf_names_free(self->names);
    g_free(self);
}

const TlFormat tl_parallella_format = {
    .name = "btf-parallella",
    .title = "RTFParallella records",
    .probe = tl_parallella_probe,
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
};

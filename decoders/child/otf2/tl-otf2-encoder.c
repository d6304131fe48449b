#include "tl-otf2-encoder.h"

#include "tl-event.h"
#include "tl-time.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    MAX_TYPES_WITH_ATTRIBUTES = 1 << 15, /* of the 1 << 16 that a trace can have */
    N_PLAIN_SLOTS = 127,
    NANOSECOND_CLOCK = 1000000000,
};

/* A field that a record has beyond those of its row: a metric’s value, or an attribute. */
typedef struct {
    GQuark name; /* each rank has its own definitions of the same names, and they must give one type */
    uint32_t member;
    uint32_t letter;
} Extra;

typedef struct {
    const TlOtf2Record *record;
    const Extra *extras;
    size_t n_extras;
} Shape;

struct TlOtf2Encoder {
    TlOtf2Definitions *definitions;
    TlFrameWriter *writer;
    GHashTable *types; /* Shape to its number plus 1 */
    struct {
        const TlOtf2Record *record;
        uint32_t number;
    } plain_types[N_PLAIN_SLOTS]; /* the latest without extras, by a hash of the record */
    uint32_t n_threads, n_names;
    uint64_t n_problems[TL_OTF2_N_PROBLEMS];

    /* Of the event that is being built */
    Extra extras[TL_OTF2_MAX_FIELDS];
    uint64_t extra_values[TL_OTF2_MAX_FIELDS];
    size_t n_extras;
    TlFrames texts;
};

static const char *const operations[] = {
    "barrier",
    "bcast",
    "gather",
    "gatherv",
    "scatter",
    "scatterv",
    "allgather",
    "allgatherv",
    "alltoall",
    "alltoallv",
    "alltoallw",
    "allreduce",
    "reduce",
    "reduce_scatter",
    "scan",
    "exscan",
    "reduce_scatter_block",
    "create_handle",
    "destroy_handle",
    "allocate",
    "deallocate",
    "create_handle_and_allocate",
    "destroy_handle_and_deallocate",
};

static guint hash_shape(const void *key)
{
    const Shape *shape = key;
    guint hash = g_direct_hash(shape->record);
    for (const Extra *extra = shape->extras; extra < shape->extras + shape->n_extras; extra++)
        hash = ((hash * 31 + extra->name) * 31 + extra->member) * 31 + extra->letter;
    return hash;
}

static gboolean are_same_shape(const void *a, const void *b)
{
    const Shape *first = a;
    const Shape *second = b;
    return first->record == second->record && first->n_extras == second->n_extras &&
           memcmp(first->extras, second->extras, first->n_extras * sizeof(Extra)) == 0;
}

static Shape *copy_shape(const Shape *shape)
{
    size_t size = shape->n_extras * sizeof(Extra);
    Shape *copy = g_malloc(sizeof *copy + size);
    *copy = (Shape){ shape->record, memcpy(copy + 1, shape->extras, size), shape->n_extras };
    return copy;
}

TlOtf2Encoder *tl_otf2_encoder_new(TlOtf2Definitions *definitions, TlFrameWriter *writer)
{
    TlOtf2Encoder *self = g_new0(TlOtf2Encoder, 1);
    self->definitions = definitions;
    self->writer = writer;
    self->types = g_hash_table_new_full(hash_shape, are_same_shape, g_free, NULL);
    return self;
}

void tl_otf2_encoder_free(TlOtf2Encoder *self)
{
    g_hash_table_unref(self->types);
    tl_frames_clear(&self->texts);
    g_free(self);
}

void tl_otf2_send_problem(TlFrameWriter *writer, TlOtf2Problem problem, uint64_t count, const char *thread_name)
{
    if (count == 0)
        return;
    tl_frames_begin(&writer->frames, TL_OTF2_FRAME_PROBLEM);
    tl_frames_put_uint(&writer->frames, problem, 1);
    tl_frames_put_uint(&writer->frames, count, 8);
    tl_frames_put_text(&writer->frames, thread_name);
    tl_frames_end(&writer->frames);
}

void tl_otf2_encoder_finish(TlOtf2Encoder *self)
{
    for (TlOtf2Problem problem = 0; problem < TL_OTF2_N_PROBLEMS; problem++)
        tl_otf2_send_problem(self->writer, problem, self->n_problems[problem], "");
}

/* Announcements */

static void announce_thread(TlOtf2Sink *sink)
{
    TlFrames *out = &sink->encoder->writer->frames;
    sink->thread = sink->encoder->n_threads++;
    tl_frames_begin(out, TL_OTF2_FRAME_THREAD);
    tl_frames_put_uint(out, sink->location->process, 4);
    tl_frames_put_uint(out, sink->location->ref, 8);
    tl_frames_put_text(out, sink->location->thread_name);
    tl_frames_put_uint(out, sink->location->is_sampler, 1);
    tl_frames_end(out);
}

static TlOtf2NameKind get_region_kind(OTF2_RegionRole role)
{
    if (role == OTF2_REGION_ROLE_BARRIER || role == OTF2_REGION_ROLE_IMPLICIT_BARRIER)
        return TL_OTF2_NAME_BARRIER;
    bool waits = role == OTF2_REGION_ROLE_TASK_WAIT || role == OTF2_REGION_ROLE_THREAD_WAIT;
    return waits ? TL_OTF2_NAME_WAITING_REGION : TL_OTF2_NAME_REGION;
}

static uint32_t get_name_number(TlOtf2Encoder *self, TlOtf2Table table, uint32_t ref)
{
    TlOtf2Definition *definition = tl_otf2_definitions_get(self->definitions, table, ref);
    if (definition->mark != 0)
        return definition->mark - 1;

    bool is_region = table == TL_OTF2_REGIONS;
    const char *name = tl_otf2_definitions_get_string(self->definitions, definition->name, NULL);
    g_autofree char *fallback = g_strdup_printf("%s %" PRIu32, is_region ? "Region" : "Communicator", ref);
    self->n_problems[TL_OTF2_UNDEFINED] += is_region && name == NULL;
    TlFrames *out = &self->writer->frames;
    tl_frames_begin(out, TL_OTF2_FRAME_NAME);
    tl_frames_put_uint(out, is_region ? get_region_kind(definition->kind) : TL_OTF2_NAME_COMMUNICATOR, 1);
    tl_frames_put_text(out, name != NULL && (is_region || name[0] != '\0') ? name : fallback);
    tl_frames_end(out);
    definition->mark = ++self->n_names;
    return definition->mark - 1;
}

static void put_field(TlFrames *out, unsigned letter, const char *name, uint32_t member)
{
    static const uint8_t formats[UINT8_MAX] = {
        ['u'] = TL_FIELD_UNSIGNED, ['i'] = TL_FIELD_SIGNED, ['x'] = TL_FIELD_HEX,    ['f'] = TL_FIELD_REAL,
        ['r'] = TL_FIELD_ENTITY,   ['c'] = TL_FIELD_ENTITY, ['s'] = TL_FIELD_TEXT,   ['h'] = TL_FIELD_TEXT,
        ['p'] = TL_FIELD_TEXT,     ['o'] = TL_FIELD_TEXT,   ['d'] = TL_FIELD_SIGNED,
    };
    tl_frames_put_uint(out, formats[letter], 1);
    tl_frames_put_text(out, name);
    tl_frames_put_uint(out, member, 4);
}

static void announce_type(TlOtf2Encoder *self, const Shape *shape)
{
    TlFrames *out = &self->writer->frames;
    g_auto(GStrv) names = g_strsplit(shape->record->field_names, " ", -1);
    tl_frames_begin(out, TL_OTF2_FRAME_TYPE);
    tl_frames_put_uint(out, shape->record->action, 1);
    tl_frames_put_text(out, shape->record->name);
    for (size_t i = 0; names[i] != NULL; i++)
        put_field(out, (uint8_t)shape->record->letters[i], names[i], TL_OTF2_NONE);
    for (const Extra *extra = shape->extras; extra < shape->extras + shape->n_extras; extra++)
        put_field(out, extra->letter, g_quark_to_string(extra->name), extra->member);
    tl_frames_end(out);
}

/* With too many types, it drops the event’s extras. */
static uint32_t get_type(TlOtf2Encoder *self, const TlOtf2Record *record)
{
    Shape shape = { record, self->extras, self->n_extras };
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(self->types, &shape));
    if (number != 0)
        return number - 1;
    number = g_hash_table_size(self->types);
    if (number >= MAX_TYPES_WITH_ATTRIBUTES && self->n_extras > 0) {
        self->n_problems[TL_OTF2_ATTRIBUTES_DROPPED]++;
        self->n_extras = 0;
        return get_type(self, record);
    }
    announce_type(self, &shape);
    g_hash_table_insert(self->types, copy_shape(&shape), GUINT_TO_POINTER(number + 1));
    return number;
}

static inline uint32_t get_usual_type(TlOtf2Encoder *self, const TlOtf2Record *record)
{
    size_t slot = GPOINTER_TO_SIZE(record) % N_PLAIN_SLOTS;
    if (self->n_extras > 0)
        return get_type(self, record);
    if (self->plain_types[slot].record != record) {
        self->plain_types[slot].record = record;
        self->plain_types[slot].number = get_type(self, record);
    }
    return self->plain_types[slot].number;
}

/* Values */

typedef struct {
    unsigned letter;
    uint64_t number;
} Value;

static Value convert(OTF2_Type type, OTF2_AttributeValue value)
{
    switch (type) {
    case OTF2_TYPE_UINT8:
        return (Value){ 'u', value.uint8 };
    case OTF2_TYPE_UINT16:
        return (Value){ 'u', value.uint16 };
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_LOCATION:
        return (Value){ 'u', value.uint64 };
    case OTF2_TYPE_INT8:
        return (Value){ 'i', (int64_t)value.int8 };
    case OTF2_TYPE_INT16:
        return (Value){ 'i', (int64_t)value.int16 };
    case OTF2_TYPE_INT32:
        return (Value){ 'i', (int64_t)value.int32 };
    case OTF2_TYPE_INT64:
        return (Value){ 'i', value.int64 };
    case OTF2_TYPE_FLOAT:
        return (Value){ 'f', tl_real_pack(value.float32) };
    case OTF2_TYPE_DOUBLE:
        return (Value){ 'f', tl_real_pack(value.float64) };
    case OTF2_TYPE_STRING:
        return (Value){ 's', value.stringRef };
    default: /* the other references have 32 bits too */
        return (Value){ 'u', value.uint32 };
    }
}

/* A negative exponent divides, since 0.001 has no exact double and 1000 has. */
static Value scale(Value value, const TlOtf2Definition *member)
{
    double number = value.letter == 'f'   ? tl_real_unpack((int64_t)value.number)
                    : value.letter == 'i' ? (double)(int64_t)value.number
                                          : (double)value.number;
    double factor = pow(member->is_binary ? 2 : 10, abs(member->exponent));
    return (Value){ 'f', tl_real_pack(member->exponent < 0 ? number / factor : number * factor) };
}

static void add_extra(TlOtf2Encoder *self, TlOtf2Table table, uint32_t ref, OTF2_Type type, OTF2_AttributeValue value)
{
    TlOtf2Definition *definition = tl_otf2_definitions_get(self->definitions, table, ref);
    if (definition->mark == 0) {
        const char *name = tl_otf2_definitions_get_string(self->definitions, definition->name, NULL);
        self->n_problems[TL_OTF2_UNDEFINED] += name == NULL;
        definition->mark = g_quark_from_string(name != NULL ? name : "value");
    }
    Value converted = convert(type, value);
    if (definition->exponent != 0)
        converted = scale(converted, definition);
    uint32_t member = table == TL_OTF2_METRIC_MEMBERS ? ref : TL_OTF2_NONE;
    self->extra_values[self->n_extras] = converted.number;
    self->extras[self->n_extras++] = (Extra){ definition->mark, member, converted.letter };
}

static void add_attributes(TlOtf2Encoder *self, const OTF2_AttributeList *attributes)
{
    uint32_t length = attributes != NULL ? OTF2_AttributeList_GetNumberOfElements(attributes) : 0;
    self->n_problems[TL_OTF2_ATTRIBUTES_DROPPED] += length > TL_OTF2_MAX_ATTRIBUTES;
    for (uint32_t i = 0; i < MIN(length, TL_OTF2_MAX_ATTRIBUTES); i++) {
        OTF2_AttributeRef ref;
        OTF2_Type type;
        OTF2_AttributeValue value;
        if (OTF2_AttributeList_GetAttributeByIndex(attributes, i, &ref, &type, &value) == OTF2_SUCCESS)
            add_extra(self, TL_OTF2_ATTRIBUTES, ref, type, value);
    }
}

static const char *find_text(const TlOtf2Encoder *self, unsigned letter, uint64_t value)
{
    if (letter == 'o')
        return value < G_N_ELEMENTS(operations) ? operations[value] : "?";
    if (letter != 's') {
        const TlOtf2Definition *definition =
            tl_otf2_definitions_find(self->definitions, letter == 'h' ? TL_OTF2_IO_HANDLES : TL_OTF2_PARAMETERS, value);
        value = definition != NULL ? definition->name : OTF2_UNDEFINED_STRING;
    }
    return tl_otf2_definitions_get_string(self->definitions, value, "?");
}

static inline void put_value(TlOtf2Encoder *self, TlFrames *out, unsigned letter, uint64_t value)
{
    if (letter == 'r' || letter == 'c')
        value = get_name_number(self, letter == 'r' ? TL_OTF2_REGIONS : TL_OTF2_COMMUNICATORS, value);
    else if (letter == 'd')
        value = (int64_t)(int32_t)value;
    if (letter == 's' || letter == 'h' || letter == 'p' || letter == 'o')
        tl_frames_put_text(&self->texts, find_text(self, letter, value));
    else
        tl_frames_put_uint(out, value, 8);
}

/* Events */

static uint32_t find_subject(const TlOtf2Sink *self, TlOtf2Action action, const uint64_t *values)
{
    const TlOtf2Definitions *definitions = self->encoder->definitions;
    if (action == TL_OTF2_SEND || action == TL_OTF2_START_SEND || action == TL_OTF2_RECEIVE ||
        action == TL_OTF2_FINISH_RECEIVE)
        return tl_otf2_definitions_find_process(definitions, values[1], values[0], self->location->process);
    if (action != TL_OTF2_COLLECTIVE_END || !tl_otf2_definitions_is_world_wide(definitions, values[1]))
        return TL_OTF2_NONE;
    if (values[0] == OTF2_COLLECTIVE_OP_BARRIER)
        return TL_OTF2_BARRIER;
    bool is_exchange = values[0] == OTF2_COLLECTIVE_OP_ALLREDUCE || values[0] == OTF2_COLLECTIVE_OP_ALLGATHER ||
                       values[0] == OTF2_COLLECTIVE_OP_ALLTOALL;
    bool has_data = values[3] > 0 || values[4] > 0; /* without any, it may return at once */
    return is_exchange && has_data ? TL_OTF2_EXCHANGE : TL_OTF2_NONE;
}

static int64_t advance_time(TlOtf2Sink *self, OTF2_TimeStamp ticks)
{
    uint64_t rate = self->encoder->definitions->ticks_per_second;
    int64_t time_ns =
        rate == NANOSECOND_CLOCK || rate == 0 ? (int64_t)MIN(ticks, TL_TIME_MAX) : tl_time_from_ticks(ticks, rate);
    self->encoder->n_problems[TL_OTF2_TIME_WENT_BACK] += time_ns < self->latest_ns;
    self->latest_ns = MAX(self->latest_ns, time_ns);
    return MIN(self->latest_ns + self->shift_ns, TL_TIME_MAX);
}

void tl_otf2_sink_add(TlOtf2Sink *self, const TlOtf2Record *record, OTF2_TimeStamp ticks,
                      const OTF2_AttributeList *attributes, const uint64_t *values)
{
    TlOtf2Encoder *encoder = self->encoder;
    TlFrames *out = &self->frames;
    if (self->thread == TL_OTF2_NONE)
        announce_thread(self);
    add_attributes(encoder, attributes);

    tl_frames_begin(out, TL_OTF2_FRAME_EVENT);
    tl_frames_put_uint(out, advance_time(self, ticks), 8);
    tl_frames_put_uint(out, self->thread, 4);
    tl_frames_put_uint(out, get_usual_type(encoder, record), 2);
    tl_frames_put_uint(out, find_subject(self, record->action, values), 4);
    for (size_t i = 0; record->letters[i] != '\0'; i++)
        put_value(encoder, out, (uint8_t)record->letters[i], values[i]);
    for (size_t i = 0; i < encoder->n_extras; i++)
        put_value(encoder, out, encoder->extras[i].letter, encoder->extra_values[i]);
    tl_frames_put_bytes(out, encoder->texts.data, encoder->texts.size);
    tl_frames_end(out);
    encoder->texts.size = 0;
    encoder->n_extras = 0;
}

void tl_otf2_sink_add_metric(TlOtf2Sink *self, OTF2_TimeStamp ticks, const OTF2_AttributeList *attributes,
                             OTF2_MetricRef metric, uint8_t n_values, const OTF2_Type *types,
                             const OTF2_MetricValue *values)
{
    static const TlOtf2Record record = { "Metric", TL_OTF2_METRIC, "", "" };
    TlOtf2Encoder *encoder = self->encoder;
    OTF2_MetricRef class_ref = tl_otf2_definitions_get(encoder->definitions, TL_OTF2_METRICS, metric)->parent;
    const TlOtf2Definition *metric_class = tl_otf2_definitions_get(encoder->definitions, TL_OTF2_METRICS, class_ref);
    for (size_t i = 0; i < n_values; i++) {
        uint32_t member = i < metric_class->n_members ? metric_class->members[i] : TL_OTF2_NONE;
        OTF2_Type type = types[i] == OTF2_TYPE_DOUBLE || types[i] == OTF2_TYPE_INT64 ? types[i] : OTF2_TYPE_UINT64;
        add_extra(encoder, TL_OTF2_METRIC_MEMBERS, member, type,
                  (OTF2_AttributeValue){ .uint64 = values[i].unsigned_int });
    }
    tl_otf2_sink_add(self, &record, ticks, attributes, (const uint64_t[]){ 0 });
}

#include "tl-ctf-encoder.h"

#include "tl-ctf-values.h"
#include "tl-event.h"

#include <inttypes.h>

enum {
    MAX_ENVIRONMENT = 128,
    MAX_ARGS = TL_EVENT_MAX_ARGS - 1, /* the loader may put one of its own first; further numbers become texts */
    MAX_COMPOUND_SIZE = 512,          /* bytes for an array or a structure */
    MIN_TEXT_SIZE = 8,                /* bytes that are kept free for each text still to come */
};
G_STATIC_ASSERT(TL_EVENT_MAX_TEXT / TL_CTF_MAX_FIELDS >= MIN_TEXT_SIZE);

typedef enum {
    PAYLOAD,
    COMMON_CONTEXT,
    SPECIFIC_CONTEXT,
    N_SCOPES,
} Scope;

typedef struct {
    Scope scope;
    uint32_t index;
    bt_field_class_type type;
    TlFieldFormat format;
    bool has_number;
    uint32_t slot; /* among the event’s numbers */
    uint64_t mask;
} Member;

struct TlCtfPlan {
    const bt_event_class *class;
    uint32_t number;
    unsigned n_members, n_args, n_numbers, n_texts;
    bool has_context;
    const Member *cpu; /* perf’s */
    Member members[];
};

struct TlCtfEncoder {
    TlFrames *out;
    GHashTable *traces; /* bt_trace to its number plus 1 */
    GHashTable *plans;  /* bt_event_class to its TlCtfPlan */
    GString *texts;
    const TlCtfPlan *recent_plans[251]; /* by their class's address, before the slower table */
};

TlCtfEncoder *tl_ctf_encoder_new(TlFrames *out)
{
    TlCtfEncoder *self = g_new(TlCtfEncoder, 1);
    *self = (TlCtfEncoder){ out, g_hash_table_new(NULL, NULL), g_hash_table_new_full(NULL, NULL, NULL, g_free),
                            g_string_new(NULL) };
    return self;
}

void tl_ctf_encoder_free(TlCtfEncoder *self)
{
    g_hash_table_unref(self->traces);
    g_hash_table_unref(self->plans);
    g_string_free(self->texts, TRUE);
    g_free(self);
}

void tl_ctf_send_refusal(TlFrames *out, TlCtfRefusal refusal)
{
    tl_frames_begin(out, TL_CTF_FRAME_REFUSAL);
    tl_frames_put_uint(out, refusal, 1);
    tl_frames_end(out);
}

static void put_name(TlFrames *out, const char *name)
{
    tl_frames_put_text(out, name != NULL ? name : "");
}

/* Traces */

static void put_environment(TlFrames *out, const bt_trace *trace)
{
    for (uint64_t i = 0; i < MIN(bt_trace_get_environment_entry_count(trace), MAX_ENVIRONMENT); i++) {
        const char *key = NULL;
        const bt_value *value = NULL;
        bt_trace_borrow_environment_entry_by_index_const(trace, i, &key, &value);
        g_autofree char *text = bt_value_is_string(value)
                                    ? g_strdup(bt_value_string_get(value))
                                    : g_strdup_printf("%" PRId64, bt_value_integer_signed_get(value));
        put_name(out, key);
        put_name(out, text);
    }
}

static void send_trace(TlFrames *out, const bt_trace *trace, const bt_stream_class *stream)
{
    const bt_clock_class *clock = bt_stream_class_borrow_default_clock_class_const(stream);
    TlCtfTraceFlags flags = 0;
    if (bt_stream_class_supports_discarded_events(stream))
        flags |= TL_CTF_TRACE_COUNTS_LOSSES;
    if (bt_stream_class_supports_discarded_packets(stream))
        flags |= TL_CTF_TRACE_NUMBERS_PACKETS;
    if (bt_clock_class_origin_is_unix_epoch(clock))
        flags |= TL_CTF_TRACE_COUNTS_FROM_1970;

    tl_frames_begin(out, TL_CTF_FRAME_TRACE);
    tl_frames_put_uint(out, flags, 1);
    tl_frames_put_uint(out, bt_clock_class_get_frequency(clock), 8);
    put_name(out, bt_clock_class_get_name(clock));
    put_environment(out, trace);
    tl_frames_end(out);
}

uint32_t tl_ctf_encoder_add_trace(TlCtfEncoder *self, const bt_stream *stream)
{
    const bt_trace *trace = bt_stream_borrow_trace_const(stream);
    if (!g_hash_table_contains(self->traces, trace)) {
        g_hash_table_insert(self->traces, (void *)trace, GUINT_TO_POINTER(g_hash_table_size(self->traces) + 1));
        send_trace(self->out, trace, bt_stream_borrow_class_const(stream));
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(self->traces, trace)) - 1;
}

/* Classes */

/* The log has formats for decimal and hexadecimal numbers; all else is made text here. */
static TlFieldFormat choose_format(const bt_field_class *class)
{
    bt_field_class_type type = bt_field_class_get_type(class);
    if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_REAL))
        return TL_FIELD_REAL;
    if (type != BT_FIELD_CLASS_TYPE_SIGNED_INTEGER && type != BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER)
        return TL_FIELD_TEXT;
    bt_field_class_integer_preferred_display_base base = bt_field_class_integer_get_preferred_display_base(class);
    if (base == BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_DECIMAL)
        return type == BT_FIELD_CLASS_TYPE_SIGNED_INTEGER ? TL_FIELD_SIGNED : TL_FIELD_UNSIGNED;
    return base == BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL ? TL_FIELD_HEX : TL_FIELD_TEXT;
}

static void add_member(TlFrames *out, TlCtfPlan *plan, Scope scope, const bt_field_class *structure, uint32_t index)
{
    const bt_field_class_structure_member *declared =
        bt_field_class_structure_borrow_member_by_index_const(structure, index);
    const bt_field_class *class = bt_field_class_structure_member_borrow_field_class_const(declared);
    const char *name = bt_field_class_structure_member_get_name(declared);

    Member *member = &plan->members[plan->n_members++];
    *member = (Member){ scope, index, bt_field_class_get_type(class) };
    member->format = plan->n_args < MAX_ARGS ? choose_format(class) : TL_FIELD_TEXT;
    member->has_number = member->format != TL_FIELD_TEXT || tl_ctf_class_is_integer(class);
    member->mask = member->format == TL_FIELD_HEX ? tl_ctf_class_get_mask(class) : UINT64_MAX;
    member->slot = member->format != TL_FIELD_TEXT ? plan->n_args++ : 0;
    plan->has_context |= scope != PAYLOAD;
    if (scope == PAYLOAD && strcmp(name, "perf_cpu") == 0)
        plan->cpu = member;

    g_autofree char *full_name = g_strconcat(scope != PAYLOAD ? "ctx." : "", name, NULL);
    tl_frames_put_uint(out, member->format, 1);
    tl_frames_put_uint(out, member->format == TL_FIELD_TEXT && member->has_number, 1);
    put_name(out, full_name);
}

static void place_texts(TlCtfPlan *plan)
{
    plan->n_numbers = plan->n_args;
    for (Member *member = plan->members; member < plan->members + plan->n_members; member++) {
        plan->n_texts += member->format == TL_FIELD_TEXT;
        if (member->format == TL_FIELD_TEXT && member->has_number)
            member->slot = plan->n_numbers++;
    }
}

static uint64_t count_members(const bt_field_class *structure)
{
    return structure != NULL ? bt_field_class_structure_get_member_count(structure) : 0;
}

static TlCtfPlan *add_plan(TlCtfEncoder *self, const bt_event_class *class, uint32_t trace)
{
    const bt_field_class *scopes[N_SCOPES] = {
        bt_event_class_borrow_payload_field_class_const(class),
        bt_stream_class_borrow_event_common_context_field_class_const(bt_event_class_borrow_stream_class_const(class)),
        bt_event_class_borrow_specific_context_field_class_const(class),
    };
    uint64_t n_members = count_members(scopes[0]) + count_members(scopes[1]) + count_members(scopes[2]);
    TlCtfPlan *plan = g_malloc0(sizeof *plan + MIN(n_members, TL_CTF_MAX_FIELDS) * sizeof(Member));
    plan->class = class;
    plan->number = g_hash_table_size(self->plans);
    g_hash_table_insert(self->plans, (void *)class, plan);

    tl_frames_begin(self->out, TL_CTF_FRAME_TYPE);
    tl_frames_put_uint(self->out, trace, 4);
    tl_frames_put_uint(self->out, n_members > TL_CTF_MAX_FIELDS, 1);
    put_name(self->out, bt_event_class_get_name(class));
    for (Scope scope = 0; scope < N_SCOPES; scope++)
        for (uint32_t i = 0; i < count_members(scopes[scope]) && plan->n_members < TL_CTF_MAX_FIELDS; i++)
            add_member(self->out, plan, scope, scopes[scope], i);
    tl_frames_end(self->out);
    place_texts(plan);
    return plan;
}

/* Events */

void tl_ctf_encoder_prepare(TlCtfEncoder *self, TlCtfEvent *event)
{
    const bt_event_class *class = bt_event_borrow_class_const(event->source);
    const TlCtfPlan **recent = &self->recent_plans[(uintptr_t) class % G_N_ELEMENTS(self->recent_plans)];
    if (*recent == NULL || (*recent)->class != class)
        *recent = g_hash_table_lookup(self->plans, class);
    event->plan = *recent != NULL ? *recent : add_plan(self, class, event->trace);
    if (event->plan->cpu != NULL)
        event->cpu = tl_ctf_value_get_cpu(bt_field_structure_borrow_member_field_by_index_const(
            bt_event_borrow_payload_field_const(event->source), event->plan->cpu->index));
}

static uint64_t get_number(const Member *member, const bt_field *field)
{
    if (member->type == BT_FIELD_CLASS_TYPE_SIGNED_INTEGER)
        return bt_field_integer_signed_get_value(field) & member->mask;
    if (member->type == BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER)
        return bt_field_integer_unsigned_get_value(field);
    return tl_ctf_value_get_number(field);
}

static void add_text(GString *texts, const Member *member, const bt_field *field, unsigned n_texts_after)
{
    size_t room = TL_EVENT_MAX_TEXT - texts->len - (size_t)n_texts_after * MIN_TEXT_SIZE - 1;
    bool is_string = member->type == BT_FIELD_CLASS_TYPE_STRING;
    const char *string = is_string ? tl_ctf_value_get_string(field) : NULL;
    size_t size = is_string ? strnlen(string, room + 1) : SIZE_MAX;
    if (size <= room) {
        g_string_append_len(texts, string, (gssize)size + 1);
        return;
    }
    tl_ctf_value_append(texts, field, is_string ? room : MIN(room, MAX_COMPOUND_SIZE));
    g_string_append_c(texts, '\0');
}

void tl_ctf_encoder_send(TlCtfEncoder *self, const TlCtfEvent *event)
{
    const TlCtfPlan *plan = event->plan;
    const bt_field *scopes[N_SCOPES] = { bt_event_borrow_payload_field_const(event->source) };
    if (plan->has_context) {
        scopes[COMMON_CONTEXT] = bt_event_borrow_common_context_field_const(event->source);
        scopes[SPECIFIC_CONTEXT] = bt_event_borrow_specific_context_field_const(event->source);
    }
    tl_frames_begin(self->out, TL_CTF_FRAME_EVENT);
    tl_frames_put_uint(self->out, event->time_ns, 8);
    tl_frames_put_uint(self->out, event->cpu, 4);
    tl_frames_put_uint(self->out, plan->number, 4);

    uint8_t *numbers = tl_frames_extend(self->out, plan->n_numbers * sizeof(uint64_t));
    unsigned n_texts_left = plan->n_texts;
    self->texts->len = 0;
    for (const Member *member = plan->members; member < plan->members + plan->n_members; member++) {
        const bt_field *field =
            bt_field_structure_borrow_member_field_by_index_const(scopes[member->scope], member->index);
        if (member->has_number) {
            uint64_t number = GUINT64_TO_LE(get_number(member, field));
            memcpy(numbers + member->slot * sizeof number, &number, sizeof number);
        }
        if (member->format == TL_FIELD_TEXT)
            add_text(self->texts, member, field, --n_texts_left);
    }
    tl_frames_put_bytes(self->out, self->texts->str, self->texts->len);
    tl_frames_end(self->out);
}

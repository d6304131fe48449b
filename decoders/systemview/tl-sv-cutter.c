#include "tl-sv-cutter.h"

#include "tl-sv-seam.h"

enum {
    PATIENCE = 4096, /* packets, after which a busy core's task is given as not known */
    MOST_KEPT = 16384,
};

typedef struct {
    GBytes *key; /* a later packet with the same one takes its place */
    uint32_t code;
    GBytes *payload;
    GList link;
} Kept;

struct TlSvCutter {
    const TlDecoding *decoding;
    TlSvInterpreter *interpreter;
    GHashTable *kept; /* Kept, by key */
    GQueue order;     /* the same, oldest first */
    GByteArray *tail; /* the last bytes since the latest seam or mark */
    uint64_t end_offset;
    bool follows_event;
    unsigned n_waited;
};

static void free_kept(void *data)
{
    Kept *self = data;
    g_bytes_unref(self->key);
    g_bytes_unref(self->payload);
    g_free(self);
}

TlSvCutter *tl_sv_cutter_new(const TlDecoding *decoding, TlSvInterpreter *interpreter)
{
    TlSvCutter *self = g_new(TlSvCutter, 1);
    *self = (TlSvCutter){ decoding, interpreter, g_hash_table_new_full(g_bytes_hash, g_bytes_equal, NULL, free_kept),
                          .tail = g_byte_array_new() };
    return self;
}

void tl_sv_cutter_free(TlSvCutter *self)
{
    g_hash_table_unref(self->kept);
    g_byte_array_unref(self->tail);
    g_free(self);
}

/* What is kept */

static void forget(TlSvCutter *self, Kept *kept)
{
    g_queue_unlink(&self->order, &kept->link);
    g_hash_table_remove(self->kept, kept->key);
}

/* How many bytes of its payload say what a packet names or describes, or 0 for any other packet. */
static size_t measure_key(const TlSvPacket *packet)
{
    TlCursor payload = tl_sv_packet_get_payload(packet);
    if (packet->code == TL_SV_DESCRIPTION || packet->code == TL_SV_MODULE)
        return g_strstr_len((const char *)payload.data, (gssize)payload.size, "Tracelane=") != NULL ? 0 : payload.size;
    if (packet->code == TL_SV_EXTENDED) {
        uint32_t subcode = tl_sv_read_number(&payload);
        if (subcode != TL_SV_NAME_MARKER && subcode != TL_SV_HEAP_DEFINE && subcode != TL_SV_REGISTER_DATA)
            return 0;
    } else if (packet->code != TL_SV_TASK_INFO && packet->code != TL_SV_NAME_RESOURCE) {
        return 0;
    }
    tl_sv_read_number(&payload);
    return payload.overrun ? 0 : payload.offset;
}

static void keep(TlSvCutter *self, const TlSvPacket *packet, size_t key_size)
{
    GByteArray *key = g_byte_array_new();
    tl_sv_append_packet(key, packet->code, packet->payload, key_size, 0);
    Kept *kept = g_new(Kept, 1);
    *kept = (Kept){
        g_byte_array_free_to_bytes(key), packet->code, g_bytes_new(packet->payload, packet->payload_size), { kept }
    };
    Kept *old = g_hash_table_lookup(self->kept, kept->key);
    if (old != NULL)
        forget(self, old);
    if (self->order.length == MOST_KEPT) {
        free_kept(kept);
        return;
    }
    g_hash_table_insert(self->kept, kept->key, kept);
    g_queue_push_tail_link(&self->order, &kept->link);
}

/* Preambles */

/* Its priority may have changed since. Returns false if the task is gone. */
static bool append_task(TlSvCutter *self, TlCursor payload, GByteArray *out)
{
    uint32_t id = tl_sv_read_number(&payload);
    int32_t priority;
    if (!tl_sv_interpreter_get_priority(self->interpreter, id, &priority))
        return false;
    tl_sv_read_number(&payload);
    tl_sv_append_number(out, TL_SV_TASK_INFO);
    tl_sv_append_number(out, id);
    tl_sv_append_number(out, priority);
    g_byte_array_append(out, payload.data + payload.offset, payload.size - payload.offset);
    tl_sv_append_number(out, 0);
    return true;
}

static void append_body(TlSvCutter *self, GByteArray *out)
{
    for (GList *link = self->order.head, *next; link != NULL; link = next) {
        Kept *kept = link->data;
        TlCursor payload = { g_bytes_get_data(kept->payload, NULL), g_bytes_get_size(kept->payload) };
        next = link->next;
        if (kept->code != TL_SV_TASK_INFO)
            tl_sv_append_packet(out, kept->code, payload.data, payload.size, 0);
        else if (!append_task(self, payload, out))
            forget(self, kept);
    }
    uint32_t id;
    uint32_t code = tl_sv_interpreter_get_switch(self->interpreter, &id);
    if (code == 0 || !tl_sv_interpreter_is_calm(self->interpreter))
        return;
    tl_sv_append_number(out, code);
    if (code == TL_SV_RUN)
        tl_sv_append_number(out, id);
    tl_sv_append_number(out, 0);
}

static void append_start_mark(const TlSvInit *init, uint32_t frequency_hz, GByteArray *out)
{
    g_autoptr(GByteArray) payload = g_byte_array_new();
    const uint32_t numbers[] = { frequency_hz, init->cpu_frequency_hz, init->base, init->shift };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        tl_sv_append_number(payload, numbers[i]);
    tl_sv_append_zeros(out);
    tl_sv_append_packet(out, TL_SV_START, NULL, 0, 0);
    tl_sv_append_packet(out, TL_SV_INIT, payload->data, payload->len, 0);
}

static void cut_before(TlSvCutter *self, const TlSvRecord *record, const TlSvClock *clock)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    append_body(self, body);
    size_t tail_size = MIN(self->tail->len, TL_SV_MOST_TAIL_SIZE);
    TlSvSeam state = { body->len, clock->state, tail_size,
                       tl_sv_seam_hash_tail(self->tail->data + self->tail->len - tail_size, tail_size) };
    const TlSvInit *init = tl_sv_interpreter_get_init(self->interpreter);
    GByteArray *bytes = g_byte_array_new();
    append_start_mark(init, clock->chosen_hz != 0 ? init->frequency_hz : clock->frequency_hz, bytes);
    tl_sv_seam_append(&state, bytes);
    g_autoptr(GBytes) preamble = g_byte_array_free_to_bytes(g_byte_array_append(bytes, body->data, body->len));

    const TlBuilder *builder = self->decoding->builder;
    TlSeam seam = { record->offset, preamble, record->time_ns, tl_builder_get_n_events(builder),
                    tl_builder_get_n_lost_events(builder) };
    self->n_waited = 0;
    g_byte_array_set_size(self->tail, 0);
    self->decoding->seams->func(&seam, self->decoding->seams->data);
}

/* A start sequence stays in one file up to its system time, which tells whether the target has booted again. */
static bool is_time_to_cut(TlSvCutter *self, const TlSvRecord *record, const TlSvClock *clock)
{
    return record->offset >= self->decoding->seams->offset && record->offset == self->end_offset &&
           record->before == TL_SV_UNBROKEN && self->follows_event && !record->is_preamble &&
           record->packet.code != TL_SV_INIT && clock->state.ticks >= 0 &&
           ((!clock->awaits_uptime && tl_sv_interpreter_is_calm(self->interpreter)) || ++self->n_waited > PATIENCE);
}

void tl_sv_cutter_take(TlSvCutter *self, const TlSvRecord *record, const TlSvClock *clock)
{
    const TlSvPacket *packet = &record->packet;
    if (is_time_to_cut(self, record, clock))
        cut_before(self, record, clock);
    if (record->offset != self->end_offset || !self->follows_event)
        g_byte_array_set_size(self->tail, 0);
    else if (self->tail->len > 16 * TL_SV_MOST_TAIL_SIZE)
        g_byte_array_remove_range(self->tail, 0, self->tail->len - TL_SV_MOST_TAIL_SIZE);
    g_byte_array_append(self->tail, packet->bytes, packet->size);
    self->end_offset = record->offset + packet->size;
    self->follows_event = !record->is_preamble;

    size_t key_size = measure_key(packet);
    if (key_size > 0)
        keep(self, packet, key_size);
}

#include "tl-itm.h"

#include "tl-itm-packets.h"

#include <glib/gi18n.h>

enum {
    LEAST_TRACE_SIZE = 8,
    CUT_HEAD_SIZE = 4096, /* a reader that begins inside a packet has long fallen into step by then */
    PACKETS_PER_DAMAGE = 16,
    OUTPUT_SIZE = 16 << 10,
    STRAY_BYTE = 0xa5,
};

typedef struct {
    unsigned port;
    size_t start; /* of the first whole packet */
    bool has_tpiu_sync;
} Choice;

typedef struct {
    TlDecoding *decoding;
    void *inner;
    GByteArray *head; /* NULL once the port is chosen */
    unsigned port;
    TlItmReader reader;
    uint64_t offset;
    bool has_data, follows_loss;
    size_t output_size;
    uint8_t output[OUTPUT_SIZE + TL_ITM_MOST_PAYLOAD];
} Itm;

/* Finding the port */

static bool find_port(const uint8_t *data, size_t size, int (*probe_trace)(const TlHead *), Choice *choice)
{
    GByteArray *ports[TL_ITM_N_PORTS] = { 0 };
    TlItmReader reader = { 0 };
    size_t counts[TL_ITM_TPIU_SYNC + 1] = { 0 };
    for (size_t i = choice->start; i < size; i++) {
        TlItmPacket packet = tl_itm_reader_take(&reader, data[i]);
        counts[packet]++;
        if (packet != TL_ITM_DATA)
            continue;
        if (ports[reader.port] == NULL)
            ports[reader.port] = g_byte_array_new();
        g_byte_array_append(ports[reader.port], reader.payload, reader.size);
    }
    choice->has_tpiu_sync |= counts[TL_ITM_TPIU_SYNC] > 0;
    bool is_sound = counts[TL_ITM_DAMAGE] <= 1 + counts[TL_ITM_DATA] / PACKETS_PER_DAMAGE;
    bool is_found = false;
    for (unsigned port = 0; port < TL_ITM_N_PORTS; port++) {
        g_autoptr(GByteArray) bytes = ports[port];
        if (is_sound && !is_found && bytes != NULL && bytes->len >= LEAST_TRACE_SIZE) {
            is_found = probe_trace(&(TlHead){ bytes->data, bytes->len, .at_start = true }) >= TL_MATCH_SURE;
            choice->port = port;
        }
    }
    return is_found;
}

static bool choose(const uint8_t *data, size_t size, int (*probe_trace)(const TlHead *), Choice *choice)
{
    for (choice->start = 0; choice->start <= TL_ITM_MOST_PAYLOAD; choice->start++)
        if (find_port(data, choice->start == 0 ? size : MIN(size, CUT_HEAD_SIZE), probe_trace, choice))
            return true;
    return false;
}

bool tl_itm_holds_trace(const TlHead *head, int (*probe_trace)(const TlHead *head))
{
    return choose(head->data, head->size, probe_trace, &(Choice){ 0 });
}

bool tl_itm_is_likely(const uint8_t *data, size_t size)
{
    TlItmReader reader = { 0 };
    size_t n_bytes = 0, n_unlike_header = 0;
    for (size_t i = 0; i < size; i++) {
        if (tl_itm_reader_take(&reader, data[i]) == TL_ITM_DATA && reader.port < 4) {
            n_bytes += 1 + reader.size;
            n_unlike_header += reader.payload[0] != reader.header;
        }
    }
    return n_unlike_header >= LEAST_TRACE_SIZE && n_bytes > size / 4 * 3;
}

/* Reading */

static bool flush(Itm *self, GError **error)
{
    size_t size = self->output_size;
    self->output_size = 0;
    return self->decoding->content->feed(self->inner, self->output, size, error);
}

/* A format that counts its records takes no word of a gap, and would miss a loss of whole words that leaves the start
 * of one record with the end of another. A stray byte makes it drop the records on both sides, and mark the gap. */
static bool mark_loss(Itm *self, TlItmPacket packet, GError **error)
{
    if (!self->has_data || self->follows_loss)
        return true;
    if (!flush(self, error))
        return false;
    tl_builder_doubt(self->decoding->builder, TL_DOUBT_OMISSION, TL_AT_BYTE(self->offset),
                     packet == TL_ITM_OVERFLOW
                         ? _("The ITM overflowed and dropped data. Raise the SWO frequency, or turn off its timestamps "
                             "and the sampling of the program counter.")
                         : _("An ITM packet is damaged, and data is missing. Check the SWO frequency and the wire."));
    self->decoding->content->mark_gap(self->inner);
    self->follows_loss = true;
    return true;
}

static bool add_payload(Itm *self, GError **error)
{
    if (self->follows_loss)
        self->output[self->output_size++] = STRAY_BYTE;
    self->follows_loss = false;
    self->has_data = true;
    memcpy(self->output + self->output_size, self->reader.payload, TL_ITM_MOST_PAYLOAD);
    self->output_size += self->reader.size;
    return self->output_size < OUTPUT_SIZE || flush(self, error);
}

static bool read_packets(Itm *self, const uint8_t *data, size_t size, GError **error)
{
    for (size_t i = 0; i < size; i++, self->offset++) {
        TlItmPacket packet = tl_itm_reader_take(&self->reader, data[i]);
        bool is_read = packet == TL_ITM_DATA ? self->reader.port != self->port || add_payload(self, error)
                                             : packet == TL_ITM_NOTHING || mark_loss(self, packet, error);
        if (!is_read)
            return false;
    }
    return flush(self, error);
}

/* The intake passes on all that it was sure of at once, but for gaps, so the head is not searched again and again. */
static bool feed(void *decoder, const uint8_t *data, size_t size, GError **error)
{
    Itm *self = decoder;
    if (self->head == NULL)
        return read_packets(self, data, size, error);
    g_byte_array_append(self->head, data, size);
    Choice choice = { 0 };
    if (!choose(self->head->data, self->head->len, self->decoding->content->probe, &choice))
        return true;
    if (choice.has_tpiu_sync)
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED, "%s", tl_itm_get_tpiu_advice());
    g_autoptr(GByteArray) head = g_steal_pointer(&self->head);
    self->port = choice.port;
    self->offset += choice.start;
    return read_packets(self, head->data + choice.start, head->len - choice.start, error);
}

static void mark_gap(void *decoder)
{
    Itm *self = decoder;
    self->reader = (TlItmReader){ 0 };
    if (self->head != NULL) {
        self->offset += self->head->len;
        g_byte_array_set_size(self->head, 0);
    } else {
        self->decoding->content->mark_gap(self->inner);
    }
}

static bool finish(void *decoder, GError **error)
{
    Itm *self = decoder;
    if (self->reader.n_missing > 0 && self->reader.port == self->port)
        tl_builder_warn(self->decoding->builder, TL_AT_BYTE(self->offset),
                        _("The last ITM packet is cut short, and is left out."));
    return self->decoding->content->finish(self->inner, error);
}

static void *create(TlDecoding *decoding)
{
    Itm *self = g_new0(Itm, 1);
    self->decoding = decoding;
    self->offset = decoding->first_offset;
    self->inner = decoding->content->create(decoding);
    self->head = g_byte_array_sized_new(1);
    return self;
}

static void destroy(void *decoder)
{
    Itm *self = decoder;
    self->decoding->content->destroy(self->inner);
    g_clear_pointer(&self->head, g_byte_array_unref);
    g_free(self);
}

const TlFormat tl_itm_format = {
    .title = "ITM",
    .create = create,
    .feed = feed,
    .finish = finish,
    .destroy = destroy,
    .mark_gap = mark_gap,
};

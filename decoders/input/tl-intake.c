#include "tl-intake.h"

#include "tl-itm-packets.h"
#include "tl-refusal.h"
#include "tl-registry.h"

#include <glib/gi18n.h>

enum {
    HEAD_LIMIT = 4 << 20,
    HEAD_OVERLAP = 64 << 10, /* kept when a head without a match is dropped, for a signature across the cut */
    PROBE_GROWTH = 4,        /* probe again after this part of the head, so that tiny pieces cost linear time */
    LIVE_PROBE_GROWTH = 256, /* the same, where someone waits for the next bytes */
    MAX_WRAPPER_DEPTH = 3,
    TELLING_SIZE = 256, /* of a live stream, to tell what it is not */
};

struct TlIntake {
    TlDecoding *decoding;
    GByteArray *head;
    size_t next_probe_size;
    uint64_t n_dropped;
    GError *refusal;     /* once no format has claimed the start: what to say unless one claims a later part */
    GError *gap_failure; /* from marking a gap for a wrapper, which learns of it with its next call */
    GArray *early_gaps;  /* uint64_t offsets at which the link was down before the format was known */

    const TlFormat *format;
    void *decoder;
    GFile *copy_file; /* for a format that has to seek */
    GFileIOStream *copy;
};

TlIntake *tl_intake_new(TlDecoding *decoding)
{
    TlIntake *self = g_new0(TlIntake, 1);
    self->decoding = decoding;
    self->head = g_byte_array_sized_new(1);
    self->early_gaps = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    return self;
}

void tl_intake_free(TlIntake *self)
{
    if (self->decoder != NULL)
        self->format->destroy(self->decoder);
    if (self->copy_file != NULL)
        g_file_delete(self->copy_file, NULL, NULL);
    g_clear_object(&self->copy);
    g_clear_object(&self->copy_file);
    g_clear_error(&self->refusal);
    g_clear_error(&self->gap_failure);
    g_byte_array_unref(self->head);
    g_array_unref(self->early_gaps);
    g_free(self);
}

static void show_bytes(const TlDecoding *decoding, const uint8_t *data, size_t size)
{
    if (decoding->tap != NULL)
        decoding->tap->take_bytes(data, size, decoding->tap->user_data);
    if (decoding->lead != NULL && decoding->lead->len < HEAD_LIMIT && tl_builder_get_n_events(decoding->builder) == 0)
        g_byte_array_append(decoding->lead, data, size);
}

static bool pass_on(TlIntake *self, const uint8_t *data, size_t size, GError **error)
{
    if (self->format->name != NULL)
        show_bytes(self->decoding, data, size);
    if (self->decoder != NULL)
        return self->format->feed(self->decoder, data, size, error);
    GOutputStream *copy = g_io_stream_get_output_stream(G_IO_STREAM(self->copy));
    return g_output_stream_write_all(copy, data, size, NULL, NULL, error);
}

static void pass_on_gap(TlIntake *self)
{
    const TlTap *tap = self->decoding->tap;
    if (tap != NULL && self->format->name != NULL)
        tap->take_gap(tap->user_data);
    if (self->decoder != NULL && self->format->mark_gap != NULL)
        self->format->mark_gap(self->decoder);
}

static bool pass_on_head(TlIntake *self, const GByteArray *head, GError **error)
{
    size_t start = 0;
    for (guint i = 0; i < self->early_gaps->len; i++) {
        uint64_t offset = g_array_index(self->early_gaps, uint64_t, i);
        if (offset <= self->n_dropped + start)
            continue;
        size_t end = offset - self->n_dropped;
        if (!pass_on(self, head->data + start, end - start, error))
            return false;
        pass_on_gap(self);
        start = end;
    }
    return pass_on(self, head->data + start, head->len - start, error);
}

/* A further intake, in the shape of a format. */

static void *create_content(TlDecoding *decoding)
{
    return tl_intake_new(decoding);
}

static bool pass_gap_failure(TlIntake *self, GError **error)
{
    if (self->gap_failure == NULL)
        return true;
    g_propagate_error(error, g_error_copy(self->gap_failure));
    return false;
}

static void mark_content_gap(void *intake)
{
    TlIntake *self = intake;
    if (self->gap_failure == NULL)
        tl_intake_mark_gap(self, &self->gap_failure);
}

static bool feed_content(void *intake, const uint8_t *data, size_t size, GError **error)
{
    return pass_gap_failure(intake, error) && tl_intake_feed(intake, data, size, error);
}

static bool finish_content(void *intake, GError **error)
{
    return pass_gap_failure(intake, error) && tl_intake_finish(intake, error);
}

static void destroy_content(void *intake)
{
    tl_intake_free(intake);
}

static const TlFormat content_format = {
    .probe = tl_registry_probe_trace,
    .create = create_content,
    .feed = feed_content,
    .finish = finish_content,
    .destroy = destroy_content,
    .mark_gap = mark_content_gap,
};

static bool begin_format(TlIntake *self, const TlFormat *format, GError **error)
{
    TlDecoding *decoding = self->decoding;
    if (format->name != NULL)
        tl_builder_set_format(decoding->builder, format->name);
    else if (++decoding->wrapper_depth > MAX_WRAPPER_DEPTH)
        return tl_refuse(error, TL_DECODE_ERROR_LIMIT, _("The file is packed more than three times. Unpack it first."));

    decoding->content = &content_format;
    decoding->first_offset = self->n_dropped;
    bool may_be_cut = format->live != NULL || (format->name == NULL && !decoding->is_live);
    decoding->seams = may_be_cut ? decoding->seams : NULL;
    self->format = format;
    if (format->create != NULL)
        self->decoder = format->create(decoding);
    else if ((self->copy_file = g_file_new_tmp("tracelane-XXXXXX", &self->copy, error)) == NULL)
        return false;

    g_autoptr(GByteArray) head = self->head;
    self->head = g_byte_array_new();
    return pass_on_head(self, head, error);
}

/* Such advice outweighs a format that is only possible. A live stream has no end at which to give it. */
static const char *find_early_advice(const TlIntake *self, const TlHead *head)
{
    if (self->decoding->is_live && head->at_start && head->size >= TELLING_SIZE &&
        tl_itm_is_in_tpiu_frames(head->data, head->size) && tl_registry_match_fragment(head->data, head->size) == NULL)
        return tl_itm_get_tpiu_advice();
    bool is_chosen = tl_options_get(self->decoding->options, "input-format") != NULL;
    return !is_chosen && (head->at_end || head->size >= HEAD_LIMIT) ? tl_refusal_find_by_signature(head) : NULL;
}

static bool probe(TlIntake *self, bool at_end, GError **error)
{
    TlHead head = { self->head->data, self->head->len, self->n_dropped == 0, at_end };
    TlMatch match = tl_registry_match_head(&head, self->decoding->options);
    bool is_full = head.size >= HEAD_LIMIT;
    const char *advice = match.score < TL_MATCH_SURE ? find_early_advice(self, &head) : NULL;
    if (advice != NULL)
        return tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED, "%s", advice);
    if (match.score >= TL_MATCH_SURE || (match.format != NULL && (at_end || is_full)))
        return begin_format(self, match.format, error);

    if ((is_full || at_end) && self->refusal == NULL)
        self->refusal = tl_refusal_new(&head, self->decoding->path);
    if (is_full) {
        self->n_dropped += head.size - HEAD_OVERLAP;
        g_byte_array_remove_range(self->head, 0, head.size - HEAD_OVERLAP);
    }
    size_t growth = self->head->len / (self->decoding->is_live ? LIVE_PROBE_GROWTH : PROBE_GROWTH);
    self->next_probe_size = MIN(self->head->len + growth, HEAD_LIMIT);
    return true;
}

bool tl_intake_feed(TlIntake *self, const uint8_t *data, size_t size, GError **error)
{
    while (self->format == NULL && size > 0) {
        size_t taken = MIN(size, HEAD_LIMIT - self->head->len);
        g_byte_array_append(self->head, data, taken);
        data += taken;
        size -= taken;
        if (self->head->len >= self->next_probe_size && !probe(self, false, error))
            return false;
    }
    return size == 0 || pass_on(self, data, size, error);
}

bool tl_intake_mark_gap(TlIntake *self, GError **error)
{
    if (self->format == NULL && !probe(self, false, error))
        return false;
    if (self->format != NULL)
        pass_on_gap(self);
    else
        g_array_append_vals(self->early_gaps, &(uint64_t){ self->n_dropped + self->head->len }, 1);
    return true;
}

bool tl_intake_end_file(TlIntake *self, GError **error)
{
    if (self->format == NULL && !probe(self, false, error))
        return false;
    return self->format == NULL || self->format->end_file == NULL || self->format->end_file(self->decoder, error);
}

const TlFormat *tl_intake_get_format(const TlIntake *self)
{
    return self->format;
}

static bool refuse_unknown(const TlIntake *self, GError **error)
{
    if (self->head->len == 0)
        return tl_refuse(error, TL_DECODE_ERROR_UNRECOGNIZED,
                         _("The file is empty: it has no header and no events. Record or copy it again."));
    g_propagate_error(error, g_error_copy(self->refusal));
    return false;
}

bool tl_intake_finish(TlIntake *self, GError **error)
{
    if (self->format == NULL && self->head->len > 0 && !probe(self, true, error))
        return false;
    if (self->format == NULL)
        return refuse_unknown(self, error);
    if (self->decoder != NULL)
        return self->format->finish(self->decoder, error);
    return g_io_stream_close(G_IO_STREAM(self->copy), NULL, error) &&
           self->format->open(self->decoding, g_file_peek_path(self->copy_file), error);
}

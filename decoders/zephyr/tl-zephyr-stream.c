#include "tl-zephyr-stream.h"

#include "tl-file-range.h"
#include "tl-zephyr-framer.h"
#include "tl-zephyr-interpreter.h"
#include "tl-zephyr-metadata.h"
#include "tl-zephyr-packets.h"

#include <glib/gi18n.h>

enum {
    HEAD_SIZE = 256 << 10,
};

typedef struct {
    TlDecoding *decoding;
    TlZephyrMetadata *metadata;
    TlZephyrInterpreter *interpreter;
    TlZephyrLookahead *lookahead;
    TlZephyrFramer *framer;
} Stream;

int tl_zephyr_stream_probe(const TlHead *head)
{
    if (head->at_start && head->size >= 4 && tl_zephyr_read_word(head->data) == TL_ZEPHYR_PACKET_MAGIC)
        return TL_MATCH_NONE;
    if (tl_zephyr_find_header(head->data, head->size, NULL))
        return TL_MATCH_SURE;
    /* A stream that is very short, or that says nothing of threads. */
    TlZephyrView view = { head->data, head->size, true, .catalog = tl_zephyr_catalog_get_default() };
    for (size_t i = 0; i < TL_ZEPHYR_N_HEADERS && head->at_start && head->at_end; i++) {
        view.header = tl_zephyr_headers[i];
        if (tl_zephyr_starts_chain(&view, 0, TL_ZEPHYR_AT_EDGE) == TL_ZEPHYR_YES)
            return TL_MATCH_WEAK;
    }
    return TL_MATCH_NONE;
}

/* Firmware whose events have been changed comes with metadata to match, and then no release's sizes make a chain. */
static const TlZephyrCatalog *choose_catalog(const TlZephyrMetadata *metadata, const char *path)
{
    if (metadata == NULL)
        return tl_zephyr_catalog_get_default();
    g_autoptr(GBytes) head = tl_file_read_range(path, 0, HEAD_SIZE);
    TlZephyrView view = { g_bytes_get_data(head, NULL), g_bytes_get_size(head), true, metadata->header };
    const TlZephyrCatalog *catalogs[] = { &metadata->merged, &metadata->declared };
    size_t reach[] = { 0, 0 };
    for (size_t i = 0; i < G_N_ELEMENTS(catalogs); i++) {
        view.catalog = catalogs[i];
        for (TlZephyrFrame frame; tl_zephyr_read_frame(&view, reach[i], &frame) == TL_ZEPHYR_YES;)
            reach[i] += frame.size;
    }
    return catalogs[reach[1] / 2 > reach[0] && metadata->declared.types[0] == NULL];
}

void *tl_zephyr_stream_new_for_file(TlDecoding *decoding, const char *path)
{
    Stream *self = g_new0(Stream, 1);
    g_autofree char *folder = path != NULL && !g_str_equal(path, "-") ? g_path_get_dirname(path) : NULL;
    self->decoding = decoding;
    self->metadata = folder != NULL ? tl_zephyr_metadata_read(folder) : NULL;
    if (self->metadata != NULL && self->metadata->form != TL_ZEPHYR_BARE)
        g_clear_pointer(&self->metadata, tl_zephyr_metadata_free);
    if (folder != NULL)
        tl_inputs_add_members(decoding->inputs, folder, TL_ZEPHYR_METADATA);
    self->interpreter = tl_zephyr_interpreter_new(decoding, 1);
    self->lookahead = tl_zephyr_lookahead_new(decoding->builder, tl_zephyr_interpreter_apply, self->interpreter);
    self->framer = tl_zephyr_framer_new(decoding, choose_catalog(self->metadata, path),
                                        self->metadata != NULL ? &self->metadata->header : NULL, self->lookahead);
    return self;
}

void *tl_zephyr_stream_new(TlDecoding *decoding)
{
    return tl_zephyr_stream_new_for_file(decoding, decoding->path);
}

void tl_zephyr_stream_free(void *decoder)
{
    Stream *self = decoder;
    tl_zephyr_framer_free(self->framer);
    tl_zephyr_lookahead_free(self->lookahead);
    tl_zephyr_interpreter_free(self->interpreter);
    g_clear_pointer(&self->metadata, tl_zephyr_metadata_free);
    g_free(self);
}

bool tl_zephyr_stream_feed(void *decoder, const uint8_t *data, size_t size, GError **error G_GNUC_UNUSED)
{
    tl_zephyr_framer_feed(((Stream *)decoder)->framer, data, size);
    return true;
}

void tl_zephyr_stream_mark_gap(void *decoder)
{
    tl_zephyr_framer_mark_gap(((Stream *)decoder)->framer);
}

bool tl_zephyr_stream_finish(void *decoder, GError **error)
{
    Stream *self = decoder;
    uint64_t offset;
    TlZephyrGap gap = tl_zephyr_framer_finish(self->framer, &offset);
    tl_zephyr_interpreter_end_core(self->interpreter, (TlZephyrRecord){ .offset = offset, .gap = gap });
    tl_zephyr_interpreter_finish(self->interpreter);
    return tl_builder_get_n_events(self->decoding->builder) > 0 ||
           tl_refuse(error, TL_DECODE_ERROR_DAMAGED,
                     _("No events of Zephyr’s CTF stream were found. Check that this is the tracing backend’s output, "
                       "and the baud rate; or record for longer."));
}

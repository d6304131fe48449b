#include "tl-load.h"

#include "tl-cached-load.h"
#include "tl-feed.h"
#include "tl-file-range.h"
#include "tl-gaps.h"
#include "tl-parts.h"
#include "tl-registry.h"
#include "tl-source.h"
#include "tl-symbols.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

enum {
    HEAD_SIZE = 256 << 10,
    PROGRESS_PERIOD_US = 40000,
    US_PER_ENTITY = 5, /* each snapshot is copied and laid out anew, so one with very many entities comes less often */
};

/* Nearly every trace is in order within the first bounds. The last hold all records, and suit any input. */
static const TlSorterBounds order_attempts[] = {
    { .slack_ns = 20000000, .max_held = 1 << 18, .trusts_order = true },
    { .slack_ns = 20000000, .max_held = 1 << 18 },
    { .slack_ns = 2000000000, .max_held = 1 << 21 },
    { .slack_ns = INT64_MAX, .max_held = SIZE_MAX },
};

/* What lasts while archives are entered. */
typedef struct {
    TlInputs *inputs;
    GPtrArray *members;
    TlCachedLoad *cached; /* or NULL */
    bool is_recalled;
} Outset;

typedef struct {
    TlLoad *load;
    Outset *outset;
    TlSource *source;
    TlParts *parts;
    const char *path; /* of the first part */
    TlSymbols *symbols;
    bool can_read_again, is_capture;
    double fraction;
    int64_t next_progress_us, published_us;
    uint64_t n_published_events;
} Input;

static void report_progress(TlDecoding *decoding, double fraction)
{
    Input *input = decoding->progress_data;
    TlLoad *load = input->load;
    if (fraction >= 0)
        input->fraction = MIN(fraction, 1);
    int64_t now_us = g_get_monotonic_time();
    if (load->progress == NULL || now_us < input->next_progress_us)
        return;

    input->next_progress_us = now_us + PROGRESS_PERIOD_US;
    uint64_t n_events = tl_builder_get_n_events(decoding->builder);
    bool has_news =
        load->wants_snapshots && n_events > 0 && n_events != input->n_published_events &&
        now_us - input->published_us >= (int64_t)tl_builder_get_n_entities(decoding->builder) * US_PER_ENTITY;
    if (has_news) {
        input->n_published_events = n_events;
        input->published_us = now_us;
    }
    g_autoptr(TlSnapshot) snapshot = has_news ? tl_builder_snapshot(decoding->builder) : NULL;
    load->progress(snapshot, input->fraction, load->progress_data);
}

/* The format that will open the path by itself, or NULL if the input is a stream. */
static const TlFormat *find_opener(const Input *input)
{
    const TlOptions *options = input->source->options;
    if (!input->can_read_again || input->parts->files->len > 1)
        return NULL;
    if (g_file_test(input->path, G_FILE_TEST_IS_DIR))
        return tl_registry_match_path(input->path, options).format;

    g_autoptr(GBytes) head = tl_file_read_range(input->path, 0, HEAD_SIZE);
    size_t size;
    const uint8_t *data = g_bytes_get_data(head, &size);
    TlMatch match = tl_registry_match_head(&(TlHead){ data, size, true, size < HEAD_SIZE }, options);
    if (match.score < TL_MATCH_SURE) {
        TlMatch by_path = tl_registry_match_path(input->path, options);
        if (by_path.score >= match.score)
            match = by_path;
    }
    return match.format != NULL && match.format->open != NULL ? match.format : NULL;
}

static bool decode(const Input *input, TlDecoding *decoding, GError **error)
{
    if (input->can_read_again && tl_symbols_is_elf(input->path))
        return tl_refuse(error, TL_DECODE_ERROR_UNRECOGNIZED,
                         _("This is an ELF program, not a trace. To take names from it, open its trace with --elf "
                           "FILE, or drop it on the window while the trace is open."));
    const TlFormat *opener = find_opener(input);
    if (opener != NULL) {
        tl_builder_set_format(decoding->builder, opener->name);
        return opener->open(decoding, input->path, error);
    }
    if (input->can_read_again && g_file_test(input->path, G_FILE_TEST_IS_DIR))
        return tl_refuse(error, TL_DECODE_ERROR_UNRECOGNIZED,
                         _("This folder is not a trace: it holds no OTF2 anchor file and no EZTrace logs. If the trace "
                           "is a file inside it, open that file."));
    return tl_feed_parts(decoding, input->parts, error);
}

static void describe_parts(const TlParts *parts, TlBuilder *builder)
{
    if (parts->files->len == 1)
        return;
    g_autofree char *first = g_filename_display_basename(tl_parts_get(parts, 0)->path);
    g_autofree char *last = g_filename_display_basename(tl_parts_get(parts, parts->files->len - 1)->path);
    /* Translators: the number of files that were joined, and the names of the first and the last. */
    g_autofree char *value = g_strdup_printf(_("%u, from “%s” to “%s”"), parts->files->len, first, last);
    tl_builder_set_property(builder, "files", _("Files"), value);
}

static TlSnapshot *attempt(Input *input, TlSorterBounds *order, GError **error)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlDecoding decoding = {
        .builder = builder,
        .options = input->source->options,
        .cancellable = input->load->cancellable,
        .symbols = input->symbols,
        .path = input->path,
        .inputs = input->outset->inputs,
        .order = *order,
        .is_capture = input->is_capture,
        .progress = report_progress,
        .progress_data = input,
    };
    tl_builder_plot_fields(builder, tl_options_get(decoding.options, "plot"));
    tl_builder_set_capture_id(builder, input->parts->capture_id);
    tl_source_prepare(input->source, &decoding);
    g_autoptr(GError) failure = NULL;
    bool is_decoded = decode(input, &decoding, &failure);
    if (is_decoded && decoding.is_archive) {
        tl_source_enter(input->source, &decoding, input->outset->members, error);
        input->load->needed_option = input->source->needed_option;
        return NULL;
    }
    if (is_decoded && tl_decoding_keep_going(&decoding, 1, &failure) && tl_builder_get_n_events(builder) == 0)
        tl_refuse(&failure, TL_DECODE_ERROR_DAMAGED, _("The trace has no events. Record for longer."));
    *order = decoding.order;
    if (!input->can_read_again && decoding.is_capture && !decoding.begins_at_seam)
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("This capture has gaps, and a pipe cannot be read again to place them. Name its file."));
    input->is_capture = decoding.is_capture;
    input->load->needed_option = decoding.needed_option;

    bool has_part = tl_builder_get_n_events(builder) > 0;
    if (has_part && g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        tl_builder_doubt(builder, TL_DOUBT_OMISSION, TL_NOWHERE,
                         _("Loading was cancelled; this is only the first part of the trace."));
    } else if (has_part && (g_error_matches(failure, TL_DECODE_ERROR, TL_DECODE_ERROR_LIMIT) ||
                            g_error_matches(failure, TL_DECODE_ERROR, TL_DECODE_ERROR_NO_ROOM))) {
        if (failure->code == TL_DECODE_ERROR_NO_ROOM)
            tl_inputs_note_mishap();
        g_autofree char *message = g_strdup_printf(_("This is only the first part of the trace. %s"), failure->message);
        tl_feed_doubt_end(builder, TL_NOWHERE, message);
    } else if (failure != NULL) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    for (guint i = 0; i < input->source->doubts->len; i++)
        tl_feed_doubt_end(builder, TL_NOWHERE, input->source->doubts->pdata[i]);
    describe_parts(input->parts, builder);
    tl_symbols_add_notes(input->symbols, builder);
    tl_builder_finish(builder);
    return tl_builder_snapshot(builder);
}

static TlSnapshot *attempt_until_ordered(Input *input, GError **error)
{
    const size_t last = G_N_ELEMENTS(order_attempts) - 1;
    for (size_t i = input->can_read_again ? 0 : last;;) {
        g_autoptr(GError) failure = NULL;
        TlSorterBounds order = order_attempts[i];
        TlSnapshot *snapshot = attempt(input, &order, &failure);
        if (i == last || !g_error_matches(failure, TL_DECODE_ERROR, TL_DECODE_ERROR_DISORDER)) {
            if (failure != NULL)
                g_propagate_error(error, g_steal_pointer(&failure));
            return snapshot;
        }
        for (i++; i < last && order.lateness_ns > (uint64_t)order_attempts[i].slack_ns;)
            i++;
    }
}

/* A capture that was copied without its list of gaps shows only by a mark, later on, that it is one. */
static TlSnapshot *attempt_until_understood(Input *input, GError **error)
{
    g_autoptr(GArray) gaps = tl_gaps_read(input->path);
    bool was_known = input->is_capture = gaps != NULL || input->parts->has_preambles;
    g_autoptr(TlSnapshot) snapshot = attempt_until_ordered(input, error);
    if (snapshot == NULL || input->is_capture == was_known || !input->can_read_again ||
        g_cancellable_is_cancelled(input->load->cancellable))
        return g_steal_pointer(&snapshot);
    g_clear_pointer(&snapshot, tl_snapshot_unref);
    return attempt_until_ordered(input, error);
}

static bool open_symbols(Input *input, GError **error)
{
    const char *path = tl_options_get(input->load->options, "elf");
    g_autoptr(GError) failure = NULL;
    if (path == NULL || (input->symbols = tl_symbols_open(path, &failure)) != NULL)
        return true;
    input->load->needed_option = failure->code == TL_DECODE_ERROR_NEEDS_OPTION ? "elf" : NULL;
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static void note_inputs(TlInputs *inputs, const TlLoad *load, const TlParts *parts)
{
    tl_inputs_add(inputs, TL_INPUT_TRACE, load->path);
    tl_inputs_add(inputs, TL_INPUT_PROGRAM, tl_options_get(load->options, "elf"));
    for (guint i = 0; i < parts->files->len; i++) {
        const char *path = tl_parts_get(parts, i)->path;
        tl_inputs_add(inputs, TL_INPUT_TRACE, path);
        for (const char *const *suffix = tl_parts_get_side_suffixes(); *suffix != NULL; suffix++) {
            g_autofree char *side_path = g_strconcat(path, *suffix, NULL);
            tl_inputs_add(inputs, TL_INPUT_TRACE, side_path);
        }
    }
}

static TlSnapshot *recall(const Input *input)
{
    Outset *outset = input->outset;
    if (!input->can_read_again || input->source->is_at_member || input->load->caching == TL_CACHING_NONE)
        return NULL;
    const TlFormat *opener = find_opener(input);
    if (opener != NULL || !g_file_test(input->path, G_FILE_TEST_IS_DIR))
        outset->cached = tl_cached_load_new(input->load, outset->inputs, input->parts, opener);
    TlSnapshot *snapshot = outset->cached != NULL ? tl_cached_load_recall(outset->cached) : NULL;
    outset->is_recalled = snapshot != NULL;
    return snapshot;
}

/* Returns NULL without an error if the source was an archive, and has moved on. */
static TlSnapshot *read_source(TlLoad *self, Outset *outset, TlSource *source, GError **error)
{
    g_autoptr(TlParts) parts = tl_parts_find(source->path, source->options);
    note_inputs(outset->inputs, self, parts);
    Input input = { self, outset, source, parts, tl_parts_get(parts, 0)->path, .fraction = -1 };
    input.can_read_again =
        !g_str_equal(input.path, "-") && g_file_test(input.path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR);
    if (input.can_read_again && access(input.path, R_OK) < 0) {
        tl_feed_fail_with_errno(errno, error);
        return NULL;
    }
    TlSnapshot *snapshot = recall(&input);
    if (snapshot == NULL && open_symbols(&input, error))
        snapshot = attempt_until_understood(&input, error);
    g_clear_pointer(&input.symbols, tl_symbols_free);
    return snapshot;
}

static TlSnapshot *read_sources(TlLoad *self, Outset *outset, GError **error)
{
    g_autoptr(TlSource) source = tl_source_new(self->path, self->options, self->cancellable);
    g_autoptr(GError) failure = NULL;
    TlSnapshot *snapshot = NULL;
    while (snapshot == NULL && failure == NULL)
        snapshot = read_source(self, outset, source, &failure);
    if (failure == NULL)
        return snapshot;
    tl_source_explain(source, &failure);
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

/* What was unpacked is gone before the trace is kept, so the cache does not look for it again. */
TlSnapshot *tl_load_run(TlLoad *self, GError **error)
{
    g_autoptr(TlInputs) inputs =
        self->inputs != NULL || self->caching != TL_CACHING_NONE ? tl_inputs_new_within(self->inputs) : NULL;
    g_autoptr(GPtrArray) members =
        self->members != NULL ? g_ptr_array_ref(self->members) : g_ptr_array_new_with_free_func(g_free);
    Outset outset = { inputs, members };
    TlSnapshot *snapshot = read_sources(self, &outset, error);
    if (snapshot != NULL && outset.cached != NULL && !outset.is_recalled)
        tl_cached_load_keep(outset.cached, snapshot, members);
    g_clear_pointer(&outset.cached, tl_cached_load_free);
    return snapshot;
}

void tl_load_wait_for_cache(void)
{
    tl_cached_load_wait_for_all();
}

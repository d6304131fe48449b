#include "tl-test.h"

#include "tl-intake.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void tl_test_assert_contains(const char *text, const char *part, const char *file, int line)
{
    if (text == NULL || strstr(text, part) == NULL) {
        print_error("“%s” is not in “%s”\n", part, text != NULL ? text : "(null)");
        _fail(file, line);
    }
}

char *tl_test_dup_fixture_path(const char *name)
{
    return g_build_filename(TL_FIXTURE_DIR, name, NULL);
}

GBytes *tl_test_read_fixture(const char *name)
{
    g_autofree char *path = tl_test_dup_fixture_path(name);
    char *data = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &data, &size, NULL))
        fail_msg("cannot read %s", path);
    return g_bytes_new_take(data, size);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

void tl_test_remove_tree(const char *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* The fuzzer starts from the inputs that the tests make. */
static void keep_as_seed(const void *data, size_t size)
{
    const char *folder = g_getenv("TL_TEST_SEEDS");
    if (folder == NULL || size == 0)
        return;
    g_autofree char *name = g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, size);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

TlSnapshot *tl_test_decode(const void *data, size_t size, size_t piece_size, const TlOptions *options, GError **error)
{
    keep_as_seed(data, size);
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlDecoding decoding = { .builder = builder, .options = options, .order = { INT64_MAX, SIZE_MAX, 0 } };
    g_autoptr(TlIntake) intake = tl_intake_new(&decoding);
    for (size_t offset = 0; offset < size; offset += piece_size) {
        /* A copy, so that the sanitizer sees a decoder that reads past a piece or keeps a pointer to it. */
        piece_size = MIN(piece_size, size - offset);
        g_autofree uint8_t *piece = g_memdup2((const uint8_t *)data + offset, piece_size);
        if (!tl_intake_feed(intake, piece, piece_size, error))
            return NULL;
    }
    if (!tl_intake_finish(intake, error) || !tl_decoding_keep_going(&decoding, 1, error))
        return NULL;
    tl_builder_finish(builder);
    return tl_builder_snapshot(builder);
}

void tl_test_cut(const void *data, size_t size, size_t piece_size, TlSeamRequest *request)
{
    g_autoptr(TlBuilder) builder = tl_builder_new();
    TlDecoding decoding = { builder, .order = { INT64_MAX, SIZE_MAX }, .is_capture = true, .is_live = true, request };
    g_autoptr(TlIntake) intake = tl_intake_new(&decoding);
    for (size_t offset = 0; offset < size; offset += piece_size)
        if (!tl_intake_feed(intake, (const uint8_t *)data + offset, MIN(piece_size, size - offset), NULL))
            return;
}

TlSnapshot *tl_test_decode_whole(const void *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    TlSnapshot *snapshot = tl_test_decode(data, size, size, NULL, &error);
    if (snapshot == NULL)
        fail_msg("refused: %s", error->message);
    return snapshot;
}

static void append_step(GString *out, const TlSnapshot *snapshot, const TlEntity *entity, const TlInterval *interval)
{
    static const char *const phases[] = { "none", "entered", "continued", "paused", "unfinished" };
    g_string_append_printf(out, "%s%" PRId64 " ", out->len > 0 ? ", " : "",
                           MAX(interval->start_ns, snapshot->range.start_ns));
    if (entity->series.kind == TL_SERIES_NUMBERS && interval->state != TL_STATE_NONE)
        tl_snapshot_describe_value(entity, interval->value, out);
    else if (entity->kind == TL_ENTITY_REGION_LANE || entity->kind == TL_ENTITY_MACHINE ||
             entity->kind == TL_ENTITY_HOLDER_LANE || interval->state == 0)
        g_string_append(out, phases[interval->state]);
    else
        g_string_append(out, tl_state_get_key(interval->state));
    if (entity->series.kind == TL_SERIES_LABELS && interval->value != TL_NO_ENTITY)
        g_string_append_printf(out, " %s", snapshot->entities[interval->value].recorded_name);
}

char *tl_test_dup_steps(const TlSnapshot *snapshot, TlEntityId id)
{
    GString *out = g_string_new(NULL);
    TlSeriesCursor cursor;
    tl_series_cursor_init_before(&cursor, &snapshot->entities[id].series, snapshot->range.start_ns);
    do {
        if (out->len > 0 || cursor.interval.state != TL_STATE_NONE)
            append_step(out, snapshot, &snapshot->entities[id], &cursor.interval);
    } while (tl_series_cursor_next(&cursor));
    return g_string_free(out, FALSE);
}

static void dump_spans(GString *out, const char *what, const TlSpans *spans)
{
    for (size_t i = 0; i < tl_spans_get_length(spans); i++) {
        const TlSpan *span = tl_spans_get(spans, i);
        g_string_append_printf(out, "%s %" PRId64 " %" PRId64 " %u %u %" PRId64 " %" PRId64 " %d\n", what,
                               span->start_ns, span->end_ns, span->from, span->to, span->value, span->detail,
                               span->reversed);
    }
}

static int compare_warnings(const void *a, const void *b)
{
    return strcmp(((const TlWarning *)a)->message, ((const TlWarning *)b)->message);
}

/* Their order depends on how long the sorter holds events. */
static void dump_warnings(GString *out, const TlSnapshot *snapshot)
{
    g_autoptr(GArray) warnings = g_array_new(FALSE, FALSE, sizeof(TlWarning));
    g_array_sort(g_array_append_vals(warnings, snapshot->warnings, snapshot->n_warnings), compare_warnings);
    for (guint i = 0; i < warnings->len; i++) {
        const TlWarning *warning = &g_array_index(warnings, TlWarning, i);
        g_autofree char *whereabouts = tl_warning_dup_whereabouts(warning);
        g_string_append_printf(out, "warning: %s %s\n", warning->message, whereabouts);
    }
}

char *tl_test_dump(const TlSnapshot *snapshot)
{
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "%s %s %x\n", snapshot->format, snapshot->system, snapshot->facts);
    for (size_t i = 0; i < snapshot->n_properties; i++)
        g_string_append_printf(out, "%s: %s\n", snapshot->properties[i].key, snapshot->properties[i].value);
    dump_warnings(out, snapshot);
    for (TlEntityId id = 1; id < snapshot->n_entities; id++) {
        const TlEntity *entity = &snapshot->entities[id];
        g_autofree char *steps = tl_test_dup_steps(snapshot, id);
        g_string_append_printf(out, "entity %u %d %x %u %u %d “%s” %s: %s\n", id, entity->kind, entity->flags,
                               entity->parent, entity->number, entity->priority, entity->name, entity->id, steps);
        dump_spans(out, "span", &entity->spans);
    }
    dump_spans(out, "link", &snapshot->flows);
    dump_spans(out, "loss", &snapshot->losses);

    TlEventReader reader;
    tl_event_reader_init(&reader, &snapshot->events, 0);
    for (const TlEvent *event; (event = tl_event_reader_next(&reader)) != NULL;) {
        g_string_append_printf(out, "event %" PRId64 " %s %u %u %u %" PRId64 " %" PRId64 " %s ", event->time_ns,
                               tl_event_kind_get_key(event->kind), event->cpu, event->task, event->object, event->value,
                               event->detail, tl_snapshot_get_event_type(snapshot, event)->name);
        tl_snapshot_describe_event(snapshot, event, out);
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}

char *tl_test_dup_difference(const char *actual, const char *expected)
{
    size_t same = 0;
    while (expected[same] != '\0' && expected[same] == actual[same])
        same++;
    size_t context = same - MIN(same, 100);
    return expected[same] != actual[same]
               ? g_strdup_printf("\n%.300s\nin place of\n%.300s", actual + context, expected + context)
               : NULL;
}

static char *dump_decoded(const void *data, size_t size, size_t piece_size, const TlOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(TlSnapshot) snapshot = tl_test_decode(data, size, piece_size, options, &error);
    return snapshot != NULL ? tl_test_dump(snapshot) : g_strdup(error->message);
}

void tl_test_assert_pieces_agree(const void *data, size_t size, const TlOptions *options)
{
    static const size_t piece_sizes[] = { 1, 2, 3, 7, 16, 61, 509, 4096 };
    g_autofree char *whole = dump_decoded(data, size, size, options);
    for (size_t i = 0; i < G_N_ELEMENTS(piece_sizes); i++) {
        g_autofree char *pieces = dump_decoded(data, size, piece_sizes[i], options);
        g_autofree char *difference = tl_test_dup_difference(pieces, whole);
        if (difference != NULL)
            fail_msg("pieces of %zu give %s", piece_sizes[i], difference);
    }
}

TlEntityId tl_test_find(const TlSnapshot *snapshot, TlEntityKind kind, const char *name)
{
    for (TlEntityId id = 1; id < snapshot->n_entities; id++)
        if (snapshot->entities[id].kind == kind && strcmp(snapshot->entities[id].recorded_name, name) == 0)
            return id;
    fail_msg("there is no entity “%s” of kind %d", name, kind);
    return TL_NO_ENTITY;
}

const TlWarning *tl_test_find_warning(const TlSnapshot *snapshot, const char *part)
{
    for (size_t i = 0; i < snapshot->n_warnings; i++)
        if (strstr(snapshot->warnings[i].message, part) != NULL)
            return &snapshot->warnings[i];
    return NULL;
}

#include "tl-capture-save.h"

#include "tl-capture-file.h"
#include "tl-file-range.h"
#include "tl-gaps.h"
#include "tl-inputs.h"
#include "tl-moments.h"
#include "tl-parts.h"
#include "tl-sink.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

enum {
    PIECE_SIZE = 1 << 20,
};

typedef struct {
    TlSink *sink;
    uint64_t size;
    TlPartLabel label;
    GArray *gaps, *silences; /* at their offsets in the copy */
    bool has_gaps_file;
} Copy;

static bool fail_to_read(const char *path, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_IO, _("“%s” could not be read to its end."), name);
    return false;
}

static void put(Copy *self, GBytes *bytes)
{
    g_string_append_len(tl_sink_get_buffer(self->sink), g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    self->size += g_bytes_get_size(bytes);
}

/* The part's bytes after its preamble are about to be appended. */
static void take_gaps(Copy *self, const TlPart *part, uint64_t end)
{
    guint n_earlier_silences = self->silences->len;
    g_autoptr(GArray) gaps = tl_gaps_read_with_silences(part->path, self->silences);
    self->has_gaps_file |= gaps != NULL;
    for (guint i = 0; gaps != NULL && i < gaps->len && g_array_index(gaps, uint64_t, i) <= end; i++) {
        uint64_t offset = self->size + MAX(g_array_index(gaps, uint64_t, i), part->preamble_size) - part->preamble_size;
        g_array_append_val(self->gaps, offset);
    }
    for (guint i = n_earlier_silences; i < self->silences->len; i++) {
        TlSilence *silence = &g_array_index(self->silences, TlSilence, i);
        silence->offset = self->size + CLAMP(silence->offset, part->preamble_size, end) - part->preamble_size;
    }
}

/* A failure to write is left for the sink to report. */
static bool copy_part(Copy *self, const TlParts *parts, const TlPart *part, GError **error)
{
    GStatBuf status;
    if (g_stat(part->path, &status) < 0)
        return fail_to_read(part->path, error);
    if (part->follows_missing && self->size > 0)
        g_array_append_val(self->gaps, self->size);
    if (part->follows_missing) {
        g_autoptr(GBytes) preamble = tl_file_read_range(part->path, 0, part->preamble_size);
        /* With the original's label, the copy would be joined with the original's files. */
        g_autoptr(GBytes) relabelled =
            parts->capture_id != 0 ? tl_part_label_dup_preamble(&self->label, preamble) : NULL;
        put(self, relabelled != NULL ? relabelled : preamble);
    }
    uint64_t end = part->end != UINT64_MAX ? part->end : MAX((uint64_t)status.st_size, part->preamble_size);
    take_gaps(self, part, end);
    for (uint64_t at = part->preamble_size; at < end && tl_sink_drain(self->sink); at += PIECE_SIZE) {
        g_autoptr(GBytes) piece = tl_file_read_range(part->path, at, MIN(end - at, PIECE_SIZE));
        if (g_bytes_get_size(piece) < MIN(end - at, PIECE_SIZE))
            return fail_to_read(part->path, error);
        put(self, piece);
    }
    return true;
}

/* A label says how the capture went on, and keeps the copy apart from another capture's files of the same name. */
static bool write_side_files(const Copy *self, const TlParts *parts, const char *new_path, GError **error)
{
    g_autoptr(GArray) moments = tl_moments_load(tl_parts_get(parts, 0)->path, NULL);
    tl_capture_file_delete_side_files(new_path);
    bool needs_label = parts->ending != TL_PART_IS_LAST || tl_parts_has_later_names(new_path);
    return (!self->has_gaps_file || tl_gaps_write(new_path, self->gaps, self->silences, error)) &&
           (moments->len == 0 || tl_moments_write(moments, new_path, error)) &&
           (!needs_label || tl_part_label_write(&self->label, new_path, error));
}

bool tl_capture_save(const char *path, const char *new_path, bool *is_whole, GError **error)
{
    g_autoptr(TlParts) parts = tl_parts_find(path, NULL);
    g_autoptr(TlInputs) inputs = tl_inputs_new();
    for (guint i = 0; i < parts->files->len; i++)
        tl_inputs_add(inputs, TL_INPUT_TRACE, tl_parts_get(parts, i)->path);
    g_autoptr(TlSink) sink = tl_sink_open(new_path, error);
    if (sink == NULL)
        return false;

    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) silences = g_array_new(FALSE, FALSE, sizeof(TlSilence));
    Copy self = { sink, .label = tl_part_label_make(), gaps, silences };
    self.label.ending = parts->ending;
    *is_whole &= parts->ending != TL_PART_GOES_ON;
    for (guint i = 0; i < parts->files->len; i++) {
        const TlPart *part = tl_parts_get(parts, i);
        *is_whole &= !part->follows_missing;
        if (!copy_part(&self, parts, part, error))
            return false;
    }
    return tl_sink_commit(sink, error) && write_side_files(&self, parts, new_path, error);
}

char *tl_capture_dup_free_path(const char *path)
{
    for (unsigned number = 2;; number++) {
        g_autofree char *ending = g_strdup_printf("-%u", number);
        g_autofree char *numbered = tl_path_dup_with_ending(path, ending);
        if (!g_file_test(numbered, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&numbered);
    }
}

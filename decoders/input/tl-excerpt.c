#include "tl-excerpt.h"

#include "tl-cut-heaps.h"
#include "tl-gaps.h"
#include "tl-load.h"
#include "tl-notes.h"
#include "tl-parts.h"
#include "tl-registry.h"
#include "tl-scissors.h"
#include "tl-source.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

enum {
    PIECE_SIZE = 1 << 20,
};

const char *tl_excerpt_get_suffix(const TlSnapshot *snapshot, const char *source_path)
{
    if (source_path == NULL || g_str_equal(source_path, "-") || !g_file_test(source_path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    for (const TlFormat *const *format = tl_registry_list(); *format != NULL; format++)
        if (g_strcmp0((*format)->name, snapshot->format) == 0 && (*format)->live != NULL && (*format)->parts != NULL)
            return (*format)->live->suffix;
    return NULL;
}

/* A short stretch may lack the evidence that raised a doubt, so the label hands the doubts on. Files that are missing
 * before or after the whole take nothing from a range within it. */
static TlPartLabel make_label(const TlExcerpt *self, const TlParts *parts)
{
    TlPartLabel label = tl_part_label_make();
    label.is_excerpt = true;
    uint64_t n_missing_ends = tl_parts_get(parts, 0)->follows_missing + (parts->ending != TL_PART_IS_LAST);
    for (TlDoubt doubt = 0; doubt < TL_N_DOUBTS; doubt++)
        if (self->snapshot->doubts[doubt] != NULL &&
            (doubt != TL_DOUBT_OMISSION || self->snapshot->n_doubts > n_missing_ends))
            label.doubts |= 1U << doubt;
    if (tl_options_get(self->options, "frequency") != NULL) /* a preamble keeps the recorded one */
        label.doubts |= 1U << TL_DOUBT_SCALE;
    return label;
}

/* Without a preamble the label must lie beside the file, which is worth it only if it changes how that is read. */
static bool needs_label_file(const TlExcerpt *self, const TlCutting *cutting)
{
    return !cutting->has_preamble && (cutting->label.doubts != 0 || self->snapshot->n_cpus > 1);
}

static bool has_bookmarks_beside(const TlCutting *cutting)
{
    return !cutting->has_preamble && cutting->carried.n_bookmarks > 0;
}

/* The earliest, as far as there is room. */
static TlCarried take_bookmarks(const TlExcerpt *self)
{
    TlCarried carried = { self->bookmarks != NULL ? (void *)self->bookmarks->data : NULL };
    for (size_t size = 0; carried.bookmarks != NULL && carried.n_bookmarks < self->bookmarks->len;
         carried.n_bookmarks++) {
        size += TL_NOTES_ITEM_SIZE + strlen(carried.bookmarks[carried.n_bookmarks].note);
        if (size > TL_NOTES_MOST_BOOKMARKS_SIZE) {
            g_set_error_literal(self->bookmarks_error, G_FILE_ERROR, G_FILE_ERROR_FAILED, g_strerror(EMSGSIZE));
            break;
        }
    }
    return carried;
}

static void remove_side_files(const char *path)
{
    tl_gaps_remove(path);
    tl_part_label_remove(path);
}

static bool write_side_files(const TlExcerpt *self, const TlCutting *cutting, const char *path, GError **error)
{
    g_autoptr(GArray) silences = g_array_new(FALSE, FALSE, sizeof(TlSilence));
    g_autofree char *notes = tl_notes_write(&cutting->carried);
    TlPartLabel label = cutting->label;
    label.notes = notes;
    remove_side_files(path);
    return (cutting->gaps->len == 0 || tl_gaps_write(path, cutting->gaps, silences, error)) &&
           (!(needs_label_file(self, cutting) || has_bookmarks_beside(cutting)) ||
            tl_part_label_write(&label, path, error));
}

static bool has_same_times(const TlSnapshot *whole, const TlSnapshot *part, TlRange range)
{
    g_autofree TlEventReader *readers = g_new(TlEventReader, 2);
    tl_event_reader_init(&readers[0], &whole->events, tl_event_log_find(&whole->events, range.start_ns));
    tl_event_reader_init(&readers[1], &part->events, tl_event_log_find(&part->events, range.start_ns));
    for (const TlEvent *event; (event = tl_event_reader_next(&readers[0])) != NULL && event->time_ns <= range.end_ns;) {
        const TlEvent *copy = tl_event_reader_next(&readers[1]);
        if (copy == NULL || copy->time_ns != event->time_ns)
            return false;
    }
    return true;
}

static TlSnapshot *make_draft(const TlExcerpt *self, TlCutting *cutting, const char *path, GError **error)
{
    g_autoptr(TlParts) parts = tl_parts_find(self->source_path, self->options);
    g_autoptr(TlSink) sink = cutting->sink = tl_sink_open(path, error);
    g_array_set_size(cutting->gaps, 0);
    cutting->label = make_label(self, parts);
    if (sink == NULL || !tl_scissors_cut(self, parts, cutting, error) || !tl_sink_commit(sink, error) ||
        !write_side_files(self, cutting, path, error))
        return NULL;
    g_autoptr(TlSnapshot) part = tl_load_run(&(TlLoad){ path, self->options, self->cancellable }, NULL);
    if (g_cancellable_set_error_if_cancelled(self->cancellable, error))
        return NULL;
    if (part != NULL && has_same_times(self->snapshot, part, self->range))
        return g_steal_pointer(&part);
    tl_refuse(error, TL_DECODE_ERROR_UNSUPPORTED,
              _("Read by itself, this range would not have the same events at the same times. Choose a longer one, or "
                "export it in another format."));
    return NULL;
}

static bool publish(const TlExcerpt *self, const TlCutting *cutting, const char *draft_path, const char *path,
                    GError **error)
{
    bool is_file = !g_str_equal(path, "-") &&
                   (g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_test(path, G_FILE_TEST_EXISTS));
    bool needs_side_file = cutting->gaps->len > 0 || needs_label_file(self, cutting);
    if (!is_file && (needs_side_file || has_bookmarks_beside(cutting))) {
        g_clear_error(self->bookmarks_error);
        tl_refuse(needs_side_file ? error : self->bookmarks_error, TL_DECODE_ERROR_UNSUPPORTED,
                  _("This range needs a second file beside it, which says what is missing. Save it to a file."));
        if (needs_side_file)
            return false;
    }
    g_autoptr(GFile) file = g_file_new_for_path(draft_path);
    g_autoptr(GFileInputStream) draft = g_file_read(file, NULL, error);
    g_autoptr(TlSink) sink = draft != NULL ? tl_sink_open(path, error) : NULL;
    if (sink == NULL)
        return false;
    for (size_t size = 1; size > 0 && tl_sink_drain(sink);) {
        g_autoptr(GBytes) piece =
            g_input_stream_read_bytes(G_INPUT_STREAM(draft), PIECE_SIZE, self->cancellable, error);
        if (piece == NULL)
            return false;
        const char *data = g_bytes_get_data(piece, &size);
        g_string_append_len(tl_sink_get_buffer(sink), data, (gssize)size);
    }
    return tl_sink_commit(sink, error) && (!is_file || write_side_files(self, cutting, path, error));
}

static TlSnapshot *save(const TlExcerpt *self, const char *path, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("tracelane-XXXXXX", error);
    if (folder == NULL)
        return NULL;
    g_autofree char *draft_path = g_build_filename(folder, "excerpt", NULL);
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    TlCutting cutting = { .carried = take_bookmarks(self), .gaps = gaps };
    g_autoptr(TlSnapshot) part = make_draft(self, &cutting, draft_path, error);
    /* A seam may lie within a long allocation, or among events that cores have sent apart. */
    if (part != NULL && !tl_cut_heaps_agree(self->snapshot, part, self->range.end_ns)) {
        cutting.omits_heaps = true;
        tl_snapshot_unref(part);
        part = make_draft(self, &cutting, draft_path, error);
    }
    bool is_saved = part != NULL && publish(self, &cutting, draft_path, path, error);
    remove_side_files(draft_path);
    g_unlink(draft_path);
    g_rmdir(folder);
    return is_saved ? g_steal_pointer(&part) : NULL;
}

TlSnapshot *tl_excerpt_save(const TlExcerpt *self, const char *path, GError **error)
{
    g_autoptr(TlSource) source = tl_source_new(self->source_path, self->options, self->cancellable);
    if (!tl_source_unpack(source, error))
        return NULL;
    TlExcerpt unpacked = *self;
    unpacked.source_path = source->path;
    return save(&unpacked, path, error);
}
